package terraform

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/crdshift/crdshift/migrate/internal/input"
)

// This file works out which files an expression may read, without running Terraform.

// unknown stands for a part of a path that only Terraform can work out. It may be any text, with slashes too.
const unknown = "\x00"

// filesOf returns a glob for each file that an expression itself may read.
func filesOf(e expression) (globs []string) {
	var paths []string
	if e.argument != "" {
		namesFile := e.argument == "pattern" || e.argument == "filename"
		paths = slices.DeleteFunc(evaluate(e), func(text string) bool {
			return !namesFile && !input.HasExtension(text, ".yaml", ".yml", ".json", ".tpl", ".tftpl", ".tmpl", ".template")
		})
	}
	var encoded hcl.Range // what is read there, such as a certificate, is no manifest
	visit(e.Expression, func(n hclsyntax.Node) {
		call, isCall := n.(*hclsyntax.FunctionCallExpr)
		if !isCall || len(call.Args) == 0 || encoded.Overlaps(call.Range()) {
			return
		}
		switch call.Name {
		case "base64encode":
			encoded = call.Range()
		case "file", "templatefile":
			paths = append(paths, evaluate(e.inner(call.Args[0]))...)
		}
	})
	for _, text := range paths {
		globs = append(globs, e.module.globsOf(text)...)
	}
	return globs
}

// globsOf makes a path absolute. Terraform takes a relative one from the root module, but its author may have meant this one.
func (m *module) globsOf(text string) (globs []string) {
	if up := strings.LastIndex(text, "../"); up >= 0 && strings.Contains(text[:up], unknown) {
		text = unknown + text[up+len(".."):]
	}
	// A path that starts with an unknown part may be in any folder.
	rest, isAnywhere := strings.CutPrefix(text, unknown)
	paths := []string{text}
	switch {
	case isAnywhere:
		paths = []string{"**/*" + rest}
	case !filepath.IsAbs(text):
		paths = joined(folderGlobs(append(m.rootFolders(), m.dir)), []string{"/" + text})
	}
	for _, p := range paths {
		globs = append(globs, strings.ReplaceAll(unknowns.ReplaceAllString(path.Clean(p), unknown), unknown, "{*,*/**/*}"))
	}
	return globs
}

var (
	unknowns   = regexp.MustCompile(unknown + `+`)
	globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)
	formatVerb = regexp.MustCompile(`%[sv]`)
)

func folderGlobs(dirs []string) (globs []string) {
	for _, dir := range dirs {
		globs = append(globs, globSyntax.ReplaceAllString(filepath.ToSlash(dir), `\$0`))
	}
	return globs
}

// Locals may refer to each other in a circle, or double at every step. Past these limits a value is unknown.
const (
	maxSteps = 5000
	maxTexts = 1000
)

// evaluator lists the strings that an expression may be or, if it is a collection, may hold. It errs towards too many.
type evaluator struct{ steps int }

func evaluate(e expression) []string { return new(evaluator).texts(e, nil) }

