package rules

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// twoWay completes a rule that changes a value in place. A condition makes it one-way.
// isOld tells a value that has not been through the rule. It is nil if nothing does.
func (b *builder) twoWay(up, down change, schema reshape, isOld func(*jsontree.Value) bool) {
	field := b.rule.field
	b.rule.effect.sources = []jsontree.Path{field}
	b.rule.effect.target = field
	b.rule.effect.isOld = isOld
	if b.certainty() == conditional {
		b.oneWay(fieldIsSet, inPlace(up), sometimes(field, schema))
		return
	}
	b.rule.up = up
	b.rule.down = down
	b.rule.reshape = withDefault(schema, up)
}

// move becomes a change of the innermost list item or map value, or of the whole object.
func (b *builder) move() {
	// A version has one route of moves, whatever the answers and the release are.
	if b.certainty() == conditional || len(b.guards) > 0 {
		b.merge()
		return
	}
	from := b.rule.field
	to := b.path(b.key("to"), "to", b.within)
	if to == nil {
		return
	}
	set, err := move.Set{}.Add(from.Pattern(), to.Pattern())
	if err != nil {
		b.fail(b.at, "%v; for any other move, use a cel rule on a field that holds both", err)
		return
	}
	b.version.Moves = append(b.version.Moves, set)
	b.rule.effect.sources = []jsontree.Path{from}
	b.rule.effect.target = to
	b.rule.field = wildcards(from)
	from = from[len(b.rule.field):]
	to = to[len(b.rule.field):]
	mover := moveField
	if b.format >= format2 {
		mover = moveFieldInPlace
	}
	b.rule.up = mover(from, to)
	b.rule.down = mover(to, from)
	b.rule.reshape = moved(from, to)
}

func (b *builder) retype() {
	from := b.text(b.at, "from")
	to := b.text(b.at, "to")
	if from == "yaml" && b.needs(format3, b.key("from"), "YAML text") {
		if to != "object" && to != "array" {
			b.fail(b.key("to"), "YAML text becomes an object or an array")
		}
		b.twoWay(fromYAML(to), toYAML, retyped("string", to), hasKind(jsontree.String))
		return
	}
	pair := []string{from, to}
	slices.Sort(pair)
	allowed := []string{"array string", "boolean string", "integer string", "number string", "object string", "integer number"}
	if from != "" && to != "" && !slices.Contains(allowed, strings.Join(pair, " ")) {
		b.fail(b.at, "retype goes between string and array, boolean, integer, number or object, or between integer and number; for %s and %s, use values or cel", from, to)
	}
	b.twoWay(retype(to), retype(from), retyped(from, to), func(v *jsontree.Value) bool {
		return (from == "string" || to == "string") && (v.Kind() == jsontree.String) == (from == "string")
	})
}

func hasKind(kind jsontree.Kind) func(*jsontree.Value) bool {
	return func(v *jsontree.Value) bool { return v.Kind() == kind }
}

func (b *builder) toList() {
	b.twoWay(toList, firstItem, asList, func(v *jsontree.Value) bool { return v.Kind() != jsontree.Array })
}

func (b *builder) fromList() { b.twoWay(firstItem, toList, asItem, hasKind(jsontree.Array)) }

func (b *builder) values() {
	pairs := b.get("pairs").Items()
	if len(pairs) == 0 || slices.ContainsFunc(pairs, func(pair *jsontree.Value) bool { return len(pair.Items()) != 2 }) {
		b.fail(b.key("pairs"), "pairs must be a list of [this version's value, the hub's]")
	}
	b.twoWay(mapValue(pairs, 0), mapValue(pairs, 1), mapped(pairs), func(v *jsontree.Value) bool {
		isResult := slices.ContainsFunc(pairs, func(pair *jsontree.Value) bool { return jsontree.Equal(pair.Items()[1], v) })
		return !isResult && !jsontree.Equal(paired(pairs, 0, v), v)
	})
}

func (b *builder) listToMap() {
	key, value := b.keyAndValue()
	b.twoWay(listToMap(key, value), mapToList(key, value), listAsMap(key, value), hasKind(jsontree.Array))
}

func (b *builder) mapToList() {
	key, value := b.keyAndValue()
	b.twoWay(mapToList(key, value), listToMap(key, value), mapAsList(key, value), hasKind(jsontree.Object))
}

func (b *builder) keyAndValue() (key, value string) {
	key = b.text(b.at, "key")
	value = b.optionalText(b.at, "value")
	if key != "" && key == value {
		b.fail(b.at, "key and value must name different fields")
	}
	return key, value
}

func (b *builder) cel() {
	env := b.environments.cel[b.format]
	up := b.expression("toHub", env).change()
	if b.certainty() == conditional && b.get("fromHub") == nil {
		b.twoWay(up, nil, asComputed, nil)
		return
	}
	b.twoWay(up, b.expression("fromHub", env).change(), asComputed, nil)
}

func (b *builder) remainder() {
	if b.certainty() == conditional {
		b.fail(b.key("when"), "remainder does nothing, so it takes no condition")
	}
}
