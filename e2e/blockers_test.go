package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// With the strategy None, and a target that is the next release's CRD.
func TestWhatBlocksAnUpgradeInPlace(t *testing.T) {
	t.Parallel()
	server := inProcess(t)
	groups := 0
	run := func(name string, test func(*testing.T, widgets)) {
		groups++
		group := fmt.Sprintf("g%d.example.org", groups)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, widgets{testCluster: server.of(t), group: group})
		})
	}
	migrate := func(w widgets, status int, target []string, flags ...string) []string {
		return brief(w.crdshift(status, slices.Concat([]string{"migrate", "--settle=0"}, target, flags)...))
	}
	create := func(w widgets, name, metadata, fields string) {
		w.do(http.MethodPost, w.path("v1", ""), w.object("v1", name, fields).With("metadata", parse(`{name: %s, %s}`, name, metadata)))
	}

	run("an object that a tool would put back", func(t *testing.T, w widgets) {
		w.define("v1", oldWidget, newWidget, "")
		create(w, "argo", `annotations: {argocd.argoproj.io/tracking-id: x}`, `spec: {size: 1}`)
		create(w, "flux", `labels: {kustomize.toolkit.fluxcd.io/name: x}`, `spec: {size: 1}`)
		create(w, "helm", `annotations: {meta.helm.sh/release-name: x}`, `spec: {size: 1}`)
		create(w, "plain", ``, `spec: {size: 1}, status: {size: 2}`)
		create(w, "retired", `labels: {kustomize.toolkit.fluxcd.io/name: x}`, `spec: {legacy: x}`)
		w.define("v2", oldWidget, newWidget, "")
		p := start(t, w.kubeconfig, append([]string{"migrate", "--settle=0", "--rewrite"}, w.nextRelease(newWidget)...)...)
		text := p.exits(1)
		assertContains(t, "the counts, with the object whose fields were converted", text, "2 rewritten as v2, 0 unchanged, 0 deleted meanwhile, 3 failed")
		assertContains(t, "the log", p.stderr.String(), `step="converting fields"`)
		assertContains(t, "the report", text, "Argo CD would restore", "Flux would restore", "Helm would restore")
		stored := map[string]string{}
		for name, obj := range w.stored(w.group, "widgets") {
			stored[name] = filepath.Base(obj.Get("apiVersion").Text()) + obj.With("metadata", nil).With("apiVersion", nil).With("kind", nil).String()
		}
		const untouched = `v1{"spec":{"size":1}}`
		assertEqual(t, "what is stored", stored, map[string]string{
			"argo": untouched, "flux": untouched, "helm": untouched, "plain": `v2{"spec":{"replicas":1},"status":{"replicas":2}}`, "retired": `v2{"spec":{}}`,
		})
		assertEqual(t, "storedVersions", w.storedVersions(w.name()), []string{"v1", "v2"})
	})

	run("a dependent that a write would harm", func(t *testing.T, w widgets) {
		w.define("v1", oldWidget, newWidget, "")
		create(w, "a", fmt.Sprintf(`ownerReferences: [{apiVersion: %s/v1, kind: Widget, name: b, uid: u}]`, w.group), `spec: {size: 1}`)
		w.define("v2", oldWidget, newWidget, "")
		noRules := w.nextRelease(newWidget)[:2]
		migrate(w, 1, noRules, "--rewrite", "--no-verify")
		assertEqual(t, "the spec", w.get(w.path("v1", "/a")).Get("spec"), parse(`{size: 1}`))
		if got := migrate(w, 0, noRules, "--allow-loss"); !slices.Contains(got, "warning dropped-field a spec.size") {
			t.Errorf("the loss is not among %q", got)
		}
		assertContains(t, "its owners", w.get(w.path("v2", "/a")).Get("metadata").Get("ownerReferences").String(), w.group+"/v2")
	})

	run("a storage version that cannot hold the new field", func(t *testing.T, w widgets) {
		w.define("v1", `size: {type: integer}, legacy: {type: string}`, newWidget, "")
		create(w, "a", ``, `spec: {size: 1}`)
		got := migrate(w, 1, w.nextRelease(newWidget), "--rewrite", "--set-storage")
		assertEqual(t, "the findings", got[:4], []string{
			"error stored-version-removed " + w.name(), "warning dropped-field " + w.name(), "error old-owner a metadata.managedFields", "error dropped-field a spec.size",
		})
		assertEqual(t, "storedVersions", w.storedVersions(w.name()), []string{"v1"})
	})

	run("a restore to a storage version that lacks a field in use", func(t *testing.T, w widgets) {
		const fields = newWidget + `, tier: {type: string, default: basic}`
		w.define("v1", `colour: {type: string}`, fields, "")
		create(w, "a", ``, `spec: {colour: red}`)
		backup := t.TempDir()
		migrate(w, 0, w.nextRelease(fields)[:2], "--set-storage", "--settle=1s", "--backup", backup)
		w.crdshift(0, "restore", "--dry-run", backup) // a default is no loss
		w.do(http.MethodPost, w.path("v2", ""), w.object("v2", "b", `spec: {replicas: 3}`))
		assertEqual(t, "the findings", brief(w.crdshift(1, "restore", backup)), []string{"error dropped-field " + w.name()})
		assertEqual(t, "storedVersions", w.storedVersions(w.name()), []string{"v2"})
		assertContains(t, "the findings with --force", strings.Join(brief(w.crdshift(1, "restore", "--force", "--settle=1s", backup)), "\n"), "error dropped-field b spec.replicas")
		assertEqual(t, "storedVersions after --force", w.storedVersions(w.name()), []string{"v2", "v1"})
		assertEqual(t, "the field that only v2 has", w.stored(w.group, "widgets")["b"].Get("spec").Get("replicas").String(), "3")
		w.do(http.MethodDelete, w.path("v2", "/b"), nil)
		w.crdshift(0, "restore", "--settle=0", backup)
		assertEqual(t, "storedVersions without that object", w.storedVersions(w.name()), []string{"v1"})
	})

	run("a target that is stricter in the same version", func(t *testing.T, w widgets) {
		w.define("v2", newWidget, newWidget, "")
		w.do(http.MethodPost, w.path("v2", ""), w.object("v2", "a", `spec: {colour: red, replicas: 9}`))
		r := w.crdshift(1, append([]string{"status", "--cluster"}, w.nextRelease(`replicas: {type: integer, maximum: 5}`)[:2]...)...)
		assertEqual(t, "the findings", brief(r), []string{"error dropped-field a spec.colour", "error invalid-value a spec.replicas"})

		chart := t.TempDir()
		must.Do(os.CopyFS(chart+"/crds", os.DirFS(filepath.Dir(w.nextRelease(newWidget)[1]))))
		must.Do(os.WriteFile(chart+"/Chart.yaml", []byte("{name: a, dependencies: [{name: absent}]}"), 0o600))
		assertContains(t, "the verdict on a chart that lacks a subchart", start(t, w.kubeconfig, "status", "--cluster", "--for", chart).exits(1), "Verdict: not known.")
	})

	run("a target that keeps both versions, and drops the webhook", func(t *testing.T, w widgets) {
		g := withGadgets(w.testCluster, "blue")
		next := filepath.Join(t.TempDir(), "crd.json")
		must.Do(os.WriteFile(next, g.get(crdsPath+gadgetCRD).Set(jsontree.Keys("spec", "conversion"), nil).Append(nil), 0o600))
		assertEqual(t, "the findings", brief(g.crdshift(1, "status", "--cluster", "--for", next)), []string{"error stored-version-removed " + gadgetCRD})
		g.crdshift(0, "migrate", "--for", next, "--settle=0")
		g.assertStored(t, 1)
	})

	run("a client that still writes the old version", func(t *testing.T, w widgets) {
		w.define("v2", newWidget, newWidget, "")
		write := func(colour string) {
			w.do(apply, w.path("v1", "/a?fieldManager=laggard"), w.object("v1", "a", "spec: {colour: "+colour+"}"))
		}
		write("red")
		wrote := false
		kubeconfig := w.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
			if wrote && r.URL.Path == "/apis" { // the last scan begins
				write("blue")
			}
			if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/a") {
				wrote = true
			}
			return false
		})
		r := start(t, kubeconfig, append([]string{"migrate", "--settle=0", "--format=json"}, w.nextRelease(newWidget)[:2]...)...).report(1)
		assertEqual(t, "the findings", brief(r), []string{"error old-owner a metadata.managedFields"})
		assertContains(t, "the finding", r.Findings[0].Message+r.Findings[0].Hint, `"laggard"`, "still writes the old version")
	})
}

