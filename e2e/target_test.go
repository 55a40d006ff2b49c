package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestConvertForTheCluster(t *testing.T) {
	t.Parallel()
	g := &gadgets{testCluster: inProcess(t), conversion: parse(`{strategy: None}`)}
	g.define("v2", "v1-", "v2")
	file := filepath.Join(t.TempDir(), "all.yaml")
	must.Do(os.WriteFile(file, []byte("apiVersion: example.org/v1\nkind: Gadget\nmetadata: {name: a}\nspec: {colour: red}\n---\napiVersion: rbac.authorization.k8s.io/v1beta1\nkind: Role\nmetadata: {name: a}\n"), 0o600))

	r := start(t, g.kubeconfig, "status", "--for", "cluster", "--format=json", file).report(1)
	assertEqual(t, "the status", brief(r), []string{"error removed-version a apiVersion", "error removed-version a apiVersion"})
	assertEqual(t, "its command", strings.SplitN(r.Summary.Command, " ", 2)[1], "convert -w --for cluster "+file)
	start(t, g.kubeconfig, "convert", "-w", "--for", "cluster", file).exits(0)
	if text := string(must.Get(os.ReadFile(file))); !strings.Contains(text, "example.org/v2\n") || !strings.Contains(text, "k8s.io/v1\n") {
		t.Error(text)
	}
	start(t, g.kubeconfig, "check", "--for", "cluster", "--fail-on=warning", file).exits(0)
}
