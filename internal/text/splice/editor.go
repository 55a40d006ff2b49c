package splice

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// edit replaces text[start:end].
type edit struct {
	start, end int
	text       string
	// comments stood in the replaced text. Each that has not moved with its value stays, on a line of its own.
	comments []*comment
	indent   string
	// afterDash is the slot that the edit removes, if that is the first field of a list's item.
	afterDash *manifest.Slot
}

// editor turns a plan into edits.
type editor struct {
	*plan
	renderer
	text       string // ends with a line break
	root       *manifest.Node
	edits      []edit
	seen       map[int]*comment // by offset
	lostAnchor *manifest.Node
	absorbing  bool // the last scalar kept would take in blank lines that came to follow it
}

// parent is what surrounds a node.
type parent struct {
	layout layout
	slot   *manifest.Slot // nil at the root
}

func newEditor(doc *manifest.Document, root *manifest.Node, p *plan) *editor {
	e := &editor{plan: p, text: doc.Text, root: root, seen: map[int]*comment{}}
	e.renderer = renderer{json: doc.JSON, eol: "\n", colon: ": ", unit: "  "}
	if i := strings.IndexByte(e.text, '\n'); i > 0 && e.text[i-1] == '\r' {
		e.eol = "\r\n"
	}
	if !strings.HasSuffix(e.text, "\n") {
		e.text += e.eol
	}
	e.source = e.text
	e.learnStyle()
	if !e.json {
		e.pairMoved()
	}
	return e
}

// learnStyle takes the indentation, and JSON's spacing, from the first example.
func (e *editor) learnStyle() {
	for _, slot := range e.root.Slots {
		if e.json && slot.Key != nil && slot.Key.End+1 == slot.Value.Start {
			e.colon = ":"
		}
		if inner := slot.Value; (e.json || inner.Kind == manifest.Mapping) && len(inner.Slots) > 0 && e.startsLine(inner.Slots[0].Start) {
			e.unit = cmp.Or(strings.TrimPrefix(e.indent(inner.Slots[0].Start), e.indent(slot.Start)), e.unit)
			return
		}
	}
}

func (e *editor) node(n *manifest.Node, in parent) {
	e.absorbing = n.KeepsBreaks
	if with := e.replace[n]; with != nil {
		e.replaceNode(n, in, with)
	} else if len(n.Slots) > 0 {
		e.collection(n, in)
	}
}

func (e *editor) replaceNode(n *manifest.Node, in parent, with *addition) {
	value := with.value
	if e.replaceLiteral(n, value) {
		return
	}
	text := e.inline(with, n.Style, in.layout)
	indent := ""
	if in.slot != nil && (in.layout == blockLayout || e.startsLine(in.slot.Start)) {
		indent = e.indent(in.slot.Start)
	}
	expands := with.isBlock()
	switch {
	case e.json && expands && in.slot != nil && e.startsLine(in.slot.Start):
		text = e.indentedJSON(value, indent)
	case in.layout == flowLayout && n.Content == n.End && !strings.HasSuffix(e.text[:n.Lead], ":"):
		text = ": " + text // {key} has no colon yet
	case in.layout == blockLayout && in.slot != nil && in.slot.Key != nil && expands && !n.Flow:
		end := n.End
		if len(n.Slots) > 0 { // a comment after it is its last entry's
			end = manifest.LineEnd(e.text, end)
		}
		e.remove(n.Lead, end, n, indent+e.unit)
		e.add(e.nextLine(n.End), e.block(with.slots, indent+e.unit))
		return
	case n.Kind == manifest.Sequence && !n.Flow && e.indent(n.Content) == indent:
		text = e.unit + text // only dashes may stand level with their key
	case n.Content == n.End:
		text = " " + text
	}
	e.add(n.Content, text)
	e.remove(n.Content, n.End, n, indent+e.unit)
}

// replaceLiteral gives a literal block new lines, if its header fits them too.
func (e *editor) replaceLiteral(n *manifest.Node, value *jsontree.Value) bool {
	had := e.had[n].Text()
	old := strings.TrimRight(had, "\n")
	lines := strings.TrimRight(value.Text(), "\n")
	if n.Style != '|' || n.KeepsBreaks || strings.TrimSpace(old) == "" || lines == "" || had[len(old):] != value.Text()[len(lines):] {
		return false
	}
	margin := func(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \n"))] }
	if margin(old) != margin(lines) || !fitsLiteral(lines) {
		return false
	}
	last := e.text[e.lineStart(n.End):n.End]
	indent, fits := strings.CutSuffix(last, old[strings.LastIndexByte(old, '\n')+1:])
	if !fits {
		return false
	}
	e.edits = append(e.edits, edit{start: e.nextLine(n.Content), end: n.End, text: e.indented(lines, indent)})
	return true
}

func (e *editor) add(at int, text string) {
	e.edits = append(e.edits, edit{start: at, end: at, text: text})
}

// remove deletes text that holds the node, or its slot, but keeps the comments.
func (e *editor) remove(start, end int, n *manifest.Node, indent string) {
	comments := e.comments(start, end, n)
	for _, c := range comments {
		c.removed = true
	}
	e.edits = append(e.edits, edit{start: start, end: end, indent: indent, comments: comments})
	n.Walk(func(inner *manifest.Node) {
		if inner.Anchor != "" && inner.Start >= start && e.lostAnchor == nil {
			e.lostAnchor = inner
		}
	})
}

func (e *editor) finish() Result {
	e.removeMoved()
	slices.SortStableFunc(e.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	at := 0
	for i := range e.edits {
		ed := &e.edits[i]
		if ed.afterDash != nil {
			e.fillDash(i)
		}
		ed.start = max(ed.start, at)
		ed.end = max(ed.end, ed.start)
		ed.text += e.keptComments(*ed)
		out.WriteString(e.text[at:ed.start])
		out.WriteString(ed.text)
		at = ed.end
	}
	out.WriteString(e.text[at:])
	return Result{Text: out.String()}
}

func (e *editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }

func (e *editor) nextLine(at int) int {
	return at + strings.IndexByte(e.text[at:], '\n') + 1
}

func (e *editor) pastSpaces(at int) int {
	return len(e.text) - len(strings.TrimLeft(e.text[at:], " \t"))
}

func (e *editor) startsLine(at int) bool {
	before := strings.TrimRight(e.text[:at], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// endsLine reports whether at most a comment follows on the line.
func (e *editor) endsLine(at int) bool {
	rest := strings.TrimLeft(e.text[at:], " \t")
	return rest == "" || strings.IndexByte("#\r\n", rest[0]) >= 0
}

// indent returns white space that reaches the offset's column. Inside a long line, which
// only flow style makes and where the exact column means nothing, it stops short.
func (e *editor) indent(at int) string {
	if e.startsLine(at) {
		return e.text[e.lineStart(at):at]
	}
	const reach = 1024
	before := e.text[max(at-reach, 0):at]
	return strings.Repeat(" ", utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]))
}
