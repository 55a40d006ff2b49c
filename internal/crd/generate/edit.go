package generate

import (
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Edit returns obj with one field outside metadata set or removed, or one list reordered. It still fits the schema.
func (g *Generator) Edit(schema *shape.Node, obj *jsontree.Value) *jsontree.Value {
	path := g.Place(obj)
	node := schema.At(path)
	v := obj.At(path)
	switch choice := g.IntN(4); {
	case node == nil, choice == 0 && len(path) > 0: // a field that the schema lacks can only go
		return obj.Set(path, nil)
	case choice <= 2 && v.Kind() == jsontree.Array:
		items := append(slices.Clone(v.Items()), g.Value(node.Child(jsontree.Index(0)), len(path)+1))
		g.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		return obj.Set(path, jsontree.NewArray(items[g.IntN(2):]...))
	case v.Kind() == jsontree.Object && (choice <= 2 || len(path) == 0):
		names := slices.Sorted(maps.Keys(node.Properties))
		if len(names) == 0 {
			names = g.Words
		}
		path = path.Child(jsontree.Key(Pick(g, names...)))
	}
	if node = schema.At(path); node == nil || kube.IsResourceField(path[0].Name) {
		return obj
	}
	return obj.Set(path, g.Value(node, len(path)))
}

// Place returns the path of some value of obj outside its type and metadata, or of obj itself.
func (g *Generator) Place(obj *jsontree.Value) (path jsontree.Path) {
	for v := obj; g.IntN(10) > 0; v = v.Child(path.Last()) {
		var steps []jsontree.Step
		for _, m := range v.Members() {
			if len(path) > 0 || !kube.IsResourceField(m.Name) {
				// A collection is as likely as its size, so that every value has a fair chance.
				steps = append(steps, slices.Repeat([]jsontree.Step{jsontree.Key(m.Name)}, 1+len(m.Value.Members())/4)...)
			}
		}
		for i := range v.Items() {
			steps = append(steps, jsontree.Index(i))
		}
		if len(steps) == 0 {
			break
		}
		path = path.Child(Pick(g, steps...))
	}
	return path
}

// Edits makes a few edits, some of them to the given fields.
func (g *Generator) Edits(schema *shape.Node, obj *jsontree.Value, fields []jsontree.Path) *jsontree.Value {
	fields = slices.DeleteFunc(slices.Clone(fields), func(p jsontree.Path) bool { return kube.IsResourceField(p[0].Name) || schema.At(p) == nil })
	for range 1 + g.IntN(3) {
		if len(fields) == 0 || g.IntN(2) == 0 {
			obj = g.Edit(schema, obj)
		} else if path := Pick(g, fields...); obj.At(path) != nil && g.IntN(3) == 0 {
			obj = obj.Set(path, nil)
		} else if obj.At(path.Parent()).Kind() == jsontree.Object {
			obj = obj.Set(path, g.Value(schema.At(path), len(path)))
		}
	}
	return obj
}

// Spoil puts junk into an object: in place of its values, or under the given names.
func (g *Generator) Spoil(obj *jsontree.Value, names ...string) *jsontree.Value {
	for range 1 + g.IntN(3) {
		path := g.Place(obj)
		if obj.At(path).Kind() == jsontree.Object && (len(path) == 0 || g.IntN(2) == 0) {
			path = path.Child(jsontree.Key(Pick(g, names...)))
		}
		obj = obj.Set(path, g.Junk())
	}
	return obj
}

// Forge gives an object those of another's annotations that hold JSON, in part overwritten with junk.
func (g *Generator) Forge(victim, donor *jsontree.Value) *jsontree.Value {
	for _, m := range donor.Get("metadata").Get("annotations").Members() {
		doc, err := jsontree.Parse([]byte(m.Value.Text()))
		if err != nil {
			continue
		}
		if path := g.Place(doc); len(path) > 0 {
			doc = doc.Set(path, Pick(g, g.Junk(), jsontree.NewString("metadata"), literal(`["metadata","name"]`)))
		}
		victim = victim.Set(jsontree.Keys("metadata", "annotations", m.Name), jsontree.NewString(doc.String()))
	}
	return victim
}

// Graft returns obj with one field as another object of its version has it, or without the field if that lacks it.
// Unlike [Generator.Edit], it brings in no value that neither has. The field is one of those given, if there are any.
func (g *Generator) Graft(obj, donor *jsontree.Value, fields []jsontree.Path) *jsontree.Value {
	path := g.Place(Pick(g, obj, donor))
	if len(fields) > 0 {
		path = Pick(g, fields...)
	}
	for len(path) > 1 && obj.At(path.Parent()) == nil {
		path = path.Parent()
	}
	if len(path) == 0 || kube.IsResourceField(path[0].Name) {
		return obj
	}
	return obj.Set(path, donor.At(path))
}

// CutDown removes a few fields, required or not, as server-side apply does before it converts an object.
func (g *Generator) CutDown(obj *jsontree.Value) *jsontree.Value {
	for range 1 + g.IntN(3) {
		if path := g.Place(obj); len(path) > 0 {
			obj = obj.Set(path[:1+g.IntN(len(path))], nil)
		}
	}
	return obj
}

// Repeat returns obj with one list's item given twice, or obj itself if it has no items.
func (g *Generator) Repeat(obj *jsontree.Value) *jsontree.Value {
	var lists []jsontree.Path
	kube.Body(obj).Walk(func(at jsontree.Path, v *jsontree.Value) bool {
		if len(v.Items()) > 0 {
			lists = append(lists, at)
		}
		return true
	})
	if len(lists) == 0 {
		return obj
	}
	path := Pick(g, lists...)
	items := obj.At(path).Items()
	return obj.Set(path, jsontree.NewArray(append(slices.Clip(items), Pick(g, items...))...))
}
