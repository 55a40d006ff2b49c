package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// A checkpoint is the message of a condition in the CRD's status, one for each
// shard. That takes no permission beyond the one to trim storedVersions, and
// lets one write both see that all shards are done and trim.
const (
	checkpointFormat = 1
	conditionPrefix  = "crdshift.dev/Migrated-"
	maxFailedKeys    = 200
)

// checkpoint records the progress of one shard's sweep, so that an interrupted run can resume.
type checkpoint struct {
	Format int `json:"format"`
	// Generation is the CRD's generation. A checkpoint for another generation is ignored.
	Generation int64 `json:"generation"`
	// Continue is the token of the next page, unless Listed says that there is none.
	Continue string `json:"continue,omitempty"`
	Listed   bool   `json:"listed,omitempty"`
	// Earlier counts the objects that are done.
	Earlier int `json:"objects"`
	// Failed objects are tried again. Unnamed counts those that did not fit.
	Failed  []key `json:"failed,omitempty"`
	Unnamed int   `json:"unnamed,omitempty"`
}

func (c checkpoint) isDone() bool { return c.Listed && len(c.Failed) == 0 && c.Unnamed == 0 }

// crdChanged ends a sweep: what it has done may no longer hold.
type crdChanged struct{ now *definition }

func (crdChanged) Error() string { return "the CRD changed" }

func (s *sweep) isSame(now *definition) bool {
	return now.UID == s.crd.UID && now.Generation == s.crd.Generation
}

func conditionType(shard Shard) apiextensionsv1.CustomResourceDefinitionConditionType {
	return apiextensionsv1.CustomResourceDefinitionConditionType(fmt.Sprintf("%s%d-of-%d", conditionPrefix, shard.Index, shard.Count))
}

// checkpointOf returns a shard's checkpoint. It ignores a checkpoint that it cannot parse, because starting again is always safe.
func (s *sweep) checkpointOf(crd *definition, shard Shard) (at checkpoint, ok bool) {
	for _, condition := range crd.Status.Conditions {
		if condition.Type == conditionType(shard) && json.Unmarshal([]byte(condition.Message), &at) == nil {
			return at, at.Format == checkpointFormat && at.Generation == crd.Generation
		}
	}
	return at, false
}

// save records the progress, and fails if the CRD has changed.
func (s *sweep) save(ctx context.Context, at checkpoint) error {
	if s.DryRun {
		return nil
	}
	return s.updateStatus(ctx, func(crd *definition) error { return s.put(crd, at) })
}

// put sets this shard's condition in crd.
func (s *sweep) put(crd *definition, at checkpoint) error {
	at.Failed = sets.List(s.retry.Union(sets.KeySet(s.failed)))
	at.Unnamed += max(len(at.Failed)-maxFailedKeys, 0)
	at.Failed = at.Failed[:min(len(at.Failed), maxFailedKeys)]
	at.Earlier = s.counts.Objects() - s.counts.Failed

	message, err := json.Marshal(at)
	condition := apiextensionsv1.CustomResourceDefinitionCondition{
		Type: conditionType(s.Shard), Status: apiextensionsv1.ConditionFalse, Reason: "Migrating", Message: string(message), LastTransitionTime: metav1.Now(),
	}
	if at.isDone() {
		condition.Status = apiextensionsv1.ConditionTrue
		condition.Reason = "WaitingForOtherShards"
	}
	removeConditions(crd, func(name string) bool { return name == string(condition.Type) })
	crd.Status.Conditions = append(crd.Status.Conditions, condition)
	return err
}

func removeConditions(crd *definition, matches func(string) bool) {
	crd.Status.Conditions = slices.DeleteFunc(crd.Status.Conditions, func(c apiextensionsv1.CustomResourceDefinitionCondition) bool {
		return matches(string(c.Type))
	})
}

// finish trims storedVersions if this is the last shard to finish, and no object failed in any.
func (s *sweep) finish(ctx context.Context, at checkpoint) error {
	if at.Unnamed > 0 {
		s.findings = append(s.findings, s.crd.finding(finding.Error, finding.Unwritable,
			fmt.Sprintf("%d more objects failed before this run resumed", at.Unnamed), "run again to list them"))
	}
	if s.DryRun {
		return nil
	}
	return s.updateStatus(ctx, func(crd *definition) error { return s.conclude(crd, at) })
}

// conclude changes the status of crd as the end of this shard's sweep calls for.
func (s *sweep) conclude(crd *definition, at checkpoint) error {
	s.counts.WaitingFor = nil
	if len(s.failed) > 0 || at.Unnamed > 0 {
		removeConditions(crd, func(name string) bool { return name == string(conditionType(s.Shard)) })
		return nil
	}
	for i := range s.Shard.Count {
		if i == s.Shard.Index || crd.IsMigrated() {
			continue
		}
		if other, ok := s.checkpointOf(crd, Shard{i, s.Shard.Count}); !ok || !other.isDone() {
			s.counts.WaitingFor = append(s.counts.WaitingFor, i)
		}
	}
	if s.counts.WaitingFor != nil {
		return s.put(crd, at)
	}
	removeConditions(crd, func(name string) bool { return strings.HasPrefix(name, conditionPrefix) })
	crd.Status.StoredVersions = []string{s.storage}
	return nil
}

// updateStatus changes the CRD's conditions and storedVersions, if its generation is still the sweep's.
func (s *sweep) updateStatus(ctx context.Context, change func(*definition) error) error {
	return untilNoConflict(ctx, func() error {
		crd, err := s.definition(ctx, s.crd.Name)
		if err != nil {
			return err
		}
		if !s.isSame(crd) {
			return crdChanged{crd}
		}
		if err := change(crd); err != nil {
			return err
		}
		status, err := json.Marshal(struct {
			Conditions     []apiextensionsv1.CustomResourceDefinitionCondition `json:"conditions"`
			StoredVersions []string                                            `json:"storedVersions"`
		}{crd.Status.Conditions, crd.Status.StoredVersions})
		if err != nil {
			return err
		}
		patch := jsontree.NewObject().With("status", jsontree.NewOpaque(status)).
			Set(jsontree.Keys("metadata", "resourceVersion"), jsontree.NewString(crd.ResourceVersion))
		if _, err := s.do(ctx, request{method: http.MethodPatch, path: crdsPath + "/" + crd.Name + "/status", body: patch}); err != nil {
			return fmt.Errorf("writing the CRD's status: %w", err)
		}
		s.counts.StoredVersions = crd.Status.StoredVersions
		return nil
	})
}
