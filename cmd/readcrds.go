package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/cmd/internal/crdsource"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/migrate/files"
)

// flagCRDs reads the CRDs that a flag names. Each of its paths must have one.
func flagCRDs(c *cli.Context, flag string) (all []*crd.CRD, err error) {
	for _, path := range c.StringSlice(flag) {
		crds, _, err := readCRDs(c, path)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		all = append(all, crds...)
	}
	return all, nil
}

// readCRDs reads a file, a folder, a Helm chart or an https URL. It fails if that has no CRD, or one that cannot be used.
// It prints, and also returns, how the CRDs may differ from those that Helm installs.
func readCRDs(c *cli.Context, path string) (crds []*crd.CRD, gaps []string, _ error) {
	source, err := crdsource.Open(c.Context, http.DefaultTransport, path)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range source.Warnings {
		fmt.Fprintln(c.App.ErrWriter, "warning:", report.Printable(warning))
	}
	found, err := findCRDs(files.Input{Paths: source.Paths, Stdin: c.App.Reader})
	if err != nil {
		return nil, nil, err
	}
	for _, file := range source.Files {
		more, err := findCRDsIn(file)
		if err != nil {
			return nil, nil, err
		}
		found = append(found, more...)
	}
	for _, definition := range found {
		parsed, err := parseCRD(definition)
		if err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", definition.File, definition.Line, err)
		}
		crds = append(crds, parsed)
	}
	crds = append(crds, source.Templated...)
	if len(crds) == 0 {
		return nil, nil, fmt.Errorf("%s contains no CustomResourceDefinition", source.Name)
	}
	return crds, source.Warnings, nil
}

func findCRDs(in files.Input) ([]files.CRD, error) {
	set, err := files.Find(in)
	if err != nil {
		return nil, err
	}
	return set.CRDs()
}

// findCRDsIn reads a file that is in memory as if it were piped in, and gives it back its name.
func findCRDsIn(file crdsource.File) ([]files.CRD, error) {
	if len(file.Data) == 0 {
		return nil, nil
	}
	found, err := findCRDs(files.Input{Paths: []string{"-"}, Stdin: bytes.NewReader(file.Data)})
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "<stdin>", file.Name))
	}
	for i := range found {
		found[i].File = file.Name
	}
	return found, nil
}

func parseCRD(source files.CRD) (*crd.CRD, error) {
	parsed, err := crd.Parse(source.JSON)
	if err == nil {
		parsed.File = crd.File{Name: source.File, Line: source.Line, Locate: source.Locate}
	}
	return parsed, err
}
