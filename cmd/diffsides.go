package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/cmd/internal/crddiff"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

// comparison is the two sides that diff compares, and the objects to check against the changes.
type comparison struct {
	diffs    []*crddiff.Diff
	old      *catalog.Catalog
	packs    *catalog.Library
	files    []string
	findings []finding.Finding // about the files, not their changes

	objects []string // the paths of manifests
	// stored inspects the objects of a cluster or a snapshot, and is nil with neither.
	stored    func(ctx context.Context, crd, version string, checker func([]byte) ([]finding.Finding, error)) (*finding.Report, error)
	installed *catalog.Catalog
	snapshot  *snapshot.Snapshot
}

var versionName = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

func (s *comparison) find(c *cli.Context, builtIn *conversion.Registry) error {
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	s.packs = l.Packs
	if err := s.findStored(c, l, builtIn); err != nil {
		return err
	}
	args := c.Args().Slice()
	isVersion := func(arg string) bool {
		_, err := os.Stat(arg)
		return err != nil && versionName.MatchString(arg)
	}
	comparesWithInstalled := len(args) == 1 && s.stored != nil && !c.IsSet("crd")
	switch {
	case len(args) != 2 && !comparesWithInstalled:
		return usage(c, "pass the old and the new CRD, or pass --crd and two version names")
	case c.IsSet("crd"):
		s.findings = append(s.findings, catalog.Conflicts(l.Flags)...)
		if s.old, err = s.side(l.Flags); err != nil {
			return err
		}
	case len(args) == 2 && isVersion(args[0]) && isVersion(args[1]):
		s.old = cmp.Or(s.installed, (*catalog.Catalog)(builtIn))
	default:
		return s.betweenCRDs(c, args)
	}
	return s.betweenVersions(c, args[0], args[1])
}

// betweenCRDs takes OLD and NEW, or only NEW, to compare with the installed CRDs.
func (s *comparison) betweenCRDs(c *cli.Context, paths []string) (err error) {
	s.old = s.installed
	if len(paths) == 2 {
		if s.old, err = s.readSide(c, paths[0]); err != nil {
			return err
		}
	}
	updated, err := s.readSide(c, paths[len(paths)-1])
	if err != nil {
		return err
	}
	before := crdsByName(s.old)
	after := crdsByName(updated)
	installed := crdsByName(s.installed)
	names := slices.Collect(maps.Keys(after))
	if len(paths) == 2 { // a cluster's other CRDs are not being removed
		names = slices.AppendSeq(names, maps.Keys(before))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if len(paths) == 1 && s.snapshot != nil && s.snapshot.Unreadable(name) != nil {
			s.findings = append(s.findings, s.snapshot.Unreadable(name)...)
			continue
		}
		d := &crddiff.Diff{Old: before[name], New: after[name], Target: targetWord(paths[len(paths)-1])}
		d.Rules = s.rulesWords(c, cmp.Or(d.New, d.Old).Spec.Group)
		if live := installed[name]; live != nil {
			d.Stored = live.Status.StoredVersions
		}
		s.diffs = append(s.diffs, d)
	}
	return nil
}

// targetWord returns the value of --for that names the CRDs at a path, for a hint.
func targetWord(path string) string {
	if path == "-" {
		return "NEW-CRDS"
	}
	return report.ShellWord(withoutSecrets(path))
}

// rulesWords returns the --rules flag that a hint's command needs to convert a group's objects, or "".
func (s *comparison) rulesWords(c *cli.Context, group string) string {
	switch {
	case c.IsSet("rules"):
		return "" // completeHints adds it
	case c.IsSet("write-rules"):
		return "--rules " + report.ShellWord(c.String("write-rules"))
	case slices.Contains(s.packs.Groups(), group):
		return ""
	}
	return "--rules RULES-FILE"
}

func (s *comparison) betweenVersions(c *cli.Context, from, to string) error {
	if s.snapshot != nil && s.old == s.installed {
		s.findings = append(s.findings, s.snapshot.Unreadable()...)
	}
	crds := crdsByName(s.old)
	var known []string
	for _, name := range slices.Sorted(maps.Keys(crds)) {
		definition := crds[name]
		known = append(known, definition.VersionNames()...)
		if definition.Version(from) != nil && definition.Version(to) != nil {
			s.diffs = append(s.diffs, &crddiff.Diff{Old: definition, New: definition, From: from, To: to})
		}
	}
	if len(s.diffs) == 0 || from == to {
		return usage(c, "no CRD has the two versions %q and %q; pass such a CRD with --crd, or choose from %q", from, to, slices.Compact(slices.Sorted(slices.Values(known))))
	}
	return nil
}

