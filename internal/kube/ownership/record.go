package ownership

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// ValuesAnnotation says which version the values of an object are meant for, where its managedFields cannot show that.
const ValuesAnnotation = "crdshift.dev/values"

// ValuesPath leads to [ValuesAnnotation].
func ValuesPath() jsontree.Path { return jsontree.Keys("metadata", "annotations", ValuesAnnotation) }

// withoutValuesAnnotation returns a deputy's field set without [ValuesAnnotation], or nil if nothing is left. If a manager owned the
// annotation, its next apply would remove it.
func withoutValuesAnnotation(set *jsontree.Value) *jsontree.Value {
	if !Lists(set, nil, ValuesPath()) {
		return set
	}
	owned := jsontree.NewObject()
	return difference(set, setAt(ValuesPath().Parent(), owned.With(".", owned).With("f:"+ValuesAnnotation, owned)))
}

// Owners returns the entries of an object's managedFields that have a field or a part of it. They must have their field sets.
func Owners(obj *jsontree.Value, field jsontree.Path) []*jsontree.Value {
	return slices.DeleteFunc(slices.Clone(obj.Get("metadata").Get("managedFields").Items()), func(entry *jsontree.Value) bool {
		return !Lists(entry.Get("fieldsV1"), obj, field)
	})
}
