package snapshot

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/stored"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

func (u *upgrader) rewriteFields(context.Context) error {
	rewriters := map[*upgrade.Route]*rewriter{}
	for _, p := range u.plan.Tasks(upgrade.RewriteFields, u.Permits) {
		if rewriters[p.Route] == nil {
			r, err := u.newRewriter(p.Route)
			if err != nil {
				return fmt.Errorf("the CRD %s: %w", p.Resource.Name(), err)
			}
			rewriters[p.Route] = r
		}
		err := u.draft.Update(p.Resource, p.Object, upgrade.Whole, func(obj *jsontree.Value) (*jsontree.Value, error) {
			out, findings, err := rewriters[p.Route].rewrite(obj)
			u.report.Add(kube.About(obj, findings)...)
			if out == nil {
				return obj, err
			}
			u.converted.Insert(u.draft.crd(p.Resource).objects[path.Join(p.Object.Namespace, p.Object.Name)].revision)
			return out, nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", p.Object, err)
		}
	}
	return nil
}

// rewriter converts the fields of one CRD's objects in place.
type rewriter struct {
	*stored.Rewriter
	route   *upgrade.Route
	kind    *engine.Kind
	checker *upgrade.FieldChecker
}

func (u *upgrader) newRewriter(route *upgrade.Route) (_ *rewriter, err error) {
	r := &rewriter{route: route}
	if r.kind, err = u.draft.crd(route.Resource).kind(u.registry, ""); err != nil {
		return nil, err
	}
	if r.checker, err = route.NewFieldChecker(route.Resource.CRD, route.Resource.CRD.Status.StoredVersions); err != nil {
		return nil, err
	}
	r.Rewriter, err = stored.NewRewriter(r.kind)
	return r, err
}

// rewrite returns nil if the object stays as it is.
func (r *rewriter) rewrite(obj *jsontree.Value) (_ *jsontree.Value, findings []kube.Finding, _ error) {
	if r.kind.HasWebhook() { // the field checker must see the webhook's result
		if obj, findings = stored.Sweep(r.kind, obj, nil, nil, engine.RefuseLoss); obj == nil {
			return nil, findings, nil
		}
	}
	view, err := asServed(r.route.Resource.CRD, obj)
	if err != nil {
		return nil, nil, err
	}
	verdict := r.checker.Object(view, r.checker.AddOldFields(nil, view))
	if verdict.Rewritten == nil {
		return nil, nil, nil // the last scan reports why
	}
	out, written := r.Rewrite(obj, verdict)
	if out == nil {
		return nil, written, nil
	}
	notes := slices.DeleteFunc(verdict.Notes, func(f kube.Finding) bool { return f.Severity == finding.Error })
	return out, slices.Concat(findings, written, notes), nil
}
