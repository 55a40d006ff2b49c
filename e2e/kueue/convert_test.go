package kueue

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const v1beta2Version = group + "/v1beta2"

// assertConverts runs convert -w on a copy of the manifests, and compares every byte with testdata/v1beta2.
func assertConverts(t *testing.T, flags ...string) {
	t.Helper()
	dir := t.TempDir()
	must.Do(os.CopyFS(dir, os.DirFS("testdata/v1beta1")))
	crdshift(t, 0, slices.Concat([]string{"convert", "-w", "--no-config", "--to", v1beta2Version, dir}, flags)...)
	for _, entry := range must.Get(os.ReadDir(dir)) {
		got := must.Get(os.ReadFile(filepath.Join(dir, entry.Name())))
		if diff := cmp.Diff(string(must.Get(os.ReadFile("testdata/v1beta2/"+entry.Name()))), string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", entry.Name(), diff)
		}
	}
}

// webhookCRDFlags names the CRDs of the kinds that the webhook converts.
func webhookCRDFlags() (flags []string) {
	for _, plural := range webhookPlurals() {
		flags = append(flags, "--crd", crdFile(plural))
	}
	return flags
}

func TestConvertKeepsCommentsAndAddsNoNoise(t *testing.T) {
	t.Parallel()
	assertConverts(t, slices.Concat(serveKueue(t).Flags(), webhookCRDFlags())...)
}

func TestAKindThatTheWebhookDoesNotConvert(t *testing.T) {
	t.Parallel()
	command := []string{"convert", "--no-config", "--crd", crdFile("resourceflavors"), "testdata/v1beta1/queues.yaml"}
	_, report := crdshift(t, 1, append(command, serveKueue(t).Flags()...)...)
	if !strings.Contains(report, "is not convertible") || !strings.Contains(report, "leave that CRD out of --crd") {
		t.Error(report)
	}
}

// The subtests share a server, and each leaves it as the next needs it.
func TestOnKubeAPIServer(t *testing.T) {
	t.Parallel()
	server := serveKueue(t)
	plurals := append(webhookPlurals(), "resourceflavors")
	c := startCluster(t, installedCRDs(server, "v1beta1", plurals...)...)
	t.Run("through a forwarded port", func(t *testing.T) { testPortForward(t, c) })
	c.install(installedCRDs(server, "v1beta1", "cohorts")...)

	for _, obj := range corpus.Read(t, must.Get(filepath.Glob("testdata/v1beta1/*"))...) {
		c.apply(obj.String())
	}
	t.Run("the manifests equal what the server returns", func(t *testing.T) {
		assertConverts(t, "--cluster", "--kubeconfig", c.kubeconfig)
		for _, converted := range corpus.Read(t, must.Get(filepath.Glob("testdata/v1beta2/*"))...) {
			node := shapeOf(converted)
			if fields := differentData(node.WithDefaults(converted), node.WithDefaults(c.get(converted))); len(fields) > 0 {
				t.Errorf("%s differs in %v from %s", kube.Identify(converted), fields, c.get(converted))
			}
		}
	})
	t.Run("a snapshot gets what the server would store", func(t *testing.T) { testSnapshot(t, c, server) })
	t.Run("our handler in a manager", func(t *testing.T) { testManager(t, c) })
}

func shapeOf(obj *jsontree.Value) *shape.Node {
	plural := strings.ToLower(kube.Type(obj).Kind) + "s"
	return must.Get(must.Get(crd.Parse(must.Get(os.ReadFile(crdFile(plural))))).Version(kube.Version(obj)).Shape())
}

// differentData lets two objects differ only in metadata that the server sets, in how a quantity is spelt, and in zero values.
func differentData(a, b *jsontree.Value) []jsontree.Path {
	fields := slices.DeleteFunc(jsontree.Differences(kube.Body(a), kube.Body(b)), func(path jsontree.Path) bool {
		x := a.At(path)
		y := b.At(path)
		if x == nil || y == nil {
			return isZero(x) && isZero(y)
		}
		return x.Kind() != jsontree.Array && (len(loss.OfData(x, y)) == 0 || len(loss.OfData(y, x)) == 0)
	})
	for _, l := range append(loss.OfKeys(a, b), loss.OfKeys(b, a)...) {
		fields = append(fields, l.Path)
	}
	return fields
}

func isZero(v *jsontree.Value) bool {
	if v.Kind() == jsontree.Object {
		return !slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return !isZero(m.Value) })
	}
	return slices.Contains([]string{"null", "false", "0", `""`, `"0"`, "[]"}, v.String())
}

// etcdctl runs the one in KUBEBUILDER_ASSETS on the cluster's etcd.
func (c *cluster) etcdctl(args ...string) []byte {
	args = append([]string{"--endpoints", c.env.ControlPlane.Etcd.URL.String()}, args...)
	return must.Get(exec.CommandContext(c.t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "etcdctl"), args...).Output())
}
