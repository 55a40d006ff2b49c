package builtin_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/engine/builtin"
	"github.com/crdshift/crdshift/internal/jsontree"
)

func TestCheck(t *testing.T) {
	pod := func(container string) string {
		return `apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: a}, {` + container + `}]}}}`
	}
	const second = "spec.template.spec.containers[1]."
	for _, c := range []struct{ object, want string }{
		{pod(`image: a, resources: {limits: {cpu: 1, memory: 1Gi}}, env: null`), ""},
		{pod(`imagePullPolcy: Always`), `unknown-field typo ` + second + `imagePullPolcy: did you mean "imagePullPolicy"?`},
		{pod(`Image: a`), `unknown-field typo ` + second + `Image: did you mean "image"?`},
		{pod(`limits: {cpu: 1}`), `unknown-field misplaced ` + second + `limits: move it to ` + second + `resources.limits`},
		{pod(`env: [{name: A, value: 1}], ports: [{containerPort: "80"}]`),
			`invalid-value  ` + second + `env[0].value: put the value in quotes to make it a string; invalid-value  ` + second + `ports[0].containerPort: remove the quotes`},
		{pod(`args: {a: b}`), `invalid-value  ` + second + `args: start each item with a dash`},
		{pod(`resources: {limits: {memory: 1GB}}`), `invalid-value  ` + second + `resources.limits.memory: `},
		{pod(`resources: {limits: {cpu: "1e-999999999"}}, image: "1e-999999999"`), `invalid-value  ` + second + `resources.limits.cpu: `},
		{pod(`ports: [{containerPort: 4294967296}]`), `invalid-value  ` + second + `ports[0].containerPort: `},
		{`apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {backend: {}}`,
			`unknown-field other-version spec.backend: this is a field of networking.k8s.io/v1beta1; if the file was written for that, set its apiVersion back and convert it`},
		{`apiVersion: v1, kind: Secret, data: {a: "not base64"}`, `invalid-value  data.a: `},

		{pod(`ports: [{containerPort: "${PORT}"}, {containerPort: $(PORT)}, {containerPort: {PORT}}], resources: {limits: {cpu: CPU_LIMIT}}`), ""},
		{`apiVersion: v1, kind: Secret, data: {a: "<path:vault#a>"}`, ""},
		{`apiVersion: v1, kind: Secret, data: {a: "ENC[AES256_GCM,data:x]"}, sops: {}`, "not checked"},
		{pod(`$patch: delete`), "not checked"},
		{`apiVersion: example.org/v1, kind: Deployment, spec: 1`, "not checked"},
	} {
		data, err := yaml.YAMLToJSON([]byte("{" + c.object + "}"))
		if err != nil {
			t.Fatal(err)
		}
		obj, _ := jsontree.Parse(data)
		findings, checked := builtin.Check(obj)
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprintf("%s %s %s: %s", f.Code, f.Cause, f.Path, f.Hint))
		}
		if !checked {
			got = append(got, "not checked")
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.object, strings.Join(got, "; "), c.want)
		}
	}
}
