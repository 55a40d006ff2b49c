package manifest

import (
	"strings"
	"unicode/utf8"
)

// simpleParser reads the YAML that nearly all manifests are written in, in a tenth of the libraries' time: block and flow
// collections, scalars on one line, block scalars and a few aliases. It gives up on all else, such as a merge, a tag, a tab or any fault,
// and so never has an error to explain. FuzzSimple holds it to what the libraries read.
type simpleParser struct {
	text  string
	at    int
	depth int
	// failed says that it has given up. Every loop then ends.
	failed bool

	// Nodes and slots are allocated many at a time.
	nodes []Node
	slots []Slot
	// open has the slots so far of each collection that has not ended.
	open []*Slot

	anchors map[string]anchor
	// aliased is how many bytes the aliases so far stand for.
	aliased int
}

const (
	simpleDepth = 100
	// simpleKeyBytes is within the length that YAML allows a key on one line.
	simpleKeyBytes = 1000
)

// simpleNodes returns the syntax tree of a text, or nil if that is not simple YAML.
func simpleNodes(text string) *Node {
	if !hasSimpleCharacters(text) {
		return nil
	}
	p := &simpleParser{text: text}
	p.skipBlank()
	if p.at == len(text) {
		return nil
	}
	root := p.blockNode(0, -1)
	if p.failed || p.at < len(text) {
		return nil
	}
	return root
}

// hasSimpleCharacters reports whether a text is printable, and has no line break but LF.
func hasSimpleCharacters(text string) bool {
	for _, r := range text {
		isASCII := ' ' <= r && r <= '~' || r == '\n' || r == '\t'
		if !isASCII && (r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || utf8.RuneError <= r && r <= 0xffff) {
			return false
		}
	}
	return true
}

func (p *simpleParser) fail() {
	p.failed = true
	p.at = len(p.text)
}

// char returns a byte, or a line break past the text's end.
func (p *simpleParser) char(at int) byte {
	if at < len(p.text) {
		return p.text[at]
	}
	return '\n'
}

func (p *simpleParser) isBlank(at int) bool { return p.char(at) == ' ' || p.char(at) == '\n' }

func (p *simpleParser) isIndicator(c byte) bool { return p.char(p.at) == c && p.isBlank(p.at+1) }

func (p *simpleParser) column() int { return p.at - strings.LastIndexByte(p.text[:p.at], '\n') - 1 }

func (p *simpleParser) lineEnd(at int) int {
	if i := strings.IndexByte(p.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(p.text)
}

// skipSpaces passes spaces and a comment, and reports whether the line then ends.
func (p *simpleParser) skipSpaces() bool {
	for p.char(p.at) == ' ' {
		p.at++
	}
	if p.char(p.at) == '#' && (p.at == 0 || p.isBlank(p.at-1)) {
		p.at = p.lineEnd(p.at)
	}
	return p.char(p.at) == '\n'
}

// skipBlank goes on to the next token.
func (p *simpleParser) skipBlank() {
	for p.skipSpaces() && p.at < len(p.text) {
		p.at++
	}
}

// endLine goes on to the next token, which must be on another line.
func (p *simpleParser) endLine() {
	if !p.skipSpaces() {
		p.fail()
	}
	p.skipBlank()
}

// continues reports whether the next token is in a column. One that is further right belongs to nothing.
func (p *simpleParser) continues(column int) bool {
	if p.at < len(p.text) && p.column() > column {
		p.fail()
	}
	return p.at < len(p.text) && p.column() == column
}

// batch guesses how many more nodes or slots are needed.
func (p *simpleParser) batch() int { return min((len(p.text)-p.at)/16+2, 256) }

// node starts one at the next token. lead is the end of what stands before it.
func (p *simpleParser) node(kind Kind, lead int) *Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]Node, p.batch())
	}
	n := &p.nodes[0]
	p.nodes = p.nodes[1:]
	n.Kind = kind
	n.Lead = lead
	n.Start = p.at
	n.Content = p.at
	n.End = p.at
	return n
}

func (p *simpleParser) slot(owner *Node) *Slot {
	if len(p.slots) == 0 {
		p.slots = make([]Slot, p.batch()/2)
	}
	s := &p.slots[0]
	p.slots = p.slots[1:]
	s.Owner = owner
	s.Start = p.at
	p.open = append(p.open, s)
	return s
}

// collection gives a node the slots that fill adds.
func (p *simpleParser) collection(n *Node, fill func()) *Node {
	p.depth++
	if p.depth > simpleDepth {
		p.fail()
		return n
	}
	first := len(p.open)
	fill()
	n.Slots = append(n.Slots, p.open[first:]...)
	n.distinct = true
	p.open = p.open[:first]
	p.depth--
	return n
}

