package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
)

// ShellWord quotes a word on one printable line, so that it can be pasted from a report.
func ShellWord(word string) string {
	if escaped := Escape(word); escaped != word {
		return "$'" + strings.ReplaceAll(escaped, "'", `\'`) + "'"
	}
	return shellescape.Quote(word)
}

// Escape spells the double quotes, backslashes and unprintable bytes of a name as in C. Git and patch read that
// between double quotes, and a shell between a dollar sign and single quotes.
func Escape(name string) string {
	var b strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + name[:size])
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, c := range []byte(name[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteRune(r)
		}
		name = name[size:]
	}
	return b.String()
}
