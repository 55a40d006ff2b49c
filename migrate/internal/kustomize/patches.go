package kustomize

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

func (f *proposer) proposePatch(u *use) *Change {
	own := f.Moves.From(u.value.Get("apiVersion").Text(), u.value.Get("kind").Text())
	if own != nil && !own.Possible() {
		own = nil
	}
	switch m := f.moveOf(u.matched); {
	case m != nil:
		var bases []patch.Base
		for _, o := range u.matched {
			bases = append(bases, o.Base)
		}
		return f.convertPatch(u, m, own, bases)
	case len(u.matched) > 0:
		return f.proposeForCurrentObjects(u, own)
	}
	return f.proposeUnmatched(u, own)
}

// proposeUnmatched is for a patch that meets no object, so that only it and its target say what it is about. own is the move out of its own apiVersion.
func (f *proposer) proposeUnmatched(u *use, own *reference.Move) *Change {
	var target *Change
	if written := u.steps[0].target; written.value != nil {
		target = f.changeAt(written)
	}
	m := own
	switch targetStays := target != nil && target.Move != nil; {
	case target.edits():
		m = target.Move
	case targetStays, u.isIgnored("apiVersion"):
		return &Change{After: u.value}
	case own == nil:
		return f.proposeForUnseenObjects(u)
	case target == nil && u.mayMissObjects && len(u.candidates) == 0:
		return forOtherObjects(u, own, "apiVersion")
	}
	if m == nil { // the target is a manual step
		return &Change{After: u.value}
	}
	return f.convertPatch(u, m, own, []patch.Base{{Kind: m.Kind, From: m.From, To: m.Goal.Version}})
}

// proposeForUnseenObjects is for a patch that names no version, and whose objects may come from a remote base or be piped in, as in
// a Helm post-renderer. Whatever their version is today, the target will have them in the new one.
func (f *proposer) proposeForUnseenObjects(u *use) *Change {
	st := u.steps[0]
	if !u.mayMissObjects || u.isIgnored("") {
		return &Change{After: u.value}
	}
	for _, m := range f.movesOf(st.selector) {
		version := m.Goal.VersionFinding(m.From)
		if version == nil {
			continue
		}
		field, left := st.movedField(m), st.leftover(m)
		switch mayBeOld := st.selector.selects(m.Old()); {
		case mayBeOld && field != nil:
			message := fmt.Sprintf("this patch sets %s, a field of %s, and its %s is not among these files", field.Pattern(), m.Old().GroupVersion(), m.Kind.Kind)
			return stale(u, version.Severity, message, "when that object is converted, change the patch to "+m.Kind.MovedPath(field, m.From, m.Goal.Version).Pattern())
		case mayBeOld && left != "":
			message := fmt.Sprintf("in this patch, %s; its %s is not among these files", left, m.Kind.Kind)
			return stale(u, version.Severity, message, "when that object is converted, "+rewriteHint(m))
		case left != "":
			return stale(u, finding.Error, fmt.Sprintf("this patch selects %s in %s, but %s", m.Kind.Kind, m.New().GroupVersion(), left), rewriteHint(m))
		}
	}
	return &Change{After: u.value}
}

// proposeForCurrentObjects is for a patch whose objects stay in their version.
func (f *proposer) proposeForCurrentObjects(u *use, own *reference.Move) *Change {
	st := u.steps[0]
	for _, m := range f.movesOf(st.selector) {
		i := slices.IndexFunc(u.matched, func(o Object) bool { return o.Kind == m.Kind && o.From == m.Goal.Version })
		if i < 0 || u.isIgnored("") {
			continue
		}
		o := u.matched[i]
		isCurrent := fmt.Sprintf("%s %q is in %s", o.Kind.Kind, o.Name, o.Kind.APIVersion(o.From))
		if field := st.movedField(m); field != nil && o.Value.At(field) == nil {
			message := fmt.Sprintf("this patch sets %s, a field of %s, but %s", field.Pattern(), m.Old().GroupVersion(), isCurrent)
			return stale(u, finding.Error, message, "change the patch to "+m.Kind.MovedPath(field, m.From, m.Goal.Version).Pattern())
		}
		if left := st.leftover(m); left != "" {
			return stale(u, finding.Error, fmt.Sprintf("%s, but in this patch, %s", isCurrent, left), rewriteHint(m))
		}
	}
	o := u.matched[0]
	// With a target, kustomize ignores the patch's own apiVersion, so it is already applied to the new version.
	if own != nil && u.steps[0].target.value != nil && o.To == own.Goal.Version && !u.isIgnored("apiVersion") {
		return &Change{After: relabelled(u.value, own), Move: own}
	}
	return &Change{After: u.value}
}

// stale reports a patch that stays as it is, and is written for an old version.
func stale(u *use, severity finding.Severity, message, hint string) *Change {
	return &Change{After: u.value, IsStale: true, Findings: []kube.Finding{kube.NewFinding(severity, finding.OldReference, nil, message, hint)}}
}

func rewriteHint(m *reference.Move) string {
	return "rewrite the patch for " + m.New().GroupVersion().String() + ", or remove that field from it"
}

func (f *proposer) convertPatch(u *use, m, own *reference.Move, bases []patch.Base) *Change {
	after, findings := patch.Convert(u.value, bases, f.Policy)
	if after == nil {
		return &Change{Move: m, Findings: findings}
	}
	if !jsontree.Equal(after, u.value) {
		switch {
		case len(u.matched) == 0 && u.mayMissObjects:
			return forOtherObjects(u, m, "")
		case u.isUnsure:
			return forUnsureObjects(m, "")
		case slices.ContainsFunc(u.steps, func(st *step) bool { return st.selector.Type().Kind != m.Kind.Kind }):
			return manual(m, nil, "", "this patch must change for "+m.Kind.Kind+", and its target may match other kinds", "give that kind a patch of its own")
		}
	}
	if own != nil {
		after = relabelled(after, own)
	}
	namesItsObject := slices.ContainsFunc(u.steps, func(st *step) bool { return st.target.value == nil })
	leavesItsObject := namesItsObject && slices.ContainsFunc(u.matched, func(o Object) bool { return o.after() != kube.Type(after) })
	switch {
	case jsontree.Equal(after, u.value):
		return &Change{After: u.value}
	case u.isIgnored("apiVersion"), leavesItsObject:
		return manual(m, nil, "", "a crdshift:ignore comment applies to only one of this patch and its object, and the other would change", "put crdshift:ignore on both, or on neither")
	case namesItsObject && u.isUnsure:
		return forUnsureObjects(m, "apiVersion")
	}
	return &Change{After: after, Move: m, Findings: findings}
}

func relabelled(v *jsontree.Value, m *reference.Move) *jsontree.Value {
	return v.With("apiVersion", jsontree.NewString(m.New().GroupVersion().String()))
}
