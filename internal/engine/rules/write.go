package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// write is the action of set, merge, append and prepend: it computes a value,
// removes the fields that this replaces, and joins it to what is at the target.
type write struct {
	// target and sources lead from the item.
	target  jsontree.Path
	sources []jsontree.Path
	compute computation
	join    joining
}

// joining is how a new value meets one that is already at its target.
type joining int

const (
	mustAgree joining = iota // objects and lists are united, and other values must be equal
	sourceWins
	targetWins
	appending
	prepending
)

// outcome is a remark on a value, which is held back until the whole write has succeeded.
type outcome struct {
	converter.Outcome
	value     *jsontree.Value
	predicate string
}

// applies asks for a field to replace or, if the rule names none, for the target's parent.
func (w write) applies(v visit) bool {
	shared := v.rule.oneWay.shared
	if len(w.sources) == 0 && len(shared) == 0 {
		return parentIsThere(v)
	}
	return slices.ContainsFunc(w.sources, func(field jsontree.Path) bool { return isSet(v.item.At(field)) }) ||
		slices.ContainsFunc(shared, func(field jsontree.Path) bool { return isSet(v.object.At(field)) })
}

func (w write) act(v visit) (*jsontree.Value, error) {
	value, err := w.compute(v)
	switch {
	case err != nil:
		return nil, err
	case value == nil && len(w.sources)+len(v.rule.oneWay.shared) > 0:
		return nil, errors.New("its expression gives no value for the fields that it replaces")
	case value == nil:
		return v.item, nil
	}
	m := merger{join: w.join, name: v.rule.oneWay.items.Child(w.target...).Pattern()}
	item, replaced := w.removeSources(v.item)
	existing := item.At(w.target)
	if blocker := inTheWay(item, w.target); existing == nil && blocker != nil {
		return nil, fmt.Errorf("%s is in the way of %s", blocker.Brief(), m.name)
	}
	merged, err := m.merge(existing, value)
	if err != nil {
		return nil, err
	}
	for _, source := range replaced {
		if m.lostWhole(value) {
			m.outcomes = append(m.outcomes, outcome{converter.Overridden, source, " is overridden by " + m.name})
		} else {
			m.outcomes = append(m.outcomes, outcome{converter.Rewritten, source, " is now part of " + m.name})
		}
	}
	for _, o := range m.outcomes {
		v.trace.consumed(o.Outcome, o.value, o.predicate)
	}
	item = item.Set(w.target, merged)
	if i := slices.IndexFunc(w.sources, func(field jsontree.Path) bool { return v.item.At(field) != nil }); i >= 0 {
		item = move.InPlaceOf(item, v.item, w.sources[i], w.target)
	}
	return item, nil
}

// removeSources also returns what went: each source, or the outermost parent that it emptied.
func (w write) removeSources(item *jsontree.Value) (rest *jsontree.Value, replaced []*jsontree.Value) {
	rest = item
	for _, source := range w.sources {
		switch {
		case rest.At(source) == nil:
			continue
		case w.target.HasPrefix(source):
			rest = rest.Set(source, jsontree.NewObject()) // which keeps its place
		default:
			rest = without(rest, source, w.target)
			for rest.At(source.Parent()) == nil {
				source = source.Parent()
			}
		}
		replaced = append(replaced, item.At(source))
	}
	return rest, replaced
}

// merger joins two values, and keeps what there is to say of that.
type merger struct {
	join     joining
	name     string
	outcomes []outcome
}

func (m *merger) lostWhole(value *jsontree.Value) bool {
	return slices.ContainsFunc(m.outcomes, func(o outcome) bool { return o.Outcome == converter.Overridden && o.value == value })
}

func (m *merger) merge(existing, value *jsontree.Value) (*jsontree.Value, error) {
	bothLists := existing.Kind() == jsontree.Array && value.Kind() == jsontree.Array
	switch {
	case !isSet(existing), existing.Kind() == jsontree.Object && len(existing.Members()) == 0:
		return value, nil
	case bothLists && m.join == appending:
		return m.extended(existing, slices.Concat(existing.Items(), value.Items())), nil
	case bothLists && m.join == prepending:
		return m.extended(existing, slices.Concat(value.Items(), existing.Items())), nil
	case !isSet(value), jsontree.Equal(existing, value):
		return existing, nil
	case existing.Kind() == jsontree.Object && value.Kind() == jsontree.Object:
		for _, member := range value.Members() {
			merged, err := m.merge(existing.Get(member.Name), member.Value)
			if err != nil {
				return nil, err
			}
			existing = existing.With(member.Name, merged)
		}
		return existing, nil
	case m.join == sourceWins:
		m.outcomes = append(m.outcomes, outcome{converter.Overridden, existing, " is overridden by " + value.Brief() + ", which already took precedence"})
		return value, nil
	case m.join == targetWins:
		m.outcomes = append(m.outcomes, outcome{converter.Overridden, value, " is overridden by " + m.name})
		return existing, nil
	case bothLists:
		return m.extended(existing, slices.Concat(existing.Items(), missing(value, existing))), nil
	}
	return nil, fmt.Errorf("it gives %s where %s already has %s", value.Brief(), m.name, existing.Brief())
}

// extended notes that a list has grown, since it does not come back as it was.
func (m *merger) extended(list *jsontree.Value, items []*jsontree.Value) *jsontree.Value {
	if len(items) == len(list.Items()) {
		return list
	}
	m.outcomes = append(m.outcomes, outcome{converter.Rewritten, list, " has gained items"})
	return jsontree.NewArray(items...)
}

// missing returns the items of a list that another lacks.
func missing(list, other *jsontree.Value) []*jsontree.Value {
	has := map[string]bool{}
	for _, item := range other.Items() {
		has[item.String()] = true
	}
	return slices.DeleteFunc(slices.Clone(list.Items()), func(item *jsontree.Value) bool { return has[item.String()] })
}

// listOf gives the field's items, or the field as one item, each through an expression if there is one.
func listOf(each *expression) computation {
	return func(v visit) (*jsontree.Value, error) {
		items := []*jsontree.Value{v.self()}
		if v.self().Kind() == jsontree.Array {
			items = slices.Clone(v.self().Items())
		}
		for i := 0; each != nil && i < len(items); i++ {
			item, err := v.evaluate(each, items[i])
			switch {
			case err != nil:
				return nil, fmt.Errorf("item %d: %w", i, err)
			case item == nil:
				return nil, fmt.Errorf("item %d: the expression gives no value", i)
			}
			items[i] = item
		}
		return jsontree.NewArray(items...), nil
	}
}
