package webhook_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	taskCRD = `spec: {group: example.org, names: {kind: Task, plural: tasks}, versions: [
  {name: v1, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {status: {type: object}, spec: {type: object, properties: {
    timeout: {type: string}, auth: {type: string}, note: {type: string, maxLength: 5}, mode: {type: string, enum: [a]}, size: {type: integer}, limit: {type: integer}, admin: {type: boolean},
    hosts: {type: array, items: {type: string}}}}}}}},
  {name: v2, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
    status: {type: object, properties: {phase: {type: string}}},
    spec: {type: object, x-kubernetes-validations: [{rule: "!has(self.size) || !has(self.limit) || self.size <= self.limit", message: too large}], properties: {
      seconds: {type: integer}, auth: {type: string}, mode: {type: string, enum: [a, b]}, size: {type: integer}, limit: {type: integer}, admin: {type: boolean}, tier: {type: string, enum: [gold]},
      hosts: {type: array, items: {type: string, maxLength: 3}}}}}}}}]}`
	taskRules = `{format: 2, group: example.org, kind: Task, hub: v2, versions: {v1: [
  {move: spec.timeout, to: spec.seconds}, {cel: spec.seconds, toHub: "duration(self).getSeconds()", fromHub: "string(self) + 's'"},
  {manual: spec.auth, is: [oauth], message: v2 has no oauth}]}}`
)

// task takes its annotations as the entries that are saved for the other version, each under its part of the object.
func task(version, spec string, saved ...string) *jsontree.Value {
	obj := parse(`{apiVersion: example.org/` + version + `, kind: Task, metadata: {name: a}, spec: {` + spec + `}}`)
	for _, entry := range saved {
		other := map[string]string{"v1": "v2", "v2": "v1"}[version]
		text := parse(`{format: 1, revision: 2, versions: {` + other + `: {saved: [` + entry + `]}}}`).String()
		obj = obj.Set(jsontree.Keys("metadata", "annotations", "crdshift.dev/"+parse(entry).Get("path").Items()[0].Text()), jsontree.NewString(text))
	}
	return obj
}

func TestValidator(t *testing.T) {
	registry := must.Get(must.Get(conversion.NewRegistry(conversion.Kind{CRD: []byte(taskCRD), Rules: []byte(taskRules)})).WithCluster([]byte(taskCRD)))
	const (
		goodTier = `{path: [spec, tier], value: gold}`
		phase    = `{path: [status, phase], value: Ready}`
		admin    = `{path: [spec, admin], value: true, stranded: true}`
	)
	for _, c := range []struct {
		name            string
		old, object     *jsontree.Value
		denial, warning string
	}{
		{name: "a good object", object: task("v1", `timeout: 10m`)},
		{name: "a value that a rule fails on", object: task("v1", `timeout: 10 minutes`), denial: "spec.timeout cannot be converted"},
		{name: "a value for a person", object: task("v1", `auth: oauth`), denial: "v2 has no oauth"},
		{name: "an invalid result", object: task("v1", `hosts: [long]`), denial: "the object would be invalid in v2: spec.hosts[0]"},
		{name: "a broken CEL rule", object: task("v1", `size: 2, limit: 1`), denial: "too large"},
		{name: "a field with no place", object: task("v1", `note: x`), warning: "spec.note has no place in v2"},
		{name: "a value that only the newer version allows", object: task("v2", `mode: b`)},

		{name: "a bad value that is left alone", old: task("v1", `timeout: never, auth: oauth, note: x`), object: task("v1", `timeout: never, auth: oauth, note: x, size: 1`)},
		{name: "a broken rule that is left alone", old: task("v1", `size: 2, limit: 1`), object: task("v1", `size: 2, limit: 1, mode: a`)},
		{name: "a bad item that has moved", old: task("v1", `hosts: [long]`), object: task("v1", `hosts: [a, long]`)},
		{name: "a second bad item", old: task("v1", `hosts: [long]`), object: task("v1", `hosts: [long, longer]`), denial: "spec.hosts[1]"},
		{name: "another bad value", old: task("v1", `timeout: never`), object: task("v1", `timeout: soon`), denial: "spec.timeout"},
		{name: "a delete", old: task("v1", `timeout: never`)},

		{name: "a restore from a backup", object: task("v1", ``, goodTier, phase)},
		{name: "a restore in the storage version", object: task("v2", ``, admin)},
		{name: "a made-up value", object: task("v1", ``, `{path: [spec, tier], value: tin}`), denial: "spec.tier"},
		{name: "a made-up value for the old version", old: task("v2", ``), object: task("v2", ``, `{path: [spec, note], value: far too long}`), denial: "invalid in v1: spec.note"},
		{name: "a made-up record", object: task("v1", ``, admin), denial: "annotation would set spec.admin"},
		{name: "a made-up record for later", old: task("v2", ``), object: task("v2", ``, admin), denial: "annotation would set spec.admin"},
		{name: "a made-up status", old: task("v1", ``), object: task("v1", ``, phase), denial: "only the status subresource"},
		{name: "a status that is left alone", old: task("v1", ``, phase), object: task("v1", `size: 1`, phase)},
		{name: "another kind", object: parse(`{apiVersion: v1, kind: Pod}`)},
	} {
		operation := map[[2]bool]string{{false, true}: "CREATE", {true, true}: "UPDATE", {true, false}: "DELETE"}[[2]bool{c.old != nil, c.object != nil}]
		request := parse(`{uid: u, operation: `+operation+`}`).With("object", c.object).With("oldObject", c.old)
		w := send(t, &webhook.Validator{Registry: registry}, http.MethodPost, parse(`{apiVersion: admission.k8s.io/v1, kind: AdmissionReview}`).With("request", request).Append(nil))
		var answer admissionv1.AdmissionReview
		if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || answer.Response.UID != "u" || answer.Kind != "AdmissionReview" {
			t.Fatalf("%s: %v: %s", c.name, err, w.Body)
		}
		got := answer.Response
		if got.Allowed != (c.denial == "") || !got.Allowed && !strings.Contains(got.Result.Message, c.denial) {
			t.Errorf("%s: got %s, want the denial %q", c.name, w.Body, c.denial)
		}
		if got.Allowed && (len(got.Warnings) > 0 != (c.warning != "") || !strings.Contains(fmt.Sprint(got.Warnings), c.warning)) {
			t.Errorf("%s: the warnings are %q, want %q", c.name, got.Warnings, c.warning)
		}
	}
}
