package crddiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/compare"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/report"
	"github.com/crdshift/crdshift/internal/text/splice"
)

// Draft returns one rules document that leads every other version to the new one, or "" if there is no other.
//
// It loads against those schemas. A rule that they give evidence for is active, under a comment that
// gives the evidence. Any other is commented out, so the rules' own check still warns of that difference.
func (d *Diff) Draft() string {
	if d.Old == nil || d.New == nil {
		return ""
	}
	hub := cmp.Or(d.To, d.New.Storage())
	schemas := map[string]*compare.Schema{}
	var names []string
	for _, v := range slices.Concat(d.Old.Versions, d.New.Versions) {
		if v.Name != hub && schemas[v.Name] == nil {
			names = append(names, v.Name)
		}
		schemas[v.Name] = schemaOf(v.CRD, v.Name)
	}
	if len(names) == 0 {
		return ""
	}
	head := fmt.Sprintf("format: 3\ngroup: %s\nkind: %s\nhub: %s\nversions:\n", splice.Scalar(d.New.Spec.Group), splice.Scalar(d.New.Spec.Names.Kind), splice.Scalar(hub))
	text := head
	for _, name := range names {
		v := draft{head: head, name: name, hub: hub, shapes: map[string]*shape.Node{name: shape.New(schemas[name]), hub: shape.New(schemas[hub])}}
		var bridges, remainders []rule
		for _, c := range compare.WithMoves(schemas[name], schemas[hub]) {
			bridges = append(bridges, v.bridge(c))
		}
		v.add(bridges)
		for _, f := range v.check(v.rules) {
			remainders = append(remainders, v.leaveToRemainder(f))
		}
		v.add(remainders)
		text += v.text(v.rules)
	}
	return text
}

// rule is one drafted rule. Its text is the inside of a YAML flow mapping, or "" for no rule.
type rule struct {
	text, reason string
	// suggested rules are written as comments.
	suggested bool
}

// draft is the rules of one version.
type draft struct {
	head, name, hub string
	shapes          map[string]*shape.Node
	rules           []rule
	// undecided has the fields whose old values a remainder rule would set aside with nobody having chosen that.
	undecided []jsontree.Path
	// suggestedTargets has the fields that exist only if a suggested move is taken.
	suggestedTargets []jsontree.Path
}

// bridge returns the rule for a change, if there is one, and notes what that leaves undecided.
func (v *draft) bridge(c compare.Change) rule {
	r := ruleFor(c)
	if slices.ContainsFunc(v.suggestedTargets, c.New.Path.HasPrefix) {
		r.suggested = true
	}
	switch {
	case c.Code == finding.FieldMoved && r.suggested:
		v.suggestedTargets = append(v.suggestedTargets, c.New.Path)
		v.undecided = append(v.undecided, c.MovedFrom, c.New.Path)
	case c.Lookalikes != nil:
		v.undecided = slices.Concat(v.undecided, c.Lookalikes, []jsontree.Path{c.New.Path})
		return rule{
			text:   fmt.Sprintf("move: %s, to: %s", splice.Scalar(c.New.Path.Pattern()), splice.Scalar(c.Lookalikes[0].Pattern())),
			reason: "it may have been renamed to " + oneOf(c.Lookalikes), suggested: true,
		}
	case strings.HasPrefix(r.text, "toList:"), strings.HasPrefix(r.text, "fromList:"): // the changes inside the item follow
	case c.Code == finding.FieldRetyped && c.Severity == finding.Error, c.LostValues() != nil:
		v.undecided = append(v.undecided, c.New.Path)
	}
	return r
}

func oneOf(paths []jsontree.Path) string {
	const most = 4
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, path.Pattern())
	}
	return strings.Join(names, " or ")
}

// leaveToRemainder returns the rule for a difference that no other covers.
func (v *draft) leaveToRemainder(difference finding.Finding) rule {
	field, err := jsontree.ParsePattern(difference.Field)
	if err != nil {
		return rule{}
	}
	r := rule{text: "remainder: " + splice.Scalar(difference.Field), reason: difference.Message}
	switch {
	case slices.ContainsFunc(v.undecided, func(p jsontree.Path) bool { return field.HasPrefix(p) || p.HasPrefix(field) }):
		r.suggested = true
	case v.shapes[v.hub].Declares(field): // its default has changed or it is required now, which an active rule would only hide
		r.suggested = true
		r.reason += "; if that matters, add a default or require rule instead"
	}
	return r
}

// add passes over each rule that is there already, or that does not fit the schemas.
// Mostly they all fit, so it checks them together, and halves them only if they do not.
func (v *draft) add(candidates []rule) {
	with := slices.Clone(v.rules)
	for _, r := range candidates {
		if r.text != "" && !slices.ContainsFunc(with, func(other rule) bool { return other.text == r.text }) {
			with = append(with, r)
		}
	}
	switch half := len(candidates) / 2; {
	case !slices.ContainsFunc(v.check(with), func(f finding.Finding) bool { return f.Code == finding.InvalidRule }):
		v.rules = with
	case half > 0:
		v.add(candidates[:half])
		v.add(candidates[half:])
	}
}

