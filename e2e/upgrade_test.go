package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// TestUpgrades has one server for all, since a start costs more than most of them. A scan sees all of it, so they take turns.
func TestUpgrades(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	s := newShop(c.in(t, "shop"))
	for _, test := range []struct {
		name string
		run  func(shop)
	}{
		{"status", shop.testStatus}, {"without rights", shop.testWithoutRights}, {"a backup undoes each write", shop.testRestore},
		{"releases that are not plain", shop.testUnusualReleases},
	} {
		t.Run(test.name, func(t *testing.T) {
			own := s
			own.testCluster = c.of(t)
			test.run(own)
		})
	}
	t.Run("real", func(t *testing.T) { testRealUpgrades(t, c) })
}

// The fields of a made-up operator's widgets, in v1 and in v2. Its next release has only v2.
const (
	oldWidget = `colour: {type: string}, size: {type: integer}, replicas: {type: integer}, legacy: {type: string}`
	newWidget = `colour: {type: string}, replicas: {type: integer}`
)

// nextRelease returns the flags that aim at a release with only v2, which has these fields, and that give the rules.
func (w widgets) nextRelease(fields string) []string {
	dir := w.t.TempDir()
	versions := jsontree.Keys("spec", "versions")
	crd := w.crd("v2", "", fields).Set(jsontree.Keys("spec", "conversion"), nil)
	must.Do(os.WriteFile(dir+"/crd.json", crd.Set(versions, jsontree.NewArray(crd.At(versions).Items()[1])).Append(nil), 0o600))
	must.Do(os.WriteFile(dir+"/rules.yaml", fmt.Appendf(nil, `{format: 2, group: %s, kind: Widget, hub: v2, versions: {v1: [
		{merge: spec.size, to: spec.replicas}, {merge: status.size, to: status.replicas}, {drop: [spec.legacy, status.legacy], reason: nothing reads it}]}}`, w.group), 0o600))
	return []string{"--for", dir + "/crd.json", "--rules", dir + "/rules.yaml"}
}

// shop is a namespace in which all that can name v1 does.
type shop struct {
	tenant
	widget api
	target []string
}

func newShop(n tenant) shop {
	w := widgets{testCluster: n.testCluster, group: "shop.example.org", subresources: parse(`{status: {}}`)}
	s := shop{n, api{w.group, "Widget", "widgets", `{colour: red}`}, w.nextRelease(newWidget)}
	w.define("v1", oldWidget, newWidget, "")
	applied := s.widget.object("v1", "sized").With("spec", parse(`{size: 3, legacy: x}`))
	owner := s.applyAs("person", s.widget, applied.Set(jsontree.Keys("metadata", "labels"), parse(`{team: a}`)).
		Set(jsontree.Keys("metadata", "annotations"), parse(`{kubectl.kubernetes.io/last-applied-configuration: %q}`, applied.String())))
	s.addDependent("dependent", owner)
	s.shell(s.helmUpgrade("site", s.widget.object("v1", "site")))
	w.do(http.MethodPost, w.path("v1", ""), w.object("v1", "elsewhere", `spec: {legacy: x}`))
	s.do(http.MethodPost, "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies", parse(`{metadata: {name: limits}, spec: {validations: [{expression: "true"}],
		matchConstraints: {resourceRules: [{apiGroups: [%s], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}}}`, w.group))
	return s
}

func (s shop) command(words ...string) []string { return append(words, s.target...) }

func (s shop) testStatus() {
	t := s.t
	onlyReads := s.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		assertEqual(t, "the method of a request for "+r.URL.Path, r.Method, http.MethodGet)
		return false
	})
	live := start(t, onlyReads, s.command("status", "--cluster", "--format=json")...).report(1)
	assertEqual(t, "the findings", brief(live), []string{
		"error old-owner-reference dependent metadata.ownerReferences[0]",
		"error old-helm-release sh.helm.release.v1.site.v1",
		"error old-admission-rule limits spec.matchConstraints.resourceRules[0]",
		"error stored-version-removed widgets.shop.example.org",
		"error old-owner elsewhere metadata.managedFields",
		"warning retired-field elsewhere spec.legacy",
		"error old-owner site metadata.managedFields",
		"warning old-owner sized spec.legacy",
		"error old-owner sized metadata.managedFields",
		"error dropped-field sized spec.legacy",
		"error dropped-field sized spec.size",
	})
	assertEqual(t, "a snapshot's findings", s.crdshift(1, s.command("status", "--snapshot", s.snapshot())...).Findings, live.Findings)

	text := start(t, s.kubeconfig, s.command("status", "--cluster")...).exits(1)
	assertContains(t, "the text", text, "Widget v1 by person, last at 20", "shop/site: Widget v1", "is blocked. migrate can clear 8 of 9.\nNext: ", " --rewrite --set-storage --backup backup/ --rules ")
	if lines := strings.Count(text, "\n"); lines > 24 {
		t.Errorf("%d lines are more than a screen:\n%s", lines, text)
	}
	assertEqual(t, "one namespace's", brief(s.crdshift(1, s.command("status", "--cluster", "-n", "default")...)), []string{
		"error stored-version-removed widgets.shop.example.org", "error old-owner elsewhere metadata.managedFields", "warning retired-field elsewhere spec.legacy",
	})
	team := s.crdshift(1, s.command("status", "--cluster", "-l", "team=a")...)
	assertEqual(t, "one team's", blockers(team), []string{"dropped-field", "old-owner", "stored-version-removed"})
	assertContains(t, "the next command, which is for more than that team", team.Summary.Command, " migrate ", " --dry-run ")
	assertEqual(t, "a misspelt namespace's", blockers(s.crdshift(1, s.command("status", "--cluster", "-n", "shpo")...)), []string{"not-checked", "stored-version-removed"})
	assertEqual(t, "the objects that check examines", s.crdshift(0, "check", "--cluster", "-n", "shop", "-l", "team!=a").Summary.Objects, 1)
}

