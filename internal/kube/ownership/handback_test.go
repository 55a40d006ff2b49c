package ownership_test

import (
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

func TestDeputy(t *testing.T) {
	obj := parse(t, `{spec: {a: 1, shared: 1, atomic: [1], items: [{id: p, v: 1}, {id: q, v: 1}]}, metadata: {managedFields: [
		{manager: one, operation: Apply, fieldsV1: {"f:spec": {"f:a": {}, "f:shared": {}, "f:items": {'k:{"id":"p"}': {}}}}},
		{manager: two-b, operation: Update, fieldsV1: {"f:spec": {"f:atomic": {}, "f:shared": {}, "f:items": {'k:{"id":"q"}': {"f:v": {}}}}}}]}}`)
	for field, want := range map[string]string{
		"spec.a":          "crdshift-for-Apply-one",
		"spec.atomic[0]":  "crdshift-for-Update-two-b",
		"spec.items[0].v": "crdshift-for-Apply-one",
		"spec.items[1].v": "crdshift-for-Update-two-b",
		"spec.items":      "crdshift-for-nobody",
		"spec.shared":     "crdshift-for-nobody",
	} {
		path, _ := obj.Resolve(field)
		if got := ownership.Deputy(obj, []jsontree.Path{path}); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
}

// An interrupted run leaves these names in the cluster, so they must never change.
func TestHandBackFrozenNames(t *testing.T) {
	const deputy = `{manager: crdshift-for-Apply-a-b, operation: Update, time: "2", fieldsV1: {"f:y": {}}}`
	for _, c := range []struct{ why, entries, want string }{
		{"no deputy", `[{manager: crdshift}]`, ``},
		{"to its manager", `[{manager: a-b, operation: Apply, time: "1", fieldsV1: {"f:x": {}}}, ` + deputy + `]`, `[{manager: a-b, operation: Apply, time: "2", fieldsV1: {"f:x": {}, "f:y": {}}}]`},
		{"to one that has lost its entry", `[{manager: a-b, operation: Update}, ` + deputy + `]`, `[{manager: a-b, operation: Update}, {manager: a-b, operation: Apply, time: "2", fieldsV1: {"f:y": {}}}]`},
		{"to nobody", `[{manager: crdshift-for-nobody, fieldsV1: {"f:y": {}}}]`, `[{}]`},
	} {
		got := ownership.HandBack(parse(t, c.entries))
		if c.want == "" && got != nil || c.want != "" && !jsontree.Equal(got, parse(t, c.want)) {
			t.Errorf("%s: got %s", c.why, got)
		}
	}
}

func TestReclaim(t *testing.T) {
	entry := func(manager, set string) string {
		return `{manager: ` + manager + `, operation: Apply, fieldsV1: {"f:spec": {` + set + `}}}`
	}
	const item = `"f:items": {'k:{"id":"p"}': {.: {}, "f:v": {}}}`
	was := parse(t, `{spec: {a: 1, b: 1, items: [{id: p, v: 1}]}}`)
	now := parse(t, `{spec: {a: 1, b: 2, items: [{id: q}, {id: p, v: 1}]}}`)
	for _, c := range []struct{ why, entries, claims, want string }{
		{"from crdshift", entry("crdshift", `"f:a": {}`), entry("one", `"f:a": {}`), entry("one", `"f:a": {}`)},
		{"to two managers", ``, entry("one", `"f:a": {}`) + "," + entry("two", `"f:a": {}`), entry("one", `"f:a": {}`) + "," + entry("two", `"f:a": {}`)},
		{"an item that has moved in its list", entry("one", `"f:a": {}`), entry("one", item), entry("one", `"f:a": {}, `+item)},
		{"not a field that has a new owner", entry("two", `"f:a": {}`), entry("one", `"f:a": {}`), ``},
		{"not a field that has another value", entry("two", `"f:a": {}`), entry("one", `"f:b": {}`), ``},
	} {
		got := ownership.Reclaim(parse(t, "["+c.entries+"]"), ownership.Unchanged(parse(t, "["+c.claims+"]"), was, now))
		if (got == nil) != (c.want == "") || (got != nil && !jsontree.Equal(got, parse(t, "["+c.want+"]"))) {
			t.Errorf("%s: got %s", c.why, got)
		}
	}
}
