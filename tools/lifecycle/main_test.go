package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// upstream is a project's repository, and the folders that the generator is run on.
type upstream struct {
	t          *testing.T
	root, repo string
}

func newUpstream(t *testing.T) upstream {
	u := upstream{t: t, root: t.TempDir()}
	u.write("packs/shop/pack.yaml", "pack: shop\nreleases: []\ntitle: Shop\n")
	return u.repository("shop")
}

func (u upstream) repository(name string) upstream {
	u.repo = filepath.Join("example", name)
	u.write(filepath.Join(u.repo, "README"), "")
	u.git("init")
	return u
}

func (u upstream) write(name, text string) {
	u.t.Helper()
	path := filepath.Join(u.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		u.t.Fatal(err)
	}
}

func (u upstream) git(args ...string) {
	u.t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false"}
	if _, err := git(u.t.Context(), filepath.Join(u.root, u.repo), append(settings, args...)...); err != nil {
		u.t.Fatal(err)
	}
}

// release commits files, given as pairs of a name and a text, and tags the commit.
func (u upstream) release(tag string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		u.write(filepath.Join(u.repo, files[i]), files[i+1])
	}
	u.git("add", ".")
	u.git("commit", "--allow-empty", "--message", tag)
	u.git("tag", tag)
}

func (u upstream) generate(settings string) error {
	u.write("projects/shop.yaml", "repository: "+u.url()+"\nfirst: \"1.0\"\n"+settings)
	return run([]string{"-projects", u.root + "/projects", "-packs", u.root + "/packs", "-clones", u.root + "/clones", "shop"})
}

func (u upstream) url() string { return "file://" + filepath.Join(u.root, u.repo) }

// expect compares a generated file, without the comment that names the repository.
func (u upstream) expect(settings, name, want string) {
	u.t.Helper()
	if err := u.generate(settings); err != nil {
		u.t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(u.root, "packs/shop", name))
	if err != nil {
		u.t.Fatal(err)
	}
	got := string(data)
	if strings.HasPrefix(got, "#") {
		_, got, _ = strings.Cut(got, "\n")
	}
	if got != want {
		u.t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
	}
}

