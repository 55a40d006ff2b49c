package upgrade

import (
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// This file collects the evidence for an [Origin]. A witness is the version through which something says that a field was written.

// witnesses returns the versions of the managedFields entries that account for a field, and the version of kubectl's last-applied
// annotation if that has the same value. r is a reading that changes the field.
func (c *ValueCheck) witnesses(stored *jsontree.Value, r reading, field jsontree.Path) []string {
	if c.installed.HasWebhook() { // it has converted whatever was written
		return []string{c.reached}
	}
	value := r.manifest.At(field)
	old := shapeOf(c.installed.Version(kube.Version(r.manifest)))
	if isNewField := value != nil && old.At(field) == nil; isNewField {
		return []string{c.to}
	}
	var versions []string
	if value != nil {
		versions = c.writers(stored, field)
	}
	// A field that is absent or only a default has no owner. Whoever wrote the fields around it left it so.
	isUntracked := slices.ContainsFunc(ownership.Owners(stored, field), isPlaceholder) || (value == nil && hasPlaceholder(stored))
	for parent := field; len(versions) == 0 && len(parent) > 0 && !isUntracked; {
		parent = parent.Parent()
		versions = c.writers(stored, parent)
	}
	applied := ownership.LastApplied(stored)
	hasParent := len(field) == 0 || applied.At(field.Parent()) != nil
	if version := c.versionOf(applied); version != "" && hasParent && jsontree.Equal(applied.At(field), value) {
		versions = append(versions, version)
	}
	if len(versions) > 0 {
		return versions
	}
	return c.lastResort(stored, r, field)
}

// lastResort returns the witnesses of a field that no client accounts for. A client may write through any served version, so
// storedVersions are enough only where a mistake could not convert a value twice. Nor is an old field enough: Kubernetes 1.34
// clears managedFields when a client adds one to an object that was written through the new version.
func (c *ValueCheck) lastResort(stored *jsontree.Value, r reading, field jsontree.Path) (versions []string) {
	mayBeChosen := r.manifest.At(field) == nil && stored.At(field) != nil // it was taken for a default
	isHarmless := !mayBeChosen && (r.spec == nil || c.isFinal(r.spec, r.manifest))
	if c.installed.Serves(c.to) && !isHarmless {
		return nil
	}
	for _, version := range c.installed.Status.StoredVersions {
		versions = append(versions, c.witness(version))
	}
	return versions
}

// writers returns the witnesses among the entries that have a field or a part of it.
func (c *ValueCheck) writers(stored *jsontree.Value, field jsontree.Path) (versions []string) {
	for _, entry := range ownership.Owners(stored, field) {
		// These commands come to own the defaults of the version that they use, without anyone having chosen them.
		editsOnlyMetadata := slices.Contains([]string{"kubectl-label", "kubectl-annotate"}, entry.Get("manager").Text())
		isWriter := !editsOnlyMetadata && !isPlaceholder(entry) && entry.Get("subresource").Text() != "status"
		if version := c.versionOf(entry); version != "" && isWriter {
			versions = append(versions, version)
		}
	}
	return versions
}

// isPlaceholder reports whether an entry is the one that the first apply to an object without managedFields adds for all that was
// there. It has the version of that apply, whoever wrote the fields.
func isPlaceholder(entry *jsontree.Value) bool {
	return entry.Get("manager").Text() == "before-first-apply"
}

func hasPlaceholder(obj *jsontree.Value) bool {
	return slices.ContainsFunc(managedFieldsOf(obj), isPlaceholder)
}

// versionOf returns the witness of an entry or a manifest, or "" if the CRD no longer has its version.
func (c *ValueCheck) versionOf(named *jsontree.Value) string {
	version := c.kind.VersionOf(named)
	if c.installed.Version(version) == nil {
		return ""
	}
	return c.witness(version)
}

func (c *ValueCheck) witness(version string) string {
	if c.reached != "" && version != c.to {
		return c.reached
	}
	return version
}

func (c *ValueCheck) isOld(version string) bool { return slices.Contains(c.old, version) }

// hasOnlyNewWriters reports whether the object's fields have owners, and nothing names an old version. It saves converting the
// objects that were written in the new version.
func (c *ValueCheck) hasOnlyNewWriters(stored *jsontree.Value) bool {
	if c.installed.HasWebhook() || hasPlaceholder(stored) || c.isOld(c.versionOf(ownership.LastApplied(stored))) {
		return false
	}
	return len(c.writers(stored, jsontree.Keys("spec"))) > 0 && !slices.ContainsFunc(c.writers(stored, nil), c.isOld)
}

// withoutNewDefaults returns an object as a manifest, without the defaults that only the new version has, unless a client has set
// them through an old version. Any write through the new version adds those, and they would hide from a rule that the field was absent.
func (c *ValueCheck) withoutNewDefaults(stored *jsontree.Value, version string) *jsontree.Value {
	manifest := asManifest(stored)
	if c.installed.HasWebhook() || !c.schema.HasDefaults() {
		return manifest
	}
	old := shapeOf(c.installed.Version(version))
	applied := ownership.LastApplied(stored)
	if !c.isOld(c.versionOf(applied)) {
		applied = nil
	}
	manifest.With("metadata", nil).With("status", nil).Walk(func(field jsontree.Path, value *jsontree.Value) bool {
		if len(field) == 0 || !field.Last().IsKey() || !isDefault(c.schema, field, value) {
			return true
		}
		hasOldDefault := old.At(field) != nil && old.At(field).HasDefault
		isChosen := applied.At(field) != nil || slices.ContainsFunc(c.writers(stored, field), c.isOld)
		if !hasOldDefault && !isChosen {
			manifest = manifest.Set(field, nil)
		}
		return false
	})
	return manifest
}

// isStatusConverted reports whether converting the status of an object could convert a value twice. converted has the result.
func (c *ValueCheck) isStatusConverted(stored, converted *jsontree.Value) bool {
	if c.recordOf(stored).version == c.to {
		return true
	}
	isNew := func(entry *jsontree.Value) bool { return c.versionOf(entry) == c.to && !c.installed.HasWebhook() }
	return slices.ContainsFunc(jsontree.Differences(stored.Get("status"), converted.Get("status")), func(field jsontree.Path) bool {
		return slices.ContainsFunc(ownership.Owners(stored, jsontree.Keys("status").Child(field...)), isNew)
	})
}
