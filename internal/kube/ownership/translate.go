package ownership

import (
	"cmp"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// translator follows fields from an object in one version to the same in another.
// It follows a list, but no field inside one. A nil translator follows none.
type translator struct {
	from, to *jsontree.Value
	schema   *shape.Node                // of to
	added    map[string][]jsontree.Path // the fields that only to has, by spelling
	grown    []jsontree.Path            // those of them that are lists or objects
	// without returns to as it would be if from lacked a field, or nil if that is not known.
	without func(jsontree.Path) *jsontree.Value
}

func (m Move) translator(from, to *jsontree.Value) *translator {
	t := &translator{from: from.With("metadata", nil), to: to.With("metadata", nil), schema: m.Shape, added: map[string][]jsontree.Path{}}
	t.without = func(path jsontree.Path) *jsontree.Value {
		if m.Convert == nil {
			return nil
		}
		return m.Convert(from.Set(path, nil))
	}
	var visit func(at jsontree.Path, old, v *jsontree.Value)
	visit = func(at jsontree.Path, old, v *jsontree.Value) {
		if old == nil {
			t.added[spelling(v)] = append(t.added[spelling(v)], at)
			if !isScalar(v) {
				t.grown = append(t.grown, at)
			}
		}
		for _, m := range v.Members() {
			visit(at.Child(jsontree.Key(m.Name)), old.Get(m.Name), m.Value)
		}
	}
	visit(nil, t.from, t.to)
	return t
}

// spelling is the same for 120 and "120".
func spelling(v *jsontree.Value) string { return cmp.Or(v.Text(), v.String()) }

func isScalar(v *jsontree.Value) bool {
	return v != nil && v.Kind() != jsontree.Object && v.Kind() != jsontree.Array
}

// translate returns a field set with each field that it could follow at its new place.
func (t *translator) translate(set *jsontree.Value) *jsontree.Value {
	if t == nil {
		return set
	}
	var moved []*jsontree.Value
	set = t.cut(nil, set, &moved)
	for _, other := range moved {
		set = union(set, other)
	}
	return set
}

// cut returns a set without the fields that moved, and collects those at their new places.
func (t *translator) cut(at jsontree.Path, set *jsontree.Value, moved *[]*jsontree.Value) *jsontree.Value {
	return unlessEmptied(set, set.Map(func(member jsontree.Step, inner *jsontree.Value) *jsontree.Value {
		step := stepOf(member.Name)
		if !step.IsKey() {
			return inner
		}
		path := at.Child(step)
		if place := t.placeOf(path); place != nil {
			*moved = append(*moved, setAt(place, inner))
			return nil
		}
		if place := t.reshapedPlaceOf(path); place != nil {
			*moved = append(*moved, setAt(place, t.reshapedSet(path, place, inner)))
			return nil
		}
		if places := t.computedFrom(path, inner); len(places) > 0 {
			for _, place := range places {
				*moved = append(*moved, setAt(place, setOf(t.to.At(place), t.schema.At(place))))
			}
			return nil
		}
		for _, derived := range t.derivedFrom(path) {
			*moved = append(*moved, setAt(derived, jsontree.NewObject()))
		}
		return t.cut(path, inner, moved)
	}))
}

// computedFrom returns the new fields that the converter makes out of a field which is gone, as it
// makes timeoutSeconds: 600 out of timeout: 10m. It is for a field that the manager owns as a whole.
func (t *translator) computedFrom(path jsontree.Path, set *jsontree.Value) (places []jsontree.Path) {
	if len(set.Members()) > 0 || t.from.At(path) == nil || t.to.At(path) != nil {
		return nil
	}
	without := t.without(path)
	if without == nil {
		return nil
	}
	for _, place := range jsontree.Differences(t.to, without.With("metadata", nil)) {
		isInList := slices.ContainsFunc(place, func(step jsontree.Step) bool { return !step.IsKey() })
		if !isInList && t.to.At(place) != nil && t.from.At(place) == nil {
			places = append(places, place)
		}
	}
	return places
}

// derivedFrom returns the new scalars beside a scalar whose value changed, which
// hold the rest of it. With no owner they would outlive the next edit of that field.
func (t *translator) derivedFrom(path jsontree.Path) (derived []jsontree.Path) {
	if was, now := t.from.At(path), t.to.At(path); !isScalar(was) || !isScalar(now) || spelling(was) == spelling(now) {
		return nil
	}
	siblings := t.from.At(path.Parent())
	for _, m := range t.to.At(path.Parent()).Members() {
		place := path.Parent().Child(jsontree.Key(m.Name))
		renamed := slices.ContainsFunc(siblings.Members(), func(old jsontree.Member) bool {
			return slices.Equal(t.placeOf(path.Parent().Child(jsontree.Key(old.Name))), place)
		})
		if siblings.Get(m.Name) == nil && isScalar(m.Value) && !renamed {
			derived = append(derived, place)
		}
	}
	return derived
}

// placeOf returns where a field went with its value unchanged, or nil.
func (t *translator) placeOf(path jsontree.Path) jsontree.Path {
	value := t.from.At(path)
	if value == nil || t.to.At(path) != nil {
		return nil
	}
	return nearest(path, t.added[spelling(value)])
}

// nearest returns the place that shares most of a path, and then its name. It is nil if two are as near.
func nearest(path jsontree.Path, places []jsontree.Path) (best jsontree.Path) {
	top := -1
	for _, place := range places {
		shared := 0
		for shared < min(len(path), len(place)) && path[shared] == place[shared] {
			shared++
		}
		score := 2 * shared
		if path.Last() == place.Last() {
			score++
		}
		if score > top {
			best = place
			top = score
		} else if score == top {
			best = nil
		}
	}
	return best
}
