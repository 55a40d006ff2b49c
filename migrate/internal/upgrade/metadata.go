package upgrade

import (
	"fmt"
	"path"
	"slices"
	"unique"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// OwnerReferencesPath leads to an object's owners.
func OwnerReferencesPath() jsontree.Path { return jsontree.Keys("metadata", "ownerReferences") }

// Edit is a new value for a field of an object's metadata.
type Edit struct {
	Path  jsontree.Path
	Value *jsontree.Value
	// Was is what named the old version: an ownerReference, or the last-applied manifest.
	Was *jsontree.Value
}

// IsOwner reports whether it is an ownerReference that changes.
func (e Edit) IsOwner() bool { return e.Path.HasPrefix(OwnerReferencesPath()) }

// MetadataEdits returns what moves an object's ownerReferences and its last-applied annotation off the versions that the target removes.
func (p *Plan) MetadataEdits(obj *jsontree.Value) (edits []Edit) {
	for i, reference := range obj.At(OwnerReferencesPath()).Items() {
		if r, version := p.RouteOf(reference); r != nil && r.isRemovedByTarget(version) && r.canMoveFrom(version) {
			edits = append(edits, Edit{Path: OwnerReferencesPath().Child(jsontree.Index(i)), Value: r.relabel(reference, r.Common), Was: reference})
		}
	}
	if p.keepsAnnotation.Has(anyVersion(kube.Identify(obj))) {
		return edits
	}
	if r, converted, _ := p.convertLastApplied(obj); converted != nil && !r.erases(converted) {
		edits = append(edits, Edit{Path: ownership.LastAppliedPath(), Value: jsontree.NewString(converted.String() + "\n"), Was: ownership.LastApplied(obj)})
	}
	return edits
}

// checkMetadata finds what an object of any kind may have.
func (s *scan) checkMetadata(obj *jsontree.Value) {
	for i, reference := range obj.At(OwnerReferencesPath()).Items() {
		r, version := s.RouteOf(reference)
		if r == nil || r.severity(version) == "" {
			s.checkOwnerIsServed(obj, i, reference)
			continue
		}
		p := r.problem(ownerReference, finding.OldOwnerReference, version, r.severity(version))
		p.subject = s.resource.Kind + " owned by " + p.subject
		p.Field = OwnerReferencesPath().Child(jsontree.Index(i)).String()
		p.Message = fmt.Sprintf("the ownerReference to %q uses %s, %s", reference.Get("name").Text(), r.describe(version), r.removalClause(version))
		if r.isRemovedByTarget(version) && !r.canMoveFrom(version) {
			p.Hint = r.manualStepHint(version)
		} else if r.isRemovedByTarget(version) {
			p = p.withRemedy(UpdateMetadata, "changes the reference to "+r.Common)
		}
		s.addAbout(obj, p)
	}
	s.checkLastApplied(obj)
	if slices.ContainsFunc(managedFieldsOf(obj), ownership.IsDeputy) && s.mayHaveEdited(obj) {
		p := Problem{cause: unfinishedEdit, subject: s.resource.Kind, Finding: finding.Finding{
			Severity: finding.Warning, Code: finding.OldOwner, Field: "metadata.managedFields",
			Message: "a migration was interrupted before it returned an edited field to its field manager, so that manager's next apply may fail with a conflict",
		}}
		s.addAbout(obj, p.withRemedy(UpdateMetadata, "returns the field to its manager"))
	}
}

// checkOwnerIsServed finds an owner whose type the garbage collector cannot look up, such as one whose CRD was deleted.
// The object works on, so this never blocks.
func (s *scan) checkOwnerIsServed(obj *jsontree.Value, i int, reference *jsontree.Value) {
	if !s.isUnserved(kube.Type(reference)) {
		return
	}
	p := s.unservedProblem(ownerReference, finding.OldOwnerReference, reference)
	p.Severity = finding.Warning
	p.Field = OwnerReferencesPath().Child(jsontree.Index(i)).String()
	p.Message = fmt.Sprintf("the ownerReference to %q uses %s, which the cluster does not serve", reference.Get("name").Text(), p.subject)
	p.Hint = "the garbage collector will never delete this object; delete it yourself, or fix or remove the ownerReference"
	p.subject = s.resource.Kind + " owned by " + p.subject
	s.addAbout(obj, p)
}

// mayHaveEdited reports whether a migration to this target may have edited an object: it has a route, or its owner has, or it is such a kind's CRD.
func (p *Plan) mayHaveEdited(obj *jsontree.Value) bool {
	hasRoute := func(named *jsontree.Value) bool {
		r, _ := p.RouteOf(named)
		return r != nil
	}
	isItsCRD := func(r *Route) bool { return r.crd() != nil && string(r.crd().UID) == uidOf(obj) }
	return hasRoute(obj) || slices.ContainsFunc(obj.At(OwnerReferencesPath()).Items(), hasRoute) || slices.ContainsFunc(p.Routes(), isItsCRD)
}

func (s *scan) checkLastApplied(obj *jsontree.Value) {
	r, converted, moved := s.convertLastApplied(obj)
	if moved == nil {
		return
	}
	version := r.Kind.VersionOf(ownership.LastApplied(obj))
	p := r.problem(lastApplied, finding.OldOwner, version, finding.Warning)
	p.Field = moved.String()
	p.Message = fmt.Sprintf("kubectl's last-applied annotation is in %s and has %s, which is moved or removed in %s; an apply that omits the field will not remove it",
		path.Base(version), moved, r.Common)
	p.Hint = r.withOrder("convert the manifest and run kubectl apply once with no other changes, before you remove a field")
	// Until the switch, a converted annotation would list fields that the object cannot have, as if an apply had lost them.
	if converted != nil && r.erases(converted) {
		p.Hint = "migrate converts the annotation once " + r.Common + " is the storage version"
	} else if converted != nil {
		p = p.withRemedy(UpdateMetadata, "converts the annotation")
	}
	s.addAbout(obj, p)
}

// convertLastApplied returns a field of the annotation that the common version has elsewhere
// or lacks, or nil. If there is one, it also returns the manifest converted, or nil if it is to stay.
func (p *Plan) convertLastApplied(obj *jsontree.Value) (r *Route, converted *jsontree.Value, moved jsontree.Path) {
	own, _ := p.RouteOf(obj)
	if own == nil || own.Common == "" {
		return nil, nil, nil
	}
	applied := ownership.LastApplied(obj)
	r, version := p.RouteOf(applied)
	if own.isBuiltIn() && own.Serves(version) {
		return nil, nil, nil // it is the only sign of a client that still applies that version
	}
	if r != own || !r.canMoveFrom(version) {
		return nil, nil, nil
	}
	willGo := r.noTarget && r.severity(version) != "" && version != r.Common
	if !r.isRemovedByTarget(version) && !willGo {
		return nil, nil, nil
	}
	converted, rejection := r.convertManifest(applied, engine.RefuseLoss)
	if rejection != nil {
		return r, nil, append(jsontree.Path{}, rejection.Path...)
	}
	for _, field := range jsontree.Differences(kube.Body(applied), kube.Body(converted)) {
		if applied.At(field) != nil && r.noTarget {
			return r, nil, field
		} else if applied.At(field) != nil {
			return r, converted, field
		}
	}
	return nil, nil, nil
}

// intern returns a copy of text that does not keep its object's JSON in memory, and that many problems can share.
func intern(text string) string { return unique.Make(text).Value() }

// internPath is [intern] for a path.
func internPath(field jsontree.Path) jsontree.Path {
	field = slices.Clone(field)
	for i := range field {
		field[i].Name = intern(field[i].Name)
	}
	return field
}
