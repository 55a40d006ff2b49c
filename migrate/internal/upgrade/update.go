package upgrade

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/client/applyconfiguration"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// CRDUpdate is the apply of the target's CRD over the installed one.
//
// The result is not the target's CRD: an apply leaves the fields that it does not know of, such as
// a caBundle that a controller has set, and the API server validates what comes of the merge.
type CRDUpdate struct {
	// Manager is the field manager that installed the CRD's versions.
	Manager string
	// ServerSide says that it did so with a server-side apply.
	ServerSide bool

	installed, target *crd.CRD
}

// CRDUpdate returns nil unless the target has a CRD to put in the place of the installed one.
func (r *Route) CRDUpdate() *CRDUpdate {
	u := &CRDUpdate{Manager: "kubectl", installed: r.crd(), target: r.goal.CRD()}
	replacesCRD := u.installed != nil && u.target != nil && u.installed != u.target
	if !replacesCRD || r.Common == "" {
		return nil
	}
	if u.isEditedCopy() {
		return u
	}
	for _, entry := range u.entries().Items() {
		if entry.Get("fieldsV1").Get("f:spec").Get("f:versions") != nil && !u.ServerSide {
			u.Manager = entry.Get("manager").Text()
			u.ServerSide = entry.Get("operation").Text() == string(metav1.ManagedFieldsOperationApply)
		}
	}
	return u
}

// isEditedCopy reports whether the target was made from the installed CRD. Such a change is made with kubectl patch or replace, and no apply.
func (u *CRDUpdate) isEditedCopy() bool { return u.target.UID != "" && u.target.UID == u.installed.UID }

// entries returns the installed CRD's managedFields, as they are once a migration has ended.
func (u *CRDUpdate) entries() *jsontree.Value {
	entries := u.installed.Tree().Get("metadata").Get("managedFields")
	if handedBack := ownership.HandBack(entries); handedBack != nil {
		return handedBack
	}
	return entries
}

// Manifest returns the target's CRD as a server-side apply sends it.
func (u *CRDUpdate) Manifest() *jsontree.Value {
	// A chart's metadata may not be known, and the approval of a Kubernetes group is all that validation needs of it.
	approval := jsontree.Keys("metadata", "annotations", apiextensionsv1.KubeAPIApprovedAnnotation)
	return withCRDType(jsontree.NewObject()).
		Set(jsontree.Keys("metadata", "name"), jsontree.NewString(u.installed.Name)).
		Set(approval, u.installed.Tree().At(approval)).
		With("spec", u.target.Tree().Get("spec"))
}

func withCRDType(obj *jsontree.Value) *jsontree.Value {
	return obj.With("apiVersion", jsontree.NewString(apiextensionsv1.SchemeGroupVersion.String())).With("kind", jsontree.NewString("CustomResourceDefinition"))
}

// MergePatch returns what a client-side apply sends. That removes only the fields of the manifest which was applied last.
func (u *CRDUpdate) MergePatch() (*jsontree.Value, error) {
	live := u.installed.Tree()
	last := ownership.LastApplied(live).Get("spec")
	switch {
	case u.isEditedCopy():
		last = live.Get("spec")
	case last == nil && u.Manager == "helm": // which keeps its manifest elsewhere
		last = jsontree.NewObject().With("conversion", live.Get("spec").Get("conversion"))
	}
	// The list of versions is replaced whole, so there is no need to compare its schemas.
	text := func(spec *jsontree.Value) []byte {
		return jsontree.NewObject().With("spec", spec.With("versions", nil)).Append(nil)
	}
	wanted := u.target.Tree().Get("spec")
	data, err := jsonmergepatch.CreateThreeWayJSONMergePatch(text(last), text(wanted), text(live.Get("spec")))
	if err != nil {
		return nil, err
	}
	patch, err := jsontree.Parse(data)
	patch = patch.Set(jsontree.Keys("spec", "versions"), wanted.Get("versions"))
	if ownership.LastApplied(live) != nil && !u.isEditedCopy() { // a large CRD does not fit in it
		patch = patch.Set(ownership.LastAppliedPath(), jsontree.NewString(string(u.Manifest().Append(nil))))
	}
	return patch, err
}

// validate merges the CRDs in both ways, and returns what the API server's own validation says of each result.
func (u *CRDUpdate) validate(ctx context.Context) (clientSide, serverSide field.ErrorList, _ error) {
	scheme := runtime.NewScheme()
	install.Install(scheme)
	live := withCRDType(u.installed.Tree()).Set(jsontree.Keys("metadata", "managedFields"), u.entries()).Append(nil)
	old, patched := &apiextensionsv1.CustomResourceDefinition{}, &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(live, old); err != nil {
		return nil, nil, err
	}
	patch, err := u.MergePatch()
	if err != nil {
		return nil, nil, err
	}
	merged, err := jsonpatch.MergePatch(live, patch.Append(nil))
	if err != nil {
		return nil, nil, err
	}
	if err := json.Unmarshal(merged, patched); err != nil {
		return nil, nil, err
	}
	applied, err := u.applyServerSide(scheme, old)
	if err != nil {
		return nil, nil, err
	}
	applied.Spec.Versions = patched.Spec.Versions
	if clientSide, err = validateUpdate(ctx, scheme, old, patched); err != nil {
		return nil, nil, err
	}
	scheme.Default(applied)
	if u.isEditedCopy() || reflect.DeepEqual(applied.Spec, patched.Spec) { // compiling its CEL rules once is enough
		return clientSide, slices.DeleteFunc(slices.Clone(clientSide), func(e *field.Error) bool { return e.Field == "metadata.annotations" }), nil
	}
	serverSide, err = validateUpdate(ctx, scheme, old, applied)
	return clientSide, serverSide, err
}

