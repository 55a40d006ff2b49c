package template

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// outline is the lines of a masked document, placed by their indentation alone, so that it need not parse.
type outline []outlineLine

type outlineLine struct {
	// text has its line break, and offset is in the document.
	text   string
	offset int
	// before and after are the branches that it starts and ends in.
	before, after *branch
	// path is that of the field which it starts. It is nil for any other line, and inside a list.
	path jsontree.Path
}

var blockKey = regexp.MustCompile(`^ *([\w./-]+):(\s|$)`)

func (t *Template) outline(text string) (lines outline) {
	var open []outlineLine
	offset := 0
	t.lines(text, func(text string, in *branch) {
		line := outlineLine{text: text, offset: offset, before: in, after: in}
		offset += len(text)
		if actions := t.branchingIn(text); len(actions) > 0 {
			line.after = actions[len(actions)-1].after
		}
		if line.isContent() {
			open = slices.DeleteFunc(open, func(parent outlineLine) bool { return !line.isBelow(parent) })
			isInMaps := !slices.ContainsFunc(open, func(parent outlineLine) bool { return parent.path == nil })
			if key := blockKey.FindStringSubmatch(text); key != nil && isInMaps {
				line.path = jsontree.Keys(key[1])
				if len(open) > 0 {
					line.path = open[len(open)-1].path.Child(line.path...)
				}
			}
			open = append(open, line)
		}
		lines = append(lines, line)
	})
	return lines
}

// isContent is false for a blank line, a comment, and a line of actions.
func (l outlineLine) isContent() bool { return !isBlank(l.text) }

// isBelow reports whether a line is indented as part of another's value. A list's dashes may stand level with its key.
func (l outlineLine) isBelow(parent outlineLine) bool {
	own, parents := indentOf(l.text), indentOf(parent.text)
	isItem := strings.HasPrefix(l.text[own:], "-") && parent.path != nil
	return own > parents || (own == parents && isItem)
}

// below returns the lines after one, up to the next that has content and is no part of its value.
func (o outline) below(i int) outline {
	end := slices.IndexFunc(o[i+1:], func(l outlineLine) bool { return l.isContent() && !l.isBelow(o[i]) })
	if end < 0 {
		return o[i+1:]
	}
	return o[i+1:][:end]
}

func (o outline) text() string {
	var text strings.Builder
	for _, l := range o {
		text.WriteString(l.text)
	}
	return text.String()
}

// find returns the index of the one line that starts a field, or -1 if there is none, or one in each of several branches.
func (o outline) find(path jsontree.Path) int {
	starts := func(l outlineLine) bool { return slices.Equal(l.path, path) }
	i := slices.IndexFunc(o, starts)
	if i >= 0 && slices.ContainsFunc(o[i+1:], starts) {
		return -1
	}
	return i
}

// Fold returns the edits that mask the values of some fields of a document, as if actions wrote them. Branches that are no
// YAML when they stand together, such as two forms of a volume, then no longer keep the rest of it from being read.
func (t *Template) Fold(text string, folds func(path jsontree.Path, value string) bool) (edits splice.Edits) {
	lines := t.outline(text)
	for i := 0; i < len(lines); i++ {
		if lines[i].path == nil {
			continue
		}
		value := lines.below(i)
		if !folds(lines[i].path, value.text()) {
			continue
		}
		for _, l := range value {
			if content := strings.TrimRight(l.text, "\r\n"); l.isContent() {
				mask := t.fold(t.Unmask(content), l.before, l.after, indentOf(lines[i].text)+1)
				edits = append(edits, udiff.Edit{Start: l.offset, End: l.offset + len(content), New: mask})
			}
		}
		i += len(value)
	}
	return edits
}

// fold returns the comment that stands for a line of the template, which is part of a value that starts in a column or after it.
func (t *Template) fold(line string, before, after *branch, column int) string {
	return strings.Repeat(" ", column) + "#" + t.add(action{text: line, before: before, after: after, writes: true, alone: true, foldedAt: column})
}
