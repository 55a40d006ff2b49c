// Package ownership moves an object's managedFields to another API version.
// While an entry names a version, server-side apply needs that version to exist.
package ownership

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Move describes the version that entries move to.
//
// A converter need not say where its fields go. They are found by comparing the
// object in both versions: a field that the new version lacks has moved to the
// nearest new field that has its value or, where either is a list, all its values.
// A field whose value is rewritten too is found by converting the object without it.
type Move struct {
	APIVersion string
	Shape      *shape.Node
	// Forms returns the object in an entry's version, or nil, and in the new one.
	Forms func(apiVersion string) (from, to *jsontree.Value, err error)
	// Convert takes an object in an entry's version to the new one. It may be nil, and may return nil.
	Convert func(*jsontree.Value) *jsontree.Value
	// Always asks for the forms even if the new schema has every owned field,
	// where it may have another meaning.
	Always bool
	// Kept has the apiVersions whose entries stay as they are.
	Kept []string
}

// Dropped is a field that a manager no longer owns.
type Dropped struct {
	Manager string
	Field   jsontree.Path
}

// Finding returns the warning, for a move to the named version.
func (d Dropped) Finding(version string) finding.Finding {
	return finding.Finding{
		Severity: finding.Warning, Code: finding.DroppedOwner, Field: d.Field.String(),
		Message: fmt.Sprintf("the field manager %q owned %s, which has no clear counterpart in %s", d.Manager, d.Field, version),
		Hint: "the converted field now has no owner, so an apply that omits it will not remove it; " +
			"first have that manager apply its manifest once in " + version + ", converted and otherwise unchanged",
	}
}

// Forms is a [Move]'s Forms by a converter.
func Forms(convert func(*jsontree.Value, string) (*jsontree.Value, error), obj *jsontree.Value, old, current string) (from, to *jsontree.Value, err error) {
	if from, err = convert(obj, old); err == nil {
		// Without the remainder, which holds fields that this version's writers never saw.
		to, err = convert(from.Set(jsontree.Keys("metadata", "annotations"), nil), current)
	}
	return from, to, err
}

// Apply returns the entries in the new version, or nil if none has to move.
func (m Move) Apply(entries *jsontree.Value) (_ *jsontree.Value, dropped []Dropped, err error) {
	isElsewhere := func(entry *jsontree.Value) bool { return entry.Get("apiVersion").Text() != m.APIVersion }
	isKept := func(entry *jsontree.Value) bool {
		return isElsewhere(entry) && slices.Contains(m.Kept, entry.Get("apiVersion").Text())
	}
	isOld := func(entry *jsontree.Value) bool { return isElsewhere(entry) && !isKept(entry) }
	if !slices.ContainsFunc(entries.Items(), isOld) {
		return nil, nil, nil
	}
	var moved, kept []*jsontree.Value
	translators := map[string]*translator{}
	for _, entry := range entries.Items() {
		if isKept(entry) {
			kept = append(kept, entry)
			continue
		}
		if isOld(entry) {
			version := entry.Get("apiVersion").Text()
			set := entry.Get("fieldsV1")
			if translators[version] == nil && (m.Always || !suits(set, m.Shape)) {
				from, to, err := m.Forms(version)
				if err != nil {
					return nil, nil, err
				}
				translators[version] = m.translator(from, to)
			}
			var lost []jsontree.Path
			set = prune(nil, translators[version].translate(set), m.Shape, &lost)
			for _, path := range lost {
				dropped = append(dropped, Dropped{entry.Get("manager").Text(), path})
			}
			entry = entry.With("apiVersion", jsontree.NewString(m.APIVersion)).With("fieldsV1", set)
		}
		if len(entry.Get("fieldsV1").Members()) > 0 {
			moved = merge(moved, entry)
		}
	}
	return asList(append(moved, kept...)), dropped, nil
}

// Claims is for an object that was converted in place, from one form to another. It returns the
// entries, in the new version, with the fields that their own have become.
func (m Move) Claims(entries, from, to *jsontree.Value) *jsontree.Value {
	claims := Unchanged(mapSets(entries, m.translator(from, to).translate), to, to)
	return claims.Map(func(_ jsontree.Step, entry *jsontree.Value) *jsontree.Value {
		return entry.With("apiVersion", jsontree.NewString(m.APIVersion))
	})
}

// asList returns entries as they must be sent.
func asList(entries []*jsontree.Value) *jsontree.Value {
	if len(entries) == 0 {
		return jsontree.NewArray(jsontree.NewObject()) // the server ignores an empty list, and clears for this
	}
	return jsontree.NewArray(entries...)
}

// merge adds an entry. A manager that updated through two versions had two, and now has one.
func merge(entries []*jsontree.Value, entry *jsontree.Value) []*jsontree.Value {
	for i, other := range entries {
		differs := func(name string) bool { return !jsontree.Equal(entry.Get(name), other.Get(name)) }
		if !slices.ContainsFunc([]string{"manager", "operation", "subresource"}, differs) {
			if other.Get("time").Text() > entry.Get("time").Text() {
				entry, other = other, entry
			}
			entries[i] = entry.With("fieldsV1", union(entry.Get("fieldsV1"), other.Get("fieldsV1")))
			return entries
		}
	}
	return append(entries, entry)
}
