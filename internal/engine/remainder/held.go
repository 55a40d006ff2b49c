package remainder

import (
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Hold carries values that a version's schema cannot hold. A forbidden null
// counts as absent, so there is nothing of it to carry.
func (r Remainder) Hold(version string, misfits []shape.Misfit) {
	for _, m := range misfits {
		if m.Value.Kind() == jsontree.Null {
			continue
		}
		r.hold(version, Entry{Path: m.Path, Value: m.Value})
	}
}

func (r Remainder) hold(version string, e Entry) {
	e.address = addressOf(e.Path)
	r.Held[version] = append(r.Held[version], e)
}

// addressOf spells a path with an index for each list item.
func addressOf(path jsontree.Path) []*jsontree.Value {
	address := make([]*jsontree.Value, len(path))
	for i, step := range path {
		address[i] = jsontree.NewInt(step.Index)
		if step.IsKey() {
			address[i] = jsontree.NewString(step.Name)
		}
	}
	return address
}

// Release forgets the held values whose field someone has since set in obj.
func (r Remainder) Release(version string, obj *jsontree.Value) {
	r.Held[version] = slices.DeleteFunc(r.Held[version], func(e Entry) bool { return obj.At(e.Where()) != nil })
}

// Where returns the path that an entry was taken from, with [*] for a selector.
func (e Entry) Where() jsontree.Path {
	path := make(jsontree.Path, len(e.address))
	for i, step := range e.address {
		path[i] = jsontree.Key(step.Text())
		if index, ok := step.Int(); ok && index >= 0 {
			path[i] = jsontree.Index(int(index))
		} else if step.Kind() != jsontree.String {
			path[i] = jsontree.Any()
		}
	}
	return path
}
