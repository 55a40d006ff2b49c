package template

import (
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

var (
	blockHeader = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*(#.*\s*)?$`)
	goOrJinja   = regexp.MustCompile(`(?s)\{\{("(\\.|[^"\\\n])*"|\x60[^\x60]*\x60|.)*?\}\}|\{%.*?%\}`) // whose own strings may hold }}
	// An action where YAML expects a key or a value. Inside a string it would do no harm.
	bareAction = regexp.MustCompile(`(?m)(^[ \t]*|^[^"'#\n]*[:-][ \t]+)\{[{%#]`)
)

// HasMarker reports whether a text has the start of a Go or Jinja action.
func HasMarker(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

// Breaks reports whether a template action is why a document does not parse:
// one stands in place of YAML, or the document parses without them.
func Breaks(text string) bool {
	if bareAction.MatchString(withoutBlockScalars(text)) {
		return true
	}
	// An action writes a value, or nothing.
	parses := func(text string) bool {
		_, fault := (&manifest.Document{Text: text}).Value()
		return fault == nil
	}
	if HasMarker(text) && (parses(goOrJinja.ReplaceAllString(text, "x")) || parses(goOrJinja.ReplaceAllString(text, ""))) {
		return true
	}
	hasPlaceholder := strings.Contains(text, "${") || strings.Contains(text, "%{")
	return hasPlaceholder && parses(Mask(text).Text)
}

func withoutBlockScalars(text string) string {
	var rest strings.Builder
	header := -1 // the indentation of the line that began the scalar
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if header >= 0 && (indent > header || strings.TrimSpace(line) == "") {
			continue
		}
		header = -1
		if blockHeader.MatchString(line) {
			header = len(line) - len(strings.TrimLeft(line, " -"))
		}
		rest.WriteString(line)
	}
	return rest.String()
}
