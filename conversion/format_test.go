package conversion_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func annotated(obj *jsontree.Value, spec, status string) *jsontree.Value {
	for name, text := range map[string]string{conversion.SpecAnnotation: spec, conversion.StatusAnnotation: status} {
		if text != "" {
			obj = obj.Set(jsontree.Keys("metadata", "annotations", name), jsontree.NewString(text))
		}
	}
	return obj
}

// Annotations in format 1, as the first release wrote them. Never change them.
const (
	frozenPorts  = `{"format":1,"versions":{"v1":{"saved":[{"path":["spec","colour"],"value":"red"}]},"v3":{"saved":[{"path":["spec","colour"],"value":"red"},{"path":["spec","ports",{"hash":"8fc05650cc842f19"},"protocol"],"value":"UDP"},{"path":["spec","ports",{"keys":{"name":"web"}},"protocol"],"value":"TCP"}]}}}`
	frozenSpec   = `{"format":1,"versions":{"v1beta2":{"held":[{"path":["spec","arguments"],"value":"x"}],"saved":[{"path":["spec","executor","memoryLimit"],"value":"3g"}]}}}`
	frozenStatus = `{"format":1,"versions":{"v3":{"saved":[{"path":["status","reason"],"value":"waiting"}]}}}`
)

func TestFrozenAnnotationsRestore(t *testing.T) {
	r := newRegistry(t)
	widget := func(version, spec string) *jsontree.Value {
		return parse(`{apiVersion: example.org/` + version + `, kind: Widget, metadata: {name: a}, spec: ` + spec + `, status: {}}`)
	}
	// List items are found by name or by content, wherever they have moved.
	got := convert(t, r, annotated(widget("v2", `{ports: [{number: 53}, {number: 1}, {name: web, number: 81}]}`), frozenPorts, frozenStatus), "v3")
	assertSame(t, "status", got.Get("status"), parse(`{reason: waiting}`))
	assertSame(t, "ports", got.Get("spec"), widget("v3", `{colour: red, ports: [{number: 53, protocol: UDP}, {number: 1}, {name: web, number: 81, protocol: TCP}]}`).Get("spec"))

	got = convert(t, r, annotated(spark("v1beta1", `spec: {executor: {}}`), frozenSpec, ""), "v1beta2")
	assertSame(t, "Spark", shown(got), spark("v1beta2", `spec: {executor: {memoryLimit: 3g}}`))
	if findings := must.Get(r.Audit(got.Append(nil))); findings[len(findings)-1].Field != "spec.arguments" {
		t.Errorf("the held value is not reported: %v", findings)
	}
}

func TestUnreadableAnnotationsAreKept(t *testing.T) {
	r := newRegistry(t)
	for _, text := range []string{`{"format":2,"new":true}`, `{"format":1,"vers`, `{"format":1,"versions":{"v1beta2":{"saved":[{"path":["metadata","name"],"value":"b"}]}}}`} {
		obj := annotated(spark("v1beta2", `spec: {timeToLiveSeconds: 9}`), text, "")
		assertSame(t, "after a round trip with "+text, convert(t, r, convert(t, r, obj, "v1beta1"), "v1beta2"), obj)
	}
}

// FuzzAnnotations checks Total, Pure and Safe for any text in the annotations.
func FuzzAnnotations(f *testing.F) {
	f.Add(frozenSpec, "", uint8(0))
	f.Add(`{"format":1,"versions":{"v1beta1":{"saved":[{"path":["spec","executor","cores"],"value":1.5},{"path":["spec","sparkConf"]}]}}}`, "{", uint8(1))
	f.Add(frozenPorts, frozenStatus, uint8(2))
	f.Add(`{"format":1,"revision":2,"versions":{"v3":{"saved":[{"path":["spec","millis"],"stranded":true,"value":9},`+
		`{"path":["spec","resources"],"stranded":[{"field":["limits"],"parents":1}],"value":{"limits":{"a":1}}},`+
		`{"path":["spec","ports",{"keys":{"name":"web"}},"number"],"stranded":[{"over":"0"},{}],"value":2}]}}}`, "", uint8(2))
	r := newRegistry(f)
	const spec = `spec: {driver: {cores: 1}, executor: {cores: 1}, sparkConf: {a: b}, volumes: [{name: v}]}, status: {}`
	cases := []struct {
		obj      *jsontree.Value
		from, to string
	}{
		{spark("v1beta1", spec), "v1beta1", "v1beta2"},
		{spark("v1beta2", spec), "v1beta2", "v1beta1"},
		{parse(`{apiVersion: example.org/v2, kind: Widget, metadata: {name: a}, spec: {millis: 1500, ports: [{number: 53}, {name: web}]}, status: {}}`), "v2", "v3"},
	}
	f.Fuzz(func(t *testing.T, spec, status string, choice uint8) {
		c := cases[int(choice)%len(cases)]
		forged := annotated(c.obj, spec, status)
		if _, err := r.Convert(forged.Append(nil), c.to); errors.Is(err, conversion.ErrOverflow) {
			return
		}
		there := convert(t, r, forged, c.to)
		assertSame(t, "a second run", convert(t, r, forged, c.to), there)
		assertSame(t, "metadata", shown(there).Get("metadata"), c.obj.Get("metadata"))
		// A record of a stranded value may add that value. Nothing may hide or change one.
		view := shown(convert(t, r, there, c.from))
		if !strings.Contains(spec+status, `\u`) && !strings.Contains(spec+status, "stranded") {
			assertSame(t, "the view of the version that it was written through", view, c.obj)
		}
		for _, l := range loss.OfData(c.obj, view) {
			t.Errorf("%s was written as %s, and reads as %s", l.Path, l.Before, l.After)
		}
		for _, finding := range must.Get(r.Check(there.Append(nil))) {
			if finding.Code == "unknown-field" {
				t.Errorf("the output does not fit: %s", finding.Message)
			}
		}
	})
}
