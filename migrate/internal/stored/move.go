// Package stored does without a server what the API server and its webhook do to a stored
// object, for the sources that hold objects as etcd does: snapshots and backups.
package stored

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Options says how to move an object.
type Options struct {
	// Loss is for a kind with no converter, whose new version lacks a field, and for one whose own webhook loses it.
	Loss engine.LossPolicy
}

// Reaches reports whether an object can be moved from one version to the other: by the converter or, if the CRD has no webhook, by a new label.
func Reaches(k *engine.Kind, from, to string) bool {
	if hasConverter(k, from, to) {
		return true
	}
	needsNoConverter := from == to || !k.HasWebhook()
	return needsNoConverter && hasSchema(k, to)
}

// hasConverter reports whether the kind has a converter between two versions that does more than change apiVersion.
func hasConverter(k *engine.Kind, from, to string) bool { return !k.Relabels() && k.Converts(from, to) }

func hasSchema(k *engine.Kind, version string) bool {
	return k.Version(version) != nil && k.Version(version).Schema != nil
}

// Move returns an object in a version, for a migration that has no target. It uses the kind's converter if
// there is one, whatever the CRD's strategy is. The result has defaults, its managedFields are moved, and its
// hidden fields are in the remainder, as is any field that is allowed to be lost.
//
// It returns obj itself if nothing changes, and nil after an error finding. An error means that the CRD is missing.
func Move(k *engine.Kind, obj *jsontree.Value, to string, o Options) (*jsontree.Value, []kube.Finding, error) {
	if _, err := k.CRD(); err != nil {
		return nil, nil, err
	}
	m := newMove(k, obj, to, o.Loss)
	m.savesLosses = true
	m.checksLastApplied = true
	m.removedVersions = slices.DeleteFunc(slices.Concat(k.StoredVersions(), []string{m.from}), func(version string) bool { return catalog.CompareVersions(version, to) >= 0 })
	out := m.run(obj, m.chooseMethod())
	return out, m.findings, nil
}

// Sweep is [Move] for an object that an upgrade's plan has checked. It stores what the API server would: if the CRD has no
// webhook, the object is only relabelled and pruned, and the plan has already reported what that removes.
// It stores the object in the kind's storage version. removedVersions has the versions that the upgrade removes, and keptOwners
// the apiVersions whose managedFields entries stay as they are.
func Sweep(k *engine.Kind, obj *jsontree.Value, removedVersions, keptOwners []string, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	m := newMove(k, obj, k.Storage, policy)
	m.removedVersions = removedVersions
	m.keptOwners = keptOwners
	if k.HasWebhook() {
		out := m.run(obj, m.chooseMethod())
		return out, m.findings
	}
	out := m.run(obj, m.prune)
	return out, slices.DeleteFunc(m.findings, func(f kube.Finding) bool { return f.Code == finding.DroppedOwner })
}

// move takes one object from its version to another, which may be the same one.
type move struct {
	kind     *engine.Kind
	from, to string
	policy   engine.LossPolicy
	// removedVersions has the versions whose removal this prepares. A value that is stranded in one of them holds the object back.
	removedVersions []string
	// keptOwners has the apiVersions whose managedFields entries stay as they are.
	keptOwners []string
	// savesLosses keeps in the remainder the values that the policy allows to be lost.
	savesLosses bool
	// checksLastApplied warns about kubectl's annotation. With a target, the plan converts the annotation instead.
	checksLastApplied bool

	// source and target accept anything if the version has no schema.
	source, target *shape.Node
	findings       []kube.Finding
}

// method converts an object that has its defaults, and no managedFields.
type method func(*jsontree.Value) (*jsontree.Value, error)

func newMove(k *engine.Kind, obj *jsontree.Value, to string, policy engine.LossPolicy) *move {
	return &move{kind: k, from: k.VersionOf(obj), to: to, policy: policy}
}

