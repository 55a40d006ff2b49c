package jsontree

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// NewDecoder returns a decoder of data that accepts what the API server's
// does: duplicate names and invalid UTF-8.
func NewDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Parse reads one JSON value. Of duplicate names the last wins. The result
// does not refer to data.
func Parse(data []byte) (*Value, error) { return ParseExcept(data, nil) }

// ParseExcept is like [Parse], but leaves the values that match the pattern
// [Opaque], which is much faster.
func ParseExcept(data []byte, pattern Path) (*Value, error) {
	p := parser{dec: NewDecoder(data), src: string(data), members: make([]Member, 0, min(len(data)/16, 32))}
	v, err := p.value(pattern, pattern != nil)
	if err != nil {
		return nil, err
	}
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected text after the JSON value")
	}
	return v, nil
}

type parser struct {
	dec      *jsontext.Decoder
	src      string
	slab     []Value
	slabSize int      // grows, since most of the text may stay opaque
	members  []Member // stack shared by all open objects
	dropped  int      // duplicate names seen so far
}

func (p *parser) new(kind Kind) *Value {
	if len(p.slab) == 0 {
		unread := len(p.src) - int(p.dec.InputOffset())
		p.slabSize = min(p.slabSize+12, unread/16+2, 128)
		p.slab = make([]Value, p.slabSize)
	}
	v := &p.slab[0]
	p.slab = p.slab[1:]
	v.kind = kind
	return v
}

// raw reads the next value whole and returns its text.
func (p *parser) raw() (string, error) {
	text, err := p.dec.ReadValue()
	end := int(p.dec.InputOffset())
	return p.src[end-len(text) : end], err
}

// value reads a value. While matching is set, rest is what remains of the opaque pattern.
func (p *parser) value(rest Path, matching bool) (*Value, error) {
	kind := kindOf(p.dec.PeekKind())
	if matching && len(rest) == 0 {
		kind = Opaque
	}
	v := p.new(kind)
	var err error
	if kind != Object && kind != Array {
		v.raw, err = p.raw()
		return v, err
	}

	if _, err := p.dec.ReadToken(); err != nil {
		return nil, err
	}
	start := p.dec.InputOffset() - 1
	dropped := p.dropped
	if kind == Object {
		err = p.object(v, rest, matching)
	} else {
		err = p.array(v, rest, matching)
	}
	if err != nil {
		return nil, err
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return nil, err
	}
	if p.dropped == dropped { // else the text holds a duplicate that must not be written again
		v.raw = p.src[start:p.dec.InputOffset()]
	}
	return v, nil
}

func (p *parser) child(step Step, rest Path, matching bool) (*Value, error) {
	if matching && rest[0].Matches(step) {
		return p.value(rest[1:], true)
	}
	return p.value(nil, false)
}

func (p *parser) array(v *Value, rest Path, matching bool) error {
	v.rare = &rareParts{}
	for p.dec.PeekKind() != ']' {
		item, err := p.child(Index(len(v.Items())), rest, matching)
		if err != nil {
			return err
		}
		v.rare.items = append(v.rare.items, item)
	}
	return nil
}

func (p *parser) object(v *Value, rest Path, matching bool) error {
	base := len(p.members)
	for p.dec.PeekKind() != '}' {
		quoted, err := p.raw()
		if err != nil {
			return err
		}
		name := unquote(quoted)
		value, err := p.child(Key(name), rest, matching)
		if err != nil {
			return err
		}
		p.members = append(p.members, Member{name, value})
	}
	v.members = slices.Clone(p.members[base:])
	p.members = p.members[:base]
	v.buildIndex()
	for i, m := range v.members {
		if v.find(m.Name) != i {
			p.dropped++
			*v = *NewObject(lastOfEach(v.members)...)
			break
		}
	}
	return nil
}

func lastOfEach(members []Member) []Member {
	var out []Member
	at := map[string]int{}
	for _, m := range members {
		if i, ok := at[m.Name]; ok {
			out[i] = m
		} else {
			at[m.Name] = len(out)
			out = append(out, m)
		}
	}
	return out
}

func kindOf(k jsontext.Kind) Kind {
	switch k {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case '0':
		return Number
	case 't', 'f':
		return Bool
	}
	return Null // or an error, which the next read reports
}

// NewOpaque wraps text that is known to be valid JSON.
func NewOpaque(text []byte) *Value { return &Value{kind: Opaque, raw: string(text)} }

// Parsed returns an [Opaque] value as a tree, and any other as it is.
func (v *Value) Parsed() *Value { return v.ParsedExcept(nil) }

// ParsedExcept is to [Value.Parsed] what [ParseExcept] is to [Parse].
func (v *Value) ParsedExcept(pattern Path) *Value {
	if v.Kind() != Opaque {
		return v
	}
	tree, _ := ParseExcept([]byte(v.raw), pattern) // it is known to be valid
	return tree
}
