// Package diagnose finds the field that was meant where an unknown one was written.
package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// metadata is the shape of the metadata fields that people write, which a CRD's schema leaves out.
func metadata() *shape.Node {
	n := &shape.Node{Type: "object", Properties: map[string]*shape.Node{}}
	for typ, names := range map[string][]string{
		"string": {"name", "generateName", "namespace"},
		"object": {"labels", "annotations"},
		"array":  {"finalizers", "ownerReferences"},
	} {
		for _, name := range names {
			n.Properties[name] = &shape.Node{Type: typ}
		}
	}
	return n
}

// fields returns the named fields of the object at the path.
func fields(root *shape.Node, path jsontree.Path) map[string]*shape.Node {
	node := root.At(path)
	switch {
	case len(path) == 0:
		all := map[string]*shape.Node{"apiVersion": {Type: "string"}, "kind": {Type: "string"}}
		maps.Copy(all, root.Properties)
		all["metadata"] = metadata()
		return all
	case node == nil:
		return nil
	case node.Open && path.Last() == jsontree.Key("metadata"):
		return metadata().Properties
	}
	return node.Properties
}

// Typo returns the sibling whose name is nearest to the field's, if one is near enough.
func Typo(root *shape.Node, path jsontree.Path) (name string, ok bool) {
	plain := strings.NewReplacer("-", "", "_", "")
	written := plain.Replace(strings.ToLower(path.Last().Name))
	best := min(len(written)/3, 2) + 1
	for _, candidate := range slices.Sorted(maps.Keys(fields(root, path.Parent()))) {
		meant := plain.Replace(strings.ToLower(candidate))
		distance := levenshtein.ComputeDistance(written, meant)
		if distance == 2 && swapped(written, meant) {
			distance = 1
		}
		if distance < best {
			name = candidate
			best = distance
		}
	}
	return name, name != ""
}

// swapped reports whether a and b differ only by two neighbouring letters.
func swapped(a, b string) bool {
	for i := 0; i+1 < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Misplaced returns the nearest paths, at most reach levels up and down from
// the field, where the schema has one of that name that could hold its value.
func Misplaced(root *shape.Node, path jsontree.Path, value *jsontree.Value, reach int) []jsontree.Path {
	seen := map[string]bool{}
	for ring := []jsontree.Path{path.Parent()}; reach >= 0; reach-- {
		var found, next []jsontree.Path
		for _, at := range ring {
			if seen[at.String()] {
				continue
			}
			seen[at.String()] = true
			here := fields(root, at)
			if node := here[path.Last().Name]; node != nil && (node.Admits(value) || value.Kind() == jsontree.Null) {
				found = append(found, at.Child(path.Last()))
			}
			next = append(next, neighbours(at, here)...)
		}
		if len(found) > 0 {
			return found
		}
		ring = next
	}
	return nil
}

// Either spells the first few of the places that [Misplaced] found.
func Either(paths []jsontree.Path) string {
	var names []string
	for _, path := range paths[:min(len(paths), 4)] {
		names = append(names, path.String())
	}
	return strings.Join(names, " or ")
}

// neighbours returns the objects one level of indentation above and below the path.
func neighbours(at jsontree.Path, here map[string]*shape.Node) []jsontree.Path {
	var paths []jsontree.Path
	if len(at) > 0 {
		up := at.Parent()
		if !at.Last().IsKey() {
			up = up.Parent()
		}
		paths = append(paths, up)
	}
	for _, name := range slices.Sorted(maps.Keys(here)) {
		switch node := here[name]; {
		case len(at) == 0 && name == "status": // nobody means to write status
		case node.Properties != nil:
			paths = append(paths, at.Child(jsontree.Key(name)))
		case node.Items != nil && node.Items.Properties != nil:
			paths = append(paths, at.Child(jsontree.Key(name), jsontree.Any()))
		}
	}
	return paths
}
