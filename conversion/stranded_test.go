package conversion_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// A Box is stored as v2, which has moved each field of v1. v2beta1 is like v2.
const boxCRD = `spec: {group: example.org, names: {kind: Box, plural: boxes}, versions: [
  {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {
    status: {type: object, properties: {note: {type: string}}},
    spec: {type: object, properties: {a: {type: string}, timeout: {type: string}, limit: {type: integer}, hosts: {type: array, items: {type: string}},
      auth: {type: object, properties: {user: {type: string}, realm: {type: string}}},
      ports: {type: array, items: {type: object, properties: {name: {type: string}, proto: {type: string}}}}}}}}}},
  {name: v2beta1, served: true, schema: &hub {openAPIV3Schema: {type: object, properties: {
    status: {type: object, properties: {message: {type: string}}},
    spec: {type: object, properties: {b: {type: object, properties: {c: {type: string}}}, seconds: {type: integer}, max: {type: integer, default: 5},
      user: {type: string}, realm: {type: string}, peers: {type: array, items: {type: string}},
      ports: {type: array, items: {type: object, properties: {name: {type: string}, protocol: {type: string}}}}}}}}}},
  {name: v2, served: true, storage: true, schema: *hub}]}`

func boxes(t *testing.T, rules ...string) *conversion.Registry {
	file := `{format: 2, group: example.org, kind: Box, hub: v2, versions: {v2beta1: [], v1: [` + strings.Join(rules, ", ") + `]}}`
	return must.Get(newRegistry(t, conversion.Kind{CRD: []byte(boxCRD), Rules: []byte(file)}).WithCluster([]byte(boxCRD)))
}

func box(version, fields string) *jsontree.Value {
	return parse(`{apiVersion: example.org/` + version + `, kind: Box, metadata: {name: a}, ` + fields + `}`)
}

// strandedIn lists an audit's findings about stranded values, each as its severity and message.
func strandedIn(r *conversion.Registry, stored *jsontree.Value) (lines []string) {
	for _, f := range must.Get(r.Audit(stored.Append(nil))) {
		if f.Code == finding.StrandedValue {
			lines = append(lines, string(f.Severity)+": "+f.Message)
		}
	}
	return lines
}

// boxField is a field that a converter either moves or forgets.
type boxField struct{ old, hub, rule string }

func boxFields() []boxField {
	return []boxField{
		{"spec.a", "spec.b.c", `{move: spec.a, to: spec.b.c}`},
		{"spec.auth.user", "spec.user", `{move: spec.auth.user, to: spec.user}`},
		{"spec.auth.realm", "spec.realm", `{move: spec.auth.realm, to: spec.realm}`},
		{"spec.ports[0].proto", "spec.ports[0].protocol", `{move: "spec.ports[*].proto", to: "spec.ports[*].protocol"}`},
		{"status.note", "status.message", `{move: status.note, to: status.message}`},
	}
}

func fieldPath(text string) jsontree.Path {
	return must.Get(jsontree.ParsePattern(strings.ReplaceAll(text, "[0]", "[*]"))).WithItems(jsontree.Index(0))
}

// slot is the model of one field: what the hub holds, and what only the remainder holds for v1.
type slot struct{ hub, stranded string }

// boxHistory plays the API server for one object, beside a model of what each version must show.
type boxHistory struct {
	*testing.T
	*rand.Rand
	converters []*conversion.Registry // by the set of fields that they move
	deployed   int
	stored     *jsontree.Value
	slots      []slot
	writes     int
}

func (h *boxHistory) moves(field int) bool { return h.deployed&(1<<field) != 0 }

func (h *boxHistory) to(version string, obj *jsontree.Value) *jsontree.Value {
	return convert(h, h.converters[h.deployed], obj, version)
}

// inV1 is what v1 must show. A value in the hub wins, if the converter shows it.
func (h *boxHistory) inV1(field int) string {
	if s := h.slots[field]; h.moves(field) && s.hub != "" {
		return s.hub
	}
	return h.slots[field].stranded
}

