// Package jsontree is an immutable JSON tree that remembers its source text.
//
// A change copies only the path to the changed value. Everything else is
// shared, so it compares by pointer and is written out by copying its bytes,
// with member order and number spelling intact.
//
// A nil *Value means "absent", and every method accepts one.
package jsontree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds. An Opaque value is valid JSON that was not parsed; see [ParseExcept].
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
	Opaque
)

// Value is one JSON value. It never changes once it is made, so trees share their parts, and goroutines share trees.
type Value struct {
	kind    Kind
	raw     string // source text; empty for an array or object built in memory
	members []Member
	rare    *rareParts // nil in a scalar and in most objects
}

// rareParts is kept out of [Value] because the size of that decides much of the webhook's time.
type rareParts struct {
	items []*Value
	index map[string]int // only in objects too large to scan
}

// Member is one field of an object.
type Member struct {
	Name  string
	Value *Value
}

// scanLimit is the largest object in which a linear search beats a map.
const scanLimit = 32

// NewObject returns an object that owns members. Their names must be distinct
// and their values present.
func NewObject(members ...Member) *Value {
	v := &Value{kind: Object, members: members}
	v.buildIndex()
	return v
}

func (v *Value) buildIndex() {
	if len(v.members) <= scanLimit {
		return
	}
	v.rare = &rareParts{index: make(map[string]int, len(v.members))}
	for i, m := range v.members {
		v.rare.index[m.Name] = i
	}
}

// NewArray returns an array that owns items.
func NewArray(items ...*Value) *Value { return &Value{kind: Array, rare: &rareParts{items: items}} }

// NewString returns a string.
func NewString(s string) *Value {
	var buffer [128]byte // which spares most strings an allocation
	return &Value{kind: String, raw: string(appendQuoted(buffer[:0], s))}
}

// NewInt returns a number.
func NewInt(n int) *Value { return &Value{kind: Number, raw: strconv.Itoa(n)} }

// NewNumber wraps text that is known to be a JSON number.
func NewNumber(text string) *Value { return &Value{kind: Number, raw: text} }

// NewBool returns true or false.
func NewBool(b bool) *Value { return &Value{kind: Bool, raw: strconv.FormatBool(b)} }

// NewNull returns null.
func NewNull() *Value { return &Value{kind: Null, raw: "null"} }

// IsTrue reports whether v is the boolean true.
func (v *Value) IsTrue() bool { return v.Kind() == Bool && v.raw == "true" }

// Kind returns v's type.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	return v.kind
}

// IsCollection reports whether v is an object or an array.
func (v *Value) IsCollection() bool { return v.Kind() == Object || v.Kind() == Array }

// Members returns an object's fields in order, or nil. The caller must not change them.
func (v *Value) Members() []Member {
	if v == nil {
		return nil
	}
	return v.members
}

// Items returns an array's items, or nil. The caller must not change them.
func (v *Value) Items() []*Value {
	if v == nil || v.rare == nil {
		return nil
	}
	return v.rare.items
}

// Text returns a string's contents, or "" for any other kind.
func (v *Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return unquote(v.raw)
}

// Int returns a number that is a whole int64, however it is spelt: 1, 1.0 or 1e3.
func (v *Value) Int() (int64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	n, err := strconv.ParseInt(canonicalNumber(v.raw), 10, 64)
	return n, err == nil
}

// Get returns an object's field, or nil.
func (v *Value) Get(name string) *Value {
	if i := v.find(name); i >= 0 {
		return v.members[i].Value
	}
	return nil
}

func (v *Value) find(name string) int {
	if v != nil && v.rare != nil {
		if i, ok := v.rare.index[name]; ok {
			return i
		}
		return -1
	}
	for i, m := range v.Members() {
		if m.Name == name {
			return i
		}
	}
	return -1
}

// With returns v with the field set, or removed if value is nil. A new field
// goes last. Setting a field of anything but an object starts a new object.
func (v *Value) With(name string, value *Value) *Value {
	i := v.find(name)
	switch {
	case i < 0 && value == nil, i >= 0 && v.members[i].Value == value:
		return v
	case i < 0:
		members := append(make([]Member, 0, len(v.Members())+1), v.Members()...) // append alone would double the size
		return NewObject(append(members, Member{name, value})...)
	case value == nil:
		return NewObject(slices.Delete(slices.Clone(v.members), i, i+1)...)
	}
	members := slices.Clone(v.members)
	members[i].Value = value
	return &Value{kind: Object, members: members, rare: v.rare}
}

// Map returns v with each field or item replaced by what f gives for it, or
// removed where that is nil. If f changes nothing, the result is v itself.
func (v *Value) Map(f func(Step, *Value) *Value) *Value {
	switch v.Kind() {
	case Object:
		var members []Member // nil until f changes something
		for i, m := range v.members {
			value := f(Key(m.Name), m.Value)
			if members == nil && value != m.Value {
				members = append(make([]Member, 0, len(v.members)), v.members[:i]...)
			}
			if members != nil && value != nil {
				members = append(members, Member{m.Name, value})
			}
		}
		if members != nil {
			return NewObject(members...)
		}
	case Array:
		var items []*Value
		for i, old := range v.Items() {
			item := f(Index(i), old)
			if items == nil && item != old {
				items = append(make([]*Value, 0, len(v.Items())), v.Items()[:i]...)
			}
			if items != nil && item != nil {
				items = append(items, item)
			}
		}
		if items != nil {
			return NewArray(items...)
		}
	}
	return v
}

func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	// The only possible error is bad Unicode, which is replaced, as the API server does.
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

func appendQuoted(dst []byte, s string) []byte {
	if isPlain(s) { // as nearly every name is; the library would copy it first
		return append(append(append(dst, '"'), s...), '"')
	}
	dst, _ = jsontext.AppendQuote(dst, s) // as in unquote
	return dst
}

// isPlain reports whether s is ASCII that JSON need not escape.
func isPlain(s string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case c < ' ', c > '~', c == '"', c == '\\':
			return false
		}
	}
	return true
}
