package files_test

import (
	"fmt"
	"path"
	"strings"
)

// resource is an object of a generated base, with what an overlay may do to it.
type resource struct {
	apiVersion, kind, name string
	spec                   string
	// merges are specs for a merge patch, operations are for a JSON patch, and fields are strings for a replacement.
	merges, operations, fields []string
}

func (d dice) resource(name string) resource {
	const pod = "    spec:\n      containers:\n      - {name: main, image: shop}\n"
	switch d.IntN(7) {
	case 0, 1:
		backend := "{serviceName: web, servicePort: " + d.one("80", "http") + "}"
		const at = "/spec/rules/0/http/paths/0"
		return resource{
			d.one("extensions/v1beta1", "networking.k8s.io/v1beta1"), "Ingress", name,
			d.maybe(3, "  backend: "+backend+"\n") + "  rules:\n  - host: a.example.org\n    http:\n      paths:\n      - path: /\n" + d.maybe(3, "        pathType: Prefix\n") + "        backend: " + backend + "\n",
			[]string{"{backend: {serviceName: other, servicePort: 81}}", "{backend: {servicePort: admin}}", "{backend: null}", "{tls: [{secretName: a}]}", "{rules: [{http: {paths: [{backend: {serviceName: b, servicePort: 82}}]}}]}"},
			[]string{
				"{op: replace, path: " + at + "/backend/serviceName, value: other}", "{op: replace, path: " + at + "/backend/servicePort, value: " + d.one("8080", "admin") + "}",
				"{op: add, path: /spec/rules/0/http/paths/-, value: {path: /b, backend: {serviceName: b, servicePort: 81}}}", "{op: replace, path: /spec/rules/0/host, value: b.example.org}",
				"{op: add, path: " + at + "/pathType, value: Exact}", "{op: copy, from: " + at + "/backend, path: /spec/backend}",
			},
			[]string{"spec.rules.0.host", "spec.rules.0.http.paths.0.backend.serviceName", "spec.rules.*.http.paths.*.backend.servicePort", "spec.rules.[host=a.example.org].http.paths.0.backend.serviceName"},
		}
	case 2, 3:
		return resource{
			d.one("extensions/v1beta1", "apps/v1beta1", "apps/v1beta2"), "Deployment", name,
			strings.Replace("  selector: {matchLabels: {app: shop}}\n", d.maybe(4, "  selector: {matchLabels: {app: shop}}\n"), "", 1) + "  template:\n    metadata:\n      labels: {app: shop}\n" + pod,
			[]string{"{replicas: 3}", "{strategy: {type: Recreate}}", "{revisionHistoryLimit: 4}", "{template: {metadata: {labels: {track: canary}}}}", "{template: {spec: {containers: [{name: side, image: side}]}}}", "{strategy: {rollingUpdate: {maxSurge: 3}}}"},
			[]string{"{op: add, path: /spec/replicas, value: 2}", "{op: add, path: /spec/strategy, value: {type: Recreate}}", "{op: add, path: /spec/template/metadata/labels/track, value: canary}"},
			[]string{"spec.template.spec.containers.[name=main].image", "spec.template.metadata.labels.app"},
		}
	case 4:
		return resource{
			d.one("autoscaling/v2beta1", "autoscaling/v2beta2"), "HorizontalPodAutoscaler", name,
			"  maxReplicas: 2\n  scaleTargetRef: {apiVersion: " + d.one("apps/v1", "extensions/v1beta1") + ", kind: Deployment, name: " + d.one("one", "two") + "}\n",
			[]string{"{maxReplicas: 9}", "{metrics: []}"},
			[]string{"{op: replace, path: /spec/maxReplicas, value: 5}"},
			[]string{"spec.scaleTargetRef.name"},
		}
	case 5:
		return resource{
			"extensions/v1beta1", "NetworkPolicy", name, "  podSelector: " + d.one("{}", "{matchLabels: {app: shop}}") + "\n  ingress: [{from: [{podSelector: {matchLabels: {app: front}}}]}]\n",
			[]string{"{policyTypes: [Ingress]}"},
			[]string{"{op: remove, path: /spec/ingress}"},
			[]string{"spec.ingress.0.from.0.podSelector.matchLabels.app"},
		}
	}
	return resource{
		"policy/v1beta1", "PodDisruptionBudget", name, "  minAvailable: 1\n  selector: {matchLabels: {app: shop}}\n",
		[]string{"{minAvailable: 2}", "{selector: {matchLabels: null}}"},
		[]string{"{op: replace, path: /spec/minAvailable, value: 50%}", "{op: replace, path: /spec/selector, value: {}}"},
		[]string{"spec.selector.matchLabels.app"},
	}
}

