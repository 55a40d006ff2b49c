package kudofile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func asJSON(text string) json.RawMessage { return must.Get(yaml.YAMLToJSON([]byte(text))) }

func TestVersion(t *testing.T) {
	inPackage := filepath.Join(t.TempDir(), "params.yaml")
	must.Do(os.WriteFile(filepath.Join(filepath.Dir(inPackage), "operator.yaml"), nil, 0o600))
	alone := filepath.Join(t.TempDir(), "params.yaml")
	for _, c := range []struct{ file, document, want string }{
		{alone, `{apiVersion: kudo.dev/v1beta2, properties: {}}`, "v1beta2"},
		{inPackage, `{parameters: []}`, "v1beta1"},
		{alone, `{parameters: []}`, ""},
		{inPackage, `{apiVersion: example.org/v1, parameters: []}`, ""},
	} {
		if got := Version(c.file, asJSON(c.document)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.document, got, c.want)
		}
	}
}

func TestConvertBothWays(t *testing.T) {
	for parameter, want := range map[string]string{
		`{name: a, displayName: A, type: map}`:  `{required: [a], properties: {a: {title: A, type: object}}}`,
		`{name: a, required: false, mine: 1}`:   `{properties: {a: {mine: 1}}}`,
		`{name: a, required: true, type: size}`: `{required: [a], properties: {a: {x-kudo-required: true, x-kudo-type: size}}}`,
	} {
		old := asJSON(`parameters: [` + parameter + `]`)
		converted := must.Get(Convert(old, "v1beta2"))
		if got := must.Get(jsontree.Parse(converted)).With("$schema", nil).With("title", nil).With("type", nil); got.String() != string(asJSON(want)) {
			t.Errorf("%s: got %s, want %s", parameter, got, want)
		}
		if back := must.Get(jsontree.Parse(must.Get(Convert(converted, "v1beta1")))); back.String() != string(old) {
			t.Errorf("%s comes back as %s", parameter, back)
		}
	}
}

func TestCheck(t *testing.T) {
	for attributes, want := range map[string][]string{
		`type: integer, default: "3"`: nil,
		`type: integer, default: ""`:  nil,
		`type: integer, default: 1.5`: {"kudo-default parameters[0].default"},
		`enum: [a, b], default: A`:    {"kudo-default parameters[0].default"},
		`defualt: a`:                  {"unknown-field parameters[0].defualt"}, //nolint:misspell // it is meant
	} {
		var got []string
		for _, f := range Check(new(asJSON(`parameters: [{name: p, `+attributes+`}]`)), []jsontree.Path{jsontree.Keys("parameters")}) {
			got = append(got, string(f.Code)+" "+f.Field)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", attributes, got, want)
		}
	}
}
