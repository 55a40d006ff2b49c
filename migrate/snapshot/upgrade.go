package snapshot

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// UpgradeOptions says how to clear the way to a target.
type UpgradeOptions struct {
	// Out is the new snapshot, which must not exist. With "", nothing is written: it is a dry run.
	Out string
	// SetStorage switches a CRD's storage version, if the target does not serve the current one.
	SetStorage bool
	// Rewrite converts each object whose fields the API server would not convert, unless a tool would put them back.
	Rewrite bool
	// AllowLoss migrates objects that lose a field.
	AllowLoss bool
}

// Upgrade writes a snapshot in which all that [Snapshot.Status] finds is cleared, as far as that is safe, and reports
// what is left. It takes the same steps as a migration of the live cluster. The registry must come
// from [conversion.Registry.WithTarget]. After an error there is no output.
func (s *Snapshot) Upgrade(ctx context.Context, registry *conversion.Registry, o UpgradeOptions) (*finding.Report, error) {
	known := (*catalog.Catalog)(registry)
	d, err := s.newDraft(ctx, known)
	if err != nil {
		return nil, err
	}
	u := &upgrader{
		OptIns: upgrade.OptIns{SetStorage: o.SetStorage, Rewrite: o.Rewrite},
		draft:  d, registry: registry, out: o.Out, report: &finding.Report{}, swept: map[string]*plan{}, converted: sets.Set[etcdfile.Revision]{},
	}
	var options upgrade.Options
	if o.AllowLoss {
		options.Loss = engine.AllowLoss
	}
	if u.plan, err = upgrade.Scan(ctx, d, known, options); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{u.rewriteFields, u.sweepCRDs, u.moveReferences, u.rescan, u.write} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	u.conclude()
	return u.report, nil
}

// upgrader carries out a plan on a draft. A dry run differs only in that it does not write the draft.
type upgrader struct {
	upgrade.OptIns
	draft    *draft
	registry *conversion.Registry
	// plan is what the first scan found, and after what the last one did.
	plan, after *upgrade.Plan
	out         string

	report *finding.Report
	swept  map[string]*plan // by the CRD's name
	// converted has the objects whose fields were converted in place.
	converted sets.Set[etcdfile.Revision]
}

func (u *upgrader) moveReferences(ctx context.Context) error {
	return stored.MoveReferences(ctx, u.plan, u.draft, u.Permits, u.report)
}

// rescan lets the verdict rest on what will be in the new snapshot.
func (u *upgrader) rescan(ctx context.Context) (err error) {
	u.after, err = upgrade.Scan(ctx, u.draft, u.draft.catalog, u.plan.Options)
	return err
}

// write copies the snapshot with the draft's changes.
func (u *upgrader) write(ctx context.Context) error {
	if u.out == "" {
		return nil
	}
	file := u.draft.snapshot.file
	return file.Rewrite(u.out, func(put func(etcdfile.Record) error) error {
		for record := range file.Records() {
			if err := errors.Join(put(u.current(ctx, record)), ctx.Err()); err != nil {
				return err
			}
		}
		for _, revision := range u.draft.added {
			if err := put(u.draft.changed[revision]); err != nil {
				return err
			}
		}
		return nil
	})
}

// current returns a record as the draft has it. An old revision of an object moves to the storage version too, since a watch may still read it.
func (u *upgrader) current(ctx context.Context, record etcdfile.Record) etcdfile.Record {
	if record.Deleted {
		return record
	}
	if changed, ok := u.draft.changed[record.Revision]; ok {
		return changed
	}
	r, key := u.draft.snapshot.resourceOf(record)
	if r == nil || u.swept[r.Name] == nil || r.objects[key].revision == record.Revision {
		return record
	}
	o := &object{Record: record, resource: r, kind: u.swept[r.Name].kind, key: key}
	record = o.migrated(ctx, u.sweepTask(nil, nil))
	u.swept[r.Name].count(o)
	return record
}

func (u *upgrader) conclude() {
	for _, r := range u.draft.crds {
		if p := u.swept[r.Name]; p != nil {
			p.addTo(u.report)
		}
	}
	u.plan.Conclude(u.report, upgrade.Outcome{
		OptIns: u.OptIns, DryRun: u.out == "", After: u.after, Remaining: u.after.Problems,
		Covers: func(*upgrade.Problem) bool { return true },
	})
}
