package kueue

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

// patience is how long a test waits for what must happen. Only a failing test, or a very busy machine, uses it up.
const patience = 3 * time.Minute

// cluster is a kube-apiserver of one test's own.
type cluster struct {
	client.Client
	t          *testing.T
	env        *envtest.Environment
	kubeconfig string
}

func startCluster(t *testing.T, crds ...*apiextensionsv1.CustomResourceDefinition) *cluster {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" || testing.Short() {
		t.Skip("set KUBEBUILDER_ASSETS to a folder with kube-apiserver, etcd and etcdctl, and leave out -short, to run this test")
	}
	c := &cluster{t: t, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	c.env = &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
	config := must.Get(c.env.Start())
	t.Cleanup(func() { must.Do(c.env.Stop()) })
	config.WarningHandlerWithContext = rest.NoWarnings{}
	c.Client = must.Get(client.New(config, client.Options{}))
	must.Do(os.WriteFile(c.kubeconfig, c.env.KubeConfig, 0o600))
	c.install(crds...)
	return c
}

// install applies CRDs as they are, which envtest would not: it points their webhooks at a server of its own.
func (c *cluster) install(crds ...*apiextensionsv1.CustomResourceDefinition) {
	for _, definition := range crds {
		c.apply(string(must.Get(yaml.Marshal(definition))))
	}
	must.Do(envtest.WaitForCRDs(c.env.Config, crds, envtest.CRDInstallOptions{MaxTime: patience, PollInterval: 50 * time.Millisecond}))
}

// apply takes one object in YAML or JSON.
func (c *cluster) apply(text string) {
	c.t.Helper()
	obj := &unstructured.Unstructured{}
	must.Do(yaml.Unmarshal([]byte(text), obj))
	if err := c.Apply(c.t.Context(), client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("test"), client.ForceOwnership); err != nil {
		c.t.Fatal(err)
	}
}

// get reads an object of the same type and name.
func (c *cluster) get(like *jsontree.Value) *jsontree.Value {
	c.t.Helper()
	obj := &unstructured.Unstructured{}
	must.Do(obj.UnmarshalJSON(like.Append(nil)))
	if err := c.Get(c.t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
		c.t.Fatal(err)
	}
	return must.Get(jsontree.Parse(must.Get(obj.MarshalJSON())))
}

// installedCRDs returns those of some plurals as Kueue installs them, but with a webhook at a URL, and stored in a version.
func installedCRDs(server *stubhook.Server, storage string, plurals ...string) (crds []*apiextensionsv1.CustomResourceDefinition) {
	for _, plural := range plurals {
		definition := &apiextensionsv1.CustomResourceDefinition{}
		must.Do(yaml.Unmarshal(must.Get(os.ReadFile(crdFile(plural))), definition))
		for i, v := range definition.Spec.Versions {
			definition.Spec.Versions[i].Storage = v.Name == storage
		}
		if slices.Contains(webhookPlurals(), plural) {
			definition.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
				Strategy: apiextensionsv1.WebhookConverter,
				Webhook: &apiextensionsv1.WebhookConversion{
					ConversionReviewVersions: []string{"v1"},
					ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: &server.URL, CABundle: server.CA},
				},
			}
		}
		crds = append(crds, definition)
	}
	return crds
}
