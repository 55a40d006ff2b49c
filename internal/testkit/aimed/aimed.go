// Package aimed gives tests the built-in kinds and packs, aimed at some targets.
package aimed

import (
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// At returns the catalog for some targets, each a pack's NAME@RELEASE or a GROUP/VERSION, and some answers, each ID=VALUE.
func At(t testing.TB, targets ...string) *catalog.Catalog {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	library := &catalog.Library{BuiltIn: packs.Files()}
	request := &catalog.Request{}
	answers := map[string]string{}
	for _, target := range targets {
		if id, value, isAnswer := strings.Cut(target, "="); isAnswer {
			answers[id] = value
		} else if strings.Contains(target, "@") {
			releases, err := library.Releases([]string{target}, catalog.Environment{})
			check(err)
			request.Releases = append(request.Releases, releases...)
		} else {
			request.Versions = append(request.Versions, target)
		}
	}
	registry, err := conversion.NewRegistry(apis.Kinds()...)
	check(err)
	known, _, err := (*catalog.Catalog)(registry).Load(catalog.Sources{Packs: library, Request: request, Answers: answers})
	check(err)
	return known
}

// Value reads a YAML document, with its fields in the order in which they are written.
func Value(t testing.TB, text string) *jsontree.Value {
	t.Helper()
	doc := &manifest.Document{Text: text}
	value, fault := doc.Value()
	if fault != nil {
		t.Fatalf("%q: %v", text, fault)
	}
	root, _ := doc.Root() // it has a value
	return root.Order(value)
}
