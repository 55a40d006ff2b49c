package remote_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

const widgetCRD = `
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
  conversion: {strategy: Webhook}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: &status {type: object, properties: {ready: {type: integer}}}
          spec:
            type: object
            properties:
              <<: &shared
                cpu: &quantity {x-kubernetes-int-or-string: true}
                timeout: &string {type: string}
                paused: &bool {type: boolean}
                tags: {type: array, items: *string}
                ports: {type: array, items: &port {type: object, properties: {name: *string, port: {type: integer}, memory: *quantity}}}
                mode: *string
                tls: *bool
                forgotten: *string
              admin: *port
              release: *string
              saved: *string
              cache: {type: object, properties: {enabled: {type: boolean, default: true}, kind: {type: string, default: disk}}}
  - name: v2
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: *status
          spec:
            type: object
            properties:
              <<: *shared
              adminPort: *port
              release: *string
              strict: *bool
              owner: *string
              store: {type: object, properties: {disabled: *bool, type: {type: string, default: disk}}}
`

type shared struct {
	CPU     *resource.Quantity `json:"cpu,omitempty"`
	Timeout metav1.Duration    `json:"timeout"`
	Paused  bool               `json:"paused,omitempty"`
	Tags    []string           `json:"tags,omitempty"`
	Ports   []port             `json:"ports,omitempty"`
	Mode    string             `json:"mode,omitempty"`
	TLS     *bool              `json:"tls,omitempty"`
	Release string             `json:"release,omitempty"`
}

type port struct {
	Name   string             `json:"name,omitempty"`
	Port   int                `json:"port"`
	Memory *resource.Quantity `json:"memory,omitempty"`
}

type cache struct {
	Enabled bool   `json:"enabled"`
	Kind    string `json:"kind"`
}

type store struct {
	Disabled bool   `json:"disabled,omitempty"`
	Type     string `json:"type"`
}

// widget has the fields of both versions. The schemas prune each one's from the other.
type widget struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		shared
		Admin     *port  `json:"admin,omitempty"`
		Saved     string `json:"saved,omitempty"`
		Cache     *cache `json:"cache,omitempty"`
		AdminPort *port  `json:"adminPort,omitempty"`
		Strict    *bool  `json:"strict,omitempty"`
		Owner     string `json:"owner,omitempty"`
		Store     *store `json:"store,omitempty"`
	} `json:"spec"`
	Status struct {
		Ready int `json:"ready"`
	} `json:"status"`
}

func convertWidget(obj *jsontree.Value, apiVersion string) (*jsontree.Value, error) {
	var w widget
	if err := json.Unmarshal(obj.Append(nil), &w); err != nil {
		return obj, err
	}
	if apiVersion == v2 {
		w.up()
	} else {
		w.down()
	}
	return parse(string(must.Get(json.Marshal(w)))), nil
}

func (w *widget) up() {
	s := &w.Spec
	s.AdminPort = s.Admin
	s.Owner = w.Metadata.Labels["owner"]
	delete(w.Metadata.Labels, "owner")
	delete(w.Metadata.Labels, "forgotten")
	if s.Cache != nil {
		s.Store = &store{Disabled: !s.Cache.Enabled, Type: s.Cache.Kind}
	}
	if s.Saved != "" {
		metav1.SetMetaDataAnnotation(&w.Metadata, "example.org/saved", s.Saved)
	}
	switch s.Mode {
	case "Old":
		s.Mode = "New"
	case "Plain":
		s.TLS = new(false)
	case "Lax":
		s.Strict = new(false)
	case "Marked":
		metav1.SetMetaDataAnnotation(&w.Metadata, "example.org/mark", "yes")
	case "Noted":
		metav1.SetMetaDataAnnotation(&w.Metadata, "example.org/data", `{"spec":{}}`)
	case "Padded":
		s.Release += "0"
	}
}

func (w *widget) down() {
	s := &w.Spec
	s.Admin = s.AdminPort
	s.Saved = w.Metadata.Annotations["example.org/saved"]
	delete(w.Metadata.Annotations, "example.org/saved")
	if s.Store != nil {
		s.Cache = &cache{Enabled: !s.Store.Disabled, Kind: s.Store.Type}
	}
	if s.Owner != "" {
		metav1.SetMetaDataLabel(&w.Metadata, "owner", s.Owner)
	}
}

func widgetKind(t *testing.T, client *remote.Client) (*engine.Kind, *remote.Session) {
	definition := must.Get(crd.Parse([]byte(widgetCRD)))
	k := engine.NewBuiltInKind(definition)
	session := remote.NewSession(t.Context())
	k.UseConverter(session.Converter(client, definition.Versions))
	return k, session
}

func manifest(version, metadata, spec string) *jsontree.Value {
	return parse(string(must.Get(yaml.YAMLToJSON(fmt.Appendf(nil, `{apiVersion: example.org/%s, kind: Widget, metadata: {name: w, %s}, spec: {%s}}`, version, metadata, spec)))))
}