// edit sets a field to a value that has not been used, or deletes it.
func (h *boxHistory) edit(obj *jsontree.Value, field string) (*jsontree.Value, string) {
	if h.writes++; h.IntN(3) == 0 {
		return obj.Set(fieldPath(field), nil), ""
	}
	value := fmt.Sprint("value-", h.writes)
	return obj.Set(fieldPath(field), jsontree.NewString(value)), value
}

// writeV1 may change the converter between the read and the write, as a rollout does.
func (h *boxHistory) writeV1(field int, deployed int) {
	obj, value := h.edit(h.to("v1", h.stored), boxFields()[field].old)
	sent := make([]slot, len(h.slots)) // the value in the body, and the hub's value that the client did not see
	for i, s := range h.slots {
		if sent[i].stranded = h.inV1(i); !h.moves(i) {
			sent[i].hub = s.hub
		}
	}
	sent[field].stranded = value
	h.deployed = deployed
	h.stored = h.to("v2", obj)
	for i, s := range sent {
		if h.moves(i) && s.stranded != "" {
			s = slot{hub: s.stranded}
		}
		h.slots[i] = s
	}
}

func (h *boxHistory) step() {
	field := h.IntN(len(h.slots))
	switch h.IntN(5) {
	case 0:
		h.deployed = h.IntN(len(h.converters))
	case 1:
		h.writeV1(field, h.deployed)
	case 2:
		h.writeV1(field, h.IntN(len(h.converters)))
	case 3: // a write through the storage version calls no webhook
		h.stored, h.slots[field].hub = h.edit(h.stored, boxFields()[field].hub)
	case 4: // a write through a third version
		h.stored = h.to("v2", h.to("v2beta1", h.stored))
		for i := range h.slots {
			if h.moves(i) {
				h.slots[i] = slot{hub: h.inV1(i)}
			}
		}
	}
}

func TestNoStrandedValueIsLostAndNoDeletedValueComesBack(t *testing.T) {
	t.Parallel()
	fields := boxFields()
	converters := make([]*conversion.Registry, 1<<len(fields))
	for set := range converters {
		var rules []string
		for i, f := range fields {
			if set&(1<<i) != 0 {
				rules = append(rules, f.rule)
			}
		}
		converters[set] = boxes(t, rules...)
	}
	for seed := range uint64(3 * *seeds) {
		h := &boxHistory{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), converters: converters, slots: make([]slot, len(fields))}
		h.stored = box("v2", `spec: {ports: [{name: web}]}, status: {}`)
		for step := range 25 {
			before := h.stored
			h.step()
			old := h.to("v1", h.stored)
			for i, f := range fields {
				if got, inHub := old.At(fieldPath(f.old)).Text(), h.stored.At(fieldPath(f.hub)).Text(); got != h.inV1(i) || inHub != h.slots[i].hub {
					t.Fatalf("seed %d, step %d, converter %05b: %s is %q, want %q; %s is %q, want %q\nbefore: %s\nstored: %s",
						seed, step, h.deployed, f.old, got, h.inV1(i), f.hub, inHub, h.slots[i].hub, before, h.stored)
				}
			}
		}
	}
}

