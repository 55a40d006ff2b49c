package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"

	"github.com/crdshift/crdshift/internal/jsontree"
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
	must(0, os.WriteFile(path, fmt.Appendf(nil, `{format: 2, group: %s, kind: Widget, hub: v2, versions: {v1: [{in: [spec, status], rules: [%s]}]}}`, w.group, rules), 0o600))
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
	return jsontree.NewString(base64.StdEncoding.EncodeToString(must(os.ReadFile(file))))
}
