package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// TestTheChartsJob runs it with its own token: on its own, to restore, and as a hook in the chart of an operator whose upgrade removes a version.
func TestTheChartsJob(t *testing.T) {
	t.Parallel()
	n := kubeAPIServer(t).in(t, "operator")
	w := widgets{testCluster: n.testCluster, group: "hook.example.org", subresources: parse(`{status: {}}`)}
	widget := api{w.group, "Widget", "widgets", `{colour: red}`}
	next := w.nextRelease(newWidget)
	nextCRD, rules := next[1], next[3]
	storage := t.TempDir()

	oldCRD := w.crd("v1", oldWidget, newWidget).Set(jsontree.Keys("spec", "conversion"), nil)
	n.shell(n.helmUpgrade("operator", oldCRD))
	n.awaitVersions(oldCRD)
	n.shell(n.helmUpgrade("operator", oldCRD, widget.object("v1", "own")))
	n.addDependent("dependent", n.applyAs("person", widget, widget.object("v1", "sized").With("spec", parse(`{size: 3}`))))
	spec := func() *jsontree.Value { return n.stored(w.group, "widgets")["sized"].Get("spec") }
	values := func(prefix, more string) string {
		return fmt.Sprintf(" --set %[1]swebhook.enabled=false,%[1]smigration.enabled=true,%[1]smigration.setStorage=true,%[2]s --set-file '%[1]smigration.forFiles.crd\\.json=%[3]s' --set-file '%[1]srules.widget\\.yaml=%[4]s'",
			prefix, more, nextCRD, rules)
	}

	standalone := "helm upgrade --install crdshift deploy/chart --namespace operator" + values("", "migration.rewrite=true")
	n.shell(standalone)
	n.runJob(storage, 0)
	assertEqual(t, "the migrated spec", spec(), parse(`{replicas: 3}`))
	n.shell(standalone + " --set restore.enabled=true")
	n.runJob(storage, 0)
	assertEqual(t, "the restored spec", spec(), parse(`{size: 3}`))
	assertEqual(t, "the restored storedVersions", n.storedVersions(widget.crd()), []string{"v1"})
	n.shell("helm uninstall crdshift --namespace operator")
	n.get(n.core("persistentvolumeclaims", "crdshift-backup"))

	// The operator's next chart has the new CRD, and depends on this one.
	upgrade := n.helmUpgrade("operator", parse("%s", must.Get(os.ReadFile(nextCRD))), widget.object("v2", "own"))
	must.Do(os.CopyFS(filepath.Join(chartOf(upgrade), "charts", "crdshift"), os.DirFS("../deploy/chart")))
	upgrade += values("crdshift.", "crdshift.migration.hook=helm")

	// The Job's role has no right to change this kind.
	lease := "/apis/coordination.k8s.io/v1/namespaces/operator/leases/"
	n.do(http.MethodPost, lease, parse(`{metadata: {name: lease, ownerReferences: %s}}`, n.get(n.core("configmaps", "dependent")).Get("metadata").Get("ownerReferences")))

	wait := n.startShell("if " + upgrade + " 2>&1; then exit 1; fi")
	refusal := n.runJob(storage, 1)
	assertContains(t, "the next command, without --rewrite", refusal.Summary.Command, "--rewrite")
	assertContains(t, "the rule to add", fmt.Sprint(refusal.Findings), "apiGroups", "coordination.k8s.io", "leases")
	assertContains(t, "Helm's answer", wait(), "pre-upgrade hooks failed")
	assertEqual(t, "the spec after a failed hook", spec(), parse(`{size: 3}`))
	claim := n.get(n.core("persistentvolumeclaims", "operator-crdshift-backup")).Get("metadata")

	wait = n.startShell(upgrade + " --set crdshift.migration.rewrite=true" +
		` --set-json 'crdshift.migration.extraRules=[{"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["get", "patch"]}]'`)
	n.runJob(storage, 0)
	wait()
	assertEqual(t, "the spec after the upgrade", spec(), parse(`{replicas: 3}`))
	assertEqual(t, "the CRD's versions", len(n.get(crdsPath+widget.crd()).Get("spec").Get("versions").Items()), 1)
	assertEqual(t, "the owner's version", n.get(n.core("configmaps", "dependent")).Get("metadata").Get("ownerReferences").Items()[0].Get("apiVersion").Text(), w.group+"/v2")
	assertEqual(t, "the release's history", n.revisions("operator"), []string{"superseded", "superseded", "failed", "deployed"})
	assertEqual(t, "the claim after a second hook", n.get(n.core("persistentvolumeclaims", "operator-crdshift-backup")).Get("metadata"), claim)
	assertEqual(t, "the object's backups", len(must.Get(filepath.Glob(filepath.Join(storage, claim.Get("uid").Text(), "for-*", widget.crd(), "operator", "sized_*")))) > 0, true)
	if _, err := n.try(http.MethodGet, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/operator-crdshift-migrate", nil); !apierrors.IsNotFound(err) {
		t.Errorf("the Job still has its rights: %v", err)
	}
}

// chartOf returns the folder in a command of [tenant.helmUpgrade].
func chartOf(command string) string {
	words := strings.Fields(command)
	return words[slices.IndexFunc(words, filepath.IsAbs)]
}
