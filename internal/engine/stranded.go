package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Stranded reports the values that an object loses if it is stored in one version and some others are removed, because
// only the remainder holds them. It leaves out those that the converter drops on purpose. Each field is reported once, with [*] for a
// list's item or a map's key. Unless the kind has crdshift's own converter, the findings rest on what the annotation records.
func (k *Kind) Stranded(obj *jsontree.Value, to string, removed []string) (findings []kube.Finding) {
	if from := k.VersionOf(obj); from != to && k.webhookCanConvert(from, to) {
		converted, err := k.convertWhole(obj, to)
		if err != nil {
			return []kube.Finding{Failure(err, "")}
		}
		obj = converted
	}
	kept, _ := remainder.Take(obj)
	for _, version := range kept.Versions() {
		if version == k.VersionOf(obj) || !slices.Contains(removed, version) {
			continue
		}
		report := &strandedReport{version: version, to: to}
		if v := k.Version(version); v != nil {
			report.shape, _ = v.Shape()
		}
		if !k.webhookCanConvert(k.VersionOf(obj), version) {
			report.addRecorded(kept)
		} else if err := report.addFound(k, obj); err != nil {
			report.findings = append(report.findings, Failure(err, ""))
		}
		findings = append(findings, report.findings...)
	}
	return findings
}

// webhookCanConvert reports whether the converter at hand is one that crdshift's webhook could be running between two versions.
func (k *Kind) webhookCanConvert(from, to string) bool {
	if k.Schemaless || k.Relabels() || k.Remote() != nil {
		return false
	}
	return k.Converts(from, to)
}

// convertWhole is [Kind.Convert] with no limit on the size of the remainder.
func (k *Kind) convertWhole(obj *jsontree.Value, to string) (*jsontree.Value, error) {
	d, err := k.webhookDirection(k.VersionOf(obj), to)
	if err != nil {
		return nil, err
	}
	t, err := d.roundTrip(obj)
	if err != nil {
		return nil, err
	}
	out, _ := t.withRemainder()
	return out, nil
}

// auditStranded reports as errors the stranded values of the versions that are older than the storage
// version. It warns of those that will be stranded when a newer version becomes the storage version.
func (k *Kind) auditStranded(obj *jsontree.Value) []kube.Finding {
	storage := cmp.Or(k.Storage, k.VersionOf(obj))
	olderThan := func(version string) (names []string) {
		for _, v := range k.Versions {
			if v.Schema != nil && precedes(v.Name, version) {
				names = append(names, v.Name)
			}
		}
		return names
	}
	findings := k.Stranded(obj, storage, olderThan(storage))
	next := slices.IndexFunc(k.Versions, func(v *Version) bool { return v.Served && precedes(storage, v.Name) })
	if next >= 0 && k.webhookCanConvert(k.VersionOf(obj), k.Versions[next].Name) {
		for _, f := range k.Stranded(obj, k.Versions[next].Name, []string{storage}) {
			f.Severity = finding.Warning
			findings = append(findings, f)
		}
	}
	// A conversion that fails is reported by tryOtherVersions.
	findings = slices.DeleteFunc(findings, func(f kube.Finding) bool { return f.Code != finding.StrandedValue })
	return append(findings, k.strandedInRemovedVersions(obj)...)
}

// strandedInRemovedVersions warns of the values of versions that the CRD no longer has.
func (k *Kind) strandedInRemovedVersions(obj *jsontree.Value) (findings []kube.Finding) {
	kept, _ := remainder.Take(obj)
	for _, version := range kept.Versions() {
		if v := k.Version(version); v != nil && v.Schema != nil {
			continue
		}
		report := &strandedReport{version: version}
		for _, path := range kept.Recorded(version) {
			report.add(finding.Warning, path, "is only in crdshift's annotation, and the CRD no longer has "+version,
				"if the value is still wanted, copy it out of the annotation; then remove its entry")
		}
		findings = append(findings, report.findings...)
	}
	return findings
}

// strandedReport collects the findings about one version's values in one object. None quotes a value.
type strandedReport struct {
	version, to string
	shape       *shape.Node // of the version, if it is known
	findings    []kube.Finding
}

func (r *strandedReport) add(severity finding.Severity, path jsontree.Path, predicate, hint string) {
	path = r.shape.Generalise(path)
	if !slices.ContainsFunc(r.findings, func(f kube.Finding) bool { return slices.Equal(f.Path, path) }) {
		r.findings = append(r.findings, kube.NewFinding(severity, finding.StrandedValue, path, fmt.Sprintf("%s of %s %s", path, r.version, predicate), hint))
	}
}

