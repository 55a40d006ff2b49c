// Package move relocates subtrees of an object without looking inside them.
package move

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Move takes the value at one pattern to another. The two differ only after
// their last wildcard.
type Move struct{ from, to jsontree.Path }

// Set is moves that happen at once, so that two fields can swap names.
type Set []Move

// Route is sets that happen in turn.
type Route []Set

// Add returns s with one more move.
func (s Set) Add(from, to string) (Set, error) {
	var m Move
	var err error
	if m.from, err = jsontree.ParsePattern(from); err != nil {
		return nil, err
	}
	if m.to, err = jsontree.ParsePattern(to); err != nil {
		return nil, err
	}
	n := wildPrefix(m.from)
	inSameItem := n == wildPrefix(m.to) && slices.Equal(m.from[:n], m.to[:n])
	areFields := n < len(m.from) && n < len(m.to)
	if !inSameItem || !areFields {
		return nil, fmt.Errorf("cannot move %s to %s: both must be fields of the same list item or map value", from, to)
	}
	for _, other := range s {
		if nested(m.from, other.from) || nested(m.to, other.to) {
			return nil, fmt.Errorf("the move of %s overlaps that of %s; let the converter make one of them", from, other.from)
		}
	}
	return append(slices.Clip(s), m), nil
}

// wildPrefix returns the length of p up to and including its last wildcard.
func wildPrefix(p jsontree.Path) int {
	n := len(p)
	for n > 0 && p[n-1] != jsontree.Any() {
		n--
	}
	return n
}

func nested(a, b jsontree.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// Reverse returns the moves that undo r.
func (r Route) Reverse() (out Route) {
	for _, set := range slices.Backward(r) {
		back := make(Set, len(set))
		for i, m := range set {
			back[i] = Move{from: m.to, to: m.from}
		}
		out = append(out, back)
	}
	return out
}

// Apply makes the moves. Whatever was at a destination goes, even if nothing
// arrives, because that name now means something else.
func (r Route) Apply(v *jsontree.Value) *jsontree.Value {
	for _, set := range r {
		before := v
		for _, m := range set {
			v = remove(remove(v, m.from), m.to)
		}
		for _, m := range set {
			v = place(v, before, m.from, m.to)
		}
	}
	return v
}

func remove(v *jsontree.Value, pattern jsontree.Path) *jsontree.Value {
	return v.Update(pattern, func(*jsontree.Value) *jsontree.Value { return nil })
}

func place(v, before *jsontree.Value, from, to jsontree.Path) *jsontree.Value {
	if wildPrefix(from) > 0 {
		return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
			if from[0].Matches(step) {
				return place(child, before.Child(step), from[1:], to[1:])
			}
			return child
		})
	}
	if value := before.At(from); value != nil {
		return InPlaceOf(v.Set(to, value), before, from, to)
	}
	return v
}

// InPlaceOf reorders v, which was made from before: the new field that leads to a moved
// value goes where the one that led to it was. Neither path has a wildcard.
func InPlaceOf(v, before *jsontree.Value, from, to jsontree.Path) *jsontree.Value {
	switch {
	case len(from) == 0 || len(to) == 0:
		return v
	case from[0] == to[0]:
		return v.With(to[0].Name, InPlaceOf(v.Child(to[0]), before.Child(from[0]), from[1:], to[1:]))
	case before.Child(to[0]) != nil:
		return v
	}
	members := v.Members()
	old := before.Members()
	index := func(in []jsontree.Member, name string) int {
		return slices.IndexFunc(in, func(m jsontree.Member) bool { return m.Name == name })
	}
	for _, next := range old[index(old, from[0].Name)+1:] {
		if at, now := index(members, next.Name), index(members, to[0].Name); at >= 0 && at < now {
			return jsontree.NewObject(slices.Concat(members[:at], members[now:now+1], members[at:now], members[now+1:])...)
		}
	}
	return v
}

// Path returns where the route takes the value at p.
func (r Route) Path(p jsontree.Path) jsontree.Path {
	for _, set := range r {
		for _, m := range set {
			if p.HasPrefix(m.from) {
				n := wildPrefix(m.from)
				p = slices.Concat(p[:n], m.to[n:], p[len(m.from):])
				break
			}
		}
	}
	return p
}
