package find

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/patch"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

// MayNameGroups is a quick test of whether a text can have [Document.Unversioned] sites.
func MayNameGroups(text string) bool {
	return strings.Contains(text, "apiGroups") || strings.Contains(text, "ignoreDifferences")
}

// Unversioned lists the places that name a kind without its version, and that stop working when the kind changes its group or a field moves:
// RBAC rules, and Argo CD's ignoreDifferences. They are [Stranded] only if the repository has objects that make their move.
func (d *Document) Unversioned() (sites []Site) {
	if !MayNameGroups(d.Text) || OwnsItsReferences(d.Root.Get("kind").Text()) {
		return nil
	}
	d.Root.Walk(func(path jsontree.Path, v *jsontree.Value) bool {
		for i, item := range v.Items() {
			at := path.Child(jsontree.Index(i))
			switch {
			case len(path) == 0:
			case path.Last().Name == "rules" && item.Get("verbs") != nil && !d.isIgnored(at.Child(jsontree.Key("apiGroups"))):
				sites = append(sites, d.rule(at, item, v.Items())...)
			case path.Last().Name == "ignoreDifferences" && !d.isIgnored(at):
				sites = append(sites, d.ignoredDifference(at, item, v.Items())...)
			}
		}
		return true
	})
	return sites
}

func has(list *jsontree.Value, name string) bool {
	return slices.ContainsFunc(list.Items(), func(item *jsontree.Value) bool { return item.Text() == name || item.Text() == "*" })
}

func (d *Document) rule(path jsontree.Path, rule *jsontree.Value, all []*jsontree.Value) (sites []Site) {
	for _, group := range rule.Get("apiGroups").Items() {
		for _, m := range d.Moves.LeavingGroup(group.Text()) {
			plural, _ := meta.UnsafeGuessKindToResource(m.Old())
			grantsNewGroup := func(other *jsontree.Value) bool {
				return has(other.Get("apiGroups"), m.New().Group) && has(other.Get("resources"), plural.Resource)
			}
			if has(rule.Get("resources"), plural.Resource) && !slices.ContainsFunc(all, grantsNewGroup) {
				sites = append(sites, unversioned(path, m, "apiGroups",
					fmt.Sprintf("this rule grants %s only in the group %s, and they move to %s", plural.Resource, group.Text(), m.New().Group),
					"add "+m.New().Group+" to its apiGroups"))
			}
		}
	}
	return sites
}

func (d *Document) ignoredDifference(path jsontree.Path, entry *jsontree.Value, all []*jsontree.Value) (sites []Site) {
	group := entry.Get("group").Text()
	for _, m := range d.Moves.OfKind(entry.Get("kind").Text()) {
		if !m.Possible() || (group != m.Old().Group && group != m.New().Group && group != "*") {
			continue
		}
		hasNewGroup := func(other *jsontree.Value) bool {
			return other.Get("group").Text() == m.New().Group && other.Get("kind").Text() == m.Kind.Kind
		}
		if group != "*" && !slices.ContainsFunc(all, hasNewGroup) {
			sites = append(sites, unversioned(path, m, "group",
				fmt.Sprintf("this refers to %s in the group %s, but that kind moves to %s", m.Kind.Kind, group, m.New().Group), "change the group to "+m.New().Group))
		}
		fields := slices.Concat(entry.Get("jsonPointers").Items(), entry.Get("jqPathExpressions").Items())
		for _, written := range fields {
			field := patch.ParsePointer(jqAsPointer(written.Text()))
			if moved := m.Kind.MovedPath(field, m.From, m.Goal.Version); !slices.Equal(moved, field) {
				sites = append(sites, unversioned(path, m, "kind",
					fmt.Sprintf("this ignores %s, which is %s in %s", written.Text(), moved.Pattern(), m.New().GroupVersion()), "change the path"))
			}
		}
	}
	return sites
}

// jqAsPointer spells the start of a jq path, such as .spec.rules[]?.host, as a JSON pointer. It leaves a pointer as it is.
func jqAsPointer(text string) string {
	if !strings.HasPrefix(text, ".") {
		return text
	}
	text, _, _ = strings.Cut(text, " ")
	return strings.NewReplacer("[]", "/0", "?", "", ".", "/", "[", "/", "]", "").Replace(text)
}

func unversioned(path jsontree.Path, m *reference.Move, field, message, hint string) Site {
	return Site{Role: Stranded, Path: path, Move: m, Finding: kube.NewFinding(finding.Warning, finding.OldReference, jsontree.Keys(field), message, hint)}
}
