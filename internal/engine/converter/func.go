package converter

import (
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Plain has the defaults of a [Converter]'s optional methods: no moves, no hub version, and nothing to explain.
type Plain struct{}

// Moves implements [Converter].
func (Plain) Moves(string) move.Route { return nil }

// Hub implements [Converter].
func (Plain) Hub() string { return "" }

// Relabels implements [Converter].
func (Plain) Relabels() bool { return false }

// Rules implements [Converter].
func (Plain) Rules() Rules { return nil }

// Types implements [Converter].
func (Plain) Types() Types { return nil }

// Remote implements [Converter].
func (Plain) Remote() Remote { return nil }

// Explain implements [Converter].
func (Plain) Explain(*jsontree.Value, string, string) []Remark { return nil }

// Func returns a [Converter] of one function, which declares no fields and no moves.
func Func(versions []string, convert func(*jsontree.Value, Request) (*jsontree.Value, error)) Converter {
	return function{versions: versions, convert: convert}
}

type function struct {
	Plain
	versions []string
	convert  func(*jsontree.Value, Request) (*jsontree.Value, error)
}

func (f function) Versions() []string    { return f.versions }
func (function) Fields() []jsontree.Path { return nil }

func (f function) Convert(obj *jsontree.Value, request Request) (*jsontree.Value, error) {
	return f.convert(obj, request)
}

// Relabel returns a [Converter] that changes nothing, as the API server does under the conversion strategy None.
func Relabel(versions []string) Converter {
	return relabel{function{versions: versions, convert: func(obj *jsontree.Value, _ Request) (*jsontree.Value, error) { return obj, nil }}}
}

type relabel struct{ function }

func (relabel) Relabels() bool { return true }
