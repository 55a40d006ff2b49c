package upgrade

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// This file decides which version an object's values are meant for. With no webhook, the API server shows the same values in every
// version, and stores what it is sent through any of them. If a rule turns minutes into seconds, neither the object's apiVersion
// nor its stored version says whether interval: 300 is converted, and converting it twice is as wrong as never.

// ValueCheck finds the [Origin] of a CRD's objects on their way to one version. It is safe for concurrent use.
type ValueCheck struct {
	kind      *engine.Kind
	installed *crd.CRD
	to        string
	schema    *shape.Node // of to
	old       []string    // the versions that the converter takes to to
	// isExact counts every difference that the converter makes. A pack also tidies up, by removing what nothing reads.
	isExact bool
	// reached is the version to which an earlier step has taken the values of all versions but to, or "".
	reached string
}

// NewValueCheck returns a check for values that may be meant for some versions of an installed CRD. schema is that of the version
// to, and may be nil. hasOwnRules says that the converter is the user's.
func NewValueCheck(k *engine.Kind, installed *crd.CRD, from []string, to string, schema *crd.Version, hasOwnRules bool) *ValueCheck {
	old := slices.DeleteFunc(newestFirst(from), func(version string) bool { return !changesFields(k, version, to) })
	c := &ValueCheck{kind: k, installed: installed, to: to, old: old, isExact: hasOwnRules, schema: shape.Anything()}
	if len(old) > 0 {
		c.schema = shapeOf(schema)
	}
	return c
}

// changesFields reports whether a kind has a converter between two versions that may change more than apiVersion and the status.
func changesFields(k *engine.Kind, from, to string) bool {
	return from != to && !k.Relabels() && k.Converts(from, to) && len(k.Dependencies(from, to)) > 0
}

// shapeOf accepts anything if a version is nil or its schema does not compile. Validating an object reports the latter.
func shapeOf(version *crd.Version) *shape.Node {
	if version == nil {
		return shape.Anything()
	}
	node, err := version.Shape()
	if err != nil {
		return shape.Anything()
	}
	return node
}

// Origin is the version that an object's values are meant for.
type Origin struct {
	// Version is "" if the evidence is missing or contradicts itself.
	Version string
	// Manifest is the object to convert, in Version.
	Manifest *jsontree.Value
	// Fields are those that the conversion from Version changes, or else those that are in doubt. The status is not among them.
	Fields []jsontree.Path

	suspect string // the old version that Fields may be meant for, if they are in doubt
	// hasOldFields says that an object in doubt must be converted whatever its values are, so it cannot keep them.
	hasOldFields bool
}

// reading is the result of taking an object's values to be meant for one version.
type reading struct {
	manifest *jsontree.Value
	spec     *jsontree.Value // as [ValueCheck.specOf] gives it after the conversion; nil if that fails
	changes  []jsontree.Path
}

// Origin returns the origin of an object that has the field sets of its managedFields. hasOldFields says that a client has set
// something that only the object's own apiVersion can hold. If nothing depends on the answer, the answer is that version.
func (c *ValueCheck) Origin(stored *jsontree.Value, hasOldFields bool) Origin {
	obj := asManifest(stored)
	labelled := Origin{Version: kube.Version(obj), Manifest: obj}
	current := Origin{Version: c.to, Manifest: c.relabel(obj, c.to)}
	record := c.recordOf(stored)
	isConverted := record.version == c.to && record.isCurrent
	switch {
	case len(c.old) == 0:
		return labelled
	case record.isLater, isConverted && !hasOldFields:
		return current
	case record.isCurrent && c.isOld(record.version):
		return c.read(stored, record.version, hasOldFields).origin()
	case !hasOldFields && c.hasOnlyNewWriters(stored):
		return current
	}
	readings := map[string]reading{}
	for _, version := range c.old {
		readings[version] = c.read(stored, version, hasOldFields)
	}
	origin, hasEvidence := c.weigh(stored, readings, hasOldFields, record.version == c.to)
	own, isOld := readings[labelled.Version]
	switch {
	case !hasEvidence && isOld:
		return own.origin()
	case !hasEvidence:
		return labelled
	case !hasOldFields, c.isOld(origin.Version):
		return origin
	case !isOld:
		return labelled
	case own.spec == nil, record.version != c.to && c.isFinal(own.spec, obj):
		return own.origin() // it fails, or leaves alone whatever is converted already
	}
	return Origin{Fields: origin.Fields, suspect: labelled.Version, hasOldFields: true}
}

