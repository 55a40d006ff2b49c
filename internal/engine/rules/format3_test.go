package rules_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func file3(list string) []byte {
	return bytes.Replace(file(list), []byte("format: 1"), []byte("format: 3"), 1)
}

// Each rule in format 3, as its first release read it. Add to these, and never change one.
func TestFrozenFormat3RulesKeepTheirMeaning(t *testing.T) {
	editorSchema := must.Get(jsonschema.NewCompiler().Compile("../../../docs/rules.schema.json"))
	// hub is in order. It and back are "=" for the value before them.
	for _, c := range []struct{ rules, old, hub, back, remarks string }{
		{`{dropEmpty: [a, b, c, d, e, f]}`, `a: {}, b: [], c: "", d: null, e: 0, f: [{}]`, `e: 0, f: [{}]`, `=`, `rewritten a, rewritten b, rewritten c, rewritten d`},
		{`{dropEmpty: [a.b, a]}`, `a: {b: []}`, ``, `=`, `rewritten a.b, rewritten a`},
		{`{dropEmpty: [a, b], is: [0]}`, `a: 0, b: ""`, `b: ""`, `=`, `rewritten a`},
		{`{drop: a, quiet: true, reason: r}`, `a: 1`, ``, `=`, `rewritten a`},
		{`{fromList: a}`, `a: []`, ``, `=`, `rewritten a`},
		{`{move: a, to: b}, {back: [{set: v, expression: 'item.b + "/v1"'}]}`, `a: g`, `b: g`, `a: g, v: g/v1`, ``},
		{`{in: "l[*]", rules: [{back: [{default: k, value: 1, reason: r}]}]}`, `l: [{}]`, `=`, `l: [{k: 1}]`, ``},
		{`{in: "l[*]", when: item.v == 1, rules: [{values: v, pairs: [[1, 2]]}, {move: a, to: b}]}`, `l: [{v: 1, a: x}, {v: 2, a: x}]`, `l: [{v: 2, b: x}, {v: 2, a: x}]`, `=`, `rewritten l[0].v, rewritten l[0].a`},
		{`{in: "l[*]", when: "true", rules: [{in: "m[*]", when: item.k == object.k, rules: [{manual: a, message: m}]}]}`, `k: 1, l: [{m: [{k: 2, a: 1}, {k: 1, a: 1}]}]`, `=`, `=`, `manual l[0].m[1].a`},
		{`{in: a, when: item.typo, rules: [{drop: b, reason: r}]}`, `a: {b: 1}`, `=`, `=`, `manual a`},
		{`{retype: a, from: yaml, to: object}`, `a: "z: on\nb:\n"`, `a: {z: "on", b: null}`, `a: "z: \"on\"\nb: null\n"`, ``},
		{`{retype: "a[*]", from: yaml, to: object}`, `a: ["k: 1\nk: 2", "k: 1\n---\nk: 2", "- k", "k: .inf"]`, `a: []`, `=`, `failed a[0], failed a[1], failed a[2], failed a[3]`},
		{`{set: a, expression: nullsAsEmpty(parseYAML(self)), replaces: a}`, `a: "z: {grpc: , l: [null]}\nd: 2020-01-01"`, `a: {z: {grpc: {}, l: [null]}, d: "2020-01-01"}`, `=`, `rewritten a`},
		{`{set: a, expression: parseYAML(self), replaces: a}`, `a: "p: &p {k: 1, m: 1}\nq: {<<: *p, k: 2}"`, `a: {p: {k: 1, m: 1}, q: {k: 2, m: 1}}`, `=`, `rewritten a`},
		{`{manual: [a, b], when: hasComments(self), message: m}`, `a: "k: 1 # why", b: "k: '#'"`, `=`, `=`, `manual a`},
	} {
		set := must.Get(rules.Parse("r", file3(c.rules)))[0]
		if c.hub == "=" {
			c.hub = c.old
		}
		if c.back == "=" {
			c.back = c.hub
		}
		hub := set.Convert(ordered(c.old), "v1", "v2")
		if got, want := hub.Append(nil), ordered(c.hub).Append(nil); !bytes.Equal(got, want) {
			t.Errorf("%s: the hub gets %s, want %s", c.rules, got, want)
		}
		if got := set.Convert(hub, "v2", "v1"); !jsontree.Equal(got, parse(c.back)) {
			t.Errorf("%s: the way back gives %s, want %s", c.rules, got, parse(c.back))
		}
		if got := summary(set.Explain(ordered(c.old), "v1", "v2")); got != c.remarks {
			t.Errorf("%s: the remarks are %q, want %q", c.rules, got, c.remarks)
		}
		if err := validate(editorSchema, file3(c.rules)); err != nil {
			t.Errorf("%s: the editors' schema says %v", c.rules, err)
		}
		if _, err := rules.Parse("r", file2(c.rules)); err == nil && !strings.Contains(c.rules, "fromList") {
			t.Errorf("%s: format 2 accepts it", c.rules)
		}
	}
}

