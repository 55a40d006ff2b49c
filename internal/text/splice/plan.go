package splice

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// plan is the changes, each at the node where its text is. A change that
// reaches an anchor through several aliases is made once. If they disagree the
// last wins, and reading the result back shows it.
type plan struct {
	// prepends says to put a new field first if it has no predecessor.
	prepends bool

	replace map[*manifest.Node]*addition
	had     map[*manifest.Node]*jsontree.Value // what each of those replaces
	drop    map[*manifest.Slot]*jsontree.Value // with the value that it had
	rename  map[*manifest.Slot]string
	insert  map[gap][]*addition
}

// gap is the place after a slot or, with none, at the start of the collection.
type gap struct {
	owner *manifest.Node
	after *manifest.Slot
}

// fill plans the changes of a whole document.
func (p *plan) fill(root *manifest.Node, have, want *jsontree.Value) {
	p.replace, p.had = map[*manifest.Node]*addition{}, map[*manifest.Node]*jsontree.Value{}
	p.drop, p.rename = map[*manifest.Slot]*jsontree.Value{}, map[*manifest.Slot]string{}
	p.insert = map[gap][]*addition{}
	p.change(root, have, want)
}

func (p *plan) change(n *manifest.Node, have, want *jsontree.Value) {
	n = n.Resolve()
	switch {
	case jsontree.Equal(have, want):
	case n.Kind == manifest.Mapping && want.Kind() == jsontree.Object && len(n.Slots) > 0:
		p.mapping(n, have, want)
	case n.Kind == manifest.Sequence && want.Kind() == jsontree.Array && len(n.Slots) > 0:
		p.sequence(n, have, want)
	default:
		p.replace[n] = newValue(want)
		p.had[n] = have
	}
}

func (p *plan) mapping(n *manifest.Node, have, want *jsontree.Value) {
	sources := fieldSources(have, want)
	used := map[string]bool{}
	for _, source := range sources {
		used[source] = true
	}
	// New fields go after their predecessor, and into an anchor only beside a field that changes there.
	last := gap{n, n.Slots[len(n.Slots)-1]}
	at := last
	switch first := n.Slots[0]; {
	case p.prepends:
		at = gap{owner: n}
	case !first.Merge && !used[first.Name]:
		at = gap{n, first} // in place of a first field that goes
	}
	inserts := map[gap][]*addition{}
	for _, m := range want.Members() {
		source, found := sources[m.Name]
		slot := n.Find(jsontree.Key(source))
		if !found || slot == nil {
			inserts[at] = append(inserts[at], newAddition(m, false, nil))
			continue
		}
		if source != m.Name {
			for _, each := range n.Named(source) {
				p.rename[each] = m.Name
			}
		}
		p.change(slot.Value, have.Get(source), m.Value)
		at = gap{slot.Owner, slot}
		if slot.Owner != n && jsontree.Equal(have.Get(source), m.Value) {
			at = last
		}
	}
	for _, m := range have.Members() {
		if !used[m.Name] {
			for _, each := range n.Named(m.Name) {
				p.drop[each] = m.Value
			}
		}
	}
	for at, members := range inserts {
		p.insert[p.pastDropped(at, inserts)] = members
	}
}

// pastDropped moves a gap in a block past a field that goes, so that the new fields come below the comment that stood above that.
func (p *plan) pastDropped(at gap, inserts map[gap][]*addition) gap {
	slots := at.owner.Slots
	next := slices.Index(slots, at.after) + 1
	if at.owner.Flow || next == len(slots) || p.drop[slots[next]] == nil || inserts[gap{at.owner, slots[next]}] != nil {
		return at
	}
	return gap{at.owner, slots[next]}
}

// fieldSources gives, for the fields of want, the field of have whose text
// each takes over: its namesake, or one that was evidently renamed.
func fieldSources(have, want *jsontree.Value) map[string]string {
	sources := map[string]string{}
	var free []jsontree.Member
	for _, m := range have.Members() {
		if jsontree.Equal(m.Value, want.Get(m.Name)) {
			sources[m.Name] = m.Name
		} else {
			free = append(free, m)
		}
	}
	for _, related := range []func(old, m jsontree.Member) bool{
		func(old, m jsontree.Member) bool {
			// That two scalars are equal says little, unless one name goes and the other comes.
			renamed := want.Get(old.Name) == nil && have.Get(m.Name) == nil
			return (renamed || len(old.Value.Members()) > 0) && jsontree.Equal(old.Value, m.Value)
		},
		func(old, m jsontree.Member) bool { return old.Name == m.Name },
		func(old, m jsontree.Member) bool {
			return slices.ContainsFunc(old.Value.Members(), func(f jsontree.Member) bool { return jsontree.Equal(f.Value, m.Value.Get(f.Name)) })
		},
		func(old, m jsontree.Member) bool {
			return want.Get(old.Name) == nil && have.Get(m.Name) == nil && isRearranged(old, m.Value)
		},
	} {
		for _, m := range want.Members() {
			if _, found := sources[m.Name]; found {
				continue
			}
			if i := slices.IndexFunc(free, func(old jsontree.Member) bool { return related(old, m) }); i >= 0 {
				sources[m.Name] = free[i].Name
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return sources
}

// isRearranged reports whether a new object has at least half of an old one's strings and numbers, under
// whatever names. It is false if the old object has moved into the new one, which is then only its parent.
func isRearranged(old jsontree.Member, v *jsontree.Value) bool {
	if old.Value.Kind() != jsontree.Object || v.Kind() != jsontree.Object {
		return false
	}
	isParent := false
	values := map[string]bool{}
	v.Walk(func(_ jsontree.Path, inner *jsontree.Value) bool {
		isParent = isParent || inner.Get(old.Name).Kind() == jsontree.Object || jsontree.Equal(inner, old.Value)
		if isTelling(inner) {
			values[identity(inner)] = true
		}
		return !isParent
	})
	kept, lost := 0, 0
	old.Value.Walk(func(_ jsontree.Path, inner *jsontree.Value) bool {
		switch {
		case !isTelling(inner):
		case values[identity(inner)]:
			kept++
		default:
			lost++
		}
		return true
	})
	return !isParent && kept > 0 && kept >= lost
}

func (p *plan) sequence(n *manifest.Node, have, want *jsontree.Value) {
	sources := jsontree.MatchItems(have, want)
	inPlace := len(have.Items()) == len(want.Items()) && (!slices.IsSorted(sources) || slices.Contains(sources, -1))
	at := gap{owner: n}
	next := 0
	inserts := map[gap][]*addition{}
	dropUpTo := func(end int) {
		for ; next < end; next++ {
			p.drop[n.Slots[next]] = have.Items()[next]
		}
	}
	for i, item := range want.Items() {
		source := sources[i]
		if inPlace {
			source = i
		}
		if source < next {
			inserts[at] = append(inserts[at], newAddition(jsontree.Member{Value: item}, true, nil))
			continue
		}
		dropUpTo(source)
		at.after = n.Slots[source]
		next = source + 1
		p.change(at.after.Value, have.Items()[source], item)
	}
	dropUpTo(len(n.Slots))
	for at, members := range inserts {
		p.insert[at] = members
	}
}
