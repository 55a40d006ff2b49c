// Package remainder keeps what lossy conversion loses, and brings it back.
// docs/remainder.md describes the stored format.
package remainder

import (
	"maps"
	"slices"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// The annotations. Status has its own because it has its own writers.
const (
	SpecAnnotation   = "crdshift.dev/spec"
	StatusAnnotation = "crdshift.dev/status"
)

// A reader leaves a later format unread. A later revision only adds keys, which an earlier
// reader ignores, so old and new replicas can serve the same objects during a rollout.
const (
	formatVersion = 1
	// revision 2 records which values are stranded. Revision 1 has no key for itself.
	revision = 2
)

// Entry is one field as some version had it.
type Entry struct {
	Path  jsontree.Path   // nil for an entry just read, until it is found in an object
	Value *jsontree.Value // nil if the version lacked the field
	// Stranded lists the parts of Value that the converter had no place for when the entry was saved.
	Stranded []Part
	// Ambiguous marks a saved entry of revision 1, which does not say whether it was stranded.
	// It also marks a held entry that no longer agrees with its object, and that a client may or may not have deleted.
	Ambiguous bool
	// address is the stored path, in which a list item is a selector, or, in a held entry, an index.
	address []*jsontree.Value
}

// Remainder is what an object's annotations hold, by the version that it is for.
// Make one with [Take]. Its methods change its maps, so it belongs to one conversion.
type Remainder struct {
	// Saved entries turn the lossy conversion to a version into that version's own form.
	Saved map[string][]Entry
	// Held entries are values that fit no schema. They are carried, never restored.
	Held map[string][]Entry
	// unread has the text of annotations that are damaged or in a later format.
	unread map[string]string
}

// Versions lists, in order, the versions that a remainder from [Take] has entries for.
func (r Remainder) Versions() []string { return slices.Sorted(maps.Keys(r.Held)) }

// Count returns the number of saved and held entries.
func (r Remainder) Count() (saved, held int) {
	for _, entries := range r.Saved {
		saved += len(entries)
	}
	for _, entries := range r.Held {
		held += len(entries)
	}
	return saved, held
}

func annotationsPath() jsontree.Path { return jsontree.Keys("metadata", "annotations") }

// Take returns obj's remainder, and obj without the annotations that held it.
func Take(obj *jsontree.Value) (Remainder, *jsontree.Value) {
	r := Remainder{Saved: map[string][]Entry{}, Held: map[string][]Entry{}, unread: map[string]string{}}
	annotations := obj.At(annotationsPath())
	rest := annotations
	for _, key := range []string{SpecAnnotation, StatusAnnotation} {
		text := annotations.Get(key)
		if text.Kind() != jsontree.String {
			continue
		}
		rest = rest.With(key, nil)
		doc, ok := parse(key, text.Text())
		if !ok {
			r.unread[key] = text.Text()
			continue
		}
		// Put writes unread text out again as the annotation itself, so it must not be readable.
		if unread := doc.Get("unread"); unread != nil {
			if _, readable := parse(key, unread.Text()); !readable {
				r.unread[key] = unread.Text()
			}
		}
		for _, version := range doc.Get("versions").Members() {
			saved := readEntries(version.Value.Get("saved"))
			for i := range saved {
				saved[i].Ambiguous = saved[i].Ambiguous || doc.Get("revision") == nil
			}
			r.Saved[version.Name] = append(r.Saved[version.Name], saved...)
			r.Held[version.Name] = append(r.Held[version.Name], readEntries(version.Value.Get("held"))...)
		}
	}
	switch {
	case rest == annotations:
		return r, obj
	case len(rest.Members()) == 0:
		rest = nil
	}
	return r, obj.Set(annotationsPath(), rest)
}

// parse accepts an annotation only if every entry lies in that annotation's part of the object.
func parse(key, text string) (*jsontree.Value, bool) {
	doc, err := jsontree.Parse([]byte(text))
	if format, _ := doc.Get("format").Int(); err != nil || format != formatVersion || doc.Get("versions").Kind() != jsontree.Object {
		return nil, false
	}
	for _, version := range doc.Get("versions").Members() {
		for _, e := range slices.Concat(readEntries(version.Value.Get("saved")), readEntries(version.Value.Get("held"))) {
			if e.annotation() != key {
				return nil, false
			}
		}
	}
	return doc, true
}

func readEntries(list *jsontree.Value) []Entry {
	var entries []Entry
	for _, item := range list.Items() {
		entries = append(entries, Entry{
			address: item.Get("path").Items(), Value: item.Get("value"),
			Stranded: readParts(item.Get("stranded")), Ambiguous: item.Get("ambiguous").IsTrue(),
		})
	}
	return entries
}

// annotation returns the annotation that e belongs in, or "" if none may hold it.
func (e Entry) annotation() string {
	switch {
	case len(e.address) == 0 || e.address[0].Kind() != jsontree.String || kube.IsResourceField(e.address[0].Text()):
		return ""
	case e.address[0].Text() == "status":
		return StatusAnnotation
	}
	return SpecAnnotation
}

// Put returns obj, which has no remainder, with r in its annotations. Equal
// remainders give equal text, so that a write that changes nothing stays one.
func (r Remainder) Put(obj *jsontree.Value) *jsontree.Value {
	for _, key := range []string{SpecAnnotation, StatusAnnotation} {
		var versions *jsontree.Value
		for version, entries := range r.Held {
			versions = versions.Set(jsontree.Keys(version, "held"), writeEntries(key, entries))
		}
		for version, entries := range r.Saved {
			versions = versions.Set(jsontree.Keys(version, "saved"), writeEntries(key, entries))
		}
		text, present := r.unread[key]
		if versions != nil {
			doc := jsontree.NewObject().With("format", jsontree.NewInt(formatVersion)).With("revision", jsontree.NewInt(revision)).With("versions", versions)
			if present {
				doc = doc.With("unread", jsontree.NewString(text))
			}
			text = doc.String()
			present = true
		}
		if present {
			obj = obj.Set(annotationsPath().Child(jsontree.Key(key)), jsontree.NewString(text))
		}
	}
	return obj
}

// writeEntries sorts the entries of one annotation by path. Of two with one path, the later wins.
func writeEntries(key string, entries []Entry) *jsontree.Value {
	byPath := map[string]*jsontree.Value{}
	for _, e := range entries {
		if e.annotation() == key {
			path := jsontree.NewArray(e.address...)
			byPath[path.String()] = jsontree.NewObject().With("path", path).With("value", e.Value).
				With("stranded", writeParts(e.Stranded)).With("ambiguous", flag(e.Ambiguous))
		}
	}
	if len(byPath) == 0 {
		return nil
	}
	var items []*jsontree.Value
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		items = append(items, byPath[path])
	}
	return jsontree.NewArray(items...)
}

