package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// maxExpansions is how many kustomizations one build may read. Overlays that each include the last one twice double that at every level.
const maxExpansions = 1000

// Root is something that kustomize can build: a kustomization, or what a Flux Kustomization or an Argo CD Application makes of its folder.
type Root struct {
	// File defines it.
	File string
	// Deployed says that its output reaches a cluster as it is, and is not only a base for others to complete.
	Deployed bool

	source *source
	places *places
}

// Roots lists all that can be built.
func (r *Repository) Roots() (roots []*Root) {
	isBase := map[*source]bool{}
	isDeployed := map[*source]bool{}
	for _, s := range r.sources {
		for _, base := range s.bases {
			isBase[base] = isBase[base] || s.isRoot()
			isDeployed[base] = isDeployed[base] || (s.dir == "" && !s.isRoot() && s.reach == inBuild)
		}
	}
	for _, s := range r.sources {
		if s.isRoot() && s.reach == inBuild && !r.configurationFolders[s.dir] {
			roots = append(roots, &Root{File: s.file, Deployed: isDeployed[s] || !isBase[s], source: s, places: r.places})
		}
	}
	return roots
}

// isRoot reports whether a build of the source is worth having. A deployer that changes nothing gives what its folder does.
func (s *source) isRoot() bool {
	if s.dir != "" {
		return s.value != nil && s.value.Get("kind").Text() != "Component"
	}
	changesObjects := len(s.steps)+len(s.components) > 0 || len(s.transformers().Members()) > 0
	return changesObjects && len(s.resources)+len(s.bases) > 0
}

// closure lists a source and all that it builds on, each once, bases first.
func (s *source) closure() (sources []*source) {
	seen := map[*source]bool{}
	var visit func(*source)
	visit = func(s *source) {
		if seen[s] {
			return
		}
		seen[s] = true
		for _, inner := range slices.Concat(s.bases, s.components) {
			visit(inner)
		}
		sources = append(sources, s)
	}
	visit(s)
	return sources
}

// level lists the sources whose steps work on the same objects as this one's: its components, and itself.
func (s *source) level() (sources []*source) {
	for queue := []*source{s}; len(queue) > 0; queue = queue[1:] {
		if !slices.Contains(sources, queue[0]) {
			sources = append(sources, queue[0])
			queue = append(queue, queue[0].components...)
		}
	}
	return sources
}

// isPartial reports whether a source lists objects that a build here lacks.
func (s *source) isPartial() bool { return len(s.unavailable)+len(s.templates) > 0 }

func (s *source) checkExpansions() error {
	counts := map[*source]int{}
	for _, inner := range s.closure() {
		counts[inner] = 1
		for _, base := range slices.Concat(inner.bases, inner.components) {
			counts[inner] += counts[base]
		}
		if counts[inner] > maxExpansions {
			return fmt.Errorf("%w of %d kustomizations in one build", render.ErrLimit, maxExpansions)
		}
	}
	return nil
}

