package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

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
type shownObject struct{ template, kind, marker string }

const markerPrefix = "# crdshift-object-"

var (
	markerLine = regexp.MustCompile(markerPrefix + `\d+`)
	// nextMetadata matches up to a document's metadata, which is outside the branches that choose its type.
	nextMetadata = regexp.MustCompile(`(?m)^(?:---|metadata:)`)
)

// markObjects puts a comment into each object of the templates that have several, so that a render shows which of them it has.
// It changes the edited texts, and returns the comments.
func markObjects(texts render.Files, edited []*File) map[*Site]string {
	markers := map[*Site]string{}
	for _, f := range edited {
		objects := slices.DeleteFunc(slices.Clone(f.Sites), func(s *Site) bool { return !s.isObject })
		text := texts[f.Path]
		if needsMarkers := f.Chart != "" && len(objects) > 1; !needsMarkers || text == "" {
			continue
		}
		before, err := f.Text()
		if err != nil {
			continue
		}
		// One edit may span several objects, so an object is found again by the number of its apiVersion line.
		oldLines, newLines := apiVersionAtMargin.FindAllStringIndex(before, -1), apiVersionAtMargin.FindAllStringIndex(text, -1)
		if len(newLines) != len(oldLines) {
			continue
		}
		var comments splice.Edits
		for _, site := range objects {
			i := sort.Search(len(oldLines), func(i int) bool { return oldLines[i][0] > site.Offset }) - 1
			if i < 0 {
				continue
			}
			at := newLines[i][0]
			if next := nextMetadata.FindStringIndex(text[at:]); next != nil && text[at+next[0]] != '-' {
				at += next[0]
			}
			markers[site] = markerPrefix + strconv.Itoa(len(markers))
			comments, _ = comments.With(udiff.Edit{Start: at, End: at, New: markers[site] + "\n"}) // without its comment, a site is not confirmed
		}
		texts[f.Path] = comments.Apply(text)
	}
	return markers
}

func (r *release) compare(ctx context.Context, edited []*File) verdict {
	places := chart.Places{}
	var guards []string
	for _, f := range edited {
		guards = append(guards, f.guards...)
		places[f.Path] = f.editedLines()
	}
	// A condition that reads a redefined apiVersion may come out the other way.
	if slices.ContainsFunc(edited, func(f *File) bool { return len(f.redefinitions) > 0 }) {
		for path, offsets := range r.ConditionsOn(r.moves.HasOldVersion) {
			places[path] = append(places[path], offsets...)
		}
	}
	files, err := editedFiles(edited)
	markers := markObjects(files, edited)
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
		if marker := markers[s]; marker != "" {
			return shown[shownObject{marker: marker}]
		}
		return shown[object]
	}}
	v.blindSpot = "none of the values that were tried renders them"
	law := r.newLaw(ctx, false)
	for i := range before {
		if before[i].Failure != "" {
			v.failure = explainFailure(before[i].Failure)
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

// explainFailure adds the usual remedy to Helm's error about a named template that it lacks.
func explainFailure(failure string) string {
	message := brief(errors.New(failure))
	if strings.Contains(failure, `no template "`) {
		return message + "; if a dependency defines it, run helm dependency build"
	}
	return message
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
			return []mismatch{{template: r.PathOf(name), message: "would no longer render: " + brief(errors.New(after.Broken[name]))}}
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
		path := r.PathOf(name)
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
			kind := value.Get("kind").Text()
			for _, object := range []shownObject{{}, {template: path}, {kind: kind}, {template: path, kind: kind}} {
				shown[object] = true
			}
		}
		for _, marker := range markerLine.FindAllString(texts[name][1], -1) {
			shown[shownObject{marker: marker}] = true
		}
	}
	return mismatches
}

func isBroken(doc *manifest.Document) bool {
	_, fault := doc.Value()
	return fault != nil
}
