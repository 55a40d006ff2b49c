// Package ignore finds the crdshift:ignore comments, which keep a line or a document as it is.
package ignore

import (
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

const marker = "crdshift:ignore"

var (
	comment     = regexp.MustCompile(`(#|//|/\*|<!--).*\b` + marker + `\b`)
	commentLine = regexp.MustCompile(`^\s*(\{\{-?\s*|\{)?` + comment.String())
	typeLine    = regexp.MustCompile(`(?m)^(apiVersion|kind):`)
)

// In is a quick test of whether a text may have the comment.
func In(text string) bool { return strings.Contains(text, marker) }

// Line reports whether the line at an offset has the comment, or follows a line that has nothing else.
func Line(text string, at int) bool {
	start := strings.LastIndexByte(text[:at], '\n') + 1
	above := strings.LastIndexByte(text[:max(start-1, 0)], '\n') + 1
	line := text[start:manifest.LineEnd(text, at)]
	return In(line) && comment.MatchString(line) || In(text[above:start]) && commentLine.MatchString(text[above:start])
}

// Document reports whether a YAML document has the comment before its first field, or at its apiVersion or kind.
func Document(text string) bool {
	if !In(text) {
		return false
	}
	for _, at := range typeLine.FindAllStringIndex(text, -1) {
		if Line(text, at[0]) {
			return true
		}
	}
	return In(text[:manifest.SkipBlank(text, 0)])
}

// Changed returns the offset of a line that the comment keeps and that an edit of the text lacks, or -1.
func Changed(text, edited string) int {
	if !In(text) {
		return -1
	}
	at := 0
	for line := range strings.Lines(text) {
		if Line(text, at) && !strings.Contains(edited, line) {
			return at
		}
		at += len(line)
	}
	return -1
}
