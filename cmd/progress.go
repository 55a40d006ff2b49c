package cmd

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/crdshift/crdshift/internal/text/report"
)

// eraseLine is the terminal control sequence that erases from the cursor to the end of the line.
const eraseLine = "\x1b[K"

// terminal is an output that understands control sequences.
//
// A progress bar leaves the cursor at the start of its line, and every write erases that line first.
// So a log line or the next bar replaces the bar completely, and nothing needs to know whether one is showing.
type terminal struct {
	out io.Writer
	// width returns the current number of columns, or 0 if that is unknown.
	width func() int
}

// terminalOf returns nil if w is not a terminal, or is a dumb terminal.
func terminalOf(w io.Writer) *terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &terminal{out: file, width: func() int {
		width, _, _ := term.GetSize(int(file.Fd()))
		return width
	}}
}

func (t *terminal) Write(text []byte) (int, error) {
	if _, err := fmt.Fprintf(t.out, "%s%s", eraseLine, text); err != nil {
		return 0, err
	}
	return len(text), nil
}

// drawBar truncates the bar to the terminal's width, because a line that wraps cannot be replaced.
func (t *terminal) drawBar(subject string, done, total int) {
	const maxCells, defaultWidth = 20, 80
	width := t.width()
	if width <= 0 {
		width = defaultWidth
	}
	cells := min(maxCells, width/4) // to leave room for the counts
	filled := cells * done / max(total, done, 1)
	line := fmt.Sprintf("[%-*s] %d/%d %s", cells, strings.Repeat("#", filled), done, total, report.Printable(subject))
	fmt.Fprintf(t, "%.*s\r", width-1, line)
}

// clearBar does nothing if t is nil.
func (t *terminal) clearBar() {
	if t != nil {
		fmt.Fprint(t.out, eraseLine)
	}
}

// newLogger returns a logger for standard error whose lines replace a progress bar.
func newLogger(c *cli.Context) *slog.Logger {
	out := c.App.ErrWriter
	if t := terminalOf(out); t != nil {
		out = t
	}
	return slog.New(slog.NewTextHandler(out, nil))
}

// progressFunc is told that done of total items of a subject are finished. It is not safe for concurrent use.
type progressFunc func(subject string, done, total int)

// fileProgress shows a bar on a terminal once a run on files has taken two seconds. It returns nil without a terminal.
func fileProgress(c *cli.Context) progressFunc {
	t := terminalOf(c.App.ErrWriter)
	if t == nil {
		return nil
	}
	return barProgress(t, 2*time.Second)
}

// migrationProgress shows a bar on a terminal, and otherwise logs a line every ten seconds.
func migrationProgress(c *cli.Context, log *slog.Logger) progressFunc {
	if t := terminalOf(c.App.ErrWriter); t != nil {
		return barProgress(t, 0)
	}
	return logProgress(log)
}

// barProgress draws a bar after a delay, at most ten times a second, and erases it when a subject is finished.
func barProgress(t *terminal, delay time.Duration) progressFunc {
	next := time.Now().Add(delay)
	return func(subject string, done, total int) {
		switch now := time.Now(); {
		case done == total:
			t.clearBar()
		case !now.Before(next):
			t.drawBar(subject, done, total)
			next = now.Add(100 * time.Millisecond)
		}
	}
}

func logProgress(log *slog.Logger) progressFunc {
	var next time.Time
	return func(subject string, done, total int) {
		if time.Now().Before(next) {
			return
		}
		next = time.Now().Add(10 * time.Second)
		key := "step"
		if strings.Contains(subject, ".") { // every CRD name has a dot, and no step does
			key = "crd"
		}
		log.Info("migrating", key, subject, "done", done, "total", total)
	}
}
