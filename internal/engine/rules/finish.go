package rules

import (
	"errors"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Finish completes the migration of an object that has [Set.Leftovers], and explains it as [Set.Explain] does. If the
// object can be read in more than one way, or needs a person, the result is nil and a remark says why.
func (s *Set) Finish(obj *jsontree.Value) (out *jsontree.Value, remarks []converter.Remark) {
	leftovers := s.Leftovers(obj)
	if len(leftovers) == 0 {
		return obj, nil
	}
	stop := func(reason string) []converter.Remark {
		return []converter.Remark{{
			Outcome: converter.Manual, Path: leftovers[0].Path, Message: leftovers[0].Message + ", and " + reason,
			Hint: "set apiVersion back to the version that the object was written for and convert it, or finish it by hand",
		}}
	}
	var obstacles []converter.Remark
	for _, version := range slices.Sorted(maps.Keys(s.markers())) {
		result, said := s.finishFrom(obj, version)
		manual := slices.DeleteFunc(slices.Clone(said), func(r converter.Remark) bool { return r.Outcome != converter.Manual })
		switch {
		case len(manual) > 0:
			obstacles = manual
		case len(s.Leftovers(result)) > 0: // it was not written for this version
		case out != nil && !jsontree.Equal(out, result):
			return nil, stop("the result depends on which old version the object was written for")
		default:
			out, remarks = result, said
		}
	}
	switch {
	case obstacles != nil:
		return nil, obstacles
	case out == nil:
		return nil, stop("no single version's rules convert all of the old fields")
	}
	return out, remarks
}

// finishFrom runs those of a version's rules that the object has evidently not been through.
func (s *Set) finishFrom(obj *jsontree.Value, version string) (*jsontree.Value, []converter.Remark) {
	f := finisher{leftovers: s.leftoversOf(obj, version), rules: flatten(s.Versions[version].rules), moved: map[string]bool{}}
	f.writtenForOld = slices.ContainsFunc(f.leftovers, func(l Leftover) bool { return !l.retired })
	obj, t := newTrace(obj)
	return applyRules(filter(s.Versions[version].rules, f.adapt), obj, t), t.remarks
}

// finisher turns a version's rules into one-way rules that are safe on an object in which some fields are already the hub's.
type finisher struct {
	leftovers []Leftover
	// writtenForOld is false if the object only has fields that are dropped. It may then have been
	// running as the hub's version for long, so it gets no old defaults and its other fields are trusted.
	writtenForOld bool
	rules         []rule
	// seen counts the rules that have been adapted.
	seen int
	// moved has the origins of the values that a move has taken so far.
	moved map[string]bool
}

// form is what is known of a value that a rule reads.
type form int

const (
	oldForm form = iota
	newForm
	eitherForm
)

// adapt changes a rule, and reports whether it is to run at all.
func (f *finisher) adapt(r *rule) bool {
	if r.verb == "back" || r.verb == "in" {
		return r.verb == "in"
	}
	formAt := f.formReader(f.seen)
	f.seen++
	if len(r.effect.sources) == 0 { // it fills in or requires a field
		return r.oneWay != nil && f.writtenForOld
	}
	o := r.asOneWay()
	applies, act := o.applies, o.act
	o.applies = func(v visit) bool { return applies(v) && formAt(v) != newForm }
	o.act = func(v visit) (*jsontree.Value, error) {
		if formAt(v) == eitherForm {
			return nil, errors.New("the object has the new apiVersion and some old fields, so this value may be in either form")
		}
		if v.rule.verb == "move" {
			f.moved[v.trace.origins[v.self()].String()] = true
		}
		return act(v)
	}
	r.oneWay = &o
	return true
}

// formReader returns what tells the form of the value that one of the rules reads at an item.
func (f *finisher) formReader(i int) func(visit) form {
	e := f.rules[i].effect
	// The hub too has a field where this rule reads, so a value there may already be in the new form.
	isReused := slices.ContainsFunc(e.sources, func(source jsontree.Path) bool { return inHub(f.rules[i:], source) == nil })
	// An earlier move brings the value there, so one that was there already has been converted by hand.
	isDestination := len(e.sources) > 0 && slices.ContainsFunc(f.rules[:i], func(earlier rule) bool {
		return earlier.verb == "move" && slices.Equal(earlier.effect.target, e.sources[0])
	})
	// A rule that drops or asks about only some values means the same for an object in either form.
	isTidying := e.target == nil && !e.certain && !e.stillValid
	return func(v visit) form {
		switch {
		case e.target != nil && e.isOld != nil && !e.isOld(v.self()):
			return newForm
		case isDestination && !f.moved[v.trace.origins[v.self()].String()]:
			return newForm
		case f.readsLeftover(v), isTidying && f.writtenForOld:
			return oldForm
		case isReused && e.target != nil && f.writtenForOld:
			return eitherForm
		}
		return newForm
	}
}

// readsLeftover reports whether a value that the rule reads at an item came from a leftover, or from inside one.
func (f *finisher) readsLeftover(v visit) bool {
	items := v.rule.oneWay.items
	return slices.ContainsFunc(v.rule.effect.sources, func(source jsontree.Path) bool {
		value := v.object.At(source) // a field that all the items share
		if source.HasPrefix(items) {
			value = v.item.At(source[len(items):])
		}
		origin := v.trace.origins[value]
		return slices.ContainsFunc(f.leftovers, func(l Leftover) bool { return origin.HasPrefix(l.Path) })
	})
}

// asOneWay returns the rule's action towards the hub. For a move it also sets the rule's field to the source.
func (r *rule) asOneWay() oneWay {
	if r.oneWay != nil {
		return *r.oneWay
	}
	e := r.effect
	items := wildcards(e.sources[0])
	r.field = e.sources[0]
	if r.verb != "move" {
		return oneWay{items: items, applies: fieldIsSet, act: inPlace(r.up)}
	}
	w := write{target: e.target[len(items):], sources: []jsontree.Path{r.field[len(items):]}, compute: itself, join: mustAgree}
	return oneWay{items: items, applies: w.applies, act: w.act}
}

func itself(v visit) (*jsontree.Value, error) { return v.self(), nil }
