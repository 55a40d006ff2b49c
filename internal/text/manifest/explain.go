package manifest

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/crdshift/crdshift/internal/jsontree"
)

var (
	olderError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	conflictMarker = regexp.MustCompile(`(?m)^<<<<<<< `)
	tabIndent      = regexp.MustCompile(`^ *\t`)
	// oddSpace is a space other than U+0020 in a line's indentation, or after its dash or key.
	oddSpace = regexp.MustCompile(`(?m)^[ \t-]*([\w./-]+:)?[^\P{Zs} ]`)
	// jsonComment is a comment above JSON, or inside it.
	jsonComment = regexp.MustCompile(`(?s)^\s*(/[/*].*\n\s*[{[]|[{[](.*[\s,])?/[/*])`)
	floatKey    = regexp.MustCompile(`^[-+\d_]*[.eE]`)
	notANumber  = regexp.MustCompile(`^[-+]?\.(?i:inf|nan)$`)
)

const (
	commentHint  = "JSON has no comments; remove each // and /* */"
	oddSpaceHint = "use plain spaces: the file has no-break spaces, as text copied from a web page does"
)

// explainSyntaxError asks v4 for the place of a fault, since only its errors have one.
func (b *builder) explainSyntaxError(err error) *Error {
	load, ok := errors.AsType[*yaml.LoadError](yaml.Unmarshal([]byte(b.text), &yaml.Node{}))
	if !ok {
		return b.roughError(err)
	}
	fault := &Error{
		Offset:  b.offsetOf(load.Mark.Line, load.Mark.Column),
		Message: "not valid YAML: " + load.Message,
		Hint:    syntaxHint(b.text, b.lines.Line(load.Mark.Line)),
	}
	if load.Mark.Line == 0 {
		fault.Offset = min(load.Mark.Index, len(b.text))
	}
	if opened := load.ContextMark; fault.Offset == len(b.text) && opened.Line > 0 {
		fault.Message += " " + load.ContextMsg
		fault.Offset = b.offsetOf(opened.Line, opened.Column)
	}
	return fault
}

// roughError is for what only the older parsers refuse. Their line may be one too low.
func (b *builder) roughError(err error) *Error {
	parts := olderError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line = max(line, 1)
	return &Error{Offset: b.offsetOf(line, 1), Message: "not valid YAML for kubectl: " + parts[2], Hint: syntaxHint(b.text, b.lines.Line(line))}
}

// syntaxHint names the everyday causes of a syntax error in a line.
func syntaxHint(text, line string) string {
	switch {
	case strings.Contains(text, "\x00"):
		return "the file contains NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8"
	case conflictMarker.MatchString(text):
		return "resolve the merge conflict"
	case strings.HasPrefix(text[SkipBlank(text, 0):], "%"):
		return "kubectl cannot read directives such as %YAML; remove the line"
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines, which belong to Markdown"
	case tabIndent.MatchString(line) && !jsonComment.MatchString(text):
		return "indent with spaces, not tabs"
	case jsonComment.MatchString(text):
		return commentHint
	case oddSpace.MatchString(text):
		return oddSpaceHint
	}
	return "check the indentation, and put quotes around a value that contains { } [ ] or a colon"
}

// jsonHint names the everyday causes of a JSON syntax error at the start of rest.
func jsonHint(rest string) string {
	switch first, _ := utf8.DecodeRuneInString(rest); {
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
		return commentHint
	case first != ' ' && unicode.Is(unicode.Zs, first):
		return oddSpaceHint
	}
	return ""
}

// explainValueError finds the place of YAML that JSON has no form for. kubectl's error gives none.
func explainValueError(root *Node, text string, err error) *Error {
	var faults []*Error
	root.Walk(func(n *Node) {
		if n.Kind == Scalar && notANumber.MatchString(text[n.Content:n.End]) {
			faults = append(faults, &Error{Offset: n.Start, Message: "JSON has no such number", Hint: "put it in quotes to make it a string"})
		}
		for _, slot := range n.Slots {
			if slot.Key != nil && (slot.Key.Resolve().Kind != Scalar || slot.Key.Style == 0 && isNull(slot.Name)) {
				faults = append(faults, &Error{Offset: slot.Start, Message: "a key must be a string", Hint: "put quotes around the key, or around a value that starts with {{"})
			}
		}
	})
	if len(faults) > 0 {
		return faults[0]
	}
	return newBuilder(text).roughError(err)
}

func isNull(plain string) bool {
	return plain == "" || plain == "~" || strings.EqualFold(plain, "null")
}

// collidingKeys finds two keys, such as 80 and "80", that differ in YAML and not in JSON. kubectl keeps either, by chance.
func (d *Document) collidingKeys(value *jsontree.Value) (fault *Error) {
	if !hasRetypedKey(value) { // which spares most documents the second parser
		return nil
	}
	root, broken := d.Root()
	if broken != nil {
		return nil
	}
	// What decides a key's type in YAML.
	type form struct {
		tag          string
		plain, float bool
	}
	spelling := func(s *Slot) form {
		key := s.Key.Resolve()
		return form{
			tag:   strings.TrimSpace(strings.TrimPrefix(d.Text[key.Start:key.Content], "&"+key.Anchor)),
			plain: key.Style == 0,
			float: key.Style == 0 && floatKey.MatchString(d.Text[key.Content:key.End]),
		}
	}
	root.Walk(func(n *Node) {
		for _, slot := range n.Slots {
			if fault == nil && slot.Key != nil && isRetyped(slot.Name) && slices.ContainsFunc(n.Named(slot.Name), func(other *Slot) bool { return spelling(other) != spelling(slot) }) {
				fault = &Error{Offset: slot.Start, Message: "the key " + slot.Name + " is written in two ways, and kubectl would keep one of them at random", Hint: "remove one"}
			}
		}
	})
	return fault
}

func isRetyped(name string) bool {
	if name == "" || name[0] > '9' {
		return name == "true" || name == "false"
	}
	_, err := strconv.ParseFloat(name, 64)
	return err == nil
}

func hasRetypedKey(v *jsontree.Value) bool {
	return slices.ContainsFunc(v.Items(), hasRetypedKey) || slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return isRetyped(m.Name) || hasRetypedKey(m.Value) })
}
