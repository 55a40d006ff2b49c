package engine

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// direction is the way from one version of a kind to another, with both schemas loaded.
// It is passed by value, so a method that returns another direction leaves this one unchanged.
type direction struct {
	converter.Request
	kind     *Kind
	defaults defaultsPolicy
	// discardsRemainder is set by a caller that will write no annotation. It spares the search for stranded values.
	discardsRemainder bool
	// origin is the input of the round trip that this direction is part of, if any.
	origin fittedObject
}

// fittedObject is an object that is known to fit a schema. A conversion back to that schema gives mostly the same parts.
type fittedObject struct {
	shape  *shape.Node
	object *jsontree.Value
}

func (k *Kind) direction(from, to string) (d direction, err error) {
	d.kind = k
	d.defaults = saveDefaults
	if d.From, err = k.load(from); err != nil {
		return d, err
	}
	d.To, err = k.load(to)
	return d, err
}

// webhookDirection is [Kind.direction] as the webhook takes it.
func (k *Kind) webhookDirection(from, to string) (direction, error) {
	d, err := k.direction(from, to)
	d.defaults = implyDefaults
	return d, err
}

func (k *Kind) load(name string) (converter.Version, error) {
	v, err := k.ConvertibleVersion(name)
	if err != nil {
		return converter.Version{}, err
	}
	if k.Schemaless {
		return converter.Version{Name: name, Shape: shape.Anything()}, nil
	}
	node, err := v.Shape()
	return converter.Version{Name: name, Shape: node, Schema: v.Schema}, err
}

func (d direction) between(from, to converter.Version) direction {
	d.From = from
	d.To = to
	return d
}

func (d direction) reverse() direction { return d.between(d.To, d.From) }

func (d direction) moves() move.Route {
	return converter.Route(d.kind.Converter, d.From.Name, d.To.Name)
}

// lossy converts an object that fits its schema into one that fits the target's, losing whatever that has no place for.
func (d direction) lossy(obj *jsontree.Value) (*jsontree.Value, error) {
	out, err := d.kind.Converter.Convert(obj, d.Request)
	if err != nil {
		return nil, fmt.Errorf("from %s to %s: %w", d.From.Name, d.To.Name, err)
	}
	var fitted *jsontree.Value
	if d.origin.shape == d.To.Shape {
		fitted = d.origin.object
	}
	out, _ = d.To.Shape.Refit(out.With("apiVersion", d.kind.Version(d.To.Name).apiVersion), fitted)
	return out, nil
}

// placesOf converts one field of obj on its own, and returns the result and the leaves that the field set in it.
func (d direction) placesOf(obj *jsontree.Value, path jsontree.Path) (*jsontree.Value, []jsontree.Path) {
	only := isolate(obj, path).With("apiVersion", d.kind.Version(d.From.Name).apiVersion).With("kind", obj.Get("kind"))
	only, _ = d.From.Shape.Fit(only)
	alone, err := d.lossy(only)
	if err != nil {
		return nil, nil
	}
	empty, err := d.lossy(only.Set(path.WithItems(jsontree.Index(0)), nil))
	if err != nil {
		return nil, nil
	}
	return alone, leavesNotIn(alone, empty)
}

// leavesNotIn lists the values of v, other than objects that have fields, in which it differs from other.
func leavesNotIn(v, other *jsontree.Value) []jsontree.Path {
	return slices.DeleteFunc(jsontree.Differences(v, other), func(path jsontree.Path) bool {
		return v.At(path) == nil || len(v.At(path).Members()) > 0
	})
}

// isolate returns v with nothing but the value at the path, so each list on the way has one item.
func isolate(v *jsontree.Value, path jsontree.Path) *jsontree.Value {
	if len(path) == 0 {
		return v
	}
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if step != path[0] {
			return nil
		}
		return isolate(child, path[1:])
	})
}
