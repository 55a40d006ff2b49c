package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/crdshift/crdshift/conversion/finding"
)

// Without --all, these keep a report on a large repository to one page.
const (
	mostVersions      = 40
	mostUnknownGroups = 6
)

// isTabulated reports whether the table of versions stands in for a finding.
func isTabulated(f finding.Finding, s finding.Summary) bool {
	return len(s.Versions) > 0 && slices.Contains([]finding.Code{finding.RemovedVersion, finding.DeprecatedVersion, finding.OldVersion}, f.Code)
}

// versionRows returns the cells of the table of old versions, headings first. They are not yet printable.
func versionRows(uses []finding.VersionUse) [][]string {
	rows := [][]string{{"STATE", "VERSION", "KIND", "COUNT", "REMOVED IN", "GOES TO", "CONVERSION"}}
	for _, use := range uses {
		state := map[finding.Severity]string{finding.Error: "not served", finding.Warning: "deprecated", finding.Note: "older"}[use.Severity]
		group, _, _ := strings.Cut(use.APIVersion, "/")
		target := strings.TrimPrefix(use.Target, group+"/")
		rows = append(rows, []string{state, use.APIVersion, use.Kind, fmt.Sprint(use.Count), cmp.Or(use.RemovedIn, "-"), cmp.Or(target, "-"), conversionOf(use)})
	}
	return rows
}

// versionTable has a row for each old version in use, and then says what to do.
func versionTable(s finding.Summary, o Options) string {
	if len(s.Versions) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	shown := first(s.Versions, mostVersions, o)
	for _, row := range versionRows(shown) {
		for i := range row {
			row[i] = Printable(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // into memory
	if more := len(s.Versions) - len(shown); more > 0 {
		fmt.Fprintf(&text, "and %s; --all lists them\n", Count(more, "more version"))
	}
	text.WriteString("\n")
	if s.Command != "" {
		text.WriteString("To convert: " + Printable(s.Command) + "\n")
	}
	if manual := countManual(s.Versions); manual > 0 {
		fmt.Fprintf(&text, "%s must be edited by hand.\n", Count(manual, "place"))
	}
	return text.String()
}

// first returns all of some items with --all, and else no more than most.
func first[T any](items []T, most int, o Options) []T {
	if o.ListAll {
		return items
	}
	return items[:min(len(items), most)]
}

func countManual(uses []finding.VersionUse) (count int) {
	for _, use := range uses {
		count += use.Manual
	}
	return count
}

func conversionOf(use finding.VersionUse) string {
	switch {
	case use.Manual == use.Count:
		return "by hand"
	case use.Manual > 0:
		return fmt.Sprintf("%d automatic, %d by hand", use.Count-use.Manual, use.Manual)
	case use.Target == "":
		return "nothing newer yet"
	}
	return "automatic"
}

// unknownGroupsHeading is followed by [unknownGroupLines].
const unknownGroupsHeading = "These API groups are unknown, so their versions are not checked. To check one, pass its next CRDs with --for, or a pack with --rules:"

// unknownGroupLines are not yet printable.
func unknownGroupLines(s finding.Summary, o Options) (lines []string) {
	shown := first(s.UnknownGroups, mostUnknownGroups, o)
	for _, group := range shown {
		var counts []string
		for _, version := range slices.Sorted(maps.Keys(group.Versions)) {
			counts = append(counts, fmt.Sprintf("%d in %s", group.Versions[version], version))
		}
		lines = append(lines, group.Group+": "+strings.Join(counts, ", "))
	}
	if more := len(s.UnknownGroups) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %s; --all lists them", Count(more, "more group")))
	}
	return lines
}
