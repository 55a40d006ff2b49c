package snapshot

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// Audit counts each CRD's objects by their stored version, compares that with its storedVersions, and
// runs [conversion.Registry.Audit] on each object, by the snapshot's own schemas. It fails only if ctx ends.
func (s *Snapshot) Audit(ctx context.Context, registry *conversion.Registry) (*finding.Report, error) {
	report := &finding.Report{}
	report.Add(s.unreadableCRDs...)
	for _, r := range s.resources {
		storage := finding.Storage{CRD: r.Name, StorageVersion: r.Storage(), StoredVersions: append([]string{}, r.Status.StoredVersions...)}
		storage.Objects, storage.Unreadable = r.countByVersion()
		report.Subjects = append(report.Subjects, r.Name)
		report.Summary.Storage = append(report.Summary.Storage, storage)
		report.Add(checkStoredVersions(storage)...)
		if len(r.objects) == 0 {
			continue
		}
		k, err := r.kind(registry, "")
		if err != nil {
			report.Add(crd.Finding(r.Name, finding.Error, finding.Unreadable, err.Error(), "the CRD's objects were not checked"))
			continue
		}
		if err := runner.Run(ctx, liveObjects{s.file, r, k}, runner.Check(nil, stored.Audit), report); err != nil {
			return report, err
		}
	}
	engine.CountStranded(report)
	return report, nil
}

func checkStoredVersions(s finding.Storage) (findings []finding.Finding) {
	for _, version := range slices.Sorted(maps.Keys(s.Objects)) {
		if !slices.Contains(s.StoredVersions, version) {
			findings = append(findings, crd.Finding(s.CRD, finding.Error, finding.UntrueStoredVersions,
				fmt.Sprintf("storedVersions does not list %s, but %d objects are stored in that version", version, s.Objects[version]),
				"those objects cannot be read once that version is removed; run crdshift migrate "+s.CRD))
		}
	}
	for _, version := range s.StoredVersions {
		if version != s.StorageVersion && s.Objects[version]+s.Unreadable == 0 {
			findings = append(findings, crd.Finding(s.CRD, finding.Note, finding.UntrueStoredVersions,
				"storedVersions lists "+version+", but no object is stored in that version", "crdshift migrate "+s.CRD+" removes it from the list"))
		}
	}
	return findings
}

// Inspect gives each object of a CRD, as JSON in a version, to check, which must be safe for concurrent
// use. An object that the registry cannot convert to that version is a finding, and so is a CRD that cannot be read.
func (s *Snapshot) Inspect(ctx context.Context, registry *conversion.Registry, name, version string, check func(object []byte) ([]finding.Finding, error)) (*finding.Report, error) {
	report := &finding.Report{}
	report.Add(s.Unreadable(name)...)
	task := runner.Check(nil, func(k *engine.Kind, obj *jsontree.Value) ([]kube.Finding, error) {
		if kube.Version(obj) != version {
			obj, _, _ = stored.Move(k, obj, version, stored.Options{Loss: engine.AllowLoss})
		}
		if obj == nil {
			return []kube.Finding{kube.NewFinding(finding.Warning, finding.Unconvertible, nil,
				"the object cannot be converted to "+version+" offline, so it was not checked in that version", "pass --rules, or use --cluster")}, nil
		}
		return runner.JSONChecker(check)(k, obj)
	})
	for _, r := range s.resources {
		if r.Name != name || r.Version(version) == nil {
			continue
		}
		k, err := r.kind(registry, "")
		if err != nil {
			return report, err
		}
		if err := runner.Run(ctx, liveObjects{s.file, r, k}, task, report); err != nil {
			return report, err
		}
	}
	return report, nil
}

// liveObjects is the [runner.Source] of the last revision of each of a resource's objects, in the order of their keys.
type liveObjects struct {
	file     *etcdfile.File
	resource *resource
	kind     *engine.Kind
}

func (l liveObjects) Each(_ context.Context, yield func(runner.Batch) bool) error {
	for _, key := range l.resource.keys() {
		if !yield(&object{resource: l.resource, kind: l.kind, key: key, Record: l.file.Get(l.resource.objects[key].revision)}) {
			break
		}
	}
	return nil
}

// object is one revision of a custom resource. As a [runner.Batch] it is only reported on.
type object struct {
	etcdfile.Record
	resource *resource
	kind     *engine.Kind
	key      string

	value  *jsontree.Value
	err    error // why there is no value
	result runner.Result
}

func (o *object) Read(_ context.Context, task runner.Task) {
	if o.value, o.err = decode(o.Value); o.err == nil {
		o.result = task.Do(o.kind, o.value)
	}
}

func (o *object) Write(_ context.Context, report *finding.Report) error {
	report.Summary.Objects++
	report.Add(o.findings()...)
	return nil
}

func (o *object) findings() []finding.Finding {
	if o.err != nil {
		return []finding.Finding{o.resource.unreadable(o.key, o.err)}
	}
	return kube.About(o.value, o.result.Findings)
}
