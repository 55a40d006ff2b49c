package engine

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Say that v1 has spec.retries, with the default 3, and v2 does not. The API server gives every
// object that is written as v1 that field, so every one would be stored with an annotation.
//
// So the webhook does not save a default, and fills it in on the way back. It cannot leave that to the
// server, which defaults an object only in the version that it is written in or stored in, never after a
// conversion. An object that lacked the field then has it too, which to the server is the same.

// defaultsPolicy says what a round trip does with a default that the other version has no place for.
type defaultsPolicy int

const (
	// saveDefaults treats it as any value. That is for a manifest, whose author wrote it.
	saveDefaults defaultsPolicy = iota
	// implyDefaults leaves it out of the remainder, and fills it in.
	implyDefaults
)

// isImplied reports whether a field of the version that d leads to, which has a default, is one to fill in: the
// version that d comes from has a place for its parent but not for it. If a third version has the field with
// another default or none, it is saved as any other, since the value would else depend on an object's route.
func (d direction) isImplied(path jsontree.Path) bool {
	in := func(version converter.Version, path jsontree.Path) *shape.Node {
		return version.Shape.At(d.between(d.To, version).moves().Path(path))
	}
	if in(d.From, path) != nil || in(d.From, path.Parent()) == nil {
		return false
	}
	return !slices.ContainsFunc(d.kind.Convertible, func(name string) bool {
		third, err := d.kind.load(name)
		return err == nil && in(third, path) != nil && !jsontree.Equal(in(third, path).WithDefaults(nil), d.To.Shape.At(path).WithDefaults(nil))
	})
}

// fillDefaults returns a converted object with the defaults that its old version neither has a place for nor shows in another way.
func (d direction) fillDefaults(out *jsontree.Value) *jsontree.Value {
	if d.defaults != implyDefaults {
		return out
	}
	missing := slices.DeleteFunc(d.To.Shape.MissingDefaults(out), func(path jsontree.Path) bool { return !d.isImplied(path) })
	if len(missing) == 0 {
		return out
	}
	fill := func(v *jsontree.Value, paths []jsontree.Path) *jsontree.Value {
		for _, path := range paths {
			v = v.Set(path, d.To.Shape.At(path).WithDefaults(nil))
		}
		return v
	}
	if filled := fill(out, missing); d.looksTheSame(filled, out) {
		return filled
	}
	// Field by field, but each in all the items of a list at once, so that the schema bounds the trials.
	for len(missing) > 0 {
		pattern := missing[0].WithItems(jsontree.Any())
		isOther := func(path jsontree.Path) bool { return !path.HasPrefix(pattern) }
		if filled := fill(out, slices.DeleteFunc(slices.Clone(missing), isOther)); d.looksTheSame(filled, out) {
			out = filled
		}
		missing = slices.DeleteFunc(missing, func(path jsontree.Path) bool { return !isOther(path) })
	}
	return out
}

// looksTheSame reports whether two objects in the version that d leads to are one in the version that it comes from.
func (d direction) looksTheSame(a, b *jsontree.Value) bool {
	x, err := d.reverse().lossy(a)
	if err != nil {
		return false
	}
	y, err := d.reverse().lossy(b)
	return err == nil && jsontree.Equal(kube.Body(x), kube.Body(y))
}

// entriesFor returns those that turn lossy, the result of d, into form, less the ones that [direction.fillDefaults] makes needless.
func (d direction) entriesFor(lossy, form *jsontree.Value) []remainder.Entry {
	entries := remainder.Diff(lossy, form, d.To.Shape)
	if d.defaults != implyDefaults {
		return entries
	}
	without := form
	quiet := slices.DeleteFunc(slices.Clone(entries), func(e remainder.Entry) bool {
		node := d.To.Shape.At(e.Path)
		isDefault := node != nil && node.HasDefault && jsontree.Equal(e.Value, node.WithDefaults(nil))
		if !isDefault || lossy.At(e.Path) != nil || !d.isImplied(e.Path) {
			return false
		}
		without = without.Set(e.Path, nil)
		return true
	})
	if without == form || !d.looksTheSame(without, form) {
		return entries
	}
	return quiet
}
