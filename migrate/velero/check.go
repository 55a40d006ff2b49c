package velero

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// Check runs [conversion.Registry.Audit] on each object, once for each version that the backup has it in. Objects of kinds
// that the registry lacks are counted as skipped. If the registry has a target, it adds the errors and warnings of [Archive.Status].
func (a *Archive) Check(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	kinds := a.kindsIn(known)
	audit := func(k *engine.Kind, obj *jsontree.Value) ([]kube.Finding, error) {
		findings, err := k.Audit(obj)
		if errors.Is(err, engine.ErrNoSchema) && known.Goal(k.GroupKind) != nil {
			return nil, nil // it is not skipped, since it is compared with the target
		}
		return findings, err
	}
	report := &finding.Report{}
	err := runner.Run(ctx, source{a, func(f *file) runner.Batch {
		k := kinds[f.resource]
		isCheckable := k != nil && (k.HasSchema() || known.Goal(k.GroupKind) != nil)
		if isCheckable && !f.isDuplicate() {
			f.kind = k
		}
		return f
	}}, runner.Check(known, audit), report)
	if err != nil {
		return report, err
	}
	if hasRelease(known) {
		status, err := a.status(ctx, registry)
		if err != nil {
			return report, err
		}
		addMissing(report, status.Findings)
	}
	engine.CountStranded(report)
	return report, nil
}

// addMissing adds the errors and warnings that an audit has not reported already.
func addMissing(audit *finding.Report, findings []finding.Finding) {
	place := func(f finding.Finding) finding.Finding {
		return finding.Finding{File: f.File, Object: f.Object, Field: f.Field, Code: f.Code, Severity: f.Severity}
	}
	reported := sets.Set[finding.Finding]{}
	for _, f := range audit.Findings {
		reported.Insert(place(f))
	}
	for _, f := range findings {
		if f.Severity != finding.Note && !reported.Has(place(f)) {
			audit.Add(f)
		}
	}
}
