package splice_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// cases give the text before and after. The wanted value is that of after.
func cases() []struct{ name, before, after string } {
	return []struct{ name, before, after string }{
		{"a scalar keeps its comment and quotes",
			"# head\nv: 'old'   # why\n\nw: \"old\"\nx: 0.1 # agreed\n",
			"# head\nv: 'new'   # why\n\nw: \"new\"\nx: 1 # agreed\n"},
		{"a new field follows its predecessor",
			"a:\n    x: 1 # one\n    # about z\n    z: 3\n",
			"a:\n    x: 1 # one\n    w: 100m\n    # about z\n    z: 3\n"},
		{"a new block takes the file's indentation",
			"a:\n    x: 1\n", "a:\n    x: 1\nb:\n    c:\n        - d: 1\n          e: []\n"},
		{"a renamed field keeps all that it holds",
			"old:   # c\n  # d\n  k: 0777\nz: 1\n", "new:   # c\n  # d\n  k: 0777\nz: 1\n"},
		{"a field is renamed onto one that goes",
			"sc:\n  a: 1\npod:\n  b: 2 # mine\n", "sc:\n  b: 2 # mine\n"},
		{"a moved value takes its comment and quotes",
			"image: \"x\"  # pinned\ntime: 60 # s\nconf:\n  a: b\n",
			"conf:\n  a: b\n  i: \"x\"  # pinned\n  t: \"60\" # s\n"},
		{"a comment above a field goes with it", "a:\n  # why\n  # so\n  b: 1\n  c: 2\nd:\n  e: 3\n", "a:\n  c: 2\nd:\n  e: 3\n  # why\n  # so\n  b: 1\n"},
		{"a renamed parent keeps its place while its fields move",
			"s:\n  # head\n  backend: # c\n    # one\n    serviceName: x # two\n    # three\n    servicePort: 80 # four\n  rules: []\n",
			"s:\n  # head\n  default: # c\n    service:\n      # one\n      name: x # two\n      port:\n        # three\n        number: 80 # four\n  rules: []\n"},
		{"and so does one in flow style", "b: {sn: x, sp: 80} # c\nz: 1\n", "d: {s: {name: x, port: 80}} # c\nz: 1\n"},
		{"a new first field takes the place of the old one", "s:\n  # why\n  a: 80 # c\n  z: 1\n", "s:\n  t:\n    # why\n    b: 80 # c\n  z: 1\n"},
		{"a block that moves down takes all its comments",
			"# head\nsel: # c\n  #one\n  m: # two\n    a: 'b' # three\n\n    l: [] # four\n    # last\n  # d\n# mine\nz: 1\n",
			"p:\n  # head\n  sel: # c\n    #one\n    m: # two\n      a: 'b' # three\n\n      l: [] # four\n      # last\n    # d\n# mine\nz: 1\n"},
		{"even if it is renamed and changed on the way",
			"vs:\n- name: a\n# head\nval: # c\n  api: # d\n    cols:\n    # one\n    - name: S # two\n      Path: .s # three\n      text: | # four\n        a\n\n        b\n",
			"vs:\n- name: a\n  # head\n  schema: # c\n    api: # d\n      type: object\n      cols:\n        # one\n        - name: S # two\n          path: .s # three\n          text: | # four\n            a\n\n            b\n"},
		{"equal values keep their own comments",
			"b:\n  sPort: web # one\n  sName: web # two\n", "b:\n  s:\n    name: web # two\n    port: web # one\n"},
		{"a comment does not move to another item",
			"- k: a\n  # why\n  p: 80 # c\n- k: b\n", "- k: a\n  # why\n  # c\n- k: b\n  q: 80\n"},
		{"nor to one of several booleans", "z: 1\nold: true # c\n", "z: 1\n# c\nv:\n  served: true\n  storage: true\n"},
		{"but it does to the only one", "z: 1\nold: true # c\n", "z: 1\nv:\n  served: true # c\n"},
		{"an item's first field takes its comment", "- key: k # one\n  version: v # two\n", "- extract:\n    key: k # one\n    version: v # two\n"},
		{"a comment above an item's first field is level with the dash", "z: 1\n# why\nv: a\n", "z: 1\nvs:\n  # why\n  - name: a\n    k: 1\n"},
		{"a template's action stays, with what is above it",
			"z: 1\n# one\n#action0x\n# two\na: x\n#action1x\n", "z: 1\n# one\n#action0x\np:\n  # two\n  a: x\n#action1x\n"},
		{"a map's comments go to its items", "m:\n  # one\n  a: 'x' # two\n", "m:\n  # one\n  - name: a\n    value: 'x' # two\n"},
		{"and back", "m:\n  # one\n  - name: a\n    value: 'x' # two\n", "m:\n  # one\n  a: 'x' # two\n"},
		{"comments in removed text stay",
			"a: 1\nb: # one\n  # two\n  c: \"# not\" # three\n  d: | # four\n    # not\ne: 1\n",
			"a: 1\n# one\n# two\n# three\n# four\ne: 1\n"},
		{"a field that takes another's place takes its comment", "a: 1\n# about b\nb: [x]\nz: 1\n", "a: 1\n# about b\nc:\n  d: 2\nz: 1\n"},
		{"an emptied mapping stays one", "deps: # c\n  a: 1\nz: 1\n", "deps: {} # c\nz: 1\n"},
		{"null becomes a block", "conf: # none yet\nz: 1\n", "conf: # none yet\n  a: b\nz: 1\n"},
		{"empty braces stay braces", "conf: {}\n", "conf: {a: b}\n"},
		{"a string that YAML would retype is quoted", "a: x\n", "a: x\nb: \"yes\"\nc: \"1.10\"\nd: \"1:30\"\n\"on\": \"\"\ne: '{\"it''s\"}'\nf: \"a\\rb\"\n"},
		{"new lines of text are a block", "a: x\n", "a: x\nb: |\n  one\n\n    two\nc:\n  - |-\n    one\n    two\nd: \" one\\ntwo\"\n"},
		{"unless that would take in a comment", "a: x\n    # far\nz: 1\n", "a: x\nb: \"one\\ntwo\"\n    # far\nz: 1\n"},
		{"an item's next field moves up to its dash", "- a: 1\n  b: 2\n  c: 3\n", "- c: 3\n"},
		{"and so does a new one", "- key: k\n  version: v\n", "- extract:\n    key: k\n    version: v\n"},
		{"a comment keeps its place after a dash", "- a: 1\n  # about b\n  b: 2\n", "-\n  # about b\n  b: 2\n"},
		{"flow gets another only field", "d: {a: 1}\n", "d: {b: x}\n"},
		{"after a block scalar", "a: |+\n  x\n\nb: >\n  y\n  z\n\nc: 1\n", "a: |+\n  x\n\nk: 1\nb: >\n  y\n  z\nl: 2\n\nc: 1\n"},
		{"after a folded plain scalar", "a: one\n  two\nc: 1\n", "a: one\n  two\nb: 2\nc: 1\n"},
		{"list items", "l:\n- name: a\n  v: 1\n- name: b\n- name: c # last\n", "l:\n- name: z\n- name: a\n  v: 2\n- name: c # last\n- name: d\n"},
		{"a list becomes a map", "p:\n- a\n- b\nz: 1\n", "p:\n  a: 1\nz: 1\n"},
		{"flow on one line", "d: {a: 0.1, old: x, z: 1} # c\n", "d: {a: 1, b: 100m, z: 1} # c\n"},
		{"flow loses its last field", "d: { a: 1, z: 2 }\n", "d: { a: 1 }\n"},
		{"flow over lines", "d: {\n  a: 1, # one\n  b: 2 # two\n}\n", "d: {\n  a: 1, # one\n  b: 2, # two\n  c: 3\n}\n"},
		{"indented JSON", "{\n\t\"a\": {\n\t\t\"x\": 1,\n\t\t\"y\": 2\n\t}\n}", "{\n\t\"a\": {\n\t\t\"x\": 1\n\t},\n\t\"b\": {\n\t\t\"k\": \"v\"\n\t}\n}"},
		{"JSON that has only a list", "{\n    \"a\": [\n        1\n    ]\n}", "{\n    \"a\": [\n        1\n    ],\n    \"b\": {\n        \"k\": 1\n    }\n}"},
		{"a moved variable gains no quotes, and loses none",
			"z: {c: $C}\na: ${A:=1}\nb: \"${B}\"\n", "z: {d: {e: $C}}\nm:\n  p: ${A:=1}\n  q: \"${B}\"\n"},
		{"compact JSON", `{"a":0.1,"n":1.50,"z":{"k":1}}`, `{"a":1,"b":{"c":"d"},"n":1.50,"z":{}}`},
		{"an anchor whose users agree", "d: &p\n  c: 0.5\ne:\n  <<: *p\n  i: 2\nf: *p\n", "d: &p\n  c: 1\n  r: 500m\ne:\n  <<: *p\n  i: 2\nf: *p\n"},
		{"a renamed anchor and alias", "d:\n  sc: &s {u: 1}\ne:\n  sc: *s\n", "d:\n  psc: &s {u: 1}\ne:\n  psc: *s\n"},
		{"an override of a merge", "d: &p {c: 2}\ne:\n  <<: *p\n  c: 0.5\n", "d: &p {c: 2}\ne:\n  <<: *p\n  c: 1\n  r: 500m\n"},
		{"a field is added beside a merge, not in it", "d: &p {c: 2}\ne:\n  <<: *p\n", "d: &p {c: 2}\ne:\n  <<: *p\n  r: 1\n"},
		{"an anchored, tagged scalar", "a: &x !!str old\nb: *x\n", "a: &x !!str new\nb: *x\n"},
		{"every duplicate of a removed key", "a: 1\nk: 1\nk: 2\n", "a: 1\n"},
		{"the last duplicate of a moved key", "a: 1\nk: 1\nk: 2 # c\n", "a: 1\np:\n  k: 2 # c\n"},
		{"characters of several bytes", "é: {😀: ü, k: 1}\n", "é: {😀: ü, k: 2}\n"},
	}
}

