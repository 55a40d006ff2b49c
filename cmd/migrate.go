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
		Usage:     "clear what blocks an upgrade, or store every object of a CRD in its storage version",
		ArgsUsage: "--for TARGET | CRD-NAME... | --all",
		Description: `Examples:
  crdshift migrate --for flux@2.7 --backup backup/
  crdshift migrate --for strimzi@1.0 --set-storage --rewrite --dry-run
  crdshift migrate --dry-run --all
  crdshift migrate --backup backup/ sparkapplications.sparkoperator.k8s.io
  crdshift migrate --snapshot etcd.db --for flux@2.7 --out migrated.db`,
		Flags: slices.Concat([]cli.Flag{
			pathsFlag("for", "clear what blocks the upgrade to `TARGET`: a pack like flux@2.7, cluster, or a path or URL with the CRDs to come"),
			switchFlag("set-storage", "with --for, switch a storage version that the target does not serve"),
			switchFlag("rewrite", "with --for, convert old fields in the objects themselves, where no webhook does"),
			&cli.StringFlag{Name: "helm-release", Usage: "with --for, run as a hook of the Helm release `NAMESPACE/NAME`, and judge only its pending revision"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "with --for, leave the findings with `CODE` out of the report"},
			switchFlag("all", "migrate every CRD that lists an old stored version"),
			switchFlag("dry-run", "write nothing, and report what would be lost or refused"),
			switchFlag("no-verify", "skip the rehearsal that finds lost fields"),
			switchFlag("allow-loss", "rewrite objects that lose a field"),
			&cli.StringFlag{Name: "backup", Usage: "save each object in `DIR` before it is rewritten", TakesFile: true,
				DefaultText: "a new folder with --rewrite, --set-storage, --allow-loss or --no-verify"},
			switchFlag("no-backup", "make no backup, even with a flag that can change values"),
			settleFlag(),
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "take part `I/N` of the objects, counted from 0"},
			&cli.IntFlag{Name: "workers", Value: cluster.DefaultWorkers, Usage: "have `N` objects in flight"},
			&cli.Float64Flag{Name: "qps", Usage: "send at most `N` requests a second", DefaultText: "as many as the server takes"},
			&cli.IntFlag{Name: "page-size", Value: 500, Usage: "list `N` objects between checkpoints"},
			fileFlag("snapshot", "migrate the etcd snapshot `FILE`, and no cluster"), fileFlag("out", "write the migrated snapshot to the new `FILE`"),
			&cli.StringFlag{Name: "to", Usage: "in a snapshot, make `VERSION` the storage version first"},
			rulesFlag(), answerFlag(),
		}, webhookFlags("in a snapshot, convert through the operator's own webhook at `URL`"), clusterFlags(cluster.DefaultPatience), reportFlags()),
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
	return interruptible(c, "the same command resumes from the checkpoint", func(ctx context.Context) (*finding.Report, string, error) {
		progress := report.NewProgress(c.App.ErrWriter, isTerminal(c.App.ErrWriter), client.Log)
		defer progress.Clear()
		options.Progress = progress.Update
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
	index, count, _ := strings.Cut(c.String("shard"), "/")
	var indexErr, countErr error
	o.Shard.Index, indexErr = strconv.Atoi(index)
	o.Shard.Count, countErr = strconv.Atoi(count)
	switch {
	case c.IsSet("for") && (c.Bool("all") || c.Args().Present()):
		return o, usage(c, "--for chooses the CRDs, so give no names and no --all")
	case !c.IsSet("for") && c.Bool("all") == c.Args().Present():
		return o, usage(c, "give either the names of CRDs, like widgets.example.org, or --all, or a target with --for")
	case indexErr != nil || countErr != nil || o.Shard.Index < 0 || o.Shard.Index >= o.Shard.Count:
		return o, usage(c, "--shard is %q; the three parts of a whole are 0/3, 1/3 and 2/3", c.String("shard"))
	case o.Workers < 1 || o.PageSize < 1 || c.Float64("qps") < 0:
		return o, usage(c, "--workers and --page-size must be at least 1, and --qps at least 0")
	case c.IsSet("backup") && o.Backup == "":
		return o, usage(c, "--backup is empty; give a folder")
	case c.IsSet("helm-release") && strings.Count(strings.Trim(c.String("helm-release"), "/"), "/") != 1:
		return o, usage(c, "--helm-release is %q, and must be like NAMESPACE/NAME", c.String("helm-release"))
	case c.IsSet("backup") && c.Bool("no-backup"):
		return o, usage(c, "give --backup or --no-backup, and not both")
	}
	var err error
	if o.Settle, err = settleOf(c); err != nil {
		return o, err
	}
	return o, rejectFlags(c, "needs --snapshot", "out", "to", "webhook", "ca-file", "server-name")
}

func settleFlag() cli.Flag {
	return &cli.DurationFlag{Name: "settle", Value: cluster.DefaultSettle, Usage: "store objects again no sooner than `DURATION` after their CRD's versions changed"}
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
		return fmt.Errorf("making a folder for the backup: %w; name one with --backup, or give --no-backup", err)
	}
	_, _ = fmt.Fprintf(c.App.ErrWriter, "Backing up to %s. To undo the migration, run: %s restore %[1]s\n", dir, c.App.HelpName)
	err = run(dir)
	if os.Remove(dir) == nil { // which succeeds only if it is empty
		_, _ = fmt.Fprintf(c.App.ErrWriter, "Nothing needed a backup, so %s was removed.\n", dir)
	}
	return err
}
