package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// proposal is what a site's value is to become.
type proposal struct {
	// value is nil if the file must stay as it is. With an error among the findings and the value as it was, only the site does.
	value    *jsontree.Value
	findings []kube.Finding
	// offset, if positive, is where the first error belongs: at an action that has no path of its own.
	offset int
	// unproven, if set, is why the value may be used only once a render confirms it.
	unproven *proposal
}

func refusal(path jsontree.Path, message, hint string) proposal {
	return proposal{findings: []kube.Finding{kube.NewFinding(finding.Error, finding.ManualStep, path, message, hint)}}
}

// decideAll decides some sites inside the value at a path, and returns what that becomes.
func (d *document) decideAll(at jsontree.Path, value *jsontree.Value, sites []find.Site) *jsontree.Value {
	for _, site := range sites {
		inner := site.Path[len(at):]
		if old := value.At(inner); old != nil {
			value = value.Set(inner, d.decide(site, old))
		}
	}
	return value
}

// decide returns the new value of a site, and records the decision.
func (d *document) decide(site find.Site, v *jsontree.Value) *jsontree.Value {
	switch site.Role {
	case find.Object:
		return d.decideObject(site, v)
	case find.ObjectOfAnyKind:
		return d.decideObjectOfAnyKind(site, v)
	case find.Reference:
		return d.decideReference(site, v)
	case find.Text:
		return d.decideText(site, v)
	case find.Step:
		if site.Change.IsStale {
			d.note(AboutText, site.Path, nil, site.Change.Findings...)
			return v
		}
		return d.record(site, v, proposal{value: site.Change.After, findings: site.Change.Findings})
	default:
		if site.Move == nil {
			d.note(AboutText, site.Path, nil, site.Finding)
			return v
		}
		return d.record(site, v, proposal{value: v, findings: []kube.Finding{site.Finding}})
	}
}

// record keeps a site with its decision and findings, and returns the value that stands in its place.
func (d *document) record(found find.Site, old *jsontree.Value, p proposal) *jsontree.Value {
	p = d.unlessVetoed(found, old, p)
	var owner *jsontree.Value
	site := &Site{Move: found.Move, NamesVersion: found.Field != nil && found.Move != nil, Offset: d.Locate(found.Path.Child(found.Field...))}
	site.Field = found.Path.Child(found.Field...).String()
	if site.isOfAnyKind = found.Role == find.ObjectOfAnyKind; site.isOfAnyKind || found.Role == find.Object {
		owner = old
		id := kube.Identify(old)
		site.Field, site.isObject = "apiVersion", len(found.Path) == 0
		site.Name, site.Namespace = strings.Clone(id.Name), strings.Clone(id.Namespace) // or they would keep the file's text in memory
	}
	site.isUnbuilt = found.Change != nil && found.Change.IsUnbuilt
	notes, reason := d.notesOf(found.Path, owner, p)
	d.Notes = append(d.Notes, notes...)
	switch {
	case p.value == nil:
		site.Decision, site.Reason = Blocked, reason
		d.Held = cmp.Or(d.Held, reason)
	case !jsontree.Equal(p.value, old):
		site.Decision = Edited
		if d.masked != nil || found.Role == find.Step {
			site.Evidence = Unconfirmed
		}
	case reason != nil && reason.Code == finding.ManualStep:
		site.Decision, site.Reason = Manual, reason
	}
	if p.unproven != nil {
		_, site.unproven = d.notesOf(found.Path, owner, *p.unproven)
	}
	if site.Move != nil || site.Decision != Stays {
		d.Outcome.Sites = append(d.Outcome.Sites, site)
	}
	return cmp.Or(p.value, old)
}

// notesOf places a proposal's findings, and also returns the first error among them.
func (d *document) notesOf(at jsontree.Path, owner *jsontree.Value, p proposal) (notes []Note, reason *Note) {
	for _, f := range p.findings {
		note := d.place(AboutConversion, at, owner, f)
		if reason == nil && f.Severity == finding.Error {
			if p.offset > 0 {
				note.Offset = p.offset
			}
			reason = &note
		}
		notes = append(notes, note)
	}
	if reason == nil && p.value == nil {
		reason = manualStep(d.Locate(at), "this cannot be converted", "")
		notes = append(notes, *reason)
	}
	return notes, reason
}

// recordObject is [document.record] for a site that counts as an object.
func (d *document) recordObject(site find.Site, old *jsontree.Value, p proposal) *jsontree.Value {
	if site.Role != find.ObjectOfAnyKind {
		site.Role = find.Object
	}
	out := d.record(site, old, p)
	if !jsontree.Equal(out, old) {
		d.Converted++
	}
	return out
}

