package rules

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

func (p *parser) preconditions(s *Set) {
	at := jsontree.Keys("preconditions")
	switch list := p.root.At(at); {
	case list == nil:
	case s.Pack == "":
		p.fail(at, "preconditions belong to a pack; add pack: NAME")
	case list.Kind() != jsontree.Array:
		p.fail(at, "preconditions must be a list of forbid and require rules")
	default:
		s.preconditions.written = p.wholeList(at, scope{version: &Version{}, isPrecondition: true})
	}
}

// HasPreconditions reports whether [Set.Unmet] can find anything.
func (s *Set) HasPreconditions() bool {
	for name := range s.Versions {
		if len(s.removedFields(name)) > 0 {
			return true
		}
	}
	return len(s.preconditions.rules) > 0
}

// Unmet returns a remark for each field of an object that the set's release fails on, although it serves the
// object's version. The paths are the object's own. A precondition that cannot be evaluated has the code not-checked.
func (s *Set) Unmet(obj *jsontree.Value, version string) []converter.Remark {
	removed := s.removedFields(version)
	if s.Versions[version] == nil || len(removed)+len(s.preconditions.rules) == 0 {
		return nil
	}
	obj, t := newTrace(obj)
	if !s.Versions[version].Manual {
		inHub := s.convert(obj, version, s.Hub, t)
		t.remarks = nil // they are about converting
		clear(t.said)
		applyRules(s.preconditions.rules, inHub, t)
	}
	for _, field := range removed {
		for _, path := range matches(obj, field.Field) {
			// A precondition says more than this can.
			if !slices.ContainsFunc(t.remarks, func(r converter.Remark) bool { return path.HasPrefix(r.Path) }) {
				t.note(converter.Manual, path, fmt.Sprintf(" blocks the upgrade: %s %s removes this field from %s", s.Pack, field.Release, version),
					"remove it, or replace it as that release's notes say")
			}
		}
	}
	return t.remarks
}

// removedFields lists those that are gone from a version in the set's release.
func (s *Set) removedFields(version string) (fields []RemovedField) {
	if v := s.Versions[version]; v != nil {
		fields = slices.DeleteFunc(slices.Clone(v.RemovedFields), func(f RemovedField) bool { return !s.hasReached(f.Release) })
	}
	return fields
}

// matches lists the paths that a pattern matches in v, except where the value is null.
func matches(v *jsontree.Value, pattern jsontree.Path) (paths []jsontree.Path) {
	var visit func(v *jsontree.Value, at jsontree.Path)
	visit = func(v *jsontree.Value, at jsontree.Path) {
		switch {
		case !isSet(v):
		case len(at) == len(pattern):
			paths = append(paths, slices.Clone(at))
		case pattern[len(at)].IsKey():
			visit(v.Child(pattern[len(at)]), append(at, pattern[len(at)]))
		default:
			v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
				visit(child, append(at, step))
				return child
			})
		}
	}
	var buffer [16]jsontree.Step
	visit(v, buffer[:0])
	return paths
}
