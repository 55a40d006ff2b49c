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

// Hub returns the version that every other one's rules lead to.
func (c Converter) Hub() string { return c.Set.Hub }
