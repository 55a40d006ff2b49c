package rules

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Lifecycle is what happens to one version over a pack's releases. With the zero value, every release serves it.
type Lifecycle struct {
	// The first releases to serve the version, to deprecate it, not to serve it, and to store it. Each may be empty.
	Introduced, Deprecated, Removed, Stored string
	// Backported lists the patch releases before Introduced that serve the version too.
	Backported []string
	// NeverServed says that no release serves the version.
	NeverServed   bool
	RemovedFields []RemovedField
	place         Place
}

// RemovedField is a field that a release takes out of a version which it still serves.
type RemovedField struct {
	Field   jsontree.Path // a pattern
	Release string
}

// KindLifecycle is the lifecycle of a kind's versions, written apart from its rules. [Pack.Join] puts the two together.
type KindLifecycle struct {
	schema.GroupKind
	Pack string
	// answer is zero unless the lifecycles hold only under it.
	answer   answer
	versions map[string]Lifecycle
	Place    Place
}

// Join returns a set for each kind that has rules or a lifecycle. A version that only a lifecycle names is [Version.Manual].
// The lifecycle in a set's own document is a correction, so it beats the one that is written apart.
func (p Pack) Join(sets []*Set, lifecycles []KindLifecycle) ([]*Set, error) {
	var joined []*Set
	owners := map[schema.GroupKind]*Set{}
	for _, set := range sets {
		set = set.choose(choices{}) // a copy
		joined = append(joined, set)
		owners[set.GroupKind] = set
	}
	for _, set := range joined {
		for _, former := range set.FormerGroups() {
			owners[former] = set
		}
	}
	for _, kind := range lifecycles {
		if owners[kind.GroupKind] == nil {
			owners[kind.GroupKind] = &Set{GroupKind: kind.GroupKind, Pack: p.Name, Versions: map[string]*Version{}, Place: kind.Place, format: format3}
			joined = append(joined, owners[kind.GroupKind])
		}
		owners[kind.GroupKind].addLifecycle(kind)
	}
	var faults []error
	for i, set := range joined {
		switch {
		case len(set.Versions) == 0:
			faults = append(faults, errors.New(set.Place.String()+": "+set.String()+" has no versions; give it a hub, or a lifecycle"))
		case set.Hub == "":
			set.Hub = p.NewestFirst(set.choose(choices{}))[0]
			set.Versions[set.Hub].Manual = false
		}
		joined[i] = set.choose(choices{pack: &p})
		faults = append(faults, p.Check(joined[i]))
	}
	return joined, errors.Join(faults...)
}

// Serves reports whether a release serves a version that has this lifecycle.
func (p Pack) Serves(l Lifecycle, release string) bool {
	isIntroduced := l.Introduced == "" || p.Reached(l.Introduced, release) || slices.Contains(l.Backported, release)
	return isIntroduced && !l.NeverServed && !p.Reached(l.Removed, release)
}

// AnswersThatServe lists the answers, as PACK/QUESTION=VALUE, under which a release would serve a version.
func (p Pack) AnswersThatServe(v *Version, release string) (answers []string) {
	for a := range v.lifecycles {
		for value := range p.Questions[a.question].Answers {
			lifecycle, hasOwn := v.lifecycles[answer{a.question, value}]
			if !hasOwn {
				lifecycle = v.lifecycles[answer{}]
			}
			if p.Serves(lifecycle, release) {
				answers = append(answers, p.Name+"/"+a.question+"="+value)
			}
		}
	}
	slices.Sort(answers)
	return slices.Compact(answers)
}

// HasRules reports whether the set converts between any two versions.
func (s *Set) HasRules() bool {
	for name, v := range s.Versions {
		if name != s.Hub && !v.Manual {
			return true
		}
	}
	return false
}

// FormerGroups lists the kind in each of the other groups that it has a version in.
func (s *Set) FormerGroups() (kinds []schema.GroupKind) {
	for name := range s.Versions {
		if group, _, inOtherGroup := strings.Cut(name, "/"); inOtherGroup {
			kinds = append(kinds, schema.GroupKind{Group: group, Kind: s.Kind})
		}
	}
	return kinds
}

func (s *Set) addLifecycle(kind KindLifecycle) {
	for name, lifecycle := range kind.versions {
		if kind.Group != s.Group {
			name = kind.Group + "/" + name
		}
		v := s.Versions[name]
		if v == nil {
			v = &Version{Manual: true, Place: lifecycle.place}
			s.Versions[name] = v
		}
		// The map is shared with the other kinds of the set's document.
		lifecycles := map[answer]Lifecycle{kind.answer: lifecycle}
		maps.Copy(lifecycles, v.lifecycles)
		v.lifecycles = lifecycles
	}
}

