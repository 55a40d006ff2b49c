package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// WithMoves is [Changes], with a removed field and an added one shown as a move where each is the other's best match.
// Where a list became its one item, or the reverse, it goes on to compare the item.
func WithMoves(before, after *Schema) []Change { return findMoves(Changes(before, after), nil, nil) }

// candidate is a removed or an added field, or one inside it.
type candidate struct {
	Field
	inside bool
	// only says that few fields were removed from, or added to, its parent, and no other of its type.
	only bool
}

// findMoves takes the changes below one field, whose old and new paths are given.
func findMoves(all []Change, before, after jsontree.Path) []Change {
	// Inside a field that has moved, both sides go by its new path, as a rule would.
	var removed, added []candidate
	origin := func(path jsontree.Path) jsontree.Path { return before.Child(path[len(after):]...) }
	for _, c := range all {
		if c.Code == finding.FieldRemoved && c.New.Schema == nil && c.Severity == finding.Error {
			removed = append(removed, candidates(Field{c.New.Path, c.Old.Schema})...)
		} else if c.Code == finding.FieldAdded {
			added = append(added, candidates(c.New)...)
		}
	}
	markOnly(removed)
	markOnly(added)

	var moves []Change
	for _, from := range removed {
		to, reason := best(added, func(to candidate) (int, []string) { return score(from, to) })
		if to.Schema == nil || slices.ContainsFunc(moves, func(m Change) bool { return from.Path.HasPrefix(m.MovedFrom) || overlap(to.Path, m.New.Path) }) {
			continue
		}
		if rival, _ := best(removed, func(from candidate) (int, []string) { return score(from, to) }); slices.Equal(rival.Path, from.Path) {
			points, _ := score(from, to)
			moves = append(moves, Change{
				Code: finding.FieldMoved, Severity: finding.Error, Old: Field{origin(from.Path), from.Schema}, New: to.Field, Reason: reason, MovedFrom: from.Path,
				Text: "has probably moved to " + to.Path.Pattern(),
				// Unrelated objects often have a field in common, such as name.
				Weak: points < strongScore || (from.inside && to.inside),
			})
		}
	}
	all = slices.DeleteFunc(all, func(c Change) bool {
		return slices.ContainsFunc(moves, func(m Change) bool {
			isSource := c.Code == finding.FieldRemoved && slices.Equal(c.Old.Path, m.Old.Path)
			isDestination := c.Code == finding.FieldAdded && slices.Equal(c.New.Path, m.New.Path)
			return isSource || isDestination
		})
	})
	var out []Change
	for _, m := range moves {
		out = append(append(out, m), findMoves(changes(m.Old, m.New), m.Old.Path, m.New.Path)...)
	}
	for _, c := range all {
		if c.Code == finding.FieldRemoved && c.New.Schema == nil {
			c.Lookalikes = lookalikes(Field{c.New.Path, c.Old.Schema}, added, moves)
		}
		out = append(append(out, c), insideItem(c)...)
	}
	return out
}

// insideItem returns the changes inside a value that was, or has become, a list's item.
func insideItem(c Change) []Change {
	before, after := c.Old, c.New
	switch {
	case c.Code != finding.FieldRetyped || c.Severity != finding.Error:
		return nil
	case IsListOf(before.Schema, after.Schema):
		before = before.Child(jsontree.Any())
	case IsListOf(after.Schema, before.Schema):
		after = after.Child(jsontree.Any())
	default:
		return nil
	}
	return findMoves(changes(before, after), before.Path, after.Path)
}

