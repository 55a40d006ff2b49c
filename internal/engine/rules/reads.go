package rules

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// read is one use that an expression makes of self, item or object.
type read struct {
	variable string
	// path is as far into the variable as constant names lead. Everything below it may be read.
	path jsontree.Path
	// onlyPresence says that the expression asks only whether the field is set.
	onlyPresence bool
}

func readsOf(tree *ast.AST) (reads []read) {
	for _, node := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if name := node.AsIdent(); slices.Contains([]string{"self", "item", "object"}, name) && !isShadowed(node) {
			reads = append(reads, follow(node))
		}
	}
	return reads
}

// isShadowed reports whether an identifier is the variable of a macro around it, as in list.map(item, item.a).
func isShadowed(identifier ast.NavigableExpr) bool {
	child := identifier
	for parent, ok := child.Parent(); ok; parent, ok = child.Parent() {
		if parent.Kind() == ast.ComprehensionKind {
			c := parent.AsComprehension()
			name := identifier.AsIdent()
			inLoop := child.ID() == c.LoopCondition().ID() || child.ID() == c.LoopStep().ID()
			if inLoop && (name == c.IterVar() || name == c.IterVar2()) {
				return true
			}
			if name == c.AccuVar() && (inLoop || child.ID() == c.Result().ID()) {
				return true
			}
		}
		child = parent
	}
	return false
}

// follow goes up from an identifier through the fields that are selected from it.
func follow(node ast.NavigableExpr) read {
	r := read{variable: node.AsIdent()}
	for parent, ok := node.Parent(); ok; parent, ok = node.Parent() {
		name, selects := selectedField(parent, node)
		if !selects {
			r.onlyPresence = asksPresence(parent)
			break
		}
		r.path = r.path.Child(jsontree.Key(name))
		if parent.Kind() == ast.SelectKind && parent.AsSelect().IsTestOnly() {
			r.onlyPresence = true
			break
		}
		node = parent
	}
	return r
}

// selectedField returns the name in operand.name, operand.?name, operand["name"] or operand[?"name"].
func selectedField(e, operand ast.Expr) (string, bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName(), true
	}
	if !isCall(e, operators.OptSelect, operators.Index, operators.OptIndex) || e.AsCall().Args()[0].ID() != operand.ID() {
		return "", false
	}
	name, isConstant := e.AsCall().Args()[1].AsLiteral().(types.String)
	return string(name), isConstant
}

// asksPresence reports whether e is field.hasValue(), or field.orValue(null) in a comparison with null.
func asksPresence(e ast.NavigableExpr) bool {
	if isCall(e, "hasValue") {
		return true
	}
	isNull := func(e ast.Expr) bool { return e.AsLiteral() == types.NullValue }
	comparison, ok := e.Parent()
	if !ok || !isCall(e, "orValue") || !isNull(e.AsCall().Args()[0]) {
		return false
	}
	return isCall(comparison, operators.Equals, operators.NotEquals) && slices.ContainsFunc(comparison.AsCall().Args(), isNull)
}

func isCall(e ast.Expr, functions ...string) bool {
	return e.Kind() == ast.CallKind && slices.Contains(functions, e.AsCall().FunctionName())
}