func valueOf(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	doc := manifest.Split(text)[0]
	value, fault := doc.Value()
	if fault != nil {
		t.Fatalf("%q: %v", text, fault)
	}
	root, _ := doc.Root()
	return root.Order(value)
}

func TestEdit(t *testing.T) {
	for form, save := range map[string]func(string) string{
		"LF":               func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	} {
		for _, c := range cases() {
			got, fault := splice.Edit(manifest.Split(save(c.before))[0], valueOf(t, c.after))
			if fault != nil || got.Text != save(c.after) {
				t.Errorf("%s, %s: %v\n got %q\nwant %q", c.name, form, fault, got.Text, save(c.after))
			}
		}
	}
}

func TestUnsafeEditsAreRefused(t *testing.T) {
	for _, c := range []struct {
		before, want, says string
		line               int
	}{
		{"z: 1\na: &c 0.5\nb: *c\n", "{z: 1, a: 1, b: 0.5}", "&c is shared by fields that convert differently: b would be 1 instead of 0.5", 3},
		{"d: &p\n  c: 1.5\ne:\n  <<: *p\n", "{d: {c: 2}, e: {c: 1}}", "&p is shared", 2},
		{"a:\r  b: 1\rz: 1\r", "{a: {b: 1, c: 2}, z: 1}", "end in CR alone", 1},
		{"z: 1\na: &i x\nb: *i\n", "{z: 1, b: x}", "&i is on a value that must go", 2},
	} {
		_, fault := splice.Edit(manifest.Split(c.before)[0], valueOf(t, c.want))
		if fault == nil {
			t.Fatalf("%q was edited", c.before)
		}
		if line, _ := manifest.NewLines(c.before).Position(fault.Offset); line != c.line || !strings.Contains(fault.Message+fault.Hint, c.says) {
			t.Errorf("%q: line %d, %q; want line %d, %q", c.before, line, fault.Message, c.line, c.says)
		}
	}
}

