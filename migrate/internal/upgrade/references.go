package upgrade

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// referencePaths returns the fields in which a resource's objects name another object's apiVersion and kind.
func referencePaths(r *Resource) []jsontree.Path {
	switch r.Name() {
	case "horizontalpodautoscalers.autoscaling":
		return []jsontree.Path{
			jsontree.Keys("spec", "scaleTargetRef"),
			jsontree.Keys("spec", "metrics").Child(jsontree.Any(), jsontree.Key("object"), jsontree.Key("describedObject")),
		}
	case "scaledobjects.keda.sh":
		return []jsontree.Path{jsontree.Keys("spec", "scaleTargetRef")}
	case "verticalpodautoscalers.autoscaling.k8s.io":
		return []jsontree.Path{jsontree.Keys("spec", "targetRef")}
	case "validatingadmissionpolicies.admissionregistration.k8s.io", "mutatingadmissionpolicies.admissionregistration.k8s.io":
		return []jsontree.Path{jsontree.Keys("spec", "paramKind")}
	}
	return nil
}

// checkReferences finds the references that name a version which the target removes, or which discovery lacks already.
func (s *scan) checkReferences(obj *jsontree.Value) {
	patterns := referencePaths(s.resource)
	if patterns == nil {
		return
	}
	obj.With("metadata", nil).Walk(func(path jsontree.Path, reference *jsontree.Value) bool {
		if slices.ContainsFunc(patterns, func(pattern jsontree.Path) bool { return len(path) == len(pattern) && path.HasPrefix(pattern) }) {
			s.checkReference(obj, path.String(), reference)
		}
		return true
	})
}

func (s *scan) checkReference(obj *jsontree.Value, field string, reference *jsontree.Value) {
	var p Problem
	switch r, version := s.RouteOf(reference); {
	case r != nil && r.severity(version) != "":
		p = r.problem(oldReference, finding.OldReference, version, r.severity(version))
		p.Message = fmt.Sprintf("%s refers to %s, %s", field, r.describe(version), r.removalClause(version))
		p.Hint = "change the reference's apiVersion to " + r.Kind.APIVersion(r.Common)
		if !r.canMoveFrom(version) {
			p.Hint = r.manualStepHint(version)
		}
	case s.isUnserved(kube.Type(reference)):
		p = s.unservedProblem(oldReference, finding.OldReference, reference)
		p.Message = fmt.Sprintf("%s refers to %s, which the cluster does not serve", field, p.subject)
		p.Hint = "change the reference to a version that kubectl api-resources lists, or delete the object"
	default:
		return
	}
	p.subject = s.resource.Kind + " to " + p.subject
	p.Field = field
	s.addAbout(obj, p)
}

// isUnserved reports whether discovery is sure that the cluster does not serve a type.
func (p *Plan) isUnserved(gvk schema.GroupVersionKind) bool {
	isComplete := gvk.Version != "" && gvk.Kind != ""
	isDiscovered := p.inventory.hasServer() && !slices.Contains(p.inventory.Undiscovered, gvk.Group)
	if !isComplete || !isDiscovered {
		return false
	}
	return !slices.Contains(p.inventory.Served[gvk.GroupKind()], gvk.Version)
}

// unservedProblem returns the problem for a reference to a type that the cluster does not serve. The reference is already broken,
// but it blocks only an upgrade that involves the type.
func (p *Plan) unservedProblem(c cause, code finding.Code, named *jsontree.Value) Problem {
	severity := finding.Warning
	if r, _ := p.RouteOf(named); r != nil || !p.hasTarget() || p.repairsCluster() {
		severity = finding.Error
	}
	subject := named.Get("kind").Text() + " " + named.Get("apiVersion").Text()
	return Problem{cause: c, subject: subject, Finding: finding.Finding{Severity: severity, Code: code}}
}
