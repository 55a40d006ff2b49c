package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// treatment is how a conversion deals with a gap that it depends on.
type treatment int

const (
	// unaffected means that the gap cannot change what the rule does.
	unaffected treatment = iota
	// byHand means that a person must convert the object.
	byHand
	// trusted means that the rule would only validate the value, so it is left out, with a warning.
	trusted
	// assumedInactive means that the rule is left out, and a render must show that it has nothing to do.
	assumedInactive
	// assumedAbsent means that a render must show that the gap does not write the rule's field.
	assumedAbsent
	// branchOnType means that the template gets an action that does for any value what the rule does.
	branchOnType
	// defaultIfEmpty means that the action gets the old default, for when it writes nothing.
	defaultIfEmpty
)

// propose converts an object, unless a gap hides something that this depends on.
func (d *document) propose(m *reference.Move, obj *jsontree.Value, gaps []template.Gap) proposal {
	gaps = slices.DeleteFunc(slices.Clone(gaps), func(gap template.Gap) bool { return isSchemaText(m, gap) })
	if len(gaps) == 0 || !m.Possible() {
		return d.proposeDraft(m.Kind, obj)
	}
	var skipped []converter.Dependency
	var typed, defaulted []template.Gap
	var warnings []kube.Finding
	var unproven, untyped *proposal
	for _, dependency := range m.Dependencies() {
		for _, gap := range gaps {
			how := d.treatmentOf(m, obj, gap, dependency)
			if how == byHand {
				return d.hiddenBy(m, gap, dependency)
			}
			if unproven == nil && (how == assumedInactive || how == assumedAbsent) {
				unproven = new(d.hiddenBy(m, gap, dependency))
			}
			switch how {
			case trusted:
				skipped = append(skipped, dependency)
				warnings = append(warnings, kube.NewFinding(finding.Warning, finding.NotChecked, gap.Path,
					fmt.Sprintf("%s is filled in later, so it is not checked: %s", gap.Path, dependency.Limit), "check the values that it is given"))
			case assumedInactive:
				skipped = append(skipped, dependency)
			case branchOnType:
				typed = append(typed, gap)
				untyped = cmp.Or(untyped, new(d.hiddenBy(m, gap, dependency)))
			case defaultIfEmpty:
				defaulted = append(defaulted, gap)
			default:
			}
		}
	}
	kind := m.Kind.Without(func(t converter.Dependency) bool {
		return slices.ContainsFunc(skipped, func(other converter.Dependency) bool {
			return other.Action == t.Action && other.Limit == t.Limit && other.Conditional == t.Conditional && slices.Equal(other.Field, t.Field)
		})
	})
	convert := func(obj *jsontree.Value) *jsontree.Value { return d.proposeDraft(kind, obj).value }
	p := d.proposeDraft(kind, obj)
	if p.value == nil {
		return p
	}
	if p.value = d.branchOnTypes(obj, p.value, typed, convert); p.value == nil {
		return *untyped
	}
	p.value = d.defaultIfEmpty(m, obj, p.value, defaulted, convert)
	if d.chart == nil { // in a chart, the render validates the values that there are
		p.findings = append(p.findings, warnings...)
	}
	p.unproven = unproven
	return p
}

// isSchemaText reports whether a gap is in a part of a CRD's schema that is only ever text. Descriptions are full of ${NAME} and {{ .name }}.
func isSchemaText(m *reference.Move, gap template.Gap) bool {
	if m.Kind.Kind != "CustomResourceDefinition" || !gap.IsValue() || len(gap.Path) < 2 {
		return false
	}
	isPropertyName := gap.Path.Parent().Last().Name == "properties"
	return !isPropertyName && slices.Contains([]string{"description", "title", "pattern"}, gap.Path.Last().Name)
}

func (d *document) hiddenBy(m *reference.Move, gap template.Gap, dependency converter.Dependency) proposal {
	field := dependency.Field
	if isOnlyRead := !gap.Path.HasPrefix(field[:min(len(field), len(gap.Path))]); isOnlyRead {
		field = gap.Path.WithItems(jsontree.Any())
	}
	message := fmt.Sprintf("the conversion to %s depends on %s, which is not known until the template or placeholder here is filled in", m.Goal.Version, field.Pattern())
	if d.IsFragment {
		message = fmt.Sprintf("the conversion to %s depends on %s, and a caller of this named template may add to that field", m.Goal.Version, dependency.Field.Pattern())
	}
	if dependency.Action == converter.Defaults && dependency.Reason != "" {
		message += fmt.Sprintf("; %s may have to be written out: %s", dependency.Field.Pattern(), dependency.Reason)
	}
	hint := d.byHand(m)
	if dependency.AnswersWithout != "" {
		hint = dependency.AnswersWithout + ". Otherwise " + hint
	}
	p := refusal(gap.Path, message, hint)
	p.offset = gap.Offset
	return p
}

// byHand is the way out of a manual step in text that has yet to be rendered.
func (t text) byHand(m *reference.Move) string {
	render := "pipe the rendered text to: "
	if t.file.Chart != "" {
		render = "run: helm template CHART | "
	}
	return "edit it by hand. To see what must change, " + render + diffCommand(m)
}

