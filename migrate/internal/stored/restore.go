package stored

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Destination returns the version in which an object of a backup should be restored. That is its own if it stays, or cannot be converted.
func Destination(goal *catalog.Goal, version string) string {
	if goal.Keeps(version) || goal.Obstacle(version) != nil {
		return version
	}
	return goal.Version
}

// ForRestore returns an object of a backup as it must be created in a cluster that has the goal's version, with
// its managedFields moved. It returns obj itself if nothing changes, and nil if an error finding prevents the conversion.
//
// The kind's schemas need not be those that the object was stored under, so an object that keeps its version keeps all its fields.
func ForRestore(k *engine.Kind, goal *catalog.Goal, obj *jsontree.Value, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	from := k.VersionOf(obj)
	if obstacle := goal.Obstacle(from); obstacle != nil && !goal.Keeps(from) {
		if isError(*obstacle) {
			return nil, []kube.Finding{*obstacle}
		}
		return obj, append(goal.Unmet(obj), *obstacle)
	}
	m := newMove(k, obj, Destination(goal, from), policy)
	m.savesLosses = goal.Release() == nil || policy == engine.StashLoss
	m.checksLastApplied = goal.Release() == nil
	out := m.run(obj, m.forRestore(goal))
	if out == nil {
		return nil, m.findings
	}
	if m.from != m.to || goal.CRD() != nil {
		m.addVerdict(out)
	}
	m.addStranded(goal, out)
	return out, append(m.findings, goal.Unmet(out)...)
}

// addStranded reports the values that only the remainder holds. They are lost if the goal removes their version, and else only hidden from the operator.
func (m *move) addStranded(goal *catalog.Goal, out *jsontree.Value) {
	kept, _ := remainder.Take(out)
	for _, version := range kept.Versions() {
		if version != m.from && !isRemoved(goal, version) {
			continue
		}
		for _, f := range m.kind.Stranded(out, m.to, []string{version}) {
			if !isRemoved(goal, version) || m.policy != engine.RefuseLoss {
				f.Severity = finding.Warning
			}
			m.findings = append(m.findings, f)
		}
	}
}

func (m *move) forRestore(goal *catalog.Goal) method {
	switch {
	case m.from == m.to:
		return m.kind.Promote
	case m.kind.Remote() != nil:
		return m.throughWebhook
	case m.kind.Schemaless, m.kind.Relabels(), isRemoved(goal, m.from): // no webhook would read a remainder back
		return m.asManifest
	}
	return m.withRemainder
}

// isRemoved reports whether the goal is a release that does not serve a version.
func isRemoved(goal *catalog.Goal, version string) bool {
	return goal.Release() != nil && !slices.Contains(goal.Served(), version)
}

// addVerdict reports why the API server would reject to create the object, if the schema is known.
func (m *move) addVerdict(out *jsontree.Value) {
	verdict, err := m.kind.Check(out)
	if err != nil && !errors.Is(err, engine.ErrNoSchema) {
		verdict = append(verdict, engine.Failure(err, "fix the CRD"))
	}
	for _, f := range verdict {
		isKnown := slices.ContainsFunc(m.findings, func(other kube.Finding) bool { return other.Message == f.Message })
		// That the CRD must serve the version is said once, not of each object.
		if f.Code != finding.UnknownVersion && !isKnown {
			m.findings = append(m.findings, f)
		}
	}
}

// RemovedOwners reports the managedFields that name a version which the goal's release does not serve. Velero restores them with the object.
func RemovedOwners(k *engine.Kind, goal *catalog.Goal, obj *jsontree.Value) (findings []kube.Finding) {
	for _, entry := range obj.At(managedFieldsPath()).Items() {
		if version := k.VersionOf(entry); version != "" && isRemoved(goal, version) {
			findings = append(findings, kube.NewFinding(finding.Error, finding.OldOwner, managedFieldsPath(),
				fmt.Sprintf("the field manager %q wrote this object as %s, which %s does not serve", entry.Get("manager").Text(), version, goal.Release().Name), ""))
		}
	}
	return findings
}
