package conversion_test

import (
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var seeds = flag.Int("seeds", 100, "objects to generate for each law, kind and pair of versions") //nolint:gochecknoglobals // a test flag

// trial is one generated object, to be converted from version a to b.
type trial struct {
	testing.TB
	*generate.Generator
	registry *conversion.Registry
	kind     conversion.Resource
	shapes   map[string]*shape.Node
	schemas  map[string]*structural.Structural
	a, b     string
	object   *jsontree.Value
}

func (t trial) to(version string, obj *jsontree.Value) *jsontree.Value {
	t.Helper()
	return convert(t, t.registry, obj, version)
}

// bare returns an object without the defaults that the webhook fills in and does not save. To the API server it is the
// same. They are written out, so that no other field can come or go unseen.
func (t trial) bare(obj *jsontree.Value) *jsontree.Value {
	if obj.Get("apiVersion").Text() != "spark.apache.org/v1" || t.kind.Kind != "SparkApplication" {
		return obj
	}
	for _, field := range []string{"restartConfig.restartCounterResetMillis", "resourceRetainDurationMillis", "ttlAfterStopMillis"} {
		if path := must.Get(jsontree.ParsePattern("spec.applicationTolerations." + field)); obj.At(path).String() == "-1" {
			obj = obj.Set(path, nil)
		}
	}
	return obj
}

func (t trial) assertSame(what string, got, want *jsontree.Value) {
	t.Helper()
	assertSame(t, what, t.bare(got), t.bare(want))
}

// The laws share their registries and schemas, which never change and take long to make.
var builtInTrials, corpusTrials sharedTrials //nolint:gochecknoglobals // each is made once

type sharedTrials struct {
	once   sync.Once
	trials []trial
}

func (s *sharedTrials) get(registry func() *conversion.Registry) []trial {
	s.once.Do(func() { s.trials = trialsOf(registry()) })
	return s.trials
}

func forEachTrial(t *testing.T, law func(trial)) {
	t.Parallel()
	t.Run("built-in", func(t *testing.T) {
		forEachKind(t, builtInTrials.get(func() *conversion.Registry { return newRegistry(t) }), *seeds, law)
	})
	t.Run("corpus", func(t *testing.T) {
		paths := slices.Concat(corpus.Files(t, "flink/crds/*/*.yml"), corpus.Files(t, "apache-spark/crds/*/*.yaml"))
		forEachKind(t, corpusTrials.get(func() *conversion.Registry {
			var crds [][]byte
			for _, crd := range corpus.Read(t, paths...) {
				crds = append(crds, crd.Append(nil))
			}
			withRules := slices.DeleteFunc(apis.Kinds(), func(k conversion.Kind) bool { return k.Rules == nil })
			return must.Get(newRegistry(t, withRules...).WithCRDs(crds...))
		}), *seeds/2, law)
	})
}

// trialsOf returns a trial for each kind, which has no versions or object yet.
func trialsOf(r *conversion.Registry) (trials []trial) {
	for _, kind := range r.Resources() {
		if !kind.HasSchema {
			continue
		}
		tr := trial{registry: r, kind: kind, shapes: map[string]*shape.Node{}, schemas: map[string]*structural.Structural{}}
		for _, v := range must.Get(r.CRD(kind.GroupKind)).Spec.Versions {
			var internal apiextensions.JSONSchemaProps
			must.Do(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.Schema.OpenAPIV3Schema, &internal, nil))
			tr.shapes[v.Name] = shape.New(v.Schema.OpenAPIV3Schema)
			tr.schemas[v.Name] = must.Get(structural.NewStructural(&internal))
		}
		trials = append(trials, tr)
	}
	return trials
}

func forEachKind(t *testing.T, trials []trial, count int, law func(trial)) {
	if len(trials) == 0 {
		t.Fatal("no kind has a schema")
	}
	if testing.Short() {
		count /= 10
	}
	for _, tr := range trials {
		kind := tr.kind
		for _, tr.a = range kind.Versions {
			for _, tr.b = range kind.Versions {
				if tr.a != tr.b {
					t.Run(fmt.Sprintf("%s/%s/%s", kind.Kind, tr.a, tr.b), func(t *testing.T) { runTrials(t, tr, count, law) })
				}
			}
		}
	}
}

func runTrials(t *testing.T, tr trial, count int, law func(trial)) {
	seed := 0
	defer func() {
		if t.Failed() {
			t.Logf("seed %d: %.500s", seed, tr.object)
		}
	}()
	for ; seed < count; seed++ {
		tr.TB, tr.Generator = t, generate.New(uint64(seed), "100m", "250m", "1500m", "1000m", "120",
			"spark.kubernetes.initContainer.image", "spark.kubernetes.mountDependencies.timeout", "integer", "map", "fast", "Disk", "90s", "RunningWithPartialCapacity")
		tr.object = tr.Object(tr.shapes[tr.a], tr.kind.Group+"/"+tr.a, tr.kind.Kind)
		law(tr)
	}
}

