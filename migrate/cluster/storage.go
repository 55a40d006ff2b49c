package cluster

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

func crdResource() resource {
	return resource{schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}, "CustomResourceDefinition"}
}

// switchStorage switches the storage version of all CRDs before any is swept, so that their waits for in-flight writes overlap.
func (u *upgrader) switchStorage(ctx context.Context) error {
	for _, r := range u.plan.RoutesToSweep() {
		if !r.SwitchesStorage() || !u.SetStorage {
			continue
		}
		switch err := untilNoConflict(ctx, func() error { return u.setStorage(ctx, r) }); {
		case isFatal(ctx, err):
			return err
		case errors.Is(err, errObjectsNotReady): // the last scan reports the objects
		case err != nil:
			u.report.Add((&definition{r.Resource.CRD}).finding(finding.Error, finding.Unwritable, "switching the storage version: "+err.Error(), "fix the cause, and run again"))
		default:
			u.switched = append(u.switched, r)
		}
	}
	return nil
}

func (u *upgrader) preventsSwitch(p *upgrade.Problem) bool {
	isConvertible := p.Remedy == upgrade.RewriteFields && u.permits(p)
	if u.DryRun && isConvertible && u.converted[p.Resource.Name()].Has(keyFor(p.Object)) {
		return false // a real run would have converted the object by now
	}
	return u.plan.PreventsSwitch(p)
}

var errObjectsNotReady = errors.New("some objects are not ready for the new storage version")

func (u *upgrader) setStorage(ctx context.Context, r *upgrade.Route) error {
	planned := r.Resource.CRD
	// After the switch, anyone's write erases the old fields. So the objects are read again, just before.
	problems, err := u.plan.Rescan(ctx, r)
	if err != nil {
		return err
	}
	now, err := u.definition(ctx, planned.Name)
	switch {
	case err != nil:
		return err
	case now.Storage() == r.Storage:
		return nil // another shard was first
	case slices.ContainsFunc(problems, func(p upgrade.Problem) bool { return u.preventsSwitch(&p) }):
		return errObjectsNotReady
	case now.UID != planned.UID || !jsontree.Equal(now.Tree().At(versionsPath()), planned.Tree().At(versionsPath())):
		return fmt.Errorf("the versions of %s have changed since they were checked", planned.Name)
	}
	saved := newChange(storageChange, crdResource(), "v1", now.Tree())
	saved.set(jsontree.NewString(now.Storage()), jsontree.NewString(r.Storage))
	if err := u.saveChange(saved); err != nil {
		return err
	}
	return u.writeStorage(ctx, now, r.Storage, u.mode())
}

func versionsPath() jsontree.Path { return jsontree.Keys("spec", "versions") }

// writeStorage changes which of a CRD's versions is stored, and nothing else.
func (c *Client) writeStorage(ctx context.Context, crd *definition, version string, mode writeMode) error {
	versions := crd.Tree().At(versionsPath()).Map(func(_ jsontree.Step, v *jsontree.Value) *jsontree.Value {
		return v.With("storage", jsontree.NewBool(v.Get("name").Text() == version))
	})
	if mode == persist {
		c.log().InfoContext(ctx, "switching the storage version", "crd", crd.Name, "from", crd.Storage(), "to", version)
	}
	return c.edit(ctx, path.Join(crdsPath, crd.Name), crd.Tree(), versionsPath(), versions, mode)
}

func (u *upgrader) sweepCRDs(ctx context.Context) error {
	for _, r := range u.plan.RoutesToSweep() {
		// The server can neither make nor dry-run a write to a version that it does not store yet.
		isSwitched := slices.Contains(u.switched, r) && !u.DryRun
		awaitsSwitch := r.SwitchesStorage() && !isSwitched
		if awaitsSwitch || u.plan.HasReadFailure(r) {
			continue
		}
		crd, err := u.definition(ctx, r.Resource.Name())
		if err == nil && crd.Storage() != r.Storage {
			u.report.Add(crd.finding(finding.Error, finding.CRDChanged, fmt.Sprintf("the storage version is now %s instead of %s", crd.Storage(), r.Storage),
				"find what changes the CRD, such as an operator or a GitOps tool, and run again"))
			continue
		}
		if err == nil {
			u.report.Subjects = append(u.report.Subjects, crd.Name)
			err = u.migrate(ctx, u.newSweep, crd, u.report)
		}
		if isFatal(ctx, err) {
			return fmt.Errorf("%s: %w", r.Resource.Name(), err)
		} else if err != nil {
			u.report.Add((&definition{r.Resource.CRD}).finding(finding.Error, finding.Unwritable, err.Error(), ""))
		}
	}
	return nil
}

// newSweep returns a sweep that has a field checker if the target covers the CRD's kind.
func (u *upgrader) newSweep(crd *definition) (*sweep, error) {
	s, err := newSweep(u.Client, u.registry, crd, u.Options)
	if err != nil {
		return nil, err
	}
	s.converted = u.converted[crd.Name].Clone()
	if r := u.plan.Route(crd.Defines()); r != nil && crd.Version(r.Storage) != nil {
		s.removedVersions = r.RemovedVersions()
		s.keptOwners = r.KeptOwners()
		s.checker, err = r.NewFieldChecker(crd.CRD, s.storedIn())
	}
	return s, err
}
