package kustomize

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// proposer turns what the tracer found into proposals.
type proposer struct {
	*tracer
	*Changes
	Kinds
	oldAnywhere map[string]bool
}

// use is a value with all the steps that have it, as when overlays share a patch.
type use struct {
	node
	steps []*step
	// candidates are those of the steps, and matched the ones that they select now.
	candidates, matched []Object
	// mayMissObjects says that the steps may also be about objects that the repository lacks.
	mayMissObjects bool
	// isUnsure says that even a local match does not show what the steps are about.
	isUnsure bool
}

func (f *proposer) proposeAll() {
	for _, u := range f.uses(func(st *step) []node { return []node{st.target} }) {
		f.record(u, f.proposeSelector(u))
	}
	for _, u := range f.uses(func(st *step) []node { return []node{st.patch} }) {
		f.record(u, f.proposePatch(u))
	}
	for _, u := range f.uses(func(st *step) []node { return st.fields }) {
		f.record(u, f.proposeField(u))
	}
}

func (f *proposer) uses(nodesOf func(*step) []node) (uses []*use) {
	type key struct {
		document
		path string
	}
	seen := map[key]*use{}
	for _, s := range f.sources {
		for _, st := range slices.Concat(s.steps, s.fieldSpecs) {
			for _, n := range nodesOf(st) {
				if n.value == nil {
					continue
				}
				k := key{document{n.file, n.text}, n.path.String()}
				if seen[k] == nil {
					seen[k] = &use{node: n}
					uses = append(uses, seen[k])
				}
				seen[k].add(st, f.matches[st])
			}
		}
	}
	return uses
}

// add takes a nil match for the step of a component that nothing here uses.
func (u *use) add(st *step, m *match) {
	u.steps = append(u.steps, st)
	if m == nil {
		u.mayMissObjects = true
		return
	}
	u.candidates = append(u.candidates, m.candidates...)
	for _, o := range m.candidates {
		if st.selector.selects(o.before()) {
			u.matched = append(u.matched, o)
		}
	}
	reach := st.owner.reach
	u.mayMissObjects = u.mayMissObjects || m.isOpen || reach == anywhere || reach == elsewhere
	mayMatchRemote := m.isOpen && !st.selector.namesOneObject()
	u.isUnsure = u.isUnsure || reach == elsewhere || mayMatchRemote
}

// record keeps a change, unless it is nil, and ties the file to those of the objects that it depends on.
func (f *proposer) record(u *use, c *Change) {
	if c == nil {
		return
	}
	c.Before = u.value
	c.IsUnbuilt = slices.ContainsFunc(u.matched, func(o Object) bool { return o.isUnbuilt })
	f.Changes.files[u.file] = true
	key := document{u.file, u.text}
	if f.byDocument[key] == nil {
		f.byDocument[key] = map[string]*Change{}
	}
	f.byDocument[key][u.path.String()] = c
	if !c.edits() {
		return
	}
	for _, st := range u.steps {
		if st.target.value != nil && f.changeAt(st.target).edits() {
			f.Ties = append(f.Ties, [2]string{st.target.file, u.file})
		}
		for _, o := range f.candidatesOf(st) {
			if o.changes() && (st.selector.selects(o.before()) || st.selector.selects(o.after())) {
				f.Ties = append(f.Ties, [2]string{o.File, u.file})
			}
		}
	}
}

func (f *proposer) candidatesOf(st *step) []Object {
	if m := f.matches[st]; m != nil {
		return m.candidates
	}
	return nil
}

func (f *proposer) changeAt(n node) *Change { return f.In(n.file, n.text)[n.path.String()] }

// moveOf returns the move of the first of some objects that changes its version, or nil.
func (f *proposer) moveOf(objects []Object) *reference.Move {
	if i := slices.IndexFunc(objects, Object.changes); i >= 0 {
		return f.Moves.Of(objects[i].Kind, objects[i].From)
	}
	return nil
}

