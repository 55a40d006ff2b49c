package input

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// folder is a place in a walk, with all that the folders above it say about its files.
type folder struct {
	path       string // absolute, and without links
	repository *repository
	ignores    []gitignore.Pattern
	// origin is that of all its files, unless it is Own.
	origin Origin
	// chart is set at and below a chart's templates.
	chart string

	isChart        bool
	holdsSubcharts bool     // it is a chart's charts/
	fetched        []string // the subcharts that the chart takes from a repository
}

// startFolder returns the folder that a walk starts in. It is the user's choice, so it is never ignored itself.
func startFolder(path string) folder {
	dir := folder{path: path, chart: chartAbove(path), repository: newRepository(ospath.GitRoot(path))}
	for above := path; dir.repository.root != "" && above != dir.repository.root; {
		above = filepath.Dir(above)
		dir.ignores = append(readIgnores(above), dir.ignores...)
	}
	dir.ignores = slices.DeleteFunc(dir.ignores, func(p gitignore.Pattern) bool { return p.Match(steps(path), true) == gitignore.Exclude })
	return dir
}

// withRulesOf adds what the folder's own .gitignore and Chart.yaml say.
func (dir folder) withRulesOf(entries []fs.DirEntry) folder {
	for _, entry := range entries {
		switch entry.Name() {
		case ".git":
			dir.repository = newRepository(dir.path)
		case ".gitignore":
			dir.ignores = slices.Concat(dir.ignores, readIgnores(dir.path))
		case "Chart.yaml":
			dir.isChart = true
			dir.fetched = fetchedCharts(dir.path)
		}
	}
	return dir
}

func (dir folder) enter(name string) folder {
	inner := folder{path: filepath.Join(dir.path, name), repository: dir.repository, ignores: dir.ignores, origin: dir.origin, chart: dir.chart}
	switch {
	case dir.isChart && name == "templates":
		inner.chart = dir.path
	case dir.isChart && name == "charts":
		inner.holdsSubcharts = true
		inner.fetched = dir.fetched
	case dir.origin != Own:
	case dir.holdsSubcharts && slices.Contains(dir.fetched, name):
		inner.origin = Dependency
	case name == "vendor", name == "node_modules", name == ".terraform":
		inner.origin = Ignored
	}
	return inner
}

// isIgnored reports whether nothing below the folder is the repository's own.
func (dir folder) isIgnored() bool { return dir.origin != Own || dir.gitIgnores(dir.path, true) }

func (dir folder) originOf(name string) Origin {
	if dir.origin == Own && dir.gitIgnores(filepath.Join(dir.path, name), false) {
		return Ignored
	}
	return dir.origin
}

func (dir folder) gitIgnores(path string, isFolder bool) bool {
	return len(dir.ignores) > 0 && gitignore.NewMatcher(dir.ignores).Match(steps(path), isFolder) && !dir.repository.tracks(path)
}

// chartAbove returns the chart that has a folder among its templates, or "".
func chartAbove(dir string) string {
	for ; strings.Contains(dir, "templates"); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && IsFile(filepath.Join(dir, "..", "Chart.yaml")) {
			return filepath.Dir(dir)
		}
	}
	return ""
}

// Dependencies lists those that the chart in a folder declares, in Chart.yaml or, as for Helm 2, in requirements.yaml.
func Dependencies(chart string) (dependencies []*jsontree.Value) {
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		text, _ := Other(filepath.Join(chart, name)).Text() // a chart need not have both
		for _, doc := range manifest.Split(text) {
			value, _ := doc.Value()
			dependencies = append(dependencies, value.Get("dependencies").Items()...)
		}
	}
	return dependencies
}

func fetchedCharts(chart string) (names []string) {
	for _, dependency := range Dependencies(chart) {
		if from := dependency.Get("repository").Text(); from != "" && !strings.HasPrefix(from, "file:") {
			names = append(names, dependency.Get("name").Text())
		}
	}
	return names
}
