package clusterapi

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var objects = flag.Int("objects", 380, "valid objects, over all kinds, on which to compare the pack with Cluster API's converters") //nolint:gochecknoglobals // a test flag

// outcome is how the pack and Cluster API's converter compare on one object.
type outcome string

// docs/packs/cluster-api.md explains each of these. Any other outcome fails the test.
const (
	agreed         outcome = "the same result"
	movedTemplates outcome = "the pack also moves a class's kubeadm templates and selectors"
	repaired       outcome = "v1beta2 rejects the converter's result, and accepts the pack's"
	rejected       outcome = "the converter fails or v1beta2 rejects its result, and the pack asks for a manual step"
	lostSetting    outcome = "the converter loses a setting, and the pack asks for a manual step"
	unsurePatch    outcome = "the converter leaves a class's patch in v1beta1, and the pack asks for a manual step"
)

func explained() []outcome {
	return []outcome{agreed, movedTemplates, repaired, rejected, lostSetting, unsurePatch}
}

func loadPack(answers map[string]string) *catalog.Catalog {
	library := &catalog.Library{BuiltIn: packs.Files()}
	release := must.Get(catalog.OfPack(must.Get(library.Pack("cluster-api")), ""))
	known, _, err := new(catalog.Catalog).Load(catalog.Sources{Request: &catalog.Request{Releases: []catalog.Release{release}}, Packs: library, Answers: answers})
	return must.Get(known, err)
}

func TestThePackAgreesWithTheConverters(t *testing.T) {
	// Without the answers, most kubeadm objects would stop at a question and never be compared.
	known := loadPack(map[string]string{"cluster-api/kubeadm-settings": "drop", "cluster-api/patches": "checked"})
	var versions []*crd.Version
	crds := publishedCRDs(t.Context())
	for _, kind := range slices.Sorted(maps.Keys(crds)) {
		for _, name := range crds[kind].Served() {
			if name != hub {
				versions = append(versions, crds[kind].Version(name))
			}
		}
	}
	converters := newUpstream()
	total := map[outcome]int{}
	for i, from := range versions {
		t.Run(from.CRD.Spec.Names.Kind+"/"+from.Name, func(t *testing.T) {
			c := comparison{upstream: converters, pack: known.Lookup(from.CRD.Defines()), goal: known.Goal(from.CRD.Defines()), from: from, to: from.CRD.Version(hub)}
			counts := map[outcome]int{}
			count := (*objects + i) / len(versions)
			for _, obj := range validObjects(from, count) {
				result := c.compare(t, obj)
				counts[result]++
				total[result]++
				if counts[result] == 1 && !slices.Contains(explained(), result) {
					t.Errorf("%s\n%.1500s", result, obj)
				}
			}
			if converted := counts[agreed] + counts[movedTemplates] + counts[repaired]; converted < count/4 {
				t.Errorf("only %d of %d objects were converted, which shows too little: %v", converted, count, counts)
			}
		})
	}
	for _, result := range explained() {
		t.Logf("%5d %s", total[result], result)
	}
}

// comparison judges the pack on one old version of one kind.
type comparison struct {
	upstream upstream
	pack     *engine.Kind
	goal     *catalog.Goal
	from, to *crd.Version
}

