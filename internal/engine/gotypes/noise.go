package gotypes

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// noiseFilter undoes what omitempty, or the want of it, in the target's Go type
// did to the zero values in a converter's result. Noise that both types make
// needs no filter: it is no difference.
type noiseFilter struct {
	target runtime.Object
}

// filter returns the output with base's value, often none, in place of each piece of noise.
// base is the input as its own Go type writes it. The lists of all three are aligned.
func (f *noiseFilter) filter(p noise.Place, base *jsontree.Value) *jsontree.Value {
	if jsontree.Equal(base, p.Output) {
		return p.Output
	}
	out := p.Output.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		was := base.Child(step)
		if jsontree.Equal(was, value) {
			return value
		}
		c := p.Child(step)
		wasWritten := c.Input != nil && was != nil
		isAdded := step.IsKey() && !wasWritten
		if isAdded && !p.NeedsZero(step, noise.MayBePartial) && f.isNoise(c.Path, p.Output) {
			return was
		}
		return f.filter(c, was)
	})
	if out.Kind() != jsontree.Object {
		return out
	}
	for _, m := range base.Members() {
		if out.Get(m.Name) != nil {
			continue
		}
		if c := p.Child(jsontree.Key(m.Name)); c.Input != nil && c.To != nil && f.isOmitted(c.Path, out, m.Value) {
			out = out.With(m.Name, m.Value)
		}
	}
	return out
}

// isNoise reports whether the target type writes a field of parent when it is not given it.
func (f *noiseFilter) isNoise(path jsontree.Path, parent *jsontree.Value) bool {
	name := path.Last().Name
	if !noise.IsZero(parent.Get(name)) {
		return false
	}
	back, ok := f.echo(path.Parent(), parent.With(name, nil))
	return ok && jsontree.Equal(back.Get(name), parent.Get(name))
}

// isOmitted reports whether the target type leaves a field of parent out when it is given this value.
func (f *noiseFilter) isOmitted(path jsontree.Path, parent, value *jsontree.Value) bool {
	if !noise.IsZero(value) {
		return false
	}
	back, ok := f.echo(path.Parent(), parent.With(path.Last().Name, value))
	return ok && back.Child(path.Last()) == nil
}

// echo decodes and encodes an object that has only the value, and returns what is then in its place.
func (f *noiseFilter) echo(path jsontree.Path, v *jsontree.Value) (_ *jsontree.Value, ok bool) {
	path = path.WithItems(jsontree.Index(0))
	for _, step := range slices.Backward(path) {
		if step.IsKey() {
			v = jsontree.NewObject().With(step.Name, v)
		} else {
			v = jsontree.NewArray(v)
		}
	}
	typed, err := decode(f.target, v)
	if err == nil {
		v, err = encode(typed)
	}
	return v.At(path), err == nil
}
