package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

func reportFlags() []cli.Flag {
	return []cli.Flag{
		choiceFlag("format", "write findings in `FORMAT`", "text", report.Formats()...),
		&cli.StringFlag{Name: "report", Usage: "write findings to `FILE`", TakesFile: true},
		choiceFlag("fail-on", "exit with 1 if a finding has at least this `SEVERITY`", "error", "error", "warning"),
	}
}

func allFlag() cli.Flag {
	return switchFlag("all", "list every finding in text and Markdown reports, instead of a summary")
}

// converted returns a headline such as "converted 2 of 3 objects".
func converted(verb string, r *finding.Report) string {
	return fmt.Sprintf("%s %d of %s", verb, r.Summary.Converted, report.Count(r.Summary.Objects, "object"))
}

// interruptible is [reported] for work that must stop cleanly on a signal. consequence tells the user what state an interruption
// leaves.
func interruptible(c *cli.Context, consequence string, work func(context.Context) (*finding.Report, string, error)) error {
	ctx, stop := untilSignal(c)
	defer stop()
	return reported(c, c.App.Writer, func() (*finding.Report, string, error) {
		r, headline, err := work(ctx)
		if err != nil && ctx.Err() != nil {
			err = errors.New("interrupted; " + consequence)
		}
		return r, headline, err
	})
}

// reported runs a command's work, writes its report, and returns what ends the
// command. work also gives the summary's headline. The report's file is opened
// first, so that a wrong path stops the command before it changes anything.
func reported(c *cli.Context, out io.Writer, work func() (*finding.Report, string, error)) (err error) {
	var file *os.File
	if path := c.String("report"); path != "" {
		if isInputFile(path) {
			return usage(c, "--report would overwrite the input %s", path)
		}
		if c.IsSet("out") && filepath.Clean(path) == filepath.Clean(c.String("out")) {
			return usage(c, "--report and --out are the same file")
		}
		_, statErr := os.Lstat(path)
		// Not emptied yet: the work may fail.
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
		defer func() { err = errors.Join(err, closeReport(file, statErr != nil)) }()
		out = file
	}
	r, headline, err := work()
	terminalOf(c.App.ErrWriter).clearBar() // the work may have ended in the middle of a stage
	if r == nil {
		return err
	}
	if isEmpty := len(r.Findings) == 0 && r.Summary.Objects == 0; isEmpty && err != nil {
		return err
	}
	if info, statErr := file.Stat(); statErr == nil && info.Mode().IsRegular() {
		err = errors.Join(err, file.Truncate(0))
	}
	ignore(r, c.StringSlice("ignore"))
	completeHints(c, r.Findings)
	warningsFail := c.String("fail-on") == "warning"
	options := report.Options{
		Format: c.String("format"), Command: c.Command.Name, Headline: headline, Root: repositoryRoot(c.String("format")),
		ListAll: c.Bool("all"), FitsAPage: slices.Contains([]string{"status", "check", "convert"}, c.Command.Name),
		WarningsFail: warningsFail, ChangesFail: c.Bool("diff"),
		Colour: terminalOf(out) != nil && os.Getenv("NO_COLOR") == "",
	}
	err = errors.Join(err, report.Write(out, r, options), writeJobSummary(r, options))
	if err == nil && failsCommand(r.Summary, warningsFail) {
		return errFindings
	}
	return err
}

// failsCommand reports whether a report makes the command exit with 1. A file that
// was not converted always does, even if --ignore has removed the finding that says why.
func failsCommand(s finding.Summary, warningsFail bool) bool {
	if s.Errors > 0 || len(s.Unconverted) > 0 {
		return true
	}
	return warningsFail && s.Warnings > 0
}

// closeReport removes a new file that nothing was written to, since a CI system would take it for a clean report.
func closeReport(file *os.File, isNew bool) error {
	info, err := file.Stat()
	if err = errors.Join(err, file.Close()); err == nil && isNew && info.Size() == 0 {
		return os.Remove(file.Name())
	}
	return err
}

// writeJobSummary adds the Markdown report to the summary of a GitHub Actions job.
func writeJobSummary(r *finding.Report, o report.Options) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if o.Format != "github" || path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return fmt.Errorf("GITHUB_STEP_SUMMARY: %w", err)
	}
	o.Format, o.ListAll = "markdown", false // GitHub drops a summary of more than 1 MiB
	return errors.Join(report.Write(file, r, o), file.Close())
}

// repositoryRoot returns the root of the Git repository that contains the working directory, for the
// formats that GitHub reads, which give paths from that root. Otherwise it returns "".
func repositoryRoot(format string) string {
	if format != "github" && format != "sarif" {
		return ""
	}
	dir, err := ospath.Real(".")
	if err != nil {
		return ""
	}
	return ospath.GitRoot(dir)
}

// ignore removes the findings with the given codes from a report, and counts them.
func ignore(r *finding.Report, codes []string) {
	kept := &finding.Report{}
	for _, f := range r.Findings {
		if !slices.Contains(codes, string(f.Code)) {
			kept.Add(f)
		}
	}
	r.Summary.Ignored = len(r.Findings) - len(kept.Findings)
	r.Summary.Errors = kept.Summary.Errors
	r.Summary.Warnings = kept.Summary.Warnings
	r.Findings = kept.Findings
}

// isInputFile reports whether a file contains a manifest, rules, a snapshot or a backup, which a report must not overwrite.
func isInputFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if isArchive(path) || snapshot.IsFile(path) {
		return true
	}
	data, _ := os.ReadFile(path)
	text, _, _ := manifest.Decode(data)
	return slices.ContainsFunc(manifest.Split(text), func(doc *manifest.Document) bool {
		value, fault := doc.Value()
		isBrokenManifest := fault != nil && strings.Contains("\n"+doc.Text, "\napiVersion:")
		return isBrokenManifest || value.Get("apiVersion") != nil || value.Get("format") != nil
	})
}
