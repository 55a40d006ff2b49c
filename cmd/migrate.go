package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/cluster"
)

func migrateCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "migrate",
		Usage:     "fix what blocks an upgrade, or migrate a CRD's objects to its storage version",
		ArgsUsage: "--for TARGET | CRD-NAME... | --all",
		Description: `Examples:
  crdshift migrate --for flux@2.7 --backup backup/
  crdshift migrate --for strimzi@1.0 --set-storage --rewrite --dry-run
  crdshift migrate --dry-run --all
  crdshift migrate --backup backup/ sparkapplications.sparkoperator.k8s.io
  crdshift migrate --snapshot etcd.db --for flux@2.7 --out migrated.db`,
		Flags: slices.Concat([]cli.Flag{
			pathsFlag("for", "fix what blocks the upgrade to `TARGET`: a pack such as flux@2.7, \"cluster\", or a path or URL with the new CRDs"),
			switchFlag("set-storage", "with --for, change a CRD's storage version if the target does not serve it"),
			switchFlag("rewrite", "with --for, convert old fields in the stored objects if no webhook converts them"),
			&cli.StringFlag{Name: "helm-release", Usage: "with --for, run as a hook of the Helm release `NAMESPACE/NAME`, and check only its pending revision"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "with --for, ignore findings with the code `CODE`"},
			switchFlag("all", "migrate every CRD that has an old version in storedVersions"),
			switchFlag("dry-run", "change nothing, and report what would be lost or rejected"),
			switchFlag("no-verify", "skip the dry-run write that detects lost fields"),
			switchFlag("allow-loss", "rewrite objects even if they lose a field"),
			&cli.StringFlag{Name: "backup", Usage: "save each object in `DIR` before it is rewritten", TakesFile: true,
				DefaultText: "a new folder if you pass --rewrite, --set-storage, --allow-loss or --no-verify"},
			switchFlag("no-backup", "do not make a backup, even with a flag that can change values"),
			settleFlag(),
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "split the objects into N shards and migrate shard I, given as `I/N` and counted from 0"},
			&cli.IntFlag{Name: "workers", Value: cluster.DefaultWorkers, Usage: "migrate `N` objects at a time"},
			&cli.Float64Flag{Name: "qps", Usage: "send at most `N` requests per second", DefaultText: "no client-side limit"},
			&cli.IntFlag{Name: "page-size", Value: 500, Usage: "list `N` objects per page, and save a checkpoint after each page"},
			fileFlag("snapshot", "migrate the etcd snapshot `FILE` instead of a cluster"), fileFlag("out", "write the migrated snapshot to `FILE`, which must not exist"),
			&cli.StringFlag{Name: "to", Usage: "with --snapshot, make `VERSION` the storage version first"},
			rulesFlag(), answerFlag(),
		}, webhookFlags("with --snapshot, convert objects with the operator's webhook at `URL`"), clusterFlags(cluster.DefaultPatience), reportFlags()),
		Action: func(c *cli.Context) error { return migrate(c, registry) },
	}
}

func migrate(c *cli.Context, registry *conversion.Registry) error {
	if !c.IsSet("for") {
		if err := rejectFlags(c, "needs --for", "set-storage", "rewrite", "ignore", "answer", "helm-release"); err != nil {
			return err
		}
	}
	if c.IsSet("snapshot") {
		return migrateSnapshot(c, registry)
	}
	options, err := migrateOptions(c)
	if err != nil {
		return err
	}
	run := migrateCRDs
	if c.IsSet("for") {
		run = upgrade
	}
	if !needsOwnBackup(c) {
		return run(c, registry, options)
	}
	return withOwnBackup(c, func(dir string) error {
		options.Backup = dir
		return run(c, registry, options)
	})
}

// migrateCRDs is migrate without --for.
func migrateCRDs(c *cli.Context, builtIn *conversion.Registry, options cluster.Options) error {
	registry, err := withRules(c, builtIn)
	if err != nil {
		return err
	}
	client, err := connect(c)
	if err != nil {
		return err
	}
	return interruptible(c, "run the same command again to resume from the checkpoint", func(ctx context.Context) (*finding.Report, string, error) {
		options.Progress = migrationProgress(c, client.Log)
		r, err := client.Migrate(ctx, registry, options)
		return r, migrationHeadline(c, r), err
	})
}

