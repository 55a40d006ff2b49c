package cmd

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion/finding"
)

// addNextCommand removes the codes of --ignore from an upgrade's summary, and adds the command to run next, if there is one.
func addNextCommand(c *cli.Context, r *finding.Report) {
	u := r.Summary.Upgrade
	if u == nil {
		return
	}
	isIgnored := func(code finding.Code) bool { return slices.Contains(c.StringSlice("ignore"), string(code)) }
	u.Obstacles = slices.DeleteFunc(u.Obstacles, func(o finding.Obstacle) bool { return isIgnored(o.Code) })
	if isIgnored(finding.NotChecked) {
		u.MissingRights = nil
	}
	if words := nextCommand(c, u); words != nil {
		r.Summary.Command = c.App.HelpName + " " + strings.Join(words, " ")
	}
}

func nextCommand(c *cli.Context, u *finding.Upgrade) []string {
	open := u.Obstacles
	if u.DryRun {
		open = slices.Concat(open, u.Cleared)
	}
	has := func(test func(finding.Obstacle) bool) bool { return slices.ContainsFunc(open, test) }
	isWrongCluster := has(func(o finding.Obstacle) bool { return o.Code == finding.NothingMatched })
	isBlocked := slices.ContainsFunc(u.Obstacles, func(o finding.Obstacle) bool { return o.Severity == finding.Error })
	// While something blocks, a command that clears only warnings is no progress.
	isAutomatic := has(func(o finding.Obstacle) bool { return o.Automatic > 0 && (o.Severity == finding.Error || !isBlocked) })
	isRepairable := has(func(o finding.Obstacle) bool {
		return o.Severity == finding.Error && slices.Contains([]finding.Code{finding.OldOwner, finding.OldOwnerReference, finding.OldHelmRelease}, o.Code)
	})
	switch {
	case isWrongCluster:
		return nil
	case u.Target == "" && isRepairable:
		return migrateWords(c, u, open, "--for", theCluster)
	case len(u.Next) > 0:
		words := statusWords(c)
		for _, target := range u.Next {
			words = append(words, "--for", shellescape.Quote(target))
		}
		return words
	case u.Target != "" && isAutomatic:
		return migrateWords(c, u, open, flagWords(c, "for")...)
	case isBlocked:
		return nil // the report ends with the manual step instead
	case len(u.Obstacles) > 0 && c.Command.Name == "status" && !c.Bool("all"):
		return slices.Concat(statusWords(c), flagWords(c, "for"), []string{"--all"})
	}
	return nil
}

func statusWords(c *cli.Context) []string {
	words := []string{"status"}
	if !c.IsSet("snapshot") {
		words = append(words, "--cluster")
	}
	return append(words, flagWords(c, "snapshot", "kubeconfig", "context", "rules", "answer", "ignore", "namespace", "selector")...)
}

// migrateWords returns the migrate command that fixes the obstacles, as far as it can.
func migrateWords(c *cli.Context, u *finding.Upgrade, obstacles []finding.Obstacle, target ...string) []string {
	var flags []string
	for _, o := range obstacles {
		flags = append(flags, o.Flags...)
	}
	if c.Command.Name == "migrate" && c.Bool("allow-loss") {
		flags = append(flags, "--allow-loss")
	}
	if u.Scope != (finding.Scope{}) {
		flags = append(flags, "--dry-run") // migrate works on all of the cluster, which this run has not seen
	}
	slices.Sort(flags)
	where := flagWords(c, "backup")
	switch {
	case c.IsSet("snapshot"):
		where = append(flagWords(c, "snapshot", "webhook", "ca-file", "server-name"), "--out", "migrated.db")
	case where == nil:
		where = []string{"--backup", "backup/"}
	}
	return slices.Concat([]string{"migrate"}, target, slices.Compact(flags), where, flagWords(c, "kubeconfig", "context", "rules", "answer", "ignore"))
}
