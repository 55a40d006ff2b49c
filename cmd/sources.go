package cmd

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/migrate/files"
	"github.com/crdshift/crdshift/migrate/snapshot"
	"github.com/crdshift/crdshift/migrate/velero"
)

// isOffline reports whether a command is given an etcd snapshot or a Velero backup, rather than manifests or a cluster.
func isOffline(c *cli.Context) bool {
	return snapshotPath(c) != "" || c.IsSet("snapshot") || slices.ContainsFunc(c.Args().Slice(), isBackup)
}

// snapshotPath returns the value of --snapshot, or else the first path that is a snapshot, or "".
func snapshotPath(c *cli.Context) string {
	if c.IsSet("snapshot") {
		return c.String("snapshot")
	}
	if i := slices.IndexFunc(c.Args().Slice(), snapshot.IsFile); i >= 0 {
		return c.Args().Get(i)
	}
	return ""
}

// isArchive reports whether a file is named like a compressed tar file, or is compressed with gzip.
func isArchive(name string) bool {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		return false
	}
	if lower := strings.ToLower(name); strings.HasSuffix(lower, ".tar.gz") || strings.HasSuffix(lower, ".tgz") {
		return true
	}
	if err != nil || !info.Mode().IsRegular() { // reading a pipe would take its first bytes away
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = gzip.NewReader(file)
	return err == nil
}

// isBackup reports whether a file is an archive other than a packaged Helm chart. If it is not a backup either, opening it fails.
func isBackup(name string) bool { return isArchive(name) && !isPackagedChart(name) }

func isPackagedChart(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	const mostBytes = 128 << 20 // Helm loads no chart of more than 100 MiB
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	for entries := tar.NewReader(io.LimitReader(unzipped, mostBytes)); ; {
		header, err := entries.Next()
		if err != nil {
			return false
		}
		folder, rest, _ := strings.Cut(path.Clean(header.Name), "/")
		if rest == "Chart.yaml" {
			return true
		}
		if folder == "resources" && strings.HasSuffix(rest, ".json") {
			return false
		}
	}
}

// Each of these opens a place where objects are kept, and gives its CRDs to the loader.

func openArchive(c *cli.Context, l *loader) (*velero.Archive, error) {
	if c.NArg() > 1 || c.IsSet("exclude") {
		return nil, usage(c, "a backup archive cannot be combined with other paths or --exclude")
	}
	archive, err := velero.Open(c.Context, c.Args().First())
	if err != nil {
		return nil, err
	}
	for _, data := range archive.CRDs() {
		l.addInputs([]files.CRD{{File: c.Args().First(), JSON: data}})
	}
	return archive, nil
}

// openSnapshot gives the loader only the CRDs that rules name, to check those, and those that --webhook may be for.
// The snapshot checks each object by its own CRD.
func openSnapshot(ctx context.Context, path string, l *loader) (*snapshot.Snapshot, error) {
	s, err := snapshot.Open(ctx, path)
	hasWebhook := l.Webhooks != nil && l.Webhooks.Given != nil
	needsCRDs := len(l.Rules) > 0 || hasWebhook
	if err != nil || !needsCRDs {
		return s, err
	}
	if err := l.addCluster(s.CRDs()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	l.Cluster.CRDs = slices.DeleteFunc(l.Cluster.CRDs, func(c *crd.CRD) bool {
		hasRules := slices.ContainsFunc(l.Rules, func(set *rules.Set) bool { return set.GroupKind == c.Defines() })
		mayUseWebhook := hasWebhook && c.HasWebhook()
		return !hasRules && !mayUseWebhook
	})
	return s, nil
}

// openSnapshotAsCluster gives the loader all of its CRDs.
func openSnapshotAsCluster(c *cli.Context, l *loader) (*snapshot.Snapshot, error) {
	s, err := snapshot.Open(c.Context, snapshotPath(c))
	if err != nil {
		return nil, err
	}
	if err := l.addCluster(s.CRDs()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
