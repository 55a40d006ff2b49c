package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
)

// writeGitHub writes GitHub Actions workflow commands. GitHub annotates only ten findings
// of each severity, and its log shows only a command's message, so that repeats the place.
func writeGitHub(w io.Writer, r *finding.Report, o Options) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range r.Findings {
		var properties string
		message := explanation(f)
		if f.File != "" {
			properties = "file=" + Printable(property.Replace(filepath.ToSlash(o.fromRoot(f.File)))) + ","
			message = Printable(place(f)) + ": " + message
		}
		if f.Line > 0 {
			properties += fmt.Sprintf("line=%d,col=%d,", f.Line, f.Column)
		}
		command := string(f.Severity)
		if f.Severity == finding.Note {
			command = "notice"
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", command, properties, property.Replace(string(f.Code)), data.Replace(message))
	}
	writeLines(w, "%s", summary(r.Summary, o.Headline))
}

// writeLines formats some lines so that a GitHub runner takes none for a workflow command, whatever
// users' text is in them. It obeys "::" at the start of a line, even after spaces, and "##[" anywhere.
func writeLines(w io.Writer, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = "./" + line // a line starts with a file's name, and this names the same file
		}
		fmt.Fprintln(w, strings.ReplaceAll(line, "##[", "## ["))
	}
}
