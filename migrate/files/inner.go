package files

import (
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/embedded"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// reading says how the documents of some text are to be read.
type reading struct {
	*scanner
	task runner.Task
	file *file
	// isInner says that kubectl does not read the text as it is: it is a template, a patch, or inside other text.
	isInner  bool
	isPatch  bool
	template *template.Template // set if the text is masked
	// isFragment says that the document is a named template to which a caller may add fields.
	isFragment bool
}

// rewrite is what becomes of some text. The offsets of its findings are in the text as it was.
type rewrite struct {
	summary
	text     string
	findings []offsetFinding
}

// text converts the documents of a text that kubectl does not read as it is.
func (r reading) text(text string) rewrite {
	r.isInner = true
	out := rewrite{}
	var edited strings.Builder
	done := 0
	for _, doc := range kustomize.Documents(text) {
		if _, fault := doc.Value(); fault != nil && r.template == nil && !r.isPatch && brokenByTemplate(doc.Text) {
			return r.templateText(text)
		}
		d := r.innerDocument(doc)
		out.addInner(d.summary)
		for _, f := range d.findings {
			out.findings = append(out.findings, offsetFinding{f.Finding, f.offset + doc.Offset})
		}
		if d.edit != nil {
			edited.WriteString(text[done:doc.Offset] + d.edit.Text)
			done = doc.Offset + len(doc.Text)
		}
	}
	out.text = edited.String() + text[done:]
	return out
}

func (r reading) templateText(text string) rewrite {
	t := template.Mask(text)
	r.template = t
	out := r.text(t.Text)
	out.text = t.Unmask(out.text)
	for i := range out.findings {
		f := &out.findings[i]
		f.offset = t.Offset(f.offset)
		for _, text := range []*string{&f.Message, &f.Field, &f.Object.Name, &f.Object.Namespace} {
			*text = t.Restore(*text)
		}
	}
	return out
}

func (r reading) innerDocument(doc *manifest.Document) *document {
	d := &document{Document: doc}
	if ignore.Document(doc.Text) || r.template != nil && (ignore.Document(r.template.Restore(doc.Text)) || r.template.Chooses(doc.Text)) {
		return d
	}
	r.isFragment = r.callersMayAdd(doc)
	value, fault := doc.Value()
	if fault != nil && r.isPatch && r.moves.AnyNamed() && r.template == nil && !brokenByTemplate(doc.Text) {
		d.objects++
		d.block(finding.Unreadable, fault)
		return d
	}
	if fault != nil {
		r.relabel(d, fault)
		return d
	}
	if value.Kind() == jsontree.String { // which would be read as the same text again
		return d
	}
	value = withoutEncryption(d, value)
	out := r.follower(d, value).value(nil, value, nil)
	d.conclude(value, out)
	d.splice(out)
	if r.template == nil || d.edit == nil {
		return d
	}
	fault = r.verify(d, d.edit.Text)
	if fault != nil { // a new field may be better off before a branch than at its end
		if edit, unsafe := splice.Edit(doc, newFieldsSecond(value, out)); unsafe == nil && r.verify(d, edit.Text) == nil {
			d.edit = &edit
			return d
		}
		fault.Hint = "edit it by hand, or take the fields that change out of the action's reach"
		d.block(finding.ManualStep, fault)
	}
	return d
}

func (r reading) verify(d *document, edited string) *manifest.Error {
	return r.template.Verify(d.Document, edited, func(variant *manifest.Document) *jsontree.Value {
		value, _ := variant.Value()
		v := &document{Document: variant}
		out := r.follower(v, value).value(nil, value, nil)
		if v.blocked {
			return nil
		}
		return out
	})
}

// newFieldsSecond returns out with the fields that it has gained after the first field of each map.
func newFieldsSecond(old, out *jsontree.Value) *jsontree.Value {
	if old == nil || jsontree.Equal(old, out) {
		return out
	}
	out = out.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		return newFieldsSecond(old.Child(step), child)
	})
	var first, gained, rest []jsontree.Member
	for _, m := range out.Members() {
		switch {
		case old.Get(m.Name) == nil:
			gained = append(gained, m)
		case first == nil:
			first = append(first, m)
		default:
			rest = append(rest, m)
		}
	}
	if gained == nil {
		return out
	}
	return jsontree.NewObject(append(append(first, gained...), rest...)...)
}

// blocks converts the fenced blocks and heredocs of a text, and lists those that a comment keeps.
func (r reading) blocks(text string) (out rewrite, ignored []embedded.Block) {
	var edited strings.Builder
	done := 0
	for _, b := range embedded.Blocks(text) {
		if ignore.Line(text, b.Opener) {
			ignored = append(ignored, b)
			continue
		}
		if !r.moves.MayBeIn(b.Text) {
			continue
		}
		inner := r.text(b.Text)
		if inner.blocked && isProse(r.file.name) {
			continue // an example need not be whole, and is reported as any other text
		}
		out.addInner(inner.summary)
		for _, f := range inner.findings {
			out.findings = append(out.findings, offsetFinding{f.Finding, b.Offset(f.offset)})
		}
		edited.WriteString(text[done:b.Start] + b.Indent(inner.text))
		done = b.End
	}
	out.text = edited.String() + text[done:]
	return out, ignored
}
