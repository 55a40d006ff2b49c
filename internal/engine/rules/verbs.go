package rules

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// verb is the key that names a rule and its field. build reads the rule's other keys.
type verb struct {
	name  string
	since format
	keys  []string
	build func(*builder)
}

func verbs() []verb {
	return []verb{
		{"move", format1, []string{"to"}, (*builder).move},
		{"retype", format1, []string{"from", "to"}, (*builder).retype},
		{"values", format1, []string{"pairs"}, (*builder).values},
		{"listToMap", format1, []string{"key", "value"}, (*builder).listToMap},
		{"mapToList", format1, []string{"key", "value"}, (*builder).mapToList},
		{"toList", format1, nil, (*builder).toList},
		{"fromList", format1, nil, (*builder).fromList},
		{"cel", format1, []string{"toHub", "fromHub"}, (*builder).cel},
		{"remainder", format1, nil, (*builder).remainder},
		{"default", format2, []string{"value", "expression", "reason"}, (*builder).setDefault},
		{"drop", format2, []string{"is", "reason", "quiet"}, (*builder).drop},
		{"merge", format2, []string{"to", "wins"}, (*builder).merge},
		{"append", format2, []string{"to", "each"}, func(b *builder) { b.addToList(appending) }},
		{"prepend", format2, []string{"to", "each"}, func(b *builder) { b.addToList(prepending) }},
		{"set", format2, []string{"value", "expression", "replaces", "wins"}, (*builder).set},
		{"manual", format2, []string{"is", "message", "hint", "code"}, (*builder).manual},
		{"require", format2, []string{"message", "hint"}, (*builder).require},
		{"dropEmpty", format3, []string{"is"}, (*builder).dropEmpty},
	}
}

func preconditionVerbs() []verb {
	return []verb{
		{"forbid", format3, []string{"is", "message", "hint"}, (*builder).forbid},
		{"require", format3, []string{"message", "hint"}, (*builder).require},
	}
}

// builder reads one rule.
type builder struct {
	*parser
	scope
	rule rule
	// at is the rule's place in the document.
	at jsontree.Path
	// expressions has those of the rule that can read other fields than its own.
	expressions []*expression
}

// rule reads an entry that has a verb. It gives a rule for each of the entry's paths.
func (p *parser) rule(at jsontree.Path, s scope) (rules []rule) {
	known := verbs()
	if s.isPrecondition {
		known = preconditionVerbs()
	}
	var names []string
	for _, verb := range known {
		if verb.since <= p.format {
			names = append(names, verb.name)
		}
		if p.root.At(at).Get(verb.name) == nil {
			continue
		}
		if !p.needs(verb.since, at, verb.name) {
			return nil
		}
		p.only(at, slices.Concat([]string{verb.name}, verb.keys, []string{"when", "since", "before", "stillValid"})...)
		s = p.guardedByRelease(at, s)
		for _, field := range p.paths(at, verb.name, s.within) {
			rules = append(rules, p.build(at, s, verb, field))
		}
		return rules
	}
	p.fail(at, "a rule needs one of the keys %s", strings.Join(names, ", "))
	return nil
}

func (p *parser) build(at jsontree.Path, s scope, verb verb, field jsontree.Path) rule {
	p.rulesRead++
	b := &builder{parser: p, scope: s, at: at}
	b.rule = rule{verb: verb.name, field: field, place: p.place(at), guards: s.guards, text: s.within.Pattern() + " " + field.Pattern() + p.root.At(at).String()}
	b.rule.effect.stillValid = p.flag(at, "stillValid")
	b.rule.effect.certain = b.certainty() == unconditional && !b.rule.effect.stillValid
	named := len(s.version.named)
	b.record(field)
	verb.build(b)
	b.rule.dependencies = b.dependencies(s.version.named[named:])
	return b.rule
}

// paths reads a path or a list of them, less the faulty ones.
func (p *parser) paths(at jsontree.Path, key string, within jsontree.Path) (paths []jsontree.Path) {
	at = at.Child(jsontree.Key(key))
	places := []jsontree.Path{at}
	if items := p.root.At(at).Items(); len(items) > 0 && p.needs(format2, at, "a list of paths") {
		places = nil
		for i := range items {
			places = append(places, at.Child(jsontree.Index(i)))
		}
	}
	for _, place := range places {
		if path := p.path(place, key, within); path != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// path returns nil after a fault. Inside an in, a dot is the in's own field.
func (p *parser) path(at jsontree.Path, what string, within jsontree.Path) jsontree.Path {
	text := p.textAt(at, what)
	if text == "." && within != nil {
		return within
	}
	path, err := jsontree.ParsePattern(text)
	switch {
	case text == "":
	case err != nil:
		p.fail(at, "%v", err)
	case within == nil && kube.IsResourceField(path[0].Name) && !p.mayName(path):
		p.fail(at, "a rule cannot change %s", path[0].Name)
	default:
		return within.Child(path...)
	}
	return nil
}

// mayName reports whether a rule may name a path under apiVersion, kind or metadata. A pack converts
// manifests, whose labels and annotations are the author's own. A webhook must leave those alone.
func (p *parser) mayName(path jsontree.Path) bool {
	if p.format < format3 || p.packName == "" {
		return false
	}
	return p.readsPreconditions || path.HasPrefix(jsontree.Keys("metadata", "annotations")) || path.HasPrefix(jsontree.Keys("metadata", "labels"))
}

func (b *builder) get(key string) *jsontree.Value { return b.root.At(b.at).Get(key) }

func (b *builder) key(key string) jsontree.Path { return b.at.Child(jsontree.Key(key)) }

// record keeps a field for [Set.Fields].
func (b *builder) record(field jsontree.Path) {
	b.version.named = append(b.version.named, b.version.Moves.Reverse().Path(field))
}

func (b *builder) expression(key string, env environment) *expression {
	text := b.text(b.at, key)
	e := newExpression(env, b.format, text)
	if key != "toHub" && key != "fromHub" {
		b.expressions = append(b.expressions, e)
	}
	if text == "" || slices.Contains(b.options, LazyCEL) {
		return e
	}
	if _, err := e.program(); err != nil {
		b.fail(b.key(key), "%s: %v", key, err)
	}
	return e
}

// wildcards returns a pattern up to its last [*].
func wildcards(pattern jsontree.Path) jsontree.Path {
	for len(pattern) > 0 && pattern.Last() != jsontree.Any() {
		pattern = pattern.Parent()
	}
	return pattern
}
