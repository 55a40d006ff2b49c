package find

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

func (w *walk) changeOf(path jsontree.Path, v *jsontree.Value) *kustomize.Change {
	if w.Changes == nil {
		return nil
	}
	if change := w.Changes[path.String()]; change != nil && jsontree.Equal(change.Before, v) {
		return change
	}
	return nil
}

func (w *walk) step(path jsontree.Path, change *kustomize.Change) {
	site := Site{Role: Step, Move: change.Move, Change: change}
	if field := (kustomize.Selector{Value: change.Before}).VersionField(); change.Before.Get(field) != nil {
		site.Field = jsontree.Keys(field)
	}
	w.add(path, site)
	w.inside(path, cmp.Or(change.After, change.Before))
}

// isPatchAt reports whether the value at a path is a partial object, which only a step may convert.
func (d *Document) isPatchAt(path jsontree.Path) bool {
	switch {
	case len(path) == 0:
		return d.IsPatch
	case d.Root.Get("kind").Text() == "PatchStrategicMergeTransformer":
		return path[0].Name == "paths" || path[0].Name == "patches"
	case path.Last().Name == "patch", path.Last().Name == "jsonOp":
		return true
	}
	return len(path) > 1 && path.Parent().Last().Name == "patchesStrategicMerge"
}

// looseSelector looks at a selector that is in no build, as in a template. If it matches a
// kind now and will not once that is converted, kustomize and Flux will skip it in silence.
func (w *walk) looseSelector(path jsontree.Path, v *jsontree.Value) {
	selector := kustomize.NewSelector(v)
	field := jsontree.Keys(selector.VersionField())
	isExample := w.File.Role == input.RoleProse
	for _, m := range w.Moves.All() {
		if !selector.Loses(m) || w.isIgnored(path.Child(field...)) {
			continue
		}
		site := Site{Role: Stranded, Finding: kube.NewFinding(finding.Warning, finding.OldReference, field,
			fmt.Sprintf("this selector has the version %q, so it will not match %s in %s", selector.Type().Version, m.Kind.Kind, m.Goal.Version),
			fmt.Sprintf("change the version to %s, and check that the field paths beside it exist there", m.Goal.Version))}
		if !selector.IsBroad() && !isExample {
			site.Move, site.Field = m, field
			site.Finding.Severity, site.Finding.Code = finding.Error, finding.ManualStep
		}
		w.add(path, site)
		return
	}
	if path.Last().Name == "target" && !isExample {
		w.looseItem(path.Parent(), selector.Type().Kind)
	}
}

// goneField searches the text of a patch, which need not parse, for a field that a move takes away. It returns nil if there is none.
func goneField(text string, m *reference.Move) jsontree.Path {
	for _, t := range m.Dependencies() {
		goes := len(t.Field) > 0 && (t.Action == converter.Moves || t.Action == converter.Drops)
		if !goes || !strings.Contains(text, t.Field.Last().Name) {
			continue
		}
		inMergePatch := strings.Contains(text, m.Kind.APIVersion(m.From)) && strings.Contains(text, t.Field.Last().Name+":")
		if inMergePatch || pointerTo(t.Field).MatchString(text) {
			return t.Field
		}
	}
	return nil
}

// pointerTo matches the JSON pointers to the fields that a pattern matches.
func pointerTo(field jsontree.Path) *regexp.Regexp {
	var pointer strings.Builder
	for _, step := range field {
		pointer.WriteString("/" + cmp.Or(regexp.QuoteMeta(step.Name), `[^/]+`))
	}
	return regexp.MustCompile(pointer.String() + `\b`)
}
