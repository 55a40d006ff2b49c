package report

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
)

// The part of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string          `json:"columnKind"`
		Results    []sarifResult   `json:"results"`
		Properties finding.Summary `json:"properties"`
	}
	sarifRule struct {
		ID          finding.Code `json:"id"`
		Description sarifText    `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    finding.Code     `json:"ruleId"`
		Level     finding.Severity `json:"level"`
		Message   sarifText        `json:"message"`
		Locations []sarifLocation  `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifName `json:"logicalLocations,omitempty"`
	}
	sarifName struct {
		Name string `json:"fullyQualifiedName"`
	}
)

func newSARIF(r *finding.Report, o Options) sarifLog {
	// In a SARIF message, braces mark a placeholder and [text](target) is a link.
	plain := strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}, Properties: r.Summary}
	driver := &run.Tool.Driver
	driver.Name = "crdshift"
	driver.Rules = []sarifRule{}
	meanings := Codes()
	for _, f := range r.Findings {
		f.File = o.fromRoot(f.File)
		rule := sarifRule{f.Code, sarifText{cmp.Or(meanings[f.Code], "A check of the object's own kind.")}}
		if !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		result := sarifResult{RuleID: f.Code, Level: f.Severity}
		result.Message.Text = plain.Replace(explanation(f))
		result.Locations = []sarifLocation{newSARIFLocation(f)}
		run.Results = append(run.Results, result)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// newSARIFLocation always gives a physical location, since GitHub refuses a whole log for one
// result without. A finding that is in no file gets a path that names its object.
func newSARIFLocation(f finding.Finding) sarifLocation {
	var at sarifLocation
	file := f.File
	if file == "" {
		file = path.Join("cluster", f.Object.APIVersion, f.Object.Kind, f.Object.Namespace, f.Object.Name)
	}
	at.Physical.Artifact.URI = fileURI(file)
	at.Physical.Region.StartLine = max(f.Line, 1)
	at.Physical.Region.StartColumn = max(f.Column, 1)
	if f.Object != (finding.Object{}) {
		at.Logical = []sarifName{{strings.TrimSpace(f.Object.String() + " " + f.Field)}}
	}
	return at
}

func fileURI(name string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
