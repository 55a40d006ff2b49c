package render

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
)

func (c *Chart) template() (outputs []Output) {
	var files []archive.BufferedFile
	loading := outputOf(func() (_ []Document, err error) {
		files, err = c.load()
		return nil, err
	})
	for _, release := range c.Releases {
		out := loading
		if loading.Failure == "" {
			out = c.installWhatRenders(files, release)
		}
		outputs = append(outputs, out)
	}
	return outputs
}

// failingTemplate finds the template at the start of Helm's error, as CHART/PATH:LINE.
var failingTemplate = regexp.MustCompile(`^(?:template: |execution error at \()?[^\s/]+/((?:charts/[^\s/]+/)*templates/[^\s:]+):\d`)

// installWhatRenders empties each template that fails, so that the others are still shown. A template may need a secret
// that no values file has, or be written for an older Helm.
func (c *Chart) installWhatRenders(files []archive.BufferedFile, release Release) Output {
	const mostBroken = 5
	files = slices.Clone(files)
	install := func() ([]Document, error) { return c.install(files, release) }
	first := outputOf(install)
	broken := map[string]string{}
	for out := first; len(broken) <= mostBroken; out = outputOf(install) {
		if out.Failure == "" {
			return Output{Documents: out.Documents, Failure: first.Failure, Broken: broken}
		}
		match := failingTemplate.FindStringSubmatch(out.Failure)
		i := slices.IndexFunc(files, func(f archive.BufferedFile) bool { return match != nil && f.Name == match[1] && len(f.Data) > 0 })
		if i < 0 {
			break
		}
		broken[files[i].Name], files[i].Data = out.Failure, nil
	}
	return first
}

// load returns the chart's files with those of its libraries.
func (c *Chart) load() ([]archive.BufferedFile, error) {
	files, err := c.filesOf(c.Path)
	if err != nil {
		return nil, err
	}
	for _, dir := range c.Libraries {
		library, _ := c.filesOf(dir) // without it, Helm says which template is missing
		for _, f := range library {
			isNamedTemplates := strings.HasPrefix(f.Name, "templates/") && strings.HasPrefix(path.Base(f.Name), "_")
			if isNamedTemplates || f.Name == "Chart.yaml" || f.Name == "values.yaml" {
				files = append(files, archive.BufferedFile{Name: path.Join("charts", filepath.Base(dir), f.Name), Data: f.Data})
			}
		}
	}
	return files, nil
}

func (c *Chart) filesOf(dir string) (files []archive.BufferedFile, _ error) {
	loaded, err := loader.Load(dir)
	if err != nil {
		return nil, err
	}
	for _, f := range loaded.Raw {
		data := f.Data
		if resolved, err := filepath.EvalSymlinks(filepath.Join(dir, f.Name)); err == nil && c.Files[resolved] != "" {
			data = []byte(c.Files[resolved])
		}
		if path.Base(f.Name) != "NOTES.txt" { // which holds no object, and often fails on purpose
			files = append(files, archive.BufferedFile{Name: f.Name, Data: data})
		}
	}
	return files, nil
}

func (c *Chart) install(files []archive.BufferedFile, release Release) (documents []Document, _ error) {
	// Helm changes both the files and the chart, so each release gets its own.
	var copies []*archive.BufferedFile
	for _, f := range files {
		copies = append(copies, &f)
	}
	loaded, err := loader.LoadFiles(copies)
	if err != nil {
		return nil, err
	}
	values, err := c.renderValues(loaded, release)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Engine{LintMode: true, CustomTemplateFuncs: seededFunctions()}.RenderWithContext(context.Background(), loaded, values)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		documents = append(documents, Document{Template: strings.TrimPrefix(name, loaded.Name()+"/"), Text: rendered[name]})
	}
	return documents, nil
}

func (c *Chart) renderValues(loaded *chart.Chart, release Release) (common.Values, error) {
	values, err := loader.LoadValues(strings.NewReader(release.Values))
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, err
	}
	loaded.Metadata.Version = strconv.Itoa(Revision) + ".0.0"
	loaded.Metadata.AppVersion = loaded.Metadata.Version
	capabilities := common.DefaultCapabilities.Copy()
	if c.KubeVersion != "" {
		version, err := common.ParseKubeVersion(c.KubeVersion + ".0")
		if err != nil {
			return nil, err
		}
		capabilities.KubeVersion = *version
	}
	kept := slices.DeleteFunc(slices.Clone(capabilities.APIVersions), func(name string) bool { return slices.Contains(c.Removed, name) })
	capabilities.APIVersions = slices.Concat(kept, c.Served, release.Served)
	options := common.ReleaseOptions{Name: "release", Namespace: "default", Revision: Revision, IsInstall: true}
	const skipSchema = true // which may name a URL
	return util.ToRenderValuesWithSchemaValidation(loaded, values, options, capabilities, skipSchema)
}