func (r *strandedReport) addUnplaced(path jsontree.Path, reason, hint string) {
	r.add(finding.Error, path, fmt.Sprintf("%s, so only crdshift's annotation holds it, and it is lost when %s is removed", reason, r.version), hint)
}

func (r *strandedReport) addAmbiguous(held []remainder.Entry) {
	for _, e := range held {
		if e.Ambiguous {
			r.add(finding.Error, e.Where(), "is only in crdshift's annotation, which does not say whether a converter lost it or a client deleted it",
				"if the value in the annotation is still wanted, set the field; if not, remove its entry, or pass --allow-loss to migrate")
		}
	}
}

// addRecorded reads the annotation alone.
func (r *strandedReport) addRecorded(kept remainder.Remainder) {
	for _, path := range kept.Recorded(r.version) {
		r.addUnplaced(path, "had no place in "+r.to+" when the object was last written",
			"correct the value if it is wrong, or else make the webhook's converter convert or drop the field; then run crdshift migrate")
	}
	for _, e := range kept.Saved[r.version] {
		if e.Ambiguous && remainder.HoldsData(e.Value) {
			r.add(finding.Error, e.Where(), "is in an annotation from an earlier crdshift, which does not say whether "+r.to+" has the value too",
				"give the webhook's rules with --rules, or run crdshift migrate, which records that")
		}
	}
	r.addAmbiguous(kept.Held[r.version])
}

// addFound asks the converter, which may have changed since the annotation was written.
func (r *strandedReport) addFound(k *Kind, obj *jsontree.Value) error {
	d, err := k.webhookDirection(k.VersionOf(obj), r.version)
	if err != nil {
		return err
	}
	d.discardsRemainder = true
	t, err := d.roundTripAsIs(obj)
	if err != nil {
		return err
	}
	back, err := d.lossy(t.back)
	if err != nil {
		return err
	}
	firstStep := ""
	if came, _ := remainder.Take(obj); slices.ContainsFunc(came.Saved[r.version], func(e remainder.Entry) bool { return e.Ambiguous }) {
		firstStep = "an earlier crdshift saved it, so run crdshift migrate before you change the converter; then "
	}
	s := d.reverse().newSearch(t.out, back, auditBudget())
	entries := remainder.Diff(back, t.out, d.To.Shape)
	var unplaced []jsontree.Path
	for _, value := range s.stranded(entries) {
		unplaced = append(unplaced, value.path)
		if value.intended {
			continue
		}
		for _, path := range s.lostIn(value) {
			r.addUnplaced(path, s.reason(path), firstStep+s.remedy(path))
		}
	}
	for _, e := range entries { // a value that a rule failed on may have given way to a default
		if e.Value != nil && s.remarks().covers(e.Path, converter.Failed) && !slices.ContainsFunc(unplaced, overlaps(e.Path)) {
			r.addUnplaced(e.Path, s.reason(e.Path), firstStep+s.remedy(e.Path))
		}
	}
	if s.trials <= 0 {
		r.add(finding.Error, nil, "has too many saved values to tell which are stranded", "check the annotations of this object")
	}
	for _, path := range t.restored.Revived {
		if !slices.ContainsFunc(unplaced, path.HasPrefix) {
			r.add(finding.Error, path, "now has a place in "+r.to+", but only crdshift's annotation holds it so far", "run crdshift migrate, which stores it there")
		}
	}
	for _, path := range t.restored.Superseded {
		r.add(finding.Warning, path, "was stranded, and "+r.to+" now has another value in that field, which takes precedence",
			"if the value in the annotation is the right one, set the field; the next write through "+r.version+" discards it")
	}
	r.addAmbiguous(t.remainder.Held[r.version])
	return nil
}

func (s *search) remedy(path jsontree.Path) string {
	// If the other version has the field, it is the value that does not fit.
	if s.remarks().covers(path, converter.Failed, converter.Manual) || s.To.Shape.At(path) != nil {
		return "correct the value in the object, or change the converter to accept it, and run crdshift migrate"
	}
	return "add a rule that moves or drops the field, or do so in the Go converter, and run crdshift migrate"
}

func (s *search) reason(path jsontree.Path) string {
	if s.remarks().covers(path, converter.Failed, converter.Manual) {
		return "has a value that the rules cannot convert to " + s.To.Name
	}
	return "has no place in " + s.To.Name
}
