package reference

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Reference is a value that names an old version.
type Reference struct {
	*Move
	// Field leads from the value to the string that has the version.
	Field jsontree.Path
	// Converted is the value with the new version.
	Converted *jsontree.Value
}

// In returns the reference that a value is, or nil. The value is at a path in parent's document. One
// that stands in a list beside the same in the new version is none: the list has both on purpose.
func (ms *Moves) In(v, parent *jsontree.Value, path jsontree.Path) *Reference {
	var r *Reference
	if v.Kind() == jsontree.Object {
		r = ms.inMap(v)
	} else if len(path) > 1 && path.Parent().Last().Name == "kinds" {
		r = ms.inKinds(v.Text())
	}
	if r == nil || !r.Possible() || slices.ContainsFunc(parent.Items(), func(item *jsontree.Value) bool { return jsontree.Equal(item, r.Converted) }) {
		return nil
	}
	return r
}

func (ms *Moves) inMap(v *jsontree.Value) *Reference {
	kind := v.Get("kind").Text()
	if kind == "" {
		return nil
	}
	for _, field := range []string{"apiVersion", "api_version"} { // the second is Ansible's
		if m := ms.From(v.Get(field).Text(), kind); m != nil {
			return &Reference{m, jsontree.Keys(field), v.With(field, jsontree.NewString(m.New().GroupVersion().String()))}
		}
	}
	for _, group := range []string{"group", "apiGroup"} {
		for _, version := range []string{"version", "apiVersion"} {
			if m := ms.From(v.Get(group).Text()+"/"+v.Get(version).Text(), kind); m != nil {
				return &Reference{m, jsontree.Keys(version), v.With(group, jsontree.NewString(m.New().Group)).With(version, jsontree.NewString(m.New().Version))}
			}
		}
	}
	return nil
}

// Beside reports whether a map has a group, version and kind that no move takes, although a
// group of the same project leaves that version, as core.example.org stands beside apps.example.org.
func (ms *Moves) Beside(v *jsontree.Value) bool {
	group := v.Get("group").Text()
	_, project, _ := strings.Cut(group, ".")
	if v.Get("kind") == nil || !strings.Contains(project, ".") || strings.HasSuffix(project, "k8s.io") || slices.Contains(ms.groups, group) {
		return false
	}
	return slices.ContainsFunc(ms.all, func(m *Move) bool {
		return m.From == v.Get("version").Text() && strings.HasSuffix(m.Kind.Group, "."+project) && strings.HasPrefix(m.Goal.Flag, "--to ")
	})
}

// inKinds reads GROUP/VERSION/Kind, which a subresource may follow.
func (ms *Moves) inKinds(text string) *Reference {
	parts := strings.Split(text, "/")
	if len(parts) < 3 {
		return nil
	}
	m := ms.From(parts[0]+"/"+parts[1], parts[2])
	if m == nil {
		return nil
	}
	return &Reference{Move: m, Converted: jsontree.NewString(m.New().GroupVersion().String() + "/" + strings.Join(parts[2:], "/"))}
}
