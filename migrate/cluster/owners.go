package cluster

import (
	"context"
	"fmt"
	"path"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// move returns what takes the object's managedFields to a version.
func (a *attempt) move(ctx context.Context, version string) ownership.Move {
	return ownership.Move{
		APIVersion: a.crd.Spec.Group + "/" + version, Shape: a.crd.shape(version),
		Forms: func(apiVersion string) (from, to *jsontree.Value, err error) {
			return a.forms(ctx, apiVersion, version)
		},
		Convert: func(obj *jsontree.Value) *jsontree.Value {
			out, _ := a.convert(obj.Set(jsontree.Keys("metadata", "annotations"), nil), version) // nil says that it is not known
			return out
		},
		Always: len(a.kind.Convertible) > 0, // then the forms cost no request
		Kept:   a.keptOwners,
	}
}

// planOwnership returns the object's new managedFields, or nil if they stay.
func (a *attempt) planOwnership(ctx context.Context) (*jsontree.Value, error) {
	move := a.move(ctx, a.storage)
	managed, dropped, err := move.Apply(managedFields(a.object))
	if err != nil {
		return nil, err
	}
	if !a.usesFieldChecker() { // otherwise the plan has already reported these fields
		for _, d := range dropped {
			a.add(d.Finding(a.storage))
		}
	}
	if a.checker == nil { // an upgrade converts the annotation
		var warnings []finding.Finding
		warnings, err = move.CheckLastApplied(a.object)
		a.add(warnings...)
	}
	return managed, err
}

// forms returns the object in an entry's version, or nil if that is not to be had, and in another version.
func (a *attempt) forms(ctx context.Context, apiVersion, version string) (from, to *jsontree.Value, err error) {
	if from, to, err := ownership.Forms(a.convert, a.object, apiVersion, version); err == nil {
		return from, to, nil
	}
	if old := path.Base(apiVersion); a.crd.Serves(old) {
		if from, err = a.in(ctx, old); err != nil && !isUnconvertible(err) {
			return nil, nil, err
		}
	}
	to, err = a.in(ctx, version)
	return from, to, err
}

func managedFields(obj *jsontree.Value) *jsontree.Value { return metadata(obj, "managedFields") }

func managedFieldsPath() jsontree.Path { return jsontree.Keys("metadata", "managedFields") }

func (a *attempt) convert(obj *jsontree.Value, version string) (*jsontree.Value, error) {
	out, _, err := a.kind.Convert(obj, path.Base(version), converter.Cached)
	return out, err
}

// unservedFields reports the fields that a manager owns in a version which is not served, and that the storage
// version lacks. With no webhook the object may still be stored with them, though no request can show it.
func (a *attempt) unservedFields() (findings []finding.Finding) {
	if a.crd.HasWebhook() {
		return nil
	}
	for _, entry := range managedFields(a.object).Items() {
		version := path.Base(entry.Get("apiVersion").Text())
		if a.crd.Version(version) == nil || a.crd.Serves(version) {
			continue
		}
		for _, field := range ownership.Unknown(entry.Get("fieldsV1").With("f:status", nil), a.shape) {
			findings = append(findings, finding.Finding{
				Severity: finding.Error, Code: finding.HiddenField, Field: field.String(),
				Message: fmt.Sprintf("the field manager %q set %s in %s, which is not served; %s has no such field, so a write would erase it", entry.Get("manager").Text(), field, version, a.storage),
				Hint:    "serve " + version + " again to see the field",
			})
		}
	}
	return findings
}
