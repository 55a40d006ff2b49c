package velero_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/testkit/stubhook"
)

func toJSON(format string, args ...any) string {
	return string(must.Get(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))))
}

func parse(text string) *jsontree.Value { return must.Get(jsontree.Parse([]byte(text))) }

// findings runs a command, and gives each finding as "severity code name".
func findings(t *testing.T, status int, archive []byte, args string) (lines []string) {
	t.Helper()
	out, _ := run(t, status, archive, strings.Fields(args+" --format=json")...)
	var report finding.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Object.Name))
	}
	slices.Sort(lines)
	return lines
}

func assertEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// inFormat11 also puts each entry under the folder of its preferred version.
func inFormat11(entries map[string]string) map[string]string {
	for name, text := range maps.Clone(entries) {
		parts := strings.SplitN(name, "/", 3)
		version := parse(text).Get("apiVersion").Text()
		entries[strings.Join([]string{parts[0], parts[1], version[strings.LastIndex(version, "/")+1:] + "-preferredversion", parts[2]}, "/")] = text
	}
	return entries
}

const (
	helmReleases = "resources/helmreleases.helm.toolkit.fluxcd.io/"
	helmRecords  = "resources/secrets/namespaces/a/sh.helm.release.v1.site."
)

// fluxBackup names HelmRelease v2beta1 in an object, its managedFields, an ownerReference and a Helm release. It has no CRD.
func fluxBackup() map[string]string {
	const release = `{apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: r, namespace: a, uid: u, %s},
		spec: {interval: 1m, chart: {spec: {chart: a, %s sourceRef: {kind: HelmRepository, name: a}}}}}`
	record := toJSON(`{name: site, namespace: a, version: 1, info: {status: deployed}, manifest: %q}`, "---\n"+string(must.Get(yaml.JSONToYAML([]byte(toJSON(release, "", ""))))))
	encode := base64.StdEncoding.EncodeToString
	return inFormat11(map[string]string{
		helmReleases + "namespaces/a/r.json": toJSON(release,
			`managedFields: [{apiVersion: helm.toolkit.fluxcd.io/v2beta1, manager: m, operation: Apply, fieldsV1: {"f:spec": {"f:interval": {}, "f:chart": {"f:spec": {"f:valuesFile": {}}}}}}]`,
			"valuesFile: a.yaml,"),
		"resources/configmaps/namespaces/a/c.json": toJSON(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: a,
			ownerReferences: [{apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, name: r, uid: u}]}}`),
		helmRecords + "v1.json": toJSON(`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, data: {release: %s},
			metadata: {name: sh.helm.release.v1.site.v1, namespace: a, labels: {owner: helm, name: site, status: deployed, version: "1"}}}`, encode([]byte(encode([]byte(record))))),
	})
}

func helmRecord(secret string) *jsontree.Value {
	decode := func(text []byte) []byte { return must.Get(base64.StdEncoding.DecodeString(string(text))) }
	packed := decode(decode([]byte(parse(secret).Get("data").Get("release").Text())))
	return parse(string(must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(packed)))))))
}

func TestABackupIsConvertedForARelease(t *testing.T) {
	const target = " --for flux@2.7"
	backup := pack(fluxBackup())
	blockers := []string{"error old-helm-release sh.helm.release.v1.site.v1", "error old-owner-reference c", "error removed-version r"}
	assertEqual(t, "status", findings(t, 1, backup, "status"+target), append(blockers, "note manual-step r"))
	assertEqual(t, "status, with the answer", findings(t, 1, backup, "status --answer flux/pruned-fields=keep"+target), blockers)
	assertEqual(t, "check", findings(t, 1, backup, "check"+target), blockers)
	assertEqual(t, "convert, without the answer", findings(t, 1, backup, "convert --out new.tgz"+target), []string{"error revived-field r"})

	for answer, want := range map[string]struct{ chart, owned string }{
		"keep": {`"valuesFiles":["a.yaml"]`, "f:valuesFiles"},
		"drop": {`"name":"a"}}}`, "f:interval"},
	} {
		run(t, 0, backup, strings.Fields("convert --out new.tgz --answer flux/pruned-fields="+answer+target)...)
		entries := unpack(t, "new.tgz")
		release := entries[helmReleases+"namespaces/a/r.json"]
		if !strings.Contains(release, want.chart) || !strings.Contains(release, want.owned) || strings.Contains(release, `valuesFile"`) || strings.Contains(release, "v2beta1") || strings.Contains(release, "crdshift.dev") {
			t.Errorf("with %s the release is %s", answer, release)
		}
		assertEqual(t, "the preferred copy", entries[helmReleases+"v2-preferredversion/namespaces/a/r.json"], release)
		assertEqual(t, "the number of entries", len(entries), 8)
		assertEqual(t, "the old revision", helmRecord(entries[helmRecords+"v1.json"]).Get("info").Get("status").Text(), "superseded")
		if manifest := helmRecord(entries[helmRecords+"v2.json"]).Get("manifest").Text(); !strings.Contains(manifest, "helm.toolkit.fluxcd.io/v2\n") {
			t.Errorf("the new revision has %s", manifest)
		}
		converted := must.Get(os.ReadFile("new.tgz"))
		assertEqual(t, "status afterwards", findings(t, 0, converted, "status"+target), nil)
		assertEqual(t, "check afterwards", findings(t, 0, converted, "check"+target), nil)
		assertEqual(t, "a second conversion", findings(t, 0, converted, "convert --out new.tgz"+target), nil)
		assertEqual(t, "its entries", unpack(t, "new.tgz"), entries)
	}
}

