package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
)

// Outcome is the state after a migration's steps, from which [Plan.Conclude] derives the verdict.
type Outcome struct {
	OptIns
	DryRun bool
	// After is a scan that follows the last write.
	After *Plan
	// Remaining are the problems of After, without those that a dry run would have cleared.
	Remaining []Problem
	// Covers reports whether the verdict includes a problem. A shard's verdict includes only its own problems.
	Covers func(*Problem) bool
}

// counts reports whether a problem is part of the verdict.
func (o Outcome) counts(p *Problem) bool { return o.Covers(p) && !p.IsOnlyDeprecated() }

// Conclude adds the verdict to a report that has the findings of the steps: which of the plan's problems were cleared, and what is left.
func (p *Plan) Conclude(report *finding.Report, o Outcome) {
	failed := FailedObjectsIn(report)
	var left, cleared []Problem
	stays := sets.Set[ID]{}
	for _, problem := range o.Remaining {
		stays.Insert(problem.ID())
		if o.counts(&problem) {
			left = append(left, o.explain(problem, failed))
		}
	}
	for _, problem := range p.Problems {
		switch {
		case !o.counts(&problem), stays.Has(problem.ID()), problem.IsReadFailure(), problem.cause == unstorableField:
		case problem.cause == erasedField, problem.cause == erasedOldField: // the migration removes the evidence, but does not bring the value back
			left = append(left, problem)
		default:
			cleared = append(cleared, problem)
		}
	}
	o.addFindings(report, cleared, left)
	report.Summary.Upgrade = o.After.Summary(left)
	report.Summary.Upgrade.Cleared = Summarise(cleared)
	report.Summary.Upgrade.DryRun = o.DryRun
	report.Summary.Objects = o.After.Objects
	engine.CountStranded(report)
}

// FailedObjects is the set of objects for which a step reported an error.
type FailedObjects struct{ objects sets.Set[finding.Object] }

// FailedObjectsIn collects them from the findings of the steps.
func FailedObjectsIn(report *finding.Report) FailedObjects {
	r := FailedObjects{sets.Set[finding.Object]{}}
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			r.objects.Insert(anyVersion(f.Object))
		}
	}
	return r
}

// Has reports whether an object failed, in any version.
func (r FailedObjects) Has(o finding.Object) bool { return r.objects.Has(anyVersion(o)) }

func anyVersion(o finding.Object) finding.Object {
	o.APIVersion = ""
	return o
}

// explain says why a problem is left, if its remedy has been tried. Running the same command again would not help.
func (o Outcome) explain(p Problem, failed FailedObjects) Problem {
	switch {
	case !o.Permits(&p):
		return p
	case failed.Has(p.Object), p.Resource == nil, p.NeedsSweep() && p.Route.SwitchesStorage():
		return p.WithoutRemedy("fix the errors above, and run again")
	case isOneOffCommand(p.Manager):
		return p.WithoutRemedy("a kubectl command wrote the old version during the migration; run again")
	case p.Manager != "":
		return p.WithoutRemedy("that client still writes the old version; " + o.withOrder(p, "move it to a newer one, or stop it, and run again"))
	}
	return p.WithoutRemedy("the object was written during the migration; " + o.withOrder(p, "move the client that writes it to a newer version, and run again"))
}

// addFindings adds the findings of the steps, then for a dry run a note for each problem that would be fixed, and then each
// remaining problem that no step has reported.
func (o Outcome) addFindings(report *finding.Report, cleared, left []Problem) {
	place := func(f finding.Finding) finding.Finding {
		return finding.Finding{Code: f.Code, Object: anyVersion(f.Object), Field: f.Field}
	}
	named := sets.Set[finding.Finding]{}
	steps := report.Findings
	report.Findings = nil
	report.Summary.Errors = 0
	report.Summary.Warnings = 0
	seen := sets.Set[finding.Finding]{}
	for _, f := range steps { // an object that fails in the sweep fails again in the metadata step
		if !seen.Has(f) {
			report.Add(f)
		}
		seen.Insert(f)
		if f.Severity == finding.Error {
			named.Insert(place(f))
		}
	}
	for _, p := range cleared {
		switch {
		case named.Has(place(p.Finding)):
		case o.DryRun:
			p.Severity = finding.Note
			report.Add(p.Finding)
		case p.Code == finding.RetiredField && p.Remedy == NoRemedy:
			report.Add(p.Finding)
		}
	}
	for _, p := range left {
		if !named.Has(place(p.Finding)) {
			report.Add(p.Finding)
		}
	}
	report.Add(o.clientWarnings(cleared)...)
}

// clientWarnings returns a warning for each client whose entries were moved. If it still writes the old version, they come back.
func (o Outcome) clientWarnings(cleared []Problem) (warnings []finding.Finding) {
	last := map[string]Problem{}
	objects := map[string]sets.Set[finding.Object]{}
	writesSpec := sets.Set[string]{}
	for _, p := range cleared {
		if p.cause != fieldManager || isOneOffCommand(p.Manager) {
			continue
		}
		known, isKnown := last[p.Manager]
		if !isKnown {
			objects[p.Manager] = sets.Set[finding.Object]{}
		}
		if !isKnown || p.LastWrite > known.LastWrite {
			last[p.Manager] = p
		}
		objects[p.Manager].Insert(anyVersion(p.Object))
		if !p.throughStatus {
			writesSpec.Insert(p.Manager)
		}
	}
	for _, manager := range slices.Sorted(maps.Keys(last)) {
		p := last[manager]
		warnings = append(warnings, finding.Finding{
			Severity: finding.Warning, Code: finding.DeprecatedVersion, Object: p.Object, Message: p.Message, Hint: o.clientHint(p, len(objects[manager]), !writesSpec.Has(manager)),
		})
	}
	return warnings
}

// clientHint gives the number of objects, because others of the same manager may have failed, or be in another shard.
func (o Outcome) clientHint(p Problem, objects int, writesOnlyStatus bool) string {
	verb, where, effect := "were", "1 object", "adds an old entry again"
	if o.DryRun {
		verb = "would be"
	}
	if objects > 1 {
		where = fmt.Sprintf("%d objects", objects)
	}
	if field := p.Route.prunedInManifest(p.Route.Storage, p.version); field != nil && !writesOnlyStatus {
		effect += " and erases every field that " + p.version + " lacks, such as " + field.Pattern()
	}
	return fmt.Sprintf("this manager's entries %s migrated in %s, but each write in the old version %s; %s",
		verb, where, effect, o.withOrder(p, "make that client, or the manifests that it applies, use "+p.Route.Common+" before the upgrade"))
}

// withOrder is [Route.withOrder] for the state after the migration, which may have switched the storage version.
func (o Outcome) withOrder(p Problem, hint string) string {
	if p.Route == nil {
		return hint
	}
	return cmp.Or(o.After.Route(p.Route.Kind.GroupKind), p.Route).withOrder(hint)
}
