package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/plan"
)

func TestPuttingBackKeepsALaterEdit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	if err := os.WriteFile(path, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	f := &plan.File{File: input.Other(path)}
	w := &writer{written: map[*plan.File][]finding.Finding{}}
	w.putBack(replaced{File: f, before: []byte("old"), after: []byte("converted")}, "b.yaml")
	text, err := os.ReadFile(path)
	if findings := w.written[f]; err != nil || string(text) != "edited" || len(findings) != 1 || !strings.Contains(findings[0].Message, "edited since") {
		t.Errorf("the file has %q, with the error %v and the findings %v", text, err, findings)
	}
}
