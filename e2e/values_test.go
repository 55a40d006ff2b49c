package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// These cases of TestVerdict are about rules that change values which both versions can hold, in a CRD with no webhook.

const (
	timedWidget   = `interval: {type: integer}, timeout: {type: integer}, mode: {type: string}, note: {type: string}, onDelete: {type: string}`
	purgingWidget = `interval: {type: integer}, timeout: {type: integer}, mode: {type: string}, note: {type: string}, onDelete: {type: string, default: Purge}`
	inSeconds     = `{cel: [spec.interval, spec.timeout], toHub: self * 60, fromHub: self / 60}`
	valueRules    = inSeconds + `, {values: spec.mode, pairs: [[ro, ReadOnly]]}, {default: spec.onDelete, value: Keep, reason: v2 defaults to Purge}`
)

// valuesRelease installs a CRD that stores v1, and returns the release that has only v2 and the flag for its rules.
func (s scene) valuesRelease(v1, v2, rules string) (target, flag string) {
	s.w.define("v1", v1, v2, "")
	return s.release(s.w.crd("v2", "", v2).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0)), nil)), s.rulesFlag("v2", "v1: ["+rules+", {remainder: status}]")
}

func (s scene) rulesFlag(hub, versions string) string {
	path := s.t.TempDir() + "/rules.yaml"
	must.Do(os.WriteFile(path, parse(`{format: 3, group: %s, kind: Widget, hub: %s, versions: {%s}}`, s.w.group, hub, versions).Append(nil), 0o600))
	return "--rules=" + path
}

func (s scene) widgetWith(version, name, spec string) *jsontree.Value {
	return s.widget.object(version, name).With("spec", parse("%s", spec))
}

func (s scene) kubectlApply(objects ...*jsontree.Value) {
	s.shell("kubectl apply --namespace " + s.namespace + " -f " + s.release(objects...))
}

func (s scene) patchAs(manager, version, name, body string) {
	s.do(merge, s.path(s.widget, version, name)+"?fieldManager="+manager, parse("%s", body))
}

func (s scene) assertSpecs(when, want string) {
	s.t.Helper()
	specs := jsontree.NewObject()
	for name, obj := range s.stored(s.w.group, "widgets") {
		specs = specs.With(name, obj.Get("spec"))
	}
	assertEqual(s.t, "the specs "+when, string(specs.AppendCanonical(nil)), string(parse("%s", want).AppendCanonical(nil)))
}

// fieldErrors returns the sorted errors about fields of the spec.
func fieldErrors(r finding.Report) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(brief(r), func(line string) bool {
		return !strings.HasPrefix(line, "error ") || !strings.Contains(line, " spec.")
	})))
}

