// Package authority is the webhook's own certificate authority. The replicas
// share it through a Secret, put it in their CRDs' caBundle, and rotate it with
// an overlap, with no leader.
package authority

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/crdshift/crdshift/cmd/internal/crdwatch"
	"github.com/crdshift/crdshift/internal/jsontree"
)

const fieldManager = "crdshift-ca"

// Authority gives one replica its certificate.
type Authority struct {
	Secrets coreclient.SecretInterface
	Name    string // of the Secret
	Watcher *crdwatch.Watcher
	// Hosts are the webhook's names. Only a CRD that calls one of them is patched.
	Hosts []string
	// Admission, if set, gets the same caBundle as the CRDs.
	Admission *Admission
	Overlap   time.Duration
	Log       *slog.Logger

	serving atomic.Pointer[tls.Certificate]
	issuer  []byte
}

// Certificate returns the certificate to serve, once the CRDs trust it.
func (a *Authority) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := a.serving.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("there is no certificate yet")
}

// Run works until ctx ends. Through any fault the last certificate stays in use.
func (a *Authority) Run(ctx context.Context) {
	tick := time.NewTicker(min(10*time.Second, a.Overlap/5))
	defer tick.Stop()
	for {
		attempt, cancel := context.WithTimeout(ctx, 30*time.Second)
		again, err := a.reconcile(attempt)
		cancel()
		wait := tick.C
		switch {
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), err == nil && again:
			wait = time.After(100 * time.Millisecond) // for the watch to catch up
		case err != nil && ctx.Err() == nil:
			a.Log.ErrorContext(ctx, "cannot reconcile the CA", "secret", a.Name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-wait:
		case <-a.Watcher.Changed():
		}
	}
}

// reconcile reads the CRDs and the admission configuration before the Secret, and writes each only if it is
// unchanged. So a slow replica can never put back an earlier bundle.
func (a *Authority) reconcile(ctx context.Context) (again bool, err error) {
	crds, known := a.Watcher.CRDs()
	if !known {
		return false, nil
	}
	crds = slices.DeleteFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return !a.isCalledBy(crd) })
	admission, errs := a.readAdmission(ctx)
	s, err := a.load(ctx, crds)
	if err != nil {
		return false, err
	}
	ca, err := s.signer()
	if err != nil {
		return false, err
	}
	// One CRD that cannot be patched holds up a rotation, but not the other CRDs.
	trusted := true
	for _, crd := range crds {
		err := a.inject(ctx, crd, s.bundle())
		errs = errors.Join(errs, err)
		trusted = trusted && (err == nil || bytes.Contains(crd.Spec.Conversion.Webhook.ClientConfig.CABundle, certificatesIn(s.Data[currentKey])))
	}
	// A fault here holds up a rotation too, but never the first certificate, without which nothing converts.
	admissionErr := a.injectAdmission(ctx, admission, s.bundle())
	hasNewIssuer := !bytes.Equal(a.issuer, ca.Leaf.Raw)
	needsFirstCertificate := a.issuer == nil && !apierrors.IsConflict(errs)
	if hasNewIssuer && (trusted || needsFirstCertificate) {
		certificate, err := issue(ca, a.Hosts)
		if err != nil {
			return false, err
		}
		a.serving.Store(certificate)
		a.issuer = ca.Leaf.Raw
		a.Log.InfoContext(ctx, "serving a new certificate", "issuer", ca.Leaf.Subject.CommonName, "notAfter", ca.Leaf.NotAfter)
	}
	if errs = errors.Join(errs, admissionErr); errs != nil {
		return false, errs
	}

	step, err := s.advance(time.Now(), a.Overlap)
	if step == "" || err != nil {
		return false, err
	}
	if _, err := a.Secrets.Update(ctx, s.Secret, metav1.UpdateOptions{FieldManager: fieldManager}); err != nil {
		return false, err
	}
	a.Log.InfoContext(ctx, "rotating the CA", "step", step)
	return true, nil
}

// load reads the Secret, and makes the first CA if it is empty or missing.
func (a *Authority) load(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) (state, error) {
	secret, err := a.Secrets.Get(ctx, a.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret, err = a.Secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: a.Name}}, metav1.CreateOptions{FieldManager: fieldManager})
		if apierrors.IsForbidden(err) {
			err = fmt.Errorf("the Secret does not exist; create it with no data: %w", err)
		}
	}
	if err != nil || len(secret.Data) > 0 {
		return state{secret}, err
	}
	var trusted [][]byte
	for _, crd := range crds {
		trusted = append(trusted, crd.Spec.Conversion.Webhook.ClientConfig.CABundle)
	}
	if err := (state{secret}).start(time.Now(), certificatesIn(slices.CompactFunc(trusted, bytes.Equal)...)); err != nil {
		return state{}, err
	}
	secret, err = a.Secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: fieldManager})
	return state{secret}, err
}

func (a *Authority) isCalledBy(crd *apiextensionsv1.CustomResourceDefinition) bool {
	conversion := crd.Spec.Conversion
	if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
		return false
	}
	client := conversion.Webhook.ClientConfig
	if client.Service != nil {
		return a.isHost(serviceHost(client.Service.Namespace, client.Service.Name))
	}
	return a.isHost(hostOf(client.URL))
}

func (a *Authority) isHost(host string) bool { return slices.Contains(a.Hosts, host) }

func serviceHost(namespace, name string) string { return name + "." + namespace + ".svc" }

// hostOf returns "" for no URL.
func hostOf(address *string) string {
	if address == nil {
		return ""
	}
	parsed, err := url.Parse(*address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

func (a *Authority) inject(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, bundle []byte) error {
	if bytes.Equal(crd.Spec.Conversion.Webhook.ClientConfig.CABundle, bundle) {
		return nil
	}
	encoded, err := json.Marshal(bundle)
	if err != nil {
		return err
	}
	patch := jsontree.NewObject().Set(jsontree.Keys("metadata", "resourceVersion"), jsontree.NewString(crd.ResourceVersion)).
		Set(jsontree.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle"), jsontree.NewOpaque(encoded))
	if _, err := a.Watcher.Client().Patch(ctx, crd.Name, types.MergePatchType, patch.Append(nil), metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
		return fmt.Errorf("setting the caBundle of %s: %w", crd.Name, err)
	}
	a.Log.InfoContext(ctx, "set the caBundle", "crd", crd.Name)
	return nil
}
