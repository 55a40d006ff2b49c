package plan

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/embedded"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// maxDepth is how many texts may be inside each other. What is deeper is only searched for mentions.
const maxDepth = 8

// inner plans the documents of a text that kubectl does not read as it is: a patch, a template, or text inside other text.
func (t text) inner(source string) *Outcome {
	out := &Outcome{}
	if t.Target == nil {
		return out
	}
	docs := kustomize.Documents(source)
	for i, doc := range docs {
		if _, fault := doc.Value(); fault != nil && t.masked == nil && !t.isPatch && template.Breaks(doc.Text) {
			return t.template(source)
		}
		part := t
		part.isContinued = t.isContinued && i == len(docs)-1
		planned := part.innerDocument(doc)
		planned.Skipped, planned.PassedOver = nil, nil
		out.addPart(planned, doc.Offset)
	}
	return out
}

func (t text) innerDocument(doc *manifest.Document) *Outcome {
	if ignore.Document(doc.Text) || ignore.Document(t.masked.Restore(doc.Text)) {
		return &Outcome{accounted: []template.Span{{End: len(doc.Text)}}}
	}
	if t.masked != nil {
		return t.templateDocument(doc)
	}
	value, fault := doc.Value()
	switch {
	case fault != nil && t.isPatch && !template.Breaks(doc.Text):
		out := &Outcome{Objects: 1}
		reason := newNote(AboutText, finding.Error, finding.Unreadable, fault.Offset, fault.Message, fault.Hint)
		out.hold(&reason)
		return out
	case fault != nil:
		return t.newDocument(doc, nil).relabel(fault)
	}
	d := t.newDocument(doc, value)
	d.edit(d.planInner())
	return d.Outcome
}

// planInner decides all the sites of the document, and returns its new value.
func (d *document) planInner() *jsontree.Value {
	if d.Root.Get("kind").Text() == "CustomResourceDefinition" {
		d.accounted = append(d.accounted, template.Span{End: len(d.Text)})
	}
	out := d.decideAll(nil, d.Root, d.Document.Sites())
	d.addUnversioned()
	// An object that is converted has met the target's preconditions there. One that lacks a field may get it elsewhere.
	if kind := d.lookup(kube.Type(out).GroupKind()); kind != nil && d.Objects == 0 && d.file.Role != input.RoleProse {
		unmet := slices.DeleteFunc(d.Target[kind.GroupKind].Unmet(out), func(f kube.Finding) bool {
			value := out.At(f.Path)
			return f.Severity != finding.Error || !f.IsPresent() || value == nil || d.masked.In(value.String())
		})
		d.note(AboutText, nil, out, unmet...)
	}
	return out
}

// decideText converts the documents in a string.
func (d *document) decideText(site find.Site, v *jsontree.Value) *jsontree.Value {
	t := d.text
	t.masked, t.chart, t.isPatch, t.use = nil, nil, site.IsPatch, site.Use
	t.isContinued = t.isContinued && d.EndsWith(site.Path)
	if t.depth++; t.depth > maxDepth {
		return v
	}
	var out *Outcome
	if site.IsPatch || !hasBlocks(v.Text()) {
		out = t.inner(v.Text())
	} else {
		out = t.blocks(v.Text())
	}
	for _, inner := range out.Sites {
		inner.isObject = false
	}
	d.addInner(out, func(offset int) int { return d.LocateInString(site.Path, min(offset, len(v.Text()))) })
	if len(out.Edits) == 0 {
		return v
	}
	return jsontree.NewString(out.Edits.Apply(v.Text()))
}

// hasBlocks reports whether a string is no YAML itself, but a script or a page with heredocs or fences.
func hasBlocks(text string) bool {
	if len(embedded.Blocks(text)) == 0 {
		return false
	}
	for _, doc := range manifest.Split(template.Mask(text).Text) {
		if value, _ := doc.Value(); value.Kind() != jsontree.Object && value.Kind() != jsontree.Array {
			return true
		}
	}
	return false
}

// blocks plans the fenced blocks and heredocs of a text.
func (t text) blocks(source string) *Outcome {
	out := &Outcome{}
	blocks := embedded.Blocks(source)
	for i, b := range blocks {
		if ignore.Line(source, b.Opener) {
			out.accounted = append(out.accounted, template.Span{Start: b.Start, End: b.End})
			continue
		}
		if !t.moves.MayBeIn(b.Text) && !find.MayHoldPatches(t.file, t.moves, b.Text) {
			continue
		}
		block := t
		block.isContinued = b.IsContinued(source, blocks[i+1:])
		if b.IsPatch(source) {
			block.use = find.Patches
		}
		inner := block.inner(b.Text)
		isUnproven := slices.ContainsFunc(inner.Sites, func(s *Site) bool { return s.unproven != nil })
		if t.file.Role == input.RoleProse && (inner.Held != nil || isUnproven) {
			continue // an example need not be whole, and is reported as any other text
		}
		out.addInner(inner, func(offset int) int { return b.Offset(min(offset, len(b.Text))) })
		if len(inner.Edits) > 0 {
			edited := b.Indent(inner.Edits.Apply(b.Text))
			out.Edits = append(out.Edits, splice.Between(source[b.Start:b.End], edited).Shifted(b.Start)...)
		}
	}
	return out
}
