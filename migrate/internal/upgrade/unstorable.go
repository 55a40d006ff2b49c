package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// This file is about a CRD with no webhook that serves the new version but still stores an old one. The API server accepts a
// converted manifest, and silently erases each field that the storage version lacks. So the usual order, in which the clients
// move first, loses data.

// findUnstorable returns a field of the common version that the installed storage version lacks, or nil if there is none or
// nobody is asked to move to the common version.
func (r *Route) findUnstorable() jsontree.Path {
	if r.crd() == nil || r.Common == "" {
		return nil
	}
	storage := r.crd().Storage()
	isLeft := r.severity(storage) != ""
	isSuperseded := !r.noTarget && catalog.CompareVersions(r.Common, storage) > 0
	if !isLeft && !isSuperseded {
		return nil
	}
	return r.prunedInManifest(r.Common, storage)
}

// prunedInManifest returns a field that a manifest may set in one version, and that the API server prunes in another. It may be nil.
func (r *Route) prunedInManifest(from, to string) jsontree.Path {
	if r.crd() == nil || r.crd().HasWebhook() || from == to {
		return nil
	}
	return cloneCRD(r.crd()).PrunedManifestField(from, to)
}

// erasingShape returns the schema of the installed storage version if that lacks a field of the common version, and otherwise nil.
func (r *Route) erasingShape() *shape.Node {
	if r.unstorable == nil {
		return nil
	}
	node, _ := r.crd().Version(r.crd().Storage()).Shape() // it has compiled, or unstorable would be nil
	return node
}

// erasedFields lists the fields of a manifest in the common version that the installed storage version erases.
func (r *Route) erasedFields(manifest *jsontree.Value) (fields []jsontree.Path) {
	if storage := r.erasingShape(); storage != nil {
		for _, misfit := range unknownFields(storage, manifest.With("status", nil)) {
			fields = append(fields, misfit.Path)
		}
	}
	return fields
}

func (r *Route) erases(manifest *jsontree.Value) bool { return len(r.erasedFields(manifest)) > 0 }

// lacksFieldOf reports whether a version, which may be nil, would prune a field of a manifest other than its status.
func lacksFieldOf(version *crd.Version, manifest *jsontree.Value) bool {
	if version == nil {
		return false
	}
	node, err := version.Shape()
	return err == nil && len(unknownFields(node, manifest.With("status", nil))) > 0
}

// withOrder adds the safe order to a hint that asks the user to write the new version.
func (r *Route) withOrder(hint string) string {
	if r.unstorable == nil {
		return hint
	}
	return fmt.Sprintf("first make %s the storage version of %s and run migrate --rewrite, because %s would erase %s; only then %s",
		r.Common, r.Kind.Kind, r.crd().Storage(), r.unstorable.Pattern(), hint)
}

// withEditWarning adds to the hint of an object's manual step, which may ask for a new field.
func (r *Route) withEditWarning(hint string) string {
	if r.unstorable == nil || hint == "" {
		return hint
	}
	return hint + "; edit the object only as " + r.crd().Storage() + " for now, because that storage version erases new fields"
}

// checkStorable warns of the CRD even if it has no objects, since a new object loses its fields too.
func (s *scan) checkStorable(r *Route) {
	if r.unstorable == nil {
		return
	}
	field, storage := r.unstorable.Pattern(), r.crd().Storage()
	s.add(Problem{Route: r, cause: unstorableField, subject: r.describe(r.Common) + " " + field, Finding: crd.Finding(r.crd().Name, finding.Warning, finding.DroppedField,
		fmt.Sprintf("%s of %s does not exist in the storage version %s, and no webhook converts it, so applying a manifest in %[2]s erases it", field, r.Common, storage),
		fmt.Sprintf("do not apply manifests or charts in %s until %[1]s is the storage version and migrate has rewritten the objects", r.Common))})
}

// checkErased finds the fields that a client has already written in the common version, and that were never stored. Only
// managedFields and kubectl's annotation still show them.
func (s *scan) checkErased(r *Route, obj *jsontree.Value) {
	storage := r.erasingShape()
	if storage == nil {
		return
	}
	var fields []jsontree.Path
	if applied := ownership.LastApplied(obj); r.Kind.VersionOf(applied) == r.Common {
		fields = r.erasedFields(applied)
	}
	for _, entry := range managedFieldsOf(obj) {
		if len(fields) == 0 && r.Kind.VersionOf(entry) == r.Common {
			fields = ownership.Unknown(entry.Get("fieldsV1").With("f:status", nil), storage)
		}
	}
	for _, field := range fields {
		s.addAbout(obj, r.erasedProblem(field, "apply the object's manifest again once "+r.Common+" is the storage version"))
	}
}

// checkErased is [scan.checkErased] for an object in a deployed revision. Helm's client-side update leaves no other trace.
func (c *releaseConversion) checkErased(obj *jsontree.Value) {
	r, version := c.RouteOf(obj)
	if r == nil || version != r.Common || !c.selector.Matches(LabelsOf(obj)) {
		return
	}
	for _, field := range r.erasedFields(obj) {
		p := r.erasedProblem(field, fmt.Sprintf("once %s is the storage version, set the field again to its value in helm get manifest %s; a client-side helm upgrade may not set it", r.Common, c.name.Name))
		p.Object = kube.Identify(obj)
		if r.Resource.Namespaced {
			p.Object.Namespace = cmp.Or(p.Object.Namespace, c.name.Namespace)
		}
		p.Resource = r.Resource
		p.subject += " of the Helm release " + c.name.Namespace + "/" + c.name.Name
		c.erased = append(c.erased, p)
	}
}

func (r *Route) erasedProblem(field jsontree.Path, hint string) Problem {
	return Problem{Route: r, cause: erasedField, subject: r.Kind.Kind + " " + field.WithItems(jsontree.Any()).String(), Finding: finding.Finding{
		Severity: finding.Warning, Code: finding.DroppedField, Field: field.String(), Hint: hint,
		Message: fmt.Sprintf("%s was written as %s while the storage version was %s, so the API server erased it, and no backup has it", field, r.Common, r.crd().Storage()),
	}}
}

// switchHint returns the hint for an object whose converted form the storage version cannot hold.
func switchHint(definition *crd.CRD, version string) string {
	obstacle := "the storage version " + definition.Storage() + " cannot hold the converted object"
	if definition.Version(version) == nil || version == definition.Storage() {
		return obstacle + "; pause the clients that write the object, make the target's " + version + " the storage version in the CRD, and run migrate --rewrite at once"
	}
	return fmt.Sprintf("%s, and after a switch to %s any write erases the old fields; "+
		"pause the clients that write the object, switch the storage version with this command, and then run migrate --rewrite at once: %s",
		obstacle, version, switchCommand(definition, version))
}

// switchCommand returns the command that makes a version the storage version of a CRD. The tests make it fail if the CRD's
// versions have moved since.
func switchCommand(definition *crd.CRD, version string) string {
	set := func(name string, isStorage bool) string {
		index := slices.IndexFunc(definition.Tree().Get("spec").Get("versions").Items(), func(v *jsontree.Value) bool { return v.Get("name").Text() == name })
		return fmt.Sprintf(`{"op":"test","path":"/spec/versions/%d/name","value":%q},{"op":"replace","path":"/spec/versions/%[1]d/storage","value":%[3]t}`, index, name, isStorage)
	}
	return fmt.Sprintf("kubectl patch crd %s --type json --patch '[%s,%s]'", definition.Name, set(definition.Storage(), false), set(version, true))
}
