package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
)

// checkUpgradePaths finds the target releases that are older than the cluster, or that need an intermediate release. It removes
// their kinds from the plan, because their other problems can be neither checked nor fixed yet.
func (p *Plan) checkUpgradePaths() {
	var unreachable []string
	for _, r := range p.Routes() {
		if r.noTarget || r.crd() == nil || len(r.goal.Served()) == 0 {
			continue
		}
		newer := slices.IndexFunc(r.served, func(version string) bool { return r.isRemovedByTarget(version) && r.isNewer(version, r.goal.Version) })
		switch {
		case newer >= 0:
			p.Problems = append(p.Problems, r.newerThanTargetProblem(r.served[newer]))
		case r.Common == "" && p.intermediateRelease(r) != "":
			stop := p.intermediateRelease(r)
			p.intermediateReleases = slices.Compact(slices.Sorted(slices.Values(append(p.intermediateReleases, r.pack().Name+"@"+stop))))
			p.Problems = append(p.Problems, r.noCommonVersion(fmt.Sprintf("upgrade to %s %s first", r.pack().Name, stop)))
		default:
			continue
		}
		unreachable = append(unreachable, r.goal.Flag)
	}
	maps.DeleteFunc(p.routes, func(_ schema.GroupKind, r *Route) bool { return slices.Contains(unreachable, r.goal.Flag) })
}

func (r *Route) newerThanTargetProblem(version string) Problem {
	return Problem{cause: newerThanTarget, subject: r.describe(version), Finding: crd.Finding(r.crd().Name, finding.Error, finding.UnknownVersion,
		fmt.Sprintf("the CRD serves %s, which is newer than any version in %s", version, r.goal.Release().Name),
		"a pack cannot downgrade; choose a later release, or pass the older release's CRDs to --for")}
}

func (r *Route) noCommonVersion(hint string) Problem {
	now := strings.Join(r.served, ", ")
	then := strings.Join(r.goal.Served(), ", ")
	return Problem{cause: noCommonVersion, subject: fmt.Sprintf("%s: %s now, %s in the target", r.Kind.Kind, now, then), Finding: crd.Finding(r.crd().Name, finding.Error, finding.NoCommonVersion,
		fmt.Sprintf("the cluster serves %s, but %s serves only %s", now, r.goal.Release().Name, then), hint)}
}

// intermediateRelease returns the newest release of a kind's pack that shares a version of each kind with the cluster, and
// brings a new one. It returns "" if there is none, or if no series of releases leads this kind to the target.
func (p *Plan) intermediateRelease(r *Route) string {
	pack := r.pack()
	if pack == nil || !r.hasUpgradePath() {
		return ""
	}
	for _, release := range slices.Backward(pack.Releases) {
		reachable := true
		advances := false
		for _, other := range p.routes {
			if own, set := other.goal.Pack(); own == pack && other.crd() != nil && other.hasUpgradePath() {
				served := pack.Served(set, release)
				reachable = reachable && (len(served) == 0 || slices.ContainsFunc(served, other.Serves))
				advances = advances || (len(served) > 0 && !other.Serves(served[0]))
			}
		}
		if reachable && advances {
			return release
		}
	}
	return ""
}

// hasUpgradePath reports whether a series of releases, each sharing a version with the previous one, leads from the cluster's
// versions to the target's.
func (r *Route) hasUpgradePath() bool {
	pack, set := r.goal.Pack()
	reached := sets.New(r.served...)
	for _, release := range pack.Releases {
		if served := pack.Served(set, release); reached.HasAny(served...) {
			reached.Insert(served...)
		}
	}
	return reached.HasAny(r.goal.Served()...)
}
