package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"

	"sigs.k8s.io/yaml"
)

// project is a file in projects/. It says where a project keeps its CRDs.
type project struct {
	// Repository is the URL to clone.
	Repository string `json:"repository"`
	// TagPrefix is a regular expression for what precedes X.Y.Z in a release's tag. The default is an optional v.
	TagPrefix string `json:"tagPrefix"`
	// First is the oldest release to read, such as "1.4".
	First string `json:"first"`
	// Skip lists tags that look like releases and are not.
	Skip []string `json:"skip"`
	// Paths are the files and folders that hold CRDs in any release. If several define a kind, the first counts.
	Paths []string `json:"paths"`
	// Components is a file with download links to releases of other repositories. Paths are then read in those.
	Components string `json:"components"`
	// Only, if set, is a regular expression that GROUP/KIND must match. It leaves out other projects' CRDs.
	Only string `json:"only"`
	// Channels are other sets of CRDs that a user may have installed instead.
	Channels    []channel    `json:"channels"`
	Corrections []correction `json:"corrections"`

	tagPattern, onlyPattern *regexp.Regexp
}

// channel is a set of CRDs, with the answer that selects it, such as channel=standard.
type channel struct {
	Answer string   `json:"answer"`
	Paths  []string `json:"paths"`
}

// correction overrides what the CRDs say. It applies to every group, kind or version unless it lists some.
type correction struct {
	Groups   []string `json:"groups"`
	Kinds    []string `json:"kinds"`
	Versions []string `json:"versions"`

	Introduced string `json:"introduced"`
	Deprecated string `json:"deprecated"`
	Removed    string `json:"removed"`
	// Source says where the fact comes from.
	Source string `json:"source"`
}

func readProject(path string) (*project, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &project{}
	if err := yaml.UnmarshalStrict(data, p); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.Repository == "" || p.First == "" || len(p.Paths) == 0 {
		return nil, fmt.Errorf("%s: repository, first and paths are required", path)
	}
	if i := slices.IndexFunc(p.Corrections, func(c correction) bool { return c.Source == "" }); i >= 0 {
		return nil, fmt.Errorf("%s: corrections[%d] needs a source", path, i)
	}
	if p.tagPattern, err = regexp.Compile(`^(?:` + cmp.Or(p.TagPrefix, "v?") + `)(\d+\.\d+\.\d+)$`); err != nil {
		return nil, fmt.Errorf("%s: tagPrefix: %w", path, err)
	}
	if p.onlyPattern, err = regexp.Compile(p.Only); err != nil {
		return nil, fmt.Errorf("%s: only: %w", path, err)
	}
	return p, nil
}

// channels lists the project's own CRDs, and then each alternative to them.
func (p *project) channels() []channel {
	return append([]channel{{Paths: p.Paths}}, p.Channels...)
}

func (c correction) matches(id versionID) bool {
	allows := func(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }
	return allows(c.Groups, id.group) && allows(c.Kinds, id.kind) && allows(c.Versions, id.version)
}
