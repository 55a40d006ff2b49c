package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/cluster"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// interruptedAfter returns a client that is interrupted once the server has served a matching request, whose answer is lost.
func (c *testCluster) interruptedAfter(matches func(*http.Request) bool) (context.Context, *cluster.Client) {
	ctx, cancel := context.WithCancel(c.t.Context())
	c.t.Cleanup(cancel)
	config := rest.CopyConfig(c.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			if err != nil || !matches(r) {
				return response, err
			}
			cancel()
			return nil, errors.Join(ctx.Err(), response.Body.Close())
		})
	})
	return ctx, must.Get(cluster.NewClient(config))
}

func TestRestoreAfterAnInterruptedMigration(t *testing.T) {
	t.Parallel()
	const (
		v1 = `a: {type: string}, b: {type: string}`
		v2 = `a: {type: string}, c: {type: string, default: new}`
	)
	server := inProcess(t)
	for i, subresources := range []*jsontree.Value{nil, parse(`{status: {}}`)} {
		t.Run(fmt.Sprint("subresources ", subresources), func(t *testing.T) {
			t.Parallel()
			c := *server
			c.t = t
			w := widgets{testCluster: &c, group: fmt.Sprintf("g%d.example.org", i), subresources: subresources}
			// Each object's write reaches the server, but the migration never hears of it.
			names := []string{"edited", "first-release", "resumed", "unresumed", "unverified"}
			w.define("v1", v1, v2, "")
			dir := t.TempDir()
			options := cluster.Options{CRDs: []string{w.name()}, AllowLoss: true, Backup: dir, Settle: -1, Workers: 1}
			for _, name := range names {
				w.do(http.MethodPost, w.path("v1", ""), w.object("v1", name, `spec: {a: x, b: kept}, status: {a: x, b: kept}`))
				if subresources != nil && name != "first-release" { // whose backup cannot tell who changed status
					w.do(merge, w.path("v1", "/"+name+"/status"), parse(`{status: {a: x, b: kept}}`))
				}
			}
			before := w.get(w.path("v1", "")).Get("items").Items()
			w.define("v2", v1, v2, "")

			fileOf := func(name string) string {
				return must.Get(filepath.Glob(filepath.Join(dir, w.name(), "default", name+"_*_1.json")))[0]
			}
			var unresumed []byte
			for _, name := range names {
				ctx, client := w.interruptedAfter(func(r *http.Request) bool {
					return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") && strings.Contains(r.URL.Path, "/widgets/"+name)
				})
				options.NoVerify = name == "unverified"
				if _, err := client.Migrate(ctx, &conversion.Registry{}, options); !errors.Is(err, context.Canceled) {
					t.Fatalf("the migration of %s ended with %v", name, err)
				}
				switch saved := must.Get(os.ReadFile(fileOf(name))); name {
				case "edited":
					w.do(merge, w.path("v2", "/edited"), parse(`{spec: {a: later}}`))
				case "first-release":
					must.Do(os.WriteFile(fileOf(name), must.Get(jsontree.Parse(saved)).With("expected", nil).Append(nil), 0o600))
				case "unresumed":
					unresumed = saved
				}
			}
			must.Get(must.Get(cluster.NewClient(w.config)).Migrate(t.Context(), &conversion.Registry{}, options))
			path := fileOf("unresumed")
			must.Do(os.RemoveAll(strings.TrimSuffix(path, "1.json") + "2.json"))
			must.Do(os.WriteFile(path, unresumed, 0o600))

			w.define("v2", v1, v2+`, b: {type: string}`, "b: x")
			r := must.Get(must.Get(cluster.NewClient(w.config)).Restore(t.Context(), &conversion.Registry{}, cluster.RestoreOptions{Dir: dir}))
			if len(r.Findings) == 0 {
				t.Error("nothing says that the edited object still lacks a field")
			}
			for _, f := range r.Findings {
				if f.Object.Name != "edited" || f.Code != finding.LaterEdit {
					t.Errorf("%s: %s", f.Code, f.Message)
				}
			}
			assertEqual(t, "the edited spec", w.get(w.path("v1", "/edited")).Get("spec"), parse(`{a: later}`))
			for i, name := range names[1:] {
				assertEqual(t, name, w.get(w.path("v1", "/"+name)).With("metadata", nil), before[i+1].With("metadata", nil))
			}
		})
	}
}

func TestAnInterruptIsAnError(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue")
	dir := t.TempDir()
	g.migrate(g.kubeconfig, "--backup", dir).exits(0)
	registry := must.Get(new(conversion.Registry).WithCluster(g.get(crdsPath + gadgetCRD).Append(nil)))
	for name, run := range map[string]func(context.Context, *cluster.Client) (*finding.Report, error){
		"Audit": func(ctx context.Context, c *cluster.Client) (*finding.Report, error) {
			return c.AuditIn(ctx, registry, finding.Scope{})
		},
		"Inspect": func(ctx context.Context, c *cluster.Client) (*finding.Report, error) {
			return c.Inspect(ctx, gadgetCRD, "v1", registry.Audit)
		},
		"Restore": func(ctx context.Context, c *cluster.Client) (*finding.Report, error) {
			return c.Restore(ctx, registry, cluster.RestoreOptions{Dir: dir})
		},
	} {
		for _, path := range []string{"/customresourcedefinitions", "/gadgets"} {
			r, err := run(g.interruptedAfter(func(r *http.Request) bool { return strings.Contains(r.URL.Path, path) }))
			if !errors.Is(err, context.Canceled) || len(r.Findings) > 0 {
				t.Errorf("%s, interrupted at %s: error %v, findings %v", name, path, err, brief(*r))
			}
		}
	}
}
