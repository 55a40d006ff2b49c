package ospath_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestGitRootReturnsTheNearestRoot(t *testing.T) {
	outside := t.TempDir()
	repository := filepath.Join(outside, "repository")
	submodule := filepath.Join(repository, "vendor", "submodule")
	must.Do(os.MkdirAll(filepath.Join(repository, ".git"), 0o700))
	must.Do(os.MkdirAll(submodule, 0o700))
	must.Do(os.WriteFile(filepath.Join(submodule, ".git"), []byte("gitdir: ../../.git/modules/submodule\n"), 0o600))

	for dir, want := range map[string]string{
		repository:                          repository,
		filepath.Join(repository, "vendor"): repository,
		filepath.Join(submodule, "crds"):    submodule,
		outside:                             ospath.GitRoot(filepath.Dir(outside)), // "", unless TMPDIR is in a repository
	} {
		if got := ospath.GitRoot(dir); got != want {
			t.Errorf("Find(%q) = %q, want %q", dir, got, want)
		}
	}
}

func TestRealFollowsTheWorkingDirectoryThroughItsLink(t *testing.T) {
	top := must.Get(filepath.EvalSymlinks(t.TempDir()))
	for _, dir := range []string{"crds", "repository/apps", "repository/crds"} {
		must.Do(os.MkdirAll(filepath.Join(top, dir), 0o700))
	}
	if err := os.Symlink(filepath.Join(top, "repository", "apps"), filepath.Join(top, "link")); err != nil {
		t.Skip(err)
	}
	t.Chdir(filepath.Join(top, "link"))
	if got, err := ospath.Real(filepath.Join("..", "crds")); got != filepath.Join(top, "repository", "crds") {
		t.Errorf("got %s, %v", got, err)
	}
}