// diffCommand returns the command that shows what a move changes in the manifests that are piped to it.
func diffCommand(m *reference.Move) string {
	return "crdshift convert --diff " + strings.TrimPrefix(m.Goal.Flag+" -", " ")
}

func (d *document) treatmentOf(m *reference.Move, obj *jsontree.Value, gap template.Gap, dependency converter.Dependency) treatment {
	pipeline := d.pipelineAt(obj, gap)
	mayBeEmpty := gap.IsValue() && d.mayBeEmpty(obj.At(gap.Path).Text())
	switch hides := gap.Hides(obj, dependency); {
	case hides && d.chart != nil && !d.IsFragment:
		return d.treatmentInChart(m, obj, gap, dependency)
	case hides:
		return byHand
	case gap.Escapes(dependency):
		return trusted
	case mayBeEmpty && hasOldDefault(obj, gap, dependency):
		if pipeline == "" {
			return byHand
		}
		return defaultIfEmpty
	case mayBeEmpty && slices.ContainsFunc(dependency.Tests, gap.Is) && hasRival(m, obj, gap.Path):
		return byHand
	}
	return unaffected
}

// hasOldDefault reports whether a rule would give a gap's field a default, if the gap left it empty.
func hasOldDefault(obj *jsontree.Value, gap template.Gap, rule converter.Dependency) bool {
	if rule.Action != converter.Defaults || !gap.Is(rule.Field) {
		return false
	}
	return rule.Inactive == nil || !rule.Inactive(obj)
}

// treatmentInChart is for a gap that hides what a rule depends on, where Helm can confirm an assumption about it.
// None is made about fields that come from values, which a chart's users may give in any form.
func (d *document) treatmentInChart(m *reference.Move, obj *jsontree.Value, gap template.Gap, dependency converter.Dependency) treatment {
	onlyAsks := dependency.Action == converter.Rejects || dependency.Action == converter.Requires
	onlyIfEmpty := len(dependency.Values) > 0 && !slices.ContainsFunc(dependency.Values, func(v *jsontree.Value) bool { return v.Text() != "" || v.IsTrue() })
	text, isOwnText := d.chart.OwnText(d.file.Path, gap.Action)
	switch {
	case onlyAsks, avertsRefusal(m, gap, dependency), onlyIfEmpty && (gap.IsValue() || isOwnText):
		return assumedInactive
	case gap.Is(dependency.Field) && dependency.Action == converter.Rewrites && len(dependency.Values) == 0:
		return branchOnType
	case !isOwnText || len(dependency.Field) == 0:
		return byHand
	case !gap.MaySupply(obj, dependency.Field) && !gap.Path.HasPrefix(dependency.Field): // only the rule's condition reads it
		return assumedInactive
	case dependency.Field.Last().IsKey() && !strings.Contains(text, dependency.Field.Last().Name) && !gap.Path.HasPrefix(dependency.Field):
		if dependency.Conditional {
			return assumedInactive
		}
		return assumedAbsent
	}
	return byHand
}

// avertsRefusal reports whether a default only supplies a field without which a gap's value would be refused.
// With that default left out, the API server rejects such a value, so nothing goes wrong unseen.
func avertsRefusal(m *reference.Move, gap template.Gap, rule converter.Dependency) bool {
	readsDefault := func(read jsontree.Path) bool { return read.HasPrefix(rule.Field) }
	return rule.Action == converter.Defaults && slices.ContainsFunc(m.Dependencies(), func(other converter.Dependency) bool {
		return other.Action == converter.Rejects && gap.Is(other.Field) && slices.ContainsFunc(other.Reads, readsDefault)
	})
}

func (d *document) pipelineAt(obj *jsontree.Value, gap template.Gap) string {
	if d.masked == nil || !gap.IsValue() {
		return ""
	}
	return d.masked.Pipeline(obj.At(gap.Path).Text())
}

// wholePlaceholder is a value that is one placeholder with no fallback.
var wholePlaceholder = regexp.MustCompile(`^(\$\{[\w.]+\}|\$\w+|\{\{[^{}]*\}\})$`)

// mayBeEmpty reports whether a value with a gap can come out as nothing.
func (d *document) mayBeEmpty(value string) bool {
	if restored := d.masked.Restore(value); !d.masked.In(value) || !strings.Contains(restored, "{{") {
		return wholePlaceholder.MatchString(restored)
	}
	return d.masked.MayBeEmpty(value)
}

// hasRival reports whether a field has a sibling that moves to the same map. A rule that asks which of them is set cannot tell if one is filled in later.
func hasRival(m *reference.Move, obj *jsontree.Value, path jsontree.Path) bool {
	moved := func(path jsontree.Path) jsontree.Path { return m.Kind.MovedPath(path, m.From, m.Goal.Version) }
	for _, member := range obj.At(path.Parent()).Members() {
		sibling := path.Parent().Child(jsontree.Key(member.Name))
		if !slices.Equal(sibling, path) && !slices.Equal(moved(sibling), sibling) && slices.Equal(moved(sibling).Parent(), moved(path).Parent()) {
			return true
		}
	}
	return false
}

