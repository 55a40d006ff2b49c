package crddiff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
)

// widgetCRD has a version v1, v2 and so on for each spec's properties, and stores the last.
func widgetCRD(t *testing.T, specs ...string) *crd.CRD {
	text := "spec:\n  group: example.org\n  names: {kind: Widget}\n  versions:\n"
	for i, spec := range specs {
		text += fmt.Sprintf("  - {name: v%d, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}\n", i+1, i+1 == len(specs), spec)
	}
	parsed, err := crd.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func between(t *testing.T, to string, specs ...string) *Diff {
	crd := widgetCRD(t, specs...)
	return &Diff{Old: crd, New: crd, From: "v1", To: to}
}

func TestDraftActivatesOnlyRulesWithEvidence(t *testing.T) {
	const text = "{type: string}"
	object := func(properties string) string { return "{type: object, properties: {" + properties + "}}" }
	list := func(items string) string { return "{type: array, items: " + items + "}" }
	for _, c := range []struct {
		why, v1, v2 string
		want        []string
	}{
		{"the same name", "size: " + text + ", scale: " + object(""), "scale: " + object("size: "+text), []string{"- {move: spec.size, to: spec.scale.size}"}},
		{"the same description", "a: {type: string, description: d}", "b: {type: string, description: d}", []string{"- {move: spec.a, to: spec.b}"}},
		{"only the same type", "a: " + text, "b: " + text, []string{"# - {move: spec.a, to: spec.b}", "# - {remainder: spec.a}"}},
		{"objects with nothing in common", "a: " + object("c: {type: boolean}"), "b: " + object("d: "+text), []string{"- {remainder: spec.a}"}},
		{"a short name inside a longer one", "ttl: " + text, "ttlSeconds: " + text, []string{"- {move: spec.ttl, to: spec.ttlSeconds}"}},
		{"one of several renames", "a: " + text + ", b: " + text, "c: " + text + ", d: {type: boolean}", []string{
			"# - {move: spec.a, to: spec.c}", "# - {move: spec.b, to: spec.c}", "# - {remainder: spec.a}", "# - {remainder: spec.b}"}},
		{"lists of one inside each other", "a: " + list(object("b: "+list(object("ttl: "+text+", c: "+text)))), "a: " + object("b: "+object("ttlSeconds: "+text+", c: "+text)),
			[]string{"- {fromList: spec.a}", "- {fromList: spec.a.b}", "- {move: spec.a.b.ttl, to: spec.a.b.ttlSeconds}"}},
		{"objects that become such lists", "a: " + object("b: "+text), "a: " + list(object("b: "+list(text))), []string{"- {toList: spec.a}", `- {toList: "spec.a[*].b"}`}},
		{"a new type", "a: " + text, "a: {type: integer}", []string{"- {retype: spec.a, from: string, to: integer}"}},
		{"a type that no rule converts", "a: {type: boolean}", "a: {type: integer}", []string{"# - {remainder: spec.a}"}},
		{"a list becomes a map", "a: {type: array, items: " + object("name: "+text+", value: "+text) + "}", "a: {type: object, additionalProperties: " + text + "}", []string{"- {listToMap: spec.a, key: name, value: value}"}},
		{"a respelt value", "a: {type: string, enum: [head]}", "a: {type: string, enum: [HEAD]}", []string{`- {values: spec.a, pairs: [["head", "HEAD"]]}`}},
		{"a replaced value", "a: {type: string, enum: [b]}", "a: {type: string, enum: [c]}", []string{`# - {values: spec.a, pairs: [["b", "c"]]}`, "# - {remainder: spec.a}"}},
		{"a lost value", "a: {type: string, enum: [b, c]}", "a: {type: string, enum: [b]}", []string{"# - {remainder: spec.a}"}},
		{"a new value", "a: {type: string, enum: [b]}", "a: {type: string, enum: [b, c]}", nil},
		{"another default", "a: {type: string, default: b}", "a: {type: string, default: c}", []string{"# - {remainder: spec.a}"}},
		{"a field that is required now", "a: " + object("b: "+text), "a: {type: object, required: [b], properties: {b: " + text + "}}", []string{"# - {remainder: spec.a.b}"}},
	} {
		var got []string
		for line := range strings.Lines(between(t, "v2", c.v1, c.v2).Draft()) {
			if strings.Contains(line, "- {") {
				got = append(got, strings.TrimSpace(line))
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.why, diff)
		}
	}
}

func TestASuggestionCanBeUncommented(t *testing.T) {
	draft := between(t, "v2", "size: {type: integer}", "replicas: {type: integer}").Draft()
	if !strings.Contains(draft, "# - {move") || strings.Contains(draft, "GUESS") {
		t.Fatalf("want only suggestions, got\n%s", draft)
	}
	for _, text := range []string{draft, strings.Replace(draft, "# - {move", "- {move", 1), draft + "    - {drop: spec.size, reason: unused}\n"} {
		if _, err := rules.Parse("draft", []byte(text)); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}

func TestOneDraftHasEveryVersion(t *testing.T) {
	const want = "format: 3\ngroup: example.org\nkind: Widget\nhub: v3\nversions:\n  v1: []\n  v2: []\n"
	for _, d := range []*Diff{between(t, "v3", "", "", ""), {Old: widgetCRD(t, ""), New: widgetCRD(t, "", "", "")}} {
		if got := d.Draft(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestOnlyAStructuralChangeIsSentToTheDraft(t *testing.T) {
	for v2, want := range map[string]string{"a: {type: array, maxItems: 1}": "--objects", "a: {type: string}": "--write-rules"} {
		if got := between(t, "v2", "a: {type: array}", v2).Findings(); len(got) != 1 || !strings.Contains(got[0].Hint, want) {
			t.Errorf("%s: got %+v, want a hint with %s", v2, got, want)
		}
	}
}
