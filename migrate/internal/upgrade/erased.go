package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// This file finds the old fields that a write erased before they were converted. With no webhook, that is any write through the
// new version, and any write at all once the new version is the storage version. The object then needs no conversion, so only
// managedFields and kubectl's last-applied annotation show that it has lost something.

// traceOrigin is what shows that an object had a field.
type traceOrigin int

const (
	fromAnnotation traceOrigin = iota
	fromManager
	fromScan
)

// trace is the evidence that an object once had a field of an old version.
type trace struct {
	origin traceOrigin
	path   jsontree.Path
	// manifest is in the old version, and has the field. Unless it is the last-applied manifest, the field's value is made up.
	manifest *jsontree.Value
	manager  string // that owns the field, for fromManager
	// isUnconfirmed says that managedFields no longer show whether a client removed the field.
	isUnconfirmed bool
}

// ErasedField is an old field that an object has neither in its old form nor in its converted form.
type ErasedField struct {
	kube.Finding
	source       string // what set the field, and may still have its value
	inAnnotation bool
}

// ErasedFields takes the same arguments as [FieldChecker.Object]. The object's managedFields must have their field sets.
// scanned are the old fields that an earlier scan saw in the object, if any.
func (j *FieldChecker) ErasedFields(obj *jsontree.Value, oldFields *OldFields, scanned ...jsontree.Path) (erased []ErasedField) {
	obj = oldFields.addTo(obj)
	for _, version := range j.erasable {
		old, err := j.installed.Version(version).Shape()
		if err != nil {
			continue // checking the object reports that
		}
		for _, t := range slices.Concat(j.annotationTraces(obj, version, old), j.managerTraces(obj, version, old), j.scanTraces(obj, version, old, scanned)) {
			isReported := slices.ContainsFunc(erased, func(e ErasedField) bool { return slices.Equal(e.Path, t.path) })
			if isReported {
				continue
			}
			if form, isLost := j.lostForm(obj, t); isLost {
				erased = append(erased, j.describeErased(obj, t, form))
			}
		}
	}
	return erased
}

// isErasable reports whether a field of an old version is pruned in the common version or in the storage version. The status does
// not count, because its controller writes it again.
func (j *FieldChecker) isErasable(old *shape.Node, field jsontree.Path) bool {
	if len(field) == 0 || field[0].Name == "status" || field[0].Name == "metadata" || old.At(field) == nil {
		return false
	}
	return j.storage.At(field) == nil || j.common.At(field) == nil
}

// annotationTraces returns the fields of the last-applied annotation that the object lacks, unless a client has removed them.
func (j *FieldChecker) annotationTraces(obj *jsontree.Value, version string, old *shape.Node) (traces []trace) {
	applied := ownership.LastApplied(obj)
	if j.route.Kind.VersionOf(applied) != version {
		return nil
	}
	var appliers []*jsontree.Value // their field sets
	for _, entry := range managedFieldsOf(obj) {
		// A server-side kubectl apply keeps the annotation up to date, but does not own it.
		isApplier := entry.Get("manager").Text() == "kubectl" || ownership.Lists(entry.Get("fieldsV1"), obj, ownership.LastAppliedPath())
		if isApplier && j.route.Kind.VersionOf(entry) == version {
			appliers = append(appliers, entry.Get("fieldsV1"))
		}
	}
	for _, l := range loss.OfData(kube.Body(applied), obj) {
		isGone := l.After == nil || isDefault(old, l.Path, l.After)
		if !isGone || !j.isErasable(old, l.Path) {
			continue
		}
		isOwned := slices.ContainsFunc(appliers, func(set *jsontree.Value) bool { return ownership.Lists(set, applied, l.Path) })
		if isOwned || len(appliers) == 0 {
			traces = append(traces, trace{origin: fromAnnotation, path: l.Path, manifest: applied, isUnconfirmed: !isOwned})
		}
	}
	return traces
}

