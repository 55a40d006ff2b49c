package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/cluster"
)

// TestVerdict takes upgrades that fail, or clusters that are broken already. Each case shows the failure on the
// server, that status reports it, and that all is well after the advised step. A scan sees all of the server, so they take turns.
func TestVerdict(t *testing.T) {
	t.Parallel()
	c := kubeAPIServerWith(t, "", map[string]string{"runtime-config": "storage.k8s.io/v1beta1=true"})
	for _, test := range []struct {
		name string
		run  func(scene)
	}{
		{"requests", scene.testDeprecatedRequests}, {"built-in-writer", scene.testBuiltInWriter},
		{"scope", scene.testScopeChange}, {"unpruned", scene.testDefaultWithoutPruning}, {"ca-bundle", scene.testWebhookWithAnotherManager},
		{"policy", scene.testAdmissionRefusesTheCRD}, {"missing-kind", scene.testMissingKind}, {"reference", scene.testReference},
		{"lost-version", scene.testLostVersion}, {"no-common-version", scene.testNoCommonVersion}, {"mutation", scene.testMutation},
		{"not-installed", scene.testNotInstalled}, {"empty-crd", scene.testEmptyCRD}, {"precondition", scene.testPrecondition},
		{"heartbeat", scene.testManualStepHoldsBack},
		{"deleted-crd", scene.testReleaseOfADeletedCRD}, {"stuck", scene.testStuckReleases}, {"by-flux", scene.testReleaseOfFlux},
		{"hook", scene.testHelmHook}, {"one-namespace", scene.testRightsInOneNamespace},
		{"applied-early", scene.testAppliedTooEarly}, {"dry-run", scene.testDryRunClaims}, {"renamed-field", scene.testRenamedField},
		{"erased", scene.testErasedOldFields}, {"erased-default", scene.testErasedBehindADefault},
		{"values", scene.testChangedValues}, {"values-only", scene.testOnlyValuesChange}, {"values-killed", scene.testValuesSurviveAKill},
		{"values-in-doubt", scene.testValuesInDoubt}, {"values-default", scene.testValueBehindADefault}, {"values-later", scene.testValuesOfALaterVersion},
		{"values-snapshot", scene.testValuesInASnapshot}, {"status-writer", scene.testStatusWriter},
	} {
		t.Run(test.name, func(t *testing.T) {
			n := c.in(t, test.name)
			w := widgets{testCluster: n.testCluster, group: test.name + ".example.org"}
			test.run(scene{n, w, api{w.group, "Widget", "widgets", `{colour: red}`}})
		})
	}
}

// scene is a namespace, and an API group of its own.
type scene struct {
	tenant
	w      widgets
	widget api
}

// release writes some CRDs to a folder, as a target.
func (s scene) release(crds ...*jsontree.Value) string {
	dir := s.t.TempDir()
	for i, crd := range crds {
		must.Do(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".json")), crd.Append(nil), 0o600))
	}
	return dir
}

func (s scene) status(exit int, target string, flags ...string) finding.Report {
	s.t.Helper()
	return s.crdshift(exit, append([]string{"status", "--cluster", "--for", target}, flags...)...)
}

func (s scene) migrate(exit int, target string, flags ...string) finding.Report {
	s.t.Helper()
	return s.crdshift(exit, append([]string{"migrate", "--settle=0", "--for", target}, flags...)...)
}

// onlyV2 is the CRD of the release that drops v1.
func (s scene) onlyV2() *jsontree.Value {
	return s.w.crd("v2", newWidget, newWidget).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0)), nil)
}

// refusal returns the server's answer to a server-side apply of a CRD, which must fail.
func (s scene) refusal(crd *jsontree.Value) string {
	s.t.Helper()
	_, err := s.try(apply, crdsPath+crd.Get("metadata").Get("name").Text()+"?fieldManager=test&force=true", crd)
	if err == nil {
		s.t.Fatal("the server took the CRD")
	}
	return err.Error()
}

