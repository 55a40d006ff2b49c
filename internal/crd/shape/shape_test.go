package shape_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

func schemaOf(t *testing.T, properties string) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	schema := &apiextensionsv1.JSONSchemaProps{}
	if err := yaml.UnmarshalStrict([]byte(`{type: object, properties: {`+properties+`}}`), schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestFitAndPruneUnknown(t *testing.T) {
	node := shape.New(schemaOf(t, `count: {type: integer}, port: {x-kubernetes-int-or-string: true}, maybe: {type: string, nullable: true},
  args: {type: array, items: {type: string}}, labels: {type: object, additionalProperties: {type: string}},
  open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object}}}`))
	for _, c := range []struct{ value, fitted, pruned string }{
		{`{kind: A, metadata: {x: 1}, port: http, maybe: null}`, `{kind: A, metadata: {x: 1}, port: http, maybe: null}`, `{kind: A, metadata: {x: 1}, port: http, maybe: null}`},
		{`{stray: 1, count: 1}`, `{count: 1}`, `{count: 1}`},
		{`{count: null}`, `{}`, `{}`},
		{`{count: 1.5}`, `{}`, `{count: 1.5}`},
		{`{args: [a, 1]}`, `{}`, `{args: [a, 1]}`},
		{`{labels: {a: b, c: 1}}`, `{labels: {a: b}}`, `{labels: {a: b, c: 1}}`},
		{`{open: {x: {z: 1}, known: {x: 1}}}`, `{open: {x: {z: 1}, known: {}}}`, `{open: {x: {z: 1}, known: {}}}`},
	} {
		if got, misfits := node.Fit(parse(t, c.value)); !jsontree.Equal(got, parse(t, c.fitted)) || (len(misfits) == 0) != (c.value == c.fitted) {
			t.Errorf("%s is fitted to %s, without %v; want %s", c.value, got, misfits, c.fitted)
		}
		if got, _ := node.PruneUnknown(parse(t, c.value)); !jsontree.Equal(got, parse(t, c.pruned)) {
			t.Errorf("%s is pruned to %s, want %s", c.value, got, c.pruned)
		}
	}
}

// randomSchema returns a schema that may have a default, and be nullable, at each level.
func randomSchema(g *generate.Generator, depth int) string {
	schema := `type: string`
	value := `filled`
	switch choice := g.IntN(5); {
	case depth == 0 || choice == 0:
	case choice == 1:
		schema = `type: array, items: ` + randomSchema(g, depth-1)
		value = generate.Pick(g, `[]`, `[null]`)
	case choice == 2:
		schema = `type: object, additionalProperties: ` + randomSchema(g, depth-1)
		value = generate.Pick(g, `{}`, `{a: null}`)
	default:
		schema = fmt.Sprintf(`type: object, %sproperties: {a: %s, b: %s}`, generate.Pick(g, ``, ``, `x-kubernetes-preserve-unknown-fields: true, `), randomSchema(g, depth-1), randomSchema(g, depth-1))
		value = `{}`
	}
	return `{` + schema + generate.Pick(g, ``, `, default: `+value) + generate.Pick(g, ``, ``, `, nullable: true`) + `}`
}

func TestWithDefaultsAgreesWithTheServer(t *testing.T) {
	changed := 0
	for seed := range uint64(300) {
		g := generate.New(seed)
		text := `spec: ` + randomSchema(g, 3) + `, status: ` + randomSchema(g, 1)
		schema := schemaOf(t, text)
		var internal apiextensions.JSONSchemaProps
		if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, &internal, nil); err != nil {
			t.Fatal(err)
		}
		servers, err := structural.NewStructural(&internal)
		if err != nil {
			t.Fatal(err)
		}
		node := shape.New(schema)
		for range 10 {
			obj := g.Object(node, "example.org/v1", "A")
			if path := g.Place(obj); len(path) > 0 {
				obj = obj.Set(path, generate.Pick(g, jsontree.NewNull(), g.Junk(), obj.At(path)))
			}
			var fields map[string]any
			if err := json.Unmarshal(obj.Append(nil), &fields); err != nil {
				t.Fatal(err)
			}
			defaulting.Default(fields, servers)
			data, err := json.Marshal(fields)
			if err != nil {
				t.Fatal(err)
			}
			want := parse(t, string(data))
			if got := node.WithDefaults(obj); !jsontree.Equal(got, want) || node.LacksDefault(obj) == jsontree.Equal(obj, want) {
				t.Fatalf("seed %d, schema {%s}: %s becomes\n%s, want\n%s; LacksDefault is %t", seed, text, obj, got, want, node.LacksDefault(obj))
			}
			if node.LacksDefault(obj) {
				changed++
			}
		}
	}
	if changed < 500 {
		t.Errorf("only %d objects lacked a default", changed)
	}
}

func parse(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	if text == "" {
		return nil
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	v, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestRefitAgreesWithFit(t *testing.T) {
	for seed := range uint64(500) {
		g := generate.New(seed)
		random := func() *shape.Node {
			return shape.New(schemaOf(t, `spec: `+randomSchema(g, 3)+`, status: `+randomSchema(g, 1)))
		}
		node := random()
		fitted, _ := node.Fit(g.Value(node, 0))
		// Another schema's value is often of the wrong type, or unknown.
		edited := fitted.Set(g.Place(fitted), g.Value(random(), 0).Get("spec"))
		want, wantMisfits := node.Fit(edited)
		if got, misfits := node.Refit(edited, fitted); !jsontree.Equal(got, want) || len(misfits) != len(wantMisfits) {
			t.Errorf("after %s, %s is fitted to %s, want %s", fitted, edited, got, want)
		}
	}
}
