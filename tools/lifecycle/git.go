package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// clones is a folder of Git clones. Each is brought up to date once, when it is first opened.
type clones struct {
	dir     string
	offline bool
	opened  map[string]*clone
}

func newClones(dir string, offline bool) *clones {
	return &clones{dir: dir, offline: offline, opened: map[string]*clone{}}
}

// clone is one repository. Only its objects are read, so it needs no work tree.
type clone struct {
	dir  string
	tags []string
}

// blob is a file at a tag. Files with the same id have the same content.
type blob struct{ id, path string }

func (c *clones) open(ctx context.Context, url string) (*clone, error) {
	if opened := c.opened[url]; opened != nil {
		return opened, nil
	}
	repo := &clone{dir: filepath.Join(c.dir, path.Base(path.Dir(url)), path.Base(url))}
	_, err := os.Stat(repo.dir)
	switch {
	case c.offline:
	case errors.Is(err, fs.ErrNotExist):
		_, err = git(ctx, ".", "clone", "--bare", "--", url, repo.dir)
	case err == nil:
		_, err = git(ctx, repo.dir, "fetch", "--tags", "--", url)
	}
	if err != nil {
		return nil, fmt.Errorf("the clone of %s: %w", url, err)
	}
	tags, err := git(ctx, repo.dir, "tag", "--list")
	if err != nil {
		return nil, err
	}
	repo.tags = strings.Fields(string(tags))
	c.opened[url] = repo
	return repo, nil
}

// yamlFiles lists those at or below a path. A path that the tag lacks has none.
func (c *clone) yamlFiles(ctx context.Context, tag, dir string) ([]blob, error) {
	listing, err := git(ctx, c.dir, "ls-tree", "-r", "--format=%(objectname) %(path)", "refs/tags/"+tag, "--", dir)
	if err != nil {
		return nil, err
	}
	var files []blob
	for line := range strings.Lines(string(listing)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ext := path.Ext(name); ext == ".yaml" || ext == ".yml" {
			files = append(files, blob{id: id, path: name})
		}
	}
	return files, nil
}

// read returns a file, given its id or TAG:PATH.
func (c *clone) read(ctx context.Context, object string) ([]byte, error) {
	return git(ctx, c.dir, "cat-file", "blob", object)
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
