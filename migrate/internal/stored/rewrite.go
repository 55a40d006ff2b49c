package stored

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Rewriter changes the fields of stored objects as an update through the storage version does. It is safe for concurrent use.
type Rewriter struct {
	kind    *engine.Kind
	storage *crd.Version
	types   fieldTypes
}

// NewRewriter returns a Rewriter for a kind whose storage version is known.
func NewRewriter(k *engine.Kind) (*Rewriter, error) {
	storage := k.Version(k.Storage).Schema
	types, err := newFieldTypes(storage)
	return &Rewriter{kind: k, storage: storage, types: types}, err
}

// Rewrite returns a stored object with the body that a verdict gives it, in the storage version. The new fields belong
// to the manager that owned the old ones. It returns nil, with an error finding, if the server would reject the update.
func (r *Rewriter) Rewrite(obj *jsontree.Value, v upgrade.Verdict) (*jsontree.Value, []kube.Finding) {
	m := newMove(r.kind, obj, r.storage.Name, engine.RefuseLoss)
	out, err := r.rewrite(m, obj, v)
	if err != nil {
		return nil, []kube.Finding{engine.Failure(err, "the object is left unchanged")}
	}
	return out, m.findings
}

func (r *Rewriter) rewrite(m *move, obj *jsontree.Value, v upgrade.Verdict) (*jsontree.Value, error) {
	if err := m.loadSchemas(); err != nil {
		return nil, err
	}
	shown, hidden := m.pruneHidden(m.source.WithDefaults(obj))
	before, _ := m.target.PruneUnknown(m.withLabel(shown))
	after := m.target.WithDefaults(v.Replacement(obj))
	if err := r.validate(before, after); err != nil {
		return nil, err
	}
	// The entries move first, so that none is left naming a field that its version lacks.
	noForms := func(string) (_, _ *jsontree.Value, _ error) { return nil, nil, nil }
	owners := ownership.Move{APIVersion: r.kind.APIVersion(m.to), Shape: m.target, Forms: noForms, Convert: v.Convert}
	entries, _, _ := owners.Apply(obj.At(managedFieldsPath())) // noForms cannot fail
	if entries == nil {
		entries = obj.At(managedFieldsPath())
	}
	main := after // what the write to the main resource stores
	if r.storage.HasStatus {
		main = after.With("status", before.Get("status"))
	}
	ofMain, ofStatus := r.deputies(shown, after)
	entries, err := r.types.recordUpdate(asStored(entries), before, main, ofMain, nil)
	if err == nil {
		entries, err = r.types.recordUpdate(entries, main, after, ofStatus, jsontree.NewString("status"))
	}
	if err != nil {
		return nil, err
	}
	if reclaimed := ownership.Reclaim(entries, owners.Claims(obj.At(managedFieldsPath()), shown, after)); reclaimed != nil {
		entries = reclaimed
	}
	if entries, err = r.types.fold(entries, after); err != nil {
		return nil, err
	}
	if generation, ok := obj.Get("metadata").Get("generation").Int(); ok && !jsontree.Equal(kube.Body(before), kube.Body(main)) {
		after = after.Set(jsontree.Keys("metadata", "generation"), jsontree.NewInt(int(generation)+1))
	}
	return m.saveInRemainder(after.Set(managedFieldsPath(), asStored(entries)), hidden)
}

// deputies returns the managers under which to update the main resource and the status subresource.
func (r *Rewriter) deputies(before, after *jsontree.Value) (ofMain, ofStatus string) {
	var main, status []jsontree.Path
	for _, l := range loss.OfData(kube.Body(before), after) {
		if l.Path[0].Name == "status" && r.storage.HasStatus {
			status = append(status, l.Path)
		} else {
			main = append(main, l.Path)
		}
	}
	return ownership.Deputy(before, main), ownership.Deputy(before, status)
}

// validate fails if the update brings a fault that the object did not have.
func (r *Rewriter) validate(before, after *jsontree.Value) error {
	validator, err := r.storage.Validator()
	if err != nil {
		return err
	}
	known := validator.Validate(before, strict.Stored)
	for _, fault := range validator.Validate(after, strict.Stored) {
		if !slices.Contains(known, fault) {
			return fmt.Errorf("the converted object is not valid in %s: %s", r.storage.Name, fault.Message)
		}
	}
	return nil
}
