package cmd

import (
	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/migrate/files"
)

// openFiles finds the files that a command is given, and gives their CRDs to the loader.
func openFiles(c *cli.Context, l *loader) (*files.Set, error) {
	if !c.Args().Present() {
		return nil, usage(c, "pass a file, a folder, or - for standard input")
	}
	set, err := files.Find(files.Input{Paths: c.Args().Slice(), Exclude: c.StringSlice("exclude"), Stdin: c.App.Reader, Progress: fileProgress(c)})
	if err != nil {
		return nil, err
	}
	found, _ := set.CRDs() // the command itself reports the files that cannot be read
	l.addInputs(found)
	l.narrowPacks(set.Mentions)
	return set, nil
}