// testChangedValues has a moved field too, so the storage version is switched by hand.
func (s scene) testChangedValues() {
	const v1, v2 = timedWidget + `, size: {type: integer}`, purgingWidget + `, replicas: {type: integer}`
	target, rules := s.valuesRelease(v1, v2, `{move: spec.size, to: spec.replicas}, `+valueRules)
	s.kubectlApply(s.widgetWith("v1", "sized", `{size: 3, interval: 5, mode: ro}`), s.widgetWith("v1", "client", `{interval: 5, mode: ro}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "server", `{interval: 5}`))
	const before = `{sized: {size: 3, interval: 5, mode: ro}, client: {interval: 5, mode: ro}, server: {interval: 5}}`
	const after = `{sized: {replicas: 3, interval: 300, mode: ReadOnly, onDelete: Keep}, client: {interval: 300, mode: ReadOnly, onDelete: Keep}, server: {interval: 300, onDelete: Keep}}`

	r := s.status(1, target, rules)
	assertEqual(s.t, "what status finds", fieldErrors(r), []string{
		"error changed-value client spec.interval", "error changed-value client spec.mode", "error changed-value client spec.onDelete",
		"error changed-value server spec.interval", "error changed-value server spec.onDelete", "error dropped-field sized spec.size",
	})
	assertEqual(s.t, "the command before the switch", r.Summary.Command, "")
	s.migrate(1, target, rules, "--rewrite", "--set-storage")
	s.assertSpecs("before the switch", before)

	s.w.define("v2", v1, v2, "")
	// The rules fail on a field that only v2 has, which must not hide the old value beside it.
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "half", `{interval: 5}`))
	s.patchAs("kubectl-patch", "v2", "half", `{spec: {replicas: 2}}`)
	assertContains(s.t, "the findings", strings.Join(fieldErrors(s.status(1, target, rules)), "\n"), "error manual-step half spec.interval")
	s.do(http.MethodDelete, s.path(s.widget, "v2", "half"), nil)
	s.migrate(1, target, rules)
	s.assertSpecs("without --rewrite", before)
	backup := s.t.TempDir()
	s.migrate(0, target, rules, "--rewrite", "--backup", backup)
	s.assertSpecs("after the migration", after)
	s.migrate(0, target, rules, "--rewrite")
	s.assertSpecs("after a second migration", after)

	s.w.define("v1", v1, v2, "")
	s.crdshift(0, "restore", backup)
	s.assertSpecs("after the restore", before)
	s.w.define("v2", v1, v2, "")
	s.migrate(0, target, rules, "--rewrite")
	s.assertSpecs("after migrating again", after)
}

// testOnlyValuesChange has two versions with the same schema, and a client that has moved to the new one already.
func (s scene) testOnlyValuesChange() {
	target, rules := s.valuesRelease(timedWidget, timedWidget, inSeconds+`, {manual: spec.mode, is: [legacy], message: v2 ignores it, hint: choose another}`)
	s.kubectlApply(s.widgetWith("v1", "old", `{interval: 5}`), s.widgetWith("v1", "moved", `{interval: 5}`), s.widgetWith("v1", "manual", `{mode: legacy}`))
	s.kubectlApply(s.widgetWith("v2", "moved", `{interval: 300}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v2", "new", `{interval: 300}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "server", `{interval: 5}`))
	s.patchAs("kubectl-patch", "v2", "server", `{spec: {note: a}}`)
	assertEqual(s.t, "what status finds", fieldErrors(s.status(1, target, rules)), []string{
		"error changed-value old spec.interval", "error changed-value server spec.interval", "error manual-step manual spec.mode",
	})
	s.do(http.MethodDelete, s.path(s.widget, "v1", "manual"), nil)
	assertContains(s.t, "the suggested command", s.status(1, target, rules).Summary.Command, "--rewrite --set-storage")
	const before = `{old: {interval: 5}, moved: {interval: 300}, new: {interval: 300}, server: {interval: 5, note: a}}`
	const after = `{old: {interval: 300}, moved: {interval: 300}, new: {interval: 300}, server: {interval: 300, note: a}}`
	s.migrate(1, target, rules, "--set-storage")
	s.migrate(0, target, rules, "--set-storage", "--rewrite", "--dry-run")
	s.assertSpecs("after a run without --rewrite, and a dry run", before)

	// A restore that leaves the new storage version must not make the old values look converted.
	s.w.define("v2", timedWidget, timedWidget, "")
	backup := s.t.TempDir()
	s.migrate(0, target, rules, "--rewrite", "--backup", backup)
	s.assertSpecs("after the migration", after)
	s.crdshift(0, "restore", backup)
	s.assertSpecs("after the restore", before)
	s.migrate(0, target, rules, "--rewrite")
	s.assertSpecs("after migrating again", after)

	// The manager owns the converted value, and does not own the annotation.
	s.applyAs("pipeline", s.widget, s.widgetWith("v2", "server", `{interval: 600}`))
	assertEqual(s.t, "the annotation, whose format is frozen", s.get(s.path(s.widget, "v2", "server")).At(ownership.ValuesPath()).Text(), "v2:8ccb4aa56162")
	assertEqual(s.t, "the findings after an edit", fieldErrors(s.status(0, target, rules)), nil)
}

// testValuesSurviveAKill converts before the switch, when managedFields are still in the old version. The old field in the status
// makes the object look unconverted until a second write.
func (s scene) testValuesSurviveAKill() {
	s.w.subresources = parse(`{status: {}}`)
	const v1, v2 = timedWidget + `, size: {type: integer}, replicas: {type: integer}`, purgingWidget + `, replicas: {type: integer}`
	s.w.define("v1", v1, v2, "")
	target := s.release(s.w.crd("v2", "", v2).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0)), nil))
	rules := s.rulesFlag("v2", `v1: [{merge: spec.size, to: spec.replicas}, {merge: status.size, to: status.replicas}, `+valueRules+`]`)
	s.kubectlApply(s.widgetWith("v1", "client", `{interval: 5}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "sized", `{size: 3, interval: 5}`))
	s.patchAs("operator", "v1", "sized/status", `{status: {size: 2}}`)
	everyWrite := func(r *http.Request) string { return r.Method + r.URL.Path + r.URL.Query().Get("fieldManager") }
	r, _ := s.killedAfterEach(everyWrite, "migrate", "--for", target, rules, "--rewrite", "--set-storage", "--settle=1s", "--backup", s.t.TempDir(), "--format=json")
	assertEqual(s.t, "what blocks after the last run", blockers(r), nil)
	s.assertSpecs("after the migration", `{client: {interval: 300, onDelete: Keep}, sized: {replicas: 3, interval: 300, onDelete: Keep}}`)
	assertEqual(s.t, "the status", s.get(s.path(s.widget, "v2", "sized")).Get("status").Get("replicas"), parse(`2`))
}

func (s scene) testValuesInDoubt() {
	const v1, v2 = timedWidget + `, size: {type: integer}, replicas: {type: integer}`, timedWidget + `, replicas: {type: integer}`
	target, rules := s.valuesRelease(v1, v2, `{merge: spec.size, to: spec.replicas}, {values: spec.mode, pairs: [[ro, ReadOnly]]}, `+inSeconds)
	for name, spec := range map[string]string{"minutes": `{interval: 5}`, "seconds": `{interval: 300}`, "harmless": `{mode: ro}`} {
		s.applyAs("pipeline", s.widget, s.widgetWith("v1", name, spec))
		s.patchAs("someone", "v1", name, `{metadata: {managedFields: [{}]}}`)
	}
	s.applyAs("other", s.widget, s.widgetWith("v2", "minutes", `{note: a}`)) // the server now lists interval as written in v2
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "mixed", `{interval: 5}`))
	s.patchAs("kubectl-patch", "v2", "mixed", `{spec: {timeout: 120}}`)
	s.applyAs("pipeline", s.widget, s.widgetWith("v2", "sized", `{interval: 300}`))
	s.patchAs("kubectl-patch", "v1", "sized", `{spec: {size: 3}}`)
	s.applyAs("pipeline", s.widget, s.widgetWith("v1", "edited", `{interval: 5}`))
	want := []string{
		"error manual-step minutes spec.interval", "error manual-step mixed spec.interval", "error manual-step mixed spec.timeout",
		"error manual-step seconds spec.interval", "error manual-step sized spec.interval",
	}
	assertEqual(s.t, "what status finds", fieldErrors(s.status(1, target, rules)),
		slices.Concat([]string{"error changed-value edited spec.interval", "error changed-value harmless spec.mode"}, want))
	s.migrate(1, target, rules, "--rewrite", "--set-storage")
	s.assertSpecs("while some are in doubt", `{minutes: {interval: 5, note: a}, seconds: {interval: 300}, harmless: {mode: ro}, edited: {interval: 5},
		mixed: {interval: 5, timeout: 120}, sized: {interval: 300, size: 3}}`)

	s.patchAs("kubectl-patch", "v2", "mixed", `{spec: {interval: 300}}`)
	s.patchAs("kubectl-patch", "v1", "sized", `{spec: {interval: 5}}`)
	answer := func(versions map[string]string) {
		for _, f := range s.status(1, target, rules).Findings {
			if f.Code == finding.ManualStep {
				f.Hint = strings.ReplaceAll(f.Hint, "VERSION", versions[f.Object.Name])
				s.follow(f)
			}
		}
	}
	answer(map[string]string{"minutes": "v1", "seconds": "v2"})
	s.migrate(1, target, rules, "--rewrite")
	s.patchAs("kubectl-patch", "v1", "edited", `{spec: {timeout: 2}}`)
	assertEqual(s.t, "after an old write to a converted object", fieldErrors(s.migrate(1, target, rules, "--rewrite", "--set-storage")),
		[]string{"error manual-step edited spec.interval", "error manual-step edited spec.timeout"})
	s.patchAs("kubectl-patch", "v1", "edited", `{spec: {timeout: 120}}`)
	answer(map[string]string{"edited": "v2"})
	s.migrate(0, target, rules, "--rewrite", "--set-storage")
	s.assertSpecs("after the answers", `{minutes: {interval: 300, note: a}, seconds: {interval: 300}, harmless: {mode: ReadOnly}, edited: {interval: 300, timeout: 120},
		mixed: {interval: 300, timeout: 120}, sized: {interval: 300, replicas: 3}}`)
}

// testValueBehindADefault has writes that add the new version's default before the rule can set its own.
func (s scene) testValueBehindADefault() {
	target, rules := s.valuesRelease(timedWidget, purgingWidget, valueRules)
	s.kubectlApply(s.widgetWith("v1", "labelled", `{note: a}`), s.widgetWith("v1", "chosen", `{onDelete: Purge}`), s.widgetWith("v1", "patched", `{note: a}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v2", "new", `{note: a}`))
	s.patchAs("kubectl-label", "v2", "labelled", `{metadata: {labels: {a: b}}}`)
	s.patchAs("kubectl-patch", "v2", "patched", `{spec: {note: b}}`)
	r := s.status(1, target, rules)
	assertEqual(s.t, "what status finds", fieldErrors(r), []string{"error changed-value labelled spec.onDelete", "error manual-step patched spec.onDelete"})
	doubt := r.Findings[slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.Code == finding.ManualStep })]
	doubt.Hint = strings.ReplaceAll(doubt.Hint, "VERSION", "v1")
	s.follow(doubt)
	s.migrate(0, target, rules, "--rewrite", "--set-storage")
	s.assertSpecs("after the migration", `{labelled: {note: a, onDelete: Keep}, chosen: {onDelete: Purge}, patched: {note: b, onDelete: Keep}, new: {note: a, onDelete: Purge}}`)
}

