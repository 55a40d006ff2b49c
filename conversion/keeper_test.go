package conversion_test

import (
	"bytes"
	"encoding/json"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrlconversion "sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const keeperAnnotation = "example.org/conversion-data"

// Keeper is a Widget whose v2 converter keeps colour in an annotation of its own, as many operators' do.
func keeperKind() conversion.Kind {
	kind := widgetKind()
	kind.CRD = bytes.Replace(kind.CRD, []byte("kind: Widget, plural: widgets"), []byte("kind: Keeper, plural: keepers"), 1)
	kind.Versions[1].Type = &keeperV2{}
	return kind
}

type keeperV2 struct{ widgetV2 }

func (k *keeperV2) DeepCopyObject() runtime.Object { return copyOf(k) }

func (k *keeperV2) ConvertFrom(hub ctrlconversion.Hub) error {
	err := k.widgetV2.ConvertFrom(hub)
	if colour := hub.(*widgetV3).Spec.Colour; colour != nil {
		metav1.SetMetaDataAnnotation(&k.ObjectMeta, keeperAnnotation, string(must.Get(json.Marshal(colour))))
	}
	return err
}

func (k *keeperV2) ConvertTo(hub ctrlconversion.Hub) error {
	out, err := hub.(*widgetV3), k.widgetV2.ConvertTo(hub)
	_ = json.Unmarshal([]byte(k.Annotations[keeperAnnotation]), &out.Spec.Colour) // it may be absent
	delete(out.Annotations, keeperAnnotation)
	return err
}

func TestAConvertersOwnAnnotationStillWorks(t *testing.T) {
	r := newRegistry(t)
	current := parse(`{apiVersion: example.org/v3, kind: Keeper, metadata: {name: a}, spec: {colour: red}}`)
	// As it was stored before crdshift came.
	stored := parse(`{apiVersion: example.org/v2, kind: Keeper, metadata: {name: a, annotations: {` + keeperAnnotation + `: '"red"'}}, spec: {}}`)
	assertSame(t, "going down", convert(t, r, current, "v2"), stored)
	assertSame(t, "going up", convert(t, r, stored, "v3"), current)
	assertSame(t, "with another annotation", convert(t, r, stored.Set(jsontree.Keys("metadata", "annotations", "a"), parse(`b`)), "v3").Get("metadata"), parse(`{name: a, annotations: {a: b}}`))
}
