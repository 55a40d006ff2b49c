package finding

import (
	"fmt"
	"strings"
)

// The codes of a cluster's upgrade. It also has [StoredVersionRemoved], [NotChecked], [OldOwner], and those of a conversion.
const (
	OldOwnerReference Code = "old-owner-reference" // an ownerReference names a version that is going
	OldHelmRelease    Code = "old-helm-release"    // the manifest of a Helm release does
	OldAdmissionRule  Code = "old-admission-rule"  // an admission webhook or policy matches only such versions
	NoCommonVersion   Code = "no-common-version"   // the cluster and the target serve no version of a kind in common
	RefusedCRD        Code = "refused-crd"         // the API server would reject the update to the target's CRD
)

// InstalledVersions is the [Upgrade.Target] of --for cluster, which repairs what an earlier upgrade has broken.
const InstalledVersions = "the installed versions"

// Scope narrows which of a cluster's objects are examined. The zero value is all of them.
type Scope struct {
	// Namespace also leaves out the objects that have none.
	Namespace string `json:"namespace,omitempty"`
	// Selector is a label selector, such as team=shop.
	Selector string `json:"selector,omitempty"`
}

// Upgrade sums up, by their causes, the findings that stand between a cluster and a target.
type Upgrade struct {
	// Target is like "flux 2.7". It is empty if the question was what is deprecated.
	Target string `json:"target,omitempty"`
	// Context is the kubeconfig's context, or else the server's address. It is empty for a snapshot or a backup.
	Context string `json:"context,omitempty"`
	Scope   Scope  `json:"scope,omitzero"`
	// Obstacles are what is still there, the gravest first. The upgrade is blocked if one is an [Error].
	Obstacles []Obstacle `json:"obstacles"`
	// Cleared is what a migration has removed or, with DryRun, would remove.
	Cleared []Obstacle `json:"cleared,omitempty"`
	DryRun  bool       `json:"dryRun,omitempty"`
	// Shard is like "0/3" if all this covers only a part of the objects.
	Shard string `json:"shard,omitempty"`
	// Next has targets, like flux@2.6, to ask about first: where to stop on the way, or what next removes a version in use.
	Next []string `json:"next,omitempty"`
	// MissingRights are those that the API server rejected a request for.
	MissingRights []Right `json:"missingRights,omitempty"`
	// Unseen lists what can break the upgrade, and what this run had no way to see.
	Unseen []string `json:"unseen,omitempty"`
}

// Right is an RBAC rule for one API group.
type Right struct {
	// Namespace is empty if the rule must be in a ClusterRole.
	Namespace string   `json:"namespace,omitempty"`
	APIGroup  string   `json:"apiGroup"`
	Resources []string `json:"resources"`
	Verb      string   `json:"verb"`
}

// String returns the rule as YAML, and the kind of role that it belongs in.
func (r Right) String() string {
	role := "a ClusterRole"
	if r.Namespace != "" {
		role = "a Role in " + r.Namespace
	}
	return fmt.Sprintf("{apiGroups: [%q], resources: [%s], verbs: [%s]} in %s", r.APIGroup, strings.Join(r.Resources, ", "), r.Verb, role)
}

// Obstacle counts the findings that have one cause and one severity.
type Obstacle struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Title says what is wrong, and what that breaks.
	Title string `json:"title"`
	Count int    `json:"count"`
	// Automatic counts those that migrate clears, if it is given Flags.
	Automatic int      `json:"automatic"`
	Flags     []string `json:"flags,omitempty"`
	// Hint is the way out for the first of the others.
	Hint string `json:"hint,omitempty"`
	// Groups divides the count, the largest part first.
	Groups []ObstacleGroup `json:"groups"`
}

// ObstacleGroup is the part of an [Obstacle] that has one subject, such as one field manager of one kind.
type ObstacleGroup struct {
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	// LastWrite is when a field manager last changed one of the objects, in RFC 3339.
	LastWrite string `json:"lastWrite,omitempty"`
}
