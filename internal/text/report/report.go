// Package report writes findings for people and for CI systems. Every format
// escapes the text that came from users' files and objects.
package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/ospath"
)

// Formats returns the names that [Options.Format] may have.
func Formats() []string { return []string{"text", "json", "sarif", "junit", "github", "markdown"} }

// Options says how to write a report.
type Options struct {
	Format string
	// Command is what ran, such as check.
	Command string
	// Headline starts the summary, as in "checked 3 objects".
	Headline string
	// Colour applies to text.
	Colour bool
	// ListAll prints every finding in text and Markdown. Without it, those that a table sums up are left out.
	ListAll bool
	// FitsAPage groups the findings by cause if the text would be long. It is for the commands that have --all.
	FitsAPage bool
	// WarningsFail makes a warning a failed test in JUnit, and ChangesFail a file that changes.
	WarningsFail, ChangesFail bool
	// Root is the top folder of the Git repository, or "". GitHub finds a file only by its path from there.
	Root string
}

// fromRoot returns a file's path from [Options.Root], if it is in there.
func (o Options) fromRoot(name string) string {
	if name == "" {
		return ""
	}
	if o.Root == "" {
		return filepath.Clean(name)
	}
	here, _ := ospath.Real(".") // without it, the name stays as it is
	absolute := filepath.Join(here, name)
	if filepath.IsAbs(name) {
		absolute, _ = ospath.Real(name)
	}
	if path, err := filepath.Rel(o.Root, absolute); err == nil && filepath.IsLocal(path) {
		return path
	}
	return filepath.Clean(name)
}

// Write writes the report.
func Write(out io.Writer, r *finding.Report, o Options) error {
	w := bufio.NewWriter(out) // which keeps the first error for Flush
	var err error
	switch o.Format {
	case "text":
		writeText(w, r, o)
	case "github":
		writeGitHub(w, r, o)
	case "markdown":
		writeMarkdown(w, r, o)
	case "json":
		whole := *r
		whole.Findings = append([]finding.Finding{}, r.Findings...) // never null
		err = writeJSON(w, whole)
	case "sarif":
		err = writeJSON(w, newSARIF(r, o))
	case "junit":
		err = writeJUnit(w, r, o)
	default:
		err = fmt.Errorf("no format is named %q", o.Format)
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

func writeJSON[T finding.Report | sarifLog](w io.Writer, v T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// Count returns a number with its noun, as in "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func migrationLine(m finding.Migration) string {
	verb := "rewritten"
	if m.DryRun {
		verb = "can be rewritten"
	}
	text := fmt.Sprintf("%s: %d %s as %s, %d unchanged, %d deleted meanwhile, %d failed", m.CRD, m.Rewritten, verb, m.StorageVersion, m.Unchanged, m.Deleted, m.Failed)
	if m.Earlier > 0 {
		text += fmt.Sprintf(", %d done before the checkpoint", m.Earlier)
	}
	text += fmt.Sprintf("; storedVersions is %v", m.StoredVersions)
	if len(m.WaitingFor) > 0 {
		text += fmt.Sprintf(" until the shards %v finish", m.WaitingFor)
	}
	return Printable(text) + "\n"
}

func storageLine(s finding.Storage) string {
	var counts []string
	for _, version := range slices.Sorted(maps.Keys(s.Objects)) {
		counts = append(counts, fmt.Sprintf("%d in %s", s.Objects[version], version))
	}
	if s.Unreadable > 0 {
		counts = append(counts, fmt.Sprintf("%d unreadable", s.Unreadable))
	}
	return Printable(fmt.Sprintf("%s: %s; it stores %s, and storedVersions is %v", s.CRD, cmp.Or(strings.Join(counts, ", "), "no objects"), s.StorageVersion, s.StoredVersions)) + "\n"
}

func fixturesLines(f finding.Fixtures) (text string) {
	for _, name := range f.Updated {
		text += "updated " + Printable(name) + "\n"
	}
	for _, name := range f.Removed {
		text += "removed " + Printable(name) + "\n"
	}
	if f.Fuzzed > 0 {
		text += fmt.Sprintf("fuzzed %s, %d of them valid\n", Count(f.Fuzzed, "object"), f.Valid)
	}
	if f.Accepted > 0 {
		text += fmt.Sprintf("accepted %s\n", Count(f.Accepted, "known failure"))
	}
	if f.Differences == 0 { // or none were looked for
		return text
	}
	return text + fmt.Sprintf("coverage %d%%: %d of %s\n", int(f.Coverage()), f.Exercised, Count(f.Differences, "differing field"))
}

func summary(s finding.Summary, headline string) string {
	var text string
	for _, m := range s.Migrations {
		text += migrationLine(m)
	}
	for _, storage := range s.Storage {
		text += storageLine(storage)
	}
	if s.Fixtures != nil {
		text += fixturesLines(*s.Fixtures)
	}
	text += fmt.Sprintf("%s: %s, %s", Printable(headline), Count(s.Errors, "error"), Count(s.Warnings, "warning"))
	if s.Confirmed+s.Unconfirmed > 0 {
		text += fmt.Sprintf("; %s confirmed by a render, %d not checked", Count(s.Confirmed, "edit"), s.Unconfirmed)
	}
	if s.Ignored > 0 {
		text += fmt.Sprintf("; ignored %d", s.Ignored)
	}
	if s.Skipped == 0 {
		return text
	}
	// A repository has dozens of kinds, so only the commonest are named.
	const mostKinds = 6
	commonest := slices.SortedFunc(maps.Keys(s.SkippedKinds), func(a, b string) int {
		return cmp.Or(s.SkippedKinds[b]-s.SkippedKinds[a], strings.Compare(a, b))
	})
	var kinds []string
	for _, kind := range slices.Sorted(slices.Values(commonest[:min(len(commonest), mostKinds)])) {
		kinds = append(kinds, fmt.Sprintf("%s: %d", kind, s.SkippedKinds[kind]))
	}
	if more := len(commonest) - mostKinds; more > 0 {
		kinds = append(kinds, Count(more, "more kind"))
	}
	return fmt.Sprintf("%s; skipped %d (%s)", text, s.Skipped, Printable(strings.Join(kinds, ", ")))
}

// Printable spells out the characters that would steer a terminal or start a new line.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// place says where a finding is: in a file, or else in a cluster's object.
func place(f finding.Finding) string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
	case f.File != "":
		return f.File
	case f.Object != finding.Object{}:
		return f.Object.String()
	}
	return "crdshift"
}

// OneLine returns a finding's place, message and hint, for an error or a log.
func OneLine(f finding.Finding) string {
	return Printable(strings.TrimSuffix(place(f)+": "+f.Message+"; "+f.Hint, "; "))
}

func hint(f finding.Finding) string {
	if f.Cause != "" {
		return string(f.Cause) + ": " + f.Hint
	}
	return f.Hint
}

// explanation is the message and the hint, for formats that have one place for both.
func explanation(f finding.Finding) string {
	text := f.Message
	if f.File == "" {
		text = place(f) + ": " + text
	}
	if f.Hint == "" {
		return Printable(text)
	}
	return strings.Join(append([]string{Printable(text), Printable(hint(f))}, evidence(f)...), "\n")
}

// evidence returns the printable lines that follow the hint of a broken law.
func evidence(f finding.Finding) (lines []string) {
	if f.Smallest != "" {
		lines = append(lines, "smallest: "+Printable(f.Smallest))
	}
	if f.Acceptance != "" {
		lines = append(lines, "accept: "+Printable(f.Acceptance))
	}
	return lines
}
