package conversion_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// Tags has no hub, and Notes a single version.
const otherCRDs = `kind: CustomResourceDefinition
spec: {group: example.org, names: {kind: Tag, plural: tags}, versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {text: {type: string}, delay: {type: integer}}}}},
  {name: v2, served: true, schema: {openAPIV3Schema: {type: object, properties: {text: {type: string}}}}}]}
---
kind: CustomResourceDefinition
spec: {group: example.org, names: {kind: Note, plural: notes}, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object}}}]}
`

type schemeTypes map[string]runtime.Object

func (types schemeTypes) scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	for name, empty := range types {
		version, kind, _ := strings.Cut(name, " ")
		scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.org", Version: version, Kind: kind}, empty)
	}
	return scheme
}

func operator() (schemeTypes, fstest.MapFS) {
	return schemeTypes{
			"v1 Widget": &widgetV1{}, "v2 Widget": &widgetV2{}, "v3 Widget": &widgetV3{},
			"v1 Tag": &metav1.PartialObjectMetadata{}, "v2 Tag": &metav1.PartialObjectMetadata{},
		}, fstest.MapFS{
			"bases/widgets.yaml": {Data: widgetKind().CRD},
			"others.yml":         {Data: []byte(otherCRDs)},
			"kustomization.yaml": {Data: []byte("resources: [bases/widgets.yaml]")},
			"README.md":          {Data: []byte("{")},
		}
}

func TestKindsFromScheme(t *testing.T) {
	crlf := strings.ReplaceAll(otherCRDs, "\n", "\r\n")
	for _, text := range []string{otherCRDs, "\ufeff" + crlf, must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf))} {
		types, folder := operator()
		folder["others.yml"].Data = []byte(text)
		r := newRegistry(t, must.Get(conversion.KindsFromScheme(types.scheme(), folder))...)
		var got []string
		for _, resource := range r.Resources() {
			got = append(got, fmt.Sprint(resource.Kind, resource.Versions))
		}
		if fmt.Sprint(got) != "[Note[] Tag[v2 v1] Widget[v3 v2 v1]]" {
			t.Errorf("the kinds are %v", got)
		}
		assertSame(t, "by the types", convert(t, r, parse(`{apiVersion: example.org/v1, kind: Widget, spec: {size: 2}}`), "v3").Get("spec"), parse(`{replicas: 2}`))
		tag := parse(`{apiVersion: example.org/v1, kind: Tag, metadata: {name: a}, text: x, delay: 5}`)
		assertSame(t, "relabelled", shown(convert(t, r, tag, "v2")), parse(`{apiVersion: example.org/v2, kind: Tag, metadata: {name: a}, text: x}`))
		assertSame(t, "and back", convert(t, r, convert(t, r, tag, "v2"), "v1"), tag)
	}
}

func TestAMistakeInASchemeOrItsFolderIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(schemeTypes, fstest.MapFS){
		"bases/widgets.yaml: Widget.example.org: the scheme has no type for v2": func(types schemeTypes, _ fstest.MapFS) { delete(types, "v2 Widget") },
		"no Hub is given": func(types schemeTypes, _ fstest.MapFS) { types["v3 Widget"] = &widgetV2{} },
		"is not the type of a Lamp": func(types schemeTypes, folder fstest.MapFS) {
			folder["lamps.yaml"] = &fstest.MapFile{Data: append([]byte("kind: CustomResourceDefinition\n"), lampKind().CRD...)}
			for _, version := range []string{"v1", "v2", "v3"} {
				types[version+" Lamp"] = types[version+" Widget"]
			}
		},
		"holds no CustomResourceDefinition": func(_ schemeTypes, folder fstest.MapFS) { clear(folder) },
		"others.yml: line 9": func(_ schemeTypes, folder fstest.MapFS) {
			folder["others.yml"].Data = []byte(otherCRDs + "---\na: b: c")
		},
		"no patches": func(_ schemeTypes, folder fstest.MapFS) {
			folder["others.yml"].Data = []byte("kind: CustomResourceDefinition")
		},
		"declared twice": func(_ schemeTypes, folder fstest.MapFS) { folder["copy.yaml"] = folder["others.yml"] },
	} {
		types, folder := operator()
		spoil(types, folder)
		kinds, err := conversion.KindsFromScheme(types.scheme(), folder)
		if err == nil {
			_, err = conversion.NewRegistry(kinds...)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAFieldThatIsDroppedOnPurpose(t *testing.T) {
	kind := widgetKind()
	kind.Versions[2].Dropped = map[string]string{"spec.colour": "nothing reads it", "spec.ports[*].protocol": "it is always TCP"}
	r := newRegistry(t, kind)
	obj := parse(`{apiVersion: example.org/v3, kind: Widget, metadata: {name: a}, spec: {colour: red, ports: [{name: a}, {name: b, protocol: TCP}]}}`)
	for version, want := range map[string]string{
		"v1": "[spec.ports[1].protocol is removed: it is always TCP]", // which has a colour
		"v2": "[spec.colour is removed: nothing reads it spec.ports[1].protocol is removed: it is always TCP]",
	} {
		result := must.Get(r.ConvertManifest(obj.Append(nil), version, conversion.RefuseLoss))
		var got []string
		for _, f := range result.Findings {
			if f.Code == finding.RetiredField {
				got = append(got, f.Message)
			}
		}
		if result.Object == nil || fmt.Sprint(got) != want || len(got) != len(result.Findings) {
			t.Errorf("to %s: %s, %+v", version, result.Object, result.Findings)
		}
		assertSame(t, "through the webhook", shown(convert(t, r, convert(t, r, obj, version), "v3")), obj)
	}
}
