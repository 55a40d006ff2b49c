package catalog_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// shopAndBroken has the frozen sample of format 3, and a pack that cannot be parsed.
func shopAndBroken() fs.FS {
	return fstest.MapFS{
		"shop/pack.yaml":   {Data: must.Get(os.ReadFile("../engine/rules/testdata/format3.yaml"))},
		"broken/pack.yaml": {Data: []byte("format: 3\ngroup: broken.org # why\nversions: {old.broken.org/v1beta1: [}\n")},
	}
}

// routeGoal takes a release of shop, or a version.
func routeGoal(target string) *catalog.Goal {
	library := &catalog.Library{BuiltIn: shopAndBroken()}
	request := &catalog.Request{Versions: []string{target}}
	if strings.HasPrefix(target, "shop") {
		request = &catalog.Request{Releases: must.Get(library.Releases([]string{target}, catalog.Environment{}))}
	}
	loaded, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: library, Request: request})
	return must.Get(loaded, err).Goal(schema.GroupKind{Group: "example.org", Kind: "Route"})
}

func route(spec string) *jsontree.Value {
	return must.Get(jsontree.Parse([]byte(`{"apiVersion": "example.org/v1", "kind": "Route", "spec": ` + spec + `}`)))
}

func brief(findings []kube.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Path))
	}
	return strings.Join(lines, ", ")
}

func TestPreconditionsDependOnTheRelease(t *testing.T) {
	const stalls = "error unmet-precondition spec.template"
	for target, want := range map[string]string{
		"shop@2.0":       stalls,
		"shop@3.0":       stalls + ", error unmet-precondition spec.legacy",
		"example.org/v1": stalls + ", warning unmet-precondition spec.legacy",
	} {
		if got := brief(routeGoal(target).Unmet(route(`{"template": ".Updated", "legacy": 1}`))); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestAGoalFinishesAHalfMigratedObject(t *testing.T) {
	goal := routeGoal("shop@2.0")
	half := route(`{"mode": "Idle", "validation": "client"}`)
	if got, want := brief(goal.Leftovers(half)), "error invalid-value spec.mode, error unknown-field spec.validation"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	out, findings := goal.Finish(half)
	if !jsontree.Equal(out, route(`{"mode": "WhenIdle"}`)) || brief(findings) != "warning retired-field spec.validation" {
		t.Errorf("it is finished as %s, with %s", out, brief(findings))
	}
	if got := goal.Leftovers(half.With("apiVersion", jsontree.NewString("example.org/v1beta1"))); got != nil {
		t.Errorf("an old object has the leftovers %s", brief(got))
	}
}

func TestWhichReleaseIsMeant(t *testing.T) {
	for target, want := range map[string]string{
		"shop@1.0":    "1.0 serves v1beta1, stores v1beta1",
		"shop@1.0.2":  "1.0 serves v1beta1, stores v1beta1",
		"shop@v1.0.9": "1.0.3 serves v1, stores v1beta1",
		"shop@2.0.1":  "2.0 serves v1, stores v1",
		"shop@3.10":   "3.0 serves v1, stores v1",
	} {
		goal := routeGoal(target)
		if got := fmt.Sprintf("%s serves %s, stores %s", goal.Release().Release, goal.Version, goal.Storage()); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestAPackIsReadOnlyForItsGroups(t *testing.T) {
	for group, isRead := range map[string]bool{"example.org": false, "legacy.example.org": false, "broken.org": true, "old.broken.org": true} {
		library := &catalog.Library{BuiltIn: shopAndBroken()}
		releases, err := library.Releases([]string{"all"}, catalog.Environment{MayHave: func(other string) bool { return other == group }})
		hasShop := slices.ContainsFunc(releases, func(r catalog.Release) bool { return r.Name == "shop 3.0" })
		if (err != nil) != isRead || hasShop == isRead {
			t.Errorf("%s: got %v and %v", group, releases, err)
		}
	}
}
