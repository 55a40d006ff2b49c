package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/patch"
)

// law judges two renders: rendering the converted files must give what converting the rendered ones gives.
//
// Both sides are converted before they are compared. So an object whose file is held, and which stays as it is, obeys the law too.
type law struct{ text }

// newLaw returns one. requiresNothing is for a base, whose objects an overlay may still complete.
func (p *planner) newLaw(ctx context.Context, requiresNothing bool) *law {
	return &law{text{planner: p, ctx: ctx, file: &input.File{Name: "the render"}, requiresNothing: requiresNothing}}
}

// compare pairs the objects of two renders by kind and name, and returns those that break the law.
func (l *law) compare(before, after []*manifest.Document) (mismatches []mismatch) {
	// Most objects come out as the same text, and need not even be parsed.
	counts := map[string]int{}
	for _, doc := range before {
		counts[doc.Text]++
	}
	var changed []*manifest.Document
	for _, doc := range after {
		if counts[doc.Text]--; counts[doc.Text] < 0 {
			changed = append(changed, doc)
		}
	}
	partners := map[finding.Object][]*manifest.Document{}
	for _, doc := range changed {
		if _, fault := doc.Value(); fault != nil {
			return []mismatch{{message: "it is not YAML: " + fault.Message}}
		}
		partners[identify(doc)] = append(partners[identify(doc)], doc)
	}
	for _, doc := range before {
		if counts[doc.Text] <= 0 {
			continue
		}
		counts[doc.Text]--
		id := identify(doc)
		difference := "is missing"
		if len(partners[id]) > 0 {
			difference = l.difference(doc, partners[id][0])
			partners[id] = partners[id][1:]
		}
		if difference != "" {
			mismatches = append(mismatches, mismatch{kind: id.Kind, name: id.Name, message: id.String() + " " + difference})
		}
	}
	for _, doc := range changed {
		if id := identify(doc); len(partners[id]) > 0 {
			mismatches = append(mismatches, mismatch{kind: id.Kind, name: id.Name, message: id.String() + " is new"})
		}
	}
	return mismatches
}

func identify(doc *manifest.Document) finding.Object {
	value, _ := doc.Value() // one that does not parse has no name
	id := kube.Identify(value)
	id.APIVersion = ""
	return id
}

// difference describes the first field in which an object breaks the law, or returns "".
func (l *law) difference(before, after *manifest.Document) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprintf("makes crdshift fail: %v", cause)
		}
	}()
	if twice := after.Shadowed(); len(twice) > len(before.Shadowed()) {
		return "has " + twice[len(twice)-1].Path.String() + " twice"
	}
	want, refusal := l.convertRendered(before, false)
	// The new side must not have its old fields repaired: those are just what a patch that was left behind would write.
	got, _ := l.convertRendered(after, true)
	want, got = withoutPatches(want), withoutPatches(got)
	if jsontree.Equal(want, got) {
		return ""
	}
	if old, _ := before.Value(); jsontree.Equal(withoutPatches(old), got) {
		return ""
	}
	if refusal != nil {
		return "cannot be converted as it is rendered: " + refusal.Message
	}
	// A map that differs is listed before its fields, and a field says more.
	paths := jsontree.Differences(want, got)
	path := paths[max(slices.IndexFunc(paths, func(p jsontree.Path) bool { return len(want.At(p).Members())+len(got.At(p).Members()) == 0 }), 0)]
	if want.Get("kind").Text() == "Secret" {
		return "differs in " + path.String()
	}
	return fmt.Sprintf("has %s as %s, where it should be %s", describe(got.At(path)), path, describe(want.At(path)))
}

func describe(v *jsontree.Value) string {
	if v == nil {
		return "nothing"
	}
	return v.Brief()
}

// convertRendered returns a rendered object as far as it converts, and why that is not all the way, or nil.
func (l *law) convertRendered(doc *manifest.Document, keepsLeftovers bool) (*jsontree.Value, *Note) {
	value, _ := doc.Value()
	t := l.text
	t.keepsLeftovers = keepsLeftovers
	d := t.newDocument(doc, patch.WithoutMarkers(value))
	return d.planManifests(), d.Held
}

// converted returns a Flux object in the form in which the cluster will see it, whether its file has been converted or not.
func (l *law) converted(obj *jsontree.Value) *jsontree.Value {
	if kind := l.lookup(kube.Type(obj).GroupKind()); kind != nil {
		if out := l.convert.Do(kind, obj).Object; out != nil {
			return out
		}
	}
	return obj
}

// withoutPatches removes the patches that an object holds for other objects. What becomes of those depends on a build of their own, which judges them.
func withoutPatches(v *jsontree.Value) *jsontree.Value {
	if v.Get("kind").Text() == "CustomResourceDefinition" {
		return v
	}
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		hasTargets := slices.ContainsFunc(child.Items(), func(item *jsontree.Value) bool { return item.Get("patch") != nil || item.Get("apiVersion") != nil })
		if hasTargets && slices.Contains([]string{"patches", "patchesStrategicMerge", "patchesJson6902"}, step.Name) {
			return nil
		}
		return withoutPatches(child)
	})
}