// edit makes a few edits, some of them to fields that the conversion touched.
func (t trial) edit(version string, obj *jsontree.Value) *jsontree.Value {
	return t.Edits(t.shapes[version], obj, jsontree.Differences(shown(obj), t.object))
}

func TestRoundTrip(t *testing.T) {
	forEachTrial(t, func(t trial) {
		there := t.to(t.b, t.object)
		back := t.to(t.a, there)
		t.assertSame("the round trip", shown(back), t.object)
		t.assertSame("a second trip, remainder included", t.to(t.b, back), there)
	})
}

func TestEditsWin(t *testing.T) {
	forEachTrial(t, func(t trial) {
		edited := t.edit(t.b, t.to(t.b, t.object))
		t.assertSame("the edited object after a trip", shown(t.to(t.b, t.to(t.a, edited))), shown(edited))
	})
}

func TestAnyRoute(t *testing.T) {
	forEachTrial(t, func(t trial) {
		there := t.to(t.b, t.object)
		edited := t.edit(t.b, there)
		editedBack := t.to(t.a, edited)
		for _, c := range t.kind.Versions {
			t.assertSame("the way through "+t.b+" to "+c, shown(t.to(c, there)), shown(t.to(c, t.object)))
			t.assertSame("an edit's way through "+t.a+" to "+c, shown(t.to(c, editedBack)), shown(t.to(c, edited)))
		}
	})
}

// differing is written out, so that it does not depend on the declarations under test.
func differing(kind conversion.Resource) (patterns []jsontree.Path) {
	const spark = `@.driver.cores @.driver.coreRequest @.driver.securityContext @.driver.podSecurityContext
		@.executor.cores @.executor.coreRequest @.executor.securityContext @.executor.podSecurityContext
		@.sparkConf["spark.kubernetes.initContainer.image"] @.sparkConf["spark.kubernetes.mountDependencies.timeout"]
		@.sparkConf["spark.kubernetes.mountDependencies.jarsDownloadDir"] @.sparkConf["spark.kubernetes.mountDependencies.filesDownloadDir"]
		@.sparkConf["spark.kubernetes.mountDependencies.maxSimultaneousDownloads"]`
	const flink = "status.error status.reconciliationStatus.error status.reconciliationStatus.lastReconciledSpec "
	const widget = "spec.size spec.replicas spec.seconds spec.millis"
	fields := map[string]string{
		"SparkApplication.sparkoperator.k8s.io":          strings.ReplaceAll(spark, "@", "spec"),
		"ScheduledSparkApplication.sparkoperator.k8s.io": strings.ReplaceAll(spark, "@", "spec.template"),
		"Widget.example.org":                             widget,
		"Keeper.example.org":                             widget,
		"Job.example.org":                                "spec.state spec.files spec.group spec.policy",
		"Cache.example.org":                              "spec.size spec.replicas spec.scale.replicas spec.port spec.mode spec.host spec.hosts spec.timeout spec.timeoutSeconds spec.env spec.peers",
		"Instance.kudo.dev":                              "spec.parameters",
		"OperatorVersion.kudo.dev":                       "spec.parameters",
		"PackageParameters.kudo.dev":                     "parameters properties required type title $schema",
		"FlinkDeployment.flink.apache.org":               flink + "spec.flinkConfiguration[*]",
		"FlinkSessionJob.flink.apache.org":               flink + "spec.clusterId spec.deploymentName",
		"SparkApplication.spark.apache.org": `status.currentState.currentStateSummary status.stateTransitionHistory[*].currentStateSummary
			status.currentAttemptSummary.stateTransitionHistory[*].currentStateSummary status.previousAttemptSummary.stateTransitionHistory[*].currentStateSummary`,
	}[kind.String()]
	for _, text := range strings.Fields("apiVersion " + fields) {
		patterns = append(patterns, must.Get(jsontree.ParsePattern(text)))
	}
	return patterns
}

func TestMinimal(t *testing.T) {
	forEachTrial(t, func(t trial) {
		patterns := differing(t.kind)
		want, _ := t.shapes[t.b].Fit(t.object)
		got := t.bare(shown(t.to(t.b, t.object)))
		for _, path := range jsontree.Differences(got, want) {
			// An object may come or go with a field that differs. Its own fields are listed too.
			isAncestor := func(pattern jsontree.Path) bool {
				return len(path) < len(pattern) && path.HasPrefix(pattern[:len(path)]) && (got.At(path) == nil || want.At(path) == nil) && got.At(path).Items() == nil && want.At(path).Items() == nil
			}
			if !slices.ContainsFunc(patterns, path.HasPrefix) && !slices.ContainsFunc(patterns, isAncestor) {
				t.Fatalf("%s is %s, and was %s", path, got.At(path), want.At(path))
			}
		}
	})
}

func (t trial) spoil(obj *jsontree.Value) *jsontree.Value {
	return t.Spoil(obj, "stray", "memoryLimit", "coreRequest", "colour")
}

