package packs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// The command compiles a pack's expressions only when they run, so this is what finds a mistake in one.
func TestEachPackIsSound(t *testing.T) {
	t.Parallel()
	owners := map[string]string{}
	for _, pack := range must.Get((&catalog.Library{BuiltIn: packs.Files(), Strict: true}).All()) {
		for _, set := range pack.Sets {
			if set.Pack != pack.Name {
				t.Errorf("%s is in the folder %s, but names the pack %q", set.GroupKind, pack.Name, set.Pack)
			}
			for _, kind := range append(set.FormerGroups(), set.GroupKind) {
				if owner := owners[kind.String()]; owner != "" && owner != pack.Name {
					t.Errorf("%s is in both %s and %s", kind, owner, pack.Name)
				}
				owners[kind.String()] = pack.Name
			}
		}
	}
}

// A fixture for convert is a document in testdata/PACK with a name, an input, and
//
//	output:   what it becomes, unless it is refused
//	findings: each as "SEVERITY CODE FIELD", in any order
//	for:      the release, unless that is the newest
//	answers:  each as ID=VALUE
func TestFixtures(t *testing.T) {
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		for _, fixture := range documents(t, pack, "input") {
			t.Run(fixture.Get("name").Text(), func(t *testing.T) { convertFixture(t, pack, fixture) })
		}
	})
}

// A fixture for status and check has an object in place of an input. Its findings are the errors that both must report.
func TestWhatBlocksAnUpgrade(t *testing.T) {
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		for _, fixture := range documents(t, pack, "object") {
			for _, command := range []string{"status", "check"} {
				t.Run(fixture.Get("name").Text()+"/"+command, func(t *testing.T) {
					report, _ := crdshift(t, splice.Render(fixture.Get("object"), splice.YAML), arguments(command, pack, fixture)...)
					compareFindings(t, fixture, report, func(f finding.Finding) bool { return f.Severity == finding.Error })
				})
			}
		}
	})
}

func arguments(command string, pack *catalog.Pack, fixture *jsontree.Value) []string {
	args := []string{command, "--for", pack.Name + "@" + fixture.Get("for").Text()}
	for _, answer := range texts(fixture.Get("answers")) {
		args = append(args, "--answer", answer)
	}
	return args
}

func compareFindings(t *testing.T, fixture *jsontree.Value, report finding.Report, counts func(finding.Finding) bool) {
	t.Helper()
	got := map[string]bool{}
	want := map[string]bool{}
	var messages []string
	for _, f := range report.Findings {
		if counts(f) {
			got[strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Code, " ", f.Field))] = true
			messages = append(messages, f.Message)
		}
	}
	for _, f := range texts(fixture.Get("findings")) {
		want[f] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s%s", diff, strings.Join(messages, "\n"))
	}
}

func convertFixture(t *testing.T, pack *catalog.Pack, fixture *jsontree.Value) {
	report, converted := crdshift(t, splice.Render(fixture.Get("input"), splice.YAML), arguments("convert", pack, fixture)...)
	compareFindings(t, fixture, report, func(f finding.Finding) bool { return f.Code != finding.NothingMatched })
	expected := fixture.Get("output")
	if isRefused := len(report.Summary.Unconverted) > 0; isRefused != (expected == nil) {
		t.Fatalf("refused: %t; the fixture's output is %.100s", isRefused, expected)
	} else if isRefused {
		expected = fixture.Get("input")
	}
	out, _ := (&manifest.Document{Text: converted}).Value()
	for _, path := range jsontree.Differences(out, expected) {
		t.Errorf("%s is %s, want %s", path, out.At(path), expected.At(path))
	}
}

// A pack that only has a lifecycle, or only relabels, has no rule and so needs no fixture.
func TestFixturesUseEveryRule(t *testing.T) {
	forEachPack(t, func(t *testing.T, pack *catalog.Pack) {
		fixtures := documents(t, pack, "input")
		used := map[rules.Place]bool{}
		for _, set := range pack.Sets {
			for version := range set.Versions {
				set.Usage(nil, version, used)
				for _, fixture := range fixtures {
					if kube.Type(fixture.Get("input")) == versionType(set, version) {
						chosen := set.WithAnswers(answersOf(fixture.Get("answers"))).ForRelease(must.Get(pack.Release(fixture.Get("for").Text())))
						chosen.Usage(fixture.Get("input"), version, used)
					}
				}
			}
		}
		for place, isUsed := range used {
			if !isUsed {
				t.Errorf("%s: no fixture uses this rule: %s", place, strings.TrimSpace(place.Source))
			}
		}
	})
}
