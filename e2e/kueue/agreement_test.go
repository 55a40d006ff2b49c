package kueue

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/generate"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/remote"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/aimed"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

var objects = flag.Int("objects", 200, "valid objects, over all kinds, on which to compare the pack with the webhook") //nolint:gochecknoglobals // a test flag

// The outcomes of a comparison. docs/packs/kueue.md explains each.
const (
	agreed     = "the same, zero values and spelling apart"
	manualStep = "v1beta2 refuses the webhook's result, and the pack asks for a manual step"
	mended     = "v1beta2 refuses the webhook's result, and the pack mends it"
	noSpec     = "the webhook leaves no spec, and the pack asks for a manual step"
)

// TestThePackAgreesWithTheWebhook also holds convert --webhook to the webhook's own replies.
func TestThePackAgreesWithTheWebhook(t *testing.T) {
	t.Parallel()
	server := serveKueue(t)
	client := must.Get(remote.NewClient(remote.Endpoint{URL: server.URL, CA: server.CA}))
	byPack := aimed.At(t, "kueue@")
	for _, plural := range webhookPlurals() {
		t.Run(plural, func(t *testing.T) {
			definition := must.Get(crd.Parse(must.Get(os.ReadFile(crdFile(plural)))))
			c := comparison{client: client, to: definition.Version("v1beta2"), byPack: byPack.Lookup(definition.Defines()), byWebhook: engine.NewBuiltInKind(definition)}
			c.byWebhook.UseConverter(remote.NewSession(t.Context()).Converter(client, definition.Versions))

			var lock sync.Mutex
			var running errgroup.Group
			running.SetLimit(remote.MaxObjects)
			counts := map[string]int{}
			count := *objects / len(webhookPlurals())
			for _, obj := range validObjects(definition.Version("v1beta1"), count) {
				running.Go(func() error {
					outcome := c.compare(t, obj)
					lock.Lock()
					defer lock.Unlock()
					if counts[outcome]++; counts[outcome] == 1 && !slices.Contains([]string{agreed, manualStep, mended, noSpec}, outcome) {
						t.Errorf("%s\n%.2000s", outcome, obj)
					}
					return nil
				})
			}
			must.Do(running.Wait())
			for _, outcome := range slices.Sorted(maps.Keys(counts)) {
				t.Logf("%5d %s", counts[outcome], outcome)
			}
			if counts[agreed] < count/4 {
				t.Errorf("only %d of %d objects converted alike, which shows too little", counts[agreed], count)
			}
		})
	}
}

type comparison struct {
	client            *remote.Client
	to                *crd.Version
	byPack, byWebhook *engine.Kind
}

func (c comparison) compare(t *testing.T, obj *jsontree.Value) (outcome string) {
	packed, findings, err := c.byPack.ConvertManifest(obj, "v1beta2", engine.RefuseLoss)
	must.Do(err)
	reply, err := c.client.Convert(t.Context(), must.Get(c.byWebhook.Version("v1beta1").Shape()).WithDefaults(obj), v1beta2Version)
	if err != nil {
		return err.Error()
	}
	reply, _ = must.Get(c.to.Shape()).PruneUnknown(reply)
	cleaned, _, err := c.byWebhook.DraftManifest(obj, "v1beta2", engine.AllowLoss)
	if must.Do(err); cleaned == nil {
		return "convert --webhook fails"
	}
	if field := c.difference(cleaned, reply); field != "" {
		return "convert --webhook differs from the reply in " + field
	}
	if c.faults(cleaned) > c.faults(reply) {
		return "convert --webhook gives what v1beta2 refuses"
	}

	isManual := slices.ContainsFunc(findings, func(f kube.Finding) bool { return f.Code == finding.ManualStep })
	switch {
	case packed == nil && isManual && c.faults(reply) > 0:
		return manualStep
	case packed == nil && isManual && reply.Get("spec") == nil:
		return noSpec
	case packed == nil:
		return "only the pack refuses: " + findings[0].Path.Pattern()
	case c.difference(packed, reply) == "":
		return agreed
	case c.difference(withoutChecks(packed), withoutChecks(reply)) == "" && c.faults(packed) < c.faults(reply):
		return mended
	}
	return "the pack differs from the reply in " + c.difference(packed, reply)
}

