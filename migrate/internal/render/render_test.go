package render_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crdshift/crdshift/migrate/internal/render"
)

func folderWith(t *testing.T, texts map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range texts {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.ReplaceAll(text, "DIR", dir)), 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func newPool(t *testing.T, limit time.Duration) *render.Pool {
	pool := render.NewPool(limit)
	t.Cleanup(pool.Close)
	return pool
}

func TestABuildOpensNoConnectionAndRunsNoProgram(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	pool := newPool(t, render.DefaultTimeLimit)
	for _, kustomization := range []string{
		"resources: [" + server.URL + "/a.yaml]",
		"resources: ['" + server.URL + "/team/repository.git//base?ref=main']",
		"patches: [{path: " + server.URL + "/patch.yaml}]",
		"generators: [plugin.yaml]",
		"helmCharts: [{name: a, repo: " + server.URL + "}]",
	} {
		const program = "#!/bin/sh\n: >DIR/ran\n"
		dir := folderWith(t, map[string]string{
			"kustomization.yaml": kustomization, "plugin": program, "git": program, "helm": program,
			"plugin.yaml": "apiVersion: example.org/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations: {config.kubernetes.io/function: 'exec: {path: DIR/plugin}'}\n",
		})
		t.Setenv("PATH", dir)
		_, err := pool.Build(t.Context(), render.Kustomization{Dir: dir})
		if _, notRun := os.Stat(filepath.Join(dir, "ran")); err == nil || notRun == nil || requests.Load() > 0 {
			t.Errorf("%s gives the error %v, makes %d requests, and runs a program: %t", kustomization, err, requests.Load(), notRun == nil)
		}
	}
}

func chartOf(t *testing.T, template string) render.Chart {
	dir := folderWith(t, map[string]string{"Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n", "templates/a.yaml": template})
	return render.Chart{Path: dir, Releases: []render.Release{{}, {}}}
}

func TestATemplateEndsAtALimit(t *testing.T) {
	for template, limit := range map[string]time.Duration{
		`{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`:     time.Second,
		`{{ $a := "a" }}{{ range 40 }}{{ $a = print $a $a }}{{ end }}`: time.Hour,
	} {
		if _, err := newPool(t, limit).Template(t.Context(), chartOf(t, template)); !errors.Is(err, render.ErrLimit) {
			t.Errorf("%s gives the error %v", template, err)
		}
	}
}

func TestRandomValuesDifferWithinARenderAndNotBetweenTwo(t *testing.T) {
	outputs, err := newPool(t, render.DefaultTimeLimit).Template(t.Context(), chartOf(t, `{{ randAlpha 8 }} {{ randAlpha 8 }} {{ now | date "15:04:05.000000" }}`))
	if err != nil {
		t.Fatal(err)
	}
	first, second := outputs[0].Documents[0].Text, outputs[1].Documents[0].Text
	if words := strings.Fields(first); first != second || words[0] == words[1] {
		t.Errorf("the renders are %q and %q", first, second)
	}
}

func TestFilesStandInForThoseOnDisk(t *testing.T) {
	dir := folderWith(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}"})
	files := render.Files{filepath.Join(dir, "a.yaml"): "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: new}\n"}
	objects, err := newPool(t, render.DefaultTimeLimit).Build(t.Context(), render.Kustomization{Dir: dir, Files: files})
	if err != nil || len(objects) != 1 || !strings.Contains(objects[0].Text, `"new"`) {
		t.Errorf("got %v and the error %v", objects, err)
	}
}
