//go:build linux

package files_test

import (
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

func TestAFileTooLargeToWriteGetsATrueHint(t *testing.T) {
	text := strings.ReplaceAll(yamlDocument("v1beta1", "cores: 1"), "LONG", strings.Repeat("x", 2<<20))
	inFolder(t, map[string]string{"a.yaml": text})
	var limit syscall.Rlimit
	must.Do(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	r, err := find(".").Convert(t.Context(), builtIn(), files.Options{Output: files.InPlace})
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err != nil || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Hint, "ulimit -f") || string(must.Get(os.ReadFile("a.yaml"))) != text {
		t.Errorf("got %v, %.500v", err, r.Findings)
	}
}

func TestAFailedWritePutsItsGroupBack(t *testing.T) {
	const overlay = "resources: [../a]\npatches: [{target: {kind: SparkApplication, version: v1beta1}, patch: '[]'}]\n"
	texts := map[string]string{
		"a/kustomization.yaml": "resources: [app.yaml]",
		"a/app.yaml":           yamlDocument("v1beta1", "cores: 1"),
		"b/kustomization.yaml": overlay + strings.Repeat("# too long\n", 200_000),
		"c/kustomization.yaml": overlay,
	}
	inFolder(t, texts)
	var limit syscall.Rlimit
	must.Do(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	r, err := find(".").Convert(t.Context(), builtIn(), files.Options{Output: files.InPlace})
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err != nil || !maps.Equal(tree("."), texts) || r.Summary.Converted != 0 || len(r.Summary.Unconverted) != 3 || len(withCode(r, finding.Unwritable)) != 1 {
		t.Errorf("the error is %v, and the report %+v", err, r)
	}
}
