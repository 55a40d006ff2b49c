package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// orderedMap is walked in the order of its keys, so that the same input gives the
// same result, and is written out in the order in which it was read.
type orderedMap struct {
	traits.Mapper
	written []string
	// source is nil for a map that an expression spells out.
	source *jsontree.Value
}

func (m *orderedMap) Iterator() traits.Iterator {
	return types.NewStringList(types.DefaultTypeAdapter, m.sortedKeys()).Iterator()
}

func (m *orderedMap) sortedKeys() []string {
	names := slices.Clone(m.written)
	slices.Sort(names)
	return names
}

// IsZeroValue serves optional.ofNonZeroValue.
func (m *orderedMap) IsZeroValue() bool { return len(m.written) == 0 }

func toCEL(v *jsontree.Value) ref.Val {
	switch v.Kind() {
	case jsontree.Bool:
		return types.Bool(v.String() == "true")
	case jsontree.String:
		return types.String(v.Text())
	case jsontree.Number:
		if n, whole := v.Int(); whole {
			return types.Int(n)
		}
		f, _ := strconv.ParseFloat(v.String(), 64) // out of range is infinite, which fromCEL rejects
		return types.Double(f)
	case jsontree.Array:
		var items []ref.Val
		for _, item := range v.Items() {
			items = append(items, toCEL(item))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case jsontree.Object:
		fields := map[ref.Val]ref.Val{}
		for _, m := range v.Members() {
			fields[types.String(m.Name)] = toCEL(m.Value)
		}
		return &orderedMap{types.NewRefValMap(types.DefaultTypeAdapter, fields), jsontree.Names(v, nil), v}
	case jsontree.Opaque:
		parsed, _ := jsontree.Parse(v.Append(nil)) // it is valid JSON
		return toCEL(parsed)
	}
	return types.NullValue
}

// fromCEL returns nil for null, and leaves nulls out of the lists and maps that an expression made.
// What JSON cannot hold is an error, which format 1 treats as null.
func (f format) fromCEL(value ref.Val) (*jsontree.Value, error) {
	switch v := value.(type) {
	case types.Null:
		return nil, nil
	case types.Bool:
		return jsontree.NewBool(bool(v)), nil
	case types.String:
		return jsontree.NewString(string(v)), nil
	case types.Int, types.Uint, types.Double:
		if text, err := json.Marshal(v.Value()); err == nil {
			return jsontree.NewNumber(string(text)), nil
		}
	case *types.Optional:
		if !v.HasValue() {
			return nil, nil
		}
		return f.fromCEL(v.GetValue())
	case traits.Lister:
		return f.fromList(v)
	case traits.Mapper:
		return f.fromMap(v)
	}
	if f == format1 {
		return nil, nil
	}
	return nil, fmt.Errorf("JSON cannot hold this %s", value.Type().TypeName())
}

func (f format) fromList(list traits.Lister) (*jsontree.Value, error) {
	var items []*jsontree.Value
	for it := list.Iterator(); it.HasNext() == types.True; {
		item, err := f.fromCEL(it.Next())
		if err != nil {
			return nil, err
		}
		if item != nil {
			items = append(items, item)
		}
	}
	return jsontree.NewArray(items...), nil
}

func (f format) fromMap(m traits.Mapper) (*jsontree.Value, error) {
	if ordered, ok := m.(*orderedMap); ok && f >= format2 && ordered.source != nil {
		return ordered.source, nil
	}
	names, err := f.keysOf(m)
	if err != nil {
		return nil, err
	}
	members := make([]jsontree.Member, 0, len(names))
	for _, name := range names {
		value, err := f.fromCEL(m.Get(types.String(name)))
		if err != nil {
			return nil, err
		}
		if value != nil {
			members = append(members, jsontree.Member{Name: name, Value: value})
		}
	}
	return jsontree.NewObject(members...), nil
}

// keysOf returns a map's keys in the order in which to write them. Format 1 always sorts them.
func (f format) keysOf(m traits.Mapper) (names []string, _ error) {
	if ordered, ok := m.(*orderedMap); ok {
		if f >= format2 {
			return ordered.written, nil
		}
		return ordered.sortedKeys(), nil
	}
	for it := m.Iterator(); it.HasNext() == types.True; {
		if name, ok := it.Next().(types.String); ok {
			names = append(names, string(name))
		} else if f >= format2 {
			return nil, fmt.Errorf("JSON cannot hold a %s whose keys are not strings", m.Type().TypeName())
		}
	}
	slices.Sort(names)
	return names, nil
}

// inWrittenOrder gives the value of a map literal the order of its keys, unless some are computed.
func inWrittenOrder(value ref.Val, keys []string) ref.Val {
	m, ok := value.(traits.Mapper)
	if !ok || len(keys) == 0 {
		return value
	}
	written := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return m.Contains(types.String(key)) != types.True })
	if len(written) != length(m) {
		return value
	}
	return &orderedMap{Mapper: m, written: written}
}
