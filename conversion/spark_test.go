package conversion_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// Two mirrored mistakes would pass a round trip, so each direction has literal values.
func TestSparkDifferences(t *testing.T) {
	const mount = "spark.kubernetes.mountDependencies."
	r := newRegistry(t)
	for _, c := range []struct{ why, from, in, want string }{
		{"a driver's fraction", "v1beta1", `driver: {cores: 0.1, coreLimit: 200m}`, `driver: {cores: 1, coreRequest: 100m, coreLimit: 200m}`},
		{"a driver's larger fraction", "v1beta1", `driver: {cores: 1.5}`, `driver: {cores: 2, coreRequest: 1500m}`},
		{"whole cores", "v1beta1", `driver: {cores: 2}, executor: {cores: 3}`, `driver: {cores: 2}, executor: {cores: 3}`},
		{"an executor's fraction", "v1beta1", `executor: {cores: 1.5}`, `executor: {cores: 1}`},
		{"an executor below one core", "v1beta1", `executor: {cores: 0.5}`, `executor: {cores: 1, coreRequest: 500m}`},
		{"an executor's own request", "v1beta1", `executor: {cores: 0.5, coreRequest: 300m}`, `executor: {cores: 1, coreRequest: 300m}`},
		{"the pod's security", "v1beta1", `executor: {securityContext: {fsGroup: 0}}`, `executor: {podSecurityContext: {fsGroup: 0}}`},
		{"download settings", "v1beta1", `initContainerImage: i, deps: {jars: [j], jarsDownloadDir: /j, filesDownloadDir: /f, downloadTimeout: 9, maxSimultaneousDownloads: 2}`,
			`deps: {jars: [j]}, sparkConf: {spark.kubernetes.initContainer.image: i, ` + mount + `jarsDownloadDir: /j, ` + mount + `filesDownloadDir: /f, ` +
				mount + `timeout: "9", ` + mount + `maxSimultaneousDownloads: "2"}`},
		{"a key that is there", "v1beta1", `initContainerImage: a, sparkConf: {spark.kubernetes.initContainer.image: b}`, `sparkConf: {spark.kubernetes.initContainer.image: b}`},

		{"a request that converts up again", "v1beta2", `driver: {cores: 1, coreRequest: 250m}`, `driver: {cores: 0.25}`},
		{"a request that would be respelt", "v1beta2", `driver: {cores: 1, coreRequest: "0.25"}`, `driver: {cores: 1}`},
		{"a request for other cores", "v1beta2", `driver: {cores: 4, coreRequest: 250m}`, `driver: {cores: 4}`},
		{"both security contexts", "v1beta2", `driver: {podSecurityContext: {runAsUser: 1}, securityContext: {runAsUser: 2}}`, `driver: {securityContext: {runAsUser: 1}}`},
		{"keys stay put", "v1beta2", `sparkConf: {spark.kubernetes.initContainer.image: b}`, `sparkConf: {spark.kubernetes.initContainer.image: b}`},
		{"newer fields", "v1beta2", `executor: {memoryLimit: 3g, env: [{name: A}]}`, `executor: {}`},
	} {
		to := map[string]string{"v1beta1": "v1beta2", "v1beta2": "v1beta1"}[c.from]
		for kind, spec := range map[string]string{"SparkApplication": "spec: {%s}", "ScheduledSparkApplication": "spec: {template: {%s}}"} {
			t.Run(c.why+"/"+kind, func(t *testing.T) {
				object := func(version, fields string) *jsontree.Value {
					return spark(version, fmt.Sprintf(spec, fields)).With("kind", jsontree.NewString(kind))
				}
				got := convert(t, r, object(c.from, c.in), to)
				assertSame(t, "converted", shown(got), object(to, c.want))
				assertSame(t, "and back", shown(convert(t, r, got, c.from)), object(c.from, c.in))
			})
		}
	}
}

func TestAnEditBeatsTheRemainder(t *testing.T) {
	r := newRegistry(t)
	for _, c := range []struct{ why, from, in, edited, want string }{
		{"new cores", "v1beta1", `executor: {cores: 1.5}`, `executor: {cores: 4}`, `executor: {cores: 4}`},
		{"an edit elsewhere", "v1beta1", `executor: {cores: 1.5}`, `executor: {cores: 1, instances: 2}`, `executor: {cores: 1.5, instances: 2}`},
		{"a removed key", "v1beta1", `initContainerImage: a`, `image: i`, `image: i`},
		{"a removed parent", "v1beta2", `executor: {memoryLimit: 3g}`, `image: i`, `image: i`},
		{"a new fraction", "v1beta2", `driver: {cores: 4, coreRequest: 250m}`, `driver: {cores: 0.5}`, `driver: {cores: 1, coreRequest: 500m}`},
	} {
		t.Run(c.why, func(t *testing.T) {
			to := map[string]string{"v1beta1": "v1beta2", "v1beta2": "v1beta1"}[c.from]
			edited := convert(t, r, spark(c.from, "spec: {"+c.in+"}"), to).With("spec", parse("{"+c.edited+"}"))
			assertSame(t, "spec", convert(t, r, edited, c.from).Get("spec"), parse("{"+c.want+"}"))
		})
	}
}

func TestOverflow(t *testing.T) {
	unknown := newRegistry(t)
	storing := func(version string) *conversion.Registry {
		return must.Get(unknown.WithStorageVersion(schema.GroupKind{Group: "sparkoperator.k8s.io", Kind: "SparkApplication"}, version))
	}
	huge := spark("v1beta2", `spec: {image: i, driver: {env: [{name: A, value: `+strings.Repeat("x", 300_000)+`}]}}`)
	for why, r := range map[string]*conversion.Registry{"unknown": unknown, "the target": storing("v1beta1")} {
		if _, err := r.Convert(huge.Append(nil), "v1beta1"); !errors.Is(err, conversion.ErrOverflow) {
			t.Errorf("when the storage version is %s: %v, want an overflow", why, err)
		}
	}
	got := convert(t, storing("v1beta2"), huge, "v1beta1")
	assertSame(t, "served without its remainder", got, spark("v1beta1", `spec: {image: i, driver: {}}`).With("metadata", parse(`{name: a, labels: {crdshift.dev/incomplete: "true"}}`)))
	if _, err := storing("v1beta2").Convert(got.Append(nil), "v1beta2"); !errors.Is(err, conversion.ErrIncomplete) {
		t.Errorf("storing it: %v, want a refusal", err)
	}
}

func TestAuditLooksAheadToTheNewVersion(t *testing.T) {
	findings := must.Get(newRegistry(t).Audit(spark("v1beta1", `spec: {type: R, mainApplicationFile: f, driver: {}, executor: {}}`).Append(nil)))
	if len(findings) != 1 || findings[0].Severity != "warning" || findings[0].Field != "spec.sparkVersion" {
		t.Errorf("got %v", findings)
	}
}
