package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/helm"
)

func holdsReleases(r *Resource) bool {
	return r.Group == "" && (r.Resource == "secrets" || r.Resource == "configmaps")
}

// ReleaseName names a Helm release.
type ReleaseName struct{ Namespace, Name string }

// Histories returns the history of each Helm release that is stored in a resource's objects, within a scope.
func Histories(ctx context.Context, source Source, r *Resource, scope finding.Scope) (map[ReleaseName]helm.History, error) {
	scope.Selector = strings.TrimSuffix(helm.Selector+","+scope.Selector, ",")
	histories := map[ReleaseName]helm.History{}
	err := source.List(ctx, Query{Resource: r, Version: r.Version, Scope: scope, Depth: Metadata}, func(obj *jsontree.Value) {
		if revision, ok := helm.RevisionOf(obj); ok {
			revision.Release = intern(revision.Release)
			revision.Status = intern(revision.Status)
			name := ReleaseName{kube.Identify(obj).Namespace, revision.Release}
			histories[name] = append(histories[name], revision)
		}
	})
	return histories, err
}

// releases looks at each release in the namespace. The scope's selector applies to the objects in its manifest.
func (s *scan) releases(ctx context.Context) error {
	histories, err := Histories(ctx, s.source, s.resource, finding.Scope{Namespace: s.Scope.Namespace})
	if err != nil {
		return err
	}
	for _, name := range slices.SortedFunc(maps.Keys(histories), func(a, b ReleaseName) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	}) {
		repair, err := s.ConvertRelease(ctx, s.resource, name, histories[name])
		switch {
		case errors.As(err, &unreadable{}):
			s.add(notChecked("the Helm release "+name.Namespace+"/"+name.Name, err, "if the release is corrupt, Helm cannot read it either; check with helm history"))
		case err != nil:
			return err
		case repair.Problem != nil:
			s.add(*repair.Problem)
		}
		s.add(repair.erased...)
	}
	return nil
}

// Repair is the set of writes that moves one Helm release off the removed versions.
type Repair struct {
	// Problem is nil if it needs nothing.
	Problem *Problem
	// Records are the revisions in use, converted, to be written again in this order. There are none if no manifest changes.
	Records []*helm.Record
	// Superseded are the deployed revisions that are to be marked so, once the new ones are written.
	Superseded []helm.Revision
	// Was has the type of each object that they change.
	Was []finding.Object

	erased []Problem // of the release's objects, which no repair brings back
	next   int
	target string
}

// Revisions returns the Secrets or ConfigMaps to create, in order. Creating the next
// number is the guard, since Helm must do the same before it changes anything.
func (r Repair) Revisions(now time.Time) (objects []*jsontree.Value) {
	for i, record := range r.Records {
		objects = append(objects, record.Repair(r.next+i, fmt.Sprintf("revision %d, with API versions for %s", record.Number, r.target), now))
	}
	return objects
}

// unreadable marks an error that affects only one release.
type unreadable struct{ error }

// ConvertRelease reads the revisions of a release that Helm still uses, and converts their objects that are in a removed version.
func (p *Plan) ConvertRelease(ctx context.Context, resource *Resource, name ReleaseName, history helm.History) (Repair, error) {
	c := &releaseConversion{Plan: p, name: name}
	c.selector, _ = labels.Parse(p.Scope.Selector) // the source has taken it
	c.live = func(r *Route, obj *jsontree.Value) (*jsontree.Value, error) {
		id, namespace := kube.Identify(obj), ""
		if r.Resource.Namespaced {
			namespace = cmp.Or(id.Namespace, name.Namespace)
		}
		return p.source.Get(ctx, r.Resource, r.Resource.Version, namespace, id.Name)
	}
	var records []*helm.Record
	unfinished := false
	inUse := history.InUse()
	if c.runsAsHook = name == p.HookOf && history.IsBusy(); c.runsAsHook {
		inUse = []helm.Revision{history.Last()} // Helm has read the deployed one before it runs a hook, and is about to supersede it
	}
	for _, revision := range inUse {
		obj, err := p.source.Get(ctx, resource, resource.Version, name.Namespace, revision.Name())
		if err != nil || obj == nil {
			return Repair{}, err
		}
		record, err := helm.Decode(obj)
		if err != nil {
			return Repair{}, unreadable{err}
		}
		if record.IsRepair() && record.Status == helm.Deployed && len(history.Deployed()) > 1 {
			unfinished = true
		}
		edit := func(obj *jsontree.Value) *jsontree.Value {
			if revision.Status == helm.Deployed { // a failed upgrade may have written nothing
				c.checkErased(obj)
			}
			return c.object(obj)
		}
		if record, err = record.Edit(helm.Editor{Concerns: p.mayBeOld, Object: edit}); err != nil {
			return Repair{}, unreadable{err}
		}
		records = append(records, record)
	}
	repair := Repair{Problem: c.problem(history), Was: c.was, erased: c.erased, next: history.Last().Number + 1, target: p.Target()}
	blocks := repair.Problem != nil && repair.Problem.Severity == finding.Error
	switch {
	case repair.Problem != nil && repair.Problem.Remedy == NewRevision:
		repair.Records = records
		repair.Superseded = history.Deployed()
	case unfinished && c.hasTargetKind && !blocks:
		repair.Problem = new(Problem{cause: unfinishedEdit, subject: "Helm release", Finding: finding.Finding{
			Severity: finding.Warning, Code: finding.OldHelmRelease, Message: fmt.Sprintf("an interrupted migration left the Helm release %q with two deployed revisions", name.Name),
		}}.withRemedy(NewRevision, "marks the older revision as superseded"))
		repair.Superseded = history.Deployed()[:len(history.Deployed())-1]
	case repair.Problem == nil:
		return repair, nil
	}
	repair.Problem.Resource = resource
	repair.Problem.Release = name.Name
	repair.Problem.Object = finding.Object{APIVersion: "v1", Kind: resource.Kind, Namespace: name.Namespace, Name: history.Last().Name()}
	return repair, nil
}

// LabelsOf returns an object's labels, for a selector.
func LabelsOf(obj *jsontree.Value) labels.Set {
	set := labels.Set{}
	for _, m := range obj.Get("metadata").Get("labels").Members() {
		set[m.Name] = m.Value.Text()
	}
	return set
}
