package report

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"
)

// Progress shows how far a long job is: as a bar on a terminal, and else as a log line every ten seconds.
type Progress struct {
	out      io.Writer
	terminal bool
	log      *slog.Logger
	shownAt  time.Time
}

// NewProgress returns a Progress, which is not safe for concurrent use.
func NewProgress(out io.Writer, terminal bool, log *slog.Logger) *Progress {
	return &Progress{out: out, terminal: terminal, log: log}
}

// Update says that done of total objects of a CRD, or files of a stage, are done.
func (p *Progress) Update(crd string, done, total int) {
	const cells = 20
	switch since := time.Since(p.shownAt); {
	case p.terminal && since > 100*time.Millisecond:
		full := cells * done / max(total, done, 1)
		// The cursor goes back to the margin, so that a log line overwrites the bar.
		fmt.Fprintf(p.out, "\x1b[K[%s%s] %d/%d %.40s\r", strings.Repeat("#", full), strings.Repeat(" ", cells-full), done, total, Printable(crd))
	case !p.terminal && since > 10*time.Second:
		p.log.Info("migrating", "crd", crd, "done", done, "total", total)
	default:
		return
	}
	p.shownAt = time.Now()
}

// Clear removes the bar.
func (p *Progress) Clear() {
	if p.terminal {
		fmt.Fprint(p.out, "\x1b[K")
	}
}
