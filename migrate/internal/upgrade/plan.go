package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Options says how to scan.
type Options struct {
	Scope finding.Scope
	// Loss says whether a remedy may lose a field.
	Loss engine.LossPolicy
	// HookOf is the Helm release that runs the scan as a hook. It may be the zero value.
	HookOf ReleaseName
}

// Plan is the result of one scan: the problems that block the upgrade, each with its remedy if it has one. It does not change
// after [Scan] returns, and its methods are safe for concurrent use.
type Plan struct {
	Options
	Problems []Problem
	// Objects counts those that were examined.
	Objects int

	source               Source
	inventory            *Inventory
	catalog              *catalog.Catalog
	routes               map[schema.GroupKind]*Route
	groups               []string // each with its slash, of all the routes' versions
	intermediateReleases []string // the releases at which to stop on the way
	notCovered           []string
	keepsAnnotation      sets.Set[finding.Object] // see [Plan.keepEvidence]
}

// hasTarget is false if the question is only what is deprecated.
func (p *Plan) hasTarget() bool { return !p.catalog.Request().Rest }

// repairsCluster reports whether the target is what is installed.
func (p *Plan) repairsCluster() bool {
	return slices.ContainsFunc(p.catalog.Request().Releases, isTheCluster)
}

func isTheCluster(r catalog.Release) bool { return r.Flag == "--for "+catalog.TheCluster }

// chooseRoutes creates a route for each kind that the target covers.
func (p *Plan) chooseRoutes() {
	p.routes = map[schema.GroupKind]*Route{}
	for _, k := range p.catalog.Kinds() {
		goal := p.catalog.Goal(k.GroupKind)
		if goal == nil || goal.Release() == nil || k.Kindless() {
			continue
		}
		if len(goal.Release().CRDs) == 1 && goal.CRD() == nil {
			continue // a single CRD is no whole release, so it says nothing of a similar kind in another group
		}
		p.routes[k.GroupKind] = &Route{Kind: k, goal: goal, servedUnknown: !p.inventory.hasServer(), noTarget: !p.hasTarget(), hasOwnRules: p.catalog.HasUserRules(k.GroupKind)}
	}
	for gk, versions := range p.inventory.Served {
		for _, version := range versions {
			if r, name := p.routeOf(gk.WithVersion(version)); r != nil {
				r.served = append(r.served, name)
			}
		}
	}
	for _, resource := range p.inventory.Resources {
		r := p.routes[schema.GroupKind{Group: resource.Group, Kind: resource.Kind}]
		if r == nil {
			continue
		}
		r.Resource = resource
		if resource.CRD != nil {
			r.served = resource.CRD.Served()
			r.servedUnknown = false
		}
	}
	for _, r := range p.routes {
		r.complete()
		for _, version := range r.Kind.VersionNames() {
			if group, _, hasGroup := strings.Cut(r.Kind.APIVersion(version), "/"); hasGroup && !slices.Contains(p.groups, group+"/") {
				p.groups = append(p.groups, group+"/")
			}
		}
	}
}

// Routes lists the routes, sorted by kind.
func (p *Plan) Routes() []*Route {
	return slices.SortedFunc(maps.Values(p.routes), func(a, b *Route) int { return strings.Compare(a.Kind.Name, b.Kind.Name) })
}

// RouteOf returns the route of the kind that an object or a reference names, or nil, and the name of its version.
func (p *Plan) RouteOf(obj *jsontree.Value) (*Route, string) { return p.routeOf(kube.Type(obj)) }

func (p *Plan) routeOf(gvk schema.GroupVersionKind) (*Route, string) {
	k := p.catalog.Lookup(gvk.GroupKind())
	if k == nil || gvk.Version == "" {
		return nil, ""
	}
	return p.routes[k.GroupKind], k.VersionName(gvk.GroupVersion().String())
}

// Route returns the route of a kind, or nil.
func (p *Plan) Route(gk schema.GroupKind) *Route { return p.routes[gk] }

// HasReadFailure reports whether some of a CRD's objects could not be read.
func (p *Plan) HasReadFailure(r *Route) bool {
	return slices.ContainsFunc(p.Problems, func(problem Problem) bool { return problem.Route == r && problem.IsReadFailure() })
}

// Report returns the plan as status shows it.
func (p *Plan) Report() *finding.Report {
	report := &finding.Report{Findings: make([]finding.Finding, 0, len(p.Problems))}
	for _, problem := range p.Problems {
		report.Add(problem.Finding)
	}
	report.Summary.Objects = p.Objects
	report.Summary.Upgrade = p.Summary(p.Problems)
	engine.CountStranded(report)
	return report
}

// Summary sums up some of the problems.
func (p *Plan) Summary(problems []Problem) *finding.Upgrade {
	return &finding.Upgrade{
		Target: p.Target(), Context: p.inventory.Context, Scope: p.Scope,
		Obstacles: Summarise(problems), Next: p.next(), MissingRights: missingPermissions(problems), Unseen: p.listNotCovered(),
	}
}

// listNotCovered returns what could break the upgrade but is invisible to a scan.
func (p *Plan) listNotCovered() []string {
	notCovered := slices.Concat([]string{"manifests and charts that are not applied yet"}, p.notCovered)
	isCustom := func(r *Route) bool { return r.Resource != nil && !r.isBuiltIn() }
	if slices.ContainsFunc(p.Routes(), isCustom) {
		notCovered = append(notCovered, "clients that only read an old custom resource version")
	}
	byPackAlone := func(r *Route) bool { return isCustom(r) && r.goal.CRD() == nil }
	if p.hasTarget() && slices.ContainsFunc(p.Routes(), byPackAlone) {
		notCovered = append(notCovered, "whether the API server accepts the release's CRDs (pass them to --for)")
	}
	if p.Scope.Namespace != "" {
		notCovered = append(notCovered, "other namespaces, and cluster-scoped objects")
	}
	return notCovered
}

// Target returns the name of the target, such as "flux 2.7", or "" if there is none.
func (p *Plan) Target() string {
	if !p.hasTarget() {
		return ""
	}
	const mostNames = 3
	var names []string
	for _, release := range p.catalog.Request().Releases {
		if !isTheCluster(release) {
			names = append(names, release.Name)
		}
	}
	if p.repairsCluster() {
		names = append(names, finding.InstalledVersions)
	}
	if more := len(names) - mostNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), more)
	}
	return strings.Join(names, ", ")
}

// next returns the intermediate releases to install before the target. Without a target, it returns for each pack the first
// release that removes a version in one of the problems.
func (p *Plan) next() []string {
	if p.Target() != "" {
		return p.intermediateReleases
	}
	first := map[*catalog.Pack]string{}
	for _, problem := range p.Problems {
		if problem.Route == nil {
			continue
		}
		pack, set := problem.Route.goal.Pack()
		if pack == nil || set.Versions[problem.version] == nil {
			continue
		}
		removal := set.Versions[problem.version].Removed
		if removal != "" && slices.Index(pack.Releases, removal) <= slices.Index(pack.Releases, cmp.Or(first[pack], removal)) {
			first[pack] = removal
		}
	}
	var targets []string
	for pack, release := range first {
		targets = append(targets, pack.Name+"@"+release)
	}
	slices.Sort(targets)
	return targets
}
