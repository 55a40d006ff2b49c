package splice

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

// collection drops, renames and adds the slots of a mapping or sequence, and descends into the rest.
func (e *editor) collection(n *manifest.Node, in parent) {
	// remaining counts the slots of the result that are still to come, for the commas.
	remaining := len(e.insert[gap{owner: n}])
	for _, slot := range n.Slots {
		remaining += len(e.insert[gap{n, slot}])
		if e.drop[slot] == nil {
			remaining++
		}
	}
	if remaining == 0 && !n.Flow {
		e.markEmpty(n, in)
	}
	if first := e.insert[gap{owner: n}]; first != nil {
		remaining -= len(first)
		e.prepend(n, first, remaining)
	}
	layout := in.layout
	if n.Flow {
		layout = flowLayout
	}
	for i, slot := range n.Slots {
		end, comma := e.slotEnd(slot)
		if e.drop[slot] != nil {
			e.dropSlot(slot)
		} else {
			remaining--
			e.keepSlot(slot, parent{layout: layout, slot: slot})
			if n.Flow && !comma && remaining > 0 {
				e.add(end, ",")
			} else if comma && remaining == 0 && i < len(n.Slots)-1 {
				e.edits = append(e.edits, edit{start: end - 1, end: end})
			}
		}
		if added := e.insert[gap{n, slot}]; added != nil {
			remaining -= len(added)
			e.appendAfter(slot, end, added, remaining)
		}
	}
}

// slotEnd returns the end of a slot with its comma, and whether it has one.
func (e *editor) slotEnd(slot *manifest.Slot) (end int, comma bool) {
	if next := manifest.SkipBlank(e.text, slot.Value.End); slot.Owner.Flow && strings.HasPrefix(e.text[next:], ",") {
		return next + 1, true
	}
	return slot.Value.End, false
}

// markEmpty keeps a block collection that loses all its slots from becoming null.
func (e *editor) markEmpty(n *manifest.Node, in parent) {
	empty := " {}"
	if n.Kind == manifest.Sequence {
		empty = " []"
	}
	if in.slot == nil && n.Lead == 0 {
		empty = empty[1:] + e.eol
	}
	e.add(n.Lead, empty)
}

func (e *editor) keepSlot(slot *manifest.Slot, in parent) {
	if name, renamed := e.rename[slot]; renamed {
		e.edits = append(e.edits, edit{start: slot.Key.Content, end: slot.Key.End, text: e.str(name, slot.Key.Style, in.layout)})
	}
	e.node(slot.Value, in)
}

// alone reports whether a slot that ends at end shares its lines with no other.
func (e *editor) alone(slot *manifest.Slot, end int) bool {
	return e.startsLine(slot.Start) && e.endsLine(end)
}

func (e *editor) dropSlot(slot *manifest.Slot) {
	end, comma := e.slotEnd(slot)
	start := slot.Start
	indent := e.indent(slot.Start)
	switch {
	case e.alone(slot, end):
		start = e.lineStart(start)
		end = e.nextLine(end)
		if e.absorbing {
			end += len(manifest.BlankLines(e.text[end:]))
		}
	case comma && !e.endsLine(end):
		end = e.pastSpaces(end)
	default:
		start = len(strings.TrimRight(e.text[:start], " \t"))
		if c := e.seen[e.pastSpaces(end)]; c != nil && c.carrier != nil && !slot.Owner.Flow {
			end = manifest.LineEnd(e.text, end) // so that the next field can move up to the dash
		}
	}
	e.remove(start, end, &manifest.Node{Kind: slot.Owner.Kind, Slots: []*manifest.Slot{slot}}, indent)
	if !slot.Owner.Flow && slot.Key != nil && strings.HasSuffix(e.text[:start], "-") && strings.TrimSpace(e.text[end:e.nextLine(end)]) == "" {
		e.edits[len(e.edits)-1].afterDash = slot
	}
}

// fillDash moves an item's next field up to its dash, when the edit at an index has taken the first away. The edits are sorted.
func (e *editor) fillDash(index int) {
	emptied := &e.edits[index]
	startsField := func(line string) bool {
		rest, isLevel := strings.CutPrefix(line, emptied.indent)
		return isLevel && rest != "" && !strings.ContainsRune(" \t\r\n#", rune(rest[0]))
	}
	lineEnd := e.nextLine(emptied.end)
	at := lineEnd
	next := index + 1
	for ; next < len(e.edits) && e.edits[next].start == at; next++ {
		if leavesText := e.edits[next].text != "" || e.edits[next].keepsComments(); leavesText {
			break
		}
		at = e.edits[next].end
	}
	isEdited := next < len(e.edits) && e.edits[next].start == at
	switch {
	case emptied.keepsComments():
		return
	case isEdited && startsField(e.edits[next].text):
		e.edits[next].text = e.edits[next].text[len(emptied.indent):]
		emptied.end = lineEnd
	case !isEdited && startsField(e.text[at:]):
		emptied.end = at + len(emptied.indent)
	default:
		return
	}
	emptied.start = emptied.afterDash.Start
}

// appendAfter adds slots after one that ends at end. following counts the slots after them.
func (e *editor) appendAfter(slot *manifest.Slot, end int, added []*addition, following int) {
	n := slot.Owner
	follows := func(earlier *manifest.Slot) bool {
		return e.drop[earlier] == nil || earlier != slot && e.insert[gap{n, earlier}] != nil
	}
	switch {
	case !n.Flow || e.alone(slot, end):
		e.add(e.nextLine(end), e.lines(n, added, e.indent(slot.Start), following))
	case n.Slots[0].Start > n.Content+1 || slices.ContainsFunc(n.Slots[:slices.Index(n.Slots, slot)+1], follows):
		e.add(end, e.space()+e.row(added, following))
	default: // they come first, straight after the bracket
		e.add(end, e.row(added, following))
	}
}

func (e *editor) prepend(n *manifest.Node, added []*addition, following int) {
	start := n.Slots[0].Start
	switch indent := e.indent(start); {
	case e.startsLine(start):
		e.add(e.lineStart(start), e.lines(n, added, indent, following))
	case n.Flow:
		e.add(start, e.row(added, following)+e.space())
	default: // - - item
		e.add(start, strings.TrimPrefix(e.lines(n, added, indent, following), indent)+indent)
	}
}

// lines renders new slots of n, each on lines of its own.
func (e *editor) lines(n *manifest.Node, added []*addition, indent string, following int) string {
	var b strings.Builder
	for i, a := range added {
		if !n.Flow {
			b.WriteString(e.blockSlot(a, indent))
			continue
		}
		value := e.inline(a, 0, flowLayout)
		if e.json {
			value = e.indentedJSON(a.value, indent)
		}
		b.WriteString(indent + e.label(a) + value + commaBefore(following+len(added)-1-i) + e.eol)
	}
	return b.String()
}

// row renders new slots of a flow collection on one line.
func (e *editor) row(added []*addition, following int) string {
	return e.inlineSlots(added) + commaBefore(following)
}

func commaBefore(following int) string {
	if following > 0 {
		return ","
	}
	return ""
}
