package cluster

import (
	"context"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// updateMetadata moves ownerReferences and last-applied annotations, in objects of any kind.
func (u *upgrader) updateMetadata(ctx context.Context) error {
	return u.forEach(ctx, upgrade.UpdateMetadata, "updating metadata", func(ctx context.Context, p *upgrade.Problem) (outcome, error) {
		version := p.Resource.Version
		var prepared outcome
		if p.Resource.CRD != nil {
			s, err := u.sweepOf(ctx, p.Resource)
			if err != nil {
				return outcome{}, err
			}
			prepared, err = s.try(ctx, keyFor(p.Object), nil, (*attempt).prepareForEdit)
			if err != nil || prepared.deleted || hasError(prepared.findings) {
				return prepared, err
			}
			version = s.storage
		}
		var rejections []finding.Finding
		err := untilNoConflict(ctx, func() (err error) {
			rejections, err = u.updateObjectMetadata(ctx, resourceOf(p.Resource), version, keyFor(p.Object))
			return err
		})
		return outcome{findings: append(prepared.findings, rejections...)}, err
	})
}

// prepareForEdit prepares a custom resource for a change to its metadata. Any write stores the whole object again. Unless that is
// known to be harmless, the object is first migrated, with a dry run and a backup, or else skipped with an error.
func (a *attempt) prepareForEdit(ctx context.Context) (err error) {
	if a.object, err = a.read(ctx, a.storedIn()...); err != nil {
		return err
	}
	if a.crd.IsMigrated() && !kube.HasError(a.kind.HiddenFields(a.object)) && len(a.unservedFields()) == 0 {
		return nil
	}
	return a.run(ctx)
}

// updateObjectMetadata gives each field a write of its own, since each may have another manager.
func (u *upgrader) updateObjectMetadata(ctx context.Context, r resource, version string, k key) (rejections []finding.Finding, _ error) {
	address := r.path(version, k, "")
	obj, err := u.do(ctx, request{path: address})
	if err != nil {
		return nil, err
	}
	isCurrent := u.DryRun || ownership.HandBack(managedFields(obj)) == nil
	if !isCurrent {
		if err := u.returnOwnership(ctx, address, obj, nil); err != nil {
			return nil, err
		}
	}
	for _, e := range u.plan.MetadataEdits(obj) {
		if rejection, err := u.plan.CheckGarbageCollection(ctx, obj, e); err != nil {
			return nil, err
		} else if rejection != nil {
			rejections = append(rejections, *rejection)
			continue
		}
		was := obj.At(e.Path)
		now := obj
		if !isCurrent {
			if now, err = u.do(ctx, request{path: address}); err != nil {
				return nil, err
			}
		}
		if !jsontree.Equal(now.At(e.Path), was) {
			return nil, newConflict(r, k)
		}
		if err := u.saveChange(changeOf(e, r, version, now)); err != nil {
			return nil, err
		}
		if err := u.edit(ctx, address, now, e.Path, e.Value, u.mode()); err != nil {
			return nil, err
		}
		isCurrent = false
	}
	return rejections, nil
}

func changeOf(e upgrade.Edit, r resource, version string, obj *jsontree.Value) *change {
	c := newChange(lastAppliedChange, r, version, obj)
	if e.IsOwner() {
		c.Type = ownerChange
	}
	c.set(obj.At(e.Path), e.Value)
	c.Needs = []finding.Object{{APIVersion: e.Was.Get("apiVersion").Text(), Kind: e.Was.Get("kind").Text()}}
	return c
}
