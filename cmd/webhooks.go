package cmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/cmd/internal/forward"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine/remote"
)

// addWebhooks lets --webhook be a converter or, without that, the webhooks of a cluster's CRDs.
// The caller must do its work through [loader.throughWebhooks], and close l.Webhooks.Session.
func (l *loader) addWebhooks(c *cli.Context) error {
	given, err := webhookClient(c)
	if err != nil {
		return err
	}
	l.Webhooks = &catalog.Webhooks{Session: remote.NewSession(c.Context), Given: given}
	if given == nil {
		dialers := map[forward.Service]forward.Dialer{}
		l.Webhooks.Of = func(definition *crd.CRD) (*remote.Client, error) {
			return installedWebhook(l.Webhooks.Session.Context(), c, definition, dialers)
		}
	}
	return nil
}

// installedWebhook returns a client that trusts and calls what the API server does. CRDs that name one Service share one of the dialers.
func installedWebhook(ctx context.Context, c *cli.Context, definition *crd.CRD, dialers map[forward.Service]forward.Dialer) (*remote.Client, error) {
	config := definition.Webhook() // of which the API server has made sure
	endpoint := remote.Endpoint{CA: config.CABundle, ReviewVersions: definition.Spec.Conversion.Webhook.ConversionReviewVersions}
	if config.Service == nil {
		endpoint.URL = *config.URL
		return remote.NewClient(endpoint)
	}
	service := forward.Service{Namespace: config.Service.Namespace, Name: config.Service.Name, Port: *config.Service.Port}
	if dialers[service] == nil {
		cluster, err := restConfig(c)
		if err != nil {
			return nil, err
		}
		dialers[service] = forward.To(ctx, cluster, service)
	}
	endpoint.URL = fmt.Sprintf("https://%s:%d%s", definition.WebhookHost(), service.Port, *cmp.Or(config.Service.Path, new("")))
	endpoint.Dial = dialers[service]
	return remote.NewClient(endpoint)
}

// throughWebhooks runs work, and cancels it as soon as a webhook is unreachable, times out or gives an invalid response.
// consequence tells the user what state that leaves.
func (l *loader) throughWebhooks(ctx context.Context, registry *conversion.Registry, consequence string, work func(context.Context) error) error {
	if !(*catalog.Catalog)(registry).CallsWebhook() {
		return work(ctx)
	}
	defer context.AfterFunc(ctx, l.Webhooks.Session.Close)()
	err := work(l.Webhooks.Session.Context())
	switch failure := l.Webhooks.Session.Failure(); {
	case failure == nil:
		return err
	case l.Webhooks.Given == nil:
		return fmt.Errorf("%w\n%s; pass --webhook with an address that you can reach, or convert with --rules or a pack (--for) instead", failure, consequence)
	default:
		return fmt.Errorf("%w\n%s", withWebhookHint(failure), consequence)
	}
}
