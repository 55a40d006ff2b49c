package kustomize_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
)

// Whole plans are tested in migrate/files, where kustomize itself judges them.

func TestIsSelector(t *testing.T) {
	document := aimed.Value(t, `
patches: [{target: {}, patch: a}]
replacements: [{source: {}, targets: [{select: {}, reject: [{}]}]}]
spec: {target: {name: a}, source: {}}`)
	for field, want := range map[string]bool{
		"patches[0].target":                    true,
		"replacements[0].source":               true,
		"replacements[0].targets[0].select":    true,
		"replacements[0].targets[0].reject[0]": true,
		"replacements[0].targets[0]":           false,
		"spec.target":                          false,
		"spec.source":                          false,
	} {
		path, _ := document.Resolve(field)
		if document.At(path).Kind() != jsontree.Object || kustomize.IsSelector(document, path) != want {
			t.Errorf("%s is a selector: %v", field, !want)
		}
	}
}

func TestPatchFiles(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{
		"kustomization.yaml": "resources: [., object.yaml]\npatches: [{path: a.yaml}, {path: absent.yaml}]\npatchesStrategicMerge: [broken.yaml]\ntransformers: [., config.yaml]",
		"config.yaml":        "{kind: PatchTransformer, path: b.yaml, target: {kind: A}}\n---\n{kind: PatchStrategicMergeTransformer, paths: [c.yaml]}",
		"object.yaml":        "kind: A",
		"broken.yaml":        "[",
		"a.yaml":             "kind: A",
		"b.yaml":             "[]",
		"c.yaml":             "kind: A",
	}
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inputs, err := input.List([]string{dir}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	repository := kustomize.Read(inputs.Files, nil)
	got := slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(name string) bool { return !repository.IsPatch(filepath.Join(dir, name)) })
	if want := []string{"a.yaml", "b.yaml", "broken.yaml", "c.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
