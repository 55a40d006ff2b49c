package rules

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/memo"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Explain says what [Set.Convert] does to an object that its result does not show, in
// the order of the rules. Each remark's path is concrete, and spelt as in obj. That of
// an absent field is the one that it would have, so that it stands above no other field.
func (s *Set) Explain(obj *jsontree.Value, from, to string) []converter.Remark {
	obj, t := newTrace(obj)
	s.convert(obj, from, to, t)
	return t.remarks
}

// trace follows the values of an input through the rules. Values are immutable and
// shared, so one that has only moved is known by its address. A nil trace notes nothing.
type trace struct {
	origins map[*jsontree.Value]jsontree.Path
	remarks []converter.Remark
	said    map[statement]bool
	// used, if it is not nil, gets the place of each rule that changes something or makes a remark.
	used map[Place]bool
}

// newTrace returns a copy of an object in which no value occurs twice, and a trace that follows that copy.
func newTrace(obj *jsontree.Value) (*jsontree.Value, *trace) {
	obj = memo.Detach(obj)
	t := &trace{origins: map[*jsontree.Value]jsontree.Path{}, said: map[statement]bool{}}
	t.index(obj, jsontree.Path{})
	return obj, t
}

// ran is called after each rule, with the value that the rule was given and the one that it left.
func (t *trace) ran(r *rule, before, after *jsontree.Value) {
	if t == nil || t.used == nil {
		return
	}
	if len(t.remarks) > 0 || !jsontree.Equal(before, after) {
		t.used[r.place] = true
	}
	t.remarks = nil
	clear(t.said) // so that one rule does not silence the next
}

// statement is what makes two remarks the same.
type statement struct {
	outcome converter.Outcome
	message string
}

func (t *trace) index(v *jsontree.Value, path jsontree.Path) {
	t.origins[v] = path
	v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		t.index(child, path.Child(step))
		return child
	})
}

// update is [jsontree.Value.Update]. It also gives f the origin of the nearest value, at or around its own, that has one.
func (t *trace) update(v *jsontree.Value, pattern, near jsontree.Path, f func(*jsontree.Value, jsontree.Path) *jsontree.Value) *jsontree.Value {
	if t == nil {
		return v.Update(pattern, func(v *jsontree.Value) *jsontree.Value { return f(v, nil) })
	}
	if origin, known := t.origins[v]; known {
		near = origin
	}
	if len(pattern) == 0 {
		return t.inherit(v, f(v, near))
	}
	return t.inherit(v, v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if pattern[0].Matches(step) {
			return t.update(child, pattern[1:], near, f)
		}
		return child
	}))
}

// inherit gives a new value, and its new fields, the origins of those that they replace.
func (t *trace) inherit(old, v *jsontree.Value) *jsontree.Value {
	isReplacement := v != nil && old != nil && v != old
	if _, known := t.origins[v]; known || !isReplacement {
		return v
	}
	// A copy, since a rule may give the same value in several places.
	own := *v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if !step.IsKey() {
			return child
		}
		return t.inherit(old.Child(step), child)
	})
	if origin, known := t.origins[old]; known {
		t.origins[&own] = origin
	}
	return &own
}

// sources returns the outermost fields of the input that v is made of.
func (t *trace) sources(v *jsontree.Value, around jsontree.Path) (paths []jsontree.Path) {
	if origin, known := t.origins[v]; known && (around == nil || !origin.HasPrefix(around)) {
		paths = append(paths, origin)
		around = origin
	}
	v.Map(func(_ jsontree.Step, child *jsontree.Value) *jsontree.Value {
		paths = append(paths, t.sources(child, around)...)
		return child
	})
	return paths
}

// note adds a remark, once. Its message is the path and then the predicate.
func (t *trace) note(outcome converter.Outcome, path jsontree.Path, predicate, hint string) {
	t.add(converter.Remark{Outcome: outcome, Path: path, Hint: hint}, predicate)
}

func (t *trace) add(r converter.Remark, predicate string) {
	r.Message = cmp.Or(r.Path.String(), "the object") + predicate
	if !t.said[statement{r.Outcome, r.Message}] {
		t.said[statement{r.Outcome, r.Message}] = true
		t.remarks = append(t.remarks, r)
	}
}

// consumed notes what became of the fields that v is made of. There are none if a rule made it.
func (t *trace) consumed(outcome converter.Outcome, v *jsontree.Value, predicate string) {
	if t == nil {
		return
	}
	for _, path := range t.sources(v, nil) {
		t.note(outcome, path, predicate, "")
	}
}

// failed notes the error, if any, of a change to v.
func (t *trace) failed(r *rule, v *jsontree.Value, near jsontree.Path, err error) {
	if t == nil || err == nil {
		return
	}
	var lost leftOut
	if !errors.As(err, &lost) {
		lost = leftOut{{v, err.Error()}}
	}
	for _, part := range lost {
		paths := t.sources(part.value, nil)
		if paths == nil {
			paths = []jsontree.Path{near}
		}
		for _, path := range paths {
			t.note(converter.Failed, path, fmt.Sprintf(" cannot be converted by %s: %s", r, part.reason), "correct the value, or the rule")
		}
	}
}

// locate returns the input's path for a field of item, which may be absent.
func (t *trace) locate(item *jsontree.Value, near, field jsontree.Path) jsontree.Path {
	for n := len(field); n > 0; n-- {
		if origin, known := t.origins[item.At(field[:n])]; known {
			return origin.Child(field[n:]...)
		}
	}
	return near.Child(field...)
}
