package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestMigrateSparkAndRemoveTheOldVersion(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		install := c.withSpark(builtIn())
		install("v1beta1")
		c.do(apply, apps("v1beta1", "/old?fieldManager=owner"), app("v1beta1", "old", oldSpec))
		c.do(merge, apps("v1beta1", "/old/status?fieldManager=operator"), parse(`{status: {submissionID: s}}`))
		c.do(apply, apps("v1beta2", "/new?fieldManager=owner"), app("v1beta2", "new", newSpec))
		install("v1beta2")
		before := c.get(apps("v1beta2", "")).Get("items")

		r := start(t, c.kubeconfig, "migrate", "--all", "--settle=3s", "--format=json").report(0)
		assertEqual(t, "findings", brief(r), nil)
		assertEqual(t, "the result", r.Summary.Migrations, []finding.Migration{{CRD: sparkCRD, StorageVersion: "v1beta2", StoredVersions: []string{"v1beta2"}, Rewritten: 2}})
		stored := c.stored(sparkGroup, "sparkapplications")
		for _, was := range before.Items() {
			now := stored[was.Get("metadata").Get("name").Text()]
			assertEqual(t, "what etcd holds", now.With("metadata", nil), was.With("metadata", nil))
			assertEqual(t, "its generation", now.Get("metadata").Get("generation"), was.Get("metadata").Get("generation"))
		}
		assertEqual(t, "managers", managers(stored["old"]), map[string]string{"owner": "v1beta2", "operator": "v1beta2"})
		assertEqual(t, "objects that a second run rewrites", start(t, c.kubeconfig, "migrate", sparkCRD, "--settle=0", "--format=json").report(0).Summary.Converted, 0)

		crd := withoutPodTypes(sparkDefinition(t)).Set(jsontree.Keys("spec", "conversion"), parse(`{strategy: None}`))
		c.install(crd.Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0)), nil))
		_, err := c.try(apply, apps("v1beta2", "/old?fieldManager=other"), app("v1beta2", "old", `driver: {podSecurityContext: {runAsUser: 1}}`))
		if !strings.Contains(fmt.Sprint(err), `conflict with "owner"`) {
			t.Errorf("taking a moved field: %v, want a conflict with its owner", err)
		}
		got := c.do(apply, apps("v1beta2", "/old?fieldManager=owner"), app("v1beta2", "old", required+`driver: {cores: 4}, executor: {cores: 1}`))
		assertEqual(t, "the spec after its owner gave up the moved and derived fields", got.Get("spec").With("sparkConf", nil), app("v1beta2", "old", required+`driver: {cores: 4}, executor: {cores: 1}`).Get("spec"))
		assertEqual(t, "the keys left in sparkConf", len(got.Get("spec").Get("sparkConf").Members()), 0)
	})
}

func TestMigrateSomeoneElsesAPI(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		g := withGadgets(c, blue(3)...)
		// Stored as v2 already, with a field that the webhook drops going down.
		c.do(apply, gadgetPath("v2", "/modern?fieldManager=owner"), parse(`{apiVersion: example.org/v2, kind: Gadget, metadata: {name: modern}, spec: {extra: kept}}`))
		c.do(merge, gadgetPath("v1", "/g00001"), parse(`{metadata: {finalizers: [example.org/hold]}}`))
		c.do(http.MethodDelete, gadgetPath("v1", "/g00001"), nil)

		before := g.stored("example.org", "gadgets")
		assertEqual(t, "a dry run's findings", brief(g.migrate(c.kubeconfig, "--dry-run").report(0)), nil)
		assertEqual(t, "etcd after a dry run", g.stored("example.org", "gadgets"), before)
		assertEqual(t, "findings", brief(g.migrate(c.kubeconfig, "--page-size=2").report(0)), nil)
		g.assertStored(t, 4)
		for name, obj := range g.stored("example.org", "gadgets") {
			assertEqual(t, "the generation of "+name, obj.Get("metadata").Get("generation"), before[name].Get("metadata").Get("generation"))
		}
		assertEqual(t, "the newer field", c.get(gadgetPath("v2", "/modern")).Get("spec").Get("extra").Text(), "kept")
		if conditions := c.get(crdsPath + gadgetCRD).Get("status").String(); strings.Contains(conditions, "crdshift") {
			t.Errorf("a checkpoint is left: %s", conditions)
		}

		g.define("v2", "v2")
		got := c.do(apply, gadgetPath("v2", "/g00000?fieldManager=owner"), parse(`{apiVersion: example.org/v2, kind: Gadget, metadata: {name: g00000}, spec: {colour: red}}`))
		assertEqual(t, "the spec after its owner gave up the renamed field", got.Get("spec"), parse(`{colour: red, tier: basic}`))
	})
}

