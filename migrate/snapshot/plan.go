package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// plan is one CRD's migration.
type plan struct {
	finding.Migration
	// asked is the storage version that the CRD is to have. It keeps its own if its objects are left alone.
	asked    string
	kind     *engine.Kind // nil if the objects are left alone
	findings []finding.Finding
	// stale counts the old revisions that stay in an old version.
	stale int
	// converted has the objects that an upgrade has already rewritten, by converting their fields in place.
	converted sets.Set[etcdfile.Revision]
}

// choose returns a plan for each resource that the options are about.
func (s *Snapshot) choose(registry *conversion.Registry, o Options) (map[*resource]*plan, error) {
	for _, name := range o.CRDs {
		if !slices.ContainsFunc(s.resources, func(r *resource) bool { return r.Name == name }) && s.Unreadable(name) == nil {
			return nil, fmt.Errorf("%s has no CRD named %q; check --snapshot lists the CRDs", s.path, name)
		}
	}
	convertible, _ := (*catalog.Catalog)(registry).Target(o.Version) // a named CRD needs no converter
	plans := map[*resource]*plan{}
	switched := o.Version == ""
	for _, r := range s.resources {
		named := slices.Contains(o.CRDs, r.Name)
		storage := r.Storage()
		switch wanted := catalog.VersionName(engine.NewKind(r.Defines()), o.Version); {
		case len(o.CRDs) > 0 && !named:
			continue
		case r.Version(wanted) != nil && (named || convertible[r.Defines()] != nil):
			storage = wanted
			switched = true
		case named && o.Version != "":
			return nil, fmt.Errorf("the CRD %s has no version %q; it has %s", r.Name, o.Version, strings.Join(r.VersionNames(), ", "))
		}
		inUse := slices.Concat(r.Status.StoredVersions, r.foundVersions(), []string{r.Storage()})
		if !named && !slices.ContainsFunc(inUse, func(version string) bool { return version != storage }) {
			continue
		}
		k, err := r.kind(registry, storage)
		if err != nil {
			return nil, err
		}
		plans[r] = newPlan(r, k)
		plans[r].DryRun = o.Out == ""
	}
	if !switched {
		return nil, fmt.Errorf("no CRD in %s has both the version %q and a converter; add the version to the CRD before you take the snapshot", s.path, o.Version)
	}
	return plans, nil
}

// skippedCRDs reports the CRDs that a user may expect to be migrated, but that are not.
func (s *Snapshot) skippedCRDs(plans map[*resource]*plan, o Options) (findings []finding.Finding) {
	if len(o.CRDs) > 0 {
		return nil
	}
	if o.Version == "" && len(plans) == 0 {
		return []finding.Finding{{
			Severity: finding.Note, Code: finding.NothingMatched, Message: "every object is already in the storage version of its CRD",
			Hint: "to switch a storage version, pass --for with --set-storage, or pass --to",
		}}
	}
	for _, r := range s.resources {
		wanted := catalog.VersionName(engine.NewKind(r.Defines()), o.Version)
		isSwitched := plans[r] != nil && plans[r].asked == wanted
		if r.Version(wanted) != nil && !isSwitched && catalog.CompareVersions(r.Storage(), wanted) < 0 {
			findings = append(findings, crd.Finding(r.Name, finding.Warning, finding.OldVersion,
				fmt.Sprintf("the CRD has %s, but still stores %s, because no converter is available for its objects", wanted, r.Storage()),
				"pass --rules or --webhook, or pass the CRD's name to change only the apiVersion of its objects"))
		}
	}
	return findings
}

func newPlan(r *resource, k *engine.Kind) *plan {
	p := &plan{Migration: finding.Migration{CRD: r.Name, StorageVersion: k.Storage, StoredVersions: r.Status.StoredVersions}, asked: k.Storage, kind: k}
	counts, _ := r.countByVersion()
	for _, version := range r.foundVersions() {
		switch {
		case version == k.Storage:
		case !stored.Reaches(k, version, k.Storage):
			message := fmt.Sprintf("%d objects are stored in %s, and no converter to %s is available, so the CRD was not migrated", counts[version], version, k.Storage)
			p.kind = nil
			p.StorageVersion = r.Storage()
			p.Failed = len(r.objects)
			p.findings = []finding.Finding{crd.Finding(r.Name, finding.Error, finding.Unconvertible, message, "pass --rules or --webhook, use a build that has the CRD's Go types, or pass only the names of other CRDs")}
			return p
		case !r.HasWebhook() && k.Converts(version, k.Storage) && r.Version(version) != nil:
			p.findings = append(p.findings, crd.Finding(r.Name, finding.Warning, finding.DefinitionChanged,
				"the objects are converted, but the CRD has no webhook, so clients of "+version+" will see the new fields under the old apiVersion",
				"move those clients to "+k.Storage+", or add a conversion webhook to the CRD"))
		}
	}
	return p
}
