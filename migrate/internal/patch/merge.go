package patch

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// strategy says which lists a strategic merge patch merges by a key, so that a patch can be amended. Only built-in kinds have any.
type strategy struct {
	meta strategicpatch.LookupPatchMeta // nil below what is known
	key  string                         // if this is such a list
}

func strategyOf(gvk schema.GroupVersionKind) strategy {
	obj, err := scheme.Scheme.New(gvk)
	if err != nil {
		return strategy{}
	}
	meta, err := strategicpatch.NewPatchMetaFromStruct(obj)
	if err != nil {
		return strategy{}
	}
	return strategy{meta: meta}
}

func (s strategy) field(name string, value *jsontree.Value) strategy {
	if s.meta == nil {
		return strategy{}
	}
	lookup := s.meta.LookupPatchMetadataForStruct
	if value.Kind() == jsontree.Array {
		lookup = s.meta.LookupPatchMetadataForSlice
	}
	meta, field, err := lookup(name)
	if err != nil {
		return strategy{}
	}
	return strategy{meta: meta, key: field.GetPatchMergeKey()}
}

func (s strategy) index(items []*jsontree.Value, item *jsontree.Value) int {
	return slices.IndexFunc(items, func(other *jsontree.Value) bool { return jsontree.Equal(other.Get(s.key), item.Get(s.key)) })
}

// merge applies a strategic merge patch with kustomize's own code. The result is nil if that fails or deletes the object.
func merge(obj, patch *jsontree.Value) (out *jsontree.Value) {
	defer func() { _ = recover() }() // kustomize panics on some malformed patches, and its build then says so
	target, err := yaml.Parse(string(obj.Append(nil)))
	if err != nil {
		return nil
	}
	parsed, err := yaml.Parse(string(patch.Append(nil)))
	if err != nil {
		return nil
	}
	merged, err := patchstrategicmerge.Filter{Patch: parsed}.Filter([]*yaml.RNode{target})
	if err != nil || len(merged) == 0 {
		return nil
	}
	// As YAML, the fields keep their order.
	text, _ := merged[0].String() // after an error, it has no value
	doc := &manifest.Document{Text: text}
	out, _ = doc.Value()
	if root, fault := doc.Root(); fault == nil && out.Kind() == jsontree.Object {
		return WithoutMarkers(root.Order(out))
	}
	return nil
}

// WithoutMarkers removes each list item that only says to replace its list. kustomize leaves those in the output for a type that it has no schema for.
func WithoutMarkers(v *jsontree.Value) *jsontree.Value {
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if !step.IsKey() && len(child.Members()) == 1 && child.Get("$patch").Text() == "replace" {
			return nil
		}
		return WithoutMarkers(child)
	})
}

// isForgotten reports whether a type is a workload's that went in Kubernetes 1.16. kustomize 5
// has no schema for those, and so replaces the lists that it merges for apps/v1.
func isForgotten(gvk schema.GroupVersionKind) bool {
	return (gvk.Group == "apps" || gvk.Group == "extensions") && gvk.Version != "v1" && gvk.Kind != "Ingress"
}

// amend returns a patch that makes want of base, given one that makes have of it.
func (s strategy) amend(patch, base, have, want *jsontree.Value) *jsontree.Value {
	switch {
	case jsontree.Equal(have, want):
		return patch
	case want == nil && base == nil:
		return nil
	case want == nil:
		return jsontree.NewNull()
	case have.Kind() != want.Kind():
		return want
	case want.Kind() == jsontree.Object:
		for _, name := range jsontree.Names(have, want) {
			patch = patch.With(name, s.field(name, want.Get(name)).amend(patch.Get(name), base.Get(name), have.Get(name), want.Get(name)))
		}
		return patch
	case want.Kind() == jsontree.Array && s.key != "":
		return patch.Map(func(_ jsontree.Step, item *jsontree.Value) *jsontree.Value {
			in := func(list *jsontree.Value) *jsontree.Value {
				if i := s.index(list.Items(), item); i >= 0 {
					return list.Items()[i]
				}
				return nil
			}
			return s.amend(item, in(base), in(have), in(want))
		})
	}
	return want
}
