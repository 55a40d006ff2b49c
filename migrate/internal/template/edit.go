package template

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// Edit gives a masked document a new value, and checks the edit with each branch taken and not taken.
// convert gives the value that the document must get with some of its lines left out, or nil if it cannot be converted then.
func (t *Template) Edit(doc *manifest.Document, want *jsontree.Value, convert func(*manifest.Document) *jsontree.Value) (string, *manifest.Error) {
	// Another place may avoid moving an action. A fault that is left after that is the real cause, so it is preferred.
	var moved, inBranch *manifest.Error
	tried := map[string]bool{}
	// A new field may be better off before a branch or an action than after it, so other places in each map are tried.
	places := []int{asConverted, 1, 0, 2, 3, 4, 5}
	for _, place := range places {
		edited, fault := t.editAt(doc, want, place)
		if fault != nil && place == asConverted {
			return "", fault
		}
		if fault != nil || tried[edited] {
			continue
		}
		tried[edited] = true
		if fault = t.verifyActions(doc, edited); fault != nil {
			moved = cmp.Or(moved, fault)
			continue
		}
		if fault = t.verifyBranches(doc, edited, convert); fault == nil {
			return edited, nil
		}
		inBranch = cmp.Or(inBranch, fault)
	}
	for _, place := range places {
		edited, ok := t.editEachBranch(doc, place, convert)
		if !ok || tried[edited] {
			continue
		}
		if t.verifyActions(doc, edited) == nil && t.verifyBranches(doc, edited, convert) == nil {
			return edited, nil
		}
	}
	fault := cmp.Or(inBranch, moved)
	fault.Hint = "edit it by hand, or move the fields that change out of the template action"
	return "", fault
}

const asConverted = -1

// editAt gives a document a new value, with the fields that each map gains after a number of its old ones.
func (t *Template) editAt(doc *manifest.Document, want *jsontree.Value, place int) (string, *manifest.Error) {
	have, _ := doc.Value() // the caller has read it
	edit := splice.Edit
	if place == 0 {
		edit = splice.EditInOrder
	}
	result, fault := edit(doc, placeNewFields(have, want, place))
	if fault != nil {
		return "", fault
	}
	return t.respell(doc, result.Text), nil
}

// placeNewFields returns want with the fields that each map has gained after a number of its old ones.
func placeNewFields(have, want *jsontree.Value, place int) *jsontree.Value {
	if place == asConverted || have == nil || jsontree.Equal(have, want) {
		return want
	}
	want = want.Map(func(step jsontree.Step, child *jsontree.Value) *jsontree.Value {
		return placeNewFields(have.Child(step), child, place)
	})
	var old, gained []jsontree.Member
	for _, m := range want.Members() {
		if have.Get(m.Name) == nil {
			gained = append(gained, m)
		} else {
			old = append(old, m)
		}
	}
	if gained == nil {
		return want
	}
	return jsontree.NewObject(slices.Insert(old, min(place, len(old)), gained...)...)
}

// respell gives each moved or copied scalar with an action the quotes that it had. They decide the type of what the action writes.
func (t *Template) respell(before *manifest.Document, edited string) string {
	scalars := func(doc *manifest.Document, visit func(n *manifest.Node, text, unquoted string)) {
		if root, fault := doc.Root(); fault == nil {
			root.Walk(func(n *manifest.Node) {
				if text := doc.Text[n.Content:n.End]; n.Kind == manifest.Scalar && t.In(text) && !strings.Contains(text, "\n") {
					visit(n, text, strings.Trim(text, `"'`))
				}
			})
		}
	}
	spellings := map[string]string{}
	scalars(before, func(_ *manifest.Node, text, unquoted string) { spellings[unquoted] = text })
	var edits splice.Edits
	scalars(&manifest.Document{Text: edited, JSON: before.JSON}, func(n *manifest.Node, text, unquoted string) {
		if old, isKnown := spellings[unquoted]; isKnown && old != text {
			edits = append(edits, udiff.Edit{Start: n.Content, End: n.End, New: old})
		}
	})
	return edits.Apply(edited)
}

var trimsRight = regexp.MustCompile(`(-\}\}|-%\}|~\})\s*$`)

// Risk returns why only a render can show that an edit of a masked document is right, or nil.
func (t *Template) Risk(doc *manifest.Document, edited string) *manifest.Error {
	counts := map[string]int{}
	for _, mask := range t.masks.FindAllString(edited, -1) {
		if counts[mask]++; counts[mask] > 1 && t.actionsIn(mask)[0].mayDiffer() {
			return &manifest.Error{Offset: max(strings.Index(doc.Text, mask), 0), Message: "the conversion would copy this template action, and the copy may give a different result"}
		}
	}
	for _, e := range splice.Between(doc.Text, edited) {
		old := doc.Text[e.Start:e.End]
		if strings.Count(old, "\n") == 1 && strings.Count(e.New, "\n") == 1 && indentOf(old) == indentOf(e.New) {
			continue // the line keeps its place, so whatever is trimmed around it stays the same
		}
		above := strings.TrimRight(doc.Text[:e.Start], " \t\r\n")
		above = above[strings.LastIndexByte(above, '\n')+1:]
		for line := range strings.Lines(above + "\n" + old) {
			if t.In(line) && (trimsRight.MatchString(t.Restore(line)) || (line != above+"\n" && strings.Contains(t.Restore(line), "{{-"))) {
				return &manifest.Error{Offset: e.Start, Message: "the conversion would change the lines next to a template action that trims white space"}
			}
		}
	}
	return nil
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// mayDiffer is false only for a plain ${NAME} and the names that Helm gives a release, which are the same wherever they are written.
func (a *action) mayDiffer() bool {
	return !plainPlaceholder.MatchString(a.text) && !releaseName.MatchString(a.text)
}

var (
	plainPlaceholder = regexp.MustCompile(`^\$\{[\w.]+\}$`)
	releaseName      = regexp.MustCompile(`^\{\{ *\$?\.(Release\.(Name|Namespace|Service)|Chart\.Name) *(\| *quote *)?\}\}$`)
)

// Add returns the mask of a new action, which an edit may then use as a key or a value.
func (t *Template) Add(text string) string {
	if t.added[text] == "" {
		t.added[text] = t.add(action{text: text, writes: true, isAdded: true})
	}
	return t.added[text]
}
