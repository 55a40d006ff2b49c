package e2e

import (
	"encoding/base64"
	"flag"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var allKillPoints = flag.Bool("all-kill-points", false, "kill migrate and restore before and after each of their writes") //nolint:gochecknoglobals // a flag

// TestUndo shows that after migrate and restore a cluster allows all that it allowed before. It needs
// kube-apiserver, because Kubernetes 1.34 erases managedFields where the in-process server keeps them.
func TestUndo(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	t.Run("Strimzi", func(t *testing.T) { testUndoStrimzi(c.in(t, "strimzi")) })
	t.Run("a status that cannot be kept", func(t *testing.T) { testUndoFlux(c.in(t, "flux")) })

	t.Run("a webhook", func(t *testing.T) { testUndoWithAWebhook(c.of(t)) })

	// These fall after the conversion of the spec, of the status, the switch of the storage version, and in the sweep.
	plans := []killPlan{{}, {migrate: 2}, {migrate: 4, resumes: true}, {migrate: 8}, {migrate: 14}, {restore: 10}, {restore: 16}}
	if *allKillPoints {
		plans = []killPlan{{}}
		for point := killPoint(1); point <= 36; point++ { // each command makes fewer than 18 writes
			plans = append(plans, killPlan{migrate: point}, killPlan{migrate: point, resumes: true}, killPlan{restore: point})
		}
	}
	for _, plan := range plans {
		name := fmt.Sprintf("killed-%d-%t-%d", plan.migrate, plan.resumes, plan.restore)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testUndoAfterKills(c.in(t, name), plan)
		})
	}
}

type killPlan struct {
	migrate, restore killPoint
	resumes          bool // migrate runs again, to its end, before restore
}

// killPoint 1 is just before a command's first write, 2 after the server has served it but before the answer, and so on.
type killPoint int

const never killPoint = 0

// killedAt runs a command until a point. It reports whether the command got that far, and else requires success.
func (c *testCluster) killedAt(point killPoint, args ...string) bool {
	c.t.Helper()
	started := make(chan *process, 1)
	var passed atomic.Int32
	reach := func(r *http.Request) {
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && killPoint(passed.Add(1)) == point {
			c.t.Logf("killing %s at %s %s", args[0], r.Method, r.URL)
			_ = (<-started).Process.Kill()
			panic(http.ErrAbortHandler)
		}
	}
	forward := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(c.config.Host)))
	forward.Transport = must.Get(rest.TransportFor(c.config))
	forward.ModifyResponse = func(r *http.Response) error {
		reach(r.Request)
		return nil
	}
	p := start(c.t, c.proxy(func(w http.ResponseWriter, r *http.Request) bool {
		reach(r)
		forward.ServeHTTP(w, r)
		return true
	}), args...)
	started <- p
	err := p.Wait()
	if p.ProcessState.Exited() && err != nil {
		c.t.Fatalf("%s: %v\n%s\n%s", args[0], err, &p.stdout, &p.stderr)
	}
	return !p.ProcessState.Exited()
}