func TestOnlyRealDifferencesReachAManifest(t *testing.T) {
	const same = "="
	k, _ := widgetKind(t, connect(t, stubhook.Handler{Convert: convertWidget}))
	for name, test := range map[string]struct{ metadata, spec, wantMetadata, wantSpec, findings string }{
		"zeros that the types add":        {"", `ports: [{name: a}]`, same, same, ""},
		"zeros that they leave out":       {"", `paused: false, tags: [], mode: ""`, same, same, ""},
		"spellings":                       {"", `cpu: "0.5", timeout: 90s, ports: [{memory: 1024Mi}, {memory: 9}]`, same, same, ""},
		"noise in a field that moves":     {"", `admin: {name: a, memory: 2048Mi}`, same, `adminPort: {name: a, memory: 2048Mi}`, ""},
		"a zero in a field that moves":    {"", `admin: {name: "", port: 80}`, same, `adminPort: {name: "", port: 80}`, ""},
		"a zero that is meant":            {"", `mode: Plain`, same, `mode: Plain, tls: false`, ""},
		"a zero that may be meant":        {"", `mode: Lax`, same, `mode: Lax, strict: false`, ""},
		"a spelling that is meant":        {"", `mode: Padded, release: "1.1"`, same, `mode: Padded, release: "1.10"`, "changed-value spec.release"},
		"a value that both versions have": {"", `mode: Old`, same, `mode: New`, "changed-value spec.mode"},
		"defaults that it relies on":      {"", `cache: {}`, same, `store: {}`, ""},
		"defaults that are written":       {"", `cache: {enabled: false, kind: disk}`, same, `store: {disabled: true, type: disk}`, ""},
		"a forgotten field":               {"", `forgotten: x`, same, "", "dropped-field spec.forgotten"},
		"a field in its own annotation":   {"", `saved: x`, same, "", "dropped-field spec.saved"},
		"an annotation for itself":        {"", `mode: Noted`, same, same, ""},
		"an annotation for others":        {"", `mode: Marked`, `annotations: {example.org/mark: "yes"}`, same, ""},
		"a label that becomes a field":    {`labels: {owner: me}`, "", "", `owner: me`, ""},
		"a forgotten label":               {`labels: {forgotten: x}, finalizers: [example.org/f]`, "", same, same, ""},
		"a label of the wrong type":       {`labels: {size: 1}`, "", same, same, "invalid-value metadata.labels.size"},
		"an unknown field":                {"", `zzz: 1`, same, same, "unknown-field spec.zzz"},
	} {
		out, findings, err := k.ConvertManifest(manifest("v1", test.metadata, test.spec), "v2", engine.AllowLoss)
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprint(f.Code, " ", f.Path))
		}
		want := manifest("v2", strings.ReplaceAll(test.wantMetadata, same, test.metadata), strings.ReplaceAll(test.wantSpec, same, test.spec))
		if err != nil || !jsontree.Equal(out, want) || strings.Join(got, ", ") != test.findings {
			t.Errorf("%s:\n got %s %q %v\nwant %s %q", name, out, got, err, want, test.findings)
		}
	}
}

func TestARefusalIsAboutOneObjectAndAFailureEndsTheSession(t *testing.T) {
	server := stubhook.Serve(t, stubhook.Handler{Convert: convertWidget})
	k, session := widgetKind(t, must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA})))
	convert := func(spec string) bool {
		out, _, _ := k.ConvertManifest(manifest("v1", "", spec), "v2", engine.RefuseLoss)
		return out != nil
	}
	got := []bool{convert(`timeout: soon`), convert(`mode: a`), session.Failure() == nil}
	server.Stop()
	got = append(got, convert(`mode: a`), session.Failure() == nil, convert(`mode: b`), session.Failure() == nil)
	if want := []bool{false, true, true, true, true, false, false}; !slices.Equal(got, want) || errors.As(session.Failure(), new(*remote.Refusal)) || session.Context().Err() == nil {
		t.Errorf("got %v, want %v; the failure is %v", got, want, session.Failure())
	}
}

func TestAnEmptyValueThatTheTargetRefusesIsNotPutBack(t *testing.T) {
	strict := strings.Replace(widgetCRD, "adminPort: *port\n              release: *string", "adminPort: *port\n              release: {type: string, minLength: 1}", 1)
	definition := must.Get(crd.Parse([]byte(strict)))
	k := engine.NewBuiltInKind(definition)
	k.UseConverter(remote.NewSession(t.Context()).Converter(connect(t, stubhook.Handler{Convert: convertWidget}), definition.Versions))
	out, findings, err := k.DraftManifest(parse(`{"apiVersion":"example.org/v1","kind":"Widget","metadata":{"name":"a"},"spec":{"release":"","mode":""}}`), "v2", engine.AllowLoss)
	if spec := out.Get("spec"); err != nil || spec.Get("release") != nil || spec.Get("mode") == nil {
		t.Errorf("got %s, %v, %v", out, findings, err)
	}
}
