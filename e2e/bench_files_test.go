//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// workbench has the real binary, whose start and size the test's own would misstate, and manifests for it.
type workbench struct {
	*testing.B
	dir          string
	old, current string
}

func newWorkbench(b *testing.B) *workbench {
	w := &workbench{B: b, dir: b.TempDir()}
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", w.dir, "../cmd/crdshift").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	sample := parse("%s", must.Get(os.ReadFile("../conversion/webhook/testdata/stored.yaml"))).With("status", nil).With("metadata", parse(`{name: NAME, namespace: analytics, labels: {team: analytics}}`))
	w.old = splice.Render(sample, splice.YAML)
	w.current = splice.Render(must.Get(jsontree.Parse(must.Get(builtIn().Convert(sample.Append(nil), "v1beta2")))), splice.YAML)
	return w
}

// numbered gives each document its own name, and its own value in each field that is converted.
func numbered(document string, i int) string {
	return strings.NewReplacer(
		"NAME", fmt.Sprint("app-", i),
		"cores: 0.5\n", fmt.Sprintf("cores: %d.5\n", i),
		"cores: 1\n", fmt.Sprintf("cores: %d\n", i+1),
		"coreRequest: 500m\n", fmt.Sprintf("coreRequest: %dm\n", i*1000+500),
		"coreLimit: 1200m\n", fmt.Sprintf("coreLimit: %dm\n", i*1000+1200),
		"cores: 2\n", fmt.Sprintf("cores: %d\n", i+2),
		"runAsUser: 185\n", fmt.Sprintf("runAsUser: %d\n", i+185),
	).Replace(document)
}

func (w *workbench) write(name, text string) string {
	path := filepath.Join(w.dir, name)
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (w *workbench) stream(name, document string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString("---\n" + numbered(document, i))
	}
	return w.write(name, text.String())
}

type cost struct{ cpu, wall, peakMiB float64 }

// run needs the command to end with some exit status.
func (w *workbench) run(status int, stdin io.Reader, program string, args ...string) cost {
	p := &process{Cmd: exec.CommandContext(w.Context(), program, args...), t: w}
	p.Env = []string{"KUBECONFIG=" + os.DevNull} // and no setting of Go's collector
	p.Dir = w.dir
	p.Stdin = stdin
	p.Stderr = &p.stderr
	began := time.Now()
	must.Do(p.Start())
	peak := peakMiB(p)
	p.exits(status)
	return cost{(p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds(), time.Since(began).Seconds(), peak()}
}

func (w *workbench) binary() string { return filepath.Join(w.dir, "crdshift") }

func (w *workbench) crdshift(args ...string) cost { return w.run(0, nil, w.binary(), args...) }

func peer(b *testing.B, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		b.Skipf("put %s on PATH to run this benchmark", program)
	}
	return path
}

// closed refuses unknown fields, as kubeconform's own converter of CRDs does for its strict mode.
func closed(schema *jsontree.Value) *jsontree.Value {
	if schema.Get("properties") != nil && schema.Get("additionalProperties") == nil {
		schema = schema.With("additionalProperties", jsontree.NewBool(false))
	}
	return schema.Update(jsontree.Keys("properties").Child(jsontree.Any()), closed).Update(jsontree.Keys("items"), closed).Update(jsontree.Keys("additionalProperties"), closed)
}

