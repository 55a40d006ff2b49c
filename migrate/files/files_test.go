package files_test

import (
	stdcmp "cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

// inFolder moves to a new folder with these files.
func inFolder(t *testing.T, texts map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range texts {
		must.Do(os.MkdirAll(filepath.Dir(name), 0o700))
		must.Do(os.WriteFile(name, []byte(text), 0o600))
	}
}

func find(paths ...string) *files.Set { return must.Get(files.Find(files.Input{Paths: paths})) }

func builtIn() *conversion.Registry { return must.Get(conversion.NewRegistry(apis.Kinds()...)) }

// withCode lists the findings of one code, each as file and field.
func withCode(r *finding.Report, code finding.Code) (places []string) {
	for _, f := range r.Findings {
		if f.Code == code {
			places = append(places, strings.TrimSpace(f.File+" "+f.Field))
		}
	}
	return places
}

// allocated returns the bytes and the objects that f allocates.
func allocated(f func()) (bytes, objects uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, after.Mallocs - before.Mallocs
}

func TestSelectorsOfTheOldVersion(t *testing.T) {
	const old = "{kind: SparkApplication, version: v1beta1}"
	const now = "{kind: SparkApplication, version: v1beta2}"
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  healthChecks: [{apiVersion: sparkoperator.k8s.io/v1beta%d, kind: SparkApplication}]"
	registry := builtIn()
	for _, c := range []struct{ name, text, want string }{
		{"source", "replacements: [{source: " + old + ", targets: []}]", "replacements: [{source: " + now + ", targets: []}]"},
		{"select and reject", "replacements: [{targets: [{select: " + old + ", reject: [" + old + "]}]}]", "replacements: [{targets: [{select: " + now + ", reject: [" + now + "]}]}]"},
		{"vars", "vars: [{objref: {apiVersion: sparkoperator.k8s.io/v1beta1, kind: SparkApplication}}]", "vars: [{objref: {apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication}}]"},
		{"a patch target with patterns", "patches: [{patch: '[]', target: {kind: Spark.*, version: v1(alpha|beta)1}}]", "patches: [{patch: '[]', target: {kind: Spark.*, version: v1beta2}}]"},
		{"a health check", fmt.Sprintf(flux, 1), fmt.Sprintf(flux, 2)},
		{"those that go on matching", "replacements: [{targets: [{select: {kind: SparkApplication}, reject: [" + now + ", {kind: SparkApplication, version: v1beta.}]}]}]", ""},
		{"those of other kinds", "replacements: [{targets: [{select: {kind: Ingress, version: v1beta1}, reject: [{group: apps, version: v1beta1}]}]}]\nvars: [{objref: {apiVersion: v1beta1}}]", ""},
		{"no selector", "source: {version: v1beta1}\ntarget: {version: v1beta1}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			// No kustomization lists the second file, so nothing shows what it selects.
			inFolder(t, map[string]string{"kustomization.yaml": c.text, "unlisted.yaml": "targets: [{select: " + old + "}]"})
			r := must.Get(find(".").Convert(t.Context(), registry, files.Options{Version: "v1beta2", Output: files.InPlace}))
			if got := tree(".")["kustomization.yaml"]; got != stdcmp.Or(c.want, c.text) {
				t.Errorf("it became %s", got)
			}
			if diff := cmp.Diff([]string{"unlisted.yaml targets[0].select.version"}, withCode(r, finding.ManualStep)); diff != "" || r.Summary.Errors != 1 {
				t.Errorf("the findings are %v", r.Findings)
			}
		})
	}
}

func TestWhatDoesNotParse(t *testing.T) {
	const app = "apiVersion: sparkoperator.k8s.io/v1beta1\nkind: SparkApplication\nspec:\n"
	registry := builtIn()
	for _, c := range []struct {
		name, text string
		want       []finding.Code
	}{
		{"bad indentation beside a marker", app + "  a: 1\n   b: \"{{ b }}\"\n", []finding.Code{finding.Unreadable}},
		{"a missing comma beside a marker", `{"apiVersion": "sparkoperator.k8s.io/v1beta1", "kind": "SparkApplication" "a": "{{ b }}"}`, []finding.Code{finding.Unreadable}},
		{"quotes in an action", app + "  a: \"{{ include \"b\" . }}\"\n", []finding.Code{finding.NotAManifest}},
		{"an action after a string", app + "  a: [\"b\"{{ if .c }}, c{{ end }}]\n", []finding.Code{finding.NotAManifest}},
		{"an action that writes one", app + "  a: \"{{ \"{{ b }}\" }}\"\n", []finding.Code{finding.NotAManifest}},
		{"and over several lines", app + "  a: \"{{\n    \"{{ b }}\"\n    }}\"\n", []finding.Code{finding.NotAManifest}},
		{"an action for a value", app + "  a: {{ b }}\n", []finding.Code{finding.NotAManifest}},
		{"another program's JSON", "{\n  // why\n  \"kind\": \"build\"\n}\n", nil},
		{"a known kind with no apiVersion", "kind: SparkApplication\n a: 1\n", []finding.Code{finding.Unreadable}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{"a.yaml": c.text})
			for _, path := range []string{".", "a.yaml"} {
				var got []finding.Code
				for _, f := range must.Get(find(path).Check(t.Context(), registry)).Findings {
					got = append(got, f.Code)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("in %s: got %v, want %v", path, got, c.want)
				}
			}
		})
	}
}

