package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

const (
	sparkGroup = "sparkoperator.k8s.io"
	sparkCRD   = "sparkapplications." + sparkGroup
)

func sparkKind() schema.GroupKind {
	return schema.GroupKind{Group: sparkGroup, Kind: "SparkApplication"}
}

func apps(version, rest string) string {
	return "/apis/" + sparkGroup + "/" + version + "/namespaces/default/sparkapplications" + rest
}

func app(version, name, spec string) *jsontree.Value {
	return parse(`{apiVersion: %s/%s, kind: SparkApplication, metadata: {name: %s}, spec: {%s}}`, sparkGroup, version, name, spec)
}

const (
	required = `type: Scala, sparkVersion: "3.5.0", mainApplicationFile: app.jar, `
	oldSpec  = required + `initContainerImage: fetch, driver: {cores: 0.25, securityContext: {runAsUser: 185}}, executor: {cores: 1.5}`
	newSpec  = required + `timeToLiveSeconds: 90, executor: {memoryLimit: 3g, securityContext: {privileged: false}}, driver: {cores: 2, env: [{name: A, value: b}]}`
)

// sparkDefinition returns SparkApplication's CRD as the crds command prints it.
func sparkDefinition(t testing.TB, args ...string) *jsontree.Value {
	t.Helper()
	for _, doc := range manifest.Split(start(t, "", append([]string{"crds", sparkCRD}, args...)...).exits(0)) {
		if crd, _ := doc.Value(); crd.Get("metadata").Get("name").Text() == sparkCRD {
			return crd
		}
	}
	t.Fatal("crds did not print " + sparkCRD)
	return nil
}

func serveSpark(t testing.TB, registry *conversion.Registry) (address, caFile string) {
	return serveTLS(t, &webhook.Handler{Registry: registry})
}

// withSpark serves the webhook, and returns a function that installs the CRD with a storage version.
// A benchmark gets the whole CRD, and a test the one [withoutPodTypes].
func (c *testCluster) withSpark(registry *conversion.Registry) func(storage string) {
	address, ca := serveSpark(c.t, registry)
	return func(storage string) {
		crd := sparkDefinition(c.t, "--storage", storage, "--webhook-url", address, "--ca-file", ca)
		if _, isBenchmark := c.t.(*testing.B); !isBenchmark {
			crd = withoutPodTypes(crd)
		}
		c.install(crd)
	}
}

func managers(obj *jsontree.Value) map[string]string {
	versions := map[string]string{}
	for _, entry := range obj.Get("metadata").Get("managedFields").Items() {
		versions[entry.Get("manager").Text()] = strings.TrimPrefix(entry.Get("apiVersion").Text(), sparkGroup+"/")
	}
	return versions
}

func TestEveryVerbThroughTheWebhook(t *testing.T) {
	for _, storage := range []string{"v1beta1", "v1beta2"} {
		t.Run(storage, func(t *testing.T) {
			onBothServers(t, func(t *testing.T, c *testCluster) {
				c.withSpark(builtIn())(storage)
				since := c.get(apps("v1beta1", "")).Get("metadata").Get("resourceVersion").Text()
				testReadsAndWrites(t, c)
				testTwoManagers(t, c)
				for name, obj := range c.stored(sparkGroup, "sparkapplications") {
					assertEqual(t, "the stored version of "+name, obj.Get("apiVersion").Text(), sparkGroup+"/"+storage)
				}
				for version, spec := range map[string]string{"v1beta1": oldSpec, "v1beta2": newSpec} {
					name := map[string]string{"v1beta1": "old", "v1beta2": "new"}[version]
					stream := must.Get(c.client.Get().AbsPath(apps(version, "")).Param("watch", "1").Param("timeoutSeconds", "1").
						Param("resourceVersion", since).Param("fieldSelector", "metadata.name="+name).DoRaw(t.Context()))
					first, _, _ := strings.Cut(string(stream), "\n")
					assertEqual(t, "the first event in "+version, must.Get(jsontree.Parse([]byte(first))).Get("object").Get("spec"), app(version, name, spec).Get("spec"))
				}
			})
		})
	}
}

func testReadsAndWrites(t *testing.T, c *testCluster) {
	old, current := app("v1beta1", "old", oldSpec), app("v1beta2", "new", newSpec)
	c.do(http.MethodPost, apps("v1beta1", "?fieldValidation=Strict"), old)
	c.do(http.MethodPost, apps("v1beta2", "?fieldValidation=Strict"), current)
	assertEqual(t, "the old object in v1beta2", c.get(apps("v1beta2", "/old")).Get("spec"), app("v1beta2", "old", required+
		`sparkConf: {spark.kubernetes.initContainer.image: fetch}, driver: {cores: 1, coreRequest: 250m, podSecurityContext: {runAsUser: 185}}, executor: {cores: 1}`).Get("spec"))

	status := parse(`{applicationState: {state: RUNNING}, driverInfo: {podName: p}, executionAttempts: 2}`)
	c.do(merge, apps("v1beta2", "/new/status"), jsontree.NewObject().With("status", status))
	// Each is written back by a client of the other version.
	for name, version := range map[string]string{"old": "v1beta2", "new": "v1beta1"} {
		c.do(http.MethodPut, apps(version, "/"+name+"?fieldManager=updater"), c.get(apps(version, "/"+name)).Set(jsontree.Keys("spec", "image"), jsontree.NewString("i")))
		c.do(merge, apps(version, "/"+name+"?fieldManager=patcher"), parse(`{spec: {mainClass: M}}`))
	}
	c.do(merge, apps("v1beta1", "/new/status?fieldManager=operator"), parse(`{status: {submissionID: s}}`))

	edited := `, image: i, mainClass: M`
	gotOld, gotNew := c.get(apps("v1beta1", "")).Get("items").Items()[1], c.get(apps("v1beta2", "")).Get("items").Items()[0]
	assertEqual(t, "the old object's spec", gotOld.Get("spec"), app("v1beta1", "old", oldSpec+edited).Get("spec"))
	assertEqual(t, "the new object's spec", gotNew.Get("spec"), app("v1beta2", "new", newSpec+edited).Get("spec"))
	assertEqual(t, "its status", gotNew.Get("status"), status.With("submissionID", jsontree.NewString("s")))
	assertEqual(t, "its managers", managers(gotNew), map[string]string{"test": "v1beta2", "updater": "v1beta1", "patcher": "v1beta1", "operator": "v1beta1"})

	for _, version := range []string{"v1beta1", "v1beta2"} {
		before := c.get(apps(version, "/new"))
		assertEqual(t, "an empty patch through "+version, c.do(merge, apps(version, "/new"), parse(`{}`)), before)
	}
}

