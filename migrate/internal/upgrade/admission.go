package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
)

func isAdmission(r *Resource) bool { return r.Group == "admissionregistration.k8s.io" }

// checkAdmission looks at a webhook configuration, a policy or a policy's binding.
func (s *scan) checkAdmission(obj *jsontree.Value) {
	lists := []jsontree.Path{jsontree.Keys("spec", "matchConstraints", "resourceRules"), jsontree.Keys("spec", "matchResources", "resourceRules")}
	for i := range obj.Get("webhooks").Items() {
		lists = append(lists, jsontree.Keys("webhooks").Child(jsontree.Index(i), jsontree.Key("rules")))
	}
	for _, list := range lists {
		rules := obj.At(list).Items()
		if len(rules) == 0 {
			continue
		}
		for _, r := range s.Routes() {
			i, version := r.outdatedRule(rules)
			if i < 0 {
				continue
			}
			p := r.problem(admissionRule, finding.OldAdmissionRule, version, r.severity(version))
			p.subject = fmt.Sprintf("%s %s for %s", s.resource.Kind, obj.Get("metadata").Get("name").Text(), p.subject)
			p.Field = list.Child(jsontree.Index(i)).String()
			p.Message = fmt.Sprintf("%s matches %s only in %s, %s", p.Field, r.Resource.Name(), version, r.removalClause(version))
			p.Hint = "when the webhook or policy can handle the new version, add that version to the rule's apiVersions"
			s.addAbout(obj, p)
		}
	}
}

// request is what an admission rule matches.
type request struct {
	schema.GroupVersion
	resource  string // with its subresource, if any
	operation string
}

// outdatedRule returns the index of a rule that matches some request for the kind in an old version,
// when no rule matches that request in a lasting one, and that old version. It returns -1 if there is none.
//
// matchPolicy does not matter: Equivalent needs the version that the rule names to be served.
func (r *Route) outdatedRule(rules []*jsontree.Value) (index int, version string) {
	if r.Resource == nil || len(r.goal.Served()) == 0 {
		return -1, ""
	}
	for i, rule := range rules {
		for _, old := range r.Kind.VersionNames() {
			if r.severity(old) == "" || has(rule, "apiVersions", "*") {
				continue
			}
			for _, req := range r.requests(rule, old) {
				if !r.matchesLasting(rules, req, old) {
					return i, old
				}
			}
		}
	}
	return -1, ""
}

// requests lists those for the kind that a rule matches in one version.
func (r *Route) requests(rule *jsontree.Value, version string) (all []request) {
	for _, resource := range rule.Get("resources").Items() {
		name := r.Resource.Resource
		if _, subresource, _ := strings.Cut(resource.Text(), "/"); subresource != "" && subresource != "*" {
			name += "/" + subresource
		}
		for _, operation := range []string{"CREATE", "UPDATE", "DELETE"} {
			if req := (request{r.groupVersion(version), name, operation}); matches(rule, req) {
				all = append(all, req)
			}
		}
	}
	return all
}

// matchesLasting reports whether some rule matches a request in a version that will outlast the old one.
func (r *Route) matchesLasting(rules []*jsontree.Value, req request, old string) bool {
	for _, version := range slices.Concat(r.goal.Served(), r.served) {
		req.GroupVersion = r.groupVersion(version)
		if r.outlasts(version, old) && slices.ContainsFunc(rules, func(rule *jsontree.Value) bool { return matches(rule, req) }) {
			return true
		}
	}
	return false
}

// outlasts reports whether a version will still be served when an old one is not.
func (r *Route) outlasts(version, old string) bool {
	if r.noTarget && version == r.goal.Version {
		return true
	}
	return r.severity(version) != finding.Error && r.severity(version) != r.severity(old)
}

func (r *Route) groupVersion(version string) schema.GroupVersion {
	return schema.FromAPIVersionAndKind(r.Kind.APIVersion(version), "").GroupVersion()
}

func matches(rule *jsontree.Value, req request) bool {
	if !has(rule, "apiGroups", req.Group) || !has(rule, "apiVersions", req.Version) || !has(rule, "operations", req.operation) {
		return false
	}
	resource, subresource, _ := strings.Cut(req.resource, "/")
	return slices.ContainsFunc(rule.Get("resources").Items(), func(pattern *jsontree.Value) bool {
		name, sub, _ := strings.Cut(pattern.Text(), "/")
		matchesResource := name == "*" || name == resource
		matchesSubresource := sub == "*" || sub == subresource
		return matchesResource && matchesSubresource
	})
}

// has reports whether one of a rule's lists has a value, or the wildcard.
func has(rule *jsontree.Value, list, value string) bool {
	return slices.ContainsFunc(rule.Get(list).Items(), func(item *jsontree.Value) bool { return item.Text() == value || item.Text() == "*" })
}
