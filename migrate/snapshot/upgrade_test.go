package snapshot_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

const (
	zoneVersion = `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{%s"size":{"type":"integer"}}}}}`
	zoneCRD     = `{"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1","metadata":{"name":"zones.example.org"},"status":{"storedVersions":["v1"]},
		"spec":{"group":"example.org","names":{"kind":"Zone","plural":"zones"},"scope":"Cluster",%s"versions":[%s]}}`
	zoneWebhook = `"conversion":{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"url":"https://127.0.0.1:1/never-called"}}},`
)

// oneZone stores v1, and has an object with some fields. Its v2 has new in place of old.
func oneZone(t *testing.T, strategy, fields string) *snapshot.Snapshot {
	versions := fmt.Sprintf(zoneVersion+","+zoneVersion, "v1", true, `"old":{"type":"string"},`, "v2", false, `"new":{"type":"string"},`)
	return must.Get(open(t, hashed(database(t,
		"/k/apiextensions.k8s.io/customresourcedefinitions/zones.example.org", fmt.Sprintf(zoneCRD, strategy, versions),
		"/k/example.org/zones/a", `{"apiVersion":"example.org/v1","kind":"Zone","metadata":{"name":"a"},`+fields+`}`))))
}

// forV2 returns a registry whose target has only v2. rules may be "".
func forV2(s *snapshot.Snapshot, strategy, rules string) *conversion.Registry {
	registry := must.Get(new(conversion.Registry).WithCRDs(must.Get(s.CRDs())...))
	if rules != "" {
		registry = must.Get(registry.WithRules("rules", []byte(`{format: 2, group: example.org, kind: Zone, hub: v2, versions: {v1: [`+rules+`]}}`)))
	}
	next := fmt.Sprintf(zoneCRD, strategy, fmt.Sprintf(zoneVersion, "v2", true, `"new":{"type":"string"},`))
	registry, _, err := registry.WithTarget(conversion.Target{CRDs: [][]byte{[]byte(next)}})
	return must.Get(registry, err)
}

func TestAnUpgradeSwitchesStorageOnlyIfNothingIsLost(t *testing.T) {
	const move = `{move: old, to: new}`
	for _, c := range []struct {
		name, conversion, fields, rules string
		options                         snapshot.UpgradeOptions
		// storage is the CRD's afterwards, and stored a part of its object.
		storage, stored string
		blocked         bool
	}{
		{name: "without the flag", fields: `"size":1`, storage: "v1", stored: `"size":1`, blocked: true},
		{name: "with it", fields: `"size":1`, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v2", stored: `"metadata":{"name":"a"},"size":1`},
		{name: "a field would be lost", fields: `"old":"x"`, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v1", stored: `"old":"x"`, blocked: true},
		{name: "and that is allowed", fields: `"old":"x"`, options: snapshot.UpgradeOptions{SetStorage: true, AllowLoss: true}, storage: "v2", stored: `"metadata":{"name":"a"}}`},
		{name: "a hidden field is kept", fields: `"gone":"x"`, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v2", stored: `\"value\":\"x\"`},
		{name: "a webhook, and no converter", conversion: zoneWebhook, fields: `"size":1`, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v1", stored: `"size":1`, blocked: true},
		{name: "a webhook, and its rules", conversion: zoneWebhook, fields: `"old":"x"`, rules: move, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v2", stored: `"new":"x"`},
		{name: "rules that strand a value", conversion: zoneWebhook, fields: `"old":"x"`, rules: `{remainder: old}`, options: snapshot.UpgradeOptions{SetStorage: true}, storage: "v1", stored: `"old":"x"`, blocked: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := oneZone(t, c.conversion, c.fields)
			rehearsal := must.Get(s.Upgrade(t.Context(), forV2(s, c.conversion, c.rules), c.options))
			c.options.Out = filepath.Join(t.TempDir(), "out")
			report := must.Get(s.Upgrade(t.Context(), forV2(s, c.conversion, c.rules), c.options))
			if (report.Summary.Errors > 0) != c.blocked || rehearsal.Summary.Errors != report.Summary.Errors {
				t.Errorf("the findings are %v, and a dry run's %v", report.Findings, rehearsal.Findings)
			}
			out := must.Get(os.ReadFile(c.options.Out))
			after := must.Get(must.Get(open(t, out)).Audit(t.Context(), &conversion.Registry{})).Summary.Storage[0]
			if after.StorageVersion != c.storage || after.Objects[c.storage] != 1 || len(after.StoredVersions) != 1 || !strings.Contains(string(out), c.stored) {
				t.Errorf("want %s with %s, got %+v", c.storage, c.stored, after)
			}
		})
	}
}

func TestAnObjectThatIsConvertedInPlaceCountsAsRewritten(t *testing.T) {
	versions := fmt.Sprintf(zoneVersion+","+zoneVersion, "v1", false, `"old":{"type":"string"},`, "v2", true, `"new":{"type":"string"},`)
	s := must.Get(open(t, hashed(database(t,
		"/k/apiextensions.k8s.io/customresourcedefinitions/zones.example.org", fmt.Sprintf(zoneCRD, "", versions),
		"/k/example.org/zones/a", `{"apiVersion":"example.org/v1","kind":"Zone","metadata":{"name":"a"},"old":"x"}`,
		"/k/example.org/zones/b", `{"apiVersion":"example.org/v2","kind":"Zone","metadata":{"name":"b"},"new":"x"}`))))
	report := must.Get(s.Upgrade(t.Context(), forV2(s, "", `{move: old, to: new}`), snapshot.UpgradeOptions{Rewrite: true}))
	if m := report.Summary.Migrations[0]; m.Rewritten != 1 || m.Unchanged != 1 {
		t.Errorf("want 1 rewritten and 1 unchanged, got %+v with %v", m, report.Findings)
	}
}

func TestAnUpgradeOfWhatIsNotInstalledFails(t *testing.T) {
	registry, _, err := new(conversion.Registry).WithTarget(conversion.Target{Packs: packs.Files(), For: []string{"flux@2.7"}})
	report := must.Get(oneZone(t, "", `"size":1`).Upgrade(t.Context(), must.Get(registry, err), snapshot.UpgradeOptions{}))
	assertFindings(t, report, "error "+string(finding.NothingMatched))
}

func TestAMigrationHoldsBackAStrandedValue(t *testing.T) {
	s := oneZone(t, zoneWebhook, `"old":"x"`)
	registry := must.Get(new(conversion.Registry).WithRules("rules", []byte(`{format: 2, group: example.org, kind: Zone, hub: v2, versions: {v1: [{remainder: old}]}}`)))
	assertFindings(t, must.Get(s.Migrate(t.Context(), registry, snapshot.Options{Version: "v2"})), "error stranded-value a old")
	assertFindings(t, must.Get(s.Migrate(t.Context(), registry, snapshot.Options{Version: "v2", AllowLoss: true})), "warning stranded-value a old")
}
