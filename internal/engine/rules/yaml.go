package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"go.yaml.in/yaml/v3"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// The YAML in a string field is read by an operator and not by kubectl, so this file
// follows YAML 1.2 as go-yaml v3 does: a bare yes, no, on or off is a string.

// yamlFunctions are what format 3 adds to CEL.
func yamlFunctions() []cel.EnvOption {
	text := []*cel.Type{cel.StringType}
	return []cel.EnvOption{
		cel.Function("parseYAML", cel.Overload("parseYAML", text, cel.DynType, onValue(func(v *jsontree.Value) (*jsontree.Value, error) {
			return ParseYAML(v.Text())
		}))),
		cel.Function("hasComments", cel.Overload("hasComments", text, cel.BoolType, onValue(func(v *jsontree.Value) (*jsontree.Value, error) {
			return jsontree.NewBool(HasComments(v.Text())), nil
		}))),
		cel.Function("quotedStrings", cel.Overload("quotedStrings", text, cel.ListType(cel.StringType), onValue(func(v *jsontree.Value) (*jsontree.Value, error) {
			return quotedStrings(v.Text()), nil
		}))),
		cel.Function("nullsAsEmpty", cel.Overload("nullsAsEmpty", []*cel.Type{cel.DynType}, cel.DynType, onValue(func(v *jsontree.Value) (*jsontree.Value, error) {
			return nullsAsEmpty(v), nil
		}))),
	}
}

func toYAML(v *jsontree.Value) (*jsontree.Value, error) {
	if !v.IsCollection() {
		return nil, errors.New("yaml takes a map or a list")
	}
	if len(v.Items()) == 0 {
		return jsontree.NewString(splice.Render(v, splice.YAML)), nil
	}
	// Only a field's list is rendered as a block, so render one and take the key away.
	_, block, _ := strings.Cut(splice.Render(jsontree.NewObject().With("list", v), splice.YAML), "\n")
	indent, _, _ := strings.Cut(block, "-")
	return jsontree.NewString(strings.ReplaceAll("\n"+block, "\n"+indent, "\n")[1:]), nil
}

// fromYAML reads text as an object or an array.
func fromYAML(to string) change {
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		if v.Kind() != jsontree.String {
			return nil, errors.New("it is not text")
		}
		value, err := ParseYAML(v.Text())
		switch {
		case err != nil || v.Text() == "":
			return nil, err
		case typeOf(value) != to:
			return nil, errors.New("its YAML is not of the type " + to)
		}
		return value, nil
	}
}

// ParseYAML reads the one YAML document of a string field. It keeps nulls and the order of keys. An empty text is null.
func ParseYAML(text string) (*jsontree.Value, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return jsontree.NewNull(), nil
	case err != nil:
		return nil, err
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return nil, errors.New("the text has more than one YAML document")
	}
	// Decoding rejects duplicate keys, cycles and excessive aliasing, none of which fromNode looks for.
	if err := document.Decode(new(any)); err != nil {
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return fromNode(document.Content[0])
}

func fromNode(n *yaml.Node) (*jsontree.Value, error) {
	switch n.Kind {
	case yaml.AliasNode:
		return fromNode(n.Alias)
	case yaml.MappingNode:
		return fromMapping(n)
	case yaml.SequenceNode:
		items := make([]*jsontree.Value, len(n.Content))
		for i, item := range n.Content {
			var err error
			if items[i], err = fromNode(item); err != nil {
				return nil, err
			}
		}
		return jsontree.NewArray(items...), nil
	}
	if n.ShortTag() == "!!timestamp" {
		return jsontree.NewString(n.Value), nil
	}
	var scalar any
	if err := n.Decode(&scalar); err != nil {
		return nil, err
	}
	if text, isText := scalar.(string); isText {
		return jsontree.NewString(text), nil
	}
	data, err := json.Marshal(scalar)
	if err != nil {
		return nil, fmt.Errorf("line %d: JSON cannot hold %s", n.Line, n.Value)
	}
	return jsontree.Parse(data)
}

func fromMapping(n *yaml.Node) (*jsontree.Value, error) {
	var members, merged []jsontree.Member
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		value, err := fromNode(pair[1])
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("line %d: a key must be plain text", key.Line)
		case key.ShortTag() != "!!merge":
			members = append(members, jsontree.Member{Name: key.Value, Value: value})
		default:
			for _, source := range append([]*jsontree.Value{value}, value.Items()...) {
				merged = append(merged, source.Members()...)
			}
		}
	}
	// A key that is written out beats a merged one, and an earlier merged one beats a later.
	seen := map[string]bool{}
	return jsontree.NewObject(slices.DeleteFunc(slices.Concat(members, merged), func(m jsontree.Member) bool {
		isRepeat := seen[m.Name]
		seen[m.Name] = true
		return isRepeat
	})...), nil
}

// HasComments reports whether a text is YAML that has a comment.
func HasComments(text string) bool {
	var has func(*yaml.Node) bool
	has = func(n *yaml.Node) bool {
		return n.HeadComment+n.LineComment+n.FootComment != "" || slices.ContainsFunc(n.Content, has)
	}
	var document yaml.Node
	return yaml.Unmarshal([]byte(text), &document) == nil && has(&document)
}

// quotedStrings lists the values in a YAML text that are strings whatever they hold: those in quotes, in a
// block scalar or under the tag !!str. It lists no keys, and nothing for a text that is not YAML.
func quotedStrings(text string) *jsontree.Value {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return jsontree.NewArray()
	}
	var found []*jsontree.Value
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Style != 0 && n.ShortTag() == "!!str" {
			found = append(found, jsontree.NewString(n.Value))
		}
		for i, child := range n.Content {
			if isKey := n.Kind == yaml.MappingNode && i%2 == 0; !isKey {
				visit(child)
			}
		}
	}
	visit(&document)
	return jsontree.NewArray(found...)
}

// nullsAsEmpty replaces each null field, at any depth, by {}. Client-side apply would remove the field.
func nullsAsEmpty(v *jsontree.Value) *jsontree.Value {
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if step.IsKey() && child.Kind() == jsontree.Null {
			return jsontree.NewObject()
		}
		return nullsAsEmpty(child)
	})
}
