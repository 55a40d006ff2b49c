package reference

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// apiVersionsIn yields the offset and the text of each old GROUP/VERSION of a move.
func (ms *Moves) apiVersionsIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], "/v")
			if i < 0 {
				return
			}
			start := at + i
			at = start + len("/v")
			for start > 0 && (isAlphanumeric(text[start-1]) || text[start-1] == '.' || text[start-1] == '-') {
				start--
			}
			for at < len(text) && isAlphanumeric(text[at]) {
				at++
			}
			if ms.byAPIVersion[text[start:at]] != nil && !yield(start, text[start:at]) {
				return
			}
		}
	}
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// Mention is text that names an old version.
type Mention struct {
	Offset     int
	APIVersion string
	// Move is nil if the text names no kind.
	Move *Move
	// IsTyped says that the kind is written as a program reads it, in a kind field or after a slash, and not only as the next word.
	IsTyped bool
}

var (
	kindAfter = regexp.MustCompile(`^(?:/|,? ?Kind=| )([A-Z]\w+)`)
	kindField = regexp.MustCompile(`\b[kK]ind\\?["']?\s*[:=]\s*\\?["']?([A-Z]\w+)`)
)

// Mentions finds the old versions in any text. It leaves out one whose kind
// stays in it, and one that stands beside its successor, as in a list of both. isKnown, unless it is nil, spares it some offsets.
func (ms *Moves) Mentions(text string, isKnown func(offset int) bool) (found []Mention) {
	if isKnown == nil {
		isKnown = func(int) bool { return false }
	}
	for at, apiVersion := range ms.apiVersionsIn(text) {
		if isKnown(at) {
			continue
		}
		end := at + len(apiVersion)
		m := Mention{Offset: at, APIVersion: strings.Clone(apiVersion)}
		kind := ms.kindBeside(apiVersion, text, at, end)
		m.Move = ms.From(apiVersion, kind)
		m.IsTyped = m.Move != nil && !strings.HasPrefix(text[end:], " "+kind)
		if m.Move == nil && (ms.kept[apiVersion] || kind != "" && !strings.HasPrefix(text[end:], " ")) {
			continue
		}
		move := ms.byAPIVersion[apiVersion][0]
		if m.Move != nil {
			move = m.Move
		}
		if !move.Possible() || !hasAlternative(text, at, apiVersion, move.New().GroupVersion().String()) {
			found = append(found, m)
		}
	}
	found = append(found, ms.bareMentions(text, isKnown)...)
	slices.SortStableFunc(found, func(a, b Mention) int { return a.Offset - b.Offset })
	return found
}

// hasAlternative reports whether the old word at an offset stands beside its successor on purpose:
// in one line, in a line that is otherwise the same, or in a test of what the cluster serves.
func hasAlternative(text string, at int, old, successor string) bool {
	const edges = " \t\r\n,"
	own := strings.Trim(linesAround(text, at, 0), edges)
	for line := range strings.Lines(linesAround(text, at, 2)) {
		line = strings.Trim(line, edges)
		if hasWord(line, successor) && (line == own || line == strings.Replace(own, old, successor, 1) || strings.Contains(line, ".Capabilities")) {
			return true
		}
	}
	return false
}

// kindBeside returns the kind that follows a version, or else that of the nearest kind: field, or "". A kind
// that the apiVersion has goes before a nearer one, which may be a neighbour's or a reference's.
func (ms *Moves) kindBeside(apiVersion, text string, start, end int) (nearest string) {
	if match := kindAfter.FindStringSubmatch(text[end:min(end+100, len(text))]); match != nil {
		return match[1]
	}
	const near, far = 3, 12 // lines
	for lines := range far + 1 {
		for _, match := range kindField.FindAllStringSubmatch(linesAround(text, start, lines), -1) {
			if ms.types[schema.FromAPIVersionAndKind(apiVersion, match[1])] {
				return match[1]
			}
			if nearest == "" && lines <= near {
				nearest = match[1]
			}
		}
		if nearest != "" && lines <= 1 && !strings.Contains(linesAround(text, start, 1), "{") {
			break // plain YAML, whose kind is on the next line
		}
	}
	return nearest
}

// linesAround returns the line at an offset with some lines on each side, as far as they are near.
func linesAround(text string, at, lines int) string {
	const reach = 400
	before := text[max(at-reach, 0):at]
	after := text[at:min(at+reach, len(text))]
	above := strings.SplitAfter(before, "\n")
	below := strings.SplitAfter(after, "\n")
	return strings.Join(above[max(len(above)-lines-1, 0):], "") + strings.Join(below[:min(lines+1, len(below))], "")
}

// indexWord returns the offset of the last place where a word has no letter or digit beside it, or -1.
func indexWord(text, word string) int {
	for end := len(text); ; {
		at := strings.LastIndex(text[:end], word)
		after := at + len(word)
		if at < 0 || (at == 0 || !isAlphanumeric(text[at-1])) && (after == len(text) || !isAlphanumeric(text[after])) {
			return at
		}
		end = after - 1
	}
}

// hasWord looks forwards first, which is many times quicker for a word that is not there.
func hasWord(text, word string) bool {
	return strings.Contains(text, word) && indexWord(text, word) >= 0
}
