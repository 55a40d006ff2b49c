package e2e

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// These cases of TestVerdict are about a CRD with no webhook whose storage version lacks a field of the new version.

const (
	sizedWidget = `colour: {type: string}, size: {type: integer}`
	tooEarly    = "do not apply converted manifests yet"
)

// runbookExample returns the blocks of commands in the runbook's example.
func runbookExample() (blocks []string) {
	_, example, _ := strings.Cut(string(must.Get(os.ReadFile("../docs/runbook.md"))), "\n### Example:")
	example, _, _ = strings.Cut(example, "\n### ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(example, -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

func assertLacks(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s has %q:\n%s", what, part, text)
		}
	}
}

// testRenamedField runs the runbook's example on objects of client-side apply, of Helm, and of server-side apply by Flux.
func (s scene) testRenamedField() {
	t, dir := s.t, s.t.TempDir()
	must.Do(txtar.Write(must.Get(txtar.ParseFile("testdata/queue.txtar")), dir))
	run := func(script string) string {
		t.Helper()
		script = strings.ReplaceAll(script, "--backup", "--settle=1s --backup")
		return s.shell("cd " + dir + "\n" + regexp.MustCompile(`(?m)^(.*) # exits with 1.*$`).ReplaceAllString(script, `status=0; $1 || status=$$?; test $$status = 1`))
	}
	versions := jsontree.Keys("spec", "versions")
	installed := parse("%s", must.Get(os.ReadFile(dir+"/crd.yaml")))
	next := installed.Set(versions, jsontree.NewArray(installed.At(versions).Items()[1].With("storage", jsontree.NewBool(true))))
	must.Do(os.WriteFile(dir+"/next.yaml", next.Append(nil), 0o600))
	s.install(installed)
	asFlux := func(version, spec string) error {
		_, err := s.try(apply, "/apis/acme.test/"+version+"/namespaces/default/queues/flux?fieldManager=kustomize-controller",
			parse(`{apiVersion: acme.test/%s, kind: Queue, metadata: {name: flux, labels: {kustomize.toolkit.fluxcd.io/name: shop}}, spec: {%s}}`, version, spec))
		return err
	}
	assertStored := func(when, want string) {
		t.Helper()
		specs := jsontree.NewObject()
		for _, name := range []string{"client", "flux", "helm"} {
			specs = specs.With(name, s.stored("acme.test", "queues")[name].Get("spec"))
		}
		assertEqual(t, "what is stored "+when, specs, parse("%s", want))
	}
	const before = `{client: {owner: me, size: 5}, flux: {size: 4}, helm: {owner: shop, size: 3}}`
	after := strings.ReplaceAll(before, "size", "replicas")
	must.Do(asFlux("v1alpha1", "size: 4"))
	run("kubectl apply -f manifests/; helm install shop chart/; kubectl label queues.v1alpha1.acme.test client team=a")

	blocks := runbookExample()
	assertEqual(t, "the number of blocks", len(blocks), 6)
	draft, status, export, migrate, convert, undo := blocks[0], blocks[1], blocks[2], blocks[3], blocks[4], blocks[5]
	assertContains(t, "the status with no rules", run("crdshift status --cluster --for next.yaml # exits with 1"), tooEarly, "Next, by hand: pass --rules", "only then upgrade the release")
	assertContains(t, "the diff", run(draft), "changing the storage version alone would erase spec.size",
		"crdshift status --cluster --for next.yaml --rules rules.yaml,", "crdshift migrate --rewrite --for next.yaml --rules rules.yaml\n")
	assertContains(t, "the diff with the cluster", run(`crdshift diff --cluster next.yaml --rules rules.yaml --kubeconfig "$KUBECONFIG" # exits with 1`),
		"crdshift status --rules rules.yaml --kubeconfig "+s.kubeconfig+" --cluster --for next.yaml,")
	unruled := run(status)
	assertContains(t, "the status with no rule for the field", unruled, "fields that no rule converts", "hint: add a rule that moves or drops the field\n", "Next, by hand: add a rule that moves or drops the field")
	assertLacks(t, "the status with no rule for the field", unruled, "- remainder:", "remove the field")
	run(`sed -i.bak 's/# - {move/- {move/' rules.yaml`)
	text := run(status)
	assertLacks(t, "the status with complete rules", text, "fields that no rule converts")
	assertContains(t, "the status", text, "old fields that a rule converts", "at once:\n  kubectl patch crd queues.acme.test ", tooEarly, "Next, by hand: the storage version v1alpha1 cannot hold", "only then convert the chart")
	assertContains(t, "an early migration", run("crdshift migrate --for next.yaml --rules rules.yaml --rewrite --set-storage --backup early/ # exits with 1"), tooEarly)
	assertStored("after an early migration", before)
	if err := asFlux("v1", "replicas: 4"); err == nil || !strings.Contains(err.Error(), "failed to convert merged object to last applied version") {
		t.Errorf("an early server-side apply gave %v", err)
	}

	assertContains(t, "an early helm upgrade", run("cp -r chart early-chart; sed -i.bak 's/v1alpha1/v1/; s/size/replicas/' early-chart/templates/queue.yaml; rm early-chart/templates/*.bak\n"+
		"helm upgrade shop early-chart/ 2>&1 # exits with 1"), "failed to convert merged object to last applied version")

	assertContains(t, "the export", run(export+"cat queues.yaml"), "size: 3\n", "size: 4\n", "size: 5\n")
	run(regexp.MustCompile(`kubectl patch .*?\]'`).FindString(text))
	assertContains(t, "the status after the hint's switch", run(status), "Next: crdshift migrate --for next.yaml --rewrite", "once migrate --rewrite has converted the object")
	run(migrate)
	assertContains(t, "the undo", run(undo), "restored 4 objects: 0 errors")
	assertStored("after the undo", before)
	assertEqual(t, "storedVersions after the undo", s.storedVersions("queues.acme.test"), []string{"v1alpha1"})
	assertContains(t, "a second restore", run("crdshift restore backup/; mv backup undone"), "restored 0 objects, 4 needed no change: 0 errors")

	text = run(migrate)
	assertContains(t, "the migration", text, "Flux manages this object", "Helm manages this object", "erases every field that v1alpha1 lacks, such as spec.replicas", "to the release; convert the chart")
	assertLacks(t, "the migration", text, "--rewrite", "kubectl-label")
	assertStored("after the migration", after)
	assertContains(t, "the last status", run(convert), "Verdict: nothing blocks the upgrade to next.yaml.")
	s.install(next)
	assertStored("after the upgrade", after)

	// Each client owns the new field, so it can change the field without a conflict.
	must.Do(asFlux("v1", "replicas: 9"))
	run(`sed -i.bak 's/replicas: ./replicas: 9/' manifests/client.yaml chart/templates/queue.yaml; rm chart/templates/*.bak; kubectl apply -f manifests/; helm upgrade shop chart/`)
	assertStored("after an edit", `{client: {owner: me, replicas: 9}, flux: {replicas: 9}, helm: {owner: shop, replicas: 9}}`)
}

