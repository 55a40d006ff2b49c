package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// findBackups returns the backup files of each object, by CRD and name, and the other changes. It reports the files that it cannot read.
func findBackups(ctx context.Context, dir string, report *finding.Report) (files [][]string, changes []*backup, err error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, nil, err
	}
	byObject := map[string][]string{}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".json" {
			return err
		}
		if b, err := readBackup(path); err != nil {
			report.Add(finding.Finding{Severity: finding.Error, Code: finding.Unreadable, File: path, Message: strings.TrimPrefix(err.Error(), path+" ")})
		} else if b.Change != nil {
			changes = append(changes, b)
		} else {
			id := fmt.Sprintln(b.CRD, keyOf(b.object), metadata(b.object, "uid"))
			byObject[id] = append(byObject[id], path)
		}
		return context.Cause(ctx)
	})
	if err == nil && len(byObject)+len(changes) == 0 && len(report.Findings) == 0 {
		err = fmt.Errorf("%s contains no backup; pass the folder that migrate --backup wrote", dir)
	}
	for _, id := range slices.Sorted(maps.Keys(byObject)) {
		files = append(files, byObject[id])
	}
	return files, changes, err
}

// chooseBackup returns which of one object's backups to restore.
//
// A later run saves the object as an earlier one left it, so the first backup is the
// fullest. A later one takes its place only if someone edited the object in between,
// and it is not missing what the migration may have lost.
func chooseBackup(files []string) (*backup, error) {
	var backups []*backup
	for _, path := range files {
		b, err := readBackup(path)
		if err != nil {
			return nil, err
		}
		backups = append(backups, b)
	}
	slices.SortFunc(backups, func(a, b *backup) int {
		x := revisionOf(a.object)
		y := revisionOf(b.object)
		return cmp.Or(cmp.Compare(x.Generation, y.Generation),
			cmp.Compare(len(x.ResourceVersion), len(y.ResourceVersion)), cmp.Compare(x.ResourceVersion, y.ResourceVersion))
	})
	selected := backups[0]
	for _, next := range backups[1:] {
		switch {
		case selected.specUnedited(next.object):
			last := next.lastKnown()
			if selected.statusUnedited(next.object) {
				selected.AlsoExpected = slices.Concat(selected.AlsoExpected, []string{digest(next.object), next.Expected}, next.AlsoExpected)
			} else {
				last.ResourceVersion = ""
			}
			selected.Rewritten = last
			selected.Converted = selected.Converted || next.Converted
		case revisionOf(next.object).Generation > selected.lastKnown().Generation && !selected.hasFieldsLostIn(next.object):
			selected = next
		}
	}
	return selected, nil
}

// hasFieldsLostIn reports whether the backup may have a field that the migration removed from a later revision of the object.
func (b *backup) hasFieldsLostIn(later *jsontree.Value) bool {
	if b.Expected == digest(b.object) || kube.Version(b.object) != kube.Version(later) {
		return false
	}
	// With no sign that the migration changed anything, a different value is taken for an edit.
	return slices.ContainsFunc(loss.OfData(kube.Body(b.object), later), func(lost loss.Loss) bool {
		path := lost.Path
		return b.Expected != "" || later.At(path) == nil
	})
}
