package clusterapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// validObjects returns objects that a version's schema accepts, with their status. They have many empty lists and
// objects. One in five is also awkward: it has values that only v1beta2 rejects, such as a reference with no name.
func validObjects(v *crd.Version, count int) (valid []*jsontree.Value) {
	schema := must.Get(v.Definition()).Schema.OpenAPIV3Schema
	judge := func(obj *jsontree.Value) (fields []string) {
		for _, fault := range must.Get(v.Validator()).Validate(obj, strict.Stored) {
			fields = append(fields, fault.Place())
		}
		return fields
	}
	for seed := uint64(0); len(valid) < count; seed++ {
		g := generate.New(seed)
		m := maker{Generator: g, density: generate.Pick(g, 0.25, 0.5, 0.75, 0.9), awkward: seed%5 == 4}
		plan := generate.Plan{Wanted: m.wanted, Text: m.text, Narrow: m.narrow}
		obj := g.Valid(schema, plan, v.CRD.Spec.Group+"/"+v.Name, v.CRD.Spec.Names.Kind)
		if seed%3 > 0 {
			obj = obj.Set(jsontree.Keys("metadata", "namespace"), jsontree.NewString("fleet"))
			obj = obj.Set(jsontree.Keys("metadata", "labels", "cluster.x-k8s.io/cluster-name"), jsontree.NewString("prod"))
		}
		if obj, ok := g.Repair(schema, plan, judge, obj); ok {
			valid = append(valid, obj)
		}
	}
	return valid
}

// maker chooses the fields and values of one object. The schema of v1beta1 lets any string be a duration or a reference,
// so without its choices hardly an object would get past either converter.
type maker struct {
	*generate.Generator
	density float64
	awkward bool
}

func (m maker) slips() bool { return m.awkward && m.IntN(12) == 0 }

func (m maker) wanted(at jsontree.Path, s *generate.Schema) bool {
	name := at.Last().Name
	switch {
	case s.Type == "" && !s.XIntOrString && strings.Contains(at.Pattern(), "openAPIV3Schema."):
		return name == "default" && m.IntN(2) == 0 // the others are nested schemas, which the CRD does not describe
	case name == "definitionFrom", name == "generateExtension":
		return m.IntN(20) == 0
	case !at.Last().IsKey() && slices.Contains([]string{"jsonPatches", "endpoints", "mounts", "readinessGates", "failureDomains", "resources"}, nearestName(at)):
		return !m.slips()
	case !at.Last().IsKey():
		return m.IntN(6) > 0
	case isReference(at.Parent()) && slices.Contains([]string{"apiVersion", "apiGroup", "kind", "name"}, name),
		slices.Contains([]string{"spec", "template", "infrastructure", "controlPlane", "clusterName", "resources", "type", "exec", "url"}, name):
		return !m.slips()
	}
	return m.Float64() < m.density
}

func nearestName(at jsontree.Path) string {
	for !at.Last().IsKey() {
		at = at.Parent()
	}
	return at.Last().Name
}

func isReference(at jsontree.Path) bool {
	if len(at) == 0 {
		return false
	}
	name := at.Last().Name
	return strings.HasSuffix(name, "Ref") || slices.Contains([]string{"ref", "remediationTemplate", "selector"}, name)
}

func isDuration(at jsontree.Path) bool {
	name := at.Last().Name
	return strings.HasSuffix(name, "imeout") || strings.HasSuffix(name, "Period") || name == "ttl" || name == "timeoutForControlPlane"
}

func (m maker) text(at jsontree.Path) string {
	name := at.Last().Name
	switch {
	case isDuration(at) && m.slips():
		return generate.Pick(m.Generator, "500ms", "1.5s", "-1s", "1000000h", "soon")
	case isDuration(at):
		return generate.Pick(m.Generator, "0", "0s", "45s", "10m", "1h30m0s", "1.5h", "2000ms")
	case m.slips():
		return generate.Pick(m.Generator, "", "v1", "Not_A_Name", strings.Repeat("a", 300))
	case name == "apiVersion":
		return generate.Pick(m.Generator, "infrastructure.cluster.x-k8s.io/v1beta1", "bootstrap.cluster.x-k8s.io/v1beta1", "example.org/v1")
	case name == "kind":
		return generate.Pick(m.Generator, "DockerMachineTemplate", "KubeadmConfigTemplate", "Other")
	case name == "namespace":
		return generate.Pick(m.Generator, "fleet", "fleet", "")
	case name == "token":
		return "abcdef.0123456789abcdef"
	case name == "op":
		return generate.Pick(m.Generator, "add", "replace", "remove")
	case name == "path" && strings.Contains(at.Pattern(), "jsonPatches"):
		return "/spec/template/spec/" + generate.Pick(m.Generator, "files/-", "users/0", "format", "ntp/servers")
	}
	return fmt.Sprint("text-", m.IntN(1000))
}

// narrow gives some lists and maps several entries, and some numbers an edge value. A counter in a status is never negative.
func (m maker) narrow(at jsontree.Path, s *generate.Schema) *generate.Schema {
	switch {
	case s.Type == "string" && (isDuration(at) || slices.Contains([]string{"token", "apiVersion", "namespace"}, at.Last().Name)):
		return generate.OneOf(s, jsontree.NewString(m.text(at))) // as it is, also in the later items of a list
	case len(at) == 0, m.IntN(4) > 0:
		return s
	case s.Type == "integer" && (at[0].Name == "status" || !m.awkward):
		if s.Minimum != nil || at.Last().Name == "certificatesExpiryDays" {
			return s
		}
		return generate.OneOf(s, must.Get(jsontree.Parse([]byte("0"))))
	}
	return m.Edge(s)
}
