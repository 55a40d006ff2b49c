package conversion_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

type otherHub struct{ widgetV3 }

func (h *otherHub) DeepCopyObject() runtime.Object { return copyOf(h) }

func TestAnIncompleteKindIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*conversion.Kind){
		"v1 is in the CRD but has no Go type": func(k *conversion.Kind) { k.Versions = k.Versions[1:] },
		`the CRD has no version "v9"`:         func(k *conversion.Kind) { k.Versions[0].Name = "v9" },
		"v2 is declared twice":                func(k *conversion.Kind) { k.Versions[0].Name = "v2" },
		"no Hub":                              func(k *conversion.Kind) { k.Hub = nil },
		"needs ConvertTo and ConvertFrom":     func(k *conversion.Kind) { k.Hub = apis.Kinds()[0].Hub },
		"does not convert through the hub": func(k *conversion.Kind) {
			k.Hub = &otherHub{}
			k.Versions[2].Type = k.Hub
		},
		"the schema has no such field": func(k *conversion.Kind) { k.Versions[0].Dropped = map[string]string{"spec.color": "a typo"} },
		"with no reason":               func(k *conversion.Kind) { k.Versions[0].Dropped = map[string]string{"spec.colour": ""} },
		"check 0":                      func(k *conversion.Kind) { k.Checks = apis.Kinds()[0].Checks },
		"spec.[":                       func(k *conversion.Kind) { k.Fields = []string{"spec.["} },
	} {
		kind := widgetKind()
		spoil(&kind)
		if _, err := conversion.NewRegistry(kind); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := conversion.NewRegistry(widgetKind(), widgetKind()); err == nil {
		t.Error("a kind may be declared twice")
	}
}

func TestAKindMatchesByItsGroupToo(t *testing.T) {
	_, err := newRegistry(t).Convert([]byte(`{"apiVersion":"spark.example.org/v1beta1","kind":"SparkApplication"}`), "v1beta2")
	if !errors.Is(err, conversion.ErrUnknownKind) {
		t.Errorf("got %v, want an unknown kind", err)
	}
}

func TestAFieldIsLostThoughAnotherMovesIntoItsParent(t *testing.T) {
	r := newRegistry(t, conversion.Kind{
		CRD: []byte(`spec: {group: example.org, names: {kind: Job, plural: jobs}, versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {run: {type: object, properties: {error: {type: string}}}}}}},
  {name: v2, served: true, schema: {openAPIV3Schema: {type: object, properties: {error: {type: string}, run: {type: object, properties: {state: {type: string}}}}}}}]}`),
		Rules: []byte(`{format: 1, group: example.org, kind: Job, hub: v2, versions: {v1: [{move: run.error, to: error}]}}`),
	})
	result := must.Get(r.ConvertManifest(parse(`{apiVersion: example.org/v2, kind: Job, metadata: {name: a}, error: x, run: {state: up}}`).Append(nil), "v1", conversion.RefuseLoss))
	if result.Object != nil || len(result.Findings) != 1 || result.Findings[0].Field != "run.state" {
		t.Errorf("got %s, %+v", result.Object, result.Findings)
	}
}
