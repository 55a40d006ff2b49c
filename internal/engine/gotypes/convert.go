// Package gotypes runs controller-runtime's Hub and Convertible types, or its converters, as a
// patch: only the difference that they make reaches the user's object.
//
// So what Go types add or leave out cancels out, and fields that are newer than the types pass through.
package gotypes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/memo"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Converter is the [converter.Converter] of one kind's Go types. Exactly one of hub and objects is set.
//
// The types are shown only the declared fields, if there are any, and cannot change any other field.
type Converter struct {
	converter.Plain
	hub      conversion.Hub
	objects  ObjectConverter
	versions map[string]Version
	fields   []jsontree.Path
	mask     *mask
	routes   map[[2]string]move.Route
	memo     memo.Memo[patch]
}

// ObjectConverter converts between any two of a kind's Go types, as a converter does that is given to controller-runtime's WithConverter.
type ObjectConverter interface {
	ConvertObject(ctx context.Context, src, dst runtime.Object) error
}

// Version is the Go type of one version.
type Version struct {
	Type  runtime.Object // an empty Convertible, or the hub
	Moves move.Set       // to the hub
}

// patch is what the Go types did to an object.
type patch struct {
	// base and out are their input and their output, both as the types write them.
	base, out *jsontree.Value
	// alignment puts the input's list items where the output has them. base has been through it.
	alignment *jsontree.Alignment
}

// New returns a converter that sees only the given fields, or, given none, whole objects.
func New(hub conversion.Hub, versions map[string]Version, fields []jsontree.Path) *Converter {
	c := &Converter{hub: hub, versions: versions, fields: fields, mask: newMask(fields), routes: map[[2]string]move.Route{}}
	for from := range versions {
		for to := range versions {
			c.routes[[2]string{from, to}] = converter.Route(c, from, to)
		}
	}
	return c
}

// NewWithConverter is [New] for types that have no conversion methods. Each version's Type must have its group, version and kind set.
func NewWithConverter(objects ObjectConverter, versions map[string]Version, fields []jsontree.Path) *Converter {
	c := New(nil, versions, fields)
	c.objects = objects
	return c
}

// Versions implements [converter.Converter].
func (c *Converter) Versions() []string { return slices.Collect(maps.Keys(c.versions)) }

// Types implements [converter.Converter].
func (c *Converter) Types() converter.Types { return c }

// Type implements [converter.Types].
func (c *Converter) Type(version string) runtime.Object { return c.versions[version].Type }

// Moves implements [converter.Converter].
func (c *Converter) Moves(version string) move.Route { return move.Route{c.versions[version].Moves} }

// Fields implements [converter.Converter]. Types that were given no fields see whole
// objects, and may change any field without a trace in the schemas, as from seconds to milliseconds.
func (c *Converter) Fields() []jsontree.Path {
	fields := c.Declared()
	if c.mask != nil {
		return fields
	}
	top := map[string]reflect.Type{}
	for _, v := range c.versions {
		maps.Copy(top, jsonFields(reflect.TypeOf(v.Type)))
	}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		if !kube.IsResourceField(name) {
			fields = append(fields, jsontree.Keys(name))
		}
	}
	return fields
}

// Declared implements [converter.Types].
func (c *Converter) Declared() []jsontree.Path {
	fields := slices.Clone(c.fields)
	for _, name := range slices.Sorted(maps.Keys(c.versions)) {
		fields = append(fields, c.versions[name].Moves.Fields()...)
	}
	return fields
}

