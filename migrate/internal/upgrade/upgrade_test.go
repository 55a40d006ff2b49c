package upgrade_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// stored is a source with no server, as a snapshot is. The tests in e2e use real ones.
type stored struct {
	widgets *crd.CRD
	objects []*jsontree.Value
}

func (s stored) Inventory(context.Context) (*upgrade.Inventory, error) {
	webhooks := schema.GroupVersionResource{Group: "admissionregistration.k8s.io", Version: "v1", Resource: "validatingwebhookconfigurations"}
	oldVersion := upgrade.ResourceOf(must.Get(crd.Parse([]byte("spec: {group: former, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}"))))
	builtIn := &upgrade.Resource{GroupVersionResource: schema.GroupVersionResource{Group: "g", Version: "v1", Resource: "policies"}, Kind: "Policy"}
	return &upgrade.Inventory{Resources: []*upgrade.Resource{upgrade.ResourceOf(s.widgets), oldVersion, builtIn, {GroupVersionResource: webhooks, Kind: "Hooks"}}}, nil
}

func (s stored) List(_ context.Context, q upgrade.Query, visit func(*jsontree.Value)) error {
	for _, obj := range s.objects {
		if kube.Type(obj).Kind == q.Resource.Kind && kube.Type(obj).Group == q.Resource.Group {
			visit(obj)
		}
	}
	return nil
}

func (stored) Get(context.Context, *upgrade.Resource, string, string, string) (*jsontree.Value, error) {
	return nil, nil
}

const pack = `
{format: 2, pack: shop, title: Shop, releases: ["1", "2", "3", "4", "5"]}
---
format: 2
pack: shop
group: g
kind: Widget
hub: v3
lifecycle: {former/v1: {removed: "3"}, v1: {deprecated: "2", removed: "4"}, v2: {introduced: "2"}, v3: {introduced: "5"}}
versions: {former/v1: [], v1: [], v2: []}
---
{format: 2, pack: shop, group: g, kind: Policy, hub: v1, versions: {}, lifecycle: {v1: {removed: "4"}}, removal: {message: it has no successor}}
`

// scan takes the served versions, of which the last is stored, and a release of the pack, or "" for no target.
func scan(t *testing.T, served, release string, objects ...string) *upgrade.Plan {
	t.Helper()
	names := strings.Fields(served)
	storage := names[len(names)-1]
	var versions []string
	for _, name := range names {
		versions = append(versions, fmt.Sprintf("{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}", name, name == storage))
	}
	source := stored{widgets: must.Get(crd.Parse(fmt.Appendf(nil, "spec: {group: g, names: {kind: Widget, plural: widgets}, versions: [%s]}\nstatus: {storedVersions: [%s]}", strings.Join(versions, ", "), storage)))}
	for _, text := range objects {
		source.objects = append(source.objects, must.Get(jsontree.Parse(must.Get(yaml.YAMLToJSON([]byte(text))))))
	}
	packs := &catalog.Library{User: must.Get(rules.ParseFile("pack.yaml", []byte("---"+pack)))}
	aim := &catalog.Request{Releases: []catalog.Release{must.Get(catalog.OfPack(must.Get(packs.Pack("shop")), release))}, Rest: release == ""}
	c, _, err := new(catalog.Catalog).Load(catalog.Sources{Packs: packs, Request: aim, Cluster: &catalog.Cluster{CRDs: []*crd.CRD{source.widgets}}})
	if err != nil {
		t.Fatal(err)
	}
	return must.Get(upgrade.Scan(t.Context(), source, c, upgrade.Options{}))
}

func brief(p *upgrade.Plan) string {
	var lines []string
	for _, problem := range p.Problems {
		words := append([]string{string(problem.Severity), string(problem.Code)}, problem.Flags...)
		if problem.Remedy != upgrade.NoRemedy {
			words = append(words, "automatic")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(append(lines, p.Report().Summary.Upgrade.Next...), "; ")
}

func TestSeverity(t *testing.T) {
	const byV1 = `{apiVersion: g/v2, kind: Widget, metadata: {name: a, managedFields: [{manager: m, apiVersion: g/v1}]}}`
	for _, c := range []struct{ why, served, release, object, want string }{
		{"too far", "v1", "4", "{}", "error no-common-version; shop@3"},
		{"the cluster is ahead", "v2 v3", "4", "{}", "error unknown-version"},
		{"deprecated, with nothing better yet", "v1", "3", "{}", ""},
		{"deprecated", "v1 v2", "3", byV1, "warning old-owner"},
		{"going", "v1 v2", "4", byV1, "error old-owner automatic"},
		{"going, and still stored", "v2 v1", "4", "{}", "error stored-version-removed --set-storage automatic"},
		{"merely older", "v2 v3", "5", strings.ReplaceAll(byV1, "g/v1", "g/v2"), ""},
		{"a kind with no CRD that stays", "v2", "3", "{apiVersion: g/v1, kind: Policy}", ""},
		{"a kind with no CRD that goes", "v2", "4", "{apiVersion: g/v1, kind: Policy}", "error manual-step"},
		{"an object in a former group", "v2", "3", "{apiVersion: former/v1, kind: Widget}", "error manual-step"},
		{"an owner in a former group", "v2", "3", "{apiVersion: g/v1, kind: Policy, metadata: {ownerReferences: [{apiVersion: former/v1, kind: Widget}]}}", "error old-owner-reference"},
		{"no target", "v1 v2", "", byV1, "warning old-owner; shop@4"},
		{"no target, and gone", "v2", "", byV1, "error old-owner; shop@4"},
	} {
		if diff := cmp.Diff(c.want, brief(scan(t, c.served, c.release, c.object))); diff != "" {
			t.Errorf("%s: %s", c.why, diff)
		}
	}
}

func TestAdmissionRules(t *testing.T) {
	rule := func(groups, versions, operations, resources string) string {
		return fmt.Sprintf("{apiGroups: [%s], apiVersions: [%s], operations: [%s], resources: [%s]}", groups, versions, operations, resources)
	}
	old := rule("g", "v1", "CREATE, UPDATE", "widgets")
	for _, c := range []struct {
		why      string
		rules    []string
		stranded bool
	}{
		{"only the old version", []string{old}, true},
		{"any group and resource", []string{rule(`"*"`, "v1", `"*"`, `"*/*"`)}, true},
		{"a subresource", []string{rule("g", "v1", "UPDATE", "widgets/status"), rule("g", "v2", "UPDATE", "widgets")}, true},
		{"the new version for another operation", []string{old, rule("g", "v2", "CREATE", "widgets")}, true},
		{"both versions", []string{rule("g", "v1, v2", "CREATE", "widgets")}, false},
		{"any version", []string{rule("g", `"*"`, "CREATE", "widgets")}, false},
		{"the new version in another rule", []string{old, rule("g", "v2", `"*"`, `"*"`)}, false},
		{"another resource", []string{rule("g", "v1", "CREATE", "gadgets")}, false},
		{"another group", []string{rule(`""`, "v1", "CREATE", `"*"`)}, false},
	} {
		got := brief(scan(t, "v1 v2", "4", fmt.Sprintf("{apiVersion: admissionregistration.k8s.io/v1, kind: Hooks, webhooks: [{rules: [%s]}]}", strings.Join(c.rules, ", "))))
		if want := map[bool]string{true: "error old-admission-rule"}[c.stranded]; got != want {
			t.Errorf("%s: got %q, want %q", c.why, got, want)
		}
	}
}
