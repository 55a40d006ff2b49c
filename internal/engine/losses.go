package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// reportLosses explains what the round trip lost to the person who wrote the manifest.
//
// A converter need report nothing itself: the engine learns what became of a field
// by converting the object without it, and the field without the object.
func (m *manifest) reportLosses() error {
	m.remarks = m.explain(m.fitted)
	m.remarks = append(m.remarks, m.droppedOnPurpose()...)
	var converted *jsontree.Value
	reportedLists := map[*jsontree.Value]bool{}
	for _, l := range loss.All(kube.Body(m.fitted), kube.Body(m.back)) {
		switch list := l.Path.Parent(); {
		case m.isExplained(l.Path), isRespelt(l), m.isRejectedEmpty(l):
		case !l.Path.Last().IsKey() && !m.hasRemarkInside(l.Path):
			if !reportedLists[m.fitted.At(list)] {
				m.reportList(list, l)
			}
			reportedLists[m.fitted.At(list)] = true
		case l.After != nil:
			m.reportChange(l)
		default:
			if converted == nil {
				var err error
				if converted, err = m.lossy(m.fitted); err != nil {
					return err
				}
			}
			m.reportMissing(l.Path, converted)
		}
	}
	m.reportRemarks()
	return nil
}

// isRespelt reports whether a value comes back as the same duration or YAML in other words, as 10m does by way of 600 seconds.
func isRespelt(l loss.Loss) bool {
	before, after := l.Before.Text(), l.After.Text()
	if before == "" || after == "" {
		return false
	}
	if was, err := time.ParseDuration(before); err == nil {
		is, err := time.ParseDuration(after)
		return err == nil && was == is
	}
	return sameYAML(before, after) && !rules.HasComments(before)
}

// sameYAML reports whether two texts are YAML for the same map or list.
func sameYAML(a, b string) bool {
	x, err := rules.ParseYAML(a)
	if err != nil || !x.IsCollection() {
		return false
	}
	y, err := rules.ParseYAML(b)
	return err == nil && jsontree.Equal(x, y)
}

// isExplained reports whether the converter has said that a field is not meant to come back.
func (m *manifest) isExplained(path jsontree.Path) bool {
	return slices.ContainsFunc(m.remarks, func(r converter.Remark) bool { return accountsForField(r) && path.HasPrefix(r.Path) })
}

func (m *manifest) hasRemarkInside(path jsontree.Path) bool {
	return slices.ContainsFunc(m.remarks, func(r converter.Remark) bool { return accountsForField(r) && r.Path.HasPrefix(path) })
}

func accountsForField(r converter.Remark) bool {
	return r.Outcome != converter.Failed && r.Outcome != converter.Defaulted
}

// reportRemarks passes on what the converter said. The failures that are left explain no loss, and must not pass unseen.
func (m *manifest) reportRemarks() {
	for _, r := range m.remarks {
		if r.Outcome == converter.Failed && !slices.ContainsFunc(m.dropped, overlaps(r.Path)) {
			m.drop(r.Path, r.Message)
		}
		m.needsManualStep = m.needsManualStep || r.Outcome == converter.Manual
		m.findings = append(m.findings, Findings(r)...)
	}
}

