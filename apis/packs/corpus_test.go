package packs_test

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var objects = flag.Int("objects", 40, "objects to generate for each old version") //nolint:gochecknoglobals // a test flag

// The built-in kinds have no CRDs. Their judges are k8s.io/api, in kubernetes_test.go, and kube-apiserver, in e2e.
//
// A document in testdata/PACK with corpusAnswers gives the answers under which the pack is tested.
func TestPacksAgainstTheirCRDs(t *testing.T) {
	corpus.Files(t, "releases/*") // skips the test if there is no corpus
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		var answers *jsontree.Value
		for _, doc := range documents(t, pack, "corpusAnswers") {
			answers = doc.Get("corpusAnswers")
		}
		// Each version is taken as the last release that serves it has it.
		schemas := map[schema.GroupVersionKind]*crd.Version{}
		history := history{}
		for _, folder := range foldersOf(t, pack) {
			for _, definition := range crdsOf(t, folder.path+"/*") {
				checkLifecycle(t, pack, folder.release, answersOf(cmp.Or(folder.answers, answers)), definition)
				for _, name := range definition.Served() {
					schemas[definition.Defines().WithVersion(name)] = definition.Version(name)
					history.add(definition.Defines().WithVersion(name), definition.Version(name))
				}
			}
		}
		known := aimed.At(t, append(texts(answers), pack.Name+"@")...)
		for _, set := range pack.Sets {
			versions := map[string]*crd.Version{}
			for name, version := range set.Versions {
				if v := schemas[versionType(set, name)]; v != nil && !version.Manual {
					versions[name] = v
				}
			}
			if len(versions) < 2 || versions[set.Hub] == nil {
				continue
			}
			set = set.WithAnswers(answersOf(answers))
			t.Run(set.Kind+"/differences", func(t *testing.T) { checkDifferences(t, set, versions, history) })
			for name, v := range versions {
				if name != set.Hub {
					t.Run(set.Kind+"/"+name, func(t *testing.T) {
						convertGenerated(t, pack, known, set, versionType(set, name), v, versions[set.Hub])
					})
				}
			}
		}
	})
}

// crdFolder is a folder of the corpus with the CRDs of one release.
type crdFolder struct {
	path, release string
	answers       *jsontree.Value
}

// foldersOf lists a pack's folders, oldest first. A folder is named after its release, unless a document in testdata/PACK
// has its name as folder, and gives its release. That document may also give the answers that select these CRDs.
func foldersOf(t *testing.T, pack *catalog.Pack) (folders []crdFolder) {
	for _, path := range slices.Concat(corpus.Files(t, "releases/*/*"), corpus.Files(t, "other-crds/*/*")) {
		project, name := filepath.Dir(path), filepath.Base(path)
		if filepath.Base(project) != pack.Name {
			continue
		}
		folder := crdFolder{path: filepath.Join(filepath.Base(filepath.Dir(project)), pack.Name, name), release: name}
		for _, doc := range documents(t, pack, "folder") {
			if doc.Get("folder").Text() == name {
				folder.release = cmp.Or(doc.Get("release").Text(), name)
				folder.answers = doc.Get("answers")
			}
		}
		folder.release = must.Get(pack.Release(folder.release))
		folders = append(folders, folder)
	}
	if len(folders) == 0 {
		t.Skip("the corpus has no CRDs of this pack")
	}
	slices.SortStableFunc(folders, func(a, b crdFolder) int {
		return slices.Index(pack.Releases, a.release) - slices.Index(pack.Releases, b.release)
	})
	return folders
}

func crdsOf(t *testing.T, glob string) (crds []*crd.CRD) {
	for _, obj := range corpus.Objects(t, glob) {
		if obj.Get("kind").Text() == "CustomResourceDefinition" {
			crds = append(crds, must.Get(crd.Parse(obj.Append(nil))))
		}
	}
	return crds
}

func checkLifecycle(t *testing.T, pack *catalog.Pack, release string, answers map[string]string, definition *crd.CRD) {
	kind := definition.Defines()
	i := slices.IndexFunc(pack.Sets, func(set *rules.Set) bool { return set.GroupKind == kind || slices.Contains(set.FormerGroups(), kind) })
	if i < 0 {
		t.Errorf("%s has %s, which the pack lacks", release, kind)
		return
	}
	var got []string
	for _, name := range pack.Served(pack.Sets[i].WithAnswers(answers), release) {
		if gvk := versionType(pack.Sets[i], name); gvk.Group == kind.Group {
			got = append(got, gvk.Version)
		}
	}
	slices.Sort(got)
	if want := slices.Sorted(slices.Values(definition.Served())); !slices.Equal(got, want) {
		t.Errorf("%s serves %s in %v, and the pack says %v", release, kind, want, got)
	}
}

func checkDifferences(t *testing.T, set *rules.Set, versions map[string]*crd.Version, history history) {
	shapes := map[string]*shape.Node{}
	for name, v := range versions {
		shapes[name] = must.Get(v.Shape())
		if name != set.Hub {
			shapes[name] = history.shape(versionType(set, name))
		}
	}
	for _, f := range set.Check(shapes) {
		// A field that a release takes out of the hub blocks as a precondition, and needs no rule.
		isRemoved := func(removed rules.RemovedField) bool {
			return strings.HasPrefix(f.Message, removed.Field.Pattern()+" is in ")
		}
		if !slices.ContainsFunc(set.Versions[set.Hub].RemovedFields, isRemoved) {
			t.Errorf("%s:%d: %s", f.File, f.Line, f.Message)
		}
	}
}

