package files

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/internal/plan"
)

// fileArgument is where the engine's hints leave a place for the file's name.
var fileArgument = regexp.MustCompile(`(--(?:to|for) (?:'[^']*'|\S+) )FILE\b`)

// addFile adds a file's counts and some findings to a report.
func addFile(r *finding.Report, f *plan.File, findings []finding.Finding) {
	r.Summary.Objects += f.Objects
	for kind, count := range f.Skipped {
		for range count {
			r.Skip(kind)
		}
	}
	if f.Content != plan.Manifests && f.Content != plan.OtherText && f.Objects == 0 {
		r.Skip(string(f.Content))
	}
	for t, count := range f.PassedOver {
		if r.SkippedTypes == nil {
			r.SkippedTypes = map[finding.Object]int{}
		}
		r.SkippedTypes[t] += count
	}
	if len(findings) > 0 || f.Objects > 0 {
		r.Subjects = append(r.Subjects, f.Name)
	}
	for _, found := range findings {
		if !f.IsStream() && strings.Contains(found.Hint, "FILE") {
			found.Hint = fileArgument.ReplaceAllString(found.Hint, "${1}"+strings.ReplaceAll(argument(f.Name), "$", "$$"))
		}
		r.Add(found)
	}
}

// countEvidence adds the edits of a file that changes to the summary.
func countEvidence(s *finding.Summary, f *plan.File) {
	for _, site := range f.Sites {
		switch {
		case site.Decision != plan.Edited:
		case site.Evidence == plan.Confirmed:
			s.Confirmed++
		case site.Evidence == plan.Unconfirmed:
			s.Unconfirmed++
		}
	}
}

// argument spells a file's name so that a shell and a flag parser both take it for one.
func argument(name string) string {
	name = filepath.ToSlash(name)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return report.ShellWord(name)
}
