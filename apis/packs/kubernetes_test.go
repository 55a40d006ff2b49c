package packs_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// kubernetesPack is the pack, beside the Go types that it is checked against.
type kubernetesPack struct {
	*catalog.Pack
	types map[schema.GroupVersionKind]reflect.Type
}

func readKubernetesPack(t *testing.T) kubernetesPack {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, apiextensionsv1beta1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	library := catalog.Library{BuiltIn: packs.Files()}
	return kubernetesPack{Pack: must.Get(library.Pack("kubernetes")), types: scheme.AllKnownTypes()}
}

// declaredRelease calls an APILifecycle method. It gives "" if the type lacks it.
func declaredRelease(goType reflect.Type, event string) string {
	method := reflect.New(goType).MethodByName("APILifecycle" + event)
	if !method.IsValid() {
		return ""
	}
	release := method.Call(nil)
	return fmt.Sprintf("%d.%d", release[0].Int(), release[1].Int())
}

func TestKubernetesLifecycleAgreesWithTheGoTypes(t *testing.T) {
	pack := readKubernetesPack(t)
	releases := pack.Releases
	module, err := os.ReadFile("../../go.mod")
	if newest := releases[len(releases)-1]; err != nil || !strings.Contains(string(module), "k8s.io/api v0"+newest[1:]+".") {
		t.Errorf("the pack ends at %s, which is not the k8s.io/api of go.mod (%v)", newest, err)
	}
	// Where APILifecycleIntroduced is not the first release that served the version. "" is 1.8 or before.
	served := map[string]string{
		"authorization.k8s.io/v1, Kind=LocalSubjectAccessReview":      "",
		"authorization.k8s.io/v1, Kind=SelfSubjectAccessReview":       "",
		"authorization.k8s.io/v1, Kind=SelfSubjectRulesReview":        "",
		"certificates.k8s.io/v1alpha1, Kind=ClusterTrustBundle":       "1.27",
		"certificates.k8s.io/v1beta1, Kind=CertificateSigningRequest": "",
		"discovery.k8s.io/v1beta1, Kind=EndpointSlice":                "1.17",
	}
	listed := map[schema.GroupVersionKind]bool{}
	for _, set := range pack.Sets {
		for name, version := range set.Versions {
			kind := versionType(set, name)
			listed[kind] = true
			goType := pack.types[kind]
			if goType == nil || declaredRelease(goType, "Introduced") == "" {
				continue
			}
			for event, got := range map[string]string{"Introduced": version.Introduced, "Deprecated": version.Deprecated, "Removed": version.Removed} {
				want := declaredRelease(goType, event)
				if release, differs := served[kind.String()]; differs && event == "Introduced" {
					want = release
				}
				fromTheStart := event == "Introduced" && got == "" && want == releases[0]
				if !slices.Contains(releases, want) || fromTheStart {
					want = ""
				}
				if got != want {
					t.Errorf("%s: %s is %q, want %q", kind, event, got, want)
				}
			}
		}
	}
	requestBodies := []string{"Scale", "ConversionReview", "DeploymentRollback", "Eviction"}
	for kind, goType := range pack.types {
		removed := slices.Contains(releases, declaredRelease(goType, "Removed"))
		if removed && !listed[kind] && !strings.HasSuffix(kind.Kind, "List") && !slices.Contains(requestBodies, kind.Kind) {
			t.Errorf("%s has been removed, and the pack lacks it", kind)
		}
	}
}

func TestKubernetesRulesCoverEveryFieldThatWent(t *testing.T) {
	pack := readKubernetesPack(t)
	compared := 0
	for _, set := range pack.Sets {
		for name := range set.Versions {
			kind := versionType(set, name)
			oldType := pack.types[kind]
			hubType := pack.types[set.WithVersion(set.Hub)]
			if oldType == nil || hubType == nil || name == set.Hub {
				continue
			}
			compared++
			old := withEveryField(oldType, nil)
			converted := set.Convert(old, name, set.Hub)
			for _, remark := range set.Explain(old, name, set.Hub) {
				if remark.Outcome == converter.Manual && converted.At(remark.Path) != nil {
					converted = converted.Set(remark.Path, nil)
				}
			}
			for _, path := range fieldsLackedBy(withEveryField(hubType, nil), converted, nil) {
				t.Errorf("%s: no rule takes care of %s", kind, path)
			}
		}
	}
	if compared < 80 {
		t.Errorf("only %d versions have Go types", compared)
	}
}

