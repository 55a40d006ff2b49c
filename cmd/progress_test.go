package cmd

import (
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestProgressBar(t *testing.T) {
	const crd = "scheduledsparkapplications.sparkoperator.k8s.io"
	for _, c := range []struct {
		name        string
		width, done int
		delay       time.Duration
		want        string
	}{
		{name: "a wide terminal", width: 120, done: 5, want: "\x1b[K[##########          ] 5/10 " + crd + "\r"},
		{name: "a narrow terminal", width: 26, done: 5, want: "\x1b[K[###   ] 5/10 scheduledsp\r"},
		{name: "an unknown width", done: 5, want: "\x1b[K[##########          ] 5/10 " + crd + "\r"},
		{name: "a short run", width: 80, done: 5, delay: time.Hour},
		{name: "a finished stage", width: 80, done: 10, want: "\x1b[K"},
	} {
		var out strings.Builder
		barProgress(&terminal{out: &out, width: func() int { return c.width }}, c.delay)(crd, c.done, 10)
		if out.String() != c.want {
			t.Errorf("%s: got %q, want %q", c.name, out.String(), c.want)
		}
	}
}

func TestALogLineErasesTheProgressBar(t *testing.T) {
	var out strings.Builder
	slog.New(slog.NewTextHandler(&terminal{out: &out}, nil)).Info("retrying")
	if !strings.HasPrefix(out.String(), "\x1b[Ktime=") {
		t.Errorf("got %q", out.String())
	}
}

func TestTheProgressLogTellsAStepFromACRD(t *testing.T) {
	for subject, want := range map[string]string{
		"widgets.example.org": " crd=widgets.example.org done=1 total=2\n",
		"converting fields":   ` step="converting fields" done=1 total=2` + "\n",
	} {
		var out strings.Builder
		logProgress(slog.New(slog.NewTextHandler(&out, nil)))(subject, 1, 2)
		if !strings.HasSuffix(out.String(), want) {
			t.Errorf("got %q, want it to end in %q", out.String(), want)
		}
	}
}
