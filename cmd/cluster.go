package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that kubectl has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/migrate/cluster"
)

func kubeconfigFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "kubeconfig", Usage: "use the kubeconfig in `FILE`", DefaultText: "the same as kubectl", TakesFile: true},
		&cli.StringFlag{Name: "context", Usage: "use the kubeconfig context `NAME`"},
	}
}

// readPatience is the default of --patience for a command that only reads.
const readPatience = 10 * time.Second

func clusterFlags(patience time.Duration) []cli.Flag {
	return append(kubeconfigFlags(),
		&cli.DurationFlag{Name: "patience", Usage: "keep retrying for `DURATION` while the API server or the webhook is unavailable", Value: patience})
}

func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "examine only the stored objects in `NAMESPACE`", DefaultText: "all"},
		&cli.StringFlag{Name: "selector", Aliases: []string{"l"}, Usage: "examine only the stored objects whose labels match `SELECTOR`"},
	}
}

// scopeOf reads [scopeFlags].
func scopeOf(c *cli.Context) (finding.Scope, error) {
	scope := finding.Scope{Namespace: c.String("namespace"), Selector: c.String("selector")}
	if c.IsSet("namespace") && len(validation.IsDNS1123Label(scope.Namespace)) > 0 {
		return scope, usage(c, "--namespace %q is not a valid namespace name", scope.Namespace)
	}
	if _, err := labels.Parse(scope.Selector); err != nil {
		return scope, usage(c, "--selector: %w", err)
	}
	return scope, nil
}

func kubeconfig(c *cli.Context) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.String("kubeconfig")
	rules.MigrationRules = nil // they would copy files in the home folder
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.String("context")})
}

// restConfig finds the cluster as kubectl does, which includes a pod's own.
func restConfig(c *cli.Context) (*rest.Config, error) {
	config, err := kubeconfig(c).ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no cluster is configured; pass --kubeconfig, or set KUBECONFIG")
	case err != nil:
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return config, nil
}

func connect(c *cli.Context) (*cluster.Client, error) {
	config, err := restConfig(c)
	if err != nil {
		return nil, err
	}
	config.QPS = float32(c.Float64("qps"))
	client, err := cluster.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	raw, _ := kubeconfig(c).RawConfig() // it has just been read; in a pod there is none
	client.Context = cmp.Or(c.String("context"), raw.CurrentContext, client.Context)
	client.Patience = c.Duration("patience")
	client.Log = newLogger(c)
	return client, nil
}