// managerTraces returns the fields that a manager owns in an old version, and that the object lacks.
func (j *FieldChecker) managerTraces(obj *jsontree.Value, version string, old *shape.Node) (traces []trace) {
	entries := managedFieldsOf(obj)
	for _, entry := range entries {
		if j.route.Kind.VersionOf(entry) != version || hasRestated(entry, entries) {
			continue
		}
		for _, field := range ownership.Absent(entry.Get("fieldsV1"), obj) {
			if j.isErasable(old, field) {
				traces = append(traces, trace{origin: fromManager, path: field, manifest: j.withSample(obj, version, old, field), manager: entry.Get("manager").Text()})
			}
		}
	}
	return traces
}

// scanTraces returns the scanned fields that the object lacks, if it has no managedFields to show them. Kubernetes 1.34 clears
// managedFields if a write has a field that the version of some entry lacks, and a default of the new version is enough for that.
func (j *FieldChecker) scanTraces(obj *jsontree.Value, version string, old *shape.Node, scanned []jsontree.Path) (traces []trace) {
	if len(managedFieldsOf(obj)) > 0 {
		return nil
	}
	for _, field := range scanned {
		if obj.At(field) == nil && j.isErasable(old, field) {
			traces = append(traces, trace{origin: fromScan, path: field, manifest: j.withSample(obj, version, old, field), isUnconfirmed: true})
		}
	}
	return traces
}

// withSample returns the object as a manifest in an old version, with a made-up value in a field.
func (j *FieldChecker) withSample(obj *jsontree.Value, version string, old *shape.Node, field jsontree.Path) *jsontree.Value {
	manifest, _ := old.PruneUnknown(j.route.relabel(asManifest(obj), version).With("status", nil))
	return manifest.Set(field, sampleOf(old.At(field)))
}

// hasRestated reports whether an entry's manager has since sent what it wants in a newer version. If that leaves a field out, the
// manager has removed it, but the older entry still lists it.
func hasRestated(entry *jsontree.Value, entries []*jsontree.Value) bool {
	sameResource := slices.DeleteFunc(slices.Clone(entries), func(other *jsontree.Value) bool {
		return other.Get("subresource").Text() != entry.Get("subresource").Text()
	})
	return !isOneOffCommand(entry.Get("manager").Text()) && hasUpgraded(entry, sameResource)
}

// sampleOf returns a value to convert in place of one that is not known, to see where the converter puts it.
func sampleOf(node *shape.Node) *jsontree.Value {
	switch {
	case node == nil:
		return jsontree.NewString("1")
	case len(node.Enum) > 0:
		return node.Enum[0]
	}
	switch node.Type {
	case "integer", "number", "int-or-string":
		return jsontree.NewInt(1)
	case "boolean":
		return jsontree.NewBool(true)
	case "array":
		return jsontree.NewArray(sampleOf(node.Items))
	case "object":
		if len(node.Properties) == 0 {
			return jsontree.NewObject().With("a", sampleOf(node.Values))
		}
		sample := jsontree.NewObject()
		for _, name := range slices.Sorted(maps.Keys(node.Properties)) {
			sample = sample.With(name, sampleOf(node.Properties[name]))
		}
		return sample
	}
	return jsontree.NewString("1")
}

// lostForm reports whether the object has lost the value of a trace. form is where the converter would put the value, or nil if
// that is not known.
func (j *FieldChecker) lostForm(obj *jsontree.Value, t trace) (form jsontree.Path, isLost bool) {
	gains, isKnown := j.gainsOf(t)
	if !isKnown {
		return nil, !t.isUnconfirmed
	}
	hasValue := func(gain loss.Loss) bool { return j.hasGain(obj, gain, t) }
	if len(gains) == 0 || slices.ContainsFunc(gains, hasValue) {
		return nil, false
	}
	return gains[0].Path, true
}

// gainsOf returns what the converter makes of a trace's field: nothing, if a rule retires the field. It is not known if no rule
// converts the field.
func (j *FieldChecker) gainsOf(t trace) (gains []loss.Loss, isKnown bool) {
	r := j.route
	if !r.converts(r.Kind.VersionOf(t.manifest), r.Common) {
		return nil, false
	}
	with, notes, _ := r.Kind.DraftManifest(t.manifest, r.Common, engine.AllowLoss) // nil if it fails
	isDropped := slices.ContainsFunc(notes, func(f kube.Finding) bool { return f.Code == finding.DroppedField && t.path.HasPrefix(f.Path) })
	if with == nil || isDropped {
		return nil, false
	}
	bare := t.manifest.Set(t.path, nil)
	without, _, _ := r.Kind.DraftManifest(bare, r.Common, engine.AllowLoss)
	return loss.OfData(kube.Body(with), cmp.Or(without, bare)), true
}

