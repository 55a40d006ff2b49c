package clusterapi

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1" //nolint:staticcheck // the old versions are the point
	addonsv1beta2 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1" //nolint:staticcheck // the old versions are the point
	bootstrapv1beta2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1" //nolint:staticcheck // the old versions are the point
	controlplanev1beta2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1" //nolint:staticcheck // the old versions are the point
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1alpha1 "sigs.k8s.io/cluster-api/api/ipam/v1alpha1" //nolint:staticcheck // the old versions are the point
	ipamv1beta1 "sigs.k8s.io/cluster-api/api/ipam/v1beta1"   //nolint:staticcheck // the old versions are the point
	ipamv1beta2 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	runtimev1alpha1 "sigs.k8s.io/cluster-api/api/runtime/v1alpha1" //nolint:staticcheck // the old versions are the point
	runtimev1beta2 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const hub = "v1beta2"

// publishedCRDs returns the CRDs in Cluster API's module, by kind.
func publishedCRDs(ctx context.Context) map[string]*crd.CRD {
	module := strings.TrimSpace(string(must.Get(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output())))
	crds := map[string]*crd.CRD{}
	for _, provider := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		for _, file := range must.Get(filepath.Glob(filepath.Join(module, provider, "config/crd/bases/*.yaml"))) {
			definition := must.Get(crd.Parse(must.Get(os.ReadFile(file))))
			crds[definition.Spec.Names.Kind] = definition
		}
	}
	return crds
}

// upstream runs the converters that Cluster API's webhooks serve.
type upstream struct {
	scheme     *runtime.Scheme
	converters map[string]conversion.Converter
}

func newUpstream() upstream {
	u := upstream{scheme: runtime.NewScheme(), converters: map[string]conversion.Converter{}}
	builder := runtime.NewSchemeBuilder(
		addonsv1beta1.AddToScheme, addonsv1beta2.AddToScheme, bootstrapv1beta1.AddToScheme, bootstrapv1beta2.AddToScheme,
		controlplanev1beta1.AddToScheme, controlplanev1beta2.AddToScheme, corev1beta1.AddToScheme, corev1beta2.AddToScheme,
		ipamv1alpha1.AddToScheme, ipamv1beta1.AddToScheme, ipamv1beta2.AddToScheme, runtimev1alpha1.AddToScheme, runtimev1beta2.AddToScheme)
	must.Do(builder.AddToScheme(u.scheme))
	for kind, build := range map[string]func(*runtime.Scheme) (conversion.Converter, error){
		"Cluster": core.Cluster, "ClusterClass": core.ClusterClass, "Machine": core.Machine, "MachineSet": core.MachineSet,
		"MachineDeployment": core.MachineDeployment, "MachinePool": core.MachinePool, "MachineHealthCheck": core.MachineHealthCheck,
		"MachineDrainRule": core.MachineDrainRule, "ClusterResourceSet": core.ClusterResourceSet,
		"ClusterResourceSetBinding": core.ClusterResourceSetBinding, "IPAddress": core.IPAddress, "IPAddressClaim": core.IPAddressClaim,
		"ExtensionConfig": core.ExtensionConfig, "KubeadmConfig": bootstrap.KubeadmConfig, "KubeadmConfigTemplate": bootstrap.KubeadmConfigTemplate,
		"KubeadmControlPlane": controlplane.KubeadmControlPlane, "KubeadmControlPlaneTemplate": controlplane.KubeadmControlPlaneTemplate,
	} {
		u.converters[kind] = must.Get(build(u.scheme))
	}
	return u
}

// convert returns an object in v1beta2. It fails where the webhook would.
func (u upstream) convert(ctx context.Context, obj *jsontree.Value) (*jsontree.Value, error) {
	from := kube.Type(obj)
	to := from.GroupKind().WithVersion(hub)
	source := must.Get(u.scheme.New(from))
	if err := json.Unmarshal(obj.Append(nil), source); err != nil {
		return nil, err
	}
	result := must.Get(u.scheme.New(to))
	result.GetObjectKind().SetGroupVersionKind(to)
	if err := u.converters[from.Kind].ConvertObject(ctx, source, result); err != nil {
		return nil, err
	}
	result.GetObjectKind().SetGroupVersionKind(to)
	return jsontree.Parse(must.Get(json.Marshal(result)))
}

// asRead returns an object as Cluster API's controllers see it, which is through its Go type.
func (u upstream) asRead(obj *jsontree.Value) *jsontree.Value {
	typed := must.Get(u.scheme.New(kube.Type(obj)))
	must.Do(json.Unmarshal(obj.Append(nil), typed))
	return must.Get(jsontree.Parse(must.Get(json.Marshal(typed))))
}