// texts is for the value at some fields of an expression.
func (v *evaluator) texts(e expression, fields []string) []string {
	if v.steps++; v.steps > maxSteps {
		return []string{unknown}
	}
	switch node := e.Expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return v.reference(e.module, node.Traversal, fields)
	case *hclsyntax.RelativeTraversalExpr:
		return v.anyOf(e, slices.Concat(namesOf(node.Traversal), fields), node.Source)
	case *hclsyntax.IndexExpr:
		return v.anyOf(e, fields, node.Collection)
	case *hclsyntax.ParenthesesExpr:
		return v.anyOf(e, fields, node.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return v.anyOf(e, fields, node.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return v.anyOf(e, fields, node.TrueResult, node.FalseResult)
	case *hclsyntax.TupleConsExpr:
		return v.anyOf(e, fields, node.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		return v.object(e, node, fields)
	case *hclsyntax.ForExpr:
		if node.KeyExpr != nil && slices.Contains(fields, keysField) {
			return v.anyOf(e, nil, node.KeyExpr)
		}
		return v.anyOf(e, fields, node.ValExpr)
	case *hclsyntax.TemplateExpr:
		texts := []string{""}
		for _, part := range node.Parts {
			texts = joined(texts, v.anyOf(e, nil, part))
		}
		return texts
	case *hclsyntax.FunctionCallExpr:
		return v.call(e, node, fields)
	}
	if text, isConstant := constant(e.Expression); isConstant {
		return []string{text}
	}
	return []string{unknown}
}

func (v *evaluator) anyOf(outer expression, fields []string, alternatives ...hclsyntax.Expression) (texts []string) {
	for _, inner := range alternatives {
		texts = append(texts, v.texts(outer.inner(inner), fields)...)
	}
	return texts
}

func (v *evaluator) reference(m *module, reference hcl.Traversal, fields []string) (texts []string) {
	names := namesOf(reference)
	switch strings.Join(names, ".") {
	case "path.module":
		return folderGlobs([]string{m.dir})
	case "path.root", "path.cwd":
		return folderGlobs(m.rootFolders())
	}
	definitions, taken := m.resolve(reference)
	if names[0] == "data" { // only a list of files has a value that its arguments show
		definitions = slices.DeleteFunc(slices.Clone(definitions), func(e expression) bool { return e.argument != "pattern" || !slices.Contains(taken, "matches") })
	}
	for _, e := range definitions {
		texts = append(texts, v.texts(e, slices.Concat(taken, fields))...)
	}
	// An empty default, such as "" or [], is there to be replaced.
	isUnset := names[0] == "var" && strings.Join(texts, "") == ""
	if len(definitions) == 0 || isUnset {
		return []string{unknown}
	}
	return texts
}

// object takes one that lacks the first field for a map, whose values may have that field.
func (v *evaluator) object(e expression, object *hclsyntax.ObjectConsExpr, fields []string) (texts []string) {
	for _, item := range object.Items {
		if key, _ := constant(item.KeyExpr); len(fields) > 0 && key == fields[0] {
			return v.anyOf(e, fields[1:], item.ValueExpr)
		}
	}
	for _, item := range object.Items {
		if slices.Contains(fields, keysField) {
			texts = append(texts, v.anyOf(e, nil, item.KeyExpr)...)
		} else {
			texts = append(texts, v.anyOf(e, fields, item.ValueExpr)...)
		}
	}
	return texts
}

func (v *evaluator) call(e expression, call *hclsyntax.FunctionCallExpr, fields []string) []string {
	if len(call.Args) == 0 {
		return []string{unknown}
	}
	switch call.Name {
	case "abspath", "coalesce", "compact", "concat", "distinct", "flatten", "merge", "setunion", "sort", "tolist", "tomap", "toset", "tostring", "try", "values":
		return v.anyOf(e, fields, call.Args...)
	case "element":
		return v.anyOf(e, fields, call.Args[0])
	case "fileset": // whose names are relative to its first argument
		return v.anyOf(e, nil, call.Args[1:]...)
	case "format":
		return v.format(e, call)
	}
	return []string{unknown}
}

func (v *evaluator) format(e expression, call *hclsyntax.FunctionCallExpr) []string {
	layout, _ := constant(call.Args[0])
	parts := formatVerb.Split(layout, -1)
	if layout == "" || len(parts) != len(call.Args) || strings.Contains(strings.Join(parts, ""), "%") {
		return []string{unknown}
	}
	texts := parts[:1]
	for i, argument := range call.Args[1:] {
		texts = joined(joined(texts, v.anyOf(e, nil, argument)), []string{parts[i+1]})
	}
	return texts
}

// joined returns each start followed by each end.
func joined(starts, ends []string) (texts []string) {
	if len(starts)*len(ends) > maxTexts {
		return []string{unknown}
	}
	for _, start := range starts {
		for _, end := range ends {
			texts = append(texts, start+end)
		}
	}
	return texts
}