// Findings returns what the author of a manifest is told of some remarks. It leaves out failures, which depend on a [LossPolicy].
func Findings(remarks ...converter.Remark) (findings []kube.Finding) {
	for _, r := range remarks {
		f := kube.NewFinding(finding.Warning, "", r.Path, r.Message, r.Hint)
		switch r.Outcome {
		case converter.Manual:
			f.Severity = finding.Error
			f.Code = cmp.Or(r.Code, finding.ManualStep)
		case converter.Retired:
			f.Code = finding.RetiredField
		case converter.Overridden:
			f.Code = finding.ChangedValue
		case converter.Defaulted:
			f.Code = finding.DefaultChanged
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

func overlaps(a jsontree.Path) func(jsontree.Path) bool {
	return func(b jsontree.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }
}

// reportList reports on a list as a whole, given its first item that is gone or has another value.
func (m *manifest) reportList(path jsontree.Path, first loss.Loss) {
	var gone int
	for _, l := range loss.All(m.fitted.At(path), m.back.At(path)) {
		if len(l.Path) == 1 && l.Dropped() {
			gone++
		}
	}
	if had := len(m.fitted.At(path).Items()); gone > 0 {
		m.drop(path, fmt.Sprintf("%s has %d items, and %s has a place for only %d", path, had, m.To.Name, had-gone))
		return
	}
	first.Path = path
	m.reportChange(first)
}

// reportChange reports a field that comes back with another value.
func (m *manifest) reportChange(l loss.Loss) {
	if l.Dropped() {
		m.drop(l.Path, fmt.Sprintf("%s holds more than %s can store: only %s remains", l.Path, m.To.Name, l.After.Brief()))
		return
	}
	if sameYAML(l.Before.Text(), l.After.Text()) {
		m.warn(finding.ChangedValue, l.Path, fmt.Sprintf("%s is no longer text in %s, so its comments are lost", l.Path, m.To.Name), "copy the comments that you want to keep")
		return
	}
	m.warn(finding.ChangedValue, l.Path, fmt.Sprintf("%s changes from %s to %s in %s", l.Path, l.Before.Brief(), l.After.Brief(), m.To.Name),
		"check that the new value is what you want")
}

// reportMissing looks at a field that does not come back, which may only have taken another form in the converted object.
func (m *manifest) reportMissing(path jsontree.Path, converted *jsontree.Value) {
	if m.isExplained(path) {
		return
	}
	value := m.fitted.At(path)
	without, err := m.lossy(m.fitted.Set(path, nil))
	hasEffect := err != nil || !jsontree.Equal(without, converted)
	var alone *jsontree.Value
	var places []jsontree.Path
	if !hasEffect {
		alone, places = m.placesOf(m.fitted, path)
	}
	switch isCollection := len(value.Members())+len(value.Items()) > 0; {
	case isCollection && (hasEffect || m.hasRemarkInside(path)), len(value.Members()) > 0 && len(places) > 0:
		// That an object has a place says nothing of whether its fields do.
		value.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
			m.reportMissing(path.Child(step), converted)
			return child
		})
	case hasEffect:
		m.reportOneWay(path, converted, without)
	case len(places) == 0:
		m.drop(path, fmt.Sprintf("%s has no place in %s", path, m.To.Name))
	default:
		m.reportOverridden(path, alone, places)
	}
}

// reportOneWay looks at a value that changes the result but does not come back. All is well if the result shows it.
func (m *manifest) reportOneWay(path jsontree.Path, converted, without *jsontree.Value) {
	value := m.fitted.At(path)
	places := leavesNotIn(converted, without)
	if value.IsCollection() || (len(places) == 0 && without == nil) {
		return // it is empty
	}
	for _, place := range places {
		if place.Last() == jsontree.Key(value.Spelling()) || shows(converted.At(place), value.Spelling()) {
			return
		}
	}
	m.warn(finding.ChangedValue, path, fmt.Sprintf("%s, %s, takes another form in %s, from which it cannot be converted back", path, value.Brief(), m.To.Name),
		"check that the result is what you want")
}

// shows reports whether a text is a key or a value in v. A text that is too long to be there by chance may be part of a string.
func shows(v *jsontree.Value, text string) (found bool) {
	v.Walk(func(_ jsontree.Path, inner *jsontree.Value) bool {
		isKeyOrValue := inner.Get(text) != nil || inner.Spelling() == text
		isInString := len(text) > 4 && strings.Contains(inner.Text(), text)
		found = found || isKeyOrValue || isInString
		return !found
	})
	return found
}

// reportOverridden looks at a value that has places when it is converted alone, and none beside the other fields.
func (m *manifest) reportOverridden(path jsontree.Path, alone *jsontree.Value, places []jsontree.Path) {
	for _, place := range places {
		switch winner := m.out.At(place); {
		case winner == nil:
			m.drop(path, fmt.Sprintf("%s has no place in %s when this object's other fields are set", path, m.To.Name))
		case !jsontree.Equal(winner, alone.At(place)):
			m.warn(finding.ChangedValue, path, fmt.Sprintf("%s, %s, is overridden by %s, which is already %s", path, m.fitted.At(path).Brief(), place, winner.Brief()),
				"check that the remaining value is what you want")
		}
	}
}

func (m *manifest) warn(code finding.Code, path jsontree.Path, message, hint string) {
	m.findings = append(m.findings, kube.NewFinding(finding.Warning, code, path, message, hint))
}

// drop reports a field that is lost. If a rule failed on it, that is the reason to give.
func (m *manifest) drop(path jsontree.Path, message string) {
	hint := "remove it, or pass --stash to keep it in an annotation, or --allow-loss to drop it"
	for _, r := range m.remarks {
		if r.Outcome == converter.Failed && overlaps(path)(r.Path) {
			message = r.Message
			hint = cmp.Or(r.Hint, "correct the value, or the rule")
			break
		}
	}
	m.dropped = append(m.dropped, path)
	m.reportByPolicy(finding.DroppedField, path, message, hint)
}

// reportRevived is for a field that the old version ignores and the new one would act on.
func (m *manifest) reportRevived(path jsontree.Path) {
	m.reportByPolicy(finding.RevivedField, path,
		fmt.Sprintf("%s is ignored in %s but would take effect in %s", path, m.From.Name, m.To.Name),
		"remove it, and add it after converting if you want it; --allow-loss removes it for you")
}

// reportByPolicy reports an error, unless the loss policy says what to do with the field.
func (m *manifest) reportByPolicy(code finding.Code, path jsontree.Path, message, hint string) {
	switch {
	case m.policy == RefuseLoss:
		m.findings = append(m.findings, kube.NewFinding(finding.Error, code, path, message, hint))
	case m.policy == AllowLoss:
		m.warn(code, path, message+"; it is removed", "")
	case code == finding.RevivedField:
		m.warn(code, path, message+"; it is kept in the annotation, where it has no effect", "")
	}
}
