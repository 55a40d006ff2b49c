package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

const required = `"type": "R", "sparkVersion": "3", "mainApplicationFile": "a", "executor": {}`

// severalParts is enough documents for a file to be cut.
const severalParts = 20

// count is enough documents for several parts or, without -short, for many.
func count() int {
	if testing.Short() {
		return severalParts
	}
	return 250
}

// long has the same document many times, with a long string in it, and then the last.
func long(document string, times int, last string) string {
	return strings.Repeat(strings.ReplaceAll(document, "LONG", strings.Repeat("x", 20_000)), times) + last
}

func yamlDocument(version, driver string) string {
	return "---\napiVersion: sparkoperator.k8s.io/" + version + "\nkind: SparkApplication\nmetadata: {name: a} # LONG\nspec:\n" +
		"  type: R\n  sparkVersion: '3'\n  mainApplicationFile: a\n  executor: {}\n  driver:\n    " + driver + "\n"
}

func convert(t *testing.T, text string, output files.Output) (r *finding.Report, printed, file string) {
	path := filepath.Join(t.TempDir(), "long.yaml")
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	var out strings.Builder
	r = must.Get(must.Get(files.Find(files.Input{Paths: []string{path}})).Convert(t.Context(), must.Get(conversion.NewRegistry(apis.Kinds()...)), files.Options{Output: output, Stdout: &out}))
	return r, out.String(), string(must.Get(os.ReadFile(path)))
}

func TestALongFileConvertsLikeAShortOne(t *testing.T) {
	const line = `{"apiVersion": "sparkoperator.k8s.io/%s", "kind": "SparkApplication", "metadata": {"name": "a"}, "spec": {"image": "LONG", "driver": {}, ` + required + "}}\n"
	old, current := yamlDocument("v1beta1", "cores: 0.5"), yamlDocument("v1beta2", "cores: 1\n    coreRequest: 500m")
	for name, c := range map[string][2]string{
		"YAML":           {long(old, count(), "---\na: b"), long(current, count(), "---\na: b")},
		"BOM and CRLF":   {"\ufeff" + strings.ReplaceAll(long(old, severalParts, ""), "\n", "\r\n"), "\ufeff" + strings.ReplaceAll(long(current, severalParts, ""), "\n", "\r\n")},
		"JSON Lines":     {long(fmt.Sprintf(line, "v1beta1"), severalParts, ""), long(fmt.Sprintf(line, "v1beta2"), severalParts, "")},
		"no end of line": {strings.TrimSpace(old), strings.TrimSpace(current)},
	} {
		t.Run(name, func(t *testing.T) {
			if r, printed, _ := convert(t, c[0], files.Print); printed != c[1] || len(r.Findings) > 0 {
				t.Errorf("it printed %d bytes, want %d; findings: %.500v", len(printed), len(c[1]), r.Findings)
			}
			if _, _, file := convert(t, c[0], files.InPlace); file != c[1] {
				t.Errorf("the file has %d bytes, want %d", len(file), len(c[1]))
			}
			_, diff, _ := convert(t, c[0], files.Diff)
			edits, _, _ := strings.Cut(diff, "\n+++")
			if want := must.Get(udiff.ToUnified(edits[len("--- "):], edits[len("--- "):], c[0], udiff.Lines(c[0], c[1]), 3)); len(c[0]) < 1000 && diff != want {
				t.Errorf("the diff is\n%s\nwant\n%s", diff, want)
			}
			if patched := applyDiff(t, c[0], diff); patched != c[1] {
				t.Errorf("the diff gives %d bytes, want %d", len(patched), len(c[1]))
			}
		})
	}
}

// applyDiff also checks each hunk's numbers and context.
func applyDiff(t *testing.T, text, diff string) string {
	var out []string
	lines, at := strings.SplitAfter(text, "\n"), 0
	for _, hunk := range strings.Split(diff, "\n@@ ")[1:] {
		var oldStart, oldCount, newStart, newCount int
		head, body, _ := strings.Cut(strings.TrimSuffix(hunk, "\n")+"\n", "\n")
		must.Get(fmt.Sscanf(head, "-%d,%d +%d,%d", &oldStart, &oldCount, &newStart, &newCount))
		out, at = append(out, lines[at:oldStart-1]...), oldStart-1
		for line := range strings.Lines(strings.ReplaceAll(body, "\n\\ No newline at end of file", "\x00")) {
			mark, line := line[0], strings.TrimSuffix(line[1:], "\x00\n")
			if mark != '+' {
				if at++; lines[at-1] != line {
					t.Fatalf("%s: line %d is not %.80q", head, at, line)
				}
			}
			if mark != '-' {
				out = append(out, line)
			}
		}
		if at != oldStart-1+oldCount || len(out) != newStart-1+newCount {
			t.Fatalf("%s ends at lines %d and %d", head, at, len(out))
		}
	}
	return strings.Join(append(out, lines[at:]...), "")
}

