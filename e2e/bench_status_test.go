//go:build linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// BenchmarkStatus has the target be about all the CRDs, whose objects are all in the old version, so that each is read whole and judged.
func BenchmarkStatus(b *testing.B) {
	const (
		crds     = 200
		each     = 100
		releases = 200
	)
	binary := filepath.Join(newWorkbench(b).dir, "crdshift") // this one holds an API server too, which would count as its memory
	n := kubeAPIServer(b).in(b, "bench")
	var fields, values []string
	for i := range 60 {
		fields = append(fields, fmt.Sprintf("field%d: {type: string, maxLength: 100, description: %s}", i, strings.Repeat("word ", 30)))
		if i%2 == 0 {
			values = append(values, fmt.Sprintf("field%d: some value", i))
		}
	}
	next := strings.Join(fields, ", ")
	var names, target []string
	for i := range crds {
		w := widgets{testCluster: n.testCluster, group: fmt.Sprintf("g%d.example.org", i)}
		w.do(apply, crdsPath+w.name()+"?fieldManager=test", w.crd("v1", next+", legacy: {type: string}", next))
		names = append(names, w.name())
		target = append(target, w.nextRelease(next)[:2]...)
	}
	sample := api{"g0.example.org", "Widget", "widgets", "{" + strings.Join(values, ", ") + "}"}
	n.applyAs("person", sample, sample.object("v1", "sample"))
	stored := n.stored(sample.group, sample.plural)["sample"].String()
	n.do(http.MethodDelete, n.path(sample, "v1", "sample"), nil)
	for i := range crds {
		group := fmt.Sprintf("g%d.example.org", i)
		batch := make([]clientv3.Op, each)
		for j := range batch {
			obj := must.Get(jsontree.Parse([]byte(strings.ReplaceAll(stored, sample.group, group))))
			obj = obj.Set(jsontree.Keys("metadata", "name"), jsontree.NewString(gadgetName(j))).Set(jsontree.Keys("metadata", "uid"), jsontree.NewString(rand.Text()))
			batch[j] = clientv3.OpPut("/registry/"+group+"/widgets/bench/"+gadgetName(j), obj.String())
		}
		must.Get(n.etcd.Txn(b.Context()).Then(batch...).Commit())
	}
	n.storeReleases(releases, sample)

	kubectl := "kubectl get --cache-dir " + b.TempDir() + " --all-namespaces secrets," + strings.Join(names, ",")
	n.shell(kubectl + " >/dev/null") // so that no run pays for filling the server's caches
	elapsed := map[string]time.Duration{}
	timed := func(name string, run func()) {
		began := time.Now()
		run()
		elapsed[name] += time.Since(began)
	}
	peak := 0.0
	for b.Loop() {
		timed("kubectl", func() { n.shell(kubectl + " >/dev/null") })
		timed("status", func() {
			p := &process{Cmd: exec.CommandContext(b.Context(), binary, slices.Concat([]string{"status", "--kubeconfig", n.kubeconfig}, target)...), t: b}
			p.Env = []string{"HOME=" + b.TempDir()}
			p.Stdout = &p.stdout
			p.Stderr = &p.stderr
			must.Do(p.Start())
			memory := peakMiB(p)
			assertContains(b, "the report", p.exits(1), fmt.Sprint(crds*each+1, "  managedFields"), fmt.Sprint(releases, "  Helm releases"))
			peak = max(peak, memory())
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(elapsed["status"])/float64(elapsed["kubectl"]), "of-kubectl-get")
	b.ReportMetric(peak, "peak-MiB")
}

// storeReleases installs one with an object of a kind and twenty ConfigMaps, and copies its Secret.
func (n tenant) storeReleases(count int, a api) {
	objects := []*jsontree.Value{a.object("v1", "released")}
	for i := range 20 {
		objects = append(objects, parse(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: %s}}`, i, strings.Repeat(rand.Text()+" ", 50)))
	}
	n.shell(n.helmUpgrade("r0", objects...) + " --disable-openapi-validation")
	secret := n.get(n.core("secrets", "sh.helm.release.v1.r0.v1"))
	for i := 1; i < count; i++ {
		labels := secret.Get("metadata").Get("labels").With("name", parse("r%d", i))
		n.do(http.MethodPost, n.core("secrets", ""), secret.With("metadata", parse(`{name: sh.helm.release.v1.r%d.v1, labels: %s}`, i, labels)))
	}
}
