//go:build linux

package files_test

import (
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

// inOwnProcess reports whether the test has its process to itself. If not, it runs the test in a new one.
func inOwnProcess(t *testing.T) bool {
	const isChild = "CRDSHIFT_TEST_OWN_PROCESS"
	if os.Getenv(isChild) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), must.Get(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), isChild+"=1")
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

// convertWithSmallFiles limits the whole process to files of 1 MiB. Only a test with [inOwnProcess] may do that, or go test could not write its own log.
func convertWithSmallFiles(t *testing.T) (*finding.Report, error) {
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
	return find(".").Convert(t.Context(), builtIn(), files.Options{Output: files.InPlace})
}

func TestAFileTooLargeToWriteGetsATrueHint(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	text := strings.ReplaceAll(yamlDocument("v1beta1", "cores: 1"), "LONG", strings.Repeat("x", 2<<20))
	inFolder(t, map[string]string{"a.yaml": text})
	r, err := convertWithSmallFiles(t)
	if err != nil || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Hint, "ulimit -f") || string(must.Get(os.ReadFile("a.yaml"))) != text {
		t.Errorf("got %v, %.500v", err, r.Findings)
	}
}

func TestAFailedWritePutsItsGroupBack(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	const overlay = "resources: [../a]\npatches: [{target: {kind: SparkApplication, version: v1beta1}, patch: '[]'}]\n"
	texts := map[string]string{
		"a/kustomization.yaml": "resources: [app.yaml]",
		"a/app.yaml":           yamlDocument("v1beta1", "cores: 1"),
		"b/kustomization.yaml": overlay + strings.Repeat("# too long\n", 200_000),
		"c/kustomization.yaml": overlay,
	}
	inFolder(t, texts)
	r, err := convertWithSmallFiles(t)
	if err != nil || !maps.Equal(tree("."), texts) || r.Summary.Converted != 0 || len(r.Summary.Unconverted) != 3 || len(withCode(r, finding.Unwritable)) != 1 {
		t.Errorf("the error is %v, and the report %+v", err, r)
	}
}
