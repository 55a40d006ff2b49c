package files

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/plan"
)

// editedText is a file as the plan would write it.
type editedText struct{ *plan.File }

// WriteTo fails if the file is no longer what was planned.
func (f editedText) WriteTo(out io.Writer) (written int64, _ error) {
	bom := f.bom()
	for piece := range f.Pieces() {
		if piece.Err != nil {
			return written, piece.Err
		}
		n, err := io.WriteString(out, bom+piece.After())
		if written += int64(n); err != nil {
			return written, err
		}
		bom = ""
	}
	return written, nil
}

func (f editedText) bom() string {
	if f.HasBOM() {
		return manifest.BOM
	}
	return ""
}

func printDiff(out io.Writer, f *plan.File) error {
	if !f.Changes() || len(f.Edits) == 0 {
		return nil
	}
	var before strings.Builder
	var edits splice.Edits
	bom := editedText{f}.bom()
	for piece := range f.Pieces() {
		if piece.Err != nil {
			return fmt.Errorf("%s: %w", f.Name, input.Cause(piece.Err))
		}
		lines := piece.Edits
		if !lines.AreLines(piece.Text) || bom != "" { // as those of a List's items may not be
			lines = splice.Between(bom+piece.Text, bom+piece.After())
		}
		edits = append(edits, lines.Shifted(before.Len())...)
		before.WriteString(bom + piece.Text)
		bom = ""
	}
	name := filepath.ToSlash(f.Name)
	if escaped := report.Escape(name); escaped != name { // as Git does
		name = `"` + escaped + `"`
	}
	diff, err := udiff.ToUnified(name, name, before.String(), edits, udiff.DefaultContextLines)
	if err == nil {
		_, err = io.WriteString(out, diff)
	}
	return err
}

func (s *Set) print(o Options, p *plan.Plan, report *finding.Report) error {
	if o.Output == Print && s.inputs.IsSingle() {
		return eachFile(p, report, func(f *plan.File) error { return printFile(o.Stdout, f) })
	}
	isYAML := func(f *input.File) bool { return f.MayBeYAML() && !f.IsJSON() }
	out := &stream{out: o.Stdout, isJSON: o.Output == PrintJSON || (o.Output == Print && !slices.ContainsFunc(s.inputs.Files, isYAML))}
	p.Unchecked = nil
	return eachFile(p, report, func(f *plan.File) error {
		// kubectl must be able to read the stream.
		isPrinted := f.Content == plan.Manifests && !f.IsBroken && (f.IsManifest || s.inputs.IsSingle())
		if isPrinted {
			return out.add(f)
		}
		leaveOut(f)
		return nil
	})
}

func printFile(out io.Writer, f *plan.File) error {
	if f.Changes() {
		_, err := editedText{f}.WriteTo(out)
		return err
	}
	source, err := f.OpenBytes()
	if err != nil {
		return nil //nolint:nilerr // which is already a finding
	}
	_, err = io.Copy(out, source)
	return errors.Join(err, source.Close())
}

// leaveOut makes a file that is not printed one that does not change, with a warning if it would.
func leaveOut(f *plan.File) {
	notes := slices.DeleteFunc(f.Notes, func(n plan.Note) bool { return n.Code != finding.Unreadable })
	if len(f.Sites) > 0 && f.Content != plan.OtherText && !f.IsBroken {
		notes = append(notes, plan.Note{Offset: f.Sites[0].Offset, Finding: finding.Finding{
			Severity: finding.Warning, Code: finding.NotAManifest,
			Message: "this text has an old version, but it is not converted, because only manifests are printed", Hint: "convert with -w or --diff",
		}})
	}
	if !f.IsBroken {
		f.Outcome = plan.Outcome{Skipped: f.Skipped, PassedOver: f.PassedOver}
	}
	f.Notes = notes
}

// stream writes files as one stream of YAML documents, or of JSON values.
type stream struct {
	out       io.Writer
	isJSON    bool
	isStarted bool
}

func (s *stream) add(f *plan.File) error {
	for piece := range f.Pieces() {
		if piece.Err != nil {
			return fmt.Errorf("%s: %w", f.Name, input.Cause(piece.Err))
		}
		for _, text := range s.respelt(piece.After()) {
			separator := ""
			if s.isStarted && !s.isJSON && !strings.HasPrefix(text, "---") {
				separator = "---\n"
			}
			s.isStarted = true
			if _, err := io.WriteString(s.out, separator+strings.TrimSuffix(text, "\n")+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// respelt returns a text as it is if that is in the stream's syntax, and else each of its documents.
func (s *stream) respelt(text string) (texts []string) {
	docs := manifest.Split(text)
	if len(docs) > 0 && !slices.ContainsFunc(docs, func(doc *manifest.Document) bool { return doc.JSON != s.isJSON }) {
		return []string{text}
	}
	for _, doc := range docs {
		value, _ := doc.Value() // the plan has read it
		switch root, fault := doc.Root(); {
		case doc.JSON == s.isJSON:
			texts = append(texts, doc.Text)
		case value.Kind() == jsontree.Null:
		case fault == nil:
			texts = append(texts, splice.Render(root.Order(value), splice.Syntax(s.isJSON)))
		default:
			texts = append(texts, splice.Render(value, splice.Syntax(s.isJSON)))
		}
	}
	return texts
}
