// The manager is kubebuilder's, cut down to what serves conversions.
package main

import (
	"errors"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"

	v1 "example.org/widgets/api/v1"
	v2 "example.org/widgets/api/v2"
	"example.org/widgets/internal/kinds"
	"github.com/crdshift/crdshift/conversion"
	crdshift "github.com/crdshift/crdshift/conversion/webhook"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1.AddToScheme(scheme), v2.AddToScheme(scheme)); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	if err := setupConversion(mgr); err != nil {
		return err
	}
	if err := ctrl.NewWebhookManagedBy(mgr, &v2.Widget{}).Complete(); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

// setupConversion must come before any NewWebhookManagedBy, which would put controller-runtime's handler at the same path.
func setupConversion(mgr ctrl.Manager) error {
	all, err := kinds.All()
	if err != nil {
		return err
	}
	registry, err := conversion.NewRegistry(all...)
	if err != nil {
		return err
	}
	mgr.GetWebhookServer().Register("/convert", &crdshift.Handler{Registry: registry})
	mgr.GetWebhookServer().Register("/validate", &crdshift.Validator{Registry: registry})
	return nil
}
