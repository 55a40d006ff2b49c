package kustomize

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/ordered"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// A traced build adds these fields to its objects: the first to say which object of which file it is, and the second, with a number, for each step that matches it.
const (
	tagField    = "crdshiftObject"
	markerField = "crdshiftStep"
)

// match is what the builds that take a step have shown of it.
type match struct {
	// candidates are the objects that its selector matches if its group and version are left out, as they are when it is taken.
	candidates []Object
	// isOpen says that there may be others, in a remote base or a chart.
	isOpen bool
}

// tracer asks kustomize which objects each step matches.
//
// It builds each kustomization with a marker patch before each step, which has the step's selector. Renames, labels and
// patterns thus count exactly as they do for the step. It then applies the marked patches in order, to have each object as a step finds it.
type tracer struct {
	*Repository
	files   *resourceFiles
	matches map[*step]*match
	// patched has the result of each patch on each object, so that overlays of one base share their work.
	patched map[patching]*jsontree.Value
	// finished has the forms in which each object leaves a build, by its number.
	finished map[int][]*jsontree.Value
	// everywhere has the objects of all the inputs, by kind.
	everywhere map[string][]Object
	// progress, if set, is told how many of the sources have been reached.
	progress func(done, total int)
}

type patching struct {
	step *step
	obj  *jsontree.Value
}

func (r *Repository) newTracer(kinds Kinds) *tracer {
	return &tracer{
		Repository: r, files: &resourceFiles{Kinds: kinds, byPath: map[string]*resourceFile{}},
		matches: map[*step]*match{}, patched: map[patching]*jsontree.Value{}, finished: map[int][]*jsontree.Value{}, everywhere: map[string][]Object{},
	}
}

// trace is one build to be made.
type trace struct {
	source *source
	// kinds has the names of those that are traced.
	kinds map[string]bool
	// steps has those of the whole build that get a marker, in order. A marker's number is its index.
	steps []*step
	// builds are tried in turn: with the patches, and if that fails without them.
	builds []render.Kustomization
}

// run finds the matches of every step, as far as they are of the kinds that wanted gives for a source.
func (t *tracer) run(ctx context.Context, pool *render.Pool, wanted func(*source) map[string]bool) error {
	type traced struct {
		*trace
		objects []render.Document
		isBuilt bool
	}
	build := func(tr *trace) traced {
		for _, k := range tr.builds {
			if objects, err := pool.Build(ctx, k); err == nil {
				return traced{tr, objects, true}
			}
		}
		return traced{trace: tr}
	}
	return ordered.Stream(ctx, t.traces(wanted), build, func(result traced) error {
		if result.isBuilt {
			t.readMarkers(result.trace, result.objects)
		} else {
			t.matchByType(result.trace, t.objectsOf(result.source, result.kinds))
		}
		return nil
	})
}

// traces yields what needs a build, and handles the rest itself.
func (t *tracer) traces(wanted func(*source) map[string]bool) iter.Seq[*trace] {
	return func(yield func(*trace) bool) {
		for i, s := range t.sources {
			if t.progress != nil {
				t.progress(i+1, len(t.sources))
			}
			if s.dir != "" && !s.isRoot() { // a component is traced with each kustomization that has it
				continue
			}
			tr := &trace{source: s, kinds: wanted(s)}
			isOpen := slices.ContainsFunc(s.closure(), t.lacksObjects)
			for _, st := range s.ownSteps() {
				if t.matches[st] == nil {
					t.matches[st] = &match{}
				}
				t.matches[st].isOpen = t.matches[st].isOpen || isOpen
			}
			switch {
			case len(tr.kinds) == 0:
			case s.reach == anywhere:
				t.matchByType(tr, t.objectsAnywhere(tr.kinds))
			default:
				t.matchByType(tr, t.templatesOf(s, tr.kinds))
				if s.isRoot() && !yield(t.prepare(tr)) {
					return
				}
			}
		}
	}
}

