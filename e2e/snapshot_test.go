package e2e

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	bolt "go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	etcdsnapshot "go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func (c *testCluster) snapshot() string {
	path := filepath.Join(c.t.TempDir(), "snapshot.db")
	stream, file := must.Get(c.etcd.Snapshot(c.t.Context())), must.Get(os.Create(path))
	defer stream.Close()
	must.Get(io.Copy(file, stream))
	must.Do(file.Close())
	return path
}

// restore starts a new cluster of the same sort from a snapshot, with the etcd's own tool.
func (c *testCluster) restore(path string, flags map[string]string) *testCluster {
	dir := c.t.TempDir()
	if c.local == nil {
		if out, err := exec.CommandContext(c.t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "etcdctl"), "snapshot", "restore", path, "--data-dir", dir+"/etcd").CombinedOutput(); err != nil {
			c.t.Fatalf("%v\n%s", err, out)
		}
		return kubeAPIServerWith(c.t, dir+"/etcd", flags)
	}
	must.Do(etcdsnapshot.NewV3(zap.NewNop()).Restore(etcdsnapshot.RestoreConfig{
		SnapshotPath: path, OutputDataDir: dir + "/etcd", RevisionBump: 1_000_000_000, MarkCompacted: true,
		Name: "default", PeerURLs: []string{"http://localhost:2380"}, InitialCluster: "default=http://localhost:2380", InitialClusterToken: "etcd-cluster",
	}))
	return inProcessAt(c.t, dir)
}

// records returns each revision's key and value.
func records(path string) map[string][2]string {
	db := must.Get(bolt.Open(path, 0, &bolt.Options{ReadOnly: true}))
	defer db.Close()
	all := map[string][2]string{}
	must.Do(db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("key")).ForEach(func(revision, data []byte) error {
			record := &mvccpb.KeyValue{}
			err := proto.Unmarshal(data, record)
			all[string(revision)] = [2]string{string(record.Key), string(record.Value)}
			return err
		})
	}))
	return all
}

func TestSnapshot(t *testing.T) {
	onBothServersWith(t, kubeAPIServer, func(t *testing.T, c *testCluster) { testSnapshot(t, c, nil) })
}

func TestSnapshotInCBORUnderAnotherPrefix(t *testing.T) {
	t.Parallel()
	flags := map[string]string{"feature-gates": "CBORServingAndStorage=true", "etcd-prefix": "/some/cluster"}
	testSnapshot(t, kubeAPIServerWith(t, "", flags), flags)
}

