package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// template plans a text with actions, by masking them.
func (t text) template(source string) *Outcome {
	t.masked = template.Mask(source)
	inner := t.inner(t.masked.Text)
	out := &Outcome{isEncrypted: inner.isEncrypted}
	out.addInner(inner, t.masked.Offset)
	if len(inner.Edits) > 0 {
		out.Edits = splice.Between(source, t.masked.Unmask(inner.Edits.Apply(t.masked.Text)))
	}
	unmask := func(n *Note) {
		if n != nil {
			for _, text := range []*string{&n.Message, &n.Field, &n.Object.Name, &n.Object.Namespace} {
				*text = t.masked.Restore(*text)
			}
		}
	}
	unmask(out.Held)
	for i := range out.Notes {
		unmask(&out.Notes[i])
	}
	for _, site := range out.Sites {
		site.Name, site.Namespace = t.masked.Restore(site.Name), t.masked.Restore(site.Namespace)
		unmask(site.Reason)
		unmask(site.unproven)
	}
	t.accountForFallbacks(out, source)
	t.reportRequiredVersions(out)
	return out
}

// accountForFallbacks is for the old versions that a template names only for some clusters. In a chart, a render has shown whether the target gets them.
func (t text) accountForFallbacks(out *Outcome, source string) {
	for _, m := range t.moves.Mentions(source, nil) {
		conditions := t.masked.ConditionsAt(m.Offset)
		switch span := (template.Span{Start: m.Offset, End: m.Offset + 1}); {
		case t.chart != nil && t.chart.AsksCluster(t.file.Path, conditions):
			out.accounted = append(out.accounted, span)
		case template.AsksCluster(conditions):
			out.unsure = append(out.unsure, span)
		}
	}
}

func (t text) templateDocument(doc *manifest.Document) *Outcome {
	choice, isFragment := t.choiceOf(doc), t.callersMayAdd(doc)
	plan := func(doc *manifest.Document) *document { return t.planTemplate(doc, choice, isFragment) }
	d := plan(doc)
	if d.Held != nil && t.chart != nil && !isFragment {
		return cmp.Or(d.planSimplified(plan), d.Outcome)
	}
	return d.Outcome
}

func (t text) planTemplate(doc *manifest.Document, choice *template.Choice, isFragment bool) *document {
	value, fault := doc.Value()
	d := t.newDocument(doc, value)
	d.IsFragment = isFragment
	switch {
	case choice != nil:
		d.planChosen(choice, fault)
	case fault != nil:
		d.relabel(fault)
	default:
		if d.edit(d.planInner()); !d.isPatch && d.file.Role != input.RoleProse {
			d.reportLeftovers()
		}
		if d.chart != nil {
			d.reportChosenItems()
			d.reportRenderedLeftovers(nil)
		}
	}
	return d
}

// callersMayAdd reports whether a document is in a named template, unless its chart calls that, and only as a whole document.
// The callers of a library chart's templates are elsewhere.
func (t text) callersMayAdd(doc *manifest.Document) bool {
	at := strings.Index(doc.Text, "apiVersion")
	if at < 0 {
		return false
	}
	name, isNamed := t.masked.DefinitionAt(doc.Offset + at)
	switch {
	case !isNamed:
		return false
	case t.chart != nil:
		return !t.chart.IsOnlyCalledWhole(name)
	}
	return !t.masked.IsOnlyCalledWhole(name)
}

// editTemplate gives a masked document a new value, if that is right whichever branches are taken.
func (d *document) editTemplate(value *jsontree.Value) {
	// Where the template chooses the apiVersion, it is changed where it is defined, and its lines here stay.
	isChosen := !jsontree.Equal(d.Root.Get("apiVersion"), d.written.Get("apiVersion")) || len(d.redefinitions) > 0
	asWritten := func(out, written *jsontree.Value) *jsontree.Value {
		if isChosen && out != nil {
			return out.With("apiVersion", written.Get("apiVersion"))
		}
		return out
	}
	if gainsSelector := d.written.At(selectorPath()) == nil && value.At(selectorPath()) != nil; gainsSelector && d.chart != nil {
		if reason := d.changingLabel(d.Document.Document); reason != nil {
			d.hold(reason)
			return
		}
	}
	var inBranch *Note // why some way through the branches cannot be converted
	edited, fault := d.masked.Edit(d.Document.Document, asWritten(value, d.written), func(variant *manifest.Document) *jsontree.Value {
		written, _ := variant.Value() // the caller has read it
		v := d.newDocument(variant, written)
		v.IsFragment = d.IsFragment
		if isChosen {
			v.Root = written.With("apiVersion", d.Root.Get("apiVersion"))
		}
		if out := v.decideAll(nil, v.Root, v.Document.Sites()); v.Held == nil {
			return asWritten(out, written)
		}
		inBranch = cmp.Or(inBranch, v.Held)
		return nil
	})
	if fault != nil {
		if inBranch != nil {
			fault.Message, fault.Hint = fault.Message+": in one case, "+inBranch.Message, cmp.Or(inBranch.Hint, fault.Hint)
		}
		d.hold(manualStep(fault.Offset, fault.Message, fault.Hint))
		return
	}
	if risk := d.masked.Risk(d.Document.Document, edited); risk != nil {
		d.needRender(manualStep(risk.Offset, risk.Message, "edit it by hand"))
	}
	d.setText(edited)
}

var apiVersionAtMargin = regexp.MustCompile(`(?m)^apiVersion: *["']?`)

// relabel converts a manifest that does not parse, if only its apiVersion has to change.
func (d *document) relabel(fault *manifest.Error) *Outcome {
	m := d.moves.From(reference.TypeOf(d.Text))
	found := apiVersionAtMargin.FindAllStringIndex(d.Text, 2)
	if m == nil || d.isPatch || len(found) != 1 {
		return d.Outcome
	}
	if d.decideUnparsed(m, found[0][0], fault) {
		old := m.Kind.APIVersion(m.From)
		d.setText(d.Text[:found[0][1]] + m.Kind.APIVersion(m.Goal.Version) + d.Text[found[0][1]+len(old):])
	}
	return d.Outcome
}

// decideUnparsed records the site of a manifest that does not parse, and reports whether it can take the new apiVersion with no other change.
func (d *document) decideUnparsed(m *reference.Move, offset int, fault *manifest.Error) bool {
	old := jsontree.NewObject().With("apiVersion", jsontree.NewString(m.Kind.APIVersion(m.From)))
	p := proposal{value: jsontree.NewNull()}
	notYAML := refusal(nil, fmt.Sprintf("this %s is not valid YAML until it is rendered, and some of its fields may have to change", m.Kind.Kind), d.byHand(m))
	notYAML.offset = fault.Offset
	switch {
	case !m.Possible():
		p = d.proposeDraft(m.Kind, old)
	case d.IsFragment && len(m.Dependencies()) > 0, template.MayDependOn(d.masked, d.Text, m.Dependencies()):
		p = notYAML
	}
	d.Objects++
	d.recordObject(find.Site{Field: jsontree.Path{}, Move: m}, old, p)
	site := d.Outcome.Sites[len(d.Outcome.Sites)-1]
	site.Offset = offset
	return site.Decision == Edited
}
