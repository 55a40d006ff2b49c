package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/cluster"
)

func restoreCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "restore",
		Usage:     "undo a migration, using its backup",
		ArgsUsage: "DIR",
		Description: `Examples:
  crdshift restore --dry-run backup/
  crdshift restore backup/widgets.example.org/team-a/`,
		Flags: slices.Concat([]cli.Flag{
			switchFlag("force", "overwrite changes that were made after the migration"),
			switchFlag("dry-run", "change nothing, and report what could not be restored"),
			settleFlag(), rulesFlag(),
		}, clusterFlags(cluster.DefaultPatience), reportFlags()),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return usage(c, "pass exactly one folder: the backup that migrate wrote")
			}
			settle, err := settleOf(c)
			if err != nil {
				return err
			}
			registry, err := withRules(c, registry)
			if err != nil {
				return err
			}
			client, err := connect(c)
			if err != nil {
				return err
			}
			return interruptible(c, "run the same command again to restore the rest", func(ctx context.Context) (*finding.Report, string, error) {
				r, err := client.Restore(ctx, registry, cluster.RestoreOptions{Dir: c.Args().First(), Force: c.Bool("force"), DryRun: c.Bool("dry-run"), Settle: settle})
				return r, restoreHeadline(r, c.Bool("dry-run")), err
			})
		},
	}
}

// restoreHeadline accounts for every object, so that one which needed no change does not look like a failure.
func restoreHeadline(r *finding.Report, dryRun bool) string {
	verb, needs, fails := "restored", "needed", "could not"
	if dryRun {
		verb, needs, fails = "dry run: would restore", "would need", "cannot"
	}
	headline := verb + " " + report.Count(r.Summary.Converted, "object")
	if r.Summary.Unchanged > 0 {
		headline += fmt.Sprintf(", %d %s no change", r.Summary.Unchanged, needs)
	}
	if failed := r.Summary.Objects - r.Summary.Converted - r.Summary.Unchanged; failed > 0 {
		headline += fmt.Sprintf(", %d %s be restored", failed, fails)
	}
	return headline
}