func testSnapshot(t *testing.T, c *testCluster, flags map[string]string) {
	var down atomic.Bool
	handler := &webhook.Handler{Registry: builtIn()}
	address, ca := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	c.install(withoutPodTypes(sparkDefinition(t, "--storage", "v1beta1", "--webhook-url", address, "--ca-file", ca)))
	c.do(apply, apps("v1beta1", "/old?fieldManager=owner"), app("v1beta1", "old", oldSpec+`, image: "<é>"`))
	c.do(merge, apps("v1beta1", "/old/status?fieldManager=operator"), parse(`{status: {applicationState: {state: RUNNING}, driverInfo: {}}}`))
	c.do(apply, apps("v1beta2", "/new?fieldManager=owner"), app("v1beta2", "new", newSpec))
	c.do(merge, apps("v1beta1", "/new?fieldManager=patcher"), parse(`{spec: {mainClass: M}}`))
	c.do(http.MethodPost, apps("v1beta1", ""), app("v1beta1", "deleted", oldSpec))
	c.do(http.MethodDelete, apps("v1beta1", "/deleted"), nil)
	current := withoutPodTypes(sparkDefinition(t, "--storage", "v1beta2", "--webhook-url", address, "--ca-file", ca))
	c.install(current)

	in := c.snapshot()
	original, out := must.Get(os.ReadFile(in)), in+".out"
	audit := start(t, "", "check", "--snapshot", in, "--format=json").report(0)
	assertEqual(t, "the census", audit.Summary.Storage, []finding.Storage{{CRD: sparkCRD, StorageVersion: "v1beta2", StoredVersions: []string{"v1beta1", "v1beta2"}, Objects: map[string]int{"v1beta1": 2}}})
	assertEqual(t, "a dry run", start(t, "", "migrate", "--snapshot", in, "--out", out, "--dry-run", "--format=json").report(0).Summary.Converted, 2)
	assertEqual(t, "the findings", brief(start(t, "", "migrate", "--snapshot", in, "--out", out, "--format=json").report(0)), nil)
	assertEqual(t, "whether the input is the same", bytes.Equal(must.Get(os.ReadFile(in)), original), true)
	assertEqual(t, "the output's mode", must.Get(os.Stat(out)).Mode(), 0o600)
	before, after := records(in), records(out)
	assertEqual(t, "the number of records", len(after), len(before))
	for revision, r := range after {
		if !strings.Contains(r[0], "sparkapplications") {
			assertEqual(t, "another record", r, before[revision])
		} else if flags != nil && strings.Contains(r[0], "/default/") && r[1] != "" && !strings.HasPrefix(r[1], "\xd9\xd9\xf7") || strings.Contains(r[1], sparkGroup+"/v1beta1") {
			t.Errorf("a revision of %s has the wrong encoding or version: %.200q", r[0], r[1])
		}
	}

	// What is stored must be the same to the byte, or the server would write each object once more.
	start(t, c.kubeconfig, "migrate", sparkCRD, "--settle=0").exits(0)
	down.Store(true)
	restored := c.restore(out, flags)
	values := func(c *testCluster) map[string]string {
		all := map[string]string{}
		for _, kv := range must.Get(c.etcd.Get(t.Context(), "/", clientv3.WithPrefix())).Kvs {
			if strings.Contains(string(kv.Key), "/sparkapplications/") {
				all[filepath.Base(string(kv.Key))] = string(kv.Value)
			}
		}
		return all
	}
	assertEqual(t, "the stored objects, against a live migration's", values(restored), values(c))
	assertEqual(t, "their names", slices.Sorted(maps.Keys(values(restored))), []string{"new", "old"})
	eventually(t, "the objects are listed", func() error {
		_, err := restored.try(http.MethodGet, apps("v1beta2", ""), nil)
		return err
	})
	assertEqual(t, "the new object's spec", restored.get(apps("v1beta2", "")).Get("items").Items()[0].Get("spec"), app("v1beta2", "new", newSpec+", mainClass: M").Get("spec"))
	assertEqual(t, "storedVersions", restored.storedVersions(sparkCRD), []string{"v1beta2"})

	versions := jsontree.Keys("spec", "versions")
	restored.install(current.Set(versions, jsontree.NewArray(current.At(versions).Items()[1])).Set(jsontree.Keys("spec", "conversion"), parse(`{strategy: None}`)))
	eventually(t, "v1beta1 is gone", func() error {
		if _, err := restored.try(http.MethodGet, apps("v1beta1", "/absent"), nil); !strings.Contains(err.Error(), "could not find the requested resource") {
			return err
		}
		return nil
	})
	applied := app("v1beta2", "old", required+`driver: {cores: 4}, executor: {cores: 2}`)
	assertEqual(t, "the spec after its owner's next apply", restored.do(apply, apps("v1beta2", "/old?fieldManager=owner"), applied).Get("spec").Get("driver"), applied.Get("spec").Get("driver"))
}

