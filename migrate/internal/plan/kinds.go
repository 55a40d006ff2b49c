package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/chart"
)

// lookup returns a kind if the plan is about it: in a check every kind of the catalog, and else those of the target.
func (p *planner) lookup(gk schema.GroupKind) *engine.Kind {
	kind := p.Catalog.Lookup(gk)
	if kind == nil || (p.Judge == nil && p.Target[kind.GroupKind] == nil) {
		return nil
	}
	return kind
}

func (p *planner) kindsWithSchemas() (names []string) {
	for name, kinds := range p.kinds {
		if slices.ContainsFunc(kinds, (*engine.Kind).HasSchema) {
			names = append(names, name)
		}
	}
	return names
}

// targetCluster returns what a chart's .Capabilities will show once the target is installed.
func (p *planner) targetCluster() (cluster chart.Cluster) {
	served := map[string]bool{}
	for _, kind := range p.Catalog.Kinds() {
		goal := p.Target[kind.GroupKind]
		if goal == nil {
			continue
		}
		release := goal.Release()
		if release != nil && release.Pack != nil && release.Pack.Name == "kubernetes" {
			cluster.KubeVersion = release.Release
		}
		for _, version := range kind.VersionNames() {
			isServed := goal.Keeps(version) || slices.Contains(goal.Served(), version)
			apiVersion := kind.APIVersion(version)
			served[apiVersion] = served[apiVersion] || isServed
			served[apiVersion+"/"+kind.Kind] = isServed
		}
	}
	for name, isServed := range served {
		if isServed {
			cluster.Served = append(cluster.Served, name)
		} else {
			cluster.Removed = append(cluster.Removed, name)
		}
	}
	return cluster
}
