package cmd

import (
	"context"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/cluster"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

// clusterStatus is status for a cluster, or for a snapshot of one.
func clusterStatus(c *cli.Context, l *loader, builtIn *conversion.Registry) (*finding.Report, string, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, "", err
	}
	if err := refuseFlags(c, "is for files", "exclude"); err != nil {
		return nil, "", err
	}
	if err := refuseBlindness(c); err != nil {
		return nil, "", err
	}
	var scan func(context.Context, *conversion.Registry, finding.Scope) (*finding.Report, error)
	if c.IsSet("snapshot") {
		s, err := openWholeSnapshot(c, l)
		if err != nil {
			return nil, "", err
		}
		defer s.Close()
		scan = s.Status
	} else {
		client, err := openCluster(c, l)
		if err != nil {
			return nil, "", err
		}
		scan = client.Status
	}
	registry, err := l.loadForStatus(c, builtIn)
	if err != nil {
		return nil, "", err
	}
	l.forgetTargetFiles()
	r, err := scan(c.Context, registry, scope)
	l.qualify(r)
	advise(c, r)
	return r, "examined " + report.Count(r.Summary.Objects, "object"), err
}

// refuseBlindness fails if --ignore names a finding that ends the checks of some kinds, since the verdict would then call those clean.
func refuseBlindness(c *cli.Context) error {
	for _, code := range []finding.Code{finding.NoCommonVersion, finding.UnknownVersion, finding.Unconvertible} {
		if slices.Contains(c.StringSlice("ignore"), string(code)) {
			return usage(c, "--ignore %s would pass off as clean what that keeps from being checked; see to the finding, or give --for only the other CRDs", code)
		}
	}
	return nil
}

// qualify adds to an upgrade's report what is in doubt about the sources. A CRD that the target may have unseen leaves the verdict unknown.
func (l *loader) qualify(r *finding.Report) {
	r.Add(l.warnings...)
	for _, gap := range l.targetGaps {
		r.Add(finding.Finding{
			Severity: finding.Error, Code: finding.NotChecked, Message: "not checked: a part of the target: " + gap,
			Hint: "give --for the output of helm template --include-crds; --ignore not-checked accepts the risk",
		})
	}
}

// forgetTargetFiles frees the parsed text of the target's CRDs, which is several times their size. No finding about a cluster has a line in them.
func (l *loader) forgetTargetFiles() {
	for _, release := range l.Aim.Releases {
		for _, definition := range release.CRDs {
			definition.File.Locate = nil
		}
	}
}

// openWholeSnapshot gives the loader all of its CRDs, as a cluster's.
func openWholeSnapshot(c *cli.Context, l *loader) (*snapshot.Snapshot, error) {
	if c.Args().Present() || wantsCluster(c) || slices.Contains(c.StringSlice("for"), theCluster) {
		return nil, usage(c, "--snapshot takes no paths and no cluster")
	}
	s, err := snapshot.Open(c.Context, c.String("snapshot"))
	if err != nil {
		return nil, err
	}
	if err := l.addCluster(s.CRDs()); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// openCluster gives its CRDs to the loader. If the user may not list them, the scan goes on without, and says so.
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
	if err := refuseBlindness(c); err != nil {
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
	if err := l.aim(c, nil, c.StringSlice("for")); err != nil {
		return err
	}
	registry, err := l.load(builtIn)
	if err != nil {
		return err
	}
	l.forgetTargetFiles()
	return interruptible(c, "the same command goes on from there", func(ctx context.Context) (*finding.Report, string, error) {
		progress := report.NewProgress(c.App.ErrWriter, isTerminal(c.App.ErrWriter), client.Log)
		defer progress.Clear()
		options.Progress = progress.Update
		r, err := client.Upgrade(ctx, registry, cluster.UpgradeOptions{Options: options, SetStorage: c.Bool("set-storage"), Rewrite: c.Bool("rewrite")})
		l.qualify(r)
		advise(c, r)
		if r.Summary.Upgrade == nil {
			return r, migrationHeadline(c, r), err
		}
		return r, "examined " + report.Count(r.Summary.Objects, "object"), err
	})
}

// advise takes what --ignore names out of an upgrade's summary, and adds the command to run next, if there is one.
func advise(c *cli.Context, r *finding.Report) {
	u := r.Summary.Upgrade
	if u == nil {
		return
	}
	u.Obstacles = slices.DeleteFunc(u.Obstacles, func(o finding.Obstacle) bool { return slices.Contains(c.StringSlice("ignore"), string(o.Code)) })
	var flags []string
	automatic := false
	blocked := false
	for _, o := range u.Obstacles {
		flags = append(flags, o.Flags...)
		automatic = automatic || o.Automatic > 0
		blocked = blocked || o.Severity == finding.Error && o.Code != finding.NotChecked
	}
	if u.DryRun {
		for _, o := range u.Cleared {
			flags = append(flags, o.Flags...)
			automatic = automatic || o.Automatic > 0
		}
	}
	if c.Command.Name == "migrate" && c.Bool("allow-loss") {
		flags = append(flags, "--allow-loss")
	}
	if u.Scope != (finding.Scope{}) || c.IsSet("snapshot") {
		flags = append(flags, "--dry-run") // migrate works on all of a live cluster, which this run has not seen
	}
	slices.Sort(flags)
	where := flagWords(c, "snapshot", "kubeconfig", "context", "rules", "answer", "ignore")
	if !c.IsSet("snapshot") {
		where = slices.Insert(where, 0, "--cluster")
	}
	migrate := func(target ...string) []string {
		backup := flagWords(c, "backup")
		if backup == nil {
			backup = []string{"--backup", "backup/"}
		}
		if c.IsSet("snapshot") {
			backup = flagWords(c, "snapshot", "webhook", "ca-file", "server-name")
		}
		return slices.Concat([]string{"migrate"}, target, slices.Compact(flags), backup, flagWords(c, "kubeconfig", "context", "rules", "answer", "ignore"))
	}
	var words []string
	switch {
	case u.Target == "" && blocked:
		words = migrate("--for", theCluster)
	case len(u.Next) > 0:
		words = slices.Concat([]string{"status"}, where, flagWords(c, "namespace", "selector"))
		for _, target := range u.Next {
			words = append(words, "--for", shellescape.Quote(target))
		}
	case automatic && u.Target != "":
		words = migrate(flagWords(c, "for")...)
	case len(u.Obstacles) > 0 && c.Command.Name == "status" && !c.Bool("all"):
		words = slices.Concat([]string{"status"}, where, flagWords(c, "namespace", "selector", "for"), []string{"--all"})
	default:
		return
	}
	r.Summary.Command = c.App.HelpName + " " + strings.Join(words, " ")
}
