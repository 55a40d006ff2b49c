package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// asCommand makes the test binary run as crdshift.
const asCommand = "CRDSHIFT_TEST_AS_COMMAND"

// patience is how long a test waits for what must happen. Only a failing test, or a very busy machine, uses it up.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		cmd.Main(apis.Kinds()...)
	}
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	must.Do(flag.Set("test.parallel", "4")) // the tests mostly wait
	m.Run()
	must.Do(idle.stop())
}

func builtIn() *conversion.Registry { return must.Get(conversion.NewRegistry(apis.Kinds()...)) }

func eventually(t testing.TB, what string, try func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	// It asks less and less often, so as not to slow down what it waits for.
	delay := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.2, Steps: 13}.DelayFunc()
	var last error
	if delay.Until(ctx, true, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	}) != nil {
		t.Fatalf("waiting until %s: %v", what, last)
	}
}

// process is a crdshift that the test started. It ends with the test.
type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr output
}

type output struct {
	sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.Lock()
	defer o.Unlock()
	return o.text.String()
}

// start gives the process nothing of this one's environment but GOGC, so it finds no kubeconfig but the test's.
func start(t testing.TB, kubeconfig string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), must.Get(os.Executable()), args...), t: t}
	p.Env = []string{asCommand + "=1", "HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig, "GORACE=atexit_sleep_ms=0", "GOGC=" + os.Getenv("GOGC")}
	if slices.Contains(args, "migrate") {
		p.Dir = t.TempDir() // for the backup that it may make unasked
	}
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if p.ProcessState == nil {
			_ = p.Wait() // the end of the test's context has killed it
		}
	})
	return p
}

// exits waits for the process, and returns its standard output.
func (p *process) exits(status int) string {
	p.t.Helper()
	if err := p.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) || p.ProcessState.ExitCode() != status {
		p.t.Fatalf("crdshift %s: exit %d (%v), want %d\n%.3000s\n%.3000s", strings.Join(p.Args[1:], " "), p.ProcessState.ExitCode(), err, status, &p.stdout, &p.stderr)
	}
	return p.stdout.String()
}

func (p *process) signal(s syscall.Signal) {
	if err := p.Process.Signal(s); err != nil {
		p.t.Error(err)
	}
}

func (p *process) report(status int) (r finding.Report) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.exits(status)), &r); err != nil {
		p.t.Fatalf("%v\n%s", err, &p.stderr)
	}
	return r
}

// brief gives each finding as "severity code name field".
func brief(r finding.Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, strings.TrimSpace(strings.Join([]string{string(f.Severity), string(f.Code), f.Object.Name, f.Field}, " ")))
	}
	return lines
}
