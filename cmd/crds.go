package cmd

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/report"
)

func crdsCommand(registry *conversion.Registry) *cli.Command {
	return &cli.Command{
		Name:      "crds",
		Usage:     "print the CRDs with all their versions, configured to call the webhook",
		ArgsUsage: "[GROUP|CRD-NAME...]",
		Description: `Large CRDs need server-side apply.

Examples:
  crdshift crds sparkoperator.k8s.io --webhook-url https://127.0.0.1:9443/convert --ca-file ca.crt |
    kubectl apply --server-side --force-conflicts -f -`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "storage", Usage: "store objects in `VERSION`", DefaultText: "the newest"},
			&cli.StringFlag{Name: "service", Value: "crdshift-system/crdshift", Usage: "call the webhook on port 443 of the Service `NAMESPACE/NAME`"},
			&cli.StringFlag{Name: "webhook-url", Usage: "call the webhook at `URL` instead of through a Service"},
			&cli.StringFlag{Name: "ca-file", Usage: "set the webhook's caBundle to the PEM certificates in `FILE`", TakesFile: true},
			crdFlag(), rulesFlag(),
		},
		Action: func(c *cli.Context) error { return printCRDs(c, registry) },
	}
}

func printCRDs(c *cli.Context, registry *conversion.Registry) error {
	client, err := webhookClientConfig(c)
	if err != nil {
		return err
	}
	l, err := newLoader(c)
	if err != nil {
		return err
	}
	if registry, err = l.load(registry); err != nil {
		return err
	}
	for _, f := range l.warnings {
		fmt.Fprintln(c.App.ErrWriter, "warning:", report.OneLine(f))
	}
	kinds, err := chosenKinds(registry, c.Args().Slice())
	if err != nil {
		return err
	}
	kinds = slices.DeleteFunc(kinds, func(kind conversion.Resource) bool { return !kind.HasSchema })
	for _, name := range c.Args().Slice() {
		if !slices.ContainsFunc(kinds, func(kind conversion.Resource) bool { return kind.Group == name || kind.Name == name }) {
			return fmt.Errorf("%s has no built-in schema; pass its CRDs with --crd", name)
		}
	}
	var documents []string
	for _, kind := range kinds {
		stored := registry
		if c.IsSet("storage") {
			if stored, err = registry.WithStorageVersion(kind.GroupKind, c.String("storage")); err != nil {
				return fmt.Errorf("--storage: %w", err)
			}
		}
		crd, err := stored.CRD(kind.GroupKind)
		if err != nil {
			return err
		}
		if !c.IsSet("storage") {
			noteStorageChange(c.App.ErrWriter, l.Flags, crd)
		}
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook:  &apiextensionsv1.WebhookConversion{ClientConfig: client, ConversionReviewVersions: []string{"v1", "v1beta1"}},
		}
		text, err := crdManifest(crd)
		if err != nil {
			return err
		}
		documents = append(documents, string(text))
	}
	_, err = io.WriteString(c.App.Writer, strings.Join(documents, "---\n"))
	return err
}

// noteStorageChange tells the user if the default storage version is not that of a CRD in --crd, because applying the output then
// switches it.
func noteStorageChange(w io.Writer, inputs []*crd.CRD, printed *apiextensionsv1.CustomResourceDefinition) {
	storage, _ := apihelpers.GetCRDStorageVersion(printed) // the registry sets one
	for _, input := range inputs {
		if was := input.Storage(); input.Name == printed.Name && was != "" && was != storage {
			fmt.Fprintln(w, report.Printable(fmt.Sprintf("note: the storage version of %s changes from %s, in %s, to the newest version %s; pass --storage %[2]s to keep it",
				printed.Name, was, input.File.Name, storage)))
			return
		}
	}
}

// chosenKinds returns the kinds that a webhook can convert, of the named groups and CRDs or, if none is named, all.
func chosenKinds(registry *conversion.Registry, names []string) (kinds []conversion.Resource, err error) {
	var groups, known []string
	for _, kind := range registry.Resources() {
		if len(kind.Versions) == 0 || kind.Kindless {
			continue
		}
		groups = append(groups, kind.Group)
		known = append(known, kind.Group, kind.Name)
		if len(names) == 0 || slices.Contains(names, kind.Group) || slices.Contains(names, kind.Name) {
			kinds = append(kinds, kind)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q has no converter; pass --rules, or choose from %s", name, strings.Join(slices.Compact(groups), ", "))
		}
	}
	return kinds, nil
}

func webhookClientConfig(c *cli.Context) (*apiextensionsv1.WebhookClientConfig, error) {
	client := &apiextensionsv1.WebhookClientConfig{}
	var faults field.ErrorList
	switch namespace, name, _ := strings.Cut(c.String("service"), "/"); {
	case c.IsSet("webhook-url") && c.IsSet("service"):
		return nil, usage(c, "pass only one of --webhook-url and --service")
	case c.IsSet("webhook-url"):
		client.URL = new(c.String("webhook-url"))
		faults = webhook.ValidateWebhookURL(field.NewPath("--webhook-url"), *client.URL, true)
	default:
		client.Service = &apiextensionsv1.ServiceReference{Namespace: namespace, Name: name, Path: new("/convert"), Port: new(int32(443))}
		faults = webhook.ValidateWebhookService(field.NewPath("--service"), namespace, name, client.Service.Path, *client.Service.Port)
	}
	if len(faults) > 0 {
		return nil, usage(c, "%w", faults[0])
	}
	if c.String("ca-file") == "" {
		return client, nil
	}
	certificates, err := flagCertificates(c, "ca-file")
	if err == nil { // encoded again, so that a private key in the same file stays out of the CRD
		client.CABundle, err = cert.EncodeCertificates(certificates...)
	}
	return client, err
}

func crdManifest(crd *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	// A CRD given with --crd may have been saved from a cluster.
	crd.ObjectMeta = metav1.ObjectMeta{Name: crd.Name, Labels: crd.Labels, Annotations: crd.Annotations}
	delete(crd.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	data, err := json.Marshal(crd)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(data)
	if err != nil {
		return nil, err
	}
	// Spelt out, because a CRD first made through the v1beta1 API has it true, and the server then rejects a webhook.
	tree = tree.With("status", nil).Set(jsontree.Keys("spec", "preserveUnknownFields"), jsontree.NewBool(false))
	return yaml.JSONToYAML(tree.Append(nil))
}
