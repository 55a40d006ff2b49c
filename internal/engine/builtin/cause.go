package builtin

import (
	"fmt"
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/diagnose"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// explain gives the likeliest cause of an unknown field, and the way out. What is certain comes before what is guessed.
func (c *checker) explain(path jsontree.Path, value *jsontree.Value) (finding.Cause, string) {
	if other := c.versionWith(path); other != "" {
		return finding.OtherVersion, fmt.Sprintf("this is a field of %s; if the file was written for that, set its apiVersion back and convert it", other)
	}
	root := c.shapes.of(c.root)
	if places := diagnose.Misplaced(root, path, value, 1); places != nil {
		return finding.Misplaced, "move it to " + diagnose.Either(places)
	}
	if name, ok := diagnose.Typo(root, path); ok {
		return finding.Typo, fmt.Sprintf("did you mean %q?", name)
	}
	if places := diagnose.Misplaced(root, path, value, 3); places != nil {
		return finding.Misplaced, "move it to " + diagnose.Either(places)
	}
	return "", fmt.Sprintf("%s has no such field in the Kubernetes release that crdshift was built with; remove it, unless your release has it", c.gvk.Kind)
}

// versionWith returns another apiVersion of the kind that has a field, or "".
func (c *checker) versionWith(path jsontree.Path) string {
	var versions []string
	for gvk, t := range scheme.Scheme.AllKnownTypes() {
		if gvk.Kind == c.gvk.Kind && gvk != c.gvk && c.shapes.of(t).Declares(path) {
			versions = append(versions, gvk.GroupVersion().String())
		}
	}
	if len(versions) == 0 {
		return ""
	}
	return slices.Max(versions)
}
