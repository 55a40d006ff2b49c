package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/ordered"
)

// AuditIn runs [conversion.Registry.Audit] on each stored object in a scope, of the kinds that both the
// registry and the cluster have. It only reads. The registry should come from [conversion.Registry.WithCluster].
func (c *Client) AuditIn(ctx context.Context, registry *conversion.Registry, scope finding.Scope) (*finding.Report, error) {
	report := &finding.Report{}
	installed, err := c.definitions(ctx)
	if err != nil {
		return report, err
	}
	defer engine.CountStranded(report)
	for _, crd := range installed {
		k := (*catalog.Catalog)(registry).Lookup(crd.Defines())
		if !crd.isEstablished() {
			report.Add(crd.notEstablished(finding.Warning))
			continue
		}
		isKnown := k != nil && !k.Kindless() && k.HasSchema()
		isInScope := scope.Namespace == "" || crd.Namespaced()
		if !isKnown || !isInScope || len(crd.Served()) == 0 {
			continue
		}
		report.Subjects = append(report.Subjects, crd.Name)
		// A dead webhook is a finding here: it concerns only its own CRD.
		switch err := c.audit(ctx, crd, k, scope, report); {
		case ctx.Err() != nil, errors.Is(err, errOutage) && !webhookDown.MatchString(err.Error()):
			return report, orInterrupt(ctx, err)
		case apierrors.IsForbidden(err):
			report.Add(crd.finding(finding.Error, finding.NotChecked, "not checked: "+err.Error(), "ask an administrator to grant that rule, or pass -n with a namespace in which you have it"))
		case err != nil:
			report.Add(crd.finding(finding.Error, finding.Unreadable, err.Error(), "check the CRD's webhook"))
		}
	}
	return report, nil
}

func (c *Client) audit(ctx context.Context, crd *definition, k *engine.Kind, scope finding.Scope, report *finding.Report) error {
	before := report.Summary.Objects
	if err := c.checkEach(ctx, crd, crd.Storage(), scope, k.Audit, report); err != nil || report.Summary.Objects == before {
		return err
	}
	// With no webhook, that list was pruned. What an object is about to lose shows only in its own version.
	pruned := func(obj *jsontree.Value) ([]kube.Finding, error) { return k.PrunedByStorage(obj), nil }
	for _, version := range crd.Status.StoredVersions {
		field, err := crd.PrunedField(version, crd.Storage())
		switch {
		case err != nil:
			return err
		case field == nil, version == crd.Served(crd.Storage())[0]:
		case !crd.Serves(version):
			report.Add(crd.finding(finding.Warning, finding.NotRehearsed,
				fmt.Sprintf("objects stored as %s may have %s, which does not exist in %s, and they cannot be checked because %[1]s is not served", version, field, crd.Storage()),
				"serve that version again, or check an etcd snapshot"))
		default:
			again := &finding.Report{} // of the same objects
			if err := c.checkEach(ctx, crd, version, scope, pruned, again); err != nil {
				return err
			}
			report.Add(again.Findings...)
		}
	}
	return nil
}

// Inspect gives each stored object of a CRD, as JSON in a version, to check, which must be safe for
// concurrent use. The report is empty if the cluster lacks the CRD or does not serve that version.
func (c *Client) Inspect(ctx context.Context, name, version string, check func(object []byte) ([]finding.Finding, error)) (*finding.Report, error) {
	report := &finding.Report{}
	crd, err := c.definition(ctx, name)
	switch {
	case isDeleted(err), err == nil && !crd.Serves(version):
		return report, nil
	case err != nil:
		return report, err
	case crd.isEstablished():
		asJSON := func(obj *jsontree.Value) ([]kube.Finding, error) {
			findings, err := check(obj.Append(nil))
			return kube.Resolve(obj, findings...), err
		}
		return report, orInterrupt(ctx, c.checkEach(ctx, crd, version, finding.Scope{}, asJSON, report))
	case version == crd.Served(crd.Storage())[0]: // once, for a caller that asks for each version
		report.Add(crd.notEstablished(finding.Warning))
	}
	return report, nil
}

// checkEach runs check on each object of a CRD, as the API server returns it in one version, and adds the findings to report. It
// uses every core.
func (c *Client) checkEach(ctx context.Context, crd *definition, version string, scope finding.Scope, check func(*jsontree.Value) ([]kube.Finding, error), report *finding.Report) error {
	pages := &lister{Client: c, resource: crd.resource(), scope: scope, versions: crd.Served(version), size: defaultPageSize}
	work := func(item *jsontree.Value) []finding.Finding {
		obj := item.Parsed()
		findings, err := check(obj)
		if err != nil {
			findings = append(findings, kube.NewFinding(finding.Error, finding.Unreadable, jsontree.Keys("kind"), err.Error(), "fix the CRD"))
		}
		if wanted := pages.versions[0]; kube.Version(obj) != wanted {
			findings = append(findings, kube.NewFinding(finding.Error, finding.Unconvertible, nil,
				"the API server cannot convert this object to "+wanted+", so every list request in that version fails", "fix or delete the object through "+kube.Version(obj)))
		}
		return kube.About(obj, findings)
	}
	add := func(findings []finding.Finding) error {
		report.Summary.Objects++
		report.Add(findings...)
		return nil
	}
	for !pages.done {
		p, err := pages.next(ctx)
		if err != nil {
			return err
		}
		if p.unlistable != "" {
			report.Add(pages.unlistableFinding(p))
		}
		if err := ordered.Stream(ctx, slices.Values(p.items), work, add); err != nil {
			return err
		}
	}
	return nil
}