// follow runs the kubectl command that ends a hint, or that stands before its last words.
func (s scene) follow(f finding.Finding) {
	s.t.Helper()
	_, arguments, _ := strings.Cut(f.Hint, "kubectl ")
	s.shell("kubectl " + strings.TrimSuffix(arguments, " just before the upgrade"))
}

// deleteCRD waits until discovery lacks it too.
func (s scene) deleteCRD(name, group string) {
	s.do(http.MethodDelete, crdsPath+name, nil)
	s.awaitDeletion("/apis/" + group)
}

const attributesClass = `{apiVersion: storage.k8s.io/%s, kind: VolumeAttributesClass, metadata: {name: %s}, driverName: a, parameters: {a: b}}`

func (s scene) testDeprecatedRequests() {
	for range 3 { // discovery comes in a random order
		assertEqual(s.t, "the findings", brief(s.status(0, "kubernetes@1.37")), nil)
	}
	if metrics := s.shell("kubectl get --raw /metrics | grep ^apiserver_requested_deprecated_apis || true"); strings.Contains(metrics, "v1beta1") {
		s.t.Errorf("status has used a deprecated version:\n%s", metrics)
	}
	s.get("/apis/storage.k8s.io/v1beta1/volumeattributesclasses")
	r := s.status(0, "kubernetes@1.37")
	assertEqual(s.t, "the findings after a client's list", brief(r), []string{"warning deprecated-version"})
	assertContains(s.t, "the warning", r.Findings[0].Message, "VolumeAttributesClass v1beta1")
}

func (s scene) testBuiltInWriter() {
	applyIn := func(version string) {
		s.do(apply, "/apis/storage.k8s.io/"+version+"/volumeattributesclasses/server?fieldManager=pipeline", parse(attributesClass, version, "server"))
		s.shell("kubectl apply --validate=false -f " + s.release(parse(attributesClass, version, "client")))
	}
	applyIn("v1beta1")
	r := s.status(1, "kubernetes@1.37", "--ignore=deprecated-version")
	assertEqual(s.t, "the findings", brief(r), []string{
		"error removed-version client " + ownership.LastAppliedPath().String(), "error removed-version server metadata.managedFields",
	})
	assertContains(s.t, "the finding", r.Findings[1].Message, `"pipeline"`)
	s.migrate(1, "kubernetes@1.37")
	assertContains(s.t, "the text with no target", start(s.t, s.kubeconfig, "status", "--cluster").exits(0), "VolumeAttributesClass v1beta1 by pipeline")
	applyIn("v1")
	s.status(0, "kubernetes@1.37")
	s.shell("kubectl label volumeattributesclasses.v1beta1.storage.k8s.io server a=b")
	assertContains(s.t, "the hint for a one-off command", fmt.Sprint(s.status(0, "kubernetes@1.37").Findings), "this was a single kubectl command")
	s.shell("kubectl label volumeattributesclasses server a-")
}

func (s scene) testScopeChange() {
	s.w.define("v2", newWidget, newWidget, "")
	next := s.w.crd("v2", newWidget, newWidget).Set(jsontree.Keys("spec", "scope"), parse("Cluster"))
	assertContains(s.t, "the server's answer", s.refusal(next), "spec.scope")
	want := []string{"error refused-crd " + s.w.name() + " spec.scope"}
	assertEqual(s.t, "the findings", brief(s.status(1, s.release(next))), want)
	assertEqual(s.t, "a dry run's findings", brief(s.migrate(1, s.release(next), "--dry-run")), want)
	s.deleteCRD(s.w.name(), s.w.group)
	s.install(next)
}

func (s scene) testDefaultWithoutPruning() {
	s.w.define("v2", newWidget, newWidget, "")
	key := "/registry/apiextensions.k8s.io/customresourcedefinitions/" + s.w.name() // only an API that is gone could set this
	stored := must.Get(jsontree.Parse(must.Get(s.etcd.Get(s.t.Context(), key)).Kvs[0].Value))
	must.Get(s.etcd.Put(s.t.Context(), key, stored.Set(jsontree.Keys("spec", "preserveUnknownFields"), jsontree.NewBool(true)).String()))
	next := s.w.crd("v2", newWidget, newWidget+`, tier: {type: string, default: basic}`)
	assertContains(s.t, "the server's answer", s.refusal(next), "spec.preserveUnknownFields")
	r := s.status(1, s.release(next))
	assertEqual(s.t, "the findings", brief(r), []string{"error refused-crd " + s.w.name() + " spec.preserveUnknownFields"})
	s.follow(r.Findings[0])
	s.status(0, s.release(next))
	s.install(next)
}