// Convert implements [converter.Converter]. Of metadata, only labels and annotations can change.
func (c *Converter) Convert(obj *jsontree.Value, request converter.Request) (_ *jsontree.Value, err error) {
	defer recoverAs(&err)
	call := call{
		Converter: c,
		ctx:       cmp.Or(request.Context, context.Background()),
		from:      c.versions[request.From.Name].Type,
		to:        c.versions[request.To.Name].Type,
		route:     c.routes[[2]string{request.From.Name, request.To.Name}],
	}
	shown := c.mask.project(obj)
	var p patch
	if request.Caching == converter.Uncached || c.mask == nil {
		p, err = call.patch(shown)
	} else {
		key := shown.Append(append(make([]byte, 0, 256), request.From.Name+" "+request.To.Name...))
		p, err = c.memo.Get(key, func() (patch, error) { return call.patch(shown) })
	}
	if err != nil {
		return nil, err
	}
	src := p.alignment.Apply(call.route.Apply(obj))
	filter := noiseFilter{target: call.to}
	filtered := jsontree.Rebase(src, p.base, filter.filter(noise.Place{Input: src, Output: p.out, From: request.From.Shape, To: request.To.Shape}, p.base))
	result := noise.Result{Input: obj, Typed: p.out, Filtered: filtered}
	if c.mask != nil {
		result.Omits = func(path jsontree.Path, zero *jsontree.Value) bool {
			return c.mask.covers(path) || filter.isOmitted(path, jsontree.NewObject(), zero)
		}
	}
	return result.KeepValid(request), nil
}

// call is one direction between two Go types.
type call struct {
	*Converter
	ctx      context.Context
	from, to runtime.Object
	route    move.Route
}

func (c call) patch(shown *jsontree.Value) (patch, error) {
	base, out, err := c.run(shown)
	if err != nil {
		return patch{}, err
	}
	alignment := jsontree.Align(base, out, func(at jsontree.Path, before, after *jsontree.Value) []int {
		return c.traceItems(base, at, before, after)
	})
	base = alignment.Apply(base)
	return patch{base: base, out: c.mask.keepAncestors(base, out), alignment: alignment}, nil
}

// run returns the declared fields of the converter's input, after the moves, and of its output.
func (c call) run(shown *jsontree.Value) (base, out *jsontree.Value, err error) {
	typed, err := decodeLeniently(c.from, shown)
	if err != nil {
		return nil, nil, err
	}
	// Encoded before the converter runs, since that may write to its input.
	if base, err = encode(typed); err != nil {
		return nil, nil, err
	}
	if typed, err = c.convertTyped(typed); err != nil {
		return nil, nil, err
	}
	out, err = encode(typed)
	return c.mask.project(c.route.Apply(base)), c.mask.project(out), err
}

func (c call) convertTyped(typed runtime.Object) (runtime.Object, error) {
	if c.objects != nil {
		typed.GetObjectKind().SetGroupVersionKind(c.from.GetObjectKind().GroupVersionKind())
		out := c.to.DeepCopyObject()
		return out, c.objects.ConvertObject(c.ctx, typed, out)
	}
	hub, err := c.toHub(typed)
	if _, isSpoke := c.to.(conversion.Convertible); err != nil || !isSpoke {
		return hub, err
	}
	spoke := c.to.DeepCopyObject().(conversion.Convertible)
	if err := spoke.ConvertFrom(hub); err != nil {
		return nil, fmt.Errorf("%T.ConvertFrom: %w", spoke, err)
	}
	return spoke, nil
}

// ToHub returns the whole of an object as the hub type, less what the types
// cannot decode. It returns nil for a version that has no Go type.
func (c *Converter) ToHub(obj *jsontree.Value, version string) (_ conversion.Hub, err error) {
	defer recoverAs(&err)
	if c.hub == nil || c.versions[version].Type == nil {
		return nil, nil
	}
	typed, err := decodeLeniently(c.versions[version].Type, obj)
	if err != nil {
		return nil, err
	}
	return c.toHub(typed)
}

func (c *Converter) toHub(typed runtime.Object) (conversion.Hub, error) {
	spoke, ok := typed.(conversion.Convertible)
	if !ok {
		return typed.(conversion.Hub), nil
	}
	hub := c.hub.DeepCopyObject().(conversion.Hub)
	if err := spoke.ConvertTo(hub); err != nil {
		return nil, fmt.Errorf("%T.ConvertTo: %w", spoke, err)
	}
	return hub, nil
}
