package cmd_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
)

// checkIgnoring runs check on a valid object with --ignore for each code.
func checkIgnoring(t *testing.T, kinds []conversion.Kind, codes ...string) (status int, output string) {
	registry, err := conversion.NewRegistry(kinds...)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	app := cmd.NewApp(registry)
	app.Reader, app.Writer, app.ErrWriter = strings.NewReader("{apiVersion: v1, kind: Namespace}"), &out, &out
	args := []string{"crdshift", "check", "-"}
	for _, code := range codes {
		args = append(args, "--ignore", code)
	}
	return cmd.Run(t.Context(), app, args), out.String()
}

func TestEveryCodeCanBeIgnored(t *testing.T) {
	var codes []string
	for _, pattern := range []string{"../conversion/finding/*.go", "../apis/internal/*/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(`Code = "(.+?)"`).FindAllSubmatch(source, -1) {
				codes = append(codes, string(match[1]))
			}
		}
	}
	if status, output := checkIgnoring(t, apis.Kinds(), codes...); status != 0 || len(codes) < 70 {
		t.Errorf("with %d codes, the status is %d; add the code to report.Codes or to builtInChecksByGroup: %s", len(codes), status, output)
	}
}

func TestAMisspeltCodeCannotBeIgnored(t *testing.T) {
	for code, nearest := range map[string]string{
		"unknown-feild": "unknown-field", "spark-quantiy": "spark-quantity", "kudo-defaults": "kudo-default",
		"flink-owner-malformd": "flink-owner-malformed", "uniffle-reserved": "uniffle-reserved-env", "spark-typo": "", "operator-typo": "",
	} {
		if status, output := checkIgnoring(t, apis.Kinds(), code); status != 2 || !strings.Contains(output, "the nearest is "+nearest) {
			t.Errorf("--ignore %s gives %d: %s", code, status, output)
		}
	}
}

func TestTheCodeOfACustomCheckCanBeIgnored(t *testing.T) {
	custom := conversion.NewJSONCheck(func(*struct{}, int) []finding.Finding { return nil }, 0)
	kinds := apis.Kinds()
	for i := range kinds {
		kinds[i].Checks = append(kinds[i].Checks, custom)
	}
	kinds = append(kinds, conversion.Kind{Rules: []byte(`{format: 2, group: example.org, kind: Widget, hub: v2, versions: {v1: []}}`), Checks: []conversion.Check{custom}})
	if status, output := checkIgnoring(t, kinds, "widget-too-large", "spark-too-large"); status != 0 {
		t.Errorf("the status is %d: %s", status, output)
	}
}