func TestACorrectedConverterStoresAStrandedValue(t *testing.T) {
	const firstHost = `{move: spec.hosts, to: spec.peers}, {cel: spec.peers, toHub: "[self[0]]", fromHub: self}`
	seconds := func(unit string) string {
		return `{move: spec.timeout, to: spec.seconds}, {cel: spec.seconds, toHub: "int(self.replace('` + unit + `', ''))", fromHub: "string(self) + '` + unit + `'"}`
	}
	for _, c := range []struct{ name, wrong, right, written, defaulted, field, reason, want string }{
		{"a forgotten field", `{remainder: spec.a}`, `{move: spec.a, to: spec.b.c}`, `a: x`, ``, "spec.a", "has no place", `b: {c: x}`},
		{"over the hub's default", ``, `{move: spec.limit, to: spec.max}`, `limit: 7`, `5`, "spec.limit", "has no place", `max: 7`},
		{"the rest of a list", firstHost, `{move: spec.hosts, to: spec.peers}`, `hosts: [p, q]`, ``, "spec.hosts[*]", "has no place", `peers: [p, q]`},
		{"a value that a rule failed on", seconds("s"), seconds(" secs"), `timeout: 9 secs`, ``, "spec.timeout", "has a value that the rules cannot convert", `seconds: 9`},
		{"by a one-way rule", ``, `{merge: spec.a, to: spec.user}`, `a: x`, ``, "spec.a", "has no place", `user: x`},
		{"beside a field that a one-way rule takes", `{merge: spec.auth.user, to: spec.user}`, `{merge: spec.auth.user, to: spec.user}, {merge: spec.auth.realm, to: spec.realm}`,
			`auth: {user: u, realm: r}`, ``, "spec.auth.realm", "has no place", `user: u, realm: r`},
	} {
		t.Run(c.name, func(t *testing.T) {
			wrong, right := boxes(t, c.wrong), boxes(t, c.right)
			written := box("v1", `spec: {`+c.written+`}`)
			stored := convert(t, wrong, written, "v2")
			if c.defaulted != "" {
				stored = stored.Set(jsontree.Keys("spec", "max"), parse(c.defaulted))
			}
			for r, want := range map[*conversion.Registry]string{wrong: c.field + " of v1 " + c.reason, right: "of v1 now has a place in v2"} {
				if got := strandedIn(r, stored); len(got) != 1 || !strings.HasPrefix(got[0], "error") || !strings.Contains(got[0], want) {
					t.Errorf("the audit says %q, want %q", got, want)
				}
			}
			read := convert(t, right, stored, "v1")
			assertSame(t, "in its own version", shown(read), written)
			stored = convert(t, right, read, "v2")
			assertSame(t, "after a write through it", shown(stored).Set(jsontree.Keys("spec", "max"), nil), box("v2", `spec: {`+c.want+`}`).Set(jsontree.Keys("spec", "max"), nil))
			if c.defaulted != "" {
				assertSame(t, "the default's place", stored.Get("spec"), parse(`{`+c.want+`}`))
			}
			if got := strandedIn(right, stored); got != nil {
				t.Errorf("the audit still says %q", got)
			}
		})
	}
}

func TestWhatIsNotStranded(t *testing.T) {
	for name, c := range map[string]struct{ rules, written string }{
		"dropped on purpose":        {`{drop: spec.auth.user, reason: unused}, {drop: spec.auth.realm, reason: unused}`, `auth: {user: u, realm: r}`},
		"taken by a one-way rule":   {`{merge: spec.a, to: spec.user}`, `a: x`},
		"given way to another":      {`{move: spec.auth.user, to: spec.user}, {merge: spec.a, to: spec.user, wins: target}`, `a: x, auth: {user: u}`},
		"empty":                     {``, `auth: {}, hosts: []`},
		"a zero that means absence": {`{move: spec.limit, to: spec.seconds}, {cel: spec.seconds, toHub: "self == 0 ? dyn(null) : dyn(self)", fromHub: self}`, `limit: 0`},
	} {
		r := boxes(t, c.rules)
		stored := convert(t, r, box("v1", `spec: {`+c.written+`}`), "v2")
		if got := strandedIn(r, stored); got != nil {
			t.Errorf("%s: the audit says %q", name, got)
		}
		// Nor does deleting its counterpart bring it back into the hub.
		deleted := stored.Set(jsontree.Keys("spec", "user"), nil)
		if again := convert(t, r, convert(t, r, deleted, "v1"), "v2"); again.Get("spec").Get("user") != nil {
			t.Errorf("%s: a deleted value is back in %s", name, again)
		}
	}
}

