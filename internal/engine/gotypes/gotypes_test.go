package gotypes_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/gotypes"
	"github.com/crdshift/crdshift/internal/jsontree"
)

type port struct {
	Number int `json:"number"`
}

type hub struct {
	metav1.TypeMeta `json:",inline"`
	Millis          int    `json:"millis,omitempty"`
	Ports           []port `json:"ports,omitempty"`
	Count           int    `json:"count,omitempty"`
	Always          string `json:"always"`
}

func (*hub) Hub()                             {}
func (h *hub) DeepCopyObject() runtime.Object { return new(*h) }

// spoke counts in seconds, and has its ports in the opposite order and one lower.
type spoke struct {
	metav1.TypeMeta `json:",inline"`
	Seconds         int    `json:"seconds,omitempty"`
	Ports           []port `json:"ports,omitempty"`
	Count           int    `json:"count"`
}

func (s *spoke) DeepCopyObject() runtime.Object { return new(*s) }
func (*spoke) ConvertFrom(conversion.Hub) error { return errors.New("no way back") }

func (s *spoke) ConvertTo(to conversion.Hub) error {
	if s.Seconds < 0 {
		panic("negative")
	}
	h := to.(*hub)
	h.Millis = 1000 * s.Seconds
	h.Count = s.Count
	for _, p := range slices.Backward(s.Ports) {
		h.Ports = append(h.Ports, port{p.Number + 1})
	}
	return nil
}

func convert(obj *jsontree.Value, from, to string, fields ...jsontree.Path) (*jsontree.Value, error) {
	c := gotypes.New(&hub{}, map[string]gotypes.Version{"v1": {Type: &spoke{}}, "v2": {Type: &hub{}}}, fields)
	return c.Convert(obj, converter.Request{From: converter.Version{Name: from, Shape: shape.Anything()}, To: converter.Version{Name: to, Shape: shape.Anything()}})
}

func TestOnlyTheDifferenceReachesTheObject(t *testing.T) {
	for _, c := range []struct {
		name, input, want string
		fields            []jsontree.Path
	}{
		{name: "a changed field", input: `{seconds: 2}`, want: `{millis: 2000}`},
		{name: "no zero is added", input: `{}`, want: `{}`},
		{name: "no zero is omitted", input: `{count: 0}`, want: `{count: 0}`},
		{name: "a field that the types lack", input: `{seconds: 1, newer: {a: 1}}`, want: `{millis: 1000, newer: {a: 1}}`},
		{name: "a value that the types refuse", input: `{seconds: 1, count: many}`, want: `{millis: 1000, count: many}`},
		{name: "a field follows its item", input: `{ports: [{number: 1, newer: a}, {number: 2}, {number: 3}]}`, want: `{ports: [{number: 4}, {number: 3}, {number: 2, newer: a}]}`},
		{name: "only declared fields", input: `{seconds: 1, ports: [{number: 1}]}`, want: `{millis: 1000, ports: [{number: 1}]}`, fields: []jsontree.Path{jsontree.Keys("seconds"), jsontree.Keys("millis")}},
	} {
		if got, err := convert(parse(t, c.input), "v1", "v2", c.fields...); err != nil || !jsontree.Equal(got, parse(t, c.want)) {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestAFailureIsAnError(t *testing.T) {
	for _, c := range []struct{ input, from, to, want string }{
		{`{seconds: -1}`, "v1", "v2", "panicked: negative (at github.com/crdshift/crdshift/internal/engine/gotypes/gotypes_test.go:"},
		{`{}`, "v2", "v1", "ConvertFrom: no way back"},
	} {
		if _, err := convert(parse(t, c.input), c.from, c.to); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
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

func TestTypesWithNoFieldsMayChangeAnyField(t *testing.T) {
	versions := map[string]gotypes.Version{"v1": {Type: &spoke{}}, "v2": {Type: &hub{}}}
	if got := fmt.Sprint(gotypes.New(&hub{}, versions, nil).Fields()); got != "[always count millis ports seconds]" {
		t.Errorf("with no fields, they may change %s", got)
	}
	if got := fmt.Sprint(gotypes.New(&hub{}, versions, []jsontree.Path{jsontree.Keys("seconds")}).Fields()); got != "[seconds]" {
		t.Errorf("with a field, they may change %s", got)
	}
}
