package cmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/cluster"
)

// clusterStatus is status --cluster.
func clusterStatus(c *cli.Context, l *loader, builtIn *conversion.Registry) (*finding.Report, string, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, "", err
	}
	if err := rejectFlags(c, "applies only to files", "exclude"); err != nil {
		return nil, "", err
	}
	if err := checkIgnoredInUpgrade(c); err != nil {
		return nil, "", err
	}
	client, err := openCluster(c, l)
	if err != nil {
		return nil, "", err
	}
	if err := l.setStatusTarget(c); err != nil {
		return nil, "", err
	}
	registry, err := l.load(builtIn)
	if err != nil {
		return nil, "", err
	}
	l.forgetTargetFiles()
	r, err := client.Status(c.Context, registry, scope)
	l.addSourceFindings(r)
	addNextCommand(c, r)
	return r, "examined " + report.Count(r.Summary.Objects, "object"), err
}

// checkIgnoredInUpgrade fails if --ignore has a code that means that some kinds were not checked, because the verdict would then
// report those kinds as clean.
func checkIgnoredInUpgrade(c *cli.Context) error {
	for _, code := range []finding.Code{finding.NoCommonVersion, finding.UnknownVersion, finding.Unconvertible} {
		if slices.Contains(c.StringSlice("ignore"), string(code)) {
			return usage(c, "--ignore %s is not allowed, because kinds that could not be checked would be reported as clean; fix the finding, or pass only the other CRDs to --for", code)
		}
	}
	return nil
}

// addSourceFindings adds the loader's warnings to an upgrade's report. A part of the target that could not be read is an error,
// because it may contain a CRD.
func (l *loader) addSourceFindings(r *finding.Report) {
	r.Add(l.warnings...)
	for _, gap := range l.targetGaps {
		r.Add(finding.Finding{
			Severity: finding.Error, Code: finding.NotChecked, Message: "not checked: part of the target: " + gap,
			Hint: "pass the output of helm template --include-crds to --for, or accept the risk with --ignore not-checked",
		})
	}
}

// forgetTargetFiles frees the parsed text of the target's CRDs, which is several times their size. No finding about a cluster has a line in them.
func (l *loader) forgetTargetFiles() {
	for _, release := range l.Request.Releases {
		for _, definition := range release.CRDs {
			definition.File.Locate = nil
		}
	}
}

// openCluster connects to the cluster and adds its CRDs to the loader. If the user may not list CRDs, the scan continues without
// them and reports that.
func openCluster(c *cli.Context, l *loader) (*cluster.Client, error) {
	client, err := connect(c)
	if err != nil {
		return nil, err
	}
	installed, err := client.CRDs(c.Context)
	if apierrors.IsForbidden(err) {
		err = nil
	}
	return client, l.addCluster(installed, err)
}

// upgrade is migrate --for.
func upgrade(c *cli.Context, builtIn *conversion.Registry, options cluster.Options) error {
	if err := checkIgnoredInUpgrade(c); err != nil {
		return err
	}
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	client, err := openCluster(c, l)
	if err != nil {
		return err
	}
	if err := l.setTarget(c, nil, c.StringSlice("for")); err != nil {
		return err
	}
	registry, err := l.load(builtIn)
	if err != nil {
		return err
	}
	l.forgetTargetFiles()
	return interruptible(c, "run the same command again to continue", func(ctx context.Context) (*finding.Report, string, error) {
		options.Progress = migrationProgress(c, client.Log)
		r, err := client.Upgrade(ctx, registry, cluster.UpgradeOptions{Options: options, SetStorage: c.Bool("set-storage"), Rewrite: c.Bool("rewrite"), HelmRelease: c.String("helm-release")})
		l.addSourceFindings(r)
		addNextCommand(c, r)
		if r.Summary.Upgrade == nil {
			return r, migrationHeadline(c, r), err
		}
		return r, "examined " + report.Count(r.Summary.Objects, "object"), err
	})
}
