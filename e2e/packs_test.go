package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/cmd"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

var packVariants = flag.Int("variants", 4, "how many variants to make of each fixture of the kubernetes pack") //nolint:gochecknoglobals // a flag

// oldObject is a fixture's input, or a variant of it, with what each converter makes of it.
type oldObject struct {
	name    string
	input   *jsontree.Value
	variant bool
	// ours is nil if crdshift refuses it, and theirs if Kubernetes' own converter does not know it.
	ours, theirs *jsontree.Value
	refusal      string
}

// Every converted fixture must be valid. A variant may not be, and no server is left that could say whether it was valid
// before. So Kubernetes' own converter decides: if the server takes that result, it must take ours, and store the same.
func TestKubeAPIServerTakesWhatTheKubernetesPackGives(t *testing.T) {
	t.Parallel()
	c := kubeAPIServerWith(t, "", map[string]string{"runtime-config": "api/all=true", "feature-gates": "AllAlpha=true,AllBeta=true"})
	eventually(t, "the default namespace is there", func() error {
		_, err := c.try(http.MethodGet, "/api/v1/namespaces/default", nil)
		return err
	})
	var accepted, compared int
	for target, objects := range kubernetesFixtures() {
		collections := c.collections(target)
		objects = slices.DeleteFunc(objects, func(o *oldObject) bool { return collections[o.input.Get("kind").Text()] == "" })
		if len(objects) == 0 {
			continue
		}
		convertWithPack(t, target, objects)
		convertWithKubernetes(t, target, objects)
		for _, o := range objects {
			address := collections[o.input.Get("kind").Text()] + "?fieldValidation=Strict&dryRun=All"
			var reference *jsontree.Value
			if o.theirs != nil {
				reference, _ = c.try(http.MethodPost, address, o.theirs) // nil if the server refuses it
			}
			if o.ours == nil {
				// Kubernetes converts these to or from annotations, which a rule cannot change.
				if reference != nil && !regexp.MustCompile(`rollbackTo|autoscaling\.alpha|preserve-zero`).MatchString(o.refusal) {
					t.Errorf("%s: Kubernetes converts it, but %s", o.name, o.refusal)
				}
				continue
			}
			if o.variant && reference == nil {
				continue
			}
			stored, err := c.try(http.MethodPost, address, o.ours)
			if err != nil {
				t.Errorf("%s: %v\n%s", o.name, err, o.ours)
				continue
			}
			accepted++
			if reference != nil {
				compared++
				assertSameAsKubernetes(t, o, stored, reference)
			}
		}
	}
	t.Logf("the server took %d objects, of which %d were compared", accepted, compared)
	if compared < 70 {
		t.Errorf("only %d objects were compared", compared)
	}
	c.assertConvertedCRDPrunesNothing()
}

// kubernetesFixtures returns the pack's fixtures and their variants, by the version that they are to end in.
// It leaves out those whose name says that they need a later release than the kube-apiserver of CI.
func kubernetesFixtures() map[string][]*oldObject {
	random := rand.New(rand.NewPCG(1, 2))
	objects := map[string][]*oldObject{}
	for _, path := range must.Get(filepath.Glob("../apis/packs/testdata/kubernetes/*.yaml")) {
		for _, fixture := range yamlDocuments(string(must.Get(os.ReadFile(path)))) {
			name := fixture.Get("name").Text()
			input := fixture.Get("input")
			if strings.HasPrefix(name, "since 1.37") {
				continue
			}
			target := fixtureTarget(fixture)
			objects[target] = append(objects[target], &oldObject{name: name, input: input, variant: fixture.Get("output") == nil})
			for range *packVariants {
				variant := withFieldsLeftOut(input, random)
				objects[target] = append(objects[target], &oldObject{name: fmt.Sprintf("%s, as %s", name, variant), input: variant, variant: true})
			}
		}
	}
	return objects
}

func fixtureTarget(fixture *jsontree.Value) string {
	old := kube.Type(fixture.Get("input"))
	switch {
	case old.Kind == "HorizontalPodAutoscaler":
		return "autoscaling/v2" // also from v1, which only --to converts
	case fixture.Get("output") != nil:
		return fixture.Get("output").Get("apiVersion").Text()
	case old.Group == "extensions":
		return "apps/v1"
	}
	return old.Group + "/v1"
}

