package rules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func parse(text string) *jsontree.Value {
	return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON([]byte("{" + text + "}")))))
}

// file has the rules on line 6.
func file(list string) []byte {
	return []byte("format: 1\ngroup: g\nkind: K\nhub: v2\nversions:\n  v1: [" + list + "]\n")
}

// Each rule in format 1, as the first release read it. Add to these, and never change one.
func TestFrozenRulesKeepTheirMeaning(t *testing.T) {
	editorSchema := must.Get(jsonschema.NewCompiler().Compile("../../../docs/rules.schema.json"))
	// back is the hub's form converted down again, if that is not the input.
	for _, c := range []struct{ rules, old, hub, back string }{
		{`{move: a.b, to: c.d}`, `a: {b: 1}`, `c: {d: 1}`, ``},
		{`{move: a, to: a.b}`, `a: 1`, `a: {b: 1}`, ``},
		{`{move: a, to: t}, {move: b, to: a}, {move: t, to: b}`, `a: 1, b: 2`, `a: 2, b: 1`, ``},
		{`{move: "l[*].m[*].a", to: 'l[*].m[*]["b.c"]'}`, `l: [{m: {k: {a: 1}}}, {}]`, `l: [{m: {k: {b.c: 1}}}, {}]`, ``},
		{`{retype: "a[*]", from: string, to: integer}`, `a: {p: "80", q: "007", r: many, s: "1.5"}`, `a: {p: 80, q: 7}`, `a: {p: "80", q: "7"}`},
		{`{retype: a, from: boolean, to: string}`, `a: true`, `a: "true"`, ``},
		{`{retype: a, from: object, to: string}`, `a: {z: 1, b: []}`, `a: '{"b":[],"z":1}'`, ``},
		{`{retype: "a[*]", from: number, to: integer}`, `a: [2, 2.5]`, `a: [2]`, `a: [2]`},
		{`{values: "a[*]", pairs: [[x, 1], [z, 1], [x, 2]]}`, `a: [x, z, other]`, `a: [1, 1, other]`, `a: [x, x, other]`},
		{`{listToMap: a, key: k}`, `a: [{k: z, v: 1}, {k: b}, {v: 2}, {k: z, v: 3}]`, `a: {b: {}, z: {v: 3}}`, `a: [{k: b}, {k: z, v: 3}]`},
		{`{mapToList: a, key: k, value: v}`, `a: {z: 1, b: 2}`, `a: [{k: b, v: 2}, {k: z, v: 1}]`, ``},
		{`{toList: a}, {toList: b}`, `a: 1, b: null`, `a: [1], b: null`, ``},
		{`{fromList: a}, {fromList: b}`, `a: [1, 2], b: []`, `a: 1`, `a: [1]`},
		{`{move: host, to: e.host}, {move: port, to: e.port}, {cel: e, toHub: 'self.host + ":" + string(self.port)', fromHub: '{"host": self.split(":")[0], "port": int(self.split(":")[1])}'}`,
			`host: h, port: 80`, `e: "h:80"`, ``},
		{`{cel: a, toHub: 'self.map(k, k).join()', fromHub: "null"}`, `a: {h: 1, g: 1, f: 1, e: 1, d: 1, c: 1, b: 1, a: 1}`, `a: abcdefgh`, ` `},
		{`{cel: a, toHub: "1 / self", fromHub: self}`, `a: 0`, ``, ` `},
		{`{cel: a, toHub: "lists.range(self).map(x, lists.range(self).map(z, x * z)).size()", fromHub: self}`, `a: 5000`, ``, ` `},
		{`{remainder: a}`, `a: 1`, `a: 1`, ``},
	} {
		set := must.Get(rules.Parse("r", file(c.rules)))[0]
		if c.back == "" {
			c.back = c.old
		}
		if got := set.Convert(parse(c.old), "v1", "v2"); !jsontree.Equal(got, parse(c.hub)) {
			t.Errorf("%s: the hub gets %s, want %s", c.rules, got, parse(c.hub))
		}
		if got := set.Convert(parse(c.hub), "v2", "v1"); !jsontree.Equal(got, parse(c.back)) {
			t.Errorf("%s: v1 gets %s, want %s", c.rules, got, parse(c.back))
		}
		if err := validate(editorSchema, file(c.rules)); err != nil {
			t.Errorf("%s: the editors' schema says %v", c.rules, err)
		}
	}
	for _, path := range append(must.Get(filepath.Glob("../../../apis/rules/*")), "../../../examples/rules/rules.yaml") {
		if err := validate(editorSchema, must.Get(os.ReadFile(path))); err != nil {
			t.Errorf("%s: the editors' schema says %v", path, err)
		}
	}
	if validate(editorSchema, file(`{move: a, too: b}`)) == nil {
		t.Error("the editors' schema accepts an unknown key")
	}
}

