package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Pack is a project whose kinds have a lifecycle, and may have rules. Each [Set] of it names it.
type Pack struct {
	Name, Title string
	// Guide is the address of the project's upgrade guide, or empty.
	Guide string
	// Releases is ordered, oldest first.
	Releases []string
	// Questions is keyed by the part of the ID that follows the pack's name.
	Questions map[string]Question
	Place     Place
}

// Reached reports whether an event, such as a version's removal, has happened by a release. An empty event never has.
func (p Pack) Reached(event, release string) bool {
	return event != "" && slices.Index(p.Releases, event) <= slices.Index(p.Releases, release)
}

// Check reports the releases and answers that a kind names and the pack lacks, and lifecycles that are out of order.
func (p Pack) Check(s *Set) error {
	faults := p.checkGuards(s.preconditions.written)
	for _, name := range slices.Sorted(maps.Keys(s.Versions)) {
		v := s.Versions[name]
		faults = append(faults, p.checkGuards(v.written)...)
		for a, lifecycle := range v.lifecycles {
			faults = append(faults, p.checkAnswer(a, lifecycle.place), p.checkLifecycle(name, lifecycle))
		}
	}
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	return errors.Join(slices.CompactFunc(faults, func(a, b error) bool { return a.Error() == b.Error() })...)
}

func (p Pack) checkLifecycle(name string, l Lifecycle) error {
	events := slices.DeleteFunc([]string{l.Introduced, l.Deprecated, l.Removed}, func(release string) bool { return release == "" })
	named := slices.Concat(events, l.Backported, []string{l.Stored})
	for _, field := range l.RemovedFields {
		named = append(named, field.Release)
	}
	if err := p.checkReleases("the lifecycle of "+name, l.place, named...); err != nil {
		return err
	}
	if !slices.IsSortedFunc(events, func(a, b string) int { return slices.Index(p.Releases, a) - slices.Index(p.Releases, b) }) {
		return fmt.Errorf("%s: %s must be introduced, deprecated and removed in that order", l.place, name)
	}
	return nil
}

func (p Pack) checkReleases(what string, place Place, releases ...string) error {
	for _, release := range releases {
		if release != "" && !slices.Contains(p.Releases, release) {
			return fmt.Errorf("%s: %s refers to %q, which is not a release of %s; add it at %s", place, what, release, p.Name, p.Place)
		}
	}
	return nil
}

func (p Pack) checkGuards(rules []rule) (faults []error) {
	for _, r := range rules {
		for _, g := range r.guards {
			faults = append(faults, p.checkAnswer(g.answer, r.place), p.checkReleases("this rule", r.place, g.since, g.before))
		}
		faults = append(faults, p.checkGuards(r.block)...)
	}
	return faults
}

func (p Pack) checkAnswer(a answer, place Place) error {
	question, declared := p.Questions[a.question]
	switch {
	case a.question == "":
		return nil
	case !declared:
		return fmt.Errorf("%s: %s has no question %q; add it at %s", place, p.Name, a.question, p.Place)
	case a.value != "" && question.Answers[a.value] == "":
		return fmt.Errorf("%s: the question %s has no answer %q; add it at %s", place, a.question, a.value, p.Place)
	}
	return nil
}

func (p *parser) pack() Pack {
	p.only(nil, "format", "pack", "title", "releases", "guide", "questions")
	pack := Pack{Name: p.text(nil, "pack"), Title: p.text(nil, "title"), Guide: p.optionalText(nil, "guide"), Place: p.place(jsontree.Keys("pack"))}
	pack.Releases = p.distinctTexts(jsontree.Keys("releases"))
	pack.Questions = map[string]Question{}
	for _, m := range p.members(jsontree.Keys("questions"), "names to questions") {
		pack.Questions[m.Name] = p.declaredQuestion(jsontree.Keys("questions", m.Name))
	}
	return pack
}

func (p *parser) declaredQuestion(at jsontree.Path) Question {
	p.only(at, "answers", "default")
	q := Question{Answers: map[string]string{}, Default: p.optionalText(at, "default")}
	answers := at.Child(jsontree.Key("answers"))
	for _, m := range p.members(answers, "each answer to what it does") {
		q.Answers[m.Name] = p.text(answers, m.Name)
	}
	switch {
	case strings.ContainsAny(at.Last().Name, "/="):
		p.fail(at, "a question's name cannot have / or =; users write the pack's name before it")
	case len(q.Answers) == 0:
		p.fail(at, "a question needs answers")
	case q.Default != "" && q.Answers[q.Default] == "":
		p.fail(at.Child(jsontree.Key("default")), "the default must be one of the answers")
	}
	return q
}