// lookalikes lists the added fields that a removed one could have become, although there is too little evidence for a move.
func lookalikes(removed Field, added []candidate, moves []Change) (paths []jsontree.Path) {
	for _, c := range added {
		siblings := slices.Equal(removed.Path.Parent(), c.Path.Parent())
		couldHoldIt := TypeOf(removed.Schema) == TypeOf(c.Schema) && !disjoint(removed.Schema, c.Schema)
		isCloseBelow := c.Path.HasPrefix(removed.Path.Parent()) && len(c.Path) <= len(removed.Path)+1
		nearby := isCloseBelow && (siblings || c.inside)
		fitsByType := siblings && couldHoldIt
		fitsByName := nearby && areAlike(removed.Path.Last().Name, c.Path.Last().Name)
		isTaken := slices.ContainsFunc(moves, func(m Change) bool { return c.Path.HasPrefix(m.New.Path) })
		if !isTaken && (fitsByType || fitsByName) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// areAlike reports whether one name is part of the other, or nearly the same. A short name must be a whole word of the other, as in ttlSeconds.
func areAlike(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	short, long := FoldedName(a), FoldedName(b)
	if len(short) > 3 {
		return strings.Contains(long, short) || levenshtein.ComputeDistance(short, long) <= len(long)/4
	}
	return len(short) > 1 && slices.ContainsFunc(word.FindAllString(b, -1), func(w string) bool { return strings.EqualFold(w, short) })
}

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func overlap(a, b jsontree.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// candidates does not look into lists and maps, since no field moves out of one.
func candidates(f Field) []candidate {
	if !f.Path.Last().IsKey() {
		return nil
	}
	all := []candidate{{Field: f}}
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		for _, c := range candidates(f.Child(jsontree.Key(name))) {
			c.inside = true
			all = append(all, c)
		}
	}
	return all
}

func markOnly(all []candidate) {
	key := func(c candidate) string { return c.Path.Parent().Pattern() + " " + TypeOf(c.Schema) }
	count := map[string]int{}
	for _, c := range all {
		count[key(c)]++
		count[c.Path.Parent().Pattern()]++
	}
	for i, c := range all {
		all[i].only = !c.inside && count[key(c)] == 1 && count[c.Path.Parent().Pattern()] <= 3
	}
}

// best returns the one candidate with the highest score, if there is one above 0.
func best(all []candidate, score func(candidate) (int, []string)) (winner candidate, reason string) {
	highest := 0
	for _, c := range all {
		switch points, reasons := score(c); {
		case points > highest:
			highest = points
			winner = c
			reason = strings.Join(reasons, ", and ")
		case points == highest:
			winner = candidate{}
		}
	}
	return winner, reason
}

// strongScore is reached by the same name, the same description, or two lesser clues.
const strongScore = 40

func score(from, to candidate) (points int, reasons []string) {
	sameType := TypeOf(from.Schema) == TypeOf(to.Schema)
	siblings := slices.Equal(from.Path.Parent(), to.Path.Parent())
	isScalar := func(c candidate) bool { return c.Type != "object" && c.Type != "array" }
	oneIsListOfOther := IsListOf(from.Schema, to.Schema) || IsListOf(to.Schema, from.Schema)
	areScalarSiblings := siblings && isScalar(from) && isScalar(to)
	if !sameType && !oneIsListOfOther && !areScalarSiblings {
		return 0, nil
	}
	clue := func(seen bool, worth int, reason string) {
		if seen {
			points += worth
			reasons = append(reasons, reason)
		}
	}
	a := FoldedName(from.Path.Last().Name)
	b := FoldedName(to.Path.Last().Name)
	similar := areAlike(from.Path.Last().Name, to.Path.Last().Name)
	clue(a == b, 5, "the name is the same")
	clue(a != b && similar && siblings, 3, "the names are alike")
	clue(from.Description != "" && from.Description == to.Description, 4, "the description is the same")
	clue(len(from.Properties) > 1 && slices.Equal(slices.Sorted(maps.Keys(from.Properties)), slices.Sorted(maps.Keys(to.Properties))), 3, "they have the same fields")
	areOnlyChanges := siblings && from.only && to.only
	clue(areOnlyChanges && sameType && !disjoint(from.Schema, to.Schema), 2, "no other "+TypeOf(from.Schema)+" was added or removed there")
	if points == 0 {
		return 0, nil
	}
	if _, err := (move.Set{}).Add(from.Path.Pattern(), to.Path.Pattern()); err != nil {
		return 0, nil
	}
	// Of two matches the nearer wins, such as the driver's own field and not the executor's.
	shared := 0
	for shared < min(len(from.Path), len(to.Path))-1 && from.Path[shared] == to.Path[shared] {
		shared++
	}
	if shared == 0 && len(from.Path) > 1 && len(to.Path) > 1 { // between spec and status
		return 0, nil
	}
	return 10*points + min(shared, 9), reasons
}

// disjoint reports whether both schemas name fields, and have none in common.
func disjoint(a, b *Schema) bool {
	for name := range a.Properties {
		if _, shared := b.Properties[name]; shared {
			return false
		}
	}
	return len(a.Properties) > 0 && len(b.Properties) > 0
}

// IsListOf reports whether list is a list of the other's type.
func IsListOf(list, item *Schema) bool {
	return list.Items != nil && TypeOf(list.Items.Schema) == TypeOf(item)
}

// FoldedName returns a name in lower case, without dashes and underscores.
func FoldedName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}
