package remainder

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Part records that some or all of a saved entry's value was stranded: the converter had no place for it.
// No client of the other version could see it, so none can have deleted it. That stays true whatever the converter becomes.
type Part struct {
	// Field leads from the entry's value to the part, through objects only. It is empty for the whole value.
	Field jsontree.Path
	// Parents counts the objects above the part that the other version had no counterpart
	// for. They are made again if they are gone. Any other parent takes the part with it.
	Parents int
	// Over is the [Hash] of what the converter gave in the part's place, such as a shorter list, or "" if it gave nothing.
	Over string
	// Intended says that the converter leaves the value out on purpose, so that audits need not report it.
	Intended bool
}

// Hash returns a short digest of a value.
func Hash(v *jsontree.Value) string { return hashOf(v).Text() }

// writeParts spells the commonest record, that the whole value is stranded, as true.
func writeParts(parts []Part) *jsontree.Value {
	var items []*jsontree.Value
	for _, p := range parts {
		item := jsontree.NewObject()
		if len(p.Field) > 0 {
			item = item.With("field", jsontree.NewArray(addressOf(p.Field)...))
		}
		if p.Parents > 0 {
			item = item.With("parents", jsontree.NewInt(p.Parents))
		}
		if p.Over != "" {
			item = item.With("over", jsontree.NewString(p.Over))
		}
		items = append(items, item.With("intended", flag(p.Intended)))
	}
	switch {
	case len(items) == 0:
		return nil
	case len(items) == 1 && len(items[0].Members()) == 0:
		return flag(true)
	}
	slices.SortFunc(items, func(a, b *jsontree.Value) int { return strings.Compare(a.String(), b.String()) })
	return jsontree.NewArray(items...)
}

func readParts(record *jsontree.Value) (parts []Part) {
	if record.IsTrue() {
		return []Part{{}}
	}
	for _, item := range record.Items() {
		parents, _ := item.Get("parents").Int()
		p := Part{Parents: int(parents), Over: item.Get("over").Text(), Intended: item.Get("intended").IsTrue()}
		for _, name := range item.Get("field").Items() {
			p.Field = append(p.Field, jsontree.Key(name.Text()))
		}
		parts = append(parts, p)
	}
	return parts
}

// Recorded lists a version's stranded values that were not left out on purpose, with [*] for a list's item.
func (r Remainder) Recorded(version string) (paths []jsontree.Path) {
	for _, e := range r.Saved[version] {
		for _, p := range e.Stranded {
			if !p.Intended {
				paths = append(paths, e.Where().Child(p.Field...))
			}
		}
	}
	return paths
}

// Leaves splits a value, at a path, into the values inside it that are not objects with fields.
func Leaves(at jsontree.Path, v *jsontree.Value) (leaves []Entry) {
	v.Walk(func(inside jsontree.Path, child *jsontree.Value) bool {
		if len(child.Members()) == 0 {
			leaves = append(leaves, Entry{Path: at.Child(inside...), Value: child})
		}
		return len(child.Members()) > 0
	})
	return leaves
}

// HoldsData is false for a null, an empty list, and an object that has nothing else.
func HoldsData(v *jsontree.Value) bool {
	switch v.Kind() {
	case jsontree.Absent, jsontree.Null:
		return false
	case jsontree.Array:
		return len(v.Items()) > 0
	case jsontree.Object:
		return slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return HoldsData(m.Value) })
	}
	return true
}
