package engine_test

import (
	"slices"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
)

func TestGroupStrandedCountsOnlySeveralObjects(t *testing.T) {
	one := finding.Finding{Code: finding.StrandedValue, Message: "spec.a is stranded"}
	for count, want := range map[int]string{1: "spec.a is stranded", 2: "in 2 objects, spec.a is stranded"} {
		if got := engine.GroupStranded(slices.Repeat([]finding.Finding{one}, count)); len(got) != 1 || got[0].Message != want {
			t.Errorf("%d: got %+v, want %q", count, got, want)
		}
	}
}
