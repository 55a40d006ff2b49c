// Package cmd builds crdshift's command line for any kinds. An operator's
// author gets every command for their own types with:
//
//	func main() { cmd.Main(myKinds...) }
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/internal/text/report"
)

// The exit statuses.
const (
	exitFindings  = 1
	exitCannotRun = 2
)

// errFindings ends a command that ran, and has already reported why it fails.
var errFindings = errors.New("there are findings")

// Main runs the command line on the process's arguments, and exits.
func Main(kinds ...conversion.Kind) {
	ballast := make([]byte, ballastBytes(os.Args))
	registry, err := conversion.NewRegistry(kinds...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitCannotRun)
	}
	app := NewApp(registry)
	// It may be an operator's own build, or kubectl's plugin.
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	app.HelpName = strings.Replace(name, "kubectl-", "kubectl ", 1)
	status := Run(context.Background(), app, os.Args)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// ballastBytes is the size of an allocation that is never touched. Without it the heap is small and quickly filled,
// so the collector would run all the time. The webhook gets less, so that it stays within its pod's memory request.
func ballastBytes(args []string) int {
	if len(args) > 1 && args[1] == "serve" {
		return 12 << 20
	}
	return 32 << 20
}

// version returns the version of the main module, which go build takes from Git.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// NewApp returns the commands for a registry. Its name, streams and commands may be changed before [Run].
func NewApp(registry *conversion.Registry) *cli.App {
	app := &cli.App{
		Name:    "crdshift",
		Usage:   "convert Kubernetes objects between API versions without losing data",
		Version: version(),
		Reader:  os.Stdin, Writer: os.Stdout, ErrWriter: os.Stderr,
		Commands: []*cli.Command{
			statusCommand(registry), convertCommand(registry), checkCommand(registry), serveCommand(registry), crdsCommand(registry),
			migrateCommand(registry), restoreCommand(registry), fixturesCommand(registry), diffCommand(registry), completionCommand(),
		},
		Action:                    noSuchCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // Run picks the status
		DisableSliceFlagSeparator: true,                         // paths and globs may hold commas
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
	}
	return app
}

// Run runs an app, with flags allowed after the paths too, and returns the exit
// status: 0, 1 if there are findings, or 2 if the command could not run.
func Run(ctx context.Context, app *cli.App, args []string) int {
	switch err := app.RunContext(ctx, flagsFirst(app, args)); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintf(app.ErrWriter, "%s: %s\n", app.Name, report.Printable(line))
		}
		return exitCannotRun
	}
}

// untilSignal returns a context that the first signal cancels, so that a command can stop cleanly. A second signal ends the
// process.
func untilSignal(c *cli.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func noSuchCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	return usage(c, "unknown command %q", c.Args().First())
}

func usageError(c *cli.Context, err error, _ bool) error { return usage(c, "%w", err) }

func usage(c *cli.Context, format string, args ...any) error {
	return fmt.Errorf("%w; see %s --help", fmt.Errorf(format, args...), c.Command.HelpName)
}

// flagsFirst moves a command's flags before its other arguments, where the flag package stops.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args
	}
	takesValue := map[string]bool{}
	for _, flag := range app.Command(args[1]).Flags {
		documented, ok := flag.(cli.DocGenerationFlag)
		for _, name := range flag.Names() {
			takesValue[name] = ok && documented.TakesValue()
		}
	}
	flags := slices.Clone(args[:2])
	others := []string{"--"}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case arg == "--":
			return slices.Concat(flags, others, rest[1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
		case arg == "-h" || arg == "--help":
			return []string{args[0], args[1], arg}
		case !takesValue[strings.TrimLeft(arg, "-")]:
			flags = append(flags, arg)
		case len(rest) == 1:
			return append(flags, arg) // for the parser to say that the value is missing
		default:
			flags = append(flags, arg, rest[1])
			rest = rest[1:]
		}
	}
	return append(flags, others...)
}
