package velero_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	widgetEntry = "resources/widgets.example.org/namespaces/a/w.json"
	widgetCRD   = "resources/customresourcedefinitions.apiextensions.k8s.io/cluster/widgets.example.org.json"
	nextCRD     = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.org}, spec: {group: example.org, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}}`
)

// widgetBackup has one widget in v1alpha1, and a CRD whose v1 lacks spec.old.
func widgetBackup(strategy, spec string) map[string]string {
	const version = `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{"spec":{"type":"object","properties":{%s"size":{"type":"integer"}}}}}}}`
	return map[string]string{
		widgetEntry: `{"apiVersion":"example.org/v1alpha1","kind":"Widget","metadata":{"name":"w","namespace":"a"},"spec":` + spec + `}`,
		widgetCRD: fmt.Sprintf(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.org"},"status":{"storedVersions":["v1alpha1"]},
			"spec":{"group":"example.org","scope":"Namespaced","names":{"kind":"Widget","plural":"widgets"},"conversion":{"strategy":%q},"versions":[`+version+","+version+`]}}`,
			strategy, "v1alpha1", true, `"old":{"type":"string"},`, "v1", false, ""),
	}
}

func without(entries map[string]string, name string) map[string]string {
	delete(entries, name)
	return entries
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAConversionNeverSucceedsByDoingNothing(t *testing.T) {
	const relabelled = `{"apiVersion":"example.org/v1","kind":"Widget","metadata":{"name":"w","namespace":"a"},"spec":{"size":1}}`
	next := writeFile(t, "next.yaml", nextCRD)
	withGadget := widgetBackup("None", `{"size":1}`)
	withGadget["resources/gadgets.example.org/cluster/g.json"] = `{"apiVersion":"example.org/v1alpha1","kind":"Gadget","metadata":{"name":"g"}}`
	// One kind is in v1 already, and the backup's CRD of the other has no v1.
	mixed := widgetBackup("None", `{"size":1}`)
	mixed[widgetEntry] = relabelled
	mixed[widgetCRD] = toJSON("%s", nextCRD)
	mixed["resources/kafkatopics.kafka.strimzi.io/namespaces/a/t.json"] = `{"apiVersion":"kafka.strimzi.io/v1beta2","kind":"KafkaTopic","metadata":{"name":"t","namespace":"a"},"spec":{}}`
	for _, c := range []struct {
		name, flags string
		entries     map[string]string
		status      int
		said        string
	}{
		{"a version", "--to v1", widgetBackup("None", `{"size":1}`), 0, "converted 1 of 1"},
		{"a group and a version", "--to example.org/v1", widgetBackup("None", `{"size":1}`), 0, "converted 1 of 1"},
		{"a field with no place", "--to v1", widgetBackup("None", `{"size":1,"old":"x"}`), 1, "[dropped-field]"},
		{"which may be lost", "--to v1 --allow-loss", widgetBackup("None", `{"size":1,"old":"x"}`), 0, "[dropped-field]"},
		{"a CRD with a webhook", "--to v1", widgetBackup("Webhook", `{"size":1}`), 1, "[manual-step]"},
		{"whose next release has none", "--for " + next, widgetBackup("Webhook", `{"size":1}`), 1, "[manual-step]"},
		{"and the user accepts a new label", "--answer crd/relabel=accept --for " + next, widgetBackup("Webhook", `{"size":1}`), 0, "converted 1 of 1"},
		{"no CRD", "--to v1", without(widgetBackup("None", `{"size":1}`), widgetCRD), 1, "[nothing-matched]"},
		{"no CRD for one kind of the group", "--to example.org/v1", withGadget, 1, "the objects of gadgets.example.org are not converted"},
		{"only objects that need no change", "--to v1", mixed, 1, "the objects of kafkatopics.kafka.strimzi.io are not converted"},
		{"and the group of those", "--to example.org/v1", mixed, 0, "converted 0 of 1"},
		{"no target", "", widgetBackup("None", `{"size":1}`), 1, "[nothing-matched]"},
		{"another project's release", "--for flux@2.7", widgetBackup("None", `{"size":1}`), 1, "[nothing-matched]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, files := run(t, c.status, pack(c.entries), strings.Fields("convert --out new.tgz "+c.flags)...)
			if !strings.Contains(out, c.said) || (files == nil) != (c.status != 0) {
				t.Fatalf("want %q, and an archive only after a success; got %v and:\n%s", c.said, files, out)
			}
			if c.status != 0 {
				return
			}
			assertEqual(t, "the widget", unpack(t, "new.tgz")[widgetEntry], relabelled)
			run(t, 0, must.Get(os.ReadFile("new.tgz")), "check") // which must not take it for a copy that the server pruned
		})
	}
}
