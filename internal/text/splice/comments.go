package splice

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

// comment is one that stood in or beside removed text. None is ever dropped.
type comment struct {
	at      int
	text    string
	carrier *entry // the removed slot that it moves with, if any
	moved   bool   // it is written at its new place
	removed bool   // an edit takes it from its old place
}

// maskedAction is how a template's action is written when it is hidden as a comment.
var maskedAction = regexp.MustCompile(`^#[a-z]+\d+x`)

// isAction is false for nil, which stands for a blank line.
func (c *comment) isAction() bool { return c != nil && maskedAction.MatchString(c.text) }

// removeMoved takes each moved comment from its old place, unless it went with the text of its field.
func (e *editor) removeMoved() {
	for _, c := range e.seen {
		switch {
		case !c.moved || c.removed:
		case e.startsLine(c.at):
			e.edits = append(e.edits, edit{start: e.lineStart(c.at), end: e.nextLine(c.at)})
		default:
			e.edits = append(e.edits, edit{start: len(strings.TrimRight(e.text[:c.at], " \t")), end: c.at + len(c.text)})
		}
	}
}

// keepsComments reports whether a comment in the edit's text has found no other place.
func (ed *edit) keepsComments() bool {
	return slices.ContainsFunc(ed.comments, func(c *comment) bool { return !c.moved })
}

func (e *editor) commentAt(at int) *comment {
	if e.seen[at] == nil {
		e.seen[at] = &comment{at: at, text: e.text[at:manifest.LineEnd(e.text, at)]}
	}
	return e.seen[at]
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
