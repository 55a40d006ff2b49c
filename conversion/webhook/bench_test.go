//go:build unix

package webhook_test

import (
	"fmt"
	"net/http"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// contender is a handler with its reviews, each of one object.
type contender struct {
	http.Handler
	name    string
	reviews [][]byte
	cpu     time.Duration
}

// numbered returns the stored application with its own name, and its own value in each field that is converted.
func numbered(sample *jsontree.Value, i int) *jsontree.Value {
	return sample.Set(jsontree.Keys("metadata", "name"), jsontree.NewString(fmt.Sprint("app-", i))).
		Set(jsontree.Keys("spec", "driver", "cores"), parse(fmt.Sprintf("%d.125", i))).
		Set(jsontree.Keys("spec", "driver", "securityContext", "runAsUser"), jsontree.NewInt(1000+i)).
		Set(jsontree.Keys("spec", "executor", "cores"), jsontree.NewInt(1+i))
}

// BenchmarkWebhook alternates between the handlers, and compares the process's CPU time for each, garbage collection included.
// No two of its objects agree in a converted field, so no remembered result ever applies.
func BenchmarkWebhook(b *testing.B) {
	const objects = 2000
	for _, c := range []struct {
		name, to string
		newer    bool // the objects have two fields that v1beta1 lacks
	}{
		{"up", "v1beta2", false}, {"down", "v1beta1", false},
		{"up-restoring", "v1beta2", true}, {"down-saving", "v1beta1", true},
	} {
		b.Run(c.name, func(b *testing.B) {
			ours := &contender{name: "go", Handler: newHandler()}
			stock := &contender{name: "stock", Handler: stockHandler(&spoke{})}
			all := []*contender{stock, ours, {name: "rules", Handler: rulesHandler()}, {name: "stash", Handler: stockHandler(&stashing{})}}
			convert := func(h http.Handler, obj *jsontree.Value, to string) *jsontree.Value {
				answer := post(b, h, review("v1", to, obj)).Response
				if answer.Result.Status != "Success" {
					b.Fatal(answer.Result.Message)
				}
				return must.Get(jsontree.Parse(answer.ConvertedObjects[0].Raw))
			}
			sample := stored()
			for i := range objects {
				obj := convert(ours, numbered(sample, i), "v1beta2")
				if c.newer {
					obj = obj.Set(jsontree.Keys("spec", "executor", "memoryLimit"), jsontree.NewString(fmt.Sprint(i, "m"))).
						Set(jsontree.Keys("spec", "driver", "env"), parse(fmt.Sprintf("[{name: REGION, value: north-%d}]", i)))
				}
				for _, h := range all {
					in := obj
					if c.to == "v1beta2" { // each takes up what it brought down
						in = convert(h, obj, "v1beta1")
					}
					h.reviews = append(h.reviews, review("v1", c.to, in))
					if i == 1 && !c.newer {
						assertSameValues(b, h.name, convert(h, in, c.to), convert(ours, obj, c.to))
					}
				}
			}
			for b.Loop() {
				for _, h := range all {
					runtime.GC()
					before := cpuTime()
					for _, body := range h.reviews {
						send(b, h, http.MethodPost, body)
					}
					h.cpu += cpuTime() - before
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(stock.cpu.Microseconds())/float64(b.N*objects), "stock-µs")
			for _, h := range all[1:] {
				b.ReportMetric(float64(stock.cpu)/float64(h.cpu), h.name+"-speed")
			}
		})
	}
}

// assertSameValues sees that a peer does the whole job. It may add what Go types write for an absent field.
func assertSameValues(b *testing.B, peer string, got, want *jsontree.Value) {
	for _, path := range jsontree.Differences(got, want) {
		if want.At(path) != nil {
			b.Fatalf("%s gives %s for %s, and not %s", peer, got.At(path), path, want.At(path))
		}
	}
}
