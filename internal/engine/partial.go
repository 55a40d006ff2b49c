package engine

import (
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// ConvertPartial converts the fields that a partial object has, such as a merge patch. It sets no default,
// requires nothing, and does not validate. The result is nil if a finding prevented it.
func (k *Kind) ConvertPartial(obj *jsontree.Value, to string, policy LossPolicy) (*jsontree.Value, []kube.Finding) {
	k = k.withRules(converter.Rules.ForPatches)
	d, err := k.direction(k.VersionOf(obj), to)
	if err != nil {
		return nil, []kube.Finding{Failure(err, "")}
	}
	d.discardsRemainder = true
	m := &manifest{policy: policy}
	if m.roundTrip, err = d.roundTrip(obj); err == nil {
		err = m.reportLosses()
	}
	if err != nil {
		return nil, []kube.Finding{Failure(err, "")}
	}
	out, _ := m.keepMisfits()
	if kube.HasError(m.findings) {
		return nil, m.findings
	}
	return out, m.findings
}

// Without returns the kind without each rule that has an unwanted dependency. A converter that is not made of rules stays as it is.
func (k *Kind) Without(unwanted func(converter.Dependency) bool) *Kind {
	return k.withRules(func(rules converter.Rules) converter.Converter { return rules.Without(unwanted) })
}

// IsRequirement reports whether all that a dependency does is to ask for a field, which a patch may yet supply.
func IsRequirement(t converter.Dependency) bool { return t.Action == converter.Requires }

func (k *Kind) withRules(change func(converter.Rules) converter.Converter) *Kind {
	if rules := k.Rules(); rules != nil {
		k = k.Clone()
		k.Converter = change(rules)
	}
	return k
}

// Dependencies lists the fields, outside status, that the conversion between two versions depends on. With none, only apiVersion changes.
func (k *Kind) Dependencies(from, to string) (dependencies []converter.Dependency) {
	d, err := k.direction(from, to)
	if err != nil {
		return []converter.Dependency{{}} // the whole object
	}
	if rules := k.Rules(); rules != nil {
		dependencies = rules.Dependencies(from, to)
	} else {
		for _, field := range k.Converter.Fields() {
			t := converter.Dependency{Field: field}
			if !slices.Equal(d.moves().Path(field), field) {
				t.Action = converter.Moves
			}
			dependencies = append(dependencies, t)
		}
	}
	if !k.Schemaless {
		dependencies = append(dependencies, d.differences(nil, d.From.Shape)...)
	}
	return slices.DeleteFunc(dependencies, func(t converter.Dependency) bool { return t.Field.HasPrefix(jsontree.Keys("status")) })
}

// differences lists the fields at and below a pattern that the new schema lacks, or gives another type or default.
func (d direction) differences(at jsontree.Path, old *shape.Node) (dependencies []converter.Dependency) {
	if old == nil || (len(at) == 1 && kube.IsResourceField(at[0].Name)) {
		return nil
	}
	now := d.To.Shape
	for _, step := range d.moves().Path(at) {
		switch {
		case now == nil:
		case step.IsKey():
			now = now.At(jsontree.Path{step})
		case now.Items != nil:
			now = now.Items
		default:
			now = now.Values
		}
	}
	if now == nil || now.Type != old.Type {
		return []converter.Dependency{{Field: at}}
	}
	if old.HasDefault && !jsontree.Equal(old.Default, now.Default) {
		dependencies = append(dependencies, converter.Dependency{Field: at, Action: converter.Defaults})
	}
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		dependencies = append(dependencies, d.differences(at.Child(jsontree.Key(name)), old.Properties[name])...)
	}
	return slices.Concat(dependencies, d.differences(at.Child(jsontree.Any()), old.Items), d.differences(at.Child(jsontree.Any()), old.Values))
}

// MovedPath returns where the conversion between two versions takes a field that only changes its place.
func (k *Kind) MovedPath(path jsontree.Path, from, to string) jsontree.Path {
	if !slices.Contains(k.Convertible, from) || !slices.Contains(k.Convertible, to) {
		return path
	}
	return converter.Route(k.Converter, from, to).Path(path)
}
