package conversion_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// gizmo returns a registry of one kind, given the properties of spec in v1 and v2, and the rules between them.
func gizmo(t testing.TB, v1, v2, rules string) *conversion.Registry {
	const version = `{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}`
	return newRegistry(t, conversion.Kind{
		CRD:   fmt.Appendf(nil, `spec: {group: example.org, names: {kind: Gizmo, plural: gizmos}, versions: [`+version+`, `+version+`]}`, "v1", v1, "v2", v2),
		Rules: fmt.Appendf(nil, `{format: 1, group: example.org, kind: Gizmo, hub: v2, versions: {v1: [%s]}}`, rules),
	})
}

func TestWhatAManifestIsTold(t *testing.T) {
	const (
		text    = `{type: string}`
		envList = `env: {type: array, items: {type: object, properties: {name: {type: string}, id: {type: string}, value: {type: string}, note: {type: string}}}}`
		envMap  = `env: {type: object, additionalProperties: {type: string}}`
	)
	for _, c := range []struct {
		name, v1, v2, rules, spec string
		want                      string // the converted spec, or "" if it is refused
		findings                  []string
		message                   string
	}{
		{
			name: "a list that is reordered and loses a field", v1: envList, v2: envMap, rules: `{listToMap: spec.env, key: name, value: value}`,
			spec: `{env: [{name: b, value: "1", note: keep}, {name: a, value: "2"}]}`, findings: []string{"error dropped-field spec.env[0].note"},
		},
		{
			name: "a list that is only reordered", v1: envList, v2: envMap, rules: `{listToMap: spec.env, key: id, value: value}`,
			spec: `{env: [{id: b, value: "1"}, {id: a, value: "2"}]}`, want: `{env: {a: "2", b: "1"}}`,
		},
		{
			name: "the same with another key, and a field lost", v1: envList, v2: envMap, rules: `{listToMap: spec.env, key: id, value: value}`,
			spec: `{env: [{id: b, value: "1"}, {id: a, value: "1", note: keep}]}`, findings: []string{"error dropped-field spec.env[1].note"},
		},
		{
			name: "a field lost from JSON in a string", v1: `config: ` + text, v2: `config: {type: object, properties: {a: {type: integer}}}`,
			rules: `{retype: spec.config, from: string, to: object}`, spec: `{config: '{"a":1,"b":2}'}`, findings: []string{"error dropped-field spec.config"},
		},
		{
			name: "a default that changes", v1: `onDelete: {type: string, default: Keep}`, v2: `onDelete: {type: string, default: Purge}`,
			spec: `{}`, want: `{onDelete: Keep}`, findings: []string{"warning default-changed spec.onDelete"},
		},
		{
			name: "a default that goes, and moves", v1: `onDelete: {type: string, default: Keep}`, v2: `policy: ` + text, rules: `{move: spec.onDelete, to: spec.policy}`,
			spec: `{}`, want: `{policy: Keep}`, findings: []string{"warning default-changed spec.onDelete"},
		},
		{
			name: "a default that is only respelt", v1: `onDelete: {type: string, default: keep}`, v2: `onDelete: {type: string, default: Keep}`,
			rules: `{values: spec.onDelete, pairs: [[keep, Keep]]}`, spec: `{}`, want: `{}`,
		},
		{
			name: "a default that the manifest overrides", v1: `onDelete: {type: string, default: Keep}`, v2: `onDelete: {type: string, default: Purge}`,
			spec: `{onDelete: Purge}`, want: `{onDelete: Purge}`,
		},
		{
			name: "a default in a list's item",
			v1:   `ports: {type: array, items: {type: object, properties: {protocol: {type: string, default: TCP}}}}`,
			v2:   `ports: {type: array, items: {type: object, properties: {protocol: {type: string, default: UDP}}}}`,
			spec: `{ports: [{protocol: SCTP}, {}]}`, want: `{ports: [{protocol: SCTP}, {protocol: TCP}]}`, findings: []string{"warning default-changed spec.ports[1].protocol"},
		},
		{
			name: "one field of an object's default",
			v1:   `options: {type: object, default: {hops: 2, tokens: required}, properties: {hops: {type: integer}, tokens: {type: string}}}`,
			v2:   `options: {type: object, default: {hops: 1, tokens: required}, properties: {hops: {type: integer}, tokens: {type: string}}}`,
			spec: `{}`, want: `{options: {hops: 2, tokens: required}}`, findings: []string{"warning default-changed spec.options.hops"},
		},
		{
			name: "a null out of JSON in a string", v1: `config: ` + text, v2: `config: {type: object, x-kubernetes-preserve-unknown-fields: true}`,
			rules: `{retype: spec.config, from: string, to: object}`, spec: `{config: '{"events":null}'}`, want: `{config: {events: null}}`,
			findings: []string{"warning changed-value spec.config"}, message: "spec.config.events is null in v2",
		},
		{
			name: "a rule that fails", v1: `size: ` + text, v2: `size: {type: integer}`, rules: `{cel: spec.size, toHub: 'int(self)', fromHub: 'string(self)'}`,
			spec: `{size: many}`, findings: []string{"error dropped-field spec.size"}, message: "Rules:1",
		},
		{
			name: "a value that cannot be converted back", v1: `word: ` + text, v2: `word: {type: integer}`, rules: `{cel: spec.word, toHub: 'self.size()', fromHub: 'self.nothing'}`,
			spec: `{word: secret}`, want: `{word: 6}`, findings: []string{"warning changed-value spec.word"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			input := parse(`{apiVersion: example.org/v1, kind: Gizmo, metadata: {name: a}, spec: ` + c.spec + `}`)
			result := must.Get(gizmo(t, c.v1, c.v2, c.rules).ConvertManifest(input.Append(nil), "v2", conversion.RefuseLoss))
			var got []string
			for _, f := range result.Findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Field))
			}
			if diff := cmp.Diff(c.findings, got); diff != "" || !strings.Contains(fmt.Sprint(result.Findings), c.message) {
				t.Errorf("findings (-want +got):\n%s%v", diff, result.Findings)
			}
			out, _ := jsontree.Parse(result.Object)
			if c.want == "" && out != nil {
				t.Fatalf("it is converted to %s", out)
			} else if c.want != "" {
				assertSame(t, "the spec", out.Get("spec"), parse(c.want))
			}
		})
	}
}
