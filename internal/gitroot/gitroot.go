// Package gitroot finds the root of a Git repository without running Git.
package gitroot

import (
	"os"
	"path/filepath"
)

// Find returns the nearest folder at or above dir that contains .git, or "" if there is none. dir must be absolute,
// and its symbolic links are not resolved. In a worktree or a submodule .git is a file, which also counts.
func Find(dir string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
