package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// choiceOf returns how a template chooses the apiVersion of a document, or nil if it does not, or if its kind has no old version.
func (t text) choiceOf(doc *manifest.Document) *template.Choice {
	choice := t.masked.ChoiceOf(doc, template.AsksCluster)
	if t.chart != nil {
		choice = t.chart.ChoiceOf(t.file.Path, t.masked, doc)
	}
	if choice == nil || !slices.ContainsFunc(choice.Kinds, func(kind template.Word) bool { return kind.HasAction || len(t.moves.OfKind(kind.Text)) > 0 }) {
		return nil
	}
	// Branches that each write a kind of their own are only several manifests in one document.
	hasOwnKinds := !choice.HasAlternative && len(choice.APIVersions) <= len(choice.Kinds)
	if hasOwnKinds && !choice.AsksCluster && !hasAction(choice.APIVersions) {
		return nil
	}
	return choice
}

func hasAction(words []template.Word) bool {
	return slices.ContainsFunc(words, func(w template.Word) bool { return w.HasAction })
}

// planChosen plans a document whose apiVersion the template chooses. What counts is the one that the target gets.
func (d *document) planChosen(choice *template.Choice, fault *manifest.Error) {
	written := d.writtenMoves(choice)
	if len(written) == 1 && d.isGuarded(choice, written[0]) {
		d.planGuarded(choice, written[0], fault)
		return
	}
	rendered, isShown, err := d.renderedMoves(choice)
	if !isShown && d.chart != nil {
		d.addUnseenUses(choice)
	}
	isForOtherClusters := d.chart != nil && err == nil && choice.AsksCluster // so it is rightly missing from a render
	isKnown := isShown || isForOtherClusters
	areAllOld := len(written) > 1 && len(written) == len(choice.APIVersions)
	switch {
	case len(rendered) > 0:
		d.planRedefined(choice, rendered[0], fault)
		return
	case areAllOld && (!isKnown || !d.hasSuccessor(written[0])):
		d.refuseChosen(written[0], "each apiVersion that this template chooses from is old")
		return
	case d.chart == nil:
	case !isKnown && d.mayChooseOld(choice):
		d.warnUnrendered("the chart chooses this apiVersion and may choose an old one", err)
	case d.reportLoneVersions(choice, err):
		return
	case !choice.AsksCluster:
		d.reportChoicesByValues(choice)
	}
	// Other values may still give an old version that is written here. One that is only for other clusters is accounted for.
	d.unsure = append(d.unsure, d.typeLines()...)
	if fault == nil && d.chart != nil {
		d.reportRenderedLeftovers(choice)
	}
	// A branch that is there for older clusters stays whole. In any other, the references still follow.
	if isFallback := len(written) == len(choice.APIVersions); fault == nil && !isFallback {
		d.Root = d.Root.With("apiVersion", jsontree.NewString(""))
		d.edit(d.planInner())
	}
}

// warnUnrendered reports a doubt that only a render of the document could settle. err is why the chart does not render, or nil.
func (d *document) warnUnrendered(doubt string, err error) {
	cause := "none of the values that were tried renders this object"
	if err != nil {
		cause = "it does not render: " + explainFailure(err.Error())
	}
	d.Notes = append(d.Notes, newNote(AboutText, finding.Warning, finding.NotChecked, strings.Index(d.Text, "apiVersion:"),
		doubt+", but "+cause, "render it with your values, and pipe that to: crdshift status -"))
}

// typeLines returns the lines of the document that have its apiVersion.
func (d *document) typeLines() (spans []template.Span) {
	for _, at := range apiVersionAtMargin.FindAllStringIndex(d.Text, -1) {
		spans = append(spans, template.Span{Start: at[0], End: manifest.LineEnd(d.Text, at[0])})
	}
	return spans
}

// writtenMoves lists the moves out of the apiVersions that the document spells out.
func (d *document) writtenMoves(choice *template.Choice) (moves []*reference.Move) {
	for _, apiVersion := range choice.APIVersions {
		for _, kind := range choice.Kinds {
			if m := d.moves.From(apiVersion.Text, kind.Text); m != nil {
				moves = append(moves, m)
				break
			}
		}
	}
	return moves
}

// renderedMoves lists the moves out of the types that Helm gives the document for the target. isShown is false if that takes a render, and none has the document.
func (d *document) renderedMoves(choice *template.Choice) (moves []*reference.Move, isShown bool, _ error) {
	if d.chart == nil || !d.mayChooseOld(choice) {
		return nil, d.chart != nil, nil
	}
	objects, err := d.chart.Objects(d.ctx, d.file.Path)
	for _, object := range objects {
		gvk := object.Type
		isKind := func(kind template.Word) bool { return kind.HasAction || kind.Text == gvk.Kind }
		isVersion := func(apiVersion template.Word) bool {
			return apiVersion.HasAction || apiVersion.Text == gvk.GroupVersion().String()
		}
		if !slices.ContainsFunc(choice.Kinds, isKind) {
			continue
		}
		isShown = true
		if m := d.moves.From(gvk.GroupVersion().String(), gvk.Kind); m != nil && slices.ContainsFunc(choice.APIVersions, isVersion) {
			moves = append(moves, m)
		}
	}
	return moves, isShown, err
}

