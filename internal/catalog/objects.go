package catalog

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// This file has what a pack says of an object whose version the target serves. Each method takes a nil goal.

func (g *Goal) hasPack() bool { return g != nil && g.pack != nil }

// HasPreconditions reports whether [Goal.Unmet] can find anything, and so whether the kind's objects need to be read.
func (g *Goal) HasPreconditions() bool {
	return g.hasPack() && (g.rules.HasPreconditions() || g.latest.HasPreconditions())
}

// Unmet returns an error for each field of an object that the target's release fails on, although it serves the
// object's version. If the target names no release, a field that only later releases fail on is a warning.
// A precondition that cannot be evaluated for the object is a not-checked warning.
func (g *Goal) Unmet(obj *jsontree.Value) (findings []kube.Finding) {
	if !g.hasPack() {
		return nil
	}
	version := g.kind.VersionOf(obj)
	for _, r := range g.rules.Unmet(obj, version) {
		findings = append(findings, unmet(r, finding.Error))
	}
	if g.latest == g.rules {
		return findings
	}
	for _, r := range g.latest.Unmet(obj, version) {
		if !slices.ContainsFunc(findings, func(f kube.Finding) bool { return f.Message == r.Message }) {
			r.Hint = strings.TrimPrefix(r.Hint+"; this depends on your release, so specify the release: --for "+g.pack.Name+"@RELEASE", "; ")
			findings = append(findings, unmet(r, finding.Warning))
		}
	}
	return findings
}

func unmet(r converter.Remark, severity finding.Severity) kube.Finding {
	if r.Code == finding.NotChecked {
		return kube.NewFinding(finding.Warning, r.Code, r.Path, r.Message, r.Hint)
	}
	return kube.NewFinding(severity, finding.UnmetPrecondition, r.Path, r.Message, r.Hint)
}

// Leftovers returns an error for each field or value of an older version in an object
// that has the newest apiVersion. Someone changed that by hand, and not the fields.
func (g *Goal) Leftovers(obj *jsontree.Value) (findings []kube.Finding) {
	if !g.isInHub(obj) {
		return nil
	}
	for _, l := range g.rules.Leftovers(obj) {
		f := kube.NewFinding(finding.Error, finding.UnknownField, l.Path, l.Message, "finish the migration: crdshift convert -w "+g.Flag+" FILE")
		f.Cause = finding.OtherVersion
		if l.IsValue {
			f.Code = finding.InvalidValue
		}
		findings = append(findings, f)
	}
	return findings
}

// Finish converts the [Goal.Leftovers] of an object. It returns the object itself if
// there are none, and nil if a finding prevented it, as when the object can be read in two ways.
func (g *Goal) Finish(obj *jsontree.Value) (*jsontree.Value, []kube.Finding) {
	if !g.isInHub(obj) {
		return obj, nil
	}
	out, remarks := g.rules.Finish(obj)
	return out, engine.Findings(remarks...)
}

// isInHub reports whether a pack's rules convert the kind, and the object is in the version that they lead to.
func (g *Goal) isInHub(obj *jsontree.Value) bool {
	return g.hasPack() && g.kind.Schemaless && g.kind.VersionOf(obj) == g.rules.Hub
}
