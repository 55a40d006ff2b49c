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
	out, _, err := r.convert(object, version, converter.Uncached)
	return out, err
}

// Outcome describes a conversion for logs and metrics. It has nothing of the object's contents.
type Outcome struct {
	Object finding.Object
	// CRD, From and To are the CRD's name and the versions. They are empty unless the registry has all three.
	CRD, From, To string
	// RemainderBytes is the size of the remainder annotations, whether they fit or not.
	RemainderBytes int
	// Saved counts the remainder's fields that can be restored, and Held its values that fit no schema.
	Saved, Held int
	// Stranded counts the values of From that To has no place for, other than those that are dropped on purpose.
	Stranded int
	// Overflow says that the remainder did not fit. Unless the conversion failed, its result has [IncompleteLabel].
	Overflow bool
}

// ConvertWithOutcome is [Registry.Convert], and also tells what it did, as far as it got.
// It is for serving: a converter with [Kind.Fields] may not be run again for values that it has seen.
func (r *Registry) ConvertWithOutcome(object []byte, version string) ([]byte, Outcome, error) {
	return r.convert(object, version, converter.Cached)
}

func (r *Registry) convert(object []byte, version string, caching converter.Caching) ([]byte, Outcome, error) {
	obj, k, err := r.parse(object)
	if err != nil {
		return nil, Outcome{Object: kube.Identify(obj)}, err
	}
	out, s, err := k.Convert(obj, catalog.VersionName(k, version), caching)
	outcome := Outcome{Object: kube.Identify(obj), From: s.From, To: s.To, RemainderBytes: s.Bytes, Saved: s.Saved, Held: s.Held, Stranded: s.Stranded, Overflow: s.Overflow}
	if s.From != "" {
		outcome.CRD = k.Name
	}
	if err != nil {
		return nil, outcome, fmt.Errorf("%s: %w", outcome.Object, err)
	}
	return out.Append(make([]byte, 0, len(object)+512)), outcome, nil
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
// The findings include every reason for which the API server would refuse the result.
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
