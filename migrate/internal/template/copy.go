package template

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/internal/jsontree"
)

var (
	// indentation is the end of an action that sets the column of every line that it writes.
	indentation = regexp.MustCompile(`\| *(n?)indent +(\d+) *-?\}\}`)
	// sideEffect is an action after which a variable or a map has another value.
	sideEffect = regexp.MustCompile(`\{\{-?\s*\$\w*\s*:?=|\$\w*\s*=|[\s({|](set|unset|(?i:(must)?merge\w*))\s`)
)

// Copy returns the edit that writes a map of a document again, with all its actions and branches, as the value of some new
// keys. These go at the top of the map at parent, which must lack the first.
//
// A render tries only some values, so the copy must be right by its text alone. Copy fails unless the map's lines are whole
// branches, each can be moved to another column, and nothing between the two places has a side effect.
// It also fails for a map in which no action writes or chooses lines, since an ordinary edit can copy that.
func (t *Template) Copy(text string, from, parent jsontree.Path, keys ...string) (_ udiff.Edit, ok bool) {
	lines := t.outline(text)
	source, place := lines.find(from), lines.find(parent)
	if source < 0 || place < 0 || lines[source].before != lines[place].after {
		return udiff.Edit{}, false
	}
	key := lines[source]
	value, isWhole := t.wholeBranches(key, lines.below(source))
	hasActions := t.actionAfterKey(key) != nil || slices.ContainsFunc(value, t.isActions)
	isPure := !sideEffect.MatchString(t.Unmask(lines[place : source+1+len(value)].text()))
	if !isWhole || !hasActions || !isPure || !t.canShift(key, value) {
		return udiff.Edit{}, false
	}
	siblings := lines.below(place)
	column := indentOf(siblings[slices.IndexFunc(siblings, outlineLine.isContent)].text) // from is among them
	step := column - indentOf(lines[place].text)
	var copied []string
	for i, name := range keys {
		copied = append(copied, strings.Repeat(" ", column+i*step)+name+":")
	}
	column += (len(keys) - 1) * step
	shift := column - indentOf(key.text)
	if a := t.actionAfterKey(key); a != nil {
		copied[len(copied)-1] += " " + t.add(action{text: shifted(a.text, shift), writes: true, isAdded: true})
	}
	for _, l := range value {
		if l.isContent() || t.In(l.text) {
			copied = append(copied, t.fold(shifted(t.Unmask(strings.TrimRight(l.text, "\r\n")), shift), nil, nil, column+1))
		}
	}
	newline := key.text[len(strings.TrimRight(key.text, "\r\n")):]
	at := lines[place+1].offset
	return udiff.Edit{Start: at, End: at, New: strings.Join(copied, newline) + newline}, true
}

func (t *Template) isActions(l outlineLine) bool {
	actions := t.actionsIn(l.text)
	return len(actions) > 0 && actions[0].alone
}

// actionAfterKey returns the action that writes lines below a key from the key's own line, or nil.
func (t *Template) actionAfterKey(key outlineLine) *action {
	if actions := t.actionsIn(key.text); len(actions) == 1 && actions[0].commented {
		return actions[0]
	}
	return nil
}

// wholeBranches cuts from a field's lines the actions at their end that belong to what follows, such as an if around the next field.
func (t *Template) wholeBranches(key outlineLine, value outline) (_ outline, isWhole bool) {
	mayWriteBelow := func(a *action) bool {
		return a.writes && (a.column() < 0 || slices.Max(a.columns()) > indentOf(key.text))
	}
	in, end := key.after, 0
	for i, l := range value {
		isOpen := end > 0 && value[end-1].after != in
		if isOpen || l.isContent() || slices.ContainsFunc(t.actionsIn(l.text), mayWriteBelow) {
			end = i + 1
		}
	}
	value = value[:end]
	leaves := func(l outlineLine) bool { return l.after != in && l.after.nesting() <= in.nesting() }
	isClosed := end == 0 || value[end-1].after == in
	return value, key.before == in && isClosed && !slices.ContainsFunc(value, leaves)
}

// canShift reports whether [shifted] moves all that a field's lines write. It cannot move the spaces inside a named template.
func (t *Template) canShift(key outlineLine, value outline) bool {
	_, inline, _ := strings.Cut(key.text, ":")
	if a := t.actionAfterKey(key); !isBlank(inline) || (a != nil && !setsItsColumn(a.text)) {
		return false
	}
	return !slices.ContainsFunc(value, func(l outlineLine) bool {
		text := t.Unmask(l.text)
		if t.isActions(l) && t.actionsIn(l.text)[0].writes {
			return !setsItsColumn(text)
		}
		hasAnchor := strings.Contains(l.text, ": &")
		leavesComment := slices.ContainsFunc(t.actionsIn(l.text), func(a *action) bool { return a.leavesComment })
		return hasAnchor || leavesComment || indenter.MatchString(strings.Join(anyAction.FindAllString(text, -1), ""))
	})
}

// setsItsColumn reports whether one number in a line of actions decides where each line starts that it writes.
func setsItsColumn(line string) bool {
	match := indentation.FindStringSubmatch(line)
	if match == nil || len(indenter.FindAllString(line, -1)) > 1 {
		return false
	}
	startsANewLine := match[1] == "n"
	return startsANewLine || indentOf(line) == 0
}

// shifted moves a line of a template, and the lines that it writes, by some columns.
func shifted(line string, columns int) string {
	if at := indentation.FindStringSubmatchIndex(line); at != nil {
		width, _ := strconv.Atoi(line[at[4]:at[5]]) // the pattern has only digits there
		line = line[:at[4]] + strconv.Itoa(max(width+columns, 0)) + line[at[5]:]
	}
	own := indentOf(line)
	if own == 0 {
		return line
	}
	return strings.Repeat(" ", max(own+columns, 0)) + line[own:]
}