func yamlDocuments(text string) (values []*jsontree.Value) {
	for _, doc := range manifest.Split(text) {
		value, _ := doc.Value() // the pack's own tests report faults
		values = append(values, value)
	}
	return values
}

// withFieldsLeftOut removes one or two fields or items, or makes a field null, as a template with no value does.
func withFieldsLeftOut(obj *jsontree.Value, random *rand.Rand) *jsontree.Value {
	for range 1 + random.IntN(2) {
		paths := slices.DeleteFunc(pathsBelow(obj, nil), func(path jsontree.Path) bool { return kube.IsResourceField(path[0].Name) })
		if len(paths) == 0 {
			break
		}
		path := paths[random.IntN(len(paths))]
		var value *jsontree.Value
		if path.Last().IsKey() && random.IntN(4) == 0 {
			value = parse("null")
		}
		obj = obj.Set(path, value)
	}
	return obj
}

func pathsBelow(v *jsontree.Value, at jsontree.Path) (paths []jsontree.Path) {
	v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		paths = append(paths, at.Child(step))
		paths = append(paths, pathsBelow(child, at.Child(step))...)
		return child
	})
	return paths
}

// collections returns where to create each kind of an API version. It is empty if the server lacks that version.
func (c *testCluster) collections(apiVersion string) map[string]string {
	list, err := c.try(http.MethodGet, "/apis/"+apiVersion, nil)
	if err != nil && !apierrors.IsNotFound(err) {
		c.t.Fatal(err)
	}
	addresses := map[string]string{}
	for _, resource := range list.Get("resources").Items() {
		address := "/apis/" + apiVersion + "/"
		if resource.Get("namespaced").String() == "true" {
			address += "namespaces/default/"
		}
		if name := resource.Get("name").Text(); !strings.Contains(name, "/") {
			addresses[resource.Get("kind").Text()] = address + name
		}
	}
	return addresses
}

// inputStream gives each object two lines.
func inputStream(objects []*oldObject) *strings.Reader {
	var lines []string
	for _, o := range objects {
		lines = append(lines, o.input.String())
	}
	return strings.NewReader(strings.Join(lines, "\n---\n") + "\n")
}

// convertWithPack runs the command again without the refused objects, since an error leaves all of its input as it was.
func convertWithPack(t testing.TB, target string, objects []*oldObject) {
	var stdout, stderr strings.Builder
	app := cmd.NewApp(&conversion.Registry{})
	app.Reader = inputStream(objects)
	app.Writer = &stdout
	app.ErrWriter = &stderr
	cmd.Run(t.Context(), app, []string{"crdshift", "convert", "--to", target, "--format=json", "-"})
	var report finding.Report
	if err := json.Unmarshal([]byte(stderr.String()), &report); err != nil {
		t.Fatal(&stderr)
	}
	if report.Summary.Errors == 0 {
		for i, converted := range yamlDocuments(stdout.String()) {
			objects[i].ours = converted
		}
		return
	}
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			objects[f.Line/2].refusal += f.Message + "\n"
		}
	}
	if rest := slices.DeleteFunc(slices.Clone(objects), func(o *oldObject) bool { return o.refusal != "" }); len(rest) > 0 {
		convertWithPack(t, target, rest)
	}
}

