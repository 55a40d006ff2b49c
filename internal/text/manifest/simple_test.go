package manifest

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var texts = flag.Int("texts", 50_000, "random texts to read in both ways") //nolint:gochecknoglobals // a test flag

// readsAsTheLibraries reports whether a text is simple, and fails unless its value and its nodes are then the libraries' to the byte.
func readsAsTheLibraries(t *testing.T, text string) bool {
	t.Helper()
	simple := &Document{Text: text}
	if !simple.readSimple() {
		return false
	}
	other := &Document{Text: text, triedSimple: true}
	value, fault := other.Value()
	if fault != nil || value.String() != simple.value.String() || !other.unique {
		t.Fatalf("%q is %s, and to the libraries %s, %v", text, simple.value, value, fault)
	}
	root, fault := other.Root()
	if fault != nil {
		t.Fatalf("%q has no nodes: %v", text, fault)
	}
	if !sameNodes(root, simple.root) {
		t.Fatalf("%q (-libraries +simple):\n%s", text, cmp.Diff(root, simple.root, cmpopts.IgnoreUnexported(Node{}), cmpopts.IgnoreFields(Slot{}, "Owner")))
	}
	return true
}

func sameNodes(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	same := a.Kind == b.Kind && a.Start == b.Start && a.Content == b.Content && a.End == b.End && a.Lead == b.Lead &&
		a.Flow == b.Flow && a.Style == b.Style && a.KeepsBreaks == b.KeepsBreaks && len(a.Slots) == len(b.Slots) &&
		a.Anchor == b.Anchor && sameNodes(a.Target, b.Target)
	for i := 0; same && i < len(a.Slots); i++ {
		x := a.Slots[i]
		y := b.Slots[i]
		same = x.Start == y.Start && x.Name == y.Name && y.Owner == b && sameNodes(x.Key, y.Key) && sameNodes(x.Value, y.Value)
	}
	return same
}

func simpleSamples() map[string]bool {
	return map[string]bool{
		"# c\nb: 1 # d\na:\n  - x\n  -\n  - - y: n\n      z:\nc:\n- d: e\n":            false, // the key y is true
		"# c\nb: 1 # d\na:\n  - x\n  -\n  - - k: n\n      z:\nc:\n- d: e\n":            true,
		"a: [1, 0777, 1.10, 1e3, 1_0, -0, 0x1F, 100m, 1.2.3, yes, Off, ~, 2001-01-01]": true,
		"a: {\n  \"b\": 'it''s', # c\n  c: [\"<\\n>\", {}],\n}\nu: http://a#b":         true,
		"a: |\n  one\n\n   two\n# c\nb: >-\n  one\n  two\n\n  three\n   four\n\n":      true,
		"[-, 0.5, -12.25, 0.0001, 1.0, .5]":                                            false, // the libraries refuse - as a value elsewhere
		"[0.5, -12.25, 0.0001, 1.0, .5]":                                               true,
		"a: &x 1\nb: *x\n":                                                             true,
		"a: &x\n  b: [&z 1, *z]\nc:\n- &k\n  d: *x\n- &s |\n  t\n- {e: *k}\n":          true,
		"a: &x [*x]\n":                false,
		"- &x a: 1\n- *x\n":           false,
		"a: &x {b: 1}\nc: {<<: *x}\n": false,
		"a: &x " + strings.Repeat("x", 1000) + "\nb: [*x, *x, *x]\n": false,
		"a: one\n  two\n":        false,
		"a: 1\na: 2\n":           false,
		"a: .inf\n":              false,
		"a: |+\n  x\n":           false,
		"a:\t1\n":                false,
		"a: 1\r\n":               false,
		"a: b: c\n":              false,
		"  a: 1\nb: 2\n":         false,
		"a: 1\n...\nb: 2\n":      false,
		strings.Repeat("[", 1e4): false,
	}
}

func TestWhatIsSimple(t *testing.T) {
	for text, want := range simpleSamples() {
		if got := readsAsTheLibraries(t, text); got != want {
			t.Errorf("%.80q is simple: %v", text, got)
		}
	}
}

func FuzzSimple(f *testing.F) {
	for text := range simpleSamples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { readsAsTheLibraries(t, text) })
}

// Random bytes seldom make YAML, so these texts are made of its tokens.
func TestSimpleTokensInAnyOrder(t *testing.T) {
	tokens := []string{
		"\n", "\n", "\n ", "\n  ", "\n  ", "\n    ", " ", "- ", "-", "a: ", "b: ", "c:", "d:\n  ", "e: |\n  ", "f: >\n   ", ":", "|", ">-", " #", "#",
		"[", "]", "{", "}", ", ", ",", "'", "'x'", `"y"`, `\`, "?", "x", "é", "0", "1", "9", ".", "e", "_", "+", "b", "o", "No", "inf", "~", "<<", "=", "\t",
		"&p ", "&q", "*p", "*q", "g: &p 1\n", "- &q ", "&", "*",
	}
	random := rand.New(rand.NewPCG(1, 2))
	simple := 0
	for range *texts {
		var text strings.Builder
		for range 1 + random.IntN(12) {
			text.WriteString(tokens[random.IntN(len(tokens))])
		}
		if readsAsTheLibraries(t, text.String()) {
			simple++
		}
	}
	if simple < *texts/10 {
		t.Errorf("only %d of %d texts are simple", simple, *texts)
	}
}

func TestTheCorpusIsMostlySimple(t *testing.T) {
	corpus := os.Getenv("CRDSHIFT_CORPUS") // the package that knows it imports this one
	if corpus == "" {
		t.Skip("set CRDSHIFT_CORPUS to read other people's manifests")
	}
	var all, simple int
	err := filepath.WalkDir(filepath.Join(corpus, "replays"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" || strings.Contains(path, "templates") {
			return err
		}
		data, err := os.ReadFile(path)
		for _, doc := range Split(string(data)) {
			all++
			if readsAsTheLibraries(t, doc.Text) {
				simple++
			}
		}
		return err
	})
	if err != nil || simple < all*3/4 {
		t.Errorf("%d of %d documents are simple: %v", simple, all, err)
	}
	t.Logf("%d of %d documents are simple", simple, all)
}
