package remainder

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// location says whether a stranded value still has a place in its object.
type location int

const (
	located location = iota
	// parentGone says that a client has deleted the object or the item that the value was in.
	parentGone
	// itemInDoubt says that the value was in an item with no name, and that no item has that content now. It was edited or deleted.
	itemInDoubt
)

// locator finds the places of stranded values in one object.
type locator struct {
	Conversion
	form  *jsontree.Value
	lists finder
	// singletons says, by a list's pattern, whether the other version can hold only one of its items.
	singletons map[string]bool
}

func (e Entry) addressOfPart(part Part) []*jsontree.Value {
	return slices.Concat(e.address, addressOf(part.Field))
}

// locate returns a part's path in the form. Selectors describe the converter's output, so list items are found there.
func (l locator) locate(e Entry, part Part) (jsontree.Path, location) {
	var path jsontree.Path
	inItem := 0 // the length of the path to the last list item
	for _, stored := range e.addressOfPart(part) {
		if stored.Kind() == jsontree.String {
			path = append(path, jsontree.Key(stored.Text()))
			continue
		}
		list := l.Output.At(path)
		step, found := l.lists.item(list, l.Shape.At(path), stored)
		switch {
		case found:
		case len(list.Items()) == 1 && l.isSingleton(path):
			step = jsontree.Index(0)
		case len(list.Items()) > 0 && stored.Get("hash") != nil:
			return nil, itemInDoubt
		default:
			return nil, parentGone
		}
		path = append(path, step)
		inItem = len(path)
	}
	if len(path) == inItem || e.Value.At(part.Field) == nil { // the record is made up
		return nil, parentGone
	}
	parents := min(max(part.Parents, 0), len(path)-1-inItem)
	if l.form.At(path[:len(path)-1-parents]).Kind() != jsontree.Object {
		return nil, parentGone
	}
	return path, located
}

// isSingleton reports whether a second, different item in a list of one would not show in the input's version.
func (l locator) isSingleton(list jsontree.Path) bool {
	is, known := l.singletons[list.Pattern()]
	if known || len(l.singletons) > maxTrials/2 {
		return is
	}
	item := l.Output.At(list).Items()[0]
	other := item.Map(func(_ jsontree.Step, field *jsontree.Value) *jsontree.Value {
		if field.Kind() == jsontree.String { // which may be the item's key in a map
			return jsontree.NewString(field.Text() + "2")
		}
		return field
	})
	one, errOne := l.Backward(l.Output)
	two, errTwo := l.Backward(l.Output.Set(list, jsontree.NewArray(item, other)))
	is = errOne == nil && errTwo == nil && jsontree.Equal(one, two)
	l.singletons[list.Pattern()] = is
	return is
}
