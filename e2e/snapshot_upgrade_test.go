package e2e

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// offlineUpgrade is one real project, with objects that block its next release.
type offlineUpgrade struct {
	tenant
	api
	flags []string
	// next is the CRD of the next release, which serves only version.
	next    *jsontree.Value
	version string
	// field is where the object named converted must end with value.
	field jsontree.Path
	value string
}

// TestSnapshotUpgrades migrates a snapshot and its cluster to the same targets, and compares them.
func TestSnapshotUpgrades(t *testing.T) {
	t.Parallel()
	corpus.Files(t, "releases")
	live := kubeAPIServer(t)
	certManager, webhookFlags := oldCertManager(live.in(t, "cert-manager"))
	upgrades := []offlineUpgrade{oldFlux(live.in(t, "flux")), oldStrimzi(live.in(t, "strimzi")), certManager}

	original := live.snapshot()
	path := original
	for _, u := range upgrades {
		out := filepath.Join(t.TempDir(), "migrated.db")
		offline := slices.Concat([]string{"migrate", "--snapshot", path}, u.flags)
		assertEqual(t, u.kind+": what blocks the snapshot", blockers(live.crdshift(1, "status", path, u.flags[0])), blockers(live.crdshift(1, "status", "--cluster", u.flags[0])))
		got := live.crdshift(0, append(offline, "--out", out)...)
		want := live.crdshift(0, slices.Concat([]string{"migrate", "--settle=1s", "--backup", t.TempDir()}, u.flags)...)
		if u.kind != certManager.kind { // a scan of a cluster must guess what a webhook does, and so warns of more
			assertEqual(t, u.kind+": the findings", slices.Sorted(slices.Values(brief(got))), slices.Sorted(slices.Values(brief(want))))
			assertEqual(t, u.kind+": what was cleared", titles(got.Summary.Upgrade.Cleared), titles(want.Summary.Upgrade.Cleared))
		}
		live.crdshift(0, "status", "--snapshot", out, u.flags[0])
		path = out
	}

	// Without --set-storage and --rewrite, the objects and their CRD must stay as they are.
	strimzi := upgrades[1]
	held := filepath.Join(t.TempDir(), "held.db")
	r := live.crdshift(1, "migrate", "--snapshot", original, strimzi.flags[0], "--set-storage", "--out", held)
	assertContains(t, "the next command", r.Summary.Command, "--rewrite", "--snapshot")
	assertEqual(t, "an object that is not ready", parse("%s", lastValue(held, strimzi)).Get("spec"), parse("%s", lastValue(original, strimzi)).Get("spec"))
	assertEqual(t, "its CRD's storage version", storageOf(live.crdshift(1, "check", held), strimzi.crd()), "v1beta2")

	throughWebhook := filepath.Join(t.TempDir(), "webhook.db")
	live.crdshift(0, slices.Concat([]string{"migrate", "--snapshot", original, "--out", throughWebhook}, certManager.flags, webhookFlags)...)
	assertEqual(t, "what the webhook gives, against the pack", lastValue(throughWebhook, certManager), lastValue(path, certManager))

	restored := live.restore(path, nil)
	for _, u := range upgrades {
		u.assertSameIn(restored)
		u.testCluster = restored
		u.assertWorksAfterUpgrade()
	}
	strimzi.testCluster = restored
	strimzi.assertAnOldBackupRestores()
}

// assertAnOldBackupRestores converts a Velero backup for the upgraded cluster, and creates its object as Velero would.
func (u offlineUpgrade) assertAnOldBackupRestores() {
	const entry = "resources/kafkausers.kafka.strimzi.io/namespaces/strimzi/restored.json"
	dir := u.t.TempDir()
	must.Do(os.MkdirAll(filepath.Join(dir, filepath.Dir(entry)), 0o700))
	must.Do(os.WriteFile(filepath.Join(dir, entry), u.object("v1beta2", "restored").Set(u.field, parse(oldAuthorization)).Append(nil), 0o600))
	u.shell("cd " + dir + " && tar -czf old.tar.gz resources && crdshift convert old.tar.gz --for cluster --out new.tar.gz && " +
		"tar -xOzf new.tar.gz " + entry + " 2>/dev/null | kubectl create --namespace strimzi --validate=strict -f -")
	assertEqual(u.t, "the restored field", u.get(u.path(u.api, u.version, "restored")).At(u.field), parse("%s", u.value))
}

