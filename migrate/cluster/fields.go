package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// usesFieldChecker reports whether the field checker replaces the dry-run write. Without a webhook, the schemas determine
// everything that the API server will do. Before the storage version is switched, the checker describes a different write from the
// sweep's.
func (s *sweep) usesFieldChecker() bool {
	return s.checker != nil && s.checker.Storage() == s.storage && !s.crd.HasWebhook()
}

// verdict runs the field checker on the object. It also sets a.object to the version that shows most of the fields that a write
// would erase, so that the backup has them.
func (a *attempt) verdict(ctx context.Context) (upgrade.Verdict, error) {
	stored, err := a.in(ctx, a.storage)
	if err != nil || a.crd.HasWebhook() {
		return a.checker.Object(stored, nil), err
	}
	views := map[string]*jsontree.Value{}
	var oldFields *upgrade.OldFields
	for _, version := range a.checker.Views {
		if views[version], err = a.in(ctx, version); err != nil {
			return upgrade.Verdict{}, err
		}
		if !sameRevision(views[version], stored) {
			return upgrade.Verdict{}, newConflict(a.crd.resource(), a.key)
		}
		oldFields = a.checker.AddOldFields(oldFields, views[version])
	}
	if !sameRevision(a.object, stored) {
		return upgrade.Verdict{}, newConflict(a.crd.resource(), a.key)
	}
	if oldFields != nil {
		a.object = views[oldFields.Version]
	}
	return a.checker.Object(stored, oldFields), nil
}

// checkFields adds an error for each field that rewriting the object would lose, invalidate or leave unconverted.
func (a *attempt) checkFields(ctx context.Context) error {
	v, err := a.verdict(ctx)
	if err != nil || !v.AtMigration {
		return err
	}
	for _, f := range kube.About(a.object, v.Findings) {
		if f.Code == finding.RetiredField {
			continue
		}
		f.Severity = finding.Error
		a.addLoss(f)
	}
	return nil
}

// convertFields rewrites an object in place with the kind's converter, through the storage version. scanned are the fields that
// the scan found to convert.
func (a *attempt) convertFields(ctx context.Context, scanned []jsontree.Path) (err error) {
	if a.object, err = a.read(ctx, a.storage); err != nil {
		return err
	}
	stored := a.object
	a.versions[a.storage] = stored
	v, err := a.verdict(ctx)
	if err != nil {
		return err
	}
	if v.Rewritten == nil { // it has changed since the scan
		a.addErased(stored, scanned)
		return nil
	}
	if err := a.useOldView(ctx, v.From); err != nil {
		return err
	}
	a.addLoss(kube.About(a.object, a.kind.HiddenFields(a.object))...)
	a.addLoss(a.unservedFields()...)
	if hasError(a.outcome.findings) {
		return nil
	}
	if err := a.replace(ctx, stored, v); err != nil {
		return err
	}
	a.rewritten = true
	a.add(kube.About(a.object, slices.DeleteFunc(v.Notes, func(f kube.Finding) bool { return f.Severity == finding.Error }))...)
	return nil
}

// useOldView sets a.object to the version that its values are meant for, if that shows all of it. A backup in the new version would
// be restored with that version's defaults, and as if it were converted.
func (a *attempt) useOldView(ctx context.Context, version string) error {
	if a.crd.HasWebhook() || !a.crd.Serves(version) {
		return nil
	}
	view, err := a.in(ctx, version)
	switch {
	case err != nil:
		return err
	case !sameRevision(view, a.object):
		return newConflict(a.crd.resource(), a.key)
	case len(loss.OfData(kube.Body(a.object), view)) == 0:
		a.object = view
	}
	return nil
}

// addErased reports the old fields that a write has erased since the scan. The next scan cannot, because the sweep removes their traces.
func (a *attempt) addErased(stored *jsontree.Value, scanned []jsontree.Path) {
	var oldFields *upgrade.OldFields
	for _, view := range a.versions {
		oldFields = a.checker.AddOldFields(oldFields, view)
	}
	for _, erased := range a.checker.ErasedFields(stored, oldFields, scanned...) {
		a.add(erased.About(stored))
	}
}

