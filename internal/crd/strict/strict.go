// Package strict judges an object as the API server does on a create with
// fieldValidation=Strict. Every step is the server's own code; only the order,
// which the server does not export, is repeated here.
package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Fault is one reason for which the server would reject an object.
type Fault struct {
	Field   string
	Message string // the server's wording
	Unknown bool   // an unknown field; otherwise an invalid value
}

// Validator judges the objects of one version. It is safe for concurrent use.
type Validator struct {
	schema     *structural.Structural
	creation   *creation
	namespaced bool
	// head judges an object whose plain body is surely right. Both may be nil.
	plain *plain
	head  *Validator
}

// New compiles a version's schema and its CEL rules.
func New(scope apiextensionsv1.ResourceScope, version *apiextensionsv1.CustomResourceDefinitionVersion) (*Validator, error) {
	v, err := compile(scope, version)
	if err != nil {
		return nil, err
	}
	if v.plain = newRootPlain(version); v.plain != nil {
		v.head, err = newHead(scope, version.Schema.OpenAPIV3Schema)
	}
	return v, err
}

func compile(scope apiextensionsv1.ResourceScope, version *apiextensionsv1.CustomResourceDefinitionVersion) (*Validator, error) {
	var v apiextensions.CustomResourceDefinitionVersion
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(version, &v, nil); err != nil {
		return nil, err
	}
	s, err := structural.NewStructural(v.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	if errs := structural.ValidateStructural(nil, s); len(errs) > 0 {
		return nil, fmt.Errorf("the schema is not structural, so no API server would accept it: %w", errs[0])
	}
	// Pruning changes the defaults, which s shares with the caller's schema.
	s = s.DeepCopy()
	if err := defaulting.PruneDefaults(s); err != nil {
		return nil, err
	}
	validator, openAPI, err := validation.NewSchemaValidator(v.Schema.OpenAPIV3Schema)
	if err != nil {
		return nil, err
	}
	namespaced := scope != apiextensionsv1.ClusterScoped
	return &Validator{schema: s, namespaced: namespaced, creation: &creation{
		namespaced:   namespaced,
		structural:   s,
		openAPI:      linearValidator{validator, openAPI},
		rules:        cel.NewValidator(s, true, celconfig.PerCallLimit),
		subresources: cmp.Or(v.Subresources, &apiextensions.CustomResourceSubresources{}),
	}}, nil
}

// Validate returns all of obj's faults, where the server would stop after the
// unknown fields.
func (v *Validator) Validate(obj *jsontree.Value, subject Subject) []Fault {
	if v.plain != nil {
		body, sure := v.plain.doubtful(kube.Body(obj))
		if sure && v.hasPlainHead(obj) {
			return nil
		}
		head := obj.Map(func(step jsontree.Step, field *jsontree.Value) *jsontree.Value {
			if kube.IsResourceField(step.Name) {
				return field
			}
			return nil
		})
		if sure {
			return v.head.Validate(head, subject)
		}
		obj = jsontree.NewObject(slices.Concat(head.Members(), body.Members())...)
	}
	obj, faults := checkMetadata(obj)
	u := &unstructured.Unstructured{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(obj.Append(nil), &u.Object); err != nil {
		return append(faults, Fault{Message: err.Error()})
	}
	unknown, errs := v.coerce(u)
	for _, path := range unknown {
		faults = append(faults, Fault{Field: path, Message: fmt.Sprintf("unknown field %q", path), Unknown: true})
	}

	defaulting.Default(u.Object, v.schema)
	v.fillIdentity(u)
	if subject == Create {
		v.creation.prepare(u)
	}
	if costly := v.costlyQuantities(obj, u); len(costly) > 0 {
		faults = append(faults, costly...)
	} else {
		errs = append(errs, v.creation.validate(u)...)
	}
	for _, err := range errs {
		switch {
		case err.Field != (*field.Path)(nil).String():
			faults = append(faults, Fault{Field: err.Field, Message: err.Error()})
		default:
			faults = append(faults, Fault{Message: err.ErrorBody()})
		}
	}
	// The server's order follows Go's maps.
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(faults)
}

// coerce prunes u and returns the unknown fields that it found.
func (v *Validator) coerce(u *unstructured.Unstructured) (unknown []string, errs field.ErrorList) {
	meta, hasMeta, unknown, _ := objectmeta.GetObjectMetaWithOptions(u.Object,
		objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}) // checkMetadata removed what could fail
	unknown = append(unknown, pruning.PruneWithOptions(u.Object, v.schema, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(u.Object, v.schema)

	options := objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true}
	err, embedded := objectmeta.CoerceWithOptions(nil, u.Object, v.schema, false, options)
	if err != nil {
		errs = append(errs, err)
		options.DropInvalidFields = true
		_, embedded = objectmeta.CoerceWithOptions(nil, u.Object, v.schema, false, options)
	}
	if hasMeta {
		if err := objectmeta.SetObjectMeta(u.Object, meta); err != nil {
			errs = append(errs, field.InternalError(field.NewPath("metadata"), err))
		}
	}
	return append(unknown, embedded...), errs
}

// fillIdentity does what kubectl and the server do to a new object before it is validated.
func (v *Validator) fillIdentity(u *unstructured.Unstructured) {
	if v.namespaced {
		u.SetNamespace(cmp.Or(u.GetNamespace(), "default"))
	} else {
		u.SetNamespace("")
	}
	if prefix := u.GetGenerateName(); u.GetName() == "" && prefix != "" {
		u.SetName(prefix[:min(len(prefix), 58)] + "xxxxx")
	}
	u.SetManagedFields(nil) // the server writes its own
}
