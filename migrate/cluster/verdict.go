package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// conclude adds to the report which problems were fixed and which remain. After real writes it scans the cluster again, so the
// verdict describes the actual state.
func (u *upgrader) conclude(ctx context.Context) error {
	isWork := func(p upgrade.Problem) bool { return u.permits(&p) }
	after := u.plan
	mayHaveWritten := u.AllowLoss || slices.ContainsFunc(u.plan.Problems, isWork) || len(u.report.Summary.Migrations) > 0
	if mayHaveWritten && !u.DryRun {
		var err error
		if after, err = u.scan(ctx, liveSource{Client: u.Client}); err != nil {
			return err
		}
	}
	remaining := after.Problems
	if u.DryRun {
		failed := upgrade.FailedObjectsIn(u.report)
		remaining = slices.DeleteFunc(slices.Clone(remaining), func(p upgrade.Problem) bool { return u.wouldClear(&p, failed) })
		var err error
		if remaining, err = u.dryRunCRDUpdates(ctx, remaining); err != nil {
			return err
		}
	}
	isOurs := func(p *upgrade.Problem) bool { return u.owns(p) && !u.awaitsOtherShards(p) }
	u.plan.Conclude(u.report, upgrade.Outcome{OptIns: u.optIns(), DryRun: u.DryRun, After: after, Remaining: remaining, Covers: isOurs})
	if u.Shard.Count > 1 {
		u.report.Summary.Upgrade.Shard = fmt.Sprintf("%d/%d", u.Shard.Index, u.Shard.Count)
	}
	return nil
}

// wouldClear reports whether a dry run has found nothing in the way of a problem's remedy.
func (u *upgrader) wouldClear(p *upgrade.Problem, failed upgrade.FailedObjects) bool {
	switch {
	case failed.Has(p.Object):
		return false
	case p.NeedsSweep() && p.Resource != nil && !p.Route.SwitchesStorage():
		return !u.plan.HasReadFailure(p.Route) // one object needs no other to be ready
	case p.NeedsSweep(), u.AllowLoss && p.BlocksWrite() && !u.permits(p):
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

// dryRunCRDUpdates sends each of the target's CRDs as a dry-run apply, of the same type as the installed CRD was applied with, and
// adds what the API server rejects to the problems. Unlike a scan, this includes admission and the validation of the cluster's own
// Kubernetes release.
func (u *upgrader) dryRunCRDUpdates(ctx context.Context, problems []upgrade.Problem) ([]upgrade.Problem, error) {
	for _, r := range u.plan.Routes() {
		update := r.CRDUpdate()
		if update == nil {
			continue
		}
		err := u.dryRunCRDUpdate(ctx, r.Resource.Name(), update)
		if isFatal(ctx, err) {
			return nil, err
		}
		if errors.As(err, new(*upgrade.MissingPermissionError)) {
			u.report.Add(crd.Finding(r.Resource.Name(), finding.Warning, finding.NotRehearsed, "the target's CRD was not tested with a dry run: "+err.Error(), ""))
			continue
		}
		for _, rejection := range rejectionsOf(update, err) {
			if i := slices.IndexFunc(problems, func(p upgrade.Problem) bool { return p.ID() == rejection.ID() }); i >= 0 {
				problems[i].Severity = finding.Error
			} else {
				problems = append(problems, rejection)
			}
		}
	}
	return problems, nil
}

func (u *upgrader) dryRunCRDUpdate(ctx context.Context, name string, update *upgrade.CRDUpdate) (err error) {
	r := request{method: http.MethodPatch, path: path.Join(crdsPath, name), query: dryRun.queryAs(update.Manager)}
	if update.ServerSide {
		r.patch, r.body = types.ApplyYAMLPatchType, update.Manifest()
		r.query.Set("force", "true")
	} else if r.body, err = update.MergePatch(); err != nil {
		return err
	}
	_, err = u.do(ctx, r)
	return err
}

// rejectionsOf leaves out storedVersions, which a real run would have trimmed.
func rejectionsOf(update *upgrade.CRDUpdate, err error) (rejections []upgrade.Problem) {
	const how = "the apply"
	if err == nil {
		return nil
	}
	if !failsValidation(err) {
		return []upgrade.Problem{update.Rejection(how, "admission", err.Error())}
	}
	for _, cause := range detailsOf(err).Causes {
		if !strings.HasPrefix(cause.Field, "status.") && !update.IsFilledInByChart(cause.Field, cause.Type) {
			rejections = append(rejections, update.Rejection(how, cause.Field, fmt.Sprintf("%.300s", cause.Message)))
		}
	}
	return rejections
}
