// Package terraform finds what Terraform makes of an API version: the manifests that it
// deletes and creates again when their apiVersion changes, and the resource types that call an old version.
package terraform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/crdshift/crdshift/migrate/internal/input"
)

// Modules is what the Terraform files among some inputs manage. It does not change once it is read.
type Modules struct {
	// spans has the parts of each Terraform file that become a replaced manifest, and globs the other files that do.
	spans map[string][]span
	globs []glob
	typed map[string][]Typed
}

type span struct {
	hcl.Range
	resource string
}

type glob struct{ pattern, resource string }

// Read parses the Terraform files, if some of them use a Kubernetes provider.
func Read(files []*input.File) *Modules {
	withExtension := func(extensions ...string) []*input.File {
		return slices.DeleteFunc(slices.Clone(files), func(f *input.File) bool { return !input.HasExtension(f.Path, extensions...) })
	}
	ms := &Modules{spans: map[string][]span{}, typed: map[string][]Typed{}}
	sources := withExtension(".tf", ".tofu")
	if !slices.ContainsFunc(sources, func(f *input.File) bool { return f.Contains(`"kubectl_manifest"`, `"kubernetes_`) }) {
		return ms
	}
	for _, m := range readModules(sources, withExtension(".tfvars")) {
		for _, block := range m.blocks {
			if use, isOld := typedUse(block); isOld {
				file := block.TypeRange.Filename
				ms.typed[file] = append(ms.typed[file], use)
			}
		}
		for _, resource := range m.blocksOf("resource", 2) {
			if replacesItsObject(resource) {
				ms.add(m, resource)
			}
		}
	}
	slices.SortFunc(ms.globs, func(a, b glob) int { return strings.Compare(a.resource, b.resource) })
	return ms
}

func replacesItsObject(resource *hclsyntax.Block) bool {
	switch resource.Labels[0] {
	case "kubectl_manifest":
		return literalOf(resource, "upgrade_api_version") != "true"
	case "kubernetes_manifest":
		return true
	}
	return false
}

// add notes all the text and the files that a resource takes its manifest from, through locals, data sources, variables and outputs too.
func (ms *Modules) add(m *module, resource *hclsyntax.Block) {
	name := strings.Join(resource.Labels, ".")
	seen := map[expression]bool{}
	for queue := m.argumentsOf(resource); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if seen[e] {
			continue
		}
		seen[e] = true
		at := e.Range()
		ms.spans[at.Filename] = append(ms.spans[at.Filename], span{at, name})
		for _, pattern := range filesOf(e) {
			ms.globs = append(ms.globs, glob{pattern, name})
		}
		for _, reference := range e.Variables() {
			definitions, _ := e.module.resolve(reference)
			queue = append(queue, definitions...)
		}
	}
}

// Replacer names the resource that would delete and create the manifest at an offset of a file, if its apiVersion changed. It returns "" if there is none.
func (ms *Modules) Replacer(path string, offset int) string {
	for _, s := range ms.spans[path] {
		if s.ContainsOffset(offset) {
			return s.resource
		}
	}
	for _, g := range ms.globs {
		if matches, _ := doublestar.Match(g.pattern, filepath.ToSlash(path)); matches { // a malformed pattern matches nothing
			return g.resource
		}
	}
	return ""
}

// Typed lists the resources and data sources of a file whose types call a beta version.
func (ms *Modules) Typed(path string) []Typed { return ms.typed[path] }
