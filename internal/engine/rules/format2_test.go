package rules_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

func file2(list string) []byte {
	return bytes.Replace(file(list), []byte("format: 1"), []byte("format: 2"), 1)
}

// ordered is like parse, but keeps the order of the fields.
func ordered(text string) *jsontree.Value {
	root, _ := (&manifest.Document{Text: "{" + text + "}"}).Root()
	return root.Order(parse(text))
}

func summary(remarks []converter.Remark) string {
	names := map[converter.Outcome]string{
		converter.Failed: "failed", converter.Retired: "retired", converter.Rewritten: "rewritten",
		converter.Overridden: "overridden", converter.Defaulted: "defaulted", converter.Manual: "manual",
	}
	var parts []string
	for _, r := range remarks {
		parts = append(parts, names[r.Outcome]+" "+r.Path.String())
	}
	return strings.Join(parts, ", ")
}

// Each rule in format 2, as its first release read it. Add to these, and never change one.
func TestFrozenFormat2RulesKeepTheirMeaning(t *testing.T) {
	editorSchema := must.Get(jsonschema.NewCompiler().Compile("../../../docs/rules.schema.json"))
	// hub is in order, and "=" if it is the input.
	for _, c := range []struct{ rules, old, hub, remarks string }{
		{`{move: a, to: c}`, `a: 1, b: 2`, `c: 1, b: 2`, ``},
		{`{move: a, to: c}`, `a: 1, c: 2`, `c: 1`, `failed c`},
		{`{move: k, to: l}, {default: "l[*].t", value: x, reason: r}`, `k: [{}, {t: z}, {t: null}]`, `l: [{t: x}, {t: z}, {t: x}]`, `defaulted k[0].t, defaulted k[2].t`},
		{`{default: a.b, value: 1, reason: r}`, `c: 1`, `=`, ``},
		{`{default: a, value: {}, reason: r}, {default: a.b, value: {z: 1, c: 2}, reason: r}`, ``, `a: {b: {z: 1, c: 2}}`, `defaulted a, defaulted a.b`},
		{`{default: s, expression: '{"m": object.t}', reason: r}`, `t: {z: 1, a: null}`, `t: {z: 1, a: null}, s: {m: {z: 1, a: null}}`, `defaulted s`},
		{`{default: s, expression: object.t, reason: r}`, `a: 1`, `=`, `manual s`},
		{`{default: s, expression: "object.?t", reason: r}`, `a: 1`, `=`, ``},
		{`{drop: [a, b.c, d], reason: r}`, `a: null, b: {c: 1}`, `b: {}`, `retired a, retired b.c`},
		{`{drop: "a[*]", is: [x], reason: r}, {manual: "a[*]", is: [z], message: m}`, `a: [x, k, z]`, `a: [k, z]`, `retired a[0], manual a[2]`},
		{`{drop: a, when: item.b, reason: r}`, `a: 1`, `=`, `manual a`},
		{`{drop: a, when: self, reason: r}`, `a: 1`, `=`, `manual a`},
		{`{merge: o.a, to: b}`, `o: {a: 1}, c: 2`, `b: 1, c: 2`, `rewritten o`},
		{`{merge: a, to: b}`, `a: {p: 1, l: [1, 2]}, b: {l: [2]}`, `b: {l: [2, 1], p: 1}`, `rewritten b.l, rewritten a`},
		{`{merge: a, to: b}`, `a: 1, b: 2`, `=`, `manual a`},
		{`{merge: a, to: b.c}`, `a: 1, b: 2`, `=`, `manual a`},
		{`{merge: a, to: b, wins: target}`, `a: 1, b: 2`, `b: 2`, `overridden a`},
		{`{merge: a, to: b, wins: source}`, `a: 1, b: 2`, `b: 1`, `overridden b, rewritten a`},
		{`{prepend: a, to: l}`, `a: x, l: [z]`, `l: [x, z]`, `rewritten l, rewritten a`},
		{`{append: a, to: l, each: '{"patch": yaml(self)}'}`, `a: [{z: "no", b: 1}], k: 1`, `l: [{patch: "z: \"no\"\nb: 1\n"}], k: 1`, `rewritten a`},
		{`{append: a, to: l, each: 'self.with({"patch": yaml(self.patch)})'}`, `a: [{patch: [{op: add, value: null}], target: t}]`, `l: [{patch: "- op: add\n  value: null\n", target: t}]`, `rewritten a`},
		{`{append: a, to: l, each: self.x}`, `a: [{x: 1}, {}]`, `=`, `manual a`},
		{`{set: "m[*].source", expression: 'object.cs.filter(c, c.alias == item.from)[0].without(["alias"])', replaces: ["m[*].from", cs]}`,
			`cs: [{alias: a, z: 1, b: 2}], m: [{from: a, k: 1}]`, `m: [{source: {z: 1, b: 2}, k: 1}]`, `rewritten m[0].from, rewritten cs`},
		{`{set: "m[*].s", expression: "object.cs[item.i]", replaces: cs}`, `cs: [a], m: [{i: 0}, {i: 1}]`, `cs: [a], m: [{i: 0, s: a}, {i: 1}]`, `manual m[1].s`},
		{`{set: a, expression: 'cel.bind(s, self, {"z": s, "b": s})', replaces: a}`, `a: 1, k: 2`, `a: {z: 1, b: 1}, k: 2`, `rewritten a`},
		{`{set: s, value: paused, replaces: p, when: item.p, wins: target}`, `p: true, s: running`, `s: running`, `overridden p`},
		{`{set: s, expression: "item.?typo", replaces: p}`, `p: 1`, `=`, `manual s`},
		{`{set: s, expression: '[duration("1s")]'}`, `p: 1`, `=`, `manual s`},
		{`{set: s, expression: 'fail("no")'}`, `p: 1`, `=`, `manual s`},
		{`{set: s, value: 1, replaces: p}`, `k: 1`, `=`, ``},
		{`{values: "l[*].v", pairs: [[a, b]], when: item.k == 1}`, `l: [{k: 1, v: a}, {k: 2, v: a}]`, `l: [{k: 1, v: b}, {k: 2, v: a}]`, `rewritten l[0].v`},
		{`{move: a, to: b, when: self > 1}`, `a: 2`, `b: 2`, `rewritten a`},
		{`{manual: a, when: self.t == 1, message: m}, {manual: a.u, message: m}`, `a: {t: 1, u: 1}`, `=`, `manual a`},
		{`{require: [a.b, c.d], message: m}`, `a: {}`, `=`, `manual a.b`},
		{`{in: a, rules: [{drop: ., when: item.x == 1, reason: r}]}`, `a: {x: 1}`, ``, `retired a`},
		{`{manual: [a, b], when: "!isStructural(self)", message: m}`, `a: {type: object}, b: {properties: {p: {}}}`, `=`, `manual b`},
		{`{set: a, expression: preserveUnknownFields(self), replaces: a}`, `a: {type: object, properties: {metadata: {type: object}, s: {type: object}}}`,
			`a: {type: object, properties: {metadata: {type: object}, s: {type: object, x-kubernetes-preserve-unknown-fields: true}}, x-kubernetes-preserve-unknown-fields: true}`, `rewritten a`},
	} {
		set := must.Get(rules.Parse("r", file2(c.rules)))[0]
		if c.hub == "=" {
			c.hub = c.old
		}
		hub := set.Convert(ordered(c.old), "v1", "v2")
		if got, want := hub.Append(nil), ordered(c.hub).Append(nil); !bytes.Equal(got, want) {
			t.Errorf("%s: the hub gets %s, want %s", c.rules, got, want)
		}
		if got := summary(set.Explain(ordered(c.old), "v1", "v2")); got != c.remarks {
			t.Errorf("%s: the remarks are %q, want %q", c.rules, got, c.remarks)
		}
		if back := set.Convert(hub, "v2", "v1"); back != hub && set.Versions["v1"].Moves == nil {
			t.Errorf("%s: the way back gives %s", c.rules, back)
		}
		if err := validate(editorSchema, file2(c.rules)); err != nil {
			t.Errorf("%s: the editors' schema says %v", c.rules, err)
		}
		if _, err := rules.Parse("r", file(c.rules)); set.Versions["v1"].Moves == nil && !strings.Contains(fmt.Sprint(err), "write format: 2") {
			t.Errorf("%s: format 1 says %v", c.rules, err)
		}
	}
}

