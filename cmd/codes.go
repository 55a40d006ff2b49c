package cmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/text/report"
)

// builtInChecks describes the checks that crdshift ships for the kinds of one API group.
type builtInChecks struct {
	// perKind is the most checks that one of those kinds has. A kind with more also has a check from a custom build.
	perKind int
	codes   []finding.Code
}

// builtInChecksByGroup repeats what package apis defines, because a custom build must not have to link that package.
// Tests keep the two in step.
func builtInChecksByGroup() map[string]builtInChecks {
	return map[string]builtInChecks{
		"sparkoperator.k8s.io": {2, []finding.Code{"spark-core-limit", "spark-feature-steps", "spark-memory-limit", "spark-pod-template", "spark-quantity"}},
		"flink.apache.org":     {1, []finding.Code{"flink-owner-incomplete", "flink-owner-malformed", "flink-owner-overwritten"}},
		"kudo.dev":             {1, []finding.Code{"kudo-default"}},
		"uniffle.apache.org":   {1, []finding.Code{"uniffle-reserved-env"}},
	}
}

// checkIgnoredCodes fails if --ignore has a code that no finding has, so that a typo does not go unnoticed.
func checkIgnoredCodes(ignored []string, registry *conversion.Registry) error {
	known := slices.Collect(maps.Keys(report.Codes()))
	for _, checks := range builtInChecksByGroup() {
		known = append(known, checks.codes...)
	}
	slices.Sort(known)
	for _, code := range ignored {
		if slices.Contains(known, finding.Code(code)) || mayBeCustomCode(code, registry) {
			continue
		}
		nearest := slices.MinFunc(known, func(a, b finding.Code) int {
			return levenshtein.ComputeDistance(code, string(a)) - levenshtein.ComputeDistance(code, string(b))
		})
		return fmt.Errorf("--ignore: no finding has the code %q; the nearest is %s", code, nearest)
	}
	return nil
}

// mayBeCustomCode reports whether a check from a custom build may report a code. Checks do not declare
// their codes, but each code must start with a word from the kind's name or group, as in widget-too-large.
func mayBeCustomCode(code string, registry *conversion.Registry) bool {
	const shortestWord = 3 // a shorter one, such as no or io, is in many names by chance
	word, _, _ := strings.Cut(code, "-")
	return len(word) >= shortestWord && slices.ContainsFunc((*catalog.Catalog)(registry).Kinds(), func(k *engine.Kind) bool {
		hasCustomCheck := len(k.Checks) > builtInChecksByGroup()[k.Group].perKind
		return hasCustomCheck && strings.Contains(strings.ToLower(k.String()), word)
	})
}
