// Package builtin finds unknown fields and wrong types in the kinds of Kubernetes itself, which have no CRD.
//
// The judge is the API server's own strict decoder, with the types of k8s.io/api. It stops at the first wrong
// type and does not say in which list item that is, so a rejected object is then searched field by field.
package builtin

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/json"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/quantity"
)

// Check returns an error for each unknown field and each value of the wrong type in a complete manifest. checked is
// false if the kind is not built in, or if the document is not what the server gets, as with a patch or an encrypted file.
func Check(obj *jsontree.Value) (findings []kube.Finding, checked bool) {
	gvk := kube.Type(obj)
	root := typeOf(gvk)
	if root == nil || obj.Get("sops") != nil {
		return nil, false
	}
	if decodes(obj, root) {
		return nil, true
	}
	c := checker{gvk: gvk, root: root, shapes: shapes{}}
	c.check(nil, obj, root)
	if c.isPatch {
		return nil, false
	}
	return c.findings, true
}

// typeOf returns nil for a kind that is not built in.
func typeOf(gvk schema.GroupVersionKind) reflect.Type {
	if gvk == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
		return reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	}
	return scheme.Scheme.AllKnownTypes()[gvk]
}

// decodes reports whether the API server's strict decoder takes a value as a type.
func decodes(v *jsontree.Value, t reflect.Type) bool {
	if quantity.Contains(v) { // which would take too long to parse
		return false
	}
	unknown, err := json.UnmarshalStrict(v.Append(nil), reflect.New(t).Interface(), json.DisallowUnknownFields)
	return err == nil && len(unknown) == 0
}

// checker searches one object that the decoder has rejected.
type checker struct {
	gvk      schema.GroupVersionKind
	root     reflect.Type
	shapes   shapes
	findings []kube.Finding
	// isPatch says that the object has a directive of a strategic merge patch.
	isPatch bool
}

func (c *checker) check(at jsontree.Path, v *jsontree.Value, t reflect.Type) {
	t = indirect(t)
	switch form := formOf(t); {
	case v.Kind() == jsontree.Null:
	case form == "object" && v.Kind() == jsontree.Object:
		c.checkFields(at, v, t)
	case form == "array" && v.Kind() == jsontree.Array:
		for i, item := range v.Items() {
			c.check(at.Child(jsontree.Index(i)), item, t.Elem())
		}
	case t.Kind() == reflect.String && v.Kind() == jsontree.String:
	case !decodes(v, t) && !isPlaceholder(v):
		message := fmt.Sprintf("%s must be %s", at, describe(t))
		c.findings = append(c.findings, kube.NewFinding(finding.Error, finding.InvalidValue, at, message, typeHint(v, t)))
	}
}

func (c *checker) checkFields(at jsontree.Path, v *jsontree.Value, t reflect.Type) {
	fields := fieldsOf(t)
	for _, m := range v.Members() {
		switch path := at.Child(jsontree.Key(m.Name)); {
		case directive.MatchString(m.Name):
			c.isPatch = true
		case t.Kind() == reflect.Map:
			c.check(path, m.Value, t.Elem())
		case fields[m.Name] != nil:
			c.check(path, m.Value, fields[m.Name])
		case !placeholder.MatchString(m.Name):
			f := kube.NewFinding(finding.Error, finding.UnknownField, path, fmt.Sprintf("unknown field %q", path.String()), "")
			f.Cause, f.Hint = c.explain(path, m.Value)
			c.findings = append(c.findings, f)
		}
	}
}

var (
	directive = regexp.MustCompile(`^\$(patch$|retainKeys$|setElementOrder/|deleteFromPrimitiveList/)`)
	// placeholder matches what envsubst, Flux, kustomize, a template or sed replaces before the server sees it.
	placeholder = regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|#\{|\(\(|<[^<>]+>|__\w+__|%\w+%|@\w+@|^ENC\[|^[A-Z][A-Z0-9_-]{2,}$`)
)

// isPlaceholder also knows an unquoted {{name}} or {name}, which YAML reads as a map.
func isPlaceholder(v *jsontree.Value) bool {
	if members := v.Members(); len(members) == 1 {
		return members[0].Value.Kind() == jsontree.Null
	}
	return placeholder.MatchString(v.Text())
}

func typeHint(v *jsontree.Value, t reflect.Type) string {
	isScalar := v.Kind() == jsontree.Bool || v.Kind() == jsontree.Number
	unquoted, err := jsontree.Parse([]byte(strings.TrimSpace(v.Text())))
	switch {
	case isScalar && t.Kind() == reflect.String:
		return "put the value in quotes to make it a string"
	case err == nil && !quantity.IsCostly(v) && decodes(unquoted, t):
		return "remove the quotes"
	case formOf(t) == "array":
		return "start each item with a dash"
	}
	return ""
}
