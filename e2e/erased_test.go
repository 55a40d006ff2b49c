package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// These cases of TestVerdict are about a write that erases an old field before migrate has converted it.

const (
	erasableWidget  = `size: {type: integer}, legacy: {type: string}, peers: {type: array, items: {type: object, properties: {addr: {type: string}}}}`
	convertedWidget = `replicas: {type: integer}, peers: {type: array, items: {type: object, properties: {address: {type: string}}}}`
)

// erasingRelease installs a CRD that stores v1, and returns the release that has only v2 and the flag for its rules.
func (s scene) erasingRelease(v2 string) (target, rules string) {
	s.w.define("v1", erasableWidget, v2, "")
	path := s.t.TempDir() + "/rules.yaml"
	must.Do(os.WriteFile(path, parse(`{format: 2, group: %s, kind: Widget, hub: v2, versions: {v1: [{move: spec.size, to: spec.replicas},
		{remainder: status}, {move: "spec.peers[*].addr", to: "spec.peers[*].address"}, {drop: spec.legacy, reason: nothing reads it}]}}`,
		s.w.group).Append(nil), 0o600))
	next := s.w.crd("v2", "", v2).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0)), nil)
	return s.release(next), "--rules=" + path
}

// erasedFields gives each dropped-field warning about an object as "name field: source", sorted.
func erasedFields(r finding.Report) (lines []string) {
	for _, f := range r.Findings {
		if source, _, isErased := strings.Cut(f.Message, " set "+f.Field+" in v1,"); isErased && f.Code == finding.DroppedField && f.Severity == finding.Warning {
			lines = append(lines, f.Object.Name+" "+f.Field+": "+source)
		}
	}
	slices.Sort(lines)
	return lines
}

func (s scene) testErasedOldFields() {
	t := s.t
	target, rules := s.erasingRelease(convertedWidget)
	widget := func(version, name, spec string) *jsontree.Value {
		return s.widget.object(version, name).With("spec", parse("%s", spec))
	}
	kubectlApply := func(objects ...*jsontree.Value) {
		s.shell("kubectl apply --namespace " + s.namespace + " -f " + s.release(objects...))
	}
	patch := func(version, name, body string) {
		s.do(merge, s.path(s.widget, version, name)+"?fieldManager=kubectl-patch", parse("%s", body))
	}
	const label, peers = `{metadata: {labels: {a: b}}}`, `{peers: [{addr: a}]}`
	kubectlApply(widget("v1", "client", `{size: 5}`), widget("v1", "early", `{size: 5}`), widget("v1", "list", peers),
		widget("v1", "intact", `{size: 5}`), widget("v1", "removed", `{size: 5}`), widget("v1", "removed-in-list", peers), widget("v1", "reapplied", `{size: 5}`),
		widget("v1", "retired", `{legacy: x}`), widget("v1", "repaired", `{size: 5}`), widget("v1", "cleared", `{size: 5}`))
	s.applyAs("pipeline", s.widget, widget("v1", "server", `{size: 5}`))
	s.applyAs("pipeline", s.widget, widget("v1", "server-retired", `{legacy: x}`))
	s.shell(s.helmUpgrade("site", widget("v1", "helm", `{size: 5}`)))
	patch("v1", "removed", `{spec: {size: null}}`)
	patch("v1", "removed-in-list", `{spec: {peers: [{}]}}`)

	const byKubectl = ": kubectl's last-applied annotation"
	patch("v2", "early", label)
	assertEqual(t, "what is erased before the switch", erasedFields(s.status(1, target, rules)), []string{"early spec.size" + byKubectl})

	s.w.define("v2", erasableWidget, convertedWidget, "")
	for _, name := range []string{"client", "removed", "retired", "server", "server-retired", "helm"} {
		patch("v2", name, label)
	}
	patch("v1", "list", label)
	patch("v2", "repaired", `{spec: {replicas: 6}}`)
	patch("v2", "cleared", `{metadata: {managedFields: [{}]}}`)
	kubectlApply(widget("v2", "reapplied", `{}`))
	inAnnotations := []string{
		"cleared spec.size" + byKubectl, "client spec.size" + byKubectl, "early spec.size" + byKubectl, "list spec.peers[0].addr" + byKubectl,
	}
	all := slices.Sorted(slices.Values(append([]string{"helm spec.size: the Helm release site", "server spec.size: the field manager pipeline"}, inAnnotations...)))
	assertEqual(t, "what status finds after the switch", erasedFields(s.status(1, target, rules)), all)
	assertEqual(t, "what a dry run finds", erasedFields(s.migrate(1, target, rules, "--rewrite", "--dry-run")), all)
	assertEqual(t, "what migrate finds", erasedFields(s.migrate(1, target, rules, "--rewrite")), all)

	s.shell(s.helmUpgrade("site", widget("v2", "helm", `{replicas: 5}`)))
	assertEqual(t, "what status finds after the migration", erasedFields(s.status(1, target, rules, "--fail-on=warning")), inAnnotations)
	assertEqual(t, "what a second migration finds", erasedFields(s.migrate(0, target, rules, "--rewrite")), inAnnotations)

	kubectlApply(widget("v2", "client", `{replicas: 5}`), widget("v2", "cleared", `{replicas: 5}`),
		widget("v2", "list", `{peers: [{address: a}]}`), widget("v2", "early", `{}`))
	assertEqual(t, "the findings after the advised apply", brief(s.status(0, target, rules)), nil)
	stored := s.stored(s.w.group, "widgets")
	for _, name := range []string{"client", "helm", "intact"} {
		assertEqual(t, "the spec of "+name, stored[name].Get("spec"), parse(`{replicas: 5}`))
	}
}

// testErasedBehindADefault has a default that takes the erased value's place. On Kubernetes 1.34 it also makes the write clear managedFields.
// One object is written after migrate has scanned it, and before migrate converts it.
func (s scene) testErasedBehindADefault() {
	defaulted := strings.Replace(convertedWidget, "integer", "integer, default: 3", 1)
	target, rules := s.erasingRelease(defaulted)
	sized := func(name string, size int) *jsontree.Value {
		return s.widget.object("v1", name).With("spec", parse(`{size: %d}`, size))
	}
	label := func(name string) { s.do(merge, s.path(s.widget, "v2", name), parse(`{metadata: {labels: {a: b}}}`)) }
	s.shell("kubectl apply --namespace " + s.namespace + " -f " + s.release(sized("client", 5), sized("same", 3)))
	s.applyAs("pipeline", s.widget, sized("raced", 5))
	s.w.define("v2", erasableWidget, defaulted, "")
	label("client")
	label("same")
	var once sync.Once
	kubeconfig := s.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/widgets/raced") {
			once.Do(func() { label("raced") })
		}
		return false
	})
	r := start(s.t, kubeconfig, "migrate", "--settle=0", "--for", target, rules, "--rewrite", "--format=json").report(0)
	assertEqual(s.t, "migrate's findings", brief(r), []string{"warning dropped-field raced spec.size", "warning dropped-field client spec.size", "warning deprecated-version raced"})
}
