package conversion_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	ctrlconversion "sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// Tree has lists with no key, and Go types that lag its schema: they lack note. Only v2 omits an empty kids.
func treeKind() conversion.Kind {
	const version = `{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
		mode: {type: string},
		items: {type: array, items: {type: object, properties: {note: {type: string}, rank: {type: integer},
			kids: {type: array, items: {type: object, properties: {note: {type: string}, tags: {type: array, items: {type: string}}}}}}}}}}}}}}`
	return conversion.Kind{
		CRD:      fmt.Appendf(nil, `spec: {group: example.org, names: {kind: Tree, plural: trees}, versions: [`+version+`, `+version+`]}`, "v1", "v2"),
		Hub:      &treeV2{},
		Versions: []conversion.Version{{Name: "v1", Type: &treeV1{}}, {Name: "v2", Type: &treeV2{}}},
	}
}

type kid struct {
	Tags []string `json:"tags,omitempty"`
}

type itemV1 struct {
	Rank int64 `json:"rank,omitempty"`
	Kids []kid `json:"kids"`
}

type itemV2 struct {
	Rank int64 `json:"rank,omitempty"`
	Kids []kid `json:"kids,omitempty"`
}

type treeSpec[Item any] struct {
	Mode  string `json:"mode,omitempty"`
	Items []Item `json:"items,omitempty"`
}

type (
	treeV1 struct{ widget[treeSpec[itemV1]] }
	treeV2 struct{ widget[treeSpec[itemV2]] }
)

func (*treeV2) Hub()                             {}
func (t *treeV1) DeepCopyObject() runtime.Object { return copyOf(t) }
func (t *treeV2) DeepCopyObject() runtime.Object { return copyOf(t) }

func (t *treeV1) ConvertFrom(hub ctrlconversion.Hub) error { return copyFields(hub, t) }

// ConvertTo copies the list, unless the mode, which no generated object has, asks for more.
func (t *treeV1) ConvertTo(hub ctrlconversion.Hub) error {
	switch items := t.Spec.Items; t.Spec.Mode {
	case "count from one":
		for i := range items {
			items[i].Rank++
		}
	case "sort":
		slices.SortStableFunc(items, func(a, b itemV1) int { return cmp.Compare(a.Rank, b.Rank) })
	case "filter and double":
		t.Spec.Items = slices.DeleteFunc(items, func(item itemV1) bool { return item.Rank == 1 })
		for i := range t.Spec.Items {
			t.Spec.Items[i].Rank *= 2
		}
	}
	return copyFields(t, hub)
}

func tree(version, mode string, items *jsontree.Value) *jsontree.Value {
	return parse(fmt.Sprintf(`{apiVersion: example.org/%s, kind: Tree, metadata: {name: a}, spec: {mode: %q, items: %s}}`, version, mode, items))
}

func TestACopiedListIsUnchanged(t *testing.T) {
	t.Parallel()
	r := newRegistry(t, treeKind())
	var forms []*jsontree.Value
	for _, text := range []string{`{}`, `{kids: []}`, `{kids: [{}]}`, `{kids: [{tags: []}]}`, `{kids: [{tags: [], note: x}, {note: z}]}`, `{rank: 0}`} {
		forms = append(forms, parse(text))
	}
	for n := range len(forms) * len(forms) * len(forms) {
		var items []*jsontree.Value
		for _, note := range []string{"first", "second", "third"} {
			items = append(items, forms[n%len(forms)].With("note", jsontree.NewString(note)))
			n /= len(forms)
		}
		list := jsontree.NewArray(items...)
		for from, to := range map[string]string{"v1": "v2", "v2": "v1"} {
			assertSame(t, "the webhook's "+to+" of "+list.String(), convert(t, r, tree(from, "copy", list), to), tree(to, "copy", list))
		}
		result := must.Get(r.ConvertManifest(tree("v2", "copy", list).Append(nil), "v1", conversion.RefuseLoss))
		assertSame(t, "the manifest of "+list.String(), must.Get(jsontree.Parse(result.Object)), tree("v1", "copy", list))
	}
}

func TestAFieldThatTheTypesLackFollowsItsItem(t *testing.T) {
	r := newRegistry(t, treeKind())
	for _, c := range []struct{ mode, items, want string }{
		{"count from one", `[{rank: 1, note: a}, {rank: 2, note: b}]`, `[{rank: 2, note: a}, {rank: 3, note: b}]`},
		{"sort", `[{rank: 2, note: a, kids: []}, {rank: 1, note: b}, {rank: 2, note: c}]`, `[{rank: 1, note: b}, {rank: 2, note: a, kids: []}, {rank: 2, note: c}]`},
		{"filter and double", `[{rank: 1, note: a}, {rank: 2, note: b}, {rank: 4, note: c}]`, `[{rank: 4, note: b}, {rank: 8, note: c}]`},
	} {
		assertSame(t, c.mode, shown(convert(t, r, tree("v1", c.mode, parse(c.items)), "v2")), tree("v2", c.mode, parse(c.want)))
	}
}
