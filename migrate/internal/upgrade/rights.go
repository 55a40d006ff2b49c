package upgrade

import (
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
)

// MissingRightError is the API server's refusal of a request that RBAC does not allow.
type MissingRightError struct {
	Refusal error
	Right   finding.Right
}

func (e *MissingRightError) Error() string {
	return e.Refusal.Error() + "; it needs the RBAC rule " + e.Right.String()
}

func (e *MissingRightError) Unwrap() error { return e.Refusal }

// The status of a refusal names neither the verb nor the namespace, but its message has had this form since Kubernetes 1.12.
var rbacRefusal = regexp.MustCompile(`cannot (\w+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)

// WithMissingRight returns a [MissingRightError] for a refusal by RBAC, and any other error as it is.
func WithMissingRight(err error) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	parts := rbacRefusal.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	return &MissingRightError{err, finding.Right{Verb: parts[1], Resources: []string{parts[2]}, APIGroup: parts[3], Namespace: parts[4]}}
}

// missingRights returns the rules that would let a scan read what it could not, one for each role, group and verb.
func missingRights(problems []Problem) (rules []finding.Right) {
	for _, p := range problems {
		if p.right == nil {
			continue
		}
		i := slices.IndexFunc(rules, func(r finding.Right) bool {
			return r.Namespace == p.right.Namespace && r.APIGroup == p.right.APIGroup && r.Verb == p.right.Verb
		})
		if i < 0 {
			rules = append(rules, *p.right)
			continue
		}
		rules[i].Resources = sets.List(sets.New(rules[i].Resources...).Insert(p.right.Resources...))
	}
	return rules
}
