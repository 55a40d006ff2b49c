package crdsource

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

const widget = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size:
            type: integer
            description: How large.
`

type tree = map[string]string

func edit(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(widget) }
func named(kind string) string     { return edit("Widget", kind, "widget", strings.ToLower(kind)) }
func template(text string) tree    { return tree{"templates/crd.yaml": text} }

func chartOf(name string, contents tree) tree {
	all := tree{"Chart.yaml": "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n", "values.yaml": "yep: true\nlabels: {a: b}\nport: 443\n"}
	maps.Copy(all, contents)
	return all
}

func pack(contents tree) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		must.Do(archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(contents[name])), Mode: 0o644}))
		_, err := io.WriteString(archive, contents[name])
		must.Do(err)
	}
	must.Do(archive.Close())
	must.Do(zipped.Close())
	return out.String()
}

func write(t *testing.T, contents tree) string {
	root := t.TempDir()
	for name, text := range contents {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must.Do(os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	return root
}

// forms returns a chart as a folder and as an archive.
func forms(t *testing.T, contents tree) []string {
	contents = chartOf("chart", contents)
	return []string{write(t, contents), filepath.Join(write(t, tree{"c.tgz": pack(contents)}), "c.tgz")}
}

// schemas gives each CRD's scope and versions, without descriptions, by kind.
func schemas(source *Source) map[string]string {
	inputs := []files.Input{{Paths: source.Paths}}
	for _, file := range source.Files {
		inputs = append(inputs, files.Input{Paths: []string{"-"}, Stdin: bytes.NewReader(file.Data)})
	}
	crds := slices.Clone(source.Templated)
	for _, in := range inputs {
		set, err := files.Find(in)
		must.Do(err)
		found, err := set.CRDs()
		must.Do(err)
		for _, one := range found {
			parsed, err := crd.Parse(one.JSON)
			must.Do(err)
			crds = append(crds, parsed)
		}
	}
	all := map[string]string{}
	for _, c := range crds {
		for _, v := range c.Versions {
			definition, err := v.Definition()
			must.Do(err)
			schema := definition.Schema.OpenAPIV3Schema.DeepCopy()
			if size, ok := schema.Properties["size"]; ok {
				size.Description = ""
				schema.Properties["size"] = size
			}
			all[c.Spec.Names.Kind] += toJSON(map[string]any{"name": c.Name, "scope": c.Spec.Scope, "version": v.Name, "served": v.Served, "schema": schema})
		}
	}
	return all
}

type usableChart struct {
	name  string
	files tree
	kinds string
}

func usableCharts() []usableChart {
	return []usableChart{
		{"crds is no template", tree{"crds/a.yaml": edit("How large.", "Like {{ this")}, "Widget"},
		{"subcharts", tree{
			"templates/a.yaml":          widget,
			"charts/b/Chart.yaml":       chartOf("b", nil)["Chart.yaml"],
			"charts/b/templates/b.yaml": "{{ if true }}\n" + named("Bolt") + "{{ end }}",
			"charts/c-1.0.0.tgz":        pack(chartOf("c", tree{"crds/c.yaml": named("Cog"), "charts/d.tgz": pack(chartOf("d", tree{"crds/d.yml": named("Dial")}))})),
		}, "Bolt Cog Dial Widget"},
		{"conditions round documents", template("{{- /* c */ -}}\n{{- $x := 1 }}\n{{- if .Values.yep }}\n" + widget + "{{- end }}\n---\n{{- if .Values.yep }}\n" + named("Bolt") + "{{- end }}\n"), "Bolt Widget"},
		{"metadata", template(edit("spec:\n", `  labels:
    {{- with .Values.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    app: {{ .Release.Name }}-x
  annotations:
{{ toYaml .Values.labels | indent 4 }}
spec:
`)), "Widget"},
		{"webhook", template(widget + `{{- if .Values.yep }}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        caBundle: {{ "x" | b64enc }}
        service:
          name: {{ .Release.Name | quote }}
          port: {{ .Values.port }}
{{- end }}
`), "Widget"},
		{"description", template(edit("How large.", "In {{ .Release.Name }}{{ if .Values.yep }} too{{ end }}.")), "Widget"},
		{"escaped braces", template(widget + "          text: {type: string, default: '{{ `{{ .x }}` }}'}\n"), "Widget"},
		{"other kinds", tree{"crds/a.yaml": widget, "templates/p.yaml": "apiVersion: a/v1\nkind: Policy\nmatch:\n  kind: CustomResourceDefinition\n  {{ .Release.Name }}: x\n"}, "Widget"},
	}
}

func TestChartsGiveTheirCRDs(t *testing.T) {
	for _, test := range usableCharts() {
		t.Run(test.name, func(t *testing.T) {
			for _, chart := range forms(t, test.files) {
				source, err := Open(t.Context(), nil, chart)
				must.Do(err)
				if got := strings.Join(slices.Sorted(maps.Keys(schemas(source))), " "); got != test.kinds || len(source.Warnings) > 0 {
					t.Errorf("%s has %q, want %q; warnings: %q", chart, got, test.kinds, source.Warnings)
				}
				for _, c := range source.Templated {
					if text := string(c.Tree().Append(nil)); strings.Contains(text, placeholder) {
						t.Errorf("a placeholder is left in %s", text)
					}
				}
			}
		})
	}
}

func TestHelmRendersTheSameSchemas(t *testing.T) {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Skip("KUBEBUILDER_ASSETS is not set")
	}
	const everyCRD = "crds.install=true,crds.names={sparkapplications.sparkoperator.k8s.io,scheduledsparkapplications.sparkoperator.k8s.io,instances.kudo.dev,operators.kudo.dev,operatorversions.kudo.dev}"
	charts := map[string]string{"ours": "../../../deploy/chart"}
	for _, test := range usableCharts() {
		charts[test.name] = forms(t, test.files)[1]
	}
	if corpus := os.Getenv("CRDSHIFT_CORPUS"); corpus != "" {
		root := write(t, chartOf("chart", tree{
			"values.yaml":      "webhook: {url: {}}",
			"templates/_h.tpl": `{{ define "webhook.caRef" }}a{{ end }}{{ define "cert-manager.name" }}a{{ end }}{{ define "webhook.fullname" }}a{{ end }}{{ define "labels" }}a: b{{ end }}`,
		}))
		must.Do(os.CopyFS(filepath.Join(root, "templates"), os.DirFS(filepath.Join(corpus, "releases/cert-manager/v1.5.0"))))
		charts["cert-manager"] = root
	}
	for name, chart := range charts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			helm := exec.CommandContext(t.Context(), filepath.Join(assets, "helm"), "template", "--include-crds", "--set", everyCRD, chart)
			helm.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + os.DevNull}
			helm.Stderr = t.Output()
			rendered, err := helm.Output()
			must.Do(err)
			source, err := Open(t.Context(), nil, chart)
			must.Do(err)
			want := schemas(&Source{Files: []File{{Data: rendered}}})
			if diff := cmp.Diff(want, schemas(source)); diff != "" || len(want) == 0 {
				t.Errorf("Helm has %d CRDs (-), and we have (+):\n%s", len(want), diff)
			}
		})
	}
}

func TestWhatAnActionDecidesIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		files tree
		place string
	}{
		"group":                      {template(edit("group: example.com", "group: {{ .Values.g }}")), "crd.yaml:6"},
		"served":                     {template(edit("served: true", "served: {{ .Values.yep }}")), "crd.yaml:11"},
		"kind":                       {template(edit("CustomResourceDefinition", "{{ .Values.k }}")), "crd.yaml:1"},
		"optional field":             {template(widget + "{{- if .Values.yep }}\n          b: {type: string}\n{{- end }}"), "crd.yaml:20"},
		"field in an else":           {template(widget + "{{- if .Values.yep }}{{ else }}\n          b: {type: string}\n{{- end }}"), "crd.yaml:20"},
		"condition in a comment":     {template(widget + "# {{ if .Values.yep }}\n          b: {type: string}\n# {{ end }}"), "crd.yaml:20"},
		"include in a comment":       {template(widget + `# {{ include "more" . }}`), "crd.yaml:20"},
		"fields after a description": {template(widget + `{{- include "more" . | nindent 12 }}`), "crd.yaml:20"},
		"unknown indentation":        {template(widget + `{{- include "more" . }}`), "crd.yaml:20"},
		"property named description": {template(widget + "          description: {{ .Values.s }}"), "crd.yaml:20"},
		"description in a default":   {template(widget + "            default: {description: {{ .Values.s }} }"), "crd.yaml:20"},
		"strategy":                   {template(widget + "  conversion: {strategy: {{ .Values.s }} }"), "crd.yaml:20"},
		"either of two":              {template("{{ if .Values.yep }}\n" + widget + "{{ else }}\n" + edit("integer", "string") + "{{ end }}"), "crd.yaml:1"},
		"either of two files":        {tree{"templates/a.yaml": "{{ if .a }}\n" + widget + "{{ end }}", "templates/b.yaml": "{{ if .b }}\n" + edit("integer", "string") + "{{ end }}"}, "b.yaml:2"},
		"named template":             {tree{"templates/_h.tpl": `{{ define "crd" }}` + widget + "{{ end }}"}, "_h.tpl:1"},
		"built by actions":           {template("{{ $c := dict \"kind\" \"CustomResourceDefinition\" }}\n{{ toYaml $c }}"), "crd.yaml:1"},
		"from a file":                {tree{"templates/crd.yaml": "\n{{ .Files.Get \"w.txt\" }}", "w.txt": widget}, "crd.yaml:2"},
		"from values":                {tree{"values.yaml": "extra:\n- openAPIV3Schema: {}"}, "values.yaml:2"},
		"broken template":            {template(widget + "{{ end }}"), "crd.yaml:20"},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["crds/bolt.yaml"] = named("Bolt")
			for _, chart := range forms(t, test.files) {
				_, err := Open(t.Context(), nil, chart)
				if err == nil || !strings.Contains(err.Error(), test.place+":") || !strings.Contains(err.Error(), renderHint) {
					t.Errorf("got %v, want a refusal at %s", err, test.place)
				}
			}
		})
	}
}

