package template

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// Gap is a place in an object that is filled in later.
type Gap struct {
	Path jsontree.Path
	// Offset is that of its action, or -1 if that is the value at Path.
	Offset int
	// Action is the text of the actions that fill it, or "" for a placeholder.
	Action string
	filler filler
}

// IsValue reports whether the gap is a value or part of one, and not further fields or items.
func (g Gap) IsValue() bool { return g.filler == value }

// Is reports whether the gap is the value of a field that a pattern matches.
func (g Gap) Is(field jsontree.Path) bool {
	return g.filler == value && len(g.Path) == len(field) && g.Path.HasPrefix(field)
}

type filler int

const (
	value   filler = iota // an action or a variable gives the value, or part of it
	entries               // an action writes lines, which add fields or items to the value
)

// Placeholders lists the strings and keys of an object that match a pattern.
func Placeholders(obj *jsontree.Value, pattern *regexp.Regexp) []Gap {
	return gapsIn(obj, pattern.MatchString, func(string) string { return "" })
}

// Unknown returns the gap of a field that another program writes, in any form.
func Unknown(path jsontree.Path) Gap { return Gap{Path: path, Offset: -1, filler: entries} }

// Anywhere returns the gap of an object to which other text may add fields at any depth.
func Anywhere() Gap { return Gap{Offset: -1, filler: value} }

// Blanks lists the fields of an object that have no value.
func Blanks(obj *jsontree.Value) (gaps []Gap) {
	obj.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if v.Kind() == jsontree.Null {
			gaps = append(gaps, Unknown(slices.Clone(path)))
		}
		return true
	})
	return gaps
}

func gapsIn(obj *jsontree.Value, hasGap func(string) bool, restore func(string) string) (gaps []Gap) {
	obj.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if len(path) > 0 && hasGap(path.Last().Name) {
			gaps = append(gaps, Gap{Path: slices.Clone(path.Parent()), Offset: -1, Action: restore(path.Last().Name), filler: entries})
		}
		if hasGap(v.Text()) {
			gaps = append(gaps, Gap{Path: path, Offset: -1, Action: restore(v.Text()), filler: value})
		}
		return true
	})
	return gaps
}

// Gaps lists those of a document of the masked text, which must parse.
func (t *Template) Gaps(doc *manifest.Document) []Gap {
	obj, _ := doc.Value()
	return append(gapsIn(obj, t.In, t.Restore), t.lineGaps(doc)...)
}

// lineGaps lists the gaps of the actions that write whole lines, or that leave part of a line out.
func (t *Template) lineGaps(doc *manifest.Document) (gaps []Gap) {
	root, fault := doc.Root()
	if fault != nil {
		return []Gap{{Offset: fault.Offset}}
	}
	at := 0
	for line := range strings.Lines(doc.Text) {
		actions := t.actionsIn(line)
		offset := at + len(line) - len(strings.TrimLeft(line, " "))
		at += len(line)
		if branching := t.branchingIn(line); len(branching) > 0 && !actions[0].alone && branching[0].before != branching[len(branching)-1].after {
			gaps = append(gaps, Gap{Offset: offset})
		}
		for _, a := range actions {
			if writesLines := a.writes && (a.alone || a.leavesComment || indenter.MatchString(a.text)); !writesLines {
				continue
			}
			for _, column := range a.columns() {
				for _, path := range owners(doc.Text, root, offset+1, column) {
					gaps = append(gaps, Gap{Path: path, Offset: offset, Action: a.text, filler: entries})
				}
			}
		}
	}
	return gaps
}

// columns returns [action.column] and, if that is another, the column of the first line. Go's indent adds to the spaces before the action.
func (a *action) columns() []int {
	match := indentation.FindStringSubmatch(a.text)
	isIndent := a.alone && match != nil && match[1] == ""
	if own := indentOf(a.text); isIndent && own > 0 && !strings.HasPrefix(a.text[own:], "{{-") {
		return []int{a.column(), own + a.column()}
	}
	return []int{a.column()}
}

// column returns the indentation of the lines that an action writes, or -1 if it cannot be told.
func (a *action) column() int {
	code := strings.TrimLeft(a.text, " ")
	own := len(a.text) - len(code)
	if strings.HasPrefix(code, "{{-") {
		own = 0
	}
	matches := indenter.FindAllStringSubmatch(strings.Join(anyAction.FindAllString(code, -1), ""), -1)
	if len(matches) == 0 {
		return cmp.Or(max(own, a.foldedAt), -1)
	}
	last := matches[len(matches)-1]
	column, err := strconv.Atoi(last[2])
	if err != nil {
		return -1
	}
	return column
}

