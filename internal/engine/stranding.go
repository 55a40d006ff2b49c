package engine

import (
	"slices"
	"sync"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// budget bounds the search for one object's stranded values. A typical object takes one trial conversion.
type budget struct {
	trials int
	// alike is the most values of one field, in the items of a list, that are tried one by one. More stand or fall together.
	alike int
}

func webhookBudget() budget { return budget{trials: 400, alike: 8} }
func auditBudget() budget   { return budget{trials: 4000, alike: 200} }

// save returns the entries that turn lossy, the result of d, into form, each with a record of its stranded parts.
// converted is the lossy conversion of form against d, or nil if that is not at hand.
func (d direction) save(lossy, form, converted *jsontree.Value) []remainder.Entry {
	entries := d.entriesFor(lossy, form)
	if len(entries) == 0 || d.discardsRemainder || d.kind.Kindless() {
		return entries
	}
	s := d.reverse().newSearch(form, lossy, webhookBudget())
	if converted != nil {
		s.converted = func() *jsontree.Value { return kube.Body(converted) }
	}
	for _, value := range s.stranded(entries) {
		e := &entries[value.entry]
		part := remainder.Part{Field: value.path[len(e.Path):], Parents: s.parentsToMake(value.path), Intended: value.intended}
		if value.shown != nil {
			part.Over = remainder.Hash(value.shown)
		}
		e.Stranded = append(e.Stranded, part)
	}
	return entries
}

// search finds the stranded values of one object: those that leave no trace in the version that its direction leads to.
//
// It asks the converter nothing but conversions, so it works for any. A value is stranded if it does not
// come back, the result is the same without it, and it has not merely given way to another field.
type search struct {
	direction
	form *jsontree.Value
	// back is form after a lossy round trip.
	back      *jsontree.Value
	converted func() *jsontree.Value
	remarks   func() remarkIndex
	route     move.Route
	budget    // whose trials count down

	places       map[string][]jsontree.Path // by pattern, where a value goes when it is converted alone
	counterparts map[string]bool            // by pattern, whether an object has one
}

// candidate is a value that did not come back, or came back with parts missing.
type candidate struct {
	entry int
	path  jsontree.Path
	// shown is what came back in its place, or nil.
	shown    *jsontree.Value
	intended bool
}

func (d direction) newSearch(form, back *jsontree.Value, limits budget) *search {
	s := &search{direction: d, form: form, back: back, route: d.moves(), budget: limits, places: map[string][]jsontree.Path{}, counterparts: map[string]bool{}}
	s.converted = sync.OnceValue(func() *jsontree.Value { return s.convert(form) })
	s.remarks = sync.OnceValue(func() remarkIndex { return indexRemarks(d.explain(form)) })
	return s
}

// convert returns the body of a lossy conversion, or nil if that fails.
func (s *search) convert(obj *jsontree.Value) *jsontree.Value {
	s.trials--
	out, _ := s.lossy(obj)
	return kube.Body(out)
}

// stranded takes the entries that turn back into form.
func (s *search) stranded(entries []remainder.Entry) (found []candidate) {
	var candidates []candidate
	for i, e := range entries {
		value := candidate{entry: i, path: e.Path, shown: s.back.At(e.Path)}
		switch {
		case !remainder.HoldsData(e.Value) || !e.Path.Last().IsKey():
		case s.isRejectedZero(e):
		case value.shown != nil && !slices.ContainsFunc(loss.OfData(e.Value, value.shown), loss.Loss.Dropped):
		default:
			candidates = append(candidates, s.unexplained(value)...)
		}
	}
	for _, value := range s.withoutEffect(candidates) {
		found = append(found, s.withoutPlace(value)...)
	}
	return found
}

// isRejectedZero reports whether a value has a place, and was left out only because the target's schema rejects a zero there.
func (s *search) isRejectedZero(e remainder.Entry) bool {
	isZero := isEmpty(e.Value) || (noise.IsZero(e.Value) && !s.isNamed(e.Path))
	return isZero && s.To.Shape.At(s.route.Path(e.Path)) != nil
}

// fieldsOf returns a candidate for each field of an object that has data.
func (s *search) fieldsOf(object candidate) (fields []candidate) {
	if object.shown != nil {
		return nil
	}
	for _, m := range s.form.At(object.path).Members() {
		if remainder.HoldsData(m.Value) {
			fields = append(fields, candidate{entry: object.entry, path: object.path.Child(jsontree.Key(m.Name)), intended: object.intended})
		}
	}
	return fields
}

// isNamed reports whether the converter may read or change the value at a path. Otherwise only the schema prunes it.
func (s *search) isNamed(path jsontree.Path) bool {
	return slices.ContainsFunc(s.kind.fields(), func(pattern jsontree.Path) bool { return overlapsPattern(path, pattern) })
}

func overlapsPattern(path, pattern jsontree.Path) bool {
	return path.HasPrefix(pattern[:min(len(pattern), len(path))])
}

// unexplained returns the parts of a value of which the converter does not say that they live on in another form.
func (s *search) unexplained(value candidate) (parts []candidate) {
	var remarks remarkIndex
	if s.isNamed(value.path) {
		remarks = s.remarks()
	}
	if remarks.covers(value.path, converter.Rewritten, converter.Overridden) {
		return nil
	}
	dropsInside := false
	for _, dropped := range s.kind.Version(s.From.Name).drops {
		value.intended = value.intended || value.path.HasPrefix(dropped.field)
		dropsInside = dropsInside || overlapsPattern(value.path, dropped.field)
	}
	value.intended = value.intended || remarks.covers(value.path, converter.Retired)
	if value.intended || (!dropsInside && !remarks.hasInside(value.path)) {
		return []candidate{value}
	}
	fields := s.fieldsOf(value)
	if fields == nil { // a list
		value.intended = len(s.lostIn(value)) == 0
		return []candidate{value}
	}
	for _, field := range fields {
		parts = append(parts, s.unexplained(field)...)
	}
	return parts
}

// lostIn lists what a candidate has lost, other than on purpose: itself or, of a list that came back, fields and items.
func (s *search) lostIn(value candidate) (paths []jsontree.Path) {
	for _, l := range loss.OfData(s.form.At(value.path), value.shown) {
		path := value.path.Child(l.Path...)
		isDropped := func(d drop) bool { return path.HasPrefix(d.field) }
		explained := slices.ContainsFunc(s.kind.Version(s.From.Name).drops, isDropped) ||
			s.remarks().covers(path, converter.Retired, converter.Rewritten, converter.Overridden)
		if l.Dropped() && !explained {
			paths = append(paths, path)
		}
	}
	return paths
}

// withoutEffect returns the candidates, or their fields, without which the converter gives the same result.
// Mostly that is all of them, which takes one trial.
func (s *search) withoutEffect(candidates []candidate) []candidate {
	switch {
	case len(candidates) == 0:
		return nil
	case s.areUnseen(candidates):
		return candidates
	case s.trials <= 0:
		return nil
	case jsontree.Equal(s.convert(s.without(candidates)), s.converted()):
		return candidates
	}
	var fields []string
	byField := map[string][]candidate{}
	for _, value := range candidates {
		field := s.From.Shape.Generalise(value.path).Pattern()
		if byField[field] == nil {
			fields = append(fields, field)
		}
		byField[field] = append(byField[field], value)
	}
	var found, inside []candidate
	switch half := len(candidates) / 2; {
	case len(fields) > 1:
		for _, field := range fields {
			found = append(found, s.withoutEffect(byField[field])...)
		}
		return found
	case half > 0 && len(candidates) <= s.alike:
		return slices.Concat(s.withoutEffect(candidates[:half]), s.withoutEffect(candidates[half:]))
	}
	for _, value := range candidates {
		inside = append(inside, s.fieldsOf(value)...)
	}
	return s.withoutEffect(inside)
}

// areUnseen reports whether the converter cannot have read some values. Go types are shown only their fields, but a rule's expression may read any.
func (s *search) areUnseen(values []candidate) bool {
	showsOnlyFields := s.kind.Rules() == nil && len(s.kind.fields()) > 0
	return showsOnlyFields && !slices.ContainsFunc(values, func(value candidate) bool { return s.isNamed(value.path) })
}

// without returns the object with only what came back of some values.
func (s *search) without(values []candidate) *jsontree.Value {
	var removed, reverted []remainder.Entry
	for _, value := range values {
		if value.shown == nil {
			removed = append(removed, remainder.Entry{Path: value.path})
		} else {
			reverted = append(reverted, remainder.Entry{Path: value.path, Value: value.shown})
		}
	}
	return remainder.Apply(remainder.Remove(s.form, removed), reverted)
}

// withoutPlace leaves out a value that has no effect only because another field fills its
// place. If it were recorded, it would take that place as soon as a client deleted the other field.
func (s *search) withoutPlace(value candidate) (parts []candidate) {
	own := s.form.At(value.path)
	value.intended = value.intended || remainder.IsDefault(s.From.Shape.At(value.path), own)
	if value.shown != nil || !s.isNamed(value.path) {
		return []candidate{value}
	}
	value.intended = value.intended || s.meansAbsent(value.path, own)
	places := s.placesAlone(value.path, own)
	hasOnlyZeros := len(own.Members()) > 0 && noise.IsZero(own) // each of which may mean its absence
	if len(places) == 0 && !hasOnlyZeros {
		return []candidate{value}
	}
	if fields := s.fieldsOf(value); fields != nil {
		for _, field := range fields {
			parts = append(parts, s.withoutPlace(field)...)
		}
		isSame := func(a, b candidate) bool { return slices.Equal(a.path, b.path) && a.intended == b.intended }
		if len(places) == 0 && slices.EqualFunc(parts, fields, isSame) { // no zero had a place, so the object is stranded as a whole
			return []candidate{value}
		}
		return parts
	}
	isFilled := func(place jsontree.Path) bool { return s.converted().At(inItemsOf(value.path, place)) != nil }
	if value.intended || slices.ContainsFunc(places, isFilled) {
		return nil
	}
	return []candidate{value}
}

// placesAlone returns where the converter puts a value that has no other field beside it. It asks once for all the items of a list.
func (s *search) placesAlone(path jsontree.Path, value *jsontree.Value) []jsontree.Path {
	key := path.Pattern()
	if !jsontree.Equal(value, s.form.At(path)) {
		key += " " + value.String()
	}
	places, known := s.places[key]
	if !known && s.trials > 0 {
		s.trials -= 2
		_, places = s.placesOf(s.form.Set(path, value), path)
		s.places[key] = places
	}
	return places
}

// meansAbsent reports whether a value is a zero that the converter spells by leaving the field out, as omitempty does.
func (s *search) meansAbsent(path jsontree.Path, value *jsontree.Value) bool {
	if !noise.IsZero(value) || value.Kind() == jsontree.Object {
		return false
	}
	places := s.placesAlone(path, noise.NonZero(value))
	return len(places) > 0 && !slices.ContainsFunc(places, func(place jsontree.Path) bool {
		node := s.To.Shape.At(place)
		return node != nil && node.HasDefault && !jsontree.Equal(node.Default, value)
	})
}

// inItemsOf takes the place of a value that was converted alone into the list items that the value was really in.
func inItemsOf(path, place jsontree.Path) jsontree.Path {
	indexes := slices.DeleteFunc(slices.Clone(path), jsontree.Step.IsKey)
	place = slices.Clone(place)
	for i, step := range place {
		if !step.IsKey() && len(indexes) > 0 {
			place[i], indexes = indexes[0], indexes[1:]
		}
	}
	return place
}

// parentsToMake counts the objects above a value that have no counterpart in the other version, so that no client can delete them there.
func (s *search) parentsToMake(path jsontree.Path) (count int) {
	for parent := path.Parent(); len(parent) > 1 && parent.Last().IsKey() && !s.hasCounterpart(parent); parent = parent.Parent() {
		count++
	}
	return count
}

func (s *search) hasCounterpart(object jsontree.Path) bool {
	has, known := s.counterparts[object.Pattern()]
	if !known {
		has = s.converted().At(s.route.Path(object)).Kind() == jsontree.Object || s.trials <= 0 ||
			!jsontree.Equal(s.convert(s.form.Set(object, jsontree.NewObject())), s.convert(s.form.Set(object, nil)))
		s.counterparts[object.Pattern()] = has
	}
	return has
}
