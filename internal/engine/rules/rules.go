// Package rules converts by a rules file, which says how each version differs
// from a hub version. docs/rules.md describes the format.
//
// A rule never fails a conversion. A two-way rule leaves out a value that it cannot
// convert, and a one-way rule leaves it as it is. [Set.Explain] says which, and why.
package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// format is the version of a rules file's syntax.
type format int64

const (
	format1 format = 1
	format2 format = 2
	format3 format = 3
)

// Set is the rules of one kind. It is safe for concurrent use, and must not be changed.
type Set struct {
	schema.GroupKind
	// Hub is empty only in a document that has just a Removal, until [Pack.Join] gives it its lifecycle.
	Hub string
	// Versions has the hub too. The key of a version in another group is GROUP/VERSION.
	Versions map[string]*Version
	// Pack names the [Pack] that the kind belongs to, or is empty.
	Pack string
	// Removal says what to do with an object that no rules lead on from: because the kind
	// goes with no successor, or because its version is [Version.Manual]. It may be nil.
	Removal *ManualStep
	Place   Place
	format  format

	// preconditions has the rules that judge an object in the hub's version, and change nothing.
	preconditions ruleList
	// choices decides which of the written rules are in effect.
	choices choices
	// markers gives, by old version, what shows that an object of the hub's version is still in that version's form.
	markers func() map[string][]marker
}

// ruleList is some rules as they were written, and those of them that are in effect under a set's choices.
type ruleList struct{ written, rules []rule }

// Version is the rules that lead from one version to the hub, in order.
type Version struct {
	// Moves is those of the rules that move a field, in both directions.
	Moves move.Route
	// Lifecycle is the one that holds under the set's answers.
	Lifecycle
	// Manual says that only a lifecycle names the version. It has no rules, so nothing converts from it or to it.
	Manual bool
	Place  Place

	ruleList
	// lifecycles has the lifecycle under each answer that has one of its own, and the usual one under the zero answer.
	lifecycles map[answer]Lifecycle
	// named has the paths that the rules name, as the version spells them.
	named []jsontree.Path
}

// ManualStep is what a person must do. Hint may be empty.
type ManualStep struct{ Message, Hint string }

// Place is a position in a rules file.
type Place struct {
	File         string
	Line, Column int
	Source       string
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// rule acts on each value that its field matches. It has up and down, or oneWay, or
// neither if it only declares a difference or acts only on the way back.
type rule struct {
	verb     string
	field    jsontree.Path
	up, down change
	oneWay   *oneWay
	// reshape is for the schema at field or, in a one-way rule, for the whole schema.
	reshape reshape
	place   Place
	// text is equal for rules that are written alike.
	text string
	// dependencies is a function because it compiles the rule's expressions.
	dependencies func() []converter.Dependency
	// block has the rules inside a back, or inside an in that has a condition.
	block []rule
	// guards must all hold for the rule to be in effect.
	guards []guard
	// answers lists the answers that would clear the rule's manual step, for its hint.
	answers string
	effect  effect
}

// effect is what a rule does to the fields of an object on the way to the hub. Its paths are patterns from the object's root.
type effect struct {
	// sources has the fields that the rule removes, rewrites or asks about.
	sources []jsontree.Path
	// target is the field that the rule writes, or nil.
	target jsontree.Path
	// isOld tells a value that the hub cannot have at the source, if the rule is about only some types or values.
	isOld func(*jsontree.Value) bool
	// certain says that the hub has no such source: the rule has no condition, and does not say stillValid.
	certain bool
	// stillValid says that the hub accepts the source too.
	stillValid bool
}

func (r *rule) String() string {
	return fmt.Sprintf("the %s rule at %s:%d", r.verb, r.place.File, r.place.Line)
}

// Fields lists the paths that the rules name, as each version and the hub spell them.
func (s *Set) Fields() (fields []string) {
	for _, v := range s.Versions {
		for _, path := range v.named {
			fields = append(fields, path.Pattern(), v.Moves.Path(path).Pattern())
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// ForPatches returns the set for partial objects, in which an absent field means
// nothing: it has no default and no require rules.
func (s *Set) ForPatches() *Set {
	return s.without(func(r rule) bool { return r.verb == "default" || r.verb == "require" })
}

// Without returns the set without each rule that has an unwanted dependency.
func (s *Set) Without(unwanted func(converter.Dependency) bool) *Set {
	return s.without(func(r rule) bool {
		return r.verb != "in" && r.verb != "back" && slices.ContainsFunc(r.dependencies(), unwanted)
	})
}

func (s *Set) without(unwanted func(rule) bool) *Set {
	out := *s
	out.Versions = map[string]*Version{}
	for name, v := range s.Versions {
		kept := *v
		kept.rules = filter(v.rules, func(r *rule) bool { return !unwanted(*r) })
		out.Versions[name] = &kept
	}
	return &out
}

// filter returns copies of the rules that keep accepts, also inside blocks. keep may change the copy that it is given.
func filter(rules []rule, keep func(*rule) bool) (kept []rule) {
	for _, r := range rules {
		if keep(&r) {
			r.block = filter(r.block, keep)
			kept = append(kept, r)
		}
	}
	return kept
}

// Convert returns an object in another version, whose schema it may not yet fit.
func (s *Set) Convert(obj *jsontree.Value, from, to string) *jsontree.Value {
	return s.convert(obj, from, to, nil)
}

// between returns the rules that lead from one version towards the hub, and those that are undone to reach another.
func (s *Set) between(from, to string) (up, down []rule) {
	up = s.Versions[from].rules
	down = s.Versions[to].rules
	if s.format == format1 {
		return up, down
	}
	// The way back would not undo a one-way rule, so two versions meet where their rules become the same.
	for len(up) > 0 && len(down) > 0 && up[len(up)-1].text == down[len(down)-1].text {
		up = up[:len(up)-1]
		down = down[:len(down)-1]
	}
	return up, down
}

// convert takes a nil trace when nobody asks for remarks.
func (s *Set) convert(obj *jsontree.Value, from, to string, t *trace) *jsontree.Value {
	up, down := s.between(from, to)
	obj = applyRules(up, obj, t)
	for i := range slices.Backward(down) {
		if r := &down[i]; r.verb == "back" {
			obj = applyRules(r.block, obj, t)
		} else {
			obj = r.apply(obj, r.down, t)
		}
	}
	return obj
}

// applyRules takes an object towards the hub.
func applyRules(up []rule, obj *jsontree.Value, t *trace) *jsontree.Value {
	for i := range up {
		r := &up[i]
		if r.oneWay != nil {
			obj = r.applyOneWay(obj, wholeObject(obj), t)
			continue
		}
		out := r.apply(obj, r.up, t)
		t.ran(r, obj, out)
		obj = out
	}
	return obj
}

func (r *rule) apply(obj *jsontree.Value, f change, t *trace) *jsontree.Value {
	if f == nil {
		return obj
	}
	return t.update(obj, r.field, nil, func(v *jsontree.Value, near jsontree.Path) *jsontree.Value {
		if v.Kind() == jsontree.Null {
			return v
		}
		out, err := f(v)
		t.failed(r, v, near, err)
		if out == nil && err == nil {
			t.consumed(converter.Rewritten, v, " is empty, and is left out")
		}
		return out
	})
}
