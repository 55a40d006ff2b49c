package jsontree_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/jsontree"
)

func TestMatchItems(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		want                []int
	}{
		{"reordered", `[a, b, c]`, `[c, a, b]`, []int{2, 0, 1}},
		{"equal items, in order", `[a, b, a]`, `[a, a]`, []int{0, 2}},
		{"one added", `[a]`, `[b, a]`, []int{-1, 0}},
		{"by name", `[{name: a, v: 1}, {name: b, v: 2}]`, `[{name: b, v: 3}, {name: a, v: 4}]`, []int{1, 0}},
		{"by a unique field", `[{id: a, v: 1}, {id: b, v: 2}]`, `[{id: b, v: 3}]`, []int{1}},
		{"not by a shared field", `[{id: a, v: 1}, {id: a, v: 2}]`, `[{id: a, v: 3}]`, []int{-1}},
		{"by position", `[1, 2]`, `[3, 4]`, []int{0, 1}},
		{"an item that lost a field looks like another", `[{a: 1, b: 2}, {a: 1}]`, `[{a: 1}, {a: 1}]`, []int{0, 1}},
		{"no source is used twice", `[{name: a}]`, `[{name: a, v: 1}, {name: a, v: 2}]`, []int{0, -1}},
	} {
		if got := jsontree.MatchItems(parse(t, c.before), parse(t, c.after)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAlign(t *testing.T) {
	for _, c := range []struct{ name, before, after, form, want string }{
		{"nothing moved", `{l: [{name: a}]}`, `{l: [{name: a, v: 1}]}`, `{l: [{name: a, x: 1}]}`, `{l: [{name: a, x: 1}]}`},
		{"reordered", `{l: [a, b]}`, `{l: [b, a]}`, `{l: [A, B], other: [1, 2]}`, `{l: [B, A], other: [1, 2]}`},
		{"the last removed", `[a, b]`, `[a]`, `[A, B]`, `[A]`},
		{"one added", `[a]`, `[b, a]`, `[A]`, `[null, A]`},
		{"a list inside an item that moved", `[{name: a, l: [1, 2]}, {name: b}]`, `[{name: b}, {name: a, l: [2, 1]}]`, `[{l: [one, two]}, B]`, `[B, {l: [two, one]}]`},
		{"a form that lacks the list", `{l: [a, b]}`, `{l: [b, a]}`, `{}`, `{}`},
	} {
		got := jsontree.Align(parse(t, c.before), parse(t, c.after), jsontree.ByContent).Apply(parse(t, c.form))
		if !jsontree.Equal(got, parse(t, c.want)) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// The texts are JSON, since order and spelling count.
func TestRebase(t *testing.T) {
	for _, c := range []struct{ name, src, base, out, want string }{
		{"no change keeps the spelling", `{"a":1.0}`, `{"a":1}`, `{"a":1}`, `{"a":1.0}`},
		{"a field that base lacks stays", `{"x":1,"a":1}`, `{"a":1}`, `{"a":2}`, `{"x":1,"a":2}`},
		{"what both add cancels out", `{"a":1}`, `{"a":1,"z":{}}`, `{"a":2,"z":{}}`, `{"a":2}`},
		{"a removal", `{"a":1,"b":2}`, `{"a":1,"b":2}`, `{"b":2}`, `{"b":2}`},
		{"a new field follows its neighbour", `{"a":1,"c":3}`, `{"a":1,"c":3}`, `{"a":1,"b":2,"c":3}`, `{"a":1,"b":2,"c":3}`},
		{"a change inside what src lacks", `{}`, `{"o":{"z":0}}`, `{"o":{"z":0,"a":1}}`, `{"o":{"a":1}}`},
		{"items by position", `[{"a":1,"x":1},2.0]`, `[{"a":1},2]`, `[{"a":3},2]`, `[{"a":3,"x":1},2.0]`},
		{"a list of another length", `[1,2]`, `[1,2]`, `[3]`, `[3]`},
	} {
		got := jsontree.Rebase(parseJSON(t, c.src), parseJSON(t, c.base), parseJSON(t, c.out))
		if text := string(got.Append(nil)); text != c.want {
			t.Errorf("%s: got %s, want %s", c.name, text, c.want)
		}
	}
}

func TestEqualAndDifferences(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`{"a":1,"b":"\u0041"}`, `{"b":"A","a":1e0}`, `[]`},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, `[a]`},
		{`{"a":null}`, `{}`, `[a]`},
		{`{"a":[]}`, `{"a":{}}`, `[a]`},
		{`{"a":1}`, `{"a":"1"}`, `[a]`},
		{`{"a":[1,2]}`, `{"a":[1,3]}`, `[a[1]]`},
		{`{"a":[1,2]}`, `{"a":[1]}`, `[a]`},
		{`{}`, `{"a":{"b":1}}`, `[a a.b]`},
	} {
		a := parseJSON(t, c.a)
		b := parseJSON(t, c.b)
		if got := fmt.Sprint(jsontree.Differences(a, b)); got != c.want || jsontree.Equal(a, b) != (c.want == "[]") {
			t.Errorf("%s and %s differ at %s, want %s; Equal is %t", c.a, c.b, got, c.want, jsontree.Equal(a, b))
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{``, `{`, `{"a":1}x`, `1 2`, `[1,]`, `{a:1}`} {
		if v, err := jsontree.Parse([]byte(text)); err == nil {
			t.Errorf("%q is read as %s", text, v)
		}
	}
}

func TestPatterns(t *testing.T) {
	for text, steps := range map[string]int{`spec.size`: 2, `spec.ports[*].name`: 4, `spec.conf["a.b"]`: 3, ``: 0, `a..b`: 0, `a[0]`: 0, `a["b`: 0} {
		path, err := jsontree.ParsePattern(text)
		if len(path) != steps || (err == nil) != (steps > 0) || err == nil && path.Pattern() != text {
			t.Errorf("%q is read as %q, %v; want %d steps", text, path.Pattern(), err, steps)
		}
	}
}

func TestSetLeavesItsInputAlone(t *testing.T) {
	const text = `{"a":{"b":1},"l":[1,2]}`
	v := parseJSON(t, text)
	for _, c := range []struct {
		path        jsontree.Path
		value, want string
	}{
		{jsontree.Keys("x", "z"), `2`, `{a: {b: 1}, l: [1, 2], x: {z: 2}}`},
		{jsontree.Keys("a", "b"), ``, `{a: {}, l: [1, 2]}`},
		{jsontree.Keys("x", "z"), ``, text},
		{jsontree.Keys("l").Child(jsontree.Index(0)), ``, `{a: {b: 1}, l: [2]}`},
		{jsontree.Keys("l").Child(jsontree.Index(2)), `3`, text},
	} {
		if got := v.Set(c.path, parse(t, c.value)); !jsontree.Equal(got, parse(t, c.want)) || v.String() != text {
			t.Errorf("setting %s gives %s, want %s; the input is now %s", c.path, got, c.want, v)
		}
	}
}

func parseJSON(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	v, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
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

func TestNewStringQuotesAsTheLibraryDoes(t *testing.T) {
	for b := range 256 {
		text := "a" + string([]byte{byte(b)})
		want, _ := jsontext.AppendQuote(nil, text) // it replaces invalid UTF-8
		if got := jsontree.NewString(text).Append(nil); string(got) != string(want) {
			t.Errorf("%q is quoted as %s, want %s", text, got, want)
		}
	}
}
