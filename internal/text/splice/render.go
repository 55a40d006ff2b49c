package splice

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// Syntax is the language of a document.
type Syntax bool

// The syntaxes.
const (
	YAML Syntax = false
	JSON Syntax = true
)

// layout says whether a value stands inside brackets, where fewer strings may go unquoted.
type layout int

const (
	blockLayout layout = iota
	flowLayout
)

// multiline says how a new string of several lines is written.
type multiline int

const (
	quotedLine multiline = iota
	literalBlock
)

// maxImplicitKey is the longest key that YAML takes without a ? before it.
const maxImplicitKey = 1024

// renderer writes new values in the style of a document.
type renderer struct {
	json  bool
	eol   string
	colon string // ":" in compact JSON
	unit  string // one level of indentation

	multiline multiline

	source string // the document's text
}

// Render returns an object as a new JSON or YAML document, with its fields in order.
func Render(object *jsontree.Value, syntax Syntax) string {
	r := renderer{json: syntax == JSON, eol: "\n", colon: ": ", unit: "  "}
	if r.json || len(object.Members()) == 0 {
		return r.indentedJSON(object, "") + r.eol
	}
	return r.block(additionsOf(object, nil), "")
}

// Scalar returns a string as YAML that reads the same in block and flow style.
func Scalar(text string) string { return new(renderer).str(text, 0, flowLayout) }

func (r *renderer) space() string { return r.colon[1:] }

// block renders a collection that is not empty, as whole lines.
func (r *renderer) block(slots []*addition, indent string) string {
	var b strings.Builder
	for _, a := range slots {
		b.WriteString(r.blockSlot(a, indent))
	}
	return b.String()
}

func (r *renderer) blockSlot(a *addition, indent string) string {
	head := indent + "-"
	text := ""
	if !a.isItem {
		key := r.str(a.name, 0, blockLayout)
		if len(key) > maxImplicitKey {
			key = "? " + key + r.eol + indent
		}
		head = indent + key + ":"
	}
	switch {
	case !a.isBlock():
		text = head + " " + r.leaf(a, indent) + r.eol
	case !a.isItem:
		text = r.block(a.slots, indent+r.unit) // first, since a scalar that it now holds keeps its comment
		text = head + a.predecessor.takeBeside() + r.eol + text + r.footing(a.predecessor, indent+r.unit)
	default:
		text = r.block(a.slots, indent+"  ")
		first := manifest.SkipBlank(text, 0) - len(head) - 1 // past any comments, which go level with the dash
		text = strings.ReplaceAll("\n"+text[:first], "\n"+indent+"  ", "\n"+indent)[1:] + head + text[first+len(head):]
		text += r.footing(a.predecessor, indent+"  ")
	}
	return r.heading(a.predecessor, indent) + text
}

// leaf renders a value that ends its line, with the style and comment that it had elsewhere.
func (r *renderer) leaf(a *addition, indent string) string {
	old := a.spelledAs
	var style byte
	if old != nil {
		if text, ok := r.spelling(a.value, old, indent); ok {
			return text + old.takeBeside()
		}
		style = old.slot.Value.Style
	}
	if text, ok := r.literal(a.value.Text(), indent); ok {
		return text
	}
	return r.inline(a, style, blockLayout) + old.takeBeside()
}

// literal renders a string of several lines as a literal block, if a plain header can describe it.
func (r *renderer) literal(s, indent string) (string, bool) {
	lines, endsLine := strings.CutSuffix(s, "\n")
	if r.multiline != literalBlock || !strings.Contains(lines, "\n") || lines != strings.TrimSpace(lines) || !fitsLiteral(lines) {
		return "", false
	}
	header := "|-"
	if endsLine {
		header = "|"
	}
	return header + r.eol + r.indented(lines, indent+r.unit), true
}

func fitsLiteral(lines string) bool {
	return !needsEscapes.MatchString(strings.NewReplacer("\n", "", "\t", "").Replace(lines))
}

// indented returns the lines of a literal block, without the last line's end.
func (r *renderer) indented(lines, indent string) string {
	written := strings.Split(lines, "\n")
	for i, line := range written {
		if line != "" {
			written[i] = indent + line
		}
	}
	return strings.Join(written, r.eol)
}

// inline renders any value on one line.
func (r *renderer) inline(a *addition, style byte, in layout) string {
	switch a.value.Kind() {
	case jsontree.String:
		return r.str(a.value.Text(), style, in)
	case jsontree.Object:
		return "{" + r.inlineSlots(a.slots) + "}"
	case jsontree.Array:
		return "[" + r.inlineSlots(a.slots) + "]"
	}
	return a.value.String()
}

func (r *renderer) inlineSlots(slots []*addition) string {
	var parts []string
	for _, a := range slots {
		parts = append(parts, r.label(a)+r.inline(a, 0, flowLayout))
	}
	return strings.Join(parts, ","+r.space())
}

func (r *renderer) label(a *addition) string {
	if a.isItem {
		return ""
	}
	key := r.str(a.name, 0, flowLayout)
	if !r.json && len(key) > maxImplicitKey {
		key = "? " + key
	}
	return key + r.colon
}

// indentedJSON leaves out the indent of the first line.
func (r *renderer) indentedJSON(v *jsontree.Value, indent string) string {
	text := jsontext.Value(v.Append(nil))
	// This fails only for an indent that is not white space, and then leaves the text as it is.
	_ = text.Indent(jsontext.WithIndentPrefix(indent), jsontext.WithIndent(r.unit))
	return strings.ReplaceAll(string(text), "\n", r.eol)
}

var (
	// plain leaves out what some YAML version takes for a number, a date or a time.
	plain = regexp.MustCompile(`^([A-Za-z_/]|\d+[A-Za-z]+$)([\w./:@+=-]*[\w/=])?$`)
	// variable matches the likes of ${PORT} and $(NAME)-web, which are plain YAML too.
	variable     = regexp.MustCompile(`^[\w./-]*\$[\w./:@+=$(){}-]*[\w)}]$`)
	needsEscapes = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]`)
)

// str renders a string, in the given quotes if they can hold it.
func (r *renderer) str(s string, style byte, in layout) string {
	switch {
	case r.json:
		return jsontree.NewString(s).String()
	case style == '"' || needsEscapes.MatchString(s):
	case style == '\'' || strings.Contains(s, `"`):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	case plain.MatchString(s) && (in == blockLayout || !strings.Contains(s, ":")) && manifest.IsString(s):
		return s
	case variable.MatchString(s) && (in == blockLayout || !strings.ContainsAny(s, ":{}")) && strings.Contains(r.source, " "+s):
		return s // in quotes, a number that is put in its place would be a string
	}
	return strconv.Quote(s) // Go's escapes are all YAML's too
}
