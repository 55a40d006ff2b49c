package shape

import (
	"github.com/crdshift/crdshift/internal/jsontree"
)

// HasDefaults reports whether the schema has a default anywhere.
func (n *Node) HasDefaults() bool { return n != nil && (n.HasDefault || n.defaultsInside) }

// LacksDefault reports whether the API server would fill in a default somewhere in v.
func (n *Node) LacksDefault(v *jsontree.Value) bool { return n.WithDefaults(v) != v }

// WithDefaults returns v with the defaults that the API server would fill in, or v itself if there are none.
func (n *Node) WithDefaults(v *jsontree.Value) *jsontree.Value {
	if !n.HasDefaults() {
		return v
	}
	isUnset := v == nil || (v.Kind() == jsontree.Null && !n.Nullable)
	if n.HasDefault && isUnset {
		v = n.Default
	}
	if !n.defaultsInside {
		return v
	}
	v = v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		return n.Child(step).WithDefaults(child)
	})
	if v.Kind() != jsontree.Object {
		return v
	}
	for _, name := range n.defaulted {
		if v.Get(name) == nil {
			v = v.With(name, n.Properties[name].WithDefaults(nil))
		}
	}
	return v
}

// MissingDefaults lists the fields that the objects in v lack, and that have a default.
func (n *Node) MissingDefaults(v *jsontree.Value) []jsontree.Path {
	if !n.HasDefaults() {
		return nil
	}
	return n.appendMissing(nil, make(jsontree.Path, 0, 16), v)
}

func (n *Node) appendMissing(paths []jsontree.Path, at jsontree.Path, v *jsontree.Value) []jsontree.Path {
	if n == nil || !n.defaultsInside {
		return paths
	}
	for _, name := range n.defaulted {
		if v.Kind() == jsontree.Object && v.Get(name) == nil {
			paths = append(paths, at.Child(jsontree.Key(name)))
		}
	}
	v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if child.IsCollection() {
			paths = n.Child(step).appendMissing(paths, append(at, step), child)
		}
		return child
	})
	return paths
}
