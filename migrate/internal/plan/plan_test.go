package plan_test

import (
	"os"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/plan"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

func TestAPanicIsAFindingOfItsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	const pod, service = "{apiVersion: v1, kind: Pod}\n", "{apiVersion: v1, kind: Service}\n"
	for name, text := range map[string]string{"a.yaml": pod, "b.yaml": "---\n" + service + "---\n" + pod, "c.yaml": service} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inputs, err := input.List([]string{"."}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	known := aimed.At(t)
	p, err := plan.Make(t.Context(), inputs, plan.Options{
		Purpose: plan.ToCheck, Catalog: known, Judge: new(runner.CheckManifests(known)),
		JudgeBuiltIn: func(obj *jsontree.Value) ([]kube.Finding, bool) {
			if kube.Type(obj).Kind == "Pod" {
				panic("a bug")
			}
			return nil, true
		},
	})
	if err != nil || len(p.Files) != 3 {
		t.Fatalf("got %v and the error %v", p, err)
	}
	for _, f := range p.Files {
		isReported := len(f.Notes) == 1 && strings.Contains(f.Notes[0].Message, "a bug")
		if isReported != (f.Name != "c.yaml") || (!isReported && f.Objects != 1) {
			t.Errorf("%s has %d objects and the notes %v", f.Name, f.Objects, f.Notes)
		}
	}
}
