package input

import (
	"bufio"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Remotes lists the URLs of the remotes of the Git repository at a root.
func Remotes(root string) (urls []string) {
	dir := gitFolder(root)
	if filepath.Base(filepath.Dir(dir)) == "worktrees" { // which share the main one's settings
		dir = filepath.Dir(filepath.Dir(dir))
	}
	text, _ := Other(filepath.Join(dir, "config")).Text() // without it there are no remotes
	settings := config.New()
	if config.NewDecoder(strings.NewReader(text)).Decode(settings) != nil {
		return nil
	}
	for _, remote := range settings.Section("remote").Subsections {
		urls = append(urls, remote.OptionAll("url")...)
	}
	return urls
}

// gitFolder returns a repository's .git, which in a submodule or a linked work tree is a file that names the folder.
func gitFolder(root string) string {
	dir := filepath.Join(root, ".git")
	text, _ := Other(dir).Text() // a folder has none
	target, isPointer := strings.CutPrefix(strings.TrimSpace(text), "gitdir: ")
	switch {
	case !isPointer:
		return dir
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(root, target)
}

// repository is a Git checkout, or with no root the lack of one.
type repository struct {
	root string
	// tracked has the files in the index and their folders, with slashes, from the root.
	tracked func() map[string]bool
}

func newRepository(root string) *repository {
	return &repository{root: root, tracked: sync.OnceValue(func() map[string]bool { return readIndex(root) })}
}

// tracks reports whether Git tracks a file, or any file below a folder. Git never ignores those.
func (r *repository) tracks(path string) bool {
	return r.root != "" && r.tracked()[filepath.ToSlash(strings.TrimPrefix(path, r.root+string(filepath.Separator)))]
}

func readIndex(root string) map[string]bool {
	file, err := os.Open(filepath.Join(gitFolder(root), "index"))
	if err != nil {
		return nil
	}
	defer file.Close()
	var decoded index.Index
	_ = index.NewDecoder(bufio.NewReader(file)).Decode(&decoded) // the entries come before any extension that it may not know
	tracked := map[string]bool{}
	for _, entry := range decoded.Entries {
		for name := entry.Name; name != "." && !tracked[name]; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	return tracked
}

func readIgnores(dir string) (patterns []gitignore.Pattern) {
	text, _ := Other(filepath.Join(dir, ".gitignore")).Text() // most folders have none
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, steps(dir)))
		}
	}
	return patterns
}

func steps(path string) []string { return strings.Split(path, string(filepath.Separator)) }
