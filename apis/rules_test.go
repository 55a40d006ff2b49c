package apis_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestBuiltInRulesFitTheirCRDs(t *testing.T) {
	r := must.Get(conversion.NewRegistry())
	for _, path := range must.Get(filepath.Glob("rules/*.yaml")) {
		r = must.Get(r.WithRules(path, must.Get(os.ReadFile(path))))
	}
	for _, crd := range slices.Concat(corpus.Objects(t, "flink/crds/*/*.yml"), corpus.Objects(t, "apache-spark/crds/*/*.yaml"), corpus.Objects(t, "uniffle/crds/after/*")) {
		r = must.Get(r.WithCRDs(crd.Append(nil)))
	}
	for _, f := range must.Get(r.CheckRules()) {
		if f.Severity == "error" || strings.Contains(f.Field, "currentStateSummary") || strings.HasSuffix(f.Field, "lastReconciledSpec") {
			t.Errorf("%s:%d: %s", f.File, f.Line, f.Message)
		}
	}

	for _, c := range []struct{ kind, from, to, in, want string }{
		{"FlinkDeployment", "flink.apache.org/v1alpha1", "v1beta1", `status: {reconciliationStatus: {lastReconciledSpec: {image: i}}}`, `status: {reconciliationStatus: {lastReconciledSpec: '{"image":"i"}'}}`},
		{"FlinkDeployment", "flink.apache.org/v1beta1", "v1alpha1", `spec: {flinkConfiguration: {a: 2, b: true}}`, `spec: {flinkConfiguration: {a: "2", b: "true"}}`},
		{"FlinkSessionJob", "flink.apache.org/v1alpha1", "v1beta1", `spec: {clusterId: c}`, `spec: {deploymentName: c}`},
		{"SparkApplication", "spark.apache.org/v1", "v1alpha1", `status: {currentState: {currentStateSummary: RunningWithPartialCapacity}}`, `status: {currentState: {currentStateSummary: RunningHealthy}}`},
	} {
		got := convert(r, parse(`{apiVersion: %s, kind: %s, %s}`, c.from, c.kind, c.in), c.to)
		if got = got.With("apiVersion", nil).With("kind", nil).With("metadata", nil); !jsontree.Equal(got, parse(`{%s}`, c.want)) {
			t.Errorf("%s: got %s", c.in, got)
		}
	}
}

func TestFlinkOwnerWarnings(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	const good = "apiVersion:v1,kind:ConfigMap,name:a,uid:u"
	for value, want := range map[string]string{
		good + ",Controller:TRUE; " + good + ";":       "",
		`apiVersion:v1,kind:K,uid:u,name:'a:''b'`:      "",
		`'` + good + `,"name:'':''"'`:                  "malformed",
		`[{apiVersion: v1, kind: K, name: a, uid: u}]`: "",
		`apiVersion:v1,kind:ConfigMap`:                 "incomplete",
		good + ";;" + good:                             "incomplete",
		good + ",controller:yes":                       "malformed",
		good + ",owner:me":                             "malformed",
		`apiVersion:v1,kind:K,uid:u,name:a:b`:          "malformed",
		`apiVersion:v1,kind:K,uid:u,name:"a`:           "malformed",
		`apiVersion:v1,kind:K,uid:u,name:"a"b`:         "malformed",
	} {
		for _, configuration := range []string{`{kubernetes.jobmanager.owner.reference: %q}`, `{kubernetes: {jobmanager.owner: {reference: %q}}}`} {
			got := warnings(r, parse(`{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, spec: {flinkConfiguration: `+configuration+`}}`, value))
			var wanted []string
			for code := range strings.FieldsSeq("overwritten " + want) {
				wanted = append(wanted, "flink-owner-"+code+" spec.flinkConfiguration.kubernetes.jobmanager.owner.reference")
			}
			if !slices.Equal(got, wanted) {
				t.Errorf("%s: got %q, want %q", value, got, wanted)
			}
		}
	}
	if got := warnings(r, parse(`{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, spec: {flinkConfiguration: {kubernetes: {a: b}}}}`)); got != nil {
		t.Errorf("with no such option: %q", got)
	}
}

func TestUniffleReservedNames(t *testing.T) {
	got := warnings(must.Get(conversion.NewRegistry(apis.Kinds()...)), parse(`{apiVersion: uniffle.apache.org/v1alpha1, kind: RemoteShuffleService, spec: {configMapName: c,
		coordinator: {env: [{name: MINE}, {name: RSS_IP}, {name: XMX_SIZE}, {name: SERVICE_NAME}, {name: COORDINATOR_RPC_PORT}, {name: COORDINATOR_HTTP_PORT}]},
		shuffleServer: {env: [{name: XMX_SIZE}, {name: COORDINATOR_RPC_PORT}]}}}`))
	var want []string
	for _, at := range []string{"coordinator.env[1]", "coordinator.env[2]", "coordinator.env[3]", "coordinator.env[4]", "coordinator.env[5]", "shuffleServer.env[0]"} {
		want = append(want, "uniffle-reserved-env spec."+at+".name")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
