package authority

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	admissionclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Admission is the ValidatingWebhookConfiguration that calls /validate.
type Admission struct {
	Client admissionclient.ValidatingWebhookConfigurationInterface
	Name   string
}

// readAdmission returns nil if there is none. It may be installed after the webhook has started.
func (a *Authority) readAdmission(ctx context.Context) (*admissionv1.ValidatingWebhookConfiguration, error) {
	if a.Admission == nil {
		return nil, nil
	}
	config, err := a.Admission.Client.Get(ctx, a.Admission.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading the ValidatingWebhookConfiguration %s: %w", a.Admission.Name, err)
	}
	return config, nil
}

// injectAdmission sets the caBundle of each of the configuration's webhooks that calls one of the hosts.
func (a *Authority) injectAdmission(ctx context.Context, config *admissionv1.ValidatingWebhookConfiguration, bundle []byte) error {
	encoded, err := json.Marshal(bundle)
	if config == nil || err != nil {
		return err
	}
	var stale []*jsontree.Value
	for _, hook := range config.Webhooks {
		client := hook.ClientConfig
		host := hostOf(client.URL)
		if client.Service != nil {
			host = serviceHost(client.Service.Namespace, client.Service.Name)
		}
		if a.isHost(host) && !bytes.Equal(client.CABundle, bundle) {
			stale = append(stale, jsontree.NewObject().With("name", jsontree.NewString(hook.Name)).
				Set(jsontree.Keys("clientConfig", "caBundle"), jsontree.NewOpaque(encoded)))
		}
	}
	if stale == nil {
		return nil
	}
	patch := jsontree.NewObject().Set(jsontree.Keys("metadata", "resourceVersion"), jsontree.NewString(config.ResourceVersion)).
		With("webhooks", jsontree.NewArray(stale...))
	if _, err := a.Admission.Client.Patch(ctx, config.Name, types.StrategicMergePatchType, patch.Append(nil), metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
		return fmt.Errorf("setting the caBundle of the ValidatingWebhookConfiguration %s: %w", config.Name, err)
	}
	a.Log.InfoContext(ctx, "set the caBundle", "validatingWebhookConfiguration", config.Name)
	return nil
}