func (s shop) testWithoutRights() {
	t := s.t
	s.shell(`kubectl --namespace shop create serviceaccount viewer
		kubectl --namespace shop create role viewer --verb get,list --resource configmaps
		kubectl --namespace shop create rolebinding viewer --role viewer --serviceaccount shop:viewer`)
	config := rest.AnonymousClientConfig(s.config)
	config.BearerToken = s.do(http.MethodPost, s.core("serviceaccounts", "viewer/token"), parse(`{spec: {}}`)).Get("status").Get("token").Text()
	viewer := writeKubeconfig(t, config)
	target := s.target[:2] // rules cannot be checked without the CRD
	r := start(t, viewer, append([]string{"status", "--cluster", "-n", "shop", "--format=json"}, target...)...).report(1)
	assertEqual(t, "the findings", blockers(r), []string{"not-checked", "old-owner-reference"})
	text := start(t, viewer, append([]string{"status", "--cluster", "--all"}, target...)...).exits(1)
	assertContains(t, "the text", text, "not checked: the CRDs", "not checked: secrets, and the Helm releases in them", "Verdict: not known.")

	s.shell(`kubectl create clusterrole crds --verb list --resource customresourcedefinitions && kubectl create clusterrolebinding crds --clusterrole crds --serviceaccount shop:viewer`)
	assertEqual(t, "check's findings", brief(start(t, viewer, "check", "--cluster", "--format=json").report(1)), []string{"error not-checked widgets.shop.example.org"})
}

// state returns all that a migration may change, without what any write changes.
func (s shop) state() map[string]string {
	state := map[string]string{"releases": fmt.Sprint(s.revisions("site")), "CRD": s.get(crdsPath + s.widget.crd()).Get("spec").String()}
	objects := append(s.get("/apis/shop.example.org/v1/widgets").Get("items").Items(), s.get(s.core("configmaps", "dependent")))
	for _, obj := range objects {
		metadata := obj.Get("metadata")
		state[metadata.Get("name").Text()] = obj.With("metadata", metadata.With("managedFields", nil).With("generation", nil).With("resourceVersion", nil)).String()
	}
	return state
}

func (s shop) testRestore() {
	t := s.t
	backup := t.TempDir()
	migrate := s.command("migrate", "--settle=1s", "--backup", backup, "--ignore=old-admission-rule")
	lastWrite := func() (revision int64) {
		for _, folder := range []string{"apiextensions.k8s.io", "shop.example.org", "secrets/shop", "configmaps/shop"} {
			for _, kv := range must.Get(s.etcd.Get(t.Context(), "/registry/"+folder, clientv3.WithPrefix(), clientv3.WithKeysOnly())).Kvs {
				revision = max(revision, kv.ModRevision)
			}
		}
		return revision
	}
	before := s.state()
	untouched := lastWrite()
	assertEqual(t, "a dry run's blockers without --rewrite", blockers(s.crdshift(1, append(migrate, "--dry-run", "--set-storage")...)), []string{"dropped-field", "old-owner", "stored-version-removed"})
	rehearsal := s.crdshift(0, append(migrate, "--dry-run", "--set-storage", "--rewrite")...)
	assertEqual(t, "the last write after dry runs", lastWrite(), untouched)

	s.crdshift(1, append(migrate, "--set-storage")...)
	assertEqual(t, "the CRD, while an object is not ready", s.state()["CRD"], before["CRD"])
	s.crdshift(0, "restore", backup)
	assertEqual(t, "the state after a part is undone", s.state(), before)

	r := s.crdshift(0, append(migrate, "--set-storage", "--rewrite")...)
	assertEqual(t, "what is cleared, against the dry run", len(r.Summary.Upgrade.Cleared) >= len(rehearsal.Summary.Upgrade.Cleared), true)
	assertEqual(t, "the converted spec", s.stored("shop.example.org", "widgets")["sized"].Get("spec"), parse(`{replicas: 3}`))
	assertEqual(t, "storedVersions", s.storedVersions(s.widget.crd()), []string{"v2"})
	for _, address := range []string{s.path(s.widget, "v2", "sized"), s.core("configmaps", "dependent"), crdsPath + s.widget.crd()} {
		if managers := s.get(address).Get("metadata").Get("managedFields").String(); strings.Contains(managers, "crdshift-for") || strings.Contains(managers, `"crdshift"`) && !strings.Contains(address, crdsPath) {
			t.Errorf("crdshift still owns a field of %s: %s", address, managers)
		}
	}
	migrated := lastWrite()
	s.crdshift(0, migrate...)
	s.crdshift(0, "restore", "--dry-run", backup)
	assertEqual(t, "the last write after a second run, and a dry restore", lastWrite(), migrated)

	superseded := s.do(http.MethodGet, s.core("secrets", "sh.helm.release.v1.site.v1"), nil)
	s.do(http.MethodDelete, s.core("secrets", "sh.helm.release.v1.site.v1"), nil)
	assertEqual(t, "a restore once the history is pruned", brief(s.crdshift(1, "restore", "--dry-run", backup+"/secrets")), []string{"error later-edit site"})
	s.do(http.MethodPost, s.core("secrets", ""), superseded.Set(jsontree.Keys("metadata", "resourceVersion"), nil))

	s.crdshift(0, "restore", "--settle=1s", backup)
	assertEqual(t, "storedVersions, restored", s.storedVersions(s.widget.crd()), []string{"v1"})
	assertEqual(t, "the restored state", s.state(), before)
	assertEqual(t, "what a second restore changes", s.crdshift(0, "restore", backup).Summary.Converted, 0)
}

