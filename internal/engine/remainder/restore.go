package remainder

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Conversion is the way from the version that an object arrived in to another.
type Conversion struct {
	Input  *jsontree.Value
	Output *jsontree.Value // Forward of Input
	// Shape is that of Output, and InputShape that of Input.
	Shape, InputShape *shape.Node
	// Forward and Backward are the lossy conversions, to the other version and from it.
	Forward, Backward func(*jsontree.Value) (*jsontree.Value, error)
	// ToOlder says that Output's version is the older one, whose stranded values are a converter's fault and not merely newer fields.
	ToOlder bool
}

// maxTrials bounds the conversions spent on sorting stale entries from good
// ones, since anyone can write the annotation. Entries still in doubt are held.
const maxTrials = 400

// Restored is an object in another version, with what its remainder had for that version.
type Restored struct {
	// Output is the conversion's, and Form the same with the saved entries.
	Output, Form *jsontree.Value
	// Back is the lossy conversion of Form to the input's version, or nil if it was not needed.
	Back *jsontree.Value
	// Promoted is the input with each stranded value that the converter now has a place for. It is mostly the input itself.
	Promoted *jsontree.Value
	// Revived lists the stranded values that Form has only because they were recorded.
	// Superseded lists those that it lacks because the input has another value in their place.
	Revived, Superseded []jsontree.Path
}

// Restore returns the conversion's result with those of the version's saved entries that still agree with
// the input, and with its stranded values whether they agree or not. Entries that no longer fit the schema are held.
func (r Remainder) Restore(version string, c Conversion) Restored {
	restored := Restored{Output: c.Output, Form: c.Output, Promoted: c.Input}
	if len(r.Saved[version]) == 0 {
		return restored
	}
	entries := r.locate(version, c)
	t := trials{Conversion: c}
	if len(entries) > 0 {
		var agreed bool
		if restored.Form, restored.Back, agreed = t.test(entries); !agreed {
			restored.Form, restored.Back = r.restoreSome(version, &t, entries), nil
		}
	}
	return r.revive(version, c, restored)
}

