package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
)

// With no webhook, a list in the storage version is pruned, so it cannot show what the next write would erase.
func TestAuditSeesWhatRelabellingWouldLose(t *testing.T) {
	t.Parallel()
	g := &gadgets{testCluster: inProcess(t), conversion: parse(`{strategy: None}`)}
	g.fill("blue")
	r := start(t, g.kubeconfig, "check", "--cluster", "--format=json").report(1)
	assertEqual(t, "the findings", brief(r), []string{"error dropped-field " + gadgetName(0) + " spec.size"})
	assertEqual(t, "the objects", r.Summary.Objects, 1)

	g.define("v2", "v1-", "v2")
	r = start(t, "", "check", "--kubeconfig", g.kubeconfig, "--format=json").report(0)
	assertEqual(t, "with v1 not served", brief(r), []string{"warning not-rehearsed " + gadgetCRD})
}

func TestAnInterruptSaysWhereThingsStand(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue")
	backup := t.TempDir()
	g.migrate(g.kubeconfig, "--backup", backup).exits(0)
	waiting := make(chan struct{}, 1)
	stalled := g.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		waiting <- struct{}{}
		<-r.Context().Done()
		return true
	})
	p := start(t, stalled, "restore", backup)
	<-waiting
	p.signal(syscall.SIGINT)
	if p.exits(2); !strings.Contains(p.stderr.String(), "interrupted; run the same command again to restore the rest") {
		t.Error(&p.stderr)
	}
}
