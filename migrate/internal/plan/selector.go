package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/render"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Before apps/v1beta2, a workload with no selector got one from its pod labels. The conversion writes that out,
// and since a selector is immutable, a chart's next upgrade would fail if one of those labels changed with it.

func selectorPath() jsontree.Path { return jsontree.Keys("spec", "selector") }

func podLabelsPath() jsontree.Path { return jsontree.Keys("spec", "template", "metadata", "labels") }

func defaultsSelector(m *reference.Move) bool {
	return slices.ContainsFunc(m.Dependencies(), func(rule converter.Dependency) bool {
		return rule.Action == converter.Defaults && slices.Equal(rule.Field, selectorPath())
	})
}

// lacksSelector reports whether a masked document has none, whatever its actions write.
func (d *document) lacksSelector(doc *manifest.Document) bool {
	obj, fault := doc.Value()
	if fault != nil || obj.At(selectorPath()) != nil {
		return false
	}
	return !slices.ContainsFunc(d.masked.Gaps(doc), func(gap template.Gap) bool { return gap.MaySupply(obj, selectorPath()) })
}

// changesEachRelease matches what an action may write differently at each upgrade, with the same values.
var changesEachRelease = regexp.MustCompile(`\{\{[^{}]*?((?:\.Chart)?\.(?:App)?Version\b|\.Release\.(?:Revision|Time)|\b(?:now|uuidv4|rand[A-Z]\w*|sha\d+sum)\b)`)

// changingLabel returns why the pod labels of a chart's masked document may not become its selector, or nil.
// It goes by their text, because no render may take the branch that has such a label.
func (d *document) changingLabel(doc *manifest.Document) *Note {
	obj, _ := doc.Value() // the caller has read it
	actions := d.masked.Restore(obj.At(podLabelsPath()).String())
	for _, gap := range d.masked.Gaps(doc) {
		if gap.Path.HasPrefix(podLabelsPath()) {
			actions += gap.Action
		}
	}
	match := changesEachRelease.FindStringSubmatch(d.chart.Expand(d.file.Path, actions))
	if match == nil {
		return nil
	}
	message := fmt.Sprintf("the new version needs a selector, and a selector can never change, but these pod labels depend on %s", match[1])
	return manualStep(doc.Locate(podLabelsPath()), message, "add spec.selector.matchLabels with only the labels that stay the same, and convert again")
}

// changingSelectors finds the selectors that a conversion writes out, and that would differ in the next release. They are immutable, so that upgrade would fail.
func changingSelectors(before, after []*manifest.Document) (mismatches []mismatch) {
	selector := selectorPath()
	revision := strconv.Itoa(render.Revision)
	for i := range min(len(before), len(after)) {
		old, _ := before[i].Value()
		now, _ := after[i].Value()
		if !jsontree.Equal(old.At(selector), now.At(selector)) && strings.Contains(now.At(selector).String(), revision) {
			id := kube.Identify(now)
			mismatches = append(mismatches, mismatch{kind: id.Kind, name: id.Name,
				message: fmt.Sprintf("the selector that this %s needs would hold the chart's version or revision, and a selector can never change", id.Kind)})
		}
	}
	return mismatches
}