// owners lists the values that lines written at an offset, in a column, may belong to.
func owners(text string, node *manifest.Node, offset, column int) (paths []jsontree.Path) {
	columnOf := func(slot *manifest.Slot) int { return slot.Start - strings.LastIndexByte(text[:slot.Start], '\n') - 1 }
	var path jsontree.Path
	for {
		i := sort.Search(len(node.Slots), func(i int) bool { return node.Slots[i].Start >= offset }) - 1
		if i < 0 || column >= 0 && columnOf(node.Slots[i]) > column {
			return append(paths, path)
		}
		slot := node.Slots[i]
		step := jsontree.Index(i)
		if slot.Key != nil {
			step = jsontree.Key(slot.Name)
		}
		if column < 0 || columnOf(slot) == column {
			paths = append(paths, path)
		}
		// A list's dashes may stand level with its key.
		mayBeList := slot.Value.Content == slot.Value.End || slot.Value.Kind == manifest.Sequence && len(slot.Value.Slots) > 0 && columnOf(slot.Value.Slots[0]) == column
		if columnOf(slot) == column && (slot.Key == nil || !mayBeList) {
			return paths
		}
		path = path.Child(step)
		node = slot.Value
	}
}

// Hides reports whether what fills the gap can change what a conversion does to an object.
func (g Gap) Hides(obj *jsontree.Value, t converter.Dependency) bool {
	if t.TakesPlaceholders && g.filler == value {
		// A placeholder may still stand for a whole map, unless it is inside a text of several lines.
		return g.MaySupply(obj, t.Field) && !strings.Contains(obj.At(g.Path).Text(), "\n")
	}
	isInactiveDefault := t.Action == converter.Defaults && !slices.Contains(t.Field, jsontree.Any()) && t.Inactive != nil && t.Inactive(obj)
	if g.MaySupply(obj, t.Field) && !isInactiveDefault {
		return true
	}
	if t.IfEmpty && !t.Conditional && g.Path.HasPrefix(t.Field) {
		return g.isAllOf(obj, t.Field) || (g.filler == value && len(g.Path) == len(t.Field))
	}
	isCondition := slices.ContainsFunc(t.Reads, func(read jsontree.Path) bool {
		isCopied := t.Action == converter.Defaults && g.filler != entries && len(g.Path) > len(read)
		return g.MaySupply(obj, read) || g.Path.HasPrefix(read) && !isCopied
	})
	isTested := slices.ContainsFunc(t.Tests, func(field jsontree.Path) bool { return g.MaySupply(obj, field) || g.isAllOf(obj, field) })
	if (isCondition || isTested) && acts(obj, t) {
		return true
	}
	if g.Path.HasPrefix(t.Field) && (t.Inactive == nil || !t.Inactive(obj)) {
		switch t.Action {
		case converter.Moves, converter.Drops:
			return g.filler == entries // whose indentation would have to follow
		case converter.Defaults, converter.Requires:
			return g.isAllOf(obj, t.Field)
		case converter.Rejects:
			isRead := slices.ContainsFunc(t.OwnReads, func(part jsontree.Path) bool { return g.MaySupply(obj, part) || g.Path.HasPrefix(part) })
			return !t.Conditional || !g.Escapes(t) && (isRead || g.isAllOf(obj, t.Field))
		}
		return true
	}
	return false
}

// Escapes reports whether the gap is a value that the conversion would only have validated.
func (g Gap) Escapes(t converter.Dependency) bool {
	return g.filler == value && t.OnlyValidates(g.Path)
}

// isAllOf reports whether a field is set only if the gap is filled.
func (g Gap) isAllOf(obj *jsontree.Value, field jsontree.Path) bool {
	return len(g.Path) == len(field) && g.Path.HasPrefix(field) && obj.At(g.Path).Kind() == jsontree.Null
}

// MaySupply reports whether the gap may write a field that the object does not show.
func (g Gap) MaySupply(obj *jsontree.Value, field jsontree.Path) bool {
	n := len(g.Path)
	if n >= len(field) || !g.Path.HasPrefix(field[:n]) {
		return false
	}
	return g.filler != entries || field[n] == jsontree.Any() || obj.At(g.Path).Child(field[n]) == nil
}

var topField = regexp.MustCompile(`^\w+:`)

// MayDependOn reports whether a document that does not parse can have a field that a conversion depends on. It goes by names alone.
func MayDependOn(t *Template, text string, dependencies []converter.Dependency) bool {
	names := map[string]bool{}
	for _, dependency := range dependencies {
		if len(dependency.Field) == 0 || dependency.Action == converter.Defaults || dependency.Action == converter.Requires || strings.Contains(text, dependency.Field.Last().Name) {
			return true
		}
		for _, step := range dependency.Field {
			names[step.Name] = true
		}
	}
	if len(dependencies) == 0 || t == nil {
		return len(dependencies) > 0
	}
	section := ""
	for line := range strings.Lines(text) {
		section = cmp.Or(topField.FindString(line), section)
		key, _, isField := strings.Cut(strings.TrimLeft(line, " -"), ":")
		for _, a := range t.actionsIn(line) {
			staysInMetadata := section == "metadata:" && (!a.alone || a.column() > 0)
			if a.writes && !staysInMetadata && (!isField || names[key] || t.In(key) || indenter.MatchString(a.text)) {
				return true
			}
		}
	}
	return false
}

// acts reports whether a rule may have something to do in an object.
func acts(obj *jsontree.Value, t converter.Dependency) bool {
	present := false
	obj.Update(t.Field, func(v *jsontree.Value) *jsontree.Value {
		present = true
		return v
	})
	switch t.Action {
	case converter.Defaults, converter.Requires:
		return !present || slices.Contains(t.Field, jsontree.Any())
	case converter.Rewrites:
		return present || !t.Conditional
	}
	return present
}
