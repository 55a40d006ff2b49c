package kueue

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	ctrlconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/kueue/apis/kueue/v1beta1"
	"sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/fixtures"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

const suiteDir, suiteFile = "testdata/suite", "crdshift-suite.yaml"

func publishedKinds() []conversion.Kind {
	return must.Get(conversion.KindsFromScheme(newScheme(), os.DirFS(crdDir())))
}

// runSuite runs on a copy of the suite, since a failure is saved as a case. With a kind's name, the copy has only that kind's part.
func runSuite(t *testing.T, only string, o fixtures.Options, kinds ...conversion.Kind) *finding.Report {
	dir := t.TempDir()
	must.Do(os.CopyFS(dir, os.DirFS(suiteDir)))
	if only != "" {
		for _, entry := range must.Get(os.ReadDir(dir)) {
			if !strings.HasPrefix(entry.Name(), strings.ToLower(only)+"-") {
				must.Do(os.RemoveAll(filepath.Join(dir, entry.Name())))
			}
		}
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(must.Get(os.ReadFile(filepath.Join(suiteDir, suiteFile)))))), func(line string) bool {
			return strings.Contains(line, "{kind: ") && !strings.Contains(line, "{kind: "+only+",")
		})
		must.Do(os.WriteFile(filepath.Join(dir, suiteFile), []byte(strings.Join(lines, "")), 0o644))
	}
	return must.Get(fixtures.Run(t.Context(), must.Get(conversion.NewRegistry(kinds...)), dir, o))
}

func TestThePublishedTypesHaveAGreenSuite(t *testing.T) {
	t.Parallel()
	r := runSuite(t, "", fixtures.Options{Fuzz: 20, Seed: 1, MinCoverage: 100, ListCoverage: true}, publishedKinds()...)
	var notConverted []string
	for _, f := range r.Findings {
		if f.Code != finding.RemainderOnly {
			t.Errorf("%s: %s", f.File, f.Message)
		}
		notConverted = append(notConverted, f.Object.Kind+" "+f.Field)
	}
	// A check's onFlavors and a topology's slices are not among them: they lie in lists that the converter builds anew.
	want := []string{
		"AdmissionCheck spec.retryDelayMinutes",
		"ClusterQueue status.fairSharing.admissionFairSharingStatus", "ClusterQueue status.pendingWorkloadsStatus",
		"Cohort status.fairSharing.admissionFairSharingStatus",
		"LocalQueue status.flavors",
		"Workload spec.podSets[*].topologyRequest.podsetSliceRequiredTopologyConstraints", "Workload spec.preemptionGates", "Workload status.preemptionGates",
	}
	if !slices.Equal(notConverted, want) {
		t.Errorf("the fields that are not converted:\n%s", strings.Join(notConverted, "\n"))
	}
}

// mistaken is a published spoke whose result then goes through a function.
type mistaken struct {
	ctrlconversion.Convertible
	mistake func(ctrlconversion.Hub)
}

func (m *mistaken) MarshalJSON() ([]byte, error)    { return json.Marshal(m.Convertible) }
func (m *mistaken) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, m.Convertible) }

func (m *mistaken) DeepCopyObject() runtime.Object {
	return &mistaken{m.Convertible.DeepCopyObject().(ctrlconversion.Convertible), m.mistake}
}

func (m *mistaken) ConvertTo(hub ctrlconversion.Hub) error {
	err := m.Convertible.ConvertTo(hub)
	m.mistake(hub)
	return err
}

func planted[H ctrlconversion.Hub](plural string, spoke ctrlconversion.Convertible, hub H, mistake func(H)) conversion.Kind {
	return conversion.Kind{CRD: must.Get(os.ReadFile(crdFile(plural))), Hub: hub, Versions: []conversion.Version{
		{Name: "v1beta1", Type: &mistaken{spoke, func(out ctrlconversion.Hub) { mistake(out.(H)) }}},
		{Name: "v1beta2", Type: hub},
	}}
}

