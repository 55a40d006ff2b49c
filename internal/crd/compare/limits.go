package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/google/cel-go/cel"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// limits compares what two schemas of one type allow. A change that cannot be shown to loosen counts as tightening.
func (d *differ) limits() {
	before := d.before.Schema
	after := d.after.Schema
	for i, is := range bounds(after) {
		if was := bounds(before)[i]; was.closed(before) != is.closed(after) {
			isTighter := is.value < was.value || (is.value == was.value && is.exclusive)
			d.limit(tightensIf(isTighter), is.name, was.String(), is.String())
		}
	}
	if was, is := before.MultipleOf, after.MultipleOf; number(was) != number(is) {
		d.limit(tightensIf(is != nil && (was == nil || math.Mod(*was, *is) != 0)), "multipleOf", number(was), number(is))
	}
	if before.Pattern != after.Pattern {
		d.limit(tightensIf(after.Pattern != ""), "pattern", quoted(before.Pattern), quoted(after.Pattern))
	}
	if before.Format != after.Format {
		d.limit(tightensIf(!slices.Contains([]string{"", "int64", "double", "password"}, after.Format)), "format", quoted(before.Format), quoted(after.Format))
	}
	if before.Nullable != after.Nullable {
		d.limit(tightensIf(before.Nullable), "nullable", strconv.FormatBool(before.Nullable), strconv.FormatBool(after.Nullable))
	}
	if before.XEmbeddedResource != after.XEmbeddedResource { // without it, the resource's metadata is pruned
		d.limit(tightensIf(after.XEmbeddedResource || !isOpen(after)), "x-kubernetes-embedded-resource", strconv.FormatBool(before.XEmbeddedResource), strconv.FormatBool(after.XEmbeddedResource))
	}
	if was, is := combinators(before), combinators(after); !equality.Semantic.DeepEqual(was, is) {
		d.verdict(tightensIf(!equality.Semantic.DeepEqual(is, Schema{})), "changes its allOf, anyOf, oneOf or not")
	}
	d.enum()
	d.rules(after, before, tightens, "has a new rule: %s")
	d.rules(before, after, loosens, "no longer has the rule %s")
}

// effect is what a change does to the set of values that a schema allows.
type effect int

const (
	loosens effect = iota
	tightens
)

// tightensIf returns the effect of a change that rejects more values exactly when the condition holds.
func tightensIf(condition bool) effect {
	if condition {
		return tightens
	}
	return loosens
}

func (d *differ) verdict(e effect, format string, args ...any) {
	if e == tightens {
		d.add(finding.ValidationTightened, finding.Error, format, args...)
	} else {
		d.add(finding.ValidationLoosened, finding.Note, format, args...)
	}
}

func (d *differ) limit(e effect, name, was, is string) {
	d.verdict(e, "changes its %s from %s to %s", name, was, is)
}

// bound is an upper one. A lower one is negated.
type bound struct {
	name      string
	sign      float64
	value     float64
	exclusive bool
}

// closed respells an integer's exclusive bound as the next whole number.
func (b bound) closed(s *Schema) bound {
	if b.exclusive && s.Type == "integer" {
		b.value = math.Ceil(b.value) - 1
		b.exclusive = false
	}
	return b
}

func (b bound) String() string {
	switch {
	case math.IsInf(b.value, 0):
		return "none"
	case b.exclusive:
		return number(new(b.sign*b.value)) + " (exclusive)"
	}
	return number(new(b.sign * b.value))
}

func bounds(s *Schema) []bound {
	of := func(name string, sign float64, value *float64, exclusive bool) bound {
		if value == nil {
			return bound{name: name, value: math.Inf(1)}
		}
		return bound{name, sign, sign * *value, exclusive}
	}
	size := func(name string, sign float64, value *int64) bound {
		if value == nil || (sign < 0 && *value == 0) {
			return of(name, sign, nil, false)
		}
		return of(name, sign, new(float64(*value)), false)
	}
	return []bound{
		of("minimum", -1, s.Minimum, s.ExclusiveMinimum), of("maximum", 1, s.Maximum, s.ExclusiveMaximum),
		size("minLength", -1, s.MinLength), size("maxLength", 1, s.MaxLength),
		size("minItems", -1, s.MinItems), size("maxItems", 1, s.MaxItems),
		size("minProperties", -1, s.MinProperties), size("maxProperties", 1, s.MaxProperties),
	}
}

func number(value *float64) string {
	if value == nil {
		return "none"
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

func quoted(text string) string {
	if text == "" {
		return "none"
	}
	return fmt.Sprintf("%#q", text)
}

// combinators leaves out the anyOf that only spells out int-or-string.
func combinators(s *Schema) Schema {
	out := Schema{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Not: s.Not}
	if s.XIntOrString && equality.Semantic.DeepEqual(s.AnyOf, []Schema{{Type: "integer"}, {Type: "string"}}) {
		out.AnyOf = nil
	}
	return out
}

func (d *differ) enum() {
	was := d.before.Enum
	is := d.after.Enum
	switch {
	case len(was) == 0 && len(is) > 0:
		d.verdict(tightens, "now allows only %s", jsontree.NewArray(Lacking(is, nil)...).Brief())
	case len(was) > 0 && len(is) == 0:
		d.verdict(loosens, "no longer has an enum")
	default:
		if gone := Lacking(was, is); len(gone) > 0 {
			d.verdict(tightens, "no longer allows %s", jsontree.NewArray(gone...).Brief())
		}
		if added := Lacking(is, was); len(added) > 0 {
			d.verdict(loosens, "now also allows %s", jsontree.NewArray(added...).Brief())
		}
	}
}

// Lacking returns those of the values that the others do not have.
func Lacking(values, others []apiextensionsv1.JSON) (out []*jsontree.Value) {
	for _, value := range values {
		if !slices.ContainsFunc(others, func(other apiextensionsv1.JSON) bool { return jsontree.Equal(parse(&value), parse(&other)) }) {
			out = append(out, parse(&value))
		}
	}
	return out
}

// rules reports the CEL rules that s has and the other lacks.
func (d *differ) rules(s, other *Schema, e effect, format string) {
	for _, rule := range s.XValidations {
		if !slices.ContainsFunc(other.XValidations, func(o apiextensionsv1.ValidationRule) bool {
			return (o.Rule == rule.Rule || respelt(o.Rule) == respelt(rule.Rule)) && *cmp.Or(o.OptionalOldSelf, new(false)) == *cmp.Or(rule.OptionalOldSelf, new(false))
		}) {
			d.verdict(e, format, quoted(rule.Rule))
		}
	}
}

// respelt returns a CEL expression in one layout.
func respelt(rule string) string {
	if env, err := cel.NewEnv(cel.OptionalTypes(), cel.EnableMacroCallTracking()); err == nil {
		if ast, issues := env.Parse(rule); issues.Err() == nil {
			if text, err := cel.AstToString(ast); err == nil {
				return text
			}
		}
	}
	return rule
}
