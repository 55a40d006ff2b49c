package rules

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// toStructural rewrites the parts of an openAPIV3Schema that are not structural and have a structural form which accepts the same values.
// It is for a schema that does not prune. What has no such form stays, for [isStructural] to find.
func toStructural(root *jsontree.Value) (*jsontree.Value, error) {
	// The API server itself requires these types of every object.
	for name, typeName := range map[string]string{"apiVersion": "string", "kind": "string", "metadata": "object"} {
		root = root.Update(jsontree.Keys("properties", name), func(field *jsontree.Value) *jsontree.Value {
			if isUntyped(field) {
				return field.With("type", jsontree.NewString(typeName))
			}
			return field
		})
	}
	return structuralForm(root), nil
}

func structuralForm(schema *jsontree.Value) *jsontree.Value {
	if schema.Get("type").Text() == "array" && schema.Get("items") == nil {
		schema = schema.With("items", jsontree.NewObject())
	}
	for _, below := range []jsontree.Path{jsontree.Keys("properties").Child(jsontree.Any()), jsontree.Keys("items"), jsontree.Keys("additionalProperties")} {
		schema = schema.Update(below, structuralForm)
	}
	yes := jsontree.NewBool(true)
	ofType := func(name string) *jsontree.Value { return jsontree.NewObject().With("type", jsontree.NewString(name)) }
	intOrString := jsontree.NewArray(ofType("integer"), ofType("string")) // the only order that is structural
	alternatives := slices.Clone(schema.Get("anyOf").Items())
	slices.Reverse(alternatives)
	switch {
	case !isUntyped(schema):
		return schema
	case jsontree.Equal(schema.Get("anyOf"), intOrString), jsontree.Equal(jsontree.NewArray(alternatives...), intOrString):
		return schema.With("anyOf", intOrString).With("x-kubernetes-int-or-string", yes)
	}
	// A field with no type took any value, and kept a null. Only a nullable field still does.
	return schema.With("x-kubernetes-preserve-unknown-fields", yes).With("nullable", yes)
}

func isUntyped(schema *jsontree.Value) bool {
	saysWhatItTakes := schema.Get("x-kubernetes-int-or-string").IsTrue() || schema.Get("x-kubernetes-preserve-unknown-fields").IsTrue()
	return schema.Kind() == jsontree.Object && schema.Get("type").Text() == "" && !saysWhatItTakes
}