// splitVersion matches a version that an action continues, as in v1{{ .suffix }}.
var splitVersion = regexp.MustCompile(`/v\d+\{\{`)

// mayChooseOld reports whether an old version is in any text on which the choice depends, so that the chart must be rendered.
func (d *document) mayChooseOld(choice *template.Choice) bool {
	return slices.ContainsFunc(choice.APIVersions, func(apiVersion template.Word) bool {
		return splitVersion.MatchString(apiVersion.Text) || d.chart.MayDependOn(d.file.Path, apiVersion.Text, d.moves.HasOldVersion)
	})
}

// isGuarded reports whether a document is written only if the cluster serves its old version. A test that also asks for the new
// version makes it a fallback.
func (d *document) isGuarded(choice *template.Choice, m *reference.Move) bool {
	if len(choice.Guards) == 0 || !m.Possible() {
		return false
	}
	return !template.AsksFor(d.masked.ConditionsAround(choice.APIVersions[0].Offset), m.New().GroupVersion().String())
}

// planGuarded is for an object that is written only if the cluster serves its old version. The guard moves with it.
func (d *document) planGuarded(choice *template.Choice, m *reference.Move, fault *manifest.Error) {
	old, now := m.Old().GroupVersion().String(), m.New().GroupVersion().String()
	if d.chart == nil {
		d.refuseChosen(m, "this object is written only if the cluster serves "+old+", and that test must change with it")
		return
	}
	if fault != nil {
		d.relabel(fault)
	} else {
		d.edit(d.planInner())
	}
	for _, at := range choice.Guards {
		d.redefinitions = append(d.redefinitions, chart.Edit{File: d.file.Path, Edit: udiff.Edit{Start: at, End: at + len(old), New: now}})
	}
	d.guards = append(d.guards, old, old+"/"+m.Kind.Kind)
	d.needRender(manualStep(strings.Index(d.Text, "apiVersion:"), "this object is written only if the cluster serves "+old+", and no render shows that this test can change with it", d.byHand(m)))
}

// planRedefined converts the fields of an object that the target gets in an old version, and changes that version where it is defined.
func (d *document) planRedefined(choice *template.Choice, m *reference.Move, fault *manifest.Error) {
	for _, apiVersion := range choice.APIVersions {
		if m.Possible() {
			d.redefinitions = append(d.redefinitions, d.chart.Redefine(d.file.Path, apiVersion, d.renamer(m, apiVersion.Text))...)
		}
	}
	d.accounted = append(d.accounted, d.typeLines()...)
	switch {
	case m.Possible() && len(d.redefinitions) == 0:
		d.refuseChosen(m, fmt.Sprintf("Helm renders this as %s, and that is not written out in the chart's templates or values", m.Old().GroupVersion()))
	case m.Possible() && d.chart.SchemaLacks(m.Old().GroupVersion().String(), m.New().GroupVersion().String()):
		d.refuseChosen(m, fmt.Sprintf("values.schema.json allows the apiVersion %s, and must first allow %s", m.Old().GroupVersion(), m.New().GroupVersion()))
	case fault != nil:
		d.decideUnparsed(m, strings.Index(d.Text, "apiVersion:"), fault)
	default:
		d.Root = d.Root.With("apiVersion", jsontree.NewString(m.Old().GroupVersion().String()))
		d.edit(d.planInner())
	}
	d.needRender(manualStep(strings.Index(d.Text, "apiVersion:"), "the chart chooses this apiVersion, and no render shows that it can be changed where it is defined", d.byHand(m)))
}

// renamer gives the new form of each old apiVersion of a move's kind. Where the line has the group, an action writes only the version.
func (d *document) renamer(m *reference.Move, line string) func(word string) string {
	hasGroup := strings.HasPrefix(line, m.New().Group+"/{{") && m.Old().Group == m.New().Group
	return func(word string) string {
		if hasGroup && d.moves.From(schema.GroupVersion{Group: m.Old().Group, Version: word}.String(), m.Kind.Kind) != nil {
			return m.New().Version
		}
		if other := d.moves.From(word, m.Kind.Kind); other != nil && other.Kind == m.Kind {
			return m.New().GroupVersion().String()
		}
		return ""
	}
}

func (d *document) refuseChosen(m *reference.Move, message string) {
	offset := strings.Index(d.Text, "apiVersion:")
	reason := manualStep(offset, message, d.byHand(m))
	d.Objects++
	d.Outcome.Sites = append(d.Outcome.Sites, &Site{Move: m, Offset: offset, Field: "apiVersion", NamesVersion: true, Decision: Blocked, Reason: reason})
	d.accounted = append(d.accounted, d.typeLines()...)
	d.hold(reason)
}
