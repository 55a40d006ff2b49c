package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/rules"
)

// Request is the target as a user has asked for it. [Catalog.Load] resolves it to a [Target].
// With nothing in it, each kind that has a converter of its own goes to its newest version.
type Request struct {
	// Versions are like v1 or example.org/v1. They beat the releases.
	Versions []string
	Releases []Release
	// Rest also takes each other kind that is known to the newest version that its CRD serves.
	Rest bool
}

// crds lists those of the releases. It takes nil for no request.
func (r *Request) crds() (crds []*crd.CRD) {
	for _, release := range cmp.Or(r, &Request{}).Releases {
		crds = append(crds, release.CRDs...)
	}
	return crds
}

// resolver makes a target. It gives the catalog, which must be a clone, the converters that this needs.
type resolver struct {
	*Catalog
	sources Sources
	target  Target
}

func (c *Catalog) resolve(s Sources) (Target, error) {
	if len(s.Request.Versions)+len(s.Request.Releases) == 0 && !s.Request.Rest {
		return c.newTarget("")
	}
	r := &resolver{Catalog: c, sources: s, target: Target{}}
	if err := s.Packs.check(); err != nil {
		return nil, err
	}
	for _, version := range s.Request.Versions {
		if err := r.addVersion(version); err != nil {
			return nil, err
		}
	}
	for _, release := range s.Request.Releases {
		if err := r.addRelease(release); err != nil {
			return nil, err
		}
	}
	if s.Request.Rest {
		r.addRest()
	}
	for _, goal := range r.target {
		goal.mayGuess = r.Answer(relabelQuestion) != ""
		r.chooseRules(goal)
	}
	return r.target, nil
}

// add gives a kind its goal. A version overrules a release, and an earlier version. Two releases must agree.
func (r *resolver) add(k *engine.Kind, goal *Goal) error {
	goal.kind = k
	earlier := r.target[k.GroupKind]
	switch {
	case earlier == nil, earlier.release == nil && earlier.Version == "", goal.release == nil && goal.Version != "":
		r.target[k.GroupKind] = goal
	case earlier.release != nil && goal.release != nil && !slices.Equal(earlier.served, goal.served):
		return fmt.Errorf("%s and %s serve different versions of %s; give only one of them", earlier.Flag, goal.Flag, k.GroupKind)
	default:
		earlier.kind = k
	}
	return nil
}

// addVersion takes every kind that has a version and a converter. With a group, that includes
// the kinds of packs and of all CRDs. Without, it includes only those of CRDs that the user named.
func (r *resolver) addVersion(text string) error {
	group, _, hasGroup := strings.Cut(text, "/")
	reaches := func(k *engine.Kind) bool {
		hasVersion := k != nil && k.Version(VersionName(k, text)) != nil
		return hasVersion && (hasGroup || !r.isOnlyAnInput(k))
	}
	goals := map[schema.GroupKind]*Goal{}
	kinds := r.Kinds()
	packs, err := r.sources.Packs.ForGroups(func(other string) bool {
		lacksConverter := func(k *engine.Kind) bool { return k.Group == other && k.Converter == nil && reaches(k) }
		return other == group || slices.ContainsFunc(kinds, lacksConverter)
	})
	if err != nil {
		return err
	}
	for _, pack := range packs {
		for _, set := range pack.Sets {
			switch {
			case reaches(r.kinds[set.GroupKind]):
				goals[set.GroupKind] = r.usePackOrSchemas(pack, set)
			case set.Group == group, hasGroup && set.Versions[text] != nil:
				goals[set.GroupKind] = r.usePack(pack, set)
			}
		}
	}
	var known []string
	found := false
	for _, k := range r.Kinds() {
		version := VersionName(k, text)
		if reaches(k) {
			k = r.relabel(k)
		}
		for _, name := range k.VersionNames() {
			if k.Group == group || (!hasGroup && k.Converter != nil) {
				known = append(known, k.APIVersion(name))
			}
		}
		goal := cmp.Or(goals[k.GroupKind], &Goal{})
		goal.Flag = "--to " + text
		hasConverterFromOtherFlag := k.Schemaless || (k.Relabels() && !reaches(k))
		switch {
		case goal.pack == nil && hasConverterFromOtherFlag:
			continue
		case slices.Contains(k.Convertible, version), goal.pack != nil && k.Version(version) != nil:
			goal.Version = version
			found = true
		case goal.pack == nil:
			continue
		}
		if err := r.add(k, goal); err != nil {
			return err
		}
	}
	if !found {
		return noSuchVersion(text, known)
	}
	return nil
}

