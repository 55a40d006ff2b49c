package cmd

import (
	"context"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/urfave/cli/v2"
	admissionclient "k8s.io/client-go/kubernetes/typed/admissionregistration/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdshift/crdshift/cmd/internal/authority"
)

// defaultOverlap is far longer than any replica or API server takes to see a change.
const defaultOverlap = 5 * time.Minute

func certificateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "cert-dir", Usage: "read tls.crt and tls.key from `DIR`, and reload them when they change", TakesFile: true},
		&cli.StringFlag{Name: "ca-secret", Usage: "instead of --cert-dir, manage a CA in the Secret `NAMESPACE/NAME` and inject it into the CRDs' caBundle"},
		&cli.StringSliceFlag{Name: "host", Usage: "with --ca-secret, a host `NAME` or IP address that the CRDs use to call this webhook"},
		&cli.StringFlag{Name: "validating-webhook", Usage: "with --ca-secret, also inject the CA into the ValidatingWebhookConfiguration `NAME`"},
		&cli.DurationFlag{Name: "ca-overlap", Value: defaultOverlap, Usage: "when rotating the CA, trust both CAs for `DURATION` before and after the switch"},
		&cli.StringFlag{Name: "client-ca", Usage: "require a client certificate signed by a CA in `FILE` on /convert and /validate", TakesFile: true},
	}
}

func (s *serving) findCertificates(c *cli.Context) error {
	if c.IsSet("client-ca") {
		certificates, err := flagCertificates(c, "client-ca")
		if err != nil {
			return err
		}
		s.ClientCAs = x509.NewCertPool()
		for _, certificate := range certificates {
			s.ClientCAs.AddCert(certificate)
		}
	}
	switch dir := c.String("cert-dir"); {
	case (dir == "") == (c.String("ca-secret") == ""):
		return usage(c, "pass either --cert-dir (a folder with tls.crt and tls.key) or --ca-secret")
	case dir == "":
		return s.useOwnCA(c)
	case c.IsSet("host") || c.IsSet("ca-overlap") || c.IsSet("validating-webhook"):
		return usage(c, "--validating-webhook, --host and --ca-overlap need --ca-secret")
	default:
		return s.useFiles(dir)
	}
}

func (s *serving) useFiles(dir string) error {
	files, err := certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return fmt.Errorf("--cert-dir %s: %w", dir, err)
	}
	ctrllog.SetLogger(logr.FromSlogHandler(s.Log.Handler())) // the only way to hear from certwatcher
	s.Certificate = files.GetCertificate
	s.tasks = append(s.tasks, func(ctx context.Context) {
		if err := files.Start(ctx); err != nil {
			s.Log.ErrorContext(ctx, "the certificate will not be reloaded", "error", err)
		}
	})
	return nil
}

func (s *serving) useOwnCA(c *cli.Context) error {
	namespace, name, _ := strings.Cut(c.String("ca-secret"), "/")
	switch {
	case namespace == "" || name == "":
		return usage(c, "--ca-secret must be NAMESPACE/NAME, not %q", c.String("ca-secret"))
	case s.watcher == nil || !c.IsSet("host"):
		return usage(c, "--ca-secret needs --cluster or --kubeconfig, and a --host like crdshift.crdshift-system.svc")
	case c.Duration("ca-overlap") < time.Second:
		return usage(c, "--ca-overlap must be at least 1s")
	}
	core, err := coreclient.NewForConfig(s.cluster)
	if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	ca := &authority.Authority{
		Secrets: core.Secrets(namespace), Name: name, Watcher: s.watcher,
		Hosts: c.StringSlice("host"), Overlap: c.Duration("ca-overlap"), Log: s.Log,
	}
	if name := c.String("validating-webhook"); name != "" {
		admission, err := admissionclient.NewForConfig(s.cluster)
		if err != nil {
			return fmt.Errorf("reading the kubeconfig: %w", err)
		}
		ca.Admission = &authority.Admission{Client: admission.ValidatingWebhookConfigurations(), Name: name}
	}
	s.Certificate = ca.Certificate
	s.tasks = append(s.tasks, ca.Run)
	return nil
}

// flagCertificates reads the PEM certificates in the file that a flag names.
func flagCertificates(c *cli.Context, flag string) ([]*x509.Certificate, error) {
	pem, err := os.ReadFile(c.String(flag))
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	certificates, err := cert.ParseCertsPEM([]byte(strings.TrimPrefix(string(pem), "\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("--%s %s: %w", flag, c.String(flag), err)
	}
	return certificates, nil
}
