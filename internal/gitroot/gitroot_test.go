package gitroot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/crdshift/crdshift/internal/gitroot"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestFindReturnsTheNearestRoot(t *testing.T) {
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
		outside:                             gitroot.Find(filepath.Dir(outside)), // "", unless TMPDIR is in a repository
	} {
		if got := gitroot.Find(dir); got != want {
			t.Errorf("Find(%q) = %q, want %q", dir, got, want)
		}
	}
}
