package template

import (
	"regexp"
	"slices"
	"strings"
)

// This file says what a masked scalar can come out as.

// mostWays bounds [Template.Ways].
const mostWays = 64

// Ways returns what is left of a masked value on each way through its own branches, as in {{ if .tls }}443{{ else }}80{{ end }}.
// Actions that write stay masked. It returns nil if there are too many ways, or if a block goes on past the value.
func (t *Template) Ways(value string) []string {
	blocks := map[int][]int{} // the branches of each, by their index
	for _, a := range t.branchingIn(value) {
		if b := a.after; b.nesting() >= a.before.nesting() {
			blocks[b.block] = append(blocks[b.block], b.index)
			if b.index == 0 {
				blocks[b.block] = append(blocks[b.block], noCondition)
			}
		}
	}
	var start *branch
	if all := t.branchingIn(value); len(all) > 0 {
		if start = all[0].before; start != all[len(all)-1].after {
			return nil
		}
	}
	choices := []choice{choice{branches: map[int]int{}}.with(start)}
	for block, indexes := range blocks {
		var more []choice
		for _, c := range choices {
			for _, index := range indexes {
				more = append(more, c.with(&branch{block: block, index: index}))
			}
		}
		if choices = more; len(choices) > mostWays {
			return nil
		}
	}
	var ways []string
	for _, c := range choices {
		ways = append(ways, t.renderValue(value, start, c))
	}
	return slices.Compact(slices.Sorted(slices.Values(ways)))
}

// renderValue returns the text and the writing actions of a masked value that a choice takes. The value starts in a branch.
func (t *Template) renderValue(value string, in *branch, c choice) string {
	var out strings.Builder
	done := 0
	for _, at := range t.masks.FindAllStringIndex(value, -1) {
		a, end := t.actionsIn(value[at[0]:at[1]])[0], at[0]
		if a.writes {
			end = at[1]
		}
		if c.takes(in) {
			out.WriteString(value[done:end])
		}
		if done = at[1]; a.before != a.after {
			in = a.after
		}
	}
	return strings.TrimSpace(out.String() + value[done:])
}

// neverEmpty matches a function that gives an action some text, whatever its values are.
var neverEmpty = regexp.MustCompile(`[\s(|{](default\s+("[^"]|\d|true|false)|(required|int|int64)[\s)}])`)

// MayBeEmpty reports whether a masked value that has a Go action can come out as nothing.
func (t *Template) MayBeEmpty(value string) bool {
	ways := t.Ways(value)
	return ways == nil || slices.ContainsFunc(ways, func(way string) bool {
		return strings.TrimSpace(t.WithoutActions(way)) == "" && !neverEmpty.MatchString(t.Restore(way))
	})
}

// WithoutActions returns the text that a masked value has of its own.
func (t *Template) WithoutActions(value string) string { return t.masks.ReplaceAllString(value, "") }

var goAction = regexp.MustCompile(`(?s)^\{\{-?\s*(.*?)\s*-?\}\}$`)

// Pipeline returns the pipeline of the one Go action that is all of a masked value, as an operand for another action, or "".
func (t *Template) Pipeline(value string) string {
	if !t.IsGo || !t.In(value) || t.masks.FindString(value) != value || !t.actionsIn(value)[0].writes {
		return ""
	}
	match := goAction.FindStringSubmatch(t.Restore(value))
	if match == nil {
		return ""
	}
	pipeline := match[1]
	if arguments, isCall := strings.CutPrefix(pipeline, "template "); isCall {
		pipeline = "include " + arguments
	}
	if strings.ContainsAny(pipeline, " |") {
		return "(" + pipeline + ")"
	}
	return pipeline
}
