package find

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// strandedBody names a field that writes to a reference's object in the reference's version, and that is not converted with it.
// It returns "" if there is none, or if what the field writes is the same in the new version.
func (d *Document) strandedBody(path jsontree.Path, v *jsontree.Value, m *reference.Move) string {
	if len(m.Dependencies()) == 0 {
		return ""
	}
	for _, field := range definitionFields() {
		if body := v.Get(field); body != nil && body.Kind() != jsontree.Object && !hasOwnType(body) {
			return field
		}
	}
	if d.patchMayChange(v.Get("patch"), m) {
		return "patch"
	}
	if isKyvernoTarget := len(path) > 1 && path.Parent().Last().Name == "targets"; isKyvernoTarget {
		for _, field := range []string{"patchStrategicMerge", "patchesJson6902"} {
			if d.patchMayChange(d.Root.At(path.Parent().Parent()).Get(field), m) {
				return field
			}
		}
	}
	return ""
}

var ownAPIVersion = regexp.MustCompile(`(?m)^apiVersion:`)

// hasOwnType reports whether a string or a list holds manifests with their own apiVersion, which are sites themselves.
func hasOwnType(body *jsontree.Value) bool {
	if body.Kind() == jsontree.Array {
		return !slices.ContainsFunc(body.Items(), func(item *jsontree.Value) bool { return item.Get("apiVersion") == nil })
	}
	return ownAPIVersion.MatchString(body.Text())
}

// patchMayChange reports whether a patch of any form may write a field that a move changes.
func (d *Document) patchMayChange(body *jsontree.Value, m *reference.Move) bool {
	isFilledLater := func(text string) bool { return innerPlaceholder.MatchString(text) || d.Template.In(text) }
	pointerChanges := func(pointer *jsontree.Value) bool {
		if pointer == nil {
			return false
		}
		path := patch.ParsePointer(pointer.Text())
		moved, keepsValue := patch.Base{Kind: m.Kind, From: m.From, To: m.Goal.Version}.ConvertPath(path)
		return !keepsValue || !slices.Equal(moved, path) || isFilledLater(pointer.Text())
	}
	switch {
	case body == nil:
		return false
	case body.Kind() == jsontree.Array:
		return slices.ContainsFunc(body.Items(), func(operation *jsontree.Value) bool {
			return operation.Get("path") == nil || pointerChanges(operation.Get("path")) || pointerChanges(operation.Get("from"))
		})
	}
	return isFilledLater(body.Text()) || namesChangedField(body.String(), m)
}

// namesChangedField reports whether a text has the name of a field that a move changes, or gives a default.
func namesChangedField(text string, m *reference.Move) bool {
	return slices.ContainsFunc(m.Dependencies(), func(t converter.Dependency) bool {
		if t.Action == converter.Rejects || t.Action == converter.Requires {
			return false
		}
		for _, step := range slices.Backward(t.Field) {
			if step.IsKey() {
				return strings.Contains(text, step.Name)
			}
		}
		return true // the move depends on the whole object
	})
}
