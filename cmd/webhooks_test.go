package cmd_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

const (
	dialCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.org
  names: {kind: Dial, plural: dials}
  versions:
    - {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}
    - {name: v2, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {width: {type: integer}}}}}}}
`
	oldDial = "apiVersion: example.org/v1\nkind: Dial\nmetadata: {name: d%d}\nspec:\n  size: %[1]d # mm\n"
	newDial = "apiVersion: example.org/v2\nkind: Dial\nmetadata: {name: d%d}\nspec:\n  width: %[1]d # mm\n"
)

func renameSize(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
	spec := obj.Get("spec")
	return obj.With("spec", spec.With("width", spec.Get("size")).With("size", spec.Get("width"))), nil
}

// dialRepository is a folder with the CRD, and a file for each of some objects.
type dialRepository struct {
	*testing.T
	dir   string
	count int
}

func newDialRepository(t *testing.T, count int) dialRepository {
	r := dialRepository{T: t, dir: t.TempDir(), count: count}
	r.write("crd.yaml", dialCRD)
	for i := 1; i <= count; i++ {
		r.write(fmt.Sprintf("%03d.yaml", i), fmt.Sprintf(oldDial, i))
	}
	return r
}

func (r dialRepository) write(name, text string) (path string) {
	path = filepath.Join(r.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
	return path
}

// convert runs convert -w, which must end with a status, say something, and leave that many of the files converted.
func (r dialRepository) convert(status int, message string, converted int, flags ...string) {
	r.Helper()
	var out strings.Builder
	app := cmd.NewApp(&conversion.Registry{})
	app.Writer = &out
	app.ErrWriter = &out
	got := cmd.Run(r.Context(), app, append([]string{"crdshift", "convert", "-w", "--no-config", r.dir}, flags...))
	if got != status || !strings.Contains(out.String(), message) {
		r.Errorf("exit %d, want %d and %q:\n%.2000s", got, status, message, &out)
	}
	counts := map[bool]int{}
	for i := 1; i <= r.count; i++ {
		text, _ := os.ReadFile(filepath.Join(r.dir, fmt.Sprintf("%03d.yaml", i)))
		if isNew := string(text) == fmt.Sprintf(newDial, i); isNew || string(text) == fmt.Sprintf(oldDial, i) {
			counts[isNew]++
		}
	}
	if counts[true] != converted || counts[false] != r.count-converted {
		r.Errorf("%d files are converted and %d as they were, want %d of %d converted", counts[true], counts[false], converted, r.count)
	}
}

func TestObjectsOfManyFilesShareReviews(t *testing.T) {
	var reviews, objects atomic.Int64
	server := stubhook.Serve(t, stubhook.Handler{Convert: renameSize, Observe: func(sent []*jsontree.Value) {
		reviews.Add(1)
		objects.Add(int64(len(sent)))
		time.Sleep(5 * time.Millisecond) // as across a network
	}})
	newDialRepository(t, 300).convert(0, "converted 300 of 300", 300, server.Flags()...)
	// Each goes there, and back. How full the reviews are depends on the machine: the slower the webhook, the fuller.
	if objects.Load() != 600 || reviews.Load() > 300 {
		t.Errorf("%d objects went in %d reviews", objects.Load(), reviews.Load())
	}
}

func TestARefusedObjectHoldsBackOnlyItsFile(t *testing.T) {
	server := stubhook.Serve(t, stubhook.Handler{Convert: func(obj *jsontree.Value, apiVersion string) (*jsontree.Value, error) {
		if obj.Get("metadata").Get("name").Text() == "d13" {
			return obj, errors.New("unlucky")
		}
		return renameSize(obj, apiVersion)
	}})
	newDialRepository(t, 20).convert(1, "013.yaml:1:1: error: from v1 to v2: the webhook refused it: unlucky [unconvertible]", 19, server.Flags()...)
}

func TestAWebhookThatFailsOnTheWayChangesNoFile(t *testing.T) {
	isLast := func(obj *jsontree.Value) bool { return obj.Get("metadata").Get("name").Text() == "d20" }
	wrong := stubhook.Serve(t, stubhook.Handler{Convert: func(obj *jsontree.Value, apiVersion string) (*jsontree.Value, error) {
		if isLast(obj) && apiVersion == "example.org/v1" {
			obj = obj.Set(jsontree.Keys("metadata", "name"), jsontree.NewString("other"))
		}
		return renameSize(obj, apiVersion)
	}})
	var down atomic.Bool
	dying := stubhook.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "no endpoints", http.StatusServiceUnavailable)
			return
		}
		stubhook.Handler{Convert: renameSize, Observe: func(sent []*jsontree.Value) {
			down.CompareAndSwap(false, slices.ContainsFunc(sent, isLast))
		}}.ServeHTTP(w, r)
	}))
	r := newDialRepository(t, 20)
	r.convert(2, `comes back with the metadata.name "other"`, 0, wrong.Flags()...)
	r.convert(2, "HTTP 503 Service Unavailable (\"no endpoints\")\ncrdshift: no file was changed", 0, dying.Flags()...)
	dying.Stop()
	r.convert(2, "cannot be reached", 0, dying.Flags()...)
}

func TestWebhookFlags(t *testing.T) {
	server := stubhook.Serve(t, stubhook.Handler{Convert: renameSize})
	r := newDialRepository(t, 1)
	r.convert(2, "pass the CA that signed the certificate with --ca-file", 0, "--webhook", server.URL)
	r.convert(2, "pass one of the certificate's names with --server-name", 0, append(server.Flags(), "--server-name", "other.svc")...)
	r.convert(2, "must be like https://", 0, "--webhook", strings.Replace(server.URL, "https", "http", 1))
	r.convert(2, "--ca-file needs --webhook", 0, "--ca-file", server.CAFile)
	r.convert(2, "no CRD here has two versions", 0, append(server.Flags(), "--to", "other.org/v2")...)
	for _, text := range []string{"", "LS0tLS1CRUdJTg=="} {
		r.convert(2, "base64 -d", 0, "--webhook", server.URL, "--ca-file", r.write("ca.crt", text))
	}

	crlf := strings.ReplaceAll(strings.TrimSpace(string(server.CA)), "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf) // it is ASCII
	for _, text := range []string{crlf, "\ufeff" + crlf, utf16} {
		r := newDialRepository(t, 1)
		r.convert(0, "converted 1 of 1", 1, "--webhook", server.URL, "--server-name", "example.com", "--ca-file", r.write("ca.crt", text))
	}
}

func TestOneWebhookIsNotTakenForThoseOfTwoOperators(t *testing.T) {
	named := func(group string) string {
		return strings.Replace(dialCRD, "example.org", group, 1) +
			"  conversion: {strategy: Webhook, webhook: {clientConfig: {service: {namespace: " + group[:5] + ", name: webhook}}}}\n"
	}
	server := stubhook.Serve(t, stubhook.Handler{Convert: renameSize})
	r := newDialRepository(t, 1)
	r.write("crd.yaml", named("example.org")+"---\n"+named("other.org"))
	r.convert(2, "have different webhooks", 0, server.Flags()...)
	r.convert(0, "converted 1 of 1", 1, append(server.Flags(), "--to", "example.org/v2")...)
}
