package runner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/testkit/must"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// lines is a new source, and this file is all that it takes: objects as JSON in memory.
type lines struct {
	texts []string
	err   error // what it fails with after the last
}

func (l *lines) Each(_ context.Context, yield func(runner.Batch) bool) error {
	for i := range l.texts {
		if !yield(&line{text: &l.texts[i]}) {
			return nil
		}
	}
	return l.err
}

type line struct {
	text   *string
	object *jsontree.Value
	result runner.Result
}

func (l *line) Read(_ context.Context, task runner.Task) {
	l.object, _ = jsontree.Parse([]byte(*l.text))
	l.result = task.Do(task.Catalog.Lookup(kube.Type(l.object).GroupKind()), l.object)
}

func (l *line) Write(_ context.Context, report *finding.Report) error {
	l.result.Report(report, l.object, "")
	if l.result.Object != nil {
		*l.text = l.result.Object.String()
	}
	return nil
}

// greetings has a v1 with text and tone, and a v2 with only text. Its converter is in shouting_test.go.
func greetings() *catalog.Catalog {
	const version = `{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {text: {type: string}%s}}}}`
	k := engine.NewBuiltInKind(must.Get(crd.Parse(fmt.Appendf(nil, `spec: {group: example.org, names: {kind: Greeting, plural: greetings}, versions: [`+version+`, `+version+`]}`,
		"v1", ", tone: {type: string}", "v2", ""))))
	k.UseConverter(shouting{})
	return must.Get(catalog.New(k))
}

func greeting(version, fields string) string {
	return fmt.Sprintf(`{"apiVersion":"example.org/%s","kind":"Greeting","metadata":{"name":"a"},%s}`, version, fields)
}

func TestEveryTaskServesANewSourceAndANewConverter(t *testing.T) {
	known := greetings()
	target := must.Get(known.Target("v2"))
	inputs := []string{greeting("v1", `"text":"hello"`), greeting("v1", `"text":"hello","tone":"warm"`), greeting("v1", `"text":5`)}
	for name, c := range map[string]struct {
		task     runner.Task
		outputs  []string // a part of each
		findings []string
	}{
		"check": {runner.Check(known, (*engine.Kind).Check), inputs, []string{"error invalid-value text"}},
		"convert": {
			runner.Convert(known, target, engine.RefuseLoss),
			[]string{greeting("v2", `"text":"HELLO"`), inputs[1], greeting("v2", `"text":5`)},
			[]string{"error dropped-field tone", "error invalid-value text"},
		},
		"migrate": {
			runner.Migrate(known, target, stored.Options{}),
			[]string{greeting("v2", `"text":"HELLO"`), `{\"path\":[\"tone\"],\"stranded\":true,\"value\":\"warm\"}`, `\"held\":[{\"path\":[\"text\"],\"value\":5}]`}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := &lines{texts: append([]string{}, inputs...)}
			report := &finding.Report{}
			must.Do(runner.Run(t.Context(), source, c.task, report))
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Code, " ", f.Field))
			}
			if diff := cmp.Diff(c.findings, got); diff != "" || report.Summary.Objects != len(inputs) {
				t.Errorf("%d objects; findings (-want +got):\n%s", report.Summary.Objects, diff)
			}
			for i, want := range c.outputs {
				if !strings.Contains(source.texts[i], want) {
					t.Errorf("object %d is %s, and lacks %s", i, source.texts[i], want)
				}
			}
		})
	}
}

func TestWhatWasReadBeforeAFailureIsReported(t *testing.T) {
	source := &lines{texts: []string{greeting("v1", `"text":5`)}, err: errors.New("the disk has gone")}
	report := &finding.Report{}
	if err := runner.Run(t.Context(), source, runner.Check(greetings(), (*engine.Kind).Check), report); !errors.Is(err, source.err) || report.Summary.Errors != 1 {
		t.Errorf("the error is %v, and the report %+v", err, report)
	}
}
