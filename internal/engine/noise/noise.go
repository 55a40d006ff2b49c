// Package noise is about the zero values that Go types add to an object, or leave out of it, merely by decoding and encoding it.
//
// The converters that run Go types, in this process or behind a webhook, undo that noise so that a conversion changes only what it must.
// This package says what a zero value is, and where a schema needs one. Each converter supplies only the evidence that a zero
// is noise: gotypes decodes and encodes the value, and remote asks the webhook whether it can tell the difference.
package noise

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// IsZero reports whether v is what Go's zero value of some type encodes as, a quantity and a duration included.
func IsZero(v *jsontree.Value) bool {
	switch v.Kind() {
	case jsontree.Object:
		return !slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return !IsZero(m.Value) })
	case jsontree.Array:
		return len(v.Items()) == 0
	case jsontree.String:
		return slices.Contains([]string{"", "0", "0s"}, v.Text())
	}
	return slices.Contains([]string{"null", "false", "0"}, v.String())
}

// NonZero returns another value of a zero scalar's type.
func NonZero(zero *jsontree.Value) *jsontree.Value {
	switch {
	case zero.Kind() == jsontree.Bool:
		return jsontree.NewBool(true)
	case zero.Kind() == jsontree.Number:
		return jsontree.NewInt(1)
	case zero.Text() == "0s":
		return jsontree.NewString("1h0m0s")
	}
	return jsontree.NewString("1")
}

// Place is one position in an object, as a conversion's input and output have it.
type Place struct {
	Input, Output *jsontree.Value
	From, To      *shape.Node
	Path          jsontree.Path
}

// Child returns the place of a field or an item.
func (p Place) Child(step jsontree.Step) Place {
	return Place{p.Input.Child(step), p.Output.Child(step), p.From.Child(step), p.To.Child(step), p.Path.Child(step)}
}

// Children returns the places of the output's fields or items.
func (p Place) Children() (children []Place) {
	p.Output.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		children = append(children, p.Child(step))
		return value
	})
	return children
}

// Completeness says whether a conversion's input is known to be a whole object.
type Completeness int

const (
	// Whole is for a manifest.
	Whole Completeness = iota
	// MayBePartial is for a webhook, which server-side apply also gives parts of objects, and whose results the API server does not default.
	MayBePartial
)

// NeedsZero reports whether a zero value that the output has in a field must stay, because its absence
// would mean something else: the field's default, or an object that lacks a newly required field.
func (p Place) NeedsZero(field jsontree.Step, input Completeness) bool {
	to, zero := p.To.Child(field), p.Output.Child(field)
	if to == nil {
		return false
	}
	isRequired := slices.Contains(p.To.Required, field.Name)
	isNull := zero.Kind() == jsontree.Null
	if input == MayBePartial { // a field that both versions have may belong to another field manager
		isNewField := p.From.Child(field) == nil
		isNeeded := to.HasDefault || (isRequired && isNewField)
		return isNeeded && !isNull
	}
	wasRequired := p.Input != nil && p.From != nil && slices.Contains(p.From.Required, field.Name)
	hasOtherDefault := to.HasDefault && !isNull && !jsontree.Equal(to.Default, zero)
	return hasOtherDefault || (isRequired && !wasRequired)
}

// Result is a conversion by Go types, before and after its noise was undone. Their lists are aligned.
type Result struct {
	Input *jsontree.Value
	// Typed is what the types gave, and Filtered the same without noise.
	Typed, Filtered *jsontree.Value
	// Omits is set if the types were shown only some fields. It reports whether they would leave a zero value out of their result.
	Omits func(jsontree.Path, *jsontree.Value) bool
}

