package generate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Judge returns the fields for which the API server would reject an object, sorted, and spelt its way.
type Judge func(*jsontree.Value) []string

// Repair changes an object until the judge accepts it, and reports whether it got there.
//
// No CEL rule is solved. The fields that a broken rule names are made again, or left out,
// and a part that stays rejected is given up. The plan says how values are made again.
func (g *Generator) Repair(s *Schema, plan Plan, judge Judge, obj *jsontree.Value) (_ *jsontree.Value, valid bool) {
	const rounds, patience = 30, 10
	r := repair{g, s, plan}
	for round := range rounds {
		faults := judge(obj)
		if len(faults) == 0 {
			return obj, true
		}
		var repaired []jsontree.Path
		for _, fault := range slices.Backward(faults) { // so that an item's removal moves no fault that is still to come
			path, absent := obj.Resolve(fault)
			if slices.ContainsFunc(repaired, func(other jsontree.Path) bool { return other.HasPrefix(path) }) {
				continue
			}
			repaired = append(repaired, path)
			switch {
			case round >= patience && round%3 == 0:
				obj = r.giveUp(obj, path)
			case absent != "":
				obj = r.remake(obj, path.Child(jsontree.Key(strings.TrimPrefix(absent, "."))), nil)
			default:
				obj = r.retry(obj, path)
			}
		}
	}
	return obj, false
}

type repair struct {
	*Generator
	root *Schema
	plan Plan
}

// retry changes the rejected value at a path, or some part of it that its rules name.
func (r repair) retry(obj *jsontree.Value, path jsontree.Path) *jsontree.Value {
	rules := rulesOf(SchemaAt(r.root, path))
	for {
		steps := r.named(obj.At(path), path, rules)
		if len(steps) == 0 {
			break
		}
		path = path.Child(Pick(r.Generator, steps...))
		if r.IntN(3) == 0 {
			break
		}
	}
	if obj.At(path) != nil && r.isOptional(path) && r.IntN(3) == 0 {
		return obj.Set(path, nil)
	}
	return r.remake(obj, path, quoted.FindAllString(rules, -1))
}

var quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// rulesOf returns the text of a schema's CEL rules, and the names that its oneOf and the like require.
func rulesOf(s *Schema) (text string) {
	if s == nil {
		return ""
	}
	for _, validation := range s.XValidations {
		text += " " + validation.Rule
	}
	for _, choice := range slices.Concat(s.OneOf, s.AnyOf, s.AllOf) {
		text += " ." + strings.Join(choice.Required, " .") + rulesOf(&choice)
	}
	return text
}

// named returns the steps from a value to its items, or to those of its fields, present or not, that the rules name.
func (r repair) named(v *jsontree.Value, path jsontree.Path, rules string) (steps []jsontree.Step) {
	s := SchemaAt(r.root, path)
	if s == nil || v == nil || rules == "" {
		return nil
	}
	for i := range v.Items() {
		steps = append(steps, jsontree.Index(i))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		isNamed := strings.Contains(rules, "."+name) || strings.Contains(rules, ".__"+name+"__") // as CEL escapes a keyword
		if isNamed && (len(path) > 0 || !kube.IsResourceField(name)) {
			steps = append(steps, jsontree.Key(name))
		}
	}
	return steps
}

// remake puts a new value at a path. A string may be one of the literals of a rule.
func (r repair) remake(obj *jsontree.Value, path jsontree.Path, literals []string) *jsontree.Value {
	s := SchemaAt(r.root, path)
	if s == nil || len(path) == 0 || kube.IsResourceField(path[0].Name) {
		return r.giveUp(obj, path)
	}
	plan := r.plan
	if len(literals) > 0 && r.IntN(2) == 0 {
		plan.Text = func(jsontree.Path) string { return strings.Trim(Pick(r.Generator, literals...), `'"`) }
	}
	return obj.Set(path, r.valid(s, plan, path.WithItems(jsontree.Any())))
}

// giveUp removes the value at a path or, if that is required, the nearest thing around it that is not.
func (r repair) giveUp(obj *jsontree.Value, path jsontree.Path) *jsontree.Value {
	for len(path) > 0 && !r.isOptional(path) {
		path = path.Parent()
	}
	if len(path) == 0 {
		return obj
	}
	return obj.Set(path, nil)
}

func (r repair) isOptional(path jsontree.Path) bool {
	if len(path) == 0 || kube.IsResourceField(path[0].Name) {
		return false
	}
	parent := SchemaAt(r.root, path.Parent())
	if parent == nil {
		return true
	}
	if !path.Last().IsKey() {
		return parent.MinItems == nil || int64(path.Last().Index) >= *parent.MinItems
	}
	return !slices.Contains(parent.Required, path.Last().Name)
}
