package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// comparison finds how a schema that has been through its rules still differs from the hub's.
// Format 1 reports what either lacks. Format 2 reports what would break or change an old object.
type comparison struct {
	format           format
	oldName, hubName string
	differences      []difference
}

type difference struct {
	path            jsontree.Path
	predicate, hint string
	kind            differenceKind
	// values has the extra values.
	values []*jsontree.Value
}

// differenceKind singles out a field that only the hub has, and the ways in which the hub cannot hold what the rules give it.
type differenceKind int

const (
	otherDifference differenceKind = iota
	missingField
	newField
	otherType
	extraValues
)

// report returns the new difference, for the caller to complete.
func (c *comparison) report(path jsontree.Path, hint, predicate string, args ...any) *difference {
	c.differences = append(c.differences, difference{path: path, predicate: fmt.Sprintf(predicate, args...), hint: hint, kind: otherDifference})
	return &c.differences[len(c.differences)-1]
}

// shareValues reports whether two different types have values in common.
func shareValues(a, b string) bool {
	numbers := []string{"int-or-string", "integer", "number"}
	texts := []string{"int-or-string", "string"}
	both := func(types []string) bool { return slices.Contains(types, a) && slices.Contains(types, b) }
	return both(numbers) || both(texts)
}

func (c *comparison) compare(path jsontree.Path, old, hub *shape.Node) {
	switch {
	case old == nil:
		if hub != nil && c.format == format1 {
			c.report(path, "", "is in %s but not in %s", c.hubName, c.oldName).kind = newField
		}
		return
	case old.Type == computed && (hub != nil || c.format == format1):
		return
	case hub == nil:
		c.report(path, "", "is in %s but not in %s", c.oldName, c.hubName).kind = missingField
		return
	case old.Type != hub.Type && old.Type != "" && hub.Type != "":
		d := c.report(path, "", "has the type %s in %s, and %s in %s", old.Type, c.oldName, hub.Type, c.hubName)
		if !shareValues(old.Type, hub.Type) {
			d.kind = otherType
		}
		return
	}
	c.compareEnums(path, c.oldName, old.Enum, hub.Enum)
	if c.format == format1 {
		c.compareEnums(path, c.hubName, hub.Enum, old.Enum)
	} else {
		c.compareAbsence(path, old, hub)
	}
	names := slices.Concat(slices.Collect(maps.Keys(old.Properties)), slices.Collect(maps.Keys(hub.Properties)))
	slices.Sort(names)
	steps := jsontree.Keys(slices.Compact(names)...)
	if cmp.Or(old.Items, old.Values, hub.Items, hub.Values) != nil {
		steps = append(steps, jsontree.Any())
	}
	for i := range steps {
		c.compare(path.Child(steps[i]), at(old, steps[i:i+1]), at(hub, steps[i:i+1]))
	}
}

func (c *comparison) compareEnums(path jsontree.Path, name string, values, others []*jsontree.Value) {
	if extra := missing(jsontree.NewArray(values...), jsontree.NewArray(others...)); len(others) > 0 && len(extra) > 0 {
		d := c.report(path, "", "has values that only %s allows: %s", name, jsontree.NewArray(extra...).Brief())
		if name == c.oldName {
			d.kind = extraValues
			d.values = extra
		}
	}
}

// compareAbsence reports where leaving a field out means something else in the hub.
func (c *comparison) compareAbsence(path jsontree.Path, old, hub *shape.Node) {
	const hint = "add a default rule that keeps the behaviour, or a require rule"
	switch {
	case old.Default == nil, jsontree.Equal(old.Default, hub.Default):
	case hub.Default == nil:
		c.report(path, hint, "defaults to %s in %s, and has no default in %s", old.Default.Brief(), c.oldName, c.hubName)
	default:
		c.report(path, hint, "defaults to %s in %s, and to %s in %s", old.Default.Brief(), c.oldName, hub.Default.Brief(), c.hubName)
	}
	for _, name := range hub.Required {
		if !slices.Contains(old.Required, name) && !hasDefault(old.Properties[name]) && !hasDefault(hub.Properties[name]) {
			c.report(path.Child(jsontree.Key(name)), hint, "is required in %s but not in %s", c.hubName, c.oldName)
		}
	}
}

func hasDefault(n *shape.Node) bool { return n != nil && n.Default != nil }
