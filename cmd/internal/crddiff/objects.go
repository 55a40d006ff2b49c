package crddiff

import (
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// ObjectChecker finds the objects that a CRD change would reject or prune. It is safe for concurrent use.
type ObjectChecker struct {
	diff     *Diff
	old, new map[string]*strict.Validator
}

// NewObjectChecker fails if a schema is one that no API server would take.
func (d *Diff) NewObjectChecker() (*ObjectChecker, error) {
	j := &ObjectChecker{diff: d, old: map[string]*strict.Validator{}, new: map[string]*strict.Validator{}}
	for _, p := range d.pairs() {
		var err error
		if j.old[p.from], err = d.Old.Version(p.from).Validator(); err == nil {
			j.new[p.to], err = d.New.Version(p.to).Validator()
		}
		if err != nil {
			return nil, err
		}
	}
	return j, nil
}

// stopsServing reports whether the old CRD serves a version and the new CRD does not.
func (d *Diff) stopsServing(version string) bool {
	return d.From == "" && d.Old.Serves(version) && !d.New.Serves(version)
}

// Versions lists the versions in which a cluster's objects must be read.
func (j *ObjectChecker) Versions() (versions []string) {
	if j.diff.New == nil {
		return []string{j.diff.Old.Storage()}
	}
	for _, p := range j.diff.pairs() {
		if !p.converted && !slices.Contains(versions, p.from) {
			versions = append(versions, p.from)
		}
	}
	return versions
}

// Object returns the faults that an object has under the new CRD, and did not have under the old. Between
// two versions that no webhook converts, only its apiVersion changes. A stored object's status counts too.
func (j *ObjectChecker) Object(obj *jsontree.Value, subject strict.Subject) (findings []finding.Finding) {
	d := j.diff
	gvk := kube.Type(obj)
	report := func(code finding.Code, field, message, hint string) {
		findings = append(findings, finding.Finding{
			Severity: finding.Error, Code: code, Field: field, Message: message, Hint: hint,
			Object: kube.Identify(obj),
		})
	}
	switch {
	case d.New == nil:
		report(finding.RefusedObject, "kind", "the object's CRD is removed", "")
	case subject == strict.Create && d.stopsServing(gvk.Version):
		report(finding.RefusedObject, "apiVersion", "the object would be rejected: "+gvk.Version+" is no longer served", "convert the manifest with crdshift convert")
	}
	for _, p := range d.pairs() {
		if p.from != gvk.Version || p.converted {
			continue
		}
		known := j.old[p.from].Validate(obj, subject)
		as := ""
		if p.from != p.to {
			as = " as " + p.to
		}
		for _, fault := range j.new[p.to].Validate(obj.With("apiVersion", jsontree.NewString(gvk.Group+"/"+p.to)), subject) {
			switch {
			case slices.Contains(known, fault):
			case fault.Unknown:
				report(finding.PrunedField, fault.Field, fault.Field+" would be pruned"+as, "keep the field in the CRD, or move its value first")
			default:
				report(finding.RefusedObject, fault.Field, "the object would be rejected"+as+": "+fault.Message, "fix the object before you update the CRD")
			}
		}
	}
	return findings
}
