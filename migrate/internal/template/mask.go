// Package template lets the editor of manifests work on Go, Jinja and Terraform templates.
//
// [Mask] puts a word in place of each action inside a line, and a comment in place of each line of actions, which
// leaves YAML. A conversion of that is the template's if no action hides what it depends on ([Gap.Hides]), and if it
// is right whichever branches are taken ([Template.Edit]). [Template.Unmask] then puts the actions back.
// That is only a proposal. In a chart, Helm judges it.
package template

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"
)

// Template is a text with its actions masked. It is not safe for concurrent use once an edit adds an action to it.
type Template struct {
	// Text is the masked text.
	Text string

	// IsGo says that the text is a Go template, as far as its syntax shows.
	IsGo bool

	prefix  string // of each mask
	masks   *regexp.Regexp
	actions []action
	// starts has the offset of each masked line, and origins that of the same line in the template.
	starts, origins []int
	// branches has the one that each line starts in.
	branches []*branch
	// added has the masks of the actions that an edit has made, by their text.
	added map[string]string

	types typeLines
	calls map[string]Calls // nil until they are counted
}

// action is one action or, if it stands alone, a line of them.
type action struct {
	text string
	// offset is its place in the template. A line of actions has none.
	offset int
	// before and after are the branches that the text on each side of it is in.
	before, after *branch
	writes        bool
	alone         bool
	commented     bool // its mask follows a #, although it is not alone
	defines       bool // it starts or ends a named template
	isAdded       bool // an edit made it
	leavesComment bool // it calls a named template from a comment, which ends with the first line that this writes
	// foldedAt is the least column of a line that is masked although it is no action, or 0.
	foldedAt int
}

// branch is one way through an if, a range or a with. nil is the template itself.
type branch struct {
	parent       *branch
	block, index int
	depth        int
	defines      bool
	hasElse      bool // its block has more than one branch
	isLastResort bool // it is taken whenever no other branch of its block is
	// opener is the offset, in the template, of the action that opens its block.
	opener int
	// conditions is the text of the actions that decide whether it is taken, within its block.
	conditions string
}

const usualPrefix = "action"

var (
	usualMasks = regexp.MustCompile(usualPrefix + `(\d+)x`)

	anyAction = regexp.MustCompile(`(?s)` + strings.Join([]string{
		`\{\{-?\s*/\*.*?\*/\s*-?\}\}`,                          // Go's comment
		`\{\{(?:"(?:\\.|[^"\\\n])*"|\x60[^\x60]*\x60|.)*?\}\}`, // an action, whose own strings may hold }}
		`\{%[-+]?\s*[a-z].*?%\}`,                               // Jinja's statement
		`\{#[-\s].*?#\}`,                                       // and comment
		`%\{~?\s*(?:if|else|endif|for|endfor)\b[^{}\n]*\}`,     // Terraform's directive
		`\$\{[^{}\n]*\}`,                                       // a placeholder
	}, "|"))
	keyword = regexp.MustCompile(`^(?:\{[{%]|%\{)[-+~]?\s*(/\*|\$\w*\s*:?=|\w+)`)
	// goKeyword is an action that can only be Go's, for a template that is too broken to parse.
	goKeyword = regexp.MustCompile(`^\{\{-?\s*((if|range|with|define|block)\s+[^\s|]|else\b\s*(if|with|-?\}\})|end\s*-?\}\}|/\*|\$)`)
	plainElse = regexp.MustCompile(`^(\{[{%]|%\{)[-+~]?\s*else\s*[-+~]?(%?\}|\}\})$`)
	comment   = regexp.MustCompile(`(^|\s)#.*`)
	namedCall = regexp.MustCompile(`[\s({|](include|template|tpl)\s`)
	indenter  = regexp.MustCompile(`\b(n?)indent\b[ (]*(?:width=)?(\d*)`)
)

