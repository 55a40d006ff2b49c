package rules

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// certainty says whether a rule acts on every object that has its field.
type certainty int

const (
	unconditional certainty = iota
	conditional
)

func unchanged(n *shape.Node) (*shape.Node, error) { return n, nil }

func asItems(n *shape.Node) (*shape.Node, error) {
	if n.Type == "array" {
		return n, nil
	}
	return asList(n)
}

func removed(field jsontree.Path) reshape {
	return func(root *shape.Node) (*shape.Node, error) {
		return update(root, field, func(*shape.Node) (*shape.Node, error) { return nil, nil })
	}
}

func withoutValues(field jsontree.Path, values []*jsontree.Value) reshape {
	return func(root *shape.Node) (*shape.Node, error) {
		return update(root, field, func(n *shape.Node) (*shape.Node, error) {
			for _, value := range values {
				if err := allows(n, value); err != nil {
					return nil, err
				}
			}
			out := *n
			out.Enum = slices.DeleteFunc(slices.Clone(n.Enum), func(v *jsontree.Value) bool { return contains(values, v) })
			return &out, nil
		})
	}
}

// sometimes is for a rule with a condition. The field stays, and the condition is trusted with
// its enum. The rule's own reshape, which may be nil, need only fit.
func sometimes(field jsontree.Path, own reshape) reshape {
	return func(root *shape.Node) (*shape.Node, error) {
		return update(root, field, func(n *shape.Node) (_ *shape.Node, err error) {
			if own != nil {
				_, err = own(n)
			}
			out := *n
			out.Enum = nil
			return &out, err
		})
	}
}

// filled is for a rule after which a field is never absent, so that its default no longer counts.
// literal is the rule's value, if that is known.
func filled(field jsontree.Path, literal *jsontree.Value) reshape {
	return func(root *shape.Node) (*shape.Node, error) {
		return update(root, field.Parent(), func(parent *shape.Node) (*shape.Node, error) {
			name := field[len(field)-1:]
			out := shape.Node{Type: computed}
			if n := at(parent, name); n != nil {
				out = *n
			}
			isScalar := literal != nil && !literal.IsCollection()
			if isScalar && out.Default != nil && !jsontree.Equal(literal, out.Default) {
				return nil, fmt.Errorf("the default here is %s, so writing %s would change behaviour", out.Default.Brief(), literal.Brief())
			}
			out.Default = nil
			return withRequired(with(parent, name, &out), name), nil
		})
	}
}

// written is for a [write]. value gives the target's schema from the first source's, unless the target has its own.
func written(target jsontree.Path, sources []jsontree.Path, value reshape, c certainty) reshape {
	return func(root *shape.Node) (*shape.Node, error) {
		if _, err := update(root, wildcards(target), unchanged); err != nil {
			return nil, err
		}
		before := root
		var first *shape.Node
		for _, source := range slices.Backward(sources) {
			if _, err := update(before, source, unchanged); err != nil {
				return nil, err
			}
			first = at(before, source)
			switch {
			case at(root, source) == nil, at(root, source.Parent()).Type == computed:
			case c == unconditional:
				root = withoutField(root, source, target)
			default:
				root, _ = sometimes(source, nil)(root) // it is there
			}
		}
		if at(root, target) == nil {
			node, _ := value(first) // none of these fails
			root = with(root, target, node)
		}
		if c == conditional {
			return root, nil
		}
		if len(sources) == 0 {
			return withRequired(root, target), nil
		}
		for _, source := range sources {
			root = requiredAs(root, before, source, target)
		}
		return root, nil
	}
}

// withRequired returns n with a field required in its parent.
func withRequired(n *shape.Node, field jsontree.Path) *shape.Node {
	parent := at(n, field.Parent())
	if parent == nil || parent.Type == computed || !field.Last().IsKey() {
		return n
	}
	out := *parent
	out.Required = append(slices.Clip(out.Required), field.Last().Name)
	return with(n, field.Parent(), &out)
}

// requiredAs makes the way to a field required in n, if the way to its source was in before.
func requiredAs(n, before *shape.Node, source, field jsontree.Path) *shape.Node {
	common := 0
	for common < min(len(source), len(field)) && source[common] == field[common] {
		common++
	}
	for i := common; i < len(source); i++ {
		if !slices.Contains(at(before, source[:i]).Required, source[i].Name) {
			return n
		}
	}
	for i := common; i < len(field); i++ {
		n = withRequired(n, field[:i+1])
	}
	return n
}
