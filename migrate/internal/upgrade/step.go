package upgrade

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// checkStep checks an object whose apiVersion changes without a conversion, as under the strategy None. The kind's converter decides
// whether a field that is lost or invalid matters, and which values would change their meaning. It also provides the converted object.
func (j *FieldChecker) checkStep(s step, stored *jsontree.Value) Verdict {
	obj := asManifest(stored)
	faults, err := j.newFaults(s, obj)
	if err != nil {
		return s.verdict([]kube.Finding{engine.Failure(err, "fix the CRD")})
	}
	hasOldFields := j.hasOldFields(obj, faults)
	origin := s.values.Origin(stored, hasOldFields)
	if origin.Version == "" {
		v := s.verdict(s.values.Doubts(stored, origin))
		v.state = inDoubt
		return v
	}
	isCurrent := origin.Version == s.to
	if !isCurrent {
		obj = origin.Manifest
	}
	from := kube.Version(obj)
	hasConverter := from != s.to && j.route.converts(from, s.to)
	keepsMeaning := isCurrent || (s.to == j.route.Storage && len(origin.Fields) == 0)
	if !hasConverter || (len(faults) == 0 && keepsMeaning) {
		return s.verdict(slices.DeleteFunc(faults, isInvalidStatus))
	}
	out, notes, err := j.route.Kind.ConvertManifest(obj, s.to, engine.RefuseLoss)
	if err != nil {
		return s.verdict([]kube.Finding{engine.Failure(err, "")})
	}
	if unruled := slices.DeleteFunc(slices.Clone(faults), func(f kube.Finding) bool { return f.Code != finding.DroppedField || out.At(f.Path) == nil }); len(unruled) > 0 {
		return s.verdict(unruled)
	}
	if needsPerson := kube.HasError(notes) && len(faults) > 0; out == nil || needsPerson {
		return s.verdict(j.conversionErrors(notes))
	}
	if j.installed.HasWebhook() && s.severity == finding.Warning {
		return Verdict{} // the release that the pack tells of may well have a webhook too
	}
	if isCurrent { // only its status is left to convert
		spec, _ := s.values.schema.PruneUnknown(j.route.relabel(obj, s.to))
		out = spec.With("status", out.Get("status"))
		notes = slices.DeleteFunc(notes, func(f kube.Finding) bool { return f.Code != finding.RetiredField })
	}
	if !slices.ContainsFunc(faults, isInStatus) && s.values.isStatusConverted(stored, out) {
		out = out.With("status", obj.Get("status"))
	}
	gains := loss.OfData(kube.Body(out), obj)
	invalid := slices.ContainsFunc(faults, func(f kube.Finding) bool { return f.Code == finding.InvalidValue && !isInStatus(f) })
	fitsSchema := s.schema != nil && len(faults) == 0
	changesValues := s.schema != nil && !isCurrent && len(origin.Fields) > 0
	if needsRewrite := invalid || changesValues || (len(gains) > 0 && !fitsSchema); !needsRewrite {
		return s.verdict(slices.DeleteFunc(notes, func(f kube.Finding) bool { return f.Code != finding.RetiredField || isInStatus(f) }))
	}
	faults = slices.DeleteFunc(faults, isInvalidStatus)
	switch {
	case s.schema == nil:
		faults = likelyFaults(obj, out, gains, s.to)
	case !hasOldFields:
		faults = append(faults, s.values.Unconverted(origin)...)
	}
	v := j.offerRewrite(s.verdict(faults), stored, out, notes)
	v.state = convertible
	v.From = from
	// The storage version adds its defaults to what is written, and the record must match what is then read.
	v.record = s.values.Record(stored, j.storage.WithDefaults(out))
	v.Convert = func(variant *jsontree.Value) *jsontree.Value {
		out, _, _ := j.route.Kind.DraftManifest(j.route.relabel(asManifest(variant), from), s.to, engine.AllowLoss) // nil if it fails
		return out
	}
	return v
}

// hasOldFields reports whether one of the faults shows that a client has written a manifest's spec in its old version. A default
// does not, because the API server adds it to any object that is stored in that version.
func (j *FieldChecker) hasOldFields(obj *jsontree.Value, faults []kube.Finding) bool {
	old := shapeOf(j.installed.Version(kube.Version(obj)))
	return slices.ContainsFunc(faults, func(f kube.Finding) bool {
		value := obj.At(f.Path)
		return !isInStatus(f) && (value == nil || !isDefault(old, f.Path, value))
	})
}

