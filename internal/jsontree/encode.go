package jsontree

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Append writes v as JSON. Unchanged parts keep their source text.
func (v *Value) Append(dst []byte) []byte {
	switch {
	case v == nil:
		return append(dst, "null"...)
	case v.raw != "":
		return append(dst, v.raw...)
	}
	return v.appendChildren(dst, v.members, (*Value).Append)
}

// SourceBytes returns the length of the text that v was parsed from, or 0 for an object or array that has changed since.
func (v *Value) SourceBytes() int {
	if v == nil {
		return 0
	}
	return len(v.raw)
}

// AppendCanonical writes v so that equal values give equal bytes: compact,
// with sorted names and one spelling of each number and string.
func (v *Value) AppendCanonical(dst []byte) []byte {
	switch v.Kind() {
	case Number:
		return append(dst, canonicalNumber(v.raw)...)
	case String:
		return appendQuoted(dst, v.Text())
	case Object, Array:
		members := v.members
		byName := func(a, b Member) int { return strings.Compare(a.Name, b.Name) }
		if !slices.IsSortedFunc(members, byName) { // as the API server sends them
			members = slices.Clone(members)
			slices.SortFunc(members, byName)
		}
		return v.appendChildren(dst, members, (*Value).AppendCanonical)
	}
	return v.Append(dst)
}

// String returns v as canonical JSON.
func (v *Value) String() string {
	switch v.Kind() {
	case Null, Bool:
		return v.raw
	case Number:
		return canonicalNumber(v.raw)
	}
	return string(v.AppendCanonical(make([]byte, 0, 64)))
}

// Brief returns v as JSON short enough for a message.
func (v *Value) Brief() string {
	if text := []rune(v.String()); len(text) > 60 {
		return string(text[:57]) + "..."
	}
	return v.String()
}

func (v *Value) appendChildren(dst []byte, members []Member, write func(*Value, []byte) []byte) []byte {
	if v.kind == Array {
		dst = append(dst, '[')
		for i, item := range v.Items() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = write(item, dst)
		}
		return append(dst, ']')
	}
	dst = append(dst, '{')
	for i, m := range members {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = write(m.Value, append(appendQuoted(dst, m.Name), ':'))
	}
	return append(dst, '}')
}

// canonicalNumber spells a number by the value that the API server gives it:
// an int64 if it is one, else a float64.
func canonicalNumber(text string) string {
	if !strings.ContainsAny(text, ".eE") && text != "-0" {
		if _, err := strconv.ParseInt(text, 10, 64); err == nil {
			return text
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return text
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return strconv.FormatInt(int64(f), 10)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// Spelling returns a string's contents, and any other value as JSON. So it is the same for 120 and "120".
func (v *Value) Spelling() string {
	if v.Kind() == String {
		return v.Text()
	}
	return v.String()
}
