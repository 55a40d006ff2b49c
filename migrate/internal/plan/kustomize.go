package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
)

// build is a root that kustomize renders.
type build struct {
	*planner
	*kustomize.Root
	// revived has the kinds that a selector of it matches only once they are converted. Those are meant to change.
	revived []string
}

func (p *planner) kustomizeRoots(l *links) (roots []*root) {
	if !slices.ContainsFunc(l.files, (*File).Changes) {
		return nil
	}
	for _, source := range p.repository.Roots() {
		b := &build{planner: p, Root: source}
		r := &root{renderer: b}
		for _, path := range source.Files() {
			if f := l.byPath[path]; f != nil && f.Changes() {
				r.reads = append(r.reads, f)
			}
			for _, o := range p.changes.Revived[path] {
				b.revived = append(b.revived, o.Kind.Kind)
			}
		}
		if len(r.reads) > 0 {
			roots = append(roots, r)
		}
	}
	return roots
}

func (b *build) file() string { return b.File }

func (b *build) compare(ctx context.Context, edited []*File) verdict {
	law := b.newLaw(ctx, !b.Deployed)
	before, err := b.render(ctx, law, nil)
	if err != nil {
		return verdict{failure: brief(err)}
	}
	name := input.DisplayName(b.File)
	after, err := b.render(ctx, law, edited)
	if err != nil {
		return verdict{mismatches: []mismatch{{message: fmt.Sprintf("with these edits, %s would no longer build: %s", name, brief(err))}}}
	}
	v := verdict{confirms: func(_ *File, s *Site) bool {
		isRevived := s.Move != nil && slices.Contains(b.revived, s.Move.Kind.Kind)
		// Only a build that is deployed shows that the patches supply all that the new version requires.
		lacksProof := s.unproven != nil && !b.Deployed
		return !isRevived && !lacksProof && !s.isUnbuilt
	}}
	hasUnbuiltPatch := func(f *File) bool {
		return slices.ContainsFunc(f.Sites, func(s *Site) bool { return s.Decision == Edited && s.isUnbuilt })
	}
	switch {
	case b.HasPlugin():
		v.failure = "it has a transformer plugin, and plugins are not run"
	case slices.ContainsFunc(edited, hasUnbuiltPatch):
		v.blindSpot = "this patches objects that come from elsewhere, such as a chart"
	}
	for _, m := range law.compare(before, after) {
		if !slices.Contains(b.revived, m.kind) {
			m.message = fmt.Sprintf("with these edits, %s would build a different object: %s", name, m.message)
			v.mismatches = append(v.mismatches, m)
		}
	}
	return v
}

func (b *build) render(ctx context.Context, law *law, edited []*File) (objects []*manifest.Document, _ error) {
	files, err := editedFiles(edited)
	if err != nil {
		return nil, err
	}
	k, err := b.Kustomization(files, law.converted)
	if err != nil {
		return nil, err
	}
	built, err := b.pool.Build(ctx, k)
	for _, object := range built {
		objects = append(objects, &manifest.Document{Text: object.Text, JSON: true})
	}
	return objects, err
}
