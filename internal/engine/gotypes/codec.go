package gotypes

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/quantity"
)

func decode(empty runtime.Object, v *jsontree.Value) (runtime.Object, error) {
	// No converter needs managedFields, which is often half of the object.
	v = v.Set(jsontree.Keys("metadata", "managedFields"), nil)
	var typed runtime.Object
	err := quantity.Decode(v, func(v *jsontree.Value) error {
		typed = empty.DeepCopyObject()
		// The canonical form spells 1.0 as 1, which an integer field needs.
		return kjson.UnmarshalCaseSensitivePreserveInts(v.AppendCanonical(make([]byte, 0, 256)), typed)
	})
	if err != nil {
		return nil, fmt.Errorf("decoding into %T: %w", empty, err)
	}
	return typed, nil
}

// decodeLeniently leaves out the values that the Go type rejects although the
// schema holds them, such as a malformed time or a costly quantity. The
// converter never sees those, so they pass through.
func decodeLeniently(empty runtime.Object, v *jsontree.Value) (runtime.Object, error) {
	if typed, err := decode(empty, v); err == nil {
		return typed, nil
	}
	return decode(empty, v.Retain(func(part *jsontree.Value) error {
		_, err := decode(empty, part)
		return err
	}, func(jsontree.Path, error) {}))
}

// encode returns what a converter may change of typed: all but the type's
// name, and of metadata only labels and annotations.
func encode(typed runtime.Object) (*jsontree.Value, error) {
	data, err := json.Marshal(typed)
	if err != nil {
		return nil, fmt.Errorf("encoding %T: %w", typed, err)
	}
	v, err := jsontree.Parse(data)
	if err != nil {
		return nil, err
	}
	// Both maps are always there, so that adding a first key or removing the last is a change of that key.
	keys := func(name string) jsontree.Member {
		return jsontree.Member{Name: name, Value: jsontree.NewObject(v.Get("metadata").Get(name).Members()...)}
	}
	members := slices.DeleteFunc(slices.Clone(v.Members()), func(m jsontree.Member) bool { return kube.IsResourceField(m.Name) })
	return jsontree.NewObject(append(members, jsontree.Member{Name: "metadata", Value: jsontree.NewObject(keys("labels"), keys("annotations"))})...), nil
}
