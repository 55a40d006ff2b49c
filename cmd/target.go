package cmd

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/report"
)

const (
	allPacks   = catalog.AllPacks
	theCluster = catalog.TheCluster
)

func forFlag() cli.Flag {
	return pathsFlag("for", "upgrade to `TARGET`: a pack such as flux or kubernetes@1.32, \"all\", \"cluster\", or a path or URL with the new CRDs")
}

func answerFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "answer", Usage: "answer a question that a manual step asks, as `ID=VALUE`"}
}

// answers reads --answer. Of two for one ID, the later counts.
func answers(c *cli.Context) (map[string]string, error) {
	given := map[string]string{}
	for _, text := range c.StringSlice("answer") {
		id, value, _ := strings.Cut(text, "=")
		if id == "" || value == "" {
			return nil, usage(c, "--answer must be ID=VALUE, such as flux/pruned-fields=keep, not %q", text)
		}
		given[id] = value
	}
	return given, nil
}

// setTarget reads --to and --for. It also loads the cluster's CRDs if the target or a flag refers to the cluster.
func (l *loader) setTarget(c *cli.Context, versions, targets []string) error {
	if l.Cluster == nil && (wantsCluster(c) || slices.Contains(targets, theCluster)) {
		client, err := connect(c)
		if err != nil {
			return err
		}
		if err := l.addCluster(client.CRDs(c.Context)); err != nil {
			return err
		}
	}
	releases, err := l.Packs.Releases(targets, catalog.Environment{
		CRDs: func(location string) (*catalog.Release, error) { return l.releaseAt(c, location) },
		Cluster: func() (string, []*crd.CRD, error) {
			version, err := serverVersion(c)
			return version, l.Cluster.CRDs, err
		},
		MayHave: l.mayHave,
	})
	if err != nil {
		return fmt.Errorf("--for: %w", err)
	}
	l.Request = &catalog.Request{Versions: versions, Releases: releases}
	return nil
}

// releaseAt reads a release's CRDs from a path or a URL. It returns nil if location is a plain word and no such file exists.
func (l *loader) releaseAt(c *cli.Context, location string) (*catalog.Release, error) {
	if _, err := os.Stat(location); err != nil && location != "-" && !strings.ContainsAny(location, `/\`) {
		return nil, nil //nolint:nilerr // the catalog says what the word could have been
	}
	crds, gaps, err := readCRDs(c, location)
	if err != nil {
		return nil, err
	}
	l.targetGaps = append(l.targetGaps, gaps...)
	shown := withoutSecrets(location)
	return &catalog.Release{Flag: "--for " + shellescape.Quote(shown), Name: shown, CRDs: crds}, nil
}

// packReleases reads each NAME or NAME@RELEASE.
func (l *loader) packReleases(texts ...string) ([]catalog.Release, error) {
	return l.Packs.Releases(texts, catalog.Environment{})
}

func serverVersion(c *cli.Context) (string, error) {
	config, err := restConfig(c)
	if err != nil {
		return "", err
	}
	config.Timeout = c.Duration("patience")
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", err
	}
	server, err := client.ServerVersion()
	if err != nil {
		return "", fmt.Errorf("reading the cluster's version: %w", err)
	}
	return server.Major + "." + server.Minor, nil
}

// explainNoMatch says why a command that was given a target had nothing to do.
func explainNoMatch(c *cli.Context, r *finding.Report) {
	target := strings.Join(flagWords(c, "to", "for"), " ")
	message := "nothing here is in a version that " + target + " converts"
	hint := "crdshift status PATH lists the old versions that are in use"
	switch {
	case r.Summary.Errors > 0:
		return
	case r.Summary.Objects > 0:
		message = "no manifest here needs to change with " + target
		hint = ""
	}
	r.Add(finding.Finding{Severity: finding.Note, Code: finding.NothingMatched, Message: message, Hint: hint})
}

// suggestPacks adds a note about the skipped objects that a pack would convert if --for selected it.
func suggestPacks(l *loader, r *finding.Report) error {
	groups := map[string]bool{}
	for t := range r.SkippedTypes {
		if strings.Contains(t.APIVersion, "alpha") || strings.Contains(t.APIVersion, "beta") {
			groups[schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).Group] = true
		}
	}
	if len(groups) == 0 {
		return nil
	}
	releases, err := l.Packs.Releases([]string{allPacks}, catalog.Environment{MayHave: func(group string) bool { return groups[group] }})
	if err != nil || len(releases) == 0 {
		return err
	}
	known, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: l.Packs, Answers: l.Answers, Request: &catalog.Request{Releases: releases}})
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
			Message: "skipped " + report.Count(count, "object") + " in an old version, because convert uses a pack only if you select it with --for",
			Hint:    "add " + strings.Join(slices.Compact(flags), " ") + ", or the releases that you run; crdshift status PATH shows what that changes",
		})
	}
	return nil
}
