package cmd

import (
	"context"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/velero"
)

// onBackup opens the Velero backup that a command is given, lets setTarget read the target, and does the command's work.
func onBackup(ctx context.Context, c *cli.Context, builtIn *conversion.Registry, setTarget func(*loader, *cli.Context) error,
	work func(*velero.Archive, context.Context, *conversion.Registry) (*finding.Report, error),
) (*finding.Report, error) {
	if err := rejectFlags(c, "applies only to the objects in a cluster; pass --cluster and no paths", "namespace", "selector"); err != nil {
		return nil, err
	}
	l, err := newOfflineLoader(c)
	if err != nil {
		return nil, err
	}
	defer l.Webhooks.Session.Close()
	archive, err := openArchive(c, l)
	if err != nil {
		return nil, err
	}
	namedCRDs := len(l.Flags) > 0
	if err := setTarget(l, c); err != nil {
		return nil, err
	}
	if !namedCRDs && len(l.Inputs) > 0 {
		if err := l.limitWebhook(c, l.Inputs); err != nil {
			return nil, err
		}
	}
	r, err := l.runOffline(ctx, builtIn, func(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
		return work(archive, ctx, registry)
	})
	if err != nil {
		return nil, err
	}
	// That the backup's own CRD lacks the target's version is reported with the objects that it concerns.
	l.warnings = slices.DeleteFunc(l.warnings, func(f finding.Finding) bool {
		return f.Code == finding.UnknownVersion && f.File == c.Args().First()
	})
	l.addSourceFindings(r)
	return r, nil
}

func backupStatus(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, string, error) {
	r, err := onBackup(c.Context, c, builtIn, (*loader).setStatusTarget, (*velero.Archive).Status)
	if err != nil {
		return nil, "", err
	}
	r.Summary.Command = backupCommandFor(c, r.Summary.Versions)
	if c.IsSet("for") && r.Summary.Objects == 0 && len(r.Findings) == 0 {
		r.Add(finding.Finding{
			Severity: finding.Note, Code: finding.NothingMatched, Hint: "check that this is the right backup",
			Message: "the backup has no object of a kind that " + strings.Join(flagWords(c, "for"), " ") + " covers",
		})
	}
	return r, "found " + report.Count(len(r.Summary.Versions), "old version") + " in " + report.Count(r.Summary.Objects, "object"), nil
}

// backupCommandFor returns the command that converts the backup, or "" if it would fail: it converts every object or none.
func backupCommandFor(c *cli.Context, uses []finding.VersionUse) string {
	var targets []string
	for _, use := range uses {
		if use.Manual > 0 {
			return ""
		}
		if use.Flag != "" {
			targets = append(targets, use.Flag)
		}
	}
	if len(targets) == 0 {
		return ""
	}
	slices.Sort(targets)
	return strings.Join(slices.Concat([]string{c.App.HelpName, "convert"}, slices.Compact(targets),
		flagWords(c, "answer", "crd", "rules", "webhook", "ca-file", "server-name", "kubeconfig", "context"),
		[]string{"--out", "converted.tar.gz", "--", shellescape.Quote(c.Args().First())}), " ")
}

func checkBackup(c *cli.Context, builtIn *conversion.Registry) (*finding.Report, error) {
	setTarget := func(l *loader, c *cli.Context) error {
		if c.IsSet("for") {
			return l.setTarget(c, nil, c.StringSlice("for"))
		}
		if !wantsCluster(c) {
			return nil
		}
		client, err := connect(c)
		if err != nil {
			return err
		}
		return l.addCluster(client.CRDs(c.Context))
	}
	return onBackup(c.Context, c, builtIn, setTarget, (*velero.Archive).Check)
}

func convertArchive(c *cli.Context, builtIn *conversion.Registry) error {
	if err := rejectFlags(c, "applies only to manifests; use --out to write the converted backup", "write", "diff", "output"); err != nil {
		return err
	}
	loss := conversion.RefuseLoss
	switch {
	case c.String("out") == "":
		return usage(c, "pass --out with a path for the converted backup")
	case c.Bool("stash") && c.Bool("allow-loss"):
		return usage(c, "pass only one of --stash and --allow-loss")
	case c.Bool("stash"):
		loss = conversion.StashLoss
	case c.Bool("allow-loss"):
		loss = conversion.AllowLoss
	}
	return interruptible(c, nothingWritten, func(ctx context.Context) (*finding.Report, string, error) {
		r, err := onBackup(ctx, c, builtIn, (*loader).setBackupTarget, func(a *velero.Archive, ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
			a.Loss = loss
			return a.Convert(ctx, registry, "", c.String("out"))
		})
		if err != nil {
			return nil, "", err
		}
		return r, converted("converted", r), nil
	})
}

// setBackupTarget reads --to and --for.
func (l *loader) setBackupTarget(c *cli.Context) error {
	versions := c.StringSlice("to")
	if !c.IsSet("for") {
		l.Webhooks.Versions = versions
	}
	// A version without a group does not reach a CRD that merely lies among some files. But a backup's CRDs define its objects.
	hasBareVersion := slices.ContainsFunc(versions, func(version string) bool { return !strings.Contains(version, "/") })
	if hasBareVersion && l.Webhooks.Given == nil {
		for _, own := range l.Inputs {
			if !slices.ContainsFunc(l.Flags, func(named *crd.CRD) bool { return named.Name == own.Name }) {
				l.Flags = append(l.Flags, own)
			}
		}
	}
	return l.setTarget(c, versions, c.StringSlice("for"))
}
