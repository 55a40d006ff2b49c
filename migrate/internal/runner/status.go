package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// CheckManifests returns a task that gives the API server's verdict on each manifest, and says if
// its version is deprecated or, where the catalog was loaded with a target, is not served by that.
func CheckManifests(c *catalog.Catalog) Task {
	versionFindings := func(k *engine.Kind, version string) []kube.Finding {
		f := k.Deprecation(version)
		if goal := c.Goal(k.GroupKind); goal != nil {
			f = goal.VersionFinding(version)
		}
		if f == nil || f.Severity == finding.Note {
			return nil
		}
		return []kube.Finding{*f}
	}
	return Check(c, func(k *engine.Kind, obj *jsontree.Value) ([]kube.Finding, error) {
		findings := append(versionFindings(k, k.VersionOf(obj)), c.Goal(k.GroupKind).Unmet(obj)...)
		// If a pack's kind has a CRD that does not serve the version, that CRD is from another release than the target.
		v := k.Version(k.VersionOf(obj))
		hasOtherReleasesCRD := k.Schemaless && (v == nil || !v.Served)
		if kube.HasError(findings) || hasOtherReleasesCRD {
			return findings, nil
		}
		verdict, err := k.Check(obj)
		return append(findings, verdict...), err
	})
}

// Summarise fills in the summary's Versions from the version findings and manual steps of a report, the most severe first.
func Summarise(report *finding.Report, task Task) {
	uses := map[finding.Object]finding.VersionUse{}
	for _, f := range report.Findings {
		id := finding.Object{APIVersion: f.Object.APIVersion, Kind: f.Object.Kind}
		use, seen := uses[id]
		switch f.Code {
		case finding.RemovedVersion, finding.DeprecatedVersion, finding.OldVersion:
			if !seen {
				k := task.Catalog.Lookup(schema.FromAPIVersionAndKind(id.APIVersion, id.Kind).GroupKind())
				use = task.Target[k.GroupKind].Use(k.VersionName(id.APIVersion))
			}
			use.Severity = f.Severity
			use.Count++
			uses[id] = use
		}
	}
	for _, f := range report.Findings {
		id := finding.Object{APIVersion: f.Object.APIVersion, Kind: f.Object.Kind}
		if use, seen := uses[id]; seen && f.Code == finding.ManualStep {
			use.Manual++
			uses[id] = use
		}
	}
	severities := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	report.Summary.Versions = slices.SortedFunc(maps.Values(uses), func(a, b finding.VersionUse) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), strings.Compare(a.APIVersion, b.APIVersion), strings.Compare(a.Kind, b.Kind))
	})
}
