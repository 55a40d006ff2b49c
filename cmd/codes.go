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

// checkIgnoredCodes fails if --ignore names a code that no finding has, since a misspelt one would be accepted in silence.
func checkIgnoredCodes(ignored []string, registry *conversion.Registry) error {
	known := slices.Sorted(maps.Keys(report.Codes()))
	for _, code := range ignored {
		if slices.Contains(known, finding.Code(code)) || mayBeOwnCode(code, registry) {
			continue
		}
		nearest := slices.MinFunc(known, func(a, b finding.Code) int {
			return levenshtein.ComputeDistance(code, string(a)) - levenshtein.ComputeDistance(code, string(b))
		})
		return fmt.Errorf("--ignore: no finding has the code %q; the nearest is %s", code, nearest)
	}
	return nil
}

// mayBeOwnCode reports whether a kind's own checks may give a code. They do not declare
// their codes, but each starts with a word of the kind's name or group, as spark-quantity does.
func mayBeOwnCode(code string, registry *conversion.Registry) bool {
	const shortestWord = 3 // a shorter one, such as no or io, is in many names by chance
	word, _, _ := strings.Cut(code, "-")
	return len(word) >= shortestWord && slices.ContainsFunc((*catalog.Catalog)(registry).Kinds(), func(k *engine.Kind) bool {
		return len(k.Checks) > 0 && strings.Contains(strings.ToLower(k.String()), word)
	})
}
