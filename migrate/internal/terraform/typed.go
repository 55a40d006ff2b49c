package terraform

import "github.com/hashicorp/hcl/v2/hclsyntax"

// Typed is a resource or a data source of the Kubernetes provider, whose type decides the API version that it calls.
type Typed struct {
	Type, APIVersion, Kind string
	// Successor is the type to use instead, or "".
	Successor string
	Offset    int
}

func typedUse(block *hclsyntax.Block) (Typed, bool) {
	if len(block.Labels) != 2 || (block.Type != "resource" && block.Type != "data") {
		return Typed{}, false
	}
	use := Typed{Type: block.Labels[0], Successor: block.Labels[0] + "_v1", Offset: block.LabelRanges[0].Start.Byte}
	switch use.Type {
	case "kubernetes_cron_job":
		use.APIVersion, use.Kind = "batch/v1beta1", "CronJob"
	case "kubernetes_ingress":
		use.APIVersion, use.Kind = "extensions/v1beta1", "Ingress"
	case "kubernetes_pod_disruption_budget":
		use.APIVersion, use.Kind = "policy/v1beta1", "PodDisruptionBudget"
	case "kubernetes_csi_driver":
		use.APIVersion, use.Kind = "storage.k8s.io/v1beta1", "CSIDriver"
	case "kubernetes_certificate_signing_request":
		use.APIVersion, use.Kind = "certificates.k8s.io/v1beta1", "CertificateSigningRequest"
	case "kubernetes_pod_security_policy", "kubernetes_pod_security_policy_v1beta1":
		use.APIVersion, use.Kind, use.Successor = "policy/v1beta1", "PodSecurityPolicy", ""
	case "kubernetes_horizontal_pod_autoscaler_v2beta2", "kubernetes_horizontal_pod_autoscaler":
		use.APIVersion, use.Kind, use.Successor = "autoscaling/v2beta2", "HorizontalPodAutoscaler", "kubernetes_horizontal_pod_autoscaler_v2"
		// The type without a version calls autoscaling/v1, unless it has a field that this lacks.
		return use, use.Type != "kubernetes_horizontal_pod_autoscaler" || hasBlock(block, "metric") || hasBlock(block, "behavior")
	}
	return use, use.Kind != ""
}

// hasBlock looks at any depth, and also for a dynamic block of the name.
func hasBlock(outer *hclsyntax.Block, name string) bool {
	for _, block := range outer.Body.Blocks {
		isDynamic := block.Type == "dynamic" && len(block.Labels) == 1 && block.Labels[0] == name
		if block.Type == name || isDynamic || hasBlock(block, name) {
			return true
		}
	}
	return false
}