// withoutChecks takes out the one field that the pack may mend.
func withoutChecks(obj *jsontree.Value) *jsontree.Value {
	return obj.Set(jsontree.Keys("spec", "admissionChecksStrategy"), nil)
}

// difference names a field in which two results mean something else, or returns "".
func (c comparison) difference(a, b *jsontree.Value) string {
	node := must.Get(c.to.Shape())
	if fields := differentData(node.WithDefaults(a), node.WithDefaults(b)); len(fields) > 0 {
		return fields[0].Pattern()
	}
	return ""
}

// faults counts what v1beta2's validation has against an object, its status included.
func (c comparison) faults(obj *jsontree.Value) int {
	return len(must.Get(c.to.Validator()).Validate(obj, strict.Stored))
}

// validObjects returns some that the version accepts, with status, and with lists of up to three items.
func validObjects(v *crd.Version, count int) (valid []*jsontree.Value) {
	var schemas []*apiextensionsv1.JSONSchemaProps
	for length := range int64(4) {
		schemas = append(schemas, withLongerLists(*must.Get(v.Definition()).Schema.OpenAPIV3Schema.DeepCopy(), "", length))
	}
	for seed := uint64(0); len(valid) < count; seed++ {
		g := generate.New(seed)
		density := generate.Pick(g, 0.2, 0.5, 0.8)
		obj := g.Valid(generate.Pick(g, schemas...), generate.Plan{
			Wanted: func(at jsontree.Path, _ *apiextensionsv1.JSONSchemaProps) bool {
				return g.Float64() < density && !strings.Contains(at.Pattern(), ".template.spec.") || len(at) == 1 && at[0].Name == "spec"
			},
			Text: func(at jsontree.Path) string { return generate.Pick(g, wordsFor(at)...) },
		}, group+"/"+v.Name, v.CRD.Spec.Names.Kind).Set(jsontree.Keys("metadata", "name"), jsontree.NewString(fmt.Sprint("n", seed)))
		for _, list := range []string{"spec.admissionChecks", "spec.admissionChecksStrategy.admissionChecks[*].onFlavors"} {
			obj = obj.Update(must.Get(jsontree.ParsePattern(list)), func(v *jsontree.Value) *jsontree.Value {
				return jsontree.NewArray(slices.Repeat(v.Items(), generate.Pick(g, 1, 1, 1, 2))...)
			})
		}
		for range 4 {
			faults := must.Get(v.Validator()).Validate(obj, strict.Stored)
			if len(faults) == 0 {
				valid = append(valid, obj)
				break
			}
			for _, fault := range slices.Backward(faults) {
				if path, _ := obj.Resolve(fault.Field); len(path) > 1 {
					obj = obj.Set(path, nil)
				}
			}
		}
	}
	return valid
}

func wordsFor(at jsontree.Path) []string {
	switch at.Last().Name {
	case "priorityClassSource":
		return []string{"kueue.x-k8s.io/workloadpriorityclass", "scheduling.k8s.io/priorityclass", ""}
	case "admissionMode":
		return []string{"UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing", "other"}
	}
	return []string{"", "a", "a", "b", "rack-1-a", "rack-2-a", "rack-12"}
}

// withLongerLists gives a length to the lists that the conversion reshapes, where the generator would give them one item.
func withLongerLists(s apiextensionsv1.JSONSchemaProps, name string, length int64) *apiextensionsv1.JSONSchemaProps {
	if length > 0 && slices.Contains([]string{"admissionChecks", "onFlavors", "levels", "domains", "values", "flavorUsage"}, name) && s.Items != nil {
		s.MinItems = &length
	}
	for name, property := range s.Properties {
		s.Properties[name] = *withLongerLists(property, name, length)
	}
	if s.Items != nil {
		s.Items.Schema = withLongerLists(*s.Items.Schema, "", length)
	}
	return &s
}
