package chart

import (
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// need is one thing that values must be, for a template to get to some place.
type need struct {
	// path starts at .Values, and has a wildcard for the items of a range.
	path jsontree.Path
	want want
	// literal is what the value is compared with, or for isServed an API's name.
	literal *jsontree.Value
}

type want int

const (
	isSet want = iota
	isEmpty
	isEqual
	isUnequal
	isServed
)

// usage is how a template uses a value.
type usage uint8

const (
	tested usage = 1 << iota
	printed
	serialised // by toYaml or the like, so it is a map or a list
	printedAsPath
	defaulted // so it may be left out
	ranged
	rangedWithKeys
)

// reach is what a walk of one template found: how it uses its values, and what each of some offsets needs of them.
// It is a best effort. A condition that it cannot read needs nothing, and the render then shows whether the place was reached.
type reach struct {
	usages map[string]usage
	paths  []jsontree.Path // of those
	needs  [][]need

	text    string
	offsets []int
}

// value is where a template's dot or variable leads from the top context, if that is known.
type value struct {
	path    jsontree.Path
	isKnown bool
}

func (v value) field(names ...string) value {
	return value{v.path.Child(jsontree.Keys(names...)...), v.isKnown}
}

// inValues returns the path below .Values, or nil.
func (v value) inValues() jsontree.Path {
	if !v.isKnown || len(v.path) < 2 || v.path[0].Name != "Values" {
		return nil
	}
	return v.path[1:]
}

type scope struct {
	dot       value
	variables map[string]value
	needs     []need
}

func reachOf(text string, offsets []int) *reach {
	r := &reach{usages: map[string]usage{}, text: text, offsets: slices.Sorted(slices.Values(offsets))}
	trees, _ := template.Parse(text) // Helm reports a template that does not parse
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		// A named template is nearly always given the top context.
		top := value{isKnown: true}
		if root := trees[name].Root; len(root.Nodes) > 0 {
			r.walk(root, scope{dot: top, variables: map[string]value{"$": top}}, 0, endOf(root))
		}
	}
	return r
}

// endOf returns an offset at or just past the last text of a list.
func endOf(list *parse.ListNode) int {
	if list == nil || len(list.Nodes) == 0 {
		return 0
	}
	last := list.Nodes[len(list.Nodes)-1]
	if b := branchOf(last); b != nil {
		return max(endOf(b.List), endOf(b.ElseList), int(b.Pos)) + 1
	}
	return int(last.Position()) + len(last.String()) + 1
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch n := node.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

func (r *reach) hasOffset(start, end int) bool {
	i := sort.SearchInts(r.offsets, start)
	return i < len(r.offsets) && r.offsets[i] < end
}

// walk visits a list that covers the text from start to end.
func (r *reach) walk(list *parse.ListNode, s scope, start, end int) {
	s.variables = maps.Clone(s.variables)
	own := slices.Clip(s.needs)
	for i, node := range list.Nodes {
		next := end
		if i+1 < len(list.Nodes) {
			next = int(list.Nodes[i+1].Position())
		}
		if b := branchOf(node); b != nil {
			r.walkBranch(b, s, next)
		} else if action, isAction := node.(*parse.ActionNode); isAction {
			own = append(own, r.walkAction(action, s)...)
		}
	}
	if r.hasOffset(start, end) {
		r.needs = append(r.needs, own)
	}
}

var (
	serialiser = regexp.MustCompile(`\bto(Yaml|Json)\b`)
	hasDefault = regexp.MustCompile(`(^|\| )default "`)
	// pathField matches a line up to the inside of an action that starts the value of a path.
	pathField = regexp.MustCompile(`\bpath: +["']?\{\{-?\s*$`)
)

// walkAction returns what an action needs if it is on the line of one of the offsets: something to write.
func (r *reach) walkAction(action *parse.ActionNode, s scope) []need {
	v := s.valueOf(action.Pipe)
	lineStart := strings.LastIndexByte(r.text[:action.Pos], '\n') + 1
	how := printed
	switch {
	case hasDefault.MatchString(action.Pipe.String()):
		how |= defaulted
	case serialiser.MatchString(action.Pipe.String()):
		how |= serialised
	case pathField.MatchString(r.text[lineStart:action.Pos]):
		how |= printedAsPath
	}
	r.note(action.Pipe, s, how)
	if len(action.Pipe.Decl) > 0 {
		s.variables[action.Pipe.Decl[0].Ident[0]] = v
		return nil
	}
	if path := v.inValues(); path != nil && len(action.Pipe.Cmds) == 1 && r.hasOffset(lineStart, int(action.Pos)+1) {
		return []need{{path: path, want: isSet}}
	}
	return nil
}

func (r *reach) walkBranch(b *parse.BranchNode, outer scope, end int) {
	inner := scope{outer.dot, maps.Clone(outer.variables), slices.Concat(outer.needs, outer.satisfy(b.Pipe, true))}
	subject := outer.valueOf(b.Pipe)
	r.note(b.Pipe, outer, tested)
	if b.NodeType == parse.NodeRange {
		r.use(subject, ranged)
		if len(b.Pipe.Decl) == 2 {
			r.use(subject, rangedWithKeys)
			inner.variables[b.Pipe.Decl[0].Ident[0]] = value{}
		}
		subject.path = subject.path.Child(jsontree.Any())
	}
	if b.NodeType != parse.NodeIf {
		inner.dot = subject
	}
	if declared := b.Pipe.Decl; len(declared) > 0 {
		inner.variables[declared[len(declared)-1].Ident[0]] = subject
	}
	if b.ElseList == nil {
		r.walk(b.List, inner, int(b.Pos), end)
		return
	}
	r.walk(b.List, inner, int(b.Pos), int(b.ElseList.Pos))
	outer.needs = slices.Concat(outer.needs, outer.satisfy(b.Pipe, false))
	r.walk(b.ElseList, outer, int(b.ElseList.Pos), end)
}

// note records each value that a pipeline reads.
func (r *reach) note(pipe *parse.PipeNode, s scope, how usage) {
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			if inner, isPipe := argument.(*parse.PipeNode); isPipe {
				r.note(inner, s, how)
			} else {
				r.use(s.valueOf(argument), how)
			}
		}
	}
}

