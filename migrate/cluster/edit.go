package cluster

import (
	"context"
	"net/http"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// preconditionPatch returns a merge patch that changes nothing, and that applies only to this revision of this object.
func preconditionPatch(obj *jsontree.Value) *jsontree.Value {
	return jsontree.NewObject().With("metadata", jsontree.NewObject().With("uid", metadata(obj, "uid")).With("resourceVersion", metadata(obj, "resourceVersion")))
}

// edit gives one field a value, and leaves it with the manager that owned it. It fails with a conflict if anyone has written since obj was read.
func (c *Client) edit(ctx context.Context, address string, obj *jsontree.Value, field jsontree.Path, value *jsontree.Value, mode writeMode) error {
	sent := field
	if !field.Last().IsKey() {
		sent = field.Parent() // a merge patch replaces a list whole
	}
	patch := preconditionPatch(obj).Set(sent, obj.Set(field, value).At(sent))
	edited, err := c.do(ctx, request{method: http.MethodPatch, path: address, query: mode.queryAs(ownership.Deputy(obj, []jsontree.Path{field})), body: patch})
	if err != nil || mode == dryRun {
		return err
	}
	return c.returnOwnership(ctx, address, edited, nil)
}

// returnOwnership ends an edit, also one that an earlier run began. obj is the object as it was last seen.
// Fields that are left with no owner go to the managers that claim them. claims may be nil.
func (c *Client) returnOwnership(ctx context.Context, address string, obj, claims *jsontree.Value) error {
	return untilNoConflict(ctx, func() (err error) {
		if obj == nil {
			if obj, err = c.do(ctx, request{path: address}); err != nil {
				return err
			}
		}
		entries := ownership.Reclaim(managedFields(obj), claims)
		patch := preconditionPatch(obj).Set(managedFieldsPath(), entries)
		obj = nil // after a conflict it is out of date
		if entries != nil {
			_, err = c.do(ctx, request{method: http.MethodPatch, path: address, query: persist.query(), body: patch})
		}
		return err
	})
}
