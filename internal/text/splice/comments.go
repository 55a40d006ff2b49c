package splice

import (
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// comment is one that stood in removed text. None is ever dropped.
type comment struct {
	at    int
	text  string
	moved bool // it is written after its value's new place
}

// movingValue is a removed scalar. If the same value is added elsewhere, it takes over this style and comment.
type movingValue struct {
	style   byte
	gap     string // between the value and the comment
	comment *comment
}

// identity is the same for 60 and "60".
func identity(v *jsontree.Value) string { return strings.Trim(v.String(), `"`) }

func (e *editor) indexMovingValues() {
	if len(e.drop) == 0 {
		return
	}
	e.root.Walk(func(n *manifest.Node) {
		for _, slot := range n.Slots {
			value := e.drop[slot]
			end := slot.Value.End
			if value != nil && slot.Key != nil && e.alone(slot, end) {
				e.indexHeading(slot, value)
			}
			if value == nil || slot.Value.Kind != manifest.Scalar {
				continue
			}
			m := movingValue{style: slot.Value.Style}
			if at := len(e.text) - len(strings.TrimLeft(e.text[end:], " \t")); e.alone(slot, end) && strings.HasPrefix(e.text[at:], "#") {
				m.gap = e.text[end:at]
				m.comment = e.commentAt(at)
			}
			e.moving[identity(value)] = append(e.moving[identity(value)], m)
		}
	})
}

// indexHeading lets the comment above a field go with it, if the field is written elsewhere under the same name.
func (e *editor) indexHeading(slot *manifest.Slot, value *jsontree.Value) {
	field := jsontree.Member{Name: slot.Name, Value: value}
	if !e.isAdded(field) || e.headings[fieldKey(field)] != nil {
		return
	}
	end := e.lineStart(slot.Start)
	start := end
	var comments []*comment
	// A comment of the user's has a space after its #. A template's masked actions do not, and must stay where they are.
	for start > 0 && strings.HasPrefix(e.text[e.lineStart(start-1):], e.indent(slot.Start)+"# ") {
		start = e.lineStart(start - 1)
		comments = append([]*comment{e.commentAt(start + len(e.indent(slot.Start)))}, comments...)
	}
	if comments != nil {
		e.headings[fieldKey(field)] = comments
		e.edits = append(e.edits, edit{start: start, end: end, indent: e.indent(slot.Start), comments: comments})
	}
}

func fieldKey(field jsontree.Member) string { return field.Name + ":" + field.Value.String() }

// isAdded reports whether the plan inserts a field, at any depth.
func (p *plan) isAdded(field jsontree.Member) (found bool) {
	for _, members := range p.insert {
		for _, m := range members {
			jsontree.NewObject(m).Walk(func(_ jsontree.Path, v *jsontree.Value) bool {
				found = found || jsontree.Equal(v.Get(field.Name), field.Value)
				return !found
			})
		}
	}
	return found
}

func (e *editor) commentAt(at int) *comment {
	if e.removed[at] == nil {
		e.removed[at] = &comment{at: at, text: e.text[at:manifest.LineEnd(e.text, at)]}
	}
	return e.removed[at]
}

// comments returns those in text[start:end], all of whose scalars are within n.
func (e *editor) comments(start, end int, n *manifest.Node) []*comment {
	var found []*comment
	scanTo := func(to int) {
		for start < to {
			i := strings.IndexByte(e.text[start:to], '#')
			if i < 0 {
				return
			}
			found = append(found, e.commentAt(start+i))
			start = manifest.LineEnd(e.text, start+i)
		}
	}
	n.Walk(func(scalar *manifest.Node) {
		switch {
		case scalar.Kind != manifest.Scalar:
			return
		case scalar.Style == '|' || scalar.Style == '>':
			scanTo(manifest.LineEnd(e.text, scalar.Content)) // the header may have one
		default:
			scanTo(scalar.Content)
		}
		start = max(start, scalar.End)
	})
	scanTo(end)
	return found
}

// keptComments renders the comments that an edit removed and that found no other place.
func (e *editor) keptComments(ed edit) string {
	var lines []string
	for _, c := range ed.comments {
		if !c.moved {
			lines = append(lines, ed.indent+c.text)
		}
	}
	text := strings.Join(lines, e.eol)
	switch {
	case text == "":
		return ""
	case e.text[ed.end-1] == '\n':
		return text + e.eol
	case e.text[ed.end] == '\r' || e.text[ed.end] == '\n':
		return e.eol + text
	}
	return e.eol + text + e.eol + ed.indent
}
