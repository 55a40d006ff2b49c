package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testdata/backup-format-2 is as the first release that had it wrote it. Never change it.
func TestFrozenBackupFormat2(t *testing.T) {
	for file, want := range map[string]string{
		"storage-version": `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.org "v1" "v2" []`,
		"helm-revision":   `/api/v1/namespaces/default/secrets/shop [1] [2] [HelmRepository ""]`,
		"owner-reference": `/api/v1/namespaces/default/configmaps/dep {"apiVersion":"helm.toolkit.fluxcd.io/v2beta1",`,
		"last-applied":    `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/default/kustomizations/k "{\"apiVersion\":\"kustomize.toolkit.fluxcd.io/v1beta1\"`,
	} {
		b, err := readBackup(filepath.Join("testdata", "backup-format-2", file+".json"))
		if err != nil {
			t.Fatal(err)
		}
		c := b.Change
		got := fmt.Sprint(c.resource().path(c.version(), keyFor(c.Object), ""), " ", c.before(), " ", c.after(), " ", c.Needs)
		if string(c.Type) != file || !strings.HasPrefix(got, want) || c.Time.IsZero() {
			t.Errorf("%s is read as %s %s", file, c.Type, got)
		}
	}
	b, err := readBackup(filepath.Join("testdata", "backup-format-2", "converted.json"))
	if err != nil || !b.Converted || b.object.Get("spec").Get("chart").Get("spec").Get("valuesFile").Text() != "x.yaml" || b.Rewritten.Generation != 2 {
		t.Errorf("converted.json is read as %+v, %v", b, err)
	}
}

func TestADamagedChangeIsRefused(t *testing.T) {
	sound, err := os.ReadFile(filepath.Join("testdata", "backup-format-2", "owner-reference.json"))
	if err != nil {
		t.Fatal(err)
	}
	for old, damaged := range map[string]string{
		`"dep"`: `"../../secrets/x"`, `"default"`: `"de fault"`, `"configmaps"`: `"a/b"`, `"owner-reference"`: `"other"`, `"before"`: `"lost"`, `"format": 2`: `"format": 1`,
	} {
		path := filepath.Join(t.TempDir(), "a.json")
		if err := os.WriteFile(path, []byte(strings.Replace(string(sound), old, damaged, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readBackup(path); err == nil {
			t.Errorf("one with %s for %s is read", damaged, old)
		}
	}
}
