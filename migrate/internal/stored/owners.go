package stored

import (
	"fmt"

	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

func managedFieldsPath() jsontree.Path { return jsontree.Keys("metadata", "managedFields") }

// moveOwners returns the managedFields for out, which is input in the new version.
func (m *move) moveOwners(managed, input, out *jsontree.Value) (*jsontree.Value, error) {
	owners := ownership.Move{
		APIVersion: m.kind.APIVersion(m.to), Shape: m.target, Always: len(m.kind.Convertible) > 0, Kept: m.keptOwners,
		Forms: func(apiVersion string) (_, _ *jsontree.Value, _ error) {
			return m.forms(input, out, m.kind.VersionName(apiVersion))
		},
		Convert: func(obj *jsontree.Value) *jsontree.Value {
			converted, _ := m.convert(obj.Set(jsontree.Keys("metadata", "annotations"), nil), m.to) // nil says that it is not known
			return converted
		},
	}
	moved, dropped, err := owners.Apply(managed)
	if err != nil {
		return nil, err
	}
	for _, d := range dropped {
		m.findings = append(m.findings, kube.Resolve(input, d.Finding(m.to))...)
	}
	if m.checksLastApplied {
		warnings, _ := owners.CheckLastApplied(input) // with no way to convert the annotation, there is nothing to say of it
		m.findings = append(m.findings, kube.Resolve(input, warnings...)...)
	}
	if moved == nil {
		return managed, nil
	}
	if !hasSchema(m.kind, m.to) {
		moved = withoutRemovedFields(moved, input, out)
	}
	return asStored(moved), nil
}

// asStored returns nil for a list of managedFields that tells a server to clear them.
func asStored(entries *jsontree.Value) *jsontree.Value {
	if len(entries.Items()) == 0 || len(entries.Items()[0].Members()) == 0 {
		return nil
	}
	return entries
}

// withoutRemovedFields removes the fields that the conversion dropped from managedFields, when there is no schema to prune by.
func withoutRemovedFields(entries, before, after *jsontree.Value) *jsontree.Value {
	for _, l := range loss.All(kube.Body(before), after) {
		if after.At(l.Path) != nil || !l.Path.Last().IsKey() {
			continue
		}
		pattern := jsontree.Path{jsontree.Any(), jsontree.Key("fieldsV1")}
		for _, step := range l.Path {
			if step.IsKey() {
				pattern = pattern.Child(jsontree.Key("f:" + step.Name))
			} else {
				pattern = pattern.Child(jsontree.Any())
			}
		}
		entries = entries.Update(pattern, func(*jsontree.Value) *jsontree.Value { return nil })
	}
	return entries
}

// forms returns the object in a field manager's version, or nil if that is unknown, and in the new version.
func (m *move) forms(input, out *jsontree.Value, version string) (from, to *jsontree.Value, err error) {
	_, bare := remainder.Take(input)
	switch {
	case version == m.from && bare == input:
		return input, out, nil
	case m.kind.Converts(m.from, version) && m.kind.Converts(version, m.to):
		from, to, err = ownership.Forms(m.convert, input, version, m.to)
		if err != nil && m.kind.Schemaless { // a pack need not be able to convert backwards
			return nil, out, nil //nolint:nilerr // the fields are then followed by the schema alone
		}
		return from, to, err
	case m.kind.HasWebhook() && hasSchema(m.kind, version):
		return nil, nil, fmt.Errorf("the object's managedFields use %s, and no converter to %s is available", version, m.to)
	}
	return nil, out, nil
}