// isOnlyAnInput reports whether the user did not name a kind's CRD, which merely came with the objects or with a release.
func (r *resolver) isOnlyAnInput(k *engine.Kind) bool {
	defines := func(c *crd.CRD) bool { return c.Defines() == k.GroupKind }
	return !slices.ContainsFunc(r.named, defines) && !slices.ContainsFunc(r.installed, defines)
}

func (r *resolver) addRelease(release Release) error {
	if release.Pack == nil {
		return r.addCRDs(release)
	}
	for _, set := range release.Pack.Sets {
		goal := r.usePack(release.Pack, set)
		if err := r.addServed(r.kinds[set.GroupKind], goal, release, release.Pack.Served(goal.rules, release.Release)); err != nil {
			return err
		}
	}
	return nil
}

// addCRDs takes each kind by its own converter if it has one, else by a pack's, and else by changing only apiVersion.
func (r *resolver) addCRDs(release Release) error {
	served := map[schema.GroupKind][]string{}
	groups := map[string]bool{}
	for _, definition := range release.CRDs {
		versions := slices.Sorted(slices.Values(definition.Served()))
		if earlier, seen := served[definition.Defines()]; seen && !slices.Equal(earlier, versions) {
			return fmt.Errorf("%s has two CRDs of %s, which serve %v and %v; give the CRDs of one release", release.Name, definition.Defines(), earlier, versions)
		}
		served[definition.Defines()] = versions
		groups[definition.Spec.Group] = true
	}
	packs, err := r.sources.Packs.ForGroups(func(group string) bool { return groups[group] })
	if err != nil {
		return err
	}
	for _, k := range r.Kinds() {
		versions, inRelease := served[k.GroupKind]
		if !inRelease {
			continue
		}
		goal := &Goal{}
		for _, pack := range packs {
			if set := pack.Set(k.GroupKind); set != nil {
				goal = r.usePackOrSchemas(pack, set)
				versions = slices.Concat(versions, servedInFormerGroups(set, served))
			}
		}
		k = r.relabel(r.kinds[k.GroupKind])
		if err := r.addServed(k, goal, release, preferredFirst(k, versions)); err != nil {
			return err
		}
	}
	for _, k := range r.Kinds() {
		if groups[k.Group] || r.target[k.GroupKind] != nil || r.Lookup(k.GroupKind) != k {
			continue
		}
		if successor := successorOf(k, release.CRDs); successor != nil && !r.sources.Request.hasCRDOf(k.GroupKind) {
			_ = r.addServed(k, &Goal{successor: successor}, release, nil) // it has no other goal
		}
	}
	return nil
}

// hasCRDOf reports whether one of the releases defines a kind. That kind has then not moved, however like it another release's kind is.
func (r *Request) hasCRDOf(kind schema.GroupKind) bool {
	return slices.ContainsFunc(r.Releases, func(release Release) bool {
		return slices.ContainsFunc(release.CRDs, func(definition *crd.CRD) bool { return definition.Defines() == kind })
	})
}

func servedInFormerGroups(set *rules.Set, served map[schema.GroupKind][]string) (versions []string) {
	for _, former := range set.FormerGroups() {
		for _, name := range served[former] {
			versions = append(versions, former.Group+"/"+name)
		}
	}
	return versions
}

