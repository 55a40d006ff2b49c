package ownership

import (
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Whoever changes a field becomes its only owner. The earlier owner's next apply would then
// meet a conflict, or fail to remove the field. So an edit on someone's behalf takes two writes:
// the edit, as a deputy whose name says for whom it acts, and then [HandBack]. If the process
// dies in between, the name is still there for the next run to find.
const (
	// Manager is the name under which crdshift makes every write that is on nobody's behalf.
	Manager      = "crdshift"
	deputyPrefix = Manager + "-for-"
	nobody       = deputyPrefix + "nobody"
	maxManager   = 128
)

// Deputy returns the field manager under which to change these fields of obj.
// Unless just one manager owns them, it acts for nobody, and they end up with no owner.
func Deputy(obj *jsontree.Value, fields []jsontree.Path) string {
	var names []string
	for _, entry := range obj.Get("metadata").Get("managedFields").Items() {
		owned := func(field jsontree.Path) bool { return owns(entry.Get("fieldsV1"), obj, field) }
		if name := deputyOf(entry); slices.ContainsFunc(fields, owned) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) != 1 || len(names[0]) > maxManager {
		return nobody
	}
	return names[0]
}

func deputyOf(entry *jsontree.Value) string {
	if IsDeputy(entry) { // an interrupted run left it
		return entry.Get("manager").Text()
	}
	return deputyPrefix + entry.Get("operation").Text() + "-" + entry.Get("manager").Text()
}

// owns reports whether a field set of v has the field, a part of it, or an atomic value that holds it.
func owns(set, v *jsontree.Value, field jsontree.Path) bool {
	if set == nil || len(field) == 0 || len(set.Members()) == 0 {
		return set != nil
	}
	child := v.Child(field[0])
	if field[0].IsKey() {
		return owns(set.Get("f:"+field[0].Name), child, field[1:])
	}
	return slices.ContainsFunc(set.Members(), func(m jsontree.Member) bool {
		return namesItem(m.Name, child) && owns(m.Value, child, field[1:])
	})
}

// namesItem reports whether a name in a field set stands for a list's item.
func namesItem(name string, item *jsontree.Value) bool {
	sort, text, _ := strings.Cut(name, ":")
	identity, _ := jsontree.Parse([]byte(text))
	if sort != "k" {
		return sort == "v" && jsontree.Equal(identity, item)
	}
	return !slices.ContainsFunc(identity.Members(), func(key jsontree.Member) bool { return !jsontree.Equal(key.Value, item.Get(key.Name)) })
}

// IsDeputy reports whether an entry of managedFields has yet to be handed back.
func IsDeputy(entry *jsontree.Value) bool {
	return strings.HasPrefix(entry.Get("manager").Text(), deputyPrefix)
}

// IsOurs reports whether an entry is crdshift's own or a deputy's.
func IsOurs(entry *jsontree.Value) bool {
	return IsDeputy(entry) || entry.Get("manager").Text() == Manager
}

// HandBack returns the entries with each deputy's fields given to the manager that it acted for, and without
// crdshift's own entry, which would make a later apply conflict. It returns nil if there is nothing to change.
func HandBack(entries *jsontree.Value) *jsontree.Value {
	kept := slices.DeleteFunc(slices.Clone(entries.Items()), IsOurs)
	switch {
	case len(kept) == len(entries.Items()):
		return nil
	case len(kept) == 0 && !slices.ContainsFunc(entries.Items(), IsDeputy):
		return nil // with no entry at all, the next apply would conflict on every field
	}
	for _, deputy := range entries.Items() {
		operation, manager, hasOwner := strings.Cut(strings.TrimPrefix(deputy.Get("manager").Text(), deputyPrefix), "-")
		deputy = deputy.With("fieldsV1", withoutValuesAnnotation(deputy.Get("fieldsV1")))
		if !IsDeputy(deputy) || !hasOwner || deputy.Get("fieldsV1") == nil {
			continue
		}
		i := slices.IndexFunc(kept, func(entry *jsontree.Value) bool {
			return deputyOf(entry) == deputy.Get("manager").Text() && jsontree.Equal(entry.Get("subresource"), deputy.Get("subresource"))
		})
		if i < 0 {
			kept = append(kept, deputy.With("manager", jsontree.NewString(manager)).With("operation", jsontree.NewString(operation)))
			continue
		}
		kept[i] = kept[i].With("time", deputy.Get("time")).With("fieldsV1", union(kept[i].Get("fieldsV1"), deputy.Get("fieldsV1")))
	}
	return asList(kept)
}
