package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
)

// mostGroups is how many lines an obstacle's subjects get, so that the whole fits one screen.
const mostGroups = 3

// isSummedUp reports whether the list of obstacles stands in for a finding in text. A migration
// names each thing that it leaves, unless that is one of many for one reason. A dry run names everything.
func isSummedUp(f finding.Finding, u *finding.Upgrade, o Options) bool {
	switch {
	case u == nil || o.ListAll || u.DryRun:
		return false
	case o.Command != "status":
		return f.Code == finding.StoredVersionRemoved || f.Field == "metadata.managedFields"
	}
	return slices.ContainsFunc(u.Obstacles, func(obstacle finding.Obstacle) bool { return obstacle.Code == f.Code })
}

// writeUpgrade lists the obstacles, and ends with the verdict and the next command.
func writeUpgrade(w io.Writer, s finding.Summary, o Options) {
	u := s.Upgrade
	state := "cleared"
	if u.DryRun {
		state = "to clear"
	}
	for _, obstacle := range u.Cleared {
		writeLines(w, "%-8s %6d  %s", state, obstacle.Count, obstacle.Title)
	}
	for _, obstacle := range u.Obstacles {
		state = "warning"
		if obstacle.Code == finding.NotChecked {
			state = "unknown"
		} else if obstacle.Severity == finding.Error {
			state = "blocks"
		}
		writeLines(w, "%-8s %6d  %s%s", state, obstacle.Count, obstacle.Title, clearedBy(obstacle))
		writeGroups(w, obstacle)
	}
	if len(u.MissingRights) > 0 {
		writeLines(w, "To check the rest, ask an administrator to run this command, or for these RBAC rules:")
	}
	for _, right := range u.MissingRights {
		writeLines(w, "  %s", Printable(right.String()))
	}
	writeLines(w, "%s", summary(s, o.Headline+contextOf(u)))
	if len(u.Unseen) > 0 {
		writeLines(w, "Not seen: %s.", strings.Join(u.Unseen, "; "))
	}
	writeLines(w, "%s", Printable(verdict(s)))
	if s.Command != "" {
		writeLines(w, "Next: %s", Printable(s.Command))
	} else if step := manualStep(u); step != "" {
		writeHint(w, "", "Next, by hand", step)
	}
}

// writeHint puts a kubectl command that ends a hint on a line of its own, so that it can be copied.
func writeHint(w io.Writer, indent, label, hint string) {
	text, arguments, endsInCommand := strings.Cut(hint, ": kubectl ")
	if !endsInCommand {
		writeLines(w, "%s%s: %s", indent, label, Printable(hint))
		return
	}
	writeLines(w, "%s%s: %s:", indent, label, Printable(text))
	writeLines(w, "%s  kubectl %s", indent, Printable(arguments))
}

// manualStep returns the hint of the blocker to fix first, or "". storedVersions and managedFields wait for the other blockers.
func manualStep(u *finding.Upgrade) (step string) {
	for _, o := range u.Obstacles {
		switch {
		case o.Severity != finding.Error || o.Hint == "":
		case o.Code == finding.StoredVersionRemoved || o.Code == finding.OldOwner:
			step = o.Hint
		default:
			return o.Hint
		}
	}
	return step
}

func clearedBy(o finding.Obstacle) string {
	command := strings.Join(append([]string{"migrate"}, o.Flags...), " ")
	switch o.Automatic {
	case 0:
		return ""
	case o.Count:
		return " (" + command + " clears this)"
	}
	return fmt.Sprintf(" (%s clears %d)", command, o.Automatic)
}

func writeGroups(w io.Writer, o finding.Obstacle) {
	const indent = "                   "
	for i, group := range o.Groups {
		line := Printable(group.Subject)
		if group.Count > 1 {
			line += fmt.Sprintf(" (%d)", group.Count)
		}
		if group.LastWrite != "" {
			line += ", last at " + Printable(group.LastWrite)
		}
		if more := len(o.Groups) - mostGroups; i == mostGroups-1 && more > 0 {
			writeLines(w, "%s%s; and %d more", indent, line, more)
			break
		}
		writeLines(w, "%s%s", indent, line)
	}
	if o.Hint != "" {
		writeHint(w, indent, "hint", o.Hint)
	}
}

func verdict(s finding.Summary) string {
	u := s.Upgrade
	var blocking, automatic, unknown int
	for _, o := range u.Obstacles {
		if o.Code == finding.NotChecked {
			unknown += o.Count
		} else if o.Severity == finding.Error {
			blocking += o.Count
			automatic += o.Automatic
		}
	}
	where := scopeOf(u)
	if i := slices.IndexFunc(u.Obstacles, func(o finding.Obstacle) bool { return o.Code == finding.NothingMatched }); i >= 0 {
		return "Verdict: " + u.Obstacles[i].Groups[0].Subject + " is not installed" + contextOf(u) + "."
	}
	clears := ""
	if automatic > 0 {
		clears = fmt.Sprintf(" migrate can clear %d of %d.", automatic, blocking)
	}
	isUpgrade := u.Target != "" && u.Target != finding.InstalledVersions
	upgrade := "the upgrade to " + u.Target
	switch {
	case blocking > 0 && isUpgrade:
		return "Verdict: " + upgrade + " is blocked" + where + "." + clears
	case blocking > 0:
		return "Verdict: some things" + where + " are broken already." + clears
	case unknown > 0 && isUpgrade:
		return "Verdict: not known" + where + ". Nothing that could be read blocks " + upgrade + ", but some things could not be read."
	case unknown > 0:
		return "Verdict: not known" + where + ". Nothing that could be read is broken, but some things could not be read."
	case s.Errors > 0:
		return "Verdict: not known" + where + ". See the errors above."
	case u.Target == "" && len(u.Obstacles) == 0:
		return "Verdict: no deprecated version is in use" + where + "."
	}
	rehearsed := u.DryRun && len(u.Cleared) > 0
	text := "nothing is broken"
	switch {
	case rehearsed && isUpgrade:
		text = "after a real run, nothing would block " + upgrade
	case rehearsed:
		text = "after a real run, nothing would be broken"
	case isUpgrade:
		text = "nothing blocks " + upgrade
	}
	if len(u.Obstacles) > 0 {
		return "Verdict: " + text + where + ", but read the warnings first."
	}
	return "Verdict: " + text + where + "."
}

// contextOf names the cluster, with a space first. It is "" for a snapshot.
func contextOf(u *finding.Upgrade) string {
	if u.Context == "" {
		return ""
	}
	return " in the context " + u.Context
}

// scopeOf says to which part of a cluster a verdict is limited, with a space first. It is "" for the whole.
func scopeOf(u *finding.Upgrade) (text string) {
	if u.Scope.Namespace != "" {
		text += " in the namespace " + u.Scope.Namespace
	}
	if u.Scope.Selector != "" {
		text += " among the objects with " + u.Scope.Selector
	}
	if u.Shard != "" {
		text += " in the shard " + u.Shard
	}
	return text
}