func TestAFolderKeepsItsOtherCRDsAndWarns(t *testing.T) {
	charts := forms(t, tree{
		"Chart.yaml":         "name: chart\ndependencies: [{name: absent}]",
		"files/w.yaml":       widget,
		"templates/crd.yaml": `{{ .Files.Get "files/w.yaml" }}`,
	})
	source, err := Open(t.Context(), nil, charts[0])
	must.Do(err)
	if diff := cmp.Diff(schemas(&Source{Paths: charts[:1]}), schemas(source)); diff != "" {
		t.Error(diff)
	}
	if len(source.Warnings) != 2 || !strings.Contains(source.Warnings[0], "crd.yaml:1") || !strings.Contains(source.Warnings[1], `"absent"`) {
		t.Errorf("warnings: %q", source.Warnings)
	}
	if _, err := Open(t.Context(), nil, charts[1]); err == nil || !strings.Contains(err.Error(), "files/w.yaml") {
		t.Errorf("the archive gave %v", err)
	}
}

func TestADecodedFileIsWarnedOf(t *testing.T) {
	source, err := Open(t.Context(), nil, forms(t, template(`{{ .Files.Get "crds.b64" | b64dec }}`))[1])
	must.Do(err)
	if len(source.Warnings) != 1 || !strings.Contains(source.Warnings[0], renderHint) {
		t.Errorf("warnings: %q", source.Warnings)
	}
}