func TestLongKeys(t *testing.T) {
	for _, length := range []int{1023, 1024, 1025, 2000} {
		want := valueOf(t, strings.ReplaceAll(`{"a": {"b": 1, "KEY": {"c": 1}}, "l": [{"KEY": 1}]}`, "KEY", strings.Repeat("k", length)))
		if got := valueOf(t, splice.Render(want, splice.YAML)); !jsontree.Equal(got, want) {
			t.Errorf("a key of %d characters is rendered as %s", length, got.Brief())
		}
		for _, before := range []string{"a:\n  b: 1\n", "a: {b: 1}\n"} {
			if _, fault := splice.Edit(manifest.Split(before)[0], want); fault != nil {
				t.Errorf("a key of %d characters in %q: %v", length, before, fault)
			}
		}
	}
}

func TestOffsetFollowsTheText(t *testing.T) {
	const before = "gone: 1\na: 0.125\nmark: 1\n"
	got, _ := splice.Edit(manifest.Split(before)[0], valueOf(t, "{a: 1, b: 2, mark: 1}"))
	if at := splice.Between(before, got.Text).Locator(before)(strings.Index(before, "mark")); !strings.HasPrefix(got.Text[at:], "mark") {
		t.Errorf("the offset leads to %q", got.Text[at:])
	}
}

