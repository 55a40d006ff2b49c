package chart

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// mostSamples is how many sets of values are made up for one chart.
const mostSamples = 12

// Places has offsets in some templates, by their paths.
type Places map[string][]int

// Trial is the releases with which a chart is rendered: its defaults, each of its values files, and values that reach some places.
type Trial struct {
	chart   *Chart
	samples []sample
}

// sample is a made-up release.
type sample struct {
	// values hold only what differs from the defaults, which an edit may change.
	values *jsontree.Value
	served []string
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
		var served []string
		values := defaults.With("", nil)
		for _, n := range set {
			if n.want != isServed {
				values = n.meet(values, n.need)
			} else if name := n.literal.Text(); !slices.Contains(c.charts.cluster.Removed, name) {
				served = append(served, name)
			}
		}
		for _, r := range walks {
			values = r.withParents(values)
		}
		if changes := overrides(defaults, values); len(changes.Members())+len(served) > 0 {
			trial.samples = append(trial.samples, sample{jsontree.NewObject(changes.Members()...), served})
		}
	}
	return trial.withSubcharts(places)
}

// withSubcharts adds the samples that reach the places in subcharts. They share releases, so that their number stays small.
func (t Trial) withSubcharts(places Places) Trial {
	var shared []sample
	for _, in := range t.chart.subcharts() {
		samples := in.subchart.Trial(places).samples
		if isOff := in.condition != nil && !t.chart.values()[0].value.At(in.condition).IsTrue(); isOff {
			samples = append(samples, sample{values: jsontree.NewObject()})
		}
		for i, own := range samples {
			if i == len(shared) {
				shared = append(shared, sample{})
			}
			shared[i] = sample{merged(shared[i].values, in.parentValues(own.values)), slices.Concat(shared[i].served, own.served)}
		}
	}
	t.samples = slices.Concat(shared, t.samples)
	return t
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
	for _, s := range t.samples {
		request.Releases = append(request.Releases, render.Release{Values: string(s.values.Append(nil)), Served: s.served})
	}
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
