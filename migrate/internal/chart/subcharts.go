package chart

import (
	"path/filepath"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// A subchart is installed through its parent, whose values and named templates beat its own.

// parent returns the chart that has c in its charts folder, or nil.
func (c *Chart) parent() *Chart {
	if dir := filepath.Dir(c.Path); filepath.Base(dir) == "charts" {
		return c.charts.byPath[filepath.Dir(dir)]
	}
	return nil
}

// subcharts returns those in the chart's own charts folder.
func (c *Chart) subcharts() (subcharts []*Chart) {
	for _, other := range c.charts.all {
		if other.parent() == c {
			subcharts = append(subcharts, other)
		}
	}
	return subcharts
}

// setting is a place in a values file.
type setting struct {
	valuesFile
	path jsontree.Path
}

// settings returns each place that may set the value at a path below .Values: in the chart's values files, and in its parents'.
func (c *Chart) settings(path jsontree.Path) (places []setting) {
	for _, f := range c.values() {
		places = append(places, setting{f, path})
	}
	parent := c.parent()
	if parent == nil {
		return places
	}
	if len(path) == 0 || path[0].Name == "global" {
		places = append(places, parent.settings(path)...)
	}
	if len(path) > 0 {
		places = append(places, parent.settings(jsontree.Keys(filepath.Base(c.Path)).Child(path...))...)
	}
	return places
}

// withSubchart returns a parent's values with those that were made for one of its subcharts.
func withSubchart(values *jsontree.Value, subchart *Chart, own *jsontree.Value) *jsontree.Value {
	if len(own.Members()) == 0 {
		return values
	}
	name := filepath.Base(subchart.Path)
	return values.With(name, merged(values.Get(name), own))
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