func testTwoManagers(t *testing.T, c *testCluster) {
	const theirs = required + `driver: {memory: 1g}, executor: {}`
	c.do(apply, apps("v1beta1", "/shared?fieldManager=old"), app("v1beta1", "shared", required+`driver: {cores: 0.25, securityContext: {runAsUser: 185}}, executor: {}`))
	c.do(apply, apps("v1beta2", "/shared?fieldManager=new"), app("v1beta2", "shared", theirs+`, timeToLiveSeconds: 90`))
	c.do(apply, apps("v1beta1", "/shared?fieldManager=old"), app("v1beta1", "shared", required+`driver: {cores: 0.5}, executor: {}`))
	got := c.get(apps("v1beta2", "/shared"))
	assertEqual(t, "the shared spec", got.Get("spec"), app("v1beta2", "shared", required+`timeToLiveSeconds: 90, driver: {cores: 1, coreRequest: 500m, memory: 1g}, executor: {}`).Get("spec"))
	assertEqual(t, "its managers", managers(got), map[string]string{"old": "v1beta1", "new": "v1beta2"})

	_, err := c.try(apply, apps("v1beta2", "/shared?fieldManager=new"), app("v1beta2", "shared", required+`driver: {cores: 4}, executor: {}`))
	if !strings.Contains(fmt.Sprint(err), `conflict with "old"`) {
		t.Errorf("taking the other version's field: %v, want a conflict", err)
	}
	got = c.do(apply, apps("v1beta2", "/shared?fieldManager=new"), app("v1beta2", "shared", theirs))
	assertEqual(t, "a field that its manager gave up", got.Get("spec").Get("timeToLiveSeconds"), nil)
}

// put writes straight to etcd what no current CRD would let in.
func (c *testCluster) put(group, plural string, obj *jsontree.Value) {
	name := obj.Get("metadata").Get("name").Text()
	obj = obj.With("metadata", jsontree.NewObject(append(obj.Get("metadata").Members(),
		parse(`{namespace: default, uid: uid-%s, generation: 1, creationTimestamp: "2020-01-01T00:00:00Z"}`, name).Members()...)...))
	must.Get(c.etcd.Put(c.t.Context(), "/registry/"+group+"/"+plural+"/default/"+name, obj.String()))
}

func TestAuditFindsWhatIsStored(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		registry := must.Get(builtIn().WithStorageVersion(sparkKind(), "v1beta2"))
		c.withSpark(registry)("v1beta2")
		c.do(http.MethodPost, apps("v1beta2", ""), app("v1beta2", "good", newSpec))
		c.do(http.MethodPost, apps("v1beta2", ""), app("v1beta2", "huge", required+`executor: {}, driver: {env: [{name: A, value: `+strings.Repeat("x", 300_000)+`}]}`))
		c.put(sparkGroup, "sparkapplications", app("v1beta1", "mistyped", required+`executor: {}, driver: {cores: lots}, arguments: x`))
		c.put(sparkGroup, "sparkapplications", app("v1beta2", "hidden", newSpec+", gone: 1").Set(jsontree.Keys("metadata", "managedFields"),
			parse(`[{manager: m, operation: Update, apiVersion: %s/v1beta2, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:gone": {}}}}]`, sparkGroup)))

		for _, version := range []string{"v1beta1", "v1beta2"} {
			assertEqual(t, "objects listed as "+version, len(c.get(apps(version, "")).Get("items").Items()), 4)
		}
		huge := c.get(apps("v1beta1", "/huge"))
		if _, err := c.try(http.MethodPut, apps("v1beta1", "/huge"), huge.Set(jsontree.Keys("spec", "image"), jsontree.NewString("i"))); !strings.Contains(fmt.Sprint(err), conversion.IncompleteLabel) {
			t.Errorf("writing an incomplete object back: %v, want a refusal", err)
		}
		assertEqual(t, "the huge value's length", len(c.get(apps("v1beta2", "/huge")).Get("spec").Get("driver").Get("env").Items()[0].Get("value").Text()), 300_000)

		assertEqual(t, "findings", brief(start(t, c.kubeconfig, "check", "--cluster", "--format", "json").report(1)), []string{
			"error hidden-field hidden spec.gone", "error overflow huge",
			"error invalid-value mistyped spec.arguments", "error invalid-value mistyped spec.driver.cores",
		})
	})
}