func (c comparison) compare(t *testing.T, obj *jsontree.Value) outcome {
	ours, findings, err := c.pack.ConvertManifest(obj, hub, engine.RefuseLoss)
	must.Do(err)
	// The API server fills in the old version's defaults before it calls the webhook.
	theirs, err := c.upstream.convert(t.Context(), must.Get(c.from.Shape()).WithDefaults(obj))
	theirsIsValid := err == nil && c.fault(theirs) == ""
	if ours == nil {
		return explainRefusal(findings, theirsIsValid)
	}
	if fault := c.fault(ours); fault != "" {
		return outcome("v1beta2 rejects the pack's result: " + fault)
	}
	if leftovers := c.goal.Leftovers(ours); len(leftovers) > 0 {
		return outcome("a valid result is taken for half-migrated at " + leftovers[0].Path.Pattern())
	}
	if err != nil {
		return outcome("only the converter fails: " + err.Error())
	}
	result := agreed
	ours = c.upstream.asRead(must.Get(c.to.Shape()).WithDefaults(ours))
	for _, path := range jsontree.Differences(kube.Body(ours), kube.Body(theirs)) {
		switch {
		case sameMeaning(path, ours.At(path), theirs.At(path)):
		case isMovedTemplate(ours, path):
			result = movedTemplates
		case !theirsIsValid && isRepair(path, ours.At(path), theirs.At(path)):
		default:
			return outcome(fmt.Sprintf("the results differ at %s: %.60s, %.60s", path.Pattern(), ours.At(path), theirs.At(path)))
		}
	}
	if !theirsIsValid {
		return repaired
	}
	return result
}

// fault says why v1beta2 rejects an object, or returns "".
func (c comparison) fault(obj *jsontree.Value) string {
	faults := must.Get(c.to.Validator()).Validate(obj, strict.Stored)
	if len(faults) == 0 {
		return ""
	}
	return faults[0].Message
}

func explainRefusal(findings []kube.Finding, theirsIsValid bool) outcome {
	// The settings that Cluster API 1.10 acted on and the converter drops or cuts short.
	lost := regexp.MustCompile(`(\.namespace|\.definitionFrom|\.readinessGates|\.failureDomains|\.machineHealthCheck|\.kubeConfig\.user|imeout|timeoutForControlPlane|Period|\.ttl)$`)
	patched := regexp.MustCompile(`\.jsonPatches\[\*\]\.path$|\.ref\.apiVersion$`)
	result := rejected
	for _, f := range findings {
		field := f.Path.Pattern()
		switch {
		case f.Code != finding.ManualStep:
			return outcome("the pack fails with no manual step at " + field)
		case !theirsIsValid:
		case lost.MatchString(field):
			result = lostSetting
		case patched.MatchString(field):
			result = unsurePatch
		default:
			return outcome("only the pack refuses " + field)
		}
	}
	return result
}

// sameMeaning accepts a false that one side leaves out, and a 0 where Cluster API reads an absent number as 0.
// Other zeros differ: a timeout of 0 is not the default, and an empty list of taints is not an absent one.
func sameMeaning(path jsontree.Path, a, b *jsontree.Value) bool {
	if a != nil && b != nil {
		return false
	}
	if a == nil {
		a = b
	}
	name := path.Last().Name
	if name == "type" && a.Text() == "RollingUpdate" {
		return true // the defaulting webhook adds it
	}
	inStatus := path[0].Name == "status"
	if a.Kind() == jsontree.Object && (inStatus || len(a.Members()) > 0) {
		return !slices.ContainsFunc(a.Members(), func(m jsontree.Member) bool { return !sameMeaning(path.Child(jsontree.Key(m.Name)), m.Value, nil) })
	}
	zeroIsDefault := inStatus || name == "minReadySeconds" || name == "retryPeriodSeconds"
	return a.String() == "false" || (a.String() == "0" && zeroIsDefault)
}

func isMovedTemplate(class *jsontree.Value, path jsontree.Path) bool {
	return path.Last().Name == "apiVersion" && class.At(path.Parent()).Get("kind").Text() == "KubeadmConfigTemplate" &&
		class.At(path).Text() == "bootstrap.cluster.x-k8s.io/v1beta2"
}

// isRepair accepts what the pack leaves out to make a result valid: what is empty, and a partition's layout where diskLayout takes precedence.
func isRepair(path jsontree.Path, ours, theirs *jsontree.Value) bool {
	return ours == nil && (isHollow(theirs) || path.Last().Name == "layout")
}

// isHollow reports whether a value holds nothing but empty lists and objects.
func isHollow(v *jsontree.Value) bool {
	if v.Kind() == jsontree.Object {
		return !slices.ContainsFunc(v.Members(), func(m jsontree.Member) bool { return !isHollow(m.Value) })
	}
	return v.String() == "[]"
}