// TestSnapshotOfAnotherAPI has a default, hidden and encrypted values, and a converter that must be given.
func TestSnapshotOfAnotherAPI(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue")
	g.put("example.org", "gadgets", parse(`{apiVersion: example.org/v1, kind: Gadget, metadata: {name: hidden}, spec: {size: lots, gone: 1}}`))
	g.put("example.org", "gadgets", parse(`{apiVersion: example.org/v2, kind: Gadget, metadata: {name: hidden-in-v2}, spec: {gone: 2}}`))
	const secret = "/registry/example.org/gadgets/default/secret"
	must.Get(g.etcd.Put(t.Context(), secret, "k8s:enc:aescbc:v1:key:\x00\x01"))
	encrypted := g.snapshot()
	must.Get(g.etcd.Delete(t.Context(), secret))
	in, dir := g.snapshot(), t.TempDir()
	rules := filepath.Join(dir, "rules.yaml")
	must.Do(os.WriteFile(rules, []byte("{format: 1, group: example.org, kind: Gadget, hub: v2, versions: {v1: [{move: spec.size, to: spec.replicas}]}}"), 0o600))
	run := func(status int, args ...string) finding.Report {
		return start(t, "", append(args, "--format=json")...).report(status)
	}
	storage := func(path string) finding.Storage {
		return run(1, "check", "--snapshot", path).Summary.Storage[0]
	}

	assertEqual(t, "the audit", brief(run(1, "check", "--snapshot", encrypted)), []string{
		"error hidden-field hidden spec.gone", "error invalid-value hidden spec.size", "error hidden-field hidden-in-v2 spec.gone", "error unreadable secret",
	})
	assertEqual(t, "with no converter", brief(run(1, "migrate", "--snapshot", in, "--out", dir+"/same")), []string{"error unconvertible " + gadgetCRD})
	assertEqual(t, "its records", records(dir+"/same"), records(in))

	hidden := []string{"warning hidden-field hidden spec.gone", "warning hidden-field hidden-in-v2 spec.gone"}
	uncovered := []string{"warning uncovered-difference  spec.extra", "warning uncovered-difference  spec.tier"} // of the rules
	assertEqual(t, "with an encrypted value", brief(run(1, "migrate", "--snapshot", encrypted, "--rules", rules, "--out", dir+"/part")), slices.Concat(hidden, []string{"error unreadable secret"}, uncovered))
	assertEqual(t, "what it stores", storage(dir+"/part"), finding.Storage{CRD: gadgetCRD, StorageVersion: "v2", StoredVersions: []string{"v1", "v2"}, Objects: map[string]int{"v2": 3}, Unreadable: 1})

	assertEqual(t, "with that deleted", brief(run(0, "migrate", "--snapshot", in, "--rules", rules, "--out", dir+"/whole")), slices.Concat(hidden, []string{"warning unconvertible " + gadgetCRD}, uncovered))
	stored := g.restore(dir+"/whole", nil).stored("example.org", "gadgets")
	assertEqual(t, "a spec", stored[gadgetName(0)].Get("spec"), parse(`{replicas: 3, colour: blue, tier: basic}`))
	for name, want := range map[string]string{"hidden": `{"path":["spec","gone"],"value":1},{"path":["spec","size"],"value":"lots"}`, "hidden-in-v2": `{"path":["spec","gone"],"value":2}`} {
		if got := stored[name].Get("metadata").Get("annotations").Get("crdshift.dev/spec").Text(); !strings.Contains(got, want) {
			t.Errorf("the remainder of %s is %s", name, got)
		}
	}

	run(0, "migrate", "--snapshot", dir+"/whole", "--rules", rules, "--to", "v1", "--out", dir+"/back")
	assertEqual(t, "after going back", storage(dir+"/back"), finding.Storage{CRD: gadgetCRD, StorageVersion: "v1", StoredVersions: []string{"v1"}, Objects: map[string]int{"v1": 3}})

	crd := filepath.Join(dir, "crd.json")
	must.Do(os.WriteFile(crd, bytes.ReplaceAll(g.get(crdsPath+gadgetCRD).Append(nil), []byte(`"replicas":{`), []byte(`"replicas":{"maximum":2,`)), 0o600))
	for _, flag := range []string{"--snapshot", "--objects"} {
		assertEqual(t, "diff "+flag, brief(run(1, "diff", flag, in, "--rules", rules, crd)), []string{
			"error validation-tightened " + gadgetCRD + " spec.replicas", "error refused-object g00000 spec.replicas",
		})
	}
}
