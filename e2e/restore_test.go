package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestRestoreUndoesALoss(t *testing.T) {
	onBothServers(t, func(t *testing.T, c *testCluster) {
		g := withGadgets(c)
		g.define("v1", "v1", "v2")
		for _, name := range []string{"deleted", "edited", "plain"} {
			c.do(http.MethodPost, gadgetPath("v1", ""), gadget(name, "lossy"))
		}
		c.do(merge, gadgetPath("v1", "/plain/status"), parse(`{status: {colour: seen}}`))
		g.define("v2", "v1", "v2")

		dir := filepath.Join(t.TempDir(), "new", "backup")
		kubeconfig := c.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
			if name := writes(r); name != "" && len(must.Get(filepath.Glob(filepath.Join(dir, gadgetCRD, "default", name+"_*.json")))) != 1 {
				t.Errorf("%s is written without a backup", name)
			}
			return false
		})
		for range 2 { // the second run must not replace the backups with what the first has left
			g.migrate(kubeconfig, "--allow-loss", "--backup", dir).exits(0)
		}
		must.Do(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if mode := must.Get(entry.Info()).Mode().Perm(); mode&0o077 != 0 {
				t.Errorf("%s has mode %v", path, mode)
			}
			return err
		}))
		c.do(http.MethodDelete, gadgetPath("v2", "/deleted"), nil)
		c.do(merge, gadgetPath("v2", "/edited"), parse(`{spec: {replicas: 9}}`))
		g.mended.Store(true)

		restore := func(args ...string) []string {
			return brief(start(t, c.kubeconfig, append([]string{"restore", dir, "--format=json"}, args...)...).report(1))
		}
		body := func(name string) string {
			return c.get(gadgetPath("v1", "/"+name)).With("metadata", nil).With("kind", nil).With("apiVersion", nil).String()
		}
		refusals := []string{"error later-edit deleted", "error later-edit edited spec"}
		assertEqual(t, "a dry run's findings", restore("--dry-run"), refusals)
		assertEqual(t, "the object after a dry run", body("plain"), `{"spec":{"size":3},"status":{}}`)
		for range 2 {
			assertEqual(t, "findings", restore(), refusals)
		}
		assertContains(t, "the summary", start(t, c.kubeconfig, "restore", dir).exits(1), "restored 0 objects, 1 needed no change, 2 could not be restored: 2 errors")
		assertEqual(t, "the restored object", body("plain"), `{"spec":{"colour":"lossy","size":3},"status":{"colour":"seen"}}`)
		assertEqual(t, "the edited object", body("edited"), `{"spec":{"size":9}}`)
		assertEqual(t, "findings with --force", restore("--force"), refusals[:1])
		assertEqual(t, "the edited object after --force", body("edited"), `{"spec":{"colour":"lossy","size":3}}`)
		assertEqual(t, "objects", len(g.stored("example.org", "gadgets")), 2)
	})
}

func TestMigrateWritesNothingWithoutItsBackup(t *testing.T) {
	t.Parallel()
	g, dir := withGadgets(inProcess(t), "blue"), t.TempDir()
	must.Do(os.WriteFile(filepath.Join(dir, gadgetCRD), nil, 0o600)) // a file where a folder must go
	g.migrate(g.kubeconfig, "--backup", dir).exits(2)
	g.assertStored(t, 0, "g00000")
}

// testdata/backup-format-1 is as the first release wrote it. Never change it.
func TestFrozenBackupRestores(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t))
	g.put("example.org", "gadgets", gadget("frozen", "null"))
	start(t, g.kubeconfig, "restore", "--force", filepath.Join("testdata", "backup-format-1")).exits(0)
	got := g.get(gadgetPath("v1", "/frozen"))
	assertEqual(t, "spec", got.Get("spec"), parse(`{size: 5, colour: teal}`))
	assertEqual(t, "status", got.Get("status"), parse(`{colour: seen}`))
}

func TestRestoreMindsFieldsThatTheBackupCannotHold(t *testing.T) {
	t.Parallel()
	g, dir := withGadgets(inProcess(t)), t.TempDir()
	for _, name := range []string{"edited", "observed"} {
		g.do(http.MethodPost, gadgetPath("v2", ""), parse(`{apiVersion: example.org/v2, kind: Gadget, metadata: {name: %s}, spec: {replicas: 1, extra: kept, tier: gold}}`, name))
	}
	g.migrate(g.kubeconfig, "--backup", dir).exits(0)
	g.do(merge, gadgetPath("v2", "/observed/status"), parse(`{status: {colour: later}}`))
	g.do(merge, gadgetPath("v2", "/edited"), parse(`{spec: {replicas: 2}}`))

	assertEqual(t, "findings", brief(start(t, g.kubeconfig, "restore", "--force", "--format=json", dir).report(0)), []string{"warning changed-value edited spec.tier"})
	assertEqual(t, "the spec beside a restored status", g.get(gadgetPath("v2", "/observed")).Get("spec"), parse(`{replicas: 1, extra: kept, tier: gold}`))
	assertEqual(t, "a restored spec", g.get(gadgetPath("v2", "/edited")).Get("spec"), parse(`{replicas: 1, extra: kept, tier: basic}`))
}