func testUndoAfterKills(n tenant, plan killPlan) {
	t := n.t
	w := widgets{testCluster: n.testCluster, group: n.namespace + ".example.org", subresources: parse(`{status: {}}`)}
	widget := api{w.group, "Widget", "widgets", `{}`}
	const next = newWidget + `, tier: {type: string, default: basic}`
	w.define("v1", oldWidget, next, "")
	with := func(spec string) *jsontree.Value { return widget.object("v1", "a").With("spec", parse("%s", spec)) }
	applyStatus := func(status string) {
		n.do(apply, n.path(widget, "v1", "a/status?fieldManager=operator"), with("{}").With("spec", nil).With("status", parse("%s", status)))
	}
	lastApplied := parse(`{kubectl.kubernetes.io/last-applied-configuration: %q}`, with(`{size: 3}`).String())
	n.applyAs("person", widget, with(`{size: 3}`).Set(jsontree.Keys("metadata", "annotations"), lastApplied))
	owner := n.applyAs("other", widget, with(`{colour: red, legacy: x}`))
	applyStatus(`{size: 2, legacy: seen}`)
	n.addDependent("dependent", owner)
	if *allKillPoints { // Helm takes longer than all the rest
		n.shell(n.helmUpgrade("site", widget.object("v1", "site").With("spec", parse(`{colour: red}`))))
	}
	before := n.get(n.path(widget, "v1", "a"))

	backup := t.TempDir()
	migrate := append([]string{"migrate", "--rewrite", "--set-storage", "--settle=1s", "--backup", backup}, w.nextRelease(next)...)
	if n.killedAt(plan.migrate, migrate...) && plan.resumes {
		n.killedAt(never, migrate...)
	}
	if restore := []string{"restore", "--settle=1s", backup}; n.killedAt(plan.restore, restore...) {
		n.killedAt(never, restore...)
	}

	after := n.get(n.path(widget, "v1", "a"))
	assertEqual(t, "the object", after.With("metadata", nil), before.With("metadata", nil))
	assertEqual(t, "its annotations", after.Get("metadata").Get("annotations"), lastApplied)
	assertEqual(t, "who owns what", ownedFields(after), ownedFields(before))

	earlier := w.crd("v1", oldWidget, next).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(1)), nil)
	n.do(apply, crdsPath+w.name()+"?fieldManager=test", earlier)
	n.awaitVersions(earlier)
	n.applyAs("person", widget, with(`{size: 4}`))
	applyStatus(`{size: 4}`)
	assertEqual(t, "the spec after each manager's change", n.applyAs("other", widget, with(`{colour: blue}`)).Get("spec"), parse(`{size: 4, colour: blue}`))
	n.addDependent("dependent", owner.Set(jsontree.Keys("metadata", "name"), jsontree.NewString("renamed")))
	if *allKillPoints {
		assertEqual(t, "the release's history", n.revisions("site"), []string{"deployed"})
		n.shell(n.helmUpgrade("site", widget.object("v1", "site").With("spec", parse(`{colour: blue}`))))
	}
}

func testUndoWithAWebhook(c *testCluster) {
	g := withGadgets(c)
	g.define("v1", "v1", "v2")
	g.do(merge, crdsPath+gadgetCRD+"/status", parse(`{status: {storedVersions: [v1]}}`))
	applyAs := func(manager, spec string) *jsontree.Value {
		return g.do(apply, gadgetPath("v1", "/a?fieldManager="+manager), gadget("a", "blue").With("spec", parse("%s", spec)))
	}
	applyAs("person", `{size: 3}`)
	before := applyAs("other", `{colour: lossy}`)
	crd := g.get(crdsPath + gadgetCRD)
	versions := jsontree.Keys("spec", "versions")
	next := filepath.Join(c.t.TempDir(), "crd.json")
	must.Do(os.WriteFile(next, crd.Set(versions, jsontree.NewArray(crd.At(versions).Items()[1].With("storage", jsontree.NewBool(true)))).Append(nil), 0o600))
	backup := c.t.TempDir()
	g.crdshift(0, "migrate", "--for", next, "--set-storage", "--allow-loss", "--settle=1s", "--backup", backup)
	assertEqual(c.t, "the migrated spec", g.get(gadgetPath("v1", "/a")).Get("spec"), parse(`{size: 3}`))

	g.mended.Store(true)
	g.crdshift(0, "restore", "--settle=1s", backup)
	after := g.get(gadgetPath("v1", "/a"))
	assertEqual(c.t, "the restored spec", after.Get("spec"), before.Get("spec"))
	assertEqual(c.t, "who owns what", ownedFields(after), ownedFields(before))
	g.define("v1", "v1")
	applyAs("person", `{size: 4}`)
}

