package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestValidateRejectsOnlyNewBadValues(t *testing.T) {
	t.Parallel()
	w := widgets{testCluster: reusedKubeAPIServer(t), group: "validate.example.org"}
	const (
		configuration = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/crdshift-test"
		secret        = "/api/v1/namespaces/default/secrets/validate-ca"
	)
	p := start(t, w.kubeconfig, "serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--cluster", "--rules", w.rulesFile(rightRules),
		"--ca-secret=default/validate-ca", "--host=127.0.0.1", "--ca-overlap=1s", "--validating-webhook=crdshift-test", w.name())
	w = w.callWebhook(p, "")
	w.define("v2", widgetV1, widgetV2, "seconds: 1")
	eventually(t, "a bad value is stored, as nothing validates yet", func() error {
		_, err := w.try(http.MethodPost, w.path("v1", ""), w.object("v1", "stored", `spec: {timeout: 10 minutes}`))
		return err
	})

	w.do(apply, configuration+"?fieldManager=test", parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: crdshift-test},
		webhooks: [{name: validate.crdshift.dev, admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Ignore, clientConfig: {url: "%s/validate"},
		rules: [{apiGroups: [%s], apiVersions: ["*"], resources: [widgets], operations: [CREATE, UPDATE, DELETE]}]}]}`, p.address("https"), w.group))
	defer w.do(http.MethodDelete, configuration, nil)
	rejects := func(want, method, address string, body *jsontree.Value) {
		t.Helper()
		eventually(t, "the write is rejected", func() error {
			if _, err := w.try(method, address+"?dryRun=All", body); !strings.Contains(fmt.Sprint(err), want) {
				return fmt.Errorf("got %w, want %q", err, want)
			}
			return nil
		})
	}
	rejects("spec.timeout cannot be converted", http.MethodPost, w.path("v1", ""), w.object("v1", "new", `spec: {timeout: 10 minutes}`))
	rejects("spec.timeout cannot be converted", merge, w.path("v1", "/stored"), parse(`{spec: {timeout: 11 minutes}}`))
	rejects("only the status subresource", merge, w.path("v1", "/stored"),
		parse(`{metadata: {annotations: {crdshift.dev/status: '{"format":1,"versions":{"v2":{"saved":[{"path":["status"],"value":{}}]}}}'}}}`))
	w.do(merge, w.path("v1", "/stored/status"), parse(`{status: {legacy: x}}`))
	w.do(merge, w.path("v1", "/stored"), parse(`{spec: {a: x}}`))
	w.do(merge, w.path("v2", "/stored"), parse(`{spec: {b: {c: z}}}`))
	w.do(apply, w.path("v1", "/stored?fieldManager=other"), w.object("v1", "stored", `spec: {legacy: x}`))
	w.do(http.MethodDelete, w.path("v1", "/stored"), nil)

	// The configuration's caBundle follows a rotation, as the CRD's does.
	bundle := func() *jsontree.Value {
		return w.get(configuration).Get("webhooks").Items()[0].Get("clientConfig").Get("caBundle")
	}
	first := w.get(secret).Get("data").Get("current.pem")
	w.do(merge, secret, parse(`{metadata: {annotations: {crdshift.dev/rotate: now}}}`))
	eventually(t, "only the next CA is trusted", func() error {
		data := w.get(secret).Get("data")
		inCRD := w.get(crdsPath + w.name()).At(jsontree.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle"))
		if jsontree.Equal(data.Get("current.pem"), first) || data.Get("previous.crt") != nil || !jsontree.Equal(bundle(), inCRD) {
			return fmt.Errorf("the Secret has %q", jsontree.Names(data, nil))
		}
		return nil
	})
	rejects("spec.timeout cannot be converted", http.MethodPost, w.path("v1", ""), w.object("v1", "new", `spec: {timeout: 10 minutes}`))
	if metrics := must.Get(p.probe("/metrics")); !strings.Contains(metrics, `kind="Widget",result="rejected"}`) || strings.Contains(p.stderr.String(), "minutes") {
		t.Errorf("a rejection must be counted, and its value not logged:\n%s", &p.stderr)
	}
}

func TestRulesThatDoNotFitKeepOnlyANewReplicaFromBeingReady(t *testing.T) {
	t.Parallel()
	w := widgets{testCluster: inProcess(t), group: "ready.example.org"}
	rules := w.rulesFile(rightRules)
	running, ca := serve(t, "--kubeconfig", w.kubeconfig, "--rules", rules, w.name())
	w = w.callWebhook(running, ca)
	w.install(w.crd("v2", widgetV1, strings.Replace(widgetV2, "c: {", "renamed: {", 1)))
	w.waitForGeneration(running, w.name())
	must.Get(running.probe("/readyz"))

	fresh, _ := serve(t, "--kubeconfig", w.kubeconfig, "--rules", rules, w.name())
	eventually(t, "the new replica says what does not fit", func() error {
		if _, err := fresh.probe("/readyz"); !strings.Contains(fmt.Sprint(err), "rules.yaml:1:") {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
	w.install(w.crd("v2", widgetV1, widgetV2))
	fresh.waitUntilReady()
}

func TestAPackStandsInForADeadWebhook(t *testing.T) {
	t.Parallel()
	const name, path = "clusterqueues.kueue.x-k8s.io", "/apis/kueue.x-k8s.io/%s/clusterqueues%s"
	files := corpus.Files(t, "releases/kueue/*/*clusterqueues.yaml")
	crd := corpus.Read(t, files[len(files)-1])[0]
	c := reusedKubeAPIServer(t)
	dead := parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1/convert"}}}`)
	storing := func(version string) *jsontree.Value {
		return crd.Set(jsontree.Keys("spec", "conversion"), dead).Update(jsontree.Keys("spec", "versions").Child(jsontree.Any()), func(v *jsontree.Value) *jsontree.Value {
			return v.With("storage", jsontree.NewBool(v.Get("name").Text() == version))
		})
	}
	c.install(storing("v1beta1"))
	c.do(http.MethodPost, fmt.Sprintf(path, "v1beta1", ""), parse(`{apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue, metadata: {name: research}, spec: {cohort: campus}}`))
	c.do(apply, crdsPath+name+"?fieldManager=test&force=true", storing("v1beta2"))
	if _, err := c.try(http.MethodGet, fmt.Sprintf(path, "v1beta2", "/research"), nil); !strings.Contains(fmt.Sprint(err), "conversion webhook") {
		t.Fatalf("the cluster is not stuck: %v", err)
	}

	p, ca := serve(t, "--kubeconfig", c.kubeconfig, "--for", "kueue")
	c.do(merge, crdsPath+name, parse(`{spec: {conversion: {webhook: {clientConfig: {service: null, url: "%s/convert", caBundle: %s}}}}}`, p.waitUntilReady().address("https"), base64Of(ca)))
	eventually(t, "the objects can be read", func() error {
		_, err := c.try(http.MethodGet, fmt.Sprintf(path, "v1beta2", ""), nil)
		return err
	})
	start(t, c.kubeconfig, "migrate", "--backup", t.TempDir(), name).exits(0)
	assertEqual(t, "storedVersions", c.storedVersions(name), []string{"v1beta2"})
	stored := c.stored("kueue.x-k8s.io", "clusterqueues")["research"]
	assertEqual(t, "the stored version", stored.Get("apiVersion").Text(), "kueue.x-k8s.io/v1beta2")
	assertEqual(t, "the renamed field", stored.Get("spec").Get("cohortName").Text(), "campus")
}
