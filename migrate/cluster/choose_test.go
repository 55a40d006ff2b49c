package cluster

import (
	"fmt"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// widget returns an object at a generation. Its resourceVersion is ten times that.
func widget(t *testing.T, generation int, spec string) *jsontree.Value {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{apiVersion: example.org/v1, kind: Widget, spec: %s,
		metadata: {name: w, uid: u, generation: %d, resourceVersion: "%[2]d0"}}`, spec, generation))
	if err != nil {
		t.Fatal(err)
	}
	obj, _ := jsontree.Parse(data)
	return obj
}

func TestChooseBackup(t *testing.T) {
	const whole, damaged, edited = `{a: 1, b: 1}`, `{a: 1}`, `{a: 2, b: 1}`
	defaulted, _ := jsontree.Parse([]byte(`[{"manager": "crdshift", "time": "2026-01-01T00:00:00Z"}]`))
	// In each case generation 1 is whole. expected and rewritten are what its file says, and next is the second backup.
	for _, c := range []struct {
		why                 string
		expected, rewritten *jsontree.Value
		next                *jsontree.Value
		selected, lastKnown int64
	}{
		{"a second run", widget(t, 1, damaged), widget(t, 2, damaged), widget(t, 2, damaged), 1, 2},
		{"an answer that never came", widget(t, 1, damaged), nil, widget(t, 2, damaged), 1, 2},
		{"the same with no digest, but a default that crdshift owns", nil, nil, widget(t, 2, damaged).Set(jsontree.Keys("metadata", "managedFields"), defaulted), 1, 2},
		{"the same with no sign of who wrote", nil, nil, widget(t, 2, damaged), 1, 1},
		{"an edit that came before the write", widget(t, 1, whole), nil, widget(t, 2, edited), 2, 2},
		{"the same with no digest", nil, nil, widget(t, 2, edited), 2, 2},
		{"a field removed after a lossless migration", widget(t, 1, whole), widget(t, 1, whole), widget(t, 2, damaged), 2, 2},
		{"an edit after a loss", widget(t, 1, damaged), widget(t, 2, damaged), widget(t, 3, `{a: 2}`), 1, 2},
		{"an edit after a changed value", widget(t, 1, edited), widget(t, 1, edited), widget(t, 2, `{a: 2, b: 1, c: 1}`), 1, 1},
		{"a loss that was restored", widget(t, 1, damaged), widget(t, 2, damaged), widget(t, 10, whole), 10, 10},
		{"a migration from the next version", widget(t, 1, damaged), widget(t, 1, damaged), widget(t, 2, damaged).With("apiVersion", jsontree.NewString("example.org/v2")), 2, 2},
	} {
		t.Run(c.why, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			dir := t.TempDir()
			first, err := saveBackup(dir, "widgets.example.org", widget(t, 1, whole), storedAgain, c.expected)
			check(err)
			if c.rewritten != nil {
				check(first.recordRewrite(first.object, c.rewritten))
			}
			_, err = saveBackup(dir, "widgets.example.org", c.next, storedAgain, nil)
			check(err)

			objects, _, err := findBackups(t.Context(), dir, &finding.Report{})
			check(err)
			if len(objects) != 1 {
				t.Fatalf("one object's files were found as %q", objects)
			}
			got, err := chooseBackup(objects[0])
			check(err)
			if revisionOf(got.object).Generation != c.selected || got.lastKnown().Generation != c.lastKnown {
				t.Errorf("chose %s, unedited up to generation %d; want %d, up to %d", filepath.Base(got.path), got.lastKnown().Generation, c.selected, c.lastKnown)
			}
		})
	}
}

// The digest is stored in backups.
func TestDigestIsStable(t *testing.T) {
	const want = "41c28972974470482f9110477b15cc0f149680cf05a0a64929a55079e74e3b1a"
	if got := digest(widget(t, 1, `{b: 1.0, a: x}`)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
