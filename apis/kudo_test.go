package apis_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func parse(format string, args ...any) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))))
}

func convert(r *conversion.Registry, obj *jsontree.Value, version string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(r.Convert(obj.Append(nil), version))))
}

// warnings returns the kind's own findings, each as its code and field.
func warnings(r *conversion.Registry, obj *jsontree.Value) (got []string) {
	findings, _ := r.Check(obj.Append(nil)) // they come without a schema too
	for _, f := range findings {
		if f.Severity == "warning" {
			got = append(got, fmt.Sprint(f.Code, " ", f.Field))
		}
	}
	return got
}

// assertJSONSchema asks a validator that is not ours, by the dialect that the schema names.
func assertJSONSchema(t *testing.T, parameters *jsontree.Value) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	must.Do(compiler.AddResource("parameters", must.Get(jsonschema.UnmarshalJSON(strings.NewReader(parameters.String())))))
	if _, err := compiler.Compile("parameters"); err != nil || parameters.Get("$schema") == nil {
		t.Errorf("%v: %.300s", err, parameters)
	}
}

func TestKUDOParameters(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	for attributes, want := range map[string]string{
		`displayName: T, description: "", trigger: deploy, immutable: false`: `title: T, description: "", trigger: deploy, immutable: false`,
		`default: "3"`: `default: "3"`,
		`default: "3", value-type: integer, enum: ["3", "+5"]`: `default: 3, type: integer, enum: [3, "+5"]`,
		`default: "007", value-type: integer`:                  `default: "007", type: integer`,
		`default: "1.5", value-type: number`:                   `default: 1.5, type: number`,
		`default: "1.0", value-type: number`:                   `default: "1.0", type: number`,
		`default: "true", value-type: boolean`:                 `default: true, type: boolean`,
		`default: "True", value-type: boolean`:                 `default: "True", type: boolean`,
		`default: '["<a>",1]', value-type: array`:              `default: [<a>, 1], type: array`,
		`default: "a: b\n", value-type: map`:                   `default: "a: b\n", type: object`,
		`value-type: int`:                                      `x-kudo-type: int`,
		`required: false`:                                      `x-kudo-required: false`,
	} {
		old := parse(`{apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, metadata: {name: a}, spec: {parameters: [{name: P, %s}, {name: Q, required: true}]}}`, attributes)
		got := convert(r, old, "v1beta2")
		parameters := got.Get("spec").Get("parameters")
		if !jsontree.Equal(parameters.With("$schema", nil), parse(`{title: Parameter Schema, type: object, required: [Q], properties: {P: {%s}, Q: {}}}`, want)) {
			t.Errorf("%s: got %s", attributes, parameters)
		}
		if back := convert(r, got, "v1beta1"); !jsontree.Equal(back, old) || got.Get("metadata").Get("annotations") != nil {
			t.Errorf("%s: needs the remainder, or comes back as %s", attributes, back)
		}
		assertJSONSchema(t, parameters)
	}
}

func TestKUDOInstanceValues(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	const instance = `{apiVersion: kudo.dev/%s, kind: Instance, metadata: {name: a}, spec: {parameters: {%s}}}`
	const texts = `a: "3", b: "True", c: '{"b":[1]}', d: "null"`
	if got := convert(r, parse(instance, "v1beta1", texts), "v1beta2"); !jsontree.Equal(got, parse(instance, "v1beta2", texts)) {
		t.Errorf("going up: %s", got)
	}
	typed := parse(instance, "v1beta2", `a: 3, b: "True", c: {b: [1]}, d: null`)
	down := convert(r, typed, "v1beta1")
	if !jsontree.Equal(down.Get("spec"), parse(instance, "v1beta1", texts).Get("spec")) || !jsontree.Equal(convert(r, down, "v1beta2"), typed) {
		t.Errorf("going down: %s", down)
	}
}

func TestKUDODefaultWarnings(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	for attributes, warns := range map[string]bool{
		`value-type: integer, default: "+5"`: false, `value-type: integer, default: "1.5"`: true, `value-type: integer, default: ""`: false,
		`value-type: number, default: "1e3"`: false, `value-type: boolean, default: "yes"`: true, `value-type: boolean, default: T`: false,
		`value-type: array, default: "- a"`: false, `value-type: array, default: a`: true, `value-type: map, default: "[1]"`: true,
		`enum: [a], default: A`: true, `value-type: integer, enum: ["1"], default: "1"`: false,
	} {
		old := parse(`{apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, metadata: {name: a}, spec: {parameters: [{name: P, %s}]}}`, attributes)
		var want []string
		if warns {
			want = []string{"kudo-default spec.parameters[0].default", "kudo-default spec.parameters.properties.P.default"}
		}
		if diff := cmp.Diff(want, append(warnings(r, old), warnings(r, convert(r, old, "v1beta2"))...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", attributes, diff)
		}
	}
}

func TestKUDOSchemasMatchUpstream(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	for _, upstream := range corpus.Objects(t, "kudo/crds/v1beta1/*.yaml") {
		crd := must.Get(r.CRD(schema.GroupKind{Group: "kudo.dev", Kind: upstream.Get("spec").Get("names").Get("kind").Text()}))
		ours, theirs := normalised(must.Get(jsontree.Parse(must.Get(json.Marshal(crd.Spec.Versions[0]))))), normalised(upstream.Get("spec").Get("versions").Items()[0])
		for _, path := range jsontree.Differences(ours.With("storage", nil), theirs.With("storage", nil)) {
			if path.Last().Name != "x-kubernetes-map-type" { // which an ObjectReference has gained since
				t.Errorf("%s %s: ours is %.90s, and upstream's %.90s", crd.Name, path, ours.At(path), theirs.At(path))
			}
		}
	}
}

func TestKUDOCorpusGivesJSONSchemas(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	checked := 0
	for _, obj := range corpus.Objects(t, "kudo/v1beta1/*/*.yaml") {
		if obj.Get("kind").Text() == "OperatorVersion" && obj.Get("spec").Get("parameters").Kind() == jsontree.Array {
			assertJSONSchema(t, convert(r, obj, "v1beta2").Get("spec").Get("parameters"))
			checked++
		}
	}
	if checked == 0 {
		t.Error("no OperatorVersion has parameters")
	}
}
