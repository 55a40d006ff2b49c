package ignore_test

import (
	"strings"
	"testing"

	"github.com/crdshift/crdshift/migrate/internal/ignore"
)

func TestComments(t *testing.T) {
	for _, c := range []struct {
		text           string
		line, document bool
	}{
		{"apiVersion: a\nhere: 1\n", false, false},
		{"apiVersion: a\nhere: 1 # crdshift:ignore\n", true, false},
		{"apiVersion: a\n# crdshift:ignore, on purpose\r\nhere: 1\n", true, false},
		{"apiVersion: a\nb: 1 # crdshift:ignore\nhere: 1\n", false, false},
		{"apiVersion: a\nhere: crdshift:ignore\n", false, false},
		{"apiVersion: a # crdshift:ignore\nhere: 1\n", false, true},
		{"# crdshift:ignore\n\nb: 1\nhere: 1\n", false, true},
		{"{{/* crdshift:ignore */}}\napiVersion: here\n", true, true},
	} {
		if got := ignore.Line(c.text, strings.Index(c.text, "here")); got != c.line {
			t.Errorf("%q: the line is kept: %v", c.text, got)
		}
		if got := ignore.Document(c.text); got != c.document {
			t.Errorf("%q: the document is kept: %v", c.text, got)
		}
	}
}