// Mask masks the actions and the ${NAME} placeholders of a text.
func Mask(text string) *Template {
	t := &Template{prefix: usualPrefix, masks: usualMasks, IsGo: isGo(text), added: map[string]string{}}
	for strings.Contains(text, t.prefix) {
		t.prefix += "q"
	}
	if t.prefix != usualPrefix {
		t.masks = regexp.MustCompile(t.prefix + `(\d+)x`)
	}
	var current *branch
	var words strings.Builder
	done := 0
	for _, at := range anyAction.FindAllStringIndex(text, -1) {
		a := t.parse(text[at[0]:at[1]], at[0], current)
		current = a.after
		words.WriteString(text[done:at[0]] + t.add(a))
		done = at[1]
	}
	lines := strings.SplitAfter(words.String()+text[done:], "\n")
	origin := 0
	current = nil
	for _, line := range lines {
		t.origins = append(t.origins, origin)
		t.branches = append(t.branches, current)
		origin += len(t.Restore(line))
		if actions := t.actionsIn(line); len(actions) > 0 {
			current = actions[len(actions)-1].after
		}
	}
	indent := ""
	for i := len(lines) - 1; i >= 0; i-- { // a comment takes the next line's indentation, lest it end a block scalar
		lines[i] = t.maskLine(lines[i], indent)
		if rest := strings.TrimLeft(lines[i], " "); strings.TrimSpace(rest) != "" {
			indent = lines[i][:len(lines[i])-len(rest)]
		}
	}
	start := 0
	for _, line := range lines {
		t.starts = append(t.starts, start)
		start += len(line)
	}
	t.Text = strings.Join(lines, "")
	t.types = t.findTypeLines(lines)
	return t
}

// Parse returns the trees of a Go template by their names, with "" for the text itself.
func Parse(text string) (map[string]*parse.Tree, error) {
	trees := map[string]*parse.Tree{}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", trees)
	return trees, err
}

func isGo(text string) bool {
	_, err := Parse(text)
	// A piece of a template, such as a block in a page, may use a variable from outside it.
	return err == nil || strings.Contains(err.Error(), "undefined variable")
}

func (t *Template) add(a action) (mask string) {
	t.actions = append(t.actions, a)
	return t.prefix + strconv.Itoa(len(t.actions)-1) + "x"
}

func (t *Template) parse(text string, offset int, in *branch) action {
	a := action{text: text, offset: offset, before: in, after: in}
	word := ""
	if match := keyword.FindStringSubmatch(text); match != nil {
		word = match[1]
	}
	isStatement := strings.HasPrefix(text, "{%") || strings.HasPrefix(text, "%{")
	switch {
	case !isStatement && !t.IsGo && !goKeyword.MatchString(text): // in Jinja, block or end may well be a variable
		a.writes = !strings.HasPrefix(text, "{#")
	case word == "if", word == "range", word == "with", word == "define", word == "block",
		isStatement && (word == "for" || word == "macro" || word == "filter" || word == "call" || word == "set" && !strings.Contains(text, "=")):
		a.defines = word == "define" || word == "macro"
		a.writes = word == "block" // whatever another template puts in its place
		a.after = &branch{parent: in, block: len(t.actions), depth: in.nesting() + 1, defines: a.defines, opener: offset, conditions: text}
	case in != nil && (word == "else" || word == "elif"):
		in.hasElse = true
		a.after = &branch{parent: in.parent, block: in.block, hasElse: true, index: in.index + 1, depth: in.depth, opener: in.opener, conditions: in.conditions + text}
		a.after.isLastResort = plainElse.MatchString(text)
	case word == "endraw":
	case in != nil && (word == "end" || isStatement && strings.HasPrefix(word, "end")):
		a.defines = in.defines
		a.after = in.parent
	case isStatement:
		a.writes = word == "include"
	default:
		a.writes = word != "/*" && word != "fail" && !strings.HasPrefix(word, "$") && !strings.HasPrefix(text, "{#")
	}
	return a
}

func (b *branch) nesting() int {
	if b == nil {
		return 0
	}
	return b.depth
}