// ownSteps lists those that work on the objects of a source's own build: those of its level, and the field specs of all that it builds on.
func (s *source) ownSteps() (steps []*step) {
	for _, inner := range s.level() {
		steps = append(steps, inner.steps...)
	}
	return append(steps, s.fieldSpecsBelow()...)
}

func (t *tracer) prepare(tr *trace) *trace {
	closure := tr.source.closure()
	if tr.source.checkExpansions() != nil {
		return tr
	}
	tagged := render.Files{}
	for _, s := range closure {
		for _, path := range s.resources {
			if f := t.files.parsed(path, tr.kinds); f != nil {
				tagged[path] = f.tagged
			}
		}
		tr.steps = append(tr.steps, s.steps...)
	}
	tr.steps = slices.DeleteFunc(tr.steps, func(st *step) bool {
		name := st.selector.Type().Kind
		return plainKind.MatchString(name) && !tr.kinds[name]
	})
	for _, withPatches := range []bool{true, false} {
		k := tr.markedBuild(withPatches)
		maps.Copy(k.Files, tagged)
		tr.builds = append(tr.builds, k)
	}
	return tr
}

func (s *source) fieldSpecsBelow() (steps []*step) {
	for _, inner := range s.closure() {
		steps = append(steps, inner.fieldSpecs...)
	}
	return steps
}

// markedBuild returns the build with a marker before each traced step. Without the patches it still builds if one of them is broken, but misses their renames.
func (tr *trace) markedBuild(withPatches bool) render.Kustomization {
	markers := map[*step]*jsontree.Value{}
	for i, st := range tr.steps {
		operation := `[{"op": "add", "path": "/` + markerField + strconv.Itoa(i) + `", "value": true}]`
		markers[st] = jsontree.NewObject().With("target", st.selector.inAnyVersion()).With("patch", jsontree.NewString(operation))
	}
	k := tr.source.localBuild(func(st *step) (patches []*jsontree.Value) {
		if markers[st] != nil {
			patches = append(patches, markers[st])
		}
		if withPatches {
			patches = append(patches, st.asPatches()...)
		}
		return patches
	}, true)
	for _, s := range tr.source.closure() {
		if s.dir == "" || s.value == nil {
			continue
		}
		value, _ := jsontree.Parse([]byte(k.Files[s.file])) // localBuild wrote it
		if !withPatches {
			value = withoutFallibleSteps(value)
		}
		// The later steps cannot take a marker in their own lists. Theirs come first among the transformers, which follow those lists.
		var transformers []*jsontree.Value
		for i, st := range s.steps {
			if st.stage > inPatches && markers[st] != nil {
				name := jsontree.NewObject().With("name", jsontree.NewString("marker"+strconv.Itoa(i)))
				transformer := markers[st].With("apiVersion", jsontree.NewString("builtin")).With("kind", jsontree.NewString("PatchTransformer")).With("metadata", name)
				transformers = append(transformers, jsontree.NewString(string(transformer.Append(nil))))
			}
		}
		k.Files[s.file] = string(value.With("transformers", jsontree.NewArray(append(transformers, value.Get("transformers").Items()...)...)).Append(nil))
	}
	return k
}

func withoutFallibleSteps(kustomization *jsontree.Value) *jsontree.Value {
	for _, field := range []string{"patchesJson6902", "replacements", "vars", "replicas", "transformers", "configMapGenerator", "secretGenerator", "generators", "configurations", "crds", "openapi"} {
		kustomization = kustomization.With(field, nil)
	}
	return kustomization
}

