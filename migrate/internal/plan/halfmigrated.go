package plan

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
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

// reportRenderedLeftovers is for the old fields of a chart's object that its text alone does not prove: those beside a chosen
// apiVersion, which may rightly go with an old one, and those that come from values or a named template. choice is nil for a
// plain apiVersion.
func (d *document) reportRenderedLeftovers(choice *template.Choice) {
	for _, m := range d.moves.OfKind(d.Root.Get("kind").Text()) {
		if !m.Possible() || (choice == nil && kube.Type(d.Root) != m.New()) {
			continue
		}
		obj := d.Root.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String()))
		var written []kube.Finding
		if choice != nil {
			written = slices.DeleteFunc(m.Goal.Leftovers(obj), func(f kube.Finding) bool { return !d.isLeftover(nil, obj, f) })
		}
		gap, mayBeSupplied := d.supplierOfOldFields(m)
		if len(written) == 0 && !mayBeSupplied {
			continue
		}
		rendered, isShown, err := d.renderedLeftovers(m)
		if !isShown && len(written) > 0 {
			d.warnUnrendered("the chart chooses this apiVersion and has fields of an old one", err)
			return
		}
		written = slices.DeleteFunc(written, func(f kube.Finding) bool {
			return !slices.ContainsFunc(rendered, isAtField(f)) && d.sharesValues(f.Path, choice)
		})
		for _, f := range written {
			f.Hint = d.byHand(m)
			d.note(AboutText, nil, obj, f)
		}
		inText := m.Goal.Leftovers(obj)
		if i := slices.IndexFunc(rendered, func(f kube.Finding) bool { return !slices.ContainsFunc(inText, isAtField(f)) }); i >= 0 && mayBeSupplied {
			note := d.place(AboutText, nil, obj, rendered[i])
			note.Offset, note.Hint = max(gap.Offset, d.Locate(gap.Path)), "this action writes it; convert the values or the named template that it comes from"
			d.Notes = append(d.Notes, note)
		}
		return
	}
}

func isAtField(f kube.Finding) func(kube.Finding) bool {
	return func(other kube.Finding) bool { return other.Path.HasPrefix(f.Path.WithItems(jsontree.Any())) }
}

// renderedLeftovers returns those that the document's template writes for the target. isShown is false if no render has the new version.
func (d *document) renderedLeftovers(m *reference.Move) (leftovers []kube.Finding, isShown bool, _ error) {
	objects, err := d.chart.Objects(d.ctx, d.file.Path)
	for _, object := range objects {
		if object.Type == m.New() {
			value, _ := manifest.Split(object.Text)[0].Value() // one that does not parse has none
			leftovers, isShown = append(leftovers, m.Goal.Leftovers(value)...), true
		}
	}
	return leftovers, isShown, err
}

// supplierOfOldFields returns a gap that may write a field which a move renames. It goes by names, to spare most charts a render.
func (d *document) supplierOfOldFields(m *reference.Move) (_ template.Gap, found bool) {
	for _, gap := range d.masked.Gaps(d.Document.Document) {
		for _, rule := range m.Dependencies() {
			if rule.Action == converter.Moves && gap.MaySupply(d.Root, rule.Field) && d.chart.MayWrite(d.file.Path, gap.Action, rule.Field.Last().Name) {
				return gap, true
			}
		}
	}
	return template.Gap{}, false
}

// sharesValues reports whether a value that chooses the apiVersion also decides if a field is written. One that turns the whole object on does not count.
func (d *document) sharesValues(field jsontree.Path, choice *template.Choice) bool {
	valuesAt := func(offset int) []string { return d.chart.ValuesIn(d.file.Path, d.masked.ConditionsAt(offset)) }
	ofObject := valuesAt(choice.Kinds[0].Offset)
	ofField := d.chart.ValuesIn(d.file.Path, d.masked.ConditionsAround(d.masked.Offset(d.Offset+d.Locate(field))))
	return slices.ContainsFunc(choice.APIVersions, func(apiVersion template.Word) bool {
		return slices.ContainsFunc(valuesAt(apiVersion.Offset), func(path string) bool { return slices.Contains(ofField, path) && !slices.Contains(ofObject, path) })
	})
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
