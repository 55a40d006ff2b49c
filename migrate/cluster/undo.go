package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// undoer is one run of a restore. It undoes the changes to storage versions, metadata and Helm releases, and a [restorer] restores
// each object's own fields. It is not safe for concurrent use.
type undoer struct {
	*Client
	RestoreOptions
	registry *conversion.Registry
	report   *finding.Report
	// storage has the storage version that this run has put back, or that a dry run would have, by CRD.
	storage map[string]string
	// undone has the versions that a migration switched a CRD to, and that this run or an earlier one has switched away from.
	undone map[string]sets.Set[string]
	served map[schema.GroupKind][]string
	// removedRevisions has the addresses of the revisions that are deleted, or would be but for a dry run.
	removedRevisions sets.Set[string]
	// earlier has, for a change, the values that its field had before any earlier one.
	earlier map[*backup][]*jsontree.Value
}

// undoAll undoes the changes from the last to the first. A failure of one change is a finding, and only other failures are errors.
func (u *undoer) undoAll(ctx context.Context, changes []*backup) error {
	if len(changes) == 0 {
		return nil
	}
	lists, _, err := u.discover(ctx)
	if err != nil {
		return err
	}
	u.served = servedVersions(lists)
	u.removedRevisions = sets.Set[string]{}
	u.earlier = map[*backup][]*jsontree.Value{}
	slices.SortStableFunc(changes, func(a, b *backup) int { return a.Change.Time.Compare(b.Change.Time) })
	// The server's clock is known only to the second, so it cannot tell that a switch came before the other changes.
	isSwitch := func(b *backup) bool { return b.Change.Type == storageChange }
	isOther := func(b *backup) bool { return !isSwitch(b) }
	changes = slices.Concat(slices.DeleteFunc(slices.Clone(changes), isOther), slices.DeleteFunc(changes, isSwitch))
	values := map[string][]*jsontree.Value{} // by field
	for _, b := range changes {
		field := fmt.Sprintln(b.Change.Type, b.Change.UID, b.Change.before().Get("uid"))
		values[field] = append(values[field], b.Change.before())
		u.earlier[b] = values[field]
	}
	undo := map[changeType]func(context.Context, *backup) (bool, error){
		storageChange: u.undoStorage, ownerChange: u.undoEdit, lastAppliedChange: u.undoEdit, releaseChange: u.undoRelease,
	}
	for _, b := range slices.Backward(changes) {
		changed := false
		earlierFindings := len(u.report.Findings)
		err := untilNoConflict(ctx, func() (err error) {
			changed, err = undo[b.Change.Type](ctx, b)
			return err
		})
		if isFatal(ctx, err) {
			return err
		} else if err != nil && !isDeleted(err) {
			u.addError(b, finding.Unwritable, err.Error(), "fix the cause, and run again")
		}
		u.count(b, changed && err == nil, len(u.report.Findings) > earlierFindings)
	}
	return nil
}

func (u *undoer) addError(b *backup, code finding.Code, message, hint string) {
	object := b.Change.Object
	u.report.Add(finding.Finding{Severity: finding.Error, Code: code, Message: object.String() + ": " + message, Hint: hint, File: b.path, Object: object})
}

// isStillServed reports whether the cluster serves every type that a change needs. It adds an error if not.
func (u *undoer) isStillServed(b *backup) bool {
	for _, needed := range b.Change.Needs {
		if gvk := schema.FromAPIVersionAndKind(needed.APIVersion, needed.Kind); !slices.Contains(u.served[gvk.GroupKind()], gvk.Version) {
			u.addError(b, finding.RemovedVersion, fmt.Sprintf("the %s change was not undone, because %s %s is no longer served", b.Change.Type, needed.APIVersion, needed.Kind),
				"install the earlier CRDs first, and run again")
			return false
		}
	}
	return true
}

// needsUndo reports whether a field with the value now must be restored. It adds an error if someone else has changed the field.
func (u *undoer) needsUndo(b *backup, now *jsontree.Value) bool {
	switch {
	case slices.ContainsFunc(u.earlier[b], func(v *jsontree.Value) bool { return jsontree.Equal(v, now) }):
		return false
	case !jsontree.Equal(now, b.Change.after()) && !u.Force:
		u.addError(b, finding.LaterEdit, fmt.Sprintf("the %s was changed after the migration", b.Change.Type), "pass --force to overwrite the change")
		return false
	}
	return u.isStillServed(b)
}

