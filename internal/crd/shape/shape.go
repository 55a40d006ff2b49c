// Package shape says which fields and types a CRD's schema can hold.
//
// It is the API server's pruning plus a type check, on a jsontree instead of
// Go maps, so that the webhook need not decode what it does not change. The
// law tests compare it with the server's own code.
package shape

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Node is the shape of one value. A nil *Node is a field that the schema lacks.
type Node struct {
	Type       string // an OpenAPI type, "int-or-string", or "" for any
	Nullable   bool
	HasDefault bool
	Default    *jsontree.Value
	Required   []string
	Enum       []*jsontree.Value // which fitting ignores, as pruning does
	ListKeys   []string          // the keys of a list whose type is "map"
	Properties map[string]*Node
	Values     *Node // a map's values
	Items      *Node
	Open       bool // unknown fields are preserved
	resource   bool // apiVersion, kind and metadata are implied
	// HasRules says that a CEL rule, or a oneOf or the like, judges the value as a whole. CountsFields says that its number of fields is bounded.
	HasRules, CountsFields bool

	limited        bool // see HasLimits
	defaultsInside bool
	defaulted      []string // the properties that have a default, sorted
}

// New returns the shape of a whole resource.
func New(schema *apiextensionsv1.JSONSchemaProps) *Node {
	root := compile(schema)
	root.resource = true
	return root
}

func compile(s *apiextensionsv1.JSONSchemaProps) *Node {
	n := &Node{
		Type:       s.Type,
		Nullable:   s.Nullable,
		HasDefault: s.Default != nil,
		Required:   s.Required,
		ListKeys:   s.XListMapKeys,
		Open:       s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields,
		resource:   s.XEmbeddedResource,
	}
	for _, allowed := range s.Enum {
		value, _ := jsontree.Parse(allowed.Raw) // it came out of parsed JSON
		n.Enum = append(n.Enum, value)
	}
	if s.Default != nil {
		n.Default, _ = jsontree.Parse(s.Default.Raw) // as above
	}
	if s.XIntOrString {
		n.Type = "int-or-string"
	}
	if len(s.Properties) > 0 {
		n.Properties = make(map[string]*Node, len(s.Properties))
		for name, property := range s.Properties {
			n.Properties[name] = compile(&property)
			n.defaultsInside = n.defaultsInside || n.Properties[name].HasDefaults()
			if property.Default != nil {
				n.defaulted = append(n.defaulted, name)
			}
		}
		slices.Sort(n.defaulted)
	}
	if extra := s.AdditionalProperties; extra != nil && extra.Schema != nil {
		n.Values = compile(extra.Schema)
	} else if extra != nil {
		// The server takes any value here, but prunes the fields of objects inside it.
		n.Values = &Node{Nullable: true}
		n.Values.Items = n.Values
	}
	if s.Items != nil && s.Items.Schema != nil {
		items := *s.Items.Schema
		if n.Open { // the server prunes nothing from the items of such a list
			items.XPreserveUnknownFields = s.XPreserveUnknownFields
		}
		n.Items = compile(&items)
	}
	n.defaultsInside = n.defaultsInside || n.Values.HasDefaults() || n.Items.HasDefaults()
	n.noteLimits(s)
	return n
}

func (n *Node) noteLimits(s *apiextensionsv1.JSONSchemaProps) {
	hasOwnAnyOf := len(s.AnyOf) > 0 && !s.XIntOrString
	combines := len(s.OneOf)+len(s.AllOf) > 0 || s.Not != nil || hasOwnAnyOf
	n.HasRules = combines || len(s.XValidations) > 0
	n.CountsFields = s.MinProperties != nil || s.MaxProperties != nil
	n.limited = slices.Contains([]bool{
		n.HasRules, n.CountsFields, len(s.Required) > 0, len(s.Enum) > 0, s.Pattern != "", s.Type == "string" && s.Format != "",
		s.MinItems != nil, s.MinLength != nil, s.Minimum != nil, s.Maximum != nil, n.Values.HasLimits(), n.Items.HasLimits(),
	}, true)
	for _, property := range n.Properties {
		n.limited = n.limited || property.limited
	}
}

// HasLimits reports whether the schema may reject a zero value, or the absence of one, here or further inside.
func (n *Node) HasLimits() bool { return n != nil && n.limited }

// Anything returns the shape of what a schema keeps without describing.
func Anything() *Node { return &Node{Open: true, Nullable: true} }

// Child returns the shape of a field or item, or nil if the schema lacks it.
func (n *Node) Child(step jsontree.Step) *Node {
	switch {
	case n == nil:
		return nil
	case !step.IsKey():
		if n.Items != nil {
			return n.Items
		}
	case n.resource && kube.IsResourceField(step.Name):
		return Anything()
	default:
		if child := cmp.Or(n.Properties[step.Name], n.Values); child != nil {
			return child
		}
	}
	if n.Open {
		return Anything()
	}
	return nil
}

// At returns the shape at the path, or nil if the schema lacks it.
func (n *Node) At(path jsontree.Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// Generalise returns a path with a wildcard for each list item and map key.
func (n *Node) Generalise(path jsontree.Path) jsontree.Path {
	pattern := slices.Clone(path)
	for i, step := range path {
		if !step.IsKey() || (n != nil && n.Values != nil) {
			pattern[i] = jsontree.Any()
		}
		n = n.Child(step)
	}
	return pattern
}

// Declares reports whether the schema describes the field, rather than merely preserving it.
func (n *Node) Declares(path jsontree.Path) bool {
	parent := n.At(path.Parent())
	return parent != nil && (parent.Properties[path.Last().Name] != nil || parent.Values != nil)
}

// Without returns a copy of n that does not declare a property.
func (n *Node) Without(property string) *Node {
	out := *n
	out.Properties = maps.Clone(n.Properties)
	delete(out.Properties, property)
	out.defaulted = slices.DeleteFunc(slices.Clone(n.defaulted), func(name string) bool { return name == property })
	return &out
}

// FirstLacking returns the path of some field that n keeps and other would prune, or nil.
// Where n keeps unknown fields, the path ends in a wildcard.
func (n *Node) FirstLacking(other *Node) jsontree.Path {
	if n.Items == n { // additionalProperties: true, which keeps no field of an object
		return nil
	}
	if n.Open && other.prunesUnknownFields() {
		return jsontree.Path{jsontree.Any()}
	}
	names := slices.Concat(slices.Sorted(maps.Keys(n.Properties)), slices.Sorted(maps.Keys(other.Properties)))
	for i, step := range append(jsontree.Keys(names...), jsontree.Any()) {
		ours, theirs := n.Child(step), other.Child(step)
		switch {
		case !step.IsKey():
			theirs = cmp.Or(other.Values, theirs)
			if ours = cmp.Or(n.Items, n.Values); ours == nil && n.Open && cmp.Or(other.Items, other.Values) != nil {
				ours = Anything()
			}
		case i >= len(n.Properties) && n.Properties[step.Name] != nil:
			continue // both declare it, so it has been compared
		}
		if ours == nil {
			continue
		}
		if theirs == nil {
			return jsontree.Path{step}
		}
		if below := ours.FirstLacking(theirs); below != nil {
			return append(jsontree.Path{step}, below...)
		}
	}
	return nil
}

// prunesUnknownFields reports whether n takes an object, and removes the fields that it does not declare.
func (n *Node) prunesUnknownFields() bool {
	takesObjects := n.Type == "object" || n.Items == n
	return takesObjects && !n.Open && n.Values == nil
}
