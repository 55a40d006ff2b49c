package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// conclude adds to the report what was cleared and what is left. It takes nothing on trust: after real writes it scans the cluster again.
func (u *upgrader) conclude(ctx context.Context) error {
	isWork := func(p upgrade.Problem) bool { return u.permits(&p) }
	after := u.plan
	if !u.DryRun && (u.AllowLoss || slices.ContainsFunc(u.plan.Problems, isWork) || len(u.report.Summary.Migrations) > 0) {
		var err error
		if after, err = u.scan(ctx, live{Client: u.Client}); err != nil {
			return err
		}
	}
	remaining := after.Problems
	if u.DryRun {
		refused := upgrade.RefusedIn(u.report)
		remaining = slices.DeleteFunc(slices.Clone(remaining), func(p upgrade.Problem) bool { return u.wouldClear(&p, refused) })
	}
	isOurs := func(p *upgrade.Problem) bool { return u.owns(p) && !u.awaitsOtherShards(p) }
	u.plan.Conclude(u.report, upgrade.Outcome{Permissions: u.permissions(), DryRun: u.DryRun, After: after, Remaining: remaining, Covers: isOurs})
	if u.Shard.Count > 1 {
		u.report.Summary.Upgrade.Shard = fmt.Sprintf("%d/%d", u.Shard.Index, u.Shard.Count)
	}
	return nil
}

// wouldClear reports whether a dry run has found nothing in the way of a problem's remedy.
func (u *upgrader) wouldClear(p *upgrade.Problem, refused upgrade.Refused) bool {
	switch {
	case refused.Has(p.Object):
		return false
	case p.NeedsSweep() && p.Resource != nil && !p.Route.SwitchesStorage():
		return !u.plan.IsBlindTo(p.Route) // one object needs no other to be ready
	case p.NeedsSweep(), u.AllowLoss && p.HoldsBack() && !u.permits(p):
		return u.wouldSweep(p.Route)
	}
	return u.permits(p)
}

func (u *upgrader) wouldSweep(r *upgrade.Route) bool {
	if r.SwitchesStorage() {
		return slices.Contains(u.switched, r)
	}
	return slices.ContainsFunc(u.report.Summary.Migrations, func(m finding.Migration) bool { return m.CRD == r.Resource.Name() && m.Failed == 0 })
}

// awaitsOtherShards reports whether a problem is a CRD's storedVersions, which the last shard to finish trims.
func (u *upgrader) awaitsOtherShards(p *upgrade.Problem) bool {
	return p.Code == finding.StoredVersionRemoved && slices.ContainsFunc(u.report.Summary.Migrations, func(m finding.Migration) bool {
		return m.CRD == p.Object.Name && len(m.WaitingFor) > 0
	})
}
