package cluster

import (
	"context"
	"slices"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// A stranded value is one that only the annotation of crdshift's webhook holds, because the converter had no place for it.

// placeStranded has the webhook store each stranded value where its converter now puts it, by a write through the value's own
// version. If that changes the object, it returns a conflict, so that the attempt starts again. stored is in the storage version, or nil.
func (a *attempt) placeStranded(ctx context.Context, stored *jsontree.Value) error {
	if a.DryRun || !a.crd.HasWebhook() {
		return nil
	}
	for _, version := range engine.StrandedVersions(stored) {
		if !a.crd.Serves(version) {
			continue
		}
		view, err := a.in(ctx, version)
		if err != nil {
			return err
		}
		// Only crdshift's webhook takes a version's values out of the annotation. A write through any other could lose fields.
		if slices.Contains(engine.StrandedVersions(view.With("apiVersion", stored.Get("apiVersion"))), version) {
			continue
		}
		written, err := a.patch(ctx, a.crd.path(version, a.key, a.crd.statusOf(version)), stored, nil, persist)
		if err != nil {
			return err
		}
		if !sameRevision(written, stored) {
			a.rewritten = true
			return newConflict(a.crd.resource(), a.key)
		}
	}
	return nil
}

// reportStranded keeps storedVersions from being trimmed while an object has a value that would be lost with its version.
func (a *attempt) reportStranded(stored *jsontree.Value) {
	if !a.crd.HasWebhook() {
		return
	}
	if a.DryRun {
		if placed, err := a.kind.Promote(stored); err == nil {
			stored = placed
		}
	}
	a.addLoss(kube.About(stored, a.kind.Stranded(stored, a.storage, a.removedVersions))...)
}
