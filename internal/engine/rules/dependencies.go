package rules

import (
	"slices"
	"sync"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Dependencies lists the fields that the rules between two versions depend on.
func (s *Set) Dependencies(from, to string) (dependencies []converter.Dependency) {
	up, down := s.between(from, to)
	for i, r := range up {
		if r.verb == "back" {
			continue
		}
		for _, t := range r.allDependencies() {
			if t.Conditional && !r.oneWay.when.readsSelf() {
				t.Inactive = func(obj *jsontree.Value) bool { return r.isInactive(applyRules(up[:i], obj, nil)) }
			}
			t.AnswersWithout = s.answersWithout(r.guards)
			dependencies = append(dependencies, t)
		}
	}
	back := converter.Route(Converter{s}, to, from)
	for _, r := range down {
		if r.oneWay != nil {
			continue
		}
		for _, t := range r.allDependencies() {
			t.Field = back.Path(t.Field)
			dependencies = append(dependencies, t)
		}
	}
	return dependencies
}

// allDependencies returns a rule's own dependencies or, for a block, those of its rules, which also depend on the block's condition.
func (r *rule) allDependencies() (dependencies []converter.Dependency) {
	if r.verb != "in" && r.verb != "back" {
		return r.dependencies()
	}
	for _, inner := range r.block {
		for _, t := range inner.allDependencies() {
			if r.verb == "in" {
				condition := r.dependencies()[0]
				t.Conditional = true
				t.Limit = ""
				t.Reads = slices.Concat(t.Reads, condition.Reads, condition.OwnReads)
				t.Tests = slices.Concat(t.Tests, condition.Tests)
			}
			dependencies = append(dependencies, t)
		}
	}
	return dependencies
}

// isInactive reports whether the rule's condition is false for each item of an object.
func (r *rule) isInactive(obj *jsontree.Value) bool {
	inactive := true
	whole := wholeObject(obj)
	obj.Update(r.oneWay.items, func(item *jsontree.Value) *jsontree.Value {
		holds, err := visit{rule: r, object: obj, celObject: whole.celObject, item: item, field: r.field[len(r.oneWay.items):]}.condition()
		inactive = inactive && !holds && err == nil
		return item
	})
	return inactive
}

// dependencies describes the rule that has just been built, given the fields that it names.
func (b *builder) dependencies(named []jsontree.Path) func() []converter.Dependency {
	t := converter.Dependency{Conditional: b.get("when") != nil, Action: b.action(), Values: b.get("is").Items()}
	t.TakesPlaceholders = b.flag(nil, "takesPlaceholders")
	t.Reason = b.get("reason").Text()
	t.IfEmpty = b.rule.verb == "dropEmpty"
	var own []jsontree.Path
	if b.get("is") != nil {
		own = []jsontree.Path{nil}
	}
	if b.rule.verb == "remainder" {
		named = nil
	}
	expressions, items, moves, message := b.expressions, b.items(), b.version.Moves, b.get("message").Text()
	return sync.OnceValue(func() (dependencies []converter.Dependency) {
		for _, e := range expressions {
			for _, r := range e.reads() {
				if r.variable == "self" {
					own = append(own, r.path)
					continue
				}
				if r.variable == "item" {
					r.path = slices.Concat(items, r.path)
				}
				if path := moves.Reverse().Path(r.path); r.onlyPresence {
					t.Tests = append(t.Tests, path)
				} else {
					t.Reads = append(t.Reads, path)
				}
			}
		}
		validatesOwnValue := t.Action == converter.Rejects && t.Conditional && len(t.Reads)+len(t.Tests) == 0
		if validatesOwnValue && !t.TakesPlaceholders {
			t.Limit = message
		}
		for _, field := range named {
			t.Field = field
			t.OwnReads = nil
			for _, part := range own {
				t.OwnReads = append(t.OwnReads, field.Child(part...))
			}
			dependencies = append(dependencies, t)
		}
		return dependencies
	})
}

func (b *builder) action() converter.Action {
	switch verb := b.rule.verb; {
	case verb == "default":
		return converter.Defaults
	case verb == "require":
		return converter.Requires
	case verb == "manual":
		return converter.Rejects
	case verb == "move" && b.rule.oneWay == nil:
		return converter.Moves
	case verb == "drop" && b.certainty() == unconditional && b.get("is") == nil:
		return converter.Drops
	}
	return converter.Rewrites
}
