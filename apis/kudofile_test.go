package apis_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/files"
)

func TestKUDOPackagesGoThereAndBack(t *testing.T) {
	r := must.Get(conversion.NewRegistry(apis.Kinds()...))
	to := func(version, text string) string {
		var out strings.Builder
		set := must.Get(files.Find(files.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)}))
		if report := must.Get(set.Convert(t.Context(), r, files.Options{Version: version, Stdout: &out})); report.Summary.Converted != 1 || report.Summary.Errors > 0 {
			t.Fatalf("%+v", report)
		}
		return out.String()
	}
	comments := regexp.MustCompile(`(?m)^ *#.*\n`)
	for _, path := range slices.Concat(corpus.Files(t, "kudo/packages/*/params.yaml"), corpus.Files(t, "kudo/packages/*/*/params.yaml")) {
		text := string(must.Get(os.ReadFile(path)))
		up := to("v1beta2", text)
		assertJSONSchema(t, parse("%s", up))
		back := to("v1beta1", up)
		if !jsontree.Equal(parse("%s", back), parse("%s", text)) || !slices.Equal(comments.FindAllString(back, -1), comments.FindAllString(text, -1)) {
			t.Errorf("%s comes back with other comments, or differs at %s", path, jsontree.Differences(parse("%s", back), parse("%s", text)))
		}
	}
}
