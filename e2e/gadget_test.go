package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const gadgetCRD = "gadgets.example.org"

// gadgets is someone else's API with its own webhook. v2 renames size to
// replicas, and adds tier, which has a default, and extra.
//
// The webhook misbehaves by an object's colour. It drops "lossy", refuses to take
// "poison" up, crashes on "crash", and drops the labels of "bare". It always drops extra on the way down.
type gadgets struct {
	*testCluster
	conversion *jsontree.Value
	down       atomic.Bool
	mended     atomic.Bool
}

func gadgetPath(version, rest string) string {
	return "/apis/example.org/" + version + "/namespaces/default/gadgets" + rest
}

func gadget(name, colour string) *jsontree.Value {
	return parse(`{apiVersion: example.org/v1, kind: Gadget, metadata: {name: %q}, spec: {size: 3, colour: %s}}`, name, colour)
}

func gadgetName(i int) string { return fmt.Sprintf("g%05d", i) }

// withGadgets stores a gadget of each colour as v1, and then makes v2 the storage version.
func withGadgets(c *testCluster, colours ...string) *gadgets {
	g := &gadgets{testCluster: c}
	address, ca := serveTLS(c.t, g)
	g.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}`, address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca))))
	g.fill(colours...)
	return g
}

func (g *gadgets) fill(colours ...string) {
	g.define("v1", "v1", "v2")
	inParallel(g.t, len(colours), 16, func(i int) error {
		_, err := g.try(apply, gadgetPath("v1", "/"+gadgetName(i)+"?fieldManager=owner"), gadget(gadgetName(i), colours[i]))
		return err
	})
	g.define("v2", "v1", "v2")
}

func blue(n int) []string { return strings.Fields(strings.Repeat("blue ", n)) }

// define installs the CRD with the versions. One that ends in - is not served.
func (g *gadgets) define(storage string, versions ...string) {
	var list []*jsontree.Value
	for _, version := range versions {
		name, unserved := strings.CutSuffix(version, "-")
		fields := map[string]string{"v1": `size: {type: integer}`, "v2": `replicas: {type: integer}, tier: {type: string, default: basic}, extra: {type: string}`}[name]
		list = append(list, parse(`{name: %s, served: %t, storage: %t, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
			status: {type: object, properties: {colour: {type: string}}}, spec: {type: object, properties: {colour: {type: string}, %s}}}}}}`, name, !unserved, name == storage, fields))
	}
	crd := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s},
		spec: {group: example.org, scope: Namespaced, names: {kind: Gadget, plural: gadgets}}}`, gadgetCRD)
	crd = crd.Set(jsontree.Keys("spec", "versions"), jsontree.NewArray(list...)).Set(jsontree.Keys("spec", "conversion"), g.conversion)
	g.do(apply, crdsPath+gadgetCRD+"?fieldManager=test&force=true", crd)

	// Only a write shows that the server has taken up a storage version.
	probe := parse(`{apiVersion: example.org/%s, kind: Gadget, metadata: {name: probe}}`, storage)
	eventually(g.t, "gadgets are stored as "+storage, func() error {
		if _, err := g.try(http.MethodPost, gadgetPath(storage, ""), probe); err != nil {
			return err
		}
		version := g.stored("example.org", "gadgets")["probe"].Get("apiVersion").Text()
		if g.do(http.MethodDelete, gadgetPath(storage, "/probe"), nil); version != "example.org/"+storage {
			return fmt.Errorf("stored as %s", version)
		}
		return nil
	})
}

func (g *gadgets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || g.down.Load() {
		panic(http.ErrAbortHandler)
	}
	review := must.Get(jsontree.Parse(body))
	desired := review.Get("request").Get("desiredAPIVersion")
	result := parse(`{status: Success}`)
	objects := review.Get("request").Get("objects").Map(func(_ jsontree.Step, obj *jsontree.Value) *jsontree.Value {
		spec, from, to := obj.Get("spec"), "replicas", "size"
		if desired.Text() == "example.org/v2" {
			from, to = to, from
		} else {
			spec = spec.Set(jsontree.Keys("tier"), nil).Set(jsontree.Keys("extra"), nil)
		}
		switch colour := spec.Get("colour").Text(); {
		case g.mended.Load():
		case colour == "lossy":
			spec, obj = spec.With("colour", nil), obj.Set(jsontree.Keys("status", "colour"), nil)
		case colour == "bare":
			obj = obj.Set(jsontree.Keys("metadata", "labels"), nil)
		case colour == "poison" && to == "replicas":
			result = parse(`{status: Failure, message: no such colour}`)
		case colour == "crash":
			panic(http.ErrAbortHandler)
		}
		return obj.With("apiVersion", desired).With("spec", spec.Set(jsontree.Keys(to), spec.Get(from)).Set(jsontree.Keys(from), nil))
	})
	response := jsontree.NewObject().With("uid", review.Get("request").Get("uid")).With("convertedObjects", objects).With("result", result)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(review.With("request", nil).With("response", response).Append(nil))
}

// migrate starts a migration of the gadgets that reports in JSON.
func (g *gadgets) migrate(kubeconfig string, args ...string) *process {
	return start(g.t, kubeconfig, append([]string{"migrate", gadgetCRD, "--settle=0", "--format=json"}, args...)...)
}

// assertStored reads etcd: the named objects must be in v1, and count others in v2.
func (g *gadgets) assertStored(t testing.TB, count int, old ...string) {
	t.Helper()
	want := map[string]string{}
	for _, name := range old {
		want[name] = "example.org/v1"
	}
	got, migrated := map[string]string{}, 0
	for name, obj := range g.stored("example.org", "gadgets") {
		if version := obj.Get("apiVersion").Text(); version == "example.org/v2" {
			migrated++
		} else {
			got[name] = version
		}
	}
	assertEqual(t, "the objects left behind", got, want)
	assertEqual(t, "the number migrated", migrated, count)
	versions := []string{"v1", "v2"}
	if len(old) == 0 {
		versions = versions[1:]
	}
	assertEqual(t, "storedVersions", g.storedVersions(gadgetCRD), versions)
}
