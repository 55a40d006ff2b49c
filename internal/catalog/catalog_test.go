package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func widget() schema.GroupKind { return schema.GroupKind{Group: "example.org", Kind: "Widget"} }

// widgets returns a CRD from a file, with the versions. Its schemas differ from those of any other file.
func widgets(file string, versions ...string) []*crd.CRD {
	var entries []string
	for i, name := range versions {
		entries = append(entries, fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, description: %s}}}`, name, i == 0, file))
	}
	c := must.Get(crd.Parse(fmt.Appendf(nil, `spec: {group: example.org, names: {kind: Widget, plural: widgets}, versions: [%s]}`, strings.Join(entries, ", "))))
	c.File.Name = file
	return []*crd.CRD{c}
}

func TestPrecedence(t *testing.T) {
	builtIn := must.Get(catalog.New(engine.NewBuiltInKind(widgets("built-in", "v1", "v2")[0])))
	flags := widgets("flag", "v1")
	inputs := widgets("input", "v1", "v2")
	cluster := &catalog.Cluster{CRDs: widgets("cluster", "v1")}
	for want, sources := range map[string]catalog.Sources{
		"v2 built-in, v1 built-in":                     {},
		"v2 input, v1 input":                           {Inputs: inputs},
		"v2 built-in (not served), v1 cluster, stored": {Inputs: inputs, Cluster: cluster},
		"v2 input, v1 flag":                            {Inputs: inputs, Flags: flags},
		"v2 built-in (not served), v1 flag, stored":    {Inputs: inputs, Cluster: cluster, Flags: flags},
		"v2 input, v1 input, conflicting-crd":          {Flags: append(flags[:1:1], inputs...)},
	} {
		loaded, warnings, err := builtIn.Load(sources)
		must.Do(err)
		k := loaded.Lookup(widget())
		var got []string
		for _, v := range k.Versions {
			got = append(got, v.Name+" "+v.Schema.CRD.File.Name+map[bool]string{false: " (not served)"}[v.Served])
		}
		if k.Storage == "v1" {
			got = append(got, "stored")
		}
		for _, f := range warnings {
			got = append(got, string(f.Code))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if v := builtIn.Lookup(widget()).Version("v1"); !v.Served || v.Schema.CRD.File.Name != "built-in" {
		t.Errorf("loading changed the catalog: %+v", v)
	}
}

const shop = `{format: 2, pack: shop, title: Shop, releases: ["1.0", "1.1", "1.2", "1.10"]}
---
format: 2
pack: shop
group: example.org
kind: Widget
hub: v2
lifecycle:
  v1alpha1: {deprecated: "1.1", removed: "1.2"}
  v1: {introduced: "1.1"}
  v2beta1: {introduced: "1.2"}
  v2: {introduced: "1.10"}
versions: {v1alpha1: [], v1: [], v2beta1: []}`

func TestWhatAReleaseMakesOfAVersion(t *testing.T) {
	library := &catalog.Library{BuiltIn: fstest.MapFS{"shop/pack.yaml": {Data: []byte(shop)}}}
	for _, c := range []struct{ release, version, goesTo, state string }{
		{"1.0", "v1alpha1", "v1alpha1", ""},
		{"1.0", "v1", "unknown-version", "removed-version"},
		{"1.1", "v1alpha1", "v1", "deprecated-version"},
		{"v1.2.5", "v1alpha1", "v2beta1", "removed-version"},
		{"1.2", "v1", "v1", ""},
		{"1.10", "v2beta1", "v2", "old-version"},
		{"", "v2beta1", "v2", "old-version"},
		{"", "v3", "unknown-version", "removed-version"},
	} {
		request := &catalog.Request{Releases: must.Get(library.Releases([]string{"shop@" + c.release}, catalog.Environment{}))}
		loaded, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: library, Request: request})
		goal := must.Get(loaded, err).Goal(widget())
		goesTo := goal.Version
		if goal.Keeps(c.version) {
			goesTo = c.version
		} else if f := goal.Obstacle(c.version); f != nil {
			goesTo = string(f.Code)
		}
		state := ""
		if f := goal.VersionFinding(c.version); f != nil {
			state = string(f.Code)
		}
		if goesTo != c.goesTo || state != c.state {
			t.Errorf("%+v: it goes to %q, and its state is %q", c, goesTo, state)
		}
	}
}

func TestATargetIsOneRelease(t *testing.T) {
	load := func(crds ...[]*crd.CRD) error {
		request := &catalog.Request{Releases: []catalog.Release{{Name: "next", CRDs: slices.Concat(crds...)}}}
		_, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: &catalog.Library{}, Request: request})
		return err
	}
	if err := load(widgets("a.yaml", "v2"), widgets("copy.yaml", "v2")); err != nil {
		t.Errorf("a copy is refused: %v", err)
	}
	if err := load(widgets("old.yaml", "v1"), widgets("new.yaml", "v2")); err == nil || !strings.Contains(err.Error(), "one release") {
		t.Errorf("two releases give %v", err)
	}
}
