package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// Object is a manifest in a file, as some step finds it. It has no Value or Name if it is a template.
type Object struct {
	patch.Base
	File, Name string
	// isUnbuilt says that it was matched by its type and name alone, since no build has it.
	isUnbuilt bool
}

func (o Object) before() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.Kind.APIVersion(o.From), o.Kind.Kind)
}

func (o Object) after() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.Kind.APIVersion(o.To), o.Kind.Kind)
}

func (o Object) changes() bool { return o.From != o.To }

// Kinds is what the package needs to know of the catalog and the target.
type Kinds struct {
	Lookup func(schema.GroupKind) *engine.Kind
	Moves  *reference.Moves
	Policy engine.LossPolicy
}

// resourceFile is what is known of a file of objects. It is parsed only if some step is about a kind that it names.
type resourceFile struct {
	// kinds has the names on its kind: lines, and oldKinds those of them for which it names an old version.
	kinds, oldKinds []string

	isParsed bool
	objects  []Object
	// tagged is the file with [tagField] in each of the objects, or "" if it does not parse.
	tagged string
}

// resourceFiles reads each file once. It is not safe for concurrent use.
type resourceFiles struct {
	Kinds
	byPath map[string]*resourceFile
	// tags has the objects by the numbers in their tagField.
	tags []Object
}

var kindLine = regexp.MustCompile(`kind["']?: *["']?(\w+)`)

func (fs *resourceFiles) skim(path string) *resourceFile {
	if fs.byPath[path] == nil {
		text, _ := input.Other(path).Text() // the scan reports what cannot be read
		f := &resourceFile{}
		for _, match := range kindLine.FindAllStringSubmatch(text, -1) {
			if slices.Contains(f.kinds, match[1]) {
				continue
			}
			name := strings.Clone(match[1])
			f.kinds = append(f.kinds, name)
			if slices.ContainsFunc(fs.Moves.OfKind(name), func(m *reference.Move) bool { return m.MayBeIn(text) }) {
				f.oldKinds = append(f.oldKinds, name)
			}
		}
		fs.byPath[path] = f
	}
	return fs.byPath[path]
}

// parsed returns a file with its objects, or nil if it names none of some kinds.
func (fs *resourceFiles) parsed(path string, kinds map[string]bool) *resourceFile {
	f := fs.skim(path)
	if !slices.ContainsFunc(f.kinds, func(name string) bool { return kinds[name] }) {
		return nil
	}
	if f.isParsed {
		return f
	}
	f.isParsed = true
	text, _ := input.Other(path).Text()
	var tagged []string
	for _, doc := range manifest.Split(text) {
		value, fault := doc.Value()
		if fault != nil {
			fs.add(f, path, doc, typeOnly(doc.Text), nil)
			tagged = append(tagged, doc.Text)
			continue
		}
		value = kube.MapObjects(nil, value, func(_ jsontree.Path, obj *jsontree.Value) *jsontree.Value {
			if !fs.add(f, path, doc, kube.Type(obj), obj) {
				return obj
			}
			return obj.With(tagField, jsontree.NewInt(len(fs.tags)-1))
		})
		tagged = append(tagged, string(value.Append(nil)))
	}
	f.tagged = "---\n" + strings.Join(tagged, "\n---\n")
	return f
}

// typeOnly reads the type of a document that does not parse, such as a template.
func typeOnly(text string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(reference.TypeOf(text))
}

// add notes an object, if its kind is known.
func (fs *resourceFiles) add(f *resourceFile, path string, doc *manifest.Document, gvk schema.GroupVersionKind, obj *jsontree.Value) bool {
	kind := fs.Lookup(gvk.GroupKind())
	if kind == nil {
		return false
	}
	version := kind.VersionName(gvk.GroupVersion().String())
	o := Object{Base: patch.Base{Kind: kind, From: version, To: version, Value: obj}, File: path, Name: kube.Identify(obj).Name}
	if m := fs.Moves.Of(kind, version); m != nil && m.Possible() && !ignore.Document(doc.Text) {
		o.To = m.Goal.Version
	}
	f.objects = append(f.objects, o)
	fs.tags = append(fs.tags, o)
	return true
}
