package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// Audit is [Kind.Check] for a stored object. It also judges status, and reports the invalid and
// stranded values that the remainder carries, fields that the API server hides or is about to
// prune, and versions for which the remainder would overflow.
func (k *Kind) Audit(obj *jsontree.Value) ([]kube.Finding, error) {
	verdict, err := k.validateServed(obj, strict.Stored)
	if err != nil {
		return nil, err
	}
	stranded := k.auditStranded(obj)
	return slices.Concat(verdict, heldValues(obj), stranded, k.manualSteps(obj, stranded), k.HiddenFields(obj), k.PrunedByStorage(obj), k.tryOtherVersions(obj), k.runChecks(obj)), nil
}

func heldValues(obj *jsontree.Value) (findings []kube.Finding) {
	r, _ := remainder.Take(obj)
	for _, version := range r.Versions() {
		for _, e := range r.Held[version] {
			if e.Ambiguous {
				continue // which is reported with the stranded values
			}
			findings = append(findings, kube.NewFinding(finding.Error, finding.InvalidValue, e.Where(),
				fmt.Sprintf("%s was stored with a value that %s cannot hold; only crdshift's annotation shows it", e.Where(), version),
				"set the field to a valid value, which clears it; if no version has the field, copy the value out and remove its entry from the annotation"))
		}
	}
	return findings
}

// manualSteps reports the values that were written through an older version than the storage version, and
// that a rule leaves to a person. The webhook has passed them on as they are. It leaves out those that are reported already.
func (k *Kind) manualSteps(obj *jsontree.Value, reported []kube.Finding) (findings []kube.Finding) {
	if k.Rules() == nil { // only rules have manual steps
		return nil
	}
	own := k.VersionOf(obj)
	storage := cmp.Or(k.Storage, own)
	for _, version := range k.Convertible {
		writers := slices.DeleteFunc(slices.Clone(obj.Get("metadata").Get("managedFields").Parsed().Items()), func(entry *jsontree.Value) bool {
			return k.VersionOf(entry) != version
		})
		inUse := version == own || len(writers) > 0
		if !inUse || !precedes(version, storage) || !k.webhookCanConvert(version, storage) {
			continue
		}
		form := obj
		if version != own {
			form, _ = k.convertWhole(obj, version) // a failure is reported by tryOtherVersions
		}
		d, _ := k.direction(version, storage)
		if form, _ = d.From.Shape.Fit(form); form == nil {
			continue
		}
		for _, r := range d.explain(form) {
			wasWritten := version == own || slices.ContainsFunc(writers, func(entry *jsontree.Value) bool { return owns(entry, r.Path) })
			isNew := !slices.ContainsFunc(reported, func(f kube.Finding) bool { return r.Path.HasPrefix(f.Path) })
			if r.Outcome == converter.Manual && wasWritten && isNew {
				r.Message = "the object was written as " + version + ", where " + r.Message
				findings = append(findings, Findings(r)...)
			}
		}
	}
	return findings
}

// owns reports whether an entry of managedFields has a field or, inside a list, some of that list.
func owns(entry *jsontree.Value, path jsontree.Path) bool {
	fields := entry.Get("fieldsV1")
	for _, step := range path {
		if !step.IsKey() {
			break
		}
		fields = fields.Get("f:" + step.Name)
	}
	return fields != nil
}

// PrunedByStorage reports the fields of an object that the storage version lacks, if
// the CRD has no webhook. The API server then only relabels it, so its next write loses them.
func (k *Kind) PrunedByStorage(obj *jsontree.Value) (findings []kube.Finding) {
	if k.HasWebhook() || k.Storage == "" {
		return nil
	}
	own := k.Version(k.VersionOf(obj))
	if own == nil || own.Name == k.Storage {
		return nil
	}
	from, fromErr := own.Shape()
	to, toErr := k.Version(k.Storage).Shape()
	if fromErr != nil || toErr != nil {
		return nil // a broken schema is reported when that version is judged
	}
	shown, _ := from.PruneUnknown(obj)
	stored, _ := to.PruneUnknown(shown)
	for _, l := range loss.OfData(shown, stored) {
		findings = append(findings, kube.NewFinding(finding.Error, finding.DroppedField, l.Path,
			fmt.Sprintf("%s has no place in the storage version %s, and the CRD has no webhook, so the next write erases it", l.Path, k.Storage),
			"add the field to "+k.Storage+", or give the CRD a conversion webhook"))
	}
	return findings
}

// tryOtherVersions converts obj to each other version that is served, and judges it in the newer ones.
func (k *Kind) tryOtherVersions(obj *jsontree.Value) (findings []kube.Finding) {
	own := slices.Index(k.Convertible, k.VersionOf(obj))
	for i, name := range k.Convertible {
		d, err := k.direction(k.VersionOf(obj), name)
		if err != nil || i == own || !k.Version(name).Served {
			continue
		}
		var out *jsontree.Value
		t, err := d.roundTrip(obj)
		if err == nil {
			out, err = t.withRemainder()
		}
		switch {
		case errors.Is(err, ErrOverflow):
			findings = append(findings, Failure(err, fmt.Sprintf("until then it cannot be written through %s, and %[1]s must not become the storage version", name)))
		case err != nil:
			findings = append(findings, Failure(err, ""))
		case i < own:
			verdict, _ := k.validateServed(out, strict.Stored) // a broken schema is reported when that version is audited
			for _, f := range verdict {
				f.Severity = finding.Warning
				f.Message = "in " + name + " the object will be invalid: " + f.Message
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// HiddenFields reports stored fields which the schema has lost, and which any write
// erases. It sees one only if managedFields or kubectl's last-applied annotation still names it.
func (k *Kind) HiddenFields(obj *jsontree.Value) (findings []kube.Finding) {
	// A record, which is an entry of managedFields or the last-applied object, has an apiVersion, and names fields of that version.
	inspect := func(record *jsontree.Value, name string, severity finding.Severity, unknown func(*shape.Node) []jsontree.Path) {
		v := k.Version(k.VersionOf(record))
		if v == nil {
			return
		}
		node, err := v.Shape()
		if err != nil {
			return
		}
		for _, path := range unknown(node) {
			if !slices.ContainsFunc(findings, func(f kube.Finding) bool { return slices.Equal(f.Path, path) }) {
				findings = append(findings, kube.NewFinding(severity, finding.HiddenField, path,
					fmt.Sprintf("%s lists %s, which the schema of %s lacks; if the field is stored, it is hidden, and the next write erases it", name, path, v.Name),
					"to keep it, put the field back in the CRD before anything writes this object"))
			}
		}
	}
	for _, entry := range obj.Get("metadata").Get("managedFields").Parsed().Items() {
		inspect(entry, fmt.Sprintf("the field manager %q", entry.Get("manager").Text()), finding.Error, func(node *shape.Node) []jsontree.Path {
			return ownership.Unknown(entry.Get("fieldsV1"), node)
		})
	}
	// Only a warning: kubectl records what it sent, which may have been pruned before it was stored.
	applied := ownership.LastApplied(obj)
	inspect(applied, "the last-applied annotation", finding.Warning, func(node *shape.Node) (paths []jsontree.Path) {
		_, unknown := node.PruneUnknown(applied)
		for _, field := range unknown {
			if field.Unknown {
				paths = append(paths, field.Path.WithItems(jsontree.Any()))
			}
		}
		return paths
	})
	return findings
}
