package gotypes

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// traceItems finds which item of a list in the converter's input, base, became each item in its output.
//
// A field that the Go types lack must follow its item, and likeness cannot say where that went:
// after omitempty, or a change of its values, an item may look just like its neighbour did. So
// each item is converted on its own, and the results are what the output's items are matched with.
func (c call) traceItems(base *jsontree.Value, at jsontree.Path, before, after *jsontree.Value) []int {
	if len(before.Items()) < 2 || !slices.ContainsFunc(before.Items(), (*jsontree.Value).IsCollection) || sameNames(before, after) {
		return jsontree.MatchItems(before, after)
	}
	var results []*jsontree.Value
	var origins []int
	list := onlyList(base, at)
	at = at.WithItems(jsontree.Index(0))
	for i, item := range before.Items() {
		made, ok := c.convertList(list.Set(at, jsontree.NewArray(item)), at)
		if !ok || len(made) > 1 {
			return jsontree.MatchItems(before, after) // the converter does not treat the items one by one
		}
		if len(made) == 1 {
			results = append(results, made[0])
			origins = append(origins, i)
		}
	}
	if results == nil {
		return jsontree.MatchItems(before, after)
	}
	sources := jsontree.MatchItems(withoutEmptyLists(jsontree.NewArray(results...)), withoutEmptyLists(after))
	for i, source := range sources {
		if source >= 0 {
			sources[i] = origins[source]
		}
	}
	return sources
}

// withoutEmptyLists removes the fields that are [] or null. An item that is converted alone has been
// through omitempty once more than those of the output, so it may have one where they have the other.
func withoutEmptyLists(v *jsontree.Value) *jsontree.Value {
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		isEmptyList := child.Kind() == jsontree.Array && len(child.Items()) == 0
		if step.IsKey() && (isEmptyList || child.Kind() == jsontree.Null) {
			return nil
		}
		return withoutEmptyLists(child)
	})
}

// convertList returns the items at a path after a conversion. The object is cut down, so the converter may well fail on it.
func (c call) convertList(base *jsontree.Value, at jsontree.Path) (items []*jsontree.Value, ok bool) {
	defer func() { _ = recover() }()
	_, out, err := c.run(c.route.Reverse().Apply(base))
	return out.At(at).Items(), err == nil
}

// onlyList returns v with only the way to one list, and the scalars beside that way, on which the converter may depend.
func onlyList(v *jsontree.Value, at jsontree.Path) *jsontree.Value {
	if len(at) == 0 {
		return v
	}
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		switch {
		case step == at[0]:
			return onlyList(child, at[1:])
		case step.IsKey() && !child.IsCollection():
			return child
		}
		return nil
	})
}

// sameNames reports whether two lists have the same distinct names in the same order, which is evidence enough.
func sameNames(before, after *jsontree.Value) bool {
	seen := map[string]bool{"": true}
	return slices.EqualFunc(before.Items(), after.Items(), func(was, is *jsontree.Value) bool {
		name := was.Get("name").Text()
		distinct := !seen[name]
		seen[name] = true
		return distinct && name == is.Get("name").Text()
	})
}
