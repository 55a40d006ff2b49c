{{- /* Templates, not the chart's crds folder: Helm never upgrades what is there. */}}
{{- $crds := include "crdshift.parseCRDs" .Values.crds.files | fromJsonArray }}
{{- if .Values.crds.install }}
{{- if not .Values.webhook.enabled }}{{ fail "the built-in CRDs need the webhook; set webhook.enabled=true or crds.install=false" }}{{ end }}
{{- $wanted := include "crdshift.crdNames" . | fromJsonArray }}
{{- range $crds }}{{ $wanted = without $wanted .metadata.name }}{{ end }}
{{- range $path, $_ := .Files.Glob "generated/*.json" }}
{{- $crd := $.Files.Get $path | fromJson }}
{{- if has $crd.metadata.name $wanted }}{{ $crds = append $crds $crd }}{{ end }}
{{- end }}
{{- end }}

{{- range $crd := $crds }}
{{- $annotations := merge (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false,ServerSideApply=true") ($crd.metadata.annotations | default dict) }}
{{- $hasVersions := gt (len $crd.spec.versions) 1 }}

{{- if and $hasVersions $.Values.webhook.enabled }}
{{- $annotations = merge (include "crdshift.injectCA" $ | fromYaml) $annotations }}
{{- $client := include "crdshift.clientConfig" (list $ "/convert") | fromYaml }}
{{- $_ := set $crd.spec "conversion" (dict "strategy" "Webhook" "webhook" (dict "clientConfig" $client "conversionReviewVersions" (list "v1" "v1beta1"))) }}
{{- if $crd.spec.preserveUnknownFields }}
{{- fail (printf "%s has preserveUnknownFields: true, which a CRD with a webhook cannot have; use the output of `crdshift crds` instead" $crd.metadata.name) }}
{{- end }}
{{- $_ := set $crd.spec "preserveUnknownFields" false }}
{{- end }}

{{- if and $hasVersions $.Values.crds.storageVersion }}
{{- $versions := list }}
{{- range $crd.spec.versions }}
{{- $_ := set . "storage" (eq .name $.Values.crds.storageVersion) }}
{{- $versions = append $versions .name }}
{{- end }}
{{- if not (has $.Values.crds.storageVersion $versions) }}
{{- fail (printf "crds.storageVersion is %q, but %s has only %s" $.Values.crds.storageVersion $crd.metadata.name (join ", " $versions)) }}
{{- end }}
{{- end }}

{{- /* A CRD that kubectl printed also has a status, and metadata that only the server sets. */}}
{{- $_ := set $crd "metadata" (merge (dict "annotations" $annotations) (pick $crd.metadata "name" "labels")) }}
---
{{ omit $crd "status" | toYaml }}
{{- end }}
