package webhook_test

import (
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestWronglyTypedValuesCostLinearMemory(t *testing.T) {
	whole := apis.Kinds()
	for i := range whole {
		whole[i].Fields = nil // so that the Go types decode every field
	}
	handlers := map[string]http.Handler{"declared fields": newHandler(), "whole objects": &webhook.Handler{Registry: must.Get(conversion.NewRegistry(whole...))}}
	for name, h := range handlers {
		for _, field := range []string{"spec.sparkConf", "metadata.labels"} {
			allocated := func(count int) uint64 {
				members := make([]jsontree.Member, count)
				for i := range members {
					members[i] = jsontree.Member{Name: "k" + strconv.Itoa(i), Value: jsontree.NewInt(i)}
				}
				obj := parse(`{apiVersion: sparkoperator.k8s.io/v1beta1, kind: SparkApplication}`)
				body := review("v1", "v1beta2", obj.Set(jsontree.Keys(strings.Split(field, ".")...), jsontree.NewObject(members...)))
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				answer := post(t, h, body)
				runtime.ReadMemStats(&after)
				if len(answer.Response.ConvertedObjects) != 1 {
					t.Errorf("%s, %s: %s", name, field, answer.Response.Result.Message)
				}
				return after.TotalAlloc - before.TotalAlloc
			}
			allocated(1) // loads the schemas
			if few, many := allocated(500), allocated(2000); many > 7*few {
				t.Errorf("%s, %s: %d bytes for 500 values, and %d for 2,000", name, field, few, many)
			}
		}
	}
}
