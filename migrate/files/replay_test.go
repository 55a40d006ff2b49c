package files_test

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/testkit/corpus"
)

// replay is a migration that people made by hand. Its before folder is the repository, and its after folder has the files that they changed.
type replay struct {
	name, target string
	// differ gives the reason for each file that does not come out as its authors'.
	differ map[string]string
	// renders counts its charts and kustomizations that helm and kustomize render with no further input.
	renders int
}

const (
	sentence      = "its authors also changed a sentence"
	lacksRequired = "its authors' KafkaConnect is not valid in v1, which requires groupId and the storage topics"
)

func replays() []replay {
	return []replay{
		{"flux", "flux@2.3", map[string]string{"README.md": sentence}, 7},
		{"govuk", "external-secrets.io/v1", nil, 15},
		{"konflux", "external-secrets.io/v1", nil, 14},
		{"strimzi", "strimzi@0.49", map[string]string{
			"metrics/kafka-connect-metrics.yaml":                          lacksRequired,
			"metrics/strimzi-metrics-reporter/kafka-connect-metrics.yaml": lacksRequired,
		}, 0},
	}
}

func (r replay) files(t *testing.T, folder string) map[string]string {
	return tree(filepath.Join(corpus.Files(t, "replays/"+r.name)[0], folder))
}

func TestReplaysComeOutAsTheirAuthorsWroteThem(t *testing.T) {
	for _, c := range replays() {
		t.Run(c.name, func(t *testing.T) {
			want := c.files(t, "before")
			inFolder(t, want)
			maps.Copy(want, c.files(t, "after"))
			r := convertRepository(t, aimedAt(t, c.target), nil)
			if r.Summary.Errors > 0 {
				t.Errorf("the findings are %v", r.Findings)
			}
			got := tree(".")
			for name := range want {
				isNamed := slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return filepath.ToSlash(f.File) == name })
				switch reason := c.differ[name]; {
				case (got[name] != want[name]) != (reason != ""):
					t.Errorf("%s, for which the reason to differ is %q, is now:\n%s", name, reason, got[name])
				case reason != "" && reason != sentence && !isNamed:
					t.Errorf("no finding names %s", name)
				}
			}
			t.Logf("%d of %d files equal their authors'", len(want)-len(c.differ), len(want))
		})
	}
}

// remoteBases are items of a kustomization that kustomize would fetch. standIn takes their place, with the one object of theirs that is patched.
var remoteBases = regexp.MustCompile(`(?m)(^- https://.*\n)+`)

// revived is an overlay whose target already named the new version, so that its patch did nothing. It must render otherwise afterwards.
const revived = "staging/stone-stage-p01"

const standIn = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: controller-manager, namespace: system}}\n"

func TestReplaysRenderAsTheyConvert(t *testing.T) {
	for _, c := range replays() {
		t.Run(c.name, func(t *testing.T) {
			texts := c.files(t, "before")
			var commands []string
			for name, text := range texts {
				switch path.Base(name) {
				case "Chart.yaml":
					commands = append(commands, "helm template "+path.Dir(name))
				case "kustomization.yaml":
					texts[name] = remoteBases.ReplaceAllString(text, "- remote.yaml\n")
					texts[path.Join(path.Dir(name), "remote.yaml")] = standIn
					commands = append(commands, "kustomize build "+path.Dir(name))
				}
			}
			inFolder(t, texts)
			commands = slices.DeleteFunc(commands, func(command string) bool {
				_, err := render(t, command)
				return err != nil
			})
			if len(commands) != c.renders {
				t.Errorf("%d render, want %d: %q", len(commands), c.renders, commands)
			}
			commands = slices.DeleteFunc(commands, func(command string) bool { return command == "kustomize build "+revived })
			r := convertRepository(t, aimedAt(t, c.target), commands)
			isWarning := func(f finding.Finding) bool {
				return f.Code == finding.ChangedValue && filepath.ToSlash(f.File) == revived+"/kustomization.yaml"
			}
			if c.name == "konflux" && !slices.ContainsFunc(r.Findings, isWarning) {
				t.Errorf("nothing says that a patch of %s takes effect: %v", revived, r.Findings)
			}
		})
	}
}
