package manifest

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// simpleValue returns what kubectl makes of a node of [simpleNodes], or nil if that is for the libraries to say.
func simpleValue(text string, n *Node) *jsontree.Value {
	switch n.Kind {
	case Alias:
		return simpleValue(text, n.Target)
	case Sequence:
		items := make([]*jsontree.Value, len(n.Slots))
		for i, slot := range n.Slots {
			items[i] = simpleValue(text, slot.Value)
		}
		if slices.Contains(items, nil) {
			return nil
		}
		return jsontree.NewArray(items...)
	case Mapping:
		members := make([]jsontree.Member, len(n.Slots))
		for i, slot := range n.Slots {
			members[i] = jsontree.Member{Name: slot.Name, Value: simpleValue(text, slot.Value)}
		}
		slices.SortFunc(members, func(a, b jsontree.Member) int { return strings.Compare(a.Name, b.Name) })
		for i, m := range members {
			if m.Value == nil || i > 0 && m.Name == members[i-1].Name {
				return nil
			}
		}
		return jsontree.NewObject(members...)
	}
	written := text[n.Content:n.End]
	if n.Style == 0 && mayBeRetyped(written) {
		return retyped(written)
	}
	return newString(stringOf(written, n.Style))
}

// simpleKey returns a key's name, if kubectl takes that for a string.
func simpleKey(text string, key *Node) (string, bool) {
	written := text[key.Start:key.End]
	if key.Style == 0 && (written == "<<" || !IsString(written)) {
		return "", false
	}
	return stringOf(written, key.Style), true
}

// mayBeRetyped reports whether YAML 1.1 may take a plain scalar for something other than a string.
func mayBeRetyped(plain string) bool {
	if plain == "" {
		return true
	}
	switch first := plain[0]; {
	case '0' <= first && first <= '9', first == '+', first == '-', first == '.':
		// Not so 100m, 1.2.3 or --flag.
		mayBeNumber := strings.Trim(plain, "0123456789abcdefABCDEFxXoO_+-.") == "" && strings.Count(plain, ".") < 2 && !strings.HasPrefix(plain, "--")
		return mayBeNumber || len(plain) <= len("-.inf") && strings.ContainsAny(plain, "nN")
	case len(plain) > len("false"):
		return false
	}
	return slices.ContainsFunc([]string{"~", "null", "y", "yes", "on", "true", "n", "no", "off", "false"}, func(word string) bool { return strings.EqualFold(plain, word) })
}

// retyped returns the value of a plain scalar, or nil if JSON has none. For all but the commonest it asks kubectl's library.
func retyped(plain string) *jsontree.Value {
	switch plain {
	case "", "null":
		return jsontree.NewNull()
	case "true", "false":
		return jsontree.NewBool(plain == "true")
	}
	if n, err := strconv.Atoi(plain); err == nil && strconv.Itoa(n) == plain {
		return jsontree.NewInt(n)
	}
	if f, err := strconv.ParseFloat(plain, 64); err == nil && math.Abs(f) > 1e-3 && math.Abs(f) < 1e9 && strconv.FormatFloat(f, 'f', -1, 64) == plain {
		number, _ := jsontree.Parse([]byte(plain)) // which is how JSON spells it too
		return number
	}
	data, err := yaml.YAMLToJSON([]byte("a: " + plain))
	if err != nil {
		return nil
	}
	pair, _ := jsontree.Parse(data) // the library wrote it
	return pair.Get("a")
}

// IsString reports whether kubectl takes a plain scalar for a string, as it does not yes or 1e3.
func IsString(plain string) bool {
	return !mayBeRetyped(plain) || retyped(plain).Kind() == jsontree.String
}

// newString spells a string as kubectl's JSON encoder does.
func newString(s string) *jsontree.Value {
	if !strings.ContainsAny(s, "<>&") {
		return jsontree.NewString(s)
	}
	data, _ := json.Marshal(s) // a string has no way to fail
	value, _ := jsontree.Parse(data)
	return value
}

// stringOf returns the string that a simple scalar spells.
func stringOf(written string, style byte) string {
	switch style {
	case '"':
		text, _ := strconv.Unquote(written) // its escapes are also Go's
		return text
	case '\'':
		return strings.ReplaceAll(written[1:len(written)-1], "''", "'")
	case '|', '>':
		return blockString(written)
	}
	return written
}

func blockString(written string) string {
	header, body, _ := strings.Cut(written, "\n")
	indent := len(body) - len(strings.TrimLeft(body, " "))
	var text strings.Builder
	breaks := 0
	wasFoldable := false
	for line := range strings.SplitSeq(body, "\n") {
		if line = line[min(indent, len(line)):]; line == "" {
			breaks++
			continue
		}
		isFoldable := header[0] == '>' && line[0] != ' '
		switch {
		case !isFoldable || !wasFoldable:
			text.WriteString(strings.Repeat("\n", breaks))
		case breaks == 1:
			text.WriteString(" ")
		default:
			text.WriteString(strings.Repeat("\n", breaks-1))
		}
		text.WriteString(line)
		breaks = 1
		wasFoldable = isFoldable
	}
	if !strings.HasPrefix(header[1:], "-") {
		text.WriteString("\n")
	}
	return text.String()
}
