package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crdshift/crdshift/internal/ospath"
)

// Set is the files below some paths, each once.
type Set struct {
	// Files has the YAML files and templates in the order in which they were found, and then all other text.
	Files []*File

	paths, exclude []string
}

// List finds the files below some paths, where - is stdin. It skips what matches a glob of exclude. A file
// that cannot be read is listed with its error; List fails only if a glob is malformed or none of the paths exists.
func List(paths, exclude []string, stdin io.Reader) (*Set, error) {
	for _, glob := range exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return nil, fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	l := &lister{exclude: exclude, stdin: stdin, seen: map[string]bool{}}
	var missing []error
	for _, path := range paths {
		if err := l.addPath(path); err != nil {
			missing = append(missing, err)
			l.files = append(l.files, &File{Name: path, Named: true, Err: err})
		}
	}
	if len(missing) > 0 && len(missing) == len(paths) {
		return nil, errors.Join(missing...)
	}
	return &Set{Files: append(l.files, l.texts...), paths: paths, exclude: exclude}, nil
}

// IsSingle reports whether the set is one file that was given by name, and not a folder that happens to hold one.
func (s *Set) IsSingle() bool { return len(s.Files) == 1 && s.Files[0].Named }

// Neighbours lists the YAML files that were excluded, and those elsewhere in the inputs' Git repositories, unless Git
// ignores them. They are never converted, but an overlay among them must not be left behind. A folder that cannot be read is listed with its error.
func (s *Set) Neighbours() []*File {
	l := &lister{seen: map[string]bool{}, skipsIgnored: true}
	for _, f := range s.Files {
		l.seen[f.Path] = true
	}
	var roots []string
	for _, path := range s.paths {
		dir, err := ospath.Real(path)
		if err != nil || path == "-" {
			continue
		}
		root := ospath.GitRoot(dir)
		if root == "" && IsFolder(dir) {
			root = dir
		}
		isListed := root == dir && len(s.exclude) == 0
		if root != "" && !isListed && !slices.Contains(roots, root) {
			roots = append(roots, root)
			l.walk(DisplayName(root), startFolder(root))
		}
	}
	return slices.DeleteFunc(l.files, func(f *File) bool { return f.Role != RoleYAML || f.Origin != Own })
}

// Other returns a file that is no input, such as a base that a kustomization names.
func Other(path string) *File { return &File{Name: path, Path: path} }

type lister struct {
	exclude []string
	stdin   io.Reader
	// skipsIgnored says not to enter the folders that Git ignores, and not to open packaged charts.
	skipsIgnored bool

	files, texts []*File
	seen         map[string]bool // by Path, and "-" for stdin
}

const stdinName = "<stdin>"

func (l *lister) addPath(path string) error {
	if path == "-" {
		return l.addStdin()
	}
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, Cause(err))
	}
	if l.isExcludedAtAnyLevel(path) {
		return nil
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		data, err := os.ReadFile(path)
		l.files = append(l.files, &File{Name: path, Named: true, data: data, Err: err})
		return nil
	}
	resolved, err := ospath.Real(path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, Cause(err))
	case info.IsDir():
		l.walk(path, startFolder(resolved))
	case HasExtension(path, ".tgz", ".gz"):
		l.addArchive(path, resolved)
	default:
		chart := chartAbove(filepath.Dir(resolved))
		l.add(&File{Name: path, Path: resolved, Role: roleOfNamed(path, chart != ""), Chart: chart, Named: true})
	}
	return nil
}

func (l *lister) addStdin() error {
	if l.seen["-"] {
		return nil
	}
	data, err := io.ReadAll(l.stdin)
	if err == nil && len(data) == 0 { // as when the command before the pipe has failed
		return errors.New("standard input is empty")
	}
	l.seen["-"] = true
	l.files = append(l.files, &File{Name: stdinName, Named: true, data: data, Err: err})
	return nil
}

// walk adds the files below a folder, whose name is as the user would write it.
func (l *lister) walk(name string, dir folder) {
	entries, err := os.ReadDir(name)
	if err != nil {
		l.files = append(l.files, &File{Name: name, Path: dir.path, Err: err})
	}
	dir = dir.withRulesOf(entries)
	for _, entry := range entries {
		child := filepath.Join(name, entry.Name())
		switch {
		case entry.Name() == ".git", l.isExcluded(child):
		case entry.IsDir():
			if inner := dir.enter(entry.Name()); !l.skipsIgnored || !inner.isIgnored() {
				l.walk(child, inner)
			}
		case entry.Type() == fs.ModeSymlink:
			l.addLink(child, dir)
		case entry.Type().IsRegular():
			l.addEntry(child, filepath.Join(dir.path, entry.Name()), dir)
		}
	}
}

func (l *lister) addLink(name string, dir folder) {
	role := roleOf(name, dir.chart != "")
	resolved, err := ospath.Real(name)
	switch {
	case IsFolder(name):
		l.files = append(l.files, &File{Name: name, Role: RoleLink})
	case role != RoleYAML && role != RoleTemplate:
	case err != nil:
		l.files = append(l.files, &File{Name: name, Path: filepath.Join(dir.path, filepath.Base(name)), Err: err})
	case IsFile(resolved):
		l.addEntry(name, resolved, dir)
	}
}

// A common word counts only alone or with a release: history-server.sh is a script, and news.tf deploys something.
var changelog = regexp.MustCompile(`(?i)^(change-?log|release[-_]?notes)([-_.].*)?$|^(changes|history|news)([-_.]v?[\d.x]+)?(\.(md|markdown|txt|rst|adoc))?$`)

func (l *lister) addEntry(name, resolved string, dir folder) {
	base := filepath.Base(name)
	if dir.holdsSubcharts && HasExtension(base, ".tgz") && !l.skipsIgnored {
		l.addArchive(name, resolved)
		return
	}
	f := &File{Name: name, Path: resolved, Role: roleOf(name, dir.chart != ""), Origin: dir.originOf(base), Chart: dir.chart}
	if f.MayBeYAML() || (f.Origin == Own && !changelog.MatchString(base)) { // a changelog names old versions on purpose
		l.add(f)
	}
}

// add lists a file unless it was found before, under any name.
func (l *lister) add(f *File) {
	f.size = f.Size() // every pass over the files asks for it
	switch {
	case l.seen[f.Path]:
	case f.MayBeYAML(), f.Named:
		l.files = append(l.files, f)
	default:
		l.texts = append(l.texts, f)
	}
	l.seen[f.Path] = true
}

func (l *lister) isExcluded(path string) bool {
	return slices.ContainsFunc(l.exclude, func(glob string) bool {
		glob = filepath.ToSlash(filepath.Clean(glob))
		path := filepath.ToSlash(filepath.Clean(path))
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated("**/"+glob, path)
	})
}

// isExcludedAtAnyLevel also tests the folders of a path, since pre-commit names each file of an excluded folder.
// Those above the working folder do not count: a checkout may well be inside some folder named vendor.
func (l *lister) isExcludedAtAnyLevel(path string) bool {
	if l.isExcluded(path) {
		return true
	}
	if filepath.IsAbs(path) {
		path = DisplayName(path)
	}
	for dir := filepath.Dir(path); filepath.IsLocal(dir) && dir != "."; dir = filepath.Dir(dir) {
		if l.isExcluded(dir) {
			return true
		}
	}
	return false
}
