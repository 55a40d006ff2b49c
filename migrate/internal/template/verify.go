package template

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// These stand for the index of a branch.
const (
	noBranch = -1
	// noCondition is the block's plain else if it has one, and no branch otherwise.
	noCondition = -2
)

// choice takes one branch of some blocks, and rest of the others.
type choice struct {
	branches map[int]int
	rest     int
	offset   int // of the action that it is about
}

func (c choice) takes(b *branch) bool {
	for ; b != nil; b = b.parent {
		index, chosen := c.branches[b.block]
		if !chosen {
			index = c.rest
		}
		if isTaken := index == b.index || (index == noCondition && b.isLastResort); !isTaken {
			return false
		}
	}
	return true
}

// with returns the choice changed so that it reaches a branch.
func (c choice) with(b *branch) choice {
	c.branches = maps.Clone(c.branches)
	for ; b != nil; b = b.parent {
		c.branches[b.block] = b.index
	}
	return c
}

// branchingIn lists the actions that open or close a branch. A value that an edit has moved, copied or added does not know which it is in.
func (t *Template) branchingIn(text string) []*action {
	return slices.DeleteFunc(t.actionsIn(text), func(a *action) bool { return a.before == a.after })
}

// lines calls visit with each line of a document, and the branch that it starts in.
func (t *Template) lines(text string, visit func(line string, in *branch)) {
	var in *branch
	if all := t.branchingIn(text); len(all) > 0 {
		in = all[0].before
	}
	for line := range strings.Lines(text) {
		visit(line, in)
		if actions := t.branchingIn(line); len(actions) > 0 {
			in = actions[len(actions)-1].after
		}
	}
}

func (t *Template) render(text string, c choice) *manifest.Document {
	var out strings.Builder
	t.lines(text, func(line string, in *branch) {
		if c.takes(in) {
			out.WriteString(line)
		}
	})
	return &manifest.Document{Text: out.String()}
}

// agrees reports whether two choices can be one.
func (c choice) agrees(other choice) bool {
	for block, index := range other.branches {
		if own, chosen := c.branches[block]; chosen && own != index {
			return false
		}
	}
	return c.rest == other.rest
}

// MaxNesting is how deeply the branches of a document may be nested.
const MaxNesting = 50

// mostAlone is how many branches are tried each on its own. Further ones share those trials, so that the time stays linear.
const mostAlone = 16

// choices lists the ways through a document that are tried: each branch and its absence, with all the other blocks taken and with none.
func (t *Template) choices(text string) (choices []choice, _ *manifest.Error) {
	object := choice{branches: map[int]int{}}
	t.lines(text, func(line string, in *branch) {
		if strings.HasPrefix(line, "apiVersion:") {
			object = object.with(in)
		}
	})
	var shared [mostAlone][4][]choice
	var fault *manifest.Error
	seen := map[*branch]bool{}
	at := 0
	previous := 0
	t.lines(text, func(line string, in *branch) {
		if in.nesting() > MaxNesting && fault == nil {
			fault = &manifest.Error{Offset: previous, Message: fmt.Sprintf("its branches are nested more than %d deep", MaxNesting)}
		}
		if in != nil && !seen[in] && fault == nil {
			trials := &shared[len(seen)%mostAlone]
			seen[in] = true
			for i, rest := range []int{0, noCondition} {
				taken := object.with(in)
				taken.rest = rest
				taken.offset = previous
				trials[2*i] = merged(trials[2*i], taken)
				trials[2*i+1] = merged(trials[2*i+1], taken.with(&branch{parent: in.parent, block: in.block, index: noCondition}))
			}
		}
		previous = at + len(line) - len(strings.TrimLeft(line, " "))
		at += len(line)
	})
	for _, trials := range shared {
		choices = append(choices, slices.Concat(trials[:]...)...)
	}
	return choices, fault
}

func merged(choices []choice, next choice) []choice {
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.agrees(next) }); i >= 0 {
		maps.Copy(choices[i].branches, next.branches)
		return choices
	}
	return append(choices, next)
}

// verifyBranches returns why an edit of a masked document is not its conversion on some way through its branches, or nil.
// convert gives the value that a document must get, or nil if it cannot be converted.
func (t *Template) verifyBranches(doc *manifest.Document, edited string, convert func(*manifest.Document) *jsontree.Value) *manifest.Error {
	choices, fault := t.choices(doc.Text)
	if fault != nil {
		return fault
	}
	tried := map[[2]string]bool{}
	for _, c := range choices {
		before, after := t.render(doc.Text, c), t.render(edited, c)
		if tried[[2]string{before.Text, after.Text}] {
			continue
		}
		tried[[2]string{before.Text, after.Text}] = true
		value, unread := before.Value()
		got, fault := after.Value()
		neverRendersSo := unread != nil && fault != nil
		isNoManifest := unread == nil && value.Get("kind") == nil && jsontree.Equal(value.With("apiVersion", nil), got.With("apiVersion", nil))
		if neverRendersSo || isNoManifest {
			continue
		}
		// kubectl's strict validation rejects a key that is written twice, even with one value.
		isWellFormed := unread == nil && fault == nil && len(after.Shadowed()) <= len(before.Shadowed())
		if !isWellFormed || !jsontree.Equal(got, convert(before)) {
			return &manifest.Error{Offset: c.offset, Message: "the conversion depends on whether this template branch is taken"}
		}
	}
	return nil
}

