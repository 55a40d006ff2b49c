package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/engine/rules"
)

const relabelQuestion = "crd/relabel"

// ownQuestions returns, by their IDs, the questions that belong to no pack.
func ownQuestions() map[string]rules.Question {
	return map[string]rules.Question{
		relabelQuestion:     {Answers: map[string]string{"accept": "changes only apiVersion, although the CRD has a conversion webhook"}},
		"terraform/replace": {Answers: map[string]string{"accept": "lets Terraform delete and recreate the object"}},
	}
}

// Answer returns the user's answer to a question, or "" if there is none.
func (c *Catalog) Answer(id string) string { return c.answers[id] }

// addAnswers fails for an unknown ID or value. The question need not be one that the target's packs ask,
// since one .crdshift.yaml serves many commands.
func (c *Catalog) addAnswers(answers map[string]string, packs *Library) error {
	for _, id := range slices.Sorted(maps.Keys(answers)) {
		question, err := packs.question(id)
		if err != nil {
			return err
		}
		if question.Answers[answers[id]] == "" {
			return fmt.Errorf("%q is not an answer to %s: %s", answers[id], id, question.Describe(id))
		}
	}
	merged := map[string]string{}
	maps.Copy(merged, c.answers)
	maps.Copy(merged, answers)
	c.answers = merged
	return nil
}

func (l *Library) question(id string) (rules.Question, error) {
	names := l.Names()
	if name, _, _ := strings.Cut(id, "/"); slices.Contains(names, name) || ownQuestions()[id].Answers != nil {
		questions, err := l.questions(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other != name }))
		if question, known := questions[id]; known || err != nil {
			return question, err
		}
	}
	questions, err := l.questions(names)
	if err != nil {
		return rules.Question{}, err
	}
	return rules.Question{}, fmt.Errorf("there is no question %q to answer; the questions are %s", id, strings.Join(slices.Sorted(maps.Keys(questions)), ", "))
}

// questions returns crdshift's own and those of some packs, by their IDs.
func (l *Library) questions(packs []string) (map[string]rules.Question, error) {
	questions := ownQuestions()
	for _, name := range packs {
		pack, err := l.Pack(name)
		if err != nil {
			return nil, err
		}
		for question, q := range pack.Questions {
			questions[name+"/"+question] = q
		}
	}
	return questions, nil
}
