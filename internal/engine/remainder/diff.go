package remainder

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Diff returns the entries that turn lossy into want, two objects of the given shape.
func Diff(lossy, want *jsontree.Value, node *shape.Node) []Entry {
	var d differ
	d.diff(Entry{}, kube.Body(lossy), kube.Body(want), node)
	return d.entries
}

type differ struct{ entries []Entry }

func (d *differ) diff(at Entry, lossy, want *jsontree.Value, node *shape.Node) {
	child := func(step jsontree.Step, stored *jsontree.Value) {
		next := Entry{Path: at.Path.Child(step), address: append(slices.Clip(at.address), stored)}
		d.diff(next, lossy.Child(step), want.Child(step), node.Child(step))
	}
	switch {
	case jsontree.Equal(lossy, want):
		return
	case lossy.Kind() == jsontree.Object && (want.Kind() == jsontree.Object || want == nil):
		// An object is removed field by field, so that one added to it later stays.
		for _, name := range jsontree.Names(want, lossy) {
			if !jsontree.Equal(lossy.Get(name), want.Get(name)) {
				child(jsontree.Key(name), jsontree.NewString(name))
			}
		}
		if want != nil {
			return
		}
	case sameItems(lossy, want):
		for i, selector := range selectors(lossy, node) {
			child(jsontree.Index(i), selector)
		}
		return
	}
	at.Value = want
	d.entries = append(d.entries, at)
}

// sameItems reports whether two lists hold the same objects in the same order, whatever else differs.
func sameItems(a, b *jsontree.Value) bool {
	return a.Kind() == jsontree.Array && b.Kind() == jsontree.Array &&
		slices.EqualFunc(a.Items(), b.Items(), func(a, b *jsontree.Value) bool {
			return a.Kind() == jsontree.Object && b.Kind() == jsontree.Object && jsontree.Equal(a.Get("name"), b.Get("name"))
		})
}

// Apply returns an object with each entry's value at its path, or without the field where an entry has no value.
func Apply(obj *jsontree.Value, entries []Entry) *jsontree.Value { return apply(obj, entries, 0) }

// apply makes the entries' changes to v, which lies depth steps into their paths.
func apply(v *jsontree.Value, entries []Entry, depth int) *jsontree.Value {
	if len(entries) == 0 {
		return v
	}
	remove := false
	below := map[jsontree.Step][]Entry{}
	var steps []jsontree.Step
	for _, e := range entries {
		switch {
		case len(e.Path) > depth:
			if below[e.Path[depth]] == nil {
				steps = append(steps, e.Path[depth])
			}
			below[e.Path[depth]] = append(below[e.Path[depth]], e)
		case e.Value == nil:
			remove = true
		default:
			return e.Value
		}
	}

	var added []jsontree.Member
	for _, step := range steps {
		if v.Child(step) == nil {
			if value := apply(nil, below[step], depth+1); value != nil {
				added = append(added, jsontree.Member{Name: step.Name, Value: value})
			}
		}
	}
	v = v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		return apply(child, below[step], depth+1)
	})
	if len(added) > 0 {
		v = jsontree.NewObject(slices.Concat(v.Members(), added)...)
	}
	if remove && len(v.Members()) == 0 {
		return nil
	}
	return v
}
