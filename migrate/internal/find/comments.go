package find

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// This file finds the YAML comments that are code for some tool, and that an edit must not part from their fields.

// hashToken starts Azure DevOps' #{name}# and Octopus' #{Name}. After a space, YAML takes it for a comment.
const hashToken = `#\{ *[\w/]`

var (
	// valueComment gives a field its value, or the rest of it. The first form is ytt's.
	valueComment    = regexp.MustCompile(`#@ |` + hashToken)
	valueCommentNow = regexp.MustCompile(`^[ \t]*(?:` + valueComment.String() + `)`)
	// controlLine decides whether or how often the lines after it are written, or writes lines itself.
	controlLine = regexp.MustCompile(`(?m)^[ \t]*(#@ *(?:if|elif|else|for|end|def)\b|` + hashToken + `)`)
	// nestedToken after an object's last field may add to that object. At the margin, it is taken to be about the next document.
	nestedToken = regexp.MustCompile(`\n[ \t]+(` + hashToken + `)`)
)

func (d *Document) mayHaveCodeComments() bool {
	return strings.Contains(d.Text, "#@") || strings.Contains(d.Text, "#{")
}

// commentGaps lists the fields that YAML sees as null, in a document whose comments may give them values.
func (d *Document) commentGaps(obj *jsontree.Value) []template.Gap {
	if !d.mayHaveCodeComments() || !valueComment.MatchString(d.Text) {
		return nil
	}
	return template.Blanks(obj)
}

// NodeAt returns the node of the value at a path, or nil.
func (d *Document) NodeAt(path jsontree.Path) *manifest.Node {
	node, fault := d.Document.Root()
	if fault != nil {
		return nil
	}
	for _, step := range path {
		slot := node.Find(step)
		if slot == nil {
			return nil
		}
		node = slot.Value
	}
	return node.Resolve()
}

// ChangedCommentField returns a field that gets its value from a comment, and that differs between two forms of the value at a path.
// It returns nil if there is none.
func (d *Document) ChangedCommentField(path jsontree.Path, before, after *jsontree.Value) (field jsontree.Path) {
	if !d.mayHaveCodeComments() {
		return nil
	}
	before.Walk(func(at jsontree.Path, v *jsontree.Value) bool {
		if field != nil || jsontree.Equal(v, after.At(at)) {
			return false
		}
		if len(at) > 0 && d.hasValueComment(d.NodeAt(path.Child(at...))) {
			field = slices.Clone(at)
		}
		return true
	})
	return field
}

func (d *Document) hasValueComment(node *manifest.Node) bool {
	if node == nil {
		return false
	}
	isAt := func(offset int) bool { return valueCommentNow.MatchString(d.Text[offset:]) }
	return isAt(node.Lead) || (node.Kind == manifest.Scalar && isAt(node.End))
}

// ControlComment returns the offset of a comment such as ytt's #@ if among the fields of a site, if the site's conversion
// could be wrong for some outcome of that comment. It returns -1 otherwise. A comment around the whole site does no harm.
func (d *Document) ControlComment(path jsontree.Path, m *reference.Move, before, after *jsontree.Value) int {
	if !d.mayHaveCodeComments() {
		return -1
	}
	node := d.NodeAt(path)
	if node == nil {
		return -1
	}
	at := d.firstControlLine(node)
	if at < 0 {
		return -1
	}
	changesFields := before.Kind() != jsontree.Object || !jsontree.Equal(before.With("apiVersion", nil), after.With("apiVersion", nil))
	// YAML shows each field as set, and only the last of two branches that set the same one.
	mayHideField := m != nil && at < node.End && namesChangedField(d.Text[at:node.End], m)
	if changesFields || mayHideField {
		return at
	}
	return -1
}

func (d *Document) firstControlLine(node *manifest.Node) int {
	for _, match := range controlLine.FindAllStringSubmatchIndex(d.Text[node.Content:node.End], -1) {
		if at := node.Content + match[2]; !isInScalar(node, at) {
			return at
		}
	}
	if match := nestedToken.FindStringSubmatchIndex(d.Text[node.End:manifest.SkipBlank(d.Text, node.End)]); match != nil {
		return node.End + match[2]
	}
	return -1
}

// isInScalar reports whether an offset is in a string, where a # starts no comment.
func isInScalar(node *manifest.Node, offset int) bool {
	if offset < node.Content || offset >= node.End {
		return false
	}
	return node.Kind == manifest.Scalar || slices.ContainsFunc(node.Slots, func(slot *manifest.Slot) bool { return isInScalar(slot.Value, offset) })
}