func TestALargeFileIsReadOnlyIfItMayHoldAnObject(t *testing.T) {
	const item = `{"apiVersion": "v1", "kind": "Pod", "InstanceId": "Operator"},`
	registry := builtIn()
	for name, text := range map[string]string{
		"array":  "[" + strings.Repeat(item, 200_000) + "0]",
		"object": `{"rows": [` + strings.Repeat("[1, 2, 3],\n", 1_000_000) + "0]}",
	} {
		inFolder(t, map[string]string{"data.json": text})
		var r *finding.Report
		bytes, _ := allocated(func() {
			must.Get(find(".").CRDs())
			r = must.Get(find(".").Check(t.Context(), registry))
		})
		if bytes > 16<<20 || len(r.Findings) > 0 || r.Summary.SkippedKinds["not a manifest"] != 1 {
			t.Errorf("%s: %d MiB allocated for %+v", name, bytes>>20, r)
		}
	}
	inFolder(t, map[string]string{"data.json": `["` + strings.Repeat("x", 2<<20) + `", {"apiVersion": "sparkoperator.k8s.io/v1beta1", "kind": "SparkApplication", "spec": {}}]`})
	if r := must.Get(find(".").Check(t.Context(), registry)); len(withCode(r, finding.NotAManifest)) != 1 {
		t.Errorf("an object at the end of an array gives %.500v", r.Findings)
	}
}

func TestAHugeDocumentIsRefusedUnread(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": yamlDocument("v1beta1", "cores: 1") + "---\na: "})
	must.Do(os.Truncate("a.yaml", 600<<20))
	var r *finding.Report
	bytes, _ := allocated(func() { r = must.Get(find(".").Convert(t.Context(), builtIn(), files.Options{Output: files.InPlace})) })
	if bytes > 600<<20 || len(r.Findings) != 1 || r.Findings[0].Line != 12 || !strings.Contains(r.Findings[0].Message, "64 MiB") || r.Summary.Converted != 0 {
		t.Errorf("%d MiB allocated for %.500v", bytes>>20, r)
	}
}

func TestAListOnOneLineCostsWhatItDoesOnMany(t *testing.T) {
	item := `{"apiVersion": "sparkoperator.k8s.io/v1beta1", "kind": "SparkApplication", "metadata": {"name": "a"}, "spec": {"image": "` +
		strings.Repeat("x", 2000) + `", "typo": 1, "driver": {"javaOptions": "a", "podName": "a", "cores": 0.5}, "serviceAccount": null, ` + required + "}}"
	registry := builtIn()
	var costs []uint64
	for _, separator := range []string{",\n", ","} {
		text := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(slices.Repeat([]string{item}, 200), separator) + "]}"
		inFolder(t, map[string]string{"a.json": text})
		var r *finding.Report
		bytes, _ := allocated(func() { r = must.Get(find(".").Convert(t.Context(), registry, files.Options{Stdout: io.Discard})) })
		costs = append(costs, bytes)
		last := r.Findings[slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.Field == "spec.typo" })]
		if r.Summary.Converted != 200 || !strings.HasPrefix(last.Source[last.Column-1:], `"typo"`) {
			t.Errorf("%d converted, and a typo at column %d", r.Summary.Converted, last.Column)
		}
	}
	if costs[1] > costs[0]*3/2 {
		t.Errorf("it allocates %d KiB on one line, and %d KiB on many", costs[1]>>10, costs[0]>>10)
	}
}

func TestDeepFoldersCostLittleEach(t *testing.T) {
	const depth = 200
	texts := map[string]string{}
	for i := range depth {
		texts[strings.Repeat("d/", i)+"a.yaml"] = ""
	}
	inFolder(t, texts)
	var set *files.Set
	_, objects := allocated(func() { set = find(".") })
	found := 0
	must.Do(set.Each(func(string, []byte) error {
		found++
		return nil
	}))
	if found != depth || objects > 100*depth {
		t.Errorf("found %d files, with %d allocations for each", found, objects/depth)
	}
}

func TestWritingRemovesWhatAKilledRunLeft(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": yamlDocument("v1beta1", "cores: 1"), ".crdshift-1.tmp": "half"})
	must.Get(find(".").Convert(t.Context(), builtIn(), files.Options{Output: files.InPlace}))
	if left := must.Get(filepath.Glob("*")); !slices.Equal(left, []string{"a.yaml"}) {
		t.Errorf("the folder has %q", left)
	}
}

func TestNamesInHintsCanBePasted(t *testing.T) {
	registry := builtIn()
	for name, want := range map[string]string{"a b.yaml": `'a b.yaml'`, "-a.yaml": "./-a.yaml", "it's\n$1\x1b.yaml": `$'it\'s\012$1\033.yaml'`} {
		inFolder(t, map[string]string{name: yamlDocument("v1beta1", "coreRequest: 500m")})
		r := must.Get(find(".").Check(t.Context(), registry))
		if hints := fmt.Sprint(r.Findings); !strings.Contains(hints, "v1beta2 "+want) {
			t.Errorf("%q: want %s in %q", name, want, hints)
		}
	}
}

// withKinds returns the built-in kinds after a change to each.
func withKinds(change func(*conversion.Kind)) *conversion.Registry {
	kinds := apis.Kinds()
	for i := range kinds {
		change(&kinds[i])
	}
	return must.Get(conversion.NewRegistry(kinds...))
}

func TestAConverterWithNoFieldsMayChangeAnyOfATemplate(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml.j2": yamlDocument("v1beta1", "javaOptions: {{ options }}")})
	if r := diffOf(t, builtIn()); r.Summary.Converted != 1 {
		t.Errorf("with Fields, the findings are %v", r.Findings)
	}
	if r := diffOf(t, withKinds(func(k *conversion.Kind) { k.Fields = nil })); r.Summary.Converted != 0 || len(withCode(r, finding.ManualStep)) != 1 {
		t.Errorf("with no Fields, the findings are %v", r.Findings)
	}
}
