package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/localapi"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const crdsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"

// testCluster is an API server of one test's own.
type testCluster struct {
	t          testing.TB
	config     *rest.Config
	kubeconfig string
	client     *rest.RESTClient
	etcd       *clientv3.Client
	local      *localapi.Server // nil for kube-apiserver
}

// starting guards the API server's process-wide settings.
var starting sync.Mutex //nolint:gochecknoglobals // as global as they are

// serverCertificate saves each in-process server from making RSA keys of its own.
var serverCertificate = sync.OnceValues(newCertificate) //nolint:gochecknoglobals // it is made once

func inProcess(t testing.TB) *testCluster { return inProcessAt(t, t.TempDir()) }

func inProcessAt(t testing.TB, dir string) *testCluster {
	t.Helper()
	starting.Lock()
	defer starting.Unlock()
	certificate, key := serverCertificate()
	must.Do(os.WriteFile(filepath.Join(dir, "apiserver.crt"), certificate, 0o600))
	must.Do(os.WriteFile(filepath.Join(dir, "apiserver.key"), key, 0o600))
	server, err := localapi.Start(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return connect(&testCluster{t: t, config: server.Config, etcd: server.Etcd, local: server})
}

func kubeAPIServer(t testing.TB) *testCluster { return kubeAPIServerWith(t, "", nil) }

// kubeAPIServerWith takes etcd's folder, or "" for a new one, and more flags for the API server.
func kubeAPIServerWith(t testing.TB, dataDir string, flags map[string]string) *testCluster {
	t.Helper()
	server := startControlPlane(t, dataDir, flags)
	t.Cleanup(func() {
		if err := server.stop(); err != nil {
			t.Error(err)
		}
	})
	return connect(&testCluster{t: t, config: server.Config, etcd: server.etcd})
}

// controlPlane is a kube-apiserver and its etcd.
type controlPlane struct {
	*envtest.Environment
	etcd *clientv3.Client
}

func (p *controlPlane) stop() error {
	_ = p.etcd.Close()
	return p.Stop()
}

func startControlPlane(t testing.TB, dataDir string, flags map[string]string) *controlPlane {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" || testing.Short() {
		t.Skip("set KUBEBUILDER_ASSETS to a folder with kube-apiserver, etcd, kubectl and helm, and leave out -short, to run this test")
	}
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
	env.ControlPlane.GetAPIServer().Configure().Set("enable-aggregator-routing", "true") // reach a Service by its endpoints
	for name, value := range flags {
		env.ControlPlane.GetAPIServer().Configure().Set(name, value)
	}
	env.ControlPlane.Etcd = &envtest.Etcd{DataDir: dataDir}
	config, err := env.Start()
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	return &controlPlane{env, must.Get(clientv3.New(clientv3.Config{Endpoints: []string{env.ControlPlane.Etcd.URL.String()}, Logger: zap.NewNop()}))}
}

// onBothServers runs a test on each. The test must make nothing but CRDs and their objects.
func onBothServers(t *testing.T, test func(*testing.T, *testCluster)) {
	onBothServersWith(t, reusedKubeAPIServer, test)
}

func onBothServersWith(t *testing.T, kube func(testing.TB) *testCluster, test func(*testing.T, *testCluster)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *testCluster{"in-process": inProcess, "kube-apiserver": kube} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func connect(c *testCluster) *testCluster {
	config := dynamic.ConfigFor(c.config)
	config.WarningHandlerWithContext, config.UserAgent = rest.NoWarnings{}, "test"
	c.client, c.kubeconfig = must.Get(rest.UnversionedRESTClientFor(config)), writeKubeconfig(c.t, c.config)
	return c
}

func writeKubeconfig(t testing.TB, config *rest.Config) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must.Do(localapi.WriteKubeconfig(path, config))
	return path
}

func parse(format string, args ...any) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))))
}

