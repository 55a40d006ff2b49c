package e2e

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func newCertificate() (certificate, key []byte) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	must.Do(err)
	return certificate, key
}

// writeCertificate puts a new certificate for loopback in dir, and returns the file that has it and its CA.
func writeCertificate(dir string) string {
	certificate, key := newCertificate()
	must.Do(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
	must.Do(os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600))
	return filepath.Join(dir, "tls.crt")
}

func serve(t testing.TB, args ...string) (p *process, caFile string) {
	dir := t.TempDir()
	caFile = writeCertificate(dir)
	return start(t, "", append([]string{"serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--cert-dir", dir}, args...)...), caFile
}

func trusting(caFile string) *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: must.Get(cert.NewPool(caFile))}}}
}

func TestServeReloadsItsCertificate(t *testing.T) {
	t.Parallel()
	p, caFile := serve(t)
	address := p.waitUntilReady().address("https")
	must.Get(fetch(t, trusting(caFile), http.MethodGet, address+"/healthz", nil))
	writeCertificate(filepath.Dir(caFile))
	eventually(t, "the new certificate is served", func() error {
		_, err := fetch(t, trusting(caFile), http.MethodGet, address+"/readyz", nil)
		return err
	})
	p.signal(syscall.SIGTERM)
	p.exits(0)
}

func TestServeIsNotReadyWithoutItsCRDs(t *testing.T) {
	t.Parallel()
	p, _ := serve(t, "--kubeconfig", inProcess(t).proxy(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "no", http.StatusForbidden)
		return true
	}))
	must.Get(p.probe("/healthz"))
	if _, err := p.probe("/readyz"); !strings.Contains(fmt.Sprint(err), "CRDs have not been read") {
		t.Errorf("/readyz: %v", err)
	}
}

// waitForGeneration waits until a serve process has taken up the CRD as it now is.
func (c *testCluster) waitForGeneration(p *process, crd string) {
	c.t.Helper()
	want := fmt.Sprintf(`"crd":%q,"generation":%s,`, crd, c.get(crdsPath+crd).Get("metadata").Get("generation"))
	eventually(c.t, "the webhook follows the CRD", func() error {
		if log := p.stderr.String(); !strings.Contains(log, want) {
			return fmt.Errorf("no %s in %s", want, log)
		}
		return nil
	})
}

func TestServeFollowsTheStorageVersion(t *testing.T) {
	t.Parallel()
	c := inProcess(t)
	p, ca := serve(t, "--kubeconfig", c.kubeconfig)
	install := func(storage string) {
		c.install(withoutPodTypes(sparkDefinition(t, "--storage", storage, "--webhook-url", p.waitUntilReady().address("https")+"/convert", "--ca-file", ca)))
		c.waitForGeneration(p, sparkCRD)
	}
	const secret = "do-not-log"
	huge := func(name string) *jsontree.Value {
		return app("v1beta2", name, required+`executor: {}, driver: {env: [{name: A, value: `+strings.Repeat(secret, 30_000)+`}]}`)
	}
	install("v1beta2")
	c.do(http.MethodPost, apps("v1beta2", ""), huge("huge"))
	c.do(http.MethodPost, apps("v1beta2", ""), app("v1beta2", "small", newSpec))
	listed := c.get(apps("v1beta1", "")).Get("items").Items()
	assertEqual(t, "the huge object's labels", listed[0].Get("metadata").Get("labels"), parse(`{%s: "true"}`, conversion.IncompleteLabel))
	assertEqual(t, "the small one's", listed[1].Get("metadata").Get("labels"), nil)

	install("v1beta1")
	eventually(t, "an object too large for the storage version is refused", func() error {
		if _, err := c.try(http.MethodPost, apps("v1beta2", "?dryRun=All"), huge("second")); !strings.Contains(fmt.Sprint(err), "do not fit") {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
	// For now a write that began under v1beta1 could still be on its way there.
	install("v1beta2")
	if _, err := c.try(http.MethodGet, apps("v1beta1", "/huge"), nil); !strings.Contains(fmt.Sprint(err), "may have been the storage version") {
		t.Errorf("just after the storage version changed: %v", err)
	}

	metrics := must.Get(p.probe("/metrics"))
	for _, want := range []string{
		`crdshift_conversions_total{crd="` + sparkCRD + `",from="v1beta2",kind="SparkApplication",result="incomplete",to="v1beta1"}`,
		`result="failure"`, `result="success"`, `crdshift_overflows_total{`, `crdshift_remainder_bytes_count{`, `type="saved"}`, `crdshift_review_duration_seconds_count{code="200"}`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if log := p.stderr.String(); !strings.Contains(log, `"name":"huge"`) || strings.Contains(log, secret) {
		t.Errorf("the log must name the object, and not quote it:\n%.2000s", log)
	}
}

func TestNothingEmittedIsPrunedByAnOlderSchema(t *testing.T) {
	t.Parallel()
	older := corpus.Files(t, "spark/crds/v2.1.1/*_sparkapplications.yaml")[0]
	c := inProcess(t)
	p, ca := serve(t, "--kubeconfig", c.kubeconfig)
	address := p.waitUntilReady().address("https") + "/convert"
	c.install(sparkDefinition(t, "--storage=v1beta1", "--webhook-url", address, "--ca-file", ca))
	c.do(http.MethodPost, apps("v1beta2", ""), app("v1beta2", "limited", newSpec))
	for seed := range 60 {
		schema := shape.New(must.Get(builtIn().CRD(sparkKind())).Spec.Versions[seed%2].Schema.OpenAPIV3Schema)
		obj := generate.New(uint64(seed), "250m").Object(schema, fmt.Sprint(sparkGroup, "/v1beta", 1+seed%2), "SparkApplication")
		c.put(sparkGroup, "sparkapplications", must.Get(jsontree.Parse(must.Get(builtIn().Convert(obj.With("metadata", parse(`{name: %s}`, gadgetName(seed))).Append(nil), "v1beta1")))))
	}

	c.install(sparkDefinition(t, "--crd", older, "--storage=v1beta1", "--webhook-url", address, "--ca-file", ca))
	c.waitForGeneration(p, sparkCRD)
	eventually(t, "the server has the older schema", func() error {
		if obj := c.get(apps("v1beta2", "/limited")); obj.Get("spec").Get("executor").Get("memoryLimit") != nil {
			return fmt.Errorf("got %s", obj)
		}
		return nil
	})
	for _, obj := range c.get(apps("v1beta1", "")).Get("items").Items() {
		review := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: ConversionReview, request: {uid: u, desiredAPIVersion: %s/v1beta2}}`, sparkGroup)
		answer := must.Get(fetch(t, trusting(ca), http.MethodPost, address, review.Set(jsontree.Keys("request", "objects"), jsontree.NewArray(obj)).Append(nil)))
		emitted := must.Get(jsontree.Parse([]byte(answer))).Get("response").Get("convertedObjects").Items()[0]
		name := obj.Get("metadata").Get("name").Text()
		assertEqual(t, "what the server pruned from "+name, jsontree.Differences(emitted, c.get(apps("v1beta2", "/"+name))), nil)
	}
	// Field management does not prune, and fails on a field that its schema lacks.
	c.do(apply, apps("v1beta1", "/limited?fieldManager=other"), app("v1beta1", "limited", `image: i`))
}
