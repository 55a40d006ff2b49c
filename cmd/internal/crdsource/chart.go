package crdsource

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// maxArchives ends an archive that holds itself.
const maxArchives = 1000

// chartReader adds a chart and its subcharts to a [Source].
type chartReader struct {
	source   *Source
	budget   int64 // the bytes that may still be unpacked
	archives int
	// templated has the CRDs that came from templates, by name.
	templated map[string]*maskedCRD
	// signOfCRD matches what is likely part of a CRD, in YAML, JSON or an action.
	signOfCRD *regexp.Regexp
}

func newChartReader(name string) *chartReader {
	return &chartReader{
		source:    &Source{Name: name},
		budget:    maxBytes,
		templated: map[string]*maskedCRD{},
		signOfCRD: regexp.MustCompile(`kind["']?\s*:?\s*["']?CustomResourceDefinition\b|openAPIV3Schema`),
	}
}

func (r *chartReader) addFolder(root string) error {
	entries, err := listFolder(root, "", nil)
	if err != nil {
		return err
	}
	_, err = r.addChart(root, entries)
	return err
}

func (r *chartReader) addArchive(name string, archive io.Reader) (chartName string, _ error) {
	r.archives++
	if r.archives > maxArchives {
		return "", fmt.Errorf("%s has more than %d packaged subcharts", r.source.Name, maxArchives)
	}
	entries, err := listArchive(name, archive, &r.budget)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read as a packaged Helm chart: %w", name, err)
	}
	return r.addChart(name, entries)
}

// metadata is what matters of Chart.yaml, and of the requirements.yaml of an old chart.
type metadata struct {
	Name         string
	Dependencies []struct{ Name string }
}

// chart is a chart's files, by what Helm does with them.
type chart struct {
	metadata
	crds      []entry
	templates []entry
	archives  []entry
	subcharts map[string][]entry // by folder
	others    []entry
}

func sortEntries(entries []entry) (*chart, error) {
	c := &chart{subcharts: map[string][]entry{}}
	isSubchart := map[string]bool{}
	for _, e := range entries {
		if found, _ := path.Match("charts/[^_.]*/Chart.yaml", e.path); found {
			isSubchart[path.Dir(e.path)] = true
		}
	}
	for _, e := range entries {
		top, rest, _ := strings.Cut(e.path, "/")
		second, inSubchart, _ := strings.Cut(rest, "/")
		folder := top + "/" + second
		isPackaged, _ := path.Match("charts/[^_.]*.tgz", e.path)
		switch {
		case e.path == "Chart.yaml" || e.path == "requirements.yaml":
			file, err := e.load()
			if err != nil {
				return nil, err
			}
			_ = yaml.Unmarshal(file.Data, &c.metadata) // it serves only to warn, and the CRDs are the same without it
		case top == "templates":
			c.templates = append(c.templates, e)
		case top == "crds" && isManifest(e.path):
			c.crds = append(c.crds, e)
		case isPackaged:
			c.archives = append(c.archives, e)
		case isSubchart[folder]:
			e.path = inSubchart
			c.subcharts[folder] = append(c.subcharts[folder], e)
		default:
			c.others = append(c.others, e)
		}
	}
	return c, nil
}

// isManifest reports whether a file of this name is read in a folder that is no chart.
func isManifest(name string) bool {
	extensions := []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".tpl", ".tmpl", ".gotmpl", ".template", ".j2", ".jinja", ".jinja2"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(name))) || path.Base(name) == "Kustomization"
}

func (r *chartReader) addChart(location string, entries []entry) (chartName string, _ error) {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.path == "Chart.yaml" }) {
		return "", fmt.Errorf("%s has no Chart.yaml, so it is not a Helm chart; unpack it, and pass the unpacked path", location)
	}
	c, err := sortEntries(entries)
	if err != nil {
		return "", err
	}
	for _, e := range c.crds {
		r.addPlain(e)
	}
	var use fileUse
	for _, e := range c.templates {
		if path.Base(e.path) == "NOTES.txt" {
			continue
		}
		file, err := e.load()
		if err != nil {
			return "", err
		}
		use.note(file)
		if offset := bytes.Index(file.Data, []byte("b64dec")); offset >= 0 && bytes.Contains(file.Data, []byte(".Files")) {
			r.warn(needsHelm(file, offset, "this template may decode a file of CRDs, which are not read").Error())
		}
		if err := r.addTemplate(e, file); err != nil {
			return "", err
		}
	}
	for _, e := range c.others {
		if err := r.addOther(e, use); err != nil {
			return "", err
		}
	}
	return c.Name, r.addSubcharts(location, c)
}