func (r *reach) use(v value, how usage) {
	if path := v.inValues(); path != nil {
		if r.usages[path.Pattern()] == 0 {
			r.paths = append(r.paths, path)
		}
		r.usages[path.Pattern()] |= how
	}
}

// valueOf follows a field, a variable, or a function that hands on its last argument.
func (s scope) valueOf(node parse.Node) value {
	switch n := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return s.dot.field(n.Ident...)
	case *parse.VariableNode:
		return s.variables[n.Ident[0]].field(n.Ident[1:]...)
	case *parse.ChainNode:
		return s.valueOf(n.Node).field(n.Field...)
	case *parse.PipeNode:
		arguments := n.Cmds[0].Args
		switch name := arguments[0].String(); {
		case len(arguments) == 1, slices.Contains([]string{"default", "required", "int", "int64", "toString", "lower", "len", "uniq"}, name):
			return s.valueOf(arguments[len(arguments)-1])
		case name == "printf" && len(arguments) == 3:
			return s.valueOf(arguments[2])
		case name == "index" && len(arguments) == 3 && literalOf(arguments[2]).Kind() == jsontree.String:
			return s.valueOf(arguments[1]).field(literalOf(arguments[2]).Text())
		}
	}
	return value{}
}

func literalOf(node parse.Node) *jsontree.Value {
	switch n := node.(type) {
	case *parse.StringNode:
		return jsontree.NewString(n.Text)
	case *parse.BoolNode:
		return jsontree.NewBool(n.True)
	case *parse.NumberNode:
		if number, err := strconv.Atoi(n.Text); err == nil {
			return jsontree.NewInt(number)
		}
	}
	return nil
}

// satisfy returns what makes a condition true or false.
func (s scope) satisfy(node parse.Node, outcome bool) []need {
	if pipe, isPipe := node.(*parse.PipeNode); isPipe && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) > 0 {
		if arguments := pipe.Cmds[0].Args; len(arguments) == 1 {
			return s.satisfy(arguments[0], outcome)
		} else if needs := s.satisfyCall(arguments[0], arguments[1:], outcome); needs != nil {
			return needs
		}
	}
	switch path := s.valueOf(node).inValues(); {
	case path == nil:
		return nil
	case outcome:
		return []need{{path: path, want: isSet}}
	default:
		return []need{{path: path, want: isEmpty}}
	}
}

func (s scope) satisfyCall(function parse.Node, arguments []parse.Node, outcome bool) (needs []need) {
	if callee := s.valueOf(function).path; len(callee) > 1 && callee.Last().Name == "Has" && outcome && literalOf(arguments[0]) != nil {
		return []need{{want: isServed, literal: literalOf(arguments[0])}}
	}
	switch name := function.String(); name {
	case "not", "empty":
		return s.satisfy(arguments[0], !outcome)
	case "and", "or":
		needsAll := (name == "and") == outcome
		for _, argument := range arguments {
			if needs = append(needs, s.satisfy(argument, outcome)...); len(needs) > 0 && !needsAll {
				break
			}
		}
	case "kindIs":
		if isNilTest := len(arguments) == 2 && literalOf(arguments[0]).Text() == "invalid"; isNilTest {
			return s.satisfy(arguments[1], !outcome)
		}
	case "hasKey":
		if path := s.valueOf(arguments[0]).field(literalOf(arguments[len(arguments)-1]).Text()).inValues(); path != nil && outcome {
			return []need{{path: path, want: isSet}}
		}
	case "eq", "ne", "contains", "gt", "ge":
		return s.satisfyComparison(name, arguments, outcome)
	}
	return needs
}

func (s scope) satisfyComparison(name string, arguments []parse.Node, outcome bool) []need {
	if len(arguments) < 2 {
		return nil
	}
	n := need{path: s.valueOf(arguments[0]).inValues(), want: isUnequal, literal: literalOf(arguments[1])}
	if n.literal == nil {
		n.path, n.literal = s.valueOf(arguments[1]).inValues(), literalOf(arguments[0])
	}
	number, isNumber := n.literal.Int()
	switch {
	case n.path == nil, n.literal == nil:
		return nil
	case name == "gt" && isNumber && outcome:
		n.want, n.literal = isEqual, jsontree.NewInt(int(number)+1)
	case name == "gt" && isNumber, outcome == (name != "ne"):
		n.want = isEqual
	}
	return []need{n}
}
