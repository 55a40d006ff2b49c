package packs_test

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// history has each version as each release defines it, oldest first. A project may take a field
// out of a version that it goes on serving, and a repository may still have that field.
type history map[schema.GroupVersionKind][]*crd.Version

func (h history) add(gvk schema.GroupVersionKind, v *crd.Version) {
	h[gvk] = append(h[gvk], v)
}

// shape returns a version's last shape, with the fields and enum values that it had before.
func (h history) shape(gvk schema.GroupVersionKind) (all *shape.Node) {
	for _, v := range h[gvk] {
		all = union(all, must.Get(v.Shape()))
	}
	return all
}

func union(earlier, later *shape.Node) *shape.Node {
	if later == nil {
		return earlier
	}
	if earlier == nil || earlier.Type != later.Type {
		return later
	}
	out := *later
	if len(later.Enum) > 0 {
		out.Enum = slices.Concat(later.Enum, earlier.Enum)
	}
	out.Items = union(earlier.Items, later.Items)
	out.Values = union(earlier.Values, later.Values)
	out.Properties = map[string]*shape.Node{}
	maps.Copy(out.Properties, later.Properties)
	for name, field := range earlier.Properties {
		out.Properties[name] = union(field, later.Properties[name])
	}
	return &out
}
