package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/diagnose"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Check compares the rules with the schemas of a CRD, by version. It takes each
// version's schema through that version's rules, which should give the hub's.
func (s *Set) Check(schemas map[string]*shape.Node) []finding.Finding {
	return s.check(schemas, func(d difference) string {
		return "add a rule, or add `- remainder: " + d.path.Pattern() + "` to keep it in an annotation"
	})
}

// CheckWithoutWebhook is [Set.Check] for rules that no webhook will run. Its hints do not offer a remainder, which nothing would keep.
func (s *Set) CheckWithoutWebhook(schemas map[string]*shape.Node) []finding.Finding {
	return s.check(schemas, func(d difference) string {
		switch d.kind {
		case missingField:
			return "add a rule that moves or drops the field"
		case newField:
			return "if an old field became this one, add a rule that moves it; a field that is new needs no rule"
		}
		return "add a rule that converts the field"
	})
}

// check takes the hint for a difference that has none of its own.
func (s *Set) check(schemas map[string]*shape.Node, hint func(difference) string) (findings []finding.Finding) {
	if schemas[s.Hub] == nil {
		return []finding.Finding{s.Versions[s.Hub].Place.finding(finding.InvalidRule, "",
			fmt.Sprintf("there is no schema for %s %s", s.GroupKind, s.Hub), "give its CRD with --crd")}
	}
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		if s.Versions[name] == nil {
			findings = append(findings, s.Place.finding(finding.UncoveredDifference, "",
				fmt.Sprintf("the CRD has %s, which these rules cannot convert", name), "add it under versions, with [] if nothing differs"))
		} else if name != s.Hub && !s.Versions[name].Manual {
			findings = append(findings, s.checkVersion(name, schemas[name], schemas[s.Hub], hint)...)
		}
	}
	return findings
}

func (s *Set) checkVersion(name string, schema, hub *shape.Node, hint func(difference) string) (findings []finding.Finding) {
	v := s.Versions[name]
	own := schema
	applied := flatten(v.rules)
	var declared []rule
	for _, r := range applied {
		var err error
		switch {
		case r.reshape == nil:
			declared = append(declared, r)
		case r.oneWay != nil:
			schema, err = r.reshape(schema)
		default:
			schema, err = update(schema, r.field, r.reshape)
		}
		if err != nil {
			// The rules after it would fail for its sake.
			return []finding.Finding{r.place.finding(finding.InvalidRule, "", fmt.Sprintf("this rule does not fit %s: %v", name, err), "")}
		}
	}
	for _, r := range declared {
		if at(schema, r.field) == nil && at(hub, r.field) == nil {
			findings = append(findings, r.place.finding(finding.InvalidRule, "", fmt.Sprintf("neither %s nor %s has %s", name, s.Hub, r.field.Pattern()), ""))
		}
	}
	c := comparison{format: s.format, oldName: name, hubName: s.Hub}
	c.compare(nil, schema, hub)
	for _, d := range c.differences {
		if slices.ContainsFunc(declared, func(r rule) bool { return d.path.HasPrefix(r.field) }) {
			continue
		}
		field := d.path.Pattern()
		if r := writerOf(d, applied, own); r != nil {
			findings = append(findings, r.place.finding(finding.InvalidRule, field, r.mismatch(d, hub, s.Hub), "correct the rule"))
			continue
		}
		findings = append(findings, v.Place.finding(finding.UncoveredDifference, field, field+" "+d.predicate, cmp.Or(d.hint, hint(d))))
	}
	return findings
}

// flatten returns the rules that lead to the hub, with those of a block in its place.
func flatten(rules []rule) (flat []rule) {
	for _, r := range rules {
		switch r.verb {
		case "back":
		case "in":
			flat = append(flat, flatten(r.block)...)
		default:
			flat = append(flat, r)
		}
	}
	return flat
}

// writerOf returns the rule that put something where the hub cannot hold it, or nil if the
// difference is the schemas' own. own is the old version's schema before any rule.
func writerOf(d difference, rules []rule, own *shape.Node) *rule {
	for i, r := range slices.Backward(rules) {
		isTarget := len(r.effect.target) == len(d.path) && r.effect.target.HasPrefix(d.path)
		isAbove := len(r.effect.target) > 0 && r.effect.target.HasPrefix(d.path)
		switch {
		case d.kind == missingField && isAbove && at(own, d.path) == nil:
			return &rules[i]
		case d.kind == otherType && isTarget && r.oneWay == nil:
			return &rules[i]
		case d.kind == extraValues && isTarget && slices.ContainsFunc(d.values, r.gives):
			return &rules[i]
		}
	}
	return nil
}

// gives reports whether a values rule turns some other value into this one.
func (r *rule) gives(value *jsontree.Value) bool {
	if r.verb != "values" || r.down == nil {
		return false
	}
	before, _ := r.down(value) // it never fails
	return !jsontree.Equal(before, value)
}

// mismatch says why what the rule writes does not fit the hub.
func (r *rule) mismatch(d difference, hub *shape.Node, hubName string) string {
	message := fmt.Sprintf("this rule does not fit %s: ", hubName)
	if d.kind != missingField {
		return message + "with it, " + d.path.Pattern() + " " + d.predicate
	}
	message += "there is no " + d.path.Pattern()
	if name, ok := diagnose.Typo(hub, d.path); ok {
		message += fmt.Sprintf("; did you mean %q?", name)
	}
	return message
}

func (p Place) finding(code finding.Code, field, message, hint string) finding.Finding {
	severity := finding.Warning
	if code == finding.InvalidRule {
		severity = finding.Error
	}
	return finding.Finding{Severity: severity, Code: code, Field: field, Message: message, Hint: hint, File: p.File, Line: p.Line, Column: p.Column, Source: p.Source}
}
