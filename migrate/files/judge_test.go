package files_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/files"
)

// render runs "kustomize build DIR" or "helm template DIR FLAG VALUE...". Without KUBEBUILDER_ASSETS, their
// libraries stand in for the programs. They are called here, and not through the product's own renderer, which is under test.
func render(t *testing.T, command string) (string, error) {
	words := strings.Fields(command)
	switch programs := os.Getenv("KUBEBUILDER_ASSETS"); {
	case programs != "":
		out, err := exec.CommandContext(t.Context(), filepath.Join(programs, words[0]), words[1:]...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = errors.New(string(exit.Stderr))
		}
		return string(out), err
	case words[0] == "kustomize":
		return linkedKustomize(words[2])
	}
	return linkedHelm(t, words[2], words[3:])
}

func linkedKustomize(dir string) (_ string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize panics: %v", cause)
		}
	}()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return "", err
	}
	text, err := resources.AsYaml()
	return string(text), err
}

func linkedHelm(t *testing.T, dir string, flags []string) (string, error) {
	chart, err := loader.Load(dir)
	if err != nil {
		return "", err
	}
	values, capabilities := common.Values{}, common.DefaultCapabilities.Copy()
	for flag := range slices.Chunk(flags, 2) {
		switch flag[0] {
		case "-f":
			values = must.Get(common.ReadValuesFile(flag[1]))
		case "--set":
			must.Do(strvals.ParseInto(flag[1], values))
		case "--kube-version":
			capabilities.KubeVersion = *must.Get(common.ParseKubeVersion(flag[1]))
		case "--api-versions":
			capabilities.APIVersions = append(slices.Clone(capabilities.APIVersions), flag[1])
		default:
			t.Fatalf("linkedHelm does not know %s", flag[0])
		}
	}
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return "", err
	}
	if values, err = util.ToRenderValues(chart, values, common.ReleaseOptions{Name: "release-name", Namespace: "default"}, capabilities); err != nil {
		return "", err
	}
	texts, err := engine.Engine{}.RenderWithContext(t.Context(), chart, values)
	var stream strings.Builder
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if filepath.Base(name) != "NOTES.txt" {
			stream.WriteString("---\n" + texts[name] + "\n")
		}
	}
	for _, doc := range manifest.Split(stream.String()) { // as the program does
		if _, fault := doc.Value(); fault != nil {
			return "", fault
		}
	}
	return stream.String(), err
}

// objectsIn lists the objects of a stream in one spelling and order.
func objectsIn(stream string) (objects []string) {
	for _, doc := range manifest.Split(stream) {
		if value, fault := doc.Value(); fault != nil || len(doc.Shadowed()) > 0 {
			objects = append(objects, doc.Text)
		} else if value.Get("kind") != nil {
			objects = append(objects, string(value.AppendCanonical(nil)))
		}
	}
	slices.Sort(objects)
	return objects
}

// converted returns the objects of a rendered stream once it is converted, or the errors that keep it from that.
func converted(t *testing.T, registry *conversion.Registry, stream string) ([]string, error) {
	var out strings.Builder
	set := must.Get(files.Find(files.Input{Paths: []string{"-"}, Stdin: strings.NewReader(stream + "\n")}))
	if r := must.Get(set.Convert(t.Context(), registry, files.Options{Stdout: &out})); r.Summary.Errors > 0 {
		return nil, fmt.Errorf("it does not convert: %v", r.Findings)
	}
	return objectsIn(out.String()), nil
}

// renderLaw is the promise that rendering the converted repository gives what converting the rendered one gives.
type renderLaw struct {
	registry *conversion.Registry
	// before has what each command rendered before the conversion.
	before map[string]string
}

// newRenderLaw renders the current folder.
func newRenderLaw(t *testing.T, registry *conversion.Registry, commands []string) (renderLaw, error) {
	law := renderLaw{registry, map[string]string{}}
	for _, command := range commands {
		var err error
		if law.before[command], err = render(t, command); err != nil {
			return law, fmt.Errorf("%s: %w", command, err)
		}
	}
	return law, nil
}

// breaches renders the current folder again. After a conversion that is not complete, what is left must still convert to the same.
func (law renderLaw) breaches(t *testing.T, isComplete bool) error {
	var breaches []error
	for _, command := range slices.Sorted(maps.Keys(law.before)) {
		after, err := render(t, command)
		if err == nil {
			err = law.compare(t, law.before[command], after, isComplete)
		}
		if err != nil {
			breaches = append(breaches, fmt.Errorf("%s: %w", command, err))
		}
	}
	return errors.Join(breaches...)
}

func (law renderLaw) compare(t *testing.T, before, after string, isComplete bool) error {
	if before == after && !isComplete {
		return nil
	}
	want, err := convertedEach(t, law.registry, before)
	if err != nil && isComplete {
		return err
	}
	got := objectsIn(after)
	if !isComplete {
		got, _ = convertedEach(t, law.registry, after)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("(-converted after rendering +before):\n%s", diff)
	}
	return nil
}

// convertedEach is [converted], but leaves an object that does not convert as it is.
func convertedEach(t *testing.T, registry *conversion.Registry, stream string) ([]string, error) {
	objects, err := converted(t, registry, stream)
	if err == nil {
		return objects, nil
	}
	for _, doc := range manifest.Split(stream) {
		one, err := converted(t, registry, doc.Text)
		if err != nil {
			one = objectsIn(doc.Text)
		}
		objects = append(objects, one...)
	}
	slices.Sort(objects)
	return objects, err
}

func convertInPlace(t *testing.T, registry *conversion.Registry) *finding.Report {
	return must.Get(find(".").Convert(t.Context(), registry, files.Options{Output: files.InPlace}))
}

// convertRepository converts the current folder, and tests the law with each command and that a second run changes nothing.
func convertRepository(t *testing.T, registry *conversion.Registry, commands []string) *finding.Report {
	t.Helper()
	law := must.Get(newRenderLaw(t, registry, commands))
	r := convertInPlace(t, registry)
	if err := law.breaches(t, true); err != nil {
		t.Error(err)
	}
	if again := must.Get(find(".").Convert(t.Context(), registry, files.Options{Output: files.Diff, Stdout: io.Discard})); len(again.Summary.Changed) > 0 {
		t.Errorf("a second run changes %v", again.Summary.Changed)
	}
	return r
}
