package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// document is what a scanner made of one.
type document struct {
	*manifest.Document // nil once it is done: its trees are many times the size of its text
	summary
	start, end int
	isJSON     bool
	namesKind  bool // the name of a known kind is somewhere in its text

	planned    map[string]*kustomize.Change
	findings   []offsetFinding // with offsets in the document
	skipped    []string
	passedOver []finding.Object // the types of the skipped manifests

	edit     *splice.Result // nil if the text stays
	rendered string         // in the other syntax, if that is asked for
}

func (r reading) read(source *manifest.Document) *document {
	d := &document{Document: source, start: source.Offset, end: source.Offset + len(source.Text), isJSON: source.JSON}
	defer func() { d.Document = nil }()

	value, fault := d.Value()
	if fault != nil {
		d.broken = true
		d.templated = brokenByTemplate(d.Text)
		d.block(finding.Unreadable, fault)
		return d
	}
	if value.Kind() == jsontree.Null {
		return d
	}
	d.isManifest = value.Get("kind").Text() != "" && value.Get("apiVersion").Text() != "" && kube.Type(value).Group != "kustomize.config.k8s.io"
	d.namesKind = namesAny(d.Text, r.mentionable)
	out := value
	if r.target != nil && ignore.Document(d.Text) {
		d.skipped = append(d.skipped, "ignored")
	} else if plain := r.objects(d, withoutEncryption(d, value)); d.converted > 0 && !d.encrypted {
		out = plain
	}
	r.warnOfSilentLosses(d, value)
	if r.target != nil {
		r.output.finish(d, out)
	}
	return d
}

// objects does the task to a document's objects, and in a conversion converts what else it holds.
func (r reading) objects(d *document, value *jsontree.Value) *jsontree.Value {
	f := r.follower(d, value)
	d.planned = f.changes
	defer func() { d.planned = nil }()
	labelled, unlabel := r.asObject(r.file.name, d, value)
	out := unlabel(mapObjects(nil, labelled, func(at jsontree.Path, obj *jsontree.Value) *jsontree.Value {
		if r.target != nil {
			obj = f.inside(slices.Grow(slices.Clone(at), 16), obj)
		}
		kind := r.kindOf(d, at, obj)
		if kind == nil {
			return obj
		}
		if kind.Schemaless || kind.Relabels() { // such as a Flux Kustomization, which holds patches of other kinds
			r.warnOfEmbedded(d, at, obj)
		}
		if r.target != nil {
			obj = d.inWrittenOrder(at, obj)
		}
		return f.take(at, kind, obj)
	}))
	d.conclude(value, out)
	return out
}

// warnOfSilentLosses warns of text that kubectl discards without a word.
func (sc *scanner) warnOfSilentLosses(d *document, value *jsontree.Value) {
	if at := d.Ignored(); at >= 0 && (d.objects > 0 || len(sc.mentions(d.Text[at:])) > 0) {
		d.findings = append(d.findings, offsetFinding{finding.Finding{
			Severity: finding.Warning, Code: finding.IgnoredDocument,
			Message: "kubectl ignores everything from here to the next ---, because the document has ended",
			Hint:    "put a --- line before it, or check its indentation",
		}, at})
	}
	if d.objects == 0 {
		return
	}
	for _, key := range d.Shadowed() {
		owner := value
		field := key.Path
		for len(field) > 2 && field[0] == jsontree.Key("items") && !field[1].IsKey() && owner.At(field[:2]) != nil {
			owner = owner.At(field[:2])
			field = field[2:]
		}
		f := finding.Finding{
			Severity: finding.Warning, Code: finding.DuplicateField, Field: field.String(), Object: kube.Identify(owner),
			Message: fmt.Sprintf("duplicate field %q", field), Hint: "kubectl keeps this one and drops the earlier in silence; remove one",
		}
		at := key.Winner
		if key.Merge {
			at = key.Offset
			f.Hint = "kubectl lets a later << override this; put the << first"
		}
		d.findings = append(d.findings, offsetFinding{f, at})
	}
}

