package cmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
)

// status, check and convert hand over to these when they are given an etcd snapshot or a Velero backup. See [isOffline].

func statusOffline(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, string, error) {
	if slices.ContainsFunc(c.Args().Slice(), isBackup) && !c.IsSet("snapshot") {
		return backupStatus(c, builtIn)
	}
	return snapshotStatus(c, builtIn)
}

func checkOffline(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, error) {
	if slices.ContainsFunc(c.Args().Slice(), isBackup) && !c.IsSet("snapshot") {
		return checkBackup(c, builtIn)
	}
	return checkSnapshot(c, builtIn)
}

func convertOffline(c *cli.Context, builtIn *conversion.Registry) error {
	if path := snapshotPath(c); path != "" {
		return usage(c, "%s is an etcd snapshot; use migrate --snapshot to convert it", path)
	}
	return convertArchive(c, builtIn)
}

// newOfflineLoader returns a loader that calls no webhook but the one that --webhook names. The addresses in
// a file's CRDs belong to a cluster that may be gone. The caller must close l.Webhooks.Session.
func newOfflineLoader(c *cli.Context) (*loader, error) {
	l, err := newLoader(c)
	if err != nil {
		return nil, err
	}
	if err := l.addWebhooks(c); err != nil {
		return nil, err
	}
	l.Webhooks.Of = nil
	return l, nil
}

// limitWebhook restricts --webhook to the CRDs that have a conversion webhook and that the target covers. A snapshot or a backup
// has the CRDs of every operator in the cluster, and one webhook serves only one operator.
func (l *loader) limitWebhook(c *cli.Context, installed []*crd.CRD) error {
	if l.Webhooks.Given == nil {
		return nil
	}
	for _, definition := range installed {
		if definition.HasWebhook() && l.isInTarget(definition) {
			l.Webhooks.CRDs = append(l.Webhooks.CRDs, definition.Name)
		}
	}
	if len(l.Webhooks.CRDs) == 0 {
		return usage(c, "--webhook has nothing to convert: none of the CRDs that the target covers has a conversion webhook")
	}
	return nil
}

// isInTarget reports whether a release in --for includes the CRD's kind. Without --for, every kind is in the target.
func (l *loader) isInTarget(definition *crd.CRD) bool {
	if l.Request == nil || l.Request.Rest || len(l.Request.Releases) == 0 {
		return true
	}
	for _, release := range l.Request.Releases {
		if slices.ContainsFunc(release.CRDs, func(other *crd.CRD) bool { return other.Name == definition.Name }) {
			return true
		}
		if release.Pack != nil && slices.ContainsFunc(release.Pack.Sets, func(set *rules.Set) bool { return set.GroupKind == definition.Defines() }) {
			return true
		}
	}
	return false
}

// setStatusTarget reads --for or, without that, takes the newest release of everything.
func (l *loader) setStatusTarget(c *cli.Context) error {
	releases := c.StringSlice("for")
	if len(releases) == 0 {
		releases = []string{allPacks}
	}
	if err := l.setTarget(c, nil, releases); err != nil {
		return err
	}
	l.Request.Rest = !c.IsSet("for")
	return nil
}

// runOffline loads the registry and does some work with it, which ends if --webhook stops answering.
func (l *loader) runOffline(ctx context.Context, builtIn *conversion.Registry, work func(context.Context, *conversion.Registry) (*finding.Report, error)) (r *finding.Report, _ error) {
	registry, err := l.load(builtIn)
	if err != nil {
		return nil, err
	}
	err = l.throughWebhooks(ctx, registry, nothingWritten, func(ctx context.Context) (err error) {
		r, err = work(ctx, registry)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

const nothingWritten = "nothing was written"
