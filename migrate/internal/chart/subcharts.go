package chart

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
)

// A subchart is installed through its parent, whose values and named templates beat its own.

// inclusion is one use of a subchart by a parent.
type inclusion struct {
	parent, subchart *Chart
	// key is the subchart's name or its alias. The parent's values for it are under that key.
	key string
	// condition is the path of the value that turns it on, or nil.
	condition jsontree.Path
}

// isInside reports whether the subchart is in its parent's charts folder, so that a render of the parent has it.
func (in inclusion) isInside() bool { return in.subchart.parent() == in.parent }

// parent returns the chart that has c in its charts folder, or nil.
func (c *Chart) parent() *Chart {
	if dir := filepath.Dir(c.Path); filepath.Base(dir) == "charts" {
		return c.charts.byPath[filepath.Dir(dir)]
	}
	return nil
}

func (c *Chart) name() string {
	text, _ := input.Other(filepath.Join(c.Path, "Chart.yaml")).Text() // a packaged chart has none on disk
	for _, doc := range manifest.Split(text) {
		if value, _ := doc.Value(); value.Get("name") != nil {
			return value.Get("name").Text()
		}
	}
	return filepath.Base(c.Path)
}

// findInclusions lists the subcharts that are in a parent's charts folder, and those that it names by a file:// path.
func (cs *Charts) findInclusions() (inclusions []inclusion) {
	add := func(parent, subchart *Chart, dependency *jsontree.Value) {
		in := inclusion{parent: parent, subchart: subchart, key: cmp.Or(dependency.Get("alias").Text(), subchart.name())}
		if first, _, _ := strings.Cut(dependency.Get("condition").Text(), ","); first != "" {
			in.condition = jsontree.Keys(strings.Split(strings.TrimSpace(first), ".")...)
		}
		inclusions = append(inclusions, in)
	}
	for _, c := range cs.all {
		for _, dependency := range input.Dependencies(c.Path) {
			relative, isLocal := strings.CutPrefix(dependency.Get("repository").Text(), "file://")
			other := cs.byPath[filepath.Join(c.Path, relative)]
			if !isLocal || other == nil {
				continue
			}
			if isOutside := other != c && other.parent() != c; isOutside { // one inside is added below, in its own turn
				add(c, other, dependency)
			}
		}
		if c.parent() == nil {
			continue
		}
		declared := slices.DeleteFunc(input.Dependencies(c.parent().Path), func(d *jsontree.Value) bool { return d.Get("name").Text() != c.name() })
		if len(declared) == 0 {
			add(c.parent(), c, nil)
		}
		for _, dependency := range declared {
			add(c.parent(), c, dependency)
		}
	}
	return inclusions
}

// subcharts returns the inclusions of those in the chart's own charts folder.
func (c *Chart) subcharts() []inclusion {
	if !input.IsFolder(filepath.Join(c.Path, "charts")) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.charts.inclusions()), func(in inclusion) bool { return in.parent != c || !in.isInside() })
}

// PathOf returns the file of a template as Helm names it, which is by a subchart's alias and not by its folder.
func (c *Chart) PathOf(template string) string {
	for _, in := range c.subcharts() {
		if rest, isInside := strings.CutPrefix(template, "charts/"+in.key+"/"); isInside {
			return in.subchart.PathOf(rest)
		}
	}
	return filepath.Join(c.Path, template)
}

// setting is a place in a values file.
type setting struct {
	valuesFile
	path jsontree.Path
}

// settings returns each place that may set the value at a path below .Values: in the chart's values files, and in its parents'.
// below has the subcharts that the question came through, since file:// paths can form a cycle.
func (c *Chart) settings(path jsontree.Path, below ...*Chart) (places []setting) {
	for _, f := range c.values() {
		places = append(places, setting{f, path})
	}
	below = append(slices.Clip(below), c)
	for _, in := range c.charts.inclusions() {
		if in.subchart != c || slices.Contains(below, in.parent) {
			continue
		}
		if len(path) > 0 && path[0].Name == "global" {
			places = append(places, in.parent.settings(path, below...)...)
		}
		places = append(places, in.parent.settings(jsontree.Keys(in.key).Child(path...), below...)...)
	}
	return places
}

// parentValues returns the values with which a parent installs the subchart with some values of its own.
func (in inclusion) parentValues(own *jsontree.Value) *jsontree.Value {
	values := jsontree.NewObject().With(in.key, own)
	if in.condition == nil {
		return values
	}
	enabled := jsontree.NewBool(true)
	for _, step := range slices.Backward(in.condition) {
		enabled = jsontree.NewObject().With(step.Name, enabled)
	}
	return merged(enabled, values)
}

// merged returns the values of a, with those of b where it has none.
func merged(a, b *jsontree.Value) *jsontree.Value {
	if a == nil {
		return b
	}
	if a.Kind() != jsontree.Object {
		return a
	}
	for _, m := range b.Members() {
		a = a.With(m.Name, merged(a.Get(m.Name), m.Value))
	}
	return a
}
