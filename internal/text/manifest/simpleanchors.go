package manifest

import "strings"

// simpleAliasBytes is how much aliases may add to a simple document. It is far below the libraries' limits on aliases and on depth.
const simpleAliasBytes = 1 << 10

// anchor is a node that has ended, with its size once its own aliases are written out.
type anchor struct {
	*Node
	size int
}

// name reads that of an anchor or an alias, after its & or *.
func (p *simpleParser) name() string {
	start := p.at + 1
	rest := strings.TrimLeft(p.text[start:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
	p.at = len(p.text) - len(rest)
	name := p.text[start:p.at]
	if name == "" {
		p.fail()
	}
	return name
}

// anchored reads an anchor, and has read give the node that follows it. lead is then the anchor's end.
func (p *simpleParser) anchored(read func(lead int) *Node) *Node {
	start, aliased := p.at, p.aliased
	name := p.name()
	if rest := strings.TrimLeft(p.text[p.at:], " \n"); !p.isBlank(p.at) || strings.HasPrefix(rest, "&") {
		p.fail()
	}
	delete(p.anchors, name) // an alias inside the node would mean the node itself
	n := read(p.at)
	_, isDefinedInside := p.anchors[name]
	if isDefinedInside || n.Anchor != "" || n.Kind == Alias || n.Start == n.End {
		p.fail()
	}
	n.Start, n.Anchor = start, name
	if p.anchors == nil {
		p.anchors = map[string]anchor{}
	}
	p.anchors[name] = anchor{n, n.End - n.Start + p.aliased - aliased}
	return n
}

func (p *simpleParser) alias(lead int) *Node {
	n := p.node(Alias, lead)
	target, isDefined := p.anchors[p.name()]
	n.End, n.Target = p.at, target.Node
	if p.aliased += target.size; !isDefined || p.aliased > simpleAliasBytes {
		p.fail()
	}
	return n
}
