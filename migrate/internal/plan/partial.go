package plan

import (
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// convertsAsPatch reports whether an object's site is a patch, although no kustomize build applies it.
func (d *document) convertsAsPatch(site find.Site, obj *jsontree.Value) bool {
	isOutermost := len(site.Path) == 0 || (len(site.Path) == 2 && site.Path[0].Name == "items")
	switch {
	case !site.Move.Possible(), len(site.Move.Dependencies()) == 0:
		return false // it makes no difference
	case !isOutermost:
		return site.Use.IsPartial(obj, site.Gaps)
	case d.depth == 0 && find.GeneratesPatch(d.file):
		return true
	}
	return d.use.IsPartial(obj, site.Gaps)
}

// proposePatch converts the fields that a partial object has, if that depends neither on a gap nor on the object that it patches.
func (d *document) proposePatch(m *reference.Move, obj *jsontree.Value, gaps []template.Gap) proposal {
	for _, dependency := range m.Dependencies() {
		// A patch replaces a list, so only the defaults outside lists are left to the patched object.
		isObjectsDefault := dependency.Action == converter.Defaults && !slices.Contains(dependency.Field, jsontree.Any())
		if isObjectsDefault || dependency.Action == converter.Requires {
			continue
		}
		for _, gap := range gaps {
			if d.treatmentOf(m, obj, gap, dependency) != unaffected {
				return d.hiddenInPatch(m, gap, dependency)
			}
		}
	}
	out, findings := patch.Convert(obj, []patch.Base{{Kind: m.Kind, From: m.From, To: m.Goal.Version}}, d.Policy)
	if out != nil {
		out = out.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String()))
	}
	return proposal{value: out, findings: findings}
}

// hiddenInPatch is [document.hiddenBy] without the advice to convert the rendered text, which would add a whole object's defaults.
func (d *document) hiddenInPatch(m *reference.Move, gap template.Gap, dependency converter.Dependency) proposal {
	p := d.hiddenBy(m, gap, dependency)
	p.findings[0].Hint = "this is a patch, so change its apiVersion and the fields that it has by hand, and add no defaults"
	return p
}
