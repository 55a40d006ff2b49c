package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/kube"
)

// VersionFinding returns what the goal's release makes of a version: an error if it does not
// serve it, a warning if it is deprecated, a note if it is merely older, and else nil.
func (g *Goal) VersionFinding(version string) *kube.Finding {
	if g.release == nil || g.mayBeNewerThanPack(version) {
		return nil
	}
	k := g.kind
	subject := k.APIVersion(version) + " " + k.Kind
	removal := ""
	if release := g.removedIn(version); release != "" {
		removal = "; " + release + " removes it"
	}
	var f kube.Finding
	switch own := k.Deprecation(version); {
	case !slices.Contains(g.served, version):
		f = atAPIVersion(finding.Error, finding.RemovedVersion, fmt.Sprintf("%s does not serve %s%s", g.release.Name, subject, removal), "")
	case own != nil:
		f = atAPIVersion(finding.Warning, finding.DeprecatedVersion, own.Message, "")
	case g.deprecatedIn(version) != "":
		f = atAPIVersion(finding.Warning, finding.DeprecatedVersion, fmt.Sprintf("%s is deprecated since %s%s", subject, g.deprecatedIn(version), removal), "")
	case !g.Keeps(version):
		f = atAPIVersion(finding.Note, finding.OldVersion, fmt.Sprintf("%s is not the newest version%s", subject, removal), "")
	default:
		return nil
	}
	f.Hint = g.hintFor(version)
	return &f
}

// hintFor says what to do about an object in an old version. It may be empty.
func (g *Goal) hintFor(version string) string {
	join := func(a, b string) string { return strings.TrimSuffix(a+"; "+b, "; ") }
	if g.Keeps(version) {
		if g.rules != nil && g.rules.Removal != nil && version == g.rules.Hub {
			return join(g.rules.Removal.Message, g.rules.Removal.Hint)
		}
		return ""
	}
	if obstacle := g.Obstacle(version); obstacle != nil {
		return join(obstacle.Message, obstacle.Hint)
	}
	return join("convert it to "+g.kind.APIVersion(g.Version)+": crdshift convert -w "+g.Flag+" FILE", g.answersThatServe(version))
}

// answersThatServe is a hint for a version that the release would serve under another answer, and else empty.
func (g *Goal) answersThatServe(version string) string {
	if !g.isPackRelease() || g.rules.Versions[version] == nil || slices.Contains(g.served, version) {
		return ""
	}
	answers := g.pack.AnswersThatServe(g.rules.Versions[version], g.release.Release)
	if len(answers) == 0 {
		return ""
	}
	return "it is served with --answer " + strings.Join(answers, " or --answer ")
}

// deprecatedIn names the release that deprecated a version, if the goal's release is that one or a later one.
func (g *Goal) deprecatedIn(version string) string {
	if !g.isPackRelease() || g.rules.Versions[version] == nil {
		return ""
	}
	if release := g.rules.Versions[version].Deprecated; g.pack.Reached(release, g.release.Release) {
		return g.pack.Name + " " + release
	}
	return ""
}

// removedIn names the first release that no longer serves a version, if a pack knows of one.
func (g *Goal) removedIn(version string) string {
	if g.pack == nil || g.rules.Versions[version] == nil || g.rules.Versions[version].Removed == "" {
		return ""
	}
	return g.pack.Name + " " + g.rules.Versions[version].Removed
}

// Use describes a version that has a [Goal.VersionFinding], with nothing counted yet.
func (g *Goal) Use(version string) finding.VersionUse {
	use := finding.VersionUse{APIVersion: g.kind.APIVersion(version), Kind: g.kind.Kind, RemovedIn: g.removedIn(version)}
	if g.Obstacle(version) == nil && !g.Keeps(version) {
		use.Target = g.kind.APIVersion(g.Version)
		use.Flag = g.Flag
	}
	return use
}
