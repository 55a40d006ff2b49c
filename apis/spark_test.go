package apis_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// normalised drops descriptions, and the order of lists in which it means nothing.
func normalised(schema *jsontree.Value) *jsontree.Value {
	if schema.Get("description").Kind() == jsontree.String {
		schema = schema.With("description", nil)
	}
	return schema.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if child.Kind() == jsontree.Array && (step.Name == "required" || step.Name == "enum") {
			return jsontree.NewArray(slices.SortedFunc(slices.Values(child.Items()), func(a, b *jsontree.Value) int {
				return strings.Compare(a.String(), b.String())
			})...)
		}
		return normalised(child)
	})
}

func TestSchemasMatchUpstream(t *testing.T) {
	// Our Kubernetes types are newer than upstream's, so inside these fields we may have more.
	embedded := regexp.MustCompile(`\.properties\.(volumes|volumeMounts|initContainers|sidecars|lifecycle|env|envFrom|affinity|tolerations|(podS|s)ecurityContext)\.`)
	registry := must.Get(conversion.NewRegistry(apis.Kinds()...))
	for _, upstream := range corpus.Objects(t, "spark/crds/HEAD/*sparkapplications.yaml") {
		kind := upstream.Get("spec").Get("names").Get("kind").Text()
		crd := must.Get(registry.CRD(schema.GroupKind{Group: "sparkoperator.k8s.io", Kind: kind}))
		ours, theirs := normalised(must.Get(jsontree.Parse(must.Get(json.Marshal(crd.Spec.Versions[1]))))), normalised(upstream.Get("spec").Get("versions").Items()[0])
		for _, path := range jsontree.Differences(ours, theirs) {
			if theirs.At(path) == nil && embedded.MatchString(path.String()) {
				continue
			}
			t.Errorf("%s %s: ours is %.90s, and upstream's %.90s", kind, path, ours.At(path), theirs.At(path))
		}
	}
}

func TestSparkWarnings(t *testing.T) {
	registry := must.Get(conversion.NewRegistry(apis.Kinds()...))
	const steps = "spark.kubernetes.ROLE.pod.featureSteps"
	for _, c := range []struct{ why, spec, pod, want string }{
		{"a limit that covers memory and overhead", ``, `memory: 1g, memoryLimit: 1408m`, ``},
		{"a limit under the least overhead", ``, `memory: 1g, memoryLimit: 1407m`, `spark-memory-limit ROLE.memoryLimit`},
		{"a limit under Python's overhead", `type: Python`, `memory: 10g, memoryLimit: 13g`, `spark-memory-limit ROLE.memoryLimit`},
		{"a stated overhead", ``, `memory: 1g, memoryOverhead: 100m, memoryLimit: 1200m`, ``},
		{"a limit that does not parse", ``, `memoryLimit: lots`, `spark-memory-limit ROLE.memoryLimit`},
		{"cores above the limit", ``, `cores: 1, coreLimit: 300m`, `spark-core-limit ROLE.coreLimit`},
		{"a request within the limit", ``, `cores: 1, coreRequest: 250m, coreLimit: 300m`, ``},
		{"feature steps", `sparkConf: {` + steps + `: "a.B, c.D"}`, ``, ``},
		{"feature steps as a list", `sparkConf: {` + steps + `: "[a.B]"}`, ``, `spark-feature-steps sparkConf.` + steps},
		{"feature steps too early", `sparkVersion: 3.1.3, sparkConf: {` + steps + `: a.B}`, ``, `spark-feature-steps sparkConf.` + steps},
		{"a good template", ``, `template: {spec: {containers: [{name: a}]}}`, ``},
		{"a typo in the template", ``, `template: {spec: {containers: [{name: a, imge: i}]}}`, `spark-pod-template ROLE.template.spec.containers[0].imge`},
		{"a wrong type in the template", ``, `template: {spec: {hostNetwork: "yes"}}`, `spark-pod-template ROLE.template.spec.hostNetwork`},
	} {
		for _, role := range []string{"driver", "executor"} {
			for kind, at := range map[string]jsontree.Path{"SparkApplication": jsontree.Keys("spec"), "ScheduledSparkApplication": jsontree.Keys("spec", "template")} {
				obj := parse(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: %s}`, kind).Set(at, parse("{%s}", strings.ReplaceAll(c.spec, "ROLE", role)).With(role, parse("{%s}", c.pod)))
				var want []string
				if c.want != "" {
					want = []string{strings.NewReplacer("ROLE", role, " ", " "+at.String()+".").Replace(c.want)}
				}
				if diff := cmp.Diff(want, warnings(registry, obj)); diff != "" {
					t.Errorf("%s, for the %s of a %s (-want +got):\n%s", c.why, role, kind, diff)
				}
			}
		}
	}
}