// applyServerSide runs the API server's field manager, with force. The result lacks the versions, which are replaced whole.
func (u *CRDUpdate) applyServerSide(scheme *runtime.Scheme, old *apiextensionsv1.CustomResourceDefinition) (*apiextensionsv1.CustomResourceDefinition, error) {
	gvk := old.GroupVersionKind()
	manager, err := managedfields.NewDefaultFieldManager(applyconfiguration.NewTypeConverter(scheme), scheme, scheme, scheme, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	live := new(*old)
	live.Spec.Versions = nil
	live = live.DeepCopy()
	delete(live.Annotations, ownership.LastAppliedPath().Last().Name)
	for i := range live.ManagedFields {
		live.ManagedFields[i].APIVersion = old.APIVersion // a v1beta1 entry can be only the owner of what stays
	}
	manifest := &unstructured.Unstructured{}
	if err := manifest.UnmarshalJSON(u.Manifest().Set(jsontree.Keys("spec", "versions"), jsontree.NewArray()).Append(nil)); err != nil {
		return nil, err
	}
	result, err := manager.Apply(live, manifest, u.Manager, true)
	if err != nil {
		return nil, err
	}
	applied := &apiextensionsv1.CustomResourceDefinition{}
	return applied, scheme.Convert(result, applied, nil)
}

// validateUpdate leaves storedVersions out, since a migration changes that first, and it has a finding of its own.
func validateUpdate(ctx context.Context, scheme *runtime.Scheme, old, merged *apiextensionsv1.CustomResourceDefinition) (field.ErrorList, error) {
	scheme.Default(old)
	scheme.Default(merged)
	var before, after apiextensions.CustomResourceDefinition
	if err := errors.Join(scheme.Convert(old, &before, nil), scheme.Convert(merged, &after, nil)); err != nil {
		return nil, err
	}
	// Of the metadata, which a snapshot has only in part, an apply changes nothing else that is validated.
	isUnrelated := func(e *field.Error) bool {
		return strings.HasPrefix(e.Field, "status") || (strings.HasPrefix(e.Field, "metadata") && e.Field != "metadata.annotations")
	}
	return slices.DeleteFunc(validation.ValidateCustomResourceDefinitionUpdate(ctx, &after, &before), isUnrelated), nil
}

// checkUpdate reports why the API server would reject the target's CRD. A way of applying it that the cluster has not used gives a warning.
func (s *scan) checkUpdate(ctx context.Context, u *CRDUpdate) {
	clientSide, serverSide, err := u.validate(ctx)
	if err != nil {
		s.add(notChecked("the update of the CRD "+u.installed.Name, err, "try it with kubectl apply --dry-run=server"))
		return
	}
	seen := sets.Set[string]{}
	for _, fault := range slices.Concat(clientSide, serverSide) {
		if seen.Has(reportedField(fault.Field)) || u.IsFilledInByChart(fault.Field, metav1.CauseType(fault.Type)) {
			continue
		}
		seen.Insert(reportedField(fault.Field))
		isSame := func(e *field.Error) bool { return reportedField(e.Field) == reportedField(fault.Field) }
		how, severity := "any apply", finding.Error
		if fails := slices.ContainsFunc(serverSide, isSame); fails != slices.ContainsFunc(clientSide, isSame) {
			how = "a client-side apply"
			if fails {
				how = "a server-side apply"
			}
			if fails != u.ServerSide {
				severity = finding.Warning
			}
		}
		p := u.Rejection(how, fault.Field, cmp.Or(fault.Detail, fault.Type.String()))
		p.Severity = severity
		s.add(p)
	}
}

// reportedField returns the field to report. One webhook that is left over gives several faults, which the server spells in its internal type.
func reportedField(path string) string {
	if strings.HasPrefix(path, "spec.conversion") {
		return "spec.conversion"
	}
	return path
}

// IsFilledInByChart reports whether a fault is only that a chart's webhook has values which are not known until it is installed.
func (u *CRDUpdate) IsFilledInByChart(path string, cause metav1.CauseType) bool {
	return u.target.HasWebhook() && strings.HasPrefix(path, "spec.conversion") && cause == metav1.CauseTypeFieldValueRequired
}

// Rejection returns the problem for one field that the API server rejects. how is a phrase such as "a server-side apply".
func (u *CRDUpdate) Rejection(how, path, reason string) Problem {
	name := u.installed.Name
	hint := "fix the target's CRD, or see that release's upgrade guide"
	switch {
	case path == "spec.scope", strings.HasPrefix(path, "spec.names"):
		hint = "this field is immutable, so " + recreateHint(name)
	case path == "spec.preserveUnknownFields":
		hint = `check that the schemas list every stored field, and run kubectl patch crd ` + name + ` --type merge --patch '{"spec":{"preserveUnknownFields":false}}'`
	case strings.HasPrefix(path, "spec.conversion") && !u.target.HasWebhook():
		hint = `when nothing else blocks the upgrade, run kubectl patch crd ` + name + ` --type merge --patch '{"spec":{"conversion":{"strategy":"None","webhook":null}}}' just before the upgrade`
	case path == "metadata.annotations":
		hint = "the CRD is too large for kubectl's last-applied annotation, so remove that annotation and apply the CRD with --server-side"
	}
	f := crd.Finding(name, finding.Error, finding.RefusedCRD, fmt.Sprintf("the API server would reject %s of the target's CRD %s: %s: %s", how, name, path, reason), hint)
	f.Field = reportedField(path)
	return Problem{cause: rejectedCRD, subject: name + ": " + f.Field, Finding: f}
}

func recreateHint(name string) string {
	return "export the objects with kubectl get " + name + " --all-namespaces --output yaml, convert them, delete the CRD, and create them again after the upgrade"
}
