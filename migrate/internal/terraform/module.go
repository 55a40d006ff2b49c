package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/crdshift/crdshift/migrate/internal/input"
)

// module is the files of one folder.
type module struct {
	dir    string
	blocks []*hclsyntax.Block
	// named has all that may give a value to a name such as local.a, var.b, data.c.d or module.e.f.
	named   map[string][]expression
	loops   []*hclsyntax.ForExpr
	callers []*module
}

// expression is one with the module in which its names are looked up.
type expression struct {
	hclsyntax.Expression
	module *module
	// argument is its name, if it is an argument of a data source.
	argument string
}

func (e expression) inner(inner hclsyntax.Expression) expression { return e.module.expression(inner) }

func (m *module) expression(e hclsyntax.Expression) expression {
	return expression{Expression: e, module: m}
}

// parse gives as much of a file as does parse.
func parse(f *input.File) *hclsyntax.Body {
	text, _ := f.Text() // the scan reports what cannot be read
	parsed, _ := hclsyntax.ParseConfig([]byte(text), f.Path, hcl.InitialPos)
	if body, isParsed := parsed.Body.(*hclsyntax.Body); isParsed {
		return body
	}
	return &hclsyntax.Body{}
}

// readModules parses some files, and links each module to the local ones that it calls. They are sorted by their folders.
func readModules(files, variableFiles []*input.File) (modules []*module) {
	byFolder := map[string]*module{}
	for _, f := range files {
		dir := filepath.Dir(f.Path)
		if byFolder[dir] == nil {
			byFolder[dir] = &module{dir: dir, named: map[string][]expression{}}
		}
		for _, block := range parse(f).Blocks {
			byFolder[dir].add(block)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		modules = append(modules, byFolder[dir])
	}
	for _, m := range modules {
		for _, call := range m.blocksOf("module", 1) {
			if child := byFolder[filepath.Join(m.dir, literalOf(call, "source"))]; child != nil && child != m {
				m.link(call, child)
			}
		}
	}
	// A command line says which file of variables goes with which root module, so each may go with any.
	for _, f := range variableFiles {
		values := parse(f).Attributes
		for _, m := range modules {
			if len(m.callers) == 0 {
				m.defineAll("var.", values, m)
			}
		}
	}
	return modules
}

func (m *module) add(block *hclsyntax.Block) {
	m.blocks = append(m.blocks, block)
	switch name := strings.Join(block.Labels, "."); block.Type {
	case "locals":
		m.defineAll("local.", block.Body.Attributes, m)
	case "data":
		m.named["data."+name] = m.argumentsOf(block)
	case "variable":
		if value := block.Body.Attributes["default"]; value != nil {
			m.define("var."+name, m.expression(value.Expr))
		}
	}
	visit(block, func(n hclsyntax.Node) {
		if loop, isLoop := n.(*hclsyntax.ForExpr); isLoop {
			m.loops = append(m.loops, loop)
		}
	})
}

func (m *module) define(name string, e expression) { m.named[name] = append(m.named[name], e) }

func (m *module) defineAll(prefix string, attributes hclsyntax.Attributes, writtenIn *module) {
	for name, attribute := range attributes {
		m.define(prefix+name, writtenIn.expression(attribute.Expr))
	}
}

// link passes the arguments of a module block to the child's variables, and the child's outputs back.
func (m *module) link(call *hclsyntax.Block, child *module) {
	child.callers = append(child.callers, m)
	child.defineAll("var.", call.Body.Attributes, m)
	for _, output := range child.blocksOf("output", 1) {
		if value := output.Body.Attributes["value"]; value != nil {
			m.define("module."+call.Labels[0], child.expression(value.Expr))
			m.define("module."+call.Labels[0]+"."+output.Labels[0], child.expression(value.Expr))
		}
	}
}

func (m *module) blocksOf(blockType string, labels int) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(m.blocks), func(b *hclsyntax.Block) bool { return b.Type != blockType || len(b.Labels) != labels })
}

func (m *module) argumentsOf(block *hclsyntax.Block) (arguments []expression) {
	for name, attribute := range block.Body.Attributes {
		e := m.expression(attribute.Expr)
		if block.Type == "data" {
			e.argument = name
		}
		if name != "depends_on" {
			arguments = append(arguments, e)
		}
	}
	return arguments
}

// rootFolders lists those in which Terraform may run when it reads the module.
func (m *module) rootFolders() (dirs []string) {
	for queue, i := []*module{m}, 0; i < len(queue); i++ {
		if len(queue[i].callers) == 0 {
			dirs = append(dirs, queue[i].dir)
		}
		for _, caller := range queue[i].callers {
			if !slices.Contains(queue, caller) {
				queue = append(queue, caller)
			}
		}
	}
	return dirs
}

// keysField stands, in a list of fields, for the keys of a collection. No attribute can have this name.
const keysField = "(keys)"

// resolve returns what may give a reference its value, and the fields that the reference then takes from that.
func (m *module) resolve(reference hcl.Traversal) (definitions []expression, fields []string) {
	names := namesOf(reference)
	at := reference.SourceRange()
	for _, loop := range slices.Backward(m.loops) { // the innermost first
		switch {
		case !loop.Range().Overlaps(at), loop.CollExpr.Range().Overlaps(at):
		case names[0] == loop.KeyVar:
			return []expression{m.expression(loop.CollExpr)}, []string{keysField}
		case names[0] == loop.ValVar:
			return []expression{m.expression(loop.CollExpr)}, names[1:]
		}
	}
	if names[0] == "each" && len(names) > 1 {
		if fields = names[2:]; names[1] == "key" {
			fields = []string{keysField}
		}
		return m.forEachAt(at), fields
	}
	const longestName = 3
	for n := min(len(names), longestName); n > 1; n-- {
		if definitions := m.named[strings.Join(names[:n], ".")]; definitions != nil {
			return definitions, names[n:]
		}
	}
	return nil, nil
}

func (m *module) forEachAt(at hcl.Range) []expression {
	for _, block := range m.blocks {
		if collection := block.Body.Attributes["for_each"]; collection != nil && block.Range().Overlaps(at) {
			return []expression{m.expression(collection.Expr)}
		}
	}
	return nil
}

// namesOf leaves out the indexes of a traversal.
func namesOf(traversal hcl.Traversal) (names []string) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}

// constant returns a string or a boolean that needs no variable, as text.
func constant(e hclsyntax.Expression) (_ string, ok bool) {
	value, problems := e.Value(nil)
	if problems.HasErrors() || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	switch value.Type().FriendlyName() {
	case "string":
		return value.AsString(), true
	case "bool":
		return strconv.FormatBool(value.True()), true
	}
	return "", false
}

// literalOf returns "" for an argument that is absent or no [constant].
func literalOf(block *hclsyntax.Block, argument string) (text string) {
	if attribute := block.Body.Attributes[argument]; attribute != nil {
		text, _ = constant(attribute.Expr)
	}
	return text
}

// visit calls f for a node, and then for each one inside it.
func visit(node hclsyntax.Node, f func(hclsyntax.Node)) {
	_ = hclsyntax.VisitAll(node, func(n hclsyntax.Node) hcl.Diagnostics { // which returns only what this does
		f(n)
		return nil
	})
}