func widget(versions ...string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {{- include "labels" . }}
spec: {group: example.org, names: {kind: Widget}, versions: [` + strings.Join(versions, ", ") + "]}\n"
}

func served(name, flags, spec string) string {
	return fmt.Sprintf("{name: %s, served: true, %s schema: {openAPIV3Schema: {properties: {spec: %s } } } }", name, flags, spec)
}

const header = "format: 3\npack: shop\ngroup: example.org\nlifecycles:\n  Widget:\n"

func TestALifecycleFollowsTheTags(t *testing.T) {
	const stores, size, sizeAndColour = "storage: true,", "{properties: {size: {} } }", "{properties: {size: {}, colour: {} } }"
	u := newUpstream(t)
	u.release("v0.9.0")
	u.release("v1.0.0", "crds/w.yaml", widget(served("v1beta1", stores, sizeAndColour)))
	u.release("v1.0.1")
	u.release("v1.0.2", "crds/w.yaml", widget(served("v1beta1", stores, sizeAndColour), served("v1", "", size)))
	u.release("v1.1.0", "crds/w.yaml", widget(served("v1beta1", stores, size)))
	u.release("v1.2.0-rc.1", "crds/w.yaml", "")
	u.release("v1.2.0", "crds/w.yaml", widget(served("v1beta1", stores, size), served("v1", "", size)))
	u.release("v1.10.0", "crds/w.yaml", widget(served("v1beta1", "deprecated: true,", size), served("v1", stores, size)))
	u.expect("paths: [crds]", "pack.yaml", "pack: shop\nreleases: [\n  \"1.0\", \"1.0.2\", \"1.1\", \"1.2\", \"1.10\"]\ntitle: Shop\n")

	// The second run fetches into the clone that the first one made.
	u.release("v1.10.3", "crds/w.yaml", widget("{name: v1beta1, served: false}", served("v1", stores, size)))
	u.expect("paths: [crds]", "lifecycle.yaml", header+`    v1:
      introduced: "1.2"
      stored: "1.10"
      backported: ["1.0.2"]
      removedFields:
        spec.colour: "1.2"
    v1beta1:
      stored: "1.0"
      deprecated: "1.10"
      removed: "1.10.3"
      removedFields:
        spec.colour: "1.1"
`)
}

func TestOnlyAFieldThatIsNoLongerAllowedCountsAsRemoved(t *testing.T) {
	const ab = "{properties: {a: {}, b: {} } }"
	spec := func(fields string) string { return widget(served("v1", "", "{properties: {"+fields+" } }")) }
	u := newUpstream(t)
	u.release("v1.0.0", "w.yaml", spec(fmt.Sprintf("list: {items: %s }, open: %s, map: %s, gone: %s, back: {}, a.b: {}", ab, ab, ab, ab)))
	later := "list: {items: {properties: {a: {} } } }, open: {x-kubernetes-preserve-unknown-fields: true}, map: {additionalProperties: true}"
	u.release("v1.1.0", "w.yaml", spec(later))
	u.release("v1.2.0", "w.yaml", spec(later+", back: {}"))
	u.expect("paths: [w.yaml]", "lifecycle.yaml", header+`    v1:
      removedFields:
        spec.gone: "1.1"
        spec.list[*].b: "1.1"
        spec["a.b"]: "1.1"
`)
}

func TestChannelsAndCorrections(t *testing.T) {
	u := newUpstream(t)
	u.release("v1.0.0", "all/w.yaml", widget(served("v1alpha1", "", "{}"), served("v1", "", "{}")), "stable/w.yaml", widget(served("v1", "", "{}")))
	u.release("v1.1.0")
	u.expect(`paths: [all]
channels: [{answer: channel=stable, paths: [stable]}]
corrections: [{versions: [v1alpha1], deprecated: "1.1", source: the changelog}]`, "lifecycle.yaml", header+`    v1: {}
    v1alpha1: {deprecated: "1.1"}
---
format: 3
pack: shop
group: example.org
answer: channel=stable
lifecycles:
  Widget:
    v1alpha1: {served: false}
`)
}

func TestAProjectWhoseCRDsAreInItsComponents(t *testing.T) {
	u := newUpstream(t)
	controller := u.repository("controller")
	controller.release("v0.1.0", "crds/w.yaml", "apiVersion: apiextensions.k8s.io/v1beta1\nkind: CustomResourceDefinition\nspec: {group: example.org, names: {kind: Widget}, version: v1alpha1}")
	controller.release("v0.2.0", "crds/w.yaml", widget(served("v1", "", "{}")))
	u.release("v1.0.0", "links", controller.url()+"/releases/download/v0.1.0/crds.yaml")
	u.release("v2.0.0", "links", controller.url()+"/releases/download/v0.2.1/crds.yaml")
	u.expect("paths: [crds]\ncomponents: links", "lifecycle.yaml", header+"    v1: {introduced: \"2.0\"}\n    v1alpha1: {stored: \"1.0\", removed: \"2.0\"}\n")
}

func TestMistakesInAProjectFileAreErrors(t *testing.T) {
	u := newUpstream(t)
	u.release("v1.0.0", "crds/w.yaml", widget(served("v1", "", "{}")))
	for settings, want := range map[string]string{
		"paths: [config]":                    "at v1.0.0: there is no CRD",
		"paths: [crds]\npath: crds":          `unknown field "path"`,
		"paths: [crds]\ntagPrefix: release-": "has no tag like",
		`{removed: "1.0"}`:                   "needs a source",
		`{removed: "1.1", source: a plan}`:   `corrections mention ["1.1"]`,
		`{kinds: [Gadget], source: a guide}`: "matches no version",
	} {
		if strings.HasPrefix(settings, "{") {
			settings = "paths: [crds]\ncorrections: [" + settings + "]"
		}
		if err := u.generate(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: %v, want %q", settings, err, want)
		}
	}
}
