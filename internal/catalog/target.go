package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// VersionName reads a version as a user may write it: v1, example.org/v1, or "" for
// the newest that the kind's converter has. The kind need not have the result.
func VersionName(k *engine.Kind, text string) string {
	if text == "" && len(k.Convertible) > 0 {
		return k.Convertible[0]
	}
	return k.VersionName(text)
}

// Target says which version each kind should end in. A kind that it lacks stays as it is.
type Target map[schema.GroupKind]*Goal

// Goal is where the objects of one kind should end.
type Goal struct {
	// Version is "" if the kind has none to go to.
	Version string
	// Flag is how a user asks for it, such as --for flux@2.7.
	Flag string

	kind    *engine.Kind
	release *Release // nil if a version was asked for
	served  []string // by the release
	pack    *Pack    // nil, like rules, unless a pack knows the kind
	rules   *rules.Set
	// latest is rules for the newest release that the target may stand for. It is the same set if there is only one.
	latest *rules.Set
	// successor is the release's CRD of the same kind in another group, if no pack knows of that move.
	successor *crd.CRD
	// unasked says that the converter is a webhook that the user did not name. As with a pack, a version without its group takes nothing back.
	unasked bool
	// mayGuess says that the user accepts a new label where the operator's webhook may do more.
	mayGuess bool
}

// Target returns the kinds whose converter has a version, written as for [VersionName], and fails
// if there are none. For "" it returns the target that the catalog was loaded with, if it has one.
func (c *Catalog) Target(version string) (Target, error) {
	if version == "" && c.target != nil {
		return c.target, nil
	}
	return c.newTarget(version)
}

// Goal returns that of a kind in the target that the catalog was loaded with, or nil.
func (c *Catalog) Goal(gk schema.GroupKind) *Goal { return c.target[gk] }

func (c *Catalog) newTarget(version string) (Target, error) {
	target := Target{}
	var known []string
	for _, k := range c.kinds {
		if name := VersionName(k, version); slices.Contains(k.Convertible, name) {
			target[k.GroupKind] = &Goal{kind: k, Version: name}
		}
		for _, name := range k.Convertible {
			known = append(known, k.APIVersion(name))
		}
	}
	switch {
	case len(known) == 0:
		return nil, errors.New("no kind has a converter")
	case len(target) == 0:
		return nil, noSuchVersion(version, known)
	}
	return target, nil
}

func noSuchVersion(version string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("no kind has the version %q, and no pack or CRD has that group; check its spelling, or give its CRDs with --crd", version)
	}
	slices.Sort(known)
	return fmt.Errorf("no kind has the version %q; choose from %s", version, strings.Join(slices.Compact(known), ", "))
}

var versionName = regexp.MustCompile(`^v(\d+)(alpha\d+|beta\d+)?$`)

// Keeps reports whether an object in a version is to stay in it: because that is the goal, or
// because the release serves it without calling it deprecated, and it is stable or newer than the goal.
func (g *Goal) Keeps(version string) bool {
	if version == g.Version || !slices.Contains(g.served, version) || g.kind.Deprecation(version) != nil {
		return version == g.Version
	}
	parts := versionName.FindStringSubmatch(version)
	return parts != nil && parts[2] == "" || g.isNewer(version)
}

// Obstacle returns why an object in a version that the goal does not keep is not converted, or nil if it is to be.
// Unless that is an error, the object can stay as it is.
func (g *Goal) Obstacle(version string) *kube.Finding {
	k := g.kind
	var f kube.Finding
	switch {
	case g.Version == "" && g.release == nil:
		f = atAPIVersion(finding.Note, finding.OldVersion, fmt.Sprintf("%s never reached %s, so it stays", k.Kind, strings.TrimPrefix(g.Flag, "--to ")), "")
	case k.Version(version) == nil && k.Relabels():
		f = atAPIVersion(finding.Error, finding.NoSchema, fmt.Sprintf("no CRD here has %s %s", k.Kind, version), "check the version, or give the CRD that has it with --crd")
	case k.Version(version) == nil && g.pack != nil:
		f = g.unknownToPack(version)
	case g.successor != nil:
		f = atAPIVersion(finding.Error, finding.ManualStep, fmt.Sprintf("%s has %s only in the group %s", g.release.Name, k.Kind, g.successor.Spec.Group),
			"check the project's upgrade guide, and then change apiVersion by hand or write rules for it")
	case g.Version == "" && g.isGone(version) && g.rules.Removal != nil:
		f = atAPIVersion(finding.Error, finding.ManualStep, g.rules.Removal.Message, g.rules.Removal.Hint)
	case g.Version == "" && g.isGone(version):
		f = atAPIVersion(finding.Error, finding.ManualStep, fmt.Sprintf("%s serves no version of %s", g.release.Name, k.Kind), "replace or remove the object"+g.seeGuide())
	case g.Version == "":
		f = atAPIVersion(finding.Error, finding.UnknownVersion, fmt.Sprintf("%s serves no version of %s", g.release.Name, k.Kind), "choose a release that does, or remove the object")
	case g.release == nil && (k.Relabels() || (k.Schemaless || g.unasked) && !strings.Contains(g.Flag, "/")) && g.isNewer(version):
		f = atAPIVersion(finding.Note, finding.OldVersion, fmt.Sprintf("%s is newer than %s, so it stays", k.APIVersion(version), g.Version),
			"to go back to an older version, name a CRD that serves only that with --for")
	case k.Schemaless && g.isNewer(version):
		f = atAPIVersion(finding.Error, finding.UnknownVersion, fmt.Sprintf("%s is newer than %s, and a pack converts only forward", k.APIVersion(version), k.APIVersion(g.Version)),
			"choose a later target, or change this object by hand")
	case k.Relabels() && (hasWebhook(k, version) || hasWebhook(k, g.Version)) && !g.mayGuess:
		f = atAPIVersion(finding.Error, finding.ManualStep,
			fmt.Sprintf("the CRD has a conversion webhook, so a field of %s may mean something else in %s", k.APIVersion(version), g.Version),
			"convert through that webhook with --webhook or --cluster, or give --rules; if the upgrade guide says that only apiVersion changes, pass --answer "+relabelQuestion+"=accept")
	case k.Schemaless && (!slices.Contains(k.Convertible, version) || !slices.Contains(k.Convertible, g.Version)):
		f = g.withoutRules(version)
	default:
		return nil
	}
	if answers := g.answersThatServe(version); answers != "" {
		f.Hint = strings.TrimPrefix(f.Hint+"; "+answers, "; ")
	}
	return &f
}

