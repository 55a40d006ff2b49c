package cmd

import (
	"fmt"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/migrate/files"
)

// loader collects what a command knows about kinds besides the built-in ones: CRDs, rules, packs, answers and the target. A
// command fills it in from its flags and its input, and then calls load once to get its registry.
type loader struct {
	catalog.Sources
	// warnings are about the sources. They go into the command's report.
	warnings []finding.Finding
	// targetGaps describe the parts of a chart in --for that could not be read.
	targetGaps []string
	// ignored has the codes of --ignore. They are checked when the kinds are loaded, because a kind's own checks add codes.
	ignored []string
	// mayHave, if set, reports whether the input may have objects of a group. The packs of other groups are not read.
	mayHave func(group string) bool
}

// newLoader reads --rules, --answer, --crd and --reference-crd, as far as the command has them.
func newLoader(c *cli.Context) (l *loader, err error) {
	l = &loader{ignored: c.StringSlice("ignore")}
	l.Packs = &catalog.Library{BuiltIn: packs.Files()}
	for _, path := range c.StringSlice("rules") {
		if err := l.addRules(c, path); err != nil {
			return nil, fmt.Errorf("--rules: %w", err)
		}
	}
	if l.Answers, err = answers(c); err != nil {
		return nil, err
	}
	if l.Flags, err = flagCRDs(c, "crd"); err != nil {
		return nil, err
	}
	l.References, err = flagCRDs(c, "reference-crd")
	return l, err
}

// addRules fails if the path has none.
func (l *loader) addRules(c *cli.Context, path string) error {
	set, err := files.Find(files.Input{Paths: []string{path}, Stdin: c.App.Reader})
	if err != nil {
		return err
	}
	var sources []rules.Source
	err = set.Each(func(name string, data []byte) error {
		sources = append(sources, rules.Source{Name: name, Data: data})
		return nil
	})
	if err != nil {
		return err
	}
	file, err := rules.ParseFiles(sources)
	if err != nil {
		return err
	}
	if len(file.Packs)+len(file.Sets)+len(file.Lifecycles) == 0 {
		return fmt.Errorf("%s contains no rules; a rules file starts with format: 3", path)
	}
	user := &l.Packs.User
	user.Packs = append(user.Packs, file.Packs...)
	user.Lifecycles = append(user.Lifecycles, file.Lifecycles...)
	for _, set := range file.Sets {
		if set.Pack == "" {
			l.Rules = append(l.Rules, set)
		} else {
			user.Sets = append(user.Sets, set)
		}
	}
	return nil
}

// narrowPacks stops --for all from loading the packs that the input does not use. mentions returns the given words that occur in
// the input.
func (l *loader) narrowPacks(mentions func(words []string) []string) {
	mentioned := sync.OnceValue(func() []string { return mentions(l.Packs.Groups()) })
	// The core group has no name to look for. It also stands for Terraform's typed resources, which name no group.
	l.mayHave = func(group string) bool { return group == "" || slices.Contains(mentioned(), group) }
}

// addCluster adds the CRDs of a cluster or a snapshot.
func (l *loader) addCluster(installed [][]byte, err error) error {
	if err != nil {
		return err
	}
	l.Cluster = &catalog.Cluster{}
	l.Cluster.CRDs, err = crd.ParseAll(installed)
	return err
}

// addInputs adds the CRDs that were found among the input objects, with a warning for each CRD that cannot be used.
func (l *loader) addInputs(found []files.CRD) {
	for _, input := range found {
		if parsed, err := parseCRD(input); err != nil {
			l.warnings = append(l.warnings, catalog.Unused(crd.File{Name: input.File, Line: input.Line}, err))
		} else {
			l.Inputs = append(l.Inputs, parsed)
		}
	}
}

// load returns the registry, and fails unless the rules fit its schemas.
func (l *loader) load(builtIn *conversion.Registry) (*conversion.Registry, error) {
	registry, err := l.loadUnchecked(builtIn)
	if err != nil {
		return nil, err
	}
	warnings, err := (*catalog.Catalog)(registry).RequireRules()
	l.warnings = append(l.warnings, warnings...)
	return registry, err
}

// loadUnchecked is for a command that learns the schemas later, CRD by CRD, and checks the rules then.
func (l *loader) loadUnchecked(builtIn *conversion.Registry) (*conversion.Registry, error) {
	if err := checkIgnoredCodes(l.ignored, builtIn); err != nil {
		return nil, err
	}
	loaded, warnings, err := (*catalog.Catalog)(builtIn).Load(l.Sources)
	l.warnings = append(l.warnings, warnings...)
	return (*conversion.Registry)(loaded), err
}

// withRules is [loader.loadUnchecked] for a command that has only --rules.
func withRules(c *cli.Context, builtIn *conversion.Registry) (*conversion.Registry, error) {
	l, err := newLoader(c)
	if err != nil {
		return nil, err
	}
	return l.loadUnchecked(builtIn)
}
