package files_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// FuzzStatus takes a txtar archive for a repository. No file may crash the run, or be reported as a crash.
func FuzzStatus(f *testing.F) {
	for seed := range uint64(3) {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		f.Add(d.overlays().String())
		f.Add(d.chart().String())
	}
	f.Add("-- a.tf --\nresource \"kubectl_manifest\" \"a\" {\n  yaml_body = <<E\n" + oldIngress + "E\n}\n-- a.sh --\ncat <<E\n" + oldJob + "E\n")
	f.Add("-- a.md --\n```yaml\n" + oldIngress + "```\n-- a.yaml.j2 --\n" + oldIngress + "  {% if a %}\n  tls: {{ b }}\n  {% endif %}\n-- b.yml --\nrun: a/${B}/c\n")
	registry := (*conversion.Registry)(aimed.At(f, "kubernetes@1.26", "flux@2.7"))
	f.Fuzz(func(t *testing.T, archive string) {
		dir := t.TempDir()
		for file := range strings.SplitSeq("\n"+archive, "\n-- ") { // txtar.Parse panics on a line "-- --"
			name, text, _ := strings.Cut(file, " --\n")
			if path := filepath.Join(dir, name); filepath.IsLocal(name) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
				_ = os.WriteFile(path, []byte(text+"\n"), 0o600) // some names cannot be a file's
			}
		}
		if r := must.Get(find(dir).Status(t.Context(), registry)); says(r, "crdshift failed") {
			t.Error(r.Findings)
		}
	})
}
