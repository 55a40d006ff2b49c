package packs_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/builtin"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// An object that has the newest apiVersion fails if it has a field that the rules take away. So that must be no field of that version.
func TestNoValidFieldCountsAsALeftover(t *testing.T) {
	corpus.Files(t, "releases/*") // skips the test if there is no corpus
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		valid := map[rules.Place]string{}
		check := func(set *rules.Set, has func(jsontree.Path) bool) {
			for field, place := range set.RetiredFields() {
				if has(must.Get(jsontree.ParsePattern(field))) {
					valid[place] = set.Kind + " " + set.Hub + " has " + field
				}
			}
		}
		if pack.Name == "kubernetes" {
			for _, set := range pack.Sets {
				check(set, func(field jsontree.Path) bool { return isBuiltInField(set, field) })
			}
		} else {
			for _, folder := range foldersOf(t, pack) {
				for _, definition := range crdsOf(t, folder.path+"/*") {
					if set := pack.Set(definition.Defines()); set != nil && slices.Contains(definition.Served(), set.Hub) {
						root := must.Get(definition.Version(set.Hub).Shape())
						check(set.ForRelease(folder.release), func(field jsontree.Path) bool { return declares(root, field) })
					}
				}
			}
		}
		for place, what := range valid {
			t.Errorf("%s: %s, so this rule needs stillValid: true", place, what)
		}
	})
}

func declares(n *shape.Node, pattern jsontree.Path) bool {
	for _, step := range pattern {
		switch {
		case n == nil:
		case step.IsKey():
			n = n.Properties[step.Name] // a map's key may be one that a validation rule forbids
		default:
			n = cmp.Or(n.Items, n.Values)
		}
	}
	return n != nil
}

func isBuiltInField(set *rules.Set, pattern jsontree.Path) bool {
	value := jsontree.NewInt(1)
	for _, step := range slices.Backward(pattern) {
		if step.IsKey() {
			value = jsontree.NewObject().With(step.Name, value)
		} else {
			value = jsontree.NewArray(value)
		}
	}
	apiVersion := jsontree.NewString(set.WithVersion(set.Hub).GroupVersion().String())
	findings, checked := builtin.Check(value.With("apiVersion", apiVersion).With("kind", jsontree.NewString(set.Kind)))
	return checked && !slices.ContainsFunc(findings, func(f kube.Finding) bool { return f.Code == finding.UnknownField })
}

// Each fixture's input is given only its new apiVersion. Finishing that may stop, or leave out an old default,
// but it may write no value that the real conversion does not.
func TestHalfMigratedFixturesAreFinishedAsTheyAreConverted(t *testing.T) {
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		for _, fixture := range documents(t, pack, "output") {
			name, want := fixture.Get("name").Text(), fixture.Get("output")
			set := pack.Set(kube.Type(want).GroupKind())
			if set == nil || kube.Version(want) != set.Hub {
				continue
			}
			set = set.WithAnswers(answersOf(fixture.Get("answers"))).ForRelease(must.Get(pack.Release(fixture.Get("for").Text())))
			for _, l := range set.Leftovers(want) {
				t.Errorf("%s: in the output, %s", name, l.Message)
			}
			half := fixture.Get("input").With("apiVersion", want.Get("apiVersion"))
			got, _ := set.Finish(half)
			got.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
				if v.Kind() > jsontree.Null && v.Kind() < jsontree.Array && !jsontree.Equal(v, want.At(path)) && !jsontree.Equal(v, half.At(path)) {
					t.Errorf("%s: %s is finished as %s, and converted to %s", name, path, v, want.At(path))
				}
				return true
			})
		}
	})
}
