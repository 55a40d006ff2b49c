package generate

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// A schema that asks for more than this gets an invalid value.
const (
	longestText = 5000
	mostEntries = 100
)

// Plan says what a valid object holds, beside what its schema requires.
type Plan struct {
	// Wanted chooses the optional fields, and whether lists and maps get an entry. Its path is a pattern.
	Wanted func(jsontree.Path, *apiextensionsv1.JSONSchemaProps) bool
	// Text gives a string to use if the schema allows it.
	Text func(jsontree.Path) string
	// Narrow, if set, gives a stricter schema for one value, such as one from [Generator.Edge], or else the same.
	Narrow func(jsontree.Path, *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps
}

// Valid returns a resource that meets the schema's required fields, enums, bounds,
// patterns and common formats. It may still break a CEL rule, or a oneOf: see [Generator.Repair].
func (g *Generator) Valid(s *apiextensionsv1.JSONSchemaProps, plan Plan, apiVersion, kind string) *jsontree.Value {
	return resource(g.valid(s, plan, nil), apiVersion, kind)
}

func (g *Generator) valid(s *apiextensionsv1.JSONSchemaProps, plan Plan, at jsontree.Path) *jsontree.Value {
	if plan.Narrow != nil {
		s = plan.Narrow(at, s)
	}
	switch {
	case len(s.Enum) > 0:
		return literal(string(Pick(g, s.Enum...).Raw))
	case s.Type == "object" && s.XEmbeddedResource:
		return resource(g.validObject(s, plan, at), "example.org/v1", "Embedded")
	case s.Type == "object":
		return g.validObject(s, plan, at)
	case s.Type == "array":
		var items []*jsontree.Value
		if s.Items != nil && s.Items.Schema != nil {
			for i := range entries(plan, at, s.Items.Schema, s.MinItems) {
				distinct := plan // for a set, or a list's keys
				distinct.Text = func(at jsontree.Path) string { return plan.Text(at) + strings.Repeat("1", i) }
				items = append(items, g.valid(s.Items.Schema, distinct, at.Child(jsontree.Any())))
			}
		}
		return jsontree.NewArray(items...)
	case s.Type == "boolean":
		return jsontree.NewBool(g.IntN(2) == 0)
	case s.Type == "integer", s.Type == "number", s.XIntOrString:
		return literal(strconv.FormatFloat(g.number(s), 'f', -1, 64))
	}
	return jsontree.NewString(g.text(s, plan.Text(at)))
}

func entries(plan Plan, at jsontree.Path, entry *apiextensionsv1.JSONSchemaProps, least *int64) int {
	count := int(min(*cmp.Or(least, new(int64)), mostEntries))
	if count == 0 && plan.Wanted(at.Child(jsontree.Any()), entry) {
		return 1
	}
	return count
}

func (g *Generator) validObject(s *apiextensionsv1.JSONSchemaProps, plan Plan, at jsontree.Path) *jsontree.Value {
	obj := jsontree.NewObject()
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		path := at.Child(jsontree.Key(name))
		if len(at) == 0 && kube.IsResourceField(name) {
			continue
		}
		if slices.Contains(s.Required, name) || plan.Wanted(path, &property) {
			obj = obj.With(name, g.valid(&property, plan, path))
		}
	}
	if values := s.AdditionalProperties; values != nil && values.Schema != nil {
		for i := range entries(plan, at, values.Schema, s.MinProperties) {
			obj = obj.With("key"+strconv.Itoa(i+1), g.valid(values.Schema, plan, at.Child(jsontree.Any())))
		}
	}
	return obj
}

func (g *Generator) number(s *apiextensionsv1.JSONSchemaProps) float64 {
	step := 1.0
	if s.Type == "number" {
		step = 0.25
	}
	step = *cmp.Or(s.MultipleOf, &step)
	n := float64(1 + g.IntN(99))
	if s.Maximum != nil {
		if n = min(n, math.Floor(*s.Maximum/step)); s.ExclusiveMaximum && n*step == *s.Maximum {
			n--
		}
	}
	if s.Minimum != nil {
		if n = max(n, math.Ceil(*s.Minimum/step)); s.ExclusiveMinimum && n*step == *s.Minimum {
			n++
		}
	}
	return n * step
}

func (g *Generator) text(s *apiextensionsv1.JSONSchemaProps, preferred string) string {
	text := cmp.Or(map[string]string{
		"date-time": "2020-01-02T03:04:05Z", "datetime": "2020-01-02T03:04:05Z", "date": "2020-01-02", "duration": "90s", "byte": "YQ==",
		"uri": "https://example.org/", "email": "a@example.org", "hostname": "example.org", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
		"cidr": "192.0.2.0/24", "mac": "00:00:5e:00:53:01", "uuid": "00000000-0000-4000-8000-000000000000",
	}[s.Format], preferred)
	if short := int(min(*cmp.Or(s.MinLength, new(int64)), longestText)) - utf8.RuneCountInString(text); short > 0 {
		text += strings.Repeat("a", short)
	}
	if runes := []rune(text); s.MaxLength != nil && int64(len(runes)) > *s.MaxLength {
		text = string(runes[:max(*s.MaxLength, 0)])
	}
	if matches, _ := regexp.MatchString(s.Pattern, text); !matches {
		if pattern, err := syntax.Parse(s.Pattern, syntax.Perl); err == nil {
			return g.matching(pattern.Simplify())
		}
	}
	return text
}

// matching returns a string that a simplified pattern matches.
func (g *Generator) matching(re *syntax.Regexp) (text string) {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			i := 2 * g.IntN(len(re.Rune)/2)
			return string(min(max('a', re.Rune[i]), re.Rune[i+1]))
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpAlternate:
		return g.matching(Pick(g, re.Sub...))
	case syntax.OpStar, syntax.OpQuest:
		if g.IntN(2) == 0 {
			return ""
		}
	}
	for _, sub := range re.Sub {
		text += g.matching(sub)
	}
	return text
}
