package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/ordered"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// text says how some text of a file is to be read. It is copied, and changed, for each text inside that.
type text struct {
	*planner
	ctx  context.Context
	file *input.File
	// masked is set if the text is a template, and chart if that is one of a chart's own, which Helm can render.
	masked *template.Template
	chart  *chart.Chart
	// isPatch says that its documents are partial objects.
	isPatch bool
	// use is what the text around it says is done with its documents.
	use find.Use
	// isContinued says that a script appends more fields to its last document.
	isContinued bool
	// These are for the output of a render: that an overlay may still complete it, and that old fields in a new object are not to be repaired.
	requiresNothing, keepsLeftovers bool
	// depth counts the texts that it is inside.
	depth int
}

// manifests plans documents that kubectl reads as they are written.
func (t text) manifests(source string) *Outcome {
	docs := manifest.Split(source)
	items := t.withItems(docs)
	out := t.eachManifest(items)
	if len(items) != len(docs) && out.IsBroken { // an item may need another's anchor
		out = t.eachManifest(docs)
	}
	// NUL is in UTF-16 that has no byte order mark.
	out.looksLikeManifest = strings.Contains(source, "apiVersion") || strings.Contains(source, "\x00") || len(t.namedKinds(source)) > 0
	return out
}

// withItems puts the items of each long List in its place, so that they are read on every core, and never all held as trees.
func (t text) withItems(docs []*manifest.Document) (out []*manifest.Document) {
	for _, doc := range docs {
		var items []*manifest.Document
		if len(doc.Text) > input.PartBytes && !ignore.In(doc.Text) && !t.changes.Has(kustomize.Key(t.file)) {
			items = doc.Items()
		}
		if len(items) < 2 {
			items = []*manifest.Document{doc}
		}
		out = append(out, items...)
	}
	return out
}

func (t text) eachManifest(docs []*manifest.Document) *Outcome {
	type planned struct {
		*Outcome
		panic any
	}
	plan := func(batch []*manifest.Document) (p planned) {
		defer func() { p.panic = recover() }() // which the file's own goroutine must see
		p.Outcome = &Outcome{}
		for _, doc := range batch {
			p.addPart(t.manifest(doc.Alone()), doc.Offset)
		}
		return p
	}
	out := &Outcome{}
	var cause any
	add := func(p planned) error {
		if p.panic != nil {
			cause = p.panic
		} else {
			out.addPart(p.Outcome, 0)
		}
		return nil
	}
	// A new goroutine must first grow its stack, which takes a noticeable part of the time for one document.
	const batchSize = 16
	if len(docs) <= batchSize {
		_ = add(plan(docs))
	} else {
		_ = ordered.Stream(t.ctx, slices.Chunk(docs, batchSize), plan, add) // its only error is the end of ctx, which the caller sees too
	}
	if cause != nil {
		panic(cause)
	}
	return out
}

// largestObject is more than any object that an API server takes, with room for comments.
const largestObject = 8 << 20

// startOfObject is how a manifest starts, in YAML or JSON.
var startOfObject = regexp.MustCompile(`(?m)^(apiVersion|kind):|\A\s*\{\s*"(apiVersion|kind|metadata|items)"`)

func (t text) manifest(doc *manifest.Document) *Outcome {
	if len(doc.Text) > largestObject && len(doc.Text) <= manifest.MaxBytes && !startOfObject.MatchString(doc.Text[:input.HeadBytes]) {
		out := t.data(slices.Chunk([]byte(doc.Text), input.PartBytes))
		out.skip(string(NotAManifest))
		out.accounted = []template.Span{{End: len(doc.Text)}}
		return out
	}
	value, fault := doc.Value()
	if fault != nil {
		out := &Outcome{IsBroken: true, looksLikeTemplate: template.Breaks(doc.Text), accounted: []template.Span{{End: len(doc.Text)}}}
		reason := newNote(AboutText, finding.Error, finding.Unreadable, fault.Offset, fault.Message, fault.Hint)
		out.hold(&reason)
		return out
	}
	d := t.newDocument(doc, value)
	if value.Kind() == jsontree.Null {
		return d.Outcome
	}
	d.IsManifest = value.Get("kind").Text() != "" && value.Get("apiVersion").Text() != "" && kube.Type(value).Group != "kustomize.config.k8s.io"
	if kind := value.Get("kind").Text(); kind == "CustomResourceDefinition" || ignore.Document(doc.Text) {
		d.accounted = []template.Span{{End: len(doc.Text)}}
	}
	if t.Judge == nil && ignore.Document(doc.Text) {
		d.skip("ignored")
		return d.Outcome
	}
	d.edit(d.planManifests())
	if d.Held != nil && find.OwnsItsReferences(value.Get("kind").Text()) { // which its own findings are about
		d.accounted = []template.Span{{End: len(doc.Text)}}
	}
	mayBeValues := value.Get("kind") == nil && value.Kind() == jsontree.Object && !input.IsKustomization(t.file.Path)
	mayHoldObjects := mayBeValues && strings.Contains(doc.Text, "apiVersion")
	if mayHoldObjects && t.file.Origin == input.Own && !ignore.Document(doc.Text) {
		d.reportLeftovers()
	}
	d.warnOfSilentLosses(value)
	return d.Outcome
}