func (v *draft) text(list []rule) string {
	var b strings.Builder
	b.WriteString("  " + splice.Scalar(v.name) + ":")
	if len(list) == 0 { // above suggestions, [] would make the file invalid as soon as one is uncommented
		b.WriteString(" []")
	}
	b.WriteString("\n")
	for _, r := range list {
		if r.suggested {
			fmt.Fprintf(&b, "    # SUGGESTION: %s\n    # - {%s}\n", report.Printable(r.reason), r.text)
		} else {
			fmt.Fprintf(&b, "    # GUESS: %s\n    - {%s}\n", report.Printable(r.reason), r.text)
		}
	}
	return b.String()
}

func (v *draft) check(list []rule) []finding.Finding {
	sets, err := rules.Parse("draft", []byte(v.head+v.text(list)))
	if err != nil {
		return []finding.Finding{{Code: finding.InvalidRule}}
	}
	return sets[0].Check(v.shapes)
}

// ruleFor names the field as the moves before the change have left it.
func ruleFor(c compare.Change) rule {
	field := splice.Scalar(c.New.Path.Pattern())
	switch {
	case c.Code == finding.FieldMoved:
		return rule{text: fmt.Sprintf("move: %s, to: %s", splice.Scalar(c.MovedFrom.Pattern()), field), reason: c.Reason, suggested: c.Weak}
	case c.Code == finding.FieldRetyped:
		return retypeRule(field, c.Old, c.New)
	case c.LostValues() != nil:
		return valuesRule(field, c.LostValues(), compare.Lacking(c.New.Enum, c.Old.Enum))
	}
	return rule{}
}

func retypeRule(field string, from, to compare.Field) rule {
	isList := func(f compare.Field) bool { return f.Items != nil && f.Items.Schema != nil }
	switch {
	case isList(from) && !isList(to) && to.Child(jsontree.Any()).Schema != nil:
		return keyedRule("listToMap: "+field, from, to)
	case isList(to) && !isList(from) && from.Child(jsontree.Any()).Schema != nil:
		return keyedRule("mapToList: "+field, to, from)
	case compare.IsListOf(to.Schema, from.Schema):
		return rule{text: "toList: " + field, reason: "the value is the list's first item"}
	case compare.IsListOf(from.Schema, to.Schema):
		return rule{text: "fromList: " + field, reason: "the value is the list's first item"}
	}
	return rule{
		text:   fmt.Sprintf("retype: %s, from: %s, to: %s", field, splice.Scalar(compare.TypeOf(from.Schema)), splice.Scalar(compare.TypeOf(to.Schema))),
		reason: `only the type changes, as between 3 and "3"`,
	}
}

// keyedRule completes a rule between a list and a map with the items' key and value.
func keyedRule(start string, list, mapped compare.Field) rule {
	item := list.Child(jsontree.Any())
	values := mapped.Child(jsontree.Any())
	keys := slices.DeleteFunc(append(slices.Clone(list.XListMapKeys), "name", "key"), func(key string) bool { return item.Properties[key].Type != "string" })
	if len(keys) == 0 {
		return rule{}
	}
	text := start + ", key: " + splice.Scalar(keys[0])
	for name := range item.Properties {
		if _, kept := values.Properties[name]; len(item.Properties) == 2 && name != keys[0] && !kept {
			text += ", value: " + splice.Scalar(name)
		}
	}
	return rule{text: text, reason: "the items' " + keys[0] + " is the map's key"}
}

// valuesRule pairs the values that went with those that came by their spelling.
// Failing that, if they are as many, it suggests pairing them by their order.
func valuesRule(field string, gone, added []*jsontree.Value) rule {
	var bySpelling, byOrder []string
	for i, value := range gone {
		respelt := slices.IndexFunc(added, func(other *jsontree.Value) bool {
			return compare.FoldedName(other.String()) == compare.FoldedName(value.String())
		})
		if respelt >= 0 {
			bySpelling = append(bySpelling, fmt.Sprintf("[%s, %s]", value, added[respelt]))
		}
		if len(gone) == len(added) {
			byOrder = append(byOrder, fmt.Sprintf("[%s, %s]", value, added[i]))
		}
	}
	text := func(pairs []string) string {
		return fmt.Sprintf("values: %s, pairs: [%s]", field, strings.Join(pairs, ", "))
	}
	switch {
	case len(bySpelling) > 0:
		return rule{text: text(bySpelling), reason: "the values are paired by their spelling"}
	case len(byOrder) > 0:
		return rule{text: text(byOrder), reason: "the values are paired by their order", suggested: true}
	}
	return rule{}
}
