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
	candidates := n.find(noise.Place{Input: kube.Body(src), Output: kube.Body(out), From: e.From.Shape, To: e.To.Shape})
	if len(candidates) == 0 || n.baseline() == nil {
		return out
	}
	return n.undo(out, candidates)
}

// noiseSearch looks for noise in one reply.
type noiseSearch struct {
	*exchange
	out   *jsontree.Value
	moved spellings
	// baseline returns what out is on the way back.
	baseline func() *jsontree.Value
}

// candidate is an edit that may undo noise. If it does more than that, its parts are tried.
type candidate struct {
	path  jsontree.Path
	value *jsontree.Value // nil removes the field
	parts []candidate
}

// undo makes those of the edits that the webhook does not notice. Mostly that is all, and takes one call.
func (n *noiseSearch) undo(v *jsontree.Value, candidates []candidate) *jsontree.Value {
	edited := v
	for _, s := range candidates {
		edited = edited.Set(s.path, s.value)
	}
	switch half := len(candidates) / 2; {
	case len(candidates) == 0 || jsontree.Equal(n.back(edited), n.baseline()):
		return edited
	case half == 0:
		return n.undo(v, candidates[0].parts)
	default:
		return n.undo(n.undo(v, candidates[:half]), candidates[half:])
	}
}

// find lists the candidates inside a place.
func (n *noiseSearch) find(p noise.Place) (candidates []candidate) {
	origins := originsOf(p.Input, p.Output)
	for _, c := range p.Children() {
		if origin := origins[c.Path.Last().Name].Value; !noise.IsZero(c.Output) && len(origin.Members())+len(origin.Items()) > 0 {
			c.Input = jsontree.Align(origin, c.Output, jsontree.ByContent).Apply(origin)
		}
		isAdded := c.Input == nil && c.Path.Last().IsKey()
		switch {
		case jsontree.Equal(c.Input, c.Output):
		case isAdded && !p.NeedsZero(c.Path.Last(), noise.Whole) && n.isBlank(c):
			candidates = append(candidates, candidate{path: c.Path, parts: n.find(c)})
		case c.Output.IsCollection():
			candidates = append(candidates, n.find(c)...)
		default:
			if written := n.moved.asWritten(c.Path, c.Input, c.Output); written != nil && c.To.Admits(written) {
				candidates = append(candidates, candidate{path: c.Path, value: written})
			}
		}
	}
	for _, m := range p.Input.Members() {
		c := p.Child(jsontree.Key(m.Name))
		if p.Output.Kind() != jsontree.Object || c.Output != nil || !noise.IsZero(c.Input) {
			continue
		}
		if fitted, _ := c.To.Fit(c.Input); fitted != nil {
			candidates = append(candidates, candidate{path: c.Path, value: fitted})
		}
	}
	return candidates
}

// isBlank reports whether a value holds only zeros, and the way back would show if one of them mattered.
func (n *noiseSearch) isBlank(p noise.Place) bool {
	switch {
	case !noise.IsZero(p.Output):
		return false
	case p.Output.Kind() == jsontree.Object:
		return !slices.ContainsFunc(p.Children(), func(c noise.Place) bool { return !n.isBlank(c) })
	case p.From != nil || p.Output.Kind() == jsontree.Null || p.Output.Kind() == jsontree.Array:
		return true
	}
	// The old version has no such field. If another value does not show there either, nothing can be learnt of this one.
	back := n.back(n.out.Set(p.Path, noise.NonZero(p.Output)))
	return back != nil && !jsontree.Equal(back, n.baseline())
}
