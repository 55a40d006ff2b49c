package cmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a shell completion script",
		ArgsUsage: "bash | zsh | fish",
		Description: `Examples:
  source <(crdshift completion bash)
  crdshift completion fish > ~/.config/fish/completions/crdshift.fish`,
		Action: func(c *cli.Context) (err error) {
			var script string
			switch strings.Join(c.Args().Slice(), " ") {
			case "bash":
				script = bashCompletion(c.App)
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.App)
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = usage(c, "specify a shell: bash, zsh or fish")
			}
			if err == nil {
				_, err = io.WriteString(c.App.Writer, script)
			}
			return err
		},
	}
}

// bashCompletion never runs the command, so a press of tab cannot start a migration. The shell completes all else as files.
func bashCompletion(app *cli.App) string {
	var commands []string
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		var flags []string
		for _, flag := range command.VisibleFlags() {
			flags = append(flags, "--"+flag.Names()[0])
		}
		commands = append(commands, command.Name)
		fmt.Fprintf(&cases, "  *:%s:-*) words=%q ;;\n", command.Name, strings.Join(flags, " "))
	}
	return fmt.Sprintf(`_%[1]s() {
  local words=
  case "$COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD]}" in
  1:*) words=%[2]q ;;
%[3]s  esac
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _%[1]s %[1]s
`, app.Name, strings.Join(append(commands, "--help", "--version"), " "), cases.String())
}
