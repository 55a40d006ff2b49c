package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// This file tells from a patch alone, without its objects, whether it is written for an old version.

// isWrittenForOld reports whether a step's selector or patch suits only the old version of a move.
func (st *step) isWrittenForOld(m *reference.Move) bool {
	losesObjects := st.selector.Loses(m) && !st.selector.IsBroad()
	return losesObjects || st.movedField(m) != nil || st.leftover(m) != ""
}

// write is a value that a patch puts at a path. It is null for an operation that has none.
type write struct {
	at    jsontree.Path
	value *jsontree.Value
}

func writesOf(p *jsontree.Value) (writes []write) {
	if p.Kind() != jsontree.Array {
		return []write{{nil, p}}
	}
	for _, operation := range p.Items() {
		value := operation.Get("value")
		if value == nil {
			value = jsontree.NewNull()
		}
		writes = append(writes, write{patch.ParsePointer(operation.Get("path").Text()), value})
	}
	return writes
}

// alone returns an object that has only the written value.
func (w write) alone() *jsontree.Value {
	value := w.value
	for _, step := range slices.Backward(w.at) {
		if step.IsKey() {
			value = jsontree.NewObject().With(step.Name, value)
		} else {
			value = jsontree.NewArray(value)
		}
	}
	return value
}

// movedField returns a field that the step's patch sets and that has another place in the new version of a move, or nil.
func (st *step) movedField(m *reference.Move) (field jsontree.Path) {
	if st.patch.value == nil || !m.Possible() || st.selector.IsBroad() {
		return nil
	}
	isOld := func(path jsontree.Path) bool {
		moves := func(t converter.Dependency) bool { return t.Action == converter.Moves && path.HasPrefix(t.Field) }
		// A name may be old in one version and new in the other.
		return slices.ContainsFunc(m.Dependencies(), moves) && slices.Equal(m.Kind.MovedPath(path, m.Goal.Version, m.From), path)
	}
	for _, w := range writesOf(st.patch.value) {
		w.value.Walk(func(inner jsontree.Path, v *jsontree.Value) bool {
			if path := w.at.Child(inner...); field == nil && len(v.Members())+len(v.Items()) == 0 && isOld(path) {
				field = path
			}
			return field == nil
		})
	}
	return field
}

func (st *step) leftover(m *reference.Move) string {
	if st.selector.IsBroad() {
		return ""
	}
	return Leftover(st.patch.value, m)
}

// Leftover describes, in a clause, a field or value of a patch that would leave an object half-migrated in the new version of a move.
// It returns "" if there is none.
func Leftover(p *jsontree.Value, m *reference.Move) string {
	if p == nil || !m.Possible() {
		return ""
	}
	for _, w := range writesOf(p) {
		obj := w.alone()
		if obj.Kind() != jsontree.Object {
			continue
		}
		obj = obj.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String())).With("kind", jsontree.NewString(m.Kind.Kind))
		for _, f := range m.Goal.Leftovers(obj) {
			value := obj.At(f.Path)
			// A merge patch may delete a field that is not there. A JSON patch fails on one.
			isDeletion := p.Kind() != jsontree.Array && value.Kind() == jsontree.Null
			isFilledLater := f.Code == finding.InvalidValue && placeholder.MatchString(value.Text())
			if !isDeletion && !isFilledLater {
				return strings.Replace(f.Message, f.Path.String(), f.Path.Pattern(), 1) // the indexes are not the patch's
			}
		}
	}
	return ""
}

// placeholder is the start of what a shell, Flux or a template fills in.
var placeholder = regexp.MustCompile(`\$[\w{(]|\{\{`)
