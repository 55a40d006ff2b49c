package cmd

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/urfave/cli/v2"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/crdshift/crdshift/cmd/internal/crdwatch"
	"github.com/crdshift/crdshift/cmd/internal/server"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/text/report"
)

func serveCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "run the conversion webhook (/convert) and its validating webhook (/validate)",
		ArgsUsage: "[CRD-NAME...]",
		Description: `With --cluster, serve watches the CRDs that you list, or by default every CRD that it can convert.
With --for, serve replaces an operator's webhook that is down or has been removed.

Examples:
  crdshift serve --listen 127.0.0.1:9443 --cert-dir certs/
  crdshift serve --cluster --ca-secret crdshift-system/crdshift-ca --host crdshift.crdshift-system.svc
  crdshift serve --cluster --for kueue --cert-dir certs/`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "listen", Value: ":9443", Usage: "serve HTTPS on `ADDR`"},
			&cli.StringFlag{Name: "metrics-listen", Usage: "also serve /healthz, /readyz and /metrics without TLS on `ADDR`"},
			&cli.DurationFlag{Name: "shutdown-delay", Usage: "keep serving for `DURATION` after SIGTERM, so that the Service has time to remove the pod"},
			switchFlag("cluster", "watch the installed CRDs for their schemas and storage versions; implied by --kubeconfig and --context"),
			pathsFlag("for", "use the conversion rules of `PACK`, such as kueue or karpenter@1.0"),
			answerFlag(), crdFlag(), rulesFlag(),
		}, kubeconfigFlags(), certificateFlags()),
		Action: func(c *cli.Context) error { return serve(c, registry) },
	}
}

// serving collects the parts of the webhook's process while serve reads its flags.
type serving struct {
	server.Server
	cluster *rest.Config // nil without one, like the watcher
	watcher *crdwatch.Watcher
	// tasks run beside the server, until it has answered its last request.
	tasks []func(context.Context)
}

func serve(c *cli.Context, registry *conversion.Registry) error {
	s := &serving{}
	s.Log = slog.New(slog.NewJSONHandler(c.App.ErrWriter, nil))
	s.ShutdownDelay = c.Duration("shutdown-delay")
	if err := s.findSchemas(c, registry); err != nil {
		return err
	}
	if err := s.findCertificates(c); err != nil {
		return err
	}

	ctx, stop := untilSignal(c)
	defer stop()
	var listeners [2]net.Listener
	for i, flag := range []string{"listen", "metrics-listen"} {
		if i > 0 && !c.IsSet(flag) {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.String(flag))
		if err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
		defer listener.Close()
		listeners[i] = listener
	}
	background, cancel := context.WithCancel(logr.NewContextWithSlogLogger(context.WithoutCancel(ctx), s.Log))
	defer cancel()
	for _, task := range s.tasks {
		go task(background)
	}
	return s.Serve(ctx, listeners[0], listeners[1])
}

func (s *serving) findSchemas(c *cli.Context, registry *conversion.Registry) error {
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	if registry, err = withPacks(c, l, registry); err != nil {
		return err
	}
	load := l.loadUnchecked
	if !wantsCluster(c) {
		if c.Args().Present() {
			return usage(c, "CRD names, such as %q, need --cluster", c.Args().First())
		}
		load = l.load
	}
	registry, err = load(registry)
	for _, f := range l.warnings {
		s.Log.WarnContext(c.Context, report.OneLine(f))
	}
	if err != nil || !wantsCluster(c) {
		s.Registry = func() *conversion.Registry { return registry }
		return err
	}

	names := c.Args().Slice()
	kinds, _ := chosenKinds(registry, nil) // which fails only for a name
	switch {
	case len(names) > 0:
	case c.IsSet("for"): // a pack does not know its kinds' plurals
		if names, err = installedNames(c, kinds); err != nil {
			return err
		}
	default:
		for _, kind := range kinds {
			names = append(names, kind.Name)
		}
	}
	if s.cluster, err = restConfig(c); err != nil {
		return err
	}
	s.cluster.QPS = -1
	s.cluster.UserAgent = "crdshift" // a list of overflowing objects reads the CRD for each
	if s.watcher, err = crdwatch.New(registry, names, s.cluster, s.Log); err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	s.Registry = s.watcher.Registry
	s.RulesFit = s.watcher.RulesFit
	s.ConfirmNotStored = s.watcher.ConfirmNotStored
	s.tasks = append(s.tasks, s.watcher.Run)
	return nil
}

// withPacks returns the registry that serve starts from: the packs that --for names, in place of the built-in kinds.
func withPacks(c *cli.Context, l *loader, builtIn *conversion.Registry) (*conversion.Registry, error) {
	if !c.IsSet("for") {
		return builtIn, rejectFlags(c, "needs --for", "answer")
	}
	if !wantsCluster(c) && !c.IsSet("crd") {
		return nil, usage(c, "--for needs the installed schemas: pass --cluster, or pass the CRDs with --crd")
	}
	releases, err := l.packReleases(c.StringSlice("for")...)
	if err != nil {
		return nil, usage(c, "--for: %w", err)
	}
	loaded, warnings, err := new(catalog.Catalog).Load(catalog.Sources{Packs: l.Packs, Answers: l.Answers, Request: &catalog.Request{Releases: releases}})
	if err != nil {
		return nil, err
	}
	l.warnings = append(l.warnings, warnings...)
	l.Packs, l.Answers = nil, nil // they are loaded
	registry := (*conversion.Registry)(loaded.ForWebhook())
	if kinds, _ := chosenKinds(registry, nil); len(kinds) == 0 {
		return nil, fmt.Errorf("--for %s has no conversion rules; pass your own with --rules", strings.Join(c.StringSlice("for"), ", "))
	}
	return registry, nil
}

// installedNames returns the names of the cluster's CRDs for some kinds. It fails if there is none.
func installedNames(c *cli.Context, kinds []conversion.Resource) (names []string, _ error) {
	config, err := restConfig(c)
	if err != nil {
		return nil, err
	}
	client, err := crdclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	installed, err := client.CustomResourceDefinitions().List(c.Context, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the CRDs (pass their names to skip this request): %w", err)
	}
	for _, crd := range installed.Items {
		defines := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
		if slices.ContainsFunc(kinds, func(kind conversion.Resource) bool { return kind.GroupKind == defines }) {
			names = append(names, crd.Name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("the cluster has no CRD that --for %s converts; check the kubeconfig context", strings.Join(c.StringSlice("for"), ", "))
	}
	return names, nil
}