func TestPositionsAreThoseOfTheTemplate(t *testing.T) {
	source, err := Open(t.Context(), nil, forms(t, template("{{- /*\n\n*/ -}}\n{{- if .Values.yep }}\n"+widget+"{{- end }}"))[1])
	must.Do(err)
	file := source.Templated[0].File
	if line, _, text := file.Locate("spec.scope"); !strings.HasSuffix(file.String(), "c.tgz/templates/crd.yaml:5") || line != 12 || text != "  scope: Namespaced" {
		t.Errorf("the CRD is at %s, and its scope at line %d: %q", file, line, text)
	}
}

func TestArchivesShareOneBound(t *testing.T) {
	archive := pack(tree{"a": strings.Repeat("a", 6000)})
	budget := int64(10000)
	_, err := listArchive("a", strings.NewReader(archive), &budget)
	must.Do(err)
	if _, err := listArchive("a", strings.NewReader(archive), &budget); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v", err)
	}
}

func TestURLs(t *testing.T) {
	chart := pack(chartOf("chart", tree{"crds/w.yaml": widget}))
	bodies := tree{"/w.yaml": widget, "/chart": chart, "/cut": chart[:len(chart)-4], "/other": pack(tree{"w.yaml": widget}), "/page": "\n<!DOCTYPE html><p>"}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		redirects := tree{"/moved": "/w.yaml", "/loop": "/loop?secret", "/insecure": "http://" + r.Host + "/w.yaml?secret", "/bad": "/%zz?secret"}
		switch path := r.URL.Path; {
		case r.Referer() != "":
			w.WriteHeader(http.StatusBadRequest)
		case redirects[path] != "":
			w.Header().Set("Location", redirects[path])
			w.WriteHeader(http.StatusFound)
		case path == "/huge":
			block := make([]byte, 1<<20)
			for range maxBytes>>20 + 1 {
				_, _ = w.Write(block)
			}
		case bodies[path] == "":
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, bodies[path])
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host := "://user:secret@" + server.Listener.Addr().String()
	for address, want := range (tree{
		"https" + host + "/w.yaml":   "",
		"https" + host + "/chart":    "",
		"https" + host + "/moved":    "",
		"https" + host + "/absent":   "404 Not Found",
		"https" + host + "/page":     "raw file",
		"https" + host + "/cut":      "unexpected EOF",
		"https" + host + "/other":    "no Chart.yaml",
		"https" + host + "/huge":     "larger than",
		"https" + host + "/loop":     "more than 10 times",
		"https" + host + "/insecure": "only https",
		"https" + host + "/bad":      "not valid",
		"https" + host + "/%zz":      "not valid",
		"http" + host + "/w.yaml":    "only https",
		"oci" + host + "/chart":      "helm pull",
	}) {
		source, err := Open(t.Context(), server.Client().Transport, address+"?token=secret")
		if want != "" {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: got %v, want %q and no secret", address, err, want)
			}
			continue
		}
		must.Do(err)
		if len(schemas(source)) != 1 || strings.Contains(source.Name+source.Files[0].Name, "secret") {
			t.Errorf("%s: got %+v", address, source)
		}
	}
	if _, err := Open(t.Context(), &http.Transport{}, server.URL+"/w.yaml"); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate gave %v", err)
	}
}
