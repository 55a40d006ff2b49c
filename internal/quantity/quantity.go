// Package quantity keeps costly text away from Kubernetes' quantity parser.
//
// The parser computes with exact decimals, so "1e-999999999", which every CRD's
// pattern for a quantity allows, would keep it busy for hours.
package quantity

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// ErrCostly says that a quantity was not parsed, since [Costly] holds for it.
var ErrCostly = errors.New("the quantity has an exponent of 1000 or more, or that many digits, and parsing it can take hours")

// number has the digits and the exponent of a quantity.
var number = regexp.MustCompile(`^[-+]?([0-9.]*)(?:[eE][-+]?0*([0-9]+)|[-+0-9a-zA-Z]*)$`)

// Costly reports whether text looks like a quantity with an exponent of 1000 or more, or that many digits.
func Costly(text string) bool {
	const most = 1000
	text = strings.TrimSpace(text)
	// Nearly all text is ruled out by its length, its first byte or its lack of an exponent.
	isNumeric := len(text) >= len("e1000") && strings.IndexByte("+-.0123456789eE", text[0]) >= 0
	mayBeLarge := len(text) >= most || strings.ContainsAny(text, "eE")
	if !isNumeric || !mayBeLarge {
		return false
	}
	match := number.FindStringSubmatch(text)
	return match != nil && (len(match[1]) >= most || len(match[2]) >= len("1000"))
}

// IsCostly is [Costly] for a string or a number, and false for any other value.
func IsCostly(v *jsontree.Value) bool {
	if v.Kind() == jsontree.Number {
		return Costly(string(v.Append(nil)))
	}
	return Costly(v.Text())
}

// Decode calls decode on v, unless that would parse a costly quantity: then the error is [ErrCostly].
// The same text in a string field, such as the commit "1e34567", is decoded as it is.
//
// To tell the two apart it first decodes a copy in which such text is replaced
// by text that a string or bytes can hold, and a quantity cannot.
func Decode(v *jsontree.Value, decode func(*jsontree.Value) error) error {
	if Contains(v) {
		switch err := decode(replaceCostly(v)); {
		case errors.Is(err, resource.ErrFormatWrong):
			return ErrCostly
		case err != nil: // it may hide a quantity that comes later
			return err
		}
	}
	return decode(v)
}

// MayBeIn is a quick test of whether [Contains] can hold for some JSON: that has an exponent
// of four digits, a run of a thousand, or an escape that could spell either.
func MayBeIn(data []byte) bool {
	run := 0
	for i, c := range data {
		switch {
		case '0' <= c && c <= '9', c == '.':
			run++
		case c == '\\' && bytes.HasPrefix(data[i+1:], []byte("u")):
			return true
		default:
			run = 0
		}
		if run == 1000 {
			return true
		}
		if run == 4 {
			before := bytes.TrimRight(data[:i+1-run], "+-")
			if bytes.HasSuffix(before, []byte("e")) || bytes.HasSuffix(before, []byte("E")) {
				return true
			}
		}
	}
	return false
}

// Contains reports whether [IsCostly] holds anywhere in v.
func Contains(v *jsontree.Value) bool {
	return IsCostly(v) || slices.ContainsFunc(v.Items(), Contains) || slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return Contains(m.Value) })
}

func replaceCostly(v *jsontree.Value) *jsontree.Value {
	if IsCostly(v) {
		return jsontree.NewString("AAAA")
	}
	return v.Map(func(_ jsontree.Step, child *jsontree.Value) *jsontree.Value { return replaceCostly(child) })
}