// blockNode reads the node at the next token, which starts a line or follows a dash. parent is the column of its collection.
func (p *simpleParser) blockNode(lead, parent int) *Node {
	switch {
	case p.isIndicator('-'):
		return p.blockSequence(lead)
	case p.startsKey():
		return p.blockMapping(lead)
	}
	return p.inlineNode(lead, parent)
}

func (p *simpleParser) startsKey() bool {
	end := p.scalarEnd(blockContext)
	return end > p.at && p.char(end) == ':' && p.isBlank(end+1)
}

func (p *simpleParser) blockSequence(lead int) *Node {
	n := p.node(Sequence, lead)
	column := p.column()
	return p.collection(n, func() {
		for p.continues(column) && p.isIndicator('-') {
			slot := p.slot(n)
			p.at++
			slot.Value = p.item(p.at, column)
			n.End = slot.Value.End
		}
	})
}

// item reads what follows a dash in a column.
func (p *simpleParser) item(lead, column int) *Node {
	if endsLine := p.skipSpaces(); !endsLine && p.char(p.at) == '&' {
		return p.anchored(func(lead int) *Node {
			if p.skipSpaces() {
				return p.item(lead, column)
			}
			return p.inlineNode(lead, column) // before a key, the anchor would be the key's
		})
	}
	p.skipBlank()
	if p.at < len(p.text) && p.column() > column {
		return p.blockNode(lead, column)
	}
	return p.emptyScalar(lead)
}

func (p *simpleParser) blockMapping(lead int) *Node {
	n := p.node(Mapping, lead)
	column := p.column()
	return p.collection(n, func() {
		for p.continues(column) {
			slot := p.slot(n)
			slot.Value = p.value(p.key(slot, n.End, blockContext), column)
			n.End = slot.Value.End
		}
	})
}

// value reads what follows the colon of a key in a column.
func (p *simpleParser) value(lead, column int) *Node {
	switch endsLine := p.skipSpaces(); {
	case endsLine:
	case p.char(p.at) == '&':
		return p.anchored(func(lead int) *Node { return p.value(lead, column) })
	default:
		return p.inlineNode(lead, column)
	}
	p.skipBlank()
	isLevelList := p.column() == column && p.isIndicator('-')
	if p.at < len(p.text) && (p.column() > column || isLevelList) {
		return p.blockNode(lead, column)
	}
	return p.emptyScalar(lead)
}

// key reads a slot's key and its colon, and returns the end of that.
func (p *simpleParser) key(slot *Slot, lead int, in context) int {
	slot.Key = p.scalar(lead, in)
	name, ok := simpleKey(p.text, slot.Key)
	if !ok || !p.isIndicator(':') || slot.Key.End-slot.Key.Start > simpleKeyBytes {
		p.fail()
		return p.at
	}
	slot.Name = name
	p.at++
	return p.at
}

func (p *simpleParser) emptyScalar(lead int) *Node {
	n := p.node(Scalar, lead)
	n.Start = lead
	n.Content = lead
	n.End = lead
	return n
}

// inlineNode reads anything but a block collection, and goes on to the next token.
func (p *simpleParser) inlineNode(lead, parent int) (n *Node) {
	switch p.char(p.at) {
	case '|', '>':
		n = p.blockScalar(lead, parent)
	case '[', '{':
		n = p.flowCollection(lead)
	case '*':
		n = p.alias(lead)
	default:
		n = p.scalar(lead, blockContext)
	}
	p.endLine()
	return n
}

func (p *simpleParser) flowNode(lead int) *Node {
	switch p.skipBlank(); p.char(p.at) {
	case '[', '{':
		return p.flowCollection(lead)
	case '&':
		return p.anchored(p.flowNode)
	case '*':
		return p.alias(lead)
	}
	return p.scalar(lead, flowContext)
}

func (p *simpleParser) flowCollection(lead int) *Node {
	n := p.node(Sequence, lead)
	n.Flow = true
	closer := byte(']')
	if p.char(p.at) == '{' {
		n.Kind = Mapping
		closer = '}'
	}
	p.at++
	lead = p.at
	return p.collection(n, func() {
		for p.skipBlank(); !p.failed && p.char(p.at) != closer; p.skipBlank() {
			slot := p.slot(n)
			if n.Kind == Mapping {
				lead = p.key(slot, lead, flowContext)
			}
			slot.Value = p.flowNode(lead)
			p.skipBlank()
			if p.char(p.at) == ',' {
				p.at++
			} else if p.char(p.at) != closer {
				p.fail()
			}
			lead = p.at
		}
		p.at = min(p.at+1, len(p.text))
		n.End = p.at
	})
}
