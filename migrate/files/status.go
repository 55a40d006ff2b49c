package files

import (
	"cmp"
	"context"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/migrate/internal/plan"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// Status reports each place that is in an old version for the registry's target, and each that [Set.Convert] would
// leave to a person. The summary's Versions adds them up. With no target, each kind is to go to its newest version.
func (s *Set) Status(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	report := &finding.Report{}
	known := (*catalog.Catalog)(registry)
	target, err := known.Target("")
	if err != nil {
		return report, err
	}
	p, err := plan.Make(ctx, s.inputs, plan.Options{Catalog: known, Target: target, Progress: s.progress})
	if err != nil {
		return report, err
	}
	for _, f := range p.Files {
		notes := notesAbout(f, plan.AboutText, plan.AboutLeftovers)
		for _, site := range f.Sites {
			notes = append(notes, statusOf(f, site)...)
		}
		if addFile(report, f, f.Locate(notes, plan.AsRead)); f.Changes() {
			countEvidence(&report.Summary, f)
		}
	}
	runner.Summarise(report, runner.Task{Catalog: known, Target: target})
	return report, nil
}

func notesAbout(f *plan.File, topics ...plan.Topic) (notes []plan.Note) {
	for _, note := range f.Notes {
		for _, topic := range topics {
			if note.Topic == topic {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// versionNote says how old a site's version is, or returns nil.
func versionNote(site *plan.Site) *plan.Note {
	if !site.NamesVersion {
		return nil
	}
	f := site.Move.Goal.VersionFinding(site.Move.From)
	if f == nil {
		return nil
	}
	note := &plan.Note{Finding: f.Finding, Offset: site.Offset}
	note.Field, note.Object = site.Field, site.Object()
	return note
}

// statusOf returns a site's version note and, if a person must act, a manual-step note with the reason.
func statusOf(f *plan.File, site *plan.Site) (notes []plan.Note) {
	version := versionNote(site)
	if version != nil {
		notes = append(notes, *version)
	}
	reason := site.Reason
	if site.Decision == plan.Edited && site.NamesVersion {
		reason = f.Held
	}
	if reason == nil || (site.NamesVersion && version == nil) {
		return notes
	}
	step := *reason
	step.Severity, step.Code, step.Object = finding.Note, finding.ManualStep, finding.Object{}
	if version != nil { // which has it counted in the table
		step.Object = version.Object
	}
	if step.Offset < 0 || (site.Reason == nil && len(f.Sites) > 1) {
		step.Offset, step.Field = site.Offset, cmp.Or(site.Field, step.Field)
	}
	if site.Reason == nil && isAnotherSites(f, reason) {
		step.Message, step.Hint = "another part of this file cannot be converted, and a file is converted completely or not at all", ""
	}
	return append(notes, step)
}

func isAnotherSites(f *plan.File, reason *plan.Note) bool {
	for _, site := range f.Sites {
		if site.Decision == plan.Blocked && site.Reason.Offset == reason.Offset {
			return true
		}
	}
	return false
}