// locate returns the version's saved entries that the output has a parent for, each with its path there.
func (r Remainder) locate(version string, c Conversion) (entries []Entry) {
	lists := finder{}
	for _, e := range r.Saved[version] {
		path, ok := lists.find(c.Output, c.Shape, e)
		if !ok {
			continue
		}
		e.Path = path
		if e.Value != nil {
			fitted, misfits := c.Shape.At(path).Fit(e.Value)
			for i := range misfits {
				misfits[i].Path = path.Child(misfits[i].Path...)
			}
			r.Hold(version, misfits)
			e.Value = fitted
			if fitted == nil {
				continue
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// restoreSome is for entries that do not all agree with the input, because someone has edited it or the converter has changed.
func (r Remainder) restoreSome(version string, t *trials, entries []Entry) *jsontree.Value {
	// Testing many entries would use up the trials. Those that are stranded whole are revived without it.
	if len(entries) > maxTrials/8 {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return len(e.Stranded) == 1 && len(e.Stranded[0].Field) == 0 })
	}
	accepted, untested := t.selectCurrent(entries)
	for _, e := range untested {
		if e.Value != nil {
			r.Hold(version, []shape.Misfit{{Path: e.Path, Value: e.Value}})
		}
	}
	form := apply(t.Output, accepted, 0)
	// A value with no record was either deleted by a client, or stranded by an earlier
	// converter. To restore it could undo the deletion, and to drop it could lose data.
	for _, e := range entries {
		if !e.Ambiguous {
			continue
		}
		for _, leaf := range Leaves(e.Path, e.Value) {
			if form.At(leaf.Path) == nil && HoldsData(leaf.Value) {
				leaf.Ambiguous = true
				r.hold(version, leaf)
			}
		}
	}
	return form
}

// trials finds out which saved entries still agree with the input, by converting back with some of them. It counts its conversions, which [maxTrials] bounds.
type trials struct {
	Conversion
	count int
	none  *jsontree.Value // view of no entries
}

// view returns how the input's version would show the result with these entries, or nil if it cannot.
func (t *trials) view(entries []Entry) *jsontree.Value {
	t.count++
	back, _ := t.Backward(apply(t.Output, entries, 0))
	return kube.Body(back)
}

func (t *trials) viewOfNone() *jsontree.Value {
	if t.none == nil {
		t.none = t.view(nil)
	}
	return t.none
}

// test reports whether the entries change only what the input cannot show, or change it to what it does show.
func (t *trials) test(entries []Entry) (restored, back *jsontree.Value, ok bool) {
	t.count++
	restored = apply(t.Output, entries, 0)
	back, err := t.Backward(restored)
	switch {
	case err != nil:
		return nil, nil, false
	case jsontree.Equal(kube.Body(back), kube.Body(t.Input)):
		return restored, back, true
	case !agrees(kube.Body(back), t.viewOfNone(), t.Input):
		return nil, nil, false
	}
	// The input has a remainder of its own, which must pass this same test on its way home.
	again, err := t.Forward(back)
	return restored, back, err == nil && agrees(kube.Body(t.Output), kube.Body(again), restored)
}

// agrees reports whether got has want's value wherever it differs from baseline.
func agrees(got, baseline, want *jsontree.Value) bool {
	return !slices.ContainsFunc(jsontree.Differences(got, baseline), func(path jsontree.Path) bool {
		a := got.At(path)
		b := want.At(path)
		// The fields of an object are listed on their own.
		return (a.Kind() != jsontree.Object || b.Kind() != jsontree.Object) && !jsontree.Equal(a, b)
	})
}

// selectCurrent finds the entries to restore after an edit made some of them stale.
// Entries that affect the same field stand or fall together.
func (t *trials) selectCurrent(entries []Entry) (accepted, untested []Entry) {
	all := t.view(entries)
	var harmless []Entry
	var groups []entryGroup
	// Most entries affect nothing. Halving finds the few that do.
	var split func(lo, hi int)
	split = func(lo, hi int) {
		part := entries[lo:hi]
		if t.count > maxTrials {
			untested = append(untested, part...)
			return
		}
		affected := slices.Concat(
			jsontree.Differences(t.view(part), t.viewOfNone()),
			jsontree.Differences(t.view(slices.Concat(entries[:lo], entries[hi:])), all))
		switch {
		case len(affected) == 0:
			harmless = append(harmless, part...)
		case len(part) == 1:
			groups = join(groups, part[0], affected)
		default:
			split(lo, (lo+hi)/2)
			split((lo+hi)/2, hi)
		}
	}
	split(0, len(entries))

	// The harmless ones go last: one may remove an object that a group leaves empty.
	for _, g := range append(groups, entryGroup{entries: harmless}) {
		candidate := slices.Concat(accepted, g.entries)
		if _, _, ok := t.test(candidate); ok {
			accepted = candidate
		}
	}
	return accepted, untested
}

// entryGroup is entries that affect a common field, and so are restored or dropped together.
type entryGroup struct {
	entries  []Entry
	affected map[string]bool
}

// join adds an entry to the groups, merging all those that it shares a field with.
func join(groups []entryGroup, e Entry, affected []jsontree.Path) []entryGroup {
	joined := entryGroup{entries: []Entry{e}, affected: map[string]bool{}}
	for _, path := range affected {
		joined.affected[path.String()] = true
	}
	groups = slices.DeleteFunc(groups, func(g entryGroup) bool {
		if !slices.ContainsFunc(affected, func(path jsontree.Path) bool { return g.affected[path.String()] }) {
			return false
		}
		joined.entries = append(joined.entries, g.entries...)
		for path := range g.affected {
			joined.affected[path] = true
		}
		return true
	})
	return append(groups, joined)
}
