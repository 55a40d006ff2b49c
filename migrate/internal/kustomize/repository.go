// Package kustomize finds the patches, selectors and field paths of kustomize and Flux, and proposes how they follow their objects.
//
// [Read] parses the kustomizations and the objects that hold patches. [Repository.Follow] has kustomize itself show which
// objects each selector matches, and proposes a change for each value. [Repository.Roots] lists what to build to judge those proposals.
package kustomize

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// Repository is the patch sources among some files, and those that they build on. It does not change once it is read.
type Repository struct {
	*reader
	inputs []*input.File
}

// source is a document that has steps: a kustomization, or an object with patches such as a Flux Kustomization.
type source struct {
	node
	steps []*step
	// fieldSpecs has the steps from its configurations, which hold in every build that includes it.
	fieldSpecs []*step
	// dir is set for a kustomization.
	dir string
	// index tells the documents of one file apart, before and after an edit, and part the sources of one document.
	index, part int
	reach       reach
	// argoSettings is the kustomize field of the Argo CD source that it stands for.
	argoSettings *jsontree.Value

	// What a build of it reads.
	resources         []string // files of objects
	templates         []string // folders of charts, whose objects are known only by their types
	bases, components []*source
	settings          []string // its own file, and those of its patches, transformers and replacements
	// unavailable has the entries of its lists that cannot be built here: remote bases, missing files and plugins.
	unavailable []string
	// hasRemoteObjects says that a resource or a component is among them, and hasPlugin that a transformer is.
	hasRemoteObjects, hasPlugin bool

	// unreadable is a file of it that does not parse, so that what it does to its bases is unknown.
	unreadable string
}

// reader parses patch sources, from the disk or from an edit of it.
type reader struct {
	edited render.Files
	// converted, if set, gives the form in which a cluster will see an object.
	converted func(*jsontree.Value) *jsontree.Value

	sources        []*source
	kustomizations map[string]*source // by folder, and nil where there is none
	patchFiles     map[string]bool
	resourceFiles  map[string]bool
	realFolders    map[string]string // by a path that may have links
	places         *places
	// configurationFolders have kustomizations that build transformers, and not objects for a cluster.
	configurationFolders map[string]bool
}

func newReader(edited render.Files, places *places) *reader {
	return &reader{
		edited: edited, places: places, kustomizations: map[string]*source{},
		patchFiles: map[string]bool{}, resourceFiles: map[string]bool{}, configurationFolders: map[string]bool{},
		realFolders: map[string]string{},
	}
}

// Read finds the patch sources in some files, and the kustomizations in the folders above them.
func Read(inputs, neighbours []*input.File) *Repository {
	all := slices.DeleteFunc(slices.Concat(inputs, neighbours), func(f *input.File) bool { return f.Origin == input.Dependency })
	r := &Repository{reader: newReader(nil, newPlaces(all)), inputs: all}
	for _, f := range all {
		for dir := filepath.Dir(f.Path); f.Path != "" && !r.hasVisited(dir); dir = filepath.Dir(dir) {
			r.kustomization(dir)
		}
	}
	// A patch of a Flux object looks like one, so the kustomizations come first.
	taken := map[string]bool{}
	for _, s := range r.sources {
		for _, path := range s.settings {
			taken[path] = true
		}
	}
	for _, f := range all {
		if f.Role == input.RoleYAML && !taken[f.Path] && f.Contains("patches", fluxKustomizations) {
			r.addObjects(f)
		}
	}
	return r
}

// IsPatch reports whether a kustomization takes patches from a file.
func (r *Repository) IsPatch(path string) bool { return r.patchFiles[path] }

// IsResource reports whether a build takes objects from a file.
func (r *Repository) IsResource(path string) bool { return r.resourceFiles[path] }

func (r *reader) hasVisited(dir string) bool {
	_, visited := r.kustomizations[dir]
	return visited
}

