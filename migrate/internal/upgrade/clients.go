package upgrade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// This file finds the clients that use an old version.

// checkManagers finds the entries of a custom resource's managedFields that are in an old version.
func (s *scan) checkManagers(r *Route, obj *jsontree.Value) {
	for _, entry := range managedFieldsOf(obj) {
		version := r.Kind.VersionOf(entry)
		if version == "" || r.storedSeverity(version) == "" {
			continue
		}
		p := r.problem(fieldManager, finding.OldOwner, version, r.storedSeverity(version))
		if r.crd() == nil {
			p.Hint = "ask an administrator to run crdshift migrate " + r.goal.Flag
		}
		s.addAbout(obj, p.writtenBy(entry))
	}
}

// writtenBy returns the problem as one of an entry in managedFields.
func (p Problem) writtenBy(entry *jsontree.Value) Problem {
	p.Manager = intern(entry.Get("manager").Text())
	p.LastWrite = intern(entry.Get("time").Text())
	p.throughStatus = entry.Get("subresource").Text() == "status"
	p.subject = intern(p.subject + " by " + p.Manager)
	p.Field = "metadata.managedFields"
	p.Message = fmt.Sprintf("the field manager %q wrote this object as %s, %s", p.Manager, p.version, p.Route.removalClause(p.version))
	if p.LastWrite != "" {
		p.Message += ", last at " + p.LastWrite
	}
	p.Message = intern(p.Message)
	return p
}

// checkWriters finds who has written an object of Kubernetes' own through an old version that is still served.
// The object itself needs nothing, but that client's next write will fail.
//
// An apply's record is replaced by the next apply, so it tells what is in use today, and blocks. The entry of
// an update stays for good, even when its client is long gone, so it is a warning.
func (s *scan) checkWriters(r *Route, obj *jsontree.Value) {
	problemOf := func(record *jsontree.Value) (Problem, bool) {
		version := r.Kind.VersionOf(record)
		if r.Kind.Version(version) == nil {
			return Problem{}, false
		}
		hasSuccessor := r.canMoveFrom(version) && version != r.Common
		if !r.Serves(version) || !hasSuccessor || r.severity(version) == "" {
			return Problem{}, false
		}
		p := r.problem(oldClient, finding.RemovedVersion, version, r.severity(version))
		p.Hint = "convert that client's manifest with crdshift convert, and apply it again"
		if p.Severity == finding.Warning {
			p.Code = finding.DeprecatedVersion
		}
		return p, true
	}
	p, isApplied := problemOf(ownership.LastApplied(obj))
	if isApplied {
		p.subject += " by kubectl apply"
		p.Field = ownership.LastAppliedPath().String()
		p.Message = fmt.Sprintf("kubectl's last-applied annotation shows that this object was applied as %s, %s", p.version, r.removalClause(p.version))
		s.addAbout(obj, p)
	}
	entries := managedFieldsOf(obj)
	for _, entry := range entries {
		p, isOld := problemOf(entry)
		manager := entry.Get("manager").Text()
		isReported := isApplied && manager == "kubectl-client-side-apply"
		if !isOld || isReported {
			continue
		}
		if isControlPlane(manager) || hasUpgraded(entry, entries) {
			continue
		}
		if entry.Get("operation").Text() != "Apply" {
			p.Severity = finding.Warning
			p.Code = finding.DeprecatedVersion
			p.Hint = "if that client is still running, upgrade it first"
		}
		if isOneOffCommand(manager) {
			p.Hint = "this was a single kubectl command; only a script that repeats it with that version needs a change"
		}
		s.addAbout(obj, p.writtenBy(entry))
	}
}

// isControlPlane reports whether a field manager is upgraded with Kubernetes itself.
func isControlPlane(manager string) bool {
	return slices.Contains([]string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubernetes-service-cidr-controller"}, manager) ||
		strings.HasPrefix(manager, "api-priority-and-fairness-")
}

// isOneOffCommand reports whether a field manager is a kubectl command that edits an object by its name. Such a command takes no
// manifest, and uses the version that the API server prefers, so there is no client to upgrade.
func isOneOffCommand(manager string) bool {
	verb, isKubectl := strings.CutPrefix(manager, "kubectl-")
	return isKubectl && slices.Contains([]string{"annotate", "edit", "label", "patch", "rollout", "set"}, verb)
}

// hasUpgraded reports whether an entry's manager has since written through a newer version.
func hasUpgraded(entry *jsontree.Value, entries []*jsontree.Value) bool {
	return slices.ContainsFunc(entries, func(other *jsontree.Value) bool {
		return jsontree.Equal(other.Get("manager"), entry.Get("manager")) && other.Get("time").Text() >= entry.Get("time").Text() &&
			catalog.CompareVersions(kube.Version(other), kube.Version(entry)) > 0
	})
}

// checkRequests reads the API server's record of requests for deprecated versions. That names no client, covers
// one server of several, and lasts until a restart, so it can only give a warning.
func (p *Plan) checkRequests(ctx context.Context) {
	if p.inventory.Requested == nil || !slices.ContainsFunc(p.Routes(), (*Route).isBuiltIn) {
		return
	}
	requested, err := p.inventory.Requested(ctx)
	if err != nil {
		p.notCovered = append(p.notCovered, "clients that only read an old version (this check needs get on the nonResourceURL /metrics)")
		return
	}
	for _, gvr := range requested {
		i := slices.IndexFunc(p.inventory.Resources, func(r *Resource) bool { return r.GroupResource() == gvr.GroupResource() })
		if i < 0 || p.inventory.Resources[i].Version == gvr.Version { // which a scan asks for itself
			continue
		}
		r, version := p.routeOf(gvr.GroupVersion().WithKind(p.inventory.Resources[i].Kind))
		if r == nil || r.severity(version) == "" {
			continue
		}
		problem := r.problem(oldRequests, finding.DeprecatedVersion, version, finding.Warning)
		problem.Message = fmt.Sprintf("since the API server started, a client has requested %s, %s", r.describe(version), r.removalClause(version))
		problem.Hint = "to find the client, search the audit log for events with the annotation k8s.io/deprecated"
		p.Problems = append(p.Problems, problem)
	}
}