// shop returns the frozen pack, and its sets by kind.
func shop() (rules.Pack, map[string]*rules.Set) {
	f := must.Get(rules.ParseFile("r", must.Get(os.ReadFile("testdata/format3.yaml"))))
	sets := map[string]*rules.Set{}
	for _, set := range must.Get(f.Packs[0].Join(f.Sets, f.Lifecycles)) {
		sets[set.Kind] = set
	}
	return f.Packs[0], sets
}

func TestFrozenFormat3PackOpensWhole(t *testing.T) {
	editorSchema := must.Get(jsonschema.NewCompiler().Compile("../../../docs/rules.schema.json"))
	for _, document := range bytes.Split(must.Get(os.ReadFile("testdata/format3.yaml")), []byte("---\n")) {
		if err := validate(editorSchema, document); err != nil {
			t.Errorf("the editors' schema says %v", err)
		}
	}
	pack, sets := shop()
	route, basket := sets["Route"], sets["Basket"]
	answered := func(value string) *rules.Set {
		return route.WithAnswers(map[string]string{"shop/discounts": value}).ForRelease("2.0")
	}
	old := ordered(`metadata: {annotations: {example.org/pin: p, k: v}}, spec: {discount: 1, backend: {serviceName: a, servicePort: 80}}`)
	unanswered := route.Explain(parse(`spec: {discount: 1}`), "v1beta1", "v1")[0]
	blocked := parse(`metadata: {annotations: {example.org/old: x}}, spec: {legacy: 1, template: .Updated, backend: {servicePort: 80}}`)
	for _, c := range []struct{ got, want any }{
		{len(sets), 3},
		{pack.Guide, "https://shop.example.org/upgrade"},
		{pack.NewestFirst(route), "[v1 v1beta1 v1alpha1 legacy.example.org/v1beta1]"},
		{[]bool{route.Versions["v1alpha1"].Manual, route.Versions["v1beta1"].Manual, route.HasRules(), basket.HasRules()}, "[true false true false]"},
		{route.Versions["legacy.example.org/v1beta1"].Removed + " " + route.Versions["v1"].Stored, "1.1 2.0"},
		{[]bool{pack.Serves(route.Versions["v1"].Lifecycle, "1.0"), pack.Serves(route.Versions["v1"].Lifecycle, "1.0.3")}, "[false true]"},
		{basket.Hub + " " + sets["Coupon"].Hub + " " + sets["Coupon"].Removal.Hint, "v1 v1 write a Voucher"},
		{basket.Versions["v1alpha1"].NeverServed, true},
		{basket.WithAnswers(map[string]string{"shop/channel": "experimental"}).Versions["v1alpha1"].Removed, "3.0"},
		{pack.AnswersThatServe(basket.Versions["v1alpha1"], "2.0"), "[shop/channel=experimental]"},
		{answered("keep").Convert(old, "v1beta1", "v1"), parse(`metadata: {annotations: {k: v}}, spec: {pin: p, rebate: 1, backend: {service: {name: a, port: {number: 80}}}}`)},
		{answered("drop").Convert(parse(`spec: {discount: 1}`), "v1beta1", "v1"), parse(`spec: {}`)},
		{route.Convert(parse(`spec: {}`), "v1beta1", "v1"), parse(`spec: {syntax: v2}`)},
		{unanswered.Code, "revived-field"},
		{unanswered.Hint, "--answer shop/discounts=drop removes them; --answer shop/discounts=keep activates the discounts"},
		{summary(route.ForRelease("1.1").Unmet(blocked, "v1")), "manual spec.template"},
		{summary(route.Unmet(blocked, "v1")), "manual metadata.annotations.example.org/old, manual spec.template, manual spec.legacy"},
		{summary(route.Unmet(blocked, "v1beta1")), "manual metadata.annotations.example.org/old, manual spec.template, manual spec.backend.service.name"},
		{route.Unmet(parse(`spec: {template: 1}`), "v1")[0].Code, "not-checked"},
		{[]bool{route.HasPreconditions(), basket.HasPreconditions()}, "[true false]"},
	} {
		if got, want := fmt.Sprint(c.got), fmt.Sprint(c.want); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFormat3MistakesAreNamed(t *testing.T) {
	const pack = "pack: p\n---\nformat: 3\npack: p\ntitle: P\nreleases: [a]\nquestions: {q: {answers: {k: keeps}}}"
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "f%d: [{use: f%d}, {use: f%[2]d}], ", i, i+1)
	}
	for text, want := range map[string]string{
		string(file3(`{use: f}`)): `no fragment named "f"`,
		string(file3(`{use: f}`)) + "fragments: {f: [{use: g}], g: [{use: f}]}":      `r:7:32: the fragment "f" uses itself`,
		string(file3(`{use: f0}`)) + "fragments: {" + doubling.String() + "f40: []}": "more than 10000 rules",
		string(file3(`{question: q}`)):                                               "a question belongs to a pack",
		string(file3(`{question: z, unanswered: [{dropEmpty: a}]}`)) + pack:          `p has no question "z"`,
		string(file3(`{question: q, answers: {z: [{dropEmpty: a}]}}`)) + pack:        `has no answer "z"`,
		string(file3(`{dropEmpty: a, since: b}`)) + pack:                             `"b", which is not a release`,
		string(file3(`{manual: a, code: overflow, message: m}`)):                     "code must be",
		string(file3(`{dropEmpty: metadata.labels.a}`)):                              "cannot change metadata",
		string(file3(`{dropEmpty: metadata.name}`)) + pack:                           "cannot change metadata",
		string(file3(`{back: [{back: []}]}`)):                                        "back cannot be inside",
		string(file3(``)) + "preconditions: [{drop: a, reason: r}]\n" + pack:         "one of the keys forbid, require",
		string(file2(``)) + "preconditions: []":                                      "preconditions needs format 3",
	} {
		if _, err := rules.Parse("r", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.300s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestWhatAnExpressionReads(t *testing.T) {
	for when, want := range map[string]string{
		`self == "object"`:                                 "reads [] tests [] own [l[*].a]",
		`self.item.object == 1 // object.b`:                "reads [] tests [] own [l[*].a.item.object]",
		`object.b.exists(item, item.c == object.d)`:        "reads [b d] tests [] own []",
		`cel.bind(object, item.b, object.c)`:               "reads [l[*].b] tests [] own []",
		`has(object.b.c) && item.?d.hasValue()`:            "reads [] tests [b.c l[*].d] own []",
		`item.?b.orValue(null) != null`:                    "reads [] tests [l[*].b] own []",
		`item.?b.orValue(null) == 1`:                       "reads [l[*].b] tests [] own []",
		`object["b"] .c[item.k].size() == 0`:               "reads [b.c l[*].k] tests [] own []",
		`object.?metadata.?labels[?"k"].orValue("") == ""`: "reads [metadata.labels.k] tests [] own []",
	} {
		touch := must.Get(rules.Parse("r", file2(`{manual: "l[*].a", message: m, when: '`+when+`'}`)))[0].Dependencies("v1", "v2")[0]
		if got := fmt.Sprintf("reads %v tests %v own %v", touch.Reads, touch.Tests, touch.OwnReads); got != want {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
	dependencies := must.Get(rules.Parse("r", file3(`{in: "l[*]", when: item.k == 1, rules: [{drop: a, reason: r}]}`)))[0].Dependencies("v1", "v2")
	if got := fmt.Sprint(len(dependencies), dependencies[0].Field, dependencies[0].Reads, dependencies[0].Inactive(parse(`l: [{k: 2}]`))); got != "1 l[*].a [l[*].k] true" {
		t.Errorf("a block's touch is %s", got)
	}
}

func TestHalfMigratedObjects(t *testing.T) {
	_, sets := shop()
	route := sets["Route"].ForRelease("2.0")
	const done = `backend: {service: {name: a, port: {number: 80}}}`
	// finished is "=" for the input, and "manual" and a path for none.
	for _, c := range []struct{ spec, leftovers, finished string }{
		{done + `, owner: o, config: {}, mode: WhenIdle, paths: [{}], validation: null`, ``, `=`},
		{`paths: [{backend: {serviceName: a, servicePort: 80}}]`, `spec.paths[0].backend.serviceName spec.paths[0].backend.servicePort`, `paths: [{` + done + `, type: Loose}]`},
		{done + `, paths: [{backend: {servicePort: 80}, type: T}], owner: o`, `spec.paths[0].backend.servicePort`, done + `, paths: [{backend: {service: {port: {number: 80}}}, type: T}], owner: o`},
		{`mode: Idle, config: "k: v"`, `spec.config spec.mode`, `mode: WhenIdle, config: {k: v}`},
		{`validation: client, paths: [{}]`, `spec.validation`, `paths: [{}]`},
		{`backend: {serviceName: b, service: {name: a}}`, `spec.backend.serviceName`, `manual spec.backend.serviceName`},
		{`discount: 1`, `spec.discount`, `manual spec.discount`},
	} {
		obj := parse(`spec: {` + c.spec + `}`)
		var paths []string
		for _, l := range route.Leftovers(obj) {
			paths = append(paths, l.Path.String())
		}
		if got := strings.Join(paths, " "); got != c.leftovers {
			t.Errorf("%s: the leftovers are %q, want %q", c.spec, got, c.leftovers)
		}
		switch out, remarks := route.Finish(obj); {
		case c.finished == "=" && out == obj:
		case out == nil && summary(remarks) == c.finished:
		case c.finished == "=" || strings.HasPrefix(c.finished, "manual") || !jsontree.Equal(out, parse(`spec: {`+c.finished+`}`)):
			t.Errorf("%s: it is finished as %s (%s), want %s", c.spec, out, summary(remarks), c.finished)
		}
	}
}

func TestWhatCanBeReadInTwoWaysIsNotFinished(t *testing.T) {
	for _, c := range []struct{ rules, object, leftovers string }{
		{`{move: a, to: b}, {cel: t, toHub: self * 1000, fromHub: self / 1000}`, `a: 1, t: 5`, `[a]`},
		{`{move: a, to: b}, {move: p, to: t}, {move: q, to: p}, {move: t, to: q}`, `a: 1, p: 1, q: 2`, `[a]`},
		{"{move: a, to: b}]\n  v0: [{move: a, to: c}", `a: 1`, `[a]`},
	} {
		set := must.Get(rules.Parse("r", file2(c.rules)))[0]
		var paths []jsontree.Path
		for _, l := range set.Leftovers(parse(c.object)) {
			paths = append(paths, l.Path)
		}
		if out, remarks := set.Finish(parse(c.object)); out != nil || len(remarks) == 0 || fmt.Sprint(paths) != c.leftovers {
			t.Errorf("%s: with the leftovers %s, it is finished as %s", c.rules, paths, out)
		}
	}
}
