package upgrade

import (
	"cmp"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Route describes how one kind moves from the versions that the cluster serves to the versions that the target serves. The catalog
// provides the target's side, and the route adds what is installed. It never changes once the scan has begun.
type Route struct {
	Kind *engine.Kind
	// Resource is nil if the cluster lacks the kind.
	Resource *Resource
	// Common is the preferred version that both the cluster and the target serve, or "". References to a removed version are changed
	// to this version.
	Common string
	// Storage is the version in which a CRD's objects must be stored: the current storage version if the target serves it, and
	// otherwise Common.
	Storage string

	goal          *catalog.Goal
	served        []string // by the cluster
	servedUnknown bool     // there is no API server to ask for the served versions
	noTarget      bool     // there is no target: the goal only tells what is deprecated
	hasOwnRules   bool     // the user's rules convert the kind, so the user can add one
	deprecated    []string
	unstorable    jsontree.Path // a field of Common that the installed storage version erases, or nil
}

// complete works out the rest, once the resource and the served versions are known.
func (r *Route) complete() {
	for _, version := range r.Kind.VersionNames() {
		if f := r.goal.VersionFinding(version); f != nil && f.Severity != finding.Note {
			r.deprecated = append(r.deprecated, version)
		}
	}
	if i := slices.IndexFunc(r.goal.Served(), r.Serves); i >= 0 {
		r.Common = r.goal.Served()[i]
	}
	if definition := r.crd(); definition != nil {
		r.Storage = definition.Storage()
		if !r.noTarget && !slices.Contains(r.goal.Served(), r.Storage) {
			r.Storage = r.Common
		}
	}
	r.unstorable = r.findUnstorable()
}

// crd returns the installed CRD, or nil.
func (r *Route) crd() *crd.CRD {
	if r.Resource == nil {
		return nil
	}
	return r.Resource.CRD
}

// Serves reports whether the cluster serves a version now. It returns true if that is unknown.
func (r *Route) Serves(version string) bool {
	return r.servedUnknown || slices.Contains(r.served, version)
}

// SwitchesStorage reports whether the CRD's storage version must change.
func (r *Route) SwitchesStorage() bool { return r.crd() != nil && r.Storage != r.crd().Storage() }

// staysServed reports whether a version is served after the upgrade. With no target, nothing changes.
func (r *Route) staysServed(version string) bool {
	if r.noTarget {
		return r.Serves(version)
	}
	return slices.Contains(r.goal.Served(), version)
}

// severity returns the severity of using a version, or "" if that is not a problem.
//
// It is an error if the target does not serve the version, and a warning if the target deprecates the version and a better one is
// already available. Without a target, it is an error if the cluster no longer serves the version.
func (r *Route) severity(version string) finding.Severity {
	switch {
	case !r.staysServed(version):
		return finding.Error
	case !slices.Contains(r.deprecated, version):
		return ""
	case r.noTarget, r.Common != "" && !slices.Contains(r.deprecated, r.Common):
		return finding.Warning
	}
	return ""
}

// storedSeverity is [Route.severity] for what needs a version only to be in the CRD, served or not.
func (r *Route) storedSeverity(version string) finding.Severity {
	isListed := r.crd() != nil && r.crd().Version(version) != nil
	if r.noTarget && isListed && !r.Serves(version) {
		return finding.Warning
	}
	return r.severity(version)
}

// isRemovedByTarget reports whether there is a target and it does not serve a version. A migration moves everything off such a
// version.
func (r *Route) isRemovedByTarget(version string) bool {
	return !r.noTarget && r.severity(version) == finding.Error
}

// isNewer reports whether moving to a pack's release would downgrade a version. A pack's rules convert only forward.
func (r *Route) isNewer(version, than string) bool {
	return r.goal.CRD() == nil && catalog.CompareVersions(version, than) > 0
}

// canMoveFrom reports whether a reference to a version can be changed to the common version.
func (r *Route) canMoveFrom(version string) bool {
	return r.Common != "" && !r.isNewer(version, r.Common) && !r.isAnotherCRD(version)
}

// isAnotherCRD reports whether a version is in a group that the kind has left, and so has objects of its own.
// Only the kinds of Kubernetes itself are the same objects in two groups.
func (r *Route) isAnotherCRD(version string) bool {
	return r.groupVersion(version).Group != r.Kind.Group && r.pack() != nil && !r.isBuiltIn()
}

// pack returns the pack that describes the kind, or nil.
func (r *Route) pack() *catalog.Pack {
	pack, _ := r.goal.Pack()
	return pack
}

// isBuiltIn reports whether the kind is Kubernetes' own.
func (r *Route) isBuiltIn() bool { return r.pack() != nil && r.pack().Name == "kubernetes" }

// RemovedVersions lists the versions of the installed CRD in which nothing may be stored after the upgrade.
// storedVersions need not list them: anyone can trim that, and the API server checks nothing.
func (r *Route) RemovedVersions() (versions []string) {
	if r.crd() == nil || r.Common == "" {
		return nil
	}
	for _, version := range r.crd().VersionNames() {
		if r.isRemovedByTarget(version) || (r.losesWebhook() && version != r.Storage) {
			versions = append(versions, version)
		}
	}
	return versions
}

// KeptOwners lists the apiVersions whose managedFields entries a sweep must leave as they are. With no webhook, only such an entry
// shows that its values are meant for a version that is newer than the storage version.
func (r *Route) KeptOwners() (apiVersions []string) {
	if r.crd() == nil || r.crd().HasWebhook() {
		return nil
	}
	storage := r.crd().Storage()
	for _, version := range r.served {
		if r.staysServed(version) && catalog.CompareVersions(version, storage) > 0 && changesFields(r.Kind, storage, version) {
			apiVersions = append(apiVersions, r.Kind.APIVersion(version))
		}
	}
	return apiVersions
}

// hasNoSuccessor reports whether the objects of a resource, read in this version, cannot be migrated to the target at all.
func (r *Route) hasNoSuccessor(resource *Resource, version string) bool {
	if resource.CRD != nil {
		return len(r.goal.Served()) == 0 || resource.Group != r.Kind.Group
	}
	return r.Common == "" && r.goal.Use(version).RemovedIn != ""
}

// losesWebhook reports whether the CRD has a conversion webhook now, and is known to have none in the target.
func (r *Route) losesWebhook() bool {
	target := r.goal.CRD()
	return target != nil && r.crd().HasWebhook() && !target.HasWebhook()
}

// removalClause completes a sentence about a version that has a severity, as in "which flux 2.7 does not serve".
func (r *Route) removalClause(version string) string {
	switch removal := r.goal.Use(version).RemovedIn; {
	case r.isRemovedByTarget(version):
		return "which " + r.goal.Release().Name + " does not serve"
	case !r.Serves(version):
		return "which the cluster no longer serves"
	case removal != "":
		return "which " + removal + " removes"
	}
	return "which is deprecated"
}

// describe returns a version as people know it: HelmRelease v2beta1.
func (r *Route) describe(version string) string { return r.Kind.Kind + " " + version }

// manualStepHint returns the hint for a reference to a removed version that cannot be changed to the common version.
func (r *Route) manualStepHint(version string) string {
	switch obstacle := r.goal.Obstacle(version); {
	case len(r.goal.Served()) == 0 && obstacle != nil:
		return obstacle.Message + "; " + cmp.Or(obstacle.Hint, "remove it")
	case r.isAnotherCRD(version):
		return "in " + r.Kind.Group + " this kind is a separate resource; convert the manifest with crdshift convert, apply it, and delete the old object"
	case r.isNewer(version, r.goal.Version):
		return "this version is newer than " + r.goal.Release().Name + "; choose a later release"
	case len(r.served) == 0 && !r.servedUnknown:
		return "the cluster serves no version of " + r.Kind.Kind + "; install the kind, or remove what refers to it"
	}
	if r.pack() != nil && !r.hasUpgradePath() {
		return "no release serves both this version and " + r.goal.Version + "; remove whatever uses this version, and create it again after the upgrade"
	}
	return "first upgrade to a release that also serves " + r.Kind.APIVersion(r.goal.Version)
}

// converts reports whether the kind has a converter between two versions that does more than change apiVersion.
func (r *Route) converts(from, to string) bool {
	return !r.Kind.Relabels() && r.Kind.Converts(from, to)
}

// convertManifest takes a manifest that is kept in the cluster to the common version. If it cannot, it returns why.
func (r *Route) convertManifest(obj *jsontree.Value, policy engine.LossPolicy) (*jsontree.Value, *kube.Finding) {
	relabelled := r.relabel(obj, r.Common)
	if r.Kind.Converts(r.Kind.VersionOf(obj), r.Common) {
		out, findings, err := r.Kind.ConvertManifest(obj, r.Common, policy)
		switch {
		case out != nil:
			return out, nil
		case policy == engine.AllowLoss:
			return relabelled, nil
		case err != nil:
			return nil, new(engine.Failure(err, ""))
		}
		return nil, &findings[slices.IndexFunc(findings, isError)]
	}
	// Nothing is known of the old version any more. The manifest still says the same if the common one has all its fields.
	if v := r.Kind.Version(r.Common); v.Schema != nil && policy != engine.AllowLoss {
		node, err := v.Shape()
		if err != nil {
			return nil, new(engine.Failure(err, ""))
		}
		if lacking := unknownFields(node, relabelled); len(lacking) > 0 {
			return nil, new(kube.NewFinding(finding.Error, finding.DroppedField, lacking[0].Path, lacking[0].Path.String()+" does not exist in "+r.Common, ""))
		}
	}
	return relabelled, nil
}

func (r *Route) relabel(obj *jsontree.Value, version string) *jsontree.Value {
	return obj.With("apiVersion", jsontree.NewString(r.Kind.APIVersion(version)))
}

func isError(f kube.Finding) bool { return f.Severity == finding.Error }

const repairHint = "this is already broken; migrate --for cluster repairs it"

// problem returns a problem about a version. A caller that has a remedy replaces the hint.
func (r *Route) problem(c cause, code finding.Code, version string, severity finding.Severity) Problem {
	p := Problem{Route: r, cause: c, subject: r.describe(version), version: intern(version), Finding: finding.Finding{Severity: severity, Code: code}}
	if r.noTarget && severity == finding.Error {
		p.Hint = repairHint
	}
	return p
}
