package packs_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

func forEachPack(t *testing.T, test func(*testing.T, *catalog.Pack)) {
	t.Parallel()
	for _, pack := range must.Get((&catalog.Library{BuiltIn: packs.Files()}).All()) {
		t.Run(pack.Name, func(t *testing.T) {
			t.Parallel()
			test(t, pack)
		})
	}
}

// documents returns those in a pack's files of test data that have a key.
func documents(t *testing.T, pack *catalog.Pack, key string) (all []*jsontree.Value) {
	for _, path := range must.Get(filepath.Glob("testdata/" + pack.Name + "/*.yaml")) {
		for _, doc := range manifest.Split(string(must.Get(os.ReadFile(path)))) {
			value, fault := doc.Value()
			if fault != nil {
				t.Fatalf("%s: %s", path, fault.Message)
			}
			root, _ := doc.Root()
			all = append(all, root.Order(value))
		}
	}
	return slices.DeleteFunc(all, func(doc *jsontree.Value) bool { return doc.Get(key) == nil })
}

// texts returns the strings of a list.
func texts(list *jsontree.Value) (all []string) {
	for _, item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}

// answersOf reads a list of ID=VALUE.
func answersOf(list *jsontree.Value) map[string]string {
	answers := map[string]string{}
	for _, answer := range texts(list) {
		id, value, _ := strings.Cut(answer, "=")
		answers[id] = value
	}
	return answers
}

// versionType returns the type of one of a set's versions, which may be in another group.
func versionType(set *rules.Set, version string) schema.GroupVersionKind {
	if strings.Contains(version, "/") {
		return schema.FromAPIVersionAndKind(version, set.Kind)
	}
	return set.WithVersion(version)
}

// crdshift runs the command on its standard input, and returns its report and any converted text.
func crdshift(t *testing.T, input string, args ...string) (report finding.Report, converted string) {
	t.Helper()
	var stdout, stderr strings.Builder
	app := cmd.NewApp(&conversion.Registry{})
	app.Reader = strings.NewReader(input)
	app.Writer = &stdout
	app.ErrWriter = &stderr
	cmd.Run(t.Context(), app, slices.Concat([]string{"crdshift"}, args, []string{"--format=json", "-"}))
	reportText := stdout.String()
	if args[0] == "convert" {
		reportText, converted = stderr.String(), stdout.String()
	}
	if err := json.Unmarshal([]byte(reportText), &report); err != nil {
		t.Fatalf("%s: %s%s", args, &stdout, &stderr)
	}
	return report, converted
}