// editRelease changes the text of a revision, as only an earlier cluster would have let Helm do.
func (n tenant) editRelease(address string, replacer *strings.Replacer) {
	data := n.get(address).Get("data").Get("release").Text()
	text := must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(must.Get(base64.StdEncoding.DecodeString(data)))))))
	n.do(merge, address, parse(`{data: {release: %s}}`, base64.StdEncoding.EncodeToString([]byte(replacer.Replace(string(text))))))
}

// The release is kept in ConfigMaps, has built-in kinds that are long gone, and its last upgrade failed.
func (s shop) testUnusualReleases() {
	t := s.t
	const inConfigMaps = "HELM_DRIVER=configmap "
	budget := parse(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1, selector: {matchLabels: {a: b}}}}`)
	policy := parse(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: policy}}`)
	s.shell(inConfigMaps + s.helmUpgrade("old", budget, policy))
	s.fails(inConfigMaps + s.helmUpgrade("old", budget.Set(jsontree.Keys("spec", "minAvailable"), parse("-1")), policy))
	aging := strings.NewReplacer(`policy/v1\n`, `policy/v1beta1\n`, `apiVersion: v1\nkind: ServiceAccount`, `apiVersion: policy/v1beta1\nkind: PodSecurityPolicy`)
	for _, revision := range []string{"v1", "v2"} {
		s.editRelease(s.core("configmaps", "sh.helm.release.v1.old."+revision), aging)
	}
	upgrade := inConfigMaps + s.helmUpgrade("old", budget)
	assertContains(t, "Helm's answer", s.fails(upgrade), "no matches for kind")
	assertEqual(t, "with no target", blockers(s.crdshift(1, "status", "--cluster")), []string{"old-helm-release"})

	last := s.core("configmaps", "sh.helm.release.v1.old.v2")
	s.do(merge, last, parse(`{metadata: {labels: {status: pending-upgrade}}}`))
	assertContains(t, "the hint while Helm is at work", s.crdshift(1, "migrate", "--for=kubernetes@1.25").Findings[0].Hint, "pending-upgrade")
	s.do(merge, last, parse(`{metadata: {labels: {status: failed}}}`))

	backup := t.TempDir()
	s.crdshift(0, "migrate", "--for=cluster", "--backup", backup)
	history := s.shell(inConfigMaps + "helm history old --namespace shop --output json")
	var statuses []string
	for _, revision := range must.Get(jsontree.Parse([]byte(history))).Items() {
		statuses = append(statuses, revision.Get("status").Text())
	}
	assertEqual(t, "the history", statuses, []string{"superseded", "failed", "deployed", "failed"})
	assertEqual(t, "a restore to versions that are gone", brief(s.crdshift(1, "restore", backup)), []string{"error removed-version old"})
	s.shell(upgrade)
	assertEqual(t, "the backups", len(must.Get(filepath.Glob(backup+"/*/*/*"))), 1)

	s.shell(inConfigMaps + s.helmUpgrade("hooked", policy.Set(jsontree.Keys("metadata", "annotations"), parse(`{helm.sh/hook: pre-delete}`))))
	s.editRelease(s.core("configmaps", "sh.helm.release.v1.hooked.v1"), aging)
	s.crdshift(0, "migrate", "--for=kubernetes@1.25")
	s.shell(inConfigMaps + "helm uninstall hooked --namespace shop")
}
