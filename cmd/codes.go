package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
)

// knownCodes lists the codes of the package finding. A test keeps it complete.
func knownCodes() []finding.Code {
	return []finding.Code{
		finding.BrokenLaw, finding.CRDChanged, finding.ChangedValue, finding.ConflictingCRD, finding.DefaultChanged,
		finding.DefinitionChanged, finding.DeprecatedVersion, finding.DroppedField, finding.DroppedOwner, finding.DuplicateField,
		finding.FieldAdded, finding.FieldMoved, finding.FieldRemoved, finding.FieldRetyped, finding.GoldenMismatch,
		finding.GuessedConversion, finding.HiddenField, finding.IgnoredDocument, finding.InvalidRule, finding.InvalidValue,
		finding.LaterEdit, finding.ListTypeChanged, finding.LowCoverage, finding.ManualStep, finding.MissingGolden,
		finding.NoCommonVersion, finding.NoSchema, finding.NotAManifest, finding.NotChecked, finding.NotRehearsed,
		finding.NothingMatched, finding.OldAdmissionRule, finding.OldHelmRelease, finding.OldOwner, finding.OldOwnerReference,
		finding.OldReference, finding.OldVersion, finding.OrphanedGolden, finding.Overflow, finding.PrunedField, finding.RefusedCRD, finding.RefusedObject,
		finding.RemainderOnly, finding.RemovedVersion, finding.RetiredField, finding.RevivedField, finding.ServedChanged,
		finding.StaleAcceptance, finding.StorageChanged, finding.StoredVersionRemoved, finding.StrandedValue, finding.Unconvertible,
		finding.UncoveredDifference, finding.UnexercisedField, finding.UnknownField, finding.UnknownKind, finding.UnknownVersion,
		finding.UnmetPrecondition, finding.Unreadable, finding.UnsafeEdit, finding.UntrueStoredVersions, finding.Unwritable,
		finding.ValidationLoosened, finding.ValidationTightened, finding.VersionAdded, finding.VersionRemoved,
	}
}

// checkIgnoredCodes fails if --ignore names a code that no finding has, since a misspelt one would be accepted in silence.
func checkIgnoredCodes(ignored []string, registry *conversion.Registry) error {
	for _, code := range ignored {
		if slices.Contains(knownCodes(), finding.Code(code)) || mayBeOwnCode(code, registry) {
			continue
		}
		nearest := slices.MinFunc(knownCodes(), func(a, b finding.Code) int {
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
		return len(k.Checks) > 0 && strings.Contains(strings.ToLower(k.GroupKind.String()), word)
	})
}