// BenchmarkAgainstKubeconform takes turns with it, and compares CPU time.
func BenchmarkAgainstKubeconform(b *testing.B) {
	kubeconform := peer(b, "kubeconform")
	w := newWorkbench(b)
	w.write("v1beta2.json", closed(sparkDefinition(b).Get("spec").Get("versions").Items()[1].Get("schema").Get("openAPIV3Schema")).String())
	for _, c := range []struct{ documents, rounds int }{{1, 50}, {10_000, 3}} {
		b.Run(fmt.Sprint(c.documents), func(b *testing.B) {
			old, current := w.stream("old.yaml", w.old, c.documents), w.stream("current.yaml", w.current, c.documents)
			var theirs, check, convert float64
			for range c.rounds {
				theirs += w.run(0, nil, kubeconform, "-strict", "-schema-location", w.dir+"/{{.ResourceAPIVersion}}.json", current).cpu
				check += w.crdshift("check", current).cpu
				convert += w.crdshift("convert", old).cpu
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(theirs/float64(c.rounds), "kubeconform-s")
			b.ReportMetric(check/theirs, "check/kubeconform")
			b.ReportMetric(convert/theirs, "convert/kubeconform")
		})
	}
}

func BenchmarkManyDocuments(b *testing.B) {
	const count = 100_000
	w := newWorkbench(b)
	for i := range count {
		w.write(fmt.Sprintf("many/team-%d/app-%d.yaml", i/500, i), numbered(w.old, i))
	}
	for _, path := range []string{w.stream("one.yaml", w.old, count), filepath.Join(w.dir, "many")} {
		for _, command := range []string{"check", "convert"} {
			b.Run(command+"/"+filepath.Base(path), func(b *testing.B) {
				c := w.crdshift(command, path)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(c.peakMiB, "peak-MiB")
				b.ReportMetric(c.cpu/c.wall, "cores")
			})
		}
	}
}

// BenchmarkList reads a List of 10,000 from a file and from standard input.
func BenchmarkList(b *testing.B) {
	w := newWorkbench(b)
	var text strings.Builder
	text.WriteString("apiVersion: v1\nitems:\n")
	for i := range 10_000 {
		text.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(numbered(w.old, i)), "\n", "\n  ") + "\n")
	}
	text.WriteString("kind: List\n")
	for source, path := range map[string]string{"file": w.write("list.yaml", text.String()), "stdin": "-"} {
		for _, command := range []string{"check", "convert"} {
			b.Run(command+"/"+source, func(b *testing.B) {
				c := w.run(0, strings.NewReader(text.String()), w.binary(), command, path)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(c.peakMiB, "peak-MiB")
				b.ReportMetric(c.cpu/c.wall, "cores")
			})
		}
	}
}

// BenchmarkRepository takes turns with other programs on twelve copies of the corpus's repositories, and compares CPU time.
// kubeconform is given no schema, so it only reads the files.
func BenchmarkRepository(b *testing.B) {
	flux := peer(b, "flux")
	kubeconform := peer(b, "kubeconform")
	replays := corpus.Files(b, "replays/*/before")
	w := newWorkbench(b)
	dir := filepath.Join(w.dir, "repository")
	cpu := map[string]float64{}
	for range 5 {
		measure := func(name string, status int, program string, args ...string) {
			must.Do(os.RemoveAll(dir))
			for i := range 12 * len(replays) {
				must.Do(os.CopyFS(filepath.Join(dir, fmt.Sprint(i)), os.DirFS(replays[i%len(replays)])))
			}
			cpu[name] += w.run(status, nil, program, append(args, filepath.Base(dir))...).cpu // flux takes no absolute path
		}
		measure("flux", 0, flux, "migrate", "--yes", "--path")
		measure("kubeconform", 1, kubeconform, "-ignore-missing-schemas", "-schema-location", w.dir+"/{{.ResourceKind}}.json")
		measure("status-flux", 1, w.binary(), "status", "--for", "flux@2.8")
		measure("convert-flux", 0, w.binary(), "convert", "-w", "--for", "flux@2.8")
		measure("status-all", 1, w.binary(), "status")
		measure("convert-all", 0, w.binary(), "convert", "-w", "--for", "all")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cpu["flux"]/5, "flux-s")
	for name, seconds := range cpu {
		b.ReportMetric(seconds/cpu["flux"], name+"/flux")
	}
}

var gitOpsRepository = flag.String("repository", "", "a checkout with no old version, for BenchmarkAgainstPluto") //nolint:gochecknoglobals // a test flag

// BenchmarkAgainstPluto takes turns with it on a repository that has nothing old, and compares CPU time.
// Without -repository, that is four copies of the corpus's repositories, converted for every pack.
func BenchmarkAgainstPluto(b *testing.B) {
	const rounds = 25
	pluto := peer(b, "pluto")
	w := newWorkbench(b)
	dir := *gitOpsRepository
	if dir == "" {
		dir = filepath.Join(w.dir, "repository")
		replays := corpus.Files(b, "replays/*/before")
		for i := range 4 * len(replays) {
			must.Do(os.CopyFS(filepath.Join(dir, fmt.Sprint(i)), os.DirFS(replays[i%len(replays)])))
		}
		w.crdshift("convert", "-w", "--for", "all", dir)
	}
	var theirs, ours float64
	for range rounds {
		theirs += w.run(0, nil, pluto, "detect-files", "--directory", dir).cpu
		ours += w.crdshift("status", dir).cpu
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(theirs/rounds, "pluto-s")
	b.ReportMetric(ours/theirs, "status/pluto")
}
