package splice

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Edits are changes to one text, in order and without overlap.
type Edits []udiff.Edit

// Between returns the edits that make one text of another. Each replaces whole lines.
func Between(before, after string) Edits {
	if before == after {
		return nil
	}
	edits := udiff.Lines(before, after)
	for i := range edits {
		edits[i].New = strings.Clone(edits[i].New) // so that an edit does not hold on to the whole text
	}
	return edits
}

// Shifted returns the edits of a text that starts at an offset in another.
func (es Edits) Shifted(offset int) Edits {
	out := slices.Clone(es)
	for i := range out {
		out[i].Start += offset
		out[i].End += offset
	}
	return out
}

// Apply returns the edited text.
func (es Edits) Apply(text string) string {
	if len(es) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, e := range es {
		out.WriteString(text[done:e.Start])
		out.WriteString(e.New)
		done = e.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// With returns the edits with one more, unless that meets one of them.
func (es Edits) With(edit udiff.Edit) (_ Edits, added bool) {
	i, _ := slices.BinarySearchFunc(es, edit, func(a, b udiff.Edit) int { return cmp.Compare(a.Start, b.Start) })
	if (i > 0 && es[i-1].End > edit.Start) || (i < len(es) && es[i].Start < edit.End) {
		return es, false
	}
	return slices.Insert(slices.Clip(es), i, edit), true
}

// Locator returns a function that says where the character at an offset of a text is once that is edited. Inside
// an edit, old and new lines are paired in order.
func (es Edits) Locator(text string) func(offset int) int {
	shifts := make([]int, len(es)+1)
	for i, e := range es {
		shifts[i+1] = shifts[i] + len(e.New) - (e.End - e.Start)
	}
	return func(offset int) int {
		i := sort.Search(len(es), func(i int) bool { return es[i].End > offset })
		if i == len(es) || offset < es[i].Start {
			return offset + shifts[i]
		}
		above := strings.Split(text[es[i].Start:offset], "\n")
		lines := strings.SplitAfter(strings.TrimSuffix(es[i].New, "\n"), "\n")
		line := min(len(above), len(lines)) - 1
		column := min(len(above[len(above)-1]), max(len(lines[line])-1, 0))
		return es[i].Start + shifts[i] + len(strings.Join(lines[:line], "")) + column
	}
}

// AreLines reports whether each edit of a text replaces whole lines.
func (es Edits) AreLines(text string) bool {
	isBoundary := func(at int) bool { return at == 0 || at == len(text) || text[at-1] == '\n' }
	return !slices.ContainsFunc(es, func(e udiff.Edit) bool { return !isBoundary(e.Start) || !isBoundary(e.End) })
}

// Origin returns the offset in a text of one in its edited form. An offset in an edit's new text gives the start of that edit.
func (es Edits) Origin(offset int) int {
	shift := 0
	for _, e := range es {
		if offset < e.Start+shift {
			break
		}
		if offset < e.Start+shift+len(e.New) {
			return e.Start
		}
		shift += len(e.New) - (e.End - e.Start)
	}
	return offset - shift
}
