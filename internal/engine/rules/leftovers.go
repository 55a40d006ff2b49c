package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// An object is half-migrated if someone gave it the hub's apiVersion and left fields of an older version in it.
// A pack has no schemas to show that, so this file derives it from the rules: what they always take
// away on the way to the hub, and nothing puts back, cannot be in an object of the hub's version.

// marker is a field, or a kind of value, that only an old version has.
type marker struct {
	// field is a pattern, with its ancestors where the hub has them.
	field jsontree.Path
	rule  *rule
	// retired says that the field is dropped, and that no rule makes anything of it first.
	retired bool
}

// Leftover is a field or value of an old version, in an object of the hub's version.
type Leftover struct {
	Path jsontree.Path
	// IsValue says that the hub has the field, but not with this value or type.
	IsValue bool
	// Version is an old version that has it.
	Version string
	// Message is a whole clause. It names the field.
	Message string
	// Place is that of the rule which shows that the hub lacks it.
	Place Place
	// retired says that the rules merely drop it, so the object may be right in every other way.
	retired bool
}

// Leftovers lists the fields and values of old versions in an object of the hub's version.
func (s *Set) Leftovers(obj *jsontree.Value) (found []Leftover) {
	for _, version := range slices.Sorted(maps.Keys(s.markers())) {
		for _, l := range s.leftoversOf(obj, version) {
			if !slices.ContainsFunc(found, func(other Leftover) bool { return l.Path.HasPrefix(other.Path) }) {
				found = append(found, l)
			}
		}
	}
	return found
}

func (s *Set) leftoversOf(obj *jsontree.Value, version string) (found []Leftover) {
	for _, m := range s.markers()[version] {
		e := m.rule.effect
		for _, path := range matches(obj, m.field) {
			l := Leftover{Path: path, IsValue: e.isOld != nil, Version: version, Place: m.rule.place, retired: m.retired}
			switch {
			case !l.IsValue && e.target != nil:
				l.Message = fmt.Sprintf("%s is a field of %s; %s has %s instead", path, version, s.Hub, e.target.Pattern())
			case !l.IsValue:
				l.Message = fmt.Sprintf("%s is a field of %s, and %s does not have it", path, version, s.Hub)
			case e.isOld(obj.At(path)):
				l.Message = fmt.Sprintf("%s is %s, which is right for %s but not for %s", path, obj.At(path).Brief(), version, s.Hub)
			default:
				continue
			}
			found = append(found, l)
		}
	}
	return found
}

// RetiredFields lists the patterns that [Set.Leftovers] reports whatever their value is, each with the place of its rule.
// A test of a pack checks that the hub's real schema has none of them.
func (s *Set) RetiredFields() map[string]Place {
	fields := map[string]Place{}
	for _, markers := range s.markers() {
		for _, m := range markers {
			if m.rule.effect.isOld == nil {
				fields[m.field.Pattern()] = m.rule.place
			}
		}
	}
	return fields
}

func (s *Set) findMarkers() map[string][]marker {
	markers := map[string][]marker{}
	for name, v := range s.Versions {
		rules := flatten(v.rules)
		for i := range rules {
			for _, source := range rules[i].effect.sources {
				// Any version takes any label or annotation, and the controller rewrites the status.
				if !rules[i].effect.certain || source[0].Name == "metadata" || source[0].Name == "status" {
					continue
				}
				if field := inHub(rules[i:], source); field != nil {
					markers[name] = append(markers[name], marker{field, &rules[i], rules[i].verb == "drop" && !isCarriedOver(rules[:i], source)})
				}
			}
		}
	}
	return markers
}

func isCarriedOver(rules []rule, field jsontree.Path) bool {
	return slices.ContainsFunc(rules, func(r rule) bool {
		return r.effect.target != nil && slices.ContainsFunc(r.effect.sources, func(source jsontree.Path) bool { return slices.Equal(source, field) })
	})
}

// inHub takes a source of the first rule through the moves of the others. It returns nil if the
// hub can have something there after all, because one of the rules writes it.
func inHub(rules []rule, field jsontree.Path) jsontree.Path {
	own := rules[0].effect
	if own.isOld == nil && overlap(own.target, field) {
		return nil
	}
	for _, r := range rules[1:] {
		e := r.effect
		switch {
		case r.verb == "move" && r.oneWay == nil && field.HasPrefix(e.sources[0]):
			field = slices.Concat(e.target, field[len(e.sources[0]):])
		case r.verb == "default" && (own.isOld != nil || len(e.target) < len(field)):
			// It only fills in what is absent.
		case own.isOld != nil && len(e.target) > len(field):
			// It changes a part of the value, and not its type.
		case overlap(e.target, field):
			return nil
		}
	}
	return field
}

// overlap reports whether one of two patterns is at or below the other. A nil one is no field.
func overlap(a, b jsontree.Path) bool {
	if a == nil || b == nil {
		return false
	}
	return a.HasPrefix(b) || b.HasPrefix(a)
}
