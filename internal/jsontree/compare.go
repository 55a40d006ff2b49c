package jsontree

import "slices"

// Equal reports whether a and b are the same JSON value. Member order and
// spelling do not count; absent, null and empty are all different.
func Equal(a, b *Value) bool {
	switch {
	case a == b:
		return true
	case a.Kind() != b.Kind():
		return false
	case a.raw != "" && a.raw == b.raw:
		return true
	}
	switch a.kind {
	case Number:
		return canonicalNumber(a.raw) == canonicalNumber(b.raw)
	case String:
		return a.Text() == b.Text()
	case Array:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case Object:
		return len(a.members) == len(b.members) && !slices.ContainsFunc(a.members, func(m Member) bool {
			return !Equal(m.Value, b.Get(m.Name))
		})
	}
	return false
}

// Differences returns the paths of the leaves at which a and b differ. Where
// only one has an object, that is the object's path and those of all it holds.
// Arrays of different lengths count as leaves.
func Differences(a, b *Value) []Path {
	var paths []Path
	var walk func(at Path, a, b *Value)
	walk = func(at Path, a, b *Value) {
		switch {
		case Equal(a, b):
			return
		case a.Kind() == Array && b.Kind() == Array && len(a.Items()) == len(b.Items()):
			for i := range a.Items() {
				walk(at.Child(Index(i)), a.Items()[i], b.Items()[i])
			}
			return
		case a.Kind() != Object || b.Kind() != Object:
			paths = append(paths, at)
		}
		for _, name := range Names(a, b) {
			walk(at.Child(Key(name)), a.Get(name), b.Get(name))
		}
	}
	walk(nil, a, b)
	return paths
}

// Names returns the field names of a, then those that only b has.
func Names(a, b *Value) []string {
	names := make([]string, 0, len(a.Members()))
	for _, m := range a.Members() {
		names = append(names, m.Name)
	}
	for _, m := range b.Members() {
		if a.Get(m.Name) == nil {
			names = append(names, m.Name)
		}
	}
	return names
}
