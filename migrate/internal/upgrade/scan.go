package upgrade

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// scanners is how many resources are read at once. Each holds a page of objects.
const scanners = 4

// Scan reads all of a source, and returns the problems that block the upgrade to the catalog's target releases. If the catalog was
// loaded with the newest release of everything, Scan returns only what is deprecated, without remedies. An error means that the
// catalog has no target, that ctx ended, or that the source stopped responding.
func Scan(ctx context.Context, source Source, c *catalog.Catalog, o Options) (*Plan, error) {
	if c.Request() == nil || len(c.Request().Releases) == 0 {
		return nil, errors.New("the registry has no release to upgrade to; call Registry.WithTarget with a pack or CRDs")
	}
	inventory, err := source.Inventory(ctx)
	if err != nil {
		return nil, err
	}
	p := &Plan{Options: o, source: source, inventory: inventory, catalog: c}
	p.chooseRoutes()
	p.checkInstalled()
	p.checkUpgradePaths()
	if len(p.routes) == 0 && len(p.Problems) > 0 {
		return p, nil
	}
	p.checkRequests(ctx)
	for _, missing := range inventory.Unchecked {
		p.Problems = append(p.Problems, notChecked(missing.What, missing.Cause, ""))
	}

	scans := make([]*scan, len(inventory.Resources))
	dead := &sync.Map{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(scanners)
	for i, resource := range inventory.Resources {
		s := p.newScan(resource, dead)
		scans[i] = s
		group.Go(func() error {
			if s.route != nil && s.route.Resource == resource && s.route.CRDUpdate() != nil {
				s.checkUpdate(ctx, s.route.CRDUpdate())
			}
			return s.run(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	found := [][]Problem{p.Problems}
	for _, s := range scans {
		found = append(found, s.problems)
		p.Objects += s.objects
	}
	p.Problems = slices.Concat(found...)
	p.keepEvidence()
	if p.Objects == 0 && o.Scope.Namespace != "" && o.Scope.Selector == "" { // any real one has a ServiceAccount
		p.Problems = append(p.Problems, notChecked("the namespace "+o.Scope.Namespace, errors.New("no object was found in it"), "check the name of the namespace, and your permissions in it"))
	}
	return p, nil
}

// scan reads the objects of one resource and collects their problems. It is not safe for concurrent use.
type scan struct {
	*Plan
	resource *Resource
	// route is the route of the resource's kind, or nil. version is the route's name for the resource's version.
	route          *Route
	version        string
	failedWebhooks *sync.Map // the error of each, by its address
	needsFieldSets bool      // they show the fields that the API server has erased

	objects  int
	problems []Problem
}

func (p *Plan) newScan(resource *Resource, failedWebhooks *sync.Map) *scan {
	s := &scan{Plan: p, resource: resource, failedWebhooks: failedWebhooks}
	s.route, s.version = p.routeOf(resource.GroupVersion().WithKind(resource.Kind))
	s.needsFieldSets = s.route != nil && s.route.unstorable != nil
	return s
}

func (s *scan) run(ctx context.Context) error {
	var err error
	switch r := s.route; {
	case r != nil && r.hasNoSuccessor(s.resource, s.version):
		err = s.removedObjects(ctx, r)
	case r == nil || r.crd() == nil:
		err = s.otherObjects(ctx)
	case r.Common == "" && !r.noTarget:
		err = s.recreatedObjects(ctx, r)
	default:
		err = s.customResources(ctx, r)
	}
	return s.reportOrFail(ctx, err)
}

// otherObjects reads a resource that the target is not about, or that has no CRD to go by.
func (s *scan) otherObjects(ctx context.Context) error {
	depth, visit := Metadata, func(*jsontree.Value) {}
	switch r := s.route; {
	case isAdmission(s.resource):
		depth = Whole
	case r != nil && !r.isBuiltIn() && s.inventory.hasServer(): // the user may not read its CRD
		visit = func(obj *jsontree.Value) { s.checkManagers(r, obj) }
	}
	if err := s.each(ctx, s.resource.Version, depth, visit); err != nil {
		return err
	}
	if holdsReleases(s.resource) {
		return s.releases(ctx)
	}
	if s.route == nil && s.resource.CRD != nil && s.objects > 0 {
		s.checkKindStays()
	}
	return nil
}

// reportOrFail reports an error as a problem, or returns it if it must end the scan.
func (s *scan) reportOrFail(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrUnreachable) {
		return cmp.Or(context.Cause(ctx), err)
	}
	if version := lostVersionIn(err); version != "" {
		s.add(s.lostVersionProblem(version))
		return nil
	}
	what := s.resource.Name()
	if holdsReleases(s.resource) {
		what += ", and the Helm releases in them"
	}
	s.add(notChecked(what, err, ""))
	return nil
}

// each counts the objects in the scope, and makes the checks that apply to any kind before it visits one.
func (s *scan) each(ctx context.Context, version string, depth Depth, visit func(*jsontree.Value)) error {
	r := s.route
	if referencePaths(s.resource) != nil || (r != nil && r.goal.HasPreconditions()) {
		depth = Whole
	}
	return s.list(ctx, version, depth, func(obj *jsontree.Value) {
		s.objects++
		s.checkMetadata(obj)
		s.checkReferences(obj)
		if isAdmission(s.resource) {
			s.checkAdmission(obj)
		}
		if r != nil {
			s.checkPreconditions(r, obj)
		}
		if r != nil && r.isBuiltIn() {
			s.checkWriters(r, obj)
		}
		visit(obj)
	})
}

// checkPreconditions finds what the target fails on, even in an object that is in the right version.
func (s *scan) checkPreconditions(r *Route, obj *jsontree.Value) {
	for _, f := range r.goal.Unmet(obj) {
		p := Problem{Route: r, cause: precondition, Finding: f.About(obj), subject: r.Kind.Kind + " " + f.Path.WithItems(jsontree.Any()).String()}
		if r.noTarget {
			p.Severity = finding.Warning // the release is only the newest one, and nobody has said that it is to be installed
		}
		s.addAbout(obj, p)
	}
}

func (s *scan) list(ctx context.Context, version string, depth Depth, visit func(*jsontree.Value)) error {
	if s.Scope.Namespace != "" && !s.resource.Namespaced {
		return nil
	}
	return s.source.List(ctx, Query{Resource: s.resource, Version: version, Scope: s.Scope, Depth: depth, FieldSets: s.needsFieldSets}, visit)
}

func (s *scan) add(problems ...Problem) { s.problems = append(s.problems, problems...) }

// addAbout adds a problem of one object.
func (s *scan) addAbout(obj *jsontree.Value, p Problem) {
	p.Object = kube.Identify(obj)
	p.Resource = s.resource
	s.add(p)
}