func (s scene) testAppliedTooEarly() {
	s.w.define("v1", sizedWidget, newWidget, "")
	target := s.release(s.onlyV2())
	assertEqual(s.t, "the findings with no objects", brief(s.status(1, target)), []string{"error stored-version-removed " + s.w.name(), "warning dropped-field " + s.w.name()})
	applyWith := func(version, spec string) {
		s.shell("kubectl apply --namespace " + s.namespace + " -f " + s.release(s.widget.object(version, "client").With("spec", parse("%s", spec))))
	}
	applyWith("v1", `{size: 5}`)
	applyWith("v2", `{replicas: 5}`)
	s.applyAs("person", s.widget, s.widget.object("v2", "server").With("spec", parse(`{replicas: 5}`)))
	s.shell(s.helmUpgrade("site", s.widget.object("v1", "helm").With("spec", parse(`{size: 5}`))))
	s.shell(s.helmUpgrade("site", s.widget.object("v2", "helm").With("spec", parse(`{replicas: 5}`))) + " --server-side=false")
	assertEqual(s.t, "what the server has kept", s.stored(s.w.group, "widgets")["client"].Get("spec"), parse(`{}`))

	assertEqual(s.t, "migrate's findings", brief(s.migrate(0, target, "--set-storage")), []string{
		"warning dropped-field helm spec.replicas", "warning dropped-field client spec.replicas", "warning dropped-field server spec.replicas",
	})
	applyWith("v2", `{replicas: 5}`)
	assertEqual(s.t, "the spec after the advised apply", s.stored(s.w.group, "widgets")["client"].Get("spec"), parse(`{replicas: 5}`))
}

func (s scene) testStatusWriter() {
	s.w.subresources = parse(`{status: {}}`)
	s.w.define("v2", sizedWidget, newWidget, "")
	s.applyAs("person", s.widget, s.widget.object("v1", "a"))
	s.patchAs("operator", "v1", "a/status", `{status: {colour: red}}`)
	erases := map[string]bool{}
	for _, f := range s.migrate(0, s.release(s.onlyV2())).Findings {
		erases[regexp.MustCompile(`"(\w+)"`).FindString(f.Message)] = strings.Contains(f.Hint, "erases every field that v1 lacks, such as spec.replicas")
	}
	assertEqual(s.t, "whose writes are said to erase the spec", erases, map[string]bool{`"person"`: true, `"operator"`: false})
}

func (s scene) testDryRunClaims() {
	s.w.define("v1", sizedWidget, newWidget, "")
	s.applyAs("person", s.widget, s.widget.object("v1", "fits"))
	s.applyAs("person", s.widget, s.widget.object("v1", "sized").With("spec", parse(`{size: 5}`)))
	s.w.define("v2", sizedWidget, newWidget, "")
	hint := func(flags ...string) string {
		findings := s.migrate(1, s.release(s.onlyV2()), flags...).Findings
		return findings[slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Code == finding.DeprecatedVersion })].Hint
	}
	assertContains(s.t, "a dry run's hint", hint("--dry-run"), "would be migrated in 1 object,")
	assertContains(s.t, "a real run's hint", hint(), "were migrated in 1 object,")
	s.do(http.MethodDelete, s.path(s.widget, "v2", "sized"), nil)
}
