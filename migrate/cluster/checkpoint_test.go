package cluster

import (
	"fmt"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/conversion/finding"
	model "github.com/crdshift/crdshift/internal/crd"
)

// Shards of different releases may work side by side, so these must never change.
func TestShardOfAKey(t *testing.T) {
	for k, want := range map[key]int{"a": 3, "default/a": 4, "default/b": 5, "team-a/spark-pi": 0, "kube-system/x.y": 2} {
		for i := range 7 {
			if got := (Shard{i, 7}).has(k); got != (i == want) {
				t.Errorf("shard %d/7 has %s: %t; it belongs to %d", i, k, got, want)
			}
		}
	}
}

// halfway returns a CRD of generation 2 that is still to be migrated, with a checkpoint of shard 1/2.
func halfway(message string) *definition {
	crd := &definition{&model.CRD{}}
	crd.Generation = 2
	crd.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1"}, {Name: "v2", Storage: true}}
	crd.Status.StoredVersions = []string{"v1", "v2"}
	crd.Status.Conditions = []apiextensionsv1.CustomResourceDefinitionCondition{{Type: apiextensionsv1.Established}, {Type: "crdshift.dev/Migrated-1-of-2", Message: message}}
	return crd
}

func TestOnlyTheLastShardTrims(t *testing.T) {
	const (
		done    = `{"format": 1, "generation": 2, "listed": true}`
		trimmed = "[v2], waiting for [], with 1 conditions"
		waiting = "[v1 v2], waiting for [1], with 3 conditions"
		failed  = "[v1 v2], waiting for [], with 2 conditions"
	)
	for _, c := range []struct {
		why, other string
		failed     map[key][]finding.Finding
		unnamed    int
		want       string
	}{
		{why: "the other is done", other: done, want: trimmed},
		{why: "it is still listing", other: `{"format": 1, "generation": 2, "continue": "x"}`, want: waiting},
		{why: "it has a failure", other: `{"format": 1, "generation": 2, "listed": true, "failed": ["a"]}`, want: waiting},
		{why: "it has an unnamed failure", other: `{"format": 1, "generation": 2, "listed": true, "unnamed": 1}`, want: waiting},
		{why: "it saw an earlier CRD", other: `{"format": 1, "generation": 1, "listed": true}`, want: waiting},
		{why: "it has a later format", other: `{"format": 2, "generation": 2, "listed": true}`, want: waiting},
		{why: "it is damaged", other: `{"format": 1,`, want: waiting},
		{why: "this one has a failure", other: done, failed: map[key][]finding.Finding{"a": nil}, want: failed},
		{why: "this one had an unnamed failure", other: done, unnamed: 1, want: failed},
	} {
		crd := halfway(c.other)
		s := &sweep{Options: Options{Shard: Shard{0, 2}}, storage: "v2", failed: c.failed}
		err := s.conclude(crd, checkpoint{Format: checkpointFormat, Generation: 2, Listed: true, Unnamed: c.unnamed})
		got := fmt.Sprintf("%v, waiting for %v, with %d conditions", crd.Status.StoredVersions, s.counts.WaitingFor, len(crd.Status.Conditions))
		if err != nil || got != c.want {
			t.Errorf("%s: got %s, want %s; error %v", c.why, got, c.want, err)
		}
	}
}

func TestACheckpointCountsEveryFailure(t *testing.T) {
	for _, c := range []struct{ failures, named, unnamed int }{{0, 0, 0}, {200, 200, 0}, {203, 200, 3}} {
		crd := halfway("{}")
		s := &sweep{Options: Options{Shard: Shard{1, 2}}, failed: map[key][]finding.Finding{}}
		for i := range c.failures {
			s.failed[key(fmt.Sprint("default/w", i))] = nil
		}
		err := s.put(crd, checkpoint{Format: checkpointFormat, Generation: 2, Listed: true})
		at, ok := s.checkpointOf(crd, s.Shard)
		if err != nil || !ok || len(at.Failed) != c.named || !slices.IsSorted(at.Failed) || at.Unnamed != c.unnamed || at.isDone() != (c.failures == 0) {
			t.Errorf("%d failures were read back as %+v, usable: %t; error %v", c.failures, at, ok, err)
		}
	}
}