func (u *undoer) undoEdit(ctx context.Context, b *backup) (changed bool, _ error) {
	c := b.Change
	served := u.served[schema.GroupKind{Group: c.groupVersion().Group, Kind: c.Object.Kind}]
	if len(served) == 0 {
		return false, errors.New("the cluster no longer serves this kind")
	}
	version := c.version()
	if !slices.Contains(served, version) {
		version = served[0]
	}
	// A write through any other version of a custom resource could lose fields.
	if crd, err := u.definition(ctx, c.resource().String()); err == nil && crd.Serves(crd.Storage()) {
		version = crd.Storage()
	}
	address := c.resource().path(version, keyFor(c.Object), "")
	now, err := u.do(ctx, request{path: address})
	if err != nil {
		return false, err
	}
	// What has been removed or made anew since names no version that the migration chose.
	field := c.field(now)
	isGone := metadata(now, "uid").Text() != c.UID || field == nil || now.At(field) == nil
	if isGone || !u.needsUndo(b, now.At(field)) {
		return false, u.finishEdit(ctx, address, now)
	}
	return true, u.edit(ctx, address, now, field, c.before(), u.mode())
}

// finishEdit returns a field to its manager if an interrupted run has already changed the field.
func (u *undoer) finishEdit(ctx context.Context, address string, obj *jsontree.Value) error {
	if u.DryRun || !slices.ContainsFunc(managedFields(obj).Items(), ownership.IsDeputy) {
		return nil
	}
	return u.returnOwnership(ctx, address, obj, nil)
}

func (u *undoer) undoStorage(ctx context.Context, b *backup) (changed bool, _ error) {
	crd, err := u.definition(ctx, b.Change.Object.Name)
	if err != nil {
		return false, err
	}
	version := b.Change.before().Text()
	now := cmp.Or(u.storage[crd.Name], crd.Storage())
	b.Change.Needs = []finding.Object{crd.object(version, "")}
	if !u.needsUndo(b, jsontree.NewString(now)) {
		if slices.ContainsFunc(u.earlier[b], func(v *jsontree.Value) bool { return v.Text() == now }) {
			u.markUndone(crd.Name, b.Change.after().Text(), now)
		}
		return false, u.finishEdit(ctx, path.Join(crdsPath, crd.Name), crd.Tree())
	}
	if !u.Force {
		if lost, err := u.firstErased(ctx, crd, now, version); err != nil {
			return false, err
		} else if lost != "" {
			u.addError(b, finding.DroppedField, fmt.Sprintf("the storage version was not restored, because with %s the next write would erase %s", version, lost),
				"remove the fields that only "+now+" has, and run again; --force switches the storage version anyway")
			return false, nil
		}
	}
	if err := u.writeStorage(ctx, crd, version, u.mode()); err != nil {
		return false, err
	}
	u.storage[crd.Name] = version
	u.markUndone(crd.Name, now, version)
	return true, nil
}

func (u *undoer) markUndone(crd, version, storage string) {
	if version != storage {
		u.undone[crd] = u.undone[crd].Clone().Insert(version)
	}
}

// firstErased returns the first field of any object that the version from has and the version to would prune, or "". Defaults and
// the status do not count, because the API server and the controller set them again.
func (c *Client) firstErased(ctx context.Context, crd *definition, from, to string) (lost string, _ error) {
	if pruned, err := crd.PrunedField(from, to); err != nil || pruned == nil {
		return "", err
	}
	err := liveSource{Client: c}.List(ctx, upgrade.Query{Resource: upgrade.ResourceOf(crd.CRD), Version: from}, func(obj *jsontree.Value) {
		body := kube.Body(obj).With("status", nil)
		kept, _ := crd.shape(to).PruneUnknown(body)
		if fields := loss.OfData(body, crd.shape(from).WithDefaults(kept)); len(fields) > 0 {
			lost = cmp.Or(lost, fmt.Sprintf("%s of %s", fields[0].Path, kube.Identify(obj)))
		}
	})
	return lost, err
}
