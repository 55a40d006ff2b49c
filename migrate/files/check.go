package files

import (
	"context"
	"slices"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine/builtin"
	"github.com/crdshift/crdshift/migrate/internal/plan"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// Check judges each object that there is a schema for, and counts the other documents as skipped. If the registry
// has a target, it also reports each place that [Set.Status] calls removed or deprecated. It fails only if ctx ends.
func (s *Set) Check(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	o := plan.Options{Catalog: known, Judge: new(runner.CheckManifests(known)), JudgeBuiltIn: builtin.Check}
	if known.Request() != nil {
		o.Target, _ = known.Target("") // a catalog with a request has one
	}
	return s.check(ctx, o)
}

// Inspect is [Set.Check] with another judge of each JSON object, which must be safe for concurrent use.
func (s *Set) Inspect(ctx context.Context, registry *conversion.Registry, judge func(object []byte) ([]finding.Finding, error)) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	return s.check(ctx, plan.Options{Catalog: known, Judge: new(runner.Check(known, runner.JSONChecker(judge)))})
}

func (s *Set) check(ctx context.Context, o plan.Options) (*finding.Report, error) {
	report := &finding.Report{}
	o.Purpose, o.Progress = plan.ToCheck, s.progress
	p, err := plan.Make(ctx, s.inputs, o)
	if err != nil {
		return report, err
	}
	for _, f := range p.Files {
		if f.Content != plan.Manifests { // of which only the versions are checked
			f.Objects = 0
		}
		addFile(report, f, f.Locate(checkNotes(f), plan.AsRead))
	}
	return report, nil
}

func checkNotes(f *plan.File) []plan.Note {
	notes := notesAbout(f, plan.AboutText, plan.AboutSchema)
	for _, site := range f.Sites {
		if note := versionNote(site); note != nil && note.Severity != finding.Note && !site.IsJudged {
			notes = append(notes, *note)
		}
	}
	// The judge and the plan may both find the same fault.
	type fault struct {
		offset  int
		code    finding.Code
		message string
	}
	isSaid, isJudged := map[fault]bool{}, map[int]bool{}
	notes = slices.DeleteFunc(notes, func(n plan.Note) bool {
		isRepeat := n.Code == finding.UnmetPrecondition && isSaid[fault{n.Offset, n.Code, n.Message}]
		isSaid[fault{n.Offset, n.Code, n.Message}] = true
		isJudged[n.Offset] = isJudged[n.Offset] || n.Severity == finding.Error
		return isRepeat
	})
	return append(notes, slices.DeleteFunc(notesAbout(f, plan.AboutLeftovers), func(n plan.Note) bool { return isJudged[n.Offset] })...)
}
