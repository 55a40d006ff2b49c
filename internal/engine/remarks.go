package engine

import (
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// explain returns what the converter has to say about an object that fits its schema.
func (d direction) explain(obj *jsontree.Value) []converter.Remark {
	// managedFields is often half of a stored object, and an explanation indexes all that it is given.
	return d.kind.Converter.Explain(obj.Set(jsontree.Keys("metadata", "managedFields"), nil), d.From.Name, d.To.Name)
}

// remarkIndex finds a converter's remarks by their paths. The zero value has none.
type remarkIndex struct {
	outcomes  map[string][]converter.Outcome
	ancestors map[string]bool
}

func indexRemarks(remarks []converter.Remark) remarkIndex {
	index := remarkIndex{outcomes: map[string][]converter.Outcome{}, ancestors: map[string]bool{}}
	for _, r := range remarks {
		index.outcomes[r.Path.String()] = append(index.outcomes[r.Path.String()], r.Outcome)
		for end := range r.Path {
			index.ancestors[r.Path[:end].String()] = true
		}
	}
	return index
}

// covers reports whether a field, or one that it lies in, has a remark with one of the outcomes.
func (index remarkIndex) covers(path jsontree.Path, outcomes ...converter.Outcome) bool {
	isWanted := func(o converter.Outcome) bool { return slices.Contains(outcomes, o) }
	for ; len(path) > 0 && len(index.outcomes) > 0; path = path.Parent() {
		if slices.ContainsFunc(index.outcomes[path.String()], isWanted) {
			return true
		}
	}
	return false
}

func (index remarkIndex) hasInside(path jsontree.Path) bool {
	return len(index.ancestors) > 0 && index.ancestors[path.String()]
}

// isRejectedEmpty reports whether a loss is only an empty value that Go types left out, and that the target's schema rejects.
func (t *roundTrip) isRejectedEmpty(l loss.Loss) bool {
	if t.kind.Rules() != nil || l.After != nil || !isEmpty(l.Before) {
		return false
	}
	path := t.moves().Path(l.Path)
	return t.To.Shape.At(path) != nil && t.out.At(path) == nil && len(t.To.Faults(t.out.Set(path, l.Before))) > len(t.To.Faults(t.out))
}

// isEmpty is true of "", an empty list, and an object that has nothing else.
func isEmpty(v *jsontree.Value) bool {
	return !slices.ContainsFunc(remainder.Leaves(nil, v), func(leaf remainder.Entry) bool {
		return remainder.HoldsData(leaf.Value) && leaf.Value.String() != `""`
	})
}
