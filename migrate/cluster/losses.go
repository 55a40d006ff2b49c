package cluster

import (
	"fmt"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// losses reports each field of before that is missing or different after a round trip through a version. The findings never
// contain values.
func losses(before, after *jsontree.Value, through string) (findings []finding.Finding) {
	for _, l := range append(loss.OfData(before.With("metadata", nil), after), loss.OfKeys(before, after)...) {
		f := finding.Finding{
			Severity: finding.Error, Code: finding.DroppedField, Field: l.Path.String(),
			Message: fmt.Sprintf("storing the object as %s loses %s", through, l.Path),
			Hint:    "convert with a webhook that keeps the field, or add the field to " + through,
		}
		if !l.Dropped() {
			f.Code = finding.ChangedValue
			f.Message = fmt.Sprintf("storing the object as %s changes the value of %s", through, l.Path)
			f.Hint = "convert with a webhook that keeps the value"
		}
		findings = append(findings, f)
	}
	return findings
}
