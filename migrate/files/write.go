package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/plan"
)

// writer replaces the files of a plan, group by group.
type writer struct {
	// written has the findings of each file that is replaced, with their lines in its new text.
	written map[*plan.File][]finding.Finding
	swept   map[string]bool // folders
}

// write stops at the end of ctx. Each group is then either converted or as it was.
func write(ctx context.Context, p *plan.Plan, report *finding.Report) error {
	w := &writer{written: map[*plan.File][]finding.Finding{}, swept: map[string]bool{}}
	for _, group := range p.Groups {
		if ctx.Err() == nil {
			w.writeGroup(ctx, group)
		}
	}
	for _, f := range p.Files {
		findings, isWritten := w.written[f]
		if !isWritten && f.Changes() {
			continue // the run did not reach it
		}
		if !isWritten {
			findings = f.Locate(conversionNotes(f), plan.AsRead)
		}
		addConversion(report, f, findings)
	}
	return ctx.Err()
}

// replaced is a file of a group that is not yet complete.
type replaced struct {
	*plan.File
	before, after []byte
}

func (w *writer) writeGroup(ctx context.Context, group []*plan.File) {
	var done []replaced
	for _, f := range group {
		obstacle := "other files, which the run did not reach"
		if ctx.Err() == nil {
			r, err := w.replace(f, len(group) > 1)
			if err == nil {
				done = append(done, r)
				continue
			}
			f.Hold(finding.Unwritable, "cannot be replaced: "+input.Cause(err).Error(), replaceHint(err))
			obstacle = f.Name + ", which cannot be replaced"
		}
		for _, r := range done {
			w.putBack(r, obstacle)
		}
		for _, other := range group {
			if _, isWritten := w.written[other]; !isWritten && other.Held == nil {
				other.Hold(finding.ManualStep, plan.GroupMessage(obstacle), plan.GroupHint)
			}
		}
		return
	}
}

// replace writes one file. If it may have to be put back, both of its texts are kept.
func (w *writer) replace(f *plan.File, mayBePutBack bool) (r replaced, err error) {
	r.File = f
	findings := f.Locate(conversionNotes(f), plan.AsEdited)
	if len(f.Edits) == 0 { // its version is defined in another file
		w.written[f] = findings
		return r, nil
	}
	if dir := filepath.Dir(f.Path); !w.swept[dir] {
		w.swept[dir] = true
		atomicfile.Sweep(dir)
	}
	var text io.WriterTo = editedText{f}
	if mayBePutBack {
		var after bytes.Buffer
		if r.before, err = os.ReadFile(f.Path); err == nil {
			_, err = text.WriteTo(&after)
		}
		if err != nil {
			return r, err
		}
		r.after = after.Bytes()
		text = bytes.NewReader(r.after)
	}
	// The text itself fails if the file has changed since the plan, and Replace if it changes from then on.
	if err := atomicfile.Replace(f.Path, text, func() error { return isStill(f.Path, r.before) }); err != nil {
		return r, err
	}
	w.written[f] = findings
	return r, nil
}

// isStill fails unless a file has some bytes. nil stands for any.
func isStill(path string, data []byte) error {
	if data == nil {
		return nil
	}
	now, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(now, data) {
		return atomicfile.ErrChanged
	}
	return err
}

// putBack undoes a replacement, unless someone has edited the file since.
func (w *writer) putBack(r replaced, obstacle string) {
	var err error
	if r.before != nil {
		err = atomicfile.Replace(r.Path, bytes.NewReader(r.before), func() error { return isStill(r.Path, r.after) })
	}
	if err == nil {
		delete(w.written, r.File)
		return
	}
	failure := finding.Finding{Severity: finding.Error, Code: finding.Unwritable, File: r.Name, Hint: "run the same command again, to convert the others"}
	failure.Message = fmt.Sprintf("this file was converted but %s was not, and the change cannot be undone: %v", obstacle, input.Cause(err))
	if errors.Is(err, atomicfile.ErrChanged) {
		failure.Message = fmt.Sprintf("this file was converted but %s was not. The change is not undone, because the file has been edited since", obstacle)
	}
	w.written[r.File] = append(w.written[r.File], failure)
}

func replaceHint(err error) string {
	switch {
	case errors.Is(err, atomicfile.ErrChanged):
		return "convert it again when no other program is writing it"
	case errors.Is(err, atomicfile.ErrAttributes):
		return "convert it as a user who can set that attribute, or print it without -w and copy the text in"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "make the file's folder writable, and convert it again"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "make room for a second copy of the file, and convert it again"
	case errors.Is(err, syscall.EFBIG):
		return "raise the limit on a file's size (ulimit -f), or split the file"
	}
	return "print it without -w, and copy the text in"
}