func (s scene) testWebhookWithAnotherManager() {
	next := s.w.crd("v2", newWidget, newWidget)
	s.w.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}}`)
	s.install(s.w.crd("v2", newWidget, newWidget))
	s.status(0, s.release(next)) // an apply removes all that its own manager has set

	certificate, _ := serverCertificate()
	s.do(merge, crdsPath+s.w.name()+"?fieldManager=injector", parse(`{spec: {conversion: {webhook: {clientConfig: {caBundle: %s}}}}}`, base64.StdEncoding.EncodeToString(certificate)))
	assertContains(s.t, "the server's answer", s.refusal(next), "spec.conversion")
	r := s.status(1, s.release(next))
	assertEqual(s.t, "the findings", brief(r), []string{"error refused-crd " + s.w.name() + " spec.conversion"})
	assertContains(s.t, "the finding", r.Findings[0].Message, "a server-side apply")
	s.follow(r.Findings[0])
	s.status(0, s.release(next))
	s.install(next)
}

func (s scene) testAdmissionRefusesTheCRD() {
	s.w.define("v2", newWidget, newWidget, "")
	next := s.w.crd("v2", newWidget, newWidget).Set(jsontree.Keys("spec", "names", "shortNames"), parse("[wd]"))
	const policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
	s.do(http.MethodPost, policies+"ies", parse(`{metadata: {name: short}, spec: {validations: [{expression: "!has(object.spec.names.shortNames)"}],
		matchConstraints: {resourceRules: [{apiGroups: [apiextensions.k8s.io], apiVersions: [v1], operations: [UPDATE], resources: [customresourcedefinitions], resourceNames: [%s]}]}}}`, s.w.name()))
	s.do(http.MethodPost, policies+"ybindings", parse(`{metadata: {name: short}, spec: {policyName: short, validationActions: [Deny]}}`))
	eventually(s.t, "the policy is in force", func() error {
		if _, err := s.try(apply, crdsPath+s.w.name()+"?fieldManager=test&dryRun=All", next); err == nil {
			return errors.New("not yet")
		}
		return nil
	})
	assertEqual(s.t, "a dry run's findings", brief(s.migrate(1, s.release(next), "--dry-run")), []string{"error refused-crd " + s.w.name() + " admission"})
}

func (s scene) testMissingKind() {
	kind := func(name string) *jsontree.Value {
		plural := strings.ToLower(name) + "s"
		return s.onlyV2().Set(jsontree.Keys("metadata", "name"), parse("%s.%s", plural, s.w.group)).Set(jsontree.Keys("spec", "names"), parse(`{kind: %s, plural: %s}`, name, plural))
	}
	for _, name := range []string{"Widget", "Pool", "Unused"} {
		s.install(kind(name))
	}
	s.applyAs("person", s.widget, s.widget.object("v2", "a"))
	assertEqual(s.t, "the findings", brief(s.status(1, s.release(kind("Pool"), kind("Peer")))), []string{"error manual-step " + s.w.name()})
	assertEqual(s.t, "the findings about a single CRD", brief(s.status(0, s.release(kind("Pool")))), []string{"warning manual-step " + s.w.name()})
	s.do(http.MethodDelete, s.path(s.widget, "v2", "a"), nil)
	s.status(0, s.release(kind("Pool"), kind("Peer")))
}

func (s scene) testReference() {
	s.w.define("v2", newWidget, newWidget, "")
	scale := func(apiVersion, kind string) {
		s.do(apply, "/apis/autoscaling/v2/namespaces/"+s.namespace+"/horizontalpodautoscalers/a?fieldManager=test", parse(`{apiVersion: autoscaling/v2,
			kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: %s, kind: %s, name: a}}}`, apiVersion, kind))
	}
	want := []string{"error old-reference a spec.scaleTargetRef"}
	scale(s.w.group+"/v1", "Widget")
	assertEqual(s.t, "the findings", brief(s.status(1, s.release(s.onlyV2()))), want)
	scale("extensions/v1beta1", "Deployment")
	assertEqual(s.t, "the findings for a built-in kind", brief(s.status(1, "kubernetes@1.34", "--ignore=deprecated-version")), want)
	scale("apps/v1", "Deployment")
	s.status(0, "kubernetes@1.34")
}

func (s scene) testLostVersion() {
	s.w.define("v1", newWidget, newWidget, "")
	s.do(http.MethodPost, s.path(s.widget, "v1", ""), s.widget.object("v1", "a").Set(jsontree.Keys("metadata", "managedFields"), parse("[{}]")))
	s.w.define("v2", newWidget, newWidget, "")
	s.do(merge, crdsPath+s.w.name()+"/status", parse(`{status: {storedVersions: [v2]}}`))
	s.install(s.onlyV2())
	eventually(s.t, "the object cannot be read", func() error {
		if _, err := s.try(http.MethodGet, s.path(s.widget, "v2", "a"), nil); !strings.Contains(fmt.Sprint(err), "invalid group/version") {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
	target := s.release(s.onlyV2())
	r := s.status(1, target, "--ignore=not-checked")
	assertEqual(s.t, "the findings", brief(r), []string{"error unconvertible " + s.w.name()})
	assertContains(s.t, "the hint", r.Findings[0].Hint, "add v1 to the CRD again")

	s.w.define("v2", newWidget, newWidget, "")
	s.migrate(0, target)
	s.install(s.onlyV2())
	assertEqual(s.t, "how it is stored", s.stored(s.w.group, "widgets")["a"].Get("apiVersion").Text(), s.w.group+"/v2")
}

func (s scene) testNoCommonVersion() {
	policy := api{"gateway.networking.k8s.io", "BackendTLSPolicy", "backendtlspolicies", `{targetRef: {group: "", kind: Service, name: a}, tls: {hostname: a, wellKnownCACerts: System}}`}
	grant := api{policy.group, "ReferenceGrant", "referencegrants", `{from: [{group: "", kind: Pod, namespace: a}], to: [{group: "", kind: Secret}]}`}
	o := &operator{tenant: s.tenant, pack: "gateway-api", used: []api{policy, grant}}
	crds := func(release string) []*jsontree.Value {
		return slices.DeleteFunc(corpus.Objects(s.t, "releases/gateway-api/"+release+"/*.yaml"), func(crd *jsontree.Value) bool {
			return !slices.ContainsFunc(o.used, func(a api) bool { return a.crd() == crd.Get("metadata").Get("name").Text() })
		})
	}
	for _, crd := range crds("v1.0.0") {
		s.install(crd)
	}
	s.applyAs("person", grant, grant.object("v1alpha2", "a"))
	s.applyAs("person", policy, policy.object("v1alpha2", "a"))
	assertContains(s.t, "the server's answer", s.refusal(crds("v1.6.1")[0]), "storedVersions")
	const target, channel = "gateway-api@1.6", "--answer=gateway-api/channel=experimental"
	r := s.status(1, target, channel)
	assertEqual(s.t, "the blockers", blockers(r), []string{"no-common-version", "old-owner"})
	assertContains(s.t, "the hint", r.Findings[0].Hint, "export the objects")

	s.do(http.MethodDelete, s.path(policy, "v1alpha2", "a"), nil)
	r = s.migrate(1, target, channel)
	left := slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
	assertEqual(s.t, "what migrate leaves", blockers(r), []string{"no-common-version"})
	s.follow(r.Findings[left])
	for _, crd := range crds("v1.6.1") {
		s.install(crd)
	}
	s.status(0, target, channel)
}

func (s scene) testMutation() {
	s.w.define("v1", newWidget, newWidget, "")
	s.applyAs("person", s.widget, s.widget.object("v1", "a"))
	s.w.define("v2", newWidget, newWidget, "")
	address, ca := serveTLS(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		review := must.Get(jsontree.Parse(must.Get(io.ReadAll(r.Body))))
		patch := base64.StdEncoding.EncodeToString([]byte(`[{"op": "add", "path": "/spec/replicas", "value": 2}]`))
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(review.With("request", nil).With("response", parse(`{uid: %s, allowed: true, patchType: JSONPatch, patch: %s}`, review.Get("request").Get("uid"), patch)).Append(nil))
	}))
	const webhooks = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
	s.do(http.MethodPost, webhooks, parse(`{metadata: {name: a}, webhooks: [{name: a.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s},
		rules: [{apiGroups: [%s], apiVersions: ["*"], operations: [UPDATE], resources: [widgets]}]}]}`, address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca))), s.w.group))
	eventually(s.t, "the webhook is called", func() error {
		if s.do(merge, s.path(s.widget, "v2", "a?dryRun=All"), parse(`{}`)).Get("spec").Get("replicas") == nil {
			return errors.New("not yet")
		}
		return nil
	})
	for _, flag := range []string{"--dry-run", "--dry-run=false"} {
		r := s.crdshift(0, "migrate", "--settle=0", flag, s.w.name())
		assertEqual(s.t, "the findings with "+flag, brief(r), []string{"warning changed-value a spec.replicas"})
		assertContains(s.t, "the finding", r.Findings[0].Message, "admission")
	}
	s.do(http.MethodDelete, webhooks+"/a", nil)
}

func (s scene) testNotInstalled() {
	text := start(s.t, s.kubeconfig, "status", "--cluster", "--for=kubernetes@1.34", "--for=flux@2.7").exits(1)
	assertContains(s.t, "the text", text, "Verdict: flux 2.7 is not installed in the context local.", "Not seen: ")
	assertEqual(s.t, "migrate's blockers", blockers(s.migrate(1, "flux@2.7")), []string{"nothing-matched"})
	s.migrate(0, "flux@2.7", "--ignore=nothing-matched")
	s.status(0, "all")
}

func (s scene) testEmptyCRD() {
	s.w.define("v1", oldWidget, newWidget, "")
	s.install(s.w.crd("v2", oldWidget, newWidget).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0), jsontree.Key("served")), jsontree.NewBool(false)))
	assertEqual(s.t, "the findings", brief(s.migrate(0, s.release(s.onlyV2()))), nil)
	s.install(s.onlyV2())
}

func (s scene) testPrecondition() {
	automation := api{"image.toolkit.fluxcd.io", "ImageUpdateAutomation", "imageupdateautomations", `{interval: 1m, sourceRef: {kind: GitRepository, name: a}}`}
	(&operator{tenant: s.tenant, pack: "flux", used: []api{automation}}).install("v2.6.0")
	commit := func(template string) {
		s.applyAs("person", automation, automation.object("v1beta2", "a").Set(jsontree.Keys("spec", "git", "commit"), parse(`{author: {email: a@example.org}, messageTemplate: %q}`, template)))
	}
	commit("{{ range .Updated.Images }}{{ . }}{{ end }}")
	want := []string{"error unmet-precondition a spec.git.commit.messageTemplate"}
	assertEqual(s.t, "the findings", brief(s.status(1, "flux@2.7")), want)
	assertEqual(s.t, "migrate's findings", brief(s.migrate(1, "flux@2.7")), want)
	commit("{{ range .Changed.Changes }}{{ .NewValue }}{{ end }}")
	s.status(0, "flux@2.7")
}

func (s scene) testManualStepHoldsBack() {
	mirror := api{"kafka.strimzi.io", "KafkaMirrorMaker2", "kafkamirrormaker2s", `{replicas: 1, connectCluster: b, clusters: [{alias: a, bootstrapServers: a}, {alias: b, bootstrapServers: b}],
		mirrors: [{sourceCluster: a, targetCluster: b, sourceConnector: {}, heartbeatConnector: {tasksMax: 1}}]}`}
	(&operator{tenant: s.tenant, pack: "strimzi", used: []api{mirror}}).install("v0.49.0")
	before := s.applyAs("person", mirror, mirror.object("v1beta2", "a"))
	assertContains(s.t, "the blockers", fmt.Sprint(blockers(s.migrate(1, "strimzi@1.0", "--rewrite", "--set-storage"))), "manual-step")
	assertEqual(s.t, "the object", s.get(s.path(mirror, "v1beta2", "a")), before)
	s.deleteCRD(mirror.crd(), mirror.group)
}

func (s scene) testRightsInOneNamespace() {
	s.w.define("v1", newWidget, newWidget, "")
	s.applyAs("person", s.widget, s.widget.object("v1", "a"))
	s.shell(`kubectl --namespace one-namespace create serviceaccount team`)
	grant := func(rules ...string) {
		s.do(apply, "/apis/rbac.authorization.k8s.io/v1/namespaces/one-namespace/roles/team?fieldManager=test",
			parse(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: team}, rules: [%s]}`, strings.Join(rules, ", ")))
	}
	rules := []string{`{apiGroups: [` + s.w.group + `], resources: [widgets], verbs: [list]}`}
	grant(rules...)
	s.shell(`kubectl --namespace one-namespace create rolebinding team --role team --serviceaccount one-namespace:team`)
	config := rest.AnonymousClientConfig(s.config)
	config.BearerToken = s.do(http.MethodPost, s.core("serviceaccounts", "team/token"), parse(`{spec: {}}`)).Get("status").Get("token").Text()
	team := writeKubeconfig(s.t, config)
	status := []string{"status", "--cluster", "-n", s.namespace, "--for", s.release(s.onlyV2())}

	text := start(s.t, team, status...).exits(1)
	assertContains(s.t, "the text", text, "Widget v1 by person", "ask an administrator",
		`{apiGroups: ["apiextensions.k8s.io"], resources: [customresourcedefinitions], verbs: [list]} in a ClusterRole`)
	for _, rule := range regexp.MustCompile(`(\{.*\}) in a Role in one-namespace`).FindAllStringSubmatch(text, -1) {
		rules = append(rules, rule[1])
	}
	grant(rules...)
	r := start(s.t, team, append(status, "--format=json")...).report(1)
	assertEqual(s.t, "the findings with the advised rules", brief(r), []string{"error not-checked", "error old-owner a metadata.managedFields"})

	p := start(s.t, team, "migrate", s.w.name())
	p.exits(2)
	assertContains(s.t, "migrate's error", p.stderr.String(), "resources: [customresourcedefinitions], verbs: [get]} in a ClusterRole")
}

