package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/render"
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

// release is a root that Helm renders.
type release struct {
	*planner
	*chart.Chart
}

func (p *planner) chartRoots(l *links) (roots []*root) {
	byChart := map[*chart.Chart]*root{}
	for _, f := range l.files {
		// Helm does not render a chart's CRDs, or its README.
		isRendered := f.Chart != "" || (f.Role == input.RoleYAML && !f.IsManifest && f.Content == Manifests)
		if !f.Changes() || !isRendered || f.Path == "" {
			continue
		}
		for _, c := range p.charts.Reading(f.Path) {
			if byChart[c] == nil {
				byChart[c] = &root{renderer: &release{p, c}}
				roots = append(roots, byChart[c])
			}
			byChart[c].reads = append(byChart[c].reads, f)
		}
	}
	return roots
}

func (r *release) file() string { return filepath.Join(r.Path, "Chart.yaml") }

// shownObject is one that an edit changes, as it should.
type shownObject struct{ template, kind string }

func (r *release) compare(ctx context.Context, edited []*File) verdict {
	places := chart.Places{}
	var guards []string
	for _, f := range edited {
		guards = append(guards, f.guards...)
		places[f.Path] = f.editedLines()
	}
	files, err := editedFiles(edited)
	trial := r.Trial(places)
	var before, after []render.Output
	if err == nil {
		// The old files get a cluster that serves what their guards ask for, and the new files get the target.
		before, err = trial.Render(ctx, nil, guards)
	}
	if err != nil {
		return verdict{failure: brief(err)}
	}
	if after, err = trial.Render(ctx, files, nil); err != nil {
		after = slices.Repeat([]render.Output{{Failure: err.Error()}}, len(before))
	}
	shown := map[shownObject]bool{}
	v := verdict{isPartial: true, confirms: func(f *File, s *Site) bool {
		object := shownObject{template: f.Path}
		if f.Chart == "" || strings.HasPrefix(filepath.Base(f.Path), "_") {
			object.template = "" // its text comes out through some other template
		}
		if s.isObject && s.Move != nil && !s.isOfAnyKind {
			object.kind = s.Move.Kind.Kind
		}
		return shown[object]
	}}
	v.blindSpot = "none of the values that were tried renders them"
	law := r.newLaw(ctx, false)
	for i := range before {
		if before[i].Failure != "" {
			v.failure = brief(errors.New(before[i].Failure))
		}
		if before[i].IsFailed() {
			continue
		}
		for _, m := range r.compareOutputs(law, before[i], after[i], shown) {
			m.message = fmt.Sprintf("with these edits and %s, the chart %s", trial.Describe(i), m.message)
			v.mismatches = append(v.mismatches, m)
		}
	}
	return v
}

// editedLines returns an offset in each line of a template that a render must reach.
func (f *File) editedLines() (offsets []int) {
	for piece := range f.Pieces() {
		for _, e := range piece.Edits {
			offsets = append(offsets, e.Start)
			for at := e.Start; at < e.End; at = manifest.LineEnd(piece.Text, at) + 1 {
				offsets = append(offsets, at+len(piece.Text[at:])-len(strings.TrimLeft(piece.Text[at:], " ")))
			}
		}
	}
	for _, site := range f.Sites {
		offsets = append(offsets, site.Offset)
		if site.unproven != nil {
			offsets = append(offsets, site.unproven.Offset)
		}
	}
	return offsets
}

func (r *release) compareOutputs(law *law, before, after render.Output, shown map[shownObject]bool) (mismatches []mismatch) {
	if after.IsFailed() {
		return []mismatch{{message: "would no longer render: " + brief(errors.New(after.Failure))}}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Broken)) {
		if before.Broken[name] == "" {
			return []mismatch{{template: filepath.Join(r.Path, name), message: "would no longer render: " + brief(errors.New(after.Broken[name]))}}
		}
	}
	texts := map[string][2]string{}
	var templates []string
	for side, out := range []render.Output{before, after} {
		for _, d := range out.Documents {
			pair, isListed := texts[d.Template]
			if !isListed {
				templates = append(templates, d.Template)
			}
			pair[side] = d.Text
			texts[d.Template] = pair
		}
	}
	for _, name := range templates {
		if texts[name][0] == texts[name][1] {
			continue
		}
		path := filepath.Join(r.Path, name)
		old, now := manifest.Split(texts[name][0]), manifest.Split(texts[name][1])
		if slices.ContainsFunc(old, isBroken) { // with these values, Helm itself fails
			continue
		}
		found := append(law.compare(old, now), changingSelectors(old, now)...)
		for _, m := range found {
			m.template, m.message = path, "would render a different object: "+m.message
			mismatches = append(mismatches, m)
		}
		for _, doc := range now {
			value, _ := doc.Value()
			for _, object := range []shownObject{{path, ""}, {"", ""}, {path, value.Get("kind").Text()}, {"", value.Get("kind").Text()}} {
				shown[object] = true
			}
		}
	}
	return mismatches
}

func isBroken(doc *manifest.Document) bool {
	_, fault := doc.Value()
	return fault != nil
}

// changingSelectors finds the selectors that a conversion writes out, and that would differ in the next release. They are immutable, so that upgrade would fail.
func changingSelectors(before, after []*manifest.Document) (mismatches []mismatch) {
	selector := jsontree.Keys("spec", "selector")
	revision := strconv.Itoa(render.Revision)
	for i := range min(len(before), len(after)) {
		old, _ := before[i].Value()
		now, _ := after[i].Value()
		if !jsontree.Equal(old.At(selector), now.At(selector)) && strings.Contains(now.At(selector).String(), revision) {
			id := kube.Identify(now)
			mismatches = append(mismatches, mismatch{kind: id.Kind, name: id.Name,
				message: fmt.Sprintf("the selector that this %s needs would hold the chart's version or revision, and a selector can never change", id.Kind)})
		}
	}
	return mismatches
}
