package files_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

// Each top folder of an archive is a small repository. Its file "expect" has the target, the commands that render it, and one of:
//
//	outcome: passes     status and check find no error
//	outcome: blocks     both find one
//	outcome: stops      convert finds one, and changes no file
//	outcome: converts   convert finds none, the render law holds, and status then finds none
//
// Each "says" is in a message or a hint, and each "writes" in a file afterwards.
func TestCases(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/cases/*.txtar")) {
		cases := map[string]map[string]string{}
		for _, f := range must.Get(txtar.ParseFile(path)).Files {
			name, file, _ := strings.Cut(f.Name, "/")
			if cases[name] == nil {
				cases[name] = map[string]string{}
			}
			cases[name][file] = string(f.Data)
		}
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+name, func(t *testing.T) { testCase(t, cases[name]) })
		}
	}
}

func testCase(t *testing.T, texts map[string]string) {
	expect := headerOf(texts["expect"])
	delete(texts, "expect")
	if slices.ContainsFunc(slices.Collect(maps.Keys(texts)), func(name string) bool { return strings.HasPrefix(name, "templates/") }) {
		texts["Chart.yaml"] = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
	}
	inFolder(t, texts)
	registry := aimedAt(t, expect["for"]...)
	status := func() *finding.Report { return must.Get(find(".").Status(t.Context(), registry)) }
	var r *finding.Report
	switch outcome := expect["outcome"][0]; outcome {
	case "passes", "blocks":
		r = status()
		for _, r := range []*finding.Report{r, must.Get(find(".").Check(t.Context(), registry))} {
			if (r.Summary.Errors > 0) != (outcome == "blocks") {
				t.Errorf("the findings are %v", r.Findings)
			}
		}
	case "stops":
		must.Get(newRenderLaw(t, registry, expect["render"])) // or else it would stop for some other reason
		r = convertInPlace(t, registry)
		if diff := cmp.Diff(texts, tree(".")); diff != "" || r.Summary.Errors == 0 {
			t.Errorf("the findings are %v, and the changes:\n%s", r.Findings, diff)
		}
	case "converts":
		r = convertRepository(t, registry, expect["render"])
		if after := status(); r.Summary.Errors+after.Summary.Errors > 0 || len(r.Summary.Changed) == 0 {
			t.Errorf("it changes %v and finds %v, and status then finds %v", r.Summary.Changed, r.Findings, after.Findings)
		}
	default:
		t.Fatalf("no outcome is named %s", outcome)
	}
	for _, want := range expect["says"] {
		if !slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return strings.Contains(f.File+": "+f.Message+"; "+f.Hint, want) }) {
			t.Errorf("no finding says %q: %v", want, r.Findings)
		}
	}
	for _, want := range expect["writes"] {
		if written := (sample{files: tree(".")}).String(); !strings.Contains(written, want) {
			t.Errorf("%q is not in\n%s", want, written)
		}
	}
}

func TestAnExcludedOverlayHoldsItsBase(t *testing.T) {
	texts := map[string]string{
		"base/kustomization.yaml": "resources: [job.yaml]",
		"base/job.yaml":           "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n",
		"prod/kustomization.yaml": "resources: [../base]\npatches: [{target: {kind: CronJob, version: v1beta1}, patch: '[]'}]",
	}
	inFolder(t, texts)
	set := must.Get(files.Find(files.Input{Paths: []string{"."}, Exclude: []string{"prod"}}))
	r := must.Get(set.Convert(t.Context(), aimedAt(t, "kubernetes@1.25"), files.Options{Output: files.InPlace}))
	if diff := cmp.Diff(texts, tree(".")); diff != "" || r.Summary.Errors != 1 {
		t.Errorf("the findings are %v, and the changes:\n%s", r.Findings, diff)
	}
}
