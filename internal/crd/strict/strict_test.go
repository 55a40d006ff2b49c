package strict

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// faultyFields validates a spec, and returns the field of each fault.
func faultyFields(specSchema string, spec *jsontree.Value) (fields []string) {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	must.Do(yaml.UnmarshalStrict([]byte(`schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, `+specSchema+`}}}}`), &version))
	v := must.Get(New(apiextensionsv1.NamespaceScoped, &version))
	for _, f := range v.Validate(parse(`{apiVersion: example.org/v1, kind: A, metadata: {name: a}}`).With("spec", spec), Create) {
		fields = append(fields, f.Field)
	}
	return fields
}

func parse(text string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON([]byte(text)))))
}

func TestFaults(t *testing.T) {
	const specSchema = `x-kubernetes-validations: [{rule: "!has(self.size) || isQuantity(self.size)"}], properties: {
		size: {type: string}, commit: {type: string}, mode: {type: string, enum: [a]},
		limits: {type: object, additionalProperties: {type: string}, x-kubernetes-validations: [{rule: "self.all(k, quantity(self[k]).isInteger())"}]}}`
	for spec, want := range map[string][]string{
		`{size: 1Gi, commit: "1e34567"}`: nil,
		`{mode: b}`:                      {"spec.mode"},
		`{size: lots}`:                   {"spec"},
		`{size: "1e-999999999"}`:         {"spec.size"},
		`{limits: {a: "1e-999999999"}}`:  {"spec.limits.a"},
	} {
		if got := faultyFields(specSchema, parse(spec)); !slices.Equal(got, want) {
			t.Errorf("%s: faults in %q, want %q", spec, got, want)
		}
	}
}

func TestEveryValueOfALargeMapIsAFault(t *testing.T) {
	members := make([]jsontree.Member, 10_000)
	for i := range members {
		members[i] = jsontree.Member{Name: fmt.Sprint("k", i), Value: jsontree.NewInt(i)}
	}
	if got := faultyFields(`additionalProperties: {type: string}`, jsontree.NewObject(members...)); len(got) != len(members) {
		t.Errorf("%d faults, want %d", len(got), len(members))
	}
}

func TestLinearValidatorAgreesWithTheServers(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	must.Do(yaml.Unmarshal([]byte(crossField), &crd))
	s := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	var internal apiextensions.JSONSchemaProps
	must.Do(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(s, &internal, nil))
	stock, openAPI, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(500) {
		g := generate.New(seed)
		obj := g.Spoil(g.Object(shape.New(s), "example.org/v1", "A"), "a", "b")
		var value map[string]any
		must.Do(kjson.UnmarshalCaseSensitivePreserveInts(obj.Append(nil), &value))
		errorsOf := func(v validation.SchemaValidator) map[string]bool {
			set := map[string]bool{}
			for _, err := range v.Validate(value).Errors {
				set[err.Error()] = true
			}
			return set
		}
		if diff := cmp.Diff(errorsOf(stock), errorsOf(linearValidator{stock, openAPI})); diff != "" {
			t.Fatalf("seed %d, %s (-server +linear):\n%s", seed, obj, diff)
		}
	}
}