// hasGain reports whether the object has a value in a place that the converted field fills. Someone may have chosen another value
// since, but a default may only have taken the erased value's place.
func (j *FieldChecker) hasGain(obj *jsontree.Value, gain loss.Loss, t trace) (has bool) {
	gain.Before.Walk(func(inner jsontree.Path, converted *jsontree.Value) bool {
		field := gain.Path.Child(inner...)
		live := obj.At(field)
		switch {
		case live == nil:
		case converted.Kind() == jsontree.Object:
			return true
		case t.origin == fromAnnotation && jsontree.Equal(live, converted):
			has = true
		case !isDefault(j.common, field, live) && !jsontree.Equal(live, gain.After.At(inner)):
			has = true
		}
		return false
	})
	return has
}

func isDefault(schema *shape.Node, field jsontree.Path, value *jsontree.Value) bool {
	node := schema.At(field)
	return node != nil && jsontree.Equal(node.Default, value)
}

func (j *FieldChecker) describeErased(obj *jsontree.Value, t trace, form jsontree.Path) ErasedField {
	version := j.route.Kind.VersionOf(t.manifest)
	applied := ownership.LastApplied(obj)
	e := ErasedField{inAnnotation: j.route.Kind.VersionOf(applied) == version && applied.At(t.path) != nil}
	release := obj.Get("metadata").Get("annotations").Get("meta.helm.sh/release-name").Text()
	switch {
	case t.origin == fromAnnotation:
		e.source = "kubectl's last-applied annotation"
	case t.origin == fromScan:
		e.source = "a client"
	case t.manager == "helm" && release != "":
		e.source = "the Helm release " + release
	case isOneOffCommand(t.manager):
		e.source = "a command of " + t.manager
	default:
		e.source = "the field manager " + t.manager
	}
	lacks := "no longer has it"
	if form != nil && !slices.Equal(form, t.path) {
		lacks = "has neither that value nor one in " + form.String()
	}
	reason := "no webhook converts the field, so a write has erased it"
	if t.isUnconfirmed {
		reason += ", unless a client removed it on purpose"
	}
	e.Finding = kube.NewFinding(finding.Warning, finding.DroppedField, t.path,
		fmt.Sprintf("%s set %s in %s, but the object %s; %s", e.source, t.path, version, lacks, reason),
		"once the objects are stored as "+j.route.Common+", apply the converted manifest or chart, or set the value from an earlier export; "+
			"if you do not need the field, remove it from the manifest")
	return e
}

// checkErasedOld adds a problem for each old field that an object has lost. No remedy brings it back.
func (s *scan) checkErasedOld(obj *jsontree.Value, checker *FieldChecker, oldFields *OldFields) {
	for _, e := range checker.ErasedFields(obj, oldFields) {
		s.addAbout(obj, Problem{
			Route: checker.route, cause: erasedOldField, Finding: e.About(obj), inAnnotation: e.inAnnotation,
			subject: fmt.Sprintf("%s %s, set by %s", kube.Identify(obj), e.Path, e.source),
		})
	}
}

// keepEvidence stops the migration from converting a last-applied annotation that has an erased field. Once managedFields have
// moved, only that annotation lets a later scan report the loss. The next kubectl apply replaces it.
func (p *Plan) keepEvidence() {
	p.keepsAnnotation = sets.Set[finding.Object]{}
	for _, problem := range p.Problems {
		if problem.inAnnotation {
			p.keepsAnnotation.Insert(anyVersion(problem.Object))
		}
	}
	p.Problems = slices.DeleteFunc(p.Problems, func(problem Problem) bool {
		return problem.cause == lastApplied && p.keepsAnnotation.Has(anyVersion(problem.Object))
	})
}

func managedFieldsOf(obj *jsontree.Value) []*jsontree.Value {
	return obj.Get("metadata").Get("managedFields").Items()
}