// manual returns a manual step at a field of the value. With a nil after, the file stays, and so do its objects.
func manual(m *reference.Move, after *jsontree.Value, field, message, hint string) *Change {
	var path jsontree.Path
	if field != "" {
		path = jsontree.Keys(field)
	}
	return &Change{After: after, Move: m, Findings: []kube.Finding{kube.NewFinding(finding.Error, finding.ManualStep, path, message, hint)}}
}

// forOtherObjects is the manual step for a value whose objects are not here.
func forOtherObjects(u *use, m *reference.Move, field string) *Change {
	return manual(m, u.value, field, fmt.Sprintf("this selects %s in %s from a base, chart or source that is not among these files, so it is not converted", m.Kind.Kind, m.Old().GroupVersion()),
		fmt.Sprintf("change it to %s when that object is converted", m.New().GroupVersion()))
}

// forUnsureObjects is the manual step for a value that must change for the objects here, and must not for others.
func forUnsureObjects(m *reference.Move, field string) *Change {
	return manual(m, nil, field, fmt.Sprintf("this must change for the %s here, but it may also select one from a remote base or another repository", m.Kind.Kind),
		"select the local object by its exact name, or convert both by hand")
}

func (f *proposer) proposeSelector(u *use) *Change {
	selector := NewSelector(u.value)
	field := selector.VersionField()
	after := selector
	m := f.moveOf(u.matched)
	switch {
	case u.isIgnored(field):
	case m != nil && u.steps[0].lacksPatch && len(m.Dependencies()) > 0:
		return manual(m, nil, "", "this target's patch is missing, empty or not YAML, so it cannot follow "+m.Kind.Kind+" to "+m.Goal.Version,
			"fix the patch, or convert it and its objects by hand")
	case m != nil:
		after = selector.following(m)
	case len(u.matched) == 0 && !selector.IsBroad():
		moves := f.movesOf(selector)
		i := slices.IndexFunc(moves, selector.Loses)
		if i < 0 || slices.ContainsFunc(moves, func(other *reference.Move) bool { return other.Possible() && selector.selects(other.New()) }) {
			break
		}
		m = moves[i]
		if len(u.candidates) > 0 && !u.mayMissObjects {
			return manual(m, u.value, field, fmt.Sprintf("this selector asks for %s, but its objects are in another version, so it matches nothing", m.Old().GroupVersion()),
				"if it should match them, change it to "+m.New().GroupVersion().String()+"; otherwise remove it")
		}
		if u.mayMissObjects {
			return forOtherObjects(u, m, field)
		}
		after = selector.following(m)
	}
	if c := f.compareMatches(u, selector, after); c != nil {
		return c
	}
	switch {
	case jsontree.Equal(after.Value, u.value):
		return &Change{After: u.value}
	case selector.IsBroad():
		return manual(m, nil, field, "this selector has a version but no kind, so it may match objects that stay in that version", "add the kind, or leave the version out")
	case u.isUnsure:
		return forUnsureObjects(m, field)
	}
	return &Change{After: after.Value, Move: m}
}

// compareMatches returns nil if a selector's new form matches the converted objects that its old form matches now.
func (f *proposer) compareMatches(u *use, before, after Selector) *Change {
	field := before.VersionField()
	if revived := slices.DeleteFunc(slices.Clone(u.candidates), func(o Object) bool { return !after.selects(o.after()) }); len(u.matched) == 0 && len(revived) > 0 {
		// Someone has converted the selector and not its object, or a run was killed between the two.
		f.Revived[u.file] = append(f.Revived[u.file], revived...)
		message := fmt.Sprintf("this selector matches nothing now, and takes effect once %s %q is in %s", revived[0].Kind.Kind, revived[0].Name, revived[0].To)
		return &Change{After: u.value, Findings: []kube.Finding{kube.NewFinding(finding.Warning, finding.ChangedValue, jsontree.Keys(field), message, "check that it is still wanted")}}
	}
	for _, o := range u.candidates {
		if before.selects(o.before()) != after.selects(o.after()) {
			return manual(f.moveOf(u.candidates), nil, field, fmt.Sprintf("this selector tells objects apart by their version, but they all have the same version after the conversion; see %s %q", o.Kind.Kind, o.Name),
				"select by name or label, and leave the version out")
		}
	}
	return nil
}