// offerRewrite adds the converted object to a verdict, or else the reason why it cannot be written.
func (j *FieldChecker) offerRewrite(v Verdict, stored, out *jsontree.Value, notes []kube.Finding) Verdict {
	storage := j.installed.Storage()
	hint := ""
	webhookConverts := j.installed.HasWebhook() && storage != j.route.Storage
	manager := managerOf(stored)
	// With no webhook, a server-side apply fails if the version of its last apply lacks a field that it sets now. So the manager
	// can convert the object itself only if the old version has room for the result.
	managerConverts := j.installed.HasWebhook() || !lacksFieldOf(j.installed.Version(kube.Version(stored)), out)
	switch {
	case manager != "" && managerConverts && !j.route.erases(out):
		hint = manager + " would restore the old fields; convert the object's source manifest with crdshift convert, and let " + manager + " apply it"
	case webhookConverts || len(unknownFields(j.storage, out)) > 0:
		hint = switchHint(j.installed, kube.Version(out))
	case manager != "":
		notes = append(notes, kube.NewFinding(finding.Warning, finding.ManualStep, nil,
			fmt.Sprintf("%s manages this object, and applying its manifest in %s again would erase the converted fields", manager, kube.Version(stored)),
			"convert the source manifest or chart with crdshift convert before "+manager+" applies it again"))
	}
	if hint == "" {
		v.Rewritten = j.route.relabel(out, storage)
		v.Notes = slices.DeleteFunc(notes, isInStatus)
		hint = "migrate --for with --rewrite converts the object in place"
	}
	for i := range v.Findings {
		v.Findings[i].Hint = hint
	}
	return v
}

// verdict gives findings the step's severity.
func (s step) verdict(findings []kube.Finding) Verdict {
	for i, f := range findings {
		if f.Code != finding.RetiredField {
			findings[i].Severity = s.severity
		}
	}
	return Verdict{Findings: findings}
}

// newFaults returns the fields that the step's schema would prune or reject, and that the object's own schema accepts.
func (j *FieldChecker) newFaults(s step, obj *jsontree.Value) (findings []kube.Finding, _ error) {
	faults, err := validate(s.schema, j.route.relabel(obj, s.to))
	if err != nil || len(faults) == 0 {
		return nil, err
	}
	known, err := validate(j.installed.Version(kube.Version(obj)), obj)
	where := s.to
	if s.schema.CRD != j.installed {
		where = "the target's " + s.to
	}
	for _, fault := range faults {
		f := finding.Finding{Code: finding.InvalidValue, Field: fault.Field, Message: "the object would be invalid in " + where + ": " + fault.Message, Hint: "fix the object"}
		if fault.Unknown {
			f.Code = finding.DroppedField
			f.Message = fault.Field + " does not exist in " + where + ", and no webhook converts it, so the next write erases it"
			f.Hint = j.unconvertedFieldHint()
		}
		if fault.Unknown || !slices.Contains(known, fault) {
			findings = append(findings, kube.Resolve(obj, f)...)
		}
	}
	return findings, err
}

// unconvertedFieldHint returns the hint for a field that no rule converts.
func (j *FieldChecker) unconvertedFieldHint() string {
	switch {
	case j.route.hasOwnRules:
		return j.missingRuleHint()
	case j.route.unstorable == nil:
		return "move or remove the field, pass --rules that convert it, or pass --allow-loss to migrate"
	}
	return "pass --rules that convert the field, which crdshift diff --cluster NEW-CRDS --write-rules rules.yaml drafts, or remove the field if it is not needed; " +
		"do not move it by hand, because the storage version " + j.installed.Storage() + " erases new fields"
}

// missingRuleHint returns the hint for a field that the user's rules do not convert. An edit of the object is no way out: through
// the new version it erases the object's other old fields.
func (j *FieldChecker) missingRuleHint() string {
	hint := "add a rule that moves or drops the field to the file in --rules, or pass --allow-loss to migrate"
	if !j.installed.HasWebhook() {
		hint += "; a remainder rule keeps nothing without a webhook"
	}
	return hint
}

