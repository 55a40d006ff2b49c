package generate

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Schema is a version's schema, or a part of it.
type Schema = apiextensionsv1.JSONSchemaProps

// SchemaAt returns the part of a schema that describes a path or a pattern, or nil.
func SchemaAt(s *Schema, path jsontree.Path) *Schema {
	for _, step := range path {
		switch property, declared := s.Properties[step.Name]; {
		case step.IsKey() && declared:
			s = &property
		case !step.IsKey() && s.Items != nil && s.Items.Schema != nil:
			s = s.Items.Schema
		case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
			s = s.AdditionalProperties.Schema
		default:
			return nil
		}
	}
	return s
}

// OneOf narrows a schema to some values.
func OneOf(s *Schema, values ...*jsontree.Value) *Schema {
	narrow := *s
	narrow.Enum = nil
	for _, v := range values {
		narrow.Enum = append(narrow.Enum, apiextensionsv1.JSON{Raw: v.Append(nil)})
	}
	return &narrow
}

// Edge narrows a schema to values that [Generator.Valid] would not choose: several entries,
// a small number or a bound, or a quantity with a unit. It makes no huge number, which a converter may take for a length.
func (g *Generator) Edge(s *Schema) *Schema {
	narrow := *s
	several := int64(2 + g.IntN(2))
	switch {
	case len(s.Enum) > 0:
	case s.Type == "array":
		narrow.MinItems = atLeast(several, s.MinItems, s.MaxItems)
	case s.Type == "object":
		narrow.MinProperties = atLeast(several, s.MinProperties, s.MaxProperties)
	case s.XIntOrString:
		narrow.XIntOrString = false
		return OneOf(s, jsontree.NewString(g.quantity(&narrow)))
	case s.Type == "integer", s.Type == "number":
		n := Pick(g, 0, 0, 1, 1, 2, -1, 1001, *cmp.Or(s.Minimum, new(0.0)), min(*cmp.Or(s.Maximum, new(0.0)), 1e5))
		meetsMinimum := s.Minimum == nil || n >= *s.Minimum
		meetsMaximum := s.Maximum == nil || n <= *s.Maximum
		hasOtherLimits := s.ExclusiveMinimum || s.ExclusiveMaximum || s.MultipleOf != nil
		if meetsMinimum && meetsMaximum && !hasOtherLimits {
			narrow.Minimum = &n
			narrow.Maximum = &n
		}
	}
	return &narrow
}

func (g *Generator) quantity(s *Schema) string {
	if s.Pattern == "" {
		return "50%"
	}
	return g.text(s, Pick(g, "100m", "2Gi"))
}

// Beyond narrows a schema to values that are just past one of another's limits, as far as it has such values.
func (g *Generator) Beyond(s, other *Schema) *Schema {
	var choices []*Schema
	choice := func() *Schema {
		choices = append(choices, new(*s))
		return choices[len(choices)-1]
	}
	exceeds := func(ours, theirs *int64, most int64) bool {
		isReachable := theirs != nil && *theirs < most
		return isReachable && (ours == nil || *ours > *theirs)
	}
	if exceeds(s.MaxLength, other.MaxLength, longestText) {
		choice().MinLength = atLeast(*other.MaxLength+1, s.MinLength, s.MaxLength)
	}
	if exceeds(s.MaxItems, other.MaxItems, mostEntries) {
		choice().MinItems = atLeast(*other.MaxItems+1, s.MinItems, s.MaxItems)
	}
	if exceeds(s.MaxProperties, other.MaxProperties, mostEntries) {
		choice().MinProperties = atLeast(*other.MaxProperties+1, s.MinProperties, s.MaxProperties)
	}
	if other.MinLength != nil && *other.MinLength > *cmp.Or(s.MinLength, new(int64)) {
		choice().MaxLength = new(*other.MinLength - 1)
	}
	if other.Maximum != nil && (s.Maximum == nil || *s.Maximum > *other.Maximum) {
		narrow := choice()
		narrow.Minimum = other.Maximum
		narrow.ExclusiveMinimum = !other.ExclusiveMaximum
	}
	if other.Minimum != nil && (s.Minimum == nil || *s.Minimum < *other.Minimum) {
		narrow := choice()
		narrow.Maximum = other.Minimum
		narrow.ExclusiveMaximum = !other.ExclusiveMinimum
	}
	if len(choices) == 0 {
		return s
	}
	return Pick(g, choices...)
}

// atLeast returns a lower bound that is as near to n as the present bounds allow. Either may be nil.
func atLeast(n int64, least, most *int64) *int64 {
	return new(max(min(n, *cmp.Or(most, &n)), *cmp.Or(least, new(int64))))
}
