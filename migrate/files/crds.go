package files

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
)

// CRD is a CustomResourceDefinition found in a file.
type CRD struct {
	File string
	Line int
	JSON []byte

	locate func(field string) (line, column int, source string)
}

// Locate returns the position and the line's text of a field such as
// spec.versions[0].served or, if that is absent, of its nearest ancestor.
func (c CRD) Locate(field string) (line, column int, source string) {
	if c.locate == nil {
		return c.Line, 1, ""
	}
	return c.locate(field)
}

// CRDs returns the set's CustomResourceDefinitions. The error names each file
// that cannot be read, or that seems to hold one but does not parse; the CRDs
// of the other files come with it.
func (s *Set) CRDs() (crds []CRD, _ error) {
	var faults []error
	for _, f := range s.inputs.Files {
		// NUL is in UTF-16 that has no byte order mark.
		if !f.MayBeYAML() || (f.Size() > 0 && !f.Contains(crdKind, "\x00")) {
			continue
		}
		linesBefore := 0
		for part := range f.Parts() {
			if part.Err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", f.Name, input.Cause(part.Err)))
			}
			found, err := crdsIn(f.Name, part.Text, linesBefore)
			crds, faults = append(crds, found...), append(faults, err)
			linesBefore += manifest.CountLines(part.Text)
		}
	}
	return crds, errors.Join(faults...)
}

const crdKind = "CustomResourceDefinition"

// crdsIn reads a part of a file, which follows some lines.
func crdsIn(file, text string, linesBefore int) (crds []CRD, _ error) {
	var faults []error
	lines := manifest.NewLines(text)
	for _, doc := range manifest.Split(text) {
		value, fault := doc.Value()
		if fault != nil {
			line, column := lines.Position(doc.Offset + fault.Offset)
			faults = append(faults, fmt.Errorf("%s:%d:%d: %s", file, linesBefore+line, column, strings.TrimSuffix(fault.Message+"; "+fault.Hint, "; ")))
			continue
		}
		line, _ := lines.Position(doc.Offset + manifest.SkipBlank(doc.Text, 0))
		// The parsed document is many times the size of its text, and is seldom needed again.
		source, offset, isJSON := doc.Text, doc.Offset, doc.JSON
		parsed := sync.OnceValue(func() *manifest.Document { return &manifest.Document{Text: source, JSON: isJSON} })
		kube.MapObjects(nil, value, func(at jsontree.Path, obj *jsontree.Value) *jsontree.Value {
			isPatch := obj.Get("spec").Get("group") == nil && obj.Get("spec").Get("names") == nil
			if gvk := kube.Type(obj); gvk.Group != "apiextensions.k8s.io" || gvk.Kind != crdKind || isPatch {
				return obj
			}
			crds = append(crds, CRD{File: file, Line: linesBefore + line, JSON: obj.Append(nil), locate: func(field string) (int, int, string) {
				value, _ := parsed().Value()
				path, _ := value.At(at).Resolve(field)
				line, column := lines.Position(offset + parsed().Locate(at.Child(path...)))
				return linesBefore + line, column, lines.Line(line)
			}})
			return obj
		})
	}
	return crds, errors.Join(faults...)
}
