package report

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
)

// cause is the findings that one explanation covers, in the report's order.
type cause []finding.Finding

// particular matches the parts of a message that differ between places with the same cause: quoted names, list indexes, files and Terraform addresses.
var particular = regexp.MustCompile(`"[^"]*"|\[\d+\]|\S+\.(?:ya?ml|json|tf|tpl)\b|\b\w+_\w+\.[\w-]+`)

// byCause groups findings. Errors come first, then manual steps, and within each the commonest cause.
func byCause(findings []finding.Finding) (causes []cause) {
	type key struct {
		severity finding.Severity
		code     finding.Code
		message  string
	}
	index := map[key]int{}
	for _, f := range findings {
		k := key{f.Severity, f.Code, particular.ReplaceAllString(f.Message, "")}
		if f.Code == finding.NotAManifest { // which differ only in the kind
			k.message = ""
		}
		if _, isListed := index[k]; !isListed {
			index[k] = len(causes)
			causes = append(causes, nil)
		}
		causes[index[k]] = append(causes[index[k]], f)
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Or(a.rank()-b.rank(), len(b)-len(a)) })
	return causes
}

func (c cause) rank() int {
	switch {
	case c[0].Severity == finding.Error:
		return 0
	case c.isManualStep():
		return 1
	case c[0].Severity == finding.Warning:
		return 2
	}
	return 3
}

func (c cause) isManualStep() bool { return c[0].Code == finding.ManualStep }

// places returns where the first few are.
func (c cause) places(most int) (places []string) {
	for _, f := range c[:min(len(c), most)] {
		places = append(places, place(f))
	}
	return places
}

// countFindings adds up some causes.
func countFindings(causes []cause) (count int) {
	for _, c := range causes {
		count += len(c)
	}
	return count
}
