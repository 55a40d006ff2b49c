package rules

import (
	"slices"
	"sync"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Touches lists the fields that the rules between two versions depend on.
func (s *Set) Touches(from, to string) (touches []converter.Touch) {
	up, down := s.between(from, to)
	for i, r := range up {
		if r.verb == "back" {
			continue
		}
		for _, t := range r.allTouches() {
			if t.Conditional && !r.oneWay.when.readsSelf() {
				t.Idle = func(obj *jsontree.Value) bool { return r.isIdle(applyRules(up[:i], obj, nil)) }
			}
			touches = append(touches, t)
		}
	}
	back := converter.Route(Converter{s}, to, from)
	for _, r := range down {
		if r.oneWay != nil {
			continue
		}
		for _, t := range r.allTouches() {
			t.Field = back.Path(t.Field)
			touches = append(touches, t)
		}
	}
	return touches
}

// allTouches returns a rule's own touches or, for a block, those of its rules, which also depend on the block's condition.
func (r *rule) allTouches() (touches []converter.Touch) {
	if r.verb != "in" && r.verb != "back" {
		return r.touches()
	}
	for _, inner := range r.block {
		for _, t := range inner.allTouches() {
			if r.verb == "in" {
				condition := r.touches()[0]
				t.Conditional = true
				t.Limit = ""
				t.Reads = slices.Concat(t.Reads, condition.Reads, condition.Own)
				t.Tests = slices.Concat(t.Tests, condition.Tests)
			}
			touches = append(touches, t)
		}
	}
	return touches
}

// isIdle reports whether the rule's condition is false for each item of an object.
func (r *rule) isIdle(obj *jsontree.Value) bool {
	idle := true
	whole := wholeObject(obj)
	obj.Update(r.oneWay.items, func(item *jsontree.Value) *jsontree.Value {
		holds, err := visit{rule: r, object: obj, celObject: whole.celObject, item: item, field: r.field[len(r.oneWay.items):]}.condition()
		idle = idle && !holds && err == nil
		return item
	})
	return idle
}

// touches describes the rule that has just been built, given the fields that it names.
func (b *builder) touches(named []jsontree.Path) func() []converter.Touch {
	t := converter.Touch{Conditional: b.get("when") != nil, Action: b.action(), Values: b.get("is").Items()}
	t.TakesPlaceholders = b.flag(nil, "takesPlaceholders")
	t.IfEmpty = b.rule.verb == "dropEmpty"
	var own []jsontree.Path
	if b.get("is") != nil {
		own = []jsontree.Path{nil}
	}
	if b.rule.verb == "remainder" {
		named = nil
	}
	expressions, items, moves, message := b.expressions, b.items(), b.version.Moves, b.get("message").Text()
	return sync.OnceValue(func() (touches []converter.Touch) {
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
		if t.Action == converter.Refuses && t.Conditional && !t.TakesPlaceholders && len(t.Reads)+len(t.Tests) == 0 {
			t.Limit = message
		}
		for _, field := range named {
			t.Field = field
			t.Own = nil
			for _, part := range own {
				t.Own = append(t.Own, field.Child(part...))
			}
			touches = append(touches, t)
		}
		return touches
	})
}

func (b *builder) action() converter.Action {
	switch verb := b.rule.verb; {
	case verb == "default":
		return converter.Defaults
	case verb == "require":
		return converter.Requires
	case verb == "manual":
		return converter.Refuses
	case verb == "move" && b.rule.oneWay == nil:
		return converter.Moves
	case verb == "drop" && b.certainty() == unconditional && b.get("is") == nil:
		return converter.Drops
	}
	return converter.Rewrites
}
