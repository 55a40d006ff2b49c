package upgrade

import (
	"cmp"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// FieldChecker predicts what happens to the fields of one CRD's objects during an upgrade. It is safe for concurrent use.
//
// An object is checked against up to three schemas: the installed schema of the version that the migration stores it in, the
// target's schema of that version, and the schema of the version that the target stores next.
type FieldChecker struct {
	// Views are the old versions in which an object must also be read, newest first.
	Views []string

	route      *Route
	installed  *crd.CRD
	storage    *shape.Node // of the installed storage version; nil if there is nothing to check
	common     *shape.Node // of the route's common version; nil unless some version is erasable
	hidden     []string    // would be views, but are not served
	erasable   []string    // the old versions whose fields a write may have erased, and can be seen if it has not
	oldVersion string      // the newest version other than the route's that objects may be stored in, or ""
	storing    step
	later      []step
}

// step takes an object to one schema.
type step struct {
	to       string
	schema   *crd.Version // nil if only a pack knows the version
	severity finding.Severity
	values   *ValueCheck
}

// NewFieldChecker returns a checker for an installed CRD whose objects may be stored in the given versions.
func (r *Route) NewFieldChecker(installed *crd.CRD, stored []string) (*FieldChecker, error) {
	j := &FieldChecker{route: r, installed: cloneCRD(installed)}
	j.storing = step{to: r.Storage, schema: j.installed.Version(r.Storage), severity: finding.Warning}
	j.storing.values = j.newValueCheck(j.storing, j.writtenVersions())
	for _, version := range r.RemovedVersions() { // a client can write values through a version that has never been stored
		if installed.Serves(version) && j.storing.values.isOld(version) {
			stored = append(slices.Clip(stored), version)
		}
	}
	for _, version := range slices.Compact(newestFirst(stored)) {
		if r.isRemovedByTarget(version) {
			j.storing.severity = finding.Error
		}
		onlyRelabels := !installed.HasWebhook() && sameSchema(j.installed.Version(version), j.storing.schema) && !j.storing.values.isOld(version)
		if version == r.Storage || onlyRelabels {
			continue
		}
		if j.oldVersion == "" {
			j.oldVersion = version
		}
		pruned, err := j.installed.PrunedField(version, installed.Storage())
		switch {
		case err != nil:
			return nil, err
		case installed.Serves(version) && (pruned != nil || installed.HasWebhook()):
			j.Views = append(j.Views, version)
		case pruned != nil:
			j.hidden = append(j.hidden, version)
			continue
		}
		if !installed.HasWebhook() && j.installed.Version(version) != nil {
			j.erasable = append(j.erasable, version)
		}
	}
	j.later = j.laterSteps()
	for i, s := range j.later {
		j.later[i].values = j.newValueCheck(s, []string{r.Storage})
		j.later[i].values.reached = r.Storage
	}
	if j.hasNothingToCheck() {
		return j, nil
	}
	var err error
	if len(j.erasable) > 0 {
		if j.common, err = j.installed.Version(cmp.Or(r.Common, installed.Storage())).Shape(); err != nil {
			return nil, err
		}
	}
	j.storage, err = j.installed.Version(installed.Storage()).Shape()
	return j, err
}

func newestFirst(versions []string) []string {
	return slices.SortedFunc(slices.Values(versions), func(a, b string) int { return catalog.CompareVersions(b, a) })
}

// writtenVersions returns the versions whose values the migration must convert, because no webhook has. An older version that stays
// served is among them, since the sweep removes the evidence that it was used.
func (j *FieldChecker) writtenVersions() []string {
	r := j.route
	if j.installed.HasWebhook() {
		return nil
	}
	return slices.DeleteFunc(j.installed.VersionNames(), func(version string) bool {
		isLeft := r.isRemovedByTarget(version) || slices.Contains(j.installed.Status.StoredVersions, version)
		isOlder := catalog.CompareVersions(version, r.Storage) < 0
		return r.isNewer(version, r.Storage) || (!isLeft && !isOlder)
	})
}

func (j *FieldChecker) newValueCheck(s step, from []string) *ValueCheck {
	return NewValueCheck(j.route.Kind, j.installed, from, s.to, s.schema, j.route.hasOwnRules)
}

// cloneCRD returns a copy whose compiled schemas are freed with it. Schemas compiled on the catalog's CRDs would accumulate over
// hundreds of CRDs.
func cloneCRD(definition *crd.CRD) *crd.CRD {
	copied, _ := crd.Parse(definition.Tree().Append(nil)) // it has been parsed before
	return copied
}

// laterSteps returns the steps that the upgrade itself takes.
func (j *FieldChecker) laterSteps() (steps []step) {
	r := j.route
	target := r.goal.CRD()
	if target == nil {
		// A pack has no schemas, and does not say whether a release has a webhook, so this may do no harm.
		isAsked := !r.noTarget || r.severity(r.Storage) != ""
		if next := r.goal.Version; isAsked && !r.goal.Keeps(r.Storage) && r.converts(r.Storage, next) {
			steps = append(steps, step{to: next, schema: j.installed.Version(next), severity: finding.Warning})
		}
		return steps
	}
	target = cloneCRD(target)
	versions := []string{r.Storage}
	if !target.HasWebhook() && target.Storage() != r.Storage {
		versions = append(versions, target.Storage())
	}
	for _, version := range versions {
		hasRules := changesFields(r.Kind, r.Storage, version)
		if schema := target.Version(version); schema != nil && (hasRules || !sameSchema(schema, j.storing.schema)) {
			steps = append(steps, step{to: version, schema: schema, severity: finding.Error})
		}
	}
	return steps
}

func sameSchema(a, b *crd.Version) bool { return a != nil && b != nil && a.SameSchema(b) }

// Storage returns the version in which the migration stores objects.
func (j *FieldChecker) Storage() string { return j.route.Storage }

// hasNothingToCheck reports whether no object can have a finding.
func (j *FieldChecker) hasNothingToCheck() bool { return j.oldVersion == "" && len(j.later) == 0 }

// OldFields are the fields that an object has in an old version and that the storage version does not have. With the strategy None
// they stay in etcd, invisible in the storage version, until the next write.
type OldFields struct {
	// Version is the view that shows most of them.
	Version string
	most    int
	fields  []shape.Misfit
}

// addTo returns an object in the storage version with the old fields too. o may be nil.
func (o *OldFields) addTo(obj *jsontree.Value) *jsontree.Value {
	if o == nil {
		return obj
	}
	for _, field := range o.fields {
		obj = obj.Set(field.Path, field.Value)
	}
	return obj
}

// AddOldFields returns oldFields, which may be nil, plus the old fields of one more view. It keeps no reference to the view.
func (j *FieldChecker) AddOldFields(oldFields *OldFields, view *jsontree.Value) *OldFields {
	if j.storage == nil || kube.Version(view) == j.installed.Storage() {
		return oldFields
	}
	fields := unknownFields(j.storage, view)
	if len(fields) == 0 {
		return oldFields
	}
	if oldFields == nil {
		oldFields = &OldFields{}
	}
	if len(fields) > oldFields.most {
		oldFields.Version = intern(kube.Version(view))
		oldFields.most = len(fields)
	}
	for _, field := range fields {
		field.Path = internPath(field.Path)
		field.Value, _ = jsontree.Parse(field.Value.Append(nil))
		oldFields.fields = append(oldFields.fields, field)
	}
	return oldFields
}

// unknownFields returns the fields that a schema would prune and that are not null.
func unknownFields(node *shape.Node, obj *jsontree.Value) []shape.Misfit {
	_, misfits := node.PruneUnknown(obj)
	return slices.DeleteFunc(misfits, func(m shape.Misfit) bool { return !m.Unknown || m.Value.Kind() == jsontree.Null })
}

// Verdict describes the first step of the upgrade that would lose or invalidate a field of an object, or change its meaning.
type Verdict struct {
	// Findings are errors if the upgrade is sure to take the step. A retired field is always a warning.
	Findings []kube.Finding
	// Rewritten is the object converted, and labelled with the installed storage version, if writing that would clear the findings.
	Rewritten *jsontree.Value
	// Convert is set with Rewritten. It converts a variant of the object in the same way, or returns nil.
	Convert func(*jsontree.Value) *jsontree.Value
	// Notes are the converter's findings for Rewritten.
	Notes []kube.Finding
	// AtMigration reports that the harmful step is the migration's own write, and not the upgrade that follows.
	AtMigration bool
	// From is set with Rewritten. It is the version that the object's values were meant for.
	From string

	state  verdictState
	record *jsontree.Value // for Rewritten's [ownership.ValuesAnnotation], or nil
}

// verdictState says what the converter can do about a verdict's findings.
type verdictState int

const (
	// unconvertible findings have no rule, or need a manual step.
	unconvertible verdictState = iota
	// convertible findings are cleared by converting the object, even if it cannot be written yet.
	convertible
	// inDoubt findings are about values that may be converted already.
	inDoubt
)

// Replacement returns Rewritten with the metadata of the stored object. If a second conversion would change the object again, an
// annotation records this one. It is part of the same write, so no interruption can separate the two.
func (v Verdict) Replacement(stored *jsontree.Value) *jsontree.Value {
	obj := v.Rewritten.With("metadata", stored.Get("metadata"))
	if v.record == nil {
		return obj
	}
	return obj.Set(ownership.ValuesPath(), v.record)
}

// IsHarmful reports whether there is more to the verdict than retired fields.
func (v Verdict) IsHarmful() bool {
	return slices.ContainsFunc(v.Findings, func(f kube.Finding) bool { return f.Code != finding.RetiredField })
}

// Object checks an object. With the strategy None the object must be in the installed storage version, and otherwise in the
// route's storage version.
func (j *FieldChecker) Object(obj *jsontree.Value, oldFields *OldFields) Verdict {
	from := j.oldVersion
	if oldFields != nil {
		from = oldFields.Version
	}
	obj = oldFields.addTo(obj)
	var verdict Verdict
	if from != "" && j.installed.HasWebhook() {
		verdict = j.checkConverted(obj)
	} else if from != "" {
		verdict = j.checkStep(j.storing, j.route.relabel(obj, from))
		verdict.AtMigration = verdict.IsHarmful()
	}
	if verdict.AtMigration {
		return verdict
	}
	if node, err := j.storing.schema.Shape(); err == nil && from != "" {
		obj, _ = node.PruneUnknown(obj)
	}
	for _, s := range j.later {
		later := j.checkStep(s, j.route.relabel(obj, j.route.Storage))
		if later.IsHarmful() {
			return later
		}
		verdict.Findings = append(verdict.Findings, later.Findings...)
	}
	return verdict
}
