package ownership

import (
	"fmt"
	"path"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// LastAppliedPath leads to the annotation in which client-side apply keeps the manifest that it last sent.
func LastAppliedPath() jsontree.Path {
	return jsontree.Keys("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
}

// LastApplied returns that manifest, or nil.
func LastApplied(obj *jsontree.Value) *jsontree.Value {
	text := obj.At(LastAppliedPath()).Text()
	if text == "" {
		return nil
	}
	applied, _ := jsontree.Parse([]byte(text))
	return applied
}

// CheckLastApplied warns if kubectl's last-applied annotation on obj is in another
// version, and has a field that moved or is gone in the new one. The warning names no object.
//
// Client-side apply removes a field only if the annotation has it at the same path.
// So if the first apply in the new version omits a field that moved, the field stays.
func (m Move) CheckLastApplied(obj *jsontree.Value) ([]finding.Finding, error) {
	applied := LastApplied(obj)
	old := applied.Get("apiVersion").Text()
	if old == m.APIVersion || path.Dir(old) != path.Dir(m.APIVersion) || old == "" {
		return nil, nil
	}
	from, to, err := m.Forms(old)
	if err != nil {
		return nil, err
	}
	fields := m.translator(from, to).displaced(nil, kube.Body(applied))
	if len(fields) == 0 {
		return nil, nil
	}
	version := path.Base(m.APIVersion)
	return []finding.Finding{{
		Severity: finding.Warning, Code: finding.OldOwner, Field: fields[0],
		Message: fmt.Sprintf("kubectl's last-applied annotation is in %s, and has fields that moved or are gone in %s: %s; an apply in %[2]s that omits one will not remove it",
			path.Base(old), version, strings.Join(fields, ", ")),
		Hint: "convert its manifest to " + version + ", and kubectl apply that once, otherwise unchanged, before removing a field",
	}}, nil
}

// displaced returns the fields of applied whose values are not, or not wholly, at the same
// path in the new version. It does not look inside lists, which kubectl replaces whole.
func (t *translator) displaced(at jsontree.Path, applied *jsontree.Value) (fields []string) {
	for _, m := range applied.Members() {
		field := at.Child(jsontree.Key(m.Name))
		was := t.from.At(field)
		now := t.to.At(field)
		switch {
		case m.Value.Kind() == jsontree.Null:
		case t.schema.At(field) == nil, was != nil && now == nil, len(t.derivedFrom(field)) > 0,
			was != nil && was.Kind() != jsontree.Object && now.Kind() == jsontree.Object:
			fields = append(fields, field.String())
		case now == nil || now.Kind() == jsontree.Object:
			fields = append(fields, t.displaced(field, m.Value)...)
		}
	}
	return fields
}
