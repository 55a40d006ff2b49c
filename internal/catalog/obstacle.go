package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/kube"
)

// Obstacle returns why an object in a version that the goal does not keep is not converted, or nil if it is to be.
// Unless that is an error, the object can stay as it is.
func (g *Goal) Obstacle(version string) *kube.Finding {
	k := g.kind
	var f kube.Finding
	switch {
	case g.Version == "" && g.release == nil:
		f = atAPIVersion(finding.Note, finding.OldVersion, fmt.Sprintf("%s has no version %s, so the object is unchanged", k.Kind, strings.TrimPrefix(g.Flag, "--to ")), "")
	case k.Version(version) == nil && k.Relabels():
		f = atAPIVersion(finding.Error, finding.NoSchema, fmt.Sprintf("no CRD here has %s %s", k.Kind, version), "check the version, or give the CRD that has it with --crd")
	case k.Version(version) == nil && g.pack != nil:
		f = g.unknownToPack(version)
	case g.Version == "":
		f = g.notInRelease(version)
	case g.isOnlyForward() && g.isNewer(version):
		f = atAPIVersion(finding.Note, finding.OldVersion, fmt.Sprintf("%s is newer than %s, so the object is unchanged", k.APIVersion(version), g.Version),
			"to go back to an older version, pass --for with a CRD that serves only that version")
	case k.Schemaless && g.isNewer(version):
		f = atAPIVersion(finding.Error, finding.UnknownVersion, fmt.Sprintf("%s is newer than %s, and a pack converts only forward", k.APIVersion(version), k.APIVersion(g.Version)),
			"choose a later target, or change this object by hand")
	case g.isGuess(version) && !g.mayGuess:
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

// isOnlyForward reports whether the user asked for a version in a way that leaves newer objects alone. A relabel never
// goes back. Nor does a converter that the user did not name, if the version has no group and so may be meant for other kinds.
func (g *Goal) isOnlyForward() bool {
	if g.release != nil {
		return false
	}
	isUnnamed := g.kind.Schemaless || g.usesInstalledWebhook
	return g.kind.Relabels() || (isUnnamed && !strings.Contains(g.Flag, "/"))
}

// isGuess reports whether only apiVersion would change, although the operator has a webhook for the conversion.
func (g *Goal) isGuess(version string) bool {
	return g.kind.Relabels() && (hasWebhook(g.kind, version) || hasWebhook(g.kind, g.Version))
}

// notInRelease is the obstacle of a kind of which the release serves no version.
func (g *Goal) notInRelease(version string) kube.Finding {
	message := fmt.Sprintf("%s serves no version of %s", g.release.Name, g.kind.Kind)
	switch {
	case g.successor != nil:
		return atAPIVersion(finding.Error, finding.ManualStep, fmt.Sprintf("%s has %s only in the group %s", g.release.Name, g.kind.Kind, g.successor.Spec.Group),
			"check the project's upgrade guide, and then change apiVersion by hand or write rules for it")
	case !g.isGone(version):
		return atAPIVersion(finding.Error, finding.UnknownVersion, message, "choose a release that does, or remove the object")
	case g.rules.Removal != nil:
		return atAPIVersion(finding.Error, finding.ManualStep, g.rules.Removal.Message, g.rules.Removal.Hint)
	}
	return atAPIVersion(finding.Error, finding.ManualStep, message, "replace or remove the object"+g.seeGuide())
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
	packIsOutdated := g.release != nil && g.release.newer != ""
	return packIsOutdated && g.kind.Version(version) == nil && CompareVersions(version, g.Version) > 0
}

// withoutRules is the obstacle of a version that the pack has no rules for. It is an error only if the object cannot stay.
func (g *Goal) withoutRules(version string) kube.Finding {
	k := g.kind
	hint := "convert it by hand"
	if !g.rules.HasRules() {
		hint += ", or give the CRDs of both versions with --crd and --for"
	}
	f := atAPIVersion(finding.Error, finding.ManualStep,
		fmt.Sprintf("crdshift has no rules that convert %s from %s to %s", k.Kind, k.APIVersion(version), k.APIVersion(g.Version)),
		hint+g.seeGuide())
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
