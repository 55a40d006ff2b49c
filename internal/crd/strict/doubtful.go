package strict

import (
	"slices"
	"strconv"
	"unicode/utf8"

	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// doubtful returns v without the optional fields that are surely right, and whether all of v is.
func (p *plain) doubtful(v *jsontree.Value) (_ *jsontree.Value, sure bool) {
	if p == nil {
		return v, false
	}
	switch kind := v.Kind(); {
	case kind == jsontree.String && (p.kind == "string" || p.kind == intOrString):
		return v, p.admitsString(v.Text())
	case kind == jsontree.Number && (p.kind == "integer" || p.kind == intOrString):
		n, err := strconv.ParseInt(string(v.Append(nil)), 10, 32)
		return v, err == nil && p.admits(int(n))
	case kind == jsontree.Bool:
		return v, p.kind == "boolean"
	case kind == jsontree.Array && p.kind == "array":
		out, sure := p.doubtfulInside(v)
		sure = sure && p.admits(len(v.Items()))
		sure = sure && (!p.unique || p.isUnique(v.Items()))
		if p.unique && !sure {
			return v, false // the server tells its items apart by their fields
		}
		return out, sure
	case kind == jsontree.Object && p.kind == "object":
		return p.doubtfulInside(v)
	}
	return v, false
}

func (p *plain) admits(n int) bool { return float64(n) >= p.least && float64(n) <= p.most }

func (p *plain) admitsString(text string) bool {
	isOutsideEnum := p.enum != nil && !slices.Contains(p.enum, text)
	if isOutsideEnum || !p.admits(utf8.RuneCountInString(text)) {
		return false
	}
	if p.pattern == nil {
		return true
	}
	pattern, err := p.pattern()
	return err == nil && pattern.MatchString(text)
}

// isUnique reports whether the items are scalars, or have all their keys, and no two are alike in those.
func (p *plain) isUnique(items []*jsontree.Value) bool {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		parts := []*jsontree.Value{item}
		if p.keys != nil {
			parts = nil
			for _, key := range p.keys {
				parts = append(parts, item.Get(key))
			}
		}
		identity := jsontree.NewArray(parts...).String()
		isScalar := func(v *jsontree.Value) bool { return v.Kind() == jsontree.String || v.Kind() == jsontree.Number }
		if seen[identity] || slices.ContainsFunc(parts, func(v *jsontree.Value) bool { return !isScalar(v) }) {
			return false
		}
		seen[identity] = true
	}
	return true
}

func (p *plain) doubtfulInside(v *jsontree.Value) (_ *jsontree.Value, sure bool) {
	sure = !slices.ContainsFunc(p.required, func(name string) bool { return v.Get(name) == nil })
	out := v.Map(func(step jsontree.Step, value *jsontree.Value) *jsontree.Value {
		child, declared := p.properties[step.Name]
		if !declared || !step.IsKey() {
			child = p.each
		}
		value, right := child.doubtful(value)
		// An item stays for the sake of the later ones' indexes.
		sure = sure && right
		if !right || !step.IsKey() {
			return value
		}
		if !child.hasDefault && !slices.Contains(p.required, step.Name) {
			return nil
		}
		return value
	})
	return out, sure
}

// hasPlainHead reports whether the fields that every resource has are surely right: its type is
// strings, and its metadata has only a name, a namespace, labels and annotations that the server's code passes.
func (v *Validator) hasPlainHead(obj *jsontree.Value) bool {
	if !v.plain.asksNothingOfHead || obj.Get("apiVersion").Text() == "" || obj.Get("kind").Text() == "" {
		return false
	}
	metadata := metav1.ObjectMeta{Generation: 1}
	for _, m := range obj.Get("metadata").Members() {
		ok := m.Value.Kind() == jsontree.String
		switch m.Name {
		case "name":
			metadata.Name = m.Value.Text()
		case "namespace":
			metadata.Namespace = m.Value.Text()
		case "labels":
			metadata.Labels, ok = stringMap(m.Value)
		case "annotations":
			metadata.Annotations, ok = stringMap(m.Value)
		default:
			ok = false
		}
		if !ok {
			return false
		}
	}
	if !v.namespaced {
		metadata.Namespace = ""
	} else if metadata.Namespace == "" {
		metadata.Namespace = metav1.NamespaceDefault
	}
	return len(metavalidation.ValidateObjectMeta(&metadata, v.namespaced, metavalidation.NameIsDNSSubdomain, nil)) == 0
}

func stringMap(v *jsontree.Value) (map[string]string, bool) {
	texts := make(map[string]string, len(v.Members()))
	for _, m := range v.Members() {
		if m.Value.Kind() != jsontree.String {
			return nil, false
		}
		texts[m.Name] = m.Value.Text()
	}
	return texts, v.Kind() == jsontree.Object
}
