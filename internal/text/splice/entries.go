package splice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// entry is a slot in removed text. The [addition] that it is paired with takes
// over its comments, its blank lines and the spelling of its value.
type entry struct {
	field
	slot   *manifest.Slot
	above  []*comment // nil for a blank line
	inside []*comment // on its own lines, at any depth
	beside *comment   // at the end of a scalar's line, or of the key's line above a block
	gap    string     // before that
	below  []*comment // after a block's last field, and indented as part of the block
	fields []*entry

	successor *addition
	// rekeyed says that the entry is an item of a list that becomes a map, or the reverse.
	rekeyed bool
}

// droppedEntry returns the entry of a slot whose collection stays. Only the comments directly above it are its own.
func (e *editor) droppedEntry(slot *manifest.Slot) *entry {
	old := e.newEntry(slot, e.drop[slot])
	if !e.startsLine(slot.Start) {
		return old
	}
	indent := e.indent(slot.Start)
	for start := e.lineStart(slot.Start); start > 0; {
		start = e.lineStart(start - 1)
		if !strings.HasPrefix(e.text[start:], indent+"#") {
			break
		}
		old.above = append(old.above, e.commentAt(start+len(indent)))
	}
	slices.Reverse(old.above)
	return old
}

// entriesOf returns the entries of a block collection that is removed whole.
func (e *editor) entriesOf(n *manifest.Node, value *jsontree.Value) (entries []*entry) {
	if n.Flow {
		return nil
	}
	from := n.Lead
	for i, slot := range n.Slots {
		step := jsontree.Index(i)
		if slot.Key != nil {
			step = jsontree.Key(slot.Name)
		}
		end := slot.Value.End
		if child := value.Child(step); child != nil && givesValue(slot) {
			old := e.newEntry(slot, child)
			old.above = e.linesBetween(from, slot.Start)
			entries = append(entries, old)
			if len(old.below) > 0 {
				end = old.below[len(old.below)-1].at
			}
		}
		from = end
	}
	return entries
}

// givesValue is false for a merge, and for a key that a later one overrides.
func givesValue(slot *manifest.Slot) bool {
	return slot.Key == nil || slot.Owner.Find(jsontree.Key(slot.Name)) == slot
}

// linesBetween returns the comments and, as nil, the blank lines between the lines of two offsets.
func (e *editor) linesBetween(from, to int) (lines []*comment) {
	for at := e.nextLine(from); at < e.lineStart(to); at = e.nextLine(at) {
		if start := e.pastSpaces(at); e.text[start] == '#' {
			lines = append(lines, e.commentAt(start))
		} else if e.endsLine(start) {
			lines = append(lines, nil)
		}
	}
	return lines
}

func (e *editor) newEntry(slot *manifest.Slot, value *jsontree.Value) *entry {
	n := slot.Value
	old := &entry{slot: slot, field: field{name: slot.Name, value: value, isItem: slot.Key == nil}, fields: e.entriesOf(n, value)}
	if old.isItem {
		old.name = nameOf(n.Order(value))
	}
	end := n.End
	if e.endsLine(end) {
		end = manifest.LineEnd(e.text, end)
	}
	old.inside = e.comments(slot.Start, end, &manifest.Node{Kind: slot.Owner.Kind, Slots: []*manifest.Slot{slot}})
	isBlock := len(n.Slots) > 0 && !n.Flow
	before := n.End
	if isBlock {
		before = n.Lead
		old.below = e.commentsBelow(slot)
	}
	if at := e.pastSpaces(before); e.text[at] == '#' && (!isBlock || !e.commentAt(at).isAction()) {
		old.gap = e.text[before:at]
		old.beside = e.commentAt(at)
	}
	return old
}

// commentsBelow returns the comments that directly follow a slot and are indented further than it is.
func (e *editor) commentsBelow(slot *manifest.Slot) (below []*comment) {
	deeper := e.indent(slot.Start) + " "
	for line := e.nextLine(slot.Value.End); strings.HasPrefix(e.text[line:], deeper); line = e.nextLine(line) {
		at := e.pastSpaces(line)
		if e.text[at] != '#' || e.commentAt(at).isAction() {
			break
		}
		below = append(below, e.commentAt(at))
	}
	return below
}

// nameOf returns what a list item goes by: its name, or else its first field.
func nameOf(item *jsontree.Value) string {
	if name := item.Get("name"); name != nil || len(item.Members()) == 0 {
		return name.Text()
	}
	return item.Members()[0].Value.Text()
}

func (old *entry) comments() []*comment { return slices.Concat(old.above, old.inside, old.below) }

// assignComments gives each comment to the innermost entry around it that has a successor.
//
// A masked template action may open or close a branch around several fields, so it stays where it
// is, and so does all that is above it. Only a collection that is rekeyed in order takes its actions along.
func assignComments(entries []*entry, inRekeyed bool) {
	for _, old := range entries {
		takesActions := inRekeyed || old.rekeyed
		if old.successor != nil {
			for i, c := range slices.Backward(old.above) {
				if !takesActions && c.isAction() {
					old.above = old.above[i+1:]
					break
				}
			}
			for _, c := range old.comments() {
				if c != nil && (takesActions || !c.isAction()) {
					c.carrier = old
				}
			}
		}
		assignComments(old.fields, takesActions)
	}
}

// spelling returns a scalar as the entry wrote it, if that can stand at another place.
func (r *renderer) spelling(v *jsontree.Value, old *entry, indent string) (string, bool) {
	n := old.slot.Value
	isBare := n.Kind == manifest.Scalar && n.Start == n.Content && n.Start < n.End // it has text, and no anchor or tag
	isRetry := r.multiline == quotedLine                                           // the copied text may be what failed
	if isRetry || !isBare || n.KeepsBreaks || !jsontree.Equal(old.value, v) {
		return "", false
	}
	for _, c := range old.inside {
		c.moved = c.moved || (c.at > n.Start && c.at < n.End) // a block scalar's header brings its own
	}
	was := strings.Repeat(" ", old.slot.Start-strings.LastIndexByte(r.source[:old.slot.Start], '\n')-1)
	lines := strings.Split(r.source[n.Start:n.End], "\n")
	for i := 1; i < len(lines); i++ {
		if rest, isIndented := strings.CutPrefix(lines[i], was); isIndented && strings.TrimSuffix(rest, "\r") != "" {
			lines[i] = indent + rest
		}
	}
	return strings.Join(lines, "\n"), true
}

// takeBeside returns the comment to end a new line with. The entry may be nil.
func (old *entry) takeBeside() string {
	if old == nil || old.beside == nil || old.beside.moved {
		return ""
	}
	old.beside.moved = true
	return cmp.Or(old.gap, " ") + old.beside.text
}

// heading returns the lines to write above a new slot, once its value has taken the comments that it can.
func (r *renderer) heading(old *entry, indent string) string {
	if old == nil {
		return ""
	}
	return r.commentLines(old, old.comments(), indent)
}

// footing returns the lines to end a new block with.
func (r *renderer) footing(old *entry, indent string) string {
	if old == nil {
		return ""
	}
	return r.commentLines(old, old.below, indent)
}

// commentLines writes those of the comments that the entry still carries.
func (r *renderer) commentLines(old *entry, comments []*comment, indent string) string {
	var b strings.Builder
	for _, c := range comments {
		if c == nil {
			b.WriteString(r.eol)
		} else if c.carrier == old && !c.moved {
			c.moved = true
			b.WriteString(indent + c.text + r.eol)
		}
	}
	return b.String()
}
