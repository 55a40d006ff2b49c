package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// A Widget's v2 has moved a to b.c and parsed timeout. Its status has the same properties as its spec.
const (
	widgetV1 = `a: {type: string}, timeout: {type: string}, legacy: {type: string}`
	widgetV2 = `b: {type: object, properties: {c: {type: string}}}, seconds: {type: integer}`

	timeoutRules = `{move: timeout, to: seconds}, {cel: seconds, toHub: "duration(self).getSeconds()", fromHub: "string(self) + 's'"}, {drop: legacy, reason: nothing reads it}`
	wrongRules   = `{remainder: a}, ` + timeoutRules
	rightRules   = `{move: a, to: b.c}, ` + timeoutRules
)

func (w widgets) rulesFile(rules string) string {
	path := filepath.Join(w.t.TempDir(), "rules.yaml")
	must.Do(os.WriteFile(path, fmt.Appendf(nil, `{format: 2, group: %s, kind: Widget, hub: v2, versions: {v1: [{in: [spec, status], rules: [%s]}]}}`, w.group, rules), 0o600))
	return path
}

// callWebhook returns the API with a CRD that calls a running serve.
func (w widgets) callWebhook(p *process, caFile string) widgets {
	w.subresources = parse(`{status: {}}`)
	w.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "%s/convert"}}}`, p.waitUntilReady().address("https"))
	if caFile != "" {
		w.conversion = w.conversion.Set(jsontree.Keys("webhook", "clientConfig", "caBundle"), base64Of(caFile))
	}
	return w
}

func base64Of(file string) *jsontree.Value {
	return jsontree.NewString(base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(file))))
}

func TestAWrongConverterIsFoundAndCorrectedWithNoValueLost(t *testing.T) {
	t.Parallel()
	w := widgets{testCluster: reusedKubeAPIServer(t), group: "stranded.example.org"}
	release := func(rules string) (p *process, flags []string) {
		flags = []string{"--kubeconfig", w.kubeconfig, "--rules", w.rulesFile(rules)}
		p, ca := serve(t, append(flags, w.name())...)
		w = w.callWebhook(p, ca)
		w.define("v2", widgetV1, widgetV2, "seconds: 1")
		w.waitForGeneration(p, w.name())
		eventually(t, "the API server calls this release", func() error {
			_, err := w.try(http.MethodPost, w.path("v1", "?dryRun=All"), w.object("v1", "probe", `spec: {}`))
			if metrics := must.Get(p.probe("/metrics")); err == nil && !strings.Contains(metrics, "crdshift_conversions_total{") {
				err = errors.New("it has converted nothing")
			}
			return err
		})
		return p, flags
	}
	audit := func(status int, args ...string) (messages []string) {
		for _, f := range start(t, w.kubeconfig, append(args, "--format=json")...).report(status).Findings {
			if f.Code == finding.StrandedValue {
				messages = append(messages, f.Message)
			}
		}
		return messages
	}
	assertReports := func(got []string, want ...string) {
		t.Helper()
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Fatalf("the stranded values are %q, want %q", got, want)
		}
	}

	wrong, flags := release(wrongRules)
	for _, name := range []string{"one", "two", "three"} {
		w.do(apply, w.path("v1", "/"+name+"?fieldManager=owner"), w.object("v1", name, `spec: {a: `+name+`, timeout: 1m, legacy: x}`))
	}
	w.do(merge, w.path("v1", "/one/status"), parse(`{status: {a: ready}}`))
	w.do(merge, w.path("v2", "/two"), parse(`{spec: {seconds: 5}}`))
	assertReports(audit(1, append([]string{"check"}, flags...)...), "in 3 objects, spec.a of v1 has no place in v2", "status.a of v1 has no place in v2")
	if metrics := must.Get(wrong.probe("/metrics")); !strings.Contains(metrics, `crdshift_stranded_values_total{crd="`+w.name()+`",kind="Widget",version="v1"}`) {
		t.Error("no metric counts the stranded values")
	}
	w.do(apply, w.path("v1", "/bad?fieldManager=owner"), w.object("v1", "bad", `spec: {timeout: soon}`))
	assertContains(t, "the hints", start(t, w.kubeconfig, append([]string{"check", "--cluster"}, flags...)...).exits(1), "correct the value in the object", "add a rule that moves or drops the field")
	w.do(http.MethodDelete, w.path("v1", "/bad"), nil)
	// They block the removal of v1, even for someone who does not have the rules.
	withoutV1 := w.crd("v2", widgetV1, widgetV2).Update(jsontree.Keys("spec", "versions"), func(all *jsontree.Value) *jsontree.Value { return jsontree.NewArray(all.Items()[1]) })
	next := filepath.Join(t.TempDir(), "next.json")
	must.Do(os.WriteFile(next, withoutV1.Append(nil), 0o600))
	assertReports(audit(1, "status", "--cluster", "--for", next), "in 3 objects, spec.a of v1", "status.a of v1")

	_, flags = release(rightRules)
	wrong.signal(syscall.SIGTERM)
	wrong.exits(0)
	assertEqual(t, "the value in v1", w.get(w.path("v1", "/two")).Get("spec").Get("a"), parse(`two`))
	assertReports(audit(1, append([]string{"check"}, flags...)...), "in 3 objects, spec.a of v1 now has a place", "status.a of v1 now has a place")
	assertReports(audit(0, "migrate", "--backup", t.TempDir(), w.name()))
	assertReports(audit(0, append([]string{"check"}, flags...)...))
	assertReports(audit(0, "status", "--cluster", "--for", next))

	w.install(withoutV1.Set(jsontree.Keys("spec", "conversion"), parse(`{strategy: None}`)))
	for name, seconds := range map[string]int{"one": 60, "two": 5, "three": 60} {
		assertEqual(t, name, w.get(w.path("v2", "/"+name)).Get("spec"), parse(`{b: {c: %s}, seconds: %d}`, name, seconds))
	}
	assertEqual(t, "the status", w.get(w.path("v2", "/one")).Get("status"), parse(`{b: {c: ready}}`))
	w.do(apply, w.path("v2", "/three?fieldManager=owner"), w.object("v2", "three", `spec: {b: {c: changed}, seconds: 60}`))
}
