package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
)

// RestoreOptions says how to restore.
type RestoreOptions struct {
	// Dir is a folder that [Options.Backup] filled, or any folder or file in it.
	Dir string
	// Force overwrites what was edited after the migration.
	Force bool
	// DryRun sends every write as a dry-run request, and changes nothing.
	DryRun bool
	// Settle is as in [Options]. It matters only if a storage version is switched back.
	Settle time.Duration
}

func (o RestoreOptions) mode() writeMode { return (&Options{DryRun: o.DryRun}).mode() }

// Restore puts back the fields of each backed-up object and their managers, and undoes an upgrade's other changes: to
// storage versions, ownerReferences, last-applied annotations and Helm releases. Where it switches a storage version back,
// it stores all of that CRD's objects again and trims storedVersions. It recreates no object, and writes no value that the server would drop.
//
// The summary's Converted counts the objects that it changed, and Unchanged those that needed no change. The registry's converters serve for
// a backup whose version is no longer served. If ctx ends first, the error is its cause, and the report covers what was done.
func (c *Client) Restore(ctx context.Context, registry *conversion.Registry, o RestoreOptions) (*finding.Report, error) {
	report := &finding.Report{}
	objects, changes, err := findBackups(ctx, o.Dir, report)
	if err != nil {
		return report, err
	}
	u := &undoer{Client: c, RestoreOptions: o, registry: registry, report: report, storage: map[string]string{}, undone: map[string]sets.Set[string]{}}
	// The changes come first: an object's old fields have a place only once its old version is the storage version again.
	if err := u.undoAll(ctx, changes); err != nil {
		return report, orInterrupt(ctx, err)
	}
	if err := u.restoreObjects(ctx, objects); err != nil {
		return report, orInterrupt(ctx, err)
	}
	if err := u.sweepUndoneVersions(ctx); err != nil {
		return report, orInterrupt(ctx, err)
	}
	return report, nil
}

// restoreObjects takes the backup files of each object.
func (u *undoer) restoreObjects(ctx context.Context, objects [][]string) error {
	sweeps := map[string]*sweep{} // they do not run, and only work on single objects
	for _, files := range objects {
		b, err := chooseBackup(files)
		if err != nil {
			return err
		}
		if sweeps[b.CRD] == nil {
			sweeps[b.CRD], err = u.sweepOf(ctx, b.CRD)
		}
		r := &restorer{undoer: u, backup: b, sweep: sweeps[b.CRD]}
		if err == nil {
			r.crd = r.sweep.crd
			err = untilNoConflict(ctx, func() error { return r.restore(ctx) })
		}
		switch {
		case isFatal(ctx, err):
			u.report.Add(r.findings...)
			return err
		case isDeleted(err):
			r.add(finding.Error, finding.LaterEdit, "", "the object no longer exists, and restore does not recreate objects: "+err.Error(), "to recreate the object, use the \"object\" field of the backup file")
		case err != nil:
			r.add(finding.Error, finding.Unwritable, "", err.Error(), "fix the cause, and run again")
		}
		u.report.Add(r.findings...)
		u.count(b, r.changed, len(r.findings) > 0)
	}
	return nil
}

// count adds one backup file to the summary. If nothing was changed, a finding means that something should have been.
func (u *undoer) count(b *backup, changed, hasFinding bool) {
	u.report.Subjects = append(u.report.Subjects, b.path)
	u.report.Summary.Objects++
	switch {
	case changed:
		u.report.Summary.Converted++
	case !hasFinding:
		u.report.Summary.Unchanged++
	}
}

func (u *undoer) sweepOf(ctx context.Context, name string) (*sweep, error) {
	crd, err := u.definition(ctx, name)
	if err != nil {
		return nil, err
	}
	if !crd.isEstablished() {
		return nil, errors.New("the object's CRD is not Established")
	}
	return u.newSweep(crd)
}

func (u *undoer) newSweep(crd *definition) (*sweep, error) {
	o := Options{Settle: u.Settle}
	if err := o.complete(); err != nil {
		return nil, err
	}
	s, err := newSweep(u.Client, u.registry, crd, o)
	if err != nil {
		return nil, err
	}
	s.undone = u.undone[crd.Name]
	s.removedVersions = sets.List(s.undone)
	return s, nil
}

// sweepUndoneVersions removes each storage version that the restore undid from storedVersions, where it would block the
// installation of the earlier release's CRD. It rewrites all of the CRD's objects, including those without a backup.
func (u *undoer) sweepUndoneVersions(ctx context.Context) error {
	if u.DryRun {
		return nil // the server cannot dry-run a write to a version that it does not store yet
	}
	for _, name := range slices.Sorted(maps.Keys(u.undone)) {
		swept := &finding.Report{}
		installed, err := u.definition(ctx, name)
		if err == nil && u.undone[name].HasAny(installed.Status.StoredVersions...) {
			err = u.migrate(ctx, u.newSweep, installed, swept)
		}
		for _, f := range swept.Findings {
			if strings.Contains(f.Hint, "--allow-loss") {
				f.Hint = "storedVersions still lists the newer version; remove the field and run again, or accept the loss with crdshift migrate --allow-loss " + name
			}
			u.report.Add(f)
		}
		u.report.Summary.Migrations = append(u.report.Summary.Migrations, swept.Summary.Migrations...)
		if isFatal(ctx, err) {
			return fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			u.report.Add(crd.Finding(name, finding.Error, finding.Unwritable, "rewriting the CRD's objects in the earlier version: "+err.Error(), "fix the cause, and run again"))
		}
	}
	return nil
}
