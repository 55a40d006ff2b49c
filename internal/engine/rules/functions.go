package rules

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// functions are what format 2 adds to CEL.
func functions() []cel.EnvOption {
	object := cel.MapType(cel.StringType, cel.DynType)
	return []cel.EnvOption{
		cel.Function("with", cel.MemberOverload("map_with", []*cel.Type{object, object}, cel.DynType, onJSON(withFields))),
		cel.Function("without", cel.MemberOverload("map_without", []*cel.Type{object, cel.ListType(cel.StringType)}, cel.DynType, onJSON(withoutFields))),
		cel.Function("yaml", cel.Overload("yaml", []*cel.Type{cel.DynType}, cel.StringType, onValue(toYAML))),
		cel.Function("fail", cel.Overload("fail", []*cel.Type{cel.StringType}, cel.DynType, onJSON(fail))),
		cel.Function("isStructural", cel.Overload("isStructural", []*cel.Type{object}, cel.BoolType, onJSON(isStructural))),
		cel.Function("toStructural", cel.Overload("toStructural", []*cel.Type{object}, cel.DynType, onValue(toStructural))),
		cel.Function("preserveUnknownFields", cel.Overload("preserveUnknownFields", []*cel.Type{object}, cel.DynType, onJSON(preserveUnknownFields))),
	}
}

func onJSON(f func(args []*jsontree.Value) (*jsontree.Value, error)) cel.OverloadOpt {
	return cel.FunctionBinding(func(values ...ref.Val) ref.Val {
		var args []*jsontree.Value
		for _, value := range values {
			arg, err := format2.fromCEL(value)
			if err != nil {
				return types.WrapErr(err)
			}
			args = append(args, arg)
		}
		out, err := f(args)
		if err != nil {
			return types.WrapErr(err)
		}
		return toCEL(out)
	})
}

// onValue is [onJSON] for a function of one argument.
func onValue(f change) cel.OverloadOpt {
	return onJSON(func(args []*jsontree.Value) (*jsontree.Value, error) { return f(args[0]) })
}

func withFields(args []*jsontree.Value) (*jsontree.Value, error) {
	var members []jsontree.Member
	for _, name := range jsontree.Names(args[0], args[1]) {
		value := args[1].Get(name)
		if value == nil {
			value = args[0].Get(name)
		}
		members = append(members, jsontree.Member{Name: name, Value: value})
	}
	return jsontree.NewObject(members...), nil
}

func withoutFields(args []*jsontree.Value) (*jsontree.Value, error) {
	unwanted := map[string]bool{}
	for _, name := range args[1].Items() {
		unwanted[name.Text()] = true
	}
	return args[0].Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		if unwanted[step.Name] {
			return nil
		}
		return value
	}), nil
}

func fail(args []*jsontree.Value) (*jsontree.Value, error) { return nil, errors.New(args[0].Text()) }

// isStructural is the API server's own judgment of an openAPIV3Schema.
func isStructural(args []*jsontree.Value) (*jsontree.Value, error) {
	var written apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(args[0].Append(nil), &written); err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, &internal, nil); err != nil {
		return nil, err
	}
	schema, err := structural.NewStructural(&internal)
	return jsontree.NewBool(err == nil && len(structural.ValidateStructural(nil, schema)) == 0 && typesAreKnown(schema)), nil
}

// typesAreKnown finds a type such as bool, which only a v1beta1 CRD could have.
func typesAreKnown(schema *structural.Structural) bool {
	known := true
	visitor := structural.Visitor{Structural: func(s *structural.Structural) (changed bool) {
		known = known && slices.Contains([]string{"", "array", "boolean", "integer", "number", "object", "string"}, s.Type)
		return false
	}}
	visitor.Visit(schema)
	return known
}

// preserveUnknownFields stops an openAPIV3Schema from pruning, at every level. The root's metadata must not say so.
func preserveUnknownFields(args []*jsontree.Value) (*jsontree.Value, error) {
	metadata := jsontree.Keys("properties", "metadata")
	return unpruned(args[0]).Set(metadata, args[0].At(metadata)), nil
}

func unpruned(schema *jsontree.Value) *jsontree.Value {
	for _, below := range []jsontree.Path{jsontree.Keys("properties").Child(jsontree.Any()), jsontree.Keys("items"), jsontree.Keys("additionalProperties")} {
		schema = schema.Update(below, unpruned)
	}
	if jsontree.Equal(schema.Get("additionalProperties"), jsontree.NewBool(true)) {
		schema = schema.With("additionalProperties", nil) // the API server prunes inside the values that this allows
	}
	if schema.Get("type").Text() == "object" && schema.Get("additionalProperties") == nil {
		return schema.With("x-kubernetes-preserve-unknown-fields", jsontree.NewBool(true))
	}
	return schema
}
