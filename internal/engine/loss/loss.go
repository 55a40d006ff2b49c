// Package loss is the one definition of what a conversion loses: whatever an object
// had, and no longer has after a round trip through the other version.
//
// What the round trip adds, such as defaults, is no loss, and nor is the order of a list.
package loss

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Loss is one field that did not come back as it was.
type Loss struct {
	// Path is in the object before the round trip.
	Path jsontree.Path
	// Before and After are the field's values. After is nil if the field is gone.
	Before, After *jsontree.Value
}

// Dropped reports whether the field is gone, rather than changed. A string that
// holds a JSON object counts as dropped if a field of that object is.
func (l Loss) Dropped() bool {
	if l.After == nil {
		return true
	}
	before, _ := jsontree.Parse([]byte(l.Before.Text()))
	after, _ := jsontree.Parse([]byte(l.After.Text()))
	return before.Kind() == after.Kind() && size(before) > 0 && slices.ContainsFunc(OfData(before, after), Loss.Dropped)
}

// holdsData is false for a null or an empty collection that is gone, and for a quantity or a duration that is respelt.
func (l Loss) holdsData() bool {
	if l.After != nil {
		return !sameQuantity(l.Before, l.After) && !sameDuration(l.Before, l.After)
	}
	if l.Before.IsCollection() {
		return size(l.Before) > 0
	}
	return l.Before.Kind() != jsontree.Null
}

func size(v *jsontree.Value) int { return len(v.Members()) + len(v.Items()) }

// All lists every loss, each at the outermost field that is gone or the innermost
// that changed. It is for a manifest, whose author may care how a value is written.
func All(before, after *jsontree.Value) []Loss { return find(nil, before, after) }

// OfData is [All] without the losses that hold no data: a null, an empty collection,
// and the spelling of a quantity or a duration. It is for stored objects, where any client drops those.
func OfData(before, after *jsontree.Value) []Loss {
	return slices.DeleteFunc(All(before, after), func(l Loss) bool { return !l.holdsData() })
}

// OfKeys lists the labels and annotations that are gone. A converter may rewrite its own, and ours come and go.
func OfKeys(before, after *jsontree.Value) (lost []Loss) {
	for _, part := range []string{"labels", "annotations"} {
		for _, m := range before.Get("metadata").Get(part).Members() {
			if path := jsontree.Keys("metadata", part, m.Name); after.At(path) == nil && !strings.HasPrefix(m.Name, "crdshift.dev/") {
				lost = append(lost, Loss{Path: path, Before: m.Value})
			}
		}
	}
	return lost
}

func find(at jsontree.Path, before, after *jsontree.Value) (losses []Loss) {
	switch {
	case jsontree.Equal(before, after):
	case before.Kind() == jsontree.Object && after.Kind() == jsontree.Object:
		for _, m := range before.Members() {
			if other := after.Get(m.Name); other != m.Value {
				losses = append(losses, find(at.Child(jsontree.Key(m.Name)), m.Value, other)...)
			}
		}
	case before.Kind() == jsontree.Array && after.Kind() == jsontree.Array:
		for i, partner := range partners(before, after) {
			losses = append(losses, find(at.Child(jsontree.Index(i)), before.Items()[i], partner)...)
		}
	default:
		losses = []Loss{{Path: at, Before: before, After: after}}
	}
	return losses
}

// searchLimit is the longest list in which each item is compared with every other.
const searchLimit = 100

// partners gives each item of before its item of after, or nil. No item is given twice,
// so a wrong guess may report a loss at the wrong item, but cannot hide one.
func partners(before, after *jsontree.Value) []*jsontree.Value {
	m := matching{before: before.Items(), after: after.Items(), owners: slices.Repeat([]int{-1}, len(after.Items())), whole: map[[2]int]bool{}}
	var unpaired []int
	for i, j := range jsontree.MatchItems(after, before) {
		if j >= 0 && (len(m.after) > searchLimit || m.keepsAll(i, j)) {
			m.owners[j] = i
		} else {
			unpaired = append(unpaired, i)
		}
	}
	if len(m.after)-len(m.before)+len(unpaired) <= searchLimit { // the number of free items
		for _, i := range unpaired {
			m.pair(i, map[int]bool{})
		}
	}

	found := make([]*jsontree.Value, len(m.before))
	var free []*jsontree.Value
	for j, i := range m.owners {
		if i >= 0 {
			found[i] = m.after[j]
		} else {
			free = append(free, m.after[j])
		}
	}
	return pairTheRest(m.before, found, free)
}

// matching pairs the items of two lists between which no data is lost.
type matching struct {
	before, after []*jsontree.Value
	owners        []int           // for each item of after, its item of before, or -1
	whole         map[[2]int]bool // the answers of keepsAll
}

// keepsAll reports whether item j of after has all the data of item i of before.
func (m *matching) keepsAll(i, j int) bool {
	whole, known := m.whole[[2]int{i, j}]
	if !known {
		whole = len(OfData(m.before[i], m.after[j])) == 0
		m.whole[[2]int{i, j}] = whole
	}
	return whole
}

// pair finds a partner for item i of before. A small item fits into many, and
// may have taken the only one that a larger item fits. It is then given another.
func (m *matching) pair(i int, tried map[int]bool) bool {
	for j, owner := range m.owners {
		if owner < 0 && m.keepsAll(i, j) {
			m.owners[j] = i
			return true
		}
	}
	if len(m.after) > searchLimit || !slices.Contains(m.owners, -1) {
		return false
	}
	for j, owner := range m.owners {
		if owner < 0 || tried[j] || !m.keepsAll(i, j) {
			continue
		}
		tried[j] = true
		if m.pair(owner, tried) {
			m.owners[j] = i
			return true
		}
	}
	return false
}

// pairTheRest gives the free items to those that have lost something: by likeness, and then in order.
func pairTheRest(before, found, free []*jsontree.Value) []*jsontree.Value {
	var waiting []int
	var items []*jsontree.Value
	for i, item := range before {
		if found[i] == nil {
			waiting = append(waiting, i)
			items = append(items, item)
		}
	}
	for n, j := range jsontree.MatchItems(jsontree.NewArray(free...), jsontree.NewArray(items...)) {
		if j >= 0 {
			found[waiting[n]] = free[j]
			free[j] = nil
		}
	}
	free = slices.DeleteFunc(free, func(item *jsontree.Value) bool { return item == nil })
	for _, i := range waiting {
		if found[i] == nil && len(free) > 0 {
			found[i] = free[0]
			free = free[1:]
		}
	}
	return found
}

var quantity = regexp.MustCompile(`^\d{1,20}(\.\d{1,20})?([numkMGTPE]|[KMGTPE]i)?$`)

// sameQuantity wants a unit on one side, since 1.10 and 1.1 may be versions, or else a number that a Go type has put in quotes.
func sameQuantity(a, b *jsontree.Value) bool {
	x := quantity.FindStringSubmatch(a.Spelling())
	y := quantity.FindStringSubmatch(b.Spelling())
	if x == nil || y == nil {
		return false
	}
	if x[2]+y[2] == "" {
		return a.Kind() == jsontree.Number && x[0] == y[0]
	}
	return resource.MustParse(x[0]).Equal(resource.MustParse(y[0]))
}

// sameDuration reports whether b is how Go writes the duration a, as 1h0m0s is for 1h.
func sameDuration(a, b *jsontree.Value) bool {
	d, err := time.ParseDuration(a.Text())
	return err == nil && d.String() == b.Text()
}
