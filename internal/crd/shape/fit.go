package shape

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Misfit is a value that a schema cannot hold.
type Misfit struct {
	Path    jsontree.Path
	Value   *jsontree.Value
	Unknown bool // the schema lacks the field; otherwise the type is wrong
}

// Fit returns v without unknown fields, wrongly typed values and forbidden
// nulls, and lists what it removed. A list with a wrongly typed item goes as a
// whole, since the rest of it, such as a command line, could mean something else.
// The result is nil if v itself does not fit.
func (n *Node) Fit(v *jsontree.Value) (*jsontree.Value, []Misfit) { return n.Refit(v, nil) }

// Refit is [Node.Fit] for a value that shares parts with an earlier result of Fit on n. It does not look at those again.
func (n *Node) Refit(v, fitted *jsontree.Value) (*jsontree.Value, []Misfit) {
	f := fitter{path: make(jsontree.Path, 0, 8)}
	return f.fit(n, v, fitted), f.misfits
}

// fitter is one walk of a value. path is that of the part that it is at.
type fitter struct {
	path    jsontree.Path
	misfits []Misfit
}

func (f *fitter) fit(n *Node, v, fitted *jsontree.Value) *jsontree.Value {
	if !n.Admits(v) {
		f.misfits = append(f.misfits, Misfit{Path: slices.Clone(f.path), Value: v, Unknown: n == nil})
		return nil
	}
	describesChildren := n.Properties != nil || n.Values != nil || n.Items != nil
	if n.Open && !describesChildren {
		return v
	}
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		before := fitted.Child(step)
		holdsAnything := n.resource && kube.IsResourceField(step.Name)
		if child == before || holdsAnything {
			return child
		}
		f.path = append(f.path, step)
		child = f.fit(n.Child(step), child, before)
		f.path = f.path[:len(f.path)-1]
		return child
	})
}

// Admits reports whether v has the type that n asks for. It looks at a list's
// items, but not at an object's fields.
func (n *Node) Admits(v *jsontree.Value) bool {
	switch {
	case n == nil:
		return false
	case v.Kind() == jsontree.Null:
		return n.Nullable
	}
	switch n.Type {
	case "object":
		return v.Kind() == jsontree.Object
	case "array":
		return v.Kind() == jsontree.Array && !slices.ContainsFunc(v.Items(), func(item *jsontree.Value) bool {
			return item.Kind() != jsontree.Null && n.Items != nil && !n.Items.Admits(item)
		})
	case "string":
		return v.Kind() == jsontree.String
	case "boolean":
		return v.Kind() == jsontree.Bool
	case "number":
		return v.Kind() == jsontree.Number
	case "integer", "int-or-string":
		_, whole := v.Int()
		return whole || (n.Type == "int-or-string" && v.Kind() == jsontree.String)
	}
	return true
}

// PruneUnknown is the API server's own pruning. It is [Node.Fit], but keeps values of the wrong type, and every list item.
func (n *Node) PruneUnknown(v *jsontree.Value) (*jsontree.Value, []Misfit) {
	_, misfits := n.Fit(v)
	misfits = slices.DeleteFunc(misfits, func(m Misfit) bool {
		hasWrongType := !m.Unknown && m.Value.Kind() != jsontree.Null
		isField := len(m.Path) > 0 && m.Path.Last().IsKey()
		return hasWrongType || !isField
	})
	for _, m := range misfits {
		v = v.Set(m.Path, nil)
	}
	return v, misfits
}
