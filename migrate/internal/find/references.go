package find

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
)

func (w *walk) reference(path jsontree.Path, v, parent *jsontree.Value) {
	ref := w.Moves.In(v, parent, path)
	switch {
	case ref == nil && w.Moves.Beside(v) && !w.isIgnored(path.Child(jsontree.Key("version"))):
		w.add(path, Site{Role: Stranded, Finding: kube.NewFinding(finding.Warning, finding.OldReference, jsontree.Keys("version"),
			fmt.Sprintf("this stays in %s, because the target does not include the group %s", v.Get("version").Text(), v.Get("group").Text()),
			"add that group with another --to, or the whole project with --for")})
		return
	case ref == nil, w.isIgnored(path.Child(ref.Field...)):
		return
	}
	site := Site{Role: Reference, Move: ref.Move, Field: append(jsontree.Path{}, ref.Field...), Converted: ref.Converted, Body: bodyOf(v, ref)}
	if site.Body != "" {
		body := path.Child(jsontree.Key(site.Body))
		site.Gaps, site.Use = w.gaps(body, v.Get(site.Body)), w.useAt(body)
	} else if message, hint := w.obstacle(path, v, ref); message != "" {
		site.Role = Stranded
		site.Finding = kube.NewFinding(finding.Error, finding.ManualStep, ref.Field, message, hint)
	}
	w.add(path, site)
}

// bodyOf names the field in which Kyverno writes the object that it generates, or Ansible the one that it applies.
func bodyOf(v *jsontree.Value, ref *reference.Reference) string {
	for _, field := range append(definitionFields(), "data") {
		isWholeObject := v.Get(field).Get("apiVersion") != nil && field != "data"
		if len(v.Get(field).Members()) > 0 && len(ref.Dependencies()) > 0 && !isWholeObject {
			return field
		}
	}
	return ""
}

// obstacle says why more than a reference's version would have to change, or returns "".
func (d *Document) obstacle(path jsontree.Path, v *jsontree.Value, ref *reference.Reference) (message, hint string) {
	isInPolicy := v.Kind() == jsontree.String
	if isInPolicy && d.forbidsVersion(path) {
		return fmt.Sprintf("this rule may be there to forbid %s, and would then forbid %s", ref.Old().GroupVersion(), ref.Goal.Version),
			"change it by hand, or add a crdshift:ignore comment if it is intended"
	}
	if field := d.strandedBody(path, v, ref.Move); field != "" {
		return fmt.Sprintf("the %s that goes with this version may have fields of %s that change in %s", field, ref.Kind.Kind, ref.Goal.Version),
			"change the version and the " + field + " together by hand"
	}
	for _, t := range ref.Dependencies() {
		switch {
		case t.Action != converter.Moves && t.Action != converter.Rewrites, len(t.Field) == 0:
		case isInPolicy && t.Field.Last().IsKey() && strings.Contains(d.Text, t.Field.Last().Name):
			return fmt.Sprintf("this policy may refer to %s, which changes in %s", t.Field.Pattern(), ref.Goal.Version),
				"change the kind and the policy's fields by hand"
		case !isInPolicy && d.isSetting(path, v):
			return fmt.Sprintf("this may set the version of objects of kind %s whose fields are written elsewhere, and %s changes in %s",
				ref.Kind.Kind, t.Field.Pattern(), ref.Goal.Version), "change the version and those fields by hand"
		}
	}
	return "", ""
}

// forbidsVersion reports whether a path is in a Kyverno rule that denies all that it matches, or tests its apiVersion.
func (d *Document) forbidsVersion(path jsontree.Path) bool {
	i := slices.Index(path, jsontree.Key("match"))
	if i < 0 {
		return false
	}
	rule := d.Root.At(path[:i])
	deny := rule.Get("validate").Get("deny")
	deniesAll := len(deny.Members()) == 0 && rule.Get("preconditions") == nil
	return deny != nil && (deniesAll || strings.Contains(rule.String(), "object.apiVersion"))
}

// pointing matches the name of a field whose values point to other objects.
var pointing = regexp.MustCompile(`(?i)(ref|reference|target|healthCheck|healthCheckExpr|resource)s?$`)

// isSetting reports whether a map with a type may be the input from which something makes an object, as a chart's values are.
func (d *Document) isSetting(path jsontree.Path, v *jsontree.Value) bool {
	field := path.Last()
	if !field.IsKey() && len(path) > 1 {
		field = path.Parent().Last()
	}
	switch {
	case v.Get("src") != nil, v.Get("template") != nil: // Ansible's
		return true
	case v.Get("apiVersion") == nil, pointing.MatchString(field.Name), d.File.Role == input.RoleProse:
		return false
	case d.Root.Get("apiVersion") == nil && !d.IsPatch:
		return true
	}
	return slices.ContainsFunc(path, func(step jsontree.Step) bool { return strings.HasPrefix(step.Name, "values") })
}
