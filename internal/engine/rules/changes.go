package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// change converts one value. A nil result with no error means that the value held nothing. After an error its result is nil or, if the error is a [leftOut], the rest of the value.
type change func(*jsontree.Value) (*jsontree.Value, error)

// leftOut is the parts of a value that a change could not convert.
type leftOut []part

type part struct {
	value  *jsontree.Value
	reason string
}

func (l leftOut) Error() string { return l[0].reason }

func (l leftOut) orNil() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// moveFieldInPlace is [moveField], with the new field written where the old one was.
func moveFieldInPlace(from, to jsontree.Path) change {
	plain := moveField(from, to)
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		out, err := plain(v)
		if v.At(from) != nil {
			out = move.InPlaceOf(out, v, from, to)
		}
		return out, err
	}
}

// moveField moves a field within an object. Whatever was at the destination
// goes even if nothing arrives, since that name now means something else.
func moveField(from, to jsontree.Path) change {
	if len(from) > 1 && len(to) > 1 && from[0] == to[0] { // so that what both lie in is copied once
		inner := moveField(from[1:], to[1:])
		return func(v *jsontree.Value) (*jsontree.Value, error) {
			child, err := inner(v.Child(from[0]))
			return v.With(from[0].Name, child), err
		}
	}
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		value := v.At(from)
		if value != nil {
			v = without(v, from, to)
		}
		out := v.Set(to, value)
		if old := inTheWay(v, to); old != nil && out != v {
			return out, leftOut{{old, "another field moves to its place"}}
		}
		return out, nil
	}
}

// without removes a field, and the parents that this empties, but for those that lead to keep.
func without(v *jsontree.Value, field, keep jsontree.Path) *jsontree.Value {
	v = v.Set(field, nil)
	for parent := field.Parent(); !keep.HasPrefix(parent) && len(v.At(parent).Members()) == 0; parent = parent.Parent() {
		v = v.Set(parent, nil)
	}
	return v
}

// inTheWay returns the value that setting a field would destroy, or nil.
func inTheWay(v *jsontree.Value, field jsontree.Path) *jsontree.Value {
	for _, step := range field {
		if v.Kind() != jsontree.Object {
			break
		}
		v = v.Child(step)
	}
	if v.Kind() == jsontree.Null {
		return nil
	}
	return v
}

// retype converts to an OpenAPI type. Text holds any other value as JSON.
func retype(to string) change {
	wrongType := errors.New("it cannot be read as the type " + to)
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		if to == "string" {
			if v.Kind() == jsontree.String {
				return v, nil
			}
			return jsontree.NewString(v.String()), nil
		}
		if v.Kind() == jsontree.String {
			text := v.Text()
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				text = strconv.FormatInt(n, 10) // JSON has no +5 or 007
			}
			v, _ = jsontree.Parse([]byte(text))
		}
		if _, whole := v.Int(); typeOf(v) == to || (to == "integer" && whole) {
			return v, nil
		}
		return nil, wrongType
	}
}

func typeOf(v *jsontree.Value) string {
	return map[jsontree.Kind]string{
		jsontree.Bool: "boolean", jsontree.Number: "number", jsontree.String: "string", jsontree.Array: "array", jsontree.Object: "object",
	}[v.Kind()]
}

func mapValue(pairs []*jsontree.Value, column int) change {
	return func(v *jsontree.Value) (*jsontree.Value, error) { return paired(pairs, column, v), nil }
}

// paired returns the other half of the first pair that has v in a column, or else v.
func paired(pairs []*jsontree.Value, column int, v *jsontree.Value) *jsontree.Value {
	for _, pair := range pairs {
		if jsontree.Equal(pair.Items()[column], v) {
			return pair.Items()[1-column]
		}
	}
	return v
}

// listToMap files each item under its key field: all the rest of it, or only its value field. Of two with one key, the last wins.
func listToMap(key, value string) change {
	return func(list *jsontree.Value) (*jsontree.Value, error) {
		if list.Kind() != jsontree.Array {
			return nil, errors.New("it is not a list")
		}
		var members []jsontree.Member
		var lost leftOut
		seen := map[string]bool{}
		for _, item := range slices.Backward(list.Items()) {
			m := jsontree.Member{Name: item.Get(key).Text(), Value: item.Get(value)}
			if value == "" {
				m.Value = item.With(key, nil)
			}
			switch {
			case item.Get(key).Kind() != jsontree.String:
				lost = append(lost, part{item, fmt.Sprintf("it has no string field %q", key)})
			case m.Value == nil:
				lost = append(lost, part{item, fmt.Sprintf("it has no field %q", value)})
			case seen[m.Name]:
				lost = append(lost, part{item, "a later item has the same " + key})
			default:
				members = append(members, m)
				seen[m.Name] = true
				for _, other := range item.Members() {
					if value != "" && other.Name != key && other.Name != value {
						lost = append(lost, part{other.Value, "the map holds only each item's " + value})
					}
				}
			}
		}
		slices.Reverse(members)
		slices.Reverse(lost)
		return jsontree.NewObject(members...), lost.orNil()
	}
}

// mapToList sorts by key, since the API server keeps no other order of a map.
func mapToList(key, value string) change {
	byName := func(a, b jsontree.Member) int { return strings.Compare(a.Name, b.Name) }
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		if v.Kind() != jsontree.Object {
			return nil, errors.New("it is not a map")
		}
		var items []*jsontree.Value
		var lost leftOut
		for _, m := range slices.SortedFunc(slices.Values(v.Members()), byName) {
			name := jsontree.Member{Name: key, Value: jsontree.NewString(m.Name)}
			switch {
			case value != "":
				items = append(items, jsontree.NewObject(name).With(value, m.Value))
			case m.Value.Kind() != jsontree.Object:
				lost = append(lost, part{m.Value, "it is not an object"})
			default:
				if own := m.Value.Get(key); own != nil {
					lost = append(lost, part{own, "the map's key overwrites it"})
				}
				items = append(items, jsontree.NewObject(slices.Concat([]jsontree.Member{name}, m.Value.With(key, nil).Members())...))
			}
		}
		return jsontree.NewArray(items...), lost.orNil()
	}
}

func toList(v *jsontree.Value) (*jsontree.Value, error) { return jsontree.NewArray(v), nil }

func firstItem(list *jsontree.Value) (*jsontree.Value, error) {
	if list.Kind() != jsontree.Array {
		return nil, errors.New("it is not a list")
	}
	if len(list.Items()) == 0 {
		return nil, nil //nolint:nilnil // an empty list means the same as no value
	}
	var lost leftOut
	for _, item := range list.Items()[1:] {
		lost = append(lost, part{item, "only the list's first item can be kept"})
	}
	return list.Items()[0], lost.orNil()
}
