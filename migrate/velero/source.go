package velero

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/runner"
)

// kindsIn returns the catalog's kinds by the name of their folder in the backup.
func (a *Archive) kindsIn(known *catalog.Catalog) map[string]*engine.Kind {
	kinds := map[string]*engine.Kind{}
	for _, k := range known.Kinds() {
		kinds[k.Name] = k
	}
	// Without a CRD a kind's plural is only a guess, and a kind may be in a group that it has left.
	for e, h := range a.heads {
		if k := known.Lookup(h.gvk.GroupKind()); k != nil && kinds[e.resource] == nil {
			kinds[e.resource] = k
		}
	}
	return kinds
}

// source is the [runner.Source] of an archive's entries. prepare says what becomes of each.
type source struct {
	archive *Archive
	prepare func(*file) runner.Batch
}

var errStopped = errors.New("no more entries are wanted")

func (s source) Each(ctx context.Context, yield func(runner.Batch) bool) error {
	err := s.archive.each(ctx, func(header *tar.Header, e entry, data []byte) error {
		if !yield(s.prepare(&file{archive: s.archive, header: header, entry: e, data: data})) {
			return errStopped
		}
		return nil
	})
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

// file is one entry. As a [runner.Batch] it is only reported on.
type file struct {
	entry
	archive *Archive
	header  *tar.Header
	data    []byte
	kind    *engine.Kind // nil unless the entry is to be given to the task

	value  *jsontree.Value
	result runner.Result
}

func (f *file) Read(_ context.Context, task runner.Task) {
	if f.kind == nil {
		return
	}
	var err error
	if f.value, err = jsontree.Parse(f.data); err != nil {
		f.result.Findings = []kube.Finding{kube.NewFinding(finding.Error, finding.Unreadable, nil, fmt.Sprint("the object is not JSON: ", err), "")}
		return
	}
	if found := kube.Type(f.value).GroupKind(); !isOfKind(f.value, f.kind) {
		f.result.Findings = []kube.Finding{kube.NewFinding(finding.Error, finding.Unreadable, nil, fmt.Sprintf("the object is a %s, but it is in the folder for %s", found, f.kind.GroupKind), "")}
		return
	}
	f.result = task.Do(f.kind, f.value)
	pruned := f.checkPruned()
	f.result.Findings = append(pruned, f.result.Findings...)
	if kube.HasError(pruned) {
		f.result.Object, f.result.Skipped = nil, false
	}
}

// isOfKind also takes an object in a group that the kind has left.
func isOfKind(obj *jsontree.Value, k *engine.Kind) bool {
	found := kube.Type(obj)
	return found.Kind == k.Kind && (found.Group == k.Group || k.Version(k.VersionOf(obj)) != nil)
}

func (f *file) Write(_ context.Context, report *finding.Report) error {
	switch {
	case f.kind != nil:
		f.report(report)
	case f.resource != "" && !f.isDuplicate():
		report.Skip(f.resource)
	}
	return nil
}

func (f *file) report(report *finding.Report) {
	name := f.archive.path + "/" + f.header.Name
	report.Subjects = append(report.Subjects, name)
	f.result.Report(report, f.value, name)
}

// isDuplicate reports whether the entry is the second copy of an object in its preferred version.
func (f *file) isDuplicate() bool {
	return strings.HasSuffix(f.folder, preferred) && !f.archive.isMain(f.entry)
}