// flag returns true, or nothing.
func flag(set bool) *jsontree.Value {
	if !set {
		return nil
	}
	return jsontree.NewBool(true)
}

// AsRevision1 returns an object with its annotations as revision 1 wrote them: the same entries, without the records.
func AsRevision1(obj *jsontree.Value) *jsontree.Value {
	for _, key := range []string{SpecAnnotation, StatusAnnotation} {
		obj = obj.Update(annotationsPath().Child(jsontree.Key(key)), func(text *jsontree.Value) *jsontree.Value {
			doc, ok := parse(key, text.Text())
			if !ok {
				return text
			}
			entries := jsontree.Keys("versions").Child(jsontree.Any(), jsontree.Any(), jsontree.Any())
			doc = doc.With("revision", nil).Update(entries, func(e *jsontree.Value) *jsontree.Value {
				return e.With("stranded", nil).With("ambiguous", nil)
			})
			return jsontree.NewString(doc.String())
		})
	}
	return obj
}

// SavedStatus returns the status that an object's remainder can restore, without the records that a converter's release may change.
func SavedStatus(obj *jsontree.Value) (saved *jsontree.Value) {
	r, _ := Take(obj)
	for version, entries := range r.Saved {
		for i := range entries {
			entries[i].Stranded, entries[i].Ambiguous = nil, false
		}
		saved = saved.With(version, writeEntries(StatusAnnotation, entries))
	}
	return saved
}