// kustomization reads the one in a folder, and those that it builds on. It returns nil if there is none.
func (r *reader) kustomization(dir string) *source {
	if r.hasVisited(dir) {
		return r.kustomizations[dir]
	}
	r.kustomizations[dir] = nil
	file := r.kustomizationIn(dir)
	if file == "" {
		return nil
	}
	s := &source{node: node{file: file}, dir: dir, settings: []string{file}}
	r.kustomizations[dir] = s
	r.sources = append(r.sources, s)
	text, err := r.text(file)
	nodes, parses := nodesIn(file, text)
	if err != nil || !parses {
		r.readUnparsed(s, text, err)
		return s
	}
	if len(nodes) > 0 {
		s.node = nodes[0]
	}
	s.steps = r.stepsIn(s, s.node, dir)
	for _, listed := range r.configurations(s, s.node, []string{dir}, "transformers") {
		s.steps = append(s.steps, r.stepsIn(s, listed, dir)...)
	}
	for _, listed := range r.configurations(s, s.node, []string{dir}, "configurations") {
		s.fieldSpecs = append(s.fieldSpecs, r.stepsIn(s, listed, dir)...)
	}
	r.readResources(s)
	r.readCommentedPatches(s, text)
	return s
}

// kustomizationIn returns the real path of a folder's kustomization, or "". One that is a broken link keeps its own.
func (r *reader) kustomizationIn(dir string) string {
	for _, name := range input.KustomizationNames() {
		path := filepath.Join(dir, name)
		if !exists(path) || input.IsFolder(path) {
			continue
		}
		if resolved, err := r.realPath(path); err == nil {
			return resolved
		}
		return path
	}
	return ""
}

// realPath is [filepath.EvalSymlinks], but looks at the folders above a path only once.
func (r *reader) realPath(path string) (_ string, err error) {
	dir := filepath.Dir(path)
	if r.realFolders[dir] == "" {
		if r.realFolders[dir], err = filepath.EvalSymlinks(dir); err != nil {
			return "", err
		}
	}
	path = filepath.Join(r.realFolders[dir], filepath.Base(path))
	if info, err := os.Lstat(path); err == nil && info.Mode().Type()&^fs.ModeDir == 0 {
		return path, nil
	}
	return filepath.EvalSymlinks(path)
}

func (r *reader) readResources(s *source) {
	for _, entry := range s.texts("resources", "bases") {
		if !r.include(s, filepath.Join(s.dir, entry)) {
			s.unavailable = append(s.unavailable, entry)
		}
	}
	for _, entry := range s.texts("components") {
		if !r.includeComponent(s, filepath.Join(s.dir, entry)) {
			s.unavailable = append(s.unavailable, entry)
		}
	}
	s.hasRemoteObjects = len(s.unavailable) > 0
	for _, list := range []string{"generators", "transformers", "validators"} {
		for _, entry := range s.texts(list) {
			if !r.isBuiltIn(s, entry) {
				s.unavailable = append(s.unavailable, entry)
				s.hasPlugin = s.hasPlugin || list == "transformers"
			}
		}
	}
	home := "charts"
	if given := s.value.Get("helmGlobals").Get("chartHome").Text(); given != "" {
		home = given
	}
	for _, chart := range s.value.Get("helmCharts").Items() {
		s.templates = append(s.templates, filepath.Join(s.dir, home, chart.Get("name").Text()))
	}
}

// include adds a file of objects or a base, if that is on this disk.
func (r *reader) include(s *source, path string) bool {
	path, err := r.realPath(path)
	switch {
	case err != nil:
		return false
	case input.IsFile(path):
		s.resources = append(s.resources, path)
		r.resourceFiles[path] = true
	case r.kustomization(path) != nil:
		s.bases = append(s.bases, r.kustomization(path))
	default:
		return false
	}
	return true
}

func (r *reader) includeComponent(s *source, path string) bool {
	path, err := r.realPath(path)
	if err != nil || r.kustomization(path) == nil {
		return false
	}
	s.components = append(s.components, r.kustomization(path))
	return true
}

