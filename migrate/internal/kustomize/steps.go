package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// step is one thing that a build does to the objects that a selector matches: a patch, or the use of some fields.
type step struct {
	owner    *source
	selector Selector
	// target is where the selector is written. It has no value for a merge patch that names its own object.
	target node
	patch  node
	// options are those of an item of patches.
	options *jsontree.Value
	fields  []node // strings that hold a field's path
	stage   stage
	// lacksPatch says that its patch is missing, empty or not YAML.
	lacksPatch bool
}

// stage is when kustomize takes a step, within one kustomization.
type stage int

const (
	inPatchesStrategicMerge stage = iota
	inPatches
	inPatchesJSON6902
	afterPatches // a replacement, a variable, a field spec or a transformer
)

func stageOf(list string) stage {
	if i := slices.Index([]string{"patchesStrategicMerge", "patches", "patchesJson6902"}, list); i >= 0 {
		return stage(i)
	}
	return afterPatches
}

// stepsIn finds a source's steps in a document, in the order in which kustomize takes them. Files are named from dir.
func (r *reader) stepsIn(s *source, root node, dir string) (steps []*step) {
	root.value.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if v.Kind() != jsontree.Object && v.Kind() != jsontree.String {
			return true
		}
		list := ""
		if len(path) > 1 && !path.Last().IsKey() {
			list = path.Parent().Last().Name
		}
		n := root.child(path...)
		switch kind := v.Get("kind").Text(); {
		case kind == "CustomResourceDefinition" && v.Get("spec") != nil:
			return false
		case kind == "PatchStrategicMergeTransformer":
			for _, item := range append(n.field("paths").items(), n.field("patches")) {
				steps = append(steps, r.patchSteps(s, item, dir, afterPatches)...)
			}
			return false
		case stageOf(list) != afterPatches, v.Get("target") != nil && IsSelector(root.value, path.Child(jsontree.Key("target"))):
			steps = append(steps, r.patchSteps(s, n, dir, stageOf(list))...)
			return false
		case list == "replacements" && v.Get("path") != nil && dir != "":
			for _, listed := range r.nodesOf(s, realPath(dir, v.Get("path").Text())) {
				steps = append(steps, r.stepsIn(s, listed, "")...)
			}
		case v.Kind() == jsontree.Object && IsSelector(root.value, path):
			steps = append(steps, &step{owner: s, selector: NewSelector(v), target: n, fields: fieldsOf(n, root.child(path.Parent()...)), stage: afterPatches})
		}
		return true
	})
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.stage, b.stage) })
	return steps
}

// realPath returns "" for a file that is not there.
func realPath(dir, name string) string {
	path, _ := filepath.EvalSymlinks(filepath.Join(dir, name))
	return path
}

// fieldsOf lists the field paths that go with a selector.
func fieldsOf(selector, owner node) (fields []node) {
	fields = []node{selector.field("fieldPath"), selector.field("path")}
	switch selector.path.Last().Name {
	case "select":
		fields = owner.field("fieldPaths").items()
	case "objref":
		fields = []node{owner.field("fieldref").field("fieldPath"), owner.field("fieldref").field("fieldpath")}
	}
	return slices.DeleteFunc(fields, func(n node) bool { return n.value.Text() == "" })
}

// patchSteps reads an item of a list of patches: a file's name, a patch's text, a merge patch, or a map with one of those and a target.
func (r *reader) patchSteps(s *source, item node, dir string, stage stage) (steps []*step) {
	target := item.field("target")
	patches := r.patchesOf(s, item, dir, stage)
	if patches == nil && target.value != nil {
		return []*step{{owner: s, selector: NewSelector(target.value), target: target, stage: stage, lacksPatch: true}}
	}
	for _, patch := range patches {
		next := &step{owner: s, selector: selectorOf(patch.value), target: target, patch: patch, options: item.value.Get("options"), stage: stage}
		if target.value != nil {
			next.selector = NewSelector(target.value)
		}
		if target.value != nil || patch.value.Get("kind") != nil {
			steps = append(steps, next)
		}
		// A patch of a Flux object may give that patches of its own.
		nested := &source{node: patch, reach: anywhere}
		if nested.steps = r.stepsIn(nested, patch, ""); len(nested.steps) > 0 {
			r.sources = append(r.sources, nested)
		}
	}
	return steps
}

func (r *reader) patchesOf(s *source, item node, dir string, stage stage) (patches []node) {
	text := item.value.Text()
	name := text + item.value.Get("path").Text()
	switch {
	case strings.ContainsAny(text, "\n{"):
		patches, _ = nodesIn(item.file, text) // one that does not parse fails the build
	case item.value.Get("kind") != nil && stage == inPatchesStrategicMerge:
		patches = []node{item}
	case item.value.Get("patch").Kind() == jsontree.Array:
		patches = []node{item.field("patch")}
	case item.value.Get("patch") != nil:
		patches, _ = nodesIn(item.file, item.value.Get("patch").Text())
	case item.value.Get("jsonOp") != nil:
		patches, _ = nodesIn(item.file, item.value.Get("jsonOp").Text())
	case dir != "" && name != "":
		if path := realPath(dir, name); path != "" {
			r.patchFiles[path] = true
			patches = r.nodesOf(s, path)
		}
	}
	return patches
}

func (st *step) mayMatchKind(o Object) bool { return st.selector.selectsKind(o.before()) }

// mayMatchName allows for a prefix or a suffix, and for a name that is filled in later.
func (st *step) mayMatchName(o Object) bool {
	return !st.selector.namesOneObject() || !plainName.MatchString(o.Name) || strings.Contains(st.selector.Get("name").Text(), o.Name)
}