// Files lists those whose objects, patches and selectors the build reads.
func (root *Root) Files() (files []string) {
	for _, s := range root.source.closure() {
		files = slices.Concat(files, s.resources, s.settings)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// HasPlugin reports whether the real build runs a transformer that the one here leaves out.
func (root *Root) HasPlugin() bool {
	return slices.ContainsFunc(root.source.closure(), func(s *source) bool { return s.hasPlugin })
}

// Kustomization returns what to build for the root, with some files edited. A root that is whole is built as it is
// written, and any other as far as it is local. converted gives the form in which a cluster will see a Flux object.
func (root *Root) Kustomization(edited render.Files, converted func(*jsontree.Value) *jsontree.Value) (render.Kustomization, error) {
	s := root.source
	if err := s.checkExpansions(); err != nil {
		return render.Kustomization{}, err
	}
	if s.dir != "" && !slices.ContainsFunc(s.closure(), (*source).isPartial) {
		return render.Kustomization{Dir: s.dir, Files: edited}, nil
	}
	r := newReader(edited, root.places)
	r.converted = converted
	if s = r.again(s); s == nil {
		return render.Kustomization{}, errors.New("it does not parse")
	}
	k := s.localBuild(func(st *step) []*jsontree.Value { return st.asPatches() }, slices.ContainsFunc(s.closure(), (*source).isPartial))
	for path, text := range edited {
		if _, isRewritten := k.Files[path]; !isRewritten {
			k.Files[path] = text
		}
	}
	return k, nil
}

// again reads a source of another reader.
func (r *reader) again(s *source) *source {
	if s.dir != "" {
		return r.kustomization(s.dir)
	}
	text, _ := r.text(s.file) // which then has no documents
	if docs := manifest.Split(text); s.index < len(docs) {
		if parts := r.object(s.file, docs[s.index], s.index); s.part < len(parts) {
			return parts[s.part]
		}
	}
	return nil
}

// localBuild returns a build that needs nothing but this disk. patchesFor gives the items of patches that stand for a step.
// The kustomizations below the source are left as they are written, unless rewritesAll is set.
func (s *source) localBuild(patchesFor func(*step) []*jsontree.Value, rewritesAll bool) render.Kustomization {
	k := render.Kustomization{Dir: s.dir, Files: render.Files{}}
	if s.dir == "" { // its kustomization goes in a folder that is above no other
		k.Dir = filepath.VolumeName(s.file) + string(filepath.Separator) + ".crdshift-deployer"
		k.Files[filepath.Join(k.Dir, "kustomization.yaml")] = string(s.asKustomization(k.Dir, patchesFor).Append(nil))
	}
	for _, inner := range s.closure() {
		if rewritesAll && inner.dir != "" && inner.value != nil {
			k.Files[inner.file] = string(inner.localPart(patchesFor).Append(nil))
		}
	}
	return k
}

// localPart returns a kustomization without what is unavailable. Each merge patch gets a target, since one that names a remote object would fail the build.
func (s *source) localPart(patchesFor func(*step) []*jsontree.Value) *jsontree.Value {
	k := s.value.With("helmCharts", nil).With("helmGlobals", nil).With("helmChartInflationGenerator", nil).With("patchesStrategicMerge", nil)
	for _, list := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
		k = k.With(list, jsontree.NewArray(slices.DeleteFunc(slices.Clone(k.Get(list).Items()), func(entry *jsontree.Value) bool {
			return slices.Contains(s.unavailable, entry.Text())
		})...))
	}
	var patches []*jsontree.Value
	for _, st := range s.steps {
		if st.stage <= inPatches {
			patches = append(patches, patchesFor(st)...)
		}
	}
	return k.With("patches", jsontree.NewArray(patches...))
}

// asKustomization returns the one that does what a deployer does, for a folder.
func (s *source) asKustomization(dir string, patchesFor func(*step) []*jsontree.Value) *jsontree.Value {
	list := func(files []string, sources []*source) *jsontree.Value {
		var entries []*jsontree.Value
		for _, inner := range sources {
			files = append(slices.Clip(files), inner.dir)
		}
		for _, path := range files {
			relative, _ := filepath.Rel(dir, path) // both are absolute
			entries = append(entries, jsontree.NewString(relative))
		}
		return jsontree.NewArray(entries...)
	}
	var patches []*jsontree.Value
	for _, st := range s.steps {
		patches = append(patches, patchesFor(st)...)
	}
	return s.transformers().With("resources", list(s.resources, s.bases)).With("components", list(nil, s.components)).With("patches", jsontree.NewArray(patches...))
}

// transformers returns a deployer's settings, other than patches, that can treat two versions differently. They are spelled as in a kustomization.
func (s *source) transformers() *jsontree.Value {
	spec := s.value.Get("spec")
	if !s.isFluxKustomization() {
		spec = s.argoSettings
	}
	k := jsontree.NewObject().With("namespace", spec.Get("targetNamespace"))
	for _, field := range []string{"namespace", "namePrefix", "nameSuffix", "commonLabels"} {
		if spec.Get(field) != nil {
			k = k.With(field, spec.Get(field))
		}
	}
	return k
}

// asPatches returns the step as items of patches: one if it is a patch, and else none.
func (st *step) asPatches() []*jsontree.Value {
	if st.patch.value == nil {
		return nil
	}
	text := jsontree.NewString(string(st.patch.value.Append(nil)))
	return []*jsontree.Value{jsontree.NewObject().With("target", st.selector.asTarget()).With("patch", text).With("options", st.options)}
}

// Unreadable lists the files that keep a kustomization from being read, each with the files of objects that it may work on.
func (r *Repository) Unreadable() map[string][]string {
	resources := func(sources []*source) (files []string) {
		for _, s := range sources {
			files = append(files, s.resources...)
		}
		return files
	}
	affected := map[string][]string{}
	for _, s := range r.sources {
		if s.unreadable != "" && s.reach == anywhere {
			affected[s.unreadable] = resources(r.sources)
		}
		for _, inner := range s.level() {
			if inner.unreadable != "" {
				affected[inner.unreadable] = append(affected[inner.unreadable], resources(s.closure())...)
			}
		}
	}
	for _, f := range r.inputs {
		if f.Err != nil && input.IsFolder(f.Path) { // which may be an overlay of anything
			affected[f.Path] = resources(r.sources)
		}
	}
	maps.DeleteFunc(affected, func(_ string, files []string) bool { return len(files) == 0 })
	return affected
}
