package files

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/embedded"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

var (
	placeholder = regexp.MustCompile(`\$\{`)
	// A whole value may also be envsubst's $NAME, kustomize's $(NAME) or a pipeline's __NAME__.
	anyPlaceholder = regexp.MustCompile(`\$\{|^(\$[A-Za-z_]\w*|\$\(\w+\)|__\w+__)$`)
	// A manifest inside other text may also be given to a shell, or to Helm's tpl.
	innerPlaceholder = regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|^__\w+__$`)
)

// follower converts what one document holds besides its own objects: patches, selectors, references and other manifests.
type follower struct {
	reading
	d       *document
	root    *jsontree.Value
	changes map[string]*kustomize.Change
	// mayName is false if the text names no old version of a named move, which spares most of the work.
	mayName bool
}

func (r reading) follower(d *document, root *jsontree.Value) *follower {
	f := &follower{reading: r, d: d, root: root, mayName: r.moves.MayBeIn(d.Text)}
	if !r.streams || d.isManifest || r.isInner { // a stream has only the manifests
		f.changes = r.plan.Changes(r.file.key(), d.Text)
	}
	return f
}

// value returns what becomes of the value at a path.
func (f *follower) value(path jsontree.Path, v, parent *jsontree.Value) *jsontree.Value {
	if c := f.change(path); c != nil && jsontree.Equal(c.Before, v) {
		v = f.follow(path, c)
		if v.Kind() == jsontree.String {
			return v
		}
		return f.inside(path, v)
	}
	if v.Kind() == jsontree.Object && f.isSelector(path) {
		f.warnOfSelector(path, v)
		return f.inside(path, v)
	}
	isManifest := v.Get("metadata") != nil || v.Get("spec") != nil || len(path) == 0
	switch {
	case v.Kind() == jsontree.String && strings.ContainsAny(v.Text(), "\n{"):
		return f.embedded(path, v)
	case !f.mayName, f.isPatchAt(path), v.Get("$patch") != nil:
	case isManifest:
		m := f.moves.Named(v.Get("apiVersion").Text(), v.Get("kind").Text())
		switch {
		case m == nil && !f.template.In(v.Get("kind").Text()):
		case f.ignores(path.Child(jsontree.Key("apiVersion"))), len(path) > 0 && f.ignores(path):
			return v
		case m == nil:
			return f.objectOfAnyKind(path, f.inside(path, v))
		default:
			return f.object(path, m, f.inside(path, v))
		}
	default:
		if ref := f.moves.In(v, parent, path); ref != nil && !f.ignores(path.Child(ref.Field...)) {
			v = f.reference(path, v, ref)
		} else if f.moves.Beside(v) && !f.ignores(path.Child(jsontree.Key("version"))) {
			f.d.add(nil, f.root, kube.NewFinding(finding.Warning, finding.OldReference, path.Child(jsontree.Key("version")),
				fmt.Sprintf("this stays in %s, since the target does not name the group %s", v.Get("version").Text(), v.Get("group").Text()),
				"name that group with another --to, or the whole project with --for"))
		}
	}
	return f.inside(path, v)
}

// isPatchAt reports whether the value at a path is a partial object, which only the plan may convert.
func (f *follower) isPatchAt(path jsontree.Path) bool {
	if len(path) == 0 {
		return f.isPatch
	}
	if f.root.Get("kind").Text() == "PatchStrategicMergeTransformer" {
		return path[0].Name == "paths" || path[0].Name == "patches"
	}
	return path.Last().Name == "patch" || path.Last().Name == "jsonOp" || len(path) > 1 && path.Parent().Last().Name == "patchesStrategicMerge"
}

// inside converts what a value holds.
func (f *follower) inside(path jsontree.Path, v *jsontree.Value) *jsontree.Value {
	if kind := v.Get("kind").Text(); kind == "CustomResourceDefinition" || kind == "ClusterClass" {
		return v
	}
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if step.Name == lastApplied || child.Kind() < jsontree.String {
			return child
		}
		return f.value(append(path, step), child, v)
	})
}

func (f *follower) change(path jsontree.Path) *kustomize.Change {
	if f.changes == nil {
		return nil
	}
	return f.changes[path.String()]
}

func (f *follower) ignores(path jsontree.Path) bool {
	return ignore.In(f.d.Text) && ignore.Line(f.d.Text, f.d.Locate(path))
}

// follow makes a change that the plan has.
func (f *follower) follow(path jsontree.Path, c *kustomize.Change) *jsontree.Value {
	if c.Move == nil {
		for _, found := range c.Findings {
			f.d.add(nil, f.root, found.MovedTo(path.Child(found.Path...)))
		}
		return c.Before
	}
	field := kustomize.Selector{Value: c.Before}.VersionField()
	at := place{move: c.Move, path: path, field: jsontree.Keys(field), isCounted: c.Before.Get(field) != nil}
	f.settle(at, runner.Result{Object: c.After, Findings: c.Findings})
	if c.After == nil {
		return c.Before
	}
	return c.After
}

// embedded converts the manifests in a string.
func (f *follower) embedded(path jsontree.Path, v *jsontree.Value) *jsontree.Value {
	isPatch := f.isPatchAt(path)
	isTransformer := len(path) == 2 && path[0].Name == "transformers"
	if !isPatch && !isTransformer && (!f.mayName || !f.moves.MayBeIn(v.Text())) || f.template.In(v.Text()) || f.ignores(path) {
		return v
	}
	inner := f.reading
	inner.template = nil
	inner.isPatch = isPatch
	var out rewrite
	if isPatch || !hasBlocks(v.Text()) {
		out = inner.text(v.Text())
	} else {
		out, _ = inner.blocks(v.Text())
	}
	f.d.addInner(out.summary)
	for _, found := range out.findings {
		found.offset = f.d.LocateInString(path, found.offset)
		f.d.findings = append(f.d.findings, found)
	}
	if out.text == v.Text() {
		return v
	}
	return jsontree.NewString(out.text)
}

// hasBlocks reports whether a string is no YAML itself, but a script or a page with heredocs or fences.
func hasBlocks(text string) bool {
	if len(embedded.Blocks(text)) == 0 {
		return false
	}
	for _, doc := range manifest.Split(template.Mask(text).Text) {
		if value, _ := doc.Value(); value.Kind() != jsontree.Object && value.Kind() != jsontree.Array {
			return true
		}
	}
	return false
}
