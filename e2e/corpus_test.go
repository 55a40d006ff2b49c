package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// rehearseCreate sends an object as kubectl create --dry-run=server does.
func (c *testCluster) rehearseCreate(plural string, obj *jsontree.Value) error {
	_, err := c.try(http.MethodPost, fmt.Sprintf("/apis/%s/namespaces/default/%s?fieldValidation=Strict&dryRun=All", obj.Get("apiVersion").Text(), plural), obj)
	return err
}

func inDefault(obj *jsontree.Value) *jsontree.Value {
	return obj.Set(jsontree.Keys("metadata", "namespace"), nil).Set(jsontree.Keys("metadata", "resourceVersion"), nil)
}

func TestUpstreamAgreesOnTheConvertedCorpus(t *testing.T) {
	paths := corpus.Files(t, "spark/v1beta1/*.yaml")
	tableField := regexp.MustCompile(`^apiVersion$|\.(cores|coreRequest|securityContext|podSecurityContext|initContainerImage)\b|\.sparkConf\b|Download|\.downloadTimeout`)
	conversions := sync.OnceValue(func() (ended []*process) {
		for _, path := range paths {
			p := start(t, "", "convert", path)
			_ = p.Wait() // its status is compared with the server's below
			ended = append(ended, p)
		}
		return ended
	})
	onBothServers(t, func(t *testing.T, c *testCluster) {
		for _, crd := range corpus.Objects(t, "spark/crds/HEAD/*.yaml") {
			c.install(crd)
		}
		accepted := 0
		for n, p := range conversions() {
			path := paths[n]
			before, after := manifest.Split(string(must.Get(os.ReadFile(path)))), manifest.Split(p.stdout.String())
			var verdict error
			for i, doc := range after {
				in, _ := before[i].Value()
				out, _ := doc.Value()
				if !strings.HasPrefix(in.Get("apiVersion").Text(), sparkGroup) {
					continue
				}
				if jsontree.Equal(in, out) { // it would lack a field that only v1beta2 requires, so it is not converted
					draft := must.Get(jsontree.Parse(must.Get(builtIn().Convert(in.Append(nil), "v1beta2"))))
					err := c.rehearseCreate(strings.ToLower(in.Get("kind").Text())+"s", inDefault(draft))
					assertContains(t, "the server's answer about "+path, fmt.Sprint(err), "Required value")
					verdict = errors.Join(verdict, err)
					continue
				}
				assertEqual(t, path, out.Get("apiVersion").Text(), sparkGroup+"/v1beta2")
				for _, changed := range jsontree.Differences(in, out) {
					if !tableField.MatchString(changed.String()) {
						t.Errorf("%s: %s changed", path, changed)
					}
				}
				verdict = errors.Join(verdict, c.rehearseCreate(strings.ToLower(out.Get("kind").Text())+"s", inDefault(out)))
			}
			if status := p.ProcessState.ExitCode(); status > 1 || (verdict == nil) != (status == 0) {
				t.Errorf("%s: the server says %v, and crdshift exits with %d:\n%s", path, verdict, status, &p.stderr)
			}
			if verdict == nil {
				accepted++
			}
		}
		t.Logf("%d of %d accepted", accepted, len(paths))
		if accepted == 0 || accepted == len(paths) {
			t.Errorf("%d of %d accepted; the corpus has both sorts", accepted, len(paths))
		}
	})
}

var unknownField = regexp.MustCompile(`unknown field ("(?:[^"\\]|\\.)*")`)

// compareVerdicts sends mutations of the objects to the server and to Check, and counts the verdicts.
func compareVerdicts(t *testing.T, crds, objects []*jsontree.Value, count int) {
	c, registry := inProcess(t), builtIn()
	shapes, plurals := map[string]*shape.Node{}, map[string]string{}
	for _, crd := range crds {
		c.install(crd)
		registry = must.Get(registry.WithCRDs(crd.Append(nil)))
	}
	for _, kind := range registry.Resources() {
		if !kind.HasSchema {
			continue
		}
		crd := must.Get(registry.CRD(kind.GroupKind))
		for _, v := range crd.Spec.Versions {
			shapes[kind.Group+"/"+v.Name+kind.Kind], plurals[kind.Kind] = shape.New(v.Schema.OpenAPIV3Schema), crd.Spec.Names.Plural
		}
	}
	typeOf := func(obj *jsontree.Value) string { return obj.Get("apiVersion").Text() + obj.Get("kind").Text() }
	objects = slices.DeleteFunc(objects, func(obj *jsontree.Value) bool { return shapes[typeOf(obj)] == nil })

	verdicts := make([]string, count)
	inParallel(t, count, 4, func(seed int) error {
		g := generate.New(uint64(seed), "tcp", "Always", "10s")
		obj := inDefault(objects[seed%len(objects)])
		for range 1 + g.IntN(2) {
			obj = mutate(g, shapes[typeOf(obj)], obj)
		}
		var err error
		if verdicts[seed], err = compareVerdict(registry, obj, c.rehearseCreate(plurals[obj.Get("kind").Text()], obj)); err != nil {
			t.Errorf("seed %d: %v\n%.600s", seed, err, obj)
		}
		return nil
	})
	counts := map[string]int{}
	for _, verdict := range verdicts {
		counts[verdict]++
	}
	t.Log(counts)
	for _, verdict := range []string{"accepted", "unknown field", "invalid"} {
		if counts[verdict] < count/20 {
			t.Errorf("only %d of %d mutations were %s", counts[verdict], count, verdict)
		}
	}
}

