// Package find lists the sites of a document: the places that name an old API version, or a field of one.
// It decides nothing and changes nothing. Each of its files knows one way in which a document holds sites.
package find

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Role is what a site is.
type Role int

// The roles.
const (
	// Object is a manifest that no API server sees as it is written: it is in a template, or inside another value.
	Object Role = iota
	// ObjectOfAnyKind is one whose kind an action writes.
	ObjectOfAnyKind
	// Reference is a value that points to an object by its type.
	Reference
	// Step is a patch, a selector or a field path of a kustomize build.
	Step
	// Text is a string that may hold further documents.
	Text
	// Stranded is a place that will not follow its objects, whatever is decided.
	Stranded
)

// Site is one place in a document. Only the fields of its role are set.
type Site struct {
	Role Role
	// Path leads to its value, and Field from there to the version. Field is nil for a value that names none, such as a JSON patch.
	Path, Field jsontree.Path
	Move        *reference.Move

	// Gaps are the places in an object, or in a reference's Body, that are filled in later.
	Gaps []template.Gap
	// Body names the field in which a reference has the object that it stands for, as Kyverno's and Ansible's may.
	Body string
	// Converted is a reference in the new version.
	Converted *jsontree.Value
	// Change is what is proposed for a step.
	Change *kustomize.Change
	// IsPatch says that a text holds partial objects.
	IsPatch bool
	// Use is what the fields around an object, a Body or a text say is done with it.
	Use Use
	// Finding says why a site is stranded. Its path starts at the value.
	Finding kube.Finding
}

// Document is a parsed document, with what is known of the text around it. It is not safe for concurrent use.
type Document struct {
	*manifest.Document
	// Root is its value, with the apiVersion that the target sees if a template chooses that.
	Root  *jsontree.Value
	File  *input.File
	Moves *reference.Moves
	// Changes are those that kustomize proposes for it, by their paths.
	Changes map[string]*kustomize.Change
	// Template is set if the text is masked.
	Template *template.Template
	// IsPatch says that Root is a partial object.
	IsPatch bool
	// IsFragment says that it is in a named template to which a caller may add fields.
	IsFragment bool

	templateGaps []template.Gap
}

// Sites lists those at and inside the root, in the order in which they are converted: a step before what it holds, and an object after.
func (d *Document) Sites() []Site {
	w := d.newWalk()
	w.value(nil, d.Root, nil)
	return w.sites
}

// SitesInside lists those inside a manifest of the document.
func (d *Document) SitesInside(path jsontree.Path, obj *jsontree.Value) []Site {
	w := d.newWalk()
	// A document that names no old version can still hold a patch with an old field, or a selector that is a pattern.
	if w.namesOldVersion || d.Changes != nil || strings.Contains(d.Text, "target") || strings.Contains(d.Text, "select:") {
		w.inside(append(make(jsontree.Path, 0, 16), path...), obj)
	}
	return w.sites
}

type walk struct {
	*Document
	namesOldVersion bool
	sites           []Site
}

func (d *Document) newWalk() *walk {
	return &walk{Document: d, namesOldVersion: d.Moves.MayBeIn(d.Text) || (d.Template != nil && d.Moves.MayBeIn(d.Root.Get("apiVersion").Text()))}
}

// add keeps a copy of the path, whose array the walk reuses.
func (w *walk) add(path jsontree.Path, site Site) {
	site.Path = slices.Clone(path)
	w.sites = append(w.sites, site)
}

func (w *walk) value(path jsontree.Path, v, parent *jsontree.Value) {
	if change := w.changeOf(path, v); change != nil {
		w.step(path, change)
		return
	}
	switch {
	case v.Kind() == jsontree.Object && kustomize.IsSelector(w.Root, path):
		w.looseSelector(path, v)
		w.inside(path, v)
	case v.Kind() == jsontree.String && strings.ContainsAny(v.Text(), "\n{"):
		w.text(path, v)
	case !w.namesOldVersion, w.isPatchAt(path), v.Get("$patch") != nil:
		w.inside(path, v)
	case len(path) == 0, v.Get("metadata") != nil, v.Get("spec") != nil:
		w.object(path, v)
	default:
		w.inside(path, v)
		w.reference(path, v, parent)
	}
}

// LastApplied is kubectl's copy of an object, which is no manifest of the user's.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// OwnsItsReferences reports whether only a kind's own rules may change the versions that its objects name.
// A CRD's are examples in a schema, and a ClusterClass's decide which version its patches are written for.
func OwnsItsReferences(kind string) bool {
	return kind == "CustomResourceDefinition" || kind == "ClusterClass"
}

func (w *walk) inside(path jsontree.Path, v *jsontree.Value) {
	if v.Get("spec") != nil && OwnsItsReferences(v.Get("kind").Text()) { // and not a selector of that kind
		return
	}
	for i, item := range v.Items() {
		w.value(append(path, jsontree.Index(i)), item, v)
	}
	for _, m := range v.Members() {
		if m.Name != LastApplied && m.Value.Kind() >= jsontree.String {
			w.value(append(path, jsontree.Key(m.Name)), m.Value, v)
		}
	}
}

func (w *walk) text(path jsontree.Path, v *jsontree.Value) {
	isPatch := w.isPatchAt(path)
	isTransformer := len(path) == 2 && path[0].Name == "transformers"
	mayHoldSites := isPatch || isTransformer || (w.namesOldVersion && w.Moves.MayBeIn(v.Text()))
	mayHoldSites = mayHoldSites || MayHoldPatches(w.File, w.Moves, v.Text())
	// A document that is one string would be read as the same text again.
	if mayHoldSites && len(path) > 0 && !w.Template.In(v.Text()) && !w.isIgnored(path) {
		w.add(path, Site{Role: Text, IsPatch: isPatch, Use: w.useAt(path)})
	}
}

// isIgnored reports whether a comment keeps the line of the field at a path.
func (d *Document) isIgnored(path jsontree.Path) bool {
	return ignore.In(d.Text) && ignore.Line(d.Text, d.Locate(path))
}
