package jsontree

// Rebase applies to src the changes that lead from base to out. Whatever base
// and out agree on stays as src has it: present or absent, and spelt its way.
// List items are paired by position: if they may have moved, [Align] them first.
func Rebase(src, base, out *Value) *Value {
	switch {
	case Equal(base, out):
		return src
	case out.Kind() == Object && (src.Kind() == Object || base.Kind() == Object):
		return rebaseObject(src, base, out)
	case out.Kind() == Array && len(base.Items()) == len(out.Items()) && len(src.Items()) == len(out.Items()):
		items := make([]*Value, len(out.Items()))
		for i := range items {
			items[i] = Rebase(src.Items()[i], base.Items()[i], out.Items()[i])
		}
		return NewArray(items...)
	}
	return out
}

// rebaseObject puts each new field after the one that precedes it in out, or else last.
func rebaseObject(src, base, out *Value) *Value {
	after := map[string][]Member{}
	var last []Member
	previous := ""
	anchored := false
	for _, m := range out.members {
		if src.Get(m.Name) != nil {
			previous = m.Name
			anchored = true
		} else if value := Rebase(nil, base.Get(m.Name), m.Value); value != nil && anchored {
			after[previous] = append(after[previous], Member{m.Name, value})
		} else if value != nil {
			last = append(last, Member{m.Name, value})
		}
	}

	members := make([]Member, 0, len(src.Members())+len(last)+len(after))
	for _, m := range src.Members() {
		if value := Rebase(m.Value, base.Get(m.Name), out.Get(m.Name)); value != nil {
			members = append(members, Member{m.Name, value})
		}
		members = append(members, after[m.Name]...)
	}
	members = append(members, last...)
	if len(members) == 0 && src.Kind() != Object {
		return src
	}
	return NewObject(members...)
}
