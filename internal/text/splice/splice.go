// Package splice gives a YAML or JSON document a new value by changing as
// little of its text as it can. No encoder keeps comments, blank lines and
// quoting, so only new fragments are rendered.
package splice

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// Result is an edited document.
type Result struct{ Text string }

// Edit returns the document's text with the value want. It reads the result again as kubectl would, and fails unless that gives want.
// A new field goes after the one before it in want or, if it has none, last.
// But if the first field goes, a new first field takes its place.
func Edit(doc *manifest.Document, want *jsontree.Value) (Result, *manifest.Error) {
	return editBy(doc, want, plan{})
}

// EditInOrder is [Edit], but a new field that comes first in want also does so in the text.
func EditInOrder(doc *manifest.Document, want *jsontree.Value) (Result, *manifest.Error) {
	return editBy(doc, want, plan{prepends: true})
}

func editBy(doc *manifest.Document, want *jsontree.Value, p plan) (Result, *manifest.Error) {
	have, fault := doc.Value()
	if fault != nil {
		return Result{}, fault
	}
	root, fault := doc.Root()
	if fault != nil {
		return Result{}, fault
	}
	editWith := func(style multiline) (Result, *manifest.Error) {
		p.fill(root, have, want) // afresh, since an editor pairs its additions
		return apply(doc, root, &p, want, style)
	}
	result, fault := editWith(literalBlock)
	if fault != nil { // a block takes in the comments below it that are indented further
		return editWith(quotedLine)
	}
	return result, nil
}

func apply(doc *manifest.Document, root *manifest.Node, p *plan, want *jsontree.Value, style multiline) (Result, *manifest.Error) {
	e := newEditor(doc, root, p)
	e.multiline = style
	e.node(root, parent{})
	result := e.finish()
	if !strings.HasSuffix(doc.Text, "\n") {
		result.Text = strings.TrimSuffix(result.Text, e.eol)
	}

	got, fault := (&manifest.Document{Text: result.Text, JSON: doc.JSON}).Value()
	if fault != nil || !jsontree.Equal(got, want) {
		return Result{}, refuse(doc, e, got, want)
	}
	return result, nil
}

// refuse says why the edited text did not give the wanted value. got is nil if it did not parse.
func refuse(doc *manifest.Document, e *editor, got, want *jsontree.Value) *manifest.Error {
	const writeOut = "write the shared value out in each place, then convert again"
	if got == nil && e.lostAnchor != nil {
		return &manifest.Error{Offset: e.lostAnchor.Start, Hint: writeOut,
			Message: fmt.Sprintf("the anchor &%s is on a value that must go, and an alias still needs it", e.lostAnchor.Anchor)}
	}
	fault := &manifest.Error{Offset: doc.Locate(nil), Message: "the text cannot be edited safely", Hint: "write this part in plain block style, or convert with -o json, which drops the comments"}
	if strings.Count(doc.Text, "\r") > strings.Count(doc.Text, "\r\n") {
		fault.Hint = "some lines end in CR alone; save the file with LF or CRLF"
	}
	if got == nil {
		return fault
	}
	path := jsontree.Differences(got, want)[0]
	fault.Offset = doc.Locate(path)
	fault.Message = fmt.Sprintf("%s cannot be edited safely", path)
	if anchor := sharedAnchor(e.root, path); anchor != "" {
		fault.Hint = writeOut
		fault.Message = fmt.Sprintf("the anchor &%s is shared by fields that convert differently: %s would be %s instead of %s",
			anchor, path, describe(got.At(path)), describe(want.At(path)))
	}
	return fault
}

// sharedAnchor returns the name of the last anchor that the path passes, if any.
func sharedAnchor(n *manifest.Node, path jsontree.Path) (anchor string) {
	for _, step := range path {
		slot := n.Find(step)
		if slot == nil {
			break
		}
		n = slot.Value.Resolve()
		anchor = cmp.Or(n.Anchor, slot.Owner.Anchor, anchor)
	}
	for _, slot := range n.Slots {
		if slot.Merge {
			anchor = cmp.Or(anchor, slot.Value.Resolve().Anchor)
		}
	}
	return anchor
}

func describe(v *jsontree.Value) string {
	if v == nil {
		return "absent"
	}
	return v.Brief()
}
