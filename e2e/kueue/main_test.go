package kueue

import (
	"bytes"
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	stock "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
	"sigs.k8s.io/kueue/apis/kueue/v1beta1"
	"sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

const group = "kueue.x-k8s.io"

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	m.Run()
}

// newScheme returns Kueue's types of v1beta1 and v1beta2.
func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	must.Do(v1beta1.AddToScheme(scheme))
	must.Do(v1beta2.AddToScheme(scheme))
	return scheme
}

// crdDir returns the folder, in Go's module cache, of the eleven CRDs as controller-gen wrote them: none names a webhook.
var crdDir = sync.OnceValue(func() string { //nolint:gochecknoglobals // it is looked up once
	dir := must.Get(exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kueue").Output())
	return filepath.Join(strings.TrimSpace(string(dir)), "config", "components", "crd", "bases")
})

// crdFile takes a plural such as clusterqueues.
func crdFile(plural string) string { return filepath.Join(crdDir(), group+"_"+plural+".yaml") }

// webhookPlurals lists the kinds that have a hub, and whose CRDs Kueue installs with a webhook. Its handler refuses the other six.
func webhookPlurals() []string {
	return []string{"clusterqueues", "cohorts", "localqueues", "multikueueclusters", "workloads"}
}

// stockHandler returns controller-runtime's own conversion webhook, as Kueue's manager serves it.
func stockHandler() http.Handler { return stock.NewWebhookHandler(newScheme(), stock.NewRegistry()) }

// serveKueue serves [stockHandler] on loopback until the test ends.
func serveKueue(t testing.TB) *stubhook.Server { return stubhook.Serve(t, stockHandler()) }

// crdshift runs the command line in this process, with no built-in kinds. It must end with the status.
func crdshift(t testing.TB, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	app := cmd.NewApp(&conversion.Registry{})
	app.Reader = strings.NewReader("")
	app.Writer = &out
	app.ErrWriter = &errs
	if got := cmd.Run(t.Context(), app, append([]string{"crdshift"}, args...)); got != status {
		t.Fatalf("crdshift %s: exit %d, want %d\n%.3000s\n%.3000s", strings.Join(args, " "), got, status, &out, &errs)
	}
	return out.String(), errs.String()
}