// decideOld is for a plain manifest in a version that the target does not keep, or deprecates.
func (d *document) decideOld(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) *jsontree.Value {
	site := find.Site{Path: at, Field: jsontree.Keys("apiVersion"), Move: d.moves.Of(kind, kind.VersionOf(obj))}
	if site.Move == nil {
		site.Move = reference.NewMove(kind, d.Target[kind.GroupKind], kind.VersionOf(obj))
	}
	obj = d.inWrittenOrder(at, obj)
	site.Gaps = d.GapsOfManifest(obj)
	propose := d.proposeManifest
	if d.convertsAsPatch(site, obj) {
		propose = d.proposePatch
	}
	p := propose(site.Move, obj, site.Gaps)
	d.noticeTemplate(obj, p.findings)
	p.findings = append(withoutUnfilled(obj, p.findings), tooLargeToApply(obj, p.value)...)
	site.Gaps = nil // a placeholder that hides nothing leaves a plain manifest
	out := d.recordObject(site, obj, p)
	d.Outcome.Sites[len(d.Outcome.Sites)-1].IsJudged = true
	return out
}

// tooLargeToApply warns of an object that kubectl apply could take before its conversion, and cannot after it.
func tooLargeToApply(before, after *jsontree.Value) []kube.Finding {
	const annotationsLimit = 256 << 10
	if before.Get("kind").Text() != "CustomResourceDefinition" || after == nil {
		return nil // no other kind grows that much
	}
	if size := len(after.AppendCanonical(nil)); size > annotationsLimit && len(before.AppendCanonical(nil)) <= annotationsLimit {
		return []kube.Finding{kube.NewFinding(finding.Warning, finding.Overflow, nil,
			fmt.Sprintf("this grows to %d KiB, and kubectl apply keeps a copy in an annotation, which holds 256 KiB", size>>10), "apply it with kubectl apply --server-side")}
	}
	return nil
}

// decideCurrent is for a plain manifest that stays in its version. It may still break a precondition, or have the fields of an older one.
func (d *document) decideCurrent(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) *jsontree.Value {
	obj, ok := d.finishManifest(at, kind, obj)
	if !ok {
		return obj
	}
	if d.Judge == nil { // which has said all this already
		findings := d.withoutPatched(d.convert, kind, obj, withoutUnfilled(obj, d.convert.Do(kind, obj).Findings))
		d.noticeTemplate(obj, findings)
		d.note(AboutConversion, at, obj, findings...)
		if i := slices.IndexFunc(findings, func(f kube.Finding) bool { return f.Code == finding.UnmetPrecondition }); i >= 0 {
			d.Held = cmp.Or(d.Held, new(d.place(AboutText, at, obj, findings[i])))
		}
	}
	return obj
}

// decideLoosePatch converts a partial object that no kustomization lists, if that does not depend on what it patches.
func (d *document) decideLoosePatch(at jsontree.Path, kind *engine.Kind, obj *jsontree.Value) *jsontree.Value {
	m := d.moves.Of(kind, kind.VersionOf(obj))
	if m == nil || !m.Possible() {
		return obj
	}
	obj = d.inWrittenOrder(at, obj)
	return d.record(find.Site{Role: find.Step, Path: at, Field: jsontree.Keys("apiVersion"), Move: m}, obj, d.proposePatch(m, obj, nil))
}

// proposeManifest converts a plain manifest. The result must be valid, but for what is filled in or patched later.
func (d *document) proposeManifest(m *reference.Move, obj *jsontree.Value, gaps []template.Gap) proposal {
	if len(gaps) > 0 || d.isEncrypted {
		p := d.propose(m, obj, gaps)
		if isHidden := p.offset != 0; isHidden || (p.value != nil && !kube.HasError(withoutUnfilled(obj, slices.Clone(p.findings)))) {
			return p
		}
	}
	result := d.convert.Do(m.Kind, obj)
	strict := proposal{value: result.Object, findings: result.Findings}
	isResource := d.Purpose == ToChange && d.repository.IsResource(d.file.Path)
	if (strict.value != nil && !kube.HasError(strict.findings)) || (!isResource && !d.requiresNothing) {
		return strict
	}
	if strict.value != nil {
		strict.findings = d.withoutPatched(d.convert, m.Kind, obj, strict.findings)
		return strict
	}
	// A patch may supply a field that the new version requires. The builds will show that.
	lenient := d.proposeDraft(m.Kind.Without(engine.IsRequirement), obj)
	if lenient.value == nil {
		return strict
	}
	lenient.findings, lenient.unproven = withoutErrors(lenient.findings), &strict
	return lenient
}

