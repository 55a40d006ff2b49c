package ownership

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// A client that removes a field also removes it from every field set. The API server's pruning does not, so a field that is
// owned and absent was pruned.

// Absent returns the outermost fields that a field set has and v lacks. It leaves out the list items that v lacks.
func Absent(set, v *jsontree.Value) []jsontree.Path { return absent(nil, set, v) }

func absent(at jsontree.Path, set, v *jsontree.Value) (paths []jsontree.Path) {
	for _, m := range set.Members() {
		step := stepOf(m.Name)
		if !step.IsKey() {
			i := slices.IndexFunc(v.Items(), func(item *jsontree.Value) bool { return namesItem(m.Name, item) })
			if i < 0 {
				continue
			}
			step = jsontree.Index(i)
		}
		if child := v.Child(step); child == nil {
			paths = append(paths, at.Child(step))
		} else {
			paths = append(paths, absent(at.Child(step), m.Value, child)...)
		}
	}
	return paths
}

// Lists reports whether a field set has a field of v, or an atomic list that holds it. An object that is owned with none of its
// fields does not count, because that is also what remains when its last field is removed.
func Lists(set, v *jsontree.Value, field jsontree.Path) bool {
	switch {
	case set == nil, len(field) == 0:
		return set != nil
	case len(set.Members()) == 0:
		return v.Kind() == jsontree.Array
	}
	child := v.Child(field[0])
	if field[0].IsKey() {
		return Lists(set.Get("f:"+field[0].Name), child, field[1:])
	}
	return slices.ContainsFunc(set.Members(), func(m jsontree.Member) bool {
		return namesItem(m.Name, child) && Lists(m.Value, child, field[1:])
	})
}
