package cmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
)

func checkCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "validate objects as the API server does, and report the line and cause of each error",
		ArgsUsage: "PATH... | -",
		Description: `Examples:
  crdshift check manifests/                   validate against the built-in schemas
  crdshift check --crd crds/ manifests/       validate against your own CRDs
  crdshift check --for flux@2.7 manifests/    also fail on a version that this release does not serve
  crdshift check --cluster manifests/         validate against the installed CRDs
  crdshift check --cluster                    audit the stored objects
  crdshift check --cluster -n shop            audit the stored objects in one namespace
  crdshift check --snapshot etcd.db           audit an etcd snapshot, including hidden fields
  crdshift check backup.tar.gz                audit a Velero backup`,
		Flags: slices.Concat(
			[]cli.Flag{forFlag(), answerFlag(), allFlag(), crdFlag(), rulesFlag(), referenceFlag(), switchFlag("cluster", "use the installed CRDs; with no paths, audit the stored objects"),
				fileFlag("snapshot", "audit the objects in the etcd snapshot `FILE`")},
			webhookFlags("convert the objects in a backup or snapshot with the operator's webhook at `URL`"), scopeFlags(), repositoryFlags(), clusterFlags(readPatience), reportFlags()),
		Before: applyConfig,
		Action: func(c *cli.Context) error {
			return reported(c, c.App.Writer, func() (*finding.Report, string, error) {
				r, err := check(c, registry)
				if r == nil {
					return nil, "", err
				}
				return r, "checked " + report.Count(r.Summary.Objects, "object"), err
			})
		},
	}
}

func check(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, error) {
	if isOffline(c) {
		return checkOffline(c, builtIn)
	}
	if err := rejectFlags(c, "applies only to a backup or a snapshot", "webhook", "ca-file", "server-name"); err != nil {
		return nil, err
	}
	l, err := newLoader(c)
	if err != nil {
		return nil, err
	}
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	if c.Args().Present() || !wantsCluster(c) {
		if err := rejectFlags(c, "applies only to the objects in a cluster; pass --cluster and no paths", "namespace", "selector"); err != nil {
			return nil, err
		}
	}
	var run func(context.Context, *conversion.Registry) (*finding.Report, error)
	switch {
	case c.IsSet("for") && !c.Args().Present():
		return nil, usage(c, "--for applies only to manifests; pass a file or a folder")
	case c.Args().Present() || !wantsCluster(c):
		set, err := openFiles(c, l)
		if err != nil {
			return nil, err
		}
		run = set.Check
	}
	if wantsCluster(c) {
		client, err := connect(c)
		if err != nil {
			return nil, err
		}
		if err := l.addCluster(client.CRDs(c.Context)); err != nil {
			return nil, err
		}
		if run == nil {
			run = func(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
				return client.AuditIn(ctx, registry, scope)
			}
		}
	}
	if c.IsSet("for") {
		if err := l.setTarget(c, nil, c.StringSlice("for")); err != nil {
			return nil, err
		}
	}
	registry, err := l.load(builtIn)
	if err != nil {
		return nil, err
	}
	r, err := run(c.Context, registry)
	r.Add(l.warnings...)
	return r, err
}
