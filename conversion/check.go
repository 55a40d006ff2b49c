package conversion

import (
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Check returns, as errors, every reason for which the API server would reject
// to create a JSON object under strict validation, with a cause for each
// unknown field that has one. The kind's own checks add theirs.
//
// An error means that the object is not JSON, that its kind is unknown, or
// that a schema is broken. With [ErrNoSchema] come the findings of the kind's own checks.
func (r *Registry) Check(object []byte) ([]finding.Finding, error) {
	return r.judge(object, (*engine.Kind).Check)
}

// Audit is [Registry.Check] for an object read from a cluster. It also judges
// status, and reports the invalid and stranded values that the remainder carries, fields that the
// API server hides or is about to prune, and versions for which the remainder would overflow.
func (r *Registry) Audit(object []byte) ([]finding.Finding, error) {
	return r.judge(object, (*engine.Kind).Audit)
}

func (r *Registry) judge(object []byte, judge func(*engine.Kind, *jsontree.Value) ([]kube.Finding, error)) ([]finding.Finding, error) {
	obj, k, err := r.parse(object)
	if err != nil {
		return nil, err
	}
	findings, err := judge(k, obj)
	return kube.About(obj, findings), err
}