func TestTheEndOfALongFileCountsForAllOfIt(t *testing.T) {
	old, perDocument := yamlDocument("v1beta1", "cores: 0.5"), 11
	for name, c := range map[string]struct {
		last      string
		code      finding.Code
		line      int // in the last document
		inAStream bool
		findings  int
	}{
		"a refused object": {yamlDocument("v1beta1", "memoryLimit: 1g"), finding.RevivedField, 11, true, 1},
		"a syntax error":   {"---\na: b: c\n", finding.Unreadable, 2, false, 1},
	} {
		t.Run(name, func(t *testing.T) {
			text := long(old, severalParts, c.last)
			r, _, file := convert(t, text, files.InPlace)
			if f := r.Findings[len(r.Findings)-1]; file != text || len(r.Findings) != c.findings || f.Code != c.code || f.Line != severalParts*perDocument+c.line {
				t.Errorf("%d findings, the last %.300v; the file is the same: %t", len(r.Findings), f, file == text)
			}
			for output, want := range map[files.Output]bool{files.Print: true, files.PrintYAML: c.inAStream, files.Diff: false} {
				if _, printed, _ := convert(t, text, output); want && printed != text || !want && printed != "" {
					t.Errorf("output %d has %d bytes of the input's %d", output, len(printed), len(text))
				}
			}
		})
	}
	// A template is not cut, since its actions span documents.
	const action = "---\n{{ if .A }}\n{{ .B }}\n{{ end }}\n"
	if _, _, file := convert(t, long(old, severalParts, action), files.InPlace); file != long(yamlDocument("v1beta2", "cores: 1\n    coreRequest: 500m"), severalParts, action) {
		t.Errorf("a long template became %d bytes", len(file))
	}
	// Each converted document has gained a line.
	if r, _, _ := convert(t, long(old, severalParts, yamlDocument("v1beta1", "typo: 1")), files.InPlace); len(r.Findings) != 1 || r.Findings[0].Line != severalParts*(perDocument+1)+11 {
		t.Errorf("the findings in a replaced file are %.500v", r.Findings)
	}
}

// A long List is read item by item, and a short one whole.
func TestALongListConvertsLikeAShortOne(t *testing.T) {
	item := func(indent, driver string) string {
		lines := strings.TrimSpace(strings.TrimPrefix(yamlDocument("v1beta1", driver), "---\n"))
		return indent + "- " + strings.ReplaceAll(lines, "\n", "\n  "+indent) + "\n"
	}
	const object = `  {"apiVersion": "sparkoperator.k8s.io/v1beta1", "kind": "SparkApplication", "metadata": {"name": "a"},` +
		"\n" + `   "spec": {"image": "LONG", "driver": {"cores": 0.5}, ` + required + "}},\n"
	plain := item("", "cores: 0.5")
	for name, c := range map[string]struct{ head, item, tail string }{
		"as kubectl prints it":    {"apiVersion: v1\nitems:\n", plain, "kind: List\nmetadata: {}\n"},
		"indented, with comments": {"apiVersion: v1\nkind: List\nitems:\n", "# one\n\n" + item("  ", "cores: 0.5 # half"), ""},
		"CRLF":                    {"apiVersion: v1\r\nkind: List\r\nitems:\r\n", strings.ReplaceAll(plain, "\n", "\r\n"), ""},
		"with findings":           {"apiVersion: v1\nkind: List\nitems:\n", item("", "corse: 1"), "- a\n- {apiVersion: v1, kind: Secret}\n"},
		"with a shared anchor":    {"apiVersion: v1\nkind: List\nitems:\n" + item("", "memory: &m 1g"), item("", "memory: *m"), ""},
		"with a dash in a string": {"apiVersion: v1\nkind: List\nitems:\n", plain, "- a: \"b\n- c\"\n"},
		"with a fault":            {"apiVersion: v1\nkind: List\nitems:\n", plain, "- a: [\n"},
		"of another kind":         {"apiVersion: v1\nkind: Shelf\nitems:\n", plain, ""},
		"JSON":                    {`{"apiVersion": "v1", "items": [` + "\n", object, `  {}], "kind": "List"}`},
	} {
		t.Run(name, func(t *testing.T) {
			text := c.head + strings.Repeat(c.item, severalParts) + c.tail
			wantReport, want, _ := convert(t, text, files.Print)
			r, got, _ := convert(t, long(text, 1, ""), files.Print)
			if got = strings.ReplaceAll(got, long("LONG", 1, ""), "LONG"); got != want {
				t.Errorf("%.2000s", udiff.Unified("short", "long", want, got))
			}
			place := func(f finding.Finding) string { return fmt.Sprint(f.Code, f.Field, f.Line, f.Column, f.Object) }
			r.Summary.Changed, r.Summary.Unconverted = wantReport.Summary.Changed, wantReport.Summary.Unconverted
			if diff := cmp.Diff(wantReport.Summary, r.Summary) + cmp.Diff(wantReport.Findings, r.Findings, cmp.Transformer("place", place)); diff != "" {
				t.Errorf("(-short +long):\n%s", diff)
			}
		})
	}
}
