package velero_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const (
	apps   = "resources/sparkapplications.sparkoperator.k8s.io/"
	crd    = "resources/customresourcedefinitions.apiextensions.k8s.io/cluster/sparkapplications.sparkoperator.k8s.io.json"
	object = `{"apiVersion":"sparkoperator.k8s.io/%s","kind":"SparkApplication","metadata":{%s"name":"a","namespace":"cluster"},"spec":{"driver":{},"executor":{%s},"mainApplicationFile":"a","sparkVersion":"3","type":"R"}}`
	owner  = `"managedFields":[{"apiVersion":"sparkoperator.k8s.io/%s","fieldsV1":{"f:spec":{}},"manager":"m"}],`
	oldCRD = `{"apiVersion":"apiextensions.k8s.io/v1beta1","kind":"CustomResourceDefinition","metadata":{"name":"sparkapplications.sparkoperator.k8s.io"},
		"spec":{"group":"sparkoperator.k8s.io","version":"v1beta1","names":{"kind":"SparkApplication","plural":"sparkapplications"}}}`
)

func pack(entries map[string]string, more ...tar.Header) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	for name, text := range entries {
		must.Do(w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o755}))
		must.Get(io.WriteString(w, text))
	}
	for _, header := range more {
		must.Do(w.WriteHeader(&header))
	}
	_ = w.Close() // which fails after a header with no contents
	must.Do(zipped.Close())
	return out.Bytes()
}

func unpack(t *testing.T, path string) map[string]string {
	entries := map[string]string{}
	for r := tar.NewReader(must.Get(gzip.NewReader(bytes.NewReader(must.Get(os.ReadFile(path)))))); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		if _, twice := entries[must.Get(header, err).Name]; twice {
			t.Errorf("%s is there twice", header.Name)
		}
		entries[header.Name] = string(must.Get(io.ReadAll(r)))
	}
}

// run gives the command an archive in a folder of its own, and returns what it printed and the other files there.
func run(t *testing.T, status int, archive []byte, args ...string) (output string, files []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	must.Do(os.WriteFile("backup.tar.gz", archive, 0o600))
	var out strings.Builder
	app := cmd.NewApp(must.Get(conversion.NewRegistry(apis.Kinds()...)))
	app.Writer, app.ErrWriter = &out, &out
	if got := cmd.Run(t.Context(), app, append(append([]string{"crdshift"}, args...), "backup.tar.gz")); got != status || !bytes.Equal(must.Get(os.ReadFile("backup.tar.gz")), archive) {
		t.Fatalf("%v: exit %d, want %d, or the input changed:\n%s", args, got, status, &out)
	}
	return out.String(), must.Get(filepath.Glob("[^b]*"))
}

