package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
)

// The defaults of [Options].
const (
	// DefaultSettle is longer than the 34 seconds that the API server gives a write.
	DefaultSettle  = crd.WriteGracePeriod
	DefaultWorkers = 16
)

// Options says how to migrate. The zero value is the safe way.
type Options struct {
	// CRDs has names like widgets.example.org. With none, it is every CRD that still lists an old stored version.
	CRDs []string
	// DryRun sends every write as a dry-run request, and changes nothing.
	DryRun bool
	// NoVerify skips the dry-run write that finds what a conversion would lose.
	NoVerify bool
	// AllowLoss rewrites objects that lose a field, with a warning.
	AllowLoss bool
	// Backup is a folder in which each object is saved before it is rewritten.
	Backup string
	// Settle is how long after the CRD's versions changed the sweep may start,
	// since a write that began before can still store the old version. 0 means
	// [DefaultSettle], and a negative value no wait.
	Settle time.Duration
	// Workers is the number of objects in flight. 0 means [DefaultWorkers].
	Workers int
	// PageSize is the number of objects between checkpoints. 0 means 500.
	PageSize int
	Shard    Shard
	// Progress, if set, is called after each object, by one goroutine at a time. total is an estimate.
	// subject is the name of a CRD or, in [Client.Upgrade], also of a step, such as "converting fields".
	Progress func(subject string, done, total int)
}

// complete fills in the defaults, and fails if a number is out of range.
func (o *Options) complete() error {
	o.Settle = cmp.Or(o.Settle, DefaultSettle)
	o.Workers = cmp.Or(o.Workers, DefaultWorkers)
	o.PageSize = cmp.Or(o.PageSize, defaultPageSize)
	o.Shard.Count = cmp.Or(o.Shard.Count, 1)
	isShard := o.Shard.Index >= 0 && o.Shard.Index < o.Shard.Count
	if !isShard || o.Workers < 0 || o.PageSize < 0 {
		return errors.New("Shard.Index must be from 0 to Shard.Count-1, and Workers and PageSize must not be negative")
	}
	return nil
}

// makeBackupFolder is called before the first write, so that a wrong path stops the run.
func (o *Options) makeBackupFolder() error {
	if !o.backsUp() {
		return nil
	}
	if err := atomicfile.MkdirAll(o.Backup); err != nil {
		return fmt.Errorf("%w: %w", errBackup, err)
	}
	return nil
}

func (o *Options) backsUp() bool { return o.Backup != "" && !o.DryRun }

func (o *Options) mode() writeMode {
	if o.DryRun {
		return dryRun
	}
	return persist
}

// Shard is one of Count parts of the objects, counted from 0. The zero value is all of them.
type Shard struct{ Index, Count int }

// has must never change: shards of different releases may work side by side.
func (s Shard) has(k key) bool {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(k))
	return int(hash.Sum64()>>8%uint64(s.Count)) == s.Index
}

// Migrate has the API server store each object again in its CRD's storage
// version, moves its managedFields there, and then trims the CRD's
// storedVersions. It resumes from a checkpoint if one is there. The registry's
// converters, which it need not have, help to translate managedFields.
//
// An object that cannot be migrated is a finding, and keeps storedVersions as
// it is. An error means that the work on some CRD could not start or go on; the
// report covers what was done.
func (c *Client) Migrate(ctx context.Context, registry *conversion.Registry, o Options) (*finding.Report, error) {
	report := &finding.Report{}
	if err := o.complete(); err != nil {
		return report, err
	}
	crds, err := c.selected(ctx, o.CRDs)
	if err != nil {
		return report, err
	}
	if err := o.makeBackupFolder(); err != nil {
		return report, err
	}
	defer engine.CountStranded(report)
	start := func(crd *definition) (*sweep, error) { return newSweep(c, registry, crd, o) }
	var errs []error
	for _, crd := range crds {
		report.Subjects = append(report.Subjects, crd.Name)
		if !crd.isEstablished() {
			report.Add(crd.notEstablished(finding.Error))
		} else if err := c.migrate(ctx, start, crd, report); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", crd.Name, err))
		}
		if ctx.Err() != nil {
			return report, errors.Join(append(errs, context.Cause(ctx))...)
		}
	}
	return report, errors.Join(errs...)
}

// selected reads all the CRDs first, so that a wrong name stops the run before any write.
func (c *Client) selected(ctx context.Context, names []string) (crds []*definition, err error) {
	for _, name := range names {
		crd, err := c.definition(ctx, name)
		if isDeleted(err) {
			err = fmt.Errorf("%w; kubectl get crds lists the names", err)
		}
		if err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
	if len(names) > 0 {
		return crds, nil
	}
	all, err := c.definitions(ctx)
	return slices.DeleteFunc(all, (*definition).IsMigrated), err
}

// migrate sweeps a CRD's objects. It starts again if the CRD changes during the sweep, for example because a CA is renewed.
func (c *Client) migrate(ctx context.Context, start func(*definition) (*sweep, error), crd *definition, report *finding.Report) error {
	const maxSweeps = 3
	var previous *sweep
	for sweeps := 1; ; sweeps++ {
		s, err := start(crd)
		if err != nil {
			return err
		}
		err = s.run(ctx)
		s.inherit(previous)
		changed, isChange := errors.AsType[crdChanged](err)
		keepsStorage := isChange && changed.now.Storage() == s.storage && changed.now.UID == crd.UID
		switch {
		case keepsStorage && sweeps < maxSweeps:
			c.log().InfoContext(ctx, "the CRD changed; starting again", "crd", crd.Name)
			crd = changed.now
			previous = s
			continue
		case isChange:
			s.findings = append(s.findings, crd.finding(finding.Error, finding.CRDChanged,
				fmt.Sprintf("the CRD changed during the migration to %s, and its storage version is now %s", s.storage, changed.now.Storage()),
				"find what changes the CRD, such as an operator or a GitOps tool, and run again"))
			s.counts.StoredVersions = changed.now.Status.StoredVersions
			err = nil
		}
		s.addTo(report)
		return err
	}
}
