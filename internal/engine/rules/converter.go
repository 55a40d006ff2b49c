package rules

import (
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Converter is a [Set] as a [converter.Converter].
type Converter struct{ *Set }

// Versions implements [converter.Converter].
func (c Converter) Versions() []string { return slices.Collect(maps.Keys(c.Set.Versions)) }

// Convert implements [converter.Converter].
func (c Converter) Convert(obj *jsontree.Value, request converter.Request) (*jsontree.Value, error) {
	return c.Set.Convert(obj, request.From.Name, request.To.Name), nil
}

// Moves implements [converter.Converter].
func (c Converter) Moves(version string) move.Route { return c.Set.Versions[version].Moves }

// Fields implements [converter.Converter].
func (c Converter) Fields() (fields []jsontree.Path) {
	for _, text := range c.Set.Fields() {
		path, _ := jsontree.ParsePattern(text)
		fields = append(fields, path)
	}
	return fields
}

// Relabels implements [converter.Converter].
func (Converter) Relabels() bool { return false }

// Rules implements [converter.Converter].
func (c Converter) Rules() converter.Rules { return c }

// Types implements [converter.Converter].
func (Converter) Types() converter.Types { return nil }

// Remote implements [converter.Converter].
func (Converter) Remote() converter.Remote { return nil }

// ForPatches implements [converter.Rules].
func (c Converter) ForPatches() converter.Converter { return Converter{c.Set.ForPatches()} }

// Without implements [converter.Rules].
func (c Converter) Without(unwanted func(converter.Dependency) bool) converter.Converter {
	return Converter{c.Set.Without(unwanted)}
}

// Hub returns the version that every other one's rules lead to.
func (c Converter) Hub() string { return c.Set.Hub }