func TestFrozenFormat2PackOpensWhole(t *testing.T) {
	data := must.Get(os.ReadFile("testdata/format2.yaml"))
	editorSchema := must.Get(jsonschema.NewCompiler().Compile("../../../docs/rules.schema.json"))
	for _, document := range bytes.Split(data, []byte("---\n")) {
		if err := validate(editorSchema, document); err != nil {
			t.Errorf("the editors' schema says %v", err)
		}
	}
	const legacy = "legacy.example.org/v1beta1"
	f := must.Get(rules.ParseFile("r", data, rules.LazyCEL))
	route := f.Sets[1]
	old := parse(`spec: {generation: 1, backend: {serviceName: a, servicePort: 80}, paths: [{backend: {servicePort: web}}]}`)
	for _, c := range []struct{ got, want string }{
		{fmt.Sprintf("%s, %s, %s", f.Packs[0].Name, f.Packs[0].Title, f.Packs[0].Releases), "shop, The Shop operator, [1.9 1.10 2.0]"},
		{f.Sets[0].Kind + " " + route.Kind + " " + route.Pack, "Route ClusterRoute shop"},
		{route.Versions["v1"].Introduced + " " + route.Versions[legacy].Deprecated + " " + route.Versions[legacy].Removed, "1.10 1.9 1.10"},
		{fmt.Sprint(*f.Sets[2].Removal), "{Policy has no successor label the namespace instead}"},
		{route.Convert(old, legacy, "v1").String(), parse(`spec: {backend: {service: {name: a, port: {number: 80}}}, paths: [{backend: {service: {port: {name: web}}}, pathType: Loose}]}`).String()},
		{route.Convert(old, legacy, "v1beta1").String(), old.Set(jsontree.Keys("spec", "generation"), nil).String()},
		{summary(route.ForPatches().Explain(parse(`spec: {paths: [{}]}`), legacy, "v1")), ""},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestFormat2MistakesAreNamed(t *testing.T) {
	const pack = "---\nformat: 2\npack: p\ntitle: P\nreleases: "
	kind := string(file2(``))
	for text, want := range map[string]string{
		string(file2(`{default: a, reason: r}`)):                                           "either value or expression",
		string(file2(`{default: "a[*]", value: 1, reason: r}`)):                            "ends in a field's name",
		string(file2(`{drop: a}`)):                                                         "reason is missing",
		string(file2(`{drop: a, when: itme, reason: r}`)):                                  "when: at character 1",
		string(file2(`{merge: "a[*].b", to: c}`)):                                          "the same list item",
		string(file2(`{merge: a, to: c, wins: new}`)):                                      "source or target",
		string(file2(`{set: a, value: 1, replaces: "l[*].b"}`)):                            "outside every list",
		string(file(``)) + "pack: p":                                                       "pack needs format 2",
		string(file(``)) + "  other/v1: []":                                                "another group needs format 2",
		kind + pack + `[1.10]`:                                                             "put it in quotes",
		kind + "pack: p\nlifecycle: {v3: {}}":                                              "neither the hub nor",
		kind + "pack: p\nlifecycle: {v1: {removed: b}}\n" + pack + "[a]":                   `"b", which is not a release`,
		kind + "pack: p\nlifecycle: {v1: {introduced: b, removed: a}}\n" + pack + "[a, b]": "in that order",
	} {
		if _, err := rules.Parse("r", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
	lazy := must.Get(rules.ParseFile("r", file2(`{drop: a, when: itme, reason: r}`), rules.LazyCEL)).Sets[0]
	if got := summary(lazy.Explain(parse(`a: 1`), "v1", "v2")); got != "manual a" {
		t.Errorf("a mistake that is compiled late gives %q", got)
	}
}

func TestFormat2RulesAreCheckedAgainstTheSchemas(t *testing.T) {
	short := strings.NewReplacer("TEXT", "type: string", "OBJECT", "type: object, properties")
	schema := func(properties, required string) *shape.Node {
		var props apiextensionsv1.JSONSchemaProps
		must.Do(yaml.Unmarshal([]byte(short.Replace("{OBJECT: {"+properties+"}, required: ["+required+"]}")), &props))
		return shape.New(&props)
	}
	for _, c := range []struct{ rules, old, oldRequired, hub, hubRequired, want string }{
		{``, `a: {TEXT, enum: [p]}`, ``, `a: {TEXT, enum: [p, q]}, b: {TEXT}`, ``, ``},
		{``, `a: {TEXT}`, ``, `a: {TEXT}`, `a`, `a is required in v2 but not in v1`},
		{``, `a: {TEXT, default: p}`, ``, `a: {TEXT, default: q}`, ``, `a defaults to "p" in v1, and to "q" in v2`},
		{``, `a: {TEXT, default: p}`, ``, `a: {TEXT}`, ``, `a defaults to "p" in v1, and has no default in v2`},
		{`{default: a, value: p, reason: r}, {require: b, message: m}`, `a: {TEXT, default: p}`, ``, `a: {TEXT}, b: {TEXT}`, `a, b`, ``},
		{`{default: a, value: q, reason: r}`, `a: {TEXT, default: p}`, ``, `a: {TEXT}`, ``, `this rule does not fit v1: the default here is "p", so writing "q" would change behaviour`},
		{`{default: z, value: q, reason: r}`, ``, ``, ``, ``, `this rule does not fit v2: there is no z`},
		{`{move: a, to: b.colur}`, `a: {TEXT}`, ``, `b: {OBJECT: {colour: {TEXT}}}`, ``, `this rule does not fit v2: there is no b.colur; did you mean "colour"?`},
		{`{move: a, to: t}, {move: t, to: b}`, `a: {TEXT}`, ``, `b: {TEXT}`, ``, ``},
		{`{move: a, to: b}, {remainder: b}`, `a: {TEXT}`, ``, ``, ``, ``},
		{`{values: a, pairs: [[p, z]]}`, `a: {TEXT, enum: [p]}`, ``, `a: {TEXT, enum: [q]}`, ``, `this rule does not fit v2: with it, a has values that only v1 allows: ["z"]`},
		{`{values: a, pairs: [[p, q]]}`, `a: {TEXT, default: p}`, ``, `a: {TEXT, default: q}`, ``, ``},
		{`{move: a, to: o.b}`, `a: {TEXT}`, `a`, `o: {OBJECT: {b: {TEXT}}, required: [b]}`, `o`, ``},
		{`{drop: a, reason: r}, {manual: b, message: m}`, `a: {TEXT}, b: {TEXT}`, ``, ``, ``, ``},
		{`{drop: a, when: "true", reason: r}`, `a: {TEXT}`, ``, ``, ``, `a is in v1 but not in v2`},
		{`{manual: a, is: [p], message: m}`, `a: {TEXT, enum: [p, q, r]}`, ``, `a: {TEXT, enum: [q]}`, ``, `a has values that only v1 allows: ["r"]`},
		{`{append: a, to: l}`, `a: {TEXT}`, `a`, `l: {type: array, items: {TEXT}}`, `l`, ``},
		{`{merge: a, to: b}`, `a: {TEXT}, b: {TEXT}`, ``, `b: {TEXT}`, `b`, `b is required in v2 but not in v1`},
		{`{set: b, value: 1, replaces: [o, o.a]}`, `o: {OBJECT: {a: {TEXT}}}`, ``, `b: {TEXT}`, ``, ``},
		{`{set: b, value: 1, replaces: z}`, ``, ``, `b: {TEXT}`, ``, `this rule does not fit v1: there is no z; use the path that the field has after the earlier rules`},
	} {
		schemas := map[string]*shape.Node{"v1": schema(c.old, c.oldRequired), "v2": schema(c.hub, c.hubRequired)}
		var got []string
		for _, f := range must.Get(rules.Parse("r", file2(c.rules)))[0].Check(schemas) {
			got = append(got, f.Message)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.rules, got, c.want)
		}
	}
}

func TestTheManualsExamplesWork(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	blocks := example.FindAllSubmatch(must.Get(os.ReadFile("../../../docs/rules.md")), -1)
	object := func(i int) *jsontree.Value { return must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON(blocks[i][1])))) }
	got := must.Get(rules.Parse("r", blocks[0][1]))[0].Convert(object(1), "v1beta1", "v1")
	if !jsontree.Equal(got, object(2)) {
		t.Errorf("the first example gives %s", got)
	}
	blocks = append(blocks, example.FindAllSubmatch(must.Get(os.ReadFile("../../../docs/pack-format.md")), -1)...)
	for _, block := range blocks[3:] {
		text := block[1]
		if !bytes.HasPrefix(text, []byte("format:")) {
			text = append(bytes.TrimSuffix(append([]byte("pack: shop\n"), file3("")...), []byte(" []\n")), bytes.ReplaceAll(append([]byte("\n"), text...), []byte("\n"), []byte("\n  "))...)
		}
		if _, err := rules.Parse("r", text); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}