// isBuiltIn reports whether an entry of a list such as transformers is here, and configures no plugin.
func (r *reader) isBuiltIn(s *source, entry string) bool {
	listed := r.configuration(s, entry, []string{s.dir})
	return len(listed) > 0 && !slices.ContainsFunc(listed, func(n node) bool { return n.value.Get("apiVersion").Text() != "builtin" })
}

// configurations returns the documents that a list of a kustomization names. visited has the folders that led to it, its own last.
func (r *reader) configurations(s *source, kustomization node, visited []string, list string) (nodes []node) {
	for _, entry := range kustomization.texts(list) {
		if strings.Contains(entry, "\n") {
			inline, _ := nodesIn(kustomization.file, entry) // kustomize reports one that does not parse
			nodes = append(nodes, inline...)
		} else {
			nodes = append(nodes, r.configuration(s, entry, visited)...)
		}
	}
	return nodes
}

// configuration returns the documents of one such entry: text, a file, or the resources of another folder.
func (r *reader) configuration(s *source, entry string, visited []string) []node {
	const deepest = 8
	if strings.Contains(entry, "\n") {
		inline, _ := nodesIn(s.file, entry)
		return inline
	}
	path, err := r.realPath(filepath.Join(visited[len(visited)-1], entry))
	if err != nil || slices.Contains(visited, path) || len(visited) > deepest {
		return nil
	}
	if !input.IsFolder(path) {
		return r.nodesOf(s, path)
	}
	r.configurationFolders[path] = true
	for _, inner := range r.nodesOf(s, r.kustomizationIn(path)) {
		return r.configurations(s, inner, append(slices.Clip(visited), path), "resources")
	}
	return nil
}

var (
	mayHaveSteps = regexp.MustCompile(`patches|replacements|[lL]abels|namespace|transformers|configurations|components|vars`)
	pathWord     = regexp.MustCompile(`[\w./-]+`)
)

// readUnparsed guesses what a kustomization that does not parse builds on: each word of it that is a path.
func (r *reader) readUnparsed(s *source, text string, err error) {
	if err != nil || mayHaveSteps.MatchString(text) {
		s.unreadable = s.file
	}
	if err != nil {
		s.reach = anywhere
	}
	for _, word := range pathWord.FindAllString(text, -1) {
		if path := filepath.Join(s.dir, word); path != s.dir {
			r.include(s, path)
		}
	}
}

var (
	listKey       = regexp.MustCompile(`^#? ?(\w+):`)
	commentedFile = regexp.MustCompile(`^\s*#\s*-\s*(?:path:\s*)?([\w./-]+\.ya?ml)\s*$`)
)

// readCommentedPatches finds the patches that are commented out, as kubebuilder scaffolds them. They are still no whole objects.
func (r *reader) readCommentedPatches(s *source, text string) {
	list := ""
	for line := range strings.Lines(text) {
		if key := listKey.FindStringSubmatch(line); key != nil {
			list = key[1]
		}
		if file := commentedFile.FindStringSubmatch(line); file != nil && strings.HasPrefix(list, "patches") {
			dormant := &source{node: node{file: s.file}, reach: nowhere}
			dormant.steps = r.patchSteps(dormant, node{file: s.file, value: jsontree.NewString(file[1])}, s.dir, inPatches)
			dormant.unreadable = ""
			r.sources = append(r.sources, dormant)
		}
	}
}

// addObjects adds the documents of a file that may hold patches.
func (r *reader) addObjects(f *input.File) {
	file := Key(f)
	index := 0
	for part := range f.Parts() {
		for _, doc := range manifest.Split(part.Text) {
			found := r.object(file, doc, index) // which may add to r.sources itself
			r.sources = append(r.sources, found...)
			index++
		}
	}
}

// Key is what identifies a file here: its path or, for a stream, its name.
func Key(f *input.File) string {
	if f.Path == "" {
		return f.Name
	}
	return f.Path
}
