package apis_test

import (
	"slices"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestCostlyQuantitiesAreReportedAndKept(t *testing.T) {
	kinds := apis.Kinds()
	for i := range kinds {
		kinds[i].Fields = nil // so that the Go types decode every field
	}
	r := must.Get(conversion.NewRegistry(kinds...))
	const volumes = `volumes: [{name: a, emptyDir: {sizeLimit: "1e-999999999"}}]`
	for _, c := range []struct{ kind, from, to, spec, want string }{
		{"SparkApplication", "v1beta1", "v1beta2", `image: "1e34567", ` + volumes, "spark-quantity spec.volumes[0].emptyDir.sizeLimit"},
		{"ScheduledSparkApplication", "v1beta2", "v1beta1", `template: {` + volumes + `}`, "spark-quantity spec.template.volumes[0].emptyDir.sizeLimit"},
		{"SparkApplication", "v1beta2", "v1beta2", `driver: {template: {spec: {` + volumes + `}}}`, "spark-pod-template spec.driver.template.spec.volumes[0].emptyDir.sizeLimit"},
		{"SparkApplication", "v1beta2", "v1beta1", `driver: {coreLimit: "1e-999999999"}`, "spark-core-limit spec.driver.coreLimit"},
	} {
		obj := parse(`{apiVersion: sparkoperator.k8s.io/%s, kind: %s, spec: {%s}}`, c.from, c.kind, c.spec)
		if got := warnings(r, obj); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", c.spec, got, c.want)
		}
		if got := convert(r, obj, c.to).Get("spec"); !jsontree.Equal(got, obj.Get("spec")) {
			t.Errorf("%s became %s", c.spec, got)
		}
	}
}