func compareVerdict(registry *conversion.Registry, obj *jsontree.Value, server error) (verdict string, _ error) {
	var ours, theirs []string
	messages := map[string]bool{}
	for _, f := range must.Get(registry.Check(obj.Append(nil))) {
		if f.Severity == finding.Error {
			messages[f.Message] = true
		}
		if f.Code == finding.UnknownField {
			ours = append(ours, f.Field)
		}
	}
	for _, match := range unknownField.FindAllStringSubmatch(fmt.Sprint(server), -1) {
		theirs = append(theirs, must.Get(strconv.Unquote(match[1])))
	}
	slices.Sort(theirs)
	agree := (server == nil) == (len(messages) == 0)
	switch {
	case server == nil:
		verdict = "accepted"
	case theirs != nil:
		verdict, agree = "unknown field", agree && slices.Equal(ours, theirs)
	case apierrors.IsInvalid(server):
		verdict, agree = "invalid", agree && ours == nil
	default:
		verdict = "undecodable" // the server stops at metadata of a wrong type, before it looks for unknown fields
	}
	if !agree {
		return verdict, fmt.Errorf("the server says %w, and we say %q", server, slices.Sorted(maps.Keys(messages)))
	}
	return verdict, nil
}

func mutate(g *generate.Generator, schema *shape.Node, obj *jsontree.Value) *jsontree.Value {
	path := g.Place(obj)
	choice := g.IntN(10)
	switch {
	case choice == 0:
		return obj.Set(generate.Pick(g, jsontree.Keys("metadata", "lables"), jsontree.Keys("metadata", "labels", "a"), jsontree.Keys("metadata", "name"),
			jsontree.Keys("metadata", "annotations"), jsontree.Keys("metadata", "finalizers"), jsontree.Keys("status"), jsontree.Keys("status", "stray")), g.Junk())
	case choice <= 2 && obj.At(path).Kind() == jsontree.Object:
		return obj.Set(path.Child(jsontree.Key(generate.Pick(g, "stray", "a.b", "metadata", "Name"))), g.Junk())
	case len(path) == 0 || choice > 4:
		return g.Edit(schema, obj)
	case choice <= 3 && path.Last().IsKey():
		return obj.Set(path, nil).Set(path.Parent().Child(jsontree.Key(path.Last().Name+"s")), obj.At(path))
	}
	return obj.Set(path, g.Junk())
}

func TestCheckAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	count := 500
	if testing.Short() {
		count = 100
	}
	for name, globs := range map[string][2]string{
		"Spark":   {"spark/crds/HEAD/*.yaml", "spark/v1beta2/*.yaml"},
		"Flink":   {"flink/crds/v1beta1/*.yml", "flink/v1beta1/*.yaml"},
		"KUDO":    {"kudo/crds/v1beta1/*.yaml", "kudo/v1beta1/*/*.yaml"},
		"Uniffle": {"uniffle/crds/after/*.yaml", "uniffle/examples/at-pr548/*.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compareVerdicts(t, corpus.Objects(t, globs[0]), corpus.Objects(t, globs[1]), count)
		})
	}
	t.Run("CEL", func(t *testing.T) {
		t.Parallel()
		docs := manifest.Split(string(must.Get(os.ReadFile(filepath.Join("testdata", "routes.yaml")))))
		crd, _ := docs[0].Value()
		obj, _ := docs[1].Value()
		compareVerdicts(t, []*jsontree.Value{crd}, []*jsontree.Value{obj}, count)
	})
}

func TestCheckBlamesAStaleInstalledCRD(t *testing.T) {
	t.Parallel()
	crds := corpus.Objects(t, "spark/crds/v2.1.1/*_sparkapplications.yaml")
	c, path := inProcess(t), filepath.Join(t.TempDir(), "app.json")
	c.install(crds[0])
	must.Do(os.WriteFile(path, app("v1beta2", "a", newSpec).Append(nil), 0o600))
	// A newer CRD among the inputs does not hide that the cluster's is old.
	r := start(t, c.kubeconfig, "check", "--cluster", "--format=json", path, corpus.Files(t, "spark/crds/v2.2.0")[0]).report(1)
	assertEqual(t, "findings", brief(r), []string{"error unknown-field a spec.executor.memoryLimit"})
	assertEqual(t, "the cause", r.Findings[0].Cause, finding.StaleCRD)
	if hint := r.Findings[0].Hint; !strings.Contains(hint, "2.2.0") || !strings.Contains(hint, "--server-side") {
		t.Errorf("the hint is %q", hint)
	}
}