// weigh returns the origin that explains every changed field as all the witnesses of that field do. hasEvidence is false if there
// is nothing to weigh. wasConverted says that the object was converted once, and has been edited since.
func (c *ValueCheck) weigh(stored *jsontree.Value, readings map[string]reading, hasOldFields, wasConverted bool) (_ Origin, hasEvidence bool) {
	spec := c.specOf(stored)
	var doubt Origin
	witnesses := map[string][]string{} // by field
	candidates := sets.Set[string]{}
	isComplete := true
	for _, version := range c.old {
		for _, field := range readings[version].changes {
			_, isSeen := witnesses[field.String()]
			if isSeen || (hasOldFields && spec.At(field) == nil) { // the old fields account for what is added
				continue
			}
			versions := c.witnesses(stored, readings[version], field)
			if wasConverted { // the conversion may have left its own values to entries of the old version
				versions = append(versions, c.to)
			}
			if doubt.suspect == "" {
				doubt.suspect = version
			}
			doubt.Fields = append(doubt.Fields, field)
			witnesses[field.String()] = versions
			candidates.Insert(versions...)
			isComplete = isComplete && len(versions) > 0
		}
	}
	if len(doubt.Fields) == 0 || !isComplete {
		return doubt, len(doubt.Fields) > 0
	}
	result := func(version string) *jsontree.Value {
		if r, isOld := readings[version]; isOld {
			return r.spec
		}
		return spec
	}
	for _, candidate := range newestFirst(candidates.UnsortedList()) {
		isContradicted := slices.ContainsFunc(doubt.Fields, func(field jsontree.Path) bool {
			return slices.ContainsFunc(witnesses[field.String()], func(witness string) bool { return differAt(result(candidate), result(witness), field) })
		})
		switch r, isOld := readings[candidate]; {
		case isContradicted:
		case isOld:
			return r.origin(), true
		default:
			return Origin{Version: c.to, Manifest: c.relabel(asManifest(stored), c.to), Fields: doubt.Fields}, true
		}
	}
	return doubt, true
}

// differAt compares the results of two readings. One that has failed differs from all that have not.
func differAt(a, b *jsontree.Value, field jsontree.Path) bool {
	return (a == nil) != (b == nil) || !jsontree.Equal(a.At(field), b.At(field))
}

func (r reading) origin() Origin {
	return Origin{Version: kube.Version(r.manifest), Manifest: r.manifest, Fields: r.changes}
}

// read converts an object as if its values were meant for an old version.
func (c *ValueCheck) read(stored *jsontree.Value, version string, hasOldFields bool) reading {
	manifest := asManifest(stored)
	if !hasOldFields { // the write that adds a default of the new version also erases old fields
		manifest = c.withoutNewDefaults(stored, version)
	}
	r := reading{manifest: c.relabel(manifest, version)}
	spec := c.specOf(stored)
	if r.spec, r.changes = c.convert(r.manifest, spec); r.spec == nil && len(r.changes) > 0 {
		r.changes = append(r.changes, c.hiddenChanges(r.manifest, spec, r.changes)...)
	}
	return r
}

// hiddenChanges returns what a conversion would change if it did not fail on some fields. Those may have been written through the
// new version, and the others not. If that cannot be found out, it returns the whole spec.
func (c *ValueCheck) hiddenChanges(manifest, spec *jsontree.Value, failed []jsontree.Path) []jsontree.Path {
	for _, field := range failed {
		if manifest.At(field) != nil && len(field) > 0 && field.Last().IsKey() {
			manifest = manifest.Set(field, nil)
		}
	}
	converted, changes := c.convert(manifest, spec)
	if converted == nil {
		return []jsontree.Path{jsontree.Keys("spec")}
	}
	return slices.DeleteFunc(changes, func(field jsontree.Path) bool { return slices.ContainsFunc(failed, field.HasPrefix) })
}

// convert returns the converted spec of a manifest, and the fields in which it differs from spec. If the conversion fails, it
// returns nil and the fields that it fails on.
func (c *ValueCheck) convert(manifest, spec *jsontree.Value) (converted *jsontree.Value, changes []jsontree.Path) {
	out, notes, _ := c.kind.DraftManifest(manifest.With("status", nil), c.to, engine.RefuseLoss) // nil if it fails
	if out == nil {
		for _, f := range slices.DeleteFunc(notes, func(f kube.Finding) bool { return !isError(f) }) {
			changes = append(changes, f.Path)
		}
		return nil, changes
	}
	converted = c.specOf(out)
	if !c.isExact && len(loss.OfData(converted, spec)) == 0 {
		return spec, nil
	}
	for _, field := range jsontree.Differences(spec, converted) {
		isInsideAnother := len(changes) > 0 && field.HasPrefix(changes[len(changes)-1])
		wasEmpty := converted.At(field) == nil && len(loss.OfData(spec.At(field), nil)) == 0
		if !isInsideAnother && !wasEmpty {
			changes = append(changes, field)
		}
	}
	return converted, changes
}

// isFinal reports whether a converted spec is safe from a second conversion, because that would change nothing. obj gives the rest
// of the object.
func (c *ValueCheck) isFinal(spec, obj *jsontree.Value) bool {
	manifest := spec.With("kind", obj.Get("kind")).With("metadata", obj.Get("metadata"))
	return !slices.ContainsFunc(c.old, func(version string) bool {
		_, changes := c.convert(c.relabel(manifest, version), spec)
		return len(changes) > 0
	})
}

