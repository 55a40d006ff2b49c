package kustomize

import (
	"context"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// Change is what is proposed for a patch, a selector or a field path.
type Change struct {
	// After is nil if the file must not be converted. It is Before if this value stays, with or without a finding.
	Before, After *jsontree.Value
	// Move is nil if the value has nothing to do with an old version.
	Move *reference.Move
	// Findings have paths that start at the value.
	Findings []kube.Finding
	// IsStale says that the findings are about the value as it is, whatever is converted.
	IsStale bool
	// IsUnbuilt says that no build here shows it together with one of its objects, as when that comes from a chart.
	IsUnbuilt bool
}

func (c *Change) edits() bool { return c != nil && !jsontree.Equal(c.Before, c.After) }

// Changes has the proposals for a repository. It is safe for concurrent use.
type Changes struct {
	byDocument map[document]map[string]*Change
	files      map[string]bool
	// Ties has the pairs of files that change together or not at all.
	Ties [][2]string
	// Revived has the objects that a selector will match only once they are converted, by the file of that selector.
	Revived map[string][]Object
}

// document identifies one, also inside a string.
type document struct{ file, text string }

// In returns those of a document, by the spelling of their paths. A patch has one for "", even if it stays.
func (cs *Changes) In(file, text string) map[string]*Change {
	if !cs.files[file] {
		return nil
	}
	return cs.byDocument[document{file, text}]
}

// Has reports whether a file has any patch or selector.
func (cs *Changes) Has(file string) bool { return cs.files[file] }

// Follow proposes how each patch, selector and field path follows its objects. progress may be nil. It fails only if ctx ends.
func (r *Repository) Follow(ctx context.Context, pool *render.Pool, kinds Kinds, progress func(done, total int)) (*Changes, error) {
	f := &proposer{tracer: r.newTracer(kinds), Kinds: kinds, Changes: &Changes{byDocument: map[document]map[string]*Change{}, files: map[string]bool{}, Revived: map[string][]Object{}}}
	if len(kinds.Moves.All()) == 0 {
		return f.Changes, nil
	}
	f.progress = progress
	if err := f.run(ctx, pool, f.kindsAtStake); err != nil {
		return nil, err
	}
	f.proposeAll()
	return f.Changes, nil
}

// kindsAtStake names the kinds for which a source must be traced: those that one of its steps selects,
// if the step or one of the objects may be in an old version. So a repository with nothing old is never built.
func (f *proposer) kindsAtStake(s *source) map[string]bool {
	kinds := map[string]bool{}
	var old map[string]bool
	for _, st := range s.ownSteps() {
		for _, m := range f.movesOf(st.selector) {
			if old == nil {
				old = f.oldKinds(s)
			}
			if old[m.Kind.Kind] || st.isWrittenForOld(m) {
				kinds[m.Kind.Kind] = true
			}
		}
	}
	return kinds
}

// movesOf lists those whose objects a selector matches, before or after.
func (f *proposer) movesOf(selector Selector) []*reference.Move {
	moves := f.Moves.All()
	if name := selector.Type().Kind; plainKind.MatchString(name) {
		moves = f.Moves.OfKind(name)
	}
	return slices.DeleteFunc(slices.Clone(moves), func(m *reference.Move) bool { return !selector.concerns(m) })
}

// oldKinds names the kinds that may be in an old version in a source's files.
func (f *proposer) oldKinds(s *source) map[string]bool {
	if s.reach == anywhere && f.oldAnywhere != nil {
		return f.oldAnywhere
	}
	paths := f.templateFiles(s)
	for _, inner := range s.closure() {
		paths = append(paths, inner.resources...)
	}
	kinds := map[string]bool{}
	if s.reach == anywhere {
		paths = f.manifestFiles()
		f.oldAnywhere = kinds
	}
	for _, path := range paths {
		for _, name := range f.tracer.files.skim(path).oldKinds {
			kinds[name] = true
		}
	}
	return kinds
}

// Patched gives the forms in which the objects of a repository leave its builds. It is safe for concurrent use.
type Patched struct{ byFile map[string][]patchedObject }

type patchedObject struct {
	written *jsontree.Value
	forms   []*jsontree.Value
}

// Patched builds each source that patches one of some kinds.
func (r *Repository) Patched(ctx context.Context, pool *render.Pool, kinds Kinds, names []string) Patched {
	t := r.newTracer(kinds)
	_ = t.run(ctx, pool, func(s *source) map[string]bool { // the caller sees the end of ctx too
		wanted := map[string]bool{}
		for _, st := range s.ownSteps() {
			for _, name := range names {
				if st.patch.value != nil && st.selector.selectsKind(kindNamed(name)) {
					wanted[name] = true
				}
			}
		}
		return wanted
	})
	p := Patched{byFile: map[string][]patchedObject{}}
	for number, forms := range t.finished {
		o := t.files.tags[number]
		p.byFile[o.File] = append(p.byFile[o.File], patchedObject{o.Value, forms})
	}
	for st, m := range t.matches {
		for _, o := range m.candidates {
			if st.owner.reach == anywhere && st.patch.value != nil && o.Value != nil && st.selector.selects(o.before()) {
				p.byFile[o.File] = append(p.byFile[o.File], patchedObject{o.Value, []*jsontree.Value{t.apply(st, o)}})
			}
		}
	}
	return p
}

// Forms lists those of an object in a file.
func (p Patched) Forms(file string, obj *jsontree.Value) (forms []*jsontree.Value) {
	for _, o := range p.byFile[file] {
		if jsontree.Equal(o.written, obj) {
			forms = append(forms, o.forms...)
		}
	}
	return forms
}
