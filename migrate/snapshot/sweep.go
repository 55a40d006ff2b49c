package snapshot

import (
	"context"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

func (u *upgrader) sweepCRDs(ctx context.Context) error {
	for _, route := range u.plan.RoutesToSweep() {
		if u.plan.HasReadFailure(route) || (route.SwitchesStorage() && !u.SetStorage) {
			continue
		}
		if err := u.sweep(ctx, route); err != nil {
			return fmt.Errorf("the CRD %s: %w", route.Resource.Name(), err)
		}
	}
	return nil
}

// sweep stores a CRD's objects in the route's version. If the storage version must be
// switched for that, then either every object moves or nothing changes.
func (u *upgrader) sweep(ctx context.Context, route *upgrade.Route) error {
	problems, err := u.plan.Rescan(ctx, route) // since some fields may have been rewritten
	if err != nil {
		return err
	}
	if route.SwitchesStorage() && slices.ContainsFunc(problems, func(p upgrade.Problem) bool { return u.plan.PreventsSwitch(&p) }) {
		return nil // the last scan reports the objects
	}
	r := u.draft.crd(route.Resource)
	k, err := r.kind(u.registry, route.Storage)
	if err != nil {
		return err
	}
	p := &plan{kind: k, converted: u.converted, Migration: finding.Migration{CRD: r.Name, StorageVersion: route.Storage, StoredVersions: r.Status.StoredVersions, DryRun: u.out == ""}}
	objects, records := u.moveObjects(ctx, r, k, u.sweepTask(route.RemovedVersions(), route.KeptOwners()), u.reportBlocked(problems))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, o := range objects {
		p.count(o)
	}
	if route.SwitchesStorage() && p.Failed > 0 {
		u.report.Add(slices.DeleteFunc(p.findings, func(f finding.Finding) bool { return f.Severity != finding.Error })...)
		return nil
	}
	for i, o := range objects {
		if o.result.Object != nil && o.result.Object != o.value {
			u.draft.put(&r.folder, o.key, records[i])
		}
	}
	u.swept[r.Name] = p
	if p.Failed > 0 {
		return nil
	}
	if !p.DryRun {
		p.StoredVersions = []string{route.Storage}
	}
	return u.draft.trim(r, route.Storage)
}

// reportBlocked reports what rewriting each object would lose, and returns the keys of the objects that must stay unchanged.
func (u *upgrader) reportBlocked(problems []upgrade.Problem) sets.Set[string] {
	blocked := sets.Set[string]{}
	for _, p := range problems {
		if !p.BlocksWrite() {
			continue
		}
		if u.plan.Loss == engine.AllowLoss {
			p.Severity = finding.Warning
			p.Hint = ""
		} else {
			p.Severity = finding.Error
			blocked.Insert(path.Join(p.Object.Namespace, p.Object.Name))
		}
		u.report.Add(p.Finding)
	}
	return blocked
}

// moveObjects returns each object with its result, and its new record. It does not change the draft.
func (u *upgrader) moveObjects(ctx context.Context, r *resource, k *engine.Kind, task runner.Task, blocked sets.Set[string]) ([]*object, []etcdfile.Record) {
	keys := r.keys()
	objects := make([]*object, len(keys))
	records := make([]etcdfile.Record, len(keys))
	var group errgroup.Group
	group.SetLimit(remote.MaxObjects) // enough to fill a request to a webhook
	for i, key := range keys {
		objects[i] = &object{Record: u.draft.record(r.objects[key].revision), resource: r, kind: k, key: key}
		if !blocked.Has(key) && ctx.Err() == nil {
			group.Go(func() error {
				records[i] = objects[i].migrated(ctx, task)
				return nil
			})
		}
	}
	_ = group.Wait() // each object has its own findings
	return objects, records
}

func (u *upgrader) sweepTask(removedVersions, keptOwners []string) runner.Task {
	return runner.Transform(func(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding, error) {
		out, findings := stored.Sweep(k, obj, removedVersions, keptOwners, u.plan.Loss)
		return out, findings, nil
	})
}
