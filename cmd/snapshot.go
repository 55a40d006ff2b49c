package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

// resolveSnapshotFlag sets --snapshot if the snapshot was passed as a path. It fails if the command also has other paths or a
// cluster.
func resolveSnapshotFlag(c *cli.Context) error {
	namesCluster := wantsCluster(c) || slices.Contains(c.StringSlice("for"), theCluster)
	hasOtherPath := c.NArg() > 1 || (c.IsSet("snapshot") && c.Args().Present())
	if namesCluster || hasOtherPath {
		return usage(c, "--snapshot cannot be combined with paths or a cluster")
	}
	if !c.IsSet("snapshot") {
		return c.Set("snapshot", snapshotPath(c))
	}
	return nil
}

func snapshotStatus(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, string, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, "", err
	}
	if err := cmp.Or(resolveSnapshotFlag(c), rejectFlags(c, "applies only to files", "exclude")); err != nil {
		return nil, "", err
	}
	return planSnapshot(c.Context, c, builtIn, func(ctx context.Context, s *snapshot.Snapshot, registry *conversion.Registry) (*finding.Report, error) {
		return s.Status(ctx, registry, scope)
	})
}

// planSnapshot does the work of status or of migrate --for, which both end in a verdict on an upgrade.
func planSnapshot(ctx context.Context, c *cli.Context, builtIn *conversion.Registry, work func(context.Context, *snapshot.Snapshot, *conversion.Registry) (*finding.Report, error)) (*finding.Report, string, error) {
	if err := checkIgnoredInUpgrade(c); err != nil {
		return nil, "", err
	}
	l, err := newOfflineLoader(c)
	if err != nil {
		return nil, "", err
	}
	defer l.Webhooks.Session.Close()
	s, err := openSnapshotAsCluster(c, l)
	if err != nil {
		return nil, "", err
	}
	defer s.Close()
	if err := l.setStatusTarget(c); err != nil {
		return nil, "", err
	}
	if err := l.limitWebhook(c, l.Cluster.CRDs); err != nil {
		return nil, "", err
	}
	r, err := l.runOffline(ctx, builtIn, func(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
		l.forgetTargetFiles()
		return work(ctx, s, registry)
	})
	if err != nil {
		return nil, "", err
	}
	l.addSourceFindings(r)
	addNextCommand(c, r)
	return r, "examined " + report.Count(r.Summary.Objects, "object"), nil
}

func checkSnapshot(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, error) {
	err := cmp.Or(
		rejectFlags(c, "cannot be combined with --snapshot, which has its own CRDs; to test a new CRD, use diff --snapshot", "cluster", "kubeconfig", "context", "crd", "reference-crd", "exclude"),
		rejectFlags(c, "applies only to manifests or a backup; to see what blocks an upgrade, use status --snapshot", "for", "answer"),
		rejectFlags(c, "applies only to the objects in a cluster; pass --cluster and no paths", "namespace", "selector"),
		resolveSnapshotFlag(c))
	if err != nil {
		return nil, err
	}
	l, err := newOfflineLoader(c)
	if err != nil {
		return nil, err
	}
	defer l.Webhooks.Session.Close()
	s, err := openSnapshot(c.Context, c.String("snapshot"), l)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	r, err := l.runOffline(c.Context, builtIn, s.Audit)
	if err != nil {
		return nil, err
	}
	r.Add(l.warnings...)
	return r, nil
}

func migrateSnapshot(c *cli.Context, builtIn *conversion.Registry) error {
	err := rejectFlags(c, "applies only to a cluster, not to --snapshot",
		"no-verify", "backup", "no-backup", "helm-release", "settle", "shard", "workers", "qps", "page-size", "kubeconfig", "context", "patience")
	if err != nil {
		return err
	}
	out := ""
	if !c.Bool("dry-run") {
		if out = c.String("out"); out == "" {
			return usage(c, "pass --out with a path for the new snapshot, or pass --dry-run")
		}
	}
	if c.IsSet("for") {
		return upgradeSnapshot(c, builtIn, out)
	}
	o := snapshot.Options{Out: out, CRDs: c.Args().Slice(), Version: c.String("to"), AllowLoss: c.Bool("allow-loss")}
	l, err := newOfflineLoader(c)
	if err != nil {
		return err
	}
	defer l.Webhooks.Session.Close()
	l.Webhooks.CRDs = o.CRDs
	l.Webhooks.Versions = strings.Fields(o.Version)
	return interruptible(c, nothingWritten, func(ctx context.Context) (*finding.Report, string, error) {
		s, err := openSnapshot(ctx, c.String("snapshot"), l)
		if err != nil {
			return nil, "", err
		}
		defer s.Close()
		r, err := l.runOffline(ctx, builtIn, func(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
			return s.Migrate(ctx, registry, o)
		})
		if err != nil {
			return nil, "", err
		}
		r.Add(l.warnings...)
		return r, migrationHeadline(c, r), nil
	})
}

// upgradeSnapshot is migrate --snapshot --for.
func upgradeSnapshot(c *cli.Context, builtIn *conversion.Registry, out string) error {
	if c.Bool("all") || c.Args().Present() || c.IsSet("to") {
		return usage(c, "--for selects the CRDs and their versions, so it cannot be combined with CRD names, --all or --to")
	}
	if err := resolveSnapshotFlag(c); err != nil {
		return err
	}
	o := snapshot.UpgradeOptions{Out: out, SetStorage: c.Bool("set-storage"), Rewrite: c.Bool("rewrite"), AllowLoss: c.Bool("allow-loss")}
	return interruptible(c, nothingWritten, func(ctx context.Context) (*finding.Report, string, error) {
		return planSnapshot(ctx, c, builtIn, func(ctx context.Context, s *snapshot.Snapshot, registry *conversion.Registry) (*finding.Report, error) {
			return s.Upgrade(ctx, registry, o)
		})
	})
}
