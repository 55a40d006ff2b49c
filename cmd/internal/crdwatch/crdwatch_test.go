package crdwatch_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/cmd/internal/crdwatch"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/localapi"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	name      = "widgets.example.org"
	widgetCRD = `
metadata: {name: widgets.example.org}
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
  scope: Cluster
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}`
	storeV2 = `[{"op": "replace", "path": "/spec/versions/0/storage", "value": false}, {"op": "replace", "path": "/spec/versions/1/storage", "value": true}]`
)

// awaitStorage waits until the watcher's registry stores Widgets in a version or, for "", has no CRD for them.
func awaitStorage(t *testing.T, w *crdwatch.Watcher, want string) {
	t.Helper()
	for {
		if registry := w.Registry(); registry != nil {
			got := ""
			if crd, err := registry.CRD(schema.GroupKind{Group: "example.org", Kind: "Widget"}); err == nil {
				for _, v := range crd.Spec.Versions {
					if v.Storage {
						got = v.Name
					}
				}
			}
			if got == want {
				return
			}
		}
		select {
		case <-w.Changed():
		case <-time.After(time.Minute):
			t.Fatalf("the storage version never became %q", want)
		}
	}
}

func TestWatcherFollowsACRD(t *testing.T) {
	klog.SetLogger(logr.Discard())
	server := must.Get(localapi.Start(t.Context(), t.TempDir()))
	defer server.Close()
	w := must.Get(crdwatch.New(must.Get(conversion.NewRegistry()), []string{name}, server.Config, slog.New(slog.DiscardHandler)))
	if _, known := w.CRDs(); known || w.Registry() != nil {
		t.Error("it knows the cluster before it runs")
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	running.Go(func() { w.Run(ctx) })
	awaitStorage(t, w, "")

	assertConfirms := func(version, wantError string) {
		t.Helper()
		err := w.ConfirmNotStored(ctx, name, version)
		if (err == nil) != (wantError == "") || err != nil && !strings.Contains(err.Error(), wantError) {
			t.Errorf("ConfirmNotStored(%s) = %v, want %q", version, err, wantError)
		}
	}
	var crd apiextensionsv1.CustomResourceDefinition
	must.Do(yaml.Unmarshal([]byte(widgetCRD), &crd))
	must.Get(w.Client().Create(ctx, &crd, metav1.CreateOptions{}))
	awaitStorage(t, w, "v1")
	if crds, known := w.CRDs(); !known || len(crds) != 1 {
		t.Errorf("it has %d CRDs (known: %t), want 1", len(crds), known)
	}
	assertConfirms("v1", "the storage version")
	assertConfirms("v2", "")

	must.Get(w.Client().Patch(ctx, name, types.JSONPatchType, []byte(storeV2), metav1.PatchOptions{}))
	awaitStorage(t, w, "v2")
	assertConfirms("v1", "may have been the storage version")

	must.Do(w.Client().Delete(ctx, name, metav1.DeleteOptions{}))
	// The server's finalizer can be slow to finish. If it has, the CRD is not found.
	_, _ = w.Client().Patch(ctx, name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
	awaitStorage(t, w, "")
	assertConfirms("v1", "cannot be confirmed")
}