// selector returns one that matches a resource, or nearly does.
func (d dice) selector(r resource, mayBePattern bool) string {
	group, version, _ := strings.Cut(r.apiVersion, "/")
	fields := []string{"kind: " + r.kind}
	switch d.IntN(5) {
	case 0:
		fields = append(fields, "group: "+group, "version: "+version)
	case 1:
		if mayBePattern {
			version = d.one(version, version[:len(version)-1]+".", "v.*beta.*")
		}
		fields = append(fields, "version: "+version)
	case 2:
		fields = append(fields, "group: "+group)
	}
	switch d.IntN(4) {
	case 0, 1:
		fields = append(fields, "name: "+r.name)
	case 2:
		fields = append(fields, "labelSelector: tier="+d.one("front", "back"))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// layer is one kustomization under construction.
type layer struct {
	dice
	sample
	dir       string
	resources []resource
	// lists has the items of each list field, in the order of names.
	lists map[string]string
	names []string
	rest  string
}

func (l *layer) add(list, item string) {
	if l.lists[list] == "" {
		l.names = append(l.names, list)
	}
	l.lists[list] += "- " + strings.TrimSpace(indent(2, item)) + "\n"
}

// file adds one to the layer's folder, and returns its name.
func (l *layer) file(text string) string {
	name := fmt.Sprintf("file%d.yaml", len(l.files))
	l.files[path.Join(l.dir, name)] = text
	return name
}

func (l *layer) patchText(text string) string {
	if l.IntN(2) == 0 {
		return "path: " + l.file(text) + "\n"
	}
	return "patch: |\n" + indent(2, text)
}

func (l *layer) addStep() {
	i := l.IntN(len(l.resources))
	r := l.resources[i]
	merge := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", r.apiVersion, r.kind, r.name, l.one(r.merges...))
	operations := "- " + l.one(r.operations...) + "\n" + l.maybe(4, "- "+l.one(r.operations...)+"\n")
	target := "target: " + l.selector(r, true) + "\n"
	switch l.IntN(12) {
	case 0, 1:
		l.add("patches", l.maybe(2, target)+l.patchText(merge))
	case 2:
		l.add("patchesStrategicMerge", l.file(merge))
	case 3, 4:
		l.add("patches", target+l.patchText(operations))
	case 5:
		group, version, _ := strings.Cut(r.apiVersion, "/")
		l.add("patchesJson6902", fmt.Sprintf("target: {group: %s, version: %s, kind: %s, name: %s}\n", group, version, r.kind, r.name)+l.patchText(operations))
	case 6:
		l.resources[i].name += "-renamed"
		l.add("patches", fmt.Sprintf("target: {kind: %s, name: %s}\npatch: '[{\"op\": \"replace\", \"path\": \"/metadata/name\", \"value\": \"%s\"}]'\n", r.kind, r.name, l.resources[i].name))
	case 7:
		l.add("replacements", fmt.Sprintf("source: {kind: ConfigMap, fieldPath: data.word}\ntargets:\n- select: %s\n  fieldPaths: ['%s']\n", l.selector(r, false), l.one(r.fields...)))
	case 8:
		l.add("replacements", fmt.Sprintf("source: {kind: %s, name: %s, fieldPath: '%s'}\ntargets: [{select: {kind: ConfigMap}, fieldPaths: [data.word]}]\n", r.kind, r.name, l.one(r.fields...)))
	case 9:
		l.add("transformers", l.file("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: patch}\n"+target+"patch: |\n"+indent(2, l.one(merge, operations))))
	case 10:
		l.add("labels", "pairs: {"+l.one("tier: front", "team: blue")+"}\n"+l.one("", "includeSelectors: true\n", "includeTemplates: true\n"))
	default:
		l.rest = l.one("namePrefix: x-\n", "namespace: shop\n", "commonLabels: {stage: live}\n", "images: [{name: shop, newTag: '2'}]\n", "commonAnnotations: {owner: blue}\n")
	}
}

// write gives the layer some steps, and adds its kustomization to the sample.
func (l *layer) write(head string, steps int) {
	for range steps {
		l.addStep()
	}
	for _, name := range l.names {
		head += name + ":\n" + l.lists[name]
	}
	l.files[path.Join(l.dir, "kustomization.yaml")] = head + l.rest
}

// overlays returns a base, perhaps a component and a layer between, and two overlays.
func (d dice) overlays() sample {
	s := sample{files: map[string]string{}, commands: []string{"kustomize build dev", "kustomize build prod"}}
	newLayer := func(dir string, resources []resource) *layer {
		return &layer{dice: d, sample: s, dir: dir, resources: append([]resource(nil), resources...), lists: map[string]string{}}
	}
	below := newLayer("base", nil)
	below.add("resources", below.file("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: words}\ndata: {word: plain}\n"))
	for _, name := range []string{"one", "two", "three"}[:1+d.IntN(3)] {
		r := d.resource(name)
		below.resources = append(below.resources, r)
		below.add("resources", below.file(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  labels: {tier: %s}\nspec:\n%s", r.apiVersion, r.kind, name, d.one("front", "back"), r.spec)))
	}
	below.write("", d.IntN(4)/3)
	if d.IntN(3) == 0 {
		below = newLayer("shared", below.resources)
		below.write("resources: [../base]\n", 1+d.IntN(2))
	}
	components := d.maybe(4, "components: [../extra]\n")
	if components != "" {
		newLayer("extra", below.resources).write("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n", 1)
	}
	newLayer("dev", below.resources).write("resources: [../"+below.dir+"]\n"+d.maybe(2, components), d.IntN(2))
	newLayer("prod", below.resources).write("resources: [../"+below.dir+"]\n"+components, 1+d.IntN(3))
	return s
}