func noForms(string) (from, to *jsontree.Value, err error) { return nil, nil, nil }

// replace sends the writes as a dry run, backs up the object, and then writes the converted object. The resourceVersion of stored
// is the precondition.
func (a *attempt) replace(ctx context.Context, stored *jsontree.Value, v upgrade.Verdict) error {
	// The entries move first, so that none is left naming a field that its version lacks.
	move := ownership.Move{APIVersion: stored.Get("apiVersion").Text(), Shape: a.shape, Forms: noForms, Convert: v.Convert}
	want := v.Replacement(stored)
	if managed, _, _ := move.Apply(managedFields(stored)); managed != nil { // noForms cannot fail
		want = want.Set(managedFieldsPath(), managed)
	}
	states, err := a.dryRunConverted(ctx, want)
	if err != nil || a.DryRun {
		return err
	}
	var b *backup
	if a.backsUp() {
		if b, err = saveBackup(a.Backup, a.crd.Name, a.object, convertedInPlace, states...); err != nil {
			return err
		}
	}
	written, err := a.put(ctx, "", want, persist)
	if err != nil {
		return err
	}
	// If the controller writes the status first, that is as good.
	if lacksStatus(written, want) {
		if next, err := a.put(ctx, "status", written.With("status", want.Get("status")), persist); err == nil {
			written = next
		} else if !apierrors.IsConflict(err) {
			return fmt.Errorf("the spec was converted, but the status was not: %w", err)
		}
	}
	if b != nil {
		if err := b.recordRewrite(a.object, written); err != nil {
			return err
		}
	}
	return a.returnOwnership(ctx, a.crd.path(a.storage, a.key, ""), written, move.Claims(managedFields(stored), a.object, written))
}

// dryRunConverted returns the object, in the backup's version, as each of the writes would leave it.
func (a *attempt) dryRunConverted(ctx context.Context, want *jsontree.Value) ([]*jsontree.Value, error) {
	preview, err := a.put(ctx, "", want, dryRun)
	if err != nil {
		return nil, err
	}
	if lost := loss.OfData(kube.Body(want).With("status", nil), preview); len(lost) > 0 {
		return nil, fmt.Errorf("the API server would not keep the converted value of %s; an admission webhook may be changing it", lost[0].Path)
	}
	states := []*jsontree.Value{preview}
	if lacksStatus(preview, want) {
		withStatus, err := a.put(ctx, "status", want, dryRun)
		if err != nil {
			return nil, err
		}
		states = append(states, preview.With("status", withStatus.Get("status")))
	}
	for i, state := range states {
		states[i], _ = a.crd.shape(kube.Version(a.object)).PruneUnknown(state)
	}
	return states, nil
}

// lacksStatus reports whether a status subresource has ignored its part of a write.
func lacksStatus(written, want *jsontree.Value) bool {
	return want.Get("status") != nil && len(loss.OfData(want.Get("status"), written.Get("status"))) > 0
}

// put writes as the deputy of whoever owns the fields that it changes.
func (a *attempt) put(ctx context.Context, subresource string, obj *jsontree.Value, mode writeMode) (*jsontree.Value, error) {
	var changed []jsontree.Path
	for _, l := range loss.OfData(kube.Body(a.object), obj) {
		isSeparate := l.Path[0].Name == "status" && a.crd.statusOf(a.storage) != ""
		if isSeparate == (subresource != "") {
			changed = append(changed, l.Path)
		}
	}
	query := mode.queryAs(ownership.Deputy(a.object, changed))
	query.Set("fieldValidation", "Strict")
	return a.do(ctx, request{method: http.MethodPut, path: a.crd.path(a.storage, a.key, subresource), query: query, body: obj})
}

// newConflict returns the conflict error for an object whose reads came from two different revisions.
func newConflict(r resource, k key) error {
	return apierrors.NewConflict(r.GroupResource, string(k), errors.New("the object changed while it was being read"))
}
