// Package terraform finds what Terraform makes of an API version: the manifests that it
// deletes and creates again when their apiVersion changes, and the resource types that call an old version.
package terraform

import (
	"path/filepath"
	"regexp"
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

// module is the files of one folder.
type module struct {
	dir   string
	texts map[string]string
	// named has the expressions of its locals and data sources, by names such as local.a or data.b.c.
	named map[string][]hclsyntax.Expression
	// manifests are the resources that replace their object when its apiVersion changes.
	manifests []*hclsyntax.Block
}

// Read parses the modules that use a Kubernetes provider.
func Read(files []*input.File) *Modules {
	byFolder := map[string][]*input.File{}
	for _, f := range files {
		if input.HasExtension(f.Path, ".tf", ".tofu") {
			byFolder[filepath.Dir(f.Path)] = append(byFolder[filepath.Dir(f.Path)], f)
		}
	}
	ms := &Modules{spans: map[string][]span{}, typed: map[string][]Typed{}}
	for dir, files := range byFolder {
		if !slices.ContainsFunc(files, func(f *input.File) bool { return f.Contains(`"kubectl_manifest"`, `"kubernetes_`) }) {
			continue
		}
		m := &module{dir: dir, texts: map[string]string{}, named: map[string][]hclsyntax.Expression{}}
		for _, f := range files {
			ms.typed[f.Path] = m.read(f)
		}
		for _, resource := range m.manifests {
			ms.add(m, resource)
		}
	}
	slices.SortFunc(ms.globs, func(a, b glob) int { return strings.Compare(a.resource, b.resource) })
	return ms
}

func (m *module) read(f *input.File) (typed []Typed) {
	text, _ := f.Text() // the scan reports what cannot be read
	m.texts[f.Path] = text
	parsed, _ := hclsyntax.ParseConfig([]byte(text), f.Path, hcl.InitialPos) // which gives as much as does parse
	body, isParsed := parsed.Body.(*hclsyntax.Body)
	if !isParsed {
		return nil
	}
	for _, block := range body.Blocks {
		switch {
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				m.named["local."+name] = []hclsyntax.Expression{attribute.Expr}
			}
		case len(block.Labels) != 2:
		case block.Type == "data":
			m.named["data."+strings.Join(block.Labels, ".")] = expressionsOf(block)
		case block.Type == "resource" && m.replacesItsObject(block):
			m.manifests = append(m.manifests, block)
		}
		if use, isOld := typedUse(block); isOld {
			typed = append(typed, use)
		}
	}
	return typed
}

func (m *module) replacesItsObject(resource *hclsyntax.Block) bool {
	inPlace := resource.Body.Attributes["upgrade_api_version"]
	switch resource.Labels[0] {
	case "kubectl_manifest":
		return inPlace == nil || m.source(inPlace.Expr) != "true"
	case "kubernetes_manifest":
		return true
	}
	return false
}

func (m *module) source(e hclsyntax.Expression) string {
	return string(e.Range().SliceBytes([]byte(m.texts[e.Range().Filename])))
}

func expressionsOf(block *hclsyntax.Block) (expressions []hclsyntax.Expression) {
	for name, attribute := range block.Body.Attributes {
		if name != "depends_on" {
			expressions = append(expressions, attribute.Expr)
		}
	}
	return expressions
}

var (
	referenceStart = regexp.MustCompile(`^(local\.[\w-]+|data\.[\w-]+\.[\w-]+)`)
	fileName       = regexp.MustCompile(`(?:fileset\(\s*"?([^",\n]*)"?\s*,\s*)?"([^"\n]*\.(?:ya?ml|json|tpl|tftpl|tmpl|template|\{[\w,]+\}))"`)
	moduleFolder   = regexp.MustCompile(`^(\$\{path\.\w+\}|path\.\w+)`)
	interpolation  = regexp.MustCompile(`\$\{[^}]*\}`)
)

// add notes all the text and the files that a resource takes its manifest from, through locals and data sources too.
func (ms *Modules) add(m *module, resource *hclsyntax.Block) {
	name := strings.Join(resource.Labels, ".")
	seen := map[string]bool{}
	for queue := expressionsOf(resource); len(queue) > 0; queue = queue[1:] {
		at := queue[0].Range()
		ms.spans[at.Filename] = append(ms.spans[at.Filename], span{at, name})
		for _, match := range fileName.FindAllStringSubmatch(m.source(queue[0]), -1) {
			pattern := filepath.Join(m.dir, moduleFolder.ReplaceAllString(match[1], ""), moduleFolder.ReplaceAllString(match[2], ""))
			ms.globs = append(ms.globs, glob{filepath.ToSlash(interpolation.ReplaceAllString(pattern, "*")), name})
		}
		for _, traversal := range queue[0].Variables() {
			if named := referenceStart.FindString(string(traversal.SourceRange().SliceBytes([]byte(m.texts[at.Filename])))); !seen[named] {
				seen[named] = true
				queue = append(queue, m.named[named]...)
			}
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
