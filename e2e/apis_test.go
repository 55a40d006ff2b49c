package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// TestCorpusGoesThereAndBack takes each valid manifest to each other version, as a file and through the server.
func TestCorpusGoesThereAndBack(t *testing.T) {
	t.Parallel()
	for group, api := range map[string]struct {
		crds    string
		objects []string
	}{
		"kudo.dev":         {"", []string{"kudo/v1beta1/*/*.yaml"}},
		"flink.apache.org": {"flink/crds/*", []string{"flink/v1beta1/*.yaml", "flink/pairs/*/*.yaml"}},
		"spark.apache.org": {"apache-spark/crds/*", []string{"apache-spark/v1*/*.yaml"}},
	} {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			var objects []*jsontree.Value
			for _, glob := range api.objects {
				objects = append(objects, corpus.Objects(t, glob)...)
			}
			c := inProcess(t)
			p, ca := serve(t, "--kubeconfig", c.kubeconfig)
			args := []string{"crds", group, "--webhook-url", p.waitUntilReady().address("https") + "/convert", "--ca-file", ca}
			if api.crds != "" {
				for _, dir := range corpus.Files(t, api.crds) {
					args = append(args, "--crd", dir)
				}
			}
			registry := builtIn()
			for _, crd := range byName(start(t, "", args...).exits(0)) {
				c.install(crd)
				c.waitForGeneration(p, crd.Get("metadata").Get("name").Text())
				registry = must.Get(registry.WithCRDs(crd.Append(nil)))
			}
			objects = slices.DeleteFunc(objects, func(obj *jsontree.Value) bool {
				findings, err := registry.Check(obj.Append(nil))
				return err != nil || slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
			})
			if t.Log(len(objects), "valid objects"); len(objects) < 25 {
				t.Error("too few")
			}
			for i, obj := range objects {
				if !testing.Short() || i%10 == 0 {
					c.assertThereAndBack(registry, inDefault(obj).Set(jsontree.Keys("metadata", "name"), jsontree.NewString(gadgetName(i))))
				}
			}
		})
	}
}

func (c *testCluster) assertThereAndBack(registry *conversion.Registry, obj *jsontree.Value) {
	gvk, name := schema.FromAPIVersionAndKind(obj.Get("apiVersion").Text(), obj.Get("kind").Text()), obj.Get("metadata").Get("name").Text()
	kind, _ := registry.Lookup(gvk.GroupKind())
	address := func(version string) string {
		return fmt.Sprintf("/apis/%s/%s/namespaces/default/%s", gvk.Group, version, schema.ParseGroupResource(kind.Name).Resource)
	}
	// The server adds its defaults, so what it answers is the measure.
	created := c.do(http.MethodPost, address(gvk.Version)+"?fieldValidation=Strict", obj)
	for _, path := range jsontree.Differences(obj.Get("spec"), created.Get("spec")) {
		if was := obj.Get("spec").At(path); was != nil && was.Kind() != jsontree.Null {
			c.t.Errorf("%s: creating it changed spec.%s", name, path)
		}
	}
	created = c.get(address(gvk.Version) + "/" + name)
	for _, version := range kind.Versions {
		there := must.Get(registry.ConvertManifest(obj.Append(nil), version, conversion.StashLoss)).Object
		back := must.Get(jsontree.Parse(must.Get(registry.ConvertManifest(there, gvk.Version, conversion.RefuseLoss)).Object))
		assertEqual(c.t, "where "+name+" differs after a trip to "+version+" as a file", jsontree.Differences(back, obj), nil)

		// A patch, since an old version's validation may refuse what a new one stored.
		c.do(merge, address(version)+"/"+name, parse(`{metadata: {labels: {through: %s}}}`, version))
		assertEqual(c.t, "where "+name+" differs after a write through "+version,
			jsontree.Differences(c.get(address(gvk.Version)+"/"+name).With("metadata", nil), created.With("metadata", nil)), nil)
	}
}
