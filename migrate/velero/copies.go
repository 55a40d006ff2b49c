package velero

import (
	"archive/tar"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// A backup may hold an object in several versions. With a conversion webhook each is a true
// form of it. With none, each is the stored object with another label, pruned by that version's
// schema: only the copy in the version that it was stored in is sure to be whole.

// convertedRecord is in the tar header of each object that crdshift has converted, and so that no API server has pruned. It must never change.
const convertedRecord = "CRDSHIFT.converted"

// asConverted returns a header with [convertedRecord].
func asConverted(header tar.Header) tar.Header {
	header.Format = tar.FormatPAX
	header.PAXRecords = map[string]string{convertedRecord: "1"}
	return header
}

func (a *Archive) hadWebhook(resource string) bool {
	return a.crds[resource] != nil && a.crds[resource].HasWebhook()
}

// preferredFolder returns the folder of an object's preferred version, or "" in a backup of format 1.0.
func (a *Archive) preferredFolder(e entry) string {
	for _, folder := range a.folders[e.in("")] {
		if strings.HasSuffix(folder, preferred) {
			return folder
		}
	}
	return ""
}

// countValues returns the number of values in each copy, where there is a choice between copies that may be pruned.
func (a *Archive) countValues(ctx context.Context, kinds map[string]*engine.Kind) (map[entry]int, error) {
	counts := map[entry]int{}
	for e, folders := range a.folders {
		if kinds[e.resource] != nil && !a.hadWebhook(e.resource) && len(folders) > 1 {
			for _, folder := range folders {
				counts[e.in(folder)] = 0
			}
		}
	}
	if len(counts) == 0 {
		return nil, nil
	}
	return counts, a.each(ctx, func(_ *tar.Header, e entry, data []byte) error {
		if _, wanted := counts[e]; wanted {
			obj, _ := jsontree.Parse(data) // a broken copy has no values
			kube.Body(obj).Walk(func(jsontree.Path, *jsontree.Value) bool {
				counts[e]++
				return true
			})
		}
		return nil
	})
}

// bestFolder returns the folder of the copy from which to make an object in the target version.
func (a *Archive) bestFolder(e entry, target string, values map[entry]int) string {
	best := a.preferredFolder(e)
	for _, folder := range a.folders[e.in("")] {
		switch more := values[e.in(folder)] - values[e.in(best)]; {
		case a.hadWebhook(e.resource):
			if folder == target { // the webhook's form is better than ours: it may have fields that the preferred one lacks
				return folder
			}
		case more > 0, more == 0 && a.isOnlyStoredVersion(e.in(folder)):
			best = folder
		}
	}
	return best
}

func (a *Archive) isOnlyStoredVersion(e entry) bool {
	definition := a.crds[e.resource]
	return definition != nil && definition.IsMigrated() && definition.Storage() == e.version()
}

// checkPruned reports an object that may have been stored with fields which no copy in the backup has.
func (f *file) checkPruned() []kube.Finding {
	a, e, obj := f.archive, f.entry, f.value
	definition := a.crds[e.resource]
	version := kube.Version(obj)
	if definition == nil || definition.Version(version) == nil || f.header.PAXRecords[convertedRecord] != "" {
		return nil
	}
	for _, stored := range append(slices.Clone(definition.Status.StoredVersions), definition.Storage()) {
		hasCopy := slices.ContainsFunc(a.folders[e.in("")], func(folder string) bool { return e.in(folder).version() == stored })
		if hasCopy || stored == version {
			continue
		}
		field, err := definition.PrunedField(stored, version)
		if err != nil || field == nil {
			continue // a broken schema is reported when the object is checked
		}
		// Its managedFields say whether it had such a field. Without them nothing does.
		if entries := obj.Get("metadata").Get("managedFields").Items(); len(entries) > 0 {
			node, _ := definition.Version(version).Shape()
			var owned []jsontree.Path
			for _, entry := range entries {
				owned = append(owned, ownership.Unknown(entry.Get("fieldsV1").With("f:status", nil), node)...) // Velero restores no status
			}
			if len(owned) == 0 {
				return nil
			}
			field = owned[0]
		}
		severity := finding.Error
		if a.Loss == conversion.AllowLoss {
			severity = finding.Warning
		}
		return []kube.Finding{kube.NewFinding(severity, finding.DroppedField, field,
			fmt.Sprintf("the object may be stored as %s, but the backup has it only as %s, which does not have %s; the CRD has no webhook, so that field was pruned", stored, version, field),
			"take the backup again with Velero's feature EnableAPIGroupVersions, which saves every version; or pass --allow-loss to convert")}
	}
	return nil
}