// readMarkers takes each object of a build through the steps that marked it.
func (t *tracer) readMarkers(tr *trace, built []render.Document) {
	isOwn := map[*step]bool{}
	for _, st := range tr.source.ownSteps() {
		isOwn[st] = true
	}
	fieldSpecs := tr.source.fieldSpecsBelow()
	for _, document := range built {
		value, _ := jsontree.ParseExcept([]byte(document.Text), jsontree.Keys("spec")) // kustomize wrote it
		number, isTagged := value.Get(tagField).Int()
		if !isTagged || number < 0 || int(number) >= len(t.files.tags) {
			continue
		}
		o := t.files.tags[number]
		for _, st := range slices.Concat(tr.marking(value), fieldSpecs) {
			if isOwn[st] && st.mayMatchKind(o) {
				t.matches[st].candidates = append(t.matches[st].candidates, o)
			}
			if st.patch.value != nil && st.selector.selects(o.before()) {
				o.Value = t.apply(st, o)
			}
		}
		t.finished[int(number)] = append(t.finished[int(number)], o.Value)
	}
}

// marking lists the steps that marked an object, in order.
func (tr *trace) marking(obj *jsontree.Value) (steps []*step) {
	var numbers []int
	for _, m := range obj.Members() {
		number, isMarker := strings.CutPrefix(m.Name, markerField)
		if i, err := strconv.Atoi(number); isMarker && err == nil && i >= 0 && i < len(tr.steps) {
			numbers = append(numbers, i)
		}
	}
	slices.Sort(numbers)
	for _, i := range numbers {
		steps = append(steps, tr.steps[i])
	}
	return steps
}

// apply returns the object as it was if the patch fails.
func (t *tracer) apply(st *step, o Object) *jsontree.Value {
	key := patching{st, o.Value}
	if t.patched[key] == nil {
		t.patched[key] = o.Value
		if patched := o.Apply(st.patch.value); patched != nil {
			t.patched[key] = patched
		}
	}
	return t.patched[key]
}

// matchByType is for objects that no build shows. A step may match each one of its kind, unless both have a name and those differ.
func (t *tracer) matchByType(tr *trace, objects []Object) {
	for _, st := range tr.source.ownSteps() {
		for _, o := range objects {
			if st.mayMatchKind(o) && st.mayMatchName(o) {
				o.isUnbuilt = true
				t.matches[st].candidates = append(t.matches[st].candidates, o)
			}
		}
	}
}

func (t *tracer) objectsIn(paths []string, kinds map[string]bool) (objects []Object) {
	for _, path := range paths {
		if f := t.files.parsed(path, kinds); f != nil {
			objects = append(objects, f.objects...)
		}
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return !kinds[o.Kind.Kind] })
}

func (t *tracer) objectsOf(s *source, kinds map[string]bool) (objects []Object) {
	for _, inner := range s.closure() {
		objects = append(objects, t.objectsIn(inner.resources, kinds)...)
	}
	return objects
}

func (t *tracer) templatesOf(s *source, kinds map[string]bool) []Object {
	return t.objectsIn(t.templateFiles(s), kinds)
}

// templateFiles lists the inputs in the charts that a source builds on.
func (t *tracer) templateFiles(s *source) (paths []string) {
	for _, inner := range s.closure() {
		for _, dir := range inner.templates {
			paths = append(paths, t.places.templates[dir]...)
		}
	}
	return paths
}

func (t *tracer) objectsAnywhere(kinds map[string]bool) (objects []Object) {
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		if _, isKnown := t.everywhere[name]; !isKnown {
			t.everywhere[name] = t.objectsIn(t.manifestFiles(), map[string]bool{name: true})
		}
		objects = append(objects, t.everywhere[name]...)
	}
	return objects
}

// manifestFiles lists the inputs that may hold whole objects.
func (r *Repository) manifestFiles() (paths []string) {
	for _, f := range r.inputs {
		if f.MayBeYAML() && f.Path != "" && !r.patchFiles[f.Path] && !input.IsKustomization(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// lacksObjects reports whether a source lists objects that are in no file here.
func (t *tracer) lacksObjects(s *source) bool {
	isRemoteChart := func(dir string) bool { return len(t.places.templates[dir]) == 0 }
	return s.hasRemoteObjects || slices.ContainsFunc(s.templates, isRemoteChart)
}