// The methods of try: HTTP's, and a PATCH by its content type.
const (
	merge = string(types.MergePatchType)
	apply = string(types.ApplyYAMLPatchType)
)

func (c *testCluster) try(method, address string, body *jsontree.Value) (*jsontree.Value, error) {
	u, contentType := must.Get(url.Parse(address)), "application/json"
	if strings.HasPrefix(method, "application/") {
		method, contentType = http.MethodPatch, method
	}
	request := c.client.Verb(method).AbsPath(u.Path).SetHeader("Content-Type", contentType).SetHeader("Accept", "application/json")
	for name := range u.Query() {
		request.Param(name, u.Query().Get(name))
	}
	if body != nil {
		request.Body(body.Append(nil))
	}
	result := request.Do(c.t.Context())
	if err := result.Error(); err != nil {
		return nil, err
	}
	return jsontree.Parse(must.Get(result.Raw()))
}

func (c *testCluster) do(method, address string, body *jsontree.Value) *jsontree.Value {
	c.t.Helper()
	answer, err := c.try(method, address, body)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, address, err)
	}
	return answer
}

func (c *testCluster) get(address string) *jsontree.Value {
	c.t.Helper()
	return c.do(http.MethodGet, address, nil)
}

// install applies a CRD and waits until it is in effect.
func (c *testCluster) install(crd *jsontree.Value) {
	c.t.Helper()
	c.do(apply, crdsPath+crd.Get("metadata").Get("name").Text()+"?fieldManager=test&force=true", crd)
	c.awaitVersions(crd)
}

// awaitVersions waits until each of a CRD's versions is served, or not, as it says.
func (c *testCluster) awaitVersions(crd *jsontree.Value) {
	c.t.Helper()
	name, spec := crd.Get("metadata").Get("name").Text(), crd.Get("spec")
	for _, v := range spec.Get("versions").Items() {
		address := fmt.Sprintf("/apis/%s/%s/%s?limit=1", spec.Get("group").Text(), v.Get("name").Text(), spec.Get("names").Get("plural").Text())
		eventually(c.t, name+" is served as it says", func() error {
			if _, err := c.try(http.MethodGet, address, nil); apierrors.IsNotFound(err) == (v.Get("served").String() == "true") {
				return fmt.Errorf("%s: %w", address, err)
			}
			return nil
		})
	}
}

// stored reads a resource's objects from etcd, by name.
func (c *testCluster) stored(group, plural string) map[string]*jsontree.Value {
	objects := map[string]*jsontree.Value{}
	for _, kv := range must.Get(c.etcd.Get(context.WithoutCancel(c.t.Context()), localapi.EtcdPrefix+"/"+group+"/"+plural+"/", clientv3.WithPrefix())).Kvs {
		objects[filepath.Base(string(kv.Key))] = must.Get(jsontree.Parse(kv.Value))
	}
	return objects
}

func (c *testCluster) storedVersions(crd string) (versions []string) {
	must.Do(json.Unmarshal(c.get(crdsPath+crd).Get("status").Get("storedVersions").Append(nil), &versions))
	return versions
}

// proxy returns a kubeconfig that leads to the server through a hook, which may answer in its place.
func (c *testCluster) proxy(hook func(http.ResponseWriter, *http.Request) (answered bool)) string {
	forward := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(c.config.Host)))
	forward.Transport = must.Get(rest.TransportFor(c.config))
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !hook(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	c.t.Cleanup(server.Close)
	return writeKubeconfig(c.t, &rest.Config{Host: server.URL})
}

// serveTLS returns a handler's URL, and a file with the CA to trust.
func serveTLS(t testing.TB, handler http.Handler) (address, caFile string) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.crt")
	must.Do(os.WriteFile(caFile, must.Get(cert.EncodeCertificates(server.Certificate())), 0o600))
	return server.URL + "/convert", caFile
}

func inParallel(t testing.TB, n, workers int, work func(int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error { return work(i) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("JSON", (*jsontree.Value).String)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
