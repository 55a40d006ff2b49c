package kueue

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/kueue/apis/kueue/v1beta1"
	"sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

// testManager takes two kinds from v1beta1 to its removal, with crdshift's handler in the operator's manager.
// LocalQueue has a hub, whose converter drops status.flavors. AdmissionCheck has none, and v1beta2 lacks its retryDelayMinutes.
func testManager(t *testing.T, c *cluster) {
	certificates := &envtest.WebhookInstallOptions{LocalServingHost: "127.0.0.1"}
	must.Do(certificates.PrepWithoutInstalling())
	defer func() { must.Do(certificates.Cleanup()) }()
	server := &stubhook.Server{URL: fmt.Sprintf("https://127.0.0.1:%d/convert", certificates.LocalServingPort), CA: certificates.LocalServingCAData}
	crds := func(storage string) []*apiextensionsv1.CustomResourceDefinition {
		both := installedCRDs(server, storage, "localqueues", "admissionchecks")
		both[1].Spec.Conversion = both[0].Spec.Conversion
		return both
	}
	c.install(crds("v1beta1")...)
	stop := startManager(t, c, certificates)
	defer stop()

	api := must.Get(client.New(c.env.Config, client.Options{Scheme: newScheme()}))
	queue := &v1beta1.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "managed"}}
	check := &v1beta1.AdmissionCheck{ObjectMeta: metav1.ObjectMeta{Name: "managed"}, Spec: v1beta1.AdmissionCheckSpec{ControllerName: "example.org/c"}}
	must.Do(api.Create(t.Context(), queue))
	must.Do(api.Create(t.Context(), check))
	must.Do(api.Status().Patch(t.Context(), queue, client.RawPatch("application/merge-patch+json", []byte(`{"status":{"flavors":[{"name":"spot"}]}}`))))
	c.apply(`{apiVersion: kueue.x-k8s.io/v1beta1, kind: LocalQueue, metadata: {name: managed, namespace: default}, spec: {clusterQueue: research}}`)
	oldClientsSeeAll := func() bool {
		queue = &v1beta1.LocalQueue{ObjectMeta: queue.ObjectMeta}
		check = &v1beta1.AdmissionCheck{ObjectMeta: check.ObjectMeta}
		return api.Get(t.Context(), client.ObjectKeyFromObject(queue), queue) == nil && api.Get(t.Context(), client.ObjectKeyFromObject(check), check) == nil &&
			queue.Status.PendingWorkloads == int32(len("research")) &&
			len(queue.Status.Flavors) == 1 && check.Spec.RetryDelayMinutes != nil && *check.Spec.RetryDelayMinutes == 15 //nolint:staticcheck // the old fields are the point
	}
	eventually(t, "the controller has written through v1beta2, and lost nothing of v1beta1", oldClientsSeeAll)

	c.install(crds("v1beta2")...)
	migrate := []string{"migrate", "--kubeconfig", c.kubeconfig, "--settle", "1s", "--no-backup", "localqueues." + group, "admissionchecks." + group}
	if out, _ := crdshift(t, 1, migrate...); !strings.Contains(out, "status.flavors of v1beta1 had no place in v1beta2") {
		t.Errorf("the stranded value is not reported:\n%s", out)
	}
	crdshift(t, 0, append(migrate, "--allow-loss")...)
	if !oldClientsSeeAll() {
		t.Errorf("after the migration, v1beta1 shows\n%+v\n%+v", queue, check)
	}

	for _, definition := range crds("v1beta2") { // which the API server refuses while anything may be stored in v1beta1
		definition.Spec.Versions = slices.DeleteFunc(definition.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return !v.Storage })
		definition.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
		c.install(definition)
	}
	stop()
	eventually(t, "v1beta1 is gone", func() bool { return api.List(t.Context(), &v1beta1.LocalQueueList{}) != nil })
	// Server-side apply fails if an entry of managedFields still names the old version.
	c.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: managed, namespace: default}, spec: {clusterQueue: research, stopPolicy: Hold}}`)
	stored := &v1beta2.AdmissionCheck{}
	if err := api.Get(t.Context(), client.ObjectKeyFromObject(check), stored); err != nil || len(stored.Annotations) > 0 {
		t.Errorf("an object that had only a default is %+v (error: %v)", stored, err)
	}
}

// startManager runs one as docs/tutorial-go.md sets it up, with a controller of v1beta2. stop may be called again.
func startManager(t *testing.T, c *cluster, certificates *envtest.WebhookInstallOptions) (stop func()) {
	mgr := must.Get(ctrl.NewManager(c.env.Config, ctrl.Options{
		Scheme:        newScheme(),
		Metrics:       metricsserver.Options{BindAddress: "0"},
		Controller:    config.Controller{SkipNameValidation: new(true)},
		WebhookServer: ctrlwebhook.NewServer(ctrlwebhook.Options{Host: "127.0.0.1", Port: certificates.LocalServingPort, CertDir: certificates.LocalServingCertDir}),
	}))
	registry := must.Get(conversion.NewRegistry(must.Get(conversion.KindsFromScheme(mgr.GetScheme(), os.DirFS(crdDir())))...))
	mgr.GetWebhookServer().Register("/convert", &webhook.Handler{Registry: registry})
	must.Do(ctrl.NewWebhookManagedBy(mgr, &v1beta2.LocalQueue{}).Complete())
	must.Do(ctrl.NewControllerManagedBy(mgr).For(&v1beta2.LocalQueue{}).Complete(reconcile.AsReconciler(mgr.GetClient(), queueCounter{mgr.GetClient()})))

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- mgr.Start(ctx)
		close(ended)
	}()
	eventually(t, "the webhook listens", func() bool { return mgr.GetWebhookServer().StartedChecker()(nil) == nil })
	return func() {
		cancel()
		must.Do(<-ended)
	}
}

// queueCounter writes a status that shows which spec it has seen.
type queueCounter struct{ client.Client }

func (r queueCounter) Reconcile(ctx context.Context, queue *v1beta2.LocalQueue) (reconcile.Result, error) {
	queue.Status.PendingWorkloads = int32(len(queue.Spec.ClusterQueue))
	return reconcile.Result{}, r.Status().Update(ctx, queue)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, patience, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatal("waiting until " + what)
	}
}