func TestAnUpgradeFromAGoProgram(t *testing.T) {
	t.Parallel()
	w := widgets{testCluster: inProcess(t), group: "example.org"}
	w.define("v1", newWidget, newWidget, "")
	w.do(http.MethodPost, w.path("v1", ""), w.object("v1", "a", `spec: {colour: red}`))
	client := must.Get(cluster.NewClient(w.config))
	if _, err := client.Status(t.Context(), &conversion.Registry{}, finding.Scope{}); !strings.Contains(fmt.Sprint(err), "WithTarget") {
		t.Errorf("with no target, got %v", err)
	}
	registry, _, err := new(conversion.Registry).WithTarget(conversion.Target{CRDs: [][]byte{must.Get(os.ReadFile(w.nextRelease(newWidget)[1]))}})
	must.Do(err)
	assertEqual(t, "the blockers", blockers(*must.Get(client.Status(t.Context(), registry, finding.Scope{}))), []string{"old-owner", "stored-version-removed"})
	r := must.Get(client.Upgrade(t.Context(), registry, cluster.UpgradeOptions{Options: cluster.Options{Settle: time.Second}, SetStorage: true}))
	assertEqual(t, "the blockers that are left", blockers(*r), nil)
	assertEqual(t, "storedVersions", w.storedVersions(w.name()), []string{"v2"})
}
