package rules

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/crdshift/crdshift/internal/quantity"
)

// The limits of one evaluation, in bytes of the values that it reads and makes. CEL's own
// cost limit does not serve: its tracker takes quadratic time in a comprehension, it charges
// for a call only afterwards, and it prices [s, s] the same however large s is.
const (
	workLimit   = 64 << 20
	resultLimit = 16 << 20
	valueBytes  = 16 // what any value counts, besides its text
)

// meterName is the variable that holds the meter. No expression can spell it.
const meterName = "@meter"

// meter counts the work of one evaluation. It reads no clock, so the same input always fares the same.
type meter struct {
	spent int
	// product is that of the lengths of the arguments so far, in a call whose work grows with it.
	product int
}

// spend stops the evaluation at the limit, by the panic that CEL expects for that.
func (m *meter) spend(bytes int) {
	m.spent += bytes
	if m.spent > workLimit {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: "the expression reads and builds more than 64 MiB of values"})
	}
}

// weigh returns a value's size, or some number above the limit.
func weigh(value ref.Val, limit int) int {
	size := valueBytes
	switch v := value.(type) {
	case types.String:
		size += len(v)
	case types.Bytes:
		size += len(v)
	case *types.Optional:
		if v.HasValue() {
			return weigh(v.GetValue(), limit)
		}
	case traits.MutableLister, traits.MutableMapper: // a comprehension's result so far, which counts when it is done
	case traits.Lister:
		for it := v.Iterator(); size <= limit && it.HasNext() == types.True; {
			size += weigh(it.Next(), limit-size)
		}
	case *orderedMap: // whose iterator would sort the keys
		for i := 0; size <= limit && i < len(v.written); i++ {
			size += valueBytes + len(v.written[i]) + weigh(v.Get(types.String(v.written[i])), limit-size)
		}
	case traits.Mapper:
		for it := v.Iterator(); size <= limit && it.HasNext() == types.True; {
			key := it.Next()
			size += weigh(key, limit-size) + weigh(v.Get(key), limit-size)
		}
	}
	return size
}

// probe charges the meter for each value of one node of an expression.
type probe struct {
	node interpreter.InterpretableV2
	// power is how often the value's length is a factor in the work of the call that takes it.
	power int
	// isQuantity says that the call which takes the value parses it as a quantity.
	isQuantity bool
	// keys has the constant keys of a map literal, in order.
	keys []string
}

func (p *probe) own() *probe { return p }

func (p *probe) exec(frame *interpreter.ExecutionFrame) ref.Val {
	found, _ := frame.ResolveName(meterName)
	m := found.(*meter)
	product := m.product
	m.product = 1
	value := inWrittenOrder(p.node.Exec(frame), p.keys)
	m.product = product
	if text, ok := value.(types.String); ok && p.isQuantity && quantity.Costly(string(text)) {
		return types.NewErr("%.40q is too large a number to parse", string(text))
	}
	m.spend(weigh(value, workLimit-m.spent))
	for range p.power {
		m.product *= max(1, length(value))
		m.spend(m.product)
	}
	return value
}

func length(value ref.Val) int {
	if sizer, ok := value.(traits.Sizer); ok {
		n, _ := sizer.Size().(types.Int)
		return int(n)
	}
	return 1
}

// The planner asks whether a node is an attribute or a constant, so their probes must be so too.
type (
	probedNode struct {
		interpreter.InterpretableV2
		*probe
	}
	probedAttribute struct {
		interpreter.InterpretableAttribute
		*probe
	}
	probedConstant struct {
		interpreter.InterpretableConst
		*probe
	}
	probed interface{ own() *probe }
)

func (n probedNode) Exec(f *interpreter.ExecutionFrame) ref.Val      { return n.exec(f) }
func (n probedAttribute) Exec(f *interpreter.ExecutionFrame) ref.Val { return n.exec(f) }
func (n probedConstant) Exec(f *interpreter.ExecutionFrame) ref.Val  { return n.exec(f) }

func (n probedNode) Eval(a interpreter.Activation) ref.Val { return n.exec(interpreter.AsFrame(a)) }
func (n probedAttribute) Eval(a interpreter.Activation) ref.Val {
	return n.exec(interpreter.AsFrame(a))
}
func (n probedConstant) Eval(a interpreter.Activation) ref.Val { return n.exec(interpreter.AsFrame(a)) }

// metered puts a probe on a node. The planner calls it for a call's arguments before the call.
func metered(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	switch n := node.(type) {
	case probed:
		return node, nil
	case interpreter.InterpretableAttribute:
		return probedAttribute{n, &probe{node: n}}, nil
	case interpreter.InterpretableConst:
		return probedConstant{n, &probe{node: n}}, nil
	case interpreter.InterpretableConstructor:
		return probedNode{n, &probe{node: n, keys: constantKeys(n)}}, nil
	case interpreter.InterpretableCall:
		for _, arg := range n.Args() {
			if arg, ok := arg.(probed); ok {
				arg.own().power = power(n.Function())
				arg.own().isQuantity = n.Function() == "quantity" || n.Function() == "isQuantity"
			}
		}
	}
	return probedNode{node, &probe{node: node}}, nil
}

func constantKeys(literal interpreter.InterpretableConstructor) (keys []string) {
	if literal.Type() != types.MapType {
		return nil
	}
	for entry := range slices.Chunk(literal.InitVals(), 2) {
		if constant, ok := entry[0].(interpreter.InterpretableConst); ok {
			if key, ok := constant.Value().(types.String); ok && !slices.Contains(keys, string(key)) {
				keys = append(keys, string(key))
			}
		}
	}
	return keys
}

// power is 0 for a function whose work and result are about as large as its arguments.
func power(function string) int {
	switch {
	case function == "distinct":
		return 2
	case slices.Contains([]string{"replace", "join", "indexOf", "lastIndexOf", "matches", "find", "findAll"}, function):
		return 1
	}
	return 0
}
