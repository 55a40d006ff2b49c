package e2e

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestRunbook(t *testing.T) {
	t.Parallel()
	c := kubeAPIServer(t)
	sections, unrun := map[string][]string{}, map[string]bool{}
	for section := range slices.Values(regexp.MustCompile("\n###? ").Split(string(must.Get(os.ReadFile("../docs/runbook.md"))), -1)) {
		title := strings.Fields(section)[0]
		if title == "Example:" {
			continue // see [scene.testRenamedField]
		}
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
			sections[title], unrun[title] = append(sections[title], block[1]), title != "Your"
		}
	}
	env := []string{"work=" + t.TempDir()}
	beforeReplicas := func() {}
	var replicas []*process
	run := func(title string) {
		t.Helper()
		for i, block := range sections[title] {
			c.shell(sections["Your"][0]+block, env...)
			if title == "1." && i == 0 {
				beforeReplicas()
				replicas = c.startReplicas("--shutdown-delay=0s")
			}
		}
		unrun[title] = false
	}

	// As an old operator's chart leaves it: one version, another field manager, no webhook, and a partial schema that prunes nothing.
	for _, crd := range byName(c.shell("crdshift crds sparkoperator.k8s.io --storage v1beta1")) {
		c.install(crd.Set(jsontree.Keys("spec", "conversion"), nil).Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(1)), nil))
	}
	c.do("application/json-patch+json", crdsPath+sparkCRD, parse(`[{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/driver/properties/securityContext}]`))
	key := "/registry/apiextensions.k8s.io/customresourcedefinitions/" + sparkCRD // only an API that is gone could set this
	must.Get(c.etcd.Put(t.Context(), key, must.Get(jsontree.Parse(must.Get(c.etcd.Get(t.Context(), key)).Kvs[0].Value)).Set(jsontree.Keys("spec", "preserveUnknownFields"), jsontree.NewBool(true)).String()))
	eventually(t, "nothing is pruned", func() error {
		_, err := c.try(apply, apps("v1beta1", "/old?fieldManager=owner"), app("v1beta1", "old", oldSpec))
		return err
	})
	converts := func() error {
		_, err := c.try(http.MethodGet, apps("v1beta2", "/old"), nil)
		return err
	}
	run("1.")
	run("2.")
	eventually(t, "the new version is served", converts)

	c.shell("helm uninstall crdshift --namespace crdshift-system")
	for _, p := range replicas {
		p.signal(syscall.SIGTERM)
		p.exits(0)
	}
	if converts() == nil {
		t.Fatal("an object converts with no webhook")
	}
	run("When")
	run("1.")
	eventually(t, "the webhook is back", converts)

	for _, title := range []string{"3.", "4.", "5.", "6."} {
		run(title)
	}
	for title, left := range unrun {
		if left {
			t.Errorf("the commands under %q were not run", title)
		}
	}
	if _, err := c.try(http.MethodGet, ourWebhook, nil); err == nil {
		t.Error("the webhook is still installed")
	}
	assertEqual(t, "the driver, with no webhook", c.get(apps("v1beta2", "/old")).Get("spec").Get("driver"), parse(`{cores: 1, coreRequest: 250m, podSecurityContext: {runAsUser: 185}}`))
	c.do(apply, apps("v1beta2", "/old?fieldManager=owner"), app("v1beta2", "old", required+`driver: {cores: 2}, executor: {cores: 1}`))

	// The same steps for an API that has rules, and no built-in converter.
	for _, p := range replicas {
		p.signal(syscall.SIGTERM)
		p.exits(0)
	}
	w := widgets{testCluster: c, group: "example.org"}
	next := w.crd("v2", `size: {type: integer}`, `replicas: {type: integer}`)
	c.install(w.crd("v1", `size: {type: integer}`, "").Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(1)), nil))
	c.do(apply, w.path("v1", "/a?fieldManager=owner"), w.object("v1", "a", `spec: {size: 3}`))
	dir := t.TempDir()
	must.Do(os.WriteFile(dir+"/next-crds.json", next.Append(nil), 0o600))
	must.Do(os.WriteFile(dir+"/rules.yaml", []byte(`{format: 2, group: example.org, kind: Widget, hub: v2, versions: {v1: [{move: spec.size, to: spec.replicas}, {move: status.size, to: status.replicas}]}}`), 0o600))
	env = []string{"work=" + t.TempDir(), "crds=" + w.name(), "old=v1", "new=v2", "rules=" + dir + "/rules.yaml", "next_crds=" + dir + "/next-crds.json"}
	beforeReplicas = func() { // no kubelet mounts the rules
		c.do(http.MethodPut, ourWebhook, parse("%s", strings.Replace(c.get(ourWebhook).String(), `"--rules=/rules"`, `"--rules=`+dir+`/rules.yaml"`, 1)))
	}
	run("1.")
	run("2.")
	eventually(t, "the new version is served", func() error {
		_, err := c.try(http.MethodGet, w.path("v2", "/a"), nil)
		return err
	})
	for _, title := range []string{"3.", "4.", "5.", "6."} {
		run(title)
	}
	assertEqual(t, "the widget, with no webhook", c.get(w.path("v2", "/a")).Get("spec"), parse(`{replicas: 3}`))
}
