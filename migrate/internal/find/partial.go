package find

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Use is what a tool does with a manifest. One that patches an object must gain no defaults, which would overwrite that object's settings.
type Use int

// The uses.
const (
	// Creates is for a whole object.
	Creates Use = iota
	// CreatesOrPatches is for Ansible, which patches the object if it exists, so that only the manifest shows whether it is whole.
	CreatesOrPatches
	// Patches is for a partial object.
	Patches
)

// useAt returns the use of the manifest, or of the text of manifests, at a path.
func (d *Document) useAt(path jsontree.Path) Use {
	for len(path) > 0 && (!path.Last().IsKey() || path.Last().Name == "items") {
		path = path.Parent()
	}
	if len(path) == 0 {
		return Creates
	}
	field, owner := path.Last().Name, path.Parent()
	says := func(at jsontree.Path, name, value string) bool { return d.Root.At(at).Get(name).Text() == value }
	isTriggerSource := len(owner) > 0 && owner.Last().Name == "source"
	switch {
	case field == "patchStrategicMerge", // Kyverno
		field == "manifest" && says(owner, "action", "patch"),         // Argo Workflows
		isTriggerSource && says(owner.Parent(), "operation", "patch"): // Argo Events
		return Patches
	case !slices.Contains(definitionFields(), field):
		return Creates
	case says(owner, "state", "patched"):
		return Patches
	}
	return CreatesOrPatches
}

// definitionFields lists the names under which an Ansible task has its object.
func definitionFields() []string { return []string{"definition", "resource_definition", "inline"} }

// IsPartial reports whether an object with this use is only a patch.
func (u Use) IsPartial(obj *jsontree.Value, gaps []template.Gap) bool {
	if u != CreatesOrPatches {
		return u == Patches
	}
	lacks := func(names ...string) bool {
		field := jsontree.Keys(names...)
		return obj.At(field) == nil && !slices.ContainsFunc(gaps, func(gap template.Gap) bool { return gap.MaySupply(obj, field) })
	}
	// No version of a workload can be created without its pods' labels and containers.
	isWorkload := slices.Contains([]string{"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"}, obj.Get("kind").Text())
	return isWorkload && (lacks("spec", "template", "metadata", "labels") || lacks("spec", "template", "spec", "containers"))
}

// templateName matches p.yaml.tmpl and p.tmpl.yaml. Its groups give the name of the output, p.yaml.
var templateName = regexp.MustCompile(`^(.+\.ya?ml)\.\w+$|^(.+)[-_.](?:tpl|tmpl|template)(\.ya?ml)$`)

// GeneratesPatch reports whether a file is named like the template of a patch that a kustomization lists.
// The patch need not exist, so no build can show this.
func GeneratesPatch(f *input.File) bool {
	name := filepath.Base(f.Path)
	if !templateName.MatchString(name) {
		return false
	}
	output := filepath.Join(filepath.Dir(f.Path), templateName.ReplaceAllString(name, "$1$2$3"))
	for below, dir := output, filepath.Dir(output); dir != below; below, dir = dir, filepath.Dir(dir) {
		if slices.Contains(listedPatches(dir), output) {
			return true
		}
	}
	return false
}

// listedPatches returns the paths of the merge patches of a folder's kustomization.
func listedPatches(dir string) (paths []string) {
	for _, name := range input.KustomizationNames() {
		file := filepath.Join(dir, name)
		if !input.IsFile(file) {
			continue
		}
		// A kustomization that cannot be read lists nothing, and gets a finding of its own.
		text, _ := input.Other(file).Text()
		for _, doc := range manifest.Split(text) {
			value, _ := doc.Value()
			for _, entry := range slices.Concat(value.Get("patches").Items(), value.Get("patchesStrategicMerge").Items()) {
				paths = append(paths, filepath.Join(dir, entry.Text()+entry.Get("path").Text()))
			}
		}
	}
	return paths
}
