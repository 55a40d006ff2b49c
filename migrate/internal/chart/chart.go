// Package chart reads a Helm chart as more than masked text: with its named templates, its values and its dependencies.
// It says what to render, and with which values, to see a place in a template, and where a chosen apiVersion is defined.
package chart

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Cluster is what .Capabilities shows of a target.
type Cluster struct {
	// KubeVersion is like 1.32, or "" if the target is not about Kubernetes itself.
	KubeVersion string
	// Served and Removed have both GROUP/VERSION and GROUP/VERSION/Kind.
	Served, Removed []string
}

// Charts is those that some files belong to. It is safe for concurrent use, and reads a chart only when asked about it.
type Charts struct {
	all     []*Chart
	byPath  map[string]*Chart
	byName  map[string][]*Chart
	cluster Cluster
	pool    *render.Pool
	// looseValues are the files outside every chart that may be values of one.
	looseValues func() []valuesFile
	inclusions  func() []inclusion
}

// Chart is a folder with a Chart.yaml, or a packaged chart.
type Chart struct {
	// Path is absolute.
	Path string

	charts    *Charts
	libraries func() []*Chart
	contents  func() *contents
	values    func() []valuesFile
	shown     shown
}

// contents is the templates of a chart and its subcharts.
type contents struct {
	files     []*input.File
	templates map[string]*source // by path
	named     map[string]definition
	calls     map[string]template.Calls
}

type source struct {
	*input.File
	text   string
	masked *template.Template
}

// definition is the body of a named template.
type definition struct {
	*source
	template.Span
}

// Find lists the charts of some files.
func Find(files []*input.File, cluster Cluster, pool *render.Pool) *Charts {
	cs := &Charts{byPath: map[string]*Chart{}, byName: map[string][]*Chart{}, cluster: cluster, pool: pool}
	for _, f := range files {
		switch {
		case f.Chart != "":
			cs.add(f.Chart)
		case filepath.Base(f.Path) == "Chart.yaml" && f.Origin != input.Dependency:
			cs.add(filepath.Dir(f.Path))
		case filepath.Base(f.Path) == "values.yaml" && input.IsFile(filepath.Join(filepath.Dir(f.Path), "Chart.yaml")):
			cs.add(filepath.Dir(f.Path))
		}
	}
	cs.inclusions = sync.OnceValue(cs.findInclusions)
	cs.looseValues = sync.OnceValue(func() []valuesFile { return cs.readLooseValues(files) })
	return cs
}

func (cs *Charts) add(path string) {
	if cs.byPath[path] == nil {
		c := cs.newChart(path)
		cs.all = append(cs.all, c)
		cs.byPath[path] = c
		cs.byName[filepath.Base(path)] = append(cs.byName[filepath.Base(path)], c)
	}
}

func (cs *Charts) newChart(path string) *Chart {
	c := &Chart{Path: path, charts: cs}
	c.libraries = sync.OnceValue(c.findLibraries)
	c.contents = sync.OnceValue(c.read)
	c.values = sync.OnceValue(c.readValues)
	return c
}

// Of returns the chart that has a file among its templates, or nil.
func (cs *Charts) Of(f *input.File) *Chart { return cs.byPath[f.Chart] }

// above returns the innermost chart that a path is inside, or nil.
func (cs *Charts) above(path string) *Chart {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if c := cs.byPath[dir]; c != nil {
			return c
		}
	}
	return nil
}

func (c *Chart) read() *contents {
	read := &contents{templates: map[string]*source{}, named: map[string]definition{}, calls: map[string]template.Calls{}}
	listed, err := input.List([]string{c.Path}, nil, nil)
	if err != nil {
		return read
	}
	read.files = listed.Files
	for _, f := range listed.Files {
		if f.Chart == "" || strings.HasPrefix(filepath.Base(f.Path), ".") { // Helm leaves out hidden files
			continue
		}
		text, _ := f.Text() // the scan reports what cannot be read
		s := &source{File: f, text: text, masked: template.Mask(text)}
		read.templates[f.Path] = s
		s.masked.CountCalls(read.calls)
		for name, span := range s.masked.Definitions() {
			if _, isDefined := read.named[name]; !isDefined || f.Chart == c.Path { // a chart's own beats a subchart's
				read.named[name] = definition{s, span}
			}
		}
	}
	return read
}

// findLibraries looks for the dependencies that are not in charts/, and for theirs, elsewhere in the repository.
func (c *Chart) findLibraries() (libraries []*Chart) {
	for queue := []*Chart{c}; len(queue) > 0; queue = queue[1:] {
		for _, dependency := range input.Dependencies(queue[0].Path) {
			name := dependency.Get("name").Text()
			packaged, _ := filepath.Glob(filepath.Join(c.Path, "charts", name+"-*.tgz")) // a malformed pattern matches nothing
			if len(packaged) > 0 || input.IsFolder(filepath.Join(c.Path, "charts", name)) {
				continue
			}
			library := queue[0].dependency(name, dependency.Get("repository").Text())
			if library != nil && library != c && !slices.ContainsFunc(libraries, func(other *Chart) bool { return other.Path == library.Path }) {
				libraries = append(libraries, library)
				queue = append(queue, library)
			}
		}
	}
	return libraries
}

