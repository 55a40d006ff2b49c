package kustomize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// The segments of spec.ports.[name=a.b].port or spec.ports[0].port, and of a field spec's spec/ports[]/port.
var (
	dotted  = regexp.MustCompile(`\[[^\]]*\]|(?:\\\.|[^.\[])+`)
	slashed = regexp.MustCompile(`\[\]|(?:\\/|[^/\[])+`)
	item    = regexp.MustCompile(`^(\d+|\*|-|\[\d*\]|\[.*=.*\])$`)
)

func (f *proposer) proposeField(u *use) *Change {
	m := f.moveOf(u.matched)
	if m == nil {
		return nil
	}
	var results []string
	for _, o := range u.matched {
		text, ok := convertField(o, u.value.Text(), u.path.Last().Name)
		results = append(results, text)
		if !ok || text != results[0] {
			return manual(m, nil, "", fmt.Sprintf("the field %s changes in %s", u.value.Text(), m.New().GroupVersion()), "convert this path and its objects by hand")
		}
	}
	if results[0] == u.value.Text() {
		return nil
	}
	if u.isUnsure {
		return forUnsureObjects(m, "")
	}
	return &Change{After: jsontree.NewString(results[0]), Move: m}
}

// convertField converts the path that a field of some name has.
func convertField(o Object, text, name string) (string, bool) {
	segment := dotted
	separator := "."
	if name == "path" {
		segment = slashed
		separator = "/"
	}
	var path jsontree.Path
	written := map[jsontree.Step]string{} // with what comes before it
	for i, at := range segment.FindAllStringIndex(text, -1) {
		part := text[at[0]:at[1]]
		step := jsontree.Key(strings.Trim(strings.ReplaceAll(part, `\`, ""), "[]"))
		if item.MatchString(part) {
			step = jsontree.Index(i)
		} else if name == "path" && isList(o.Value, path) { // a field spec goes through lists unasked
			path = append(path, jsontree.Index(len(text)))
			written[path.Last()] = ""
		}
		if at[0] == 0 || text[at[0]-1:at[0]] == separator {
			part = separator + part
		}
		written[step] = part
		path = append(path, step)
	}
	moved, ok := o.ConvertPath(path)
	// Kubebuilder lists field specs for a webhook that most CRDs lack. They do nothing now, and need only the new path.
	if isIdle := name == "path" && o.Value != nil && o.Value.At(path.WithItems(jsontree.Index(0))) == nil; isIdle && !ok {
		moved, ok = o.Kind.MovedPath(path, o.From, o.To), true
	}
	if slices.Equal(moved, path) {
		return text, ok
	}
	var out strings.Builder
	for _, step := range moved {
		part, known := written[step]
		if !known {
			part = separator + step.Name
		}
		out.WriteString(part)
	}
	return strings.TrimPrefix(out.String(), separator), ok
}

func isList(obj *jsontree.Value, path jsontree.Path) bool {
	return obj.At(path.WithItems(jsontree.Index(0))).Kind() == jsontree.Array
}