// KeepValid returns Filtered, but with the types' own choice for each zero value whose presence or absence the target's schema rejects.
// An old version may allow dns: {} where the new one wants a field in it, and then omitempty is no noise.
//
// It acts only where that makes a valid result of a valid object. Server-side
// apply converts parts of objects, and a field that was added to one would change its owner.
func (r Result) KeepValid(request converter.Request) *jsontree.Value {
	edits := r.validityEdits(make(jsontree.Path, 0, 16), r.Filtered, r.Typed, request.To.Shape, false)
	if len(edits) == 0 {
		return r.Filtered
	}
	faults := request.To.Faults(r.Filtered)
	if len(faults) == 0 || len(request.From.Faults(r.Input)) > 0 {
		return r.Filtered
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool {
		return e.value == nil && r.Omits != nil && !r.Omits(e.path, r.Filtered.At(e.path))
	})
	all := apply(r.Filtered, edits)
	if len(request.To.Faults(all)) > 0 {
		return r.Filtered
	}
	var places []jsontree.Path
	for _, fault := range faults {
		place, absent := r.Filtered.Resolve(fault.Place())
		if absent != "" {
			place, _ = all.Resolve(fault.Place())
		}
		places = append(places, place)
	}
	fewest := apply(r.Filtered, slices.DeleteFunc(edits, func(e edit) bool {
		return !slices.ContainsFunc(places, func(place jsontree.Path) bool { return place.HasPrefix(e.path) || e.path.HasPrefix(place) })
	}))
	if len(request.To.Faults(fewest)) > 0 { // one fault can hide a CEL rule's
		return all
	}
	return fewest
}

// edit gives a field the value, or the absence, that the types gave it.
type edit struct {
	path  jsontree.Path
	value *jsontree.Value
}

func apply(v *jsontree.Value, edits []edit) *jsontree.Value {
	for _, e := range edits {
		v = v.Set(e.path, e.value)
	}
	return v
}

// validityEdits lists the zero values that only one side has, and that the schema may have an opinion on. Mostly there is none.
// It takes nil for a part that Typed lacks. The paths share memory until an edit keeps one.
func (r Result) validityEdits(at jsontree.Path, filtered, typed *jsontree.Value, node *shape.Node, underRules bool) (edits []edit) {
	hasOtherType := typed != nil && filtered.Kind() != typed.Kind()
	if node == nil || filtered == typed || hasOtherType {
		return nil
	}
	underRules = underRules || node.HasRules
	if !underRules && !node.HasLimits() {
		return nil
	}
	for i, item := range filtered.Items() {
		step := jsontree.Index(i)
		edits = append(edits, r.validityEdits(append(at, step), item, typed.Child(step), node.Items, underRules)...)
	}
	anyMatters := underRules || node.CountsFields
	for _, m := range filtered.Members() {
		if len(at) == 0 && kube.IsResourceField(m.Name) {
			continue
		}
		step := jsontree.Key(m.Name)
		child, theirs := node.Child(step), typed.Get(m.Name)
		isOmittedZero := theirs == nil && IsZero(m.Value)
		switch {
		case child == nil, !anyMatters && !child.HasLimits():
		case isOmittedZero && (anyMatters || mayReject(child, m.Value)):
			edits = append(edits, edit{at.Child(step), nil})
		default:
			edits = append(edits, r.validityEdits(append(at, step), m.Value, theirs, child, underRules)...)
		}
	}
	for _, m := range typed.Members() {
		step := jsontree.Key(m.Name)
		if len(at) == 0 && kube.IsResourceField(m.Name) {
			continue
		}
		isWanted := filtered.Get(m.Name) == nil && (anyMatters || slices.Contains(node.Required, m.Name))
		if isWanted && IsZero(m.Value) && node.Child(step).Admits(m.Value) {
			edits = append(edits, edit{at.Child(step), m.Value})
		}
	}
	return edits
}

// mayReject reports whether a schema has a limit that a zero value could break.
func mayReject(node *shape.Node, zero *jsontree.Value) bool {
	if node == nil || zero.Kind() != jsontree.Object {
		return node.HasLimits()
	}
	limitsFields := node.HasRules || node.CountsFields || len(node.Required) > 0
	return limitsFields || slices.ContainsFunc(zero.Members(), func(m jsontree.Member) bool {
		return mayReject(node.Child(jsontree.Key(m.Name)), m.Value)
	})
}
