package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// The laws, which hold the engine to far more, are tested through the package conversion.

// widgets has size, colour and a map in v1, and replicas and the map in v2.
func widgets() *engine.Kind {
	const version = `{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {%s,
		settings: {type: object, additionalProperties: {type: object, additionalProperties: {type: string}}}}}}}`
	k := engine.NewBuiltInKind(must.Get(crd.Parse(fmt.Appendf(nil, `spec: {group: example.org, names: {kind: Widget, plural: widgets}, versions: [`+version+`, `+version+`]}`,
		"v1", "size: {type: integer}, colour: {type: string}, mode: {type: string}", "v2", "replicas: {type: integer}"))))
	k.UseConverter(rules.Converter{Set: must.Get(rules.Parse("rules", []byte(`{format: 2, group: example.org, kind: Widget, hub: v2, versions: {v1: [
		{move: size, to: replicas}, {manual: mode, is: [odd], message: m}, {drop: mode, reason: r}, {drop: 'settings["a.b"].c', reason: r}]}}`)))[0]})
	return k
}

func widget(version, fields string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON(fmt.Appendf(nil, `{apiVersion: example.org/%s, kind: Widget, metadata: {name: a}, %s}`, version, fields)))))
}

func brief(findings []kube.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Path.Pattern()))
	}
	return lines
}

func TestConvertManifest(t *testing.T) {
	for _, c := range []struct {
		fields   string
		policy   engine.LossPolicy
		want     string // the body, or "" if it is refused
		findings []string
	}{
		{"size: 3", engine.RefuseLoss, `{"replicas":3}`, nil},
		{"colour: red", engine.RefuseLoss, "", []string{"error dropped-field colour"}},
		{"colour: red", engine.AllowLoss, `{}`, []string{"warning dropped-field colour"}},
		{"colour: red", engine.StashLoss, `{}`, nil},
		{"size: many", engine.RefuseLoss, `{"replicas":"many"}`, []string{"error invalid-value size"}},
		{"replicas: 3", engine.RefuseLoss, "", []string{"error revived-field replicas"}},
		{"mode: even", engine.RefuseLoss, `{}`, []string{"warning retired-field mode"}},
		{"mode: odd", engine.AllowLoss, "", []string{"error manual-step mode"}},
		// Both fields are spelt settings.a.b.c.
		{"settings: {a: {b.c: x}, a.b: {c: z, d: z}}", engine.RefuseLoss, `{"settings":{"a":{"b.c":"x"},"a.b":{"d":"z"}}}`, []string{`warning retired-field settings["a.b"].c`}},
	} {
		out, findings, err := widgets().ConvertManifest(widget("v1", c.fields), "v2", c.policy)
		got := ""
		if out != nil {
			got = kube.Body(out).String()
		}
		if diff := cmp.Diff(c.findings, brief(findings)); diff != "" || err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; findings (-want +got):\n%s", c.fields, got, err, diff)
		}
	}
}

func TestOverflowDependsOnTheStorageVersion(t *testing.T) {
	large := widget("v1", "colour: "+strings.Repeat("a", 300_000))
	for storage, want := range map[string]error{"": engine.ErrOverflow, "v2": engine.ErrOverflow, "v1": nil} {
		k := widgets()
		k.Storage = storage
		out, statistics, err := k.Convert(large, "v2", converter.Cached)
		if !errors.Is(err, want) || !statistics.Overflow || (out.Get("metadata").Get("labels").Get(engine.IncompleteLabel) != nil) != (want == nil) {
			t.Errorf("stored as %q: %.100s, %+v, %v", storage, out, statistics, err)
		}
	}
}

func TestAuditSeesWhatTheStorageVersionWouldPrune(t *testing.T) {
	for storage, want := range map[string][]string{"": nil, "v1": nil, "v2": {"error dropped-field size"}} {
		k := widgets()
		k.Storage = storage
		if diff := cmp.Diff(want, brief(must.Get(k.Audit(widget("v1", "size: 3"))))); diff != "" {
			t.Errorf("stored as %q (-want +got):\n%s", storage, diff)
		}
	}
}
