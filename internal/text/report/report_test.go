package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/crdshift/crdshift/conversion/finding"
)

func written(t *testing.T, format string, r *finding.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, Options{Format: format, Command: "check", Headline: "checked"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reportOf(findings ...finding.Finding) *finding.Report {
	r := &finding.Report{}
	r.Add(findings...)
	return r
}

func typo(file string) finding.Finding {
	return finding.Finding{Severity: finding.Error, Code: finding.UnknownField, File: file, Line: 4, Column: 3, Message: "100% wrong", Hint: "fix it", Source: "世 x"}
}

func TestLines(t *testing.T) {
	for format, want := range map[string]string{
		"text":   "a,b.yaml:4:3: error: 100% wrong [unknown-field]\n  hint: fix it\n  4 | 世 x\n    |    ^\n",
		"github": "::error file=a%2Cb.yaml,line=4,col=3,title=unknown-field::a,b.yaml:4:3: 100%25 wrong%0Afix it\n",
	} {
		want += "checked: 1 error, 0 warnings\n"
		if got := written(t, format, reportOf(typo("a,b.yaml"))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestFileNamesStayText(t *testing.T) {
	for _, name := range []string{"::error::a", "  ::error::a", "a\n::error::b", "a\r::error::b", "a\x1b[2Jb", "a##[error]b"} {
		r := reportOf(typo(name))
		r.Summary.Unconverted = []string{name}
		r.Summary.Fixtures = &finding.Fixtures{Updated: []string{name}}
		for _, format := range []string{"text", "github"} {
			for i, line := range strings.Split(written(t, format, r), "\n") {
				isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[")
				if isCommand != (format == "github" && i == 0) || strings.ContainsFunc(line, unicode.IsControl) {
					t.Errorf("%q as %s gives the line %q", name, format, line)
				}
			}
		}
	}
}

func TestEverySARIFResultHasAFileAndALine(t *testing.T) {
	for want, f := range map[string]finding.Finding{
		"a%20b.yaml":                        typo("./a b.yaml"),
		"backup.tgz":                        {File: "backup.tgz"},
		"cluster/example.org/v1/Widget/n/a": {Object: finding.Object{APIVersion: "example.org/v1", Kind: "Widget", Namespace: "n", Name: "a"}},
		"cluster":                           {},
	} {
		var log sarifLog
		if err := json.Unmarshal([]byte(written(t, "sarif", reportOf(f))), &log); err != nil {
			t.Fatal(err)
		}
		if got := log.Runs[0].Results[0].Locations; len(got) != 1 || got[0].Physical.Artifact.URI != want || got[0].Physical.Region.StartLine != max(f.Line, 1) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestJUnitHasACaseForEachFile(t *testing.T) {
	warning := typo("warned.yaml")
	warning.Severity = finding.Warning
	r := reportOf(typo("failed.yaml"), typo("failed.yaml"), warning)
	r.Subjects = []string{"clean.yaml", "failed.yaml", "warned.yaml"}
	var got struct {
		Suite junitSuite `xml:"testsuite"`
	}
	text := written(t, "junit", r)
	if err := xml.Unmarshal([]byte(text), &got); err != nil || got.Suite.Tests != 3 || got.Suite.Failures != 1 {
		t.Fatalf("error %v in\n%s", err, text)
	}
	cases := got.Suite.Cases
	if cases[0].Output != nil || strings.Count(string(cases[1].Failure.Text), "failed.yaml:4:3: error") != 2 || !strings.HasPrefix(string(cases[2].Output), "warned.yaml:4:3: warning") {
		t.Errorf("got\n%s", text)
	}
}

func TestEveryFormatIsLinear(t *testing.T) {
	allocated := func(format string, count int) uint64 {
		r := reportOf(slices.Repeat([]finding.Finding{typo("a.yaml")}, count)...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := Write(io.Discard, r, Options{Format: format}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, format := range Formats() {
		const count = 4000
		if each := allocated(format, count) / count; each > 16<<10 {
			t.Errorf("%s allocates %d bytes for each of %d findings", format, each, count)
		}
	}
}

// crowded returns a report of status with many versions and many causes, each in many places.
func crowded() *finding.Report {
	r := &finding.Report{}
	for i := range 60 {
		r.Summary.Versions = append(r.Summary.Versions, finding.VersionUse{APIVersion: "a.io/v1", Kind: fmt.Sprint("Kind", i), Severity: finding.Error, Count: 70, Manual: i + 1, Target: "a.io/v2"})
		r.Summary.UnknownGroups = append(r.Summary.UnknownGroups, finding.UnknownGroup{Group: fmt.Sprint(i, ".io"), Versions: map[string]int{"v1": 2}})
		for j := range i + 1 {
			r.Add(finding.Finding{
				Severity: finding.Note, Code: finding.ManualStep, File: fmt.Sprintf("%d/%d.yaml", i, j), Line: 1, Column: 1, Source: "text",
				Message: fmt.Sprintf("ports[%d].field%d of %q is missing", j, i, fmt.Sprint("name", j)), Hint: "add it",
			})
		}
	}
	r.Add(typo("last.yaml"))
	return r
}

func TestALongReportFitsAPage(t *testing.T) {
	write := func(o Options) string {
		var out strings.Builder
		o.Format, o.FitsAPage = "text", true
		if err := Write(&out, crowded(), o); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	text := write(Options{})
	if lines := strings.Count(text, "\n"); lines > pageLines {
		t.Errorf("it has %d lines", lines)
	}
	rest := text
	for _, want := range []string{"STATE ", "and 20 more versions", "1830 places must be edited by hand", "last.yaml:4:3: error", "59/0.yaml:1:1: note", "and 59 more like it: 59/1.yaml:1:1, ", "with other causes; --all", "  0.io: 2 in v1"} {
		var isNext bool
		if _, rest, isNext = strings.Cut(rest, want); !isNext {
			t.Fatalf("%q is missing or out of order in\n%s", want, text)
		}
	}
	if got := strings.Count(write(Options{ListAll: true}), "[manual-step]"); got != 1830 {
		t.Errorf("--all lists %d manual steps", got)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	text := written(t, "markdown", crowded())
	if len(text) > 65536 || !strings.Contains(text, "\n- [ ] `59/0.yaml:1:1`\n") || !strings.Contains(text, "\n- `last.yaml:4:3`\n") {
		t.Errorf("got %d bytes:\n%s", len(text), text)
	}
}

func TestMarkdownKeepsUsersTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"to see it, run: helm template a | crdshift check -": "to see it, run: `helm template a | crdshift check -`",
		"the field isn't set (yet), so: add it.":             "the field isn't set (yet), so: add it.",
		"ask @team about #12 :tada:":                         "ask `@team` about `#12` `:tada`:",
		"[a](https://a.io) <img> www.a.io":                   "`[a](https://a.io)` `<img>` `www.a.io`",
		"a`b ``c\n# d":                                       "`` a`b `` ``` ``c ``` `#` d",
	} {
		if got := markdownText(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPathsForGitHubStartAtTheRoot(t *testing.T) {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "apps"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "apps"))
	for format, wants := range map[string][]string{"sarif": {`"uri": "apps/a.yaml"`, `"text": "The schema has no such field."`}, "github": {"file=apps/a.yaml,"}} {
		var out strings.Builder
		err := Write(&out, reportOf(typo("a.yaml")), Options{Format: format, Root: root})
		for _, want := range wants {
			if err != nil || !strings.Contains(out.String(), want) {
				t.Errorf("error %v, and no %s in\n%s", err, want, &out)
			}
		}
	}
}

func TestShellWordIsOnePrintableLine(t *testing.T) {
	for word, want := range map[string]string{"a.yaml": "a.yaml", "a b": "'a b'", "it's\nb": `$'it\'s\012b'`} {
		if got := ShellWord(word); got != want {
			t.Errorf("%q gives %s, want %s", word, got, want)
		}
	}
}
