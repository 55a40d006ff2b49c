package stored

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	mergeschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// fieldTypes is a version's schema as server-side apply sees it. It keeps managedFields with the API server's own library.
type fieldTypes struct{ typed.ParseableType }

func newFieldTypes(version *crd.Version) (fieldTypes, error) {
	definition, err := version.Definition()
	if err != nil {
		return fieldTypes{}, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Schema.OpenAPIV3Schema, &internal, nil); err != nil {
		return fieldTypes{}, err
	}
	schema, err := structural.NewStructural(&internal)
	if err != nil {
		return fieldTypes{}, err
	}
	types, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{version.Name: schema.ToKubeOpenAPI()}, true)
	if err != nil {
		return fieldTypes{}, err
	}
	parser := &typed.Parser{Schema: mergeschema.Schema{Types: types.Types}}
	return fieldTypes{parser.Type(version.Name)}, nil
}

func (t fieldTypes) value(obj *jsontree.Value) (*typed.TypedValue, error) {
	var body map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(kube.Body(obj).Append(nil), &body); err != nil {
		return nil, err
	}
	value, err := t.FromUnstructured(body, typed.AllowDuplicates)
	if err != nil {
		return nil, fmt.Errorf("finding the object's field managers: %w", err)
	}
	return value, nil
}

// recordUpdate returns the managedFields after an update: the manager takes the fields that it adds or changes, and nobody keeps those that it removes.
func (t fieldTypes) recordUpdate(entries, before, after *jsontree.Value, manager string, subresource *jsontree.Value) (*jsontree.Value, error) {
	if entries == nil || jsontree.Equal(before, after) { // the server does not start to track an object on an update
		return entries, nil
	}
	was, err := t.value(before)
	if err != nil {
		return nil, err
	}
	now, err := t.value(after)
	if err != nil {
		return nil, err
	}
	difference, err := was.Compare(now)
	if err != nil {
		return nil, err
	}
	taken := difference.Added.Union(difference.Modified)
	updated, err := mapOwned(entries, func(owned *fieldpath.Set) (*fieldpath.Set, error) {
		return owned.Difference(taken).Difference(difference.Removed), nil
	})
	entry := jsontree.NewObject().With("manager", jsontree.NewString(manager)).With("operation", jsontree.NewString("Update")).
		With("apiVersion", after.Get("apiVersion")).With("time", timestamp(time.Now())).With("fieldsType", jsontree.NewString("FieldsV1")).With("subresource", subresource)
	return asStored(jsontree.NewArray(appendEntry(updated, entry, taken)...)), err
}

// fold makes a manager that owns a part of an atomic list or map own the whole, as the server does on each write.
func (t fieldTypes) fold(entries, obj *jsontree.Value) (*jsontree.Value, error) {
	value, err := t.value(obj)
	if err != nil {
		return nil, err
	}
	folded, err := mapOwned(asStored(entries), func(owned *fieldpath.Set) (*fieldpath.Set, error) {
		changed, err := typed.ReconcileFieldSetWithSchema(owned, value)
		return cmp.Or(changed, owned), err
	})
	return jsontree.NewArray(folded...), err
}

func mapOwned(entries *jsontree.Value, change func(*fieldpath.Set) (*fieldpath.Set, error)) (changed []*jsontree.Value, _ error) {
	for _, entry := range entries.Items() {
		owned := &fieldpath.Set{}
		err := owned.FromJSON(bytes.NewReader(entry.Get("fieldsV1").Append(nil)))
		if err == nil {
			owned, err = change(owned)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the object's managedFields: %w", err)
		}
		changed = appendEntry(changed, entry, owned)
	}
	return changed, nil
}

// appendEntry leaves out an entry that owns nothing, as the server does.
func appendEntry(entries []*jsontree.Value, entry *jsontree.Value, owned *fieldpath.Set) []*jsontree.Value {
	if owned.Empty() {
		return entries
	}
	text, _ := owned.ToJSON() // it was read from JSON
	return append(entries, entry.With("fieldsV1", jsontree.NewOpaque(text).Parsed()))
}

func timestamp(t time.Time) *jsontree.Value { return jsontree.NewString(t.UTC().Format(time.RFC3339)) }