// specOf returns all but the status and the metadata of an object, as the API server would show it if it were stored in the new version.
func (c *ValueCheck) specOf(obj *jsontree.Value) *jsontree.Value {
	spec, _ := c.schema.PruneUnknown(kube.Body(obj))
	return c.schema.WithDefaults(spec).With("status", nil)
}

func (c *ValueCheck) relabel(obj *jsontree.Value, version string) *jsontree.Value {
	return obj.With("apiVersion", jsontree.NewString(c.kind.APIVersion(version)))
}

// valuesRecord is the content of [ownership.ValuesAnnotation], which is VERSION:DIGEST. A conversion writes it together with the
// values, and a user writes it to settle a doubt.
type valuesRecord struct {
	version   string
	isCurrent bool // the spec still has the digest
	isLater   bool // the values have been converted beyond the version that is checked
}

func (c *ValueCheck) recordOf(obj *jsontree.Value) valuesRecord {
	text := obj.At(ownership.ValuesPath()).Text()
	version, _, _ := strings.Cut(text, ":")
	if c.kind.Version(version) == nil {
		return valuesRecord{}
	}
	isLater := catalog.CompareVersions(version, c.to) > 0 && !c.isOld(version)
	return valuesRecord{version: version, isCurrent: text == c.record(obj, version), isLater: isLater}
}

// record returns the annotation which says that an object's present values are meant for a version.
func (c *ValueCheck) record(obj *jsontree.Value, version string) string {
	return fmt.Sprintf("%s:%.6x", version, sha256.Sum256(c.specOf(obj).AppendCanonical(nil)))
}

// Record returns the value of [ownership.ValuesAnnotation] for a converted object, or nil if it needs none.
func (c *ValueCheck) Record(stored, converted *jsontree.Value) *jsontree.Value {
	// A converted value may be left with no owner, and then be taken for a default.
	unowned := converted.With("metadata", asManifest(stored).Get("metadata").With("annotations", nil))
	changesAgain := slices.ContainsFunc(c.old, func(version string) bool { return len(c.read(unowned, version, false).changes) > 0 })
	if stored.At(ownership.ValuesPath()) == nil && !changesAgain && c.isFinal(c.specOf(converted), asManifest(stored)) {
		return nil
	}
	return jsontree.NewString(c.record(converted, c.to))
}

// HasOldFields reports whether an object has a field, other than a default or its status, that the new version lacks.
func (c *ValueCheck) HasOldFields(obj *jsontree.Value) bool {
	old := shapeOf(c.installed.Version(kube.Version(obj)))
	return slices.ContainsFunc(unknownFields(c.schema, obj.With("status", nil)), func(m shape.Misfit) bool { return !isDefault(old, m.Path, m.Value) })
}

// Unconverted returns an error for each field of an origin in an old version.
func (c *ValueCheck) Unconverted(o Origin) (findings []kube.Finding) {
	if !c.isOld(o.Version) {
		return nil
	}
	for _, field := range o.Fields {
		findings = append(findings, kube.NewFinding(finding.Error, finding.ChangedValue, field,
			fmt.Sprintf("the object was written for %s, and no webhook converts it, so %s must change to keep its meaning in %s", o.Version, nameOf(field), c.to), ""))
	}
	return findings
}

// Doubts returns an error for each field of an origin that has no version.
func (c *ValueCheck) Doubts(stored *jsontree.Value, o Origin) (findings []kube.Finding) {
	id := kube.Identify(stored)
	command := fmt.Sprintf("kubectl annotate --overwrite %s.%s.%s %s", c.installed.Spec.Names.Plural, c.installed.Storage(), c.installed.Spec.Group, id.Name)
	if id.Namespace != "" {
		command += " --namespace " + id.Namespace
	}
	annotate := func(version string) string {
		return command + " " + ownership.ValuesAnnotation + "=" + c.record(stored, version)
	}
	hint := fmt.Sprintf("compare the object with its manifest, and if only some values are converted, correct those and run again; "+
		"then run this command with %s as VERSION to have the object converted, or with %s to keep its values: %s", o.suspect, c.to, annotate("VERSION"))
	switch {
	case lacksFieldOf(c.installed.Version(c.installed.Storage()), stored):
		hint = "any write now erases the object's old fields, so apply its converted manifest in " + c.to + ", with all of its fields"
	case o.hasOldFields:
		hint = "the object has old fields, so all of it must be converted; if a value is converted already, change it back and run again; " +
			"then run this command: " + annotate(o.suspect)
	}
	for _, field := range o.Fields {
		findings = append(findings, kube.NewFinding(finding.Error, finding.ManualStep, field,
			fmt.Sprintf("the rules change %s between %s and %s, and the object does not show which of them its value is meant for", nameOf(field), o.suspect, c.to), hint))
	}
	return findings
}

func nameOf(field jsontree.Path) string {
	if len(field) == 0 {
		return "the object"
	}
	return field.String()
}
