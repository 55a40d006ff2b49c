package upgrade

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// This file decides which remedies a migration takes. A cluster and a snapshot differ only in how they write.

// OptIns are the remedies that the user has enabled with a flag.
type OptIns struct{ SetStorage, Rewrite bool }

// Permits reports whether a problem has a remedy, and the user gave every flag that it needs.
func (o OptIns) Permits(p *Problem) bool {
	switch {
	case p.Remedy == NoRemedy:
		return false
	case slices.Contains(p.Flags, FlagSetStorage) && !o.SetStorage:
		return false
	}
	return o.Rewrite || !slices.Contains(p.Flags, FlagRewrite)
}

// Tasks returns one problem for each object that needs a remedy and for which due returns true. Applying the remedy fixes the
// object's other problems too.
func (p *Plan) Tasks(remedy Remedy, due func(*Problem) bool) (tasks []*Problem) {
	for i := range p.Problems {
		if problem := &p.Problems[i]; problem.Remedy == remedy && due(problem) {
			tasks = append(tasks, problem)
		}
	}
	return slices.CompactFunc(tasks, func(a, b *Problem) bool { return a.Object == b.Object }) // a scan keeps them together
}

// RoutesToSweep lists the CRDs that are about to lose a version, or that have one which is gone in the managedFields of some object.
func (p *Plan) RoutesToSweep() []*Route {
	needed := sets.Set[*Route]{}
	for i := range p.Problems {
		if p.Problems[i].NeedsSweep() {
			needed.Insert(p.Problems[i].Route)
		}
	}
	return slices.DeleteFunc(p.Routes(), func(r *Route) bool { return r.crd() == nil || (!needed.Has(r) && len(r.RemovedVersions()) == 0) })
}

// PreventsSwitch reports whether a problem of a CRD means that its storage version must stay as it is.
func (p *Plan) PreventsSwitch(problem *Problem) bool {
	return problem.IsReadFailure() || (problem.BlocksWrite() && p.Loss != engine.AllowLoss)
}

// CheckGarbageCollection returns a finding if an edit would make the garbage collector delete the object. That happens if the
// owner no longer exists and the ownerReference uses a version that is no longer served. Only the unserved version has prevented
// the deletion, perhaps for years, and no backup would bring the object back.
func (p *Plan) CheckGarbageCollection(ctx context.Context, obj *jsontree.Value, e Edit) (*finding.Finding, error) {
	route, version := p.RouteOf(e.Was)
	if !e.IsOwner() || route.Serves(version) {
		return nil, nil
	}
	owner := finding.Object{Kind: route.Kind.Kind, Name: e.Was.Get("name").Text()}
	if route.Resource.Namespaced {
		owner.Namespace = kube.Identify(obj).Namespace
	}
	if owner.Name == "" || len(content.IsPathSegmentName(owner.Name)) > 0 {
		return nil, fmt.Errorf("%s is not the name of an object", owner)
	}
	found, err := p.source.Get(ctx, route.Resource, route.Resource.Version, owner.Namespace, owner.Name)
	if err != nil || jsontree.Equal(found.Get("metadata").Get("uid"), e.Was.Get("uid")) {
		return nil, err
	}
	return &finding.Finding{
		Severity: finding.Error, Code: finding.OldOwnerReference, Object: kube.Identify(obj), Field: e.Path.String(),
		Message: fmt.Sprintf("the owner %s no longer exists, so the garbage collector would delete this object as soon as the reference is updated", owner),
		Hint:    "delete the object, or remove the ownerReference to keep it",
	}, nil
}
