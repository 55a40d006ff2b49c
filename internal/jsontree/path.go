package jsontree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Step is one element of a path: a field name, an array index or a wildcard.
type Step struct {
	Name  string
	Index int // negative unless the step is an index
}

const (
	keyStep = -1
	anyStep = -2
)

// Key returns the step to an object's field.
func Key(name string) Step { return Step{Name: name, Index: keyStep} }

// Index returns the step to an array's item.
func Index(i int) Step { return Step{Index: i} }

// Any returns the step that, in a pattern, stands for every field or item.
func Any() Step { return Step{Index: anyStep} }

// IsKey reports whether s leads to an object's field.
func (s Step) IsKey() bool { return s.Index == keyStep }

// Matches reports whether s, a step of a pattern, stands for other.
func (s Step) Matches(other Step) bool { return s == other || s.Index == anyStep }

// Path leads from a value to one inside it. A path with wildcards is a pattern.
type Path []Step

// Keys returns the path through the named fields.
func Keys(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Key(name)
	}
	return path
}

// Child returns a longer copy of p.
func (p Path) Child(steps ...Step) Path { return append(slices.Clip(p), steps...) }

// Parent returns p without its last step. p must not be empty.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Last returns p's last step. p must not be empty.
func (p Path) Last() Step { return p[len(p)-1] }

// HasPrefix reports whether p is at or below a path that the pattern matches.
func (p Path) HasPrefix(pattern Path) bool {
	return len(p) >= len(pattern) && slices.EqualFunc(pattern, p[:len(pattern)], Step.Matches)
}

// WithItems returns p with item in place of each index.
func (p Path) WithItems(item Step) Path {
	p = slices.Clone(p)
	for i, step := range p {
		if !step.IsKey() {
			p[i] = item
		}
	}
	return p
}

// String spells p as the API server does, spec.ports[2].name, with dots in names unescaped.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s == Any():
			b.WriteString("[*]")
		case !s.IsKey():
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case i > 0:
			b.WriteString("." + s.Name)
		default:
			b.WriteString(s.Name)
		}
	}
	return b.String()
}

// Pattern spells p as [ParsePattern] reads it.
func (p Path) Pattern() string {
	var b strings.Builder
	for _, s := range p {
		switch {
		case !s.IsKey():
			b.WriteString("[*]")
		case s.Name == "" || strings.ContainsAny(s.Name, ".["):
			b.WriteString("[" + strconv.Quote(s.Name) + "]")
		default:
			b.WriteString("." + s.Name)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// ParsePattern reads a pattern such as spec.ports[*].name or spec.conf["a.b"].
func ParsePattern(text string) (Path, error) {
	var path Path
	for rest := "." + text; rest != ""; {
		step, after, ok := cutStep(rest)
		if !ok {
			return nil, fmt.Errorf(`%q is not a path; write it like spec.size, spec.ports[*].name or spec.conf["a.b"]`, text)
		}
		path = append(path, step)
		rest = after
	}
	return path, nil
}

func cutStep(text string) (step Step, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(text, "[*]"); ok {
		return Any(), rest, true
	}
	if text[0] == '[' {
		quoted, err := strconv.QuotedPrefix(text[1:])
		name, _ := strconv.Unquote(quoted)
		rest, closed := strings.CutPrefix(text[1+len(quoted):], "]")
		return Key(name), rest, err == nil && closed
	}
	end := strings.IndexAny(text[1:]+".", ".[") + 1
	return Key(text[1:end]), text[end:], text[0] == '.' && end > 1
}

// Resolve finds, in v, a field spelt as the API server spells it. That spelling
// is ambiguous where names hold dots, so v's own names decide. If the field is
// absent, the result is its nearest present ancestor, and rest is what follows.
func (v *Value) Resolve(field string) (path Path, rest string) {
	return v.resolve("." + field)
}

func (v *Value) resolve(field string) (best Path, bestRest string) {
	bestRest = field
	try := func(step Step, rest string) {
		if rest != "" && rest[0] != '.' && rest[0] != '[' {
			return
		}
		if path, rest := v.Child(step).resolve(rest); len(rest) < len(bestRest) {
			best = append(Path{step}, path...)
			bestRest = rest
		}
	}
	// Each place where a name could end is tried, so the cost does not grow with the object.
	for end := 1; end <= len(field) && bestRest != ""; end++ {
		mayEndName := end == len(field) || field[end] == '.' || field[end] == '['
		switch {
		case field[0] == '.' && mayEndName:
			if v.Get(field[1:end]) != nil {
				try(Key(field[1:end]), field[end:])
			}
		case field[0] == '[' && end < len(field) && field[end] == ']':
			step := Key(field[1:end])
			if i, err := strconv.Atoi(step.Name); err == nil && v.Kind() == Array {
				step = Index(i)
			}
			if v.Child(step) != nil {
				try(step, field[end+1:])
			}
		}
	}
	return best, bestRest
}

// Child returns the field or item that the step leads to, or nil.
func (v *Value) Child(s Step) *Value {
	if s.IsKey() {
		return v.Get(s.Name)
	}
	if items := v.Items(); s.Index >= 0 && s.Index < len(items) {
		return items[s.Index]
	}
	return nil
}

// At returns the value at the path, or nil.
func (v *Value) At(path Path) *Value {
	for _, s := range path {
		v = v.Child(s)
	}
	return v
}

// Set returns v with value at the path, or with the path removed if value is
// nil. It makes missing objects on the way, but never array items.
func (v *Value) Set(path Path, value *Value) *Value {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	child := v.Child(step).Set(path[1:], value)
	if step.IsKey() {
		return v.With(step.Name, child)
	}
	return v.Map(func(s Step, item *Value) *Value {
		if s == step {
			return child
		}
		return item
	})
}

// Walk visits v and every value inside it, each before those that it holds. It does
// not look inside a value for which visit returns false. visit may keep the path.
func (v *Value) Walk(visit func(Path, *Value) bool) { v.walk(nil, visit) }

func (v *Value) walk(at Path, visit func(Path, *Value) bool) {
	if v == nil || !visit(at, v) {
		return
	}
	for _, m := range v.members {
		m.Value.walk(at.Child(Key(m.Name)), visit)
	}
	for i, item := range v.Items() {
		item.walk(at.Child(Index(i)), visit)
	}
}

// Update replaces each present value that the pattern matches by what f gives for it.
func (v *Value) Update(pattern Path, f func(*Value) *Value) *Value {
	switch {
	case v == nil:
		return nil
	case len(pattern) == 0:
		return f(v)
	case pattern[0].IsKey() && v.Get(pattern[0].Name) == nil:
		return v
	case pattern[0].IsKey():
		return v.With(pattern[0].Name, v.Get(pattern[0].Name).Update(pattern[1:], f))
	}
	return v.Map(func(s Step, child *Value) *Value {
		if pattern[0].Matches(s) {
			return child.Update(pattern[1:], f)
		}
		return child
	})
}