func titles(obstacles []finding.Obstacle) (all []string) {
	for _, o := range obstacles {
		all = append(all, o.Title)
	}
	return all
}

func storageOf(r finding.Report, crd string) string {
	return r.Summary.Storage[slices.IndexFunc(r.Summary.Storage, func(s finding.Storage) bool { return s.CRD == crd })].StorageVersion
}

// lastValue returns what a snapshot stores for the object named converted.
func lastValue(snapshot string, u offlineUpgrade) (value string) {
	last := ""
	for revision, r := range records(snapshot) {
		if r[0] == "/registry/"+u.group+"/"+u.plural+"/"+u.namespace+"/converted" && revision > last {
			last, value = revision, r[1]
		}
	}
	return value
}

// releaseCRD returns a kind's CRD in a release, without the labels and annotations that a chart fills in.
func releaseCRD(t testing.TB, release string, a api) *jsontree.Value {
	for _, crd := range corpus.Objects(t, filepath.Join("releases", release, "*"+strings.TrimSuffix(a.plural, "s")+"*.yaml")) {
		if crd.Get("metadata").Get("name").Text() == a.crd() {
			return crd.With("status", nil).With("metadata", parse(`{name: %s}`, a.crd()))
		}
	}
	t.Fatalf("%s has no CRD %s", release, a.crd())
	return nil
}

// useVersion stores an object whose fields must change, and names its version in each other way that there is.
func (n tenant) useVersion(a api, version string, converted *jsontree.Value) {
	n.applyAs("person", a, converted.Set(ownership.LastAppliedPath(), jsontree.NewString(converted.String())))
	n.addDependent("dependent", n.applyAs("person", a, a.object(version, "plain")))
	n.do(merge, n.path(a, version, "converted/status?fieldManager=operator"), parse(`{status: {conditions: [{type: Ready, status: "True", reason: Ok, message: ok, lastTransitionTime: "2020-01-01T00:00:00Z"}]}}`))
	n.shell(n.helmUpgrade("site", a.object(version, "site")))
}

func oldFlux(n tenant) offlineUpgrade {
	release := api{"helm.toolkit.fluxcd.io", "HelmRelease", "helmreleases", `{interval: 1m, chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}}}`}
	chart := jsontree.Keys("spec", "chart", "spec")
	n.install(releaseCRD(n.t, "flux/v2.0.0", release))
	n.useVersion(release, "v2beta1", release.object("v2beta1", "converted").Set(chart.Child(jsontree.Key("valuesFile")), parse("a.yaml")))
	n.install(releaseCRD(n.t, "flux/v2.6.0", release))
	return offlineUpgrade{
		n, release, []string{"--for=flux@2.7", "--rewrite", "--answer=flux/pruned-fields=keep"}, releaseCRD(n.t, "flux/v2.7.0", release), "v2",
		chart.Child(jsontree.Key("valuesFiles")), `[a.yaml]`,
	}
}

const oldAuthorization = `{type: simple, acls: [{resource: {type: topic, name: a}, operation: Read}]}`

func oldStrimzi(n tenant) offlineUpgrade {
	user := api{"kafka.strimzi.io", "KafkaUser", "kafkausers", `{authentication: {type: tls}}`}
	authorization := jsontree.Keys("spec", "authorization")
	n.install(releaseCRD(n.t, "strimzi/v0.49.0", user))
	n.useVersion(user, "v1beta2", user.object("v1beta2", "converted").Set(authorization, parse(oldAuthorization)))
	return offlineUpgrade{
		n, user, []string{"--for=strimzi@1.0", "--set-storage", "--rewrite"}, releaseCRD(n.t, "strimzi/v1.0.0", user), "v1",
		authorization, `{type: simple, acls: [{resource: {type: topic, name: a}, operations: [Read]}]}`,
	}
}

// certificateRules stand in for cert-manager's own converter, as far as the test's objects need it.
const certificateRules = `{format: 2, group: cert-manager.io, kind: Certificate, hub: v1, versions: {v1beta1: [], v1alpha3: &old [
  {values: spec.keyAlgorithm, pairs: [[ecdsa, ECDSA]]}, {move: spec.keyAlgorithm, to: spec.privateKey.algorithm}, {move: spec.keySize, to: spec.privateKey.size}], v1alpha2: *old}}`