// maskLine takes a line whose actions are words. Those that YAML has no place for become a comment.
func (t *Template) maskLine(line, indent string) string {
	content := strings.TrimRight(line, "\r\n")
	end := line[len(content):]
	actions := t.actionsIn(content)
	if len(actions) == 0 {
		return line
	}
	for _, a := range t.actionsIn(comment.FindString(content)) {
		a.leavesComment = a.writes && namedCall.MatchString(a.text)
	}
	code, _, _ := strings.Cut(content, " #")
	last := actions[len(actions)-1]
	isOnlyActions := t.In(code) && strings.TrimSpace(t.masks.ReplaceAllString(code, "")) == ""
	if !isOnlyActions && !t.isCommentedControl(content) {
		at := strings.LastIndex(content, t.prefix)
		if strings.Contains(last.text, "nindent") && strings.HasSuffix(content[:at], ": ") && t.masks.FindString(content[at:]) == content[at:] {
			last.commented = true // fields may follow it
			return content[:at] + "#" + line[at:]
		}
		return line
	}
	whole := action{text: t.Restore(content), before: actions[0].before, after: last.after, alone: true}
	for _, a := range actions {
		whole.writes = whole.writes || a.writes
		if a.defines {
			indent = "--- "
		}
	}
	return indent + "#" + t.add(whole) + end
}

// isCommentedControl reports whether a line is a # and actions that write nothing, as in # {{ if .on }}. Authors write that to keep
// a template valid YAML. The actions still run, and all that the line leaves is an empty comment.
func (t *Template) isCommentedControl(line string) bool {
	rest, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
	if !isComment || strings.TrimSpace(t.masks.ReplaceAllString(rest, "")) != "" {
		return false
	}
	return !slices.ContainsFunc(t.actionsIn(rest), func(a *action) bool {
		keepsLineEnd := strings.HasSuffix(a.text, "}}") && !strings.HasSuffix(a.text, "-}}") // or the next line joins the comment
		return a.writes || a.defines || !keepsLineEnd
	})
}

func (t *Template) actionsIn(text string) (actions []*action) {
	if !t.In(text) {
		return nil
	}
	for _, match := range t.masks.FindAllStringSubmatch(text, -1) {
		actions = append(actions, t.action(match[1]))
	}
	return actions
}

func (t *Template) action(number string) *action {
	i, _ := strconv.Atoi(number) // add wrote it
	return &t.actions[i]
}

// In reports whether a part of the masked text has an action. A nil *Template has none.
func (t *Template) In(text string) bool { return t != nil && strings.Contains(text, t.prefix) }

// Restore puts the actions back in a value or a message.
func (t *Template) Restore(text string) string {
	if !t.In(text) {
		return text
	}
	return t.masks.ReplaceAllStringFunc(text, func(mask string) string { return t.actionsIn(mask)[0].text })
}

// Unmask puts the actions back in an edit of the masked text.
func (t *Template) Unmask(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		switch actions := t.actionsIn(line); {
		case len(actions) == 0:
		case actions[0].alone:
			line = actions[0].text + line[len(strings.TrimRight(line, "\r\n")):]
		case actions[len(actions)-1].commented:
			at := strings.LastIndex(line, t.prefix)
			line = t.Restore(line[:at-len("#")] + line[at:])
		default:
			line = t.Restore(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

func (t *Template) lineAt(masked int) int { return sort.SearchInts(t.starts, masked+1) - 1 }

// ConditionsAt returns the text of the actions on which the line at an offset of the template depends, and the line itself.
func (t *Template) ConditionsAt(offset int) string {
	line := sort.SearchInts(t.origins, offset+1) - 1
	end := len(t.Text)
	if line+1 < len(t.starts) {
		end = t.starts[line+1]
	}
	return t.Restore(t.Text[t.starts[line]:end]) + t.ConditionsAround(offset)
}

// ConditionsAround is [Template.ConditionsAt] without the line itself.
func (t *Template) ConditionsAround(offset int) (text string) {
	for b := t.branches[sort.SearchInts(t.origins, offset+1)-1]; b != nil; b = b.parent {
		text += b.conditions
	}
	return text
}

// Offset returns the offset in the template of one in the masked text.
func (t *Template) Offset(masked int) int {
	masked = min(masked, len(t.Text))
	line := t.lineAt(masked)
	before := t.Text[t.starts[line]:masked]
	if strings.HasPrefix(t.Text[masked:], "#"+t.prefix) && strings.TrimSpace(before) == "" {
		return t.origins[line]
	}
	return t.origins[line] + len(t.Restore(before))
}
