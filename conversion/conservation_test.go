package conversion_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// The law: if a manifest is converted with no dropped-field, each of its values is in the output or is named by a finding.

func TestNoValueGoesInSilence(t *testing.T) {
	forEachTrial(t, func(t trial) { assertConserved(t, t.registry, withUniqueValues(t.Generator, t.object), t.b) })
}

func TestNoValueGoesInSilenceByGeneratedRules(t *testing.T) {
	t.Parallel()
	count := *seeds * 3
	if testing.Short() {
		count /= 10
	}
	converted := 0
	for seed := range count {
		g := generate.New(uint64(seed), "x", `{"a":"one","b":"two"}`, `{"a":"one"}`, "fast", "slow")
		v1, v2, rules := randomRules(g)
		r := gizmo(t, v1, v2, rules)
		for i, version := range must.Get(r.CRD(r.Resources()[0].GroupKind)).Spec.Versions {
			for range 4 {
				obj := g.Object(shape.New(version.Schema.OpenAPIV3Schema), "example.org/"+version.Name, "Gizmo")
				if assertConserved(t, r, withUniqueValues(g, obj), []string{"v2", "v1"}[i]) {
					converted++
				}
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d, with the rules %s", seed, rules)
		}
	}
	if converted < 4*count {
		t.Errorf("only %d of %d objects were converted, so the law says little", converted, 8*count)
	}
}

// randomRules returns the properties of spec in two versions, and rules between them that may well lose values.
func randomRules(g *generate.Generator) (v1, v2, rules string) {
	const (
		text    = `{type: string}`
		integer = `{type: integer}`
		texts   = `{type: array, items: {type: string}}`
		pair    = `{type: object, properties: {a: {type: string}, b: {type: string}}}`
		half    = `{type: object, properties: {a: {type: string}}}`
		items   = `{type: array, items: {type: object, properties: {name: {type: string}, id: {type: string}, a: {type: string}, b: {type: string}}}}`
	)
	mapOf := func(values string) string { return `{type: object, additionalProperties: ` + values + `}` }
	var old, hub, all []string
	for i := range 1 + g.IntN(3) {
		change := generate.Pick(g, [][3]string{
			{pair, half, `remainder: @`},
			{items, items, `remainder: @`},
			{text, integer, `retype: @, from: string, to: integer`},
			{`{type: number}`, integer, `retype: @, from: number, to: integer`},
			{text, half, `retype: @, from: string, to: object`},
			{text, text, `values: @, pairs: [[fast, quick], [slow, quick]]`},
			{items, mapOf(text), `listToMap: @, key: name, value: a`},
			{items, mapOf(text), `listToMap: @, key: id, value: a`},
			{items, mapOf(half), `listToMap: @, key: id`},
			{mapOf(pair), items, `mapToList: @, key: name`},
			{text, texts, `toList: @`},
			{items, pair, `fromList: @`},
			{pair, text, `cel: @, toHub: 'self.a + self.b', fromHub: '{"a": self}'`},
			{pair, text, `cel: @, toHub: 'self.?a.orValue("")', fromHub: 'self.nothing'`},
			{text, integer, `cel: @, toHub: 'self.size()', fromHub: 'self.nothing'`},
			{texts, texts, `cel: @, toHub: 'self.filter(s, s.size() > 1)', fromHub: 'self.reverse()'`},
			{items, texts, `cel: @, toHub: 'self.map(i, i.?a.orValue(""))', fromHub: 'self.nothing'`},
			{items, items, `cel: @, toHub: 'self.reverse().map(i, {"id": i.?id.orValue("")})', fromHub: 'self'`},
		}...)
		// The field lies in an object, a list's item or a map's value, and may be renamed first.
		within := generate.Pick(g, [][2]string{{`%s`, ""}, {`{type: array, items: %s}`, "[*]"}, {mapOf(`%s`), "[*]"}}...)
		parent := fmt.Sprintf("spec.p%d%s", i, within[1])
		name := generate.Pick(g, "old", "new")
		if name != "old" {
			all = append(all, fmt.Sprintf(`{move: "%s.old", to: "%[1]s.new"}`, parent))
		}
		all = append(all, "{"+strings.Replace(change[2], "@", strconv.Quote(parent+"."+name), 1)+"}")
		property := func(name, schema string) string {
			return fmt.Sprintf("p%d: "+within[0], i, `{type: object, properties: {same: {type: boolean}, `+name+": "+schema+`}}`)
		}
		old = append(old, property("old", change[0]))
		hub = append(hub, property(name, change[1]))
	}
	return strings.Join(old, ", "), strings.Join(hub, ", "), strings.Join(all, ", ")
}

const firstUnique = 7_000_000

// withUniqueValues makes most strings and integers unique, so that they can be found in any form. The rest may collide, as keys do.
func withUniqueValues(g *generate.Generator, obj *jsontree.Value) *jsontree.Value {
	next := firstUnique
	kube.Body(obj).Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		_, isInteger := v.Int()
		switch next++; {
		case g.IntN(3) == 0:
		case isInteger:
			obj = obj.Set(path, jsontree.NewInt(next))
		case v.Kind() == jsontree.String:
			obj = obj.Set(path, jsontree.NewString(strconv.Itoa(next)))
		}
		return true
	})
	return obj
}

