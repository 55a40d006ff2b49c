package rules

import "github.com/crdshift/crdshift/internal/jsontree"

// Usage tells, for each rule that leads from a version to the hub, whether it changes an object or has
// something to say of it. It adds to used, so that the rules which no fixture uses are false in the end.
// That includes the rules of other answers and releases. A rule that stands for several, through an
// alias, a fragment or a list of paths, is used if any of them is.
func (s *Set) Usage(obj *jsontree.Value, version string, used map[Place]bool) {
	for _, r := range flatten(s.Versions[version].written) {
		if _, listed := used[r.place]; !listed && r.verb != "remainder" {
			used[r.place] = false
		}
	}
	obj, t := newTrace(obj)
	t.used = used
	applyRules(s.Versions[version].rules, obj, t)
}
