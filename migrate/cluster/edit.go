package cluster

import (
	"context"
	"net/http"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// preconditionPatch returns a merge patch that changes nothing, and that applies only to this UID and resourceVersion.
func preconditionPatch(obj *jsontree.Value) *jsontree.Value {
	return jsontree.NewObject().With("metadata", jsontree.NewObject().With("uid", metadata(obj, "uid")).With("resourceVersion", metadata(obj, "resourceVersion")))
}

// edit sets one field, and keeps the field's manager. It fails with a conflict if the object has changed since obj was read.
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

// returnOwnership completes an edit, including one that an earlier run began, by returning the edited fields to their managers.
// obj is the object as it was last read. Fields without an owner go to the managers in claims, which may be nil.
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
