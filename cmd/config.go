package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/ospath"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// configName is the file that holds a repository's usual flags. docs/ci.md describes it.
const (
	configName   = ".crdshift.yaml"
	configFormat = 1
)

func repositoryFlags() []cli.Flag {
	return []cli.Flag{
		excludeFlag(),
		&cli.StringSliceFlag{Name: "ignore", Usage: "ignore findings with the code `CODE`"},
		switchFlag("no-config", "do not read "+configName),
	}
}

// applyConfig sets the flags that the command line leaves out, for a command that is given manifests.
func applyConfig(c *cli.Context) error {
	if c.Bool("no-config") || !c.Args().Present() || isOffline(c) {
		return nil
	}
	path, data, err := findConfig()
	if path == "" || err != nil {
		return err
	}
	settings, err := parseConfig(data)
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	hasTarget := c.IsSet("to") || c.IsSet("for")
	for _, s := range settings {
		hasFlag := slices.ContainsFunc(c.Command.Flags, func(f cli.Flag) bool { return f.Names()[0] == s.flag })
		isTarget := s.flag == "to" || s.flag == "for"
		isOverridden := c.IsSet(s.flag) || (isTarget && hasTarget)
		if hasFlag && s.flag == "answer" {
			s.values = slices.DeleteFunc(s.values, func(answer string) bool { return isAnswered(c, answer) })
		} else if !hasFlag || isOverridden {
			continue
		}
		for _, value := range s.from(filepath.Dir(path)) {
			if err := c.Set(s.flag, value); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}

// isAnswered reports whether the command line has an answer for the ID of an ID=VALUE.
func isAnswered(c *cli.Context, answer string) bool {
	id, _, _ := strings.Cut(answer, "=")
	return slices.ContainsFunc(c.StringSlice("answer"), func(given string) bool { return strings.HasPrefix(given, id+"=") })
}

// findConfig returns the nearest configuration file, by its path from the working directory, or "" if there is none.
// It searches up to the root of the Git repository. Outside a repository it looks only in the working directory.
func findConfig() (path string, data []byte, err error) {
	dir, err := ospath.Real(".")
	if err != nil {
		return "", nil, err
	}
	root := cmp.Or(ospath.GitRoot(dir), dir)
	for path = configName; ; path = filepath.Join("..", path) {
		if data, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return path, data, err
		}
		if dir == root {
			return "", nil, nil
		}
		dir = filepath.Dir(dir)
	}
}

// setting is one flag with its values.
type setting struct {
	flag   string
	values []string
}

// isPath reports whether a value is a path, relative to dir. A value of --for may also be the name of a pack.
func (s setting) isPath(dir, value string) bool {
	if s.flag != "for" {
		return slices.Contains([]string{"crd", "reference-crd", "rules"}, s.flag)
	}
	_, err := os.Stat(filepath.Join(dir, value))
	return err == nil && strings.ContainsAny(value, "./")
}

// from returns the values as they must be written in the working folder, given the file's own.
func (s setting) from(dir string) (values []string) {
	root, _ := ospath.Real(dir)
	working, _ := ospath.Real(".")
	below, _ := filepath.Rel(root, working)
	for _, value := range s.values {
		switch rest, isBelow := strings.CutPrefix(value, filepath.ToSlash(below)+"/"); {
		case dir == "." || filepath.IsAbs(value):
		case s.isPath(dir, value):
			value = filepath.Join(dir, value)
		case s.flag == "exclude" && isBelow:
			values = append(values, rest)
		}
		values = append(values, value)
	}
	return values
}

// parseConfig starts each error with a line and a column.
func parseConfig(data []byte) (settings []setting, _ error) {
	text, _, err := manifest.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("1:1: %w", err)
	}
	for _, doc := range manifest.Split(text) {
		failAt := func(offset int, format string, args ...any) error {
			line, column := manifest.NewLines(text).Position(doc.Offset + offset)
			return fmt.Errorf("%d:%d: %w", line, column, fmt.Errorf(format, args...))
		}
		root, fault := doc.Value()
		if fault != nil {
			return nil, failAt(fault.Offset, "%s", strings.TrimSuffix(fault.Message+"; "+fault.Hint, "; "))
		}
		if format, _ := root.Get("format").Int(); format != configFormat {
			return nil, failAt(doc.Locate(jsontree.Keys("format")), "the format is missing or unsupported; start the file with format: %d", configFormat)
		}
		if twice := doc.Shadowed(); len(twice) > 0 {
			return nil, failAt(twice[0].Winner, "%s appears twice; merge the values into one list", twice[0].Path)
		}
		for _, m := range root.With("format", nil).Members() {
			s, err := parseSetting(m)
			if err != nil {
				return nil, failAt(doc.Locate(jsontree.Keys(m.Name)), "%w", err)
			}
			settings = append(settings, s)
		}
	}
	return settings, nil
}

func parseSetting(m jsontree.Member) (setting, error) {
	keys := []string{"for", "to", "crd", "reference-crd", "rules", "exclude", "ignore", "fail-on", "answers"}
	s := setting{flag: m.Name}
	if !slices.Contains(keys, m.Name) {
		return s, fmt.Errorf("unknown key %q; the keys are %s", m.Name, strings.Join(keys, ", "))
	}
	if m.Name == "answers" {
		return parseAnswers(m.Value)
	}
	items := m.Value.Items()
	if m.Value.Kind() != jsontree.Array {
		items = []*jsontree.Value{m.Value}
	}
	for _, item := range items {
		switch value := item.Text(); {
		case value == "":
			return s, fmt.Errorf("%s must be a string or a list of strings", m.Name)
		case value == "-", strings.Contains(value, "://"), m.Name == "for" && value == theCluster:
			return s, fmt.Errorf("a configuration file cannot refer to a URL, a cluster or standard input; pass --%s on the command line", m.Name)
		case m.Name == "fail-on" && value != "error" && value != "warning":
			return s, errors.New("fail-on must be error or warning")
		default:
			s.values = append(s.values, value)
		}
	}
	return s, nil
}

func parseAnswers(answers *jsontree.Value) (setting, error) {
	s := setting{flag: "answer"}
	if answers.Kind() != jsontree.Object {
		return s, errors.New("answers must map each ID to its value, like flux/pruned-fields: keep")
	}
	for _, m := range answers.Members() {
		if m.Value.Text() == "" {
			return s, fmt.Errorf("the answer to %s must be a string; put it in quotes", m.Name)
		}
		s.values = append(s.values, m.Name+"="+m.Value.Text())
	}
	return s, nil
}
