package plan

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// A half-migrated object has the new apiVersion and still has fields of an old one, its leftovers.

// finishManifest converts the leftovers of a plain manifest. ok is false if a placeholder is among them, so that the object must stay as it is.
func (d *document) finishManifest(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) (_ *jsontree.Value, ok bool) {
	goal := d.Target[kind.GroupKind]
	leftovers := withoutUnfilled(obj, goal.Leftovers(obj))
	if len(leftovers) == 0 || d.keepsLeftovers {
		return obj, true
	}
	d.note(AboutLeftovers, at, obj, leftovers...)
	obj = d.inWrittenOrder(at, obj)
	finished, findings := goal.Finish(obj)
	hasPlaceholder := func(f kube.Finding) bool { return find.HasPlaceholder(obj.At(f.Path).String()) }
	if len(d.GapsOfManifest(obj)) > 0 && slices.ContainsFunc(leftovers, hasPlaceholder) {
		return obj, false
	}
	return d.recordObject(find.Site{Path: at}, obj, proposal{value: finished, findings: findings}), true
}

// reportLeftovers is for the objects of a template or a values file, which no API server sees as they are written. They are not converted.
func (d *document) reportLeftovers() {
	d.Root.Walk(func(at jsontree.Path, obj *jsontree.Value) bool {
		if obj.Get("apiVersion") == nil || obj.Get("kind") == nil {
			return true
		}
		kind := d.lookup(kube.Type(obj).GroupKind())
		if kind == nil || d.Target[kind.GroupKind] == nil {
			return obj.Get("items") != nil
		}
		goal := d.Target[kind.GroupKind]
		for _, f := range withoutUnfilled(obj, goal.Leftovers(obj)) {
			isFilledLater := f.Code == finding.InvalidValue && d.masked.In(obj.At(f.Path).String())
			if !isFilledLater && !d.isForSomeClusters(at.Child(f.Path...)) {
				f.Hint = d.byHand(reference.NewMove(kind, goal, goal.Version))
				d.note(AboutText, at, obj, f)
			}
		}
		return false
	})
}

// isForSomeClusters reports whether a template writes a field only for some releases or APIs, as it does a fallback.
func (d *document) isForSomeClusters(path jsontree.Path) bool {
	if d.masked == nil {
		return false
	}
	conditions := d.masked.ConditionsAt(d.masked.Offset(d.Offset + d.Locate(path)))
	if d.chart != nil {
		return d.chart.AsksCluster(d.file.Path, conditions)
	}
	return template.AsksCluster(conditions)
}
