package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

func TestDiffNamesStoredObjects(t *testing.T) {
	t.Parallel()
	g := withGadgets(inProcess(t), "blue", "red")
	installed, file := g.get(crdsPath+gadgetCRD), filepath.Join(t.TempDir(), "crd.json")
	diff := func(crd *jsontree.Value, status int) []string {
		must.Do(os.WriteFile(file, crd.Append(nil), 0o600))
		return brief(start(t, g.kubeconfig, "diff", "--cluster", file, "--format=json").report(status))
	}
	assertEqual(t, "with no change", diff(installed, 0), nil)

	fields := must.Get(jsontree.ParsePattern("schema.openAPIV3Schema.properties.spec.properties"))
	v2 := installed.Get("spec").Get("versions").Items()[1].Update(fields, func(v *jsontree.Value) *jsontree.Value {
		return v.With("replicas", nil).With("colour", parse(`{type: string, enum: [blue]}`))
	})
	assertEqual(t, "with a breaking one", diff(installed.Set(jsontree.Keys("spec", "versions"), jsontree.NewArray(v2)).With("status", nil), 1), []string{
		"error stored-version-removed " + gadgetCRD,
		"error validation-tightened " + gadgetCRD + " spec.colour",
		"error field-removed " + gadgetCRD + " spec.replicas",
		"error pruned-field g00000 spec.replicas",
		"error refused-object g00001 spec.colour",
		"error pruned-field g00001 spec.replicas",
	})
}

// TestAction runs the action's last step, as this repository's workflow calls it.
func TestAction(t *testing.T) {
	t.Parallel()
	action := parse("%s", must.Get(os.ReadFile("../action.yml")))
	steps := action.Get("runs").Get("steps").Items()
	run := func(with *jsontree.Value) (string, error) {
		command := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", steps[len(steps)-1].Get("run").Text())
		command.Dir, command.Env = "..", []string{asCommand + "=1"}
		for _, variable := range steps[len(steps)-1].Get("env").Members() {
			input := strings.TrimSuffix(strings.TrimPrefix(variable.Value.Text(), "${{ inputs."), " }}")
			value := with.With("binary", jsontree.NewString(must.Get(os.Executable()))).Get(input)
			if value == nil {
				value = action.Get("inputs").Get(input).Get("default")
			}
			command.Env = append(command.Env, variable.Name+"="+value.Text())
		}
		out, err := command.CombinedOutput()
		return string(out), err
	}
	for _, step := range parse("%s", must.Get(os.ReadFile("../.github/workflows/gates.yml"))).Get("jobs").Get("crdshift").Get("steps").Items()[1:] {
		if out, err := run(step.Get("with")); err != nil || !strings.Contains(out, ": 0 errors") {
			t.Errorf("%s: %v\n%s", step, err, out)
		}
	}
	out, err := run(parse(`{arguments: "examples/spark\n$(echo a) *"}`))
	if err == nil || !strings.Contains(out, "::error file=$(echo a) *,") {
		t.Errorf("an argument did not stay text: %v\n%s", err, out)
	}
}
