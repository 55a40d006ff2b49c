package ownership_test

import (
	"fmt"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

func TestAbsent(t *testing.T) {
	set := parse(t, `{"f:spec": {".": {}, "f:size": {}, "f:tls": {"f:key": {}}, "f:kept": {},
		"f:peers": {'k:{"name":"gone"}': {"f:addr": {}}, 'k:{"name":"b"}': {".": {}, "f:name": {}, "f:addr": {}}}}}`)
	got := fmt.Sprint(ownership.Absent(set, parse(t, `{spec: {kept: 0, peers: [{name: a}, {name: b}]}}`)))
	if want := "[spec.peers[1].addr spec.size spec.tls]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLists(t *testing.T) {
	obj := parse(t, `{peers: [{name: a, addr: x}]}`)
	field := jsontree.Keys("peers").Child(jsontree.Index(0), jsontree.Key("addr"))
	for set, want := range map[string]bool{
		`{"f:peers": {}}`: true,
		`{"f:peers": {'k:{"name":"a"}': {"f:addr": {}}}}`: true,
		`{"f:peers": {'k:{"name":"b"}': {"f:addr": {}}}}`: false,
		`{"f:peers": {'k:{"name":"a"}': {}}}`:             false,
		`{}`:                                              false,
	} {
		if got := ownership.Lists(parse(t, set), obj, field); got != want {
			t.Errorf("%s: got %t, want %t", set, got, want)
		}
	}
}
