package files_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

func aimedAt(t *testing.T, targets ...string) *conversion.Registry {
	return (*conversion.Registry)(aimed.At(t, targets...))
}

func tree(dir string) map[string]string {
	texts := map[string]string{}
	must.Do(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[path] = string(must.Get(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return texts
}

// headerOf reads lines like "key: value".
func headerOf(text string) map[string][]string {
	header := map[string][]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header[key] = append(header[key], value)
	}
	return header
}

// Each archive is a repository. In its files, a line that starts with < is there only before the conversion, and one
// with > only after it. Its comment has the target, the commands that render it, the findings, and what status counts.
func TestRepositories(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/*.txtar")) {
		archive := must.Get(txtar.ParseFile(path))
		t.Run(filepath.Base(path), func(t *testing.T) {
			header := headerOf(string(archive.Comment))
			before := map[string]string{}
			after := map[string]string{}
			for _, f := range archive.Files {
				for line := range strings.Lines(string(f.Data)) {
					if line[0] != '>' {
						before[f.Name] += strings.TrimPrefix(line, "<")
					}
					if line[0] != '<' {
						after[f.Name] += strings.TrimPrefix(line, ">")
					}
				}
			}
			inFolder(t, before)
			registry := aimedAt(t, header["for"]...)
			var count, manual int
			for _, use := range must.Get(find(".").Status(t.Context(), registry)).Summary.Versions {
				count += use.Count
				manual += use.Manual
			}
			if got := fmt.Sprintf("%d automatic, %d by hand", count-manual, manual); header["status"] != nil && got != header["status"][0] {
				t.Errorf("status has %s, want %s", got, header["status"][0])
			}
			r := convertRepository(t, registry, header["render"])
			var got []string
			for _, f := range r.Findings {
				got = append(got, fmt.Sprintf("%s:%d %s %s", filepath.ToSlash(f.File), f.Line, f.Severity, f.Code))
			}
			if diff := cmp.Diff(header["finding"], got); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
				for _, f := range r.Findings {
					t.Log(f.File, f.Line, f.Message)
				}
			}
			for name, text := range tree(".") {
				if text != after[name] {
					t.Errorf("%s:\n%s", name, udiff.Unified("want", "got", after[name], text))
				}
			}
		})
	}
}

func TestAGroupWithAFileOutsideTheInputsStays(t *testing.T) {
	const overlay = "resources: [../base]\npatches: [{target: {kind: CronJob, version: v1beta1}, patch: '[]'}]"
	const flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: base, patches: [{target: {kind: CronJob, version: v1beta1}, patch: '[]'}]}}"
	registry := aimedAt(t, "kubernetes@1.25")
	for name, c := range map[string]struct {
		input     string
		others    map[string]string
		converted int
	}{
		"the base":                   {"overlay", map[string]string{"overlay/kustomization.yaml": overlay}, 0},
		"an overlay beside it":       {"base", map[string]string{"overlay/kustomization.yaml": overlay}, 0},
		"Flux's patch for one file":  {"base/job.yaml", map[string]string{"flux.yaml": flux}, 0},
		"not one that Git ignores":   {"base", map[string]string{"overlay/kustomization.yaml": overlay, ".gitignore": "overlay/"}, 1},
		"not one that need not move": {"base", map[string]string{"overlay/kustomization.yaml": "resources: [../base]"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			texts := map[string]string{
				".git/HEAD":               "",
				"base/kustomization.yaml": "resources: [job.yaml]",
				"base/job.yaml":           "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n",
			}
			maps.Copy(texts, c.others)
			inFolder(t, texts)
			r := must.Get(find(c.input).Convert(t.Context(), registry, files.Options{Output: files.InPlace}))
			if r.Summary.Converted != c.converted || r.Summary.Errors != 1-c.converted {
				t.Fatalf("%d are converted, and the findings are %v", r.Summary.Converted, r.Findings)
			}
			if diff := cmp.Diff(texts, tree(".")); c.converted == 0 && (diff != "" || !strings.Contains(r.Findings[0].Message, "not among the inputs")) {
				t.Errorf("the findings are %v, and the files changed:\n%s", r.Findings, diff)
			}
		})
	}
}

func TestCheckIsQuietAboutWhatIsNotYetRendered(t *testing.T) {
	const app = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nmetadata: {name: a}\n" +
		"spec:\n  sparkVersion: '3'\n  mainApplicationFile: a.jar\n  driver: {}\n  executor: {}\n"
	inFolder(t, map[string]string{
		"apps/patched.yaml": app,
		"flux.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: ./apps\n" +
			"  patches: [{target: {kind: SparkApplication}, patch: '[{op: add, path: /spec/type, value: R}]'}]",
		"unpatched.yaml":   app,
		"placeholder.yaml": app + "  type: ${TYPE}\n  failureRetries: ${RETRIES:=1}\n",
		"sops.yaml":        app + "  type: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n",
	})
	r := must.Get(find(".").Check(t.Context(), builtIn()))
	if want := []string{"unpatched.yaml spec.type"}; r.Summary.Errors != 1 || !slices.Equal(withCode(r, finding.InvalidValue), want) {
		t.Errorf("the findings are %v, want only %v", r.Findings, want)
	}
}