// branchOnTypes is for values that go to one field if they are numbers and to another if they are names, as a port does.
// It converts the object with a number in each gap too. Where only the key then differs, an action chooses that key.
// It returns nil if a conversion does anything else with one of the values.
func (d *document) branchOnTypes(obj, asNames *jsontree.Value, gaps []template.Gap, convert func(*jsontree.Value) *jsontree.Value) *jsontree.Value {
	if len(gaps) == 0 {
		return asNames
	}
	const firstSample = 41001
	sampled := obj
	masks := map[int64]*jsontree.Value{}
	for i, gap := range gaps {
		if !slices.ContainsFunc(gaps[:i], func(other template.Gap) bool { return slices.Equal(other.Path, gap.Path) }) {
			sampled = sampled.Set(gap.Path, jsontree.NewInt(firstSample+i))
			masks[int64(firstSample+i)] = obj.At(gap.Path)
		}
	}
	asNumbers := convert(sampled)
	out, expected := asNames, asNames
	asNumbers.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		number, _ := v.Int()
		mask := masks[number]
		if mask == nil || !path.Last().IsKey() {
			return true
		}
		parent := asNames.At(path.Parent())
		i := slices.IndexFunc(parent.Members(), func(m jsontree.Member) bool { return jsontree.Equal(m.Value, mask) })
		if i < 0 || parent.Members()[i].Name == path.Last().Name {
			return true
		}
		nameKey := parent.Members()[i].Name
		key, isKnown := d.keyFor(mask.Text(), path.Last().Name, nameKey)
		if isKnown {
			delete(masks, number)
			expected = expected.Set(path.Parent(), parent.With(nameKey, nil).With(path.Last().Name, v))
			out = out.Set(path.Parent(), parent.With(nameKey, nil).With(key, mask))
		}
		return true
	})
	if len(masks) > 0 || !jsontree.Equal(expected, asNumbers) {
		return nil
	}
	return out
}

var (
	// writesString matches a pipeline whose last step puts quotes around its value.
	writesString  = regexp.MustCompile(`\|\s*s?quote\)$|^\(s?quote\s[^|]*$`)
	callsTemplate = regexp.MustCompile(`\b(include|template|tpl)\s`)
)

// keyFor returns the key under which a masked value belongs, whatever it turns out to be.
func (d *document) keyFor(value, numberKey, nameKey string) (key string, isKnown bool) {
	isNotDigit := func(r rune) bool { return r < '0' || r > '9' }
	isName := func(way string) bool {
		return writesString.MatchString(d.masked.Pipeline(way)) || strings.ContainsFunc(strings.TrimSpace(d.masked.WithoutActions(way)), isNotDigit)
	}
	isNumber := func(way string) bool { return way != "" && !strings.ContainsFunc(way, isNotDigit) }
	ways := d.masked.Ways(value)
	isAlways := func(test func(string) bool) bool {
		return len(ways) > 0 && !slices.ContainsFunc(ways, func(way string) bool { return !test(way) })
	}
	isQuoted := strings.Contains(d.Text, `"`+value+`"`) || strings.Contains(d.Text, `'`+value+`'`)
	switch pipeline := d.masked.Pipeline(value); {
	case isQuoted, isAlways(isName):
		return nameKey, true
	case isAlways(isNumber):
		return numberKey, true
	case pipeline != "":
		// What counts is how the value reads once it is printed, so "80" in a values file is a number too.
		printed := "toString " + pipeline
		if callsTemplate.MatchString(d.chart.Expand(d.file.Path, pipeline)) { // which may write white space around it
			printed += " | trim"
		}
		return d.masked.Add(fmt.Sprintf(`{{ if regexMatch "^[0-9]+$" (%s) }}%s{{ else }}%s{{ end }}`, printed, numberKey, nameKey)), true
	}
	return "", false
}

// defaultIfEmpty gives each of some actions the value that the conversion writes out when its field is absent.
func (d *document) defaultIfEmpty(m *reference.Move, obj, out *jsontree.Value, gaps []template.Gap, convert func(*jsontree.Value) *jsontree.Value) *jsontree.Value {
	for _, gap := range gaps {
		path := m.Kind.MovedPath(gap.Path, m.From, m.Goal.Version)
		fallback := convert(obj.Set(gap.Path, nil)).At(path)
		if fallback == nil || !jsontree.Equal(out.At(path), obj.At(gap.Path)) {
			continue
		}
		pipeline := d.pipelineAt(obj, gap)
		action := fmt.Sprintf(`{{ default %s %s }}`, fallback, pipeline)
		switch {
		case fallback.Kind() != jsontree.String: // default would take 0 and false for empty
			action = fmt.Sprintf(`{{ %s | toString | replace "<nil>" "" | default %q }}`, pipeline, fallback)
		case writesString.MatchString(pipeline): // and would not take a pair of quotes for empty
			action = fmt.Sprintf(`{{ %s | trimAll "\"'" | default %s }}`, pipeline, fallback)
		}
		out = out.Set(path, jsontree.NewString(d.masked.Add(action)))
	}
	return out
}
