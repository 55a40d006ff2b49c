package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// maxRules bounds what aliases, fragments and nested ins can multiply a version's rules to.
const maxRules = 10_000

// scope is what the entries around a rule say of it.
type scope struct {
	// version collects the moves and the fields that the rules name.
	version *Version
	// within is the field that the rule's paths start from.
	within jsontree.Path
	guards []guard
	// isConditional is set inside a back, and inside an in that has a condition. Every rule there is one-way.
	isConditional  bool
	isPrecondition bool
	// fragments names those that are being expanded.
	fragments []string
}

func (s scope) guardedBy(g guard) scope {
	s.guards = append(slices.Clip(s.guards), g)
	return s
}

// wholeList reads a version's rules, or a kind's preconditions.
func (p *parser) wholeList(at jsontree.Path, s scope) []rule {
	p.rulesRead = 0
	p.readsPreconditions = s.isPrecondition
	rules := p.rules(at, s)
	if p.rulesRead > maxRules {
		p.fail(at, "this version has more than %d rules", maxRules)
	}
	return rules
}

// rules reads a list of rules, and the lists and blocks inside it.
func (p *parser) rules(list jsontree.Path, s scope) (rules []rule) {
	p.rulesRead++ // so that lists of faulty rules, or of none, count too
	for i, entry := range p.root.At(list).Items() {
		switch at := list.Child(jsontree.Index(i)); {
		case p.rulesRead > maxRules:
			return nil
		case entry.Kind() == jsontree.Array:
			if p.needs(format2, at, "a list inside the list of rules") {
				rules = append(rules, p.rules(at, s)...)
			}
		case entry.Get("use") != nil:
			rules = append(rules, p.use(at, s)...)
		case entry.Get("in") != nil:
			rules = append(rules, p.in(at, s)...)
		case entry.Get("question") != nil:
			rules = append(rules, p.question(at, s)...)
		case entry.Get("back") != nil:
			rules = append(rules, p.back(at, s)...)
		default:
			rules = append(rules, p.rule(at, s)...)
		}
	}
	return rules
}

// list reads the list of rules under a key of an entry.
func (p *parser) list(at jsontree.Path, key string, s scope) []rule {
	if p.root.At(at).Get(key).Kind() != jsontree.Array {
		p.fail(at.Child(jsontree.Key(key)), "%s must be a list of rules", key)
	}
	return p.rules(at.Child(jsontree.Key(key)), s)
}

func (p *parser) in(at jsontree.Path, s scope) []rule {
	if !p.needs(format2, at, "in") {
		return nil
	}
	p.only(at, "in", "rules", "when", "since", "before")
	list := at.Child(jsontree.Key("rules"))
	if len(p.root.At(list).Items()) == 0 {
		p.fail(list, "in needs a list of rules")
	}
	return p.inEachField(at, s, func(inner scope) []rule { return p.rules(list, inner) })
}

// inEachField reads some rules once for each field of an entry's in, under the entry's condition and releases.
func (p *parser) inEachField(at jsontree.Path, s scope, read func(scope) []rule) (rules []rule) {
	s = p.guardedByRelease(at, s)
	fields := []jsontree.Path{s.within}
	if p.root.At(at).Get("in") != nil {
		fields = p.paths(at, "in", s.within)
	}
	for _, s.within = range fields {
		if p.root.At(at).Get("when") == nil {
			rules = append(rules, read(s)...)
		} else if p.needs(format3, at.Child(jsontree.Key("when")), "a condition on in") {
			rules = append(rules, p.conditionalBlock(at, s, read))
		}
	}
	return rules
}

// conditionalBlock is one rule, since its condition is asked before any of its rules changes the item.
func (p *parser) conditionalBlock(at jsontree.Path, s scope, read func(scope) []rule) rule {
	inner := s
	inner.isConditional = true
	block := read(inner)
	r := p.build(at, s, verb{name: "in", build: func(b *builder) { b.oneWay(fieldIsSet, runBlock, unchanged) }}, s.within)
	r.block = block
	return r
}

func (p *parser) back(at jsontree.Path, s scope) []rule {
	if !p.needs(format3, at, "back") {
		return nil
	}
	p.only(at, "back")
	if s.isConditional || s.isPrecondition {
		p.fail(at, "back cannot be inside a back, a condition or the preconditions")
		return nil
	}
	r := rule{verb: "back", place: p.place(at), guards: s.guards, text: s.within.Pattern() + p.root.At(at).String()}
	s.isConditional = true
	r.block = p.list(at, "back", s)
	return []rule{r}
}

// declareFragments notes the document's fragments. Their rules are read where they are used.
func (p *parser) declareFragments() {
	for _, m := range p.members(jsontree.Keys("fragments"), "names to lists of rules") {
		if other := p.fragments[m.Name]; other != nil {
			p.fail(jsontree.Keys("fragments", m.Name), "%s already has a fragment named %q; rename one", other.name, m.Name)
		}
		p.fragments[m.Name] = p.document
	}
}

func (p *parser) use(at jsontree.Path, s scope) []rule {
	if !p.needs(format3, at, "use") {
		return nil
	}
	p.only(at, "use", "in", "when", "since", "before")
	name := p.text(at, "use")
	switch {
	case p.fragments[name] == nil:
		p.fail(at, "there is no fragment named %q; the fragments are [%s]", name, strings.Join(slices.Sorted(maps.Keys(p.fragments)), ", "))
		return nil
	case slices.Contains(s.fragments, name):
		p.fail(at, "the fragment %q uses itself", name)
		return nil
	}
	s.fragments = append(slices.Clip(s.fragments), name)
	return p.inEachField(at, s, func(inner scope) []rule {
		user := p.document
		p.document = p.fragments[name]
		defer func() { p.document = user }()
		return p.list(jsontree.Keys("fragments"), name, inner)
	})
}

// question reads the rules of each answer. [Set.WithAnswers] chooses among them.
func (p *parser) question(at jsontree.Path, s scope) (rules []rule) {
	if !p.needs(format3, at, "question") {
		return nil
	}
	p.only(at, "question", "answers", "unanswered")
	name := p.text(at, "question")
	if p.packName == "" {
		p.fail(at, "a question belongs to a pack; add pack: NAME")
	}
	answers := at.Child(jsontree.Key("answers"))
	for _, m := range p.members(answers, "answers to lists of rules") {
		rules = append(rules, p.list(answers, m.Name, s.guardedBy(guard{answer: answer{name, m.Name}}))...)
	}
	if p.root.At(at).Get("unanswered") != nil {
		rules = append(rules, p.list(at, "unanswered", s.guardedBy(guard{answer: answer{question: name}}))...)
	}
	return rules
}

// guardedByRelease adds an entry's since and before to a scope.
func (p *parser) guardedByRelease(at jsontree.Path, s scope) scope {
	g := guard{since: p.optionalText(at, "since"), before: p.optionalText(at, "before")}
	if g == (guard{}) {
		return s
	}
	if p.packName == "" {
		p.fail(at, "since and before name the releases of a pack; add pack: NAME")
	}
	return s.guardedBy(g)
}
