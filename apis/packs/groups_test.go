package packs_test

import (
	"slices"
	"testing"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// A command finds a pack by scanning its lines for groups. It would pass over the objects of a group that the scan misses.
func TestEachPackIsFoundByItsGroups(t *testing.T) {
	library := &catalog.Library{BuiltIn: packs.Files()}
	for _, pack := range must.Get(library.All()) {
		for _, set := range pack.Sets {
			for _, kind := range append(set.FormerGroups(), set.GroupKind) {
				if !slices.Contains(must.Get(library.ForGroups(func(group string) bool { return group == kind.Group })), pack) {
					t.Errorf("%s: %s is not found; write its document with group: at the start of a line", set.Place, kind)
				}
			}
		}
	}
	if core := must.Get(library.ForGroups(func(group string) bool { return group == "" })); len(core) != 1 || core[0].Name != "kubernetes" {
		t.Errorf("%d packs have the core group, and so are read for every input; want only kubernetes", len(core))
	}
}