// convertWithKubernetes runs kubectl-convert, and again without the kinds that it says it does not know.
func convertWithKubernetes(t *testing.T, target string, objects []*oldObject) {
	if target == apiextensionsv1.SchemeGroupVersion.String() {
		for _, o := range objects {
			o.theirs = convertCRDAsTheServerDid(o.input)
		}
		return
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl-convert"),
		"--local", "--validate=false", "--filename=-", "--output=json", "--output-version="+target)
	command.Env = []string{"HOME=" + t.TempDir()}
	command.Stdin = inputStream(objects)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err == nil {
		results := []*jsontree.Value{must.Get(jsontree.Parse(stdout))}
		if len(objects) > 1 {
			results = results[0].Get("items").Items()
		}
		for i, o := range objects {
			o.theirs = results[i]
		}
		return
	}
	known := slices.DeleteFunc(slices.Clone(objects), func(o *oldObject) bool {
		return strings.Contains(stderr.String(), fmt.Sprintf("no kind %s is registered for version %s", o.input.Get("kind"), o.input.Get("apiVersion")))
	})
	switch len(known) {
	case len(objects):
		t.Fatalf("kubectl-convert: %v\n%s", err, &stderr)
	case 0:
	default:
		convertWithKubernetes(t, target, known)
	}
}

// convertCRDAsTheServerDid stands in for kubectl-convert, which knows no CRDs. It adds the least that v1 asks of a new one.
func convertCRDAsTheServerDid(input *jsontree.Value) *jsontree.Value {
	var old apiextensionsv1beta1.CustomResourceDefinition
	var internal apiextensions.CustomResourceDefinition
	var crd apiextensionsv1.CustomResourceDefinition
	must.Do(json.Unmarshal(input.Append(nil), &old))
	apiextensionsv1beta1.SetObjectDefaults_CustomResourceDefinition(&old)
	if len(old.Spec.Versions) > 0 && old.Spec.Version != old.Spec.Versions[0].Name {
		return nil // the server refused it, and v1 has no field to show that
	}
	must.Do(apiextensionsv1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&old, &internal, nil))
	must.Do(apiextensionsv1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(&internal, &crd, nil))
	crd.Spec.PreserveUnknownFields = false
	for i := range crd.Spec.Versions {
		version := &crd.Spec.Versions[i]
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			version.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{}}
		}
		version.Schema.OpenAPIV3Schema.Type = "object"
	}
	return must.Get(jsontree.Parse(must.Get(json.Marshal(crd))))
}

// assertSameAsKubernetes allows what the server makes anew for each request, and the differences on the pack's page.
func assertSameAsKubernetes(t *testing.T, o *oldObject, stored, reference *jsontree.Value) {
	t.Helper()
	allowed := regexp.MustCompile(strings.Join([]string{
		` metadata\.(uid|creationTimestamp|managedFields)`,
		`\.(timeAdded|lastUpdateTime|lastTransitionTime)$`,
		`^(Deployment|DaemonSet|StatefulSet|ReplicaSet) metadata\.labels`,
		`^DaemonSet metadata\.annotations.*template\.generation`,
		`^EndpointSlice endpoints\[\d+\]\.nodeName$`,
		`^CustomResourceDefinition .*\.(x-kubernetes-preserve-unknown-fields|additionalProperties)$`,
	}, "|"))
	for _, path := range jsontree.Differences(stored, reference) {
		if !allowed.MatchString(o.input.Get("kind").Text() + " " + path.String()) {
			t.Errorf("%s: %s is %s, and by Kubernetes' converter %s", o.name, path, stored.At(path), reference.At(path))
		}
	}
}

func (c *testCluster) assertConvertedCRDPrunesNothing() {
	crd := &oldObject{input: parse(`{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: crates.example.org},
		spec: {group: example.org, version: v1, names: {kind: Crate, plural: crates}, validation: {openAPIV3Schema: {properties: {spec: {type: object, properties: {
			list: {type: array, items: {type: object}},
			map: {type: object, additionalProperties: {type: object}},
			open: {type: object, additionalProperties: true}}}}}}}}`)}
	convertWithPack(c.t, "apiextensions.k8s.io/v1", []*oldObject{crd})
	c.install(crd.ours)
	crate := parse(`{apiVersion: example.org/v1, kind: Crate, metadata: {name: a}, extra: {a: 1},
		spec: {extra: {a: 1}, list: [{a: {b: 1}}], map: {a: {b: {c: 1}}}, open: {a: {b: 1}}}}`)
	stored := c.do(http.MethodPost, "/apis/example.org/v1/namespaces/default/crates", crate)
	assertEqual(c.t, "a resource of the converted CRD", stored.With("metadata", nil), crate.With("metadata", nil))
}
