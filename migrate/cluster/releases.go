package cluster

import (
	"context"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/helm"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// release locates one Helm release in the cluster.
type release struct {
	*Client
	upgrade.ReleaseName
	store *upgrade.Resource // secrets or configmaps
}

func (r release) path(name string) string {
	return resourceOf(r.store).path(r.store.Version, key(r.Namespace+"/"+name), "")
}

// history is empty if the release is gone.
func (r release) history(ctx context.Context) (helm.History, error) {
	histories, err := upgrade.Histories(ctx, liveSource{Client: r.Client}, r.store, finding.Scope{Namespace: r.Namespace, Selector: "name=" + r.Name})
	return histories[r.ReleaseName], err
}

func (r release) record(ctx context.Context, revision helm.Revision) (*helm.Record, error) {
	obj, err := r.do(ctx, request{path: r.path(revision.Name())})
	if err != nil {
		return nil, err
	}
	return helm.Decode(obj)
}

func (r release) setStatus(ctx context.Context, revision helm.Revision, status string, mode writeMode) error {
	record, err := r.record(ctx, revision)
	if err != nil || record.Status == status {
		return err
	}
	_, err = r.do(ctx, request{method: http.MethodPatch, path: r.path(revision.Name()), query: mode.query(), body: record.StatusPatch(status, r.serverTime())})
	return err
}

func (u *upgrader) repairReleases(ctx context.Context) error {
	return u.forEach(ctx, upgrade.NewRevision, "updating Helm releases", func(ctx context.Context, p *upgrade.Problem) (outcome, error) {
		r := release{u.Client, upgrade.ReleaseName{Namespace: p.Object.Namespace, Name: p.Release}, p.Resource}
		return outcome{}, untilNoConflict(ctx, func() error { return u.repairRelease(ctx, r) })
	})
}

// repairRelease does what helm rollback does to the history: it adds a revision, and then marks the deployed one superseded.
func (u *upgrader) repairRelease(ctx context.Context, r release) error {
	history, err := r.history(ctx)
	if err != nil || len(history) == 0 {
		return err
	}
	// If it has changed since the scan, there may be nothing to write, and the next scan says why.
	repair, err := u.plan.ConvertRelease(ctx, r.store, r.ReleaseName, history)
	if err != nil {
		return err
	}
	if err := u.addRevisions(ctx, r, repair); err != nil {
		return err
	}
	for _, revision := range repair.Superseded {
		if err := r.setStatus(ctx, revision, helm.Superseded, u.mode()); err != nil {
			return err
		}
	}
	return nil
}

func (u *upgrader) addRevisions(ctx context.Context, r release, repair upgrade.Repair) error {
	objects := repair.Revisions(u.serverTime())
	if len(objects) == 0 {
		return nil
	}
	var added []helm.Revision
	for _, obj := range objects {
		revision, _ := helm.RevisionOf(obj) // it has just been made as one
		added = append(added, revision)
	}
	saved := &change{
		Type: releaseChange, Resource: r.store.Resource, Needs: repair.Was,
		Object: finding.Object{APIVersion: r.store.Version, Kind: r.store.Kind, Namespace: r.Namespace, Name: r.Name},
	}
	saved.set(numbers(repair.Superseded), numbers(added))
	if err := u.saveChange(saved); err != nil {
		return err
	}
	for _, obj := range objects {
		_, err := u.do(ctx, request{method: http.MethodPost, path: r.path(""), query: u.mode().query(), body: obj})
		if apierrors.IsAlreadyExists(err) {
			return newConflict(resourceOf(r.store), keyOf(obj))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func numbers(revisions []helm.Revision) *jsontree.Value {
	var items []*jsontree.Value
	for _, revision := range revisions {
		items = append(items, jsontree.NewInt(revision.Number))
	}
	return jsontree.NewArray(items...)
}

// undoRelease takes away the revisions that a repair added, unless Helm has added another since.
func (u *undoer) undoRelease(ctx context.Context, b *backup) (changed bool, _ error) {
	c := b.Change
	store := &upgrade.Resource{GroupVersionResource: c.resource().WithVersion(c.version()), Kind: c.Object.Kind, Namespaced: true}
	r := release{u.Client, upgrade.ReleaseName{Namespace: c.Object.Namespace, Name: c.Object.Name}, store}
	history, err := r.history(ctx)
	if err != nil {
		return false, err
	}
	isIn := func(list *jsontree.Value, revision helm.Revision) bool {
		return slices.ContainsFunc(list.Items(), func(n *jsontree.Value) bool { return jsontree.Equal(n, jsontree.NewInt(revision.Number)) })
	}
	var added []helm.Revision
	for _, revision := range history {
		if !isIn(c.after(), revision) {
			continue
		}
		if record, err := r.record(ctx, revision); err != nil {
			return false, err
		} else if record.IsRepair() {
			added = append(added, revision)
		}
	}
	if len(added) == 0 || !u.isStillServed(b) {
		return false, nil
	}
	if !slices.Contains(added, history.Last()) && !u.removedRevisions.Has(r.path(history.Last().Name())) {
		u.addError(b, finding.LaterEdit, "the release has a later revision than the migration's, so it was not restored", "use helm rollback to return to an earlier revision")
		return false, nil
	}
	superseded := slices.DeleteFunc(slices.Clone(history), func(revision helm.Revision) bool { return !isIn(c.before(), revision) })
	if len(added) == len(history) || len(superseded) < len(c.before().Items()) {
		u.addError(b, finding.LaterEdit, "the revision that the migration replaced has been deleted, so the release was not restored", "run helm upgrade with the earlier chart")
		return false, nil
	}
	for _, revision := range superseded {
		if err := r.setStatus(ctx, revision, helm.Deployed, u.mode()); err != nil {
			return false, err
		}
	}
	for _, revision := range added {
		if _, err := u.do(ctx, request{method: http.MethodDelete, path: r.path(revision.Name()), query: u.mode().query()}); err != nil {
			return true, err
		}
		u.removedRevisions.Insert(r.path(revision.Name()))
	}
	return true, nil
}