func TestAPlantedMistakeTurnsTheSuiteRed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, kind string
		types      conversion.Kind
		want       string // in an error's message, or "" for a green suite
	}{
		{"none", "ClusterQueue", planted("clusterqueues", &v1beta1.ClusterQueue{}, &v1beta2.ClusterQueue{}, func(*v1beta2.ClusterQueue) {}), ""},
		{"an enum value not mapped", "ClusterQueue", planted("clusterqueues", &v1beta1.ClusterQueue{}, &v1beta2.ClusterQueue{}, func(q *v1beta2.ClusterQueue) {
			if f := q.Spec.FlavorFungibility; f != nil && f.WhenCanBorrow == v1beta2.MayStopSearch {
				f.WhenCanBorrow = "Borrow"
			}
		}), `v1beta2 rejects the result: spec.flavorFungibility.whenCanBorrow: Unsupported value: "Borrow"`},
		{"a new required field not set", "Workload", planted("workloads", &v1beta1.Workload{}, &v1beta2.Workload{}, func(w *v1beta2.Workload) {
			if w.Spec.PriorityClassRef != nil {
				w.Spec.PriorityClassRef.Group = ""
			}
		}), "v1beta2 rejects the result: spec.priorityClassRef.group: Required value"},
		{"a list with duplicate keys", "LocalQueue", planted("localqueues", &v1beta1.LocalQueue{}, &v1beta2.LocalQueue{}, func(q *v1beta2.LocalQueue) {
			q.Status.FlavorsUsage = slices.Repeat(q.Status.FlavorsUsage, 2)
		}), "v1beta2 rejects the result: status.flavorsUsage[1]: Duplicate value"},
		{"an empty parent that the schema refuses", "Workload", planted("workloads", &v1beta1.Workload{}, &v1beta2.Workload{}, func(w *v1beta2.Workload) {
			if w.Spec.PriorityClassRef == nil {
				w.Spec.PriorityClassRef = &v1beta2.PriorityClassRef{}
			}
		}), "v1beta2 rejects the result: spec.priorityClassRef.kind: Required value"},
		{"an empty parent that the schema allows", "ClusterQueue", planted("clusterqueues", &v1beta1.ClusterQueue{}, &v1beta2.ClusterQueue{}, func(q *v1beta2.ClusterQueue) {
			if q.Spec.Preemption != nil && q.Spec.Preemption.BorrowWithinCohort == nil {
				q.Spec.Preemption.BorrowWithinCohort = &v1beta2.BorrowWithinCohort{}
			}
		}), "spec.preemption.borrowWithinCohort is {} in v1beta2, and was absent in v1beta1"},
		{"an empty parent where a fault is accepted", "ClusterQueue", planted("clusterqueues", &v1beta1.ClusterQueue{}, &v1beta2.ClusterQueue{}, func(q *v1beta2.ClusterQueue) {
			if q.Spec.AdmissionChecksStrategy == nil {
				q.Spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{}
			}
		}), "spec.admissionChecksStrategy is {}, and the golden file has none"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := runSuite(t, c.kind, fixtures.Options{Fuzz: 20, Seed: 1}, c.types)
			isWanted := func(f finding.Finding) bool {
				return f.Severity == finding.Error && strings.Contains(f.Message, c.want)
			}
			if slices.ContainsFunc(r.Findings, isWanted) != (c.want != "") {
				t.Errorf("want an error with %q, and got %+v", c.want, r.Findings)
			}
		})
	}
}

func TestTheLawsOnTheStockHandler(t *testing.T) {
	t.Parallel()
	webhook := serveKueue(t).Flags()
	out, _ := crdshift(t, 1, append([]string{"fixtures", "--crd", crdFile("localqueues"), "--fuzz", "30"}, webhook...)...)
	for _, want := range []string{
		"error: the law round-trip is broken by a valid v1beta1 LocalQueue: status.flavors comes back from v1beta2 as absent",
		`accept: {kind: LocalQueue, law: round-trip, field: status.flavors, reason: ""}`,
		": 1 error,",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
	// The two differ only where Kueue's omitempty removes an empty value that its own schema requires.
	out, _ = crdshift(t, 1, append([]string{"fixtures", "--compare", "--for", "kueue", "--crd", crdFile("localqueues"), "--fuzz", "30"}, webhook...)...)
	differences := strings.Count(out, "accepts the result of the pack, and rejects that of the webhook")
	if !strings.Contains(out, "fuzzed 30 objects, 30 of them valid") || differences != strings.Count(out, ": error: ") {
		t.Errorf("the comparison with the pack gave:\n%s", out)
	}
}