func (d *document) proposeDraft(kind *engine.Kind, obj *jsontree.Value) proposal {
	result := d.draft.Do(kind, obj)
	return proposal{value: result.Object, findings: result.Findings}
}

func withoutErrors(findings []kube.Finding) []kube.Finding {
	return slices.DeleteFunc(findings, func(f kube.Finding) bool { return f.Severity == finding.Error })
}

// decideObject is for a manifest that no API server sees as it is written, so that only what refuses it is an error.
func (d *document) decideObject(site find.Site, obj *jsontree.Value) *jsontree.Value {
	obj = d.inWrittenOrder(site.Path, obj)
	propose := d.propose
	if d.convertsAsPatch(site, obj) {
		propose = d.proposePatch
	}
	p := propose(site.Move, obj, site.Gaps)
	if p.value != nil {
		p.findings = withoutErrors(p.findings)
	}
	d.Objects++
	return d.recordObject(site, obj, p)
}

// decideObjectOfAnyKind converts a manifest whose kind an action writes, if each kind of its apiVersion converts it alike.
func (d *document) decideObjectOfAnyKind(site find.Site, obj *jsontree.Value) *jsontree.Value {
	apiVersion := obj.Get("apiVersion").Text()
	moves := d.moves.OutOf(apiVersion)
	as := func(m *reference.Move) *jsontree.Value { return obj.With("kind", jsontree.NewString(m.Kind.Kind)) }
	convertAs := func(m *reference.Move) *jsontree.Value { return d.propose(m, as(m), site.Gaps).value.With("kind", nil) }
	written := d.masked.Restore(obj.Get("kind").Text())
	site.Move = moves[max(slices.IndexFunc(moves, func(m *reference.Move) bool { return strings.Contains(written, m.Kind.Kind) }), 0)]
	want := convertAs(site.Move)
	differs := func(m *reference.Move) bool { return !jsontree.Equal(convertAs(m), want) }
	if !d.moves.Keeps(apiVersion) && !slices.ContainsFunc(moves, differs) {
		return d.decideObject(site, as(site.Move)).With("kind", obj.Get("kind"))
	}
	d.Objects++
	return d.recordObject(site, obj, refusal(jsontree.Keys("kind"), "a template action writes the kind, and the kinds of "+apiVersion+" need different conversions", d.byHand(site.Move)))
}

func (d *document) decideReference(site find.Site, v *jsontree.Value) *jsontree.Value {
	converted := v
	if v.Kind() == jsontree.String {
		converted = site.Converted
	}
	// Only the type is taken over, since the sites inside the value have been decided already.
	for _, field := range []string{"apiVersion", "api_version", "group", "apiGroup", "version"} {
		if v.Get(field) != nil {
			converted = converted.With(field, site.Converted.Get(field))
		}
	}
	if site.Body == "" {
		return d.record(site, v, proposal{value: converted})
	}
	written := v.Get(site.Body)
	body := written.With("apiVersion", jsontree.NewString(site.Move.Kind.APIVersion(site.Move.From))).With("kind", v.Get("kind"))
	out := d.decideObject(find.Site{Path: site.Path.Child(jsontree.Key(site.Body)), Field: jsontree.Path{}, Move: site.Move, Gaps: site.Gaps, Use: site.Use}, body)
	d.Outcome.Sites[len(d.Outcome.Sites)-1].Offset = d.Locate(site.Path.Child(site.Field...))
	if jsontree.Equal(out, body) {
		return v
	}
	return converted.With(site.Body, out.With("apiVersion", written.Get("apiVersion")).With("kind", written.Get("kind")))
}

// encryptedValue is how SOPS starts one.
const encryptedValue = "ENC["

// withoutUnfilled removes the verdicts on what an object will no longer have when it is applied: a placeholder, or an encrypted value.
func withoutUnfilled(obj *jsontree.Value, findings []kube.Finding) []kube.Finding {
	return slices.DeleteFunc(findings, func(f kube.Finding) bool {
		value := obj.At(f.Path).Text()
		isUnfilled := find.HasPlaceholder(value) || strings.Contains(f.Message, "${") || strings.Contains(value+f.Message, encryptedValue)
		return f.Code == finding.InvalidValue && isUnfilled
	})
}

// noticeTemplate sees whether a template's marker is what is wrong with an object. Spark and Airflow have such markers in plain strings.
func (d *document) noticeTemplate(obj *jsontree.Value, findings []kube.Finding) {
	for _, f := range findings {
		inValue := f.Code == finding.InvalidValue && template.HasMarker(obj.At(f.Path).Text())
		inKey := f.Severity == finding.Error && len(f.Path) > 0 && template.HasMarker(f.Path.Last().Name)
		d.looksLikeTemplate = d.looksLikeTemplate || inValue || inKey
	}
}
