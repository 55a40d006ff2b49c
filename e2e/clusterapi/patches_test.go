package clusterapi

import (
	"fmt"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// Without an answer, the pack may convert a ClusterClass's patch only if it is right for every template that the pack
// converts: patching the converted template must give what Cluster API's converter makes of the patched one.
func TestAConvertedPatchIsRightForEveryTemplate(t *testing.T) {
	known := loadPack(map[string]string{"cluster-api/kubeadm-settings": "drop"})
	convert := func(obj *jsontree.Value) *jsontree.Value {
		out, _, err := known.Lookup(kube.Type(obj).GroupKind()).ConvertManifest(obj, hub, engine.RefuseLoss)
		return must.Get(out, err)
	}
	converters := newUpstream()
	crds := publishedCRDs(t.Context())
	for kind, root := range map[string]string{"KubeadmConfigTemplate": "/spec/template/spec/", "KubeadmControlPlaneTemplate": "/spec/template/spec/kubeadmConfigSpec/"} {
		definition := crds[kind]
		templates := map[*jsontree.Value]*jsontree.Value{}
		for _, template := range validObjects(definition.Version("v1beta1"), *objects/10) {
			if converted := convert(template); converted != nil {
				templates[must.Get(definition.Version("v1beta1").Shape()).WithDefaults(template)] = converted
			}
		}
		checked := 0
		for _, patch := range candidatePatches(root) {
			class := convert(classWithPatch(definition.Spec.Group, kind, patch))
			if class == nil {
				continue
			}
			convertedPatch := class.Get("spec").Get("patches").Items()[0].Get("definitions").Items()[0].Get("jsonPatches").String()
			for template, converted := range templates {
				patched, err := apply(patch, template)
				if err != nil {
					continue // it did not work before either
				}
				checked++
				got, err := apply(convertedPatch, converted)
				if err != nil {
					t.Fatalf("%s: %s no longer applies: %v\n%s", kind, patch, err, converted)
				}
				if faults := must.Get(definition.Version(hub).Validator()).Validate(got, strict.Create); len(faults) > 0 {
					t.Fatalf("%s: %s now gives an invalid template: %s", kind, patch, faults[0].Message)
				}
				got = converters.asRead(got)
				want := must.Get(converters.convert(t.Context(), patched))
				for _, path := range jsontree.Differences(kube.Body(got), kube.Body(want)) {
					if !sameMeaning(path, got.At(path), want.At(path)) && !isRepair(path, got.At(path), want.At(path)) {
						t.Fatalf("%s: %s gives %s at %s, want %s", kind, patch, got.At(path), path, want.At(path))
					}
				}
			}
		}
		if checked < 20 {
			t.Errorf("%s: only %d patches were applied, which shows too little", kind, checked)
		}
	}
}

// candidatePatches has each operation on fields that v1beta2 keeps, changes, or leaves out when they are empty.
func candidatePatches(root string) (patches []string) {
	for _, field := range [][2]string{
		{"format", `"ignition"`}, {"verbosity", `4`}, {"files", `[{"path": "/a"}]`}, {"files", `[]`}, {"files/-", `{"path": "/a"}`},
		{"files/0", `{"path": "/a"}`}, {"users/0", `{"name": "a"}`}, {"preKubeadmCommands", `["a"]`}, {"postKubeadmCommands/-", `"a"`},
		{"bootCommands/0", `"a"`}, {"mounts/-", `["a"]`}, {"ntp", `{}`}, {"ntp/enabled", `true`}, {"useExperimentalRetryJoin", `true`},
		{"clusterConfiguration/imageRepository", `"a"`}, {"clusterConfiguration/apiServer/certSANs/-", `"a"`},
		{"clusterConfiguration/apiServer/extraArgs", `{"v": "2"}`}, {"clusterConfiguration/apiServer/extraArgs/v", `"2"`},
		{"joinConfiguration/nodeRegistration/name", `"a"`}, {"joinConfiguration/discovery/timeout", `"1m"`},
	} {
		for _, op := range []string{"add", "replace"} {
			patches = append(patches, fmt.Sprintf(`[{"op": %q, "path": %q, "value": %s}]`, op, root+field[0], field[1]))
		}
		patches = append(patches, fmt.Sprintf(`[{"op": "remove", "path": %q}]`, root+field[0]))
	}
	return patches
}

func classWithPatch(group, kind, patch string) *jsontree.Value {
	return must.Get(jsontree.Parse(fmt.Appendf(nil, `{
		"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "ClusterClass", "metadata": {"name": "class"},
		"spec": {
			"infrastructure": {"ref": {"apiVersion": "example.org/v1", "kind": "ClusterTemplate", "name": "a"}},
			"controlPlane": {"ref": {"apiVersion": "example.org/v1", "kind": "ControlPlaneTemplate", "name": "a"}},
			"patches": [{"name": "patch", "definitions": [{
				"selector": {"apiVersion": "%s/v1beta1", "kind": %q, "matchResources": {"controlPlane": true}},
				"jsonPatches": %s
			}]}]
		}}`, group, kind, patch)))
}

func apply(patch string, obj *jsontree.Value) (*jsontree.Value, error) {
	patched, err := must.Get(jsonpatch.DecodePatch([]byte(patch))).Apply(obj.Append(nil))
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(patched)
}