// mutate makes random changes below v.
func mutate(r *rand.Rand, v *jsontree.Value) *jsontree.Value {
	fresh := func() *jsontree.Value {
		pool := []string{`1`, `null`, `"a: #b"`, `"no"`, `{}`, `[]`, `{"k":["x",{"y":1.5}]}`, `[[1],"é\n"]`}
		value, _ := jsontree.Parse([]byte(pool[r.IntN(len(pool))]))
		return value
	}
	v = v.Map(func(_ jsontree.Step, child *jsontree.Value) *jsontree.Value {
		switch r.IntN(8) {
		case 0:
			return nil
		case 1:
			return fresh()
		}
		return mutate(r, child)
	})
	switch {
	case r.IntN(4) > 0:
	case v.Kind() == jsontree.Object:
		return v.With("added", fresh())
	case v.Kind() == jsontree.Array:
		return jsontree.NewArray(append([]*jsontree.Value{fresh()}, v.Items()...)...)
	}
	return v
}

var knownComments = regexp.MustCompile(`# (head|why|agreed|one|two|three|four|mine|pinned|last|c|d)\b`)

// Without anchors there is no reason to refuse, and no comment may be lost.
func TestRandomEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range cases() {
		for _, text := range []string{c.before, c.after} {
			for range 150 {
				want := mutate(r, valueOf(t, text))
				got, fault := splice.Edit(manifest.Split(text)[0], want)
				if fault != nil && strings.Contains(text, "&") {
					continue
				}
				if fault != nil || len(knownComments.FindAllString(got.Text, -1)) != len(knownComments.FindAllString(text, -1)) {
					t.Fatalf("%q to %s: %v, %q", text, want, fault, got.Text)
				}
			}
		}
	}
}

// Moving a subtree under new parents must neither lose nor repeat a comment.
func TestRandomMoves(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, c := range cases() {
		for _, text := range []string{c.before, c.after} {
			have := valueOf(t, text)
			if strings.Contains(text, "&") || have.Kind() != jsontree.Object {
				continue
			}
			var paths []jsontree.Path
			have.Walk(func(path jsontree.Path, _ *jsontree.Value) bool {
				if len(path) > 0 && path.Last().IsKey() {
					paths = append(paths, slices.Clone(path))
				}
				return true
			})
			for _, from := range paths {
				for range 10 {
					want := have.Set(from, nil).Set(jsontree.Keys("moved", "to"), mutate(r, have.At(from)))
					got, fault := splice.Edit(manifest.Split(text)[0], want)
					if fault != nil || len(knownComments.FindAllString(got.Text, -1)) != len(knownComments.FindAllString(text, -1)) {
						t.Fatalf("%q to %s: %v, %q", text, want, fault, got.Text)
					}
				}
			}
		}
	}
}

func FuzzEdit(f *testing.F) {
	for i, c := range cases() {
		f.Add(c.before, uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		for _, doc := range manifest.Split(text) {
			have, fault := doc.Value()
			if fault != nil || have.Kind() != jsontree.Object {
				continue
			}
			if same, fault := splice.Edit(doc, have); fault == nil && same.Text != doc.Text {
				t.Fatalf("no change made %q of %q", same.Text, doc.Text)
			}
			want := mutate(rand.New(rand.NewPCG(seed, 0)), have)
			got, fault := splice.Edit(doc, want)
			if fault != nil {
				manifest.NewLines(doc.Text).Position(fault.Offset)
			} else if read, _ := (&manifest.Document{Text: got.Text, JSON: doc.JSON}).Value(); !jsontree.Equal(read, want) {
				t.Fatalf("%q reads as %s, want %s", got.Text, read, want)
			}
			for _, syntax := range []splice.Syntax{splice.YAML, splice.JSON} {
				if read, _ := (&manifest.Document{Text: splice.Render(want, syntax), JSON: syntax == splice.JSON}).Value(); !jsontree.Equal(read, want) {
					t.Fatalf("%s is rendered as %q", want, splice.Render(want, syntax))
				}
			}
		}
	})
}
