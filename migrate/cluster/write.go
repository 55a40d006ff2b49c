package cluster

import (
	"context"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// rewrite stores the object again with its managedFields moved, and returns it as it is then stored.
func (a *attempt) rewrite(ctx context.Context) (*jsontree.Value, error) {
	managed, err := a.planOwnership(ctx)
	if err != nil {
		return nil, err
	}
	before, err := a.beforeAdmission(ctx)
	if err != nil {
		return nil, err
	}
	// This comes first if it can, so that a value's manager follows it to its new place.
	if err := a.placeStranded(ctx, before); err != nil {
		return nil, err
	}
	stored, err := a.store(ctx, managed)
	if err != nil {
		return nil, err
	}
	if before == nil {
		if err := a.placeStranded(ctx, stored); err != nil {
			return nil, err
		}
	}
	a.reportStranded(stored)
	if a.DryRun {
		a.rewritten = managed != nil || !a.crd.IsMigrated()
	}
	a.add(a.admissionChanges(before, stored)...)
	a.canary.Store(&a.key)
	return stored, nil
}

// store writes the object unchanged, but for its managedFields if they are given. It leaves crdshift owning no field.
//
// It writes through the storage version: through an old one, an object that is
// already migrated would be converted down and up again, and could lose fields.
func (a *attempt) store(ctx context.Context, managed *jsontree.Value) (stored *jsontree.Value, err error) {
	stored = a.object
	writesUnchanged := managed == nil
	if !writesUnchanged {
		if writesUnchanged, err = a.storesDefaultsFirst(ctx); err != nil {
			return nil, err
		}
	}
	if writesUnchanged {
		if stored, err = a.writeUnchanged(ctx, a.storage, a.mode()); err != nil {
			return nil, err
		}
		a.rewritten = !sameRevision(stored, a.object)
	}
	address := a.crd.path(a.storage, a.key, "")
	if managed != nil {
		if stored, err = a.patch(ctx, address, stored, managed, a.mode()); err != nil {
			return nil, err
		}
		a.rewritten = !sameRevision(stored, a.object)
	}
	if entries := ownership.HandBack(managedFields(stored)); entries != nil && !a.DryRun {
		return a.patch(ctx, address, stored, entries, persist)
	}
	return stored, nil
}

// storesDefaultsFirst reports whether a write to /status should come before the one to managedFields. Only the main
// resource takes managedFields, but there a default that the object gains would count as an edit, and raise its generation.
func (a *attempt) storesDefaultsFirst(ctx context.Context) (bool, error) {
	if a.crd.statusOf(a.storage) == "" || !a.shape.HasDefaults() {
		return false, nil
	}
	_, form, err := a.forms(ctx, a.object.Get("apiVersion").Text(), a.storage)
	if err != nil || !a.shape.LacksDefault(form) {
		return false, err
	}
	// Kubernetes 1.34 erases all managedFields if the version of some entry lacks the default's field.
	preview, err := a.writeUnchanged(ctx, a.storage, dryRun)
	return len(managedFields(preview).Items()) > 0, err
}

// beforeAdmission returns the object as a write that nothing interferes with would store it, or nil if that is not known.
func (a *attempt) beforeAdmission(ctx context.Context) (*jsontree.Value, error) {
	if a.NoVerify {
		return nil, nil
	}
	before, err := a.in(ctx, a.storage)
	if err == nil && !sameRevision(before, a.object) {
		return nil, newConflict(a.crd.resource(), a.key)
	}
	return before, err
}

// admissionChanges reports how the stored object differs from the object that was sent. Both are in the storage version, so only
// admission can have caused a difference.
func (a *attempt) admissionChanges(before, stored *jsontree.Value) (findings []finding.Finding) {
	if before == nil {
		return nil
	}
	content := func(obj *jsontree.Value) *jsontree.Value {
		own := jsontree.NewObject().With("labels", metadata(obj, "labels")).With("annotations", metadata(obj, "annotations"))
		return a.shape.WithDefaults(kube.Body(obj)).With("metadata", own)
	}
	seen := sets.Set[string]{}
	for _, change := range slices.Concat(loss.OfData(content(before), content(stored)), loss.OfData(content(stored), content(before))) {
		field := change.Path.String()
		if seen.Has(field) {
			continue
		}
		seen.Insert(field)
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Code: finding.ChangedValue, Field: field,
			Message: "a mutating admission webhook or policy changes " + field + " when the object is rewritten",
			Hint:    "any write would cause this change; list the webhooks with kubectl get mutatingwebhookconfigurations, and configure them to skip the migration's user if needed",
		})
	}
	return findings
}

func sameRevision(a, b *jsontree.Value) bool {
	return jsontree.Equal(metadata(a, "resourceVersion"), metadata(b, "resourceVersion"))
}

// writeUnchanged makes the API server store the object again, with a patch that changes nothing. It prefers the status
// subresource, to which fewer validation rules and admission webhooks apply. But Kubernetes 1.30 has no validation ratcheting
// there, and accepts a status that has become invalid only through the main resource.
func (a *attempt) writeUnchanged(ctx context.Context, version string, mode writeMode) (*jsontree.Value, error) {
	status := a.crd.statusOf(version)
	stored, err := a.patch(ctx, a.crd.path(version, a.key, status), a.object, nil, mode)
	if status != "" && failsValidation(err) {
		return a.patch(ctx, a.crd.path(version, a.key, ""), a.object, nil, mode)
	}
	return stored, err
}

// patch changes nothing except managedFields, if managed is set. The UID and resourceVersion of guard are preconditions, so it can
// neither recreate the object nor overwrite a later revision.
func (a *attempt) patch(ctx context.Context, path string, guard, managed *jsontree.Value, mode writeMode) (*jsontree.Value, error) {
	return a.do(ctx, request{
		method: http.MethodPatch, path: path, query: mode.query(),
		body: preconditionPatch(guard).Set(managedFieldsPath(), managed), webhookIsUp: a.webhookIsUp,
	})
}
