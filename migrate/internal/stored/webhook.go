package stored

import (
	"fmt"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// throughWebhook returns what the API server would store for an operator's own webhook: its reply,
// pruned, with its own annotations. That webhook restores no remainder of ours, so it is checked by a round trip,
// as a live migration does: whatever a client of the old version would no longer see is a loss.
func (m *move) throughWebhook(obj *jsontree.Value) (*jsontree.Value, error) {
	shown, held := m.pruneHidden(obj)
	out, err := m.reply(shown, m.to)
	if err != nil {
		return nil, err
	}
	back, err := m.reply(m.target.WithDefaults(out), m.from)
	if err != nil {
		return nil, fmt.Errorf("the object could no longer be read as %s: %w", m.from, err)
	}
	for _, l := range loss.OfData(kube.Body(shown), kube.Body(back)) {
		m.reportLost(l)
		if m.savesLosses {
			held = append(held, shape.Misfit{Path: l.Path, Value: l.Before})
		}
	}
	for _, l := range loss.OfKeys(shown, back) {
		m.reportLost(l)
	}
	return m.saveInRemainder(out, held)
}

// reply returns the webhook's answer as the API server takes it.
func (m *move) reply(obj *jsontree.Value, version string) (*jsontree.Value, error) {
	node, err := m.kind.Version(version).Shape()
	if err != nil {
		return nil, err
	}
	out, err := m.kind.Remote().Reply(obj, version)
	if err != nil {
		return nil, err
	}
	out, _ = node.PruneUnknown(out)
	return out, nil
}

// reportLost keeps values out of the report.
func (m *move) reportLost(l loss.Loss) {
	code := finding.DroppedField
	message := fmt.Sprintf("storing the object as %s loses %s", m.to, l.Path)
	if !l.Dropped() {
		code = finding.ChangedValue
		message = fmt.Sprintf("storing the object as %s changes the value of %s", m.to, l.Path)
	}
	m.addLoss(code, l.Path, message, "if the operator does this on purpose, pass --allow-loss")
}

// Show returns an object as the API server would give it in a version, through an operator's
// own webhook. If the webhook cannot convert it, the object stays in its own version.
func Show(k *engine.Kind, obj *jsontree.Value, version string) *jsontree.Value {
	m := newMove(k, obj, version, engine.RefuseLoss)
	if m.from == m.to || !k.Converts(m.from, m.to) {
		return obj
	}
	out, err := m.reply(obj.Set(managedFieldsPath(), nil), version)
	if err != nil {
		return obj
	}
	return out.Set(managedFieldsPath(), obj.At(managedFieldsPath()))
}