// NewestFirst lists a kind's versions by the releases that introduced them, since autoscaling/v2beta1 is
// newer than v1. The hub is newer than every version whose rules lead to it.
func (p Pack) NewestFirst(s *Set) []string {
	rank := func(name string) int { return slices.Index(p.Releases, s.Versions[name].Introduced) }
	newerFirst := func(a, b string) int {
		return cmp.Or(rank(b)-rank(a), kubeversion.CompareKubeAwareVersionStrings(b, a))
	}
	names := slices.SortedFunc(maps.Keys(s.Versions), newerFirst)
	if hub := slices.Index(names, s.Hub); hub >= 0 {
		first := slices.IndexFunc(names, func(name string) bool { return !s.Versions[name].Manual })
		names = slices.Insert(slices.Delete(names, hub, hub+1), first, s.Hub)
	}
	return names
}

// lifecycle reads the keys of a kind's document that tie it to a pack.
func (p *parser) lifecycle(s *Set) {
	if at := jsontree.Keys("removal"); p.root.At(at) != nil {
		p.only(at, "message", "hint")
		s.Removal = new(p.manualStep(at))
	}
	if p.root.Get("lifecycle") != nil && s.Pack == "" {
		p.fail(jsontree.Keys("lifecycle"), "lifecycle names the releases of a pack; add pack: NAME")
	}
	for _, m := range p.members(jsontree.Keys("lifecycle"), "versions to their releases") {
		at := jsontree.Keys("lifecycle", m.Name)
		switch {
		case s.Versions[m.Name] != nil:
		case p.format < format3:
			p.fail(at, "%s is neither the hub nor under versions", m.Name)
			continue
		case s.Versions == nil:
			s.Versions = map[string]*Version{}
			fallthrough
		default:
			s.Versions[m.Name] = &Version{Manual: true, Place: p.place(at)}
		}
		s.Versions[m.Name].lifecycles = map[answer]Lifecycle{{}: p.versionLifecycle(at)}
	}
}

// lifecycles reads a document that has the lifecycles of a group's kinds.
func (p *parser) lifecycles() {
	p.only(nil, "format", "pack", "group", "answer", "lifecycles")
	common := KindLifecycle{Pack: p.text(nil, "pack")}
	common.Group = p.group()
	if text := p.optionalText(nil, "answer"); text != "" {
		common.answer.question, common.answer.value, _ = strings.Cut(text, "=")
		if common.answer.question == "" || common.answer.value == "" {
			p.fail(jsontree.Keys("answer"), "write the answer as QUESTION=VALUE")
		}
	}
	for _, m := range p.members(jsontree.Keys("lifecycles"), "kinds to their versions") {
		at := jsontree.Keys("lifecycles", m.Name)
		kind := common
		kind.Kind = m.Name
		kind.Place = p.place(at)
		kind.versions = map[string]Lifecycle{}
		for _, version := range p.members(at, "versions to their releases") {
			kind.versions[version.Name] = p.versionLifecycle(at.Child(jsontree.Key(version.Name)))
		}
		p.file.Lifecycles = append(p.file.Lifecycles, kind)
	}
}

func (p *parser) versionLifecycle(at jsontree.Path) Lifecycle {
	if p.root.At(at).Kind() != jsontree.Object {
		p.fail(at, "%s must be a map with introduced, deprecated or removed", at.Last().Name)
	}
	p.only(at, "introduced", "deprecated", "removed", "stored", "served", "backported", "removedFields")
	l := Lifecycle{
		Introduced: p.optionalText(at, "introduced"), Deprecated: p.optionalText(at, "deprecated"),
		Removed: p.optionalText(at, "removed"), Stored: p.optionalText(at, "stored"),
		NeverServed: p.root.At(at).Get("served") != nil && !p.flag(at, "served"),
		place:       p.place(at),
	}
	if backported := at.Child(jsontree.Key("backported")); p.root.At(backported) != nil {
		l.Backported = p.distinctTexts(backported)
	}
	fields := at.Child(jsontree.Key("removedFields"))
	for _, m := range p.members(fields, "paths to the releases that remove them") {
		pattern, err := jsontree.ParsePattern(m.Name)
		if err != nil {
			p.fail(fields.Child(jsontree.Key(m.Name)), "%v", err)
			continue
		}
		l.RemovedFields = append(l.RemovedFields, RemovedField{pattern, p.text(fields, m.Name)})
	}
	return l
}