func TestAnObjectInTheNewVersionCanStillBlock(t *testing.T) {
	const automation = `{apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageUpdateAutomation, metadata: {name: a, namespace: a, %s}, spec: {git: {commit: {messageTemplate: %q}}}}`
	backup := func(metadata, template string) []byte {
		return pack(map[string]string{"resources/imageupdateautomations.image.toolkit.fluxcd.io/namespaces/a/a.json": toJSON(automation, metadata, template)})
	}
	for _, command := range []string{"status", "check", "convert --out new.tgz"} {
		assertEqual(t, command, findings(t, 1, backup("", "{{ .Updated.Images }}"), command+" --for flux@2.7"), []string{"error unmet-precondition a"})
	}
	deprecated := pack(map[string]string{"resources/imagerepositories.image.toolkit.fluxcd.io/namespaces/a/a.json": toJSON(
		`{apiVersion: image.toolkit.fluxcd.io/v1beta2, kind: ImageRepository, metadata: {name: a, namespace: a}, spec: {image: 1.dkr.ecr.a.example.org/a}}`)})
	if got := findings(t, 1, deprecated, "status --for flux@2.7"); !slices.Contains(got, "error unmet-precondition a") {
		t.Errorf("in a deprecated version, the findings are %q", got)
	}
	owned := backup(`managedFields: [{apiVersion: image.toolkit.fluxcd.io/v1beta1, manager: m, fieldsV1: {"f:spec": {}}}]`, "a")
	assertEqual(t, "an old manager", findings(t, 1, owned, "status --for flux@2.7"), []string{"error old-owner a"})
	run(t, 0, owned, "convert", "--out", "new.tgz", "--for", "flux@2.7")
	assertEqual(t, "once it is moved", findings(t, 0, must.Get(os.ReadFile("new.tgz")), "status --for flux@2.7"), nil)
}