// ownedFields returns an object's managedFields without their times, by manager.
func ownedFields(obj *jsontree.Value) map[string]string {
	owned := map[string]string{}
	for _, entry := range obj.Get("metadata").Get("managedFields").Items() {
		owned[entry.Get("manager").Text()+"/"+entry.Get("subresource").Text()] += entry.With("time", nil).String()
	}
	return owned
}

func testUndoStrimzi(n tenant) {
	connector := api{"kafka.strimzi.io", "KafkaConnector", "kafkaconnectors", `{class: a, pause: true}`}
	o := &operator{tenant: n, pack: "strimzi", used: []api{connector}}
	o.install("v0.49.0")
	o.applyAs("person", connector, connector.object("v1beta2", "paused"))
	backup := n.t.TempDir()
	o.crdshift(0, "migrate", "--for=strimzi@1.0", "--rewrite", "--set-storage", "--settle=1s", "--backup", backup)
	assertEqual(n.t, "the converted spec", o.get(o.path(connector, "v1", "paused")).Get("spec"), parse(`{class: a, state: paused}`))
	o.applyAs("later", connector, connector.object("v1", "unsaved").With("spec", parse(`{class: b}`)))

	o.crdshift(0, "restore", "--settle=1s", backup)
	o.install("v0.48.0")
	for name, manager := range map[string]string{"paused": "person", "unsaved": "later"} {
		changed := connector.object("v1beta2", name).With("spec", parse(`{class: c, pause: false}`))
		assertEqual(n.t, "the spec of "+name, o.applyAs(manager, connector, changed).Get("spec"), changed.Get("spec"))
	}
}

func testUndoFlux(n tenant) {
	release := api{"helm.toolkit.fluxcd.io", "HelmRelease", "helmreleases", `{interval: 1m, chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}}}`}
	o := &operator{tenant: n, pack: "flux", used: []api{release}}
	o.install("v2.0.0")
	o.applyAs("person", release, release.object("v2beta1", "a"))
	o.do(merge, o.path(release, "v2beta1", "a/status?fieldManager=helm-controller"), parse(`{status: {lastAppliedRevision: "1.0", lastAttemptedRevision: "1.0"}}`))
	o.install("v2.3.0")
	backup := n.t.TempDir()
	o.crdshift(0, "migrate", "--for=flux@2.7", "--settle=1s", "--backup", backup)
	migrated := o.get(o.path(release, "v2", "a"))

	assertEqual(n.t, "the findings", brief(o.crdshift(0, "restore", backup)), []string{"warning dropped-field a status.lastAppliedRevision"})
	assertEqual(n.t, "the object", o.get(o.path(release, "v2", "a")), migrated)
	o.applyAs("person", release, release.object("v2", "a").Set(jsontree.Keys("spec", "interval"), parse("2m")))
}

func TestMigrateBacksUpUnaskedWhenValuesCanChange(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "lossy")
	dir := t.TempDir()
	migrate := "cd " + dir + " && crdshift migrate --settle=0 " + gadgetCRD
	g.shell(migrate + " --allow-loss --dry-run")
	assertEqual(t, "the folders after a dry run", len(must.Get(os.ReadDir(dir))), 0)
	output := g.shell(migrate + " --allow-loss 2>&1")
	g.shell(migrate + " --no-verify --no-backup")
	folders := must.Get(os.ReadDir(dir))
	if len(folders) != 1 {
		t.Fatalf("the folders are %v", folders)
	}
	assertContains(t, "the output", output, "restore ./"+folders[0].Name())
	g.mended.Store(true)
	g.crdshift(0, "restore", filepath.Join(dir, folders[0].Name()))
	assertEqual(t, "the restored field", g.get(gadgetPath("v1", "/g00000")).Get("spec").Get("colour").Text(), "lossy")
}

