package catalog

import (
	"fmt"
	"slices"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
)

// The targets that name no pack and no file.
const (
	AllPacks   = "all"
	TheCluster = "cluster"
)

// Release is what will be installed: a release of a pack, or else some CRDs. Pack and Release are set together, and never with CRDs.
type Release struct {
	// Flag is how a user asks for it, such as --for flux@2.7.
	Flag string
	// Name is for messages: flux 2.7, or the cluster.
	Name string

	Pack    *Pack
	Release string
	CRDs    []*crd.CRD
	// Implied says that the user did not name the release, but asked for all packs or for the cluster.
	Implied bool

	// newer is the release that the user named, if that is newer than the pack, whose newest stands in for it.
	newer string
}

// OfPack returns a release of a pack, written as for [Pack.Release].
func OfPack(pack *Pack, text string) (Release, error) {
	release, err := pack.Release(text)
	r := Release{Flag: "--for " + pack.Name + "@" + release, Name: pack.Name + " " + release, Pack: pack, Release: release}
	if pack.isNewer(text) {
		r.newer = strings.TrimPrefix(text, "v")
		r.Flag = "--for " + pack.Name + "@" + r.newer
	}
	return r, err
}

func newerReleases(releases []Release) (warnings []finding.Finding) {
	for _, r := range releases {
		if r.newer != "" {
			warnings = append(warnings, finding.Finding{
				Severity: finding.Warning, Code: finding.NotChecked,
				Message: fmt.Sprintf("%s %s is newer than this crdshift knows, so it is treated as %s; later changes are not checked", r.Pack.Name, r.newer, r.Release),
				Hint:    "update crdshift, or read the release notes since " + r.Release,
			})
		}
	}
	return warnings
}

// Environment reads what a target can name besides a pack. Each function may be nil.
type Environment struct {
	// CRDs returns the release whose CRDs are at a path or a URL, or nil if the text is neither.
	CRDs func(location string) (*Release, error)
	// Cluster returns the API server's version, like 1.32, and the installed CRDs.
	Cluster func() (version string, installed []*crd.CRD, err error)
	// MayHave reports whether the objects may include some of a group. all leaves out the other packs, and so never reads them.
	MayHave func(group string) bool
}

// Releases reads targets as --for takes them: PACK, PACK@RELEASE, all, cluster, or
// the location of some CRDs. A pack's name beats a folder of that name, which can be written ./flux.
func (l *Library) Releases(targets []string, env Environment) (releases []Release, _ error) {
	for _, target := range targets {
		found, err := l.releasesOf(target, targets, env)
		if err != nil {
			return nil, err
		}
		releases = append(releases, found...)
	}
	return releases, nil
}

func (l *Library) releasesOf(target string, all []string, env Environment) ([]Release, error) {
	name, number, _ := strings.Cut(target, "@")
	switch {
	case target == AllPacks:
		isNamed := func(name string) bool {
			return slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"@") })
		}
		return implied(l.Releases(slices.DeleteFunc(l.namesForGroups(env.MayHave), isNamed), Environment{}))
	case target == TheCluster && env.Cluster != nil:
		return implied(l.clusterReleases(env))
	case slices.Contains(l.Names(), name):
		pack, err := l.Pack(name)
		if err != nil {
			return nil, err
		}
		release, err := OfPack(pack, number)
		return []Release{release}, err
	case env.CRDs == nil:
		return nil, fmt.Errorf("%q is not a pack; choose from %s", target, strings.Join(append(l.Names(), AllPacks), ", "))
	}
	release, err := env.CRDs(target)
	switch {
	case err != nil:
		return nil, err
	case release == nil:
		return nil, fmt.Errorf("%q is not a pack or a file; choose from %s, or give the CRDs of the next release", target, strings.Join(append(l.Names(), AllPacks, TheCluster), ", "))
	}
	return []Release{*release}, nil
}

func implied(releases []Release, err error) ([]Release, error) {
	for i := range releases {
		releases[i].Implied = true
	}
	return releases, err
}

// clusterReleases returns the installed CRDs, and for the built-in kinds the server's own release.
func (l *Library) clusterReleases(env Environment) ([]Release, error) {
	text, installed, err := env.Cluster()
	if err != nil {
		return nil, err
	}
	number, err := utilversion.ParseMajorMinor(text) // which may be like 1.32+
	if err != nil {
		return nil, fmt.Errorf("the cluster's version: %w", err)
	}
	releases, err := l.Releases([]string{"kubernetes@" + number.String()}, Environment{})
	if err != nil {
		return nil, err
	}
	releases[0].Flag = "--for " + TheCluster
	return append(releases, Release{Flag: "--for " + TheCluster, Name: "the cluster", CRDs: installed}), nil
}

// Request returns what the catalog was loaded with, or nil.
func (c *Catalog) Request() *Request { return c.request }

// ClusterCRDs returns those of the cluster that the catalog was loaded with, as they are installed.
func (c *Catalog) ClusterCRDs() []*crd.CRD { return c.installed }

// Release returns what is to be installed, or nil if a version was asked for.
func (g *Goal) Release() *Release { return g.release }

// isPackRelease reports whether the user asked for a release of a pack, rather than for a version or some CRDs.
func (g *Goal) isPackRelease() bool { return g.release != nil && g.release.Pack != nil }

// Served lists the versions that the release serves, the preferred one first.
func (g *Goal) Served() []string { return g.served }

// Pack returns the pack that knows the kind, and the kind's rules. Both are nil if there is none.
func (g *Goal) Pack() (*Pack, *rules.Set) { return g.pack, g.rules }

// CRD returns the kind's CRD in the release, or nil if the release is a pack's.
func (g *Goal) CRD() *crd.CRD {
	if g.release == nil {
		return nil
	}
	for _, definition := range slices.Backward(g.release.CRDs) {
		if definition.Defines() == g.kind.GroupKind {
			return definition
		}
	}
	return nil
}

// Storage returns the version in which the release stores the kind, or "" if that is not known.
func (g *Goal) Storage() string {
	if definition := g.CRD(); definition != nil {
		return definition.Storage()
	}
	if !g.isPackRelease() {
		return ""
	}
	storage, since := "", ""
	for _, name := range g.served {
		if stored := g.rules.Versions[name].Stored; g.pack.Reached(stored, g.release.Release) && (since == "" || !g.pack.Reached(stored, since)) {
			storage, since = name, stored
		}
	}
	return storage
}

// possibleReleases lists the releases of the goal's pack that the target may stand for, oldest first. There is at least one.
func (g *Goal) possibleReleases() []string {
	if g.isPackRelease() {
		return []string{g.release.Release}
	}
	var sameVersions, hasGoal []string
	want := slices.Sorted(slices.Values(g.served))
	for _, release := range g.pack.Releases {
		served := g.pack.Served(g.rules, release)
		if slices.Contains(served, g.Version) {
			hasGoal = append(hasGoal, release)
		}
		if len(want) > 0 && slices.Equal(want, slices.Sorted(slices.Values(served))) {
			sameVersions = append(sameVersions, release)
		}
	}
	switch {
	case len(sameVersions) > 0:
		return sameVersions
	case len(hasGoal) > 0:
		return hasGoal
	}
	return []string{g.pack.newest()}
}
