package stored

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Audit is [engine.Kind.Audit] for an object as etcd holds it, whose hidden fields therefore show.
func Audit(k *engine.Kind, obj *jsontree.Value) ([]kube.Finding, error) {
	findings, err := k.Audit(obj)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f kube.Finding) bool { return f.Code == finding.HiddenField }) // those are only guesses
	version := kube.Version(obj)
	for i := range findings {
		switch f := &findings[i]; {
		case f.Code == finding.UnknownVersion:
			f.Message = "the object is stored in " + version + ", which the CRD does not have, so every list request fails"
			f.Hint = "add that version again, or run migrate --snapshot"
		case f.Code == finding.UnknownField && f.Severity == finding.Error:
			f.Code = finding.HiddenField
			f.Message = fmt.Sprintf("%s is stored, but is not in the schema of %s; the API server hides it, and the next write erases it", f.Field, version)
			if f.Cause != finding.StaleCRD {
				f.Cause = ""
				f.Hint = "to keep the value, add the field to the CRD again, or run migrate --snapshot with the name " + k.Name
			}
		}
	}
	return append(findings, oldOwners(k, obj)...), nil
}

// oldOwners finds the managedFields that another migrator left behind. While storedVersions lists their version, a migration has yet to come.
func oldOwners(k *engine.Kind, obj *jsontree.Value) (findings []kube.Finding) {
	for _, entry := range obj.At(managedFieldsPath()).Items() {
		version := kube.Version(entry)
		if entry.Get("apiVersion") == nil || version == k.Storage || slices.Contains(k.StoredVersions(), version) {
			continue
		}
		message := fmt.Sprintf("the managedFields entry of %q uses %s, so server-side apply fails once that version is removed", entry.Get("manager").Text(), version)
		f := kube.NewFinding(finding.Error, finding.OldOwner, managedFieldsPath(), message, "that version is already removed; run migrate with the name "+k.Name)
		if v := k.Version(version); v != nil && v.Installed() {
			f.Severity = finding.Warning
			f.Hint = "before you remove that version, run migrate with the name " + k.Name
		}
		findings = append(findings, f)
	}
	return findings
}