func validate(schema *crd.Version, obj *jsontree.Value) ([]strict.Fault, error) {
	if schema == nil {
		return nil, nil
	}
	validator, err := schema.Validator()
	if err != nil {
		return nil, err
	}
	return validator.Validate(obj, strict.Stored), nil
}

// likelyFaults replaces validation when a pack gives no schema: a field that the conversion removes is likely to be pruned, and a
// field that it adds is likely to be required.
func likelyFaults(obj, out *jsontree.Value, gains []loss.Loss, to string) (findings []kube.Finding) {
	for _, l := range loss.OfData(kube.Body(obj), out) {
		findings = append(findings, kube.NewFinding(finding.Warning, finding.DroppedField, l.Path,
			fmt.Sprintf("%s has a different form in %s, so it is lost if a release stores that version without a webhook", l.Path, to), ""))
	}
	if len(findings) > 0 {
		return findings
	}
	return []kube.Finding{kube.NewFinding(finding.Warning, finding.InvalidValue, gains[0].Path, fmt.Sprintf("the object needs %s to keep its meaning in %s", gains[0].Path, to), "")}
}

// checkConverted warns of what is invalid in an object that the webhook has converted. The server stores that all the same.
func (j *FieldChecker) checkConverted(obj *jsontree.Value) Verdict {
	faults, _ := validate(j.storing.schema, asManifest(obj)) // the server has taken this schema
	var v Verdict
	for _, fault := range faults {
		v.Findings = append(v.Findings, kube.Resolve(obj, finding.Finding{
			Severity: finding.Warning, Code: finding.InvalidValue, Field: fault.Field,
			Message: "the object is invalid in " + j.storing.to + ": " + fault.Message, Hint: "fix the object, or the API server will reject an edit to that field",
		})...)
	}
	return v
}

// conversionErrors returns the errors of a conversion, with hints that suit a stored object.
func (j *FieldChecker) conversionErrors(findings []kube.Finding) []kube.Finding {
	findings = slices.DeleteFunc(findings, func(f kube.Finding) bool { return !isError(f) })
	for i, f := range findings {
		switch {
		case f.Code == finding.DroppedField && j.route.hasOwnRules:
			findings[i].Hint = j.missingRuleHint()
		case f.Code == finding.DroppedField, f.Code == finding.RevivedField:
			findings[i].Hint = j.route.withEditWarning("move or remove the field, or pass --allow-loss to migrate")
		default:
			findings[i].Hint = j.route.withEditWarning(f.Hint)
		}
	}
	return findings
}

// asManifest leaves out the metadata that no schema and no converter looks at, which is often most of an object.
func asManifest(obj *jsontree.Value) *jsontree.Value {
	return obj.With("metadata", obj.Get("metadata").Map(func(field jsontree.Step, v *jsontree.Value) *jsontree.Value {
		if slices.Contains([]string{"name", "namespace", "labels", "annotations"}, field.Name) {
			return v
		}
		return nil
	}))
}

func isInStatus(f kube.Finding) bool { return f.Path.HasPrefix(jsontree.Keys("status")) }

// isInvalidStatus reports an invalid value in the status, which the controller's next write fixes and a user cannot.
func isInvalidStatus(f kube.Finding) bool { return f.Code == finding.InvalidValue && isInStatus(f) }

// managerOf names the tool that would undo an edit of the object, or returns "".
func managerOf(obj *jsontree.Value) string {
	labels := obj.Get("metadata").Get("labels")
	annotations := obj.Get("metadata").Get("annotations")
	byArgo := func(entry *jsontree.Value) bool {
		return slices.Contains([]string{"argocd-controller", "argocd-application-controller"}, entry.Get("manager").Text())
	}
	switch {
	case labels.Get("kustomize.toolkit.fluxcd.io/name") != nil, labels.Get("helm.toolkit.fluxcd.io/name") != nil:
		return "Flux"
	case annotations.Get("argocd.argoproj.io/tracking-id") != nil, labels.Get("argocd.argoproj.io/instance") != nil,
		slices.ContainsFunc(managedFieldsOf(obj), byArgo):
		return "Argo CD"
	case annotations.Get("meta.helm.sh/release-name") != nil:
		return "Helm"
	}
	return ""
}