// isGone reports whether a pack says that a version is removed, or that none of its releases serves it.
func (g *Goal) isGone(version string) bool {
	if g.pack == nil || g.rules.Versions[version] == nil {
		return false
	}
	v := g.rules.Versions[version]
	return v.Removed != "" || v.NeverServed
}

// hasWebhook reports whether the CRD that a version's schema comes from has a conversion webhook.
// The next release's often has none, since the webhook goes with the old version.
func hasWebhook(k *engine.Kind, version string) bool {
	v := k.Version(version)
	return v != nil && v.Schema != nil && v.Schema.CRD.HasWebhook()
}

// unknownToPack is the obstacle of a version that none of the pack's releases has.
func (g *Goal) unknownToPack(version string) kube.Finding {
	k := g.kind
	f := atAPIVersion(finding.Error, finding.UnknownVersion, fmt.Sprintf("no release of %s up to %s has %s in %s", g.pack.Name, g.pack.newest(), k.Kind, k.APIVersion(version)),
		"it has "+strings.Join(g.pack.NewestFirst(g.rules), ", "))
	if g.mayBeNewerThanPack(version) {
		f.Severity = finding.Warning
		f.Code = finding.NotChecked
	}
	return f
}

// mayBeNewerThanPack reports whether a version may have come with a release that is newer than the pack.
func (g *Goal) mayBeNewerThanPack(version string) bool {
	return g.release != nil && g.release.newer != "" && g.kind.Version(version) == nil && CompareVersions(version, g.Version) > 0
}

// withoutRules is the obstacle of a version that the pack has no rules for. It is an error only if the object cannot stay.
func (g *Goal) withoutRules(version string) kube.Finding {
	k := g.kind
	f := atAPIVersion(finding.Error, finding.ManualStep,
		fmt.Sprintf("crdshift has no rules that convert %s from %s to %s", k.Kind, k.APIVersion(version), k.APIVersion(g.Version)),
		"convert it by hand, or give the CRDs of the new release to --for"+g.seeGuide())
	if step := g.rules.Removal; step != nil {
		f.Message, f.Hint = step.Message, step.Hint
	}
	switch {
	case !slices.Contains(g.served, version):
	case g.deprecatedIn(version) != "":
		f.Severity = finding.Warning
	default:
		f.Severity = finding.Note
		f.Code = finding.OldVersion
	}
	return f
}

func (g *Goal) seeGuide() string {
	if g.pack.Guide == "" {
		return ""
	}
	return "; see " + g.pack.Guide
}

func (g *Goal) isNewer(version string) bool {
	if g.kind.Schemaless {
		newestFirst := g.pack.NewestFirst(g.rules)
		return slices.Contains(newestFirst[:max(slices.Index(newestFirst, g.Version), 0)], version)
	}
	return CompareVersions(version, g.Version) > 0
}

// CompareVersions orders the names of versions by their likely age, oldest first: v1beta1, v1, v2alpha1.
// The API server's own order is by preference, in which every stable version beats every other.
func CompareVersions(a, b string) int {
	major := func(name string) (n int) {
		if parts := versionName.FindStringSubmatch(name); parts != nil {
			n, _ = strconv.Atoi(parts[1])
		}
		return n
	}
	return cmp.Or(major(a)-major(b), kubeversion.CompareKubeAwareVersionStrings(a, b))
}

func atAPIVersion(severity finding.Severity, code finding.Code, message, hint string) kube.Finding {
	return kube.NewFinding(severity, code, jsontree.Keys("apiVersion"), message, hint)
}
