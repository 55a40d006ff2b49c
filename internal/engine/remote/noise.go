package remote

import (
	"slices"
	"sync"

	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// withoutNoise undoes what a webhook's Go types do to any object that passes through them: they
// write zero values that it lacked, leave out those that it had, and respell quantities and times.
//
// A difference that looks like one of those may still be meant, as false is in a field whose absence
// means true. So each is undone only if the webhook cannot tell: the way back must give the same reply.
// The lists of src are aligned with those of out.
func (e *exchange) withoutNoise(src, out *jsontree.Value) *jsontree.Value {
	if src.Get("status") == nil && noise.IsZero(out.Get("status")) {
		out = out.With("status", nil)
	}
	n := &noiseSearch{exchange: e, out: out, moved: movedScalars(kube.Body(src), kube.Body(out))}
	n.baseline = sync.OnceValue(func() *jsontree.Value { return e.back(out) })
	suspects := n.find(noise.Place{Input: kube.Body(src), Output: kube.Body(out), From: e.From.Shape, To: e.To.Shape})
	if len(suspects) == 0 || n.baseline() == nil {
		return out
	}
	return n.undo(out, suspects)
}

// noiseSearch looks for noise in one reply.
type noiseSearch struct {
	*exchange
	out   *jsontree.Value
	moved spellings
	// baseline returns what out is on the way back.
	baseline func() *jsontree.Value
}

// suspect is an edit that may undo noise. If it does more than that, its parts are tried.
type suspect struct {
	path  jsontree.Path
	value *jsontree.Value // nil removes the field
	parts []suspect
}

// undo makes those of the edits that the webhook does not notice. Mostly that is all, and takes one call.
func (n *noiseSearch) undo(v *jsontree.Value, suspects []suspect) *jsontree.Value {
	edited := v
	for _, s := range suspects {
		edited = edited.Set(s.path, s.value)
	}
	switch half := len(suspects) / 2; {
	case len(suspects) == 0 || jsontree.Equal(n.back(edited), n.baseline()):
		return edited
	case half == 0:
		return n.undo(v, suspects[0].parts)
	default:
		return n.undo(n.undo(v, suspects[:half]), suspects[half:])
	}
}

// childrenOf returns the places of the output's fields or items.
func childrenOf(p noise.Place) (children []noise.Place) {
	p.Output.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		children = append(children, p.Child(step))
		return value
	})
	return children
}

// find lists the suspects inside a place.
func (n *noiseSearch) find(p noise.Place) (suspects []suspect) {
	origins := originsOf(p.Input, p.Output)
	for _, c := range childrenOf(p) {
		if origin := origins[c.Path.Last().Name].Value; !noise.IsZero(c.Output) && len(origin.Members())+len(origin.Items()) > 0 {
			c.Input = jsontree.Align(origin, c.Output, jsontree.ByContent).Apply(origin)
		}
		switch {
		case jsontree.Equal(c.Input, c.Output):
		case c.Input == nil && c.Path.Last().IsKey() && !isNeeded(p, c) && n.isBlank(c):
			suspects = append(suspects, suspect{path: c.Path, parts: n.find(c)})
		case c.Output.Kind() == jsontree.Object || c.Output.Kind() == jsontree.Array:
			suspects = append(suspects, n.find(c)...)
		default:
			if written := n.moved.asWritten(c.Path, c.Input, c.Output); written != nil && c.To.Admits(written) {
				suspects = append(suspects, suspect{path: c.Path, value: written})
			}
		}
	}
	for _, m := range p.Input.Members() {
		c := p.Child(jsontree.Key(m.Name))
		if p.Output.Kind() != jsontree.Object || c.Output != nil || !noise.IsZero(c.Input) {
			continue
		}
		if fitted, _ := c.To.Fit(c.Input); fitted != nil {
			suspects = append(suspects, suspect{path: c.Path, value: fitted})
		}
	}
	return suspects
}

// isNeeded reports whether the absence of a field would mean something else: another default, or an object that lacks a newly required field.
func isNeeded(parent, field noise.Place) bool {
	name := field.Path.Last().Name
	wasRequired := parent.Input != nil && parent.From != nil && slices.Contains(parent.From.Required, name)
	return slices.Contains(parent.To.Required, name) && !wasRequired ||
		field.To.HasDefault && field.Output.Kind() != jsontree.Null && !jsontree.Equal(field.To.Default, field.Output)
}

// isBlank reports whether a value holds only zeros, and the way back would show if one of them mattered.
func (n *noiseSearch) isBlank(p noise.Place) bool {
	switch {
	case !noise.IsZero(p.Output):
		return false
	case p.Output.Kind() == jsontree.Object:
		return !slices.ContainsFunc(childrenOf(p), func(c noise.Place) bool { return !n.isBlank(c) })
	case p.From != nil || p.Output.Kind() == jsontree.Null || p.Output.Kind() == jsontree.Array:
		return true
	}
	// The old version has no such field. If another value does not show there either, nothing can be learnt of this one.
	back := n.back(n.out.Set(p.Path, noise.NonZero(p.Output)))
	return back != nil && !jsontree.Equal(back, n.baseline())
}
