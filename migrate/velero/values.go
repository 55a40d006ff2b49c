package velero

import (
	"cmp"
	"slices"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Velero saves an object in the version that the API server prefers. If the CRD has no webhook, that is only a label: the values
// are meant for whichever version a client wrote them through.

// newValueChecks returns a check for each resource whose CRD is in the backup, and has no webhook.
func (c *converter) newValueChecks() map[string]*upgrade.ValueCheck {
	checks := map[string]*upgrade.ValueCheck{}
	for _, k := range c.kinds {
		definition, goal := c.crds[k.Name], c.target[k.GroupKind]
		if definition == nil || definition.HasWebhook() || k.Version(goal.Version) == nil {
			continue
		}
		from := slices.DeleteFunc(definition.VersionNames(), func(version string) bool { return stored.Destination(goal, version) != goal.Version })
		schema := cmp.Or(k.Version(goal.Version).Schema, definition.Version(goal.Version))
		checks[k.Name] = upgrade.NewValueCheck(k, definition, from, goal.Version, schema, c.catalog.HasUserRules(k.GroupKind))
	}
	return checks
}

// valueCheck returns nil if an object's apiVersion is all there is to go by, or if the object stays in another version than the goal's.
func (c *converter) valueCheck(k *engine.Kind, obj *jsontree.Value) *upgrade.ValueCheck {
	goal := c.target[k.GroupKind]
	if stored.Destination(goal, k.VersionOf(obj)) != goal.Version {
		return nil
	}
	return c.valueChecks[k.Name]
}

// forRestore is [stored.ForRestore] from the version that the object's values are meant for.
func (c *converter) forRestore(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding) {
	goal, policy := c.target[k.GroupKind], engine.LossPolicy(c.Loss)
	check := c.valueCheck(k, obj)
	if check == nil {
		return stored.ForRestore(k, goal, obj, policy)
	}
	origin := check.Origin(obj, check.HasOldFields(obj))
	if origin.Version == "" {
		doubts := check.Doubts(obj, origin)
		for i := range doubts {
			doubts[i].Hint = "take the backup again after you have done this in the cluster: " + doubts[i].Hint
		}
		return nil, doubts
	}
	input := obj
	isConverted := origin.Version == goal.Version
	if isRelabelled := origin.Version != k.VersionOf(obj); isRelabelled && (isConverted || len(origin.Fields) > 0) {
		input = origin.Manifest.With("metadata", obj.Get("metadata"))
	}
	out, findings := stored.ForRestore(k, goal, input, policy)
	if out == nil || k.VersionOf(input) == goal.Version || !c.crds[k.Name].Serves(goal.Version) {
		return out, findings
	}
	if record := check.Record(obj, out); record != nil {
		out = out.Set(ownership.ValuesPath(), record)
	}
	return out, findings
}

// unconvertedValues reports the values that are meant for an old version, in an object that has the goal's version.
func (c *converter) unconvertedValues(k *engine.Kind, obj *jsontree.Value) []kube.Finding {
	check := c.valueCheck(k, obj)
	if check == nil {
		return nil
	}
	findings := check.Unconverted(check.Origin(obj, false))
	for i := range findings {
		findings[i].Hint = convertHint
	}
	return findings
}
