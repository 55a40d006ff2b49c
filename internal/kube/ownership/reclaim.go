package ownership

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Unchanged returns the entries with only the fields that have the same value in two objects.
// The entries and the objects must all be in one version.
func Unchanged(entries, was, now *jsontree.Value) *jsontree.Value {
	return mapSets(entries, func(set *jsontree.Value) *jsontree.Value { return unchanged(set, was, now) })
}

func unchanged(set, was, now *jsontree.Value) *jsontree.Value {
	if was == nil || now == nil {
		return nil
	}
	if len(set.Members()) == 0 && !jsontree.Equal(was, now) {
		return nil
	}
	return unlessEmptied(set, set.Map(func(member jsontree.Step, inner *jsontree.Value) *jsontree.Value {
		if member.Name == "." {
			return inner
		}
		return unchanged(inner, named(was, member.Name), named(now, member.Name))
	}))
}

// named returns the field or the item of v that a name in a field set stands for, or nil.
func named(v *jsontree.Value, name string) *jsontree.Value {
	if step := stepOf(name); step.IsKey() {
		return v.Child(step)
	}
	if i := slices.IndexFunc(v.Items(), func(item *jsontree.Value) bool { return namesItem(name, item) }); i >= 0 {
		return v.Items()[i]
	}
	return nil
}

// Reclaim is [HandBack], and then gives each field that has no owner to the managers that claim it. The claims
// are entries in the same version. A field that someone owns by now stays theirs. It returns nil if there is nothing to change.
func Reclaim(entries, claims *jsontree.Value) *jsontree.Value {
	handedBack := HandBack(entries)
	if handedBack != nil {
		entries = handedBack
	}
	isVoid := func(entry *jsontree.Value) bool { return IsOurs(entry) || entry.Get("fieldsV1") == nil }
	kept := slices.DeleteFunc(slices.Clone(entries.Items()), isVoid)
	var owned *jsontree.Value
	for _, entry := range kept {
		owned = union(owned, entry.Get("fieldsV1"))
	}
	unowned := mapSets(claims, func(set *jsontree.Value) *jsontree.Value { return difference(set, owned) })
	due := slices.DeleteFunc(slices.Clone(unowned.Items()), isVoid)
	if len(due) == 0 {
		return handedBack
	}
	for _, claim := range due {
		kept = merge(kept, claim)
	}
	return asList(kept)
}

// mapSets replaces the field set of each entry, and leaves out the entries that then own nothing.
func mapSets(entries *jsontree.Value, f func(set *jsontree.Value) *jsontree.Value) *jsontree.Value {
	return entries.Map(func(_ jsontree.Step, entry *jsontree.Value) *jsontree.Value {
		set := f(entry.Get("fieldsV1"))
		if len(set.Members()) == 0 {
			return nil
		}
		return entry.With("fieldsV1", set)
	})
}
