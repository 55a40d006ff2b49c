package snapshot_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

const misspeltRules = `{format: 1, group: example.org, kind: Zone, hub: v2, versions: {v1: [{move: odl, to: new}]}}`

func TestCommandsOnASnapshot(t *testing.T) {
	db := hashed(zones(t))
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"db":            string(db),
		"misspelt.yaml": misspeltRules,
		"no-kind.yaml":  strings.Replace(misspeltRules, "Zone", "Zoen", 1),
		"secrets.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.org, names: {kind: Secret, plural: secrets},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`,
	} {
		must.Do(os.WriteFile(name, []byte(text), 0o600))
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"migrate --snapshot db --out new --rules misspelt.yaml zones.example.org", 2, `there is no odl; did you mean "old"?`},
		{"migrate --snapshot db --out new --rules no-kind.yaml zones.example.org", 2, "there is no schema for Zoen"},
		{"check --snapshot db --rules misspelt.yaml", 2, "there is no odl"},
		{"diff --snapshot db secrets.yaml", 1, "the stored value is encrypted, so the CRD's objects are skipped [unreadable]"},
		{"diff --snapshot db secrets.yaml secrets.yaml", 1, "the stored value is encrypted, so the CRD's objects are skipped [unreadable]"},
	} {
		var out strings.Builder
		app := cmd.NewApp(&conversion.Registry{})
		app.Writer = &out
		app.ErrWriter = &out
		status := cmd.Run(t.Context(), app, strings.Fields("crdshift "+c.args))
		if _, err := os.Stat("new"); status != c.status || !strings.Contains(out.String(), c.want) || err == nil {
			t.Errorf("%s: exit %d, want %d and %q, and no output:\n%s", c.args, status, c.status, c.want, &out)
		}
		_ = os.Remove("new")
	}
}

func TestTheLibraryChecksRulesToo(t *testing.T) {
	registry := must.Get(new(conversion.Registry).WithRules("rules", []byte(misspeltRules)))
	_, err := must.Get(open(t, hashed(zones(t)))).Migrate(t.Context(), registry, snapshot.Options{})
	if err == nil || !strings.Contains(err.Error(), "there is no odl") {
		t.Errorf("the error is %v", err)
	}
}

func TestASnapshotGivenAsAPathIsNeverReadAsText(t *testing.T) {
	db := hashed(zones(t))
	t.Chdir(t.TempDir())
	must.Do(os.WriteFile("db", db, 0o600))
	must.Do(os.WriteFile("cut", db[:len(db)-100], 0o600))
	for args, want := range map[string]string{
		"status db":  "Verdict:",
		"check db":   "zones.example.org: 1 in v0",
		"convert db": "db is an etcd snapshot; use migrate --snapshot to convert it",
		"status cut": "truncated",
	} {
		var out strings.Builder
		app := cmd.NewApp(&conversion.Registry{})
		app.Writer, app.ErrWriter = &out, &out
		if status := cmd.Run(t.Context(), app, strings.Fields("crdshift "+args)); status == 0 || !strings.Contains(out.String(), want) || strings.Contains(out.String(), `\x00`) {
			t.Errorf("%s: exit %d, want a failure and %q:\n%s", args, status, want, &out)
		}
	}
}

func TestAMigrationSaysWhatItLeavesAlone(t *testing.T) {
	const version = `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object"}}}`
	definition := func(kind string) []string {
		plural := strings.ToLower(kind) + "s"
		return []string{"/k/apiextensions.k8s.io/customresourcedefinitions/" + plural + ".example.org", fmt.Sprintf(
			`{"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1","status":{"storedVersions":["v1"]},
			"spec":{"group":"example.org","names":{"kind":%q,"plural":%q},"scope":"Cluster","versions":[`+version+","+version+`]}}`, kind, plural, "v1", true, "v2", false)}
	}
	s := must.Get(open(t, hashed(database(t, append(definition("Zone"), definition("Site")...)...))))
	registry := must.Get(new(conversion.Registry).WithRules("rules", []byte(`{format: 1, group: example.org, kind: Zone, hub: v2, versions: {v1: []}}`)))
	assertFindings(t, must.Get(s.Migrate(t.Context(), registry, snapshot.Options{})), "note nothing-matched")
	assertFindings(t, must.Get(s.Migrate(t.Context(), registry, snapshot.Options{Version: "v2"})), "warning old-version sites.example.org")
}
