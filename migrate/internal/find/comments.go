package find

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// This file finds the YAML comments that are code for some tool, and that an edit must not part from their fields.

// hashToken starts Azure DevOps' #{name}# and Octopus' #{Name}. After a space, YAML takes it for a comment.
const hashToken = `#\{ *[\w/]`

var (
	// valueComment gives a field its value, or the rest of it. The first form is ytt's.
	valueComment    = regexp.MustCompile(`#@ |` + hashToken)
	valueCommentNow = regexp.MustCompile(`^[ \t]*(?:` + valueComment.String() + `)`)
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

// nodeAt returns the node of the value at a path, or nil.
func (d *Document) nodeAt(path jsontree.Path) *manifest.Node {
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
		if len(at) > 0 && d.hasValueComment(d.nodeAt(path.Child(at...))) {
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
