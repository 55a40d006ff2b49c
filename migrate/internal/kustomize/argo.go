package kustomize

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// splitByArgoSource returns a source for each Argo CD source that has some of a document's steps, since each names its own
// repository and folder. The steps that are in none, which are all of them in most other documents, get one together.
func (r *reader) splitByArgoSource(whole *source) (parts []*source) {
	byPath := map[string]*source{}
	for _, st := range whole.steps {
		from := whole.argoSourceAround(st.target.path)
		s := byPath[from.path.String()]
		if s == nil {
			s = &source{node: whole.node, index: whole.index, part: len(parts), settings: whole.settings}
			r.locateArgoSource(s, from.value)
			byPath[from.path.String()] = s
			parts = append(parts, s)
		}
		st.owner = s
		s.steps = append(s.steps, st)
	}
	return parts
}

// argoSourceAround has no value if the path is in none. A list or a chart's values may hold an Application too, and there the repoURL shows it.
func (s *source) argoSourceAround(path jsontree.Path) node {
	for at := path; len(at) > 0; at = at.Parent() {
		isListed := len(at) > 1 && at.Parent().Last().Name == "sources"
		isNamedSo := isListed || at.Last().Name == "source" || at.Last().Name == "drySource"
		if from := s.child(at...); isNamedSo && (s.isArgoObject() || from.value.Get("repoURL") != nil) {
			return from
		}
	}
	return node{}
}

func (s *source) isArgoObject() bool {
	gvk := kube.Type(s.value)
	return gvk.Group == "argoproj.io" && (gvk.Kind == "Application" || gvk.Kind == "ApplicationSet")
}

// locateArgoSource finds what an Argo CD source deploys. from is nil for the steps that are in none.
func (r *reader) locateArgoSource(s *source, from *jsontree.Value) {
	isForeign := func(from *jsontree.Value) bool {
		return from.Get("repoURL") != nil && !r.places.isOwnURL(s.file, from.Get("repoURL").Text())
	}
	// What an ApplicationSet's generator has is merged into its template.
	var template *jsontree.Value
	if s.isArgoObject() {
		template = s.value.Get("spec").Get("template").Get("spec")
	}
	isOwn := !isForeign(from)
	if from.Get("repoURL") == nil {
		isOwn = !isForeign(template.Get("source")) && !slices.ContainsFunc(template.Get("sources").Items(), isForeign)
	}
	// A build would take a parameter in a path or a target for plain text, and match nothing.
	hasParameters := template != nil && from != nil && strings.Contains(from.String(), "{{")
	switch isPlaced := from.Get("path") != nil || template == nil; {
	case from == nil && !isOwn:
		s.reach = elsewhere
	case from == nil, isOwn && hasParameters, isOwn && !isPlaced:
		s.reach = anywhere
	default:
		dir := r.places.resolve(s.file, from.Get("path").Text())
		s.argoSettings = from.Get("kustomize")
		r.deploy(s, dir, isOwn && dir != "", s.argoSettings)
	}
}
