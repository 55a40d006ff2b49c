// Package crdwatch keeps a registry in step with a cluster's CRDs. It never
// reads their objects, which may need the very webhook that is waiting for it.
package crdwatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/report"
)

// Watcher follows some CRDs.
type Watcher struct {
	base    *conversion.Registry
	names   []string
	client  crdclient.ApiextensionsV1Interface
	log     *slog.Logger
	changed chan struct{}

	current atomic.Pointer[conversion.Registry]
	synced  atomic.Bool

	mu   sync.Mutex
	crds map[string]installed
	// misfits has, by a CRD's name, what is wrong with its rules. It is nil once they have all fitted.
	misfits map[string]error
}

type installed struct {
	*crd.CRD
	storageSeen time.Time // when this process first saw its storage version
}

// New returns a watcher that has yet to be run.
func New(base *conversion.Registry, names []string, config *rest.Config, log *slog.Logger) (*Watcher, error) {
	client, err := crdclient.NewForConfig(config)
	return &Watcher{
		base: base, names: names, client: client, log: log,
		changed: make(chan struct{}, 1), crds: map[string]installed{}, misfits: map[string]error{},
	}, err
}

// Client returns a client for the cluster's CRDs.
func (w *Watcher) Client() crdclient.CustomResourceDefinitionInterface {
	return w.client.CustomResourceDefinitions()
}

// Run watches until ctx ends. Through an outage the last schemas stay in use.
func (w *Watcher) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var synced []cache.InformerSynced
	for _, name := range w.names {
		// One watch for each name, so that RBAC can allow just these.
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(w.client.RESTClient(), "customresourcedefinitions", "", fields.OneTermEqualSelector("metadata.name", name)),
			ObjectType:    &apiextensionsv1.CustomResourceDefinition{},
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc:    func(obj any) { w.set(ctx, name, obj.(*apiextensionsv1.CustomResourceDefinition)) },
				UpdateFunc: func(_, obj any) { w.set(ctx, name, obj.(*apiextensionsv1.CustomResourceDefinition)) },
				DeleteFunc: func(any) { w.set(ctx, name, nil) },
			},
		})
		synced = append(synced, informer.HasSynced)
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	if cache.WaitForCacheSync(ctx.Done(), synced...) {
		w.current.CompareAndSwap(nil, w.base) // no CRD is installed yet
		w.synced.Store(true)
		w.notify()
	}
}

// set records a CRD's new state. typed is nil if the CRD was deleted.
func (w *Watcher) set(ctx context.Context, name string, typed *apiextensionsv1.CustomResourceDefinition) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.notify()
	if err := w.update(ctx, name, typed); err != nil {
		w.log.ErrorContext(ctx, "the CRD cannot be used", "crd", name, "error", err)
	}
}

func (w *Watcher) update(ctx context.Context, name string, typed *apiextensionsv1.CustomResourceDefinition) error {
	if typed == nil {
		delete(w.crds, name)
		delete(w.misfits, name)
		return w.load()
	}
	now, err := crd.FromTyped(typed)
	if err != nil {
		return err
	}
	was, known := w.crds[name]
	known = known && was.UID == now.UID
	seen := time.Now()
	if known && was.Storage() == now.Storage() {
		seen = was.storageSeen
	}
	w.crds[name] = installed{now, seen}
	if known && was.Generation == now.Generation {
		return nil
	}
	if err := w.load(); err != nil {
		return err
	}
	w.log.InfoContext(ctx, "using the installed CRD", "crd", name, "generation", now.Generation, "storage", now.Storage())
	return w.checkConverter(ctx, now)
}

func (w *Watcher) load() error {
	cluster := &catalog.Cluster{}
	for _, c := range w.crds {
		cluster.CRDs = append(cluster.CRDs, c.CRD)
	}
	loaded, _, err := (*catalog.Catalog)(w.base).Load(catalog.Sources{Cluster: cluster})
	if err == nil {
		w.current.Store((*conversion.Registry)(loaded))
	}
	return err
}

// checkConverter logs how the rules differ from a CRD's schemas, and notes a rule that does not fit for [Watcher.RulesFit].
func (w *Watcher) checkConverter(ctx context.Context, c *crd.CRD) error {
	delete(w.misfits, c.Name)
	known := (*catalog.Catalog)(w.current.Load())
	k := known.Lookup(c.Defines())
	unconverted := slices.ContainsFunc(c.Served(), func(version string) bool { return !slices.Contains(k.Convertible, version) })
	if len(k.Convertible) == 0 {
		w.log.ErrorContext(ctx, "the CRD has no converter; pass --rules", "crd", c.Name)
	} else if unconverted {
		w.log.ErrorContext(ctx, "the converter does not support a version that the CRD serves", "crd", c.Name, "served", c.Served(), "convertible", k.Convertible)
	}
	if hub := k.HubVersion(); hub != "" && k.Version(hub).Schema == nil && !unconverted {
		// The webhook rolls out before the CRD that needs it.
		w.log.InfoContext(ctx, "the rules are not checked until the CRD has their hub version", "crd", c.Name, "hub", hub)
		return nil
	}
	findings, err := known.CheckRules(c.Defines())
	for _, f := range findings {
		level := slog.LevelWarn
		if f.Severity == finding.Error {
			level = slog.LevelError
			if w.misfits != nil {
				w.misfits[c.Name] = errors.Join(w.misfits[c.Name], fmt.Errorf("the rules do not fit the CRD %s: %s", c.Name, report.OneLine(f)))
			}
		}
		w.log.Log(ctx, level, report.OneLine(f), "crd", c.Name, "code", f.Code)
	}
	return err
}

// RulesFit fails until the rules have fitted the installed schemas, so that a bad release of rules cannot roll out.
// After that it never fails: when a CRD changes under running replicas, a webhook that loses nothing is better than none.
func (w *Watcher) RulesFit() (err error) {
	synced := w.synced.Load()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(w.misfits)) {
		err = errors.Join(err, w.misfits[name])
	}
	if err == nil && synced {
		w.misfits = nil
	}
	return err
}

func (w *Watcher) notify() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Changed tells its one reader that a CRD has changed.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// Registry returns the registry with the installed schemas, or nil until they are known.
func (w *Watcher) Registry() *conversion.Registry {
	if !w.synced.Load() {
		return nil
	}
	return w.current.Load()
}

// CRDs returns the installed CRDs without their versions, which must not be changed, and whether they are known yet.
func (w *Watcher) CRDs() (crds []*apiextensionsv1.CustomResourceDefinition, known bool) {
	known = w.synced.Load()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(w.crds)) {
		crds = append(crds, &w.crds[name].CustomResourceDefinition)
	}
	return crds, known
}

// ConfirmNotStored fails if the API server might store an object in this
// version. A watch can lag, and a write can outlast a change of the storage
// version, so this reads the CRD again.
func (w *Watcher) ConfirmNotStored(ctx context.Context, name, version string) error {
	typed, err := w.Client().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("the storage version cannot be confirmed: %w", err)
	}
	now, err := crd.FromTyped(typed)
	if err != nil {
		return err
	}
	w.mu.Lock()
	watched, known := w.crds[name]
	w.mu.Unlock()
	switch storage := now.Storage(); {
	case !known || storage == version || storage != watched.Storage():
		return fmt.Errorf("the storage version has just changed to %s", storage)
	case slices.Contains(now.Status.StoredVersions, version) && time.Since(now.LastChange(watched.storageSeen)) < crd.WriteGracePeriod:
		return fmt.Errorf("%s may have been the storage version less than %s ago; try again then", version, crd.WriteGracePeriod)
	}
	return nil
}