// Annotations as each revision wrote them. Never change them.
const (
	frozenRevision1 = `{"format":1,"versions":{"v1":{"saved":[{"path":["spec","a"],"value":"x"}]}}}`
	frozenRevision2 = `{"format":1,"revision":2,"versions":{"v1":{"held":[{"ambiguous":true,"path":["spec","timeout"],"value":"1s"}],"saved":[` +
		`{"path":["spec","a"],"stranded":true,"value":"x"},` +
		`{"path":["spec","auth"],"stranded":[{"field":["realm"],"intended":true,"parents":1}],"value":{"realm":"r","user":"deleted"}},` +
		`{"path":["spec","hosts"],"stranded":[{"over":"f2c7cdefcae729ac"}],"value":["p","q"]}]}}}`
)

func TestAnEntryOfRevision1IsReportedAndNotPromoted(t *testing.T) {
	stored := annotated(box("v2", `spec: {}`), frozenRevision1, "")
	assertSame(t, "under its own converter", shown(convert(t, boxes(t), stored, "v1")), box("v1", `spec: {a: x}`))

	right := boxes(t, `{move: spec.a, to: spec.b.c}`)
	for range 2 { // a write through v1 must not erase it either
		if got := strandedIn(right, stored); len(got) != 1 || !strings.Contains(got[0], "spec.a of v1 is only in crdshift's annotation, which does not say") {
			t.Fatalf("the audit says %q", got)
		}
		stored = convert(t, right, convert(t, right, stored, "v1"), "v2")
		assertSame(t, "after a write through v1", shown(stored), box("v2", `spec: {max: 5}`))
	}
	if got := strandedIn(right, stored.With("spec", parse(`{b: {c: x}}`))); got != nil {
		t.Errorf("once the field is set, the audit says %q", got)
	}
}

func TestFrozenRevision2(t *testing.T) {
	r := boxes(t, `{move: spec.a, to: spec.b.c}, {move: spec.auth.realm, to: spec.realm}, {move: spec.auth.user, to: spec.user}, {move: spec.hosts, to: spec.peers}`)
	stored := convert(t, r, convert(t, r, annotated(box("v2", `spec: {peers: [p]}`), frozenRevision2, ""), "v1"), "v2")
	assertSame(t, "promoted", shown(stored), box("v2", `spec: {b: {c: x}, realm: r, peers: [p, q], max: 5}`))
	if got := strandedIn(r, stored); !slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, "spec.timeout") }) {
		t.Errorf("the audit says %q", got)
	}
}

func TestARecordCannotReplaceAValue(t *testing.T) {
	r := boxes(t, `{move: spec.a, to: spec.b.c}`)
	stored := annotated(box("v2", `spec: {b: {c: mine}}`), `{"format":1,"revision":2,"versions":{"v1":{"saved":[{"path":["spec","a"],"value":"x","stranded":true}]}}}`, "")
	assertSame(t, "in v1", shown(convert(t, r, stored, "v1")), box("v1", `spec: {a: mine}`))
	if got := strandedIn(r, stored); len(got) != 1 || !strings.HasPrefix(got[0], "warning: spec.a of v1 was stranded") {
		t.Errorf("the audit says %q", got)
	}
}

func TestAValueOfAVersionThatIsGoneIsStillReported(t *testing.T) {
	stored := annotated(box("v2", `spec: {}`), strings.Replace(frozenRevision2, `"v1"`, `"v1alpha1"`, 1), "")
	if got := strandedIn(boxes(t), stored); len(got) != 2 || !strings.HasPrefix(got[0], "warning: spec.a of v1alpha1 is only in crdshift's annotation, and") {
		t.Errorf("the audit says %q", got)
	}
}

