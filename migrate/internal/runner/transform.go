package runner

import (
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Transform returns a task for a source that knows the kind of each of its objects. What do returns becomes the [Result].
func Transform(do func(*engine.Kind, *jsontree.Value) (*jsontree.Value, []kube.Finding, error)) Task {
	return Task{do: do}
}
