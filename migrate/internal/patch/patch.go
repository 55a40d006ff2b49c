// Package patch converts strategic merge patches, JSON patches and field paths.
//
// A converted patch obeys one law, for each object that it applies to: patching the converted
// object gives what converting the patched one gives. [Convert] tries the patch as it is, then
// with its own fields converted, then with whatever else the law asks for, and tests each.
package patch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Base is an object as it is before a patch.
type Base struct {
	Kind *engine.Kind
	// From and To are the same for an object that stays in its version.
	From, To string
	// Value is nil if it is not known, as of a template.
	Value *jsontree.Value
}

// Apply returns the base's value with a patch of either sort applied, or nil if it fails or deletes the object.
func (b Base) Apply(patch *jsontree.Value) *jsontree.Value { return apply(b.Value, patch) }

func apply(obj, patch *jsontree.Value) *jsontree.Value {
	if patch.Kind() == jsontree.Array {
		return operate(obj, patch.Items()...)
	}
	if obj == nil {
		return nil
	}
	// A patch with a target need not have the object's type and name.
	patch = patch.With("apiVersion", obj.Get("apiVersion")).With("kind", obj.Get("kind"))
	if name := jsontree.Keys("metadata", "name"); patch.At(name) != nil {
		patch = patch.Set(name, obj.At(name))
	}
	return merge(obj, patch)
}

func (b Base) strategy() strategy { return strategyOf(b.Kind.WithVersion(b.To)) }

// convert requires no field, since a later patch may supply it.
func (b Base) convert(obj *jsontree.Value, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	if b.From == b.To || obj == nil {
		return obj, nil
	}
	out, findings, err := b.Kind.Without(engine.IsRequirement).DraftManifest(obj, b.To, policy)
	if err != nil {
		return nil, []kube.Finding{engine.Failure(err, "")}
	}
	return out, findings
}

// trial is the law for one base: a patch must make want of converted.
type trial struct {
	Base
	converted, want *jsontree.Value
}

func (t trial) passes(patch *jsontree.Value) bool {
	return jsontree.Equal(apply(t.converted, patch), t.want)
}

// Convert returns a patch that does to the converted bases what it did before. It leaves the
// patch's own apiVersion alone. The result is nil if a finding prevents that.
func Convert(patch *jsontree.Value, bases []Base, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	var trials []trial
	var unseen []Base
	for _, b := range bases {
		if _, err := tryOperations(b.Value, patch.Items()); errors.Is(err, errCopiesTooMuch) {
			return nil, manual(nil, err.Error(), "convert the patch and its objects by hand")
		}
		converted, _ := b.convert(b.Value, policy)
		patched := b.Apply(patch)
		want, findings := b.convert(patched, policy)
		switch {
		case converted == nil || patched == nil:
			unseen = append(unseen, b)
		case b.startsToMerge(patch, patched):
			return nil, manual(nil, "kustomize 5 replaces this patch's lists in "+b.Kind.APIVersion(b.From)+", and would merge them by key in "+b.Kind.APIVersion(b.To),
				"to keep replacing a list, add the item {$patch: replace} to it; to merge, convert the patch and its object by hand")
		case want == nil:
			f := findings[slices.IndexFunc(findings, func(f kube.Finding) bool { return f.Severity == finding.Error })]
			f.Message = "with this patch, " + f.Message
			return nil, []kube.Finding{f}
		default:
			trials = append(trials, trial{b, converted, want})
		}
	}
	var candidates []*jsontree.Value
	var findings []kube.Finding
	for i, b := range unseen {
		out, said := b.convertAlone(patch, policy)
		if out == nil {
			return nil, said
		}
		if i > 0 && !jsontree.Equal(out, candidates[0]) {
			return nil, disagreement()
		}
		candidates = []*jsontree.Value{out}
		findings = said
	}
	if unseen == nil {
		candidates, findings = proposals(patch, trials, policy)
	}
	for _, candidate := range candidates {
		if slices.ContainsFunc(trials, func(t trial) bool { return !t.passes(candidate) }) {
			continue
		}
		if len(candidate.Items()) == 0 && len(patch.Items()) > 0 {
			return nil, manual(nil, "this patch changes only fields that the new version does not have", "remove the patch")
		}
		if growth := len(candidate.Append(nil)) - len(patch.Append(nil)); growth > maxGrowth {
			return nil, manual(nil, fmt.Sprintf("to have the same effect, this patch would have to grow by %d KiB, with fields copied from its object", growth>>10),
				"move what the patch does into its object, or convert both by hand")
		}
		return candidate, findings
	}
	return nil, disagreement()
}

// maxGrowth is how many bytes a patch may gain. One that gains more is no longer a patch that anyone can review.
const maxGrowth = 4 << 10

// startsToMerge reports whether kustomize replaces a list of the patch now, and would merge it in the new version.
func (b Base) startsToMerge(patch, patched *jsontree.Value) bool {
	if b.From == b.To || !isForgotten(kube.Type(b.Value)) {
		return false
	}
	relabelled := b.Value.With("apiVersion", jsontree.NewString(b.Kind.APIVersion(b.To)))
	return !jsontree.Equal(kube.Body(patched), kube.Body(apply(relabelled, patch)))
}

