package velero

import (
	"context"
	"slices"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// convertHint is the hint for a problem that [Archive.Convert] fixes.
const convertHint = "convert the backup with the same --for"

// Status reports what would go wrong if the backup were restored into a cluster that runs the registry's target: objects in
// old versions, and the ownerReferences, Helm releases and admission rules that name those. It is a dry run of [Archive.Convert].
func (a *Archive) Status(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	report, err := a.status(ctx, registry)
	if err != nil {
		return nil, err
	}
	engine.CountStranded(report)
	return report, nil
}

// status is [Archive.Status] before stranded values are grouped.
func (a *Archive) status(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	c, err := a.newConverter(ctx, registry, "")
	if err != nil {
		return nil, err
	}
	report := &finding.Report{}
	err = runner.Run(ctx, source{a, func(f *file) runner.Batch { return dryRun{c.prepare(f)} }}, c.task(), report)
	if err != nil {
		return nil, err
	}
	runner.Summarise(report, runner.Task{Catalog: c.catalog, Target: c.target})
	if !hasRelease(c.catalog) {
		return report, nil
	}
	_, plan, err := a.scan(ctx, c.catalog)
	if err != nil {
		return nil, err
	}
	for _, p := range references(plan) {
		if p.Remedy != upgrade.NoRemedy {
			p.Hint = convertHint
		}
		report.Add(a.findingOf(p))
	}
	return report, nil
}

// dryRun is a [runner.Batch] that reports what converting an entry would do.
type dryRun struct{ *rewrite }

func (r dryRun) Write(_ context.Context, report *finding.Report) error {
	if r.kind == nil || r.duplicate {
		r.countSkipped(report)
		return nil
	}
	if r.value != nil {
		// The conversion may have started from another copy than the one that Velero restores.
		r.value = r.value.With("apiVersion", jsontree.NewString(r.archive.heads[r.in("")].gvk.GroupVersion().String()))
		r.result.Findings = r.obstacles()
	}
	r.report(report)
	return nil
}

// obstacles returns what keeps the object from being restored as it is.
func (r dryRun) obstacles() []kube.Finding {
	goal := r.converter.target[r.kind.GroupKind]
	version := r.kind.VersionOf(r.value)
	findings := slices.DeleteFunc(r.result.Findings, func(f kube.Finding) bool {
		return f.Severity != finding.Error && f.Code != finding.NotChecked
	})
	old := goal.VersionFinding(version)
	if old == nil || old.Severity != finding.Error {
		for _, f := range stored.RemovedOwners(r.kind, goal, r.value) {
			f.Hint = convertHint
			findings = append(findings, f)
		}
	}
	if version == goal.Version && r.result.Object != nil {
		findings = append(findings, r.converter.unconvertedValues(r.kind, r.value)...)
	}
	if old == nil {
		return findings
	}
	if goal.Obstacle(version) == nil {
		old.Hint = convertHint
	}
	if r.result.Object == nil { // the old version is the finding, and the first error says why it needs a person
		step := findings[slices.IndexFunc(findings, func(f kube.Finding) bool { return f.Severity == finding.Error })]
		step.Severity, step.Code = finding.Note, finding.ManualStep
		findings = slices.DeleteFunc(findings, func(f kube.Finding) bool { return f.Code != finding.OldOwner })
		findings = slices.Concat(findings, goal.Unmet(r.value), []kube.Finding{step})
	}
	return slices.Insert(findings, 0, *old)
}
