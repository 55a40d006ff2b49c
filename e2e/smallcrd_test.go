package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// An API server takes about a second over each write to one of Spark's CRDs, nearly all of it for
// the pod's types that they embed. A test that writes a CRD often, and uses none of those, leaves them out.

// withoutPodTypes returns a CRD, or a part of one, without the largest fields of the driver and the executor, and without volumes.
func withoutPodTypes(v *jsontree.Value) *jsontree.Value {
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if step.Name == "driver" || step.Name == "executor" {
			child = child.Set(jsontree.Keys("properties", "template"), nil)
		}
		if slices.Contains([]string{"affinity", "initContainers", "sidecars", "lifecycle", "volumes"}, step.Name) {
			return nil
		}
		return withoutPodTypes(child)
	})
}

// smallChart returns a copy of the chart whose CRDs are [withoutPodTypes].
func smallChart(t testing.TB) string {
	dir := t.TempDir()
	must.Do(os.CopyFS(dir, os.DirFS("../deploy/chart")))
	for _, path := range must.Get(filepath.Glob(filepath.Join(dir, "generated", sparkGroup+"_*.json"))) {
		crd := must.Get(jsontree.Parse(must.Get(os.ReadFile(path))))
		must.Do(os.WriteFile(path, withoutPodTypes(crd).Append(nil), 0o600))
	}
	return dir
}
