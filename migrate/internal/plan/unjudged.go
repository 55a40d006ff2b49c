package plan

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// This file tells the user of a check about text that names a kind with a schema, and that no schema can judge.

const embeddedManifest Content = "embedded manifest"

var (
	kindField       = regexp.MustCompile(`kind\\?["']?\s*:\s*\\?["']?(\w+)`)
	apiVersionField = regexp.MustCompile(`apiVersion\\?["']?\s*:\s*\\?["']?(\{\{.*|[^\s"',\\]+)`)
	documentStart   = regexp.MustCompile(`(?m)^\s*---`)
)

// namedKind is a kind field that names a kind with a schema.
type namedKind struct {
	kind   *engine.Kind
	offset int
	// apiVersion is as it is written in the same document, or "" if none is.
	apiVersion string
}

// namedKinds searches text that may not parse.
func (p *planner) namedKinds(text string) (found []namedKind) {
	if !strings.Contains(text, "kind") {
		return nil
	}
	start := 0
	for _, separator := range append(documentStart.FindAllStringIndex(text, -1), []int{len(text)}) {
		doc := text[start:separator[0]]
		for _, match := range kindField.FindAllStringSubmatchIndex(doc, -1) {
			for _, kind := range p.kinds[doc[match[2]:match[3]]] {
				if apiVersion, isKind := apiVersionFor(kind, doc, match[0]); isKind {
					found = append(found, namedKind{kind, start + match[0], strings.Clone(apiVersion)})
				}
			}
		}
		start = separator[0]
	}
	return found
}

// apiVersionFor finds the apiVersion that goes with a kind field. A manifest has it in the same column or on the same line, and a reference such as a secretStoreRef has none.
func apiVersionFor(kind *engine.Kind, doc string, at int) (apiVersion string, isKind bool) {
	const reach = 4 << 10
	if kind.Schemaless || (at > 0 && isWordByte(doc[at-1])) {
		return "", false
	}
	lineStart := func(at int) int { return strings.LastIndexByte(doc[:at], '\n') + 1 }
	from := max(at-reach, 0)
	matches := apiVersionField.FindAllStringSubmatchIndex(doc[from:min(at+reach, len(doc))], -1)
	for _, match := range matches {
		other, written := from+match[0], doc[from+match[2]:from+match[3]]
		isBeside := lineStart(other) == lineStart(at) || other-lineStart(other) == at-lineStart(at)
		if isBeside && (template.HasMarker(written) || kind.VersionName(written) != written) {
			return written, true
		}
	}
	return "", len(matches) == 0
}

func isWordByte(c byte) bool {
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

// namesTargetKind reports whether a template may write a kind that the target has something to say of, although it does not spell an old version.
func (p *planner) namesTargetKind(text string) bool {
	for _, match := range kindField.FindAllStringSubmatch(text, -1) {
		hasPreconditions := func(kind *engine.Kind) bool { return p.Target[kind.GroupKind].HasPreconditions() }
		if len(p.moves.OfKind(match[1])) > 0 || slices.ContainsFunc(p.kinds[match[1]], hasPreconditions) {
			return true
		}
	}
	return strings.Contains(text, "\nkind: {{")
}

// isWorthAWarning is false for the newest version, in which nearly every template is, and for an old one that has a site.
func (p *planner) isWorthAWarning(named namedKind) bool {
	versions := named.kind.VersionNames()
	isNewest := len(versions) < 2 || strings.Contains(named.apiVersion+"\n", named.kind.APIVersion(versions[0])+"\n")
	return !isNewest && p.moves.From(named.apiVersion, named.kind.Kind) == nil
}

func unjudgedNote(content Content, kind *engine.Kind, offset int) Note {
	render := "extract it first, as in: yq PATH FILE | "
	switch content {
	case Template:
		render = "render it first, as in: helm template CHART | "
	case Patch:
		render = "run: kubectl kustomize DIR | "
	}
	article := "a"
	if strings.ContainsAny(kind.Kind[:1], "AEIO") {
		article = "an"
	}
	return newNote(AboutSchema, finding.Warning, finding.NotAManifest, offset,
		fmt.Sprintf("this %s names %s %s, which is not checked", content, article, kind.Kind), render+"crdshift check -")
}

// unjudged returns the warnings for a whole template or patch.
func (t text) unjudged(source string, content Content) (notes []Note) {
	if t.Judge == nil {
		return nil
	}
	for _, named := range t.namedKinds(source) {
		if t.isWorthAWarning(named) {
			notes = append(notes, unjudgedNote(content, named.kind, named.offset))
		}
	}
	return notes
}

// addUnjudged warns of the known kinds inside a document that has no schema itself.
func (d *document) addUnjudged(at jsontree.Path, obj *jsontree.Value) {
	if kind := d.lookup(kube.Type(obj).GroupKind()); (kind != nil && !kind.Schemaless && !kind.Relabels()) || strings.Count(d.Text, "kind") < 2 {
		return
	}
	obj.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		if len(path) == 0 {
			return true
		}
		content, named := embeddedManifest, d.namedKinds(v.Text())
		if strings.HasPrefix(path[0].Name, "patches") || obj.Get("kind").Text() == "Kustomization" {
			content = Patch
		}
		if kind := d.lookup(kube.Type(v).GroupKind()); kind != nil && !kind.Schemaless && v.Get("spec") != nil {
			named = []namedKind{{kind: kind, apiVersion: v.Get("apiVersion").Text()}}
		}
		if i := slices.IndexFunc(named, d.isWorthAWarning); i >= 0 && path.Last().Name != find.LastApplied {
			note := unjudgedNote(content, named[i].kind, d.Locate(at.Child(path...)))
			note.Field, note.Object = path.String(), kube.Identify(obj)
			d.Notes = append(d.Notes, note)
		}
		return true
	})
}

// hasKnownKind is a quick test for a kind field that names a kind of the plan's. It allocates nothing.
func (p *planner) hasKnownKind(text []byte) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte("kind"))
		if !found {
			return false
		}
		text = bytes.TrimLeft(rest, "\\\"': ")
		end := 0
		for end < len(text) && isWordByte(text[end]) {
			end++
		}
		if p.kinds[string(text[:end])] != nil {
			return true
		}
	}
}

// data searches a text that is too large to be an object and does not start like one, such as a dump, for the first sign of one.
func (t text) data(windows iter.Seq[[]byte]) *Outcome {
	out := &Outcome{}
	for window := range windows {
		if !t.hasKnownKind(window) {
			continue
		}
		source := string(window)
		mentions := t.moves.Mentions(source, nil)
		if i := slices.IndexFunc(mentions, func(m reference.Mention) bool { return m.IsTyped }); i >= 0 && t.file.Origin != input.Ignored {
			mentions[i].Offset = -1
			out.addMention(mentions[i], true)
			break
		}
		if named := t.namedKinds(source); len(named) > 0 && t.Judge != nil {
			out.Notes = append(out.Notes, unjudgedNote("data file", named[0].kind, -1))
			break
		}
	}
	return out
}
