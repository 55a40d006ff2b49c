package plan

import (
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
)

// document is one that is being planned. Its offsets are in its own text.
type document struct {
	text
	*find.Document
	*Outcome
	// written is its value as it is written, with the key that SOPS adds.
	written *jsontree.Value
}

func (t text) newDocument(doc *manifest.Document, value *jsontree.Value) *document {
	d := &document{text: t, Outcome: &Outcome{}, written: value}
	d.Document = &find.Document{
		Document: doc, Root: value, File: t.file, Moves: t.moves,
		Changes: t.changes.In(kustomize.Key(t.file), doc.Text), Template: t.masked, IsPatch: t.isPatch,
	}
	if value.Get("sops").Get("mac") != nil { // which no API server sees
		d.isEncrypted = true
		d.Root = value.With("sops", nil)
	}
	return d
}

// note places some findings about the value at a path. owner is the object that they are about, or nil.
func (d *document) note(topic Topic, at jsontree.Path, owner *jsontree.Value, findings ...kube.Finding) {
	for _, f := range findings {
		d.Notes = append(d.Notes, d.place(topic, at, owner, f))
	}
}

func (d *document) place(topic Topic, at jsontree.Path, owner *jsontree.Value, f kube.Finding) Note {
	path := at.Child(f.Path...)
	if owner == nil {
		f = f.MovedTo(path)
	}
	if f.Code == finding.UnmetPrecondition {
		topic = AboutText
	}
	return Note{Finding: f.About(owner), Offset: d.Locate(path), Topic: topic}
}

// inWrittenOrder lets the engine put a new field beside the one that it comes from.
func (d *document) inWrittenOrder(at jsontree.Path, obj *jsontree.Value) *jsontree.Value {
	if node := d.NodeAt(at); node != nil {
		return node.Order(obj)
	}
	return obj
}

// edit makes the edits that give the document a new value.
func (d *document) edit(value *jsontree.Value) {
	changes := value != d.Root && !jsontree.Equal(value, d.Root)
	if changes {
		d.Converted = max(d.Converted, 1) // a document in which only a patch or a reference changes counts as one object
	}
	if d.Objects == 0 && (changes || d.Held != nil) {
		d.Objects, d.Skipped, d.PassedOver = 1, nil, nil
	}
	switch {
	case !changes || d.Held != nil:
	case d.isEncrypted:
		d.hold(manualStep(d.Locate(jsontree.Keys("sops")), "the file is encrypted with SOPS, and any edit would break its MAC", sopsHint))
	case d.masked != nil:
		d.editTemplate(value)
	default:
		result, fault := splice.Edit(d.Document.Document, value)
		if fault != nil {
			reason := newNote(AboutConversion, finding.Error, finding.UnsafeEdit, fault.Offset, fault.Message, fault.Hint)
			d.hold(&reason)
			return
		}
		d.setText(result.Text)
	}
}

func (d *document) setText(edited string) {
	if at := ignore.Changed(d.Text, edited); at >= 0 {
		d.hold(manualStep(at, "this line has a crdshift:ignore comment, but the conversion must change it",
			"remove the comment, or put it above apiVersion to keep the whole object"))
		return
	}
	d.Edits = splice.Between(d.InPlace(d.Text), d.InPlace(edited))
}

// needRender makes the document's edits wait for a render to confirm them.
func (d *document) needRender(reason *Note) {
	for _, site := range d.Outcome.Sites {
		if site.Decision == Edited && site.unproven == nil {
			site.unproven = reason
		}
	}
}

func (d *document) addUnversioned() {
	if d.Target == nil {
		return
	}
	for _, site := range d.Unversioned() {
		note := d.place(AboutText, site.Path, nil, site.Finding)
		note.ifMoved = site.Move
		d.Notes = append(d.Notes, note)
	}
}
