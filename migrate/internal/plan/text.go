package plan

import (
	"cmp"
	"errors"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
	"github.com/crdshift/crdshift/migrate/internal/input"
)

// Piece is a part of a file with its edits, whose offsets are in the part.
type Piece struct {
	input.Part
	Edits splice.Edits
}

// After returns the edited text.
func (p Piece) After() string { return p.Edits.Apply(p.Text) }

func (f *File) parts() iter.Seq[input.Part] {
	if f.isCut {
		return f.Parts()
	}
	return func(yield func(input.Part) bool) { yield(f.Whole()) }
}

// Pieces reads the file again. A file that is held has no edits. If it is no longer what was planned, the last piece has [atomicfile.ErrChanged].
func (f *File) Pieces() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		edits := f.Edits
		if f.Held != nil {
			edits = nil
		}
		sum := f.newSum()
		for part := range f.parts() {
			sum.WriteString(part.Text)
			end := part.Offset + len(part.Text)
			count := 0
			for count < len(edits) && edits[count].Start >= part.Offset && edits[count].End <= end {
				count++
			}
			piece := Piece{part, edits[:count].Shifted(-part.Offset)}
			edits = edits[count:]
			if part.Last && part.Err == nil && sum.Sum64() != f.sum {
				piece.Err = atomicfile.ErrChanged
			}
			if !yield(piece) {
				return
			}
		}
	}
}

func (f *File) newSum() *maphash.Hash {
	sum := &maphash.Hash{}
	sum.SetSeed(f.seed)
	return sum
}

// editedText returns the whole file as it would be written.
func (f *File) editedText() (string, error) {
	var text strings.Builder
	var err error
	for piece := range f.Pieces() {
		text.WriteString(piece.After())
		err = errors.Join(err, piece.Err)
	}
	return text.String(), err
}

// Side says which text a finding's line is in.
type Side bool

// The sides.
const (
	AsRead   Side = false
	AsEdited Side = true
)

// maxExcerpts is how many findings on one line show it. To print one means to walk the line.
const maxExcerpts = 100

// Locate gives some notes their file and their lines, and sorts them. It reads the file again if it must, so it comes before any write.
func (f *File) Locate(notes []Note, side Side) (findings []finding.Finding) {
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Offset, b.Offset) })
	add := func(n Note) {
		n.File = f.Name
		findings = append(findings, n.Finding)
	}
	for len(notes) > 0 && notes[0].Offset < 0 {
		add(notes[0])
		notes = notes[1:]
	}
	if len(notes) == 0 {
		return findings
	}
	linesBefore := 0
	for piece := range f.Pieces() {
		if side == AsRead {
			piece.Edits = nil
		}
		text := piece.After()
		if piece.Last || notes[0].Offset < piece.Offset+len(piece.Text) {
			lines, place := manifest.NewLines(text), piece.Edits.Locator(piece.Text)
			var source string // the text of sourceLine, which its findings share
			var sourceLine, shared int
			for ; len(notes) > 0 && (piece.Last || notes[0].Offset < piece.Offset+len(piece.Text)); notes = notes[1:] {
				n := notes[0]
				line, column := lines.Position(min(place(min(max(n.Offset-piece.Offset, 0), len(piece.Text))), len(text)))
				if line != sourceLine {
					source, sourceLine, shared = strings.Clone(lines.Line(line)), line, 0
				}
				n.Line, n.Column = linesBefore+line, column
				if shared++; shared <= maxExcerpts {
					n.Source = source
				}
				add(n)
			}
		}
		if linesBefore += manifest.CountLines(text); len(notes) == 0 {
			break
		}
	}
	return findings
}
