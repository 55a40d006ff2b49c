package plan

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// planSimplified gives a chart's document a second try, in a simpler form that renders the same objects: the values that no
// rule looks at are masked, and a selector that the old version took from templated labels is written out.
// Helm must confirm the result. It returns nil if there is no simpler form.
func (d *document) planSimplified(plan func(*manifest.Document) *document) *Outcome {
	if len(d.Outcome.Sites) == 0 {
		return nil
	}
	site := d.Outcome.Sites[len(d.Outcome.Sites)-1] // the document's own comes after those inside it
	if site.Move == nil || !site.Move.Possible() {
		return nil
	}
	edits := d.masked.Fold(d.Text, func(path jsontree.Path, value string) bool {
		return len(path) > 1 && !dependsOn(site.Move, path) && !d.moves.MayBeIn(value)
	})
	var notes []Note
	if folded := (&manifest.Document{Text: edits.Apply(d.Text)}); defaultsSelector(site.Move) && d.lacksSelector(folded) {
		offset := edits.Origin(folded.Locate(podLabelsPath()))
		if reason := d.changingLabel(folded); reason != nil {
			reason.Offset = offset
			site.Decision, site.Reason = Blocked, reason
			return &Outcome{Sites: d.Outcome.Sites, Objects: d.Objects, accounted: d.accounted, Notes: []Note{*reason}, Held: reason}
		}
		if edit, ok := d.masked.Copy(d.Text, podLabelsPath(), jsontree.Keys("spec"), "selector", "matchLabels"); ok {
			edits, _ = edits.With(edit) // nothing that a rule reads is folded
			notes = append(notes, newNote(AboutConversion, finding.Warning, finding.ChangedValue, offset,
				"spec.selector now repeats these labels and their template actions, because the old version selected all of them",
				"a selector can never change, so remove the labels from it that may differ between upgrades"))
		}
	}
	if len(edits) == 0 {
		return nil
	}
	simple := plan(&manifest.Document{Text: edits.Apply(d.Text), Offset: d.Offset})
	out := &Outcome{}
	if out.addInner(simple.Outcome, edits.Origin); out.Held != nil {
		return out // whose reason is the one that is left
	}
	out.Notes = append(out.Notes, notes...)
	out.Edits = splice.Between(d.Text, simple.Edits.Apply(simple.Text))
	for _, site := range out.Sites {
		if site.Decision == Edited {
			site.unproven = d.Held
		}
	}
	return out
}

// dependsOn reports whether a rule of a move reads or writes the value at a path, or part of it.
func dependsOn(m *reference.Move, path jsontree.Path) bool {
	overlaps := func(field jsontree.Path) bool {
		n := min(len(path), len(field))
		return path[:n].HasPrefix(field[:n])
	}
	return slices.ContainsFunc(m.Dependencies(), func(t converter.Dependency) bool {
		return overlaps(t.Field) || slices.ContainsFunc(t.Reads, overlaps) || slices.ContainsFunc(t.Tests, overlaps)
	})
}
