package report

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/crdshift/crdshift/conversion/finding"
)

// The parameters of ANSI's "select graphic rendition".
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

// pageLines is how long a report may be with [Options.FitsAPage].
const pageLines = 100

func writeText(w io.Writer, r *finding.Report, o Options) {
	s := r.Summary
	var head, tail bytes.Buffer
	if table := versionTable(s, o); table != "" {
		writeLines(&head, "%s", strings.TrimSuffix(table, "\n"))
	}
	if s.Upgrade != nil {
		writeUpgrade(&tail, s, o)
	} else {
		writeLines(&tail, "%s", summary(s, o.Headline))
	}
	if len(s.UnknownGroups) > 0 {
		writeLines(&tail, "%s", unknownGroupsHeading)
	}
	for _, line := range unknownGroupLines(s, o) {
		writeLines(&tail, "  %s", Printable(line))
	}
	findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return (isTabulated(f, s) && !o.ListAll) || isSummedUp(f, s.Upgrade, o)
	})
	if head.Len() > 0 && len(findings) > 0 {
		head.WriteString("\n")
	}
	room := pageLines - bytes.Count(head.Bytes(), []byte("\n")) - bytes.Count(tail.Bytes(), []byte("\n"))
	_, _ = head.WriteTo(w) // Write sees any error when it flushes
	if o.FitsAPage && !o.ListAll && linesOf(findings)+len(s.Unconverted) > room {
		writeCauses(w, byCause(findings), len(s.Unconverted), room, o)
	} else {
		writeEach(w, findings, s.Unconverted, o)
	}
	_, _ = tail.WriteTo(w)
}

func (o Options) paint(style, text string) string {
	if !o.Colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func styleOf(f finding.Finding) string {
	return cmp.Or(map[finding.Severity]string{finding.Error: red, finding.Note: bold}[f.Severity], yellow)
}

func writeMessage(w io.Writer, f finding.Finding, o Options) {
	writeLines(w, "%s: %s: %s [%s]", o.paint(bold, Printable(place(f))), o.paint(styleOf(f), string(f.Severity)), Printable(f.Message), Printable(string(f.Code)))
	if f.Hint != "" {
		writeLines(w, "  hint: %s", Printable(hint(f)))
	}
}

// linesOf says how many lines [writeEach] takes for some findings.
func linesOf(findings []finding.Finding) (lines int) {
	for _, f := range findings {
		lines += 1 + min(len(f.Hint), 1) + len(evidence(f)) + 2*min(len(f.Source), 1)
	}
	return lines
}

func writeEach(w io.Writer, findings []finding.Finding, unconverted []string, o Options) {
	for _, f := range findings {
		writeMessage(w, f, o)
		for _, line := range evidence(f) {
			writeLines(w, "  %s", line)
		}
		if f.Source != "" {
			number := strconv.Itoa(f.Line)
			line, indent := excerpt(f.Source, f.Column)
			writeLines(w, "  %s %s", o.paint(faint, number+" |"), line)
			writeLines(w, "  %s %s%s", o.paint(faint, strings.Repeat(" ", len(number))+" |"), indent, o.paint(styleOf(f), "^"))
		}
	}
	for _, name := range unconverted {
		writeLines(w, "%s: not converted", Printable(name))
	}
}

// writeCauses gives each cause's first finding and a few more places, in no more than some lines.
func writeCauses(w io.Writer, causes []cause, unconverted, room int, o Options) {
	const linesOfACause, closingLines, mostPlaces = 3, 2, 3
	shown := causes[:min(len(causes), max((room-closingLines)/linesOfACause, 1))]
	for _, c := range shown {
		writeMessage(w, c[0], o)
		if others := c[1:]; len(others) > 0 {
			places := others.places(mostPlaces)
			if len(places) < len(others) {
				places = append(places, "…")
			}
			writeLines(w, "  and %d more like it: %s", len(others), Printable(strings.Join(places, ", ")))
		}
	}
	if unconverted > 0 {
		writeLines(w, "%s not converted", Count(unconverted, "file"))
	}
	if rest := causes[len(shown):]; len(rest) > 0 {
		writeLines(w, "and %s with other causes; --all lists every finding", Count(countFindings(rest), "finding"))
	} else {
		writeLines(w, "--all lists every finding")
	}
}

// excerpt returns the part of a line around a column, and the spaces that lead up to that column.
func excerpt(source string, column int) (line, indent string) {
	const reach = 80
	var before, after []rune
	n := 0
	for _, r := range source {
		n++
		switch {
		case n == column-reach:
			before = append(before, '…')
		case n < column-reach:
		case n < column:
			before = append(before, r)
		case n < column+reach:
			after = append(after, r)
		case n == column+reach:
			after = append(after, '…')
		}
		if n > column+reach {
			break
		}
	}
	lead := Printable(string(before))
	cells := 0
	for _, r := range lead {
		cells++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
	}
	return lead + Printable(string(after)), strings.Repeat(" ", cells)
}
