package engine

import (
	"cmp"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Check finds mistakes that no schema can. One of its functions is set. A finding with no severity is a warning.
type Check struct {
	// OnHub is run if the converter is Go types.
	OnHub func(conversion.Hub) []finding.Finding
	// OnJSON gets the object in the hub's version if the converter is rules, and else in its own.
	OnJSON func([]byte) []finding.Finding
}

func (k *Kind) runChecks(obj *jsontree.Value) (findings []kube.Finding) {
	v := k.Version(k.VersionOf(obj))
	if v == nil || len(k.Checks) == 0 {
		return nil
	}
	if node, err := v.Shape(); err == nil {
		obj, _ = node.Fit(obj)
	}
	for _, check := range k.Checks {
		found, toHub, err := k.runCheck(check, obj, v.Name)
		if err != nil {
			return []kube.Finding{kube.NewFinding(finding.Warning, finding.Unconvertible, nil, "the kind's own checks did not run: "+err.Error(), "")}
		}
		if len(found) == 0 {
			continue
		}
		for _, f := range kube.Resolve(toHub.Apply(obj), found...) {
			f.Severity = cmp.Or(f.Severity, finding.Warning)
			findings = append(findings, f.MovedTo(toHub.Reverse().Path(f.Path)))
		}
	}
	return findings
}

// runCheck also returns the moves that lead to the form of the object that the check saw.
func (k *Kind) runCheck(check Check, obj *jsontree.Value, version string) ([]finding.Finding, move.Route, error) {
	if check.OnHub != nil {
		types := k.Types()
		if types == nil {
			return nil, nil, nil
		}
		hub, err := types.ToHub(obj, version)
		if hub == nil {
			return nil, nil, err
		}
		return check.OnHub(hub), k.Converter.Moves(version), nil
	}
	switch {
	case k.HubVersion() == "" || version == k.HubVersion():
		return check.OnJSON(obj.Append(nil)), nil, nil
	case !slices.Contains(k.Convertible, version):
		return nil, nil, nil
	}
	hub, err := k.Converter.Convert(obj, converter.Request{From: converter.Version{Name: version}, To: converter.Version{Name: k.HubVersion()}})
	if err != nil {
		return nil, nil, err
	}
	return check.OnJSON(hub.Append(nil)), k.Converter.Moves(version), nil
}
