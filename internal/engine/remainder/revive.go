package remainder

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// missingValue is a stranded value that a restored form lacks.
type missingValue struct {
	Entry
	// displaces says that the form has another value there, and not the one that the record expects.
	displaces bool
}

// revival puts stranded values back after the converter has changed.
//
// Its one rule is that a stranded value may add to the input, but not change
// it. So an edit still wins, and a forged record cannot hide or replace a value.
// A default counts as absent, since the API server fills it in unasked.
type revival struct {
	Conversion
	form     *jsontree.Value
	baseline *jsontree.Value // the body of form's lossy conversion back
	trials   int

	accepted, superseded, undecided []Entry
	view                            *jsontree.Value // baseline with the accepted values
}

// revive adds the version's stranded values that ordinary restoring has left out.
func (r Remainder) revive(version string, c Conversion, restored Restored) Restored {
	absent := r.missingValues(version, c, restored.Form)
	if len(absent) == 0 {
		return restored
	}
	v := revival{Conversion: c, form: restored.Form}
	v.baseline = v.viewOf(nil)
	v.view = v.baseline
	v.try(absent)
	for _, e := range v.undecided {
		e.Ambiguous = true
		r.hold(version, e)
	}
	for _, e := range v.superseded {
		restored.Superseded = append(restored.Superseded, e.Path)
	}
	if len(v.accepted) == 0 {
		return restored
	}
	for _, e := range v.accepted {
		restored.Revived = append(restored.Revived, e.Path)
	}
	restored.Form, restored.Back = Apply(v.form, v.accepted), nil
	restored.Promoted = Merge(c.Input, v.baseline, v.view)
	return restored
}

// missingValues splits a stranded object into its fields, since a converter may have gained a place for only some.
func (r Remainder) missingValues(version string, c Conversion, form *jsontree.Value) (absent []missingValue) {
	l := locator{Conversion: c, form: form, lists: finder{}, singletons: map[string]bool{}}
	for _, e := range r.Saved[version] {
		for _, part := range e.Stranded {
			path, state := l.locate(e, part)
			if state == itemInDoubt && c.ToOlder && !part.Intended {
				r.Held[version] = append(r.Held[version], Entry{address: e.addressOfPart(part), Value: e.Value.At(part.Field), Ambiguous: true})
			}
			if state != located || jsontree.Equal(form.At(path), e.Value.At(part.Field)) {
				continue
			}
			value, _ := c.Shape.At(path).Fit(e.Value.At(part.Field))
			for _, leaf := range Leaves(path, value) {
				now := form.At(leaf.Path)
				switch expected := part.Over != "" && now != nil && Hash(now) == part.Over; {
				case jsontree.Equal(now, leaf.Value), !HoldsData(leaf.Value), !canHold(form, leaf.Path):
				case part.Over != "" && !expected: // the rest of the list was edited, or deleted
				default:
					absent = append(absent, missingValue{leaf, now != nil && !expected})
				}
			}
		}
	}
	return absent
}

// canHold reports whether each parent of a field is an object, a list's item or absent.
func canHold(v *jsontree.Value, path jsontree.Path) bool {
	for _, step := range path {
		if step.IsKey() && v != nil && v.Kind() != jsontree.Object {
			return false
		}
		v = v.Child(step)
	}
	return true
}

// try accepts the values together if it can, as it mostly does, and otherwise half at a time.
func (v *revival) try(values []missingValue) {
	var entries []Entry
	for _, value := range values {
		entries = append(entries, value.Entry)
	}
	if v.trials > maxTrials {
		v.undecided = append(v.undecided, entries...)
		return
	}
	view := v.viewOf(slices.Concat(v.accepted, entries))
	displaces := slices.ContainsFunc(values, func(value missingValue) bool { return value.displaces })
	conflicts := !v.onlyAdds(view)
	if displaces && !conflicts {
		conflicts = len(values) > 1 || !v.isDefault(entries[0])
	}
	switch {
	case !conflicts && !v.addsOnlyParents(view):
		v.accepted = append(v.accepted, entries...)
		v.view = view
	case len(values) > 1:
		v.try(values[:len(values)/2])
		v.try(values[len(values)/2:])
	case conflicts && view != nil: // a converter that fails says nothing of the value
		v.superseded = append(v.superseded, entries...)
	default:
		v.undecided = append(v.undecided, entries...)
	}
}

// viewOf returns how the input's version shows the form with these entries, or nil if it cannot.
func (v *revival) viewOf(entries []Entry) *jsontree.Value {
	v.trials++
	form := Apply(v.form, entries)
	if _, misfits := v.Shape.Fit(form); len(misfits) > 0 {
		return nil
	}
	back, _ := v.Backward(form)
	return kube.Body(back)
}

func (v *revival) onlyAdds(view *jsontree.Value) bool {
	return view != nil && v.baseline != nil && !slices.ContainsFunc(loss.All(v.baseline, view), func(l loss.Loss) bool {
		return !IsDefault(v.InputShape.At(l.Path), l.Before)
	})
}

// isDefault reports whether a field of the form stands for a default in the input, and for nothing else.
// A field that stands for nothing there was made by a one-way conversion, perhaps of an edit.
func (v *revival) isDefault(field Entry) bool {
	view := v.viewOf(removals(v.form, []Entry{field}))
	return v.onlyAdds(view) && slices.ContainsFunc(loss.All(v.baseline, view), func(l loss.Loss) bool { return HoldsData(l.Before) })
}

// addsOnlyParents reports whether a view has gained empty objects and no value. A client may have deleted those objects.
func (v *revival) addsOnlyParents(view *jsontree.Value) bool {
	gained := loss.All(view, v.view)
	return len(gained) > 0 && !slices.ContainsFunc(gained, func(l loss.Loss) bool { return HoldsData(l.Before) })
}

// removals returns the entries that remove the fields at the paths of some others, whatever those fields hold.
func removals(obj *jsontree.Value, fields []Entry) (entries []Entry) {
	for _, field := range fields {
		obj.At(field.Path).Walk(func(inside jsontree.Path, v *jsontree.Value) bool {
			entries = append(entries, Entry{Path: field.Path.Child(inside...)})
			return v.Kind() == jsontree.Object
		})
	}
	return entries
}

// Remove returns an object without the fields at the entries' paths.
func Remove(obj *jsontree.Value, fields []Entry) *jsontree.Value {
	return Apply(obj, removals(obj, fields))
}

// IsDefault reports whether a value has nothing but its schema's defaults.
func IsDefault(node *shape.Node, v *jsontree.Value) bool {
	if node != nil && node.HasDefault && jsontree.Equal(node.WithDefaults(nil), v) {
		return true
	}
	return v.Kind() == jsontree.Object && !slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool {
		return !IsDefault(node.Child(jsontree.Key(m.Name)), m.Value)
	})
}

// Merge applies to obj the changes that lead from before to after, in which list items may have come, gone or moved.
func Merge(obj, before, after *jsontree.Value) *jsontree.Value {
	switch {
	case before == after:
		return obj
	case obj == before:
		return after
	}
	alignment := jsontree.Align(before, after, jsontree.ByContent)
	return jsontree.Rebase(alignment.Apply(obj), alignment.Apply(before), after)
}
