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

// Goal is the target of one kind: the version that its objects should end in, and what the pack or the
// CRDs behind that choice say about the other versions. It never changes once [Catalog.Load] has returned.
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
	// usesInstalledWebhook says that the converter is a webhook that the user did not name. As with a pack, a version without its group takes nothing back.
	usesInstalledWebhook bool
	// mayGuess says that the user accepts changing only apiVersion where the operator's webhook may do more.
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
	isStable := parts != nil && parts[2] == ""
	return isStable || g.isNewer(version)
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