// dependency returns the chart at a file:// path, or else one of the name, from beside this one if possible.
func (c *Chart) dependency(name, repository string) *Chart {
	dir := filepath.Join(filepath.Dir(c.Path), name)
	if relative, isLocal := strings.CutPrefix(repository, "file://"); isLocal {
		dir = filepath.Join(c.Path, relative)
	}
	switch others := c.charts.byName[name]; {
	case c.charts.byPath[dir] != nil:
		return c.charts.byPath[dir]
	case input.IsFile(filepath.Join(dir, "Chart.yaml")):
		return c.charts.newChart(dir)
	case len(others) > 0:
		return others[0]
	}
	return nil
}

// IsOnlyCalledWhole reports whether the chart calls a named template, and only as a whole document, so that no caller adds to it.
func (c *Chart) IsOnlyCalledWhole(name string) bool {
	return c.contents().calls[name].AreWhole()
}

var (
	call     = regexp.MustCompile(`\b(?:include|template)\s+(?:"([^"]*)"|\S)`)
	variable = regexp.MustCompile(`\$\w+`)
)

// piece is some text of a template.
type piece struct {
	*source
	template.Span
}

func (p piece) String() string { return p.text[p.Start:p.End] }

// expansion is all the text on which some actions depend.
type expansion struct {
	// pieces has the assignments of their variables, and the named templates that they call, to any depth.
	pieces []piece
	// isComplete is false if a call's name is computed, or is defined nowhere here.
	isComplete bool
}

func (c *Chart) expand(file, actions string) expansion {
	e := expansion{isComplete: true}
	if s := c.contents().templates[file]; s != nil {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(variable.FindAllString(actions, -1)))) {
			for _, span := range s.masked.Assignments(name) {
				e.pieces = append(e.pieces, piece{s, span})
				actions += s.text[span.Start:span.End]
			}
		}
	}
	seen := map[string]bool{}
	for queue := []string{actions}; len(queue) > 0; queue = queue[1:] {
		for _, match := range call.FindAllStringSubmatch(queue[0], -1) {
			named, isDefined := c.definitionOf(match[1])
			e.isComplete = e.isComplete && isDefined
			if isDefined && !seen[match[1]] {
				seen[match[1]] = true
				e.pieces = append(e.pieces, piece(named))
				queue = append(queue, piece(named).String())
			}
		}
	}
	return e
}

func (e expansion) String() string {
	var text strings.Builder
	for _, p := range e.pieces {
		text.WriteString(p.String() + "\n")
	}
	return text.String()
}

// Expand returns some actions of a template, followed by the variables and the named templates that they use.
func (c *Chart) Expand(file, actions string) string {
	return actions + "\n" + c.expand(file, actions).String()
}

func (c *Chart) definitionOf(name string) (definition, bool) {
	if parent := c.parent(); parent != nil {
		named, isDefined := parent.definitionOf(name)
		_, hasOwn := c.contents().named[name]
		if isDefined && (!hasOwn || input.IsInside(c.Path, named.Chart)) { // a sibling's does not beat its own
			return named, true
		}
	}
	if named, isDefined := c.contents().named[name]; isDefined {
		return named, true
	}
	for _, library := range c.libraries() {
		if named, isDefined := library.contents().named[name]; isDefined {
			return named, true
		}
	}
	return definition{}, false
}

// AsksCluster reports whether some actions of a template depend on the cluster's release or its APIs.
func (c *Chart) AsksCluster(file, actions string) bool {
	if template.AsksCluster(actions) {
		return true
	}
	isIndirect := call.MatchString(actions) || variable.MatchString(actions)
	return isIndirect && template.AsksCluster(c.expand(file, actions).String())
}

var (
	ownCall = regexp.MustCompile(`^\s*\{\{-?\s*((tuple|list|dict)\s[^|]*\|\s*)?(include|template)\s`)
	// writesValues matches the ways in which a template can write whatever fields its values have.
	writesValues = regexp.MustCompile(`\b(toYaml|toJson|toPrettyJson|toRawJson|tpl|range|Files)\b|\.Values\S*\s*\|\s*n?indent|(?m:^\s*\{\{-?\s*[.$][\w.]*\s*-?\}\}\s*$)`)
)

// OwnText returns the named templates that an action writes, if all its fields are spelled out there, and none come from values.
func (c *Chart) OwnText(file, action string) (text string, isOwn bool) {
	if !ownCall.MatchString(action) {
		return "", false
	}
	e := c.expand(file, action)
	// The templates that it calls in turn write names and other single values, unless they are indented into it.
	direct := ""
	for _, p := range e.pieces {
		if direct == "" || strings.Contains(direct, "indent") {
			direct += p.String() + "\n"
		}
	}
	return direct, e.isComplete && !writesValues.MatchString(direct)
}