// oldCertManager also returns the flags for its webhook.
func oldCertManager(n tenant) (offlineUpgrade, []string) {
	certificate := api{"cert-manager.io", "Certificate", "certificates", `{secretName: a, issuerRef: {name: a}, dnsNames: [example.org]}`}
	versions := jsontree.Keys("spec", "versions")
	strategy := jsontree.Keys("spec", "conversion")
	crd := releaseCRD(n.t, "cert-manager/v1.5.0", certificate)
	registry := must.Get(must.Get(new(conversion.Registry).WithRules("rules", []byte(certificateRules))).WithCRDs(crd.Append(nil)))
	address, ca := serveTLS(n.t, &webhook.Handler{Registry: registry})
	crd = crd.Set(strategy, parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}`,
		address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca)))))

	n.install(crd.Update(versions.Child(jsontree.Any()), func(v *jsontree.Value) *jsontree.Value {
		return v.With("storage", jsontree.NewBool(v.Get("name").Text() == "v1alpha2"))
	}))
	n.useVersion(certificate, "v1alpha2", certificate.object("v1alpha2", "converted").
		Set(jsontree.Keys("spec", "keyAlgorithm"), parse("ecdsa")).Set(jsontree.Keys("spec", "keySize"), parse("256")))
	n.install(crd)
	// 1.7 has the same v1, and no other version and no webhook.
	next := crd.Set(strategy, parse(`{strategy: None}`)).Update(versions.Child(jsontree.Any()), func(v *jsontree.Value) *jsontree.Value {
		if v.Get("name").Text() != "v1" {
			return nil
		}
		return v
	})
	return offlineUpgrade{
		n, certificate, []string{"--for=cert-manager@1.7"}, next, "v1",
		jsontree.Keys("spec", "privateKey"), `{algorithm: ECDSA, size: 256}`,
	}, []string{"--webhook", address, "--ca-file", ca}
}

// assertSameIn compares all that a migration writes, but the times of the writes.
func (u offlineUpgrade) assertSameIn(restored *testCluster) {
	state := func(c *testCluster) map[string]string {
		n := tenant{c, u.namespace}
		objects := c.stored(u.group, u.plural)
		objects["dependent"] = n.get(n.core("configmaps", "dependent"))
		crd := c.get(crdsPath + u.crd())
		state := map[string]string{
			"CRD":      crd.Get("spec").String() + crd.Get("status").Get("storedVersions").String() + crd.Get("metadata").Get("generation").String(),
			"manifest": c.shell("helm get manifest site --namespace " + u.namespace),
			"history":  must.Get(jsontree.Parse([]byte(c.shell("helm history site --output json --namespace "+u.namespace)))).Update(jsontree.Path{jsontree.Any(), jsontree.Key("updated")}, removed).String(),
		}
		for name, obj := range objects {
			obj = obj.Set(jsontree.Keys("metadata", "resourceVersion"), nil)
			entries := obj.Get("metadata").Get("managedFields")
			for _, entry := range entries.Items() {
				// A live migration cannot follow a field whose value a webhook rewrites. assertWorksAfterUpgrade shows that this one did.
				entry = entry.Set(jsontree.Keys("fieldsV1", "f:spec", "f:privateKey", "f:algorithm"), nil)
				state[name+" by "+entry.Get("manager").Text()+entry.Get("subresource").Text()] = entry.With("time", nil).String()
			}
			state[name] = obj.Set(jsontree.Keys("metadata", "managedFields"), nil).String()
		}
		return state
	}
	assertEqual(u.t, u.kind+": the restored snapshot, against the live cluster", state(restored), state(u.testCluster))
}

func removed(*jsontree.Value) *jsontree.Value { return nil }

func (u offlineUpgrade) assertWorksAfterUpgrade() {
	// Without force, which shows that the CRD's fields are still their manager's.
	u.do(apply, crdsPath+u.crd()+"?fieldManager=test", u.next)
	u.awaitVersions(u.next)
	assertEqual(u.t, u.kind+": the number of objects", len(u.do(http.MethodGet, u.path(u.api, u.version, ""), nil).Get("items").Items()), 3)
	assertEqual(u.t, u.kind+": the converted field", u.get(u.path(u.api, u.version, "converted")).At(u.field), parse("%s", u.value))
	assertEqual(u.t, u.kind+": the field, once its owner omits it", u.applyAs("person", u.api, u.object(u.version, "converted")).At(u.field), nil)
	u.shell(u.helmUpgrade("site", u.object(u.version, "site")))
}
