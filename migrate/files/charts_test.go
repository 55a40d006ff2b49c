package files_test

import (
	"fmt"
	"strings"
)

const chartHelpers = `{{- define "shop.name" -}}{{ .Release.Name }}-shop{{- end -}}
{{- define "shop.labels" -}}
app: shop
release: {{ .Release.Name }}
{{- end -}}
`

const chartValues = `enabled: true
port: 80
pathType: Prefix
hosts: [a.example.org]
tls: []
cpu: 70
replicas: 1
labels: {}
annotations: {}
strategy: {}
resources: {limits: {cpu: 1}}
`

// action returns one that prints a pipeline, at times with a trim mark.
func (d dice) action(pipeline string) string {
	return "{{ " + pipeline + d.one(" }}", " }}", " }}", " }}", "}}", " -}}")
}

// block returns the lines of a control action and its body.
func (d dice) block(spaces int, control, body string) string {
	margin := strings.Repeat(" ", spaces*d.IntN(2))
	open := d.one("{{- ", "{{- ", "{{ ")
	return margin + open + control + " }}\n" + body + margin + open + "end }}\n"
}

// toYAML returns a line that prints a map or a list.
func (d dice) toYAML(spaces int, pipeline string) string {
	return d.one(fmt.Sprintf("{{ %s | indent %d }}\n", pipeline, spaces), indent(spaces, fmt.Sprintf("{{- %s | nindent %d }}\n", pipeline, spaces)))
}

func (d dice) labels(spaces int) string {
	return d.one(
		indent(spaces, "app: shop\n"), indent(spaces, "app: {{ template \"shop.name\" . }}\nrelease: \"{{ .Release.Name }}\"\n"),
		d.toYAML(spaces, `include "shop.labels" .`), indent(spaces, "app: shop\n")+d.block(spaces, "with .Values.labels", d.toYAML(spaces, "toYaml .")),
	)
}

func (d dice) ingressSpec() string {
	port := d.one("80", "http", d.action("$.Values.port"), d.action("$port"), d.action(`$.Values.port | default 80`), `"{{ $.Values.port }}"`)
	paths := "    http:\n      paths:\n      - path: /\n" + d.maybe(3, "        pathType: {{ $.Values.pathType }}\n") +
		"        backend:\n          serviceName: " + d.one("shop", `{{ include "shop.name" $ }}`) + "\n          servicePort: " + port + "\n"
	rules := d.one("  - host: a.example.org\n"+paths, d.block(2, "range .Values.hosts", "  - host: {{ . | quote }}\n"+paths))
	return d.maybe(2, d.block(2, "if .Values.tls", "  tls:\n"+d.toYAML(4, "toYaml .Values.tls"))) + "  rules:\n" + rules
}

func (d dice) deploymentSpec() string {
	labels := d.labels(8)
	return d.maybe(2, "  replicas: {{ .Values.replicas }}\n") + d.maybe(2, "  selector:\n    matchLabels:\n      app: shop\n") +
		d.maybe(5, d.block(2, "with .Values.strategy", "  strategy:\n"+d.toYAML(4, "toYaml ."))) +
		"  template:\n    metadata:\n      labels:\n" + labels + "    spec:\n      containers:\n      - name: main\n        image: shop\n" +
		d.maybe(2, "        resources:\n"+d.toYAML(10, "toYaml .Values.resources"))
}

func (d dice) autoscalerSpec() string {
	metric := "  - type: Resource\n    resource:\n      name: cpu\n      targetAverageUtilization: " + d.action(".Values.cpu") + "\n"
	return "  maxReplicas: 3\n  scaleTargetRef:\n    apiVersion: " + d.one("apps/v1", "apps/v1beta1") + "\n    kind: Deployment\n    name: shop\n  metrics:\n" + d.one(metric, d.block(2, "if .Values.cpu", metric))
}

// apiVersion returns the line or lines for an old one, and adds what they need to the chart.
func (d dice) apiVersion(s sample, kind, old, now string) string {
	switch d.IntN(9) {
	case 0:
		s.files["chart/values.yaml"] += fmt.Sprintf("%s:\n  apiVersion: %s\n", kind, old)
		return fmt.Sprintf("apiVersion: {{ .Values.%s.apiVersion }}\n", kind)
	case 1:
		s.files["chart/templates/_helpers.tpl"] += fmt.Sprintf("{{- define \"%s.apiVersion\" -}}%s{{- end -}}\n", kind, old)
		return fmt.Sprintf("apiVersion: {{ include \"%s.apiVersion\" . }}\n", kind)
	case 2:
		if kind == "PodDisruptionBudget" {
			return fmt.Sprintf("{{- if semverCompare \">=1.21-0\" .Capabilities.KubeVersion.Version }}\napiVersion: %s\n{{- else }}\napiVersion: %s\n{{- end }}\n", now, old)
		}
	}
	return "apiVersion: " + old + "\n"
}

// chart returns one with a few templates. It is also rendered with values that are in none of its files.
func (d dice) chart() sample {
	const helm = "helm template chart --kube-version 1.26.0"
	s := sample{files: map[string]string{
		"chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n", "chart/values.yaml": chartValues, "chart/templates/_helpers.tpl": chartHelpers,
		"chart/values-prod.yaml": d.one("port: https\n", "port: 8443\n") + d.maybe(2, "tls: [{secretName: a}]\n") + d.maybe(2, "labels: {tier: front}\n") + d.maybe(3, "pathType: ''\n") + d.maybe(3, "strategy: {type: Recreate}\n"),
	}}
	s.commands = []string{helm, helm + " -f chart/values-prod.yaml", helm + " --set " + d.one("port=admin,hosts={b.org,c.org}", "cpu=0,labels.track=canary", "pathType=,strategy.type=RollingUpdate", "annotations.owner=blue,port=81")}
	kinds := [][4]string{
		{"Ingress", d.one("extensions/v1beta1", "networking.k8s.io/v1beta1"), "networking.k8s.io/v1", d.ingressSpec()},
		{"Deployment", d.one("extensions/v1beta1", "apps/v1beta1"), "apps/v1", d.deploymentSpec()},
		{"HorizontalPodAutoscaler", "autoscaling/v2beta1", "autoscaling/v2", d.autoscalerSpec()},
		{"PodDisruptionBudget", "policy/v1beta1", "policy/v1", "  minAvailable: " + d.one("1", "{{ .Values.replicas }}") + "\n  selector:\n    matchLabels:\n" + d.labels(6)},
	}
	for _, i := range d.Perm(len(kinds))[:1+d.IntN(2)] {
		kind, old, now, spec := kinds[i][0], kinds[i][1], kinds[i][2], kinds[i][3]
		text := d.apiVersion(s, kind, old, now) + "kind: " + kind + "\nmetadata:\n  name: " + d.one("shop", `{{ template "shop.name" . }}`) + "\n  labels:\n" + d.labels(4) +
			d.maybe(3, d.block(2, "with .Values.annotations", "  annotations:\n"+d.toYAML(4, "toYaml ."))) + "spec:\n" + spec
		text = d.one(text, d.block(0, "if .Values.enabled", text))
		s.files["chart/templates/"+strings.ToLower(kind)+".yaml"] = "{{- $port := .Values.port " + d.one("}}", "-}}") + "\n" + text
	}
	return s
}
