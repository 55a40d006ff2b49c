// Package input lists the files that a command is given, says what sort of text each one is, and reads them.
package input

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/ospath"
)

// Role is the sort of text that a file holds, judged by its name and its folder.
type Role int

// The roles.
const (
	RoleYAML     Role = iota // YAML or JSON, such as manifests, patches and values
	RoleTemplate             // a chart's template, or a file that is named like one
	RoleDraft                // text from which a program or a person makes YAML, such as app.yaml.in
	RoleProse                // Markdown, whose fenced blocks may hold manifests
	RoleScript               // a shell script or Terraform, whose heredocs may
	RoleText                 // any other file, which can only mention a version
	RoleLink                 // a link to a folder, which is not followed
)

// Origin says whose a file is.
type Origin int

// The origins.
const (
	Own        Origin = iota
	Ignored           // Git ignores it, or it is vendored, so only its plain manifests and patches count
	Dependency        // it belongs to a packaged or fetched chart, which is read and never edited
)

// File is one input. It is immutable, and holds no text unless that cannot be read twice.
type File struct {
	// Name is the path as the user would write it.
	Name string
	// Path is absolute and has no links. It is "" for a stream. A packaged chart counts as a folder.
	Path   string
	Role   Role
	Origin Origin
	// Chart is the Path of the chart that has the file among its templates, or "".
	Chart string
	// Named says that the file was given as a path, and not found in a folder.
	Named bool
	// Err is why the file or folder could not be listed.
	Err error

	data []byte // of a stream, or of a file in an archive
	size int64  // when it was listed, or 0
}

// IsStream reports whether the file is standard input or a pipe.
func (f *File) IsStream() bool { return f.Path == "" && f.Err == nil && f.Role != RoleLink }

// MayBeYAML reports whether kubectl or Helm would take the file for YAML or JSON.
func (f *File) MayBeYAML() bool { return f.Role == RoleYAML || f.Role == RoleTemplate }

// IsJSON reports whether the file is named like JSON.
func (f *File) IsJSON() bool { return HasExtension(f.Name, ".json", ".jsonl", ".ndjson") }

// IsKustomization reports whether a path has one of [KustomizationNames].
func IsKustomization(path string) bool {
	return slices.Contains(KustomizationNames(), filepath.Base(path))
}

// KustomizationNames lists the names that kustomize looks for in a folder.
func KustomizationNames() []string {
	return []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
}

// HasExtension ignores letter case.
func HasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func roleOf(name string, inChart bool) Role {
	isYAML := HasExtension(name, ".yaml", ".yml", ".json", ".jsonl", ".ndjson")
	wasYAML := HasExtension(strings.TrimSuffix(name, filepath.Ext(name)), ".yaml", ".yml")
	switch {
	case isChartTest(name):
		return RoleProse
	case isYAML && inChart, HasExtension(name, ".tpl", ".tmpl", ".gotmpl", ".template", ".j2", ".jinja", ".jinja2"):
		return RoleTemplate
	case isYAML, IsKustomization(name):
		return RoleYAML
	case HasExtension(name, ".tftpl"), wasYAML && HasExtension(name, ".envsubst", ".in", ".example", ".sample", ".dist"):
		return RoleDraft
	case HasExtension(name, ".md", ".markdown", ".mdx"):
		return RoleProse
	case HasExtension(name, ".sh", ".bash", ".zsh", ".bats", ".tf", ".tofu", ".hcl"):
		return RoleScript
	}
	return RoleText
}

// isChartTest reports whether a file is a suite or a snapshot of helm-unittest. It describes renders, for old clusters too, and is never applied.
func isChartTest(name string) bool {
	if !strings.HasSuffix(strings.TrimSuffix(name, ".snap"), "_test.yaml") {
		return false
	}
	for dir := filepath.Dir(name); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if base := filepath.Base(dir); base == "tests" || base == "unittests" {
			return IsFile(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
		}
	}
	return false
}

// roleOfNamed is the role of a file that is given by its name. As for kubectl, that is YAML unless it is plainly something else.
func roleOfNamed(name string, inChart bool) Role {
	role := roleOf(name, inChart)
	isCode := HasExtension(name, ".jsonnet", ".libsonnet", ".cue", ".go", ".py", ".js", ".ts", ".nix", ".dhall", ".pkl", ".star", ".rego")
	if role == RoleDraft || (role == RoleText && !isCode) {
		return RoleYAML
	}
	return role
}

// Cause strips the path from an error, for a message that has it already.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// DisplayName spells an absolute path from the working folder.
func DisplayName(path string) string {
	here, _ := ospath.Real(".") // without it, the path stays absolute
	if relative, err := filepath.Rel(here, path); err == nil {
		return relative
	}
	return path
}

// IsFolder follows links.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsInside reports whether a path is below a folder. Both must be clean.
func IsInside(path, dir string) bool {
	return strings.HasPrefix(path, dir+string(filepath.Separator))
}
