//go:build linux

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var objects = flag.Int("objects", 3000, "objects in the migration benchmark; the one for memory takes ten times as many") //nolint:gochecknoglobals // a test flag

// withOldApplications stores v1beta1 applications with managedFields, no two alike in a converted field, and then makes v1beta2 the storage version.
func withOldApplications(b *testing.B, count int) *testCluster {
	c := kubeAPIServer(b)
	c.storeOldApplications(count)
	for _, version := range []string{"v1beta1", "v1beta2"} { // so that no run pays for filling the server's caches
		must.Get(c.client.Get().AbsPath(apps(version, "")).Param("resourceVersion", "0").Param("fieldSelector", "metadata.name="+gadgetName(0)).MaxRetries(300).DoRaw(b.Context()))
	}
	return c
}

func (c *testCluster) storeOldApplications(count int) {
	install := c.withSpark(builtIn())
	install("v1beta1")
	sample := parse("%s", must.Get(os.ReadFile("../conversion/webhook/testdata/stored.yaml")))
	c.do(apply, apps("v1beta1", "/sample?fieldManager=owner"), sample.With("metadata", parse(`{name: sample}`)))
	c.do(merge, apps("v1beta1", "/sample/status?fieldManager=operator"), jsontree.NewObject().With("status", sample.Get("status")))
	sample = c.stored(sparkGroup, "sparkapplications")["sample"]
	c.do(http.MethodDelete, apps("v1beta1", "/sample"), nil)
	if install("v1beta2"); c.local != nil { // only its etcd is wanted
		must.Do(c.local.StopAPI())
	}
	for batch := range slices.Chunk(make([]clientv3.Op, count), 100) {
		for i := range batch {
			count--
			name := jsontree.NewString(gadgetName(count))
			obj := sample.Set(jsontree.Keys("metadata", "name"), name).Set(jsontree.Keys("metadata", "uid"), name).
				Set(jsontree.Keys("spec", "driver", "cores"), must.Get(jsontree.Parse(fmt.Appendf(nil, "%d.5", count)))).
				Set(jsontree.Keys("spec", "driver", "securityContext", "runAsUser"), jsontree.NewInt(count+185)).
				Set(jsontree.Keys("spec", "executor", "cores"), jsontree.NewInt(count+2))
			batch[i] = clientv3.OpPut("/registry/"+sparkGroup+"/sparkapplications/default/"+name.Text(), obj.String())
		}
		must.Get(c.etcd.Txn(c.t.Context()).Then(batch...).Commit())
	}
}

// BenchmarkMigrate compares migrate with the least that any migrator does: an empty patch of each object, by a loop that
// knows the names beforehand and asks for only metadata in return. It is tried on the object and on its status, and the faster counts.
func BenchmarkMigrate(b *testing.B) {
	var best float64
	for name, subresource := range map[string]string{"loop-main": "", "loop-status": "/status"} {
		b.Run(name, func(b *testing.B) {
			c := withOldApplications(b, *objects)
			began := time.Now()
			inParallel(b, *objects, 32, func(i int) error {
				return c.client.Patch(types.MergePatchType).AbsPath(apps("v1beta2", "/"+gadgetName(i)+subresource)).Body([]byte("{}")).
					SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").Do(b.Context()).Error()
			})
			rate := float64(*objects) / time.Since(began).Seconds()
			best = max(best, rate)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "objects/s")
		})
	}
	for _, way := range []string{"--no-verify", "--no-verify=false"} {
		b.Run(way, func(b *testing.B) {
			c := withOldApplications(b, *objects)
			began := time.Now()
			assertEqual(b, "objects rewritten", start(b, c.kubeconfig, "migrate", sparkCRD, "--settle=0", "--format=json", "--no-backup", way).report(0).Summary.Converted, *objects)
			rate := float64(*objects) / time.Since(began).Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "objects/s")
			b.ReportMetric(rate/best, "of-best-loop")
		})
	}
}

// peakMiB samples a process's peak resident memory until it ends. The figure that wait gives would include this process's own.
func peakMiB(p *process) func() float64 {
	peak := make(chan float64)
	go func() {
		for last := 0.0; ; time.Sleep(100 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
			match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
			if match == nil {
				peak <- last
				return
			}
			last = must.Get(strconv.ParseFloat(string(match[1]), 64)) / 1024
		}
	}()
	return func() float64 { return <-peak }
}

// BenchmarkSnapshot compares the offline migration, at two sizes, with the live one. The heap is the largest that Go's collector saw.
func BenchmarkSnapshot(b *testing.B) {
	var live, first float64
	b.Run("live", func(b *testing.B) {
		c := withOldApplications(b, *objects)
		began := time.Now()
		assertEqual(b, "objects rewritten", start(b, c.kubeconfig, "migrate", sparkCRD, "--settle=0", "--format=json").report(0).Summary.Converted, *objects)
		live = float64(*objects) / time.Since(began).Seconds()
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(live, "objects/s")
	})
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			c := inProcess(b)
			c.storeOldApplications(count)
			in, heap := c.snapshot(), 0
			command := exec.CommandContext(b.Context(), must.Get(os.Executable()), "migrate", "--snapshot", in, "--out", in+".out")
			command.Env = []string{asCommand + "=1", "GODEBUG=gctrace=1"}
			began := time.Now()
			out := string(must.Get(command.CombinedOutput()))
			rate := float64(count) / time.Since(began).Seconds()
			if !strings.Contains(out, fmt.Sprintf("rewrote %d of", count)) {
				b.Fatal(out)
			}
			for _, match := range regexp.MustCompile(`\d+->(\d+)->\d+ MB`).FindAllStringSubmatch(out, -1) {
				heap = max(heap, must.Get(strconv.Atoi(match[1])))
			}
			first = cmp.Or(first, rate)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "objects/s")
			b.ReportMetric(rate/live, "of-live")
			b.ReportMetric(rate/first, "of-smallest")
			b.ReportMetric(float64(heap), "heap-MiB")
		})
	}
}

func BenchmarkMigrateMemory(b *testing.B) {
	count := 10 * *objects
	p := start(b, withOldApplications(b, count).kubeconfig, "migrate", sparkCRD, "--settle=0", "--format=json")
	peak := peakMiB(p)
	assertEqual(b, "objects rewritten", p.report(0).Summary.Converted, count)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak(), "peak-MiB")
}

// BenchmarkServeMemory sends reviews near the body limit, all at once.
func BenchmarkServeMemory(b *testing.B) {
	for _, clients := range []int{1, 8} {
		b.Run(fmt.Sprint(clients, "-at-once"), func(b *testing.B) {
			p, ca := serve(b)
			peak := peakMiB(p)
			sample := parse("%s", must.Get(os.ReadFile("../conversion/webhook/testdata/stored.yaml")))
			review := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: ConversionReview, request: {desiredAPIVersion: %s/v1beta2}}`, sparkGroup).
				Set(jsontree.Keys("request", "objects"), jsontree.NewArray(slices.Repeat([]*jsontree.Value{sample}, 60<<20/len(sample.String()))...)).Append(nil)
			address := p.address("https") + "/convert"
			inParallel(b, clients, clients, func(int) error {
				_, err := fetch(b, trusting(ca), http.MethodPost, address, review)
				return err
			})
			must.Do(p.Process.Kill())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak(), "peak-MiB")
		})
	}
}
