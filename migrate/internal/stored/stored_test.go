package stored_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// widgets returns a kind with no converter, whose v2 lacks a field of v1 and has a default.
func widgets(t *testing.T, strategy string) *engine.Kind {
	t.Helper()
	c, err := crd.Parse([]byte(`spec: {group: example.org, names: {kind: Widget, plural: widgets}, conversion: {strategy: ` + strategy + `}, versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, old: {type: string}}}}}}},
  {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, default: 1}}}}}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	k := engine.NewKind(c.Defines())
	if err := k.Install(c); err != nil {
		t.Fatal(err)
	}
	k.Storage = "v2"
	return k
}

func widget(t *testing.T, version, metadata, spec string) *jsontree.Value {
	return parse(t, fmt.Sprintf(`{apiVersion: example.org/%s, kind: Widget, metadata: {name: a, %s}, spec: %s}`, version, metadata, spec))
}

func describe(findings []kube.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Path)))
	}
	return strings.Join(lines, ", ")
}

func TestMoveWithoutAConverter(t *testing.T) {
	for _, c := range []struct {
		name, from, spec string
		loss             engine.LossPolicy
		want, findings   string
		held             int
	}{
		{name: "only the label changes", from: "v1", spec: `{size: 2}`, want: `{size: 2}`},
		{name: "a default is filled in", from: "v1", spec: `{}`, want: `{size: 1}`},
		{name: "no default without a move", from: "v2", spec: `{}`, want: `{}`},
		{name: "a loss is refused", from: "v1", spec: `{old: x}`, loss: engine.RefuseLoss, findings: "error dropped-field spec.old"},
		{name: "an allowed loss is held", from: "v1", spec: `{old: x}`, loss: engine.AllowLoss, want: `{size: 1}`, findings: "warning dropped-field spec.old", held: 1},
		{name: "a hidden field is held", from: "v2", spec: `{stray: x}`, want: `{}`, findings: "warning hidden-field spec.stray", held: 1},
		{name: "a version that the CRD has lost", from: "v0", spec: `{size: 2}`, want: `{size: 2}`},
	} {
		out, findings, err := stored.Move(widgets(t, "None"), widget(t, c.from, "", c.spec), "v2", stored.Options{Loss: c.loss})
		if err != nil || describe(findings) != c.findings || !jsontree.Equal(out.Get("spec"), parse(t, c.want)) || out != nil && kube.Version(out) != "v2" {
			t.Errorf("%s: got %s, %q, %v", c.name, out, describe(findings), err)
		}
		if r, _ := remainder.Take(out); len(r.Held[c.from]) != c.held {
			t.Errorf("%s: %d values are held, want %d", c.name, len(r.Held[c.from]), c.held)
		}
	}
}

func TestMoveRelabelsOnlyWhereTheServerWould(t *testing.T) {
	out, findings, err := stored.Move(widgets(t, "Webhook"), widget(t, "v1", "", `{}`), "v2", stored.Options{})
	if err != nil || out != nil || !kube.HasError(findings) {
		t.Errorf("got %s, %q, %v", out, describe(findings), err)
	}
}

func TestAudit(t *testing.T) {
	for _, c := range []struct{ metadata, spec, want string }{
		{``, `{size: 1}`, ""},
		{``, `{stray: 1}`, "error hidden-field spec.stray"},
		{`managedFields: [{manager: m, operation: Update, apiVersion: example.org/v1}]`, `{}`, "warning old-owner metadata.managedFields"},
		{`managedFields: [{manager: m, operation: Update, apiVersion: example.org/v0}]`, `{}`, "error old-owner metadata.managedFields"},
	} {
		if findings, err := stored.Audit(widgets(t, "None"), widget(t, "v2", c.metadata, c.spec)); err != nil || describe(findings) != c.want {
			t.Errorf("%+v: got %q, %v", c, describe(findings), err)
		}
	}
}

func parse(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	if text == "" {
		return nil
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	v, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}
