package kueue

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

// testSnapshot migrates a snapshot of the cluster, then the cluster itself, and compares the bodies that each stores.
func testSnapshot(t *testing.T, c *cluster, server *stubhook.Server) {
	const name = "clusterqueues." + group
	in := filepath.Join(t.TempDir(), "snapshot.db")
	out := in + ".out"
	c.etcdctl("snapshot", "save", in)
	command := slices.Concat([]string{"migrate", "--snapshot", in, "--out", out, "--to", "v1beta2", name}, server.Flags())

	_, refusal := crdshift(t, 2, command...)
	report, _ := crdshift(t, 1, append(command, "--dry-run")...)
	if _, err := os.Stat(out); err == nil || !strings.Contains(refusal, "nothing was written") || !strings.Contains(report, "loses spec.admissionChecks") {
		t.Errorf("what clients of v1beta1 would no longer see was not refused:\n%s%s", refusal, report)
	}
	crdshift(t, 0, append(command, "--allow-loss")...)

	c.install(installedCRDs(server, "v1beta2", "clusterqueues")...)
	crdshift(t, 0, "migrate", "--kubeconfig", c.kubeconfig, "--allow-loss", "--backup", t.TempDir(), "--settle", "1s", name)
	live := must.Get(jsontree.Parse(c.etcdctl("get", "--print-value-only", "/registry/"+group+"/clusterqueues/research")))
	if want := `"spec":` + live.Get("spec").String() + `,"status":` + live.Get("status").String(); kube.Version(live) != "v1beta2" || !strings.Contains(string(must.Get(os.ReadFile(out))), want) {
		t.Errorf("the snapshot lacks what the cluster stores: %s", live)
	}
}
