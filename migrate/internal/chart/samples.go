package chart

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// conflicts reports whether no values can meet both needs.
func (n need) conflicts(other need) bool {
	switch {
	case n.want == isServed || other.want == isServed:
		return false
	case slices.Equal(n.path, other.path):
		return n.want != other.want || !jsontree.Equal(n.literal, other.literal)
	case n.want == isEmpty:
		return other.path.HasPrefix(n.path)
	}
	return other.want == isEmpty && n.path.HasPrefix(other.path)
}

// meet returns values that meet a need.
func (r *reach) meet(values *jsontree.Value, n need) *jsontree.Value {
	return r.update(values, nil, n.path, func(v *jsontree.Value) *jsontree.Value {
		switch {
		case n.want == isEqual:
			return n.literal
		case n.want == isSet && !isTruthy(v):
			return r.sample(n.path, v)
		case n.want == isEmpty && isTruthy(v):
			return jsontree.NewNull() // which removes a default
		case n.want == isUnequal && jsontree.Equal(v, n.literal) && v.Kind() == jsontree.Bool:
			return jsontree.NewBool(!v.IsTrue())
		case n.want == isUnequal && jsontree.Equal(v, n.literal) && v.Kind() == jsontree.String:
			return jsontree.NewString("sample") // eq fails on a value of another type
		case n.want == isUnequal && jsontree.Equal(v, n.literal):
			return r.sample(n.path, v)
		}
		return v
	})
}

// update changes the values that a pattern matches below the one at a path, and makes the maps and items on the way.
func (r *reach) update(v *jsontree.Value, at, rest jsontree.Path, change func(*jsontree.Value) *jsontree.Value) *jsontree.Value {
	if len(rest) == 0 {
		return change(v)
	}
	step := rest[0]
	if step.IsKey() {
		if isTruthy(v) && v.Kind() != jsontree.Object {
			return v
		}
		return v.With(step.Name, r.update(v.Get(step.Name), at.Child(step), rest[1:], change))
	}
	if !isTruthy(v) {
		v = r.sample(at, v)
	}
	return v.Map(func(_ jsontree.Step, item *jsontree.Value) *jsontree.Value {
		return r.update(item, at.Child(step), rest[1:], change)
	})
}

// withParents gives an empty map to each absent value whose fields the template reads. Such a map is as false as nothing, and does not fail the render.
func (r *reach) withParents(values *jsontree.Value) *jsontree.Value {
	for _, path := range r.paths {
		for end := 1; end < len(path) && path[end-1].IsKey() && path[end].IsKey(); end++ {
			if values.At(path[:end]) == nil && values.At(path[:end-1]).Kind() == jsontree.Object {
				values = values.Set(path[:end], jsontree.NewObject())
			}
		}
	}
	return values
}

// sample returns a value that is set, in the form in which the template uses the one at a path. old is its default.
func (r *reach) sample(path jsontree.Path, old *jsontree.Value) *jsontree.Value {
	how := r.usages[path.Pattern()]
	if how&ranged != 0 {
		item := r.sample(path.Child(jsontree.Any()), nil)
		if old.Kind() == jsontree.Object || (how&rangedWithKeys != 0 && old.Kind() != jsontree.Array) {
			return jsontree.NewObject().With("sample", item)
		}
		return jsontree.NewArray(item)
	}
	var fields *jsontree.Value
	for _, below := range r.paths {
		if len(below) <= len(path) || !slices.Equal(below[:len(path)], path) || !below[len(path)].IsKey() {
			continue
		}
		switch child := below[:len(path)+1]; {
		case r.usages[child.Pattern()] == printed|defaulted: // the chart's own default is the better sample
			fields = fields.With("sample", jsontree.NewString("sample"))
		case fields.Get(child.Last().Name) == nil:
			fields = fields.With(child.Last().Name, r.sample(child, nil))
		}
	}
	switch name := strings.ToLower(path.Pattern()); {
	case fields != nil:
		return fields
	case old.Kind() == jsontree.Array:
		return jsontree.NewArray(jsontree.NewObject().With("name", jsontree.NewString("sample")))
	case old.Kind() == jsontree.Object, old == nil && how&serialised != 0:
		return jsontree.NewObject().With("sample", jsontree.NewString("sample"))
	case old.Kind() == jsontree.Bool, how == tested:
		return jsontree.NewBool(true)
	case old.Kind() == jsontree.Number, strings.HasSuffix(name, "port"):
		return jsontree.NewInt(2)
	case how&printedAsPath != 0, strings.HasSuffix(name, "path"), strings.HasSuffix(name, "paths[*]"):
		return jsontree.NewString("/sample")
	}
	return jsontree.NewString("sample")
}

// isTruthy is a template's test of a value.
func isTruthy(v *jsontree.Value) bool {
	switch v.Kind() {
	case jsontree.Bool:
		return v.IsTrue()
	case jsontree.Number:
		number, isWhole := v.Int()
		return !isWhole || number != 0
	default:
		return v.Text() != "" || len(v.Members())+len(v.Items()) > 0
	}
}
