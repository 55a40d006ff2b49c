package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// These cases of TestVerdict are about Helm's releases.

func (s scene) configMap() *jsontree.Value {
	return parse(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`)
}

func (s scene) testReleaseOfADeletedCRD() {
	s.w.define("v2", newWidget, newWidget, "")
	s.shell(s.helmUpgrade("site", s.configMap(), s.widget.object("v2", "a")))
	s.do(merge, s.core("secrets", "sh.helm.release.v1.site.v1"), parse(`{metadata: {annotations: {team: a}}}`))
	s.deleteCRD(s.w.name(), s.w.group)
	upgrade := s.helmUpgrade("site", s.configMap())
	assertContains(s.t, "Helm's answer", s.fails(upgrade), "no matches for kind")

	assertEqual(s.t, "what another target makes of it", brief(s.status(0, "kubernetes@1.34", "--ignore=deprecated-version")), []string{"warning old-helm-release sh.helm.release.v1.site.v1"})
	text := start(s.t, s.kubeconfig, "status", "--cluster", "--for=cluster").exits(1)
	assertContains(s.t, "the text", text, "deleted-crd/site: Widget "+s.w.group+"/v2", "Verdict: some things are broken already. migrate can clear 1 of 1.")
	s.migrate(0, "cluster")
	assertEqual(s.t, "the new revision's annotations", s.get(s.core("secrets", "sh.helm.release.v1.site.v2")).Get("metadata").Get("annotations"), parse(`{team: a}`))
	s.shell(upgrade)
}

func (s scene) testStuckReleases() {
	s.w.define("v2", newWidget, newWidget, "")
	s.shell(s.helmUpgrade("leaving", s.widget.object("v1", "a")))
	s.shell(s.helmUpgrade("back", s.widget.object("v1", "b")))
	upgrade := s.helmUpgrade("back", s.widget.object("v2", "b"))
	s.shell(upgrade)
	s.install(s.onlyV2())
	uninstall := "helm uninstall leaving --namespace " + s.namespace
	s.fails(uninstall)
	s.fails("helm rollback back 1 --namespace " + s.namespace)
	assertEqual(s.t, "what Helm has left", slices.Concat(s.revisions("leaving"), s.revisions("back")), []string{"uninstalling", "superseded", "deployed", "pending-rollback"})
	assertContains(s.t, "Helm's answer", s.fails(upgrade), "another operation")

	assertContains(s.t, "the blockers", fmt.Sprint(blockers(s.status(1, "cluster"))), "old-helm-release")
	s.migrate(0, "cluster")
	s.shell(uninstall + " && " + upgrade)
	assertEqual(s.t, "the objects that are left", slices.Collect(maps.Keys(s.stored(s.w.group, "widgets"))), []string{"b"})
}

func (s scene) testReleaseOfFlux() {
	s.w.define("v2", newWidget, newWidget, "")
	labelled := func(version string) *jsontree.Value {
		return s.widget.object(version, "a").Set(jsontree.Keys("metadata", "labels"), parse(`{helm.toolkit.fluxcd.io/name: site}`))
	}
	s.shell(s.helmUpgrade("site", labelled("v1")))
	r := s.migrate(1, s.release(s.onlyV2()))
	assertEqual(s.t, "the blockers", blockers(r), []string{"old-helm-release"})
	assertContains(s.t, "the hint", r.Summary.Upgrade.Obstacles[0].Hint, "let Flux upgrade it")
	assertEqual(s.t, "the history while the version is served", s.revisions("site"), []string{"deployed"})

	s.install(s.onlyV2()) // now Flux can do nothing
	s.migrate(0, "cluster")
	s.shell(s.helmUpgrade("site", labelled("v2")))
}

// Nothing runs the hook's Job, so Helm waits until the test has played its part.
func (s scene) testHelmHook() {
	s.w.define("v2", newWidget, newWidget, "")
	s.shell(s.helmUpgrade("site", s.widget.object("v1", "a")))
	hook := parse(`{apiVersion: v1, kind: Pod, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}`)
	upgraded := make(chan error, 1)
	helm := exec.CommandContext(s.t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "helm"), strings.Fields(s.helmUpgrade("site", s.widget.object("v2", "a"), hook))[1:]...)
	helm.Env = []string{"HOME=" + s.t.TempDir(), "KUBECONFIG=" + s.kubeconfig}
	go func() { upgraded <- helm.Run() }()
	eventually(s.t, "the hook is made", func() error {
		_, err := s.try(http.MethodGet, s.core("pods", "hook"), nil)
		return err
	})

	target := s.release(s.onlyV2())
	assertEqual(s.t, "the blockers for anyone else", blockers(s.status(1, target)), []string{"old-helm-release", "old-owner"})
	s.migrate(0, target, "--helm-release="+s.namespace+"/site")
	s.do(merge, s.core("pods", "hook/status"), parse(`{status: {phase: Succeeded}}`))
	must.Do(<-upgraded)
	assertEqual(s.t, "the history", s.revisions("site"), []string{"superseded", "deployed"})
	s.status(0, target)
}
