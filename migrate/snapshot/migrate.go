package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/ordered"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// Options says what to migrate.
type Options struct {
	// Out is the new snapshot, which must not exist. With "", nothing is written: it is a dry run.
	Out string
	// CRDs names those to migrate. By default it is each that lists or has objects in an old version.
	CRDs []string
	// Version, like v1 or example.org/v1, becomes the storage version of the named
	// CRDs or, with no names, of those that have it and a converter.
	Version string
	// AllowLoss relabels the objects of a CRD with no converter even if the new version lacks one of their fields.
	// It also lets an operator's own webhook lose one.
	AllowLoss bool
}

// Migrate writes a snapshot in which the objects, their old revisions too, are in their CRD's storage version.
// What it cannot convert stays as it is, with an error finding, and so does that CRD's storedVersions.
// After an error, such as rules that do not fit the schemas, there is no output.
func (s *Snapshot) Migrate(ctx context.Context, registry *conversion.Registry, o Options) (*finding.Report, error) {
	plans, err := s.choose(registry, o)
	if err != nil {
		return nil, err
	}
	var options stored.Options
	if o.AllowLoss {
		options.Loss = engine.AllowLoss
	}
	report := &finding.Report{}
	report.Add(s.Unreadable(o.CRDs...)...)
	report.Add(s.skippedCRDs(plans, o)...)
	run := func(put func(etcdfile.Record) error) error {
		m := &migration{Snapshot: s, plans: plans, put: put}
		if err := runner.Run(ctx, m, runner.Migrate(nil, nil, options), report); err != nil {
			return err
		}
		return m.finish(report)
	}
	if o.Out == "" {
		err = run(func(etcdfile.Record) error { return nil })
	} else {
		err = s.file.Rewrite(o.Out, run)
	}
	if err != nil {
		return nil, err
	}
	engine.CountStranded(report)
	return report, nil
}

// migration is the [runner.Source] of every revision of every key. All are put into the new snapshot, changed or not.
type migration struct {
	*Snapshot
	plans map[*resource]*plan
	put   func(etcdfile.Record) error
}

func (m *migration) Each(_ context.Context, yield func(runner.Batch) bool) error {
	for records := range ordered.Batches(m.file.Records(), 32) {
		if !yield(&revisions{migration: m, records: records}) {
			break
		}
	}
	return nil
}

// revisions is a [runner.Batch] of records, of which some are objects to migrate.
type revisions struct {
	*migration
	records []etcdfile.Record
	objects []*object
}

func (b *revisions) Read(ctx context.Context, task runner.Task) {
	var calls sync.WaitGroup
	defer calls.Wait()
	for i, record := range b.records {
		r, key := b.resourceOf(record)
		if b.plans[r] == nil || b.plans[r].kind == nil || record.Deleted {
			continue
		}
		o := &object{Record: record, resource: r, kind: b.plans[r].kind, key: key}
		b.objects = append(b.objects, o)
		if o.kind.Remote() != nil {
			calls.Go(func() { b.records[i] = o.migrated(ctx, task) }) // so that they share requests
		} else {
			b.records[i] = o.migrated(ctx, task)
		}
	}
}

// migrated returns the object's record after the task, or as it is if that fails.
func (o *object) migrated(ctx context.Context, task runner.Task) etcdfile.Record {
	o.Read(ctx, task)
	if o.result.Object == nil || o.result.Object == o.value {
		return o.Record
	}
	changed, err := withObject(o.Record, o.result.Object)
	if err != nil {
		o.result = runner.Result{Findings: []kube.Finding{kube.NewFinding(finding.Error, finding.Unwritable, nil, err.Error(), "")}}
		return o.Record
	}
	return changed
}

func (b *revisions) Write(context.Context, *finding.Report) error {
	for _, o := range b.objects {
		b.plans[o.resource].count(o)
	}
	for _, record := range b.records {
		if err := b.put(record); err != nil {
			return err
		}
	}
	return nil
}

func withObject(record etcdfile.Record, obj *jsontree.Value) (etcdfile.Record, error) {
	value, err := encode(obj, record.Value)
	if err != nil {
		return record, err
	}
	return record.WithValue(value)
}

func (p *plan) count(o *object) {
	switch isLive := o.resource.objects[o.key].revision == o.Revision; {
	case !isLive && o.result.Object == nil:
		p.stale++
		return
	case !isLive:
		return
	case o.result.Object == nil:
		p.Failed++
	case o.result.Object != o.value, p.converted.Has(o.Revision):
		p.Rewritten++
	default:
		p.Unchanged++
	}
	p.findings = append(p.findings, o.findings()...)
}

// finish writes each CRD again whose storedVersions or storage version changes, and reports on them.
func (m *migration) finish(report *finding.Report) error {
	for _, r := range m.resources {
		p := m.plans[r]
		switch {
		case p == nil:
			continue
		case p.DryRun:
		case p.kind != nil && p.Failed == 0:
			p.StoredVersions = []string{p.StorageVersion}
			if err := m.trim(r, p.StorageVersion); err != nil {
				return fmt.Errorf("the CRD %s: %w", r.Name, err)
			}
		case p.StorageVersion != r.Storage(): // their next write would lose what held them back
			return fmt.Errorf("nothing was written: %d objects of %s cannot be converted, so its storage version cannot change to %s; pass --dry-run to list them", p.Failed, r.Name, p.StorageVersion)
		}
		p.addTo(report)
	}
	return nil
}

// trim makes a version the CRD's storage version, and its only stored one.
func (m *migration) trim(r *resource, storage string) error {
	record, err := r.trimmed(m.file.Get(r.revision), storage)
	if err != nil {
		return err
	}
	return m.put(record)
}

func (p *plan) addTo(report *finding.Report) {
	slices.SortStableFunc(p.findings, func(a, b finding.Finding) int {
		return strings.Compare(a.Object.Namespace+"/"+a.Object.Name, b.Object.Namespace+"/"+b.Object.Name)
	})
	report.Add(p.findings...)
	if p.stale > 0 && p.Failed == 0 {
		report.Add(crd.Finding(p.CRD, finding.Warning, finding.Unconvertible,
			fmt.Sprintf("%d old revisions of the CRD's objects cannot be converted", p.stale), "restore with --mark-compacted, so that nothing reads them"))
	}
	report.Summary.Objects += p.Objects()
	report.Summary.Converted += p.Rewritten
	report.Summary.Migrations = append(report.Summary.Migrations, p.Migration)
	report.Subjects = append(report.Subjects, p.CRD)
}
