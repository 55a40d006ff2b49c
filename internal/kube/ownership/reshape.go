package ownership

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// reshapedPlaceOf returns the list or object that a field has become, as when [a, b]
// becomes [{name: a}, {name: b}], or nil. That may be at the field's own path.
func (t *translator) reshapedPlaceOf(path jsontree.Path) jsontree.Path {
	was := t.from.At(path)
	now := t.to.At(path)
	if was == nil || (isScalar(was) && isScalar(now)) {
		return nil
	}
	if now != nil {
		first := jsontree.Index(0)
		if was.Kind() != now.Kind() || isScalar(was.Child(first)) != isScalar(now.Child(first)) {
			return path
		}
		return nil
	}
	values := scalars(was)
	holdsAll := func(v *jsontree.Value) bool { return len(values) > 0 && words(v).HasAll(values...) }
	var places []jsontree.Path
	for _, place := range t.grown {
		v := t.to.At(place)
		wrapsAnother := slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return !isScalar(m.Value) && holdsAll(m.Value) })
		// The fields of an object that stays one are followed one by one.
		involvesList := was.Kind() == jsontree.Array || v.Kind() == jsontree.Array
		if involvesList && holdsAll(v) && !wrapsAnother {
			places = append(places, place)
		}
	}
	// A part of it that moved as it is shows where the field really went.
	if slices.ContainsFunc(was.Members(), func(m jsontree.Member) bool {
		part := path.Child(jsontree.Key(m.Name))
		return t.placeOf(part) != nil || (!isScalar(m.Value) && t.reshapedPlaceOf(part) != nil)
	}) {
		return nil
	}
	return nearest(path, places)
}

// reshapedSet returns the field set at place of a manager that had set at path.
// Of a list or map that managers shared, each keeps the items that came from its own.
func (t *translator) reshapedSet(path, place jsontree.Path, set *jsontree.Value) *jsontree.Value {
	now := t.to.At(place)
	var owned [][]string // for each item, the words that tell it from the others
	if len(set.Members()) == 0 {
		if slices.Equal(path, place) || now.Kind() != jsontree.Array {
			return setOf(now, t.schema.At(place))
		}
		owned = slices.Collect(slices.Chunk(scalars(t.from.At(path)), 1)) // other fields may have joined the same list
	}
	present := words(now)
	for _, m := range set.Members() {
		if step := stepOf(m.Name); step.IsKey() && present.Has(step.Name) {
			owned = append(owned, []string{step.Name})
		} else if step.IsKey() {
			owned = append(owned, scalars(t.from.At(path).Child(step)))
		} else if m.Name != "." {
			keys, _ := jsontree.Parse([]byte(m.Name[min(len("k:"), len(m.Name)):]))
			owned = append(owned, scalars(keys))
		}
	}
	return setOf(now.Map(func(step jsontree.Step, item *jsontree.Value) *jsontree.Value {
		has := words(item).Insert(step.Name)
		if slices.ContainsFunc(owned, func(wanted []string) bool { return len(wanted) > 0 && has.HasAll(wanted...) }) {
			return item
		}
		return nil
	}), t.schema.At(place))
}

// scalars returns the spelling of each scalar in v.
func scalars(v *jsontree.Value) (found []string) {
	if isScalar(v) {
		return []string{spelling(v)}
	}
	v.Map(func(_ jsontree.Step, child *jsontree.Value) *jsontree.Value {
		found = append(found, scalars(child)...)
		return child
	})
	return found
}

// words returns v's scalars and the names of its fields, since a list's values may become a map's keys.
func words(v *jsontree.Value) sets.Set[string] {
	found := sets.New(scalars(v)...)
	for _, m := range v.Members() {
		found.Insert(m.Name)
	}
	return found
}