// Each object has a random part of its old Go type's fields. It must be refused with a
// manual step, or else have only fields of the new type, and lose no string in silence.
func TestKubernetesObjectsConvertOrAreRefused(t *testing.T) {
	t.Parallel()
	pack := readKubernetesPack(t)
	known := aimed.At(t, "kubernetes@")
	var generated, converted int
	for _, set := range pack.Sets {
		for name := range set.Versions {
			kind := versionType(set, name)
			hubType := pack.types[set.WithVersion(set.Hub)]
			if pack.types[kind] == nil || hubType == nil || name == set.Hub {
				continue
			}
			every := kube.Body(withEveryField(pack.types[kind], nil)).With("status", nil)
			hub := withEveryField(hubType, nil)
			faults := map[string]string{}
			for seed := range uint64(*objects) {
				obj := somePartOf(every, seed).With("apiVersion", jsontree.NewString(kind.GroupVersion().String())).With("kind", jsontree.NewString(kind.Kind))
				out, findings, err := known.Lookup(set.GroupKind).ConvertManifest(obj, set.Hub, engine.RefuseLoss)
				must.Do(err)
				generated++
				if out == nil {
					if !slices.ContainsFunc(findings, func(f kube.Finding) bool { return f.Code == finding.ManualStep }) {
						faults[findings[0].Field] = fmt.Sprintf("seed %d: it is refused with no manual step: %v", seed, findings)
					}
					continue
				}
				converted++
				for _, path := range lostInSilence(obj, out, findings) {
					faults[path.Pattern()] = fmt.Sprintf("seed %d: %s went in silence", seed, path)
				}
				for _, path := range fieldsLackedBy(hub, out, nil) {
					if every.At(path.WithItems(jsontree.Index(0))) != nil {
						faults[path.Pattern()] = fmt.Sprintf("seed %d: %s has no %s", seed, set.Hub, path)
					}
				}
			}
			for _, fault := range faults {
				t.Errorf("%s: %s", kind, fault)
			}
		}
	}
	if t.Logf("%d generated, %d converted", generated, converted); converted < generated/2 {
		t.Error("too few are converted to show much")
	}
}

// somePartOf returns a random part of a value, in which no two strings are alike.
func somePartOf(every *jsontree.Value, seed uint64) *jsontree.Value {
	random := rand.New(rand.NewPCG(seed, 0))
	count := 0
	var part func(v *jsontree.Value, chance float64) *jsontree.Value
	part = func(v *jsontree.Value, chance float64) *jsontree.Value {
		if v.Kind() == jsontree.String {
			count++
			return jsontree.NewString(fmt.Sprintf("u%dx", count))
		}
		return v.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
			if step.IsKey() && random.Float64() > chance {
				return nil
			}
			return part(child, chance*0.8)
		})
	}
	return part(every, 1)
}

// withEveryField makes the JSON of a type, with one item in each list and map. It leaves out a type inside itself.
func withEveryField(goType reflect.Type, around []reflect.Type) *jsontree.Value {
	switch kind := goType.Kind(); {
	case slices.Contains(around, goType):
		return nil
	case kind == reflect.Pointer:
		return withEveryField(goType.Elem(), around)
	case goType.Name() == "IntOrString":
		return jsontree.NewInt(2)
	case kind == reflect.String, goType == reflect.TypeFor[[]byte](), reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Marshaler]()):
		return jsontree.NewString("text")
	case kind == reflect.Bool:
		return jsontree.NewBool(true)
	case kind == reflect.Slice, kind == reflect.Map:
		item := withEveryField(goType.Elem(), around)
		if item == nil {
			return nil
		}
		if kind == reflect.Map {
			return jsontree.NewObject().With("key", item)
		}
		return jsontree.NewArray(item)
	case kind != reflect.Struct:
		return jsontree.NewInt(2)
	}
	object := jsontree.NewObject()
	for field := range goType.Fields() {
		value := withEveryField(field.Type, append(around, goType))
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			object = object.With(name, value)
			continue
		}
		for _, inlined := range value.Members() {
			object = object.With(inlined.Name, inlined.Value)
		}
	}
	return object
}

// fieldsLackedBy lists the fields of value that full lacks, or has with another type.
func fieldsLackedBy(full, value *jsontree.Value, at jsontree.Path) (paths []jsontree.Path) {
	if full == nil || full.Kind() != value.Kind() {
		return []jsontree.Path{at}
	}
	for _, member := range value.Members() {
		paths = append(paths, fieldsLackedBy(full.Get(member.Name), member.Value, at.Child(jsontree.Key(member.Name)))...)
	}
	for _, item := range value.Items() {
		paths = append(paths, fieldsLackedBy(full.Items()[0], item, at.Child(jsontree.Any()))...)
	}
	return paths
}

// A default that the old version had, and that the new one merely changes, is the user's choice. One that the new version requires is not.
func TestNewDefaultsLeaveOnlyWhatTheNewVersionNeeds(t *testing.T) {
	t.Parallel()
	needed := regexp.MustCompile(`selector|pathType|ReviewVersions|parameterNotFoundAction|validationActions|^spec\.(scope|usages|validation)|\.schema|^status|^metadata\.annotations`)
	changed := 0
	for _, fixture := range documents(t, readKubernetesPack(t).Pack, "output") {
		report, _ := crdshift(t, fixture.Get("input").String(), "convert", "--for=kubernetes@"+fixture.Get("for").Text(), "--answer=kubernetes/defaults=new")
		for _, f := range report.Findings {
			if f.Severity == finding.Error || (f.Code == finding.DefaultChanged && !needed.MatchString(f.Field)) {
				t.Errorf("%s: %s", fixture.Get("name"), f.Message)
			}
		}
		if len(report.Findings) < len(fixture.Get("findings").Items()) {
			changed++
		}
	}
	if changed < 8 {
		t.Errorf("the answer changed only %d fixtures", changed)
	}
}