// planManifests plans the document's own objects and what they hold, and returns its new value.
func (d *document) planManifests() *jsontree.Value {
	labelled, unlabel := d.withKind(d.Root)
	out := unlabel(kube.MapObjects(nil, labelled, d.planManifest))
	d.addUnversioned()
	return out
}

// withKind gives a document that has no kind, if the catalog knows it, the type and name that the engine needs. The function takes those off again.
func (d *document) withKind(value *jsontree.Value) (*jsontree.Value, func(*jsontree.Value) *jsontree.Value) {
	unchanged := func(v *jsontree.Value) *jsontree.Value { return v }
	if value.Kind() != jsontree.Object || value.Get("kind") != nil || value.Get("metadata") != nil {
		return value, unchanged
	}
	gvk, known := d.Catalog.Recognise(d.file.Name, value)
	if !known || d.lookup(gvk.GroupKind()) == nil {
		return value, unchanged
	}
	obj := kube.Label(d.inWrittenOrder(nil, value), gvk)
	return obj, func(out *jsontree.Value) *jsontree.Value {
		if jsontree.Equal(out, obj) {
			return value
		}
		return kube.Unlabel(out)
	}
}

func (d *document) planManifest(at jsontree.Path, written *jsontree.Value) *jsontree.Value {
	obj := written
	isKept := ignore.Document(d.Text)
	if d.Target != nil && !isKept {
		obj = d.decideAll(at, obj, d.SitesInside(at, obj))
	}
	if d.Judge != nil {
		d.addUnjudged(at, written)
	}
	kind := d.lookup(kube.Type(obj).GroupKind())
	switch {
	case kind == nil:
		d.passOver(at, written)
		return obj
	case isPartial(obj):
		d.skip(string(Patch))
		return d.decideLoosePatch(at, kind, obj)
	}
	return d.decideManifest(at, kind, written, obj, isKept)
}

// decideManifest judges an object as it is written, and converts it as it is once its inner sites are decided.
func (d *document) decideManifest(at jsontree.Path, kind *engine.Kind, written, obj *jsontree.Value, isKept bool) *jsontree.Value {
	isExamined := d.Judge == nil || d.judge(at, kind, written)
	goal := d.Target[kind.GroupKind]
	switch {
	case goal == nil, isKept:
	case goal.VersionFinding(kind.VersionOf(obj)) == nil && goal.Keeps(kind.VersionOf(obj)):
		obj = d.decideCurrent(at, kind, obj)
	default:
		obj = d.decideOld(at, kind, obj)
		isExamined = true
	}
	if isExamined {
		d.Objects++
	} else {
		d.skip(kube.Type(obj).GroupKind().String())
	}
	return obj
}

// isPartial reports whether an object is a patch by its own look, although no kustomization lists it.
func isPartial(obj *jsontree.Value) bool {
	if spec := obj.Get("spec"); obj.Get("kind").Text() == "CustomResourceDefinition" {
		return spec.Get("group") == nil && spec.Get("names") == nil
	}
	return hasPatchDirective(obj)
}

func hasPatchDirective(v *jsontree.Value) bool {
	for _, m := range v.Members() {
		if m.Name == "$patch" || hasPatchDirective(m.Value) {
			return true
		}
	}
	return slices.ContainsFunc(v.Items(), hasPatchDirective)
}

// warnOfSilentLosses warns of text that kubectl discards without a word.
func (d *document) warnOfSilentLosses(value *jsontree.Value) {
	if at := d.Ignored(); at >= 0 && (d.Objects > 0 || len(d.namedKinds(d.Text[at:])) > 0) {
		d.Notes = append(d.Notes, newNote(AboutText, finding.Warning, finding.IgnoredDocument, at,
			"kubectl ignores everything from here to the next ---, because the document has ended", "put a --- line before it, or check its indentation"))
	}
	if d.Objects == 0 {
		return
	}
	for _, key := range d.Shadowed() {
		owner, field := value, key.Path
		for len(field) > 2 && field[0] == jsontree.Key("items") && !field[1].IsKey() && owner.At(field[:2]) != nil {
			owner, field = owner.At(field[:2]), field[2:]
		}
		note := newNote(AboutText, finding.Warning, finding.DuplicateField, key.Winner,
			fmt.Sprintf("duplicate field %q", field), "kubectl silently drops the earlier value; remove one of the two")
		note.Field, note.Object = field.String(), kube.Identify(owner)
		if key.Merge {
			note.Offset, note.Hint = key.Offset, "kubectl lets a later << override this; put the << first"
		}
		d.Notes = append(d.Notes, note)
	}
}
