package crd

import (
	"errors"
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Version is one entry of a CRD's spec.versions.
type Version struct {
	// CRD is the one that the entry is written in.
	CRD     *CRD
	Name    string
	Served  bool
	Storage bool
	// Deprecated versions may have a DeprecationWarning of their own.
	Deprecated         bool
	DeprecationWarning string
	// HasStatus says that status is a subresource.
	HasStatus bool

	// Each form of the schema is made on first use. An error names the CRD and the version.

	// Definition returns the whole entry, which the caller must not change.
	Definition func() (*apiextensionsv1.CustomResourceDefinitionVersion, error)
	Shape      func() (*shape.Node, error)
	Validator  func() (*strict.Validator, error)

	entry *jsontree.Value
	index int
}

func newVersion(c *CRD, entry *jsontree.Value) (*Version, error) {
	v := &Version{
		CRD:                c,
		Name:               entry.Get("name").Text(),
		Served:             entry.Get("served").IsTrue(),
		Storage:            entry.Get("storage").IsTrue(),
		Deprecated:         entry.Get("deprecated").IsTrue(),
		DeprecationWarning: entry.Get("deprecationWarning").Text(),
		HasStatus:          entry.Get("subresources").Get("status").Kind() == jsontree.Object,
		entry:              entry,
		index:              len(c.Versions),
	}
	if entry.Get("schema") == nil {
		if !c.Spec.PreserveUnknownFields {
			return nil, fmt.Errorf("%s: version %q has no schema; only %s CRDs can be used", c.Name, v.Name, apiextensionsv1.SchemeGroupVersion)
		}
		v.entry = entry.Set(jsontree.Keys("schema", "openAPIV3Schema", "type"), jsontree.NewString("object"))
	}
	v.Definition = sync.OnceValues(v.decode)
	v.Shape = sync.OnceValues(v.compileShape)
	v.Validator = sync.OnceValues(v.compileValidator)
	return v, nil
}

func (v *Version) decode() (*apiextensionsv1.CustomResourceDefinitionVersion, error) {
	definition := &apiextensionsv1.CustomResourceDefinitionVersion{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(v.entry.Append(nil), definition); err != nil {
		return nil, v.describe(err)
	}
	if definition.Schema == nil || definition.Schema.OpenAPIV3Schema == nil {
		return nil, v.describe(errors.New("schema.openAPIV3Schema is missing"))
	}
	if v.CRD.Spec.PreserveUnknownFields {
		keepUnknown(definition.Schema.OpenAPIV3Schema)
	}
	return definition, nil
}

func (v *Version) compileShape() (*shape.Node, error) {
	definition, err := v.Definition()
	if err != nil {
		return nil, err
	}
	return shape.New(definition.Schema.OpenAPIV3Schema), nil
}

func (v *Version) compileValidator() (*strict.Validator, error) {
	definition, err := v.Definition()
	if err != nil {
		return nil, err
	}
	validator, err := strict.New(v.CRD.Spec.Scope, definition)
	if err != nil {
		return nil, v.describe(err)
	}
	return validator, nil
}

func (v *Version) describe(err error) error {
	return fmt.Errorf("the CRD %s, version %s: %w", v.CRD.Name, v.Name, err)
}

// Equal reports whether two CRDs say the same of a version, however they spell it and whichever version they store.
func (v *Version) Equal(other *Version) bool {
	if jsontree.Equal(v.entry, other.entry) {
		return true
	}
	// The schemas are still text, which may differ only in layout.
	ours, _ := jsontree.Parse(v.entry.Append(nil))
	theirs, _ := jsontree.Parse(other.entry.Append(nil))
	return jsontree.Equal(ours.With("storage", nil), theirs.With("storage", nil))
}

// Place puts a finding at a field of the version's entry, such as served, in the CRD's file.
func (v *Version) Place(f *finding.Finding, field string) {
	v.CRD.Place(f, fmt.Sprintf("spec.versions[%d].%s", v.index, field))
}

// Place puts a finding at a field of the CRD, such as spec.scope, in its file.
func (c *CRD) Place(f *finding.Finding, field string) {
	f.File = c.File.Name
	if c.File.Locate != nil {
		f.Line, f.Column, f.Source = c.File.Locate(field)
	}
}

// SameSchema reports whether two versions have the same schema, however they spell it.
func (v *Version) SameSchema(other *Version) bool {
	ours := v.entry.Get("schema")
	theirs := other.entry.Get("schema")
	return v.CRD.Spec.PreserveUnknownFields == other.CRD.Spec.PreserveUnknownFields && (jsontree.Equal(ours, theirs) || jsontree.Equal(ours.Parsed(), theirs.Parsed()))
}
