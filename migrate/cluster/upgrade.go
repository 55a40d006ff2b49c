package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// UpgradeOptions says how to clear the way to a target. The zero value is the safe way.
type UpgradeOptions struct {
	// Options must name no CRDs, since the target does.
	Options
	// SetStorage switches a CRD's storage version, if the target does not serve today's.
	SetStorage bool
	// Rewrite converts in place each object whose fields the server would not convert, unless a tool would put them back.
	Rewrite bool
	// HelmRelease is the NAMESPACE/NAME of a release that runs this as a hook. Only its pending revision is then checked.
	HelmRelease string
}

// Upgrade clears what [Client.Status] finds, as far as that is safe, and then reports what is left. The
// registry must come from [conversion.Registry.WithTarget]. It never changes which versions a CRD serves.
//
// Every step is guarded, and none is needed twice, so it is safe to run again after any interruption. An
// error means that the work could not go on; the report then covers what was done, and gives no verdict.
func (c *Client) Upgrade(ctx context.Context, registry *conversion.Registry, o UpgradeOptions) (*finding.Report, error) {
	u := &upgrader{
		Client: c, UpgradeOptions: o, registry: registry, report: &finding.Report{},
		converted: map[string]sets.Set[key]{}, sweeps: map[string]*sweep{},
	}
	known := (*catalog.Catalog)(registry)
	if len(o.CRDs) > 0 {
		return u.report, errors.New("an upgrade does not take CRD names, because its target selects the CRDs")
	}
	if err := u.complete(); err != nil {
		return u.report, err
	}
	if err := u.makeBackupFolder(); err != nil {
		return u.report, err
	}
	var err error
	if u.plan, err = u.scan(ctx, liveSource{c, known.ClusterCRDs()}); err != nil {
		return u.report, orInterrupt(ctx, err)
	}
	// Fields come first, since after a switch any write erases those that the new version lacks. So does a write to metadata.
	for _, step := range []func(context.Context) error{u.rewriteFields, u.switchStorage, u.sweepCRDs, u.updateMetadata, u.repairReleases, u.conclude} {
		if err := step(ctx); err != nil {
			return u.report, orInterrupt(ctx, err)
		}
	}
	return u.report, nil
}

// upgrader carries out a plan, one remedy after another. It decides nothing itself: the plan says what each
// object needs, and every write is conditional on the resourceVersion that was checked.
type upgrader struct {
	*Client
	UpgradeOptions
	registry *conversion.Registry
	plan     *upgrade.Plan
	// switched has the routes whose storage version this run has switched, or would have.
	switched []*upgrade.Route

	mu     sync.Mutex
	report *finding.Report
	// converted has the objects whose fields this run has converted in place, or would have in a dry run, by CRD.
	converted map[string]sets.Set[key]
	// sweeps has one for each CRD whose objects are written one by one. It does not run.
	sweeps map[string]*sweep
}

func (u *upgrader) scan(ctx context.Context, source liveSource) (*upgrade.Plan, error) {
	var o upgrade.Options
	o.HookOf.Namespace, o.HookOf.Name = key(u.HelmRelease).split()
	if u.AllowLoss {
		o.Loss = engine.AllowLoss
	}
	return upgrade.Scan(ctx, source, (*catalog.Catalog)(u.registry), o)
}

// permits reports whether the options have every flag that a problem's remedy needs.
func (u *upgrader) permits(p *upgrade.Problem) bool { return u.optIns().Permits(p) }

func (u *upgrader) optIns() upgrade.OptIns {
	return upgrade.OptIns{SetStorage: u.SetStorage, Rewrite: u.Rewrite}
}

// owns reports whether this shard must fix a problem.
//
// Every shard owns the problems of a whole CRD. Every shard also owns the objects that must be converted before a storage switch,
// so that the switch does not wait for other shards.
func (u *upgrader) owns(p *upgrade.Problem) bool {
	switch {
	case p.Resource == nil, p.Remedy == upgrade.RewriteFields && p.Route.SwitchesStorage():
		return true
	case p.Release != "":
		return u.Shard.has(key(p.Object.Namespace + "/" + p.Release))
	}
	return u.Shard.has(keyFor(p.Object))
}

// forEach runs work on each of this shard's objects that need a remedy. A failure of one object is a finding, and only other
// failures are errors.
func (u *upgrader) forEach(ctx context.Context, remedy upgrade.Remedy, step string, work func(context.Context, *upgrade.Problem) (outcome, error)) error {
	tasks := u.plan.Tasks(remedy, func(p *upgrade.Problem) bool { return u.permits(p) && u.owns(p) })
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(u.Workers)
	for _, p := range tasks {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			result, err := work(ctx, p)
			if isFatal(ctx, err) {
				return fmt.Errorf("%s: %w", p.Object, err)
			}
			u.mu.Lock()
			defer u.mu.Unlock()
			u.report.Add(result.findings...)
			if err != nil && !isDeleted(err) {
				u.report.Add(finding.Finding{Severity: finding.Error, Code: finding.Unwritable, Object: p.Object, Message: err.Error(), Hint: "fix the cause, and run again"})
			}
			done++
			if u.Progress != nil {
				u.Progress(step, done, len(tasks))
			}
			return nil
		})
	}
	return group.Wait()
}

// sweepOf returns a sweep for working on single objects of a CRD, based on the CRD's current state.
func (u *upgrader) sweepOf(ctx context.Context, r *upgrade.Resource) (*sweep, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if s := u.sweeps[r.Name()]; s != nil {
		return s, nil
	}
	crd, err := u.definition(ctx, r.Name())
	if err != nil {
		return nil, err
	}
	s, err := u.newSweep(crd)
	if err != nil {
		return nil, err
	}
	if err := s.checkUnserved(); err != nil {
		return nil, err
	}
	u.sweeps[r.Name()] = s
	return s, nil
}

func (u *upgrader) rewriteFields(ctx context.Context) error {
	defer clear(u.sweeps) // the CRDs are about to change
	return u.forEach(ctx, upgrade.RewriteFields, "converting fields", func(ctx context.Context, p *upgrade.Problem) (outcome, error) {
		s, err := u.sweepOf(ctx, p.Resource)
		if err != nil {
			return outcome{}, err
		}
		result, err := s.try(ctx, keyFor(p.Object), nil, func(a *attempt, ctx context.Context) error { return a.convertFields(ctx, p.Converts) })
		if result.rewritten {
			u.mu.Lock()
			defer u.mu.Unlock()
			if u.converted[s.crd.Name] == nil {
				u.converted[s.crd.Name] = sets.Set[key]{}
			}
			u.converted[s.crd.Name].Insert(keyFor(p.Object))
		}
		return result, err
	})
}
