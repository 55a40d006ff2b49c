package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// writes returns the name of the gadget that a request really writes, or "".
func writes(r *http.Request) string {
	if r.Method != http.MethodPatch || r.URL.Query().Has("dryRun") || !strings.Contains(r.URL.Path, "/gadgets/") {
		return ""
	}
	return path.Base(strings.TrimSuffix(r.URL.Path, "/status"))
}

// atWrite returns a kubeconfig through which fault happens once, just before a gadget is written.
func (g *gadgets) atWrite(name string, fault func()) string {
	var once sync.Once
	return g.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		if writes(r) == name {
			once.Do(fault)
		}
		return false
	})
}

// keepWriting edits the first gadgets until the returned function is called, which checks that no edit was lost.
func (g *gadgets) keepWriting(count int) (stop func()) {
	ctx, cancel := context.WithCancel(g.t.Context())
	acknowledged, ended := map[string][]string{}, make(chan struct{})
	go func() {
		defer close(ended)
		for i := 0; ctx.Err() == nil && i < 2000; i++ {
			name, label := gadgetName(i%count), "edit-"+strconv.Itoa(i)
			if _, err := g.try(merge, gadgetPath([]string{"v1", "v2"}[i%2], "/"+name), parse(`{metadata: {labels: {%s: x}}, spec: {colour: %[1]s}}`, label)); err == nil {
				acknowledged[name] = append(acknowledged[name], label)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return func() {
		cancel()
		<-ended
		stored := g.stored("example.org", "gadgets")
		for name, labels := range acknowledged {
			for _, label := range labels {
				if stored[name].Get("metadata").Get("labels").Get(label) == nil {
					g.t.Errorf("%s lost %s", name, label)
				}
			}
			// An edit whose answer was cut off may have come last, but its label shows that.
			colour := stored[name].Get("spec").Get("colour").Text()
			if got, want := must.Get(strconv.Atoi(colour[5:])), must.Get(strconv.Atoi(labels[len(labels)-1][5:])); got < want {
				g.t.Errorf("%s has the colour of edit %d, not of %d", name, got, want)
			}
		}
		if len(acknowledged) == 0 {
			g.t.Error("the concurrent writer wrote nothing")
		}
	}
}

func TestMigrateSurvives(t *testing.T) {
	t.Parallel()
	const count = 30
	for name, fault := range map[string]func(*gadgets) (kubeconfig string, left int){
		"a conflict": func(g *gadgets) (string, int) {
			g.t.Cleanup(func() {
				assertEqual(g.t, "the conflicting edit", g.stored("example.org", "gadgets")["g00020"].Get("spec").Get("replicas").String(), "7")
			})
			return g.atWrite("g00020", func() { g.do(merge, gadgetPath("v1", "/g00020"), parse(`{spec: {size: 7}}`)) }), count
		},
		"a deletion": func(g *gadgets) (string, int) {
			return g.atWrite("g00020", func() { g.do(http.MethodDelete, gadgetPath("v1", "/g00020"), nil) }), count - 1
		},
		"a replacement": func(g *gadgets) (string, int) {
			return g.atWrite("g00020", func() {
				g.do(http.MethodDelete, gadgetPath("v1", "/g00020"), nil)
				g.do(http.MethodPost, gadgetPath("v1", ""), gadget("g00020", "red"))
			}), count
		},
		"throttling": func(g *gadgets) (string, int) {
			var requests atomic.Int32
			return g.proxy(func(w http.ResponseWriter, _ *http.Request) bool {
				if requests.Add(1)%40 != 2 {
					return false
				}
				w.Header().Set("Retry-After", "1")
				http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
				return true
			}), count
		},
		"a webhook outage": func(g *gadgets) (string, int) {
			return g.atWrite("g00020", func() {
				g.down.Store(true)
				time.AfterFunc(2*time.Second, func() { g.down.Store(false) })
			}), count
		},
		"a restart that expires the continue token": func(g *gadgets) (string, int) {
			return g.atWrite("g00012", func() {
				starting.Lock()
				defer starting.Unlock()
				must.Do(g.local.StopAPI())
				must.Get(g.etcd.Compact(g.t.Context(), must.Get(g.etcd.Put(g.t.Context(), "k", "v")).Header.Revision, clientv3.WithCompactPhysical()))
				must.Do(g.local.StartAPI(g.t.Context()))
			}), count
		},
		"a harmless change to the CRD": func(g *gadgets) (string, int) {
			return g.atWrite("g00012", func() { g.do(merge, crdsPath+gadgetCRD, parse(`{spec: {names: {shortNames: [gd]}}}`)) }), count
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := withGadgets(inProcess(t), blue(count)...)
			kubeconfig, left := fault(g)
			stop := g.keepWriting(10)
			assertEqual(t, "findings", brief(g.migrate(kubeconfig, "--page-size=5").report(0)), nil)
			stop()
			g.assertStored(t, left)
		})
	}
}

func TestMigrateStopsWhenStorageChangesBack(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), blue(12)...)
	stop := g.keepWriting(3)
	kubeconfig := g.atWrite("g00011", func() { g.define("v1", "v1", "v2") })
	assertEqual(t, "findings", brief(g.migrate(kubeconfig, "--page-size=5").report(1)), []string{"error crd-changed " + gadgetCRD})
	stop()
	assertEqual(t, "storedVersions", g.storedVersions(gadgetCRD), []string{"v1", "v2"})

	// The first run's checkpoint must not count.
	g.define("v2", "v1", "v2")
	assertEqual(t, "objects taken as done", g.migrate(g.kubeconfig).report(0).Summary.Migrations[0].Earlier, 0)
	g.assertStored(t, 12)
}

