package kustomize

import (
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// Selector is a map that chooses objects. Each of its fields may be absent, or a regular expression.
// Only its type is matched here, by kustomize's own code. Names and labels change during a build, so a build matches those.
type Selector struct {
	*jsontree.Value
	selects, selectsKind func(schema.GroupVersionKind) bool
	// isLiteral says that its name and namespace are a merge patch's own, and so no patterns.
	isLiteral bool
}

// NewSelector compiles one.
func NewSelector(v *jsontree.Value) Selector {
	s := Selector{Value: v}
	gvk := s.Type()
	if v.Get("apiVersion") != nil && gvk.Group == "" {
		gvk.Group = "^$" // here no group means the core one, and not any
	}
	s.selects = compile(gvk)
	s.selectsKind = compile(schema.GroupVersionKind{Kind: gvk.Kind})
	return s
}

// compile is lazy, since most selectors are about kinds that nothing is asked of.
func compile(gvk schema.GroupVersionKind) func(schema.GroupVersionKind) bool {
	compiled := sync.OnceValues(func() (*types.SelectorRegex, error) {
		return types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}}})
	})
	isPlain := plainKind.MatchString(gvk.Kind)
	return func(other schema.GroupVersionKind) bool {
		if isPlain && other.Kind != gvk.Kind {
			return false
		}
		patterns, err := compiled() // kustomize reports a malformed one
		return err == nil && patterns.MatchGvk(resid.Gvk{Group: other.Group, Version: other.Version, Kind: other.Kind})
	}
}

// selectorOf returns the selector that a merge patch with no target implies.
func selectorOf(patch *jsontree.Value) Selector {
	metadata := patch.Get("metadata")
	s := NewSelector(jsontree.NewObject().With("apiVersion", patch.Get("apiVersion")).With("kind", patch.Get("kind")).
		With("name", metadata.Get("name")).With("namespace", metadata.Get("namespace")))
	s.isLiteral = true
	return s
}

// listsFieldSpecs reports whether a field has field specs in a file of a kustomization's configurations.
func listsFieldSpecs(field string) bool {
	return slices.Contains([]string{
		"nameReference", "varReference", "namePrefix", "nameSuffix", "namespace",
		"commonLabels", "labels", "templateLabels", "commonAnnotations", "images", "replicas",
	}, field)
}

// IsSelector reports whether a document has a selector at a path. It goes by the
// names round the path, since a kustomization and a file of replacements need have no kind.
func IsSelector(document *jsontree.Value, path jsontree.Path) bool {
	if len(path) == 0 {
		return false
	}
	if len(path) == 2 && listsFieldSpecs(path[0].Name) && document.Get("kind") == nil {
		return !path.Last().IsKey() && document.At(path).Get("kind") != nil
	}
	if !path.Last().IsKey() {
		return len(path) > 1 && slices.Contains([]string{"reject", "fieldSpecs", "fields"}, path.Parent().Last().Name)
	}
	switch path.Last().Name {
	case "select", "objref":
		return true
	case "source":
		return document.At(path.Parent()).Get("targets") != nil
	case "target":
		owner := document.At(path.Parent())
		return owner.Get("patch") != nil || owner.Get("jsonOp") != nil || owner.Get("path") != nil
	}
	return false
}

// VersionField names the field that has the version.
func (s Selector) VersionField() string {
	if s.Get("apiVersion") != nil {
		return "apiVersion"
	}
	return "version"
}

// Type returns the patterns of the group, version and kind.
func (s Selector) Type() schema.GroupVersionKind {
	if s.Get("apiVersion") != nil {
		return kube.Type(s.Value)
	}
	return schema.GroupVersionKind{Group: s.Get("group").Text(), Version: s.Get("version").Text(), Kind: s.Get("kind").Text()}
}

// IsBroad reports whether the selector names neither a kind nor a group.
func (s Selector) IsBroad() bool { return s.Type().Kind == "" && s.Type().Group == "" }

// concerns reports whether the selector matches a move's objects, before it or after.
func (s Selector) concerns(m *reference.Move) bool {
	return s.selects(m.Old()) || (m.Possible() && s.selects(m.New()))
}

// Loses reports whether the selector matches a move's objects now, and will not afterwards.
func (s Selector) Loses(m *reference.Move) bool {
	return s.selects(m.Old()) && m.Possible() && !s.selects(m.New())
}

var (
	plainName = regexp.MustCompile(`^[\w.:-]+$`)
	plainKind = regexp.MustCompile(`^\w+$`)
)

// namesOneObject reports whether the selector has a name that is no pattern.
func (s Selector) namesOneObject() bool {
	return s.isLiteral || plainName.MatchString(s.Get("name").Text())
}

// following returns the selector with the group and version that a move ends in.
func (s Selector) following(m *reference.Move) Selector {
	old, now := m.Old(), m.New()
	if s.Get("apiVersion") != nil {
		return NewSelector(s.With("apiVersion", jsontree.NewString(now.GroupVersion().String())))
	}
	out := s.Value
	if !s.selects(schema.GroupVersionKind{Group: now.Group, Version: old.Version, Kind: old.Kind}) {
		out = out.With("group", jsontree.NewString(now.Group))
	}
	if !s.selects(schema.GroupVersionKind{Group: old.Group, Version: now.Version, Kind: old.Kind}) {
		out = out.With("version", jsontree.NewString(now.Version))
	}
	return NewSelector(out)
}

// inAnyVersion returns the selector as a patch's target, without its group and version.
func (s Selector) inAnyVersion() *jsontree.Value {
	target := jsontree.NewObject()
	for _, field := range []string{"kind", "name", "namespace", "labelSelector", "annotationSelector"} {
		if text := s.Get(field).Text(); text != "" {
			if s.isLiteral {
				text = regexp.QuoteMeta(text)
			}
			target = target.With(field, jsontree.NewString(text))
		}
	}
	return target
}

// asTarget returns the selector as a patch's target.
func (s Selector) asTarget() *jsontree.Value {
	return s.inAnyVersion().With("group", jsontree.NewString(s.Type().Group)).With("version", jsontree.NewString(s.Type().Version))
}

func kindNamed(name string) schema.GroupVersionKind { return schema.GroupVersionKind{Kind: name} }
