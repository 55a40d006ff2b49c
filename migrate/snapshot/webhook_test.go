package snapshot_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

func TestMigrateThroughAnOperatorsWebhook(t *testing.T) {
	const version = `{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object","properties":{%q:{"type":"string"}}}}}`
	pairs := []string{"/k/apiextensions.k8s.io/customresourcedefinitions/zones.example.org", fmt.Sprintf(
		`{"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1","metadata":{"name":"zones.example.org"},"status":{"storedVersions":["v1","v2"]},
		"spec":{"group":"example.org","names":{"kind":"Zone","plural":"zones"},"scope":"Cluster","conversion":{"strategy":"Webhook"},"versions":[`+version+","+version+`]}}`,
		"v1", false, "old", "v2", true, "new")}
	for i := range 100 {
		pairs = append(pairs, fmt.Sprint("/k/example.org/zones/z", i), fmt.Sprintf(`{"apiVersion":"example.org/v1","kind":"Zone","metadata":{"name":"z%d"},"old":"x"}`, i))
	}
	in := filepath.Join(t.TempDir(), "db")
	must.Do(os.WriteFile(in, hashed(database(t, pairs...)), 0o600))

	// It keeps the old field in an annotation of its own, which must be stored.
	saved := jsontree.Keys("metadata", "annotations", "example.org/old")
	var reviews atomic.Int32
	keeping := stubhook.Serve(t, stubhook.Handler{
		Observe: func([]*jsontree.Value) {
			reviews.Add(1)
			time.Sleep(5 * time.Millisecond) // as across a network
		},
		Convert: func(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
			return obj.With("old", obj.At(saved)).Set(saved, obj.Get("old")), nil
		},
	})
	losing := stubhook.Serve(t, stubhook.Handler{})
	dead := stubhook.Serve(t, stubhook.Handler{})
	dead.Stop()
	for _, c := range []struct {
		flags        []string
		status       int
		said, stored string
	}{
		{nil, 1, "pass --rules or --webhook", `"old":"x"`},
		{keeping.Flags(), 0, "rewrote 100 of 100", `{"apiVersion":"example.org/v2","kind":"Zone","metadata":{"annotations":{"example.org/old":"x"},"name":"z99"}}`},
		{losing.Flags(), 1, "storing the object as v2 loses old [dropped-field]", `"old":"x"`},
		{append(losing.Flags(), "--allow-loss"), 0, "100 warnings", `\"held\":[{\"path\":[\"old\"],\"value\":\"x\"}]`},
		{dead.Flags(), 2, "nothing was written", ""},
	} {
		var said strings.Builder
		app := cmd.NewApp(&conversion.Registry{})
		app.Writer = &said
		app.ErrWriter = &said
		out := filepath.Join(t.TempDir(), "new")
		status := cmd.Run(t.Context(), app, slices.Concat([]string{"crdshift", "migrate", "--snapshot", in, "--out", out}, c.flags))
		stored, err := os.ReadFile(out)
		if status != c.status || !strings.Contains(said.String(), c.said) || !strings.Contains(string(stored), c.stored) || (err != nil) != (c.stored == "") {
			t.Errorf("%v: exit %d, want %d, %q, and an output with %s (error: %v):\n%.1000s", c.flags, status, c.status, c.said, c.stored, err, &said)
		}
	}
	if reviews.Load() > 100 {
		t.Errorf("200 conversions took %d reviews", reviews.Load())
	}
}
