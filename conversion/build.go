package conversion

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/gotypes"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// build checks that the declaration is complete, and returns the engine's form of it.
func (d Kind) build() (k *engine.Kind, err error) {
	if d.CRD != nil || d.Rules == nil {
		definition, err := crd.Parse(d.CRD)
		if err != nil {
			return nil, err
		}
		k = engine.NewBuiltInKind(definition)
	}
	switch {
	case d.Rules != nil:
		if k, err = d.useRules(k); err != nil {
			return nil, err
		}
	case d.Kindless != nil:
		err = d.useKindless(k)
	default:
		err = d.useTypes(k)
	}
	for i, check := range d.Checks {
		if err == nil && d.Converter != nil && check.run.OnHub != nil {
			err = fmt.Errorf("check %d needs a hub, which a Converter does not expose; use NewJSONCheck", i)
		}
		if err == nil && (check.isHub == nil || !check.isHub(d.Hub)) {
			err = fmt.Errorf("check %d is neither a NewJSONCheck nor a NewCheck of a function on %T", i, d.Hub)
		}
		k.Checks = append(k.Checks, check.run)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.GroupKind, err)
	}
	return k, nil
}

// useRules takes nil for a kind with no CRD.
func (d Kind) useRules(k *engine.Kind) (*engine.Kind, error) {
	sets, err := rules.Parse("Rules", d.Rules)
	hasTypes := d.Hub != nil || d.Converter != nil || d.Versions != nil
	switch {
	case err != nil:
		return nil, err
	case len(sets) != 1 || hasTypes || d.Kindless != nil:
		return nil, errors.New("a Kind with Rules must have the rules of exactly one kind, and no other converter")
	case k == nil:
		k = engine.NewKind(sets[0].GroupKind)
	case k.GroupKind != sets[0].GroupKind:
		return nil, fmt.Errorf("the CRD is for %s, and the Rules for %s", k.GroupKind, sets[0].GroupKind)
	}
	k.UseConverter(rules.Converter{Set: sets[0]})
	return k, nil
}

func (d Kind) useKindless(k *engine.Kind) error {
	if d.Kindless.Version == nil || d.Kindless.Convert == nil {
		return errors.New("both functions of Kindless are needed")
	}
	convert := d.Kindless.Convert
	k.Recognise = d.Kindless.Version
	k.UseConverter(converter.Func(k.VersionNames(), func(obj *jsontree.Value, request converter.Request) (*jsontree.Value, error) {
		out, err := convert(obj.Append(nil), request.To.Name)
		if err != nil {
			return nil, err
		}
		return jsontree.Parse(out)
	}))
	return nil
}

func (d Kind) useTypes(k *engine.Kind) (err error) {
	fields := make([]jsontree.Path, len(d.Fields))
	for i, text := range d.Fields {
		if fields[i], err = jsontree.ParsePattern(text); err != nil {
			return err
		}
	}
	types := map[string]gotypes.Version{}
	for _, declared := range d.Versions {
		v := k.Version(declared.Name)
		switch _, isKnown := types[declared.Name]; {
		case v == nil:
			return fmt.Errorf("the CRD has no version %q; add it there, or remove its Go type", declared.Name)
		case isKnown:
			return fmt.Errorf("version %s is declared twice", v.Name)
		}
		if types[v.Name], err = d.buildVersion(declared, k.WithVersion(v.Name)); err != nil {
			return fmt.Errorf("version %s: %w", v.Name, err)
		}
		v.Added = declared.Added
	}
	for _, v := range k.Versions {
		if _, isKnown := types[v.Name]; !isKnown {
			return fmt.Errorf("version %s is in the CRD but has no Go type; add it to Versions", v.Name)
		}
	}
	if err := d.verifyTypes(k, types); err != nil {
		return err
	}
	switch {
	case d.Converter != nil:
		k.UseConverter(gotypes.NewWithConverter(d.Converter, types, fields))
	case d.Hub != nil:
		k.UseConverter(gotypes.New(d.Hub, types, fields))
	case len(k.Versions) > 1:
		k.UseConverter(converter.Relabel(k.VersionNames()))
	}
	return d.declareDrops(k)
}

func (d Kind) declareDrops(k *engine.Kind) error {
	for _, declared := range d.Versions {
		for _, field := range slices.Sorted(maps.Keys(declared.Dropped)) {
			if err := k.Version(declared.Name).Drop(field, declared.Dropped[field]); err != nil {
				return fmt.Errorf("version %s: %w", declared.Name, err)
			}
		}
	}
	return nil
}

// verifyTypes rejects a type of another kind or version, which would convert nothing, or panic at the first request.
func (d Kind) verifyTypes(k *engine.Kind, types map[string]gotypes.Version) error {
	for _, declared := range d.Versions {
		if declared.Type == nil {
			continue
		}
		var err error
		home := path.Base(gotypes.PackageOf(declared.Type))
		if other, isVersion := types[home]; isVersion && !sameType(other.Type, declared.Type) {
			err = fmt.Errorf("%T is the type of %s", declared.Type, home)
		} else if spoke, isSpoke := declared.Type.(conversion.Convertible); isSpoke && d.Converter == nil {
			err = gotypes.VerifyHub(spoke, d.Hub)
		}
		if err = cmp.Or(gotypes.VerifyKind(declared.Type, k.Kind, k.Version(declared.Name).Shape), err); err != nil {
			return fmt.Errorf("version %s: %w", declared.Name, err)
		}
	}
	return nil
}

func sameType(a, b runtime.Object) bool { return reflect.TypeOf(a) == reflect.TypeOf(b) }

func (d Kind) buildVersion(declared Version, gvk schema.GroupVersionKind) (v gotypes.Version, err error) {
	v.Type = declared.Type
	_, isHub := v.Type.(conversion.Hub)
	switch _, isSpoke := v.Type.(conversion.Convertible); {
	case d.Converter != nil && v.Type == nil:
		return v, errors.New("it has no Type, which the Converter needs")
	case d.Converter != nil: // which tells the types apart by their apiVersion
		v.Type = v.Type.DeepCopyObject()
		v.Type.GetObjectKind().SetGroupVersionKind(gvk)
	case d.Hub == nil && (isSpoke || isHub):
		return v, fmt.Errorf("no Hub is given, and %T needs one; give the type that the others convert through, or add it to the scheme", v.Type)
	case d.Hub != nil && !isSpoke && !sameType(v.Type, d.Hub):
		return v, fmt.Errorf("%T is not the hub, so it needs ConvertTo and ConvertFrom", v.Type)
	case d.Hub == nil && len(declared.Moves) > 0:
		return v, errors.New("it has Moves, which need a Hub")
	}
	for _, m := range declared.Moves {
		if v.Moves, err = v.Moves.Add(m.Field, m.HubField); err != nil {
			return v, err
		}
	}
	return v, nil
}