// take does the task to one of the document's own objects, and returns what stands in its place.
func (f *follower) take(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) *jsontree.Value {
	d := f.d
	result := runner.Result{Object: obj}
	move := f.moves.Named(obj.Get("apiVersion").Text(), kind.Kind)
	isNamed := move != nil
	if !isNamed {
		move = &reference.Move{Kind: kind, Goal: f.target[kind.GroupKind], From: kind.VersionOf(obj)}
	}
	switch {
	case f.surveys && move.Goal.Standing(move.From) == nil:
		d.add(at, obj, move.Goal.Unmet(obj)...)
	case isNamed && strings.Contains(d.Text, yttComment):
		result, _ = f.convert(move, obj, append(template.Placeholders(obj, anyPlaceholder), template.Blanks(obj)...))
	case isNamed && (strings.Contains(d.Text, "$") || strings.Contains(d.Text, "__")):
		result, _ = f.convert(move, obj, template.Placeholders(obj, anyPlaceholder))
	default:
		result = f.task.Do(kind, obj)
	}
	if f.surveys {
		f.settle(place{move: move, path: at, field: jsontree.Keys("apiVersion"), object: obj, isCounted: true}, result)
	} else {
		if len(result.Findings) > 0 && (isNamed || result.Object == obj) { // otherwise a placeholder may have kept its field from converting
			result.Findings = f.withoutUnrendered(kind, obj, result.Findings)
		}
		d.add(at, obj, result.Findings...)
	}
	if result.Skipped {
		d.skipped = append(d.skipped, kube.Type(obj).GroupKind().String())
		return obj
	}
	d.objects++
	if result.Object == nil {
		d.blocked = true
		return obj
	}
	if !jsontree.Equal(result.Object, obj) {
		d.converted++
	}
	return result.Object
}

// add places an object's findings in the document.
func (d *document) add(at jsontree.Path, obj *jsontree.Value, findings ...kube.Finding) {
	for _, f := range findings {
		path := f.Path
		// Only if the marker is what is wrong: Spark and Airflow have such markers in plain strings.
		if f.Code == finding.InvalidValue && hasMarker(obj.At(path).Text()) || f.Severity == finding.Error && len(path) > 0 && hasMarker(path.Last().Name) {
			d.templated = true
		}
		d.findings = append(d.findings, offsetFinding{f.About(obj), d.Locate(at.Child(path...))})
	}
}

func (d *document) block(code finding.Code, fault *manifest.Error) {
	d.blocked = true
	d.findings = append(d.findings, offsetFinding{finding.Finding{Severity: finding.Error, Code: code, Message: fault.Message, Hint: fault.Hint}, fault.Offset})
}

// inWrittenOrder lets the engine put a new field beside the one that it comes from.
func (d *document) inWrittenOrder(at jsontree.Path, obj *jsontree.Value) *jsontree.Value {
	node, fault := d.Root()
	if fault != nil {
		return obj
	}
	for _, step := range at {
		slot := node.Find(step)
		if slot == nil {
			return obj
		}
		node = slot.Value
	}
	return node.Order(obj)
}

// conclude counts a document in which only a patch or a reference changes as one object, and keeps an encrypted one from changing.
func (d *document) conclude(value, out *jsontree.Value) {
	if d.converted == 0 && out != value && !jsontree.Equal(out, value) {
		d.converted = 1
	}
	if d.objects == 0 && (d.converted > 0 || d.blocked) {
		d.objects = 1
		d.skipped = nil
		d.passedOver = nil
	}
	if d.encrypted && d.converted > 0 {
		d.block(finding.ManualStep, &manifest.Error{
			Offset:  d.Locate(jsontree.Keys("sops")),
			Message: "the file is encrypted with SOPS, and any edit would break its MAC",
			Hint:    sopsHint,
		})
	}
}

// splice edits the text of a document whose value is now out.
func (d *document) splice(out *jsontree.Value) {
	if d.converted == 0 || d.blocked {
		return
	}
	edit, fault := splice.Edit(d.Document, out)
	if fault != nil {
		d.block(finding.UnsafeEdit, fault)
		return
	}
	if at := ignore.Changed(d.Text, edit.Text); at >= 0 {
		d.block(finding.ManualStep, &manifest.Error{
			Offset:  at,
			Message: "a comment keeps this line as it is, and the object cannot be converted without changing it",
			Hint:    "remove the comment, or put it above apiVersion to keep the whole object",
		})
		return
	}
	edit.Text = d.InPlace(edit.Text)
	d.edit = &edit
}
