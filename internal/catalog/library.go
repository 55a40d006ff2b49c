package catalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/rules"
)

// Library has the packs that a target can name. It reads a built-in one only when that is first asked for,
// and is not safe for concurrent use. A user's pack replaces the built-in one of its name.
type Library struct {
	// BuiltIn has a folder of rules files for each pack. It may be nil.
	BuiltIn fs.FS
	// User has the packs, and the kinds of packs, that the user gave. A kind's rules replace those that its pack has.
	User rules.File
	// Strict compiles the expressions of a built-in pack when the pack is read, and not when they first run. It is for tests.
	Strict bool

	builtInNames []string
	loaded       map[string]*Pack
	groups       map[string][]string
}

// Names lists the packs, sorted.
func (l *Library) Names() []string {
	if l.BuiltIn != nil && l.builtInNames == nil {
		l.builtInNames, _ = fs.Glob(l.BuiltIn, "*") // the pattern is sound
	}
	names := slices.Clone(l.builtInNames)
	for _, pack := range l.User.Packs {
		names = append(names, pack.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// All returns every pack, in the order of their names.
func (l *Library) All() ([]*Pack, error) { return l.ForGroups(nil) }

// ForGroups returns the packs that have a kind in some of the groups that are wanted, and may return others. nil wants every group.
func (l *Library) ForGroups(wanted func(group string) bool) (packs []*Pack, _ error) {
	for _, name := range l.namesForGroups(wanted) {
		pack, err := l.Pack(name)
		if err != nil {
			return nil, err
		}
		packs = append(packs, pack)
	}
	return packs, nil
}

// namesForGroups is [Library.ForGroups] without parsing any pack.
func (l *Library) namesForGroups(wanted func(group string) bool) []string {
	return slices.DeleteFunc(l.Names(), func(name string) bool {
		return wanted != nil && !l.hasUserPart(name) && !slices.ContainsFunc(l.groupsOf(name), wanted)
	})
}

// Groups lists the API groups of the built-in packs, except the core group, without parsing any pack.
func (l *Library) Groups() (groups []string) {
	for _, name := range l.Names() {
		if !l.hasUserPart(name) {
			groups = append(groups, l.groupsOf(name)...)
		}
	}
	slices.Sort(groups)
	return slices.DeleteFunc(slices.Compact(groups), func(group string) bool { return group == "" })
}

func (l *Library) groupsOf(name string) []string {
	if l.groups == nil {
		l.groups = map[string][]string{}
	}
	if l.groups[name] == nil {
		sources, _ := l.sources(name) // a folder that cannot be read is reported if its pack is named
		for _, source := range sources {
			l.groups[name] = append(l.groups[name], source.Groups()...)
		}
	}
	return l.groups[name]
}

func (l *Library) hasUserPart(name string) bool {
	return slices.ContainsFunc(l.User.Packs, func(p rules.Pack) bool { return p.Name == name }) ||
		slices.ContainsFunc(l.User.Sets, func(s *rules.Set) bool { return s.Pack == name }) ||
		slices.ContainsFunc(l.User.Lifecycles, func(k rules.KindLifecycle) bool { return k.Pack == name })
}

// Pack returns one of the packs that [Library.Names] lists.
func (l *Library) Pack(name string) (*Pack, error) {
	if l.loaded[name] != nil {
		return l.loaded[name], nil
	}
	file, err := l.read(name)
	if err != nil {
		return nil, err
	}
	for _, set := range l.User.Sets {
		if set.Pack == name {
			file.Sets = append(slices.DeleteFunc(file.Sets, func(other *rules.Set) bool { return other.GroupKind == set.GroupKind }), set)
		}
	}
	// Of two lifecycles for one version, the first counts.
	lifecycles := slices.DeleteFunc(slices.Concat(l.User.Lifecycles, file.Lifecycles), func(k rules.KindLifecycle) bool { return k.Pack != name })
	pack := &Pack{Pack: file.Packs[0]}
	if pack.Sets, err = pack.Join(file.Sets, lifecycles); err != nil {
		return nil, err
	}
	if l.loaded == nil {
		l.loaded = map[string]*Pack{}
	}
	l.loaded[name] = pack
	return pack, nil
}

// read returns a pack's own document and, if it is built in, its others.
func (l *Library) read(name string) (rules.File, error) {
	if i := slices.IndexFunc(l.User.Packs, func(p rules.Pack) bool { return p.Name == name }); i >= 0 {
		return rules.File{Packs: l.User.Packs[i : i+1]}, nil
	}
	sources, err := l.sources(name)
	if err != nil {
		return rules.File{}, err
	}
	var options []rules.Option
	if !l.Strict {
		options = append(options, rules.LazyCEL)
	}
	file, err := rules.ParseFiles(sources, options...)
	if err == nil && len(file.Packs) == 0 {
		err = fmt.Errorf("there is no pack named %q", name)
	}
	return file, err
}

func (l *Library) sources(name string) (sources []rules.Source, _ error) {
	entries, err := fs.ReadDir(l.BuiltIn, name)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".yaml") {
			continue
		}
		source := rules.Source{Name: name + "/" + entry.Name()}
		if source.Data, err = fs.ReadFile(l.BuiltIn, source.Name); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// check fails if one of the user's kinds is given twice, or names a pack that there is not.
func (l *Library) check() error {
	const noSuchPack = "%s: there is no pack named %q; add a document with its title and releases"
	for i, set := range l.User.Sets {
		if j := slices.IndexFunc(l.User.Sets[:i], func(other *rules.Set) bool { return other.GroupKind == set.GroupKind }); j >= 0 {
			return givenTwice(set, l.User.Sets[j])
		}
		if !slices.Contains(l.Names(), set.Pack) {
			return fmt.Errorf(noSuchPack, set.Place, set.Pack)
		}
	}
	for _, kind := range l.User.Lifecycles {
		if !slices.Contains(l.Names(), kind.Pack) {
			return fmt.Errorf(noSuchPack, kind.Place, kind.Pack)
		}
	}
	return nil
}

// isUsers reports whether the user gave a kind's rules.
func (l *Library) isUsers(set *rules.Set) bool {
	return slices.ContainsFunc(l.User.Sets, func(own *rules.Set) bool { return own.GroupKind == set.GroupKind })
}

// asPlainRules returns the rules in the user's packs, for a command that has no target.
func (l *Library) asPlainRules(answers map[string]string) (sets []*rules.Set) {
	for _, set := range l.User.Sets {
		if set.Hub != "" {
			sets = append(sets, set.WithAnswers(answers))
		}
	}
	return sets
}