// assertFits asks the API server's own pruning.
func (t trial) assertFits(version string, obj *jsontree.Value) {
	t.Helper()
	var u map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(obj.Append(nil), &u); err != nil {
		t.Fatal(err)
	}
	before := runtime.DeepCopyJSON(u)
	unknown := pruning.PruneWithOptions(u, t.schemas[version], true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(u, t.schemas[version])
	if _, misfits := t.shapes[version].Fit(obj); !reflect.DeepEqual(u, before) || len(misfits) > 0 {
		t.Fatalf("%s cannot hold the output: unknown %v, misfits %v", version, unknown, misfits)
	}
}

func TestTotalAndFits(t *testing.T) {
	forEachTrial(t, func(t trial) {
		spoilt := t.spoil(t.object)
		there := t.to(t.b, spoilt)
		back := t.to(t.a, there)
		t.assertFits(t.b, there)
		t.assertFits(t.a, back)

		fitted, misfits := t.shapes[t.a].Fit(spoilt)
		t.assertSame("the good part after a round trip", shown(back), fitted)
		remainder := back.Get("metadata").Get("annotations")
		for _, m := range misfits {
			text := remainder.Get(conversion.SpecAnnotation).Text() + remainder.Get(conversion.StatusAnnotation).Text()
			if m.Value.Kind() != jsontree.Null && back.At(m.Path) == nil && !strings.Contains(text, `"value":`+m.Value.String()) {
				t.Fatalf("%s, %s, is not in the remainder %s", m.Path, m.Value, text)
			}
		}
	})
}

func TestPure(t *testing.T) {
	forEachTrial(t, func(t trial) {
		input := t.spoil(t.edit(t.b, t.to(t.b, t.object))).Append(nil)
		kept := bytes.Clone(input)
		if first, second := must.Get(t.registry.Convert(input, t.a)), must.Get(t.registry.Convert(input, t.a)); !bytes.Equal(first, second) || !bytes.Equal(input, kept) {
			t.Fatalf("two runs differ, or the input changed:\n%s\n%s", first, second)
		}
	})
}

// TestSafe gives an object another's remainder, in part overwritten with junk.
func TestSafe(t *testing.T) {
	forEachTrial(t, func(t trial) {
		donor := t.to(t.b, t.object)
		victim := t.Object(t.shapes[t.b], t.kind.Group+"/"+t.b, t.kind.Kind)
		if t.IntN(2) == 0 {
			victim = shown(t.edit(t.b, donor))
		}
		forged := t.Forge(victim, donor)
		there := t.to(t.a, forged)
		t.assertFits(t.a, there)
		t.assertSame("metadata", shown(there).Get("metadata"), victim.Get("metadata"))
		// A made-up record may add the value that it calls stranded, which /validate rejects. It cannot hide or change one.
		want := (*catalog.Catalog)(t.registry).Lookup(t.kind.GroupKind).WithPlacedValues(forged)
		if lost := loss.OfData(shown(victim), shown(want)); len(lost) > 0 {
			t.Fatalf("a record replaces %s", lost[0].Path)
		}
		t.assertSame("the view of the version that it was written through", shown(t.to(t.b, there)), shown(want))
	})
}

// Only Go types declare fields, so only their kinds are tried.
func TestDeclaredFieldsAreEnough(t *testing.T) {
	t.Parallel()
	kinds := slices.DeleteFunc(allKinds(), func(k conversion.Kind) bool { return k.Fields == nil })
	if len(kinds) == 0 {
		t.Fatal("no kind declares its fields")
	}
	declared := newRegistry(t, kinds...)
	for i := range kinds {
		kinds[i].Fields = nil
	}
	whole := newRegistry(t, kinds...)
	forEachKind(t, trialsOf(declared), *seeds, func(t trial) {
		t.assertSame("with only the declared fields", t.to(t.b, t.object), convert(t, whole, t.object, t.b))
	})
}

func TestServingGivesTheSameBytes(t *testing.T) {
	forEachTrial(t, func(t trial) {
		input := t.spoil(t.object).Append(nil)
		want := must.Get(t.registry.Convert(input, t.b))
		for range 2 { // the second time, the converter's result is remembered
			k := (*catalog.Catalog)(t.registry).Lookup(t.kind.GroupKind)
			if got, _, err := k.Convert(must.Get(jsontree.Parse(input)), t.b, converter.Cached); err != nil || !bytes.Equal(got.Append(nil), want) {
				t.Fatalf("got %s, %v", got, err)
			}
		}
	})
}

func TestManifestsAgreeWithTheWebhook(t *testing.T) {
	forEachTrial(t, func(t trial) {
		t.object = t.bare(t.object) // a stash keeps a default that the author wrote
		served := t.to(t.b, t.object)
		if !t.kind.Kindless { // which has no annotations
			stashed := must.Get(t.registry.ConvertManifest(t.object.Append(nil), t.b, conversion.StashLoss))
			t.assertSame("with a stash", must.Get(jsontree.Parse(stashed.Object)), served)
		}
		lossy := must.Get(t.registry.ConvertManifest(t.object.Append(nil), t.b, conversion.AllowLoss))
		t.assertSame("with loss allowed", shown(must.Get(jsontree.Parse(lossy.Object))), shown(served))
	})
}
