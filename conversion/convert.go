package conversion

import (
	"fmt"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

var (
	// ErrOverflow is returned when what a version cannot hold is too large for the annotations.
	ErrOverflow = engine.ErrOverflow
	// ErrIncomplete is returned for an object with [IncompleteLabel] on its way to the storage version.
	ErrIncomplete = engine.ErrIncomplete
)

// Convert returns a JSON object in another version, as a conversion webhook
// must: it holds only what the target's schema allows, with the rest in the
// remainder annotations. The version is like v1 or example.org/v1; "" means the
// newest. Partial and wrongly typed objects convert too.
//
// If the remainder is too large, Convert fails with [ErrOverflow], unless it
// knows that the target is not the storage version. Then it leaves the
// remainder out and sets [IncompleteLabel], so that lists keep working.
func (r *Registry) Convert(object []byte, version string) ([]byte, error) {
	obj, k, err := r.parse(object)
	if err != nil {
		return nil, err
	}
	out, _, err := k.Convert(obj, catalog.VersionName(k, version), converter.Uncached)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kube.Identify(obj), err)
	}
	return out.Append(make([]byte, 0, len(object)+512)), nil
}

// parse reads an object and finds its kind.
func (r *Registry) parse(object []byte) (*jsontree.Value, *engine.Kind, error) {
	obj, err := jsontree.ParseExcept(object, jsontree.Keys("metadata", "managedFields"))
	if err != nil {
		return nil, nil, fmt.Errorf("the object is not JSON: %w", err)
	}
	k, err := r.catalog().Kind(kube.Type(obj).GroupKind())
	return obj, k, err
}

// Loss says what [Registry.ConvertManifest] does about a field that has no
// place in the target version, or that would come alive there.
type Loss int

const (
	// RefuseLoss reports an error and does not convert.
	RefuseLoss = Loss(engine.RefuseLoss)
	// StashLoss keeps the field in the remainder annotations.
	StashLoss = Loss(engine.StashLoss)
	// AllowLoss removes the field, with a warning.
	AllowLoss = Loss(engine.AllowLoss)
)

// Result is the outcome of [Registry.ConvertManifest].
type Result struct {
	// Object is the converted JSON, or nil if a finding prevented that.
	Object   []byte
	Findings []finding.Finding
}

// ConvertManifest converts a JSON object that people keep in a file. Unlike
// [Registry.Convert], it adds no annotation unless told to, since one kept in
// Git goes stale, it leaves unknown and invalid fields where they are, and it
// writes out a default that the target version does not share.
// The findings include every reason for which the API server would reject the result.
//
// Faults of the object are findings. An error means that it is not JSON, that
// its kind is unknown, or that a schema is broken or, with [ErrNoSchema], missing.
func (r *Registry) ConvertManifest(object []byte, version string, loss Loss) (Result, error) {
	obj, k, err := r.parse(object)
	if err != nil {
		return Result{}, err
	}
	out, findings, err := k.DraftManifest(obj, catalog.VersionName(k, version), engine.LossPolicy(loss))
	result := Result{Findings: kube.About(obj, findings)}
	if out != nil {
		result.Object = out.Append(nil)
	}
	return result, err
}
