package upgrade

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/report"
)

// This file finds the kinds that no migration can take to the target.

// removedObjects reports each object of a resource that has no successor in the target.
func (s *scan) removedObjects(ctx context.Context, r *Route) error {
	return s.each(ctx, s.resource.Version, Metadata, func(obj *jsontree.Value) {
		if severity := r.severity(s.version); severity != "" {
			p := r.problem(manualStep, finding.ManualStep, s.version, severity)
			p.Message = fmt.Sprintf("this object is a %s, %s, and it cannot be migrated to another version", r.describe(s.version), r.removalClause(s.version))
			p.Hint = r.manualStepHint(s.version)
			s.addAbout(obj, p)
		}
	})
}

// recreatedObjects reports a CRD that shares no version with the target, and has no known intermediate release.
func (s *scan) recreatedObjects(ctx context.Context, r *Route) error {
	if err := s.each(ctx, s.resource.Version, Metadata, func(*jsontree.Value) {}); err != nil {
		return err
	}
	hint := recreateHint(r.crd().Name)
	if pack, _ := r.goal.Pack(); pack == nil {
		hint = "first upgrade to a release that serves both an old and a new version, if there is one; otherwise " + hint
	}
	if s.objects == 0 && s.Scope == (finding.Scope{}) {
		hint = r.Kind.Kind + " has no objects, so delete its CRD before the upgrade: kubectl delete crd " + r.crd().Name
	}
	p := r.noCommonVersion(hint)
	p.subject += "; " + report.Count(s.objects, "object") // the summary shows only the first CRD's hint
	s.add(p)
	return nil
}

// checkKindStays reports a CRD that has objects and is missing from the target, if the target has other CRDs of the same group.
func (s *scan) checkKindStays() {
	for _, release := range s.catalog.Request().Releases {
		siblings := slices.DeleteFunc(slices.Clone(release.CRDs), func(c *crd.CRD) bool { return c.Spec.Group != s.resource.Group })
		if len(siblings) == 0 {
			continue
		}
		severity := finding.Error
		if len(siblings) == 1 {
			severity = finding.Warning // more likely a question about that one CRD than a whole release
		}
		s.add(Problem{cause: missingKind, subject: s.resource.Kind, Finding: crd.Finding(s.resource.Name(), severity, finding.ManualStep,
			fmt.Sprintf("%s has %s, but %s includes other CRDs of that group and not this one", s.resource.Name(), report.Count(s.objects, "object"), release.Name),
			"replace and delete those objects as the upgrade guide says, because the new release will ignore them or Helm will delete them; if you keep the CRD, also pass it to --for")})
		return
	}
}

// The API server has no code for this, and names the version only in its message.
var invalidVersion = regexp.MustCompile(`request to convert CR from an invalid group/version: [^/\s]+/([a-z0-9-]+)`)

// lostVersionIn returns the version that an object is stored in, if the error says that its CRD no longer has that.
func lostVersionIn(err error) string {
	if parts := invalidVersion.FindStringSubmatch(err.Error()); parts != nil {
		return parts[1]
	}
	return ""
}

func (s *scan) lostVersionProblem(version string) Problem {
	name := s.resource.Name()
	return Problem{Route: s.route, cause: lostVersion, subject: s.resource.Kind + " " + version, Finding: crd.Finding(name, finding.Error, finding.Unconvertible,
		fmt.Sprintf("some objects of %s are stored as %s, which the CRD no longer has, so they cannot be read and every list request fails", name, version),
		fmt.Sprintf("add %s to the CRD again, with its old schema and served: true; run crdshift migrate %s; then remove the version", version, name))}
}

// checkInstalled reports each release that the user named, and of which the cluster has no kind. The context is then probably wrong.
func (p *Plan) checkInstalled() {
	if !p.hasTarget() {
		return
	}
	where := "the cluster " + p.inventory.Context
	hint := "check that this is the right cluster, or pass --context; before a first install, pass --ignore nothing-matched"
	if !p.inventory.hasServer() {
		where, hint = "the snapshot", "check that this is the right snapshot"
	}
	for _, release := range p.catalog.Request().Releases {
		if release.Implied || p.isInstalled(release) {
			continue
		}
		p.Problems = append(p.Problems, Problem{cause: notInstalled, subject: release.Name, Finding: finding.Finding{
			Severity: finding.Error, Code: finding.NothingMatched,
			Message: fmt.Sprintf("%s has none of the kinds of %s, so that project is not installed there", where, release.Name),
			Hint:    hint,
		}})
	}
}

func (p *Plan) isInstalled(release catalog.Release) bool {
	kinds := sets.Set[schema.GroupKind]{}
	for _, definition := range release.CRDs {
		kinds.Insert(definition.Defines())
	}
	for gk, r := range p.routes {
		if r.goal.Release().Flag == release.Flag || (release.Pack != nil && r.pack() == release.Pack) {
			kinds.Insert(gk)
		}
	}
	return slices.ContainsFunc(p.inventory.Resources, func(r *Resource) bool {
		k := p.catalog.Lookup(schema.GroupKind{Group: r.Group, Kind: r.Kind}) // also by a group that the kind has left
		return k != nil && kinds.Has(k.GroupKind)
	})
}
