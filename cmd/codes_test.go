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
)

func TestEveryCodeCanBeIgnored(t *testing.T) {
	registry, err := conversion.NewRegistry(apis.Kinds()...)
	if err != nil {
		t.Fatal(err)
	}
	check := func(codes ...string) (status int, output string) {
		var out strings.Builder
		app := cmd.NewApp(registry)
		app.Reader, app.Writer, app.ErrWriter = strings.NewReader("{apiVersion: v1, kind: Namespace}"), &out, &out
		args := []string{"crdshift", "check", "-"}
		for _, code := range codes {
			args = append(args, "--ignore", code)
		}
		return cmd.Run(t.Context(), app, args), out.String()
	}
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
	if status, output := check(codes...); status != 0 || len(codes) < 70 {
		t.Errorf("with %d codes, the status is %d; add the code to report.Codes: %s", len(codes), status, output)
	}
	if status, output := check("unknown-feild"); status != 2 || !strings.Contains(output, "the nearest is unknown-field") {
		t.Errorf("a misspelt code gives %d: %s", status, output)
	}
}