func manual(path jsontree.Path, message, hint string) []kube.Finding {
	return []kube.Finding{kube.NewFinding(finding.Error, finding.ManualStep, path, message, hint)}
}

func disagreement() []kube.Finding {
	return manual(nil, "this patch applies to several objects, and after the conversion they need different patches", "give each object a patch of its own, or convert them by hand")
}

// proposals lists the forms that a patch may take, the least changed first.
func proposals(patch *jsontree.Value, trials []trial, policy engine.LossPolicy) (candidates []*jsontree.Value, findings []kube.Finding) {
	i := slices.IndexFunc(trials, func(t trial) bool { return t.From != t.To })
	if i < 0 {
		return []*jsontree.Value{patch}, nil
	}
	if patch.Kind() == jsontree.Array {
		return []*jsontree.Value{patch, trials[i].convertOperations(patch, policy)}, nil
	}
	own, findings := trials[i].convertFields(patch, policy)
	if own == nil {
		own = patch
		findings = nil
	}
	amended := own
	for _, t := range trials {
		amended = t.strategy().amend(amended, t.converted, apply(t.converted, amended), t.want)
	}
	return []*jsontree.Value{own, amended}, findings
}

// convertFields converts the fields that a merge patch has.
func (b Base) convertFields(patch *jsontree.Value, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	obj := patch.With("apiVersion", jsontree.NewString(b.Kind.APIVersion(b.From))).With("kind", jsontree.NewString(b.Kind.Kind))
	out, findings := b.Kind.ConvertPartial(obj, b.To, policy)
	if out == nil {
		return nil, findings
	}
	return out.With("apiVersion", patch.Get("apiVersion")).With("kind", patch.Get("kind")), findings
}

// convertOperations takes a JSON patch one operation at a time. One that no form fits stays, and so fails the trial.
func (t trial) convertOperations(patch *jsontree.Value, policy engine.LossPolicy) *jsontree.Value {
	var out []*jsontree.Value
	old := t.Value
	have := t.converted
	for _, operation := range patch.Items() {
		old = operate(old, operation)
		want, _ := t.convert(old, policy)
		if want == nil {
			return patch
		}
		moved := mapPointers(operation, func(path jsontree.Path) jsontree.Path { return t.Kind.MovedPath(path, t.From, t.To) })
		forms := [][]*jsontree.Value{{operation}, {moved}, {withValueIn(want, moved)}}
		if operation.Get("op").Text() != "test" {
			forms = append(forms, difference(nil, have, want))
		}
		i := slices.IndexFunc(forms, func(form []*jsontree.Value) bool { return jsontree.Equal(operate(have, form...), want) })
		out = append(out, forms[max(i, 0)]...)
		have = want
	}
	return jsontree.NewArray(out...)
}

// convertAlone converts a patch whose object is not known, if the result cannot depend on that.
func (b Base) convertAlone(patch *jsontree.Value, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding) {
	const hint = "convert the patch and its objects by hand"
	if b.From == b.To {
		return patch, nil
	}
	if patch.Kind() == jsontree.Array {
		var findings []kube.Finding
		out := patch.Map(func(step jsontree.Step, operation *jsontree.Value) *jsontree.Value {
			return mapPointers(operation, func(path jsontree.Path) jsontree.Path {
				moved, ok := b.ConvertPath(path)
				if !ok {
					findings = manual(jsontree.Path{step}, "this operation is on a field that changes in "+b.To+", and the patched object is not among these files", hint)
				}
				return moved
			})
		})
		if findings != nil {
			return nil, findings
		}
		return out, nil
	}
	out, findings := b.convertFields(patch, policy)
	for _, t := range b.Kind.Dependencies(b.From, b.To) {
		// Whether a default is due, or a list is whole, depends on the object.
		whole := t.Action == converter.Defaults && slices.Contains(t.Field, jsontree.Any()) && lacks(patch, t.Field)
		joined := t.Action == converter.Rewrites && !slices.Contains(t.Field, jsontree.Any()) && patch.At(t.Field) != nil && !jsontree.Equal(out, patch)
		if out != nil && (whole || joined) {
			return nil, manual(nil, "the conversion of "+t.Field.Pattern()+" depends on the patched object, which is not among these files", hint)
		}
	}
	return out, findings
}

// lacks reports whether a value has some parent of a pattern's field without the field.
func lacks(v *jsontree.Value, field jsontree.Path) (found bool) {
	v.Update(field.Parent(), func(parent *jsontree.Value) *jsontree.Value {
		found = found || parent.Child(field.Last()) == nil
		return parent
	})
	return found
}

// ConvertPath returns where a field is in the new version, and whether its value is the same there.
func (b Base) ConvertPath(path jsontree.Path) (jsontree.Path, bool) {
	if b.From == b.To {
		return path, true
	}
	for _, t := range b.Kind.Dependencies(b.From, b.To) {
		inside := path.HasPrefix(t.Field)
		around := !inside && len(path) < len(t.Field) && path.HasPrefix(t.Field[:len(path)])
		switch t.Action {
		case converter.Rejects, converter.Requires:
		case converter.Moves, converter.Defaults:
			if around {
				return path, false
			}
		default:
			if around || inside && (t.Inactive == nil || b.Value == nil || !t.Inactive(b.Value)) {
				return path, false
			}
		}
	}
	return b.Kind.MovedPath(path, b.From, b.To), true
}
