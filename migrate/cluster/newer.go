package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// inStorage returns the object in the storage version, or nil if a write through this version can lose nothing of that.
func (r *restorer) inStorage(ctx context.Context, version string, k key) (*jsontree.Value, error) {
	if version == r.crd.Storage() {
		return nil, nil
	}
	return r.do(ctx, request{path: r.crd.path(r.crd.Storage(), k, "")})
}

// keepNewerFields follows a write of one part through an old version. A webhook
// may then drop the fields that only the storage version has, which no backup
// holds and no dry run shows. It puts those back, and returns the object in the old version.
func (r *restorer) keepNewerFields(ctx context.Context, p part, before, written *jsontree.Value) (*jsontree.Value, error) {
	if before == nil {
		return written, nil
	}
	version := kube.Version(written)
	k := keyOf(written)
	after, err := r.inStorage(ctx, version, k)
	if err != nil {
		return nil, err
	}
	old := r.crd.shape(version)
	current := r.crd.shape(r.crd.Storage())
	repairs := map[string]*jsontree.Value{} // by subresource
	for _, lost := range loss.OfData(before.With("metadata", nil), after) {
		path := lost.Path
		subresource := ""
		if path[0].Name == "status" {
			subresource = r.crd.statusOf(version)
		}
		newer := old.At(path) == nil && after.At(path.Parent()).Kind() == jsontree.Object
		switch {
		case subresource != p.subresource: // the write was not meant to change it
			repairs[subresource] = repairs[subresource].With(path[0].Name, before.Get(path[0].Name))
		case newer && after.At(path) == nil:
			field := cmp.Or(repairs[subresource].Get(path[0].Name), after.Get(path[0].Name))
			repairs[subresource] = repairs[subresource].With(path[0].Name, field.Set(path[1:], before.At(path)))
		case newer && current.At(path) != nil && current.At(path).HasDefault:
			r.add(finding.Warning, finding.ChangedValue, path.String(), fmt.Sprintf("%s was %s, and is now %s", path, before.At(path).Brief(), after.At(path).Brief()),
				"if "+version+" has no such field, set the value again")
		}
	}
	for subresource, fields := range repairs {
		// A merge patch has no conflict to lose these values in.
		patch := fields.Set(jsontree.Keys("metadata", "uid"), metadata(after, "uid"))
		if _, err := r.do(ctx, request{method: http.MethodPatch, path: r.crd.path(r.crd.Storage(), k, subresource), query: persist.query(), body: patch}); err != nil {
			return nil, fmt.Errorf("the webhook dropped fields of %s, and setting %s again failed: %w", r.crd.Storage(), fields, err)
		}
	}
	if len(repairs) == 0 {
		return written, nil
	}
	return r.do(ctx, request{path: r.crd.path(version, k, "")})
}
