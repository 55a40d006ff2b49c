package cmd

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/text/report"
)

// The values of --for that name no pack and no file.
const (
	allPacks   = "all"
	theCluster = "cluster"
)

func forFlag() cli.Flag {
	return pathsFlag("for", "aim at `TARGET`: a pack like flux or kubernetes@1.32, all, cluster, or a path or URL with the CRDs to come")
}

func answerFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "answer", Usage: "make a decision that a manual step asks for, as `ID=VALUE`"}
}

// aim reads --to and --for. Of a cluster that one of them or --kubeconfig names, it loads the CRDs.
func (l *loader) aim(c *cli.Context, versions, releases []string) error {
	l.Aim = &catalog.Aim{Versions: versions}
	if l.Cluster == nil && (wantsCluster(c) || slices.Contains(releases, theCluster)) {
		client, err := connect(c)
		if err != nil {
			return err
		}
		if err := l.addCluster(client.CRDs(c.Context)); err != nil {
			return err
		}
	}
	for _, text := range releases {
		found, err := l.releases(c, text)
		if err != nil {
			return fmt.Errorf("--for: %w", err)
		}
		l.Aim.Releases = append(l.Aim.Releases, found...)
	}
	return nil
}

// releases reads one --for. A pack's name beats a folder of that name, which can be written ./flux.
func (l *loader) releases(c *cli.Context, text string) ([]catalog.Release, error) {
	name, _, _ := strings.Cut(text, "@")
	_, statErr := os.Stat(text)
	switch {
	case text == allPacks:
		return l.packReleases(slices.DeleteFunc(l.Packs.Names(), func(name string) bool {
			return slices.ContainsFunc(c.StringSlice("for"), func(other string) bool { return strings.HasPrefix(other, name+"@") })
		})...)
	case text == theCluster:
		return l.clusterReleases(c)
	case slices.Contains(l.Packs.Names(), name):
		return l.packReleases(text)
	case statErr != nil && text != "-" && !strings.ContainsAny(text, `/\`):
		return nil, fmt.Errorf("%q is no pack and no file; choose from %s, or give the CRDs to come", text, strings.Join(append(l.Packs.Names(), allPacks, theCluster), ", "))
	}
	crds, gaps, err := readCRDs(c, text)
	if err != nil {
		return nil, err
	}
	l.targetGaps = append(l.targetGaps, gaps...)
	shown := withoutSecrets(text)
	return []catalog.Release{{Flag: "--for " + shellescape.Quote(shown), Name: shown, CRDs: crds}}, nil
}

// packReleases reads each NAME or NAME@RELEASE.
func (l *loader) packReleases(texts ...string) (releases []catalog.Release, _ error) {
	for _, text := range texts {
		name, number, _ := strings.Cut(text, "@")
		pack, err := l.Packs.Pack(name)
		if err != nil {
			return nil, err
		}
		release, err := catalog.OfPack(pack, number)
		if err != nil {
			return nil, err
		}
		releases = append(releases, release)
	}
	return releases, nil
}

// clusterReleases returns the installed CRDs, and for the built-in kinds the server's own release.
func (l *loader) clusterReleases(c *cli.Context) ([]catalog.Release, error) {
	config, err := restConfig(c)
	if err != nil {
		return nil, err
	}
	config.Timeout = c.Duration("patience")
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	server, err := client.ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("asking the cluster for its version: %w", err)
	}
	number, err := utilversion.ParseMajorMinor(server.Major + "." + server.Minor) // which may be like 1.32+
	if err != nil {
		return nil, fmt.Errorf("the cluster's version: %w", err)
	}
	releases, err := l.packReleases("kubernetes@" + number.String())
	if err != nil {
		return nil, err
	}
	releases[0].Flag = "--for " + theCluster
	return append(releases, catalog.Release{Flag: "--for " + theCluster, Name: "the cluster", CRDs: l.Cluster.CRDs}), nil
}

// explainNoMatch says why a command that was given a target had nothing to do.
func explainNoMatch(c *cli.Context, r *finding.Report) {
	target := strings.Join(flagWords(c, "to", "for"), " ")
	message := "no manifest here is of a kind that " + target + " is about"
	hint := "crdshift status PATH lists the old versions that are in use"
	switch {
	case r.Summary.Errors > 0:
		return
	case r.Summary.Objects > 0:
		message = "no manifest here needs to change for " + target
		hint = ""
	}
	r.Add(finding.Finding{Severity: finding.Note, Code: finding.NothingMatched, Message: message, Hint: hint})
}

// mentionPacks notes the objects that a command passed over although a pack, if it were named, would convert them.
func mentionPacks(l *loader, r *finding.Report) error {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(r.SkippedTypes)), func(t finding.Object) bool {
		return strings.Contains(t.APIVersion, "alpha") || strings.Contains(t.APIVersion, "beta")
	}) {
		return nil // which spares most runs the reading of the packs
	}
	releases, err := l.packReleases(l.Packs.Names()...)
	if err != nil {
		return err
	}
	known, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: l.Packs, Aim: &catalog.Aim{Releases: releases}})
	if err != nil {
		return err
	}
	var flags []string
	count := 0
	for t, n := range r.SkippedTypes {
		k := known.Lookup(schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).GroupKind())
		if k != nil && !known.Goal(k.GroupKind).Keeps(k.VersionName(t.APIVersion)) {
			flags = append(flags, known.Goal(k.GroupKind).Flag)
			count += n
		}
	}
	slices.Sort(flags)
	if count > 0 {
		r.Add(finding.Finding{
			Severity: finding.Note, Code: finding.OldVersion,
			Message: "passed over " + report.Count(count, "object") + " in an old version, since a pack acts only when it is named",
			Hint:    "add " + strings.Join(slices.Compact(flags), " ") + ", or the releases that you run; crdshift status PATH shows what that changes",
		})
	}
	return nil
}
