package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

// TestTutorials runs each command after a $, and looks in its output for the lines that follow it.
func TestTutorials(t *testing.T) {
	t.Parallel()
	for _, page := range append(must.Get(filepath.Glob("../docs/tutorial-*.md")), "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := must.Get(filepath.Abs(".."))
			if name := filepath.Base(page); name == "README.md" || name == "tutorial-rules.md" { // whose commands write to their example
				dir = t.TempDir()
				for _, folder := range []string{"examples", "deploy"} {
					must.Do(os.CopyFS(filepath.Join(dir, folder), os.DirFS("../"+folder)))
				}
			}
			bin := t.TempDir()
			ran := 0
			must.Do(os.Symlink(must.Get(os.Executable()), filepath.Join(bin, "crdshift")))
			for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(string(must.Get(os.ReadFile(page))), -1) {
				for _, step := range strings.Split(block[1], "\n$ ")[1:] {
					line, want, _ := strings.Cut(step, "\n")
					if target, ok := strings.CutPrefix(line, "cd "); ok {
						dir = filepath.Join(dir, target)
						continue
					}
					if strings.HasPrefix(line, "helm ") && os.Getenv("KUBEBUILDER_ASSETS") == "" {
						t.Log("set KUBEBUILDER_ASSETS to run: " + line)
						continue
					}
					command := exec.CommandContext(t.Context(), "bash", "-c", line)
					command.Dir = dir
					command.Env = append(os.Environ(), asCommand+"=1", "KUBECONFIG="+os.DevNull, "PATH="+bin+":"+os.Getenv("PATH")+":"+os.Getenv("KUBEBUILDER_ASSETS"))
					out, err := command.CombinedOutput()
					ran++
					fails := strings.Contains(want, ": error: ") || strings.Contains(want, "\nnot served ") || strings.Contains(line, "--diff")
					if (err != nil) != fails {
						t.Fatalf("%s: %v\n%s", line, err, out)
					}
					for part := range strings.SplitSeq(want, "\n...\n") {
						for wanted := range strings.Lines(part) {
							if !strings.Contains(string(out), wanted) {
								t.Errorf("%s: no %q in:\n%.3000s", line, wanted, out)
							}
						}
					}
				}
			}
			if ran == 0 {
				t.Error("it has no commands")
			}
		})
	}
}

// TestReadmesFirstCommands leaves out only the one that runs this test.
func TestReadmesFirstCommands(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("leave out -short to run this test")
	}
	for line := range strings.Lines(regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(string(must.Get(os.ReadFile("../README.md"))))[1]) {
		if strings.HasPrefix(line, "make test") {
			continue
		}
		command := exec.CommandContext(t.Context(), "bash", "-c", line)
		command.Dir = ".."
		if out, err := command.CombinedOutput(); err != nil || !regexp.MustCompile(`/v2\n|v1beta2`).Match(out) {
			t.Errorf("%s: %v\n%.3000s", line, err, out)
		}
	}
}
