package catalog

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/crdshift/crdshift/internal/engine/rules"
)

// Pack is what is known of one project: the releases in which its kinds' versions came and went, and the rules between them.
type Pack struct {
	rules.Pack
	// Sets has each kind's rules and lifecycle, under the default answers and for the newest release.
	Sets []*rules.Set
}

// Set returns that of a kind, or nil.
func (p *Pack) Set(gk schema.GroupKind) *rules.Set {
	for _, set := range p.Sets {
		if set.GroupKind == gk {
			return set
		}
	}
	return nil
}

// Release reads one of the pack's releases as a user may write it: 2.7, v2.7 or 2.7.1, or "" for the newest.
// A patch release stands for the last listed one of its minor release that is not later, and a release
// that is newer than the pack for the newest.
func (p *Pack) Release(text string) (string, error) {
	short := strings.TrimPrefix(text, "v")
	switch {
	case text == "" || p.isNewer(text):
		return p.newest(), nil
	case slices.Contains(p.Releases, text):
		return text, nil
	}
	for _, release := range slices.Backward(p.Releases) {
		if short == release || strings.HasPrefix(short, release+".") || isEarlierPatch(release, short) {
			return release, nil
		}
	}
	return "", fmt.Errorf("the pack %s has no release %q; it knows %s to %s", p.Name, text, p.Releases[0], p.newest())
}

func (p *Pack) newest() string { return p.Releases[len(p.Releases)-1] }

// isNewer reports whether a release's minor version is later than any that the pack has.
func (p *Pack) isNewer(text string) bool {
	asked, err := utilversion.ParseGeneric(text)
	if err != nil {
		return false
	}
	newest, err := utilversion.ParseMajorMinor(p.newest())
	return err == nil && newest.LessThan(utilversion.MajorMinor(asked.Major(), asked.Minor()))
}

// isEarlierPatch reports whether a listed release is in the same minor release as another, and not later.
func isEarlierPatch(release, other string) bool {
	a, err := utilversion.ParseGeneric(release)
	if err != nil {
		return false
	}
	b, err := utilversion.ParseGeneric(other)
	if err != nil {
		return false
	}
	return a.Major() == b.Major() && a.Minor() == b.Minor() && a.Patch() <= b.Patch()
}

// Served lists the versions of a kind that a release serves, newest first.
func (p *Pack) Served(set *rules.Set, release string) []string {
	return slices.DeleteFunc(p.NewestFirst(set), func(name string) bool { return !p.Serves(set.Versions[name].Lifecycle, release) })
}