// convertGenerated takes objects that the old schema accepts through the pack, with no schema. Each must be
// refused, or else be valid in the new version and have each of its strings there or named by a finding.
//
// A document in testdata/PACK with a kind and a list of regular expressions as tightened names the validation
// that the new version adds and that the pack leaves to the API server. The pack's page must list those.
// One with a kind and notGenerated says why no valid object of that kind can be made.
func convertGenerated(t *testing.T, pack *catalog.Pack, known *catalog.Catalog, set *rules.Set, old schema.GroupVersionKind, from, to *crd.Version) {
	k := known.Lookup(set.GroupKind)
	for _, doc := range documents(t, pack, "notGenerated") {
		if doc.Get("kind").Text() == k.Kind {
			t.Skip(doc.Get("notGenerated").Text())
		}
	}
	var tightened []*regexp.Regexp
	for _, doc := range documents(t, pack, "tightened") {
		for _, pattern := range doc.Get("tightened").Items() {
			if doc.Get("kind").Text() == k.Kind {
				tightened = append(tightened, regexp.MustCompile(pattern.Text()))
			}
		}
	}
	pinned := pinnedFields(t, pack, k.Kind)
	faults := map[string]string{}
	var valid, converted int
	for seed := range uint64(*objects) {
		obj := generateValid(from, old, seed, pinned)
		if obj == nil {
			continue
		}
		valid++
		out, findings, err := k.ConvertManifest(obj, to.Name, engine.RefuseLoss)
		if must.Do(err); out == nil {
			for _, f := range findings {
				if f.Code != finding.ManualStep && f.Severity == finding.Error {
					faults[f.Path.Pattern()] = fmt.Sprintf("seed %d: it is refused with no manual step: %s", seed, f.Message)
				}
			}
			continue
		}
		if len(known.Goal(set.GroupKind).Unmet(out)) > 0 {
			continue
		}
		converted++
		for _, fault := range must.Get(to.Validator()).Validate(out, strict.Create) {
			if !slices.ContainsFunc(tightened, func(r *regexp.Regexp) bool { return !fault.Unknown && r.MatchString(fault.Message) }) {
				faults[fault.Field] = fmt.Sprintf("seed %d: %s", seed, fault.Message)
			}
		}
		for _, path := range lostInSilence(obj, out, findings) {
			faults[path.Pattern()] = fmt.Sprintf("seed %d: %s went in silence", seed, path)
		}
	}
	for _, fault := range faults {
		t.Error(fault)
	}
	if t.Logf("%d valid, %d converted", valid, converted); valid < *objects/2 || converted == 0 {
		t.Errorf("of %d objects only %d were valid and %d converted, which shows too little", *objects, valid, converted)
	}
}

var uniqueText = regexp.MustCompile(`^u\d+x$`)

// lostInSilence lists the unique strings of an object that are neither in its conversion nor named by a finding.
func lostInSilence(obj, out *jsontree.Value, findings []kube.Finding) (lost []jsontree.Path) {
	text := strings.ToLower(out.String())
	obj.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if slices.ContainsFunc(findings, func(f kube.Finding) bool { return slices.Equal(f.Path, path) }) {
			return false
		}
		if uniqueText.MatchString(v.Text()) && !strings.Contains(text, v.Text()) {
			lost = append(lost, path)
		}
		return true
	})
	return lost
}

// pinnedFields returns fields of spec for every generated object of a kind, from a document with that kind and
// the key pinned. It is for fields that no rule touches, and whose CEL rules chance would seldom meet.
func pinnedFields(t *testing.T, pack *catalog.Pack, kind string) []jsontree.Member {
	for _, doc := range documents(t, pack, "pinned") {
		if doc.Get("kind").Text() == kind {
			return doc.Get("pinned").Members()
		}
	}
	return nil
}

// generateValid makes a dense object, and takes out what the schema's CEL rules refuse. It returns nil if that does not help.
func generateValid(v *crd.Version, gvk schema.GroupVersionKind, seed uint64, pinned []jsontree.Member) *jsontree.Value {
	g := generate.New(seed)
	validator := must.Get(v.Validator())
	for density := []float64{0.15, 0.4, 0.7}[seed%3]; density > 0.01; density /= 2 {
		count := 0
		obj := g.Valid(must.Get(v.Definition()).Schema.OpenAPIV3Schema, generate.Plan{
			Wanted: func(at jsontree.Path, _ *apiextensionsv1.JSONSchemaProps) bool {
				return at[0].Name != "status" && (len(at) == 1 || !at.Last().IsKey() || g.Float64() < density)
			},
			Text: func(jsontree.Path) string {
				count++
				return fmt.Sprintf("u%dx", count)
			},
		}, gvk.GroupVersion().String(), gvk.Kind)
		for _, field := range pinned {
			obj = obj.Set(jsontree.Path{jsontree.Key("spec"), jsontree.Key(field.Name)}, field.Value)
		}
		for range 4 {
			faults := validator.Validate(obj, strict.Create)
			if len(faults) == 0 {
				return obj
			}
			for _, fault := range slices.Backward(faults) {
				if path, _ := obj.Resolve(fault.Field); len(path) > 1 {
					obj = obj.Set(path, nil)
				}
			}
		}
	}
	return nil
}