func TestEveryItemOfALongListKeepsItsStrandedValue(t *testing.T) {
	var ports []string
	for i := range 1500 {
		ports = append(ports, fmt.Sprintf("{name: p%d, proto: v%[1]d}", i))
	}
	written := box("v1", `spec: {a: x, ports: [`+strings.Join(ports, ", ")+`]}`)
	wrong, right := boxes(t, `{merge: spec.a, to: spec.user}`, `{remainder: "spec.ports[*].proto"}`), boxes(t, boxFields()[3].rule)
	stored := convert(t, wrong, written, "v2")
	if got := strandedIn(wrong, stored); len(got) != 1 || !strings.Contains(got[0], "spec.ports[*].proto") {
		t.Errorf("the audit says %q", got)
	}
	stored = convert(t, right, convert(t, right, stored, "v1"), "v2")
	assertSame(t, "the last item", stored.Get("spec").Get("ports").Items()[1499], parse(`{name: p1499, protocol: v1499}`))
}

func TestAnAuditFindsAStoredValueThatNeedsAPerson(t *testing.T) {
	r := boxes(t, `{manual: spec.a, is: [root], message: v2 has no root}`, `{move: spec.a, to: spec.user}`)
	written := box("v1", `spec: {a: root}`)
	by := func(version, field string) *jsontree.Value {
		return convert(t, r, written, "v2").Set(jsontree.Keys("metadata", "managedFields"),
			parse(`[{manager: m, operation: Update, apiVersion: example.org/`+version+`, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:`+field+`": {}}}}]`))
	}
	for stored, want := range map[*jsontree.Value]bool{written: true, by("v1", "a"): true, by("v2", "user"): false, by("v1", "limit"): false} {
		got := slices.ContainsFunc(must.Get(r.Audit(stored.Append(nil))), func(f finding.Finding) bool { return f.Code == finding.ManualStep && f.Field == "spec.a" })
		if got != want {
			t.Errorf("a manual step is reported: %t, for %s", got, stored)
		}
	}
}

func TestAStrandedValueInAnItemWithNoName(t *testing.T) {
	registry := func(hub, rules string) *conversion.Registry {
		crd := `spec: {group: example.org, names: {kind: Box, plural: boxes}, versions: [
			{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
				disk: {type: array, items: {type: object, properties: {size: {type: integer}, a: {type: string}}}}}}}}}},
			{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {disk: ` + hub + `}}}}}}]}`
		return newRegistry(t, conversion.Kind{CRD: []byte(crd), Rules: []byte(`{format: 2, group: example.org, kind: Box, hub: v2, versions: {v1: [` + rules + `]}}`)})
	}
	const item = `{type: object, properties: {size: {type: integer}, b: {type: string}}}`
	written := box("v1", `spec: {disk: [{size: 1, a: x}]}`)

	// The hub has one object for the list, so an edit of it cannot have replaced the item.
	right := registry(item, `{fromList: spec.disk}, {move: spec.disk.a, to: spec.disk.b}`)
	edited := convert(t, registry(item, `{fromList: spec.disk}`), written, "v2").With("spec", parse(`{disk: {size: 2}}`))
	assertSame(t, "the only item", convert(t, right, convert(t, right, edited, "v1"), "v2"), box("v2", `spec: {disk: {size: 2, b: x}}`))

	// In a list it may have, so the value is neither restored nor lost.
	r := registry(`{type: array, items: `+item+`}`, ``)
	edited = convert(t, r, written, "v2").With("spec", parse(`{disk: [{size: 2}]}`))
	for range 2 {
		if got := strandedIn(r, edited); len(got) != 1 || !strings.Contains(got[0], "spec.disk[*].a of v1 is only in crdshift's annotation") {
			t.Fatalf("the audit says %q", got)
		}
		read := convert(t, r, edited, "v1")
		assertSame(t, "an item of a list", shown(read), box("v1", `spec: {disk: [{size: 2}]}`))
		edited = convert(t, r, read, "v2")
	}
}
