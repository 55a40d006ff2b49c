package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/diagnose"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// reshape does to a schema what a rule does to a value on its way to the hub.
type reshape func(*shape.Node) (*shape.Node, error)

// computed is the type of what only running a rule would show.
const computed = "computed"

// update returns n with f's result in place of the node at a pattern.
func update(n *shape.Node, pattern jsontree.Path, f reshape) (*shape.Node, error) {
	for i := range pattern {
		if parent := at(n, pattern[:i]); parent.Type == computed {
			return n, nil
		} else if at(parent, pattern[i:i+1]) != nil {
			continue
		} else if name, ok := diagnose.Typo(n, pattern[:i+1]); ok {
			return nil, fmt.Errorf("there is no %s; did you mean %q?", pattern[:i+1], name)
		}
		return nil, fmt.Errorf("there is no %s; use the path that the field has after the earlier rules", pattern[:i+1])
	}
	if at(n, pattern).Type == computed {
		return n, nil
	}
	changed, err := f(at(n, pattern))
	return with(n, pattern, changed), err
}

// at is like [shape.Node.At], with [*] also for a map's values.
func at(n *shape.Node, pattern jsontree.Path) *shape.Node {
	for _, step := range pattern {
		switch {
		case n == nil || n.Type == computed:
			return n
		case !step.IsKey() && n.Values != nil:
			n = n.Values
		default:
			n = n.Child(step)
		}
	}
	return n
}

// with returns n with a node at a pattern or, for nil, without one.
func with(n *shape.Node, pattern jsontree.Path, node *shape.Node) *shape.Node {
	switch {
	case len(pattern) == 0:
		return node
	case n == nil:
		n = &shape.Node{Type: "object"}
	}
	out := *n
	child := with(at(n, pattern[:1]), pattern[1:], node)
	switch step := pattern[0]; {
	case step.IsKey():
		out.Properties = map[string]*shape.Node{}
		maps.Copy(out.Properties, n.Properties)
		out.Properties[step.Name] = child
		if child == nil {
			delete(out.Properties, step.Name)
		}
	case n.Type == "array":
		out.Items = child
	default:
		out.Values = child
	}
	return &out
}

func moved(from, to jsontree.Path) reshape {
	return func(before *shape.Node) (*shape.Node, error) {
		if _, err := update(before, from, unchanged); err != nil {
			return nil, err
		}
		n := withoutField(before, from, to)
		hasOwnField := at(n, to) != nil && n.Declares(to) && at(n, to.Parent()).Values == nil
		if hasOwnField && !from.HasPrefix(to) {
			return nil, fmt.Errorf("this version has its own %s, which the move would hide; move that away first", to)
		}
		return requiredAs(with(n, to, at(before, from)), before, from, to), nil
	}
}

// withoutField does to a schema what [without] does to a value.
func withoutField(n *shape.Node, field, keep jsontree.Path) *shape.Node {
	n = with(n, field, nil)
	for parent := field.Parent(); !keep.HasPrefix(parent); parent = parent.Parent() {
		left := at(n, parent)
		holdsNothing := len(left.Properties) == 0 && left.Values == nil && !left.Open
		if left.Type != computed && holdsNothing {
			n = with(n, parent, nil)
		}
	}
	return n
}

// withDefault takes a schema's default through a rule too.
func withDefault(f reshape, up change) reshape {
	return func(n *shape.Node) (*shape.Node, error) {
		changed, err := f(n)
		if err != nil || n.Default == nil {
			return changed, err
		}
		out := *changed
		out.Default, _ = up(n.Default) // what cannot be converted is no default
		return &out, nil
	}
}

func allows(n *shape.Node, value *jsontree.Value) error {
	if !n.Admits(value) || (n.Enum != nil && !contains(n.Enum, value)) {
		return fmt.Errorf("it cannot be %s here; YAML reads a bare yes, no, on or off as a boolean", value.Brief())
	}
	return nil
}

// expect accepts a schema that allows any type.
func expect(n *shape.Node, want string) error {
	isOneOfTwo := n.Type == "int-or-string" && (want == "integer" || want == "string")
	if n.Type == want || n.Type == "" || isOneOfTwo {
		return nil
	}
	return fmt.Errorf("its type here is %s, not %s", n.Type, want)
}

func retyped(from, to string) reshape {
	return func(n *shape.Node) (*shape.Node, error) {
		out := &shape.Node{Type: to, Open: to == "object" || to == "array"}
		for _, value := range n.Enum {
			converted, _ := retype(to)(value) // nil, which the hub's enum lacks
			out.Enum = append(out.Enum, converted)
		}
		return out, expect(n, from)
	}
}

func mapped(pairs []*jsontree.Value) reshape {
	return func(n *shape.Node) (*shape.Node, error) {
		out := *n
		for _, pair := range pairs {
			from := pair.Items()[0]
			to := pair.Items()[1]
			if err := allows(n, from); err != nil {
				return nil, err
			}
			if !n.Admits(to) {
				out.Type = typeOf(to)
			}
			if _, whole := to.Int(); whole && !n.Admits(to) {
				out.Type = "integer"
			}
			if n.Enum != nil {
				out.Enum = append(slices.Clip(out.Enum), to)
			}
		}
		// What a pair replaces is gone, unless another pair gives it again.
		out.Enum = slices.DeleteFunc(slices.Clone(out.Enum), func(v *jsontree.Value) bool {
			return !jsontree.Equal(paired(pairs, 0, v), v) && !slices.ContainsFunc(pairs, func(pair *jsontree.Value) bool { return jsontree.Equal(pair.Items()[1], v) })
		})
		return &out, nil
	}
}

func contains(values []*jsontree.Value, v *jsontree.Value) bool {
	return slices.ContainsFunc(values, func(other *jsontree.Value) bool { return jsontree.Equal(other, v) })
}

func listAsMap(key, value string) reshape {
	return func(n *shape.Node) (*shape.Node, error) {
		item := n.Child(jsontree.Any())
		name := item.Child(jsontree.Key(key))
		values := with(item, jsontree.Keys(key), nil)
		if value != "" {
			values = item.Child(jsontree.Key(value))
		}
		switch err := expect(n, "array"); {
		case err != nil:
			return nil, err
		case name == nil || expect(name, "string") != nil:
			return nil, fmt.Errorf("its items have no string field %q", key)
		case values == nil:
			return nil, fmt.Errorf("its items have no field %q", value)
		}
		return &shape.Node{Type: "object", Values: values}, nil
	}
}

func mapAsList(key, value string) reshape {
	return func(n *shape.Node) (*shape.Node, error) {
		item := at(n, jsontree.Path{jsontree.Any()})
		switch {
		case item == nil || expect(n, "object") != nil:
			return nil, errors.New("it is not a map here")
		case value != "":
			item = with(nil, jsontree.Keys(value), item)
		case expect(item, "object") != nil:
			return nil, errors.New("its values are not objects; name the field that takes them with value")
		}
		item = withRequired(with(item, jsontree.Keys(key), &shape.Node{Type: "string"}), jsontree.Keys(key))
		if value != "" {
			item = withRequired(item, jsontree.Keys(value))
		}
		return asList(item)
	}
}

func asList(n *shape.Node) (*shape.Node, error) { return &shape.Node{Type: "array", Items: n}, nil }

func asItem(n *shape.Node) (*shape.Node, error) {
	return cmp.Or(n.Items, n), expect(n, "array")
}

func asComputed(*shape.Node) (*shape.Node, error) { return &shape.Node{Type: computed}, nil }
