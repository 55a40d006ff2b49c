package jsontree

import "slices"

// Matcher gives, for each item of the list after, the index of the item of the list
// before that it came from, or -1. at is the path of the list before.
type Matcher func(at Path, before, after *Value) []int

// Alignment records how a change moved, added and removed list items. Nil means that it did not.
type Alignment struct {
	sources []int // of a list's new items, if they are not simply the old ones
	inside  map[Step]*Alignment
}

// Align finds how the lists in after are rearranged from those in before.
func Align(before, after *Value, match Matcher) *Alignment {
	return align(nil, before, after, match)
}

func align(at Path, before, after *Value, match Matcher) *Alignment {
	if before.Kind() != after.Kind() || Equal(before, after) {
		return nil
	}
	var a Alignment
	descend := func(was, is Step) {
		if !after.Child(is).IsCollection() {
			return
		}
		if inner := align(at.Child(was), before.Child(was), after.Child(is), match); inner != nil {
			if a.inside == nil {
				a.inside = map[Step]*Alignment{}
			}
			a.inside[is] = inner
		}
	}
	for _, m := range after.Members() {
		descend(Key(m.Name), Key(m.Name))
	}
	if len(after.Items()) > 0 {
		sources := match(at, before, after)
		for i, source := range sources {
			if source != i || len(sources) != len(before.Items()) {
				a.sources = sources
			}
			if source >= 0 {
				descend(Index(source), Index(i))
			}
		}
	}
	if a.sources == nil && a.inside == nil {
		return nil
	}
	return &a
}

// Apply rearranges the lists of v, a form of the value before the change, so that each
// item stands where it does afterwards. A null stands in for an item that is new.
func (a *Alignment) Apply(v *Value) *Value {
	if a == nil {
		return v
	}
	if a.sources != nil && v.Kind() == Array {
		items := make([]*Value, len(a.sources))
		for i, source := range a.sources {
			items[i] = NewNull()
			if source >= 0 && source < len(v.Items()) {
				items[i] = v.Items()[source]
			}
		}
		v = NewArray(items...)
	}
	return v.Map(func(step Step, child *Value) *Value { return a.inside[step].Apply(child) })
}

// ByContent is [MatchItems] as a [Matcher].
func ByContent(_ Path, before, after *Value) []int { return MatchItems(before, after) }

// MatchItems guesses, for each item of the array after, the index of the item of before
// that it came from, or -1. Items match by content, else by name, else by any other
// field whose value no other item has, else, in arrays of one length, by position.
func MatchItems(before, after *Value) []int {
	m := matching{before: before.Items(), after: after.Items()}
	m.sources = slices.Repeat([]int{-1}, len(m.after))
	m.taken = make([]bool, len(m.before))

	m.pairInOrder((*Value).String)
	if !slices.Contains(m.sources, -1) {
		return m.sources
	}
	// An item that lost a field may look like another. Unless the list was
	// only reordered, positions that nothing contradicts are better evidence.
	if slices.EqualFunc(m.before, m.after, compatible) {
		for i := range m.sources {
			m.sources[i] = i
		}
		return m.sources
	}
	m.pairInOrder(func(item *Value) string { return item.Get("name").Text() })
	m.pairByUniqueField()
	for i, source := range m.sources {
		if len(m.before) == len(m.after) && source < 0 && !m.taken[i] {
			m.pair(i, i)
		}
	}
	return m.sources
}

type matching struct {
	before, after []*Value
	sources       []int  // for each item of after
	taken         []bool // for each item of before
}

func (m *matching) pair(source, i int) {
	m.sources[i] = source
	m.taken[source] = true
}

// pairInOrder pairs the free items that have the same identity, unless that is "".
func (m *matching) pairInOrder(identity func(*Value) string) {
	free := map[string][]int{}
	for i, item := range m.before {
		if id := identity(item); !m.taken[i] && id != "" {
			free[id] = append(free[id], i)
		}
	}
	for i, item := range m.after {
		if id := identity(item); m.sources[i] < 0 && len(free[id]) > 0 {
			m.pair(free[id][0], i)
			free[id] = free[id][1:]
		}
	}
}

// pairByUniqueField takes a string that only one item has, under some name, for its key.
func (m *matching) pairByUniqueField() {
	itemsWith := map[[2]string][]int{}
	for i, item := range m.before {
		for _, field := range item.Members() {
			key := [2]string{field.Name, field.Value.Text()}
			itemsWith[key] = append(itemsWith[key], i)
		}
	}
	for i, item := range m.after {
		for _, field := range item.Members() {
			found := itemsWith[[2]string{field.Name, field.Value.Text()}]
			isUnique := field.Value.Text() != "" && len(found) == 1
			if isUnique && m.sources[i] < 0 && !m.taken[found[0]] {
				m.pair(found[0], i)
			}
		}
	}
}

// compatible reports whether two objects agree on each field that both have.
func compatible(a, b *Value) bool {
	if a.Kind() != Object || b.Kind() != Object {
		return Equal(a, b)
	}
	return !slices.ContainsFunc(a.members, func(m Member) bool { return b.Get(m.Name) != nil && !compatible(m.Value, b.Get(m.Name)) })
}
