package find

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

var (
	// In a plain manifest, a whole value may be envsubst's $NAME, kustomize's $(NAME) or a pipeline's __NAME__.
	plainPlaceholder = regexp.MustCompile(`\$\{|^(\$[A-Za-z_]\w*|\$\(\w+\)|__\w+__)$|` + hashToken)
	// A manifest inside other text may also be given to a shell, or to Helm's tpl.
	innerPlaceholder = regexp.MustCompile(`\$[{(\w]|\{\{|^__\w+__$|` + hashToken)
)

// GapsOfManifest lists the places that are filled in later, in an object that is otherwise a plain manifest.
func (d *Document) GapsOfManifest(obj *jsontree.Value) []template.Gap {
	if d.mayHaveCodeComments() || strings.Contains(d.Text, "$") || strings.Contains(d.Text, "__") {
		return append(template.Placeholders(obj, plainPlaceholder), d.commentGaps(obj)...)
	}
	return nil
}

// HasPlaceholder reports whether a value is one, or has one in it.
func HasPlaceholder(text string) bool { return plainPlaceholder.MatchString(text) }

func (w *walk) object(path jsontree.Path, v *jsontree.Value) {
	site := Site{Role: Object, Field: jsontree.Keys("apiVersion"), Move: w.Moves.From(v.Get("apiVersion").Text(), v.Get("kind").Text())}
	if w.Template.In(v.Get("kind").Text()) && len(w.Moves.OutOf(v.Get("apiVersion").Text())) > 0 {
		site.Role = ObjectOfAnyKind
	} else if site.Move == nil {
		w.inside(path, v)
		return
	}
	if w.isIgnored(path.Child(site.Field...)) || (len(path) > 0 && w.isIgnored(path)) {
		return
	}
	w.inside(path, v)
	site.Gaps, site.Use = w.gaps(path, v), w.useAt(path)
	w.add(path, site)
}

// gaps lists the places that are filled in later, in the object at a path.
func (d *Document) gaps(path jsontree.Path, obj *jsontree.Value) []template.Gap {
	gaps := slices.Concat(d.continuation(path, obj), d.composedFields(path), d.commentGaps(obj))
	if d.Template == nil {
		return append(gaps, template.Placeholders(obj, innerPlaceholder)...)
	}
	if d.templateGaps == nil {
		d.templateGaps = d.Template.Gaps(d.Document)
	}
	for _, gap := range d.templateGaps {
		if gap.Path.HasPrefix(path) {
			gap.Path = gap.Path[len(path):]
			gaps = append(gaps, gap)
		}
	}
	if d.File.Chart == "" { // a shell's variables are not masked
		gaps = append(gaps, template.Placeholders(obj, innerPlaceholder)...)
	}
	return gaps
}

// continuation returns the gap at the end of a manifest that other text goes on with, as one heredoc
// may another, or a template the one that it includes. Such a manifest ends at its metadata, or at a bare key.
// A named template to which a caller may add has a gap everywhere.
func (d *Document) continuation(path jsontree.Path, obj *jsontree.Value) []template.Gap {
	if d.IsFragment {
		return []template.Gap{template.Anywhere()}
	}
	isPiece := d.File.Role == input.RoleScript || input.HasExtension(d.File.Name, ".tpl")
	if !isPiece || len(path) > 0 {
		return nil
	}
	if len(obj.With("apiVersion", nil).With("kind", nil).With("metadata", nil).Members()) == 0 {
		return []template.Gap{template.Unknown(nil)}
	}
	blanks := template.Blanks(obj)
	if len(blanks) == 0 || !strings.HasSuffix(strings.TrimSpace(d.Text), ":") {
		return nil
	}
	return blanks[len(blanks)-1:]
}

// EndsWith reports whether lines after the document can belong to the value at a path. If the document does not parse, they may.
func (d *Document) EndsWith(path jsontree.Path) bool {
	node := d.NodeAt(path)
	return node == nil || node.End == d.NodeAt(nil).End
}

// fieldPathSeparator stands between the steps of Crossplane's spec.ports[0].name.
var fieldPathSeparator = regexp.MustCompile(`[.\[\]]+`)

// composedFields lists the fields that a Crossplane Composition's patches name in the object at a path: a base, or one inside it.
func (d *Document) composedFields(path jsontree.Path) (gaps []template.Gap) {
	i := slices.Index(path, jsontree.Key("base"))
	if i < 2 {
		return nil
	}
	patches := slices.Clone(d.Root.At(path[:i]).Get("patches").Items())
	for _, set := range d.Root.At(path[:i-2]).Get("patchSets").Items() {
		uses := func(p *jsontree.Value) bool { return jsontree.Equal(p.Get("patchSetName"), set.Get("name")) }
		if slices.ContainsFunc(patches, uses) {
			patches = append(patches, set.Get("patches").Items()...)
		}
	}
	inBase := path[i+1:]
	for _, p := range patches {
		named := cmp.Or(p.Get("toFieldPath"), p.Get("fromFieldPath"))
		if strings.HasPrefix(p.Get("type").Text(), "To") {
			named = p.Get("fromFieldPath")
		}
		steps := fieldPathSeparator.ReplaceAllString(strings.ReplaceAll(named.Text(), "[*]", "[0]"), "/")
		if field := patch.ParsePointer("/" + strings.TrimSuffix(steps, "/")); named != nil && field.HasPrefix(inBase) {
			gaps = append(gaps, template.Unknown(field[len(inBase):]))
		}
	}
	return gaps
}
