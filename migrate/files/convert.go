package files

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/plan"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// Output says what [Set.Convert] does with the converted text.
type Output int

const (
	// Print prints a single file as it is written. Several become one stream of
	// their manifests: JSON if all are JSON files, and else YAML.
	Print Output = iota
	// PrintYAML prints a YAML stream.
	PrintYAML
	// PrintJSON prints a stream of JSON values.
	PrintJSON
	// Diff prints a unified diff.
	Diff
	// InPlace replaces each file that changes, atomically.
	InPlace
)

// Options says how to convert.
type Options struct {
	// Version is like v1 or example.org/v1. Kinds that lack it are skipped. "" is the registry's target, or else each kind's newest.
	Version string
	Loss    conversion.Loss
	Output  Output
	Stdout  io.Writer
}

// Convert converts each object that the registry can, with the templates, patches and references that name it. A file with
// an object that is refused, or text that cannot be read or safely edited, stays as it is, and so do the files that must change with it.
// Nothing is written until the whole plan is made and verified.
//
// Faults of a file are findings. An error means that the options make no
// sense, that Stdout failed, or that ctx ended; the report covers what was done.
func (s *Set) Convert(ctx context.Context, registry *conversion.Registry, o Options) (*finding.Report, error) {
	report := &finding.Report{}
	if i := slices.IndexFunc(s.inputs.Files, (*input.File).IsStream); i >= 0 && o.Output == InPlace {
		return report, fmt.Errorf("%s is not a file, so it cannot be converted in place", s.inputs.Files[i].Name)
	}
	known := (*catalog.Catalog)(registry)
	p, err := s.planConversion(ctx, known, o)
	if err != nil {
		return report, err
	}
	switch o.Output {
	case InPlace:
		err = write(ctx, p, report)
	case Diff:
		err = eachFile(p, report, func(f *plan.File) error { return printDiff(o.Stdout, f) })
	default:
		err = s.print(o, p, report)
	}
	report.Add(p.Unchecked...)
	report.Add(unstorableKinds(known, p)...)
	return report, err
}

// unstorableKinds has a warning for each converted kind whose new fields the installed CRD would erase.
func unstorableKinds(known *catalog.Catalog, p *plan.Plan) (warnings []finding.Finding) {
	checked := map[*catalog.Goal]bool{}
	for _, f := range p.Files {
		if !f.Changes() {
			continue
		}
		for _, site := range f.Sites {
			if site.Decision != plan.Edited || site.Move == nil || checked[site.Move.Goal] {
				continue
			}
			checked[site.Move.Goal] = true
			if warning := known.CheckStorable(site.Move.Goal); warning != nil {
				warnings = append(warnings, *warning)
			}
		}
	}
	return warnings
}

func (s *Set) planConversion(ctx context.Context, known *catalog.Catalog, o Options) (*plan.Plan, error) {
	target, err := known.Target(o.Version)
	if err != nil {
		return nil, err
	}
	options := plan.Options{Catalog: known, Target: target, Policy: engine.LossPolicy(o.Loss), Progress: s.progress}
	if o.Output != InPlace && o.Output != Diff {
		options.Purpose = plan.ToPrint
	}
	if known.CallsWebhook() {
		// A plan asks about one object at a time. This pass asks about them all at once, and the converters remember the replies.
		ahead, wait := runner.Convert(known, target, options.Policy).Ahead()
		_, err := plan.Make(ctx, s.inputs, plan.Options{Purpose: plan.ToCheck, Catalog: known, Judge: &ahead})
		if wait(); err != nil {
			return nil, err
		}
	}
	return plan.Make(ctx, s.inputs, options)
}

// eachFile shows each file of a plan, and reports on it as it was read.
func eachFile(p *plan.Plan, report *finding.Report, show func(*plan.File) error) error {
	for _, f := range p.Files {
		if err := show(f); err != nil {
			return err
		}
		addConversion(report, f, f.Locate(conversionNotes(f), plan.AsRead))
	}
	return nil
}

// conversionNotes leaves out what a conversion would have done to a file that stays as it is.
func conversionNotes(f *plan.File) []plan.Note {
	notes := notesAbout(f, plan.AboutText, plan.AboutConversion)
	if f.Changes() {
		return notes
	}
	isAboutEdit := func(n plan.Note) bool {
		return f.Held != nil && n.Topic == plan.AboutConversion && n.Severity != finding.Error
	}
	return append(slices.DeleteFunc(notes, isAboutEdit), notesAbout(f, plan.AboutLeftovers)...)
}

func addConversion(report *finding.Report, f *plan.File, findings []finding.Finding) {
	switch {
	case f.Changes():
		report.Summary.Converted += f.Converted
		report.Summary.Changed = append(report.Summary.Changed, f.Name)
		countEvidence(&report.Summary, f)
	case f.Held != nil && (f.Objects > 0 || len(f.Edits) > 0):
		report.Summary.Unconverted = append(report.Summary.Unconverted, f.Name)
	}
	addFile(report, f, findings)
}