func migrationHeadline(c *cli.Context, r *finding.Report) string {
	verb := "rewrote"
	if c.Bool("dry-run") {
		verb = "dry run: could rewrite"
	}
	return converted(verb, r) + " in " + report.Count(len(r.Summary.Migrations), "CRD")
}

func migrateOptions(c *cli.Context) (cluster.Options, error) {
	o := cluster.Options{
		CRDs: c.Args().Slice(), DryRun: c.Bool("dry-run"), NoVerify: c.Bool("no-verify"), AllowLoss: c.Bool("allow-loss"),
		Backup: c.String("backup"), Workers: c.Int("workers"), PageSize: c.Int("page-size"),
	}
	var isShard bool
	o.Shard, isShard = parseShard(c.String("shard"))
	switch {
	case c.IsSet("for") && (c.Bool("all") || c.Args().Present()):
		return o, usage(c, "--for selects the CRDs, so it cannot be combined with CRD names or --all")
	case !c.IsSet("for") && c.Bool("all") == c.Args().Present():
		return o, usage(c, "pass either CRD names (such as widgets.example.org), --all, or a target with --for")
	case !isShard:
		return o, usage(c, "--shard must be I/N, not %q; for example, three shards are 0/3, 1/3 and 2/3", c.String("shard"))
	case o.Workers < 1 || o.PageSize < 1 || c.Float64("qps") < 0:
		return o, usage(c, "--workers and --page-size must be at least 1, and --qps at least 0")
	case c.IsSet("backup") && o.Backup == "":
		return o, usage(c, "--backup is empty; pass a folder")
	case c.IsSet("helm-release") && strings.Count(strings.Trim(c.String("helm-release"), "/"), "/") != 1:
		return o, usage(c, "--helm-release must be NAMESPACE/NAME, not %q", c.String("helm-release"))
	case c.IsSet("backup") && c.Bool("no-backup"):
		return o, usage(c, "pass only one of --backup and --no-backup")
	}
	var err error
	if o.Settle, err = settleOf(c); err != nil {
		return o, err
	}
	return o, rejectFlags(c, "needs --snapshot", "out", "to", "webhook", "ca-file", "server-name")
}

// parseShard reads I/N, and reports whether I is from 0 to N-1.
func parseShard(text string) (cluster.Shard, bool) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil {
		return cluster.Shard{}, false
	}
	return cluster.Shard{Index: index, Count: count}, index >= 0 && index < count
}

func settleFlag() cli.Flag {
	return &cli.DurationFlag{Name: "settle", Value: cluster.DefaultSettle, Usage: "after a CRD's versions change, wait `DURATION` for in-flight writes before rewriting its objects"}
}

// settleOf reads [settleFlag] for [cluster.Options], in which 0 means the default.
func settleOf(c *cli.Context) (time.Duration, error) {
	if c.Duration("settle") < 0 {
		return 0, usage(c, "--settle must be at least 0")
	}
	return cmp.Or(c.Duration("settle"), -1), nil
}

// needsOwnBackup reports whether the run can change values, and the user has neither named a backup nor declined one.
func needsOwnBackup(c *cli.Context) bool {
	if c.IsSet("backup") || c.Bool("no-backup") || c.Bool("dry-run") {
		return false
	}
	return slices.ContainsFunc([]string{"rewrite", "set-storage", "allow-loss", "no-verify"}, c.Bool)
}

// withOwnBackup runs a migration that backs up to a new folder. It prints the name first, since a killed run prints nothing more.
func withOwnBackup(c *cli.Context, run func(dir string) error) error {
	dir, err := os.MkdirTemp(".", "crdshift-backup-"+time.Now().UTC().Format("20060102-150405")+"-")
	if err != nil {
		return fmt.Errorf("creating the backup folder: %w; choose another folder with --backup, or pass --no-backup", err)
	}
	_, _ = fmt.Fprintf(c.App.ErrWriter, "Backing up to %s. To undo the migration, run: %s restore %[1]s\n", dir, c.App.HelpName)
	err = run(dir)
	if os.Remove(dir) == nil { // which succeeds only if it is empty
		_, _ = fmt.Fprintf(c.App.ErrWriter, "Nothing needed a backup, so %s was removed.\n", dir)
	}
	return err
}
