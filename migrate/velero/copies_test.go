package velero_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestABackslashInANameIsRead(t *testing.T) {
	const role = `resources/clusterroles.rbac.authorization.k8s.io/cluster/CORP\alice-edit.json`
	run(t, 0, pack(map[string]string{role: "{}", apps + "cluster/a.json": fmt.Sprintf(object, "v1beta1", "", "")}), "convert", "--out", "new.tgz")
	if got := unpack(t, "new.tgz")[role]; got != "{}" {
		t.Errorf("the role is %q", got)
	}
}

// The CRD has no webhook and stores v1, so the copy in the preferred v2 has lost spec.size.
func TestAPrunedCopyIsNeverTakenForTheObject(t *testing.T) {
	const (
		widgets = "resources/widgets.example.org/"
		a       = "cluster/a.json"
		version = `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{"spec":{"type":"object","properties":{%q:{"type":"integer"}}}}}}}`
		widget  = `{"apiVersion":"example.org/%s","kind":"Widget","metadata":{%s"name":"a"},"spec":{%s}}`
		manager = `"managedFields":[{"apiVersion":"example.org/v1","fieldsV1":{"f:spec":{%s}},"manager":"m"}],`
	)
	definition := fmt.Sprintf(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.org"},"status":{"storedVersions":["v1"]},
		"spec":{"group":"example.org","scope":"Cluster","names":{"kind":"Widget","plural":"widgets"},"versions":[`+version+","+version+`]}}`, "v1", true, "size", "v2", false, "replicas")
	rules := filepath.Join(t.TempDir(), "rules.yaml")
	must.Do(os.WriteFile(rules, []byte(`{format: 1, group: example.org, kind: Widget, hub: v2, versions: {v1: [{move: spec.size, to: spec.replicas}]}}`), 0o600))

	for _, c := range []struct {
		name, metadata, whole string
		status                int
		wantSpec              string
	}{
		{name: "the backup has every version", whole: fmt.Sprintf(widget, "v1", "", `"size":3`), wantSpec: `"spec":{"replicas":3}`},
		{name: "it has only the preferred one", status: 1},
		{name: "and a manager owned the field", metadata: fmt.Sprintf(manager, `"f:size":{}`), status: 1},
		{name: "and no manager did", metadata: fmt.Sprintf(manager, `".":{}`), wantSpec: `"spec":{}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			pruned := fmt.Sprintf(widget, "v2", c.metadata, "")
			entries := map[string]string{
				"resources/customresourcedefinitions.apiextensions.k8s.io/cluster/widgets.example.org.json": definition,
				widgets + a: pruned, widgets + "v2-preferredversion/" + a: pruned,
			}
			if c.whole != "" {
				entries[widgets+"v1/"+a] = c.whole
			}
			out, files := run(t, c.status, pack(entries), "convert", "--rules", rules, "--out", "new.tgz")
			if c.status != 0 {
				if !strings.Contains(out, "does not have spec.size") || files != nil {
					t.Error(out, files)
				}
				run(t, 1, pack(entries), "check")
				return
			}
			converted := unpack(t, "new.tgz")
			for _, name := range []string{widgets + a, widgets + "v2-preferredversion/" + a} {
				if !strings.Contains(converted[name], c.wantSpec) {
					t.Errorf("%s is %s", name, converted[name])
				}
			}
		})
	}
}