func TestWhatBlocksAnUpgradeWithAWebhook(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue", "lossy")
	g.define("v1", "v1", "v2")
	next := filepath.Join(t.TempDir(), "crd.json")
	versions := jsontree.Keys("spec", "versions")
	crd := g.get(crdsPath + gadgetCRD)
	v2 := crd.At(versions).Items()[1].With("storage", jsontree.NewBool(true))
	must.Do(os.WriteFile(next, crd.Set(versions, jsontree.NewArray(v2)).Set(jsontree.Keys("spec", "conversion"), nil).Append(nil), 0o600))
	migrate := []string{"migrate", "--for", next, "--set-storage", "--settle=1s", "--patience=200ms"}

	lossy := "warning dropped-field " + gadgetName(1) + " spec.colour"
	if got := brief(g.crdshift(1, "status", "--cluster", "--for", next)); !slices.Contains(got, lossy) || len(got) != 4 {
		t.Errorf("the findings are %q, and should be storedVersions, two managers and %q", got, lossy)
	}
	g.crdshift(1, migrate...)
	assertEqual(t, "the CRD, while the webhook may lose a field", g.get(crdsPath+gadgetCRD).Get("spec"), crd.Get("spec"))

	g.mended.Store(true)
	g.do(merge, gadgetPath("v1", "/"+gadgetName(1)), parse(`{metadata: {labels: {a: b}}}`)) // so that the server's cache converts it again
	g.down.Store(true)
	for _, command := range [][]string{{"status", "--cluster", "--for", next, "--patience=200ms"}, migrate} {
		assertContains(t, command[0]+" with the webhook down", strings.Join(brief(g.crdshift(1, command...)), "\n"), "error unconvertible "+gadgetCRD)
	}
	assertEqual(t, "the CRD, while the webhook is down", g.get(crdsPath+gadgetCRD).Get("spec"), crd.Get("spec"))
	g.down.Store(false)

	g.crdshift(0, migrate...)
	g.assertStored(t, 2)
	assertEqual(t, "the spec", g.get(gadgetPath("v2", "/"+gadgetName(1))).Get("spec"), parse(`{colour: lossy, replicas: 3, tier: basic}`))
	assertEqual(t, "the versions that are served", len(g.get(gadgetPath("v1", "")).Get("items").Items()), 2)
}
