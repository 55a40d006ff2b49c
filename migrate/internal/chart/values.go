package chart

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// mostValuesFiles is how many a chart is rendered with.
const mostValuesFiles = 50

// valuesFile is a YAML file whose one document is a map, and no manifest.
type valuesFile struct {
	*input.File
	text  string
	value *jsontree.Value
}

var typeAtMargin = regexp.MustCompile(`(?m)^kind:`)

func readValuesFile(f *input.File) (valuesFile, bool) {
	const largest = 1 << 20
	if f.Role != input.RoleYAML || f.IsJSON() || input.IsKustomization(f.Path) || f.Size() > largest {
		return valuesFile{}, false
	}
	text, _ := f.Text() // the scan reports what cannot be read
	isDefault := filepath.Base(f.Path) == "values.yaml"
	docs := manifest.Split(text)
	if len(docs) != 1 || (!isDefault && typeAtMargin.MatchString(text) && strings.Contains(text, "apiVersion:")) {
		return valuesFile{}, false
	}
	value, _ := docs[0].Value()
	return valuesFile{f, text, value}, len(value.Members()) > 0
}

// testsAnotherCluster reports whether the file is one of a chart's CI values, and makes the chart pretend to be on some release.
func (f valuesFile) testsAnotherCluster() bool {
	if filepath.Base(filepath.Dir(f.Path)) != "ci" {
		return false
	}
	overrides := false
	f.value.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if v.Text() != "" && len(path) > 0 && template.AsksCluster(path.Last().Name) {
			overrides = true
		}
		return !overrides
	})
	return overrides
}

func (cs *Charts) readLooseValues(files []*input.File) (loose []valuesFile) {
	for _, f := range files {
		if f.Path == "" || f.Origin != input.Own || cs.above(f.Path) != nil {
			continue
		}
		if values, isValues := readValuesFile(f); isValues {
			loose = append(loose, values)
		}
	}
	return loose
}

var topValue = regexp.MustCompile(`\.Values\.(\w+)`)

// readValues returns the files that may be given to the chart with -f, after its own values.yaml, which is always first.
// One inside the chart belongs to it if the chart knows one of its keys, and one elsewhere if it knows them all.
func (c *Chart) readValues() []valuesFile {
	defaults := valuesFile{File: input.Other(filepath.Join(c.Path, "values.yaml"))}
	var others []valuesFile
	for _, f := range c.contents().files {
		isSubchart := input.IsInside(f.Path, filepath.Join(c.Path, "charts"))
		if isSubchart || slices.Contains([]string{"Chart.yaml", "requirements.yaml"}, filepath.Base(f.Path)) {
			continue
		}
		switch values, isValues := readValuesFile(f); {
		case isValues && f.Path == defaults.Path:
			defaults = values
		case isValues && !values.testsAnotherCluster():
			others = append(others, values)
		}
	}
	known := map[string]bool{"global": true}
	for _, m := range defaults.value.Members() {
		known[m.Name] = true
	}
	for _, s := range c.contents().templates {
		for _, match := range topValue.FindAllStringSubmatch(s.text, -1) {
			known[match[1]] = true
		}
	}
	isKnown := func(m jsontree.Member) bool { return known[m.Name] }
	isUnknown := func(m jsontree.Member) bool { return !known[m.Name] }
	others = slices.DeleteFunc(others, func(f valuesFile) bool { return !slices.ContainsFunc(f.value.Members(), isKnown) })
	for _, f := range c.charts.looseValues() {
		if !slices.ContainsFunc(f.value.Members(), isUnknown) {
			others = append(others, f)
		}
	}
	return append([]valuesFile{defaults}, others[:min(len(others), mostValuesFiles)]...)
}
