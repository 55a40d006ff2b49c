package cmd

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/report"
)

// suggestedCommand is how a hint starts a command. Whatever the user wrote, such as a file's name, comes after it.
var suggestedCommand = regexp.MustCompile(`\bcrdshift (status|convert|check|migrate) `)

// completeHints makes the commands in hints ready to paste. It adds the program's own name, and the flags of this run that locate
// the schemas, the rules and the cluster.
func completeHints(c *cli.Context, findings []finding.Finding) {
	flags := map[string][]string{"status": {"answer", "crd", "rules"}, "convert": {"answer", "crd", "rules", "webhook", "ca-file", "server-name"}, "check": {"answer", "crd", "rules"}, "migrate": {"answer", "rules", "kubeconfig", "context"}}
	for i, f := range findings {
		at := suggestedCommand.FindStringSubmatchIndex(f.Hint)
		if at == nil {
			continue
		}
		name := f.Hint[at[2]:at[3]]
		command := slices.Concat([]string{c.App.HelpName, name}, flagWords(c, flags[name]...))
		if strings.HasPrefix(f.Hint[at[1]:], "--cluster") {
			command = append(command, flagWords(c, "kubeconfig", "context")...)
		}
		findings[i].Hint = f.Hint[:at[0]] + strings.Join(command, " ") + " " + f.Hint[at[1]:]
	}
}

// flagWords returns the given flags with their values in this run, quoted for a shell. It omits the flags that are not set.
func flagWords(c *cli.Context, flags ...string) (words []string) {
	for _, flag := range flags {
		values := c.StringSlice(flag)
		if values == nil && c.IsSet(flag) {
			values = []string{c.String(flag)}
		}
		for _, value := range values {
			words = append(words, "--"+flag, report.ShellWord(withoutSecrets(value)))
		}
	}
	return words
}

// withoutSecrets returns a flag's value without the credentials and the query that a URL may have.
func withoutSecrets(value string) string {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return value
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}
