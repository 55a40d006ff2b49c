package reference_test

import (
	"testing"

	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

func moves(t *testing.T) *reference.Moves {
	known := aimed.At(t, "kubernetes@1.25", "external-secrets@0.17")
	target, err := known.Target("")
	if err != nil {
		t.Fatal(err)
	}
	return reference.NewMoves(runner.Convert(known, target, engine.RefuseLoss).Kinds(), target)
}

func TestIn(t *testing.T) {
	ms := moves(t)
	for list, want := range map[string]string{
		"[{apiVersion: extensions/v1beta1, kind: Ingress, name: a}]":     "{apiVersion: networking.k8s.io/v1, kind: Ingress, name: a}",
		"[{api_version: batch/v1beta1, kind: CronJob}]":                  "{api_version: batch/v1, kind: CronJob}",
		"[{group: extensions, version: v1beta1, kind: Deployment}]":      "{group: apps, version: v1, kind: Deployment}",
		"[extensions/v1beta1/Deployment/scale]":                          "apps/v1/Deployment/scale",
		"[batch/v1beta1/CronJob, batch/v1/CronJob]":                      "",
		"[{apiVersion: external-secrets.io/v1alpha1, kind: PushSecret}]": "",
		"[{apiVersion: policy/v1beta1, kind: PodSecurityPolicy}]":        "",
	} {
		parent := aimed.Value(t, list)
		r := ms.In(parent.Items()[0], parent, jsontree.Keys("kinds").Child(jsontree.Index(0)))
		if (r == nil) != (want == "") || r != nil && !jsontree.Equal(r.Converted, aimed.Value(t, want)) {
			t.Errorf("%s gives %+v, want %s", list, r, want)
		}
	}
}

func TestMentions(t *testing.T) {
	ms := moves(t)
	for text, want := range map[string]int{
		"see batch/v1beta1.":                                                                   1,
		"GET /apis/batch/v1beta1/cronjobs":                                                     1,
		"mybatch/v1beta1, batch/v1beta12, batch/v1":                                            0,
		"from batch/v1beta1 to batch/v1":                                                       0,
		"- batch/v1beta1\n- batch/v1\n":                                                        0,
		"a: batch/v1beta1\nb: batch/v1\n":                                                      1,
		"apiVersion: external-secrets.io/v1alpha1\nkind: PushSecret\n":                         0,
		"apiVersion: external-secrets.io/v1alpha1\nkind: ExternalSecret\n":                     1,
		"kubectl get cronjobs.v1beta1.batch":                                                   1,
		"kinds: [v1beta1/CronJob]":                                                             1,
		"kinds: [v1beta1/Widget]":                                                              0,
		`{Group: "batch", Version: "v1beta1"}`:                                                 1,
		`{Group: "example.org", Version: "v1beta1"}`:                                           0,
		"apiGroups:\n- batch\napiVersions:\n- v1beta1\n":                                       1,
		"apiGroups: [batch]\napiVersions: [v1, v1beta1]\n":                                     0,
		"# $schema=https://example.org/batch/cronjob_v1beta1.json":                             1,
		`list("external-secrets.io", "v1beta1", "externalsecrets")`:                            1,
		`apiVersion: batch/{{ .Values.version | default "v1beta1" }}`:                          1,
		"apiVersion: batch/${VERSION:-v1beta1}":                                                1,
		"kind: Service\n---\napiVersion: batch/v1beta1\nmetadata:\n  name: a\nkind: CronJob\n": 1,
		"{apiVersion: 'batch/v1beta1',\n owner: {kind: 'Job'},\n kind: 'CronJob'}":             1,
		"kind: Widget\napiVersion: batch/v1beta1":                                              0,
		"the batch group had a version v1beta1":                                                0,
	} {
		if got := ms.Mentions(text, nil); len(got) != want {
			t.Errorf("%q has %+v, want %d", text, got, want)
		}
	}
}

func TestSchemaComments(t *testing.T) {
	ms := moves(t)
	const comment = "# yaml-language-server: $schema=https://example.org/"
	for _, c := range []struct{ url, manifest, want string }{
		{"batch/cronjob_v1beta1.json", "apiVersion: batch/v1\nkind: CronJob", "batch/cronjob_v1.json"},
		{"ingress-extensions-v1beta1.json", "apiVersion: networking.k8s.io/v1\nkind: Ingress", "ingress-networking-v1.json"},
		{"batch/cronjob_v1beta1.json", "apiVersion: batch/v1beta1\nkind: CronJob", "batch/cronjob_v1beta1.json"},
		{"v1beta1/all.json", "apiVersion: batch/v1\nkind: CronJob", "v1beta1/all.json"},
	} {
		got := ms.ConvertSchemaComments(comment+c.url+"\n"+c.manifest, func(int) bool { return false })
		if got != comment+c.want+"\n"+c.manifest {
			t.Errorf("%s gives %q", c.url, got)
		}
	}
}
