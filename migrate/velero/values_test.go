package velero_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestValuesAreConvertedFromTheVersionThatWroteThem(t *testing.T) {
	next := writeFile(t, "next.yaml", nextCRD)
	rules := writeFile(t, "rules.yaml", `{format: 3, group: example.org, kind: Widget, hub: v1, versions: {v1alpha1: [
		{cel: spec.size, toHub: self * 1024, fromHub: self / 1024}, {drop: spec.old, reason: nothing reads it}]}}`)
	backup := func(savedAs, writtenAs string) []byte {
		entries := widgetBackup("None", "")
		managed := ""
		if writtenAs != "" {
			managed = fmt.Sprintf(`"managedFields":[{"apiVersion":"example.org/%s","fieldsV1":{"f:spec":{"f:size":{}}},"manager":"m","operation":"Apply"}],`, writtenAs)
		}
		entries[widgetEntry] = fmt.Sprintf(`{"apiVersion":"example.org/%s","kind":"Widget","metadata":{%s"name":"w","namespace":"a"},"spec":{"size":2048}}`, savedAs, managed)
		return pack(entries)
	}
	convert := []string{"convert", "--out", "new.tgz", "--for", next, "--rules", rules}
	for _, c := range []struct{ savedAs, writtenAs, size string }{
		{"v1", "v1alpha1", "2097152"}, {"v1alpha1", "v1alpha1", "2097152"}, {"v1", "v1", "2048"}, {"v1alpha1", "v1", "2048"},
	} {
		t.Run("saved as "+c.savedAs+" and written as "+c.writtenAs, func(t *testing.T) {
			run(t, 0, backup(c.savedAs, c.writtenAs), convert...)
			widget := must.Get(jsontree.Parse([]byte(unpack(t, "new.tgz")[widgetEntry])))
			assertEqual(t, "the widget", widget.Get("apiVersion").Text()+" "+widget.Get("spec").String(), `example.org/v1 {"size":`+c.size+`}`)
			run(t, 0, must.Get(os.ReadFile("new.tgz")), "status", "--for", next, "--rules", rules)
		})
	}
	if out, _ := run(t, 1, backup("v1", "v1alpha1"), "status", "--for", next, "--rules", rules); !strings.Contains(out, "spec.size must change to keep its meaning in v1") {
		t.Errorf("status does not report the old value:\n%s", out)
	}
	if out, files := run(t, 1, backup("v1alpha1", ""), convert...); !strings.Contains(out, "does not show which of them its value is meant for") || files != nil {
		t.Errorf("an object with no evidence gave %v and:\n%s", files, out)
	}
}
