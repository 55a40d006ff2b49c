package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// These helpers play the people and the programs around an operator's objects: Helm, a controller, the garbage collector.

// of returns the cluster for a subtest.
func (c *testCluster) of(t testing.TB) *testCluster {
	own := *c
	own.t = t
	return &own
}

// in is [testCluster.of] with a new namespace.
func (c *testCluster) in(t testing.TB, namespace string) tenant {
	own := c.of(t)
	own.do(http.MethodPost, "/api/v1/namespaces", parse(`{metadata: {name: %s}}`, namespace))
	return tenant{own, namespace}
}

type tenant struct {
	*testCluster
	namespace string
}

// api is one kind. spec is valid in each of its versions.
type api struct{ group, kind, plural, spec string }

func (a api) crd() string { return a.plural + "." + a.group }

func (a api) object(version, name string) *jsontree.Value {
	return parse(`{apiVersion: %s/%s, kind: %s, metadata: {name: %s}, spec: %s}`, a.group, version, a.kind, name, a.spec)
}

func (n tenant) path(a api, version, name string) string {
	return fmt.Sprintf("/apis/%s/%s/namespaces/%s/%s/%s", a.group, version, n.namespace, a.plural, name)
}

func (n tenant) core(plural, name string) string {
	return "/api/v1/namespaces/" + n.namespace + "/" + plural + "/" + name
}

func (n tenant) applyAs(manager string, a api, obj *jsontree.Value) *jsontree.Value {
	n.t.Helper()
	return n.do(apply, n.path(a, filepath.Base(obj.Get("apiVersion").Text()), obj.Get("metadata").Get("name").Text())+"?fieldManager="+manager, obj)
}

// addDependent applies a ConfigMap that an object owns, as its controller would.
func (n tenant) addDependent(name string, owner *jsontree.Value) {
	n.do(apply, n.core("configmaps", name)+"?fieldManager=controller", parse(`{apiVersion: v1, kind: ConfigMap, data: {a: b},
		metadata: {name: %s, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]}}`,
		name, owner.Get("apiVersion"), owner.Get("kind"), owner.Get("metadata").Get("name"), owner.Get("metadata").Get("uid")))
}

// helmUpgrade returns the command that installs or upgrades a release with a chart of these objects.
func (n tenant) helmUpgrade(release string, objects ...*jsontree.Value) string {
	chart := n.t.TempDir()
	must.Do(os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	must.Do(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: chart, version: 1.0.0}"), 0o600))
	for i, obj := range objects {
		must.Do(os.WriteFile(filepath.Join(chart, "templates", fmt.Sprint(i, ".yaml")), must.Get(yaml.JSONToYAML(obj.Append(nil))), 0o600))
	}
	return fmt.Sprintf("helm upgrade --install %s %s --namespace %s", release, chart, n.namespace)
}

// fails returns what a command prints, which must not succeed.
func (c *testCluster) fails(command string) string {
	c.t.Helper()
	return c.shell("if " + command + " 2>&1; then exit 1; fi")
}

// revisions returns the status of each of a release's, oldest first.
func (n tenant) revisions(release string) (statuses []string) {
	for _, secret := range n.get(n.core("secrets", "") + "?labelSelector=name=" + release).Get("items").Items() {
		statuses = append(statuses, secret.Get("metadata").Get("labels").Get("status").Text())
	}
	return statuses
}

// keepWriting counts in a label of each object until stop is called, which fails the test if a write was lost.
func (c *testCluster) keepWriting(addresses ...string) (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var writer sync.WaitGroup
	var failure error
	count := 0
	writer.Go(func() {
		for ; ctx.Err() == nil && failure == nil && count < 5000; count++ {
			for _, address := range addresses {
				_, err := c.try(merge, address+"?fieldManager=writer", parse(`{metadata: {labels: {count: "%d"}}}`, count+1))
				failure = errors.Join(failure, err)
			}
			// It slows down, so that even on a busy machine a guarded write gets in between two of its own.
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(count) * 50 * time.Millisecond):
			}
		}
	})
	return func() {
		c.t.Helper()
		cancel()
		writer.Wait()
		if failure != nil {
			c.t.Fatal(failure)
		}
		for _, address := range addresses {
			assertEqual(c.t, "the writer's count in "+address, c.get(address).Get("metadata").Get("labels").Get("count").Text(), fmt.Sprint(count))
		}
	}
}

// killedAfterEach runs a command over and over. Whenever the server has served a write of a new sort, the
// process is killed before its next request is. It returns the report of the first run that ends, and the sorts.
func (c *testCluster) killedAfterEach(sortOf func(*http.Request) string, args ...string) (finding.Report, []string) {
	var mu sync.Mutex
	var p *process
	var sorts []string
	due := false
	kubeconfig := c.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if due {
			_ = p.Process.Kill()
			panic(http.ErrAbortHandler)
		}
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !slices.Contains(sorts, sortOf(r)) {
			sorts = append(sorts, sortOf(r))
			due = true
		}
		return false
	})
	for {
		mu.Lock()
		due = false
		p = start(c.t, kubeconfig, append(args, "--workers=1")...)
		mu.Unlock()
		err := p.Wait()
		if !p.ProcessState.Exited() {
			continue
		}
		var report finding.Report
		if err := errors.Join(err, json.Unmarshal([]byte(p.stdout.String()), &report)); err != nil {
			c.t.Fatalf("after the kills at %q: %v\n%.3000s\n%s", sorts, err, &p.stdout, &p.stderr)
		}
		return report, sorts
	}
}

// collectGarbage runs kube-controller-manager's garbage collector until the test ends.
func (c *testCluster) collectGarbage() {
	command := exec.CommandContext(c.t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"),
		"--kubeconfig", c.kubeconfig, "--controllers=garbage-collector-controller", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500")
	command.Env = []string{"HOME=" + c.t.TempDir()}
	must.Do(command.Start())
	c.t.Cleanup(func() { _ = command.Wait() }) // the end of the test's context has killed it
}

func (c *testCluster) awaitDeletion(address string) {
	c.t.Helper()
	eventually(c.t, address+" is collected", func() error {
		if _, err := c.try(http.MethodGet, address, nil); !apierrors.IsNotFound(err) {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
}

// blockers lists the codes of a report's errors, each once.
func blockers(r finding.Report) (codes []string) {
	for _, f := range r.Findings {
		if f.Severity == finding.Error {
			codes = append(codes, string(f.Code))
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func assertContains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// crdshift runs a command that must end with a status, and returns its report.
func (c *testCluster) crdshift(status int, args ...string) finding.Report {
	c.t.Helper()
	return start(c.t, c.kubeconfig, append(args, "--format=json")...).report(status)
}
