package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestACRDThatIsNotEstablishedStopsNoOther(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue")
	file := filepath.Join(t.TempDir(), "crd.json")
	// The first takes the gadgets' singular name, and the second their kind.
	for _, clash := range []struct{ plural, names string }{{"clashes", "kind: Clash, singular: gadget"}, {"twins", "kind: Gadget"}} {
		name := clash.plural + ".example.org"
		for _, storage := range []string{"v1", "v2"} {
			crd := widgets{group: "example.org"}.crd(storage, "", "").
				Set(jsontree.Keys("metadata", "name"), jsontree.NewString(name)).
				Set(jsontree.Keys("spec", "names"), parse(`{plural: %s, %s}`, clash.plural, clash.names))
			g.do(apply, crdsPath+name+"?fieldManager=test", crd)
			if clash.plural == "clashes" {
				must.Do(os.WriteFile(file, crd.Set(jsontree.Keys("spec", "versions").Child(jsontree.Index(0), jsontree.Key("served")), jsontree.NewBool(false)).Append(nil), 0o600))
			}
		}
		eventually(t, "the clash is seen", func() error {
			if !strings.Contains(g.get(crdsPath+name).Get("status").String(), "Conflict") {
				return errors.New("not yet")
			}
			return nil
		})
	}

	r := start(t, g.kubeconfig, "check", "--cluster", "--patience=1s", "--format=json").report(0)
	assertEqual(t, "the audit's findings", brief(r), []string{"warning unreadable clashes.example.org", "warning unreadable twins.example.org"})
	assertEqual(t, "objects audited", r.Summary.Objects, 1)

	r = start(t, g.kubeconfig, "diff", "--cluster", file, "--patience=1s", "--format=json").report(1)
	assertEqual(t, "diff's findings", brief(r), []string{"error served-changed clashes.example.org", "warning unreadable clashes.example.org"})

	r = start(t, g.kubeconfig, "migrate", "--all", "--settle=0", "--patience=1s", "--format=json").report(1)
	assertEqual(t, "the migration's findings", brief(r), []string{"error unreadable clashes.example.org", "error unreadable twins.example.org"})
	g.assertStored(t, 1)
}

// In Kubernetes 1.30, a write to /status is validated without ratcheting. The proxy answers as such a server does.
func TestMigrateUsesTheMainResourceIfStatusIsInvalid(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), blue(2)...)
	invalid := apierrors.NewInvalid(schema.GroupKind{Group: "example.org", Kind: "Gadget"}, "g00000",
		field.ErrorList{field.NotSupported(field.NewPath("status", "colour"), "teal", []string{"red"})}).Status()
	denied := invalid
	denied.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Message: "a policy denied the request"}}}
	kubeconfig := g.proxy(func(w http.ResponseWriter, r *http.Request) bool {
		_, object, _ := strings.Cut(r.URL.Path, "/gadgets/")
		status, refused := map[string]metav1.Status{"g00000/status": invalid, "g00001/status": denied}[object]
		if refused {
			status.APIVersion, status.Kind = "v1", "Status"
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnprocessableEntity)
			_ = json.NewEncoder(w).Encode(status)
		}
		return refused
	})
	assertEqual(t, "findings", brief(g.migrate(kubeconfig).report(1)), []string{"error unwritable g00001"})
	g.assertStored(t, 1, "g00001")
}

func TestAnOIDCLogin(t *testing.T) {
	t.Parallel()
	const token = "e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln" // expires in 2100, so the issuer is never asked
	c := inProcess(t)
	forward := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(c.config.Host)))
	forward.Transport = must.Get(rest.TransportFor(c.config))
	address, ca := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must.Do(os.WriteFile(kubeconfig, parse(`{apiVersion: v1, kind: Config, current-context: c,
		contexts: [{name: c, context: {cluster: c, user: u}}], clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}],
		users: [{name: u, user: {auth-provider: {name: oidc, config: {idp-issuer-url: %[1]q, client-id: test, id-token: %[3]s}}}}]}`,
		strings.TrimSuffix(address, "/convert"), ca, token).Append(nil), 0o600))
	assertEqual(t, "findings", brief(start(t, kubeconfig, "check", "--cluster", "--format=json").report(0)), nil)
}
