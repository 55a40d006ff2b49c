package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types/ref"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// oneWay is a rule that acts only towards the hub, on each item in turn.
type oneWay struct {
	// items matches what expressions know as item: a list item, a map value, the field of an in, or the object.
	items jsontree.Path
	// applies says whether an item has what the rule is about. Only then is the condition asked.
	applies func(visit) bool
	when    *expression
	// act returns the new item. After an error the item stays as it was, and a person is asked.
	act func(visit) (*jsontree.Value, error)
	// shared has the fields outside the items that the rule replaces. They go after the last item.
	shared []jsontree.Path
	// isPrecondition is set for a precondition.
	isPrecondition bool
}

// visit is one rule at one item.
type visit struct {
	rule   *rule
	trace  *trace
	object *jsontree.Value
	// celObject is object for expressions, made once for all items.
	celObject func() ref.Val
	item      *jsontree.Value
	near      jsontree.Path
	// field leads from the item to the rule's field.
	field jsontree.Path
}

// frame is the part of an object that some rules run on: all of it, or the item of a block.
type frame struct {
	object    *jsontree.Value
	celObject func() ref.Val
	// depth is how many steps of each rule's paths lead to the part.
	depth int
	near  jsontree.Path
}

func wholeObject(obj *jsontree.Value) frame {
	return frame{object: obj, celObject: sync.OnceValue(func() ref.Val { return toCEL(obj) })}
}

func (r *rule) applyOneWay(part *jsontree.Value, f frame, t *trace) (out *jsontree.Value) {
	defer func() { t.ran(r, part, out) }()
	o := r.oneWay
	var acted, failed bool
	out = t.update(part, o.items[f.depth:], f.near, func(item *jsontree.Value, near jsontree.Path) *jsontree.Value {
		v := visit{rule: r, trace: t, object: f.object, celObject: f.celObject, item: item, near: near, field: r.field[len(o.items):]}
		if !o.applies(v) {
			return item
		}
		holds, err := v.condition()
		changed := item
		if holds {
			changed, err = o.act(v)
		}
		if err != nil {
			failed = true
			v.fail(err)
			return item
		}
		acted = acted || holds
		return changed
	})
	if !acted || failed {
		return out
	}
	for _, field := range o.shared {
		out = t.update(out, field[f.depth:], nil, func(v *jsontree.Value, _ jsontree.Path) *jsontree.Value {
			t.consumed(converter.Rewritten, v, " is now part of "+r.field.Pattern())
			return nil
		})
	}
	return out
}

// runBlock is the action of an in that has a condition. Its rules see the rest of the object as it was before the block.
func runBlock(v visit) (*jsontree.Value, error) {
	item := v.item
	f := frame{object: v.object, celObject: v.celObject, depth: len(v.rule.field), near: v.near}
	for i := 0; i < len(v.rule.block) && item != nil; i++ {
		if f.depth == 0 {
			f = wholeObject(item)
		}
		item = v.rule.block[i].applyOneWay(item, f, v.trace)
	}
	return item, nil
}

// fail notes that the rule's condition or action failed.
func (v visit) fail(err error) {
	if v.trace == nil {
		return
	}
	remark := converter.Remark{Outcome: converter.Manual, Path: v.trace.locate(v.item, v.near, v.field)}
	if v.rule.oneWay.isPrecondition {
		remark.Code = finding.NotChecked
		v.trace.add(remark, fmt.Sprintf(" cannot be checked by %s: %v", v.rule, err))
		return
	}
	remark.Hint = "correct the object, or convert it by hand"
	v.trace.add(remark, fmt.Sprintf(" cannot be converted by %s: %v", v.rule, err))
}

func (v visit) self() *jsontree.Value { return v.item.At(v.field) }

func (v visit) evaluate(e *expression, self *jsontree.Value) (*jsontree.Value, error) {
	item := v.celObject
	if v.item != v.object {
		item = func() ref.Val { return toCEL(v.item) }
	}
	out, err := e.evaluate(map[string]any{"self": func() ref.Val { return toCEL(self) }, "item": item, "object": v.celObject})
	return out.value, err
}

func (v visit) condition() (bool, error) {
	if v.rule.oneWay.when == nil {
		return true, nil
	}
	answer, err := v.evaluate(v.rule.oneWay.when, v.self())
	switch {
	case err != nil:
		return false, fmt.Errorf("when: %w", err)
	case answer.Kind() != jsontree.Bool:
		return false, errors.New("when gives " + answer.Brief() + ", not true or false")
	}
	return answer.String() == "true", nil
}

// note adds a remark on the rule's field.
func (v visit) note(outcome converter.Outcome, predicate, hint string) {
	if v.trace != nil {
		v.trace.note(outcome, v.trace.locate(v.item, v.near, v.field), predicate, hint)
	}
}

// isSet counts a null as absent, as the API server does.
func isSet(v *jsontree.Value) bool { return v != nil && v.Kind() != jsontree.Null }

func fieldIsSet(v visit) bool { return isSet(v.self()) }

func fieldIsThere(v visit) bool { return v.self() != nil }

func parentIsThere(v visit) bool {
	return len(v.field) == 0 || v.item.At(v.field.Parent()).Kind() == jsontree.Object
}

func fieldIsMissing(v visit) bool { return !fieldIsSet(v) && parentIsThere(v) }

func fieldIsOneOf(values []*jsontree.Value) func(visit) bool {
	return func(v visit) bool { return contains(values, v.self()) }
}

// computation gives a rule's new value, or nil for none.
type computation func(visit) (*jsontree.Value, error)

func setDefault(compute computation, reason string) func(visit) (*jsontree.Value, error) {
	return func(v visit) (*jsontree.Value, error) {
		value, err := compute(v)
		if value == nil {
			return v.item, err
		}
		v.note(converter.Defaulted, fmt.Sprintf(" is now written out as %s: %s", value.Brief(), reason), "")
		return v.item.Set(v.field, value), nil
	}
}

// drop takes the outcome [converter.Rewritten] for a value that means nothing, of which the user is not told.
func drop(outcome converter.Outcome, reason string) func(visit) (*jsontree.Value, error) {
	return func(v visit) (*jsontree.Value, error) {
		v.trace.consumed(outcome, v.self(), " is removed: "+reason)
		return v.item.Set(v.field, nil), nil
	}
}

// ask leaves the item alone. It says nothing of a field inside one that a person must already see to.
func ask(step ManualStep, code finding.Code, predicate string) func(visit) (*jsontree.Value, error) {
	return func(v visit) (*jsontree.Value, error) {
		if v.trace == nil {
			return v.item, nil
		}
		path := v.trace.locate(v.item, v.near, v.field)
		for n := range slices.Backward(path) {
			if v.trace.said[statement{converter.Manual, path[:n].String()}] {
				return v.item, nil
			}
		}
		v.trace.said[statement{converter.Manual, path.String()}] = true
		hint := strings.Trim(step.Hint+"; "+v.rule.answers, "; ")
		v.trace.add(converter.Remark{Outcome: converter.Manual, Code: code, Path: path, Hint: hint}, predicate+step.Message)
		return v.item, nil
	}
}

// inPlace is a two-way rule's change, under a condition.
func inPlace(f change) func(visit) (*jsontree.Value, error) {
	return func(v visit) (*jsontree.Value, error) {
		value, err := f(v.self())
		if err != nil || jsontree.Equal(value, v.self()) {
			return v.item, err
		}
		v.trace.consumed(converter.Rewritten, v.self(), " is now "+value.Brief())
		return v.item.Set(v.field, value), nil
	}
}