func TestMigrateHoldsBackWhatWouldLoseAField(t *testing.T) {
	t.Parallel()
	t.Run("strategy None", func(t *testing.T) {
		t.Parallel()
		g := &gadgets{testCluster: inProcess(t), conversion: parse(`{strategy: None}`)}
		g.fill("blue")
		for _, args := range [][]string{{"--dry-run"}, nil} {
			assertEqual(t, "findings", brief(g.migrate(g.kubeconfig, args...).report(1)), []string{"error dropped-field g00000 spec.size"})
		}
		g.define("v2", "v1-", "v2")
		if p := g.migrate(g.kubeconfig); p.exits(2) != "" || !strings.Contains(p.stderr.String(), "would lose spec.size") {
			t.Errorf("with v1 not served: %s", &p.stderr)
		}
		g.define("v2", "v1", "v2")
		g.assertStored(t, 0, "g00000")
		assertEqual(t, "findings with --allow-loss", brief(g.migrate(g.kubeconfig, "--allow-loss").report(0)),
			[]string{"warning dropped-field g00000 spec.size", "warning dropped-owner g00000 spec.size"})
		g.assertStored(t, 1)
	})
	t.Run("a lost label", func(t *testing.T) {
		t.Parallel()
		g := withGadgets(inProcess(t))
		g.put("example.org", "gadgets", gadget("labelled", "bare").Set(jsontree.Keys("metadata", "labels"), parse(`{team: a}`)))
		assertEqual(t, "findings", brief(g.migrate(g.kubeconfig).report(1)), []string{"error dropped-field labelled metadata.labels.team"})
	})
	t.Run("a lossy webhook and a hidden field", func(t *testing.T) {
		t.Parallel()
		g := withGadgets(inProcess(t), "blue", "lossy")
		g.put("example.org", "gadgets", gadget("hidden", "red, gone: 1").Set(jsontree.Keys("metadata", "managedFields"),
			parse(`[{manager: m, operation: Update, apiVersion: example.org/v1, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:gone": {}}}}]`)))
		assertEqual(t, "findings", brief(g.migrate(g.kubeconfig).report(1)), []string{"error dropped-field g00001 spec.colour", "error hidden-field hidden spec.gone"})
		g.assertStored(t, 1, "g00001", "hidden")
		assertEqual(t, "findings with --no-verify", brief(g.migrate(g.kubeconfig, "--no-verify").report(1)), []string{"error hidden-field hidden spec.gone"})
		g.assertStored(t, 2, "hidden")
	})
}

func TestMigrateNamesObjectsThatBreakTheList(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		g := withGadgets(c, blue(12)...)
		for _, name := range []string{"a", "g00004x", "z"} {
			g.put("example.org", "gadgets", gadget(name, "poison"))
		}
		assertEqual(t, "the audit's findings", brief(start(t, c.kubeconfig, "check", "--cluster", "--format=json").report(1)),
			[]string{"error unconvertible a", "error unconvertible g00004x", "error unconvertible z"})

		g.define("v2", "v1-", "v2")
		// With no v1 to read, nothing shows where size went.
		isOwner := func(line string) bool { return strings.HasPrefix(line, "warning dropped-owner") }
		assertEqual(t, "findings without v1", slices.DeleteFunc(brief(g.migrate(c.kubeconfig).report(1)), isOwner),
			[]string{"warning not-rehearsed " + gadgetCRD, "error unreadable a", "error unreadable g00004x", "error unreadable z"})
		g.assertStored(t, 12, "a", "g00004x", "z")

		g.define("v2", "v1", "v2")
		g.put("example.org", "gadgets", gadget("crash", "crash"))
		assertEqual(t, "findings with v1", brief(g.migrate(c.kubeconfig).report(1)),
			[]string{"error unconvertible a", "error unconvertible crash", "error unconvertible g00004x", "error unconvertible z"})
	})
}

func TestMigrateGoesOnPastRefusals(t *testing.T) {
	t.Parallel()
	g := withGadgets(kubeAPIServer(t), blue(3)...)
	const policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
	g.do(http.MethodPost, policies+"ies", parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: deny}, spec: {
		matchConstraints: {resourceRules: [{apiGroups: [example.org], apiVersions: ["*"], operations: [UPDATE], resources: [gadgets, gadgets/status]}]},
		validations: [{expression: "object.metadata.name != 'g00001'"}]}}`))
	g.do(http.MethodPost, policies+"ybindings", parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: deny},
		spec: {policyName: deny, validationActions: [Deny]}}`))
	must.Get(g.etcd.Put(t.Context(), "/registry/example.org/gadgets/gone/orphan",
		gadget("orphan", "blue").With("metadata", parse(`{name: orphan, namespace: gone, uid: u, generation: 1}`)).String()))
	eventually(t, "the policy is in force", func() error {
		if _, err := g.try(merge, gadgetPath("v1", "/g00001?dryRun=All"), parse(`{}`)); err == nil {
			return fmt.Errorf("not yet")
		}
		return nil
	})

	for _, args := range [][]string{{"--dry-run", "--no-verify"}, nil} {
		r := g.migrate(g.kubeconfig, args...).report(1)
		assertEqual(t, "findings", brief(r), []string{"error unwritable g00001", "error unwritable orphan"})
		assertEqual(t, "objects taken for deleted", r.Summary.Migrations[0].Deleted, 0)
	}
	g.assertStored(t, 2, "g00001", "orphan")
}

func TestMigrateWaitsForTheCRDToSettle(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue")
	g.define("v1", "v1", "v2")
	changed := time.Now()
	g.define("v2", "v1", "v2")
	kubeconfig := g.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch && time.Since(changed) < 4*time.Second {
			t.Errorf("%s was written before the CRD had settled", r.URL.Path)
		}
		return false
	})
	g.migrate(kubeconfig, "--settle=4s").exits(0)
	g.assertStored(t, 1)
}