// chooseMethod returns the method that is closest to the conversion that the API server would do.
func (m *move) chooseMethod() method {
	switch {
	case !Reaches(m.kind, m.from, m.to):
		return m.fail
	case m.from == m.to:
		return m.stay
	case !hasConverter(m.kind, m.from, m.to):
		return m.relabel
	case m.kind.Remote() != nil:
		return m.throughWebhook
	case m.kind.Schemaless:
		return m.byPack
	}
	return m.withRemainder
}

// run returns nil, and keeps only the errors among the findings, if the object must stay as it is.
func (m *move) run(obj *jsontree.Value, convert method) *jsontree.Value {
	out, err := m.apply(obj, convert)
	if err != nil {
		m.findings = append(m.findings, engine.Failure(err, "the object is left unchanged"))
	}
	if out != nil && err == nil && m.kind.HasWebhook() {
		m.reportStranded(out)
	}
	if kube.HasError(m.findings) {
		m.findings = slices.DeleteFunc(m.findings, func(f kube.Finding) bool { return !isError(f) })
		return nil
	}
	return out
}

// reportStranded leaves out the fields that another finding has already said are now in the remainder.
func (m *move) reportStranded(out *jsontree.Value) {
	for _, f := range m.kind.Stranded(out, m.to, m.removedVersions) {
		isReported := slices.ContainsFunc(m.findings, func(other kube.Finding) bool {
			return (other.Code == finding.HiddenField || other.Code == finding.DroppedField) && other.Path.HasPrefix(f.Path)
		})
		switch {
		case isReported:
		case isError(f):
			m.addLoss(f.Code, f.Path, f.Message, f.Hint+"; or pass --allow-loss")
		default:
			m.findings = append(m.findings, f)
		}
	}
}

func isError(f kube.Finding) bool { return f.Severity == finding.Error }

func (m *move) apply(obj *jsontree.Value, convert method) (*jsontree.Value, error) {
	if err := m.loadSchemas(); err != nil {
		return nil, err
	}
	input := obj.Set(managedFieldsPath(), nil)
	if m.from != m.to { // the server fills in a version's defaults when it reads an object, and again when it writes one
		input = m.source.WithDefaults(input)
	}
	out, err := convert(input)
	if out == nil || err != nil {
		return nil, err
	}
	if m.from != m.to {
		out = m.target.WithDefaults(out)
	}
	managed, err := m.moveOwners(obj.At(managedFieldsPath()), input, out)
	if out == input && managed == obj.At(managedFieldsPath()) {
		return obj, err
	}
	return out.Set(managedFieldsPath(), managed), err
}

func (m *move) loadSchemas() (err error) {
	if m.source, err = m.shapeOf(m.from); err != nil {
		return err
	}
	m.target, err = m.shapeOf(m.to)
	return err
}

func (m *move) shapeOf(version string) (*shape.Node, error) {
	if !hasSchema(m.kind, version) {
		return shape.Anything(), nil
	}
	return m.kind.Version(version).Shape()
}

func (m *move) add(severity finding.Severity, code finding.Code, path jsontree.Path, message, hint string) {
	m.findings = append(m.findings, kube.NewFinding(severity, code, path, message, hint))
}

// addLoss adds an error or, if the policy allows the loss, a warning.
func (m *move) addLoss(code finding.Code, path jsontree.Path, message, hint string) {
	if m.policy == engine.RefuseLoss {
		m.add(finding.Error, code, path, message, hint)
		return
	}
	m.add(finding.Warning, code, path, message, "")
}

// pruneHidden returns the object without the stored fields that its own schema lacks. It reports and returns those fields.
func (m *move) pruneHidden(obj *jsontree.Value) (*jsontree.Value, []shape.Misfit) {
	shown, hidden := m.source.PruneUnknown(obj)
	for _, field := range hidden {
		if field.Value.Kind() != jsontree.Null {
			m.add(finding.Warning, finding.HiddenField, field.Path,
				fmt.Sprintf("%s is stored, but is not in the schema of %s; the migration keeps it in crdshift's annotation", field.Path, m.from), "")
		}
	}
	return shown, hidden
}

