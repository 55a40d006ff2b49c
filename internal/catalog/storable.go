package catalog

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
)

// CheckStorable returns a warning if the installed CRD accepts a manifest in the goal's version and erases some of its fields,
// because it stores another version and has no webhook. It returns nil if the installed CRD is not known.
func (c *Catalog) CheckStorable(goal *Goal) *finding.Finding {
	installed := c.installedCRD(goal)
	if installed == nil || !installed.Serves(goal.Version) {
		return nil
	}
	field := installed.PrunedManifestField(goal.Version, installed.Storage())
	if field == nil {
		return nil
	}
	f := crd.Finding(installed.Name, finding.Warning, finding.DroppedField,
		fmt.Sprintf("%s of %s does not exist in the storage version %s, and no webhook converts it, so applying a converted %s erases it",
			field.Pattern(), goal.Version, installed.Storage(), goal.kind.Kind),
		fmt.Sprintf("do not apply the converted files until %s is the storage version; status --cluster prints the steps", goal.Version))
	installed.Place(&f, "spec.versions")
	return &f
}

// installedCRD returns the cluster's CRD for a goal's kind, or nil. A CRD that the user named stands for it only beside a
// release. Otherwise it may be one that is being developed, and that gets its webhook when it is deployed.
func (c *Catalog) installedCRD(goal *Goal) *crd.CRD {
	candidates := c.installed
	if candidates == nil && goal.release != nil {
		candidates = c.named
	}
	for _, definition := range slices.Backward(candidates) {
		if definition.Defines() == goal.kind.GroupKind {
			return definition
		}
	}
	return nil
}