// verifyActions sees that each action still writes the same text to the same place.
func (t *Template) verifyActions(before *manifest.Document, edited string) *manifest.Error {
	after := &manifest.Document{Text: edited, JSON: before.JSON}
	moved := func(offset int) *manifest.Error {
		return &manifest.Error{Offset: offset, Message: "the conversion would move this template action to a place where it has a different effect"}
	}
	fixed, stillFixed := t.fixedActions(before.Text), t.fixedActions(after.Text)
	for i, a := range fixed {
		if i == len(stillFixed) || stillFixed[i].action != a.action {
			return moved(a.offset)
		}
	}
	gaps, newGaps := t.lineGaps(before), t.lineGaps(after)
	for i, gap := range gaps {
		if i == len(newGaps) || !slices.Equal(gap.Path, newGaps[i].Path) {
			return moved(gap.Offset)
		}
	}
	if len(stillFixed) > len(fixed) || len(newGaps) > len(gaps) {
		return moved(before.Locate(nil))
	}
	spellings := t.spellings(before)
	for s := range t.spellings(after) {
		if a := t.actionsIn(s.text)[0]; !spellings[s] && !a.isAdded {
			return moved(max(strings.Index(before.Text, t.masks.FindString(s.text)), 0))
		}
	}
	return nil
}

type placedAction struct {
	action *action
	offset int
}

// fixedActions lists the actions that must stay as they are, in order. One that has lost its line to itself is left out.
func (t *Template) fixedActions(text string) (fixed []placedAction) {
	at := 0
	for line := range strings.Lines(text) {
		code := strings.TrimLeft(line, " ")
		for _, a := range t.actionsIn(line) {
			if a.commented || (a.alone && strings.HasPrefix(code, "#"+t.prefix)) {
				fixed = append(fixed, placedAction{a, at + len(line) - len(code)})
			}
		}
		at += len(line)
	}
	return fixed
}

// scope returns the innermost branch that gives the dot a new meaning, or nil.
func (b *branch) scope() *branch {
	for b != nil && plainIf.MatchString(b.conditions) {
		b = b.parent
	}
	return b
}

var plainIf = regexp.MustCompile(`^\{\{-?\s*if\b`)

var lineIndentation = regexp.MustCompile(`\n +`)

// spelling is a scalar that has an action, as it is written and quoted but for its indentation, and the scope that it is in.
type spelling struct {
	text string
	dot  *branch
	// assigned counts the assignments, above it in the document, of variables that it uses.
	assigned int
}

var assignment = regexp.MustCompile(`^(?:\{%[-+]?\s*set\s+(\w+)|\{\{-?\s*(\$\w+)\s*:?=)`)

// variable returns the name of the one that the action sets, or "".
func (a placedAction) variable() string {
	if match := assignment.FindStringSubmatch(strings.TrimSpace(a.action.text)); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// countAssignments counts those before an offset whose variable some actions use.
func countAssignments(assignments []placedAction, offset int, actions string) (count int) {
	for _, a := range assignments {
		if a.offset < offset && strings.Contains(actions, a.variable()) {
			count++
		}
	}
	return count
}

func (t *Template) spellings(doc *manifest.Document) map[spelling]bool {
	found := map[spelling]bool{}
	root, fault := doc.Root()
	if fault != nil {
		return found
	}
	branches := map[int]*branch{} // by the offset of a line
	at := 0
	t.lines(doc.Text, func(line string, in *branch) {
		branches[at] = in
		at += len(line)
	})
	assignments := slices.DeleteFunc(t.fixedActions(doc.Text), func(a placedAction) bool { return a.variable() == "" })
	root.Walk(func(n *manifest.Node) {
		if text := doc.Text[n.Content:n.End]; n.Kind == manifest.Scalar && t.In(text) {
			found[spelling{
				text:     lineIndentation.ReplaceAllString(text, "\n"),
				dot:      branches[strings.LastIndexByte(doc.Text[:n.Content], '\n')+1].scope(),
				assigned: countAssignments(assignments, n.Content, t.Restore(text)),
			}] = true
		}
	})
	return found
}
