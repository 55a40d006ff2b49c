package webhook_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrlconversion "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// A Plane's v2 refuses the empty values that v1 allows, and its types leave them out, as Cluster API's do.
const planeCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.org, names: {kind: Plane, plural: planes}, versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    size: {type: integer}, image: {type: string}, file: {type: string}, zone: {type: string}, debug: {type: boolean}, dns: {type: object, properties: {tag: {type: string}}}}}}}}},
  {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [zone],
    x-kubernetes-validations: [{rule: "!has(self.image) || !has(self.file)"}], properties: {
      replicas: {type: integer}, image: {type: string, minLength: 1}, file: {type: string}, zone: {type: string}, debug: {type: boolean},
      dns: {type: object, minProperties: 1, properties: {tag: {type: string, minLength: 1}}}}}}}}}]}}`

type planeDNS struct {
	Tag string `json:"tag,omitempty"`
}

type planeV1 struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Size  int      `json:"size,omitempty"`
		Image string   `json:"image,omitempty"`
		File  string   `json:"file,omitempty"`
		Zone  string   `json:"zone,omitempty"`
		Debug bool     `json:"debug,omitempty"`
		DNS   planeDNS `json:"dns"`
	} `json:"spec"`
}

type planeV2 struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int      `json:"replicas,omitempty"`
		Image    string   `json:"image,omitempty"`
		File     string   `json:"file,omitempty"`
		Zone     string   `json:"zone"`
		Debug    bool     `json:"debug,omitempty"`
		DNS      planeDNS `json:"dns,omitzero"`
	} `json:"spec"`
}

func (p *planeV1) DeepCopyObject() runtime.Object { return new(*p) }
func (p *planeV2) DeepCopyObject() runtime.Object { return new(*p) }

type requestKey struct{}

// planes registers a converter as WithConverter does. It fails without the request's context.
func planes(t *testing.T) (*conversion.Registry, http.Handler) {
	scheme := runtime.NewScheme()
	kind := schema.GroupKind{Group: "example.org", Kind: "Plane"}
	scheme.AddKnownTypeWithName(kind.WithVersion("v1"), &planeV1{})
	scheme.AddKnownTypeWithName(kind.WithVersion("v2"), &planeV2{})
	construct := ctrlconversion.NewHubSpokeConverter(&planeV2{}, ctrlconversion.NewSpokeConverter(&planeV1{},
		func(_ context.Context, in *planeV2, out *planeV1) error {
			out.ObjectMeta, out.Spec.Size, out.Spec.DNS, out.Spec.Debug = in.ObjectMeta, in.Spec.Replicas, in.Spec.DNS, in.Spec.Debug
			out.Spec.Image, out.Spec.File, out.Spec.Zone = in.Spec.Image, in.Spec.File, in.Spec.Zone
			return nil
		},
		func(ctx context.Context, in *planeV1, out *planeV2) error {
			if ctx.Value(requestKey{}) == nil {
				t.Error("the converter did not get the request's context")
			}
			out.ObjectMeta, out.Spec.Replicas, out.Spec.DNS, out.Spec.Debug = in.ObjectMeta, in.Spec.Size, in.Spec.DNS, in.Spec.Debug
			out.Spec.Image, out.Spec.File, out.Spec.Zone = in.Spec.Image, in.Spec.File, in.Spec.Zone
			return nil
		}))
	registered := ctrlconversion.NewRegistry()
	must.Do(registered.RegisterConverter(kind, must.Get(construct(scheme))))
	kinds := must.Get(conversion.KindsFromScheme(scheme, fstest.MapFS{"crd.yaml": {Data: []byte(planeCRD)}}))
	must.Do(conversion.UseConverters(kinds, registered.GetConverter))
	return must.Get(conversion.NewRegistry(kinds...)), ctrlconversion.NewWebhookHandler(scheme, registered)
}

func TestARegisteredConverterGivesResultsAsValidAsUnderItsOwnHandler(t *testing.T) {
	registry, stock := planes(t)
	convert := func(h http.Handler, obj *jsontree.Value, to string) *jsontree.Value {
		body := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: ConversionReview, request: {uid: u, desiredAPIVersion: example.org/`+to+`}}`).
			Set(jsontree.Keys("request", "objects"), jsontree.NewArray(obj)).Append(nil)
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequestWithContext(context.WithValue(t.Context(), requestKey{}, true), http.MethodPost, "/", bytes.NewReader(body)))
		converted := must.Get(jsontree.Parse(w.Body.Bytes())).Get("response").Get("convertedObjects").Items()
		if len(converted) != 1 {
			t.Fatalf("%s", w.Body)
		}
		return converted[0]
	}
	ours := &webhook.Handler{Registry: registry}
	for input, want := range map[string]string{
		`size: 2, zone: a`:                  `replicas: 2, zone: a`,
		`zone: a, dns: {}, debug: false`:    `zone: a, debug: false`,
		`zone: a, dns: {tag: ""}`:           `zone: a`,
		`zone: a, image: "", file: ""`:      `zone: a`,
		`zone: a, image: busybox, file: ""`: `zone: a, image: busybox`,
		`size: 1`:                           `replicas: 1, zone: ""`,
	} {
		obj := parse(fmt.Sprintf(`{apiVersion: example.org/v1, kind: Plane, metadata: {name: a}, spec: {%s}}`, input))
		got := convert(ours, obj, "v2")
		for name, result := range map[string]*jsontree.Value{"stock": convert(stock, obj, "v2"), "our": got} {
			if findings := must.Get(registry.Check(result.Append(nil))); len(findings) > 0 {
				t.Errorf("%s: the %s result is invalid: %v", input, name, findings)
			}
		}
		if !jsontree.Equal(got.Get("spec"), parse("{"+want+"}")) {
			t.Errorf("%s: got %s, want %s", input, got.Get("spec"), want)
		}
		if back := convert(ours, got, "v1"); !jsontree.Equal(back.Get("spec"), obj.Get("spec")) {
			t.Errorf("%s comes back as %s", input, back.Get("spec"))
		}
	}
}
