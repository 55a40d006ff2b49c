package rules_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestAFailedRuleIsExplained(t *testing.T) {
	const toInteger = `from: string, to: integer}`
	for _, c := range []struct{ rules, from, in, paths, reason string }{
		{`{retype: a, ` + toInteger, "v1", `a: "1"`, "", ""},
		{`{move: a, to: b.c}, {retype: "b.c[*]", ` + toInteger, "v1", `a: ["1", many]`, "a[1]", "the retype rule at r:6: it cannot be read as the type integer"},
		{`{retype: a, from: integer, to: string}, {move: a, to: b}`, "v2", `b: many`, "b", "integer"},
		{`{listToMap: a, key: k}, {retype: "a[*].v", ` + toInteger, "v1", `a: [{k: p, v: "1"}, {k: q, v: x}]`, "a[1].v", "integer"},
		{`{retype: "a[*]", ` + toInteger + `, {cel: "a[*]", toHub: "1 / self", fromHub: self}`, "v1", `a: [x, "1", "0", "0"]`, "a[0] a[2] a[3]", "the cel rule at r:6: division by zero"},
		{`{move: h, to: e.h}, {move: p, to: e.p}, {cel: e, toHub: self.x, fromHub: self}`, "v1", `h: 1, p: 2`, "h p", "no such key: x"},
		{`{listToMap: a, key: k, value: v}`, "v1", `a: [{k: p, v: 1}, {v: 1}, {k: p, v: 2, note: x}]`, "a[0] a[1] a[2].note", "only each item's v"},
		{`{listToMap: a, key: k}`, "v2", `a: {p: 1}`, "a.p", "not an object"},
		{`{toList: a}`, "v2", `a: [1, 2]`, "a[1]", "first item"},
		{`{move: s.a, to: s.b}`, "v1", `s: {a: 1, b: 2}`, "s.b", "moves to its place"},
		{`{move: a, to: b.c}`, "v1", `a: 1, b: 2`, "b", "moves to its place"},
	} {
		to := map[string]string{"v1": "v2", "v2": "v1"}[c.from]
		var paths []string
		var last string
		for _, r := range must.Get(rules.Parse("r", file(c.rules)))[0].Explain(parse(c.in), c.from, to) {
			paths = append(paths, r.Path.String())
			last = r.Message
			if r.Outcome != converter.Failed || !strings.HasPrefix(r.Message, r.Path.String()) {
				t.Errorf("%s: got %+v", c.rules, r)
			}
		}
		if strings.Join(paths, " ") != c.paths || !strings.Contains(last, c.reason) {
			t.Errorf("%s: got %q and %q, want %q and %q", c.rules, paths, last, c.paths, c.reason)
		}
	}
}

func celRule(expression string) *rules.Set {
	return must.Get(rules.Parse("r", file(`{cel: a, toHub: '`+expression+`', fromHub: self}`)))[0]
}

func TestExpressionsAreBounded(t *testing.T) {
	doubled := "[[self]]" + strings.Repeat(".map(s, [s, s])", 40)
	for expression, want := range map[string]string{
		`lists.range(100000).map(a, a).size()`:  "[]",
		doubled:                                 "64 MiB",
		doubled + " == " + doubled:              "64 MiB",
		`lists.range(100000).distinct()`:        "64 MiB",
		`self.replace("x", self)`:               "64 MiB",
		`self.split("").join(self)`:             "64 MiB",
		`lists.range(9999).all(i, self != "y")`: "64 MiB",
		`sign(quantity("1e-999999999"))`:        "too large a number",
		`lists.range(180).map(i, self)`:         "larger than 16 MiB",
	} {
		got := celRule(expression).Explain(parse("a: "+strings.Repeat("x", 100_000)), "v1", "v2")
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%.60s: got %v, want %s", expression, got, want)
		}
	}
}

func TestResultsKeepNoObjectInMemory(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	set := celRule("self")
	before := live()
	for i := range 100 {
		set.Convert(must.Get(jsontree.Parse(fmt.Appendf(nil, `{"a": {"k": %d}, "b": "%s"}`, i, strings.Repeat("x", 200_000)))), "v1", "v2")
	}
	if grown := live() - before; grown > 2<<20 {
		t.Errorf("%d bytes stay in use", grown)
	}
	runtime.KeepAlive(set)
}
