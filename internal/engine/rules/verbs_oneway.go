package rules

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// items returns the pattern of what the rule's expressions know as item.
func (b *builder) items() jsontree.Path {
	if items := wildcards(b.rule.field); len(items) > len(b.within) {
		return items
	}
	return b.within
}

func (b *builder) oneWay(applies func(visit) bool, act func(visit) (*jsontree.Value, error), schema reshape) {
	b.rule.reshape = schema
	b.rule.oneWay = &oneWay{items: b.items(), applies: applies, act: act, isPrecondition: b.isPrecondition}
	if b.get("when") != nil {
		b.rule.oneWay.when = b.expression("when", b.environments.oneWay[b.format])
	}
}

// computation reads value or expression.
func (b *builder) computation() computation {
	if (b.get("value") == nil) == (b.get("expression") == nil) {
		b.fail(b.at, "%s needs either value or expression", b.rule.verb)
		return nil
	}
	if b.get("expression") != nil {
		e := b.expression("expression", b.environments.oneWay[b.format])
		return func(v visit) (*jsontree.Value, error) { return v.evaluate(e, v.self()) }
	}
	value := b.get("value")
	if !isSet(value) {
		b.fail(b.key("value"), "value cannot be null; to remove a field, use drop")
	}
	if node, fault := b.doc.Root(); fault == nil && value.Kind() >= jsontree.Array {
		value = node.Order(b.root).At(b.key("value"))
	}
	return func(visit) (*jsontree.Value, error) { return value, nil }
}

// absentField rejects a path that leads to nothing that could be absent.
func (b *builder) absentField() {
	if len(b.rule.field) == len(b.items()) {
		b.fail(b.at, "%s needs a path that ends in a field's name", b.rule.verb)
	}
}

func (b *builder) setDefault() {
	b.absentField()
	literal := b.get("value")
	if b.certainty() == conditional {
		literal = nil
	}
	b.rule.effect.target = b.rule.field
	b.oneWay(fieldIsMissing, setDefault(b.computation(), b.text(b.at, "reason")), filled(b.rule.field, literal))
}

func (b *builder) require() {
	b.absentField()
	b.oneWay(fieldIsMissing, ask(b.manualStep(b.at), "", " is missing: "), filled(b.rule.field, nil))
}

func (b *builder) drop() {
	outcome := converter.Retired
	if b.flag(b.at, "quiet") {
		outcome = converter.Rewritten
	}
	b.exclude(fieldIsThere, drop(outcome, b.text(b.at, "reason")))
	// Dropping only some values tidies up what the hub may well accept.
	b.rule.effect.certain = b.rule.effect.certain && b.get("is") == nil
}

func (b *builder) dropEmpty() {
	b.exclude(fieldIsEmpty, drop(converter.Rewritten, "it is empty"))
	b.rule.reshape = unchanged // a fragment may list fields that only some of its users have
	b.rule.effect.certain = false
}

func fieldIsEmpty(v visit) bool { return fieldIsThere(v) && isEmpty(v.self()) }

func isEmpty(v *jsontree.Value) bool {
	switch v.Kind() {
	case jsontree.Object, jsontree.Array:
		return len(v.Members())+len(v.Items()) == 0
	case jsontree.String:
		return v.Text() == ""
	}
	return v.Kind() == jsontree.Null
}

func (b *builder) manual() {
	code := finding.Code(b.optionalText(b.at, "code"))
	if code != "" && code != finding.ManualStep && code != finding.RevivedField {
		b.fail(b.key("code"), "code must be %s or %s", finding.ManualStep, finding.RevivedField)
	}
	b.exclude(fieldIsSet, ask(b.manualStep(b.at), code, " needs a manual step: "))
}

func (b *builder) forbid() {
	b.exclude(fieldIsSet, ask(b.manualStep(b.at), "", " blocks the upgrade: "))
}

// exclude completes a rule that keeps a field, or some values of it, from the hub.
func (b *builder) exclude(applies func(visit) bool, act func(visit) (*jsontree.Value, error)) {
	field := b.rule.field
	schema := removed(field)
	b.rule.effect.sources = []jsontree.Path{field}
	if values := b.get("is"); values != nil {
		if len(values.Items()) == 0 {
			b.fail(b.key("is"), "is must be a list of values")
		}
		applies = fieldIsOneOf(values.Items())
		schema = withoutValues(field, values.Items())
		b.rule.effect.isOld = func(v *jsontree.Value) bool { return !isEmpty(v) && contains(values.Items(), v) }
	}
	if b.certainty() == conditional {
		schema = sometimes(field, nil)
	}
	b.oneWay(applies, act, schema)
}

func (b *builder) wins() joining {
	switch b.optionalText(b.at, "wins") {
	case "":
	case "source":
		return sourceWins
	case "target":
		return targetWins
	default:
		b.fail(b.key("wins"), "wins must be source or target")
	}
	return mustAgree
}

func (b *builder) merge() {
	b.transfer(itself, b.wins(), unchanged)
}

func (b *builder) addToList(join joining) {
	if b.get("each") == nil {
		b.transfer(listOf(nil), join, asItems)
		return
	}
	b.transfer(listOf(b.expression("each", b.environments.oneWay[b.format])), join, asComputed)
}

// transfer completes a rule that takes its field to the one that to names.
func (b *builder) transfer(compute computation, join joining, schema reshape) {
	from := b.rule.field
	to := b.path(b.key("to"), "to", b.within)
	if to == nil {
		return
	}
	n := len(b.items())
	if !slices.Equal(wildcards(from), wildcards(to)) {
		b.fail(b.at, "%s and %s must be fields of the same list item or map value; for any other move, use set", from.Pattern(), to.Pattern())
		return
	}
	b.record(to)
	b.rule.effect.sources = []jsontree.Path{from}
	b.rule.effect.target = to
	w := write{target: to[n:], sources: []jsontree.Path{from[n:]}, compute: compute, join: join}
	b.oneWay(w.applies, w.act, written(to, []jsontree.Path{from}, schema, b.certainty()))
}

func (b *builder) set() {
	items := b.items()
	w := write{target: b.rule.field[len(items):], compute: b.computation(), join: b.wins()}
	var replaces, shared []jsontree.Path
	if b.get("replaces") != nil {
		replaces = b.paths(b.at, "replaces", b.within)
	}
	for _, field := range replaces {
		b.record(field)
		switch own := wildcards(field); {
		case slices.Equal(own, wildcards(items)):
			w.sources = append(w.sources, field[len(items):])
		case len(own) == 0 && !items.HasPrefix(field):
			shared = append(shared, field)
		default:
			b.fail(b.key("replaces"), "%s must be in the same list item or map value as %s, or outside every list", field.Pattern(), b.rule.field.Pattern())
		}
	}
	b.rule.effect.sources = replaces
	b.rule.effect.target = b.rule.field
	b.oneWay(w.applies, w.act, written(b.rule.field, replaces, asComputed, b.certainty()))
	b.rule.oneWay.shared = shared
}

func (b *builder) certainty() certainty {
	if b.get("when") != nil || b.isConditional {
		return conditional
	}
	return unconditional
}
