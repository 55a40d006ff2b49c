package engine

import (
	"cmp"
	"fmt"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// drop is a field of a version that its converter leaves out of others on purpose.
type drop struct {
	field  jsontree.Path // a pattern
	reason string
}

// Drop declares that the converter leaves a field of the version out on purpose. It fails for a field that the schema lacks.
func (v *Version) Drop(field, reason string) error {
	pattern, err := jsontree.ParsePattern(field)
	if err != nil {
		return err
	}
	node, err := v.Shape()
	if err != nil {
		return err
	}
	for _, step := range pattern {
		if step.IsKey() || node == nil {
			node = node.Child(step)
		} else {
			node = cmp.Or(node.Values, node.Child(step))
		}
	}
	switch {
	case node == nil || kube.IsResourceField(pattern[0].Name):
		return fmt.Errorf("%s is listed as dropped, but the schema has no such field", field)
	case reason == "":
		return fmt.Errorf("%s is dropped with no reason; say why nothing depends on it", field)
	}
	v.drops = append(v.drops, drop{pattern, reason})
	return nil
}

// droppedOnPurpose has a remark for each such field of the input that did not come back.
func (t *roundTrip) droppedOnPurpose() (remarks []converter.Remark) {
	for _, d := range t.kind.Version(t.From.Name).drops {
		t.fitted.Walk(func(path jsontree.Path, _ *jsontree.Value) bool {
			if len(path) == len(d.field) && path.HasPrefix(d.field) && t.back.At(path) == nil {
				remarks = append(remarks, converter.Remark{Outcome: converter.Retired, Path: path, Message: fmt.Sprintf("%s is removed: %s", path, d.reason)})
			}
			return len(path) < len(d.field) && path.HasPrefix(d.field[:len(path)])
		})
	}
	return remarks
}
