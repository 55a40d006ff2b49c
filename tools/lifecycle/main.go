// Command lifecycle writes a pack's lifecycle.yaml, and the list of releases in its pack.yaml,
// from the CRDs at the project's release tags.
//
//	go -C tools run ./lifecycle [flags] PACK...
//
// projects/PACK.yaml says where the CRDs are, and corrects what they get wrong.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "lifecycle:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	flags := flag.NewFlagSet("lifecycle", flag.ExitOnError)
	projects := flags.String("projects", "lifecycle/projects", "the `folder` with a file for each project")
	packs := flags.String("packs", "../apis/packs", "the `folder` with a folder for each pack")
	dir := flags.String("clones", "../bin/clones", "the `folder` that keeps the Git clones, each as OWNER/NAME")
	offline := flags.Bool("offline", false, "use the clones as they are, and neither clone nor fetch")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("name one or more packs, such as flux")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, name := range flags.Args() {
		p, err := readProject(filepath.Join(*projects, name+".yaml"))
		if err != nil {
			return err
		}
		if err := generate(ctx, p, newClones(*dir, *offline), filepath.Join(*packs, name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// generate reads every release of a project, and writes the results into its pack's folder.
func generate(ctx context.Context, p *project, clones *clones, packDir string) error {
	reader := newReader(p, clones)
	tags, err := reader.tags(ctx)
	if err != nil {
		return err
	}
	var tables []table
	for _, channel := range p.channels() {
		history, err := reader.history(ctx, tags, channel.Paths)
		if err != nil {
			return err
		}
		t := table{answer: channel.Answer, entries: lifecycles(history)}
		if err := t.correct(p.Corrections); err != nil {
			return err
		}
		if len(tables) > 0 {
			t.keepDifferencesFrom(tables[0])
		}
		tables = append(tables, t)
	}
	return writePack(packDir, p, tags, tables)
}
