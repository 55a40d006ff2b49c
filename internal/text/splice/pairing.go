package splice

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// field is what pairing compares of a removed or a new slot.
type field struct {
	name   string // for a list's item, its [nameOf]
	value  *jsontree.Value
	isItem bool
	digest string // of value, once it is needed
}

// addition is a slot in new text.
type addition struct {
	field
	parent *addition // nil if it is added to a collection that stays
	slots  []*addition

	// predecessor is the removed slot that this one stands for.
	predecessor *entry
	// spelledAs is the removed slot that had this scalar. It is not the predecessor when a list becomes a map, or a map a list.
	spelledAs *entry
}

func newAddition(m jsontree.Member, isItem bool, parent *addition) *addition {
	a := &addition{field: field{name: m.Name, value: m.Value, isItem: isItem}, parent: parent}
	if isItem {
		a.name = nameOf(m.Value)
	}
	a.slots = additionsOf(m.Value, a)
	return a
}

// newValue returns a value that is written without a key or a dash of its own.
func newValue(v *jsontree.Value) *addition {
	return &addition{field: field{value: v}, slots: additionsOf(v, nil)}
}

// additionsOf returns the slots of a new value.
func additionsOf(v *jsontree.Value, parent *addition) (slots []*addition) {
	for _, m := range v.Members() {
		slots = append(slots, newAddition(m, false, parent))
	}
	for _, item := range v.Items() {
		slots = append(slots, newAddition(jsontree.Member{Value: item}, true, parent))
	}
	return slots
}

// pairMoved works out which new slot each removed one has become. The wanted value does not say, so
// it goes by names and values. The nearest come first, so that equal values in two places do not swap comments.
func (e *editor) pairMoved() {
	var all []*entry
	var visit func(n *manifest.Node) ([]*entry, []*addition)
	visit = func(n *manifest.Node) (removed []*entry, added []*addition) {
		if e.replace[n] != nil {
			removed, added = e.entriesOf(n, e.had[n]), e.replace[n].slots
			all = append(all, removed...)
			pairAll(removed, added)
			return removed, added
		}
		added = slices.Clone(e.insert[gap{owner: n}])
		var removedBelow []*entry
		var addedBelow []*addition
		for _, slot := range n.Slots {
			switch {
			case e.drop[slot] == nil:
				r, a := visit(slot.Value)
				removedBelow, addedBelow = append(removedBelow, r...), append(addedBelow, a...)
			case givesValue(slot):
				removed = append(removed, e.droppedEntry(slot))
			}
			added = append(added, e.insert[gap{n, slot}]...)
		}
		all = append(all, removed...)
		if n.Kind == manifest.Sequence && len(addedBelow) > 0 {
			removedBelow = nil // no field moves from one item to another
		}
		removed, added = append(removed, removedBelow...), append(added, addedBelow...)
		pairAll(removed, added)
		return removed, added
	}
	visit(e.root)
	assignComments(all, false)
}

// likeness pairs a removed and a new slot that have the same key. An empty key matches nothing.
type likeness struct{ ofRemoved, ofAdded func(*field) string }

func same(key func(*field) string) likeness { return likeness{key, key} }

// pairAll pairs the slots that are still free, at any depth. Collections come
// before scalars, since a scalar's value alone says little about where it was.
func pairAll(removed []*entry, added []*addition) {
	if len(removed) == 0 || len(added) == 0 {
		return
	}
	olds := slices.Concat(freeByDepth(removed, func(old *entry) ([]*entry, bool) { return old.fields, old.successor == nil })...)
	levels := freeByDepth(added, func(a *addition) ([]*addition, bool) { return a.slots, a.predecessor == nil })
	pairBy(olds, levels, same(namedBlock), same(blockValue), likeness{itemName, keyName}, likeness{keyName, itemName}, same(blockName))
	news := slices.Concat(levels...)
	pairBy(olds, [][]*addition{news}, same(namedScalar), same(lastWordAndScalar), same(tellingScalar))
	pairOnlyBooleans(olds, news)
	for _, old := range slices.Backward(olds) {
		if parent := old.newParent(); parent != nil {
			pair(old, parent)
		}
	}
}

// pairOnlyBooleans pairs booleans of unlike names, where there is no choice.
func pairOnlyBooleans(olds []*entry, news []*addition) {
	olds = slices.DeleteFunc(slices.Clone(olds), func(old *entry) bool { return old.successor != nil || old.value.Kind() != jsontree.Bool })
	news = slices.DeleteFunc(slices.Clone(news), func(a *addition) bool { return a.predecessor != nil || a.value.Kind() != jsontree.Bool })
	if len(olds) == 1 && len(news) == 1 && jsontree.Equal(olds[0].value, news[0].value) {
		pair(olds[0], news[0])
	}
}

// freeByDepth returns the nodes of some trees that have no pair yet, level by level.
func freeByDepth[T any](level []T, open func(T) (children []T, isFree bool)) (levels [][]T) {
	for len(level) > 0 {
		var free, next []T
		for _, node := range level {
			children, isFree := open(node)
			next = append(next, children...)
			if isFree {
				free = append(free, node)
			}
		}
		levels, level = append(levels, free), next
	}
	return levels
}

