package rules

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/crdshift/crdshift/internal/engine/memo"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// environment gives the variables and functions of an expression. It is made when first asked for.
type environment func() (*cel.Env, error)

// environments has, for each format, that of a cel rule and that of conditions and one-way rules.
type environments struct{ cel, oneWay map[format]environment }

// newEnvironments pins each library's version, so that an expression keeps its meaning. None reads a clock.
func newEnvironments() environments {
	first := sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(cel.OptionalTypesVersion(2)), cel.CrossTypeNumericComparisons(true),
			ext.Strings(ext.StringsVersion(2)), ext.Lists(ext.ListsVersion(3)), ext.Math(ext.MathVersion(2)), ext.TwoVarComprehensions(),
			library.Quantity(), library.Regex())
	})
	second := extend(first, append(functions(), ext.Bindings(ext.BindingsVersion(0)))...)
	e := environments{cel: map[format]environment{format1: first, format2: second, format3: extend(second, yamlFunctions()...)}, oneWay: map[format]environment{}}
	for f, base := range e.cel {
		e.oneWay[f] = extend(base, cel.Variable("item", cel.DynType), cel.Variable("object", cel.DynType))
	}
	return e
}

func extend(base environment, options ...cel.EnvOption) environment {
	return sync.OnceValues(func() (*cel.Env, error) {
		env, err := base()
		if err != nil {
			return nil, err
		}
		return env.Extend(options...)
	})
}

// expression is CEL that is compiled when it is first needed.
type expression struct {
	program func() (cel.Program, error)
	// reads lists the parts of its variables that it depends on.
	reads  func() []read
	format format
}

func newExpression(env environment, f format, text string) *expression {
	checked := sync.OnceValues(func() (*cel.Ast, error) {
		env, err := env()
		if err != nil {
			return nil, err
		}
		ast, issues := env.Compile(text)
		if issues.Err() != nil {
			first := issues.Errors()[0]
			return nil, fmt.Errorf("at character %d: %s", first.Location.Column()+1, first.Message)
		}
		return ast, nil
	})
	e := &expression{format: f}
	e.program = sync.OnceValues(func() (cel.Program, error) {
		ast, err := checked()
		if err != nil {
			return nil, err
		}
		env, _ := env() // it has compiled the expression
		return env.Program(ast, cel.CustomDecoratorV2(metered))
	})
	e.reads = sync.OnceValue(func() []read {
		ast, err := checked()
		if err != nil {
			return []read{{variable: "object"}, {variable: "self"}}
		}
		return readsOf(ast.NativeRep())
	})
	return e
}

func (e *expression) readsSelf() bool {
	return slices.ContainsFunc(e.reads(), func(r read) bool { return r.variable == "self" })
}

// result is an expression's value, which is nil for null.
type result struct {
	value *jsontree.Value
	bytes int
}

func (r result) Bytes() int { return r.bytes }

func (e *expression) evaluate(variables map[string]any) (result, error) {
	program, err := e.program()
	if err != nil {
		return result{}, err
	}
	variables[meterName] = &meter{}
	value, _, err := program.Eval(variables)
	if err != nil {
		return result{}, err
	}
	bytes := weigh(value, resultLimit)
	if bytes > resultLimit {
		return result{}, errors.New("its result is larger than 16 MiB")
	}
	out, err := e.format.fromCEL(value)
	return result{out, bytes}, err
}

// change is for an expression that reads only self, whose results can therefore be remembered.
func (e *expression) change() change {
	var results memo.Memo[result]
	return func(v *jsontree.Value) (*jsontree.Value, error) {
		out, err := results.Get(v.Append(make([]byte, 0, 64)), func() (result, error) {
			out, err := e.evaluate(map[string]any{"self": toCEL(v)})
			out.value = memo.Detach(out.value)
			return out, err
		})
		if err == nil && out.value == nil {
			err = errors.New("the expression gives no value")
		}
		return out.value, err
	}
}
