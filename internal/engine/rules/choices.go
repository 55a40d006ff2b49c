package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Question is a decision that a pack leaves to its user, once for all objects.
type Question struct {
	// Answers says what each answer does.
	Answers map[string]string
	// Default is the answer if the user gives none. It may be empty.
	Default string
}

// Describe lists the answers to a question, each as ID=VALUE with what it does.
func (q Question) Describe(id string) string {
	var options []string
	for _, value := range slices.Sorted(maps.Keys(q.Answers)) {
		options = append(options, fmt.Sprintf("--answer %s=%s %s", id, value, q.Answers[value]))
	}
	return strings.Join(options, "; ")
}

// answer is one answer to a question of the pack. An empty value stands for no answer.
type answer struct{ question, value string }

// guard limits a rule to an answer, or to a range of releases. Unlike a condition, it is
// decided before any object is seen, so it does not keep a template from being converted.
type guard struct {
	answer        answer
	since, before string
}

// choices is what guards are decided by. With the zero value, no question has an answer and the release is the newest.
type choices struct {
	pack *Pack
	// answers has the user's, by PACK/QUESTION.
	answers map[string]string
	release string
}

// WithAnswers returns the set under the user's answers, which are keyed by PACK/QUESTION.
func (s *Set) WithAnswers(answers map[string]string) *Set {
	c := s.choices
	c.answers = answers
	return s.choose(c)
}

// ForRelease returns the set with the rules and preconditions that apply to a release of its pack.
func (s *Set) ForRelease(release string) *Set {
	c := s.choices
	c.release = release
	return s.choose(c)
}

// choose returns a copy of the set in which the rules and lifecycles are those that some choices select.
func (s *Set) choose(c choices) *Set {
	out := *s
	out.choices = c
	out.preconditions.rules = filter(s.preconditions.written, out.enable)
	out.Versions = make(map[string]*Version, len(s.Versions))
	for name, v := range s.Versions {
		chosen := *v
		chosen.rules = filter(v.written, out.enable)
		chosen.Lifecycle = out.lifecycleOf(v)
		out.Versions[name] = &chosen
	}
	out.markers = sync.OnceValue(out.findMarkers)
	return &out
}

// enable reports whether a rule's guards hold. If the rule stands for a missing answer, it gives it the answers for its hint.
func (s *Set) enable(r *rule) bool {
	for _, g := range r.guards {
		question := g.answer.question
		switch {
		case question != "" && s.answerTo(question) != g.answer.value:
			return false
		case g.since != "" && !s.hasReached(g.since), g.before != "" && s.hasReached(g.before):
			return false
		case question != "" && g.answer.value == "":
			r.answers = s.question(question).Describe(s.Pack + "/" + question)
		}
	}
	return true
}

// answersWithout describes the answers that turn off a rule with these guards and turn on no other, or returns "" if there are none.
func (s *Set) answersWithout(guards []guard) string {
	i := slices.IndexFunc(guards, func(g guard) bool { return g.answer.question != "" })
	if i < 0 {
		return ""
	}
	question := guards[i].answer.question
	idle := Question{Answers: maps.Clone(s.question(question).Answers)}
	for _, v := range s.Versions {
		for _, r := range v.written {
			for _, g := range r.guards {
				if g.answer.question == question {
					delete(idle.Answers, g.answer.value)
				}
			}
		}
	}
	return idle.Describe(s.Pack + "/" + question)
}

func (s *Set) question(name string) Question {
	if s.choices.pack == nil {
		return Question{}
	}
	return s.choices.pack.Questions[name]
}

func (s *Set) answerTo(question string) string {
	return cmp.Or(s.choices.answers[s.Pack+"/"+question], s.question(question).Default)
}

func (s *Set) hasReached(release string) bool {
	c := s.choices
	return c.pack == nil || c.release == "" || c.pack.Reached(release, c.release)
}

func (s *Set) lifecycleOf(v *Version) Lifecycle {
	byQuestion := func(a, b answer) int { return strings.Compare(a.question, b.question) }
	for _, a := range slices.SortedFunc(maps.Keys(v.lifecycles), byQuestion) {
		if a.question != "" && s.answerTo(a.question) == a.value {
			return v.lifecycles[a]
		}
	}
	return v.lifecycles[answer{}]
}
