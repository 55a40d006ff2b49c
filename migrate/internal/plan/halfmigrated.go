package plan

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/chart"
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
			if d.isLeftover(at, obj, f) {
				f.Hint = d.byHand(reference.NewMove(kind, goal, goal.Version))
				d.note(AboutText, at, obj, f)
			}
		}
		return false
	})
}

// reportRenderedLeftovers is for a chart's object whose apiVersion is chosen. Its old fields may rightly go with an old version,
// so only a render tells whether they are leftovers.
func (d *document) reportRenderedLeftovers() {
	moves := d.moves.OfKind(d.Root.Get("kind").Text())
	i := slices.IndexFunc(moves, func(m *reference.Move) bool { return m.Possible() && len(d.oldFields(m)) > 0 })
	if i < 0 {
		return
	}
	m := moves[i]
	objects, err := d.chart.Objects(d.ctx, d.file.Path)
	objects = slices.DeleteFunc(slices.Clone(objects), func(o chart.Object) bool { return o.Type.Kind != m.Kind.Kind })
	if len(objects) == 0 {
		d.warnUnrendered("the chart chooses this apiVersion and has fields of an old one", err)
		return
	}
	var rendered []kube.Finding
	for _, object := range objects {
		if value, _ := manifest.Split(object.Text)[0].Value(); object.Type == m.New() {
			rendered = append(rendered, m.Goal.Leftovers(value)...)
		}
	}
	for _, f := range d.oldFields(m) {
		isSameField := func(other kube.Finding) bool { return other.Path.HasPrefix(f.Path.WithItems(jsontree.Any())) }
		if slices.ContainsFunc(rendered, isSameField) {
			f.Hint = d.byHand(m)
			d.note(AboutText, nil, d.Root.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String())), f)
		}
	}
}

// oldFields returns the leftovers that a masked document would have in a move's new version, but for those of a fallback.
func (d *document) oldFields(m *reference.Move) []kube.Finding {
	obj := d.Root.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String()))
	return slices.DeleteFunc(m.Goal.Leftovers(obj), func(f kube.Finding) bool { return !d.isLeftover(nil, obj, f) })
}

// isLeftover reports whether a finding about a masked object at a path holds, whatever the template writes and for the target too.
func (d *document) isLeftover(at jsontree.Path, obj *jsontree.Value, f kube.Finding) bool {
	isFilledLater := f.Code == finding.InvalidValue && d.masked.In(obj.At(f.Path).String())
	return !isFilledLater && !d.isForSomeClusters(at.Child(f.Path...))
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
