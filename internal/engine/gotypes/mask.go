package gotypes

import "github.com/crdshift/crdshift/internal/jsontree"

// mask is the fields that a converter declared. A nil mask covers everything below it.
type mask struct {
	named map[string]*mask
	// others is for every item, and every field that is not named, if hasOthers is set.
	others    *mask
	hasOthers bool
}

func newMask(fields []jsontree.Path) *mask {
	if len(fields) == 0 {
		return nil
	}
	return maskOf(append([]jsontree.Path{jsontree.Keys("apiVersion"), jsontree.Keys("kind")}, fields...))
}

func maskOf(patterns []jsontree.Path) *mask {
	below := map[jsontree.Step][]jsontree.Path{}
	for _, p := range patterns {
		if len(p) == 0 {
			return nil
		}
		below[p[0]] = append(below[p[0]], p[1:])
	}
	m := &mask{named: map[string]*mask{}}
	for step, rest := range below {
		child := maskOf(append(rest, below[jsontree.Any()]...))
		if step.IsKey() {
			m.named[step.Name] = child
		} else {
			m.others, m.hasOthers = child, true
		}
	}
	return m
}

func (m *mask) child(step jsontree.Step) (*mask, bool) {
	if child, ok := m.named[step.Name]; ok && step.IsKey() {
		return child, true
	}
	return m.others, m.hasOthers
}

// covers reports whether the mask covers the whole of a field.
func (m *mask) covers(path jsontree.Path) bool {
	for _, step := range path {
		if m == nil {
			break
		}
		var ok bool
		if m, ok = m.child(step); !ok {
			return false
		}
	}
	return m == nil
}

// project returns the part of v that the mask covers.
func (m *mask) project(v *jsontree.Value) *jsontree.Value {
	if m == nil {
		return v
	}
	return v.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		if child, ok := m.child(step); ok {
			return child.project(value)
		}
		return nil
	})
}

// keepAncestors puts back, empty, each object above a declared field that base
// has and out lacks. The converter saw only part of it, so cannot remove it all.
func (m *mask) keepAncestors(base, out *jsontree.Value) *jsontree.Value {
	if m == nil || !base.IsCollection() {
		return out
	}
	if base.Kind() == jsontree.Array {
		return out.Map(func(step jsontree.Step, item *jsontree.Value) *jsontree.Value {
			if !step.IsKey() {
				child, _ := m.child(step)
				return child.keepAncestors(base.Child(step), item)
			}
			return item
		})
	}
	if out.Kind() == jsontree.Absent || out.Kind() == jsontree.Null {
		out = jsontree.NewObject()
	}
	for _, member := range base.Members() {
		if child, _ := m.child(jsontree.Key(member.Name)); child != nil && out.Kind() == jsontree.Object {
			out = out.With(member.Name, child.keepAncestors(member.Value, out.Get(member.Name)))
		}
	}
	return out
}
