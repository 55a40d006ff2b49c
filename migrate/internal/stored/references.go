package stored

import (
	"context"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/helm"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Draft is a snapshot or a backup with changes that are not written yet. A scan sees those changes.
type Draft interface {
	upgrade.Source
	// Update replaces an object by what change makes of it, or adds one if change is given nil. The object
	// is as it is stored, with no defaults and no pruning. With the depth Metadata, only that may be changed.
	Update(r *upgrade.Resource, object finding.Object, depth upgrade.Depth, change func(*jsontree.Value) (*jsontree.Value, error)) error
}

// MoveReferences takes the plan's remedies for what names an old version without being in it: ownerReferences, last-applied
// annotations and Helm releases. An object that cannot be changed is a finding. It fails only if ctx ends.
func MoveReferences(ctx context.Context, plan *upgrade.Plan, d Draft, due func(*upgrade.Problem) bool, report *finding.Report) error {
	for _, p := range plan.Tasks(upgrade.UpdateMetadata, due) {
		report.Add(unwritable(p, d.Update(p.Resource, p.Object, upgrade.Metadata, func(obj *jsontree.Value) (*jsontree.Value, error) {
			return editMetadata(ctx, plan, obj, report)
		}))...)
	}
	for _, p := range plan.Tasks(upgrade.NewRevision, due) {
		report.Add(unwritable(p, repairRelease(ctx, plan, d, p))...)
	}
	return ctx.Err()
}

func unwritable(p *upgrade.Problem, err error) []finding.Finding {
	if err == nil {
		return nil
	}
	return []finding.Finding{{Severity: finding.Error, Code: finding.Unwritable, Object: p.Object, Message: err.Error(), Hint: "after the restore, run migrate --for on the cluster"}}
}

func editMetadata(ctx context.Context, plan *upgrade.Plan, obj *jsontree.Value, report *finding.Report) (*jsontree.Value, error) {
	if entries := ownership.HandBack(obj.At(managedFieldsPath())); entries != nil {
		obj = obj.Set(managedFieldsPath(), asStored(entries))
	}
	for _, e := range plan.MetadataEdits(obj) {
		switch rejection, err := plan.CheckGarbageCollection(ctx, obj, e); {
		case err != nil:
			return nil, err
		case rejection != nil:
			report.Add(*rejection)
		default:
			obj = obj.Set(e.Path, e.Value)
		}
	}
	return obj, nil
}

// repairRelease adds the converted revisions to a release's history, and marks the deployed one superseded.
func repairRelease(ctx context.Context, plan *upgrade.Plan, d Draft, p *upgrade.Problem) error {
	name := upgrade.ReleaseName{Namespace: p.Object.Namespace, Name: p.Release}
	histories, err := upgrade.Histories(ctx, d, p.Resource, finding.Scope{Namespace: name.Namespace, Selector: "name=" + name.Name})
	if err != nil {
		return err
	}
	repair, err := plan.ConvertRelease(ctx, p.Resource, name, histories[name])
	if err != nil {
		return err
	}
	now := time.Now()
	for _, revision := range repair.Revisions(now) {
		revision = revision.Set(jsontree.Keys("metadata", "uid"), jsontree.NewString(string(uuid.NewUUID()))).
			Set(jsontree.Keys("metadata", "creationTimestamp"), timestamp(now))
		if err := d.Update(p.Resource, kube.Identify(revision), upgrade.Whole, func(*jsontree.Value) (*jsontree.Value, error) { return revision, nil }); err != nil {
			return err
		}
	}
	for _, revision := range repair.Superseded {
		object := finding.Object{Namespace: name.Namespace, Name: revision.Name()}
		if err := d.Update(p.Resource, object, upgrade.Whole, func(obj *jsontree.Value) (*jsontree.Value, error) { return supersede(obj, now) }); err != nil {
			return err
		}
	}
	return nil
}

func supersede(obj *jsontree.Value, now time.Time) (*jsontree.Value, error) {
	record, err := helm.Decode(obj)
	if err != nil {
		return nil, err
	}
	patched, err := jsonpatch.MergePatch(obj.Append(nil), record.StatusPatch(helm.Superseded, now).Append(nil))
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(patched)
}
