package reference

import (
	"regexp"
	"strings"
)

var (
	schemaComment = regexp.MustCompile(`#[^\n]*\$schema[=:] ?(\S+)`)
	typeLine      = regexp.MustCompile(`(?m)^(apiVersion|kind): *["']?([\w./-]+)`)
)

// TypeOf reads the first apiVersion and kind at the margin of a text that need not parse.
func TypeOf(text string) (apiVersion, kind string) {
	for _, match := range typeLine.FindAllStringSubmatch(text, 2) {
		if match[1] == "kind" {
			kind = match[2]
		} else {
			apiVersion = match[2]
		}
	}
	return apiVersion, kind
}

// ConvertSchemaComments changes each editor's $schema URL that spells the kind of the manifest after
// it in an old version, if that manifest is in the new one. keep tells the offsets to leave alone.
func (ms *Moves) ConvertSchemaComments(text string, keep func(offset int) bool) string {
	if !strings.Contains(text, "$schema") {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range schemaComment.FindAllStringSubmatchIndex(text, -1) {
		url := text[match[2]:match[3]]
		apiVersion, kind := TypeOf(text[match[1]:])
		for _, m := range ms.all {
			if m.Kind.Kind == kind && m.Possible() && m.New().GroupVersion().String() == apiVersion && !keep(match[0]) {
				url = m.schemaURL(url)
			}
		}
		out.WriteString(text[done:match[2]] + url)
		done = match[3]
	}
	return out.String() + text[done:]
}

// schemaURL converts the likes of example.org/widget_v1beta1.json and widget-example-v1beta1.json.
func (m *Move) schemaURL(url string) string {
	old := m.Old()
	at := indexWord(url, old.Version)
	if at < 0 || !hasWord(strings.ToLower(url), strings.ToLower(old.Kind)) {
		return url
	}
	head := url[:at]
	if now := m.New(); old.Group != now.Group {
		i := indexWord(head, old.Group)
		if i < 0 {
			return url
		}
		group := now.Group
		if strings.HasSuffix(head[:i], "-") {
			group, _, _ = strings.Cut(group, ".")
		}
		head = head[:i] + group + head[i+len(old.Group):]
	} else if hasWord(head, "extensions") && !hasWord(old.Group, "extensions") {
		return url // the move out of that group takes it
	}
	return head + m.New().Version + url[at+len(old.Version):]
}