// side loads CRDs as if they were a cluster's, which keeps their storage versions. Those of one kind merge by version.
func (s *comparison) side(crds []*crd.CRD) (*catalog.Catalog, error) {
	for _, definition := range crds {
		if definition.File.Name != "" {
			s.files = append(s.files, definition.File.Name)
		}
	}
	loaded, _, err := new(catalog.Catalog).Load(catalog.Sources{Cluster: &catalog.Cluster{CRDs: crds}})
	return loaded, err
}

// readSide reads the CRDs of one side. It fails if they conflict, or if a CRD does not have exactly one storage version.
func (s *comparison) readSide(c *cli.Context, path string) (*catalog.Catalog, error) {
	crds, _, err := readCRDs(c, path)
	if err != nil {
		return nil, err
	}
	if conflicts := catalog.Conflicts(crds); len(conflicts) > 0 {
		return nil, errors.New(conflicts[0].Message + "; " + conflicts[0].Hint)
	}
	for _, definition := range crds {
		stored := slices.DeleteFunc(slices.Clone(definition.Versions), func(v *crd.Version) bool { return !v.Storage })
		if len(stored) != 1 {
			return nil, fmt.Errorf("%s: %d versions have storage: true, and the API server needs exactly one", definition.File, len(stored))
		}
	}
	for _, name := range []string{"kustomization.yaml", "kustomization.yml"} {
		if data, _ := os.ReadFile(filepath.Join(path, name)); bytes.Contains(data, []byte("patches")) {
			s.findings = append(s.findings, finding.Finding{
				Severity: finding.Warning, Code: finding.NotAManifest, File: filepath.Join(path, name),
				Message: "diff does not apply this kustomization's patches, such as one that adds the webhook", Hint: "compare the output of kubectl kustomize instead",
			})
		}
	}
	return s.side(crds)
}

// crdsByName returns an empty map for a nil catalog.
func crdsByName(known *catalog.Catalog) map[string]*crd.CRD {
	crds := map[string]*crd.CRD{}
	for _, k := range cmp.Or(known, &catalog.Catalog{}).Kinds() {
		if definition, err := k.CRD(); err == nil && !k.Kindless() {
			crds[k.Name] = definition
		}
	}
	return crds
}

// findStored opens the cluster or the snapshot, if one is given.
func (s *comparison) findStored(c *cli.Context, l *loader, builtIn *conversion.Registry) (err error) {
	var snapshots []string
	if c.IsSet("snapshot") {
		snapshots = append(snapshots, c.String("snapshot"))
	}
	for _, path := range c.StringSlice("objects") {
		if snapshot.IsFile(path) {
			snapshots = append(snapshots, path)
		} else {
			s.objects = append(s.objects, path)
		}
	}
	switch {
	case len(snapshots) > 1, len(snapshots) == 1 && wantsCluster(c):
		return usage(c, "pass only one snapshot or cluster")
	case wantsCluster(c):
		err = s.openCluster(c, l)
	case len(snapshots) == 1:
		err = s.openSnapshot(c, l, builtIn, snapshots[0])
	default:
		return nil
	}
	if err != nil {
		return err
	}
	s.installed, err = s.side(l.Cluster.CRDs)
	return err
}

func (s *comparison) openCluster(c *cli.Context, l *loader) error {
	client, err := connect(c)
	if err != nil {
		return err
	}
	s.stored = client.Inspect
	return l.addCluster(client.CRDs(c.Context))
}

func (s *comparison) openSnapshot(c *cli.Context, l *loader, builtIn *conversion.Registry, path string) error {
	registry, err := (&loader{Sources: catalog.Sources{Rules: l.Rules, Packs: l.Packs}}).loadUnchecked(builtIn)
	if err != nil {
		return err
	}
	if s.snapshot, err = snapshot.Open(c.Context, path); err != nil {
		return err
	}
	s.stored = func(ctx context.Context, crd, version string, checker func([]byte) ([]finding.Finding, error)) (*finding.Report, error) {
		return s.snapshot.Inspect(ctx, registry, crd, version, checker)
	}
	return l.addCluster(s.snapshot.CRDs())
}

func (s *comparison) close() {
	if s.snapshot != nil {
		_ = s.snapshot.Close() // it was only read
	}
}