// testValuesOfALaterVersion has three versions. The cluster stores v2, and the target drops v1 and stores v3.
func (s scene) testValuesOfALaterVersion() {
	versions := jsontree.Keys("spec", "versions")
	two := s.w.crd("v2", timedWidget, timedWidget)
	v1, v2 := two.At(versions).Items()[0], two.At(versions).Items()[1]
	v3 := v1.With("name", parse("v3"))
	s.install(two.Set(versions, jsontree.NewArray(v1, v2, v3)))
	target := s.release(two.Set(versions, jsontree.NewArray(v2.With("storage", parse("false")), v3.With("storage", parse("true")))))
	rules := s.rulesFlag("v3", `v1: [{cel: spec.interval, toHub: self * 3600, fromHub: self / 3600}], v2: [{cel: spec.interval, toHub: self * 60, fromHub: self / 60}]`)
	for version, spec := range map[string]string{"v1": `{interval: 1}`, "v2": `{interval: 60}`, "v3": `{interval: 3600}`} {
		s.applyAs("pipeline", s.widget, s.widgetWith(version, version, spec))
	}
	s.migrate(1, target, rules, "--rewrite") // v1 has only reached v2
	for range 2 {
		s.migrate(0, target, rules, "--rewrite")
		s.assertSpecs("after the migration", `{v1: {interval: 3600}, v2: {interval: 3600}, v3: {interval: 3600}}`)
	}
}

func (s scene) testValuesInASnapshot() {
	target, rules := s.valuesRelease(timedWidget, purgingWidget, valueRules)
	s.kubectlApply(s.widgetWith("v1", "old", `{interval: 5, mode: ro}`))
	s.applyAs("pipeline", s.widget, s.widgetWith("v2", "new", `{interval: 300}`))
	snapshot, out := s.snapshot(), s.t.TempDir()+"/out.db"
	assertEqual(s.t, "what the snapshot shows", fieldErrors(s.crdshift(1, "status", "--snapshot", snapshot, "--for", target, rules)),
		[]string{"error changed-value old spec.interval", "error changed-value old spec.mode", "error changed-value old spec.onDelete"})
	s.crdshift(0, "migrate", "--snapshot", snapshot, "--out", out, "--for", target, rules, "--rewrite", "--set-storage")
	s.crdshift(0, "status", "--snapshot", out, "--for", target, rules)
	s.testCluster = s.restore(out, nil)
	s.assertSpecs("in the new snapshot", `{old: {interval: 300, mode: ReadOnly, onDelete: Keep}, new: {interval: 300, onDelete: Purge}}`)
}
