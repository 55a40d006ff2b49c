package e2e

import (
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// reshape is a webhook. In v2, names is the list members, and tags holds objects where v1 has strings.
func reshape(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	review := must.Get(jsontree.Parse(body))
	desired := review.Get("request").Get("desiredAPIVersion")
	objects := review.Get("request").Get("objects").Map(func(_ jsontree.Step, obj *jsontree.Value) *jsontree.Value {
		from, to := "members", "names"
		item := func(_ jsontree.Step, v *jsontree.Value) *jsontree.Value { return v.Get("name") }
		if desired.Text() == "example.org/v2" {
			from, to = to, from
			item = func(_ jsontree.Step, v *jsontree.Value) *jsontree.Value { return jsontree.NewObject().With("name", v) }
		}
		return obj.With("apiVersion", desired).Update(jsontree.Keys("spec"), func(spec *jsontree.Value) *jsontree.Value {
			return spec.With(from, nil).With(to, spec.Get(from).Map(item)).With("tags", spec.Get("tags").Map(item))
		})
	})
	response := parse(`{result: {status: Success}}`).With("uid", review.Get("request").Get("uid")).With("convertedObjects", objects)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(review.With("request", nil).With("response", response).Append(nil))
}

func TestAnApplyAfterTheMigrationRemovesAReshapedField(t *testing.T) {
	t.Parallel()
	const (
		list = `{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name], properties: {name: {type: string}}}}`
		v1   = `a: {type: string}, names: {type: array, items: {type: string}}, tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}`
		v2   = `a: {type: string}, members: ` + list + `, tags: ` + list
	)
	address, ca := serveTLS(t, http.HandlerFunc(reshape))
	w := widgets{testCluster: inProcess(t), group: "example.org"}
	w.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}`,
		address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca))))
	applyAs := func(manager, version, name, spec string) *jsontree.Value {
		return w.do(apply, w.path(version, "/"+name+"?fieldManager="+manager), w.object(version, name, "spec: "+spec)).Get("spec")
	}
	w.define("v1", v1, v2, "")
	applyAs("owner", "v1", "whole", `{a: x, names: [p, q]}`)
	applyAs("owner", "v1", "item", `{a: x, names: [p, q]}`)
	applyAs("owner", "v1", "shared", `{a: x, tags: [p]}`)
	applyAs("other", "v1", "shared", `{tags: [q]}`)
	for _, name := range []string{"whole", "shared"} { // as client-side apply leaves it
		applied := w.object("v1", name, map[string]string{"whole": `spec: {a: x, names: [p, q]}`, "shared": `spec: {a: x, tags: [p]}`}[name])
		w.do(merge, w.path("v1", "/"+name), parse(`{metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: %q}}}`, applied.String()))
	}
	w.define("v2", v1, v2, "")

	r := start(t, w.kubeconfig, "migrate", w.name(), "--settle=0", "--format=json").report(0)
	assertEqual(t, "findings", brief(r), []string{"warning old-owner whole spec.names"})
	assertEqual(t, "without the list", applyAs("owner", "v2", "whole", `{a: x}`), parse(`{a: x}`))
	assertEqual(t, "without one item", applyAs("owner", "v2", "item", `{a: x, members: [{name: q}]}`), parse(`{a: x, members: [{name: q}]}`))
	assertEqual(t, "without its own item", applyAs("owner", "v2", "shared", `{a: x}`), parse(`{a: x, tags: [{name: q}]}`))
}

// v1beta2 has driver.securityContext too, but it is the container's: only the converter shows that the field moved.
func TestMigrateWarnsOfAMovedFieldInTheLastAppliedAnnotation(t *testing.T) {
	t.Parallel()
	c := inProcess(t)
	install := c.withSpark(builtIn())
	install("v1beta1")
	for name, driver := range map[string]string{"moved": `{securityContext: {runAsUser: 0}}`, "plain": `{memory: 1g}`} {
		applied := app("v1beta1", name, required+"executor: {}, driver: "+driver)
		annotations := parse(`{kubectl.kubernetes.io/last-applied-configuration: %q}`, applied.String())
		c.do(http.MethodPost, apps("v1beta1", ""), applied.Set(jsontree.Keys("metadata", "annotations"), annotations))
	}
	install("v1beta2")
	r := start(t, c.kubeconfig, "migrate", sparkCRD, "--dry-run", "--format=json").report(0)
	assertEqual(t, "findings", brief(r), []string{"warning old-owner moved spec.driver.securityContext"})
}
