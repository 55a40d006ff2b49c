package jsontree

// Retain returns as much of v as a decoder accepts, for decoders that stop at
// the first bad value. It tries each part alone, inside its ancestors, and
// calls rejected for each smallest part that fails. A rejected list item becomes
// null, so that the others keep their positions.
func (v *Value) Retain(decode func(*Value) error, rejected func(Path, error)) *Value {
	return v.retain(nil, decode, rejected)
}

func (v *Value) retain(at Path, decode func(*Value) error, rejected func(Path, error)) *Value {
	err := decode(v)
	if err == nil {
		return v
	}
	if empty := v.Map(func(Step, *Value) *Value { return nil }); empty == v || decode(empty) != nil {
		rejected(at, err)
		return nil
	}
	return v.Map(func(step Step, child *Value) *Value {
		child = child.retain(at.Child(step), func(part *Value) error {
			if step.IsKey() {
				return decode(NewObject(Member{step.Name, part}))
			}
			return decode(NewArray(part))
		}, rejected)
		if child == nil && !step.IsKey() {
			return &Value{kind: Null, raw: "null"}
		}
		return child
	})
}
