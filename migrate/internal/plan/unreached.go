package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// This file is about the old versions of a chart that no render shows. Most are fallbacks for older clusters, and get no finding.
// The rest would make an object vanish on the target, or come back with other values.

// hasSuccessor reports whether the chart also writes a move's kind in the new version, so that the old one is a fallback.
func (d *document) hasSuccessor(m *reference.Move) bool {
	return d.chart != nil && m.Possible() && d.chart.Writes(m.New())
}

// reportLoneVersions is for the old versions that a document spells out for some clusters, and that the chart has no successor for.
// It reports whether one of them needs a person.
func (d *document) reportLoneVersions(choice *template.Choice, err error) (isRefused bool) {
	for _, apiVersion := range choice.APIVersions {
		written := d.writtenMoves(&template.Choice{APIVersions: []template.Word{apiVersion}, Kinds: choice.Kinds})
		if len(written) == 0 || !written[0].Possible() || d.hasSuccessor(written[0]) {
			continue
		}
		conditions := d.chart.Expand(d.file.Path, d.masked.ConditionsAround(apiVersion.Offset))
		switch {
		case template.AsksFor(conditions, apiVersion.Text):
			d.refuseChosen(written[0], "this object is written only if the cluster serves "+apiVersion.Text+", and that test must change with it")
			return true
		case template.AsksCluster(conditions) && strings.Contains(conditions, ".Values."):
			d.warnUnrendered("this object has only an old apiVersion, and the target may get it", err)
		}
	}
	return false
}

// reportChoicesByValues warns of each old version that a document's apiVersion can take with other values, on any cluster.
func (d *document) reportChoicesByValues(choice *template.Choice) {
	for _, use := range d.possibleUses(choice) {
		if d.chart.IsForAnyCluster(use.Edit) {
			old := use.move.Old().GroupVersion().String()
			d.Notes = append(d.Notes, newNote(AboutText, finding.Warning, finding.OldReference, strings.Index(d.Text, "apiVersion:"),
				"other values can still give this object the apiVersion "+old, "remove that choice from the chart, or make sure that no release uses it"))
			d.accounted = append(d.accounted, d.typeLines()...)
			return
		}
	}
}

// use is a definition of an old apiVersion that a document may get, with the edit that would convert it.
type use struct {
	chart.Edit
	move *reference.Move
}

func (d *document) possibleUses(choice *template.Choice) (uses []use) {
	for _, m := range d.moves.All() {
		if !slices.ContainsFunc(choice.Kinds, func(kind template.Word) bool { return kind.HasAction || kind.Text == m.Kind.Kind }) {
			continue
		}
		for _, apiVersion := range choice.APIVersions {
			renamed := d.renamer(m, apiVersion.Text)
			onlyOwn := func(word string) string {
				if word != m.Old().GroupVersion().String() && word != m.Old().Version {
					return ""
				}
				return renamed(word)
			}
			for _, edit := range d.chart.Redefine(d.file.Path, apiVersion, onlyOwn) {
				uses = append(uses, use{edit, m})
			}
		}
	}
	return uses
}

// addUnseenUses notes the definitions of old apiVersions that a document may use, although it is not converted with them.
func (d *document) addUnseenUses(choice *template.Choice) {
	for _, use := range d.possibleUses(choice) {
		if !use.move.Possible() || len(use.move.Dependencies()) > 0 {
			use.New = ""
		}
		d.unseenUses = append(d.unseenUses, use.Edit)
	}
}

// reportChosenItems is for the items of a chart's List whose apiVersion an action writes. They are not converted.
func (d *document) reportChosenItems() {
	for i, item := range d.Root.Get("items").Items() {
		masked, kind := item.Get("apiVersion").Text(), item.Get("kind").Text()
		if !d.masked.In(masked) {
			continue
		}
		at := d.Locate(jsontree.Keys("items").Child(jsontree.Index(i), jsontree.Key("apiVersion")))
		at += max(strings.Index(d.Text[at:manifest.LineEnd(d.Text, at)], masked), 0)
		apiVersion := template.Word{Text: d.masked.Restore(masked), Offset: d.masked.Offset(d.Offset + at), HasAction: true}
		choice := &template.Choice{APIVersions: []template.Word{apiVersion}, Kinds: []template.Word{{Text: kind}}}
		d.addUnseenUses(choice)
		uses := d.possibleUses(choice)
		if i := slices.IndexFunc(uses, func(u use) bool { return d.chart.IsForAnyCluster(u.Edit) }); i >= 0 {
			m := uses[i].move
			message := fmt.Sprintf("the chart can give this item of a List the apiVersion %s, and such an item is not converted", m.Old().GroupVersion())
			d.addManual(m, manualStep(at, message, "make each item a document of its own, or "+d.byHand(m)))
		}
	}
}

// reportRequiredVersions finds the places where a template fails unless the cluster serves a version that the target has removed.
func (t text) reportRequiredVersions(out *Outcome) {
	for _, required := range t.masked.Requirements() {
		moves := t.moves.OutOf(required.APIVersion)
		if required.Kind != "" {
			moves = slices.DeleteFunc(slices.Clone(moves), func(m *reference.Move) bool { return m.Kind.Kind != required.Kind })
		}
		isStillServed := required.Kind == "" && t.moves.Keeps(required.APIVersion)
		if len(moves) > 0 && !isStillServed && isRemoved(moves[0]) {
			out.addManual(moves[0], manualStep(required.Offset, "the template fails unless the cluster serves "+required.APIVersion, "test for the new version instead"))
		}
	}
}
