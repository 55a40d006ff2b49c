package engine

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
)

// GroupStranded folds the findings about stranded values into one for each kind, version and field. That
// one stands where the first stood, names the first object, and says how many there are if it is not alone. Call it only once.
func GroupStranded(findings []finding.Finding) (grouped []finding.Finding) {
	type cause struct {
		kind     schema.GroupKind
		severity finding.Severity
		message  string
	}
	first, count := map[cause]int{}, map[int]int{}
	for _, f := range findings {
		if f.Code != finding.StrandedValue {
			grouped = append(grouped, f)
			continue
		}
		c := cause{schema.FromAPIVersionAndKind(f.Object.APIVersion, f.Object.Kind).GroupKind(), f.Severity, f.Message}
		if _, seen := first[c]; !seen {
			first[c] = len(grouped)
			grouped = append(grouped, f)
		}
		count[first[c]]++
	}
	for i, n := range count {
		if n > 1 {
			grouped[i].Message = fmt.Sprintf("in %d objects, %s", n, grouped[i].Message)
		}
	}
	return grouped
}

// CountStranded is [GroupStranded] for a report, whose summary it keeps true.
func CountStranded(report *finding.Report) {
	var before, after finding.Report
	before.Add(report.Findings...)
	after.Add(GroupStranded(report.Findings)...)
	report.Findings = after.Findings
	report.Summary.Errors -= before.Summary.Errors - after.Summary.Errors
	report.Summary.Warnings -= before.Summary.Warnings - after.Summary.Warnings
}
