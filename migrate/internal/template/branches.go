package template

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// editEachBranch edits each way through a document on its own, and joins the results. That is for a field which several
// branches set, since YAML shows only the last of those. It fails if no way is a manifest, or if two need different
// edits of a line that they share.
func (t *Template) editEachBranch(doc *manifest.Document, place int, convert func(*manifest.Document) *jsontree.Value) (_ string, ok bool) {
	choices, _ := t.choices(doc.Text) // with a fault there, the result is not verified either
	var lines []string
	var branches []*branch
	t.lines(doc.Text, func(line string, in *branch) {
		lines, branches = append(lines, line), append(branches, in)
	})
	joined, isEdited := slices.Clone(lines), make([]bool, len(lines))
	for _, c := range choices {
		variant := t.render(doc.Text, c)
		if value, _ := variant.Value(); value.Get("kind") == nil {
			continue
		}
		want := convert(variant)
		if want == nil {
			return "", false
		}
		text, fault := t.editAt(variant, want, place)
		if fault != nil {
			return "", false
		}
		edited := byLine(variant.Text, text)
		for i, in := range branches {
			if !c.takes(in) {
				continue
			}
			if isEdited[i] && joined[i] != edited[0] {
				return "", false
			}
			joined[i], isEdited[i], edited = edited[0], true, edited[1:]
		}
	}
	return strings.Join(joined, ""), slices.Contains(isEdited, true)
}

// byLine returns what becomes of each line of a text. New lines count as part of the first line that they replace, or else of the one above.
func byLine(before, after string) []string {
	lines := slices.Collect(strings.Lines(before))
	for _, e := range splice.Between(before, after) {
		first := strings.Count(before[:e.Start], "\n")
		replaced := len(slices.Collect(strings.Lines(before[e.Start:e.End])))
		clear(lines[first : first+replaced])
		switch {
		case replaced > 0, first == 0:
			lines[first] = e.New + lines[first]
		default:
			lines[first-1] += e.New
		}
	}
	return lines
}