// addRest takes the kinds that no release is about by their own CRDs.
func (r *resolver) addRest() {
	for _, k := range r.Kinds() {
		hasVersions := len(k.Convertible) > 0 || k.HasSchema()
		if r.target[k.GroupKind] != nil || !hasVersions {
			continue
		}
		k = r.relabel(k)
		served := k.Convertible
		if k.HasSchema() {
			served = slices.DeleteFunc(k.VersionNames(), func(name string) bool { return !k.Version(name).Served })
		}
		if served = preferredFirst(k, served); len(served) > 0 {
			_ = r.addServed(k, &Goal{}, Release{Flag: "--to " + k.APIVersion(served[0]), Name: "its CRD"}, served) // it has no other goal
		}
	}
}

// preferredFirst orders some versions as the API server prefers them, but with the deprecated ones last.
func preferredFirst(k *engine.Kind, versions []string) []string {
	var current, deprecated []string
	for _, name := range k.VersionNames() {
		switch {
		case !slices.Contains(versions, name):
		case k.Deprecation(name) == nil:
			current = append(current, name)
		default:
			deprecated = append(deprecated, name)
		}
	}
	return append(current, deprecated...)
}

// addServed takes a kind to the first of the versions that a release serves.
func (r *resolver) addServed(k *engine.Kind, goal *Goal, release Release, served []string) error {
	goal.Flag = release.Flag
	goal.release = &release
	goal.served = served
	if len(served) > 0 {
		goal.Version = served[0]
	}
	return r.add(k, goal)
}

// usePack gives a kind its pack's rules, unless it has a converter of its own, and returns a goal with its lifecycle.
func (r *resolver) usePack(pack *Pack, set *rules.Set) *Goal {
	if k := r.kinds[set.GroupKind]; k == nil || k.Converter == nil {
		k = r.edit(set.GroupKind)
		k.UseConverter(rules.Converter{Set: set})
		k.Schemaless = true
		k.Convertible = slices.DeleteFunc(k.Convertible, func(name string) bool { return !set.HasRules() || set.Versions[name].Manual })
		if set.HasRules() && r.sources.Packs.isUsers(set) {
			r.userRules[set.GroupKind] = set
		}
	}
	for _, former := range set.FormerGroups() {
		r.formerGroups[former] = set.GroupKind
	}
	return &Goal{pack: pack, rules: set.WithAnswers(r.answers)}
}

// usePackOrSchemas is for a target that does not name the pack. If that has no rules for a
// kind whose CRD is at hand, the kind is converted by its schemas, as if there were no pack.
func (r *resolver) usePackOrSchemas(pack *Pack, set *rules.Set) *Goal {
	if k := r.kinds[set.GroupKind]; k != nil && k.HasSchema() && !set.HasRules() {
		return &Goal{pack: pack, rules: set.WithAnswers(r.answers)}
	}
	return r.usePack(pack, set)
}

// chooseRules narrows a goal's rules and preconditions to those of its release. A version or some CRDs may stand for
// several releases. The result is then made for the oldest, so that it is valid on all of them.
func (r *resolver) chooseRules(goal *Goal) {
	if goal.pack == nil {
		return
	}
	releases := goal.possibleReleases()
	goal.rules = goal.rules.ForRelease(releases[0])
	goal.latest = goal.rules
	if len(releases) > 1 {
		goal.latest = goal.rules.ForRelease(releases[len(releases)-1])
	}
	if goal.kind.Schemaless {
		goal.kind = r.edit(goal.kind.GroupKind)
		goal.kind.Converter = rules.Converter{Set: goal.rules}
	}
}

// relabel gives a kind that has no converter one that changes only apiVersion.
func (r *resolver) relabel(k *engine.Kind) *engine.Kind {
	if k.Converter == nil {
		k = r.edit(k.GroupKind)
		k.UseConverter(converter.Relabel(k.VersionNames()))
	}
	return k
}