// pairBy tries each likeness in turn on one level of new slots, and then on the next. Slots that are equally alike pair in order.
func pairBy(olds []*entry, levels [][]*addition, likenesses ...likeness) {
	indexes := make([]map[string][]*entry, len(likenesses))
	for i, like := range likenesses {
		indexes[i] = map[string][]*entry{}
		for _, old := range olds {
			if key := like.ofRemoved(&old.field); key != "" {
				indexes[i][key] = append(indexes[i][key], old)
			}
		}
	}
	for _, level := range levels {
		for i, like := range likenesses {
			for _, a := range level {
				key := like.ofAdded(&a.field)
				for a.predecessor == nil && len(indexes[i][key]) > 0 {
					pair(indexes[i][key][0], a)
					indexes[i][key] = indexes[i][key][1:]
				}
			}
		}
	}
}

// pair makes a new slot the successor of a removed one, if both are free, and pairs what they hold.
func pair(old *entry, a *addition) {
	if old.successor != nil || a.predecessor != nil {
		return
	}
	old.successor, a.predecessor, a.spelledAs = a, old, old
	old.rekeyed = old.isItem != a.isItem && old.name == a.name
	if old.rekeyed {
		pairRekeyedScalar(old, a)
	}

	byName := map[string]*entry{}
	for _, inner := range old.fields {
		byName[keyName(&inner.field)] = inner
	}
	for _, inner := range a.slots {
		if name := keyName(&inner.field); name != "" && byName[name] != nil {
			pair(byName[name], inner)
		}
	}
	if !jsontree.Equal(old.value, a.value) {
		pairAll(old.fields, a.slots)
	}
	if len(old.fields) == len(a.slots) {
		for i, inner := range a.slots {
			if inner.isItem && old.fields[i].isItem {
				pair(old.fields[i], inner)
			}
		}
	}
}

// pairRekeyedScalar follows the value between `key: value` and an item that has the key and the value as fields.
func pairRekeyedScalar(old *entry, a *addition) {
	for _, inner := range slices.Backward(a.slots) {
		if jsontree.Equal(old.value, inner.value) && len(inner.slots) == 0 {
			inner.predecessor, inner.spelledAs = &entry{}, old // the comments above are the item's
			return
		}
	}
	if len(a.slots) > 0 {
		return
	}
	// The item's fields have no lines of their own now, so their comments are the item's.
	for _, inner := range old.fields {
		if jsontree.Equal(inner.value, a.value) {
			a.spelledAs = inner
		}
	}
	old.fields = nil
}

// newParent returns the innermost new slot that holds all that has moved out of a free entry, or nil.
func (old *entry) newParent() (parent *addition) {
	for _, inner := range old.fields {
		if inner.successor == nil {
			continue
		}
		parent = cmp.Or(parent, inner.successor.parent)
		for parent != nil && !parent.holds(inner.successor) {
			parent = parent.parent
		}
		if parent == nil {
			return nil
		}
	}
	return parent
}

func (a *addition) holds(inner *addition) bool {
	for inner != nil && inner.parent != a {
		inner = inner.parent
	}
	return inner != nil
}

func (f *field) isBlock() bool { return len(f.value.Members())+len(f.value.Items()) > 0 }

func keyName(f *field) string {
	if f.isItem {
		return ""
	}
	return f.name
}

func itemName(f *field) string {
	if !f.isItem {
		return ""
	}
	return f.name
}

func blockName(f *field) string {
	if !f.isBlock() {
		return ""
	}
	return f.name
}

func blockValue(f *field) string {
	if f.isBlock() && f.digest == "" {
		sum := sha256.Sum256(f.value.AppendCanonical(nil))
		f.digest = string(sum[:])
	}
	return f.digest
}

func namedBlock(f *field) string {
	if !f.isBlock() {
		return ""
	}
	return blockValue(f) + keyName(f)
}

func namedScalar(f *field) string {
	if f.isBlock() {
		return ""
	}
	return keyName(f) + ":" + identity(f.value)
}

var lastWord = regexp.MustCompile(`[A-Z]?[a-z]*$`)

// lastWordAndScalar tells serviceName from servicePort when they have the same value, and become name and port.
func lastWordAndScalar(f *field) string {
	if f.isBlock() {
		return ""
	}
	return strings.ToLower(lastWord.FindString(keyName(f))) + ":" + identity(f.value)
}

func tellingScalar(f *field) string {
	if !isTelling(f.value) {
		return ""
	}
	return identity(f.value)
}

// isTelling reports whether a value is a string or a number. Unrelated fields often share any other scalar.
func isTelling(v *jsontree.Value) bool {
	return v.Text() != "" || v.Kind() == jsontree.Number
}

// identity is the same for 60 and "60".
func identity(v *jsontree.Value) string { return strings.Trim(v.String(), `"`) }
