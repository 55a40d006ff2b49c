package velero

import (
	"fmt"
	"path"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
)

// conversionState records what the conversion of a backup has found so far.
type conversionState struct {
	// changed says that something was converted, and current that some object is in the target's version.
	changed, current bool
	// leftBehind says that some object may be meant, but nothing here can convert it.
	leftBehind bool
	// blocked says that some object cannot be converted.
	blocked bool
}

// isPointless reports whether the new archive would be a plain copy, although it is not certain that nothing needed converting.
func (t conversionState) isPointless() bool { return !t.changed && (t.leftBehind || !t.current) }

// reportSkipped handles an object of a kind that the target does not cover. If the user may have expected it to be converted, it
// adds one finding for the resource.
func (c *converter) reportSkipped(report *finding.Report, e entry) {
	gvk := c.heads[e.in("")].gvk
	isPrerelease := strings.Contains(gvk.Version, "alpha") || strings.Contains(gvk.Version, "beta")
	if len(c.versions) == 0 && !hasRelease(c.catalog) {
		c.leftBehind = c.leftBehind || isPrerelease
	}
	for _, wanted := range c.versions {
		group, version := path.Split(wanted)
		isNamed := group == gvk.Group+"/"
		mayBeMeant := isNamed || (group == "" && isPrerelease)
		if c.warned[e.resource] || !mayBeMeant || catalog.CompareVersions(gvk.Version, version) >= 0 {
			continue
		}
		f := finding.Finding{
			Severity: finding.Warning, Code: finding.NoSchema, File: c.path,
			Message: fmt.Sprintf("the objects of %s are not converted: they are in %s, and no available CRD defines their kind in %s", e.resource, gvk.Version, version),
			Hint:    "select a release with --for, or pass the CRDs of both versions with --crd",
		}
		if isNamed && c.crds[e.resource] == nil { // nothing says that the kind lacks that version
			f.Severity = finding.Error
			c.blocked = true
		}
		report.Add(f)
		c.warned[e.resource] = true
		c.leftBehind = true
	}
}
