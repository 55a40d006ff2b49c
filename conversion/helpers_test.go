package conversion_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// allKinds adds to the built-in kinds those that only the tests have.
func allKinds() []conversion.Kind {
	cache := conversion.Kind{CRD: must.Get(os.ReadFile("../examples/rules/crd.yaml")), Rules: must.Get(os.ReadFile("../examples/rules/rules.yaml"))}
	return append(apis.Kinds(), widgetKind(), keeperKind(), treeKind(), jobKind(), cache)
}

func newRegistry(t testing.TB, kinds ...conversion.Kind) *conversion.Registry {
	t.Helper()
	if kinds == nil {
		kinds = allKinds()
	}
	return must.Get(conversion.NewRegistry(kinds...))
}

func parse(text string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON([]byte(text)))))
}

// spark returns a SparkApplication with the given fields, written as YAML.
func spark(version, fields string) *jsontree.Value {
	return parse(fmt.Sprintf("{apiVersion: sparkoperator.k8s.io/%s, kind: SparkApplication, metadata: {name: a}, %s}", version, fields))
}

func convert(t testing.TB, r *conversion.Registry, obj *jsontree.Value, version string) *jsontree.Value {
	t.Helper()
	out, err := r.Convert(obj.Append(nil), version)
	if err != nil {
		t.Fatalf("converting to %s: %v\n%s", version, err, obj)
	}
	return must.Get(jsontree.Parse(out))
}

// shown returns obj without the remainder, and without a converter's own.
func shown(obj *jsontree.Value) *jsontree.Value {
	path := jsontree.Keys("metadata", "annotations")
	rest := obj.At(path).With(conversion.SpecAnnotation, nil).With(conversion.StatusAnnotation, nil).With(keeperAnnotation, nil)
	if len(rest.Members()) == 0 {
		rest = nil
	}
	return obj.Set(path, rest)
}

func assertSame(t testing.TB, what string, got, want *jsontree.Value) {
	t.Helper()
	var lines []string
	for _, path := range jsontree.Differences(got, want) {
		lines = append(lines, fmt.Sprintf("%s is %.300s, want %.300s", path, got.At(path), want.At(path)))
	}
	if lines != nil {
		t.Fatalf("%s:\n%s", what, strings.Join(lines[:min(len(lines), 6)], "\n"))
	}
}
