package converter

import (
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Plain can be embedded in a [Converter] that declares no moves, has no hub version, and has nothing to explain.
type Plain struct{}

// Moves implements [Converter].
func (Plain) Moves(string) move.Route { return nil }

// Hub implements [Converter].
func (Plain) Hub() string { return "" }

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

// IsRelabel reports whether [Relabel] made a converter.
func IsRelabel(c Converter) bool {
	_, ok := c.(relabel)
	return ok
}
