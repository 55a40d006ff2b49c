package clusterapi

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/conversion"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine/noise"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// TestTheConvertersRunUnchangedBehindOurHandler compares the engine around them with controller-runtime's plain call.
func TestTheConvertersRunUnchangedBehindOurHandler(t *testing.T) {
	lookUp := func(_ context.Context, gk schema.GroupKind) (string, error) { return gk.Group + "/v1beta1", nil }
	core.SetAPIVersionGetter(lookUp)
	controlplane.SetAPIVersionGetter(lookUp)
	upstream, crds := newUpstream(), publishedCRDs(t.Context())
	compared := 0
	for _, name := range slices.Sorted(maps.Keys(crds)) {
		definition := crds[name]
		from, to := definition.Version("v1beta1"), definition.Version(hub)
		if from == nil {
			continue
		}
		kind := conversion.Kind{CRD: must.Get(json.Marshal(must.Get(definition.Typed()))), Converter: upstream.converters[name]}
		for _, version := range definition.VersionNames() {
			kind.Versions = append(kind.Versions, conversion.Version{Name: version, Type: must.Get(upstream.scheme.New(definition.Defines().WithVersion(version)))})
		}
		registry := must.Get(conversion.NewRegistry(kind))
		stranded := map[string]bool{}
		for _, obj := range validObjects(from, *objects/len(crds)) {
			obj = must.Get(from.Shape()).WithDefaults(obj)
			plain, err := upstream.convert(t.Context(), obj)
			if err != nil || len(must.Get(to.Validator()).Validate(plain, strict.Stored)) > 0 {
				continue
			}
			compared++
			text, err := registry.Convert(obj.Append(nil), hub)
			if err != nil {
				t.Errorf("%s: %v\n%s", name, err, obj)
				continue
			}
			ours := must.Get(jsontree.Parse(text))
			if faults := must.Get(to.Validator()).Validate(ours, strict.Stored); len(faults) > 0 {
				t.Errorf("%s: only our result is invalid: %s\n%s", name, faults[0].Message, obj)
			}
			read := func(v *jsontree.Value) *jsontree.Value {
				return kube.Body(upstream.asRead(must.Get(to.Shape()).WithDefaults(v)))
			}
			for _, path := range jsontree.Differences(read(ours), read(plain)) {
				// A zero that the user wrote stays, and one that they did not write is not added.
				if a, b := read(ours).At(path), read(plain).At(path); (a == nil) == (b == nil) || !noise.IsZero(cmp.Or(a, b)) {
					t.Errorf("%s: a controller reads %s as %.60s, and not %.60s", name, path, a, b)
				}
			}
			back := must.Get(jsontree.Parse(must.Get(registry.Convert(text, from.Name))))
			for _, path := range jsontree.Differences(kube.Body(back), kube.Body(obj)) {
				t.Errorf("%s: %s comes back as %.60s, and was %.60s", name, path, back.At(path), obj.At(path))
			}
			for _, f := range must.Get(registry.Audit(text)) {
				if f.Code == finding.StrandedValue {
					stranded[f.Field] = true
				}
			}
		}
		// v1beta2 has no place for a reference's uid. It has one for a generation, even though it refuses 0.
		if name == "Machine" && !stranded["spec.infrastructureRef.uid"] || stranded["status.observedGeneration"] {
			t.Errorf("%s: the audit reports %v", name, slices.Sorted(maps.Keys(stranded)))
		}
		t.Logf("%s strands %v", name, slices.Sorted(maps.Keys(stranded)))
	}
	if t.Logf("compared %d objects", compared); compared < *objects/4 {
		t.Error("too few results were valid to show anything")
	}
}
