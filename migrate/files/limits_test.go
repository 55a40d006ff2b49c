package files_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

const (
	oldJob     = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata:\n  name: a\nspec:\n  suspend: true\n"
	oldIngress = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: a\nspec:\n  backend: {serviceName: a, servicePort: 80}\n"
	chartYAML  = "apiVersion: v2\nname: a\nversion: 1.0.0\n"
)

func says(r *finding.Report, text string) bool {
	for _, f := range r.Findings {
		if strings.Contains(f.Message, text) {
			return true
		}
	}
	return false
}

func diffOf(t *testing.T, registry *conversion.Registry) *finding.Report {
	return must.Get(find(".").Convert(t.Context(), registry, files.Options{Output: files.Diff, Stdout: io.Discard}))
}

func TestInputThatDoublesIsRefusedAtALimit(t *testing.T) {
	const levels = 30
	diamonds := map[string]string{"0/kustomization.yaml": "resources: [job.yaml]", "0/job.yaml": oldJob}
	copies := ""
	for i := range levels {
		diamonds[fmt.Sprint(i+1, "/kustomization.yaml")] = "resources: [left, right]"
		for _, side := range []string{"left", "right"} {
			diamonds[fmt.Sprint(i+1, "/", side, "/kustomization.yaml")] = fmt.Sprintf("namePrefix: %c\nresources: [../../%d]", side[0], i)
		}
		copies += fmt.Sprintf("- {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	registry := aimedAt(t, "kubernetes@1.25")
	for limit, texts := range map[string]map[string]string{
		"1000 kustomizations": diamonds,
		"grow":                {"kustomization.yaml": "resources: [a.yaml]\npatches: [{target: {kind: Ingress}, path: copies.yaml}]", "a.yaml": oldIngress, "copies.yaml": copies},
		"50":                  {"Chart.yaml": chartYAML, "templates/a.yaml": oldIngress + strings.Repeat("{{- if .Values.a }}\n", 600) + "  tls: []\n" + strings.Repeat("{{- end }}\n", 600)},
	} {
		t.Run(limit, func(t *testing.T) {
			inFolder(t, texts)
			if r := diffOf(t, registry); !says(r, limit) {
				t.Errorf("the findings are %v", r.Findings)
			}
		})
	}
}

func TestAPatchDoesNotGainItsObjectsSchema(t *testing.T) {
	const head = "apiVersion: apiextensions.k8s.io/v1beta1\nkind: CustomResourceDefinition\nmetadata: {name: ws.example.org}\nspec:\n"
	crd := head + "  group: example.org\n  names: {kind: W, plural: ws}\n  version: v1\n  validation:\n    openAPIV3Schema:\n      type: object\n      properties:\n"
	for i := range 500 {
		crd += fmt.Sprintf("        field%d: {type: object}\n", i)
	}
	inFolder(t, map[string]string{"kustomization.yaml": "resources: [crd.yaml]\npatches: [{path: prune.yaml}]", "crd.yaml": crd, "prune.yaml": head + "  preserveUnknownFields: false\n"})
	if r := convertInPlace(t, aimedAt(t, "kubernetes@1.25")); len(tree(".")["prune.yaml"]) > 1000 || !says(r, "grow") {
		t.Errorf("the patch has %d bytes, and the findings are %v", len(tree(".")["prune.yaml"]), r.Findings)
	}
}

func TestACRDThatOutgrowsClientSideApplyGetsAWarning(t *testing.T) {
	inFolder(t, map[string]string{"crd.yaml": "apiVersion: apiextensions.k8s.io/v1beta1\nkind: CustomResourceDefinition\nmetadata: {name: ws.example.org}\nspec:\n" +
		"  group: example.org\n  names: {kind: W, plural: ws}\n  versions: [{name: v1, served: true, storage: true}, {name: v2, served: true, storage: false}]\n" +
		"  validation: {openAPIV3Schema: {type: object, description: " + strings.Repeat("x", 200<<10) + "}}\n"})
	if r := diffOf(t, aimedAt(t, "kubernetes@1.25")); r.Summary.Converted != 1 || len(withCode(r, finding.Overflow)) != 1 {
		t.Errorf("the findings are %v", r.Findings)
	}
}

func TestADumpOfObjectsIsOnlySearched(t *testing.T) {
	const row = `{"kind": "Row", "apiVersion": "example.org/v1", "cells": [1, 2, 3, 4, 5, 6, 7, 8]}`
	dump := "[" + strings.Repeat(row+",\n", 100_000) + row + "]"
	inFolder(t, map[string]string{"dump.json": dump})
	registry := aimedAt(t, "kubernetes@1.25")
	if bytes, _ := allocated(func() { must.Get(find(".").Status(t.Context(), registry)) }); bytes > 3*uint64(len(dump)) {
		t.Errorf("%d bytes take %d", len(dump), bytes)
	}
}

func TestAPackagedChartIsReadAndNotEdited(t *testing.T) {
	inFolder(t, map[string]string{"Chart.yaml": chartYAML, "charts/web.tgz": ""})
	file := must.Get(os.Create("charts/web.tgz"))
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	must.Do(archive.AddFS(fstest.MapFS{"web/Chart.yaml": {Data: []byte(chartYAML)}, "web/templates/job.yaml": {Data: []byte(oldJob)}}))
	for _, c := range []io.Closer{archive, zipped, file} {
		must.Do(c.Close())
	}
	for _, path := range []string{".", "charts/web.tgz"} {
		r := must.Get(find(path).Status(t.Context(), aimedAt(t, "kubernetes@1.25")))
		if uses := r.Summary.Versions; len(uses) != 1 || uses[0].Manual != 1 || r.Summary.Errors != 1 {
			t.Errorf("in %s, the findings are %v", path, r.Findings)
		}
	}
}
