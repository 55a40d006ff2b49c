package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func kueueCRD(kind, strategy string, versions ...string) *crd.CRD {
	var entries []string
	for _, name := range versions {
		entries = append(entries, `{name: `+name+`, served: true, schema: {openAPIV3Schema: {type: object}}}`)
	}
	return must.Get(crd.Parse(fmt.Appendf(nil, `spec: {group: kueue.x-k8s.io, names: {kind: %s, plural: %ss}, conversion: {strategy: %s}, versions: [%s]}`,
		kind, strings.ToLower(kind), strategy, strings.Join(entries, ", "))))
}

func TestWhichKindsGoThroughAWebhook(t *testing.T) {
	client := must.Get(remote.NewClient(remote.Endpoint{URL: "https://127.0.0.1/never-called"}))
	session := remote.NewSession(t.Context())
	given := &catalog.Webhooks{Session: session, Given: client}
	own := &catalog.Webhooks{Session: session, Of: func(*crd.CRD) (*remote.Client, error) { return client, nil }}
	library := &catalog.Library{BuiltIn: packs.Files()}

	generated := []*crd.CRD{kueueCRD("Cohort", "None", "v1beta1", "v1beta2"), kueueCRD("Topology", "None", "v1beta1", "v1beta2"), kueueCRD("New", "None", "v1beta2")}
	installed := []*crd.CRD{kueueCRD("Cohort", "Webhook", "v1beta1", "v1beta2"), generated[1], kueueCRD("Other", "Webhook", "v1beta1", "v1beta2")}
	cluster := &catalog.Cluster{CRDs: installed}
	to := &catalog.Request{Versions: []string{"kueue.x-k8s.io/v1beta2"}}
	forPack := &catalog.Request{Releases: []catalog.Release{must.Get(catalog.OfPack(must.Get(library.Pack("kueue")), ""))}}
	cohortRules := must.Get(rules.Parse("rules", []byte(`{format: 1, group: kueue.x-k8s.io, kind: Cohort, hub: v1beta2, versions: {v1beta1: []}}`)))
	for name, test := range map[string]struct {
		catalog.Sources
		want string
	}{
		"CRDs that name none":       {catalog.Sources{Webhooks: given, Flags: generated}, "Cohort Topology"},
		"CRDs of which some do":     {catalog.Sources{Webhooks: given, Inputs: installed}, "Cohort Other"},
		"--crd beside a cluster":    {catalog.Sources{Webhooks: given, Flags: installed[2:], Cluster: cluster}, "Other"},
		"a given one and rules":     {catalog.Sources{Webhooks: given, Flags: installed, Rules: cohortRules}, "Other"},
		"a given one and a pack":    {catalog.Sources{Webhooks: given, Flags: installed, Request: forPack}, "Cohort Other"},
		"a cluster's":               {catalog.Sources{Webhooks: own, Cluster: cluster, Request: to}, "Cohort Other"},
		"a cluster's and rules":     {catalog.Sources{Webhooks: own, Cluster: cluster, Request: to, Rules: cohortRules}, "Other"},
		"a cluster's and a pack":    {catalog.Sources{Webhooks: own, Cluster: cluster, Request: forPack}, ""},
		"a version that is to come": {catalog.Sources{Webhooks: own, Cluster: &catalog.Cluster{CRDs: []*crd.CRD{kueueCRD("Cohort", "Webhook", "v1alpha1", "v1beta1")}}, Request: to}, ""},
	} {
		test.Packs = library
		loaded, _, err := new(catalog.Catalog).Load(test.Sources)
		must.Do(err)
		var got []string
		for _, k := range loaded.Kinds() {
			if k.Remote() != nil {
				got = append(got, k.Kind)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}

	for version, goesBack := range map[string]bool{"v1beta1": false, "kueue.x-k8s.io/v1beta1": true} {
		loaded, _, err := new(catalog.Catalog).Load(catalog.Sources{Webhooks: own, Cluster: cluster, Request: &catalog.Request{Versions: []string{version}}})
		if must.Do(err); (loaded.Goal(installed[2].Defines()).Obstacle("v1beta2") == nil) != goesBack {
			t.Errorf("--to %s: want that an object goes back to be %t", version, goesBack)
		}
	}
}
