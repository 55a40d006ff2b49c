package kustomize

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
)

const fluxKustomizations = "kustomize.toolkit.fluxcd.io"

// reach says where the objects of a source's steps are.
type reach int

const (
	// inBuild means in what the source lists.
	inBuild reach = iota
	// anywhere means in this repository, at a place that is not known.
	anywhere
	// elsewhere means that they may be another repository's, even if this one has a folder of the same name.
	elsewhere
	// nowhere means that there are none to look at, as for a stream or a patch that is commented out. Its own word is taken for its type.
	nowhere
)

// object reads a document other than a kustomization. It returns nil unless that has patches or deploys a folder,
// and several sources if its patches are for several places.
func (r *reader) object(file string, doc *manifest.Document, index int) []*source {
	mayHaveSteps := strings.Contains(doc.Text, "patches") || strings.Contains(doc.Text, fluxKustomizations)
	if !mayHaveSteps || strings.Contains(doc.Text, "kind: CustomResourceDefinition") {
		return nil
	}
	s := &source{node: nodeOf(file, doc), index: index, settings: []string{file}}
	s.text = strings.Clone(s.text)
	if r.converted != nil && s.value != nil {
		s.value = r.converted(s.value)
	}
	// Outside a kustomization, a map that is merely named like a selector must say what it selects.
	isVague := func(s *step) bool { return s.patch.value == nil && s.selector.Get("kind") == nil }
	s.steps = slices.DeleteFunc(r.stepsIn(s, s.node, ""), isVague)
	if len(s.steps) == 0 && !s.isFluxKustomization() {
		return nil
	}
	return r.locate(s)
}

func (s *source) isFluxKustomization() bool {
	gvk := kube.Type(s.value)
	return gvk.Group == fluxKustomizations && gvk.Kind == "Kustomization"
}

// locate finds the folder or the chart that an object deploys. It returns the source, or the parts into which it splits that.
func (r *reader) locate(s *source) []*source {
	spec := s.value.Get("spec")
	switch kind := kube.Type(s.value).GroupKind().String(); {
	case !filepath.IsAbs(s.file):
		s.reach = nowhere
	case s.isFluxKustomization():
		dir := r.places.resolve(s.file, spec.Get("path").Text())
		r.deploy(s, dir, r.places.isOwnSource(s.file, spec.Get("sourceRef"), dir != ""), spec)
	case kind == "HelmRelease.helm.toolkit.fluxcd.io" && cmp.Or(spec.Get("chart"), spec.Get("chartRef")) != nil:
		chart := spec.Get("chart").Get("spec")
		dir := r.places.chart(s.file, chart.Get("chart").Text())
		if dir != "" {
			s.templates = []string{dir}
		}
		if dir == "" || !r.places.isOwnSource(s.file, chart.Get("sourceRef"), true) {
			s.reach = elsewhere
		}
	default:
		return r.splitByArgoSource(s)
	}
	return []*source{s}
}

// deploy gives a source what Flux finds in a folder, or "" if that is not here. settings may list components.
func (r *reader) deploy(s *source, dir string, isOwn bool, settings *jsontree.Value) {
	switch {
	case !isOwn:
		s.reach = elsewhere
	case dir == "":
		s.reach = anywhere
	}
	if dir == "" {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // what cannot be read is reported as an input
		switch {
		case err != nil, entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() && r.include(s, path):
			return fs.SkipDir
		case entry.IsDir() && input.IsFile(filepath.Join(path, "Chart.yaml")):
			s.templates = append(s.templates, path)
			return fs.SkipDir
		case input.HasExtension(path, ".yaml", ".yml") && input.Other(path).Contains("apiVersion"):
			r.include(s, path)
		}
		return nil
	})
	for _, component := range settings.Get("components").Items() {
		r.includeComponent(s, filepath.Join(dir, component.Text()))
	}
}

