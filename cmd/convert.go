package cmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/migrate/files"
)

func convertCommand(registry *conversion.Registry) *cli.Command {
	output := choiceFlag("output", "print the objects in `SYNTAX` instead of their original format", "", "yaml", "json")
	output.Aliases = []string{"o"}
	return &cli.Command{
		Name:      "convert",
		Usage:     "convert manifests to another API version, keeping comments and formatting",
		ArgsUsage: "PATH... | -",
		Description: `Examples:
  crdshift convert --diff --for flux@2.7 .     show what would change
  crdshift convert -w --for flux@2.7 .         change the files
  crdshift convert -w --crd crd.yaml --to example.org/v1 manifests/
  crdshift convert -w --crd crds/ --webhook https://localhost:9443/convert --ca-file ca.crt .
  helm template . | crdshift convert --to v1beta2 -
  crdshift convert backup.tar.gz --out converted.tar.gz`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "to", Usage: "convert to `VERSION`, like v1 or example.org/v1", DefaultText: "the newest version of each kind that has its own converter"},
			forFlag(), answerFlag(), allFlag(),
			switchFlag("write", "edit the files in place", "w"),
			switchFlag("diff", "print a unified diff, and exit with 1 if any file would change"),
			output,
			switchFlag("stash", "save fields that the target version does not have in an annotation"),
			switchFlag("allow-loss", "drop fields that the target version does not have"),
			fileFlag("out", "write the converted Velero backup to `FILE`, which must not exist"),
			crdFlag(), rulesFlag(), referenceFlag(), switchFlag("cluster", "use the installed CRDs and their conversion webhooks"),
		}, webhookFlags("convert objects with the operator's webhook at `URL`"), repositoryFlags(), clusterFlags(readPatience), reportFlags()),
		Before: applyConfig,
		Action: func(c *cli.Context) error { return convert(c, registry) },
	}
}

func convert(c *cli.Context, registry *conversion.Registry) error {
	if isOffline(c) {
		return convertOffline(c, registry)
	}
	options, err := convertOptions(c)
	if err != nil {
		return err
	}
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	if err := l.addWebhooks(c); err != nil {
		return err
	}
	defer l.Webhooks.Session.Close()
	if !c.IsSet("for") {
		l.Webhooks.Versions = c.StringSlice("to")
	}
	set, err := openFiles(c, l)
	if err != nil {
		return err
	}
	l.warnings = nil // of CRDs among the inputs that cannot be used. If one is needed, its objects say so.
	if err := l.setTarget(c, c.StringSlice("to"), c.StringSlice("for")); err != nil {
		return err
	}
	if registry, err = l.load(registry); err != nil {
		return err
	}
	verb := "converted"
	if options.Output == files.Diff {
		verb = "would convert"
	}
	var r *finding.Report
	work := func(ctx context.Context) (_ *finding.Report, headline string, err error) {
		err = l.throughWebhooks(ctx, registry, "no file was changed", func(ctx context.Context) (err error) {
			r, err = set.Convert(ctx, registry, options)
			return err
		})
		r.Add(l.warnings...)
		switch hasTarget := c.IsSet("to") || c.IsSet("for"); {
		case err != nil:
		case !hasTarget:
			err = suggestPacks(l, r)
		case len(r.Summary.Changed) == 0:
			explainNoMatch(c, r)
		}
		return r, converted(verb, r), err
	}
	if options.Output == files.InPlace {
		return interruptible(c, "each file is either fully converted or unchanged; run the same command again to convert the rest", work)
	}
	err = reported(c, c.App.ErrWriter, func() (*finding.Report, string, error) { return work(c.Context) })
	if err == nil && options.Output == files.Diff && len(r.Summary.Changed) > 0 {
		return errFindings
	}
	return err
}

func convertOptions(c *cli.Context) (files.Options, error) {
	o := files.Options{Stdout: c.App.Writer}
	stash := c.Bool("stash")
	allow := c.Bool("allow-loss")
	switch {
	case stash && allow:
		return o, usage(c, "pass only one of --stash and --allow-loss")
	case stash:
		o.Loss = conversion.StashLoss
	case allow:
		o.Loss = conversion.AllowLoss
	}
	write := c.Bool("write")
	diff := c.Bool("diff")
	syntax := c.String("output")
	switch {
	case write && diff, syntax != "" && (write || diff):
		return o, usage(c, "pass only one of -w, --diff and -o")
	case write:
		o.Output = files.InPlace
	case diff:
		o.Output = files.Diff
	case syntax == "yaml":
		o.Output = files.PrintYAML
	case syntax == "json":
		o.Output = files.PrintJSON
	}
	return o, rejectFlags(c, "applies only to a Velero backup (.tar.gz); manifests are printed to standard output, or edited in place with -w", "out")
}
