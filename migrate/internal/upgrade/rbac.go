package upgrade

import (
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
)

// MissingPermissionError is the API server's rejection of a request that RBAC does not allow.
type MissingPermissionError struct {
	Rejection error
	Right     finding.Right
}

func (e *MissingPermissionError) Error() string {
	return e.Rejection.Error() + "; the request needs the RBAC rule " + e.Right.String()
}

func (e *MissingPermissionError) Unwrap() error { return e.Rejection }

// The status of a rejection has neither the verb nor the namespace, but its message has had this form since Kubernetes 1.12.
var rbacDenial = regexp.MustCompile(`cannot (\w+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)

// WithMissingPermission returns a [MissingPermissionError] for a rejection by RBAC, and any other error as it is.
func WithMissingPermission(err error) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	parts := rbacDenial.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	return &MissingPermissionError{err, finding.Right{Verb: parts[1], Resources: []string{parts[2]}, APIGroup: parts[3], Namespace: parts[4]}}
}

// missingPermissions returns the rules that would let a scan read what it could not, one for each role, group and verb.
func missingPermissions(problems []Problem) (rules []finding.Right) {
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
