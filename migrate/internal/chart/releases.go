package chart

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/render"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// mostSamples is how many sets of values are made up for one chart.
const mostSamples = 12

// Places has offsets in some templates, by their paths.
type Places map[string][]int

// Trial is the releases with which a chart is rendered: its defaults, each of its values files, and values that reach some places.
type Trial struct {
	chart *Chart
	// samples are in the form of a values file. They hold only what differs from the defaults, which an edit may change.
	samples []render.Release
}

// Trial returns one that reaches some places, and each document whose apiVersion the chart chooses.
func (c *Chart) Trial(places Places) Trial {
	type needOf struct {
		need
		*reach
	}
	var sets [][]needOf
	var walks []*reach
	for _, path := range slices.Sorted(maps.Keys(c.contents().templates)) {
		s := c.contents().templates[path]
		offsets := slices.Concat(places[path], c.choicesIn(s))
		if len(offsets) == 0 || s.Chart != c.Path {
			continue
		}
		r := reachOf(s.text, offsets)
		walks = append(walks, r)
		for _, needs := range r.needs {
			fits := func(set []needOf) bool {
				return !slices.ContainsFunc(set, func(have needOf) bool { return slices.ContainsFunc(needs, have.conflicts) })
			}
			i := slices.IndexFunc(sets, fits)
			if i < 0 && len(sets) == mostSamples {
				continue
			} else if i < 0 {
				i, sets = len(sets), append(sets, nil)
			}
			for _, n := range needs {
				if !slices.ContainsFunc(sets[i], func(have needOf) bool {
					return have.want == n.want && slices.Equal(have.path, n.path) && jsontree.Equal(have.literal, n.literal)
				}) {
					sets[i] = append(sets[i], needOf{n, r})
				}
			}
		}
	}
	trial := Trial{chart: c}
	defaults := c.values()[0].value
	for _, set := range sets {
		var sample render.Release
		values := defaults.With("", nil)
		for _, n := range set {
			if n.want != isServed {
				values = n.meet(values, n.need)
			} else if name := n.literal.Text(); !slices.Contains(c.charts.cluster.Removed, name) {
				sample.Served = append(sample.Served, name)
			}
		}
		for _, r := range walks {
			values = r.withParents(values)
		}
		if changes := overrides(defaults, values); len(changes.Members())+len(sample.Served) > 0 {
			sample.Values = string(jsontree.NewObject(changes.Members()...).Append(nil))
			trial.samples = append(trial.samples, sample)
		}
	}
	return trial
}

// overrides returns the values that make want of some defaults, or nil if they are the same.
func overrides(defaults, want *jsontree.Value) *jsontree.Value {
	switch {
	case jsontree.Equal(defaults, want):
		return nil
	case defaults.Kind() != jsontree.Object || want.Kind() != jsontree.Object:
		return want
	}
	return want.Map(func(step jsontree.Step, v *jsontree.Value) *jsontree.Value { return overrides(defaults.Child(step), v) })
}

// choicesIn returns what must be reached to see each apiVersion that a template chooses.
func (c *Chart) choicesIn(s *source) (offsets []int) {
	if !strings.Contains(s.text, "apiVersion") {
		return nil
	}
	for _, doc := range manifest.Split(s.masked.Text) {
		if choice := c.ChoiceOf(s.Path, s.masked, doc); choice != nil {
			offsets = append(offsets, choice.Reach...)
		}
	}
	return offsets
}

// ChoiceOf is [template.Template.ChoiceOf] for one of the chart's templates.
func (c *Chart) ChoiceOf(file string, masked *template.Template, doc *manifest.Document) *template.Choice {
	return masked.ChoiceOf(doc, func(actions string) bool { return c.AsksCluster(file, actions) })
}

// Render renders each release for the target, with some files edited and some further APIs served.
func (t Trial) Render(ctx context.Context, edited render.Files, served []string) ([]render.Output, error) {
	c, cluster := t.chart, t.chart.charts.cluster
	request := render.Chart{Path: c.Path, Files: edited, KubeVersion: cluster.KubeVersion, Served: slices.Concat(cluster.Served, served), Removed: cluster.Removed}
	for _, library := range c.libraries() {
		request.Libraries = append(request.Libraries, library.Path)
	}
	request.Releases = []render.Release{{}}
	for _, f := range c.values()[1:] {
		text, isEdited := edited[f.Path]
		if !isEdited {
			text = f.text
		}
		request.Releases = append(request.Releases, render.Release{Values: text})
	}
	request.Releases = append(request.Releases, t.samples...)
	return c.charts.pool.Template(ctx, request)
}

// Describe says which values the release with an index has.
func (t Trial) Describe(release int) string {
	switch files := t.chart.values(); {
	case release == 0:
		return "its default values"
	case release < len(files):
		return "-f " + input.DisplayName(files[release].Path)
	}
	return "values that turn the changed lines on"
}

// Reading lists the charts whose renders may read a file.
func (cs *Charts) Reading(path string) (charts []*Chart) {
	owner := cs.above(path)
	for c := owner; c != nil; c = cs.above(c.Path) {
		charts = append(charts, c)
	}
	isFile := func(f valuesFile) bool { return f.Path == path }
	isNamedTemplates := owner != nil && strings.HasPrefix(filepath.Base(path), "_")
	isLooseValues := owner == nil && len(cs.all) > 0 && slices.ContainsFunc(cs.looseValues(), isFile)
	for _, c := range cs.all {
		if (isNamedTemplates && slices.Contains(c.libraries(), owner)) || (isLooseValues && slices.ContainsFunc(c.values(), isFile)) {
			charts = append(charts, c)
		}
	}
	return charts
}

// shown is what a chart renders for the target, as it is written.
type shown struct {
	once sync.Once
	// types has those of the objects of each template, by its path.
	types map[string][]schema.GroupVersionKind
	err   error
}

// Types returns those of the objects that a template writes for the target, with any of the chart's values.
// A file of named templates is given those of the whole chart. It fails if the chart does not render.
func (c *Chart) Types(ctx context.Context, file string) ([]schema.GroupVersionKind, error) {
	c.shown.once.Do(func() { c.shown.types, c.shown.err = c.renderTypes(ctx) })
	if strings.HasPrefix(filepath.Base(file), "_") {
		file = ""
	}
	return c.shown.types[file], c.shown.err
}

func (c *Chart) renderTypes(ctx context.Context) (map[string][]schema.GroupVersionKind, error) {
	outputs, err := c.Trial(nil).Render(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	types := map[string][]schema.GroupVersionKind{}
	for _, out := range outputs {
		for _, rendered := range out.Documents {
			for _, doc := range manifest.Split(rendered.Text) {
				gvk := schema.FromAPIVersionAndKind(reference.TypeOf(doc.Text))
				for _, path := range []string{filepath.Join(c.Path, rendered.Template), ""} {
					if gvk.Kind != "" && !slices.Contains(types[path], gvk) {
						types[path] = append(types[path], gvk)
					}
				}
			}
		}
	}
	// The last release is the one that reaches the most.
	if failure := outputs[len(outputs)-1].Failure; failure != "" {
		return types, errors.New(failure)
	}
	return types, nil
}
