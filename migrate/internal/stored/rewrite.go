package stored

import (
	"bytes"
	"fmt"
	"slices"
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
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// Rewriter changes the fields of stored objects as an update through the storage version does. It is safe for concurrent use.
type Rewriter struct {
	kind    *engine.Kind
	storage *crd.Version
	// fields is the storage version's schema as server-side apply sees it.
	fields typed.ParseableType
}

// NewRewriter returns one for a kind whose storage version is known.
func NewRewriter(k *engine.Kind) (*Rewriter, error) {
	storage := k.Version(k.Storage).Schema
	definition, err := storage.Definition()
	if err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Schema.OpenAPIV3Schema, &internal, nil); err != nil {
		return nil, err
	}
	schema, err := structural.NewStructural(&internal)
	if err != nil {
		return nil, err
	}
	types, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{k.Kind: schema.ToKubeOpenAPI()}, true)
	if err != nil {
		return nil, err
	}
	parser := &typed.Parser{Schema: mergeschema.Schema{Types: types.Types}}
	return &Rewriter{kind: k, storage: storage, fields: parser.Type(k.Kind)}, nil
}

// Rewrite returns a stored object with the body that a verdict gives it, in the storage version. The new fields belong
// to the manager that owned the old ones. It returns nil, with an error finding, if the server would refuse the update.
func (r *Rewriter) Rewrite(obj *jsontree.Value, v upgrade.Verdict) (*jsontree.Value, []kube.Finding) {
	m := newMove(r.kind, obj, r.storage.Name, engine.RefuseLoss)
	out, err := r.rewrite(m, obj, v)
	if err != nil {
		return nil, []kube.Finding{engine.Failure(err, "it is left as it is")}
	}
	return out, m.findings
}

func (r *Rewriter) rewrite(m *move, obj *jsontree.Value, v upgrade.Verdict) (*jsontree.Value, error) {
	if err := m.loadSchemas(); err != nil {
		return nil, err
	}
	shown, hidden := m.pruneHidden(m.source.WithDefaults(obj))
	before, _ := m.target.PruneUnknown(m.withLabel(shown))
	after := m.target.WithDefaults(v.Rewritten.With("metadata", obj.Get("metadata")))
	if err := r.validate(before, after); err != nil {
		return nil, err
	}
	// The entries move first, so that none is left naming a field that its version lacks.
	noForms := func(string) (_, _ *jsontree.Value, _ error) { return nil, nil, nil }
	owners := ownership.Move{APIVersion: r.kind.APIVersion(m.to), Shape: m.target, Forms: noForms, Convert: v.Convert}
	entries, _, _ := owners.Apply(obj.At(managedFieldsPath())) // noForms cannot fail
	if entries == nil {
		entries = obj.At(managedFieldsPath())
	}
	main := after // what the write to the main resource stores
	if r.storage.HasStatus {
		main = after.With("status", before.Get("status"))
	}
	ofMain, ofStatus := r.deputies(shown, after)
	entries, err := r.recordUpdate(asStored(entries), before, main, ofMain, nil)
	if err == nil {
		entries, err = r.recordUpdate(entries, main, after, ofStatus, jsontree.NewString("status"))
	}
	if err != nil {
		return nil, err
	}
	if reclaimed := ownership.Reclaim(entries, owners.Claims(obj.At(managedFieldsPath()), shown, after)); reclaimed != nil {
		entries = reclaimed
	}
	if generation, ok := obj.Get("metadata").Get("generation").Int(); ok && !jsontree.Equal(kube.Body(before), kube.Body(main)) {
		after = after.Set(jsontree.Keys("metadata", "generation"), jsontree.NewInt(int(generation)+1))
	}
	return m.hold(after.Set(managedFieldsPath(), asStored(entries)), hidden)
}

// deputies returns the managers under which to update the main resource and the status subresource.
func (r *Rewriter) deputies(before, after *jsontree.Value) (ofMain, ofStatus string) {
	var main, status []jsontree.Path
	for _, l := range loss.OfData(kube.Body(before), after) {
		if l.Path[0].Name == "status" && r.storage.HasStatus {
			status = append(status, l.Path)
		} else {
			main = append(main, l.Path)
		}
	}
	return ownership.Deputy(before, main), ownership.Deputy(before, status)
}

// validate fails if the update brings a fault that the object did not have.
func (r *Rewriter) validate(before, after *jsontree.Value) error {
	validator, err := r.storage.Validator()
	if err != nil {
		return err
	}
	known := validator.Validate(before, strict.Stored)
	for _, fault := range validator.Validate(after, strict.Stored) {
		if !slices.Contains(known, fault) {
			return fmt.Errorf("the converted object is not valid in %s: %s", r.storage.Name, fault.Message)
		}
	}
	return nil
}

// recordUpdate returns the managedFields after an update: the manager takes the fields that it adds or changes, and nobody keeps those that it removes.
func (r *Rewriter) recordUpdate(entries, before, after *jsontree.Value, manager string, subresource *jsontree.Value) (*jsontree.Value, error) {
	if entries == nil || jsontree.Equal(before, after) { // the server does not start to track an object on an update
		return entries, nil
	}
	difference, err := r.compare(before, after)
	if err != nil {
		return nil, err
	}
	taken := difference.Added.Union(difference.Modified)
	var updated []*jsontree.Value
	for _, entry := range entries.Items() {
		owned := &fieldpath.Set{}
		if err := owned.FromJSON(bytes.NewReader(entry.Get("fieldsV1").Append(nil))); err != nil {
			return nil, fmt.Errorf("reading its managedFields: %w", err)
		}
		updated = appendEntry(updated, entry, owned.Difference(taken).Difference(difference.Removed))
	}
	entry := jsontree.NewObject().With("manager", jsontree.NewString(manager)).With("operation", jsontree.NewString("Update")).
		With("apiVersion", after.Get("apiVersion")).With("time", timestamp(time.Now())).With("fieldsType", jsontree.NewString("FieldsV1")).With("subresource", subresource)
	return asStored(jsontree.NewArray(appendEntry(updated, entry, taken)...)), nil
}

func (r *Rewriter) compare(before, after *jsontree.Value) (*typed.Comparison, error) {
	var values [2]*typed.TypedValue
	for i, obj := range []*jsontree.Value{before, after} {
		var body map[string]any
		err := kjson.UnmarshalCaseSensitivePreserveInts(kube.Body(obj).Append(nil), &body)
		if err == nil {
			values[i], err = r.fields.FromUnstructured(body, typed.AllowDuplicates)
		}
		if err != nil {
			return nil, fmt.Errorf("finding the owners of its fields: %w", err)
		}
	}
	return values[0].Compare(values[1])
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