func (r *chartReader) addSubcharts(location string, c *chart) error {
	present := map[string]bool{}
	for _, folder := range slices.Sorted(maps.Keys(c.subcharts)) {
		name, err := r.addChart(location+"/"+folder, c.subcharts[folder])
		if err != nil {
			return err
		}
		present[name] = true
	}
	for _, e := range c.archives {
		file, err := e.load()
		if err != nil {
			return err
		}
		name, err := r.addArchive(e.Name, bytes.NewReader(file.Data))
		if err != nil {
			return err
		}
		present[name] = true
	}
	for _, dependency := range c.Dependencies {
		if !present[dependency.Name] {
			r.warn(fmt.Sprintf("%s is missing the subchart %q, so that subchart's CRDs are not read; run `helm dependency build`", location, dependency.Name))
		}
	}
	return nil
}

func (r *chartReader) warn(message string) {
	if !slices.Contains(r.source.Warnings, message) {
		r.source.Warnings = append(r.source.Warnings, message)
	}
}

func (r *chartReader) addPlain(e entry) {
	if e.packed {
		r.source.Files = append(r.source.Files, e.File)
	} else {
		r.source.Paths = append(r.source.Paths, e.Name)
	}
}

// fileUse is how a chart's templates use its other files.
type fileUse struct {
	reader *File // a template that has .Files, or nil
	offset int   // of .Files in reader
	tpl    bool  // a template calls tpl, so a file may be a template too
}

func (u *fileUse) note(template File) {
	if offset := bytes.Index(template.Data, []byte(".Files")); offset >= 0 {
		if u.reader == nil {
			u.reader = &template
			u.offset = offset
		}
		u.tpl = u.tpl || bytes.Contains(template.Data, []byte("tpl "))
	}
}

// addOther takes a file that Helm installs only if a template asks for it. The manifests of a
// folder count in any case, as they do in a folder that is no chart.
func (r *chartReader) addOther(e entry, use fileUse) error {
	counts := !e.packed && isManifest(e.path)
	isValues := e.path == "values.yaml"
	mayBeReadByTemplate := use.reader != nil && path.Ext(e.path) != ".md"
	if isValues || mayBeReadByTemplate {
		file, err := e.load()
		if err != nil {
			return err
		}
		schema := bytes.Index(file.Data, []byte("openAPIV3Schema"))
		switch {
		case isValues && schema >= 0 && !inComment(file, schema):
			return needsHelm(file, schema, "the chart's values contain a CRD schema")
		case isValues || !r.signOfCRD.Match(file.Data):
		case !counts:
			return needsHelm(*use.reader, use.offset, "this template may generate CRDs from "+e.path)
		default:
			r.warn(needsHelm(*use.reader, use.offset, "this template may change the CRDs in the chart's files, which crdshift reads without rendering").Error())
			if use.tpl {
				return r.addTemplate(e, file)
			}
		}
	}
	if counts {
		r.addPlain(e)
	}
	return nil
}

func inComment(file File, offset int) bool {
	start := bytes.LastIndexByte(file.Data[:offset], '\n') + 1
	return bytes.HasPrefix(bytes.TrimSpace(file.Data[start:offset]), []byte("#"))
}

func (r *chartReader) addTemplate(e entry, file File) error {
	if !bytes.Contains(file.Data, []byte("{{")) {
		r.addPlain(e)
		return nil
	}
	if !bytes.Contains(file.Data, []byte(crdKind)) && !bytes.Contains(file.Data, []byte("openAPIV3Schema")) {
		return nil
	}
	found, err := templateCRDs(file, r.signOfCRD)
	if err != nil {
		return err
	}
	for _, masked := range found {
		if earlier := r.templated[masked.crd.Name]; earlier != nil && earlier.shape != masked.shape {
			return fmt.Errorf("%s: %s defines this CRD differently, and the chart's values decide which one is installed; %s", masked.crd.File, earlier.crd.File, renderHint)
		}
		r.templated[masked.crd.Name] = masked
		r.source.Templated = append(r.source.Templated, masked.crd)
	}
	return nil
}
