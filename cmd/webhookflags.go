package cmd

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// webhookFlags returns the flags that locate an operator's conversion webhook. purpose is the help of --webhook, and must contain
// `URL`.
func webhookFlags(purpose string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "webhook", Usage: purpose},
		&cli.StringFlag{Name: "ca-file", Usage: "verify the webhook's certificate with the CA in `FILE`", DefaultText: "the system's CAs", TakesFile: true},
		&cli.StringFlag{Name: "server-name", Usage: "verify the webhook's certificate against `NAME`, for example when you use a forwarded port"},
	}
}

// webhookClient returns a client for --webhook, or nil if that is not given. It opens no connection.
func webhookClient(c *cli.Context) (*remote.Client, error) {
	if !c.IsSet("webhook") {
		return nil, rejectFlags(c, "needs --webhook", "ca-file", "server-name")
	}
	endpoint := remote.Endpoint{URL: c.String("webhook"), ServerName: c.String("server-name")}
	if c.IsSet("ca-file") {
		data, err := os.ReadFile(c.String("ca-file"))
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		text, _, _ := manifest.Decode(data) // what is not text holds no certificate
		if strings.TrimSpace(text) == "" {
			return nil, noCertificate(c)
		}
		endpoint.CA = []byte(text)
	}
	client, err := remote.NewClient(endpoint)
	switch {
	case errors.Is(err, remote.ErrNoCertificate):
		return nil, noCertificate(c)
	case err != nil:
		return nil, usage(c, "--webhook: %w", err)
	}
	return client, nil
}

func noCertificate(c *cli.Context) error {
	return fmt.Errorf("--ca-file %s: %w; if this is a CRD's caBundle, decode it first with base64 -d", c.String("ca-file"), remote.ErrNoCertificate)
}

// withWebhookHint adds the flag that fixes a TLS error of the webhook client. It returns any other error, and nil, unchanged.
func withWebhookHint(err error) error {
	switch {
	case errors.Is(err, remote.ErrUnknownAuthority):
		return fmt.Errorf("%w; pass the CA that signed the certificate with --ca-file", err)
	case errors.Is(err, remote.ErrWrongName):
		return fmt.Errorf("%w; pass one of the certificate's names with --server-name", err)
	}
	return err
}
