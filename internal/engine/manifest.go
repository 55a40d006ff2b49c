package engine

import (
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// LossPolicy says what to do about a field that has no place in the target version.
type LossPolicy int

const (
	// RefuseLoss reports an error, and does not convert.
	RefuseLoss LossPolicy = iota
	// StashLoss keeps the field in the remainder annotations.
	StashLoss
	// AllowLoss removes the field, with a warning.
	AllowLoss
)

// ConvertManifest converts an object that people keep in a file. Unlike [Kind.Convert], it adds no
// annotation unless told to, leaves unknown and invalid fields where they are, and writes out a
// default that changes. The findings, whose paths are the input's, include the API server's verdict
// on the result. That is nil if a finding prevented it, or if the conversion would make it invalid. An error means that a schema is missing or broken.
func (k *Kind) ConvertManifest(obj *jsontree.Value, to string, policy LossPolicy) (*jsontree.Value, []kube.Finding, error) {
	out, findings, err := k.DraftManifest(obj, to, policy)
	if out != nil && k.VersionOf(obj) != to && k.hasNewFault(obj, to, findings) {
		out = nil
	}
	return out, findings, err
}

// hasNewFault reports whether the findings of a conversion have a fault that the input did not have. A fault that the
// author made, such as a misspelt field, is reported and left in place.
func (k *Kind) hasNewFault(input *jsontree.Value, to string, findings []kube.Finding) bool {
	faults := slices.DeleteFunc(slices.Clone(findings), func(f kube.Finding) bool {
		return f.Severity != finding.Error || f.Code == finding.UnknownVersion
	})
	if len(faults) == 0 {
		return false
	}
	baseline := k.Version(k.VersionOf(input))
	if baseline.Schema == nil {
		// Only a pack converts without the old schema, and its rules name all that differs. So a fault that they did not cause was there before.
		baseline = k.Version(to)
		input = input.With("apiVersion", baseline.apiVersion)
	}
	before, err := k.validate(baseline, input, strict.Create)
	return err != nil || slices.ContainsFunc(faults, func(f kube.Finding) bool {
		return !slices.ContainsFunc(before, func(old kube.Finding) bool {
			return old.Code == f.Code && old.About(input).Field == f.About(input).Field
		})
	})
}

// DraftManifest is [Kind.ConvertManifest], but also returns a result that the conversion has made invalid.
// It is for a caller that shows or compares the result, and does not save it.
func (k *Kind) DraftManifest(obj *jsontree.Value, to string, policy LossPolicy) (*jsontree.Value, []kube.Finding, error) {
	from := k.VersionOf(obj)
	for _, name := range []string{from, to} {
		if _, err := k.ConvertibleVersion(name); err != nil {
			return nil, []kube.Finding{kube.NewFinding(finding.Error, finding.UnknownVersion, jsontree.Keys("apiVersion"), err.Error(), "")}, nil //nolint:nilerr // it is the object's fault
		}
	}
	d, err := k.direction(from, to)
	if err != nil {
		return nil, nil, err
	}
	if k.Kindless() && policy == StashLoss {
		policy = RefuseLoss // it has no annotations
	}
	out := obj
	m := &manifest{policy: policy}
	if from != to {
		if out, err = m.convert(d, obj); err != nil {
			return nil, []kube.Finding{Failure(err, k.failureHint())}, nil
		}
	}
	if m.needsManualStep {
		return nil, slices.DeleteFunc(m.findings, func(f kube.Finding) bool { return f.Severity != finding.Error }), nil // the rest is not done
	}
	verdict, err := d.validateResult(out)
	if err != nil {
		return nil, nil, err
	}
	if k.Kindless() { // no server is there to reject its mistakes later
		verdict = append(verdict, k.runChecks(obj)...)
	}
	if kube.HasError(m.findings) {
		out = nil
	}
	return out, append(m.findings, verdict...), nil
}

// failureHint is for an object that the converter rejected. An operator's webhook rejects all those of a kind that needs none.
func (k *Kind) failureHint() string {
	if k.Remote() == nil || k.HasWebhook() {
		return ""
	}
	return "the CRD has no conversion webhook; if the operator has none for this kind, leave that CRD out of --crd, or give the CRDs as they are installed"
}

// validateResult returns the API server's verdict on a converted manifest, at the paths of the input.
func (d direction) validateResult(out *jsontree.Value) ([]kube.Finding, error) {
	if d.kind.Schemaless && d.kind.Version(d.To.Name).Schema == nil {
		return nil, nil
	}
	verdict, err := d.kind.validateServed(out, strict.Create)
	back := d.reverse().moves()
	for i, f := range verdict {
		if f.Code == finding.UnknownVersion && d.From.Name != d.To.Name {
			f.Hint = "the file is converted, but the CRD must serve " + d.To.Name + " before it can be applied"
		}
		verdict[i] = f.MovedTo(back.Path(f.Path))
	}
	return verdict, err
}

// manifest is the conversion of one manifest between two different versions. Each value of
// the input ends in the output or in a finding, and the findings have the input's paths.
type manifest struct {
	*roundTrip
	policy   LossPolicy
	remarks  []converter.Remark
	dropped  []jsontree.Path
	findings []kube.Finding
	// needsManualStep says that one of the findings is a manual step.
	needsManualStep bool
}

func (m *manifest) convert(d direction, obj *jsontree.Value) (out *jsontree.Value, err error) {
	d.discardsRemainder = m.policy != StashLoss
	if m.roundTrip, err = d.roundTrip(obj); err != nil {
		return nil, err
	}
	if err := m.reportLosses(); err != nil {
		return nil, err
	}
	if d.kind.Relabels() && d.kind.HasWebhook() {
		m.warn(finding.GuessedConversion, jsontree.Keys("apiVersion"),
			fmt.Sprintf("this is a guess: only apiVersion is changed, but the CRD has a conversion webhook, so a field may mean something else in %s", d.To.Name),
			"check the result against the operator's upgrade guide, or give --rules")
	}
	m.reportNewNulls()
	if err := m.keepDefaults(); err != nil {
		return nil, err
	}
	if d.kind.Relabels() {
		m.reportNewDefaults()
	}
	out, removed := m.keepMisfits()
	if m.policy == StashLoss {
		m.remainder.Hold(m.From.Name, removed)
	} else {
		m.reportAnnotations(obj)
		clear(m.remainder.Saved)
		clear(m.remainder.Held)
	}
	stashed, err := PutRemainder(m.remainder, out, m.From.Name)
	for _, path := range []jsontree.Path{jsontree.Keys("metadata"), jsontree.Keys("metadata", "annotations")} {
		kind := out.At(path).Kind()
		canHoldKeys := kind == jsontree.Object || kind == jsontree.Null || kind == jsontree.Absent
		if stashed != out && !canHoldKeys {
			return nil, fmt.Errorf("%s is not a map, so nothing can be stashed in it", path)
		}
	}
	return stashed, err
}

// keepDefaults writes out each field that the manifest left to a default which the target version does not share.
// The API server fills in defaults before it calls a webhook, so only a file can change its meaning in this way.
func (m *manifest) keepDefaults() error {
	defaulted := m.From.Shape.WithDefaults(m.fitted).With("status", m.fitted.Get("status"))
	if jsontree.Equal(defaulted, m.fitted) {
		return nil
	}
	meant, err := m.lossy(defaulted)
	if err != nil {
		return err
	}
	written, err := m.lossy(m.fitted)
	if err != nil {
		return err
	}
	meant = m.To.Shape.WithDefaults(meant)
	implied := m.To.Shape.WithDefaults(written)
	back := m.reverse().moves()
	for _, path := range leavesNotIn(meant, implied) {
		// A value that the remainder has restored is the user's own.
		if !jsontree.Equal(m.out.At(path), written.At(path)) {
			continue
		}
		m.out = setWithAncestors(m.out, implied, path, meant.At(path))
		m.warn(finding.DefaultChanged, back.Path(path),
			fmt.Sprintf("%s is now written out as %s, which was its default in %s", path, meant.At(path).Brief(), m.From.Name),
			"remove the field to use the default behaviour of "+m.To.Name)
	}
	return nil
}

// reportNewDefaults warns of each absent field that both versions have, and only the target has a default for. There
// is no old value to write out. Whoever writes a converter has seen those, but nobody has if there is none.
func (m *manifest) reportNewDefaults() {
	written := m.From.Shape.WithDefaults(m.out)
	implied := m.To.Shape.WithDefaults(written)
	for _, path := range leavesNotIn(implied, written) {
		if path[0].Name != "status" && m.From.Shape.Declares(path) {
			m.warn(finding.DefaultChanged, path, fmt.Sprintf("%s has no default in %s, and will be %s in %s", path, m.From.Name, implied.At(path).Brief(), m.To.Name),
				"check that the new default is what you want, or set the field")
		}
	}
}

// setWithAncestors sets a field. An ancestor that v lacks is taken from defaulted, since writing any of it switches off its own default.
func setWithAncestors(v, defaulted *jsontree.Value, path jsontree.Path, value *jsontree.Value) *jsontree.Value {
	for end := 1; end < len(path); end++ {
		if v.At(path[:end]) == nil {
			v = v.Set(path[:end], defaulted.At(path[:end]))
		}
	}
	return v.Set(path, value)
}

// reportNewNulls warns of each null that the conversion made, as it does out of JSON in a string.
func (m *manifest) reportNewNulls() {
	moved := m.moves().Apply(m.fitted)
	for _, changed := range leavesNotIn(m.out, moved) {
		m.out.At(changed).Walk(func(inside jsontree.Path, v *jsontree.Value) bool {
			path := changed.Child(inside...)
			if v.Kind() == jsontree.Null && path.Last().IsKey() && !holdsNull(moved.At(nearest(moved, path))) {
				m.warn(finding.ChangedValue, m.reverse().moves().Path(nearest(moved, path)),
					fmt.Sprintf("%s is null in %s, and client-side apply removes a field that is null", path, m.To.Name),
					"give it a value, such as {}, or use server-side apply")
			}
			return true
		})
	}
}

// nearest returns the longest part of a path that v has.
func nearest(v *jsontree.Value, path jsontree.Path) jsontree.Path {
	for v.At(path) == nil {
		path = path.Parent()
	}
	return path
}

func holdsNull(v *jsontree.Value) (found bool) {
	v.Walk(func(_ jsontree.Path, inner *jsontree.Value) bool {
		found = found || inner.Kind() == jsontree.Null
		return !found
	})
	return found
}

// keepMisfits returns the converted object with the input's unknown and invalid
// fields back in place, and reports and returns those that cannot stay.
func (m *manifest) keepMisfits() (out *jsontree.Value, removed []shape.Misfit) {
	moves := m.moves()
	src := m.input
	var kept []shape.Misfit
	for _, misfit := range m.misfits {
		target := m.To.Shape.At(moves.Path(misfit.Path))
		switch {
		case misfit.Value.Kind() == jsontree.Null:
			// A null says nothing, but the server rejects one under an unknown name.
			if target == nil && !misfit.Unknown && misfit.Path.Last().IsKey() {
				src = src.Set(misfit.Path, nil)
			}
		case slices.ContainsFunc(m.dropped, misfit.Path.HasPrefix):
			removed = append(removed, misfit)
		case target != nil && misfit.Unknown, target.Admits(misfit.Value):
			m.reportRevived(misfit.Path)
			src = src.Set(misfit.Path, nil)
			removed = append(removed, misfit)
		default:
			kept = append(kept, misfit)
		}
	}
	base := moves.Apply(m.fitted)
	alignment := jsontree.Align(base, m.out, jsontree.ByContent)
	out = jsontree.Rebase(alignment.Apply(moves.Apply(src)), alignment.Apply(base), m.out)
	for _, misfit := range kept {
		if !jsontree.Equal(out.At(moves.Path(misfit.Path)), misfit.Value) {
			m.drop(misfit.Path, fmt.Sprintf("%s is not valid in %s, and converting to %s would overwrite it", misfit.Path, m.From.Name, m.To.Name))
			removed = append(removed, misfit)
		}
	}
	return out, removed
}

// reportAnnotations reports what the input's annotations held that the output does not show.
func (m *manifest) reportAnnotations(obj *jsontree.Value) {
	came, _ := remainder.Take(obj)
	for _, version := range came.Versions() {
		entries := m.remainder.Held[version]
		if version != m.From.Name && len(came.Saved[version]) > 0 {
			entries = slices.Concat(entries, m.remainder.Saved[version])
		}
		for _, e := range entries {
			m.drop(jsontree.Keys("metadata", "annotations"),
				fmt.Sprintf("crdshift's annotations carry %s of %s, which has no place in %s", e.Where(), version, m.To.Name))
		}
	}
}
