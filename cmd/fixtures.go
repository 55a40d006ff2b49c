package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/fixtures"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/text/report"
)

// defaultFuzz is the default of --fuzz with --webhook or --compare, which need no golden files.
const defaultFuzz = 200

func fixturesCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "fixtures",
		Usage:     "test a converter against golden files and the conversion laws",
		ArgsUsage: "DIR",
		Description: `A case is a folder with an input.yaml. To also test the webhook's output, add an empty VERSION.webhook.yaml.
A crdshift-suite.yaml in DIR lists the known failures to accept. DIR is optional with --webhook or --compare.

Examples:
  crdshift fixtures --update fixtures/        write the golden files
  crdshift fixtures --fuzz 500 --min-coverage 100 --rules rules.yaml --crd crd.yaml fixtures/
  crdshift fixtures --crd crd.yaml --webhook https://localhost:9443/convert --ca-file ca.crt
  crdshift fixtures --compare --rules rules.yaml --crd crd.yaml --webhook https://localhost:9443/convert --ca-file ca.crt`,
		Flags: slices.Concat([]cli.Flag{
			switchFlag("update", "write the golden files, and remove orphaned ones"),
			switchFlag("scaffold", "add cases for the fields that no case sets, and write the golden files"),
			&cli.IntFlag{Name: "fuzz", Usage: "also check the laws on `N` generated objects of each version, and save the failures", DefaultText: "none, or 200 with --webhook or --compare"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "generate objects from the random `SEED`"},
			switchFlag("coverage", "list the fields that differ between versions and that no case sets, or that only the remainder annotation keeps"),
			&cli.Float64Flag{Name: "min-coverage", Usage: "fail unless the cases set at least `PERCENT` of the fields that differ between versions"},
			&cli.StringFlag{Name: "accept", Usage: "add each broken law to the folder's suite file, as a known failure with this `REASON`"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "ignore findings with the code `CODE`"},
			switchFlag("compare", "only check that two converters agree; choose two of --webhook, --rules, --for and the built-in converter"),
			pathsFlag("for", "with --compare, use the rules of `PACK`, such as kueue"),
			crdFlag(), rulesFlag(),
		}, webhookFlags("test the conversion webhook at `URL`"), reportFlags()),
		Action: func(c *cli.Context) error { return runFixtures(c, registry) },
	}
}

func runFixtures(c *cli.Context, builtIn *conversion.Registry) error {
	o, err := fixturesOptions(c)
	if err != nil {
		return err
	}
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	if c.Bool("compare") {
		if o.Compare, err = loadReference(c, l, builtIn); err != nil {
			return err
		}
	}
	if err := l.addWebhooks(c); err != nil {
		return err
	}
	defer l.Webhooks.Session.Close()
	registry, err := l.loadUnchecked(builtIn)
	if err != nil {
		return err
	}
	if _, err := (*catalog.Catalog)(registry).RequireRules(); err != nil { // the run gives the warnings, for the kinds that it converts
		return err
	}
	for _, k := range (*catalog.Catalog)(registry).Kinds() { // the groups that the flags brought are the user's own
		before := cmp.Or((*catalog.Catalog)(builtIn).Lookup(k.GroupKind), engine.NewKind(k.GroupKind))
		isUsers := k.HasSchema() != before.HasSchema() || !slices.EqualFunc(k.Declared(), before.Declared(), slices.Equal)
		if len(k.Convertible) > 0 && isUsers {
			o.Groups = append(o.Groups, k.Group)
		}
	}
	return reported(c, c.App.Writer, func() (r *finding.Report, _ string, _ error) {
		err := l.throughWebhooks(c.Context, registry, "the run is incomplete", func(ctx context.Context) (err error) {
			r, err = fixtures.Run(ctx, registry, c.Args().First(), o)
			return err
		})
		if r == nil {
			return nil, "", err
		}
		r.Add(l.warnings...)
		return r, "ran " + report.Count(r.Summary.Objects, "case"), err
	})
}

func fixturesOptions(c *cli.Context) (fixtures.Options, error) {
	o := fixtures.Options{
		Update: c.Bool("update"), Scaffold: c.Bool("scaffold"), Fuzz: c.Int("fuzz"), Seed: c.Uint64("seed"),
		ListCoverage: c.Bool("coverage"), MinCoverage: c.Float64("min-coverage"), Accept: strings.TrimSpace(c.String("accept")),
	}
	needsNoFolder := c.IsSet("webhook") || c.Bool("compare")
	if needsNoFolder && !c.IsSet("fuzz") {
		o.Fuzz = defaultFuzz
	}
	goldenFlags := []string{"update", "scaffold", "coverage", "min-coverage"}
	hasFolder := c.NArg() == 1 && c.Args().First() != ""
	onlyFuzzes := c.NArg() == 0 && needsNoFolder && o.Fuzz != 0
	hasThreeConverters := c.IsSet("webhook") && c.IsSet("rules") && c.IsSet("for")
	switch inRange := o.MinCoverage >= 0 && o.MinCoverage <= 100; {
	case !hasFolder && !onlyFuzzes:
		return o, usage(c, "pass exactly one folder")
	case o.Fuzz < 0 || o.Fuzz > 1e7:
		return o, usage(c, "--fuzz must be from 0 to 10000000")
	case c.IsSet("accept") && (o.Accept == "" || c.NArg() == 0):
		return o, usage(c, "--accept needs a reason, and a folder for the suite file")
	case !inRange:
		return o, usage(c, "--min-coverage must be a percentage from 0 to 100")
	case c.IsSet("webhook") && !c.IsSet("crd"):
		return o, usage(c, "--webhook needs the CRDs that it converts; pass them with --crd")
	case c.Bool("compare") && !c.IsSet("webhook") && !c.IsSet("rules"):
		return o, usage(c, "--compare needs --webhook or --rules")
	case c.Bool("compare") && hasThreeConverters:
		return o, usage(c, "--compare takes only two of --webhook, --rules and --for")
	case c.Bool("compare"):
		return o, rejectFlags(c, "applies only to golden files, which --compare does not use", goldenFlags...)
	case c.IsSet("for"):
		return o, usage(c, "--for needs --compare")
	case c.IsSet("webhook") && c.IsSet("rules"):
		return o, usage(c, "--webhook and --rules are two converters; pass only one, or add --compare")
	case c.NArg() == 0:
		return o, rejectFlags(c, "needs a folder", goldenFlags...)
	}
	return o, nil
}

// loadReference returns the converters to compare with, and leaves the loader with only the one under test: the webhook, or else the rules.
func loadReference(c *cli.Context, l *loader, builtIn *conversion.Registry) (_ *conversion.Registry, err error) {
	other := &loader{}
	other.Flags = l.Flags
	other.Packs = &catalog.Library{BuiltIn: l.Packs.BuiltIn}
	if c.IsSet("webhook") {
		other.Rules, l.Rules = l.Rules, nil
		other.Packs, l.Packs = l.Packs, other.Packs
	}
	if c.IsSet("for") {
		other.Request = &catalog.Request{}
		if other.Request.Releases, err = other.packReleases(c.StringSlice("for")...); err != nil {
			return nil, usage(c, "--for: %w", err)
		}
	}
	return other.load(builtIn)
}
