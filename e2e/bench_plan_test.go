//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	benchIngress = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: NAME\nspec:\n  backend:\n    serviceName: a\n    servicePort: 80\n"
	benchPatch   = `{target: {kind: Ingress, name: NAME}, patch: '[{"op": "replace", "path": "/spec/backend/serviceName", "value": "b"}]'}`
	benchChart   = "apiVersion: v2\nname: a\nversion: 1.0.0\n"
)

// shapes are repositories that grow in one way. Each takes the number of its parts.
func shapes() map[string]func(parts int) map[string]string {
	each := func(parts int, text string) (all string) {
		for i := range parts {
			all += strings.ReplaceAll(text, "NAME", fmt.Sprint("app.", i))
		}
		return all
	}
	folders := func(parts int, texts map[string]string) map[string]string {
		all := map[string]string{}
		for i := range parts {
			for name, text := range texts {
				all[strings.ReplaceAll(name, "NAME", fmt.Sprint("app.", i))] = strings.ReplaceAll(text, "NAME", fmt.Sprint("app.", i))
			}
		}
		return all
	}
	return map[string]func(int) map[string]string{
		"files": func(n int) map[string]string { return folders(n, map[string]string{"NAME.yaml": benchIngress}) },
		"overlays": func(n int) map[string]string {
			return folders(n, map[string]string{
				"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": strings.ReplaceAll(benchIngress, "NAME", "a"),
				"NAME/kustomization.yaml": "resources: [../base]\npatches:\n- " + strings.ReplaceAll(benchPatch, "NAME", "a"),
			})
		},
		"flux": func(n int) map[string]string {
			return folders(n, map[string]string{
				"apps/NAME/a.yaml": benchIngress,
				"NAME.yaml":        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: NAME}\nspec:\n  path: ./apps/NAME\n  patches:\n  - " + benchPatch,
			})
		},
		"patches": func(n int) map[string]string {
			return map[string]string{"a.yaml": each(n, "---\n"+benchIngress), "kustomization.yaml": "resources: [a.yaml]\npatches:\n" + each(n, "- "+benchPatch+"\n")}
		},
		"defines": func(n int) map[string]string {
			return map[string]string{"Chart.yaml": benchChart, "templates/_a.tpl": each(n, "{{- define \"NAME\" }}\n"+benchIngress+"{{- end }}\n"), "templates/a.yaml": each(n, "---\n{{ include \"NAME\" . }}\n")}
		},
		"branches": func(n int) map[string]string {
			return map[string]string{"Chart.yaml": benchChart, "values.yaml": "a: true", "templates/a.yaml": benchIngress + "  tls:\n" + each(n, "  {{- if .Values.a }}\n  - secretName: NAME\n  {{- end }}\n")}
		},
	}
}

func (w *workbench) repository(texts map[string]string) string {
	must.Do(os.RemoveAll(filepath.Join(w.dir, "repository")))
	for name, text := range texts {
		w.write(filepath.Join("repository", name), text)
	}
	return filepath.Join(w.dir, "repository")
}

// BenchmarkGrowth converts each shape with 30 parts and with 300, so linear growth gives no more than 10.
func BenchmarkGrowth(b *testing.B) {
	w := newWorkbench(b)
	b.ReportMetric(0, "ns/op")
	for name, shape := range shapes() {
		small := w.crdshift("convert", "-w", "--for", "kubernetes@1.25", w.repository(shape(30)))
		large := w.crdshift("convert", "-w", "--for", "kubernetes@1.25", w.repository(shape(300)))
		b.ReportMetric(large.cpu/small.cpu, name+"-cpu")
		b.ReportMetric(large.peakMiB/small.peakMiB, name+"-memory")
	}
}

// BenchmarkAgainstKustomize compares a conversion with one build of each root that it verifies.
func BenchmarkAgainstKustomize(b *testing.B) {
	kustomize := peer(b, "kustomize")
	w := newWorkbench(b)
	b.ReportMetric(0, "ns/op")
	for _, name := range []string{"overlays", "patches"} {
		texts := shapes()[name](100)
		dir := w.repository(texts)
		builds := 0.0
		for file := range texts {
			if filepath.Base(file) == "kustomization.yaml" {
				builds += w.run(0, nil, kustomize, "build", filepath.Join(dir, filepath.Dir(file))).cpu
			}
		}
		b.ReportMetric(w.crdshift("convert", "-w", "--for", "kubernetes@1.25", dir).cpu/builds, name+"/kustomize")
	}
}
