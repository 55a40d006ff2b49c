package template

import (
	"regexp"
	"slices"
	"strconv"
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
func (t *Template) Fold(text string, folds func(jsontree.Path) bool) (edits splice.Edits) {
	lines := t.outline(text)
	for i := 0; i < len(lines); i++ {
		if lines[i].path == nil || !folds(lines[i].path) {
			continue
		}
		value := lines.below(i)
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

// Copy returns the edit that writes a map of a document again, with all its actions and branches, as the value of some new
// keys. These go at the top of the map at parent, which must lack the first. It fails if the map's lines are not whole branches, or if they have no action of their own.
func (t *Template) Copy(text string, from, parent jsontree.Path, keys ...string) (_ udiff.Edit, ok bool) {
	lines := t.outline(text)
	source, place := lines.find(from), lines.find(parent)
	if source < 0 || place < 0 || lines[source].before != lines[place].after {
		return udiff.Edit{}, false
	}
	value, isWhole := t.wholeBranches(lines[source], lines.below(source))
	_, inline, _ := strings.Cut(lines[source].text, ":")
	writesLines := t.In(inline) || slices.ContainsFunc(value, t.isActions)
	if !isWhole || !writesLines {
		return udiff.Edit{}, false
	}
	siblings := lines.below(place)
	column := indentOf(siblings[slices.IndexFunc(siblings, outlineLine.isContent)].text) // from is among them
	step := column - indentOf(lines[place].text)
	newline := lines[place].text[len(strings.TrimRight(lines[place].text, "\r\n")):]
	var copied []string
	for i, key := range keys {
		copied = append(copied, strings.Repeat(" ", column+i*step)+key+":")
	}
	column += (len(keys) - 1) * step
	shift := column - indentOf(lines[source].text)
	if t.In(inline) {
		copied[len(copied)-1] += " " + t.add(action{text: shifted(t.Restore(strings.TrimSpace(strings.Replace(inline, "#", "", 1))), shift), writes: true, isAdded: true})
	}
	for _, l := range value {
		copied = append(copied, t.fold(shifted(t.Unmask(strings.TrimRight(l.text, "\r\n")), shift), nil, nil, column+1))
	}
	at := lines[place+1].offset
	return udiff.Edit{Start: at, End: at, New: strings.Join(copied, newline) + newline}, true
}

func (t *Template) isActions(l outlineLine) bool {
	actions := t.actionsIn(l.text)
	return len(actions) > 0 && actions[0].alone
}

// wholeBranches cuts from a field's lines the actions at their end that belong to what follows, such as an if around the next field.
func (t *Template) wholeBranches(key outlineLine, value outline) (_ outline, isWhole bool) {
	in, end := key.after, 0
	for i, l := range value {
		isOpen := end > 0 && value[end-1].after != in
		if isOpen || l.isContent() || t.writesBelow(l, key) {
			end = i + 1
		}
	}
	value = value[:end]
	leaves := func(l outlineLine) bool { return l.after != in && l.after.nesting() <= in.nesting() }
	isClosed := end == 0 || value[end-1].after == in
	return value, key.before == in && isClosed && !slices.ContainsFunc(value, leaves)
}

func (t *Template) writesBelow(l, key outlineLine) bool {
	return slices.ContainsFunc(t.actionsIn(l.text), func(a *action) bool { return a.writes && a.column() > indentOf(key.text) })
}

var indentation = regexp.MustCompile(`\bn?indent +(\d+)`)

// shifted moves a line of a template, and the lines that it writes, by some columns.
func shifted(line string, columns int) string {
	line = indentation.ReplaceAllStringFunc(line, func(call string) string {
		name, width, _ := strings.Cut(call, " ")
		n, _ := strconv.Atoi(strings.TrimSpace(width)) // the pattern has only digits there
		return name + " " + strconv.Itoa(max(n+columns, 0))
	})
	own := indentOf(line)
	if own == 0 {
		return line
	}
	return strings.Repeat(" ", max(own+columns, 0)) + line[own:]
}
