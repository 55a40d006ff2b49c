package catalog

import (
	"strings"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// successorOf returns the CRD that a kind has become in another group, or nil. Unrelated projects
// share names such as Cluster and Gateway, so the groups must start alike, or the schemas must be alike.
func successorOf(k *engine.Kind, crds []*crd.CRD) *crd.CRD {
	project, _, _ := strings.Cut(k.Group, ".")
	for _, definition := range crds {
		if definition.Defines().Kind != k.Kind {
			continue
		}
		for _, old := range k.Versions {
			if old.Installed() && (strings.HasPrefix(definition.Spec.Group, project+".") || resembles(old.Schema, definition)) {
				return definition
			}
		}
	}
	return nil
}

// resembles reports whether some version of a CRD has at least three quarters of the fields in another version's spec.
func resembles(old *crd.Version, definition *crd.CRD) bool {
	fields := specFields(old)
	for _, v := range definition.Versions {
		shared := 0
		for name := range specFields(v) {
			if fields[name] != nil {
				shared++
			}
		}
		if shared > 0 && 4*shared >= 3*len(fields) {
			return true
		}
	}
	return false
}

func specFields(v *crd.Version) map[string]*shape.Node {
	root, _ := v.Shape() // a broken schema resembles nothing
	if spec := root.At(jsontree.Keys("spec")); spec != nil {
		return spec.Properties
	}
	return nil
}
