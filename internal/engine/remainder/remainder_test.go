package remainder_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/remainder"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// withoutNotes converts to a version that has no field called note.
func withoutNotes(v *jsontree.Value) *jsontree.Value {
	return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		if step.Name == "note" {
			return nil
		}
		return withoutNotes(child)
	})
}

func TestSavedFieldsComeBack(t *testing.T) {
	// The other version also has only the first letter of a word.
	lossy := func(v *jsontree.Value) (*jsontree.Value, error) {
		return withoutNotes(v).Update(jsontree.Keys("spec", "word"), func(word *jsontree.Value) *jsontree.Value { return jsontree.NewString(word.Text()[:1]) }), nil
	}
	for _, c := range []struct{ name, original, edited, want string }{
		{"with no edit", `{word: abc, note: x}`, `{word: a}`, `{word: abc, note: x}`},
		{"an edit wins, and spares the rest", `{word: abc, note: x}`, `{word: z}`, `{word: z, note: x}`},
		{"by an item's name", `{l: [{name: a, note: x}, {name: b}]}`, `{l: [{name: b}, {name: a, v: 1}]}`, `{l: [{name: b}, {name: a, v: 1, note: x}]}`},
		{"by an item's content", `{l: [{v: 1, note: x}, {v: 2}]}`, `{l: [{v: 2}, {v: 1}]}`, `{l: [{v: 2}, {v: 1, note: x}]}`},
		{"to the second of two equal items", `{l: [{v: 1}, {v: 1, note: x}]}`, `{l: [{v: 1}, {v: 1}]}`, `{l: [{v: 1}, {v: 1, note: x}]}`},
		{"not to another item", `{l: [{name: a, note: x}]}`, `{l: [{name: b}]}`, `{l: [{name: b}]}`},
		{"not if the parent is gone", `{o: {note: x}}`, `{}`, `{}`},
	} {
		original := parse(t, `spec: `+c.original)
		converted, _ := lossy(original)
		saved := remainder.Remainder{Saved: map[string][]remainder.Entry{"v1": remainder.Diff(converted, original, shape.Anything())}}
		read, _ := remainder.Take(saved.Put(converted))
		edited := parse(t, `spec: `+c.edited)
		restored := read.Restore("v1", remainder.Conversion{
			Input: edited, Output: edited, Shape: shape.Anything(), Backward: lossy,
			Forward: func(v *jsontree.Value) (*jsontree.Value, error) { return v, nil },
		})
		if got := restored.Form; !jsontree.Equal(got.Get("spec"), parse(t, c.want)) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAnUnreadableAnnotationIsCarriedAsItIs(t *testing.T) {
	for name, text := range map[string]string{
		"damaged":              `{"format":1,`,
		"a later format":       `{"format":99,"versions":{}}`,
		"an entry in metadata": `{"format":1,"versions":{"v1":{"saved":[{"path":["metadata","name"],"value":"x"}]}}}`,
		"an entry in status":   `{"format":1,"versions":{"v1":{"saved":[{"path":["status","a"],"value":"x"}]}}}`,
	} {
		obj := parse(t, `metadata: {name: a}`).Set(jsontree.Keys("metadata", "annotations", remainder.SpecAnnotation), jsontree.NewString(text))
		r, bare := remainder.Take(obj)
		if saved, held := r.Count(); saved+held > 0 || !jsontree.Equal(r.Put(bare), obj) {
			t.Errorf("%s: %d entries are read, and it becomes %s", name, saved+held, r.Put(bare))
		}
	}
}

func TestAHeldValueStaysUntilItsFieldIsSet(t *testing.T) {
	for object, want := range map[string]int{`spec: {}`: 1, `spec: {a: 2}`: 0} {
		r, obj := remainder.Take(parse(t, object))
		r.Hold("v1", []shape.Misfit{{Path: jsontree.Keys("spec", "a"), Value: jsontree.NewInt(1)}, {Path: jsontree.Keys("spec", "b"), Value: jsontree.NewNull()}})
		r, obj = remainder.Take(r.Put(obj))
		r.Release("v1", obj)
		if _, held := r.Count(); held != want {
			t.Errorf("%s: %d values are held, want %d", object, held, want)
		}
	}
}

func parse(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	if text == "" {
		return nil
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	v, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}
