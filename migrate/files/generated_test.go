package files_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crdshift/crdshift/conversion"
)

//nolint:gochecknoglobals // test flags
var (
	repositories    = flag.Int("repositories", 36, "how many repositories to generate")
	firstRepository = flag.Int("first-repository", 0, "the seed of the first")
)

// sample is a generated repository, with the commands that render it.
type sample struct {
	files    map[string]string
	commands []string
}

func (s sample) String() (text string) {
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		text += "-- " + name + " --\n" + s.files[name]
	}
	return text
}

// dice makes a generator's choices.
type dice struct{ *rand.Rand }

func (d dice) one(choices ...string) string { return choices[d.IntN(len(choices))] }

// maybe returns some text once in a few times.
func (d dice) maybe(times int, text string) string {
	if d.IntN(times) == 0 {
		return text
	}
	return ""
}

func indent(spaces int, text string) (out string) {
	for line := range strings.Lines(text) {
		out += strings.Repeat(" ", spaces) + line
	}
	return out
}

// generate moves to the first repository of a seed that the judges can render.
func generate(t *testing.T, registry *conversion.Registry, seed int) (sample, renderLaw) {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
	for {
		s := d.overlays()
		if seed%3 == 0 {
			s = d.chart()
		}
		inFolder(t, s.files)
		if law, err := newRenderLaw(t, registry, s.commands); err == nil {
			return s, law
		}
	}
}

// A conversion either succeeds and keeps the render law, or fails and breaks nothing. make soak runs 5,000.
func TestGeneratedRepositoriesKeepTheRenderLaw(t *testing.T) {
	registry := aimedAt(t, "kubernetes@1.26")
	complete := 0
	for seed := *firstRepository; seed < *firstRepository+*repositories; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, law := generate(t, registry, seed)
			r := convertInPlace(t, registry)
			if r.Summary.Errors == 0 {
				complete++
			}
			if err := law.breaches(t, r.Summary.Errors == 0); err != nil {
				t.Errorf("%v\nfindings: %v\n%s\nbecame\n%s", err, r.Findings, s, sample{files: tree(".")})
			}
		})
	}
	t.Logf("%d of %d convert with no manual step", complete, *repositories)
	if complete < *repositories/2 { // refusing everything would keep the law too
		t.Error("that is too few")
	}
}
