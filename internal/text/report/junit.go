package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/crdshift/crdshift/conversion/finding"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  []byte        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    []byte `xml:",chardata"`
}

// writeJUnit writes a test case for each subject, and one for each cluster object with a finding.
func writeJUnit(w io.Writer, r *finding.Report, o Options) error {
	suite := junitSuite{Name: "crdshift " + o.Command, Output: summary(r.Summary, o.Headline)}
	index := map[string]int{}
	caseOf := func(name string) *junitCase {
		if _, ok := index[name]; !ok {
			index[name] = len(suite.Cases)
			suite.Cases = append(suite.Cases, junitCase{Name: Printable(name), Class: suite.Name})
		}
		return &suite.Cases[index[name]]
	}
	for _, name := range r.Subjects {
		caseOf(name)
	}
	for _, f := range r.Findings {
		name := place(f)
		text := fmt.Sprintf("%s: %s [%s]\n", f.Severity, explanation(f), f.Code)
		if f.File != "" {
			name = f.File
			text = Printable(place(f)) + ": " + text
		}
		c := caseOf(name)
		c.File = Printable(f.File)
		switch {
		case f.Severity == finding.Note, f.Severity != finding.Error && !o.WarningsFail:
			c.Output = append(c.Output, text...)
		case c.Failure == nil:
			c.Failure = &junitFailure{Message: Printable(f.Message), Type: string(f.Code), Text: []byte(text)}
			suite.Failures++
		default:
			c.Failure.Text = append(c.Failure.Text, text...)
		}
	}
	for _, name := range r.Summary.Changed {
		if c := caseOf(name); o.ChangesFail && c.Failure == nil {
			c.File, c.Failure = Printable(name), &junitFailure{Message: "this file needs converting", Type: string(finding.OldVersion)}
			suite.Failures++
		}
	}
	suite.Tests = len(suite.Cases)

	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
