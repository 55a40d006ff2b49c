package cmd

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func crdFlag() cli.Flag {
	return pathsFlag("crd", "use the schemas of the CRDs in `PATH`: a file, folder, Helm chart or https URL")
}

func rulesFlag() cli.Flag {
	return pathsFlag("rules", "use the conversion rules in `PATH`: a file or folder")
}

func referenceFlag() cli.Flag {
	return pathsFlag("reference-crd", "use the newer CRDs in `PATH` to explain unknown fields")
}

func excludeFlag() cli.Flag { return pathsFlag("exclude", "skip the paths that match `GLOB`") }

func pathsFlag(name, purpose string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: purpose, KeepSpace: true, TakesFile: true}
}

func fileFlag(name, purpose string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: purpose, TakesFile: true}
}

func switchFlag(name, purpose string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: purpose, Aliases: aliases, DisableDefaultText: true}
}

func choiceFlag(name, purpose, preset string, choices ...string) *cli.StringFlag {
	list := strings.Join(choices, ", ")
	return &cli.StringFlag{Name: name, Value: preset, Usage: purpose + ": " + list, Action: func(c *cli.Context, value string) error {
		if !slices.Contains(choices, value) {
			return usage(c, "--%s must be one of %s, not %q", name, list, value)
		}
		return nil
	}}
}

// rejectFlags fails if one of the flags is set. why completes the message after the flag's name.
func rejectFlags(c *cli.Context, why string, names ...string) error {
	if i := slices.IndexFunc(names, c.IsSet); i >= 0 {
		return usage(c, "--%s %s", names[i], why)
	}
	return nil
}

// wantsCluster reports whether a command that can do without a cluster is given one.
func wantsCluster(c *cli.Context) bool {
	return c.Bool("cluster") || c.IsSet("kubeconfig") || c.IsSet("context")
}