func TestMigrateWritesNothingWithoutTheWebhook(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		g := withGadgets(c, "blue")
		g.down.Store(true)
		g.define("v2", "v2", "v1") // a change, so that the server's caches start again
		p := g.migrate(g.kubeconfig, "--patience=1s")
		if p.exits(2); !strings.Contains(p.stderr.String(), "conversion webhook") {
			t.Errorf("the error does not name the webhook: %s", &p.stderr)
		}
		g.assertStored(t, 0, "g00000")
		g.down.Store(false)
	})
}

func TestMigrateResumes(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGTERM: 2, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			g := withGadgets(inProcess(t), append([]string{"lossy"}, blue(29)...)...)
			started, ended := make(chan *process, 1), make(chan struct{})
			first := g.migrate(g.atWrite("g00022", func() { (<-started).signal(signal); <-ended }), "--page-size=5")
			started <- first
			first.exits(status)
			close(ended)

			var repeated sync.Map
			second := g.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
				repeated.Store(writes(r), true)
				return false
			})
			r := g.migrate(second, "--page-size=5").report(1)
			assertEqual(t, "findings, with the failure before the checkpoint", brief(r), []string{"error dropped-field g00000 spec.colour"})
			assertEqual(t, "objects in all", r.Summary.Objects, 30)
			for i := range 20 {
				if _, ok := repeated.Load(gadgetName(i)); ok {
					t.Errorf("%s, of a finished page, was written again", gadgetName(i))
				}
			}
			g.assertStored(t, 29, "g00000")
		})
	}
}

func TestShardsTrimOnlyWhenAllAreDone(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), blue(30)...)
	total := 0
	for i, waiting := range [][]int{{1, 2}, {2}, nil} {
		assertEqual(t, "storedVersions before shard "+strconv.Itoa(i), g.storedVersions(gadgetCRD), []string{"v1", "v2"})
		m := g.migrate(g.kubeconfig, fmt.Sprintf("--shard=%d/3", i)).report(0).Summary.Migrations[0]
		assertEqual(t, "shards waited for", m.WaitingFor, waiting)
		if total += m.Rewritten; m.Rewritten == 0 {
			t.Errorf("shard %d had nothing to do", i)
		}
	}
	assertEqual(t, "objects rewritten", total, 30)
	g.assertStored(t, 30)
}

// A checkpoint in format 1, as the first release wrote it. Never change it.
func TestFrozenCheckpointResumes(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), blue(4)...)
	const frozen = `{"format":1,"generation":2,"continue":"eyJ2IjoibWV0YS5rOHMuaW8vdjEiLCJydiI6LTEsInN0YXJ0IjoiZGVmYXVsdC9nMDAwMDJcdTAwMDAifQ","objects":2,"failed":["default/g00001"]}`
	conditions := g.get(crdsPath + gadgetCRD).Get("status").Get("conditions").Items()
	conditions = append(conditions, parse(`{type: crdshift.dev/Migrated-0-of-1, status: "False", reason: Migrating, message: %q}`, frozen))
	g.do(merge, crdsPath+gadgetCRD+"/status", jsontree.NewObject().Set(jsontree.Keys("status", "conditions"), jsontree.NewArray(conditions...)))

	assertEqual(t, "objects taken as done", g.migrate(g.kubeconfig).report(0).Summary.Migrations[0].Earlier, 2)
	for name, version := range map[string]string{"g00000": "v1", "g00001": "v2", "g00002": "v1", "g00003": "v2"} {
		assertEqual(t, name, g.stored("example.org", "gadgets")[name].Get("apiVersion").Text(), "example.org/"+version)
	}
}

func TestASecondSweepReportsWhatTheFirstLost(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "lossy", "blue", "blue", "blue")
	kubeconfig := g.atWrite("g00003", func() { g.do(merge, crdsPath+gadgetCRD, parse(`{spec: {names: {shortNames: [gd]}}}`)) })
	r := g.migrate(kubeconfig, "--allow-loss", "--page-size=2").report(0)
	assertEqual(t, "findings", brief(r), []string{"warning dropped-field g00000 spec.colour"})
	assertEqual(t, "objects, and those rewritten", []int{r.Summary.Objects, r.Summary.Converted}, []int{4, 4})
}

func TestAFirstObjectThatCrashesTheWebhookStrandsNoOther(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), blue(2)...)
	g.put("example.org", "gadgets", gadget("a", "crash"))
	for _, args := range [][]string{{"--dry-run"}, nil} {
		assertEqual(t, "findings", brief(g.migrate(g.kubeconfig, args...).report(1)), []string{"error unconvertible a"})
	}
	g.assertStored(t, 2, "a")
}