func TestConvert(t *testing.T) {
	old := fmt.Sprintf(object, "v1beta1", fmt.Sprintf(owner, "v1beta1"), `"cores":1.5`)
	converted := fmt.Sprintf(object, "v1beta2", `"annotations":{"crdshift.dev/spec":"{\"format\":1,\"revision\":2,\"versions\":{\"v1beta1\":{\"saved\":[{\"path\":[\"spec\",\"executor\",\"cores\"],\"value\":1.5}]}}}"},`+
		fmt.Sprintf(owner, "v1beta2"), `"cores":1`)
	clusters := fmt.Sprintf(object, "v1beta2", "", `"memoryLimit":"3g"`)
	const a = "namespaces/cluster/a.json"
	withWebhook := strings.Replace(oldCRD, `"spec":{`, `"spec":{"conversion":{"strategy":"Webhook"},`, 1)
	for name, c := range map[string]struct{ in, want map[string]string }{
		"format 1.0": {map[string]string{apps + a: old}, map[string]string{apps + a: converted}},
		"format 1.1": {
			map[string]string{apps + a: old, apps + "v1beta1-preferredversion/" + a: old},
			map[string]string{apps + a: converted, apps + "v1beta2-preferredversion/" + a: converted}},
		"every version, only relabelled": {
			map[string]string{apps + a: old, apps + "v1beta1-preferredversion/" + a: old, apps + "v1beta2/" + a: clusters},
			map[string]string{apps + a: converted, apps + "v1beta2-preferredversion/" + a: converted, "replaced/" + apps + "v1beta2/" + a: clusters}},
		"only its managers are old": {
			map[string]string{apps + a: fmt.Sprintf(object, "v1beta2", fmt.Sprintf(owner, "v1beta1"), `"newer":1`)},
			map[string]string{apps + a: fmt.Sprintf(object, "v1beta2", fmt.Sprintf(owner, "v1beta2"), `"newer":1`)}},
		"every version, by a webhook": {
			map[string]string{crd: withWebhook, apps + a: old, apps + "v1beta1-preferredversion/" + a: old, apps + "v1beta2/" + a: clusters},
			map[string]string{crd: withWebhook, apps + a: clusters, apps + "v1beta2-preferredversion/" + a: clusters, apps + "v1beta1/" + a: old}},
	} {
		t.Run(name, func(t *testing.T) {
			for name, text := range map[string]string{"metadata/version": "1.1.0\n", "resources/secrets/namespaces/x/" + strings.Repeat("long", 50) + ".json": "{ \xff }"} {
				c.in[name], c.want[name] = text, text
			}
			out, _ := run(t, 0, pack(c.in), "convert", "--out", "new.tar.gz")
			if diff := cmp.Diff(c.want, unpack(t, "new.tar.gz")); diff != "" || !strings.Contains(out, "converted 1 of 1 object") || must.Get(os.Stat("new.tar.gz")).Mode() != 0o600 {
				t.Errorf("entries (-want +got):\n%s\n%s", diff, out)
			}
		})
	}
}

func TestFindings(t *testing.T) {
	entries := map[string]string{apps + "namespaces/cluster/a.json": fmt.Sprintf(object, "v1beta1", "", `"cores":1,"memry":"1g"`)}
	if out, _ := run(t, 1, pack(entries), "check"); !strings.Contains(out, "backup.tar.gz/"+apps+`namespaces/cluster/a.json: error: unknown field "spec.executor.memry"`) {
		t.Error(out)
	}
	// The backup's own CRD counts, and that one keeps any field.
	entries[crd] = oldCRD
	run(t, 0, pack(entries), "check")
	if out, _ := run(t, 0, pack(entries), "convert", "--out", "new.tgz"); !strings.Contains(out, "does not serve v1beta2") || !strings.Contains(fmt.Sprint(unpack(t, "new.tgz")), `memry\"],\"stranded\":true,\"value\":\"1g`) {
		t.Error(out, unpack(t, "new.tgz"))
	}
	entries[apps+"namespaces/cluster/b.json"] = "{"
	if out, files := run(t, 1, pack(entries), "convert", "--out", "new.tgz"); !strings.Contains(out, "b.json: error: the object is not JSON") || files != nil {
		t.Error(out, files)
	}
}

func TestBadArchives(t *testing.T) {
	entries := map[string]string{apps + "cluster/a.json": fmt.Sprintf(object, "v1beta1", "", "")}
	good := pack(entries)
	for _, c := range []struct {
		want    string
		archive []byte
	}{
		{"is corrupt", good[:len(good)-3]},
		{"is corrupt", good[:len(good)/2]},
		{"is not a tar.gz file", []byte("PK")},
		{"not a Velero backup", pack(map[string]string{"chart/values.yaml": "a: b"})},
		{"has a path outside the archive", pack(entries, tar.Header{Name: "resources/../../a"})},
		{"has a path outside the archive", pack(entries, tar.Header{Name: "/a"})},
		{"has a path outside the archive", pack(entries, tar.Header{Name: `resources\..\..\a`})},
		{"is a link", pack(entries, tar.Header{Name: "resources", Typeflag: tar.TypeSymlink, Linkname: ".."})},
		{"larger than 64 MiB", pack(entries, tar.Header{Name: "a", Size: 1 << 40})},
	} {
		if out, files := run(t, 2, c.archive, "convert", "--out", "new.tgz"); !strings.Contains(out, c.want) || files != nil {
			t.Errorf("want %q and no output; got %s%v", c.want, out, files)
		}
	}
	run(t, 2, good, "convert", "--out", "backup.tar.gz")
	run(t, 2, good, "check", "--report", "backup.tar.gz")
}
