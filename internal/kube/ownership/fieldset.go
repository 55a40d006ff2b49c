package ownership

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// A field set is an entry's fieldsV1. Its names are f:NAME for a field, k:KEYS for an
// item of a list of type map, and v:VALUE for an item of a set. The manager owns each
// node that is {}, and each that has the name ".".

// union joins two field sets.
func union(a, b *jsontree.Value) *jsontree.Value {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case (len(a.Members()) == 0) != (len(b.Members()) == 0):
		a = a.With(".", jsontree.NewObject())
	}
	for _, m := range b.Members() {
		a = a.With(m.Name, union(a.Get(m.Name), m.Value))
	}
	return a
}

// difference returns the fields of a that b lacks, or nil.
func difference(a, b *jsontree.Value) *jsontree.Value {
	if b == nil {
		return a
	}
	ownsNode := len(b.Members()) == 0 || b.Get(".") != nil
	if len(a.Members()) == 0 && ownsNode {
		return nil
	}
	return unlessEmptied(a, a.Map(func(member jsontree.Step, inner *jsontree.Value) *jsontree.Value {
		if member.Name == "." && ownsNode {
			return nil
		}
		return difference(inner, b.Get(member.Name))
	}))
}

// setAt returns a field set that has set at the path.
func setAt(path jsontree.Path, set *jsontree.Value) *jsontree.Value {
	for _, step := range slices.Backward(path) {
		set = jsontree.NewObject().With("f:"+step.Name, set)
	}
	return set
}

// setOf returns the field set of a manager that applies v. The shape does not tell an
// atomic value from a set or a granular map, but the server folds the parts of one into the whole.
func setOf(v *jsontree.Value, node *shape.Node) *jsontree.Value {
	set := jsontree.NewObject()
	for _, m := range v.Members() {
		set = set.With("f:"+m.Name, setOf(m.Value, node.Child(jsontree.Key(m.Name))))
	}
	for _, item := range v.Items() {
		switch {
		case node != nil && len(node.ListKeys) > 0:
			keys := jsontree.NewObject()
			for _, name := range node.ListKeys {
				keys = keys.With(name, item.Get(name))
			}
			set = set.With("k:"+keys.String(), setOf(item, node.Items).With(".", jsontree.NewObject()))
		case isScalar(item):
			set = set.With("v:"+item.String(), jsontree.NewObject())
		}
	}
	return set
}

// stepOf returns the step to what a name in a field set stands for.
func stepOf(name string) jsontree.Step {
	if field, ok := strings.CutPrefix(name, "f:"); ok {
		return jsontree.Key(field)
	}
	return jsontree.Any()
}

// suits reports whether an apply in a schema's version could have made the set. In doubt it says no.
func suits(set *jsontree.Value, node *shape.Node) bool {
	if node == nil {
		return false
	}
	if len(set.Members()) == 0 {
		return len(node.ListKeys) == 0 && node.Type != "object"
	}
	return !slices.ContainsFunc(set.Members(), func(m jsontree.Member) bool {
		return m.Name != "." && !suits(m.Value, node.Child(stepOf(m.Name)))
	})
}

// Unknown returns the paths in a field set that the schema lacks.
func Unknown(set *jsontree.Value, schema *shape.Node) (paths []jsontree.Path) {
	prune(nil, set, schema, &paths)
	return paths
}

// prune returns a set without what the schema lacks, and collects the paths of those fields.
func prune(at jsontree.Path, set *jsontree.Value, node *shape.Node, removed *[]jsontree.Path) *jsontree.Value {
	return unlessEmptied(set, set.Map(func(member jsontree.Step, inner *jsontree.Value) *jsontree.Value {
		step := stepOf(member.Name)
		switch {
		case member.Name == ".":
			return inner
		case node.Child(step) != nil:
			return prune(at.Child(step), inner, node.Child(step), removed)
		case step.IsKey():
			*removed = append(*removed, at.Child(step))
		}
		return nil
	}))
}

// unlessEmptied keeps a node that only led to others from becoming {}, which is owned.
func unlessEmptied(was, now *jsontree.Value) *jsontree.Value {
	if len(was.Members()) > 0 && len(now.Members()) == 0 {
		return nil
	}
	return now
}
