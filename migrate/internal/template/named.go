package template

import (
	"regexp"
	"strings"
)

var (
	definition = regexp.MustCompile(`^\{\{-?\s*define\s+"([^"]*)"`)
	// plainCall is a line that writes a named template as it is, at the margin.
	plainCall = regexp.MustCompile(`^\{\{-?\s*(?:include|template)\s+"([^"]*)"[^|{}]*\}\}\s*$`)
	// documentStart divides a template where YAML would not: what a line of actions writes is a document, although its mask is a comment.
	documentStart = regexp.MustCompile(`(?m)^---(?:\s|$)`)
)

// DefinitionAt returns the name of the named template that an offset of the masked text is in. A Jinja macro's is empty.
func (t *Template) DefinitionAt(offset int) (name string, found bool) {
	named := t.branches[t.lineAt(offset)].namedTemplate()
	if named == nil {
		return "", false
	}
	if match := definition.FindStringSubmatch(named.conditions); match != nil {
		return match[1], true
	}
	return "", true
}

// namedTemplate returns the innermost named template that the branch is in, or nil.
func (b *branch) namedTemplate() *branch {
	for b != nil && !b.defines {
		b = b.parent
	}
	return b
}

// Calls counts the places that name a named template. A whole call is all that its document has. Any other may add to
// what the named template writes: by lines of its own, by merging it with a value, or through its own callers.
type Calls struct{ Whole, Other int }

var quoted = regexp.MustCompile(`"([^"\n]*)"`)

// CountCalls adds the template's calls to those of others, by name.
func (t *Template) CountCalls(counts map[string]Calls) {
	for _, doc := range documentStart.Split(t.Text, -1) {
		var names []string
		var writers []*action
		for _, a := range t.actionsIn(doc) {
			if !definition.MatchString(strings.TrimSpace(a.text)) {
				for _, match := range quoted.FindAllStringSubmatch(a.text, -1) {
					names = append(names, match[1])
				}
			}
			if a.writes {
				writers = append(writers, a)
			}
		}
		for _, name := range names {
			calls := counts[name]
			if len(writers) == 1 && writers[0].calls(name) && isBlank(doc) {
				calls.Whole++
			} else {
				calls.Other++
			}
			counts[name] = calls
		}
	}
}

// Span is a part of a text.
type Span struct{ Start, End int }

// Definitions returns where the template defines each named template.
func (t *Template) Definitions() map[string]Span {
	spans := map[string]Span{}
	for _, a := range t.actions {
		if a.alone || !a.defines {
			continue
		}
		if named := a.before; named != nil && a.after == named.parent {
			if match := definition.FindStringSubmatch(named.conditions); match != nil {
				spans[match[1]] = Span{named.opener + len(named.conditions), a.offset}
			}
		}
	}
	return spans
}

// calls reports whether the action writes a named template as it is, and is not part of another.
func (a *action) calls(name string) bool {
	if a.before.namedTemplate() != nil {
		return false
	}
	match := plainCall.FindStringSubmatch(a.text)
	return match != nil && match[1] == name
}

// isBlank reports whether a document has only comments.
func isBlank(doc string) bool {
	for line := range strings.Lines(doc) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// Assignments returns where the template sets a variable.
func (t *Template) Assignments(name string) (spans []Span) {
	for _, a := range t.actions {
		if match := keyword.FindStringSubmatch(a.text); !a.alone && match != nil && strings.TrimRight(match[1], " \t:=") == name {
			spans = append(spans, Span{a.offset, a.offset + len(a.text)})
		}
	}
	return spans
}

// IsOnlyCalledWhole reports whether the template itself calls a named template, and only as a whole document.
func (t *Template) IsOnlyCalledWhole(name string) bool {
	if t.calls == nil {
		t.calls = map[string]Calls{}
		t.CountCalls(t.calls)
	}
	return t.calls[name].AreWhole()
}

// AreWhole reports whether there are calls, and no caller can add to what they write.
func (c Calls) AreWhole() bool { return c.Whole > 0 && c.Other == 0 }