func TestStrandedValuesBlockTheRemovalOfTheirVersion(t *testing.T) {
	rules := " --rules " + writeFile(t, "rules.yaml", `{format: 2, group: example.org, kind: Widget, hub: v1, versions: {v1alpha1: [{remainder: spec.old}]}}`)
	target := " --for " + writeFile(t, "next.yaml", nextCRD)
	backup := pack(widgetBackup("Webhook", `{"old":"x"}`))
	assertEqual(t, "with the version removed", findings(t, 1, backup, "convert --out new.tgz"+rules+target), []string{"error dropped-field w"})
	assertEqual(t, "with the version kept", findings(t, 0, backup, "convert --out new.tgz --to v1"+rules), []string{"warning stranded-value w"})
	converted := must.Get(os.ReadFile("new.tgz"))
	for _, command := range []string{"status", "check"} {
		assertEqual(t, command, findings(t, 1, converted, command+rules+target), []string{"error stranded-value w"})
	}
}

func TestAKindThatChangesItsGroupChangesItsFolder(t *testing.T) {
	const (
		old     = "resources/networkpolicies.extensions/namespaces/a/p.json"
		current = "resources/networkpolicies.networking.k8s.io/namespaces/a/p.json"
		policy  = `{"apiVersion":%q,"kind":"NetworkPolicy","metadata":{"name":"p","namespace":"a","uid":%q},"spec":{"podSelector":{}}}`
	)
	converted := fmt.Sprintf(policy, "networking.k8s.io/v1", "u")
	entries := map[string]string{old: fmt.Sprintf(policy, "extensions/v1beta1", "u")}
	command := strings.Fields("convert --out new.tgz --for kubernetes@1.25")
	run(t, 0, pack(entries), command...)
	assertEqual(t, "the entries", unpack(t, "new.tgz"), map[string]string{current: converted})

	entries[current] = converted
	run(t, 0, pack(entries), command...)
	assertEqual(t, "with the same object in both groups", unpack(t, "new.tgz"), map[string]string{current: converted, "replaced/" + old: entries[old]})

	entries[current] = fmt.Sprintf(policy, "networking.k8s.io/v1", "other")
	assertEqual(t, "with two objects of one name", findings(t, 1, pack(entries), strings.Join(command, " ")), []string{"error manual-step p"})
}

func TestABackupIsConvertedThroughAWebhook(t *testing.T) {
	saved := jsontree.Keys("metadata", "annotations", "example.org/old")
	old := jsontree.Keys("spec", "old")
	webhook := stubhook.Serve(t, stubhook.Handler{Convert: func(obj *jsontree.Value, _ string) (*jsontree.Value, error) {
		return obj.Set(old, obj.At(saved)).Set(saved, obj.At(old)), nil
	}})
	flags := " " + strings.Join(webhook.Flags(), " ")
	target := " --for " + writeFile(t, "next.yaml", nextCRD)
	backup := pack(widgetBackup("Webhook", `{"old":"x"}`))
	assertEqual(t, "status", findings(t, 1, backup, "status"+target+flags), []string{"error removed-version w"})
	for _, to := range []string{target, " --to v1", " --to example.org/v1"} {
		findings(t, 0, backup, "convert --out new.tgz"+to+flags)
		assertEqual(t, to, unpack(t, "new.tgz")[widgetEntry],
			`{"apiVersion":"example.org/v1","kind":"Widget","metadata":{"annotations":{"example.org/old":"x"},"name":"w","namespace":"a"},"spec":{}}`)
	}
	run(t, 2, pack(widgetBackup("None", `{}`)), strings.Fields("convert --out new.tgz --to v1"+flags)...)
	webhook.Stop()
	if out, files := run(t, 2, backup, strings.Fields("convert --out new.tgz"+target+flags)...); !strings.Contains(out, "nothing was written") || files != nil {
		t.Error(out, files)
	}
}

func TestAPackagedChartIsNotTakenForABackup(t *testing.T) {
	chart := pack(map[string]string{
		"web/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"web/templates/job.yaml": "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n",
	})
	if out, _ := run(t, 1, chart, "status", "--for", "kubernetes@1.25"); strings.Contains(out, "Velero") {
		t.Error(out)
	}
}
