package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
)

// Without --all, these keep a summary within the 65,536 characters of a GitHub comment.
const (
	mostStepsOfACause  = 15
	mostPlacesOfACause = 5
	markdownBudget     = 50_000
)

// writeMarkdown writes a summary for a pull request, with the manual steps as a checklist.
func writeMarkdown(w io.Writer, r *finding.Report, o Options) {
	s := r.Summary
	fmt.Fprintf(w, "## crdshift %s\n\n%s\n", o.Command, markdownText(summary(s, o.Headline)))
	if len(s.Versions) > 0 {
		writeMarkdownTable(w, versionRows(first(s.Versions, 2*mostVersions, o)))
	}
	if s.Command != "" {
		fmt.Fprintf(w, "\nNext: %s\n", codeSpan(s.Command))
	}
	causes := byCause(slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return isTabulated(f, s) }))
	steps := slices.DeleteFunc(slices.Clone(causes), func(c cause) bool { return !c.isManualStep() })
	writeMarkdownCauses(w, "Manual steps", steps, "- [ ] ", mostStepsOfACause, o)
	writeMarkdownCauses(w, "Findings", slices.DeleteFunc(causes, cause.isManualStep), "- ", mostPlacesOfACause, o)
	if len(s.UnknownGroups) > 0 {
		fmt.Fprintf(w, "\n### Not checked\n\n%s\n\n", markdownText(unknownGroupsHeading))
	}
	for _, line := range unknownGroupLines(s, o) {
		fmt.Fprintf(w, "- %s\n", markdownText(line))
	}
}

func writeMarkdownTable(w io.Writer, rows [][]string) {
	fmt.Fprintln(w)
	for i, row := range rows {
		for _, cell := range row {
			// A bar ends a cell even in a code span.
			fmt.Fprintf(w, "| %s ", strings.ReplaceAll(markdownText(cell), "|", `\|`))
		}
		fmt.Fprintln(w, "|")
		if i == 0 {
			fmt.Fprintln(w, strings.Repeat("|---", len(row))+"|")
		}
	}
}

func writeMarkdownCauses(w io.Writer, heading string, causes []cause, bullet string, mostPlaces int, o Options) {
	if len(causes) == 0 {
		return
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n### %s\n", heading)
	for i, c := range causes {
		if text.Len() > markdownBudget/2 && !o.ListAll {
			fmt.Fprintf(&text, "\nAnd %s; `--all` lists them.\n", Count(countFindings(causes[i:]), "more place"))
			break
		}
		f := c[0]
		fmt.Fprintf(&text, "\n**%s** (%s, %s): %s\n\n", Count(len(c), "place"), f.Severity, codeSpan(string(f.Code)), markdownText(shortened(f.Message)))
		if f.Hint != "" {
			fmt.Fprintf(&text, "Hint: %s\n\n", markdownText(shortened(hint(f))))
		}
		shown := first(c, mostPlaces, o)
		for _, f := range shown {
			fmt.Fprintf(&text, "%s%s\n", bullet, codeSpan(shortened(place(f))))
		}
		if more := len(c) - len(shown); more > 0 {
			fmt.Fprintf(&text, "%sand %d more; `--all` lists them\n", bullet, more)
		}
	}
	fmt.Fprint(w, text.String())
}

func shortened(text string) string {
	const most = 400
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// plainWord cannot be markup, a link, a mention, an issue's number or an emoji.
var plainWord = regexp.MustCompile(`^\(?[A-Za-z0-9]+(?:['-][A-Za-z]+)*\)?[,.;:?]?$`)

// lastCommand is a suggested command at the end of a hint.
var lastCommand = regexp.MustCompile(`: ((?:crdshift|helm|kubectl|yq) [^;]*)$`)

// markdownText puts a command, and each other word that is not plain, in a code span, so that users' text stays text.
func markdownText(text string) string {
	if at := lastCommand.FindStringSubmatchIndex(text); at != nil {
		return markdownText(text[:at[0]+len(":")]) + " " + codeSpan(strings.Join(strings.Fields(text[at[2]:]), " "))
	}
	words := strings.Fields(text)
	for i, word := range words {
		if plainWord.MatchString(word) {
			continue
		}
		bare := strings.TrimRight(word, ",;:")
		if bare == "" {
			bare = word
		}
		words[i] = codeSpan(bare) + word[len(bare):]
	}
	return strings.Join(words, " ")
}

func codeSpan(text string) string {
	text = Printable(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