// saveInRemainder returns an object with some values of its old version in the remainder.
func (m *move) saveInRemainder(out *jsontree.Value, held []shape.Misfit) (*jsontree.Value, error) {
	if len(held) == 0 {
		return out, nil
	}
	kept, out := remainder.Take(out)
	kept.Hold(m.from, held)
	return engine.PutRemainder(kept, out, m.from)
}

func (m *move) convert(obj *jsontree.Value, version string) (*jsontree.Value, error) {
	if m.kind.Remote() != nil {
		return m.reply(obj, version)
	}
	out, _, err := m.kind.Convert(obj, version, converter.Cached)
	return out, err
}

func (m *move) withLabel(obj *jsontree.Value) *jsontree.Value {
	if m.from == m.to {
		return obj
	}
	return obj.With("apiVersion", jsontree.NewString(m.kind.APIVersion(m.to)))
}

// The methods follow.

func (m *move) fail(*jsontree.Value) (*jsontree.Value, error) {
	return nil, fmt.Errorf("no converter is available for %s from %s to %s", m.kind.GroupKind, m.from, m.to)
}

// stay keeps the version, and stores each stranded value where the converter now puts it.
func (m *move) stay(obj *jsontree.Value) (*jsontree.Value, error) {
	out, err := m.saveInRemainder(m.pruneHidden(obj))
	if err != nil {
		return nil, err
	}
	return m.kind.Promote(out)
}

// withRemainder converts as crdshift's own webhook does.
func (m *move) withRemainder(obj *jsontree.Value) (*jsontree.Value, error) {
	m.pruneHidden(obj) // only to report them, since the engine holds them
	return m.convert(obj, m.to)
}

// prune changes only the apiVersion, and removes what the new version lacks.
func (m *move) prune(obj *jsontree.Value) (*jsontree.Value, error) {
	shown, hidden := m.pruneHidden(obj)
	out, _ := m.target.PruneUnknown(m.withLabel(shown))
	return m.saveInRemainder(out, hidden)
}

// relabel is [move.prune], but reports what it removes, and holds that in the remainder.
func (m *move) relabel(obj *jsontree.Value) (*jsontree.Value, error) {
	shown, held := m.pruneHidden(obj)
	shown = m.withLabel(shown)
	out, pruned := m.target.PruneUnknown(shown)
	_, mistyped := m.target.Fit(out)
	for _, field := range mistyped {
		m.add(finding.Warning, finding.InvalidValue, field.Path, fmt.Sprintf("%s has the wrong type for %s, and the CRD has no converter", field.Path, m.to),
			"pass --rules; otherwise server-side apply fails on this object")
	}
	for _, l := range loss.OfData(shown, out) {
		m.addLoss(finding.DroppedField, l.Path, fmt.Sprintf("%s does not exist in %s, and the CRD has no converter", l.Path, m.to),
			"pass --rules, or pass --allow-loss to keep the value only in an annotation")
	}
	return m.saveInRemainder(out, append(held, pruned...))
}

// byPack lets a pack's rules stand in for the operator's webhook. That webhook would never read a remainder, so none is saved.
func (m *move) byPack(obj *jsontree.Value) (*jsontree.Value, error) {
	shown, hidden := m.pruneHidden(obj)
	converted, err := m.asManifest(shown)
	if converted == nil || err != nil {
		return nil, err
	}
	out, _ := m.target.PruneUnknown(converted)
	for _, l := range loss.OfData(converted, out) {
		m.addLoss(finding.DroppedField, l.Path, fmt.Sprintf("%s does not exist in %s, and the pack has no rule for it", l.Path, m.to),
			"pass the operator's webhook with --webhook, or pass --allow-loss")
	}
	return m.saveInRemainder(out, hidden)
}

// asManifest converts as convert does for a file, with the same manual steps. It returns nil if a finding prevents that.
func (m *move) asManifest(obj *jsontree.Value) (*jsontree.Value, error) {
	out, findings, err := m.kind.ConvertManifest(obj, m.to, m.policy)
	if out != nil { // any error is the server's verdict on the result, which the callers get for themselves
		findings = slices.DeleteFunc(findings, isError)
	}
	m.findings = append(m.findings, findings...)
	return out, err
}
