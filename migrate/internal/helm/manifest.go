package helm

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// Editor says what becomes of the objects in a release.
type Editor struct {
	// Concerns reports whether a document's text is worth parsing.
	Concerns func(text string) bool
	// Object returns the object itself, another in its place, or nil to take it out.
	Object func(*jsontree.Value) *jsontree.Value
}

// Edit returns the record with the objects of its manifest and of its hooks edited, or r itself if none
// changes. All other text stays as it is. It fails if a document that concerns the editor cannot be read.
func (r *Record) Edit(e Editor) (*Record, error) {
	var faults []error
	edit := func(v *jsontree.Value) *jsontree.Value {
		before := v.Text()
		after, err := e.text(before)
		faults = append(faults, err)
		if after == before {
			return v
		}
		return jsontree.NewString(after)
	}
	editHook := func(hook *jsontree.Value) *jsontree.Value {
		edited := hook.Update(jsontree.Keys("manifest"), edit)
		if edited != hook && len(manifest.Split(edited.Get("manifest").Text())) == 0 {
			return nil // Helm fails on a hook that has no object
		}
		return edited
	}
	out := *r
	out.release = r.release.Update(jsontree.Keys("manifest"), edit).Update(jsontree.Keys("hooks").Child(jsontree.Any()), editHook)
	if out.release == r.release {
		return r, errors.Join(faults...)
	}
	return &out, errors.Join(faults...)
}

var (
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion: *["']?([\w./-]+)`)
	kindLine       = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
)

// PlainType returns the type of a document that spells it in the usual way, without parsing it. It is empty for any other.
func PlainType(text string) schema.GroupVersionKind {
	apiVersion, kind := apiVersionLine.FindStringSubmatch(text), kindLine.FindStringSubmatch(text)
	if apiVersion == nil || kind == nil {
		return schema.GroupVersionKind{}
	}
	return schema.FromAPIVersionAndKind(apiVersion[1], kind[1])
}

func (e Editor) text(text string) (string, error) {
	var out strings.Builder
	copied := 0
	for i, doc := range manifest.Split(text) {
		if !e.Concerns(doc.Text) {
			continue
		}
		before, fault := doc.Value()
		if fault != nil {
			return text, fmt.Errorf("document %d of the release's manifest is not valid YAML", i+1)
		}
		after := e.objectOrList(before)
		if after == before {
			continue
		}
		out.WriteString(text[copied:doc.Offset])
		copied = doc.Offset + len(doc.Text)
		if after == nil {
			continue
		}
		if result, fault := splice.Edit(doc, after); fault == nil {
			out.WriteString(result.Text)
		} else {
			out.WriteString(after.String() + "\n") // nobody keeps this text, so it may lose its layout
		}
	}
	return out.String() + text[copied:], nil
}

func (e Editor) objectOrList(obj *jsontree.Value) *jsontree.Value {
	if obj.Get("items").Kind() != jsontree.Array || !strings.HasSuffix(obj.Get("kind").Text(), "List") {
		return e.Object(obj)
	}
	return obj.With("items", obj.Get("items").Map(func(_ jsontree.Step, item *jsontree.Value) *jsontree.Value { return e.objectOrList(item) }))
}