// Each converted field stays with its own manager, also where the rule changes both its name and its type.
func TestOwnershipFollowsARule(t *testing.T) {
	t.Parallel()
	const (
		v2 = `timeoutSeconds: {type: integer}, replicas: {type: integer}`
		v1 = `timeout: {type: string}, size: {type: integer}, ` + v2
	)
	c := inProcess(t)
	for strategy, verb := range map[string]string{"none": "merge", "webhook": "move"} {
		w := widgets{testCluster: c, group: strategy + ".example.org"}
		old := v1
		rules := fmt.Appendf(nil, `{format: 2, group: %s, kind: Widget, hub: v2, versions: {v1: [{%s: spec.size, to: spec.replicas},
			{cel: spec.timeout, toHub: duration(self).getSeconds(), fromHub: "string(self) + 's'"}, {%[2]s: spec.timeout, to: spec.timeoutSeconds}]}}`, w.group, verb)
		if strategy == "webhook" {
			old = `timeout: {type: string}, size: {type: integer}`
			registry := must.Get(must.Get(new(conversion.Registry).WithRules("rules.yaml", rules)).WithCRDs(w.crd("v2", old, v2).Append(nil)))
			address, ca := serveTLS(t, &webhook.Handler{Registry: registry})
			w.conversion = parse(`{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}`,
				address, base64.StdEncoding.EncodeToString(must.Get(os.ReadFile(ca))))
		}
		w.define("v1", old, v2, "")
		w.do(apply, w.path("v1", "/a?fieldManager=one"), w.object("v1", "a", `spec: {timeout: 10m}`))
		w.do(apply, w.path("v1", "/a?fieldManager=two"), w.object("v1", "a", `spec: {size: 3}`))
		target := w.nextRelease(v2)
		must.Do(os.WriteFile(target[3], rules, 0o600))
		w.crdshift(0, append([]string{"migrate", "--rewrite", "--set-storage", "--settle=1s", "--no-backup"}, target...)...)
		got := w.do(apply, w.path("v2", "/a?fieldManager=one"), w.object("v2", "a", `spec: {}`))
		assertEqual(t, strategy+": the spec once one manager has given up its field", got.Get("spec"), parse(`{replicas: 3}`))
		assertContains(t, strategy+": the other's fields", ownedFields(got)["two/"], "f:replicas")
	}
}

// Longhorn's old versions have no schema at all.
func TestMigrateHoldsBackWhatAnOpenSchemaKept(t *testing.T) {
	t.Parallel()
	w := widgets{testCluster: inProcess(t), group: "example.org"}
	v1 := jsontree.Keys("spec", "versions").Child(jsontree.Index(0))
	open := func(storage string) *jsontree.Value {
		return w.crd(storage, "", newWidget).Set(v1.Child(jsontree.Keys("schema", "openAPIV3Schema", "properties", "spec")...), parse(`{x-kubernetes-preserve-unknown-fields: true}`))
	}
	w.install(open("v1"))
	w.do(http.MethodPost, w.path("v1", ""), w.object("v1", "a", `spec: {colour: red, dataPath: /data}`))
	target := w.nextRelease(newWidget)[:2]
	w.install(open("v2"))
	assertContains(t, "the findings", strings.Join(brief(w.crdshift(1, append([]string{"migrate", "--settle=0"}, target...)...)), "\n"), "error dropped-field a spec.dataPath")

	w.install(open("v2").Set(v1.Child(jsontree.Key("served")), jsontree.NewBool(false)))
	start(t, w.kubeconfig, "migrate", "--settle=0", w.name()).exits(2)
	w.crdshift(1, append([]string{"migrate", "--settle=0"}, target...)...)
	w.do(merge, crdsPath+w.name()+"/status", parse(`{status: {storedVersions: [v2]}}`))
	assertEqual(t, "the findings once storedVersions is trimmed by hand", brief(w.crdshift(1, "migrate", "--settle=0", w.name())), []string{"error hidden-field a spec.dataPath"})
	assertEqual(t, "what is stored", w.stored(w.group, "widgets")["a"].Get("spec"), parse(`{colour: red, dataPath: /data}`))
}