// places answers where the paths and sources that Flux and Argo CD name lead.
type places struct {
	// folders has each folder above an input, and charts the charts among them by their folders' names.
	folders map[string]bool
	charts  map[string]string
	// templates has those of each chart.
	templates map[string][]string
	// gitRepositories has the URLs of Flux's, by their names.
	gitRepositories func() map[string][]string
}

func newPlaces(files []*input.File) *places {
	p := &places{folders: map[string]bool{}, charts: map[string]string{}, templates: map[string][]string{}}
	for _, f := range files {
		for dir := filepath.Dir(f.Path); !p.folders[dir]; dir = filepath.Dir(dir) {
			p.folders[dir] = true
		}
		if f.Chart != "" {
			p.templates[f.Chart] = append(p.templates[f.Chart], f.Path)
		}
		if filepath.Base(f.Path) == "Chart.yaml" {
			p.charts[filepath.Base(filepath.Dir(f.Path))] = filepath.Dir(f.Path)
		}
	}
	p.gitRepositories = sync.OnceValue(func() map[string][]string { return gitRepositoriesIn(files) })
	return p
}

func gitRepositoriesIn(files []*input.File) map[string][]string {
	urls := map[string][]string{}
	for _, f := range files {
		if f.Role != input.RoleYAML || !f.Contains("source.toolkit.fluxcd.io") {
			continue
		}
		text, _ := f.Text() // the scan reports what cannot be read
		for _, doc := range manifest.Split(text) {
			if !strings.Contains(doc.Text, "GitRepository") || strings.Contains(doc.Text, "kind: CustomResourceDefinition") {
				continue
			}
			if value, _ := doc.Value(); value.Get("kind").Text() == "GitRepository" {
				name := kube.Identify(value).Name
				urls[name] = append(urls[name], value.Get("spec").Get("url").Text())
			}
		}
	}
	return urls
}

// resolve finds a folder that a file names from the root of its repository, or returns "".
// Without Git, the root is the outermost folder from which the path leads to an input.
func (p *places) resolve(file, path string) (found string) {
	if root := ospath.GitRoot(filepath.Dir(file)); root != "" {
		if dir := realPath(root, path); input.IsFolder(dir) {
			return dir
		}
	}
	if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
		return ""
	}
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if candidate := filepath.Join(dir, path); p.folders[candidate] && !input.IsInside(dir, candidate) {
			found = candidate
		}
	}
	return found
}

// chart finds a chart by its path, or among the inputs by its folder's name, or returns "".
func (p *places) chart(file, name string) string {
	if dir := p.resolve(file, name); dir != "" && input.IsFile(filepath.Join(dir, "Chart.yaml")) {
		return dir
	}
	return p.charts[name]
}

// isOwnSource reports whether a Flux sourceRef is surely the repository that a file is in. hasPath says that this has the path that goes with it.
func (p *places) isOwnSource(file string, ref *jsontree.Value, hasPath bool) bool {
	const bootstrapped = "flux-system" // the name that flux bootstrap gives to the repository that it writes to
	name := ref.Get("name").Text()
	switch {
	case ref == nil:
		return hasPath
	case ref.Get("kind").Text() != "GitRepository":
		return false
	case name == bootstrapped:
		return true
	}
	urls, isDefined := p.gitRepositories()[name]
	if !isDefined {
		return hasPath
	}
	return slices.ContainsFunc(urls, func(url string) bool { return p.isOwnURL(file, url) })
}

// ownerAndName ends a repository's URL, whatever its protocol.
var ownerAndName = regexp.MustCompile(`([^/:]+/[^/]+?)(?:\.git)?/?$`)

func (p *places) isOwnURL(file, url string) bool {
	wanted := ownerAndName.FindStringSubmatch(url)
	root := ospath.GitRoot(filepath.Dir(file))
	if wanted == nil || root == "" {
		return false
	}
	return slices.ContainsFunc(input.Remotes(root), func(remote string) bool {
		have := ownerAndName.FindStringSubmatch(remote)
		return have != nil && strings.EqualFold(have[1], wanted[1])
	})
}
