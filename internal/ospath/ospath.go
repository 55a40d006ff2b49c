// Package ospath says where a path really is, and which Git repository it is in.
package ospath

import (
	"os"
	"path/filepath"
)

// Real returns the absolute path, without links, of a file that exists. Unlike with [filepath.Abs], a .. leads where
// the system would go, even if the working directory was entered through a link.
func Real(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

// GitRoot returns the nearest folder at or above dir that contains .git, or "" if there is none. dir must be absolute,
// and its symbolic links are not resolved. In a worktree or a submodule .git is a file, which also counts.
func GitRoot(dir string) string {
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
