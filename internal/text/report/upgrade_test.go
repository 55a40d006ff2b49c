package report_test

import (
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
)

func TestAnUpgradesVerdict(t *testing.T) {
	obstacle := func(severity finding.Severity, code finding.Code) finding.Obstacle {
		return finding.Obstacle{Severity: severity, Code: code, Count: 1, Groups: []finding.ObstacleGroup{{Subject: "about " + string(code), Count: 1}}}
	}
	blocker, warning := obstacle(finding.Error, finding.OldOwner), obstacle(finding.Warning, finding.RetiredField)
	for _, c := range []struct {
		why, target string
		obstacles   []finding.Obstacle
		want        string
	}{
		{"clean", "flux 2.7", nil, "Verdict: nothing blocks the upgrade to flux 2.7.\n"},
		{"the context", "flux 2.7", nil, "examined in the context prod: "},
		{"a warning", "flux 2.7", []finding.Obstacle{warning}, "but read the warnings first"},
		{"a warning beside a blocker", "flux 2.7", []finding.Obstacle{blocker, warning}, "about retired-field"},
		{"a gap", "flux 2.7", []finding.Obstacle{obstacle(finding.Error, finding.NotChecked)}, "Verdict: not known."},
		{"the cluster as the target", finding.InstalledVersions, []finding.Obstacle{blocker}, "Verdict: some things are broken already.\n"},
		{"that, once it is repaired", finding.InstalledVersions, nil, "Verdict: nothing is broken.\n"},
		{"a dead webhook and no target", "", []finding.Obstacle{obstacle(finding.Error, finding.Unconvertible)}, "Verdict: some things are broken already.\n"},
	} {
		var text strings.Builder
		r := &finding.Report{Summary: finding.Summary{Upgrade: &finding.Upgrade{Target: c.target, Context: "prod", Obstacles: c.obstacles}}}
		if err := report.Write(&text, r, report.Options{Format: "text", Command: "status", Headline: "examined"}); err != nil || !strings.Contains(text.String(), c.want) {
			t.Errorf("%s: got %q, want %q in it; error %v", c.why, &text, c.want, err)
		}
	}
}