// scalars counts an object's values by their place, in whichever list item that is.
func scalars(obj *jsontree.Value) map[string]int {
	counts := map[string]int{}
	obj.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		counts[scalarKey(path, v)]++
		return true
	})
	return counts
}

// scalarKey is equal for two spellings of one duration, such as 10m and 600s.
func scalarKey(path jsontree.Path, v *jsontree.Value) string {
	if d, err := time.ParseDuration(v.Text()); err == nil {
		return path.Pattern() + "=" + d.String()
	}
	return path.Pattern() + "=" + v.String()
}

// assertConserved reports whether the object was converted. A value is in the output if its
// text is, or if it stands in the same place there, or does once the output is converted back.
func assertConserved(t testing.TB, r *conversion.Registry, obj *jsontree.Value, version string) bool {
	t.Helper()
	result := must.Get(r.ConvertManifest(obj.Append(nil), version, conversion.RefuseLoss))
	if result.Object == nil {
		return false
	}
	out := must.Get(jsontree.Parse(result.Object))
	inOutput := scalars(out)
	comesBack := scalars(convert(t, r, out, kube.Version(obj)))
	// A boolean has no text to look for. The output holds it if the other value gives another output.
	decides := func(path jsontree.Path, v *jsontree.Value) bool {
		flipped := obj.Set(path, jsontree.NewBool(!v.IsTrue()))
		return v.Kind() == jsontree.Bool && !bytes.Equal(must.Get(r.ConvertManifest(flipped.Append(nil), version, conversion.AllowLoss)).Object, result.Object)
	}
	kube.Body(obj).Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		named := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
			return (f.Code == finding.ChangedValue || f.Code == finding.RetiredField) && f.Field == path.String()
		})
		if kind := v.Kind(); named || kind == jsontree.Object || kind == jsontree.Array || kind == jsontree.Null {
			return !named
		}
		key := scalarKey(path, v)
		inOutput[key]--
		comesBack[key]--
		if inOutput[key] < 0 && comesBack[key] < 0 && !isSpeltIn(out, v) && !decides(path, v) {
			t.Errorf("%s, %s, went in silence:\n%s\n%s\n%v", path, v, obj, out, result.Findings)
		}
		return true
	})
	return true
}

// isSpeltIn finds a long value inside any string, and a short one only as a whole value or key.
func isSpeltIn(obj, v *jsontree.Value) (found bool) {
	kube.Body(obj).Walk(func(path jsontree.Path, other *jsontree.Value) bool {
		found = found || other.Spelling() == v.Spelling() || len(v.Spelling()) > 4 && strings.Contains(other.Text(), v.Spelling()) || len(path) > 0 && path.Last() == jsontree.Key(v.Spelling())
		return true
	})
	return found
}
