package crdsource

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

const (
	crdKind = "CustomResourceDefinition"
	decides = "a template action computes a CRD's names, scope, versions or schemas"
	// maxMasked bounds the text of all the variants of one template.
	maxMasked = 10 * maxBytes
)

// maskedCRD is a CRD from a template.
type maskedCRD struct {
	crd *crd.CRD
	// shape is the JSON of what no action may decide.
	shape string
}

// templateReader reads the variants of one template.
type templateReader struct {
	File
	signOfCRD *regexp.Regexp
	// documents has each document that was read, by its text: variants differ in few of them. It has nil for one that is no CRD.
	documents map[string]*maskedCRD
}

// templateCRDs returns the CRDs that a template prints if each condition holds. It then takes the
// other branch of each condition in turn, and fails if that does more than leave CRDs out.
func templateCRDs(file File, signOfCRD *regexp.Regexp) ([]*maskedCRD, error) {
	tree := parse.New(file.Name)
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(string(file.Data), "", "", trees); err != nil {
		return nil, fmt.Errorf("%w; %s", err, renderHint) // it has the file and the line
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		root := trees[name].Root
		isPartial := name != file.Name || strings.HasPrefix(filepath.Base(file.Name), "_")
		if isPartial && signOfCRD.MatchString(root.String()) {
			return nil, needsHelm(file, int(root.Pos), "a named template contains a CRD, or part of one")
		}
	}
	r := templateReader{File: file, signOfCRD: signOfCRD, documents: map[string]*maskedCRD{}}
	crds, err := r.read(mask(file.Data, tree.Root, nil))
	if err != nil {
		return nil, err
	}
	budget := maxMasked
	return crds, eachVariant(tree.Root, variant{}, func(branch *parse.BranchNode, v variant) error {
		budget -= len(file.Data)
		if budget < 0 {
			return needsHelm(file, int(branch.Pos), "the template has too many conditions")
		}
		others, err := r.read(mask(file.Data, tree.Root, v))
		if err != nil || slices.ContainsFunc(others, func(other *maskedCRD) bool { return !slices.ContainsFunc(crds, other.isCoveredBy) }) {
			return needsHelm(file, int(branch.Pos), decides)
		}
		return nil
	})
}

// isCoveredBy reports whether other can stand for c. It may add a webhook, since that only makes a conversion more careful.
func (c *maskedCRD) isCoveredBy(other *maskedCRD) bool {
	return c.shape == other.shape && (other.crd.HasWebhook() || !c.crd.HasWebhook())
}

func (r *templateReader) read(m *masked) ([]*maskedCRD, error) {
	for _, offset := range slices.Sorted(maps.Keys(m.actions)) {
		if r.signOfCRD.MatchString(m.actions[offset]) {
			return nil, needsHelm(r.File, offset, decides)
		}
	}
	var crds []*maskedCRD
	for _, doc := range manifest.Split(string(m.text)) {
		found, known := r.documents[doc.Text]
		if !known {
			var err error
			if found, err = r.readDocument(m, doc); err != nil {
				return nil, err
			}
			r.documents[strings.Clone(doc.Text)] = found
		}
		if found != nil {
			crds = append(crds, found)
		}
	}
	return crds, nil
}

// mayBeCRD is false for a document that is plainly of another kind, though it may speak of CRDs.
func (r *templateReader) mayBeCRD(text string) bool {
	kinds := regexp.MustCompile(`\nkind: *["']?([A-Z]\w*)["']?\s`).FindAllStringSubmatch("\n"+text, -1)
	if len(kinds) == 0 {
		return r.signOfCRD.MatchString(text)
	}
	return slices.ContainsFunc(kinds, func(match []string) bool {
		isOpen := strings.HasSuffix(match[1], "List") || strings.Contains(match[1], placeholder)
		return match[1] == crdKind || (isOpen && r.signOfCRD.MatchString(text))
	})
}

// readDocument returns nil for a document that is no CRD.
func (r *templateReader) readDocument(m *masked, doc *manifest.Document) (*maskedCRD, error) {
	if !r.mayBeCRD(doc.Text) {
		return nil, nil
	}
	value, fault := doc.Value()
	if fault != nil {
		return nil, needsHelm(r.File, m.sourceOffset(doc.Offset+fault.Offset), "this CRD is not valid YAML until it is rendered")
	}
	if value == nil { // only comments
		return nil, nil
	}
	start := m.sourceOffset(doc.Offset + manifest.SkipBlank(doc.Text, 0))
	data := string(value.Append(nil))
	var object map[string]any
	err := utiljson.Unmarshal([]byte(data), &object)
	if err == nil && object == nil {
		return nil, nil
	}
	if err != nil || object["kind"] != crdKind || object["apiVersion"] != apiextensionsv1.SchemeGroupVersion.String() {
		return nil, needsHelm(r.File, start, "without rendering, this document is not a single CRD in "+apiextensionsv1.SchemeGroupVersion.String())
	}
	fixed := runtime.DeepCopyJSON(object)
	removeHarmless(fixed)
	if offset, found := firstAction(toJSON(fixed)); found {
		return nil, needsHelm(r.File, min(max(offset, 0), len(r.Data)), decides)
	}
	for _, offset := range slices.Sorted(maps.Keys(m.actions)) {
		// An action in a YAML comment leaves the comment if it prints several lines.
		word := fmt.Sprintf("%s%d_", placeholder, offset)
		if printsLines(m.actions[offset]) && strings.Contains(doc.Text, word) && !strings.Contains(data, word) {
			return nil, needsHelm(r.File, offset, decides)
		}
	}
	unstructured.RemoveNestedField(fixed, "spec", "conversion")

	removeComputed(object)
	parsed, err := crd.Parse([]byte(toJSON(object)))
	if err != nil {
		return nil, needsHelm(r.File, start, err.Error())
	}
	parsed.File = crd.File{Name: r.Name, Line: r.line(start), Locate: func(field string) (int, int, string) {
		path, _ := value.Resolve(field)
		lines := manifest.NewLines(string(r.Data))
		line, column := lines.Position(m.sourceOffset(doc.Offset + doc.Locate(path)))
		return line, column, lines.Line(line)
	}}
	return &maskedCRD{crd: parsed, shape: toJSON(fixed)}, nil
}

func printsLines(action string) bool {
	return slices.ContainsFunc([]string{"include ", "template ", "tpl ", "toYaml", ".Files"}, func(word string) bool { return strings.Contains(action, word) })
}

func toJSON(object map[string]any) string {
	data, _ := json.Marshal(object) // it was decoded from JSON
	return string(data)
}