func validate(schema *jsonschema.Schema, text []byte) error {
	var value any
	must.Do(json.Unmarshal(must.Get(yaml.YAMLToJSON(text)), &value))
	return schema.Validate(value)
}

func TestMistakesAreNamedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"group: g":                                           "r:1:1: format is not 1, 2 or 3; start",
		"format: 4":                                          "r:1:1: format is not 1, 2 or 3; it needs a later crdshift",
		"format: 1\nhub: [":                                  "r:2:7: not valid YAML",
		string(file(``)) + "  v1: []":                        "r:7:3: versions.v1 is written twice",
		string(file(``)) + "  v2: []":                        "r:7:3: v2 is the hub",
		string(file(`{rename: a}`)):                          "r:6:8: a rule needs one of the keys move, retype",
		string(file(`{move: a, too: b}`)):                    `r:6:18: unknown key "too"`,
		string(file(`{move: metadata.name, to: b}`)):         "r:6:9: a rule cannot change metadata",
		string(file(`{move: "a[*].b", to: b}`)):              "r:6:8: cannot move a[*].b to b",
		string(file(`{toList: "a[0]"}`)):                     `r:6:9: "a[0]" is not a path`,
		string(file(`{retype: a, from: array, to: map}`)):    "r:6:8: retype goes between",
		string(file(`{values: a, pairs: {x: z}}`)):           "r:6:20: pairs must be a list",
		string(file(`{cel: a, toHub: slef, fromHub: self}`)): "r:6:17: toHub: at character 1: undeclared reference to 'slef'",
	} {
		if _, err := rules.Parse("r", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestRulesAreCheckedAgainstTheSchemas(t *testing.T) {
	schema := func(properties string) *shape.Node {
		var props apiextensionsv1.JSONSchemaProps
		must.Do(yaml.Unmarshal([]byte("{type: object, properties: {"+properties+"}}"), &props))
		return shape.New(&props)
	}
	const text, number = `{type: string}`, `{type: integer}`
	for _, c := range []struct{ rules, old, hub, want string }{
		{``, `a: ` + text, `b: ` + text, "warning a is in v1 but not in v2; warning b is in v2 but not in v1"},
		{`{remainder: a}, {remainder: b}`, `a: ` + text, `b: ` + text, ""},
		{`{move: o.a, to: b}`, `o: {type: object, properties: {a: ` + text + `}}`, `b: ` + text, ""},
		{`{move: a, to: b}`, `a: ` + text, `b: ` + number, "error this rule does not fit v2: with it, b has the type string in v1, and integer in v2"},
		{`{move: colur, to: b}`, `colour: ` + text, `b: ` + text, `error this rule does not fit v1: there is no colur; did you mean "colour"?`},
		{`{move: a, to: b}`, `a: ` + text + `, b: ` + text, `b: ` + text, "error this rule does not fit v1: this version has its own b, which the move would hide; move that away first"},
		{`{retype: a, from: integer, to: string}`, `a: ` + text, `a: ` + text, "error this rule does not fit v1: its type here is string, not integer"},
		{`{values: a, pairs: [[p, q]]}`, `a: {type: string, enum: [p, r]}`, `a: {type: string, enum: [q]}`, `warning a has values that only v1 allows: ["r"]`},
		{`{values: a, pairs: [[on, q]]}`, `a: ` + text, `a: ` + text, "error this rule does not fit v1: it cannot be true here; YAML reads a bare yes, no, on or off as a boolean"},
		{`{listToMap: a, key: id}`, `a: {type: array, items: {type: object}}`, `a: {type: object}`, `error this rule does not fit v1: its items have no string field "id"`},
		{`{fromList: a}`, `a: {type: array, items: ` + text + `}`, `a: ` + text, ""},
		{`{cel: a, toHub: self, fromHub: self}, {toList: a.b}`, `a: ` + text, `a: {type: object}`, ""},
		{`{remainder: z}`, ``, ``, "error neither v1 nor v2 has z"},
	} {
		var got []string
		for _, f := range must.Get(rules.Parse("r", file(c.rules)))[0].Check(map[string]*shape.Node{"v1": schema(c.old), "v2": schema(c.hub)}) {
			if got = append(got, fmt.Sprint(f.Severity, " ", f.Message)); f.File != "r" || f.Line != 6 {
				t.Errorf("%s: the place is %s:%d", c.rules, f.File, f.Line)
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.rules, got, c.want)
		}
	}
}
