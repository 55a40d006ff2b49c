package chart

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// Edit changes an apiVersion, or its version, where that is defined.
type Edit struct {
	File string
	udiff.Edit
}

var (
	versionWord  = regexp.MustCompile(`[\w./-]+`)
	anyField     = regexp.MustCompile(`[\s($]\w*\.\w`)
	capabilities = regexp.MustCompile(`\.Capabilities[\w.]*`)
	valuesPath   = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
)

// Redefine returns the edits that make a template write another apiVersion: in the line itself, in the variables
// and named templates that it uses, and in the values that those read. renamed gives the new form of a word, or "" if that stays.
func (c *Chart) Redefine(file string, apiVersion template.Word, renamed func(word string) string) (edits []Edit) {
	own := c.contents().templates[file]
	if own == nil || !strings.HasPrefix(own.text[min(apiVersion.Offset, len(own.text)):], apiVersion.Text) {
		return nil
	}
	pieces := append([]piece{{own, template.Span{Start: apiVersion.Offset, End: apiVersion.Offset + len(apiVersion.Text)}}}, c.expand(file, apiVersion.Text).pieces...)
	rename := func(path, text string, start, end int) {
		for _, at := range versionWord.FindAllStringIndex(text[start:end], -1) {
			if now := renamed(text[start+at[0] : start+at[1]]); now != "" {
				edits = append(edits, Edit{path, udiff.Edit{Start: start + at[0], End: start + at[1], New: now}})
			}
		}
	}
	for _, p := range pieces {
		rename(p.Path, p.text, p.Start, p.End)
		for _, s := range c.settingsIn(p.String()) {
			if value := s.value.At(s.path).Text(); renamed(value) != "" {
				doc := manifest.Split(s.text)[0]
				start := doc.Offset + doc.Locate(s.path)
				start += strings.Index(s.text[start:], value)
				rename(s.Path, s.text, start, min(start+len(value), len(s.text)))
			}
		}
	}
	return edits
}

// settingsIn returns the places that may set a value which some actions name in full.
func (c *Chart) settingsIn(actions string) (places []setting) {
	for _, match := range valuesPath.FindAllStringSubmatch(actions, -1) {
		places = append(places, c.settings(jsontree.Keys(strings.Split(match[1][1:], ".")...))...)
	}
	return places
}

// IsForAnyCluster reports whether the text that an edit replaces is used whatever the cluster is: no condition around it asks.
func (c *Chart) IsForAnyCluster(edit Edit) bool {
	owner := c.charts.above(edit.File)
	if owner == nil || owner.contents().templates[edit.File] == nil {
		return true
	}
	return !owner.AsksCluster(edit.File, owner.contents().templates[edit.File].masked.ConditionsAt(edit.Start))
}

// Writes reports whether one of the chart's templates spells out a kind and its apiVersion.
func (c *Chart) Writes(gvk schema.GroupVersionKind) bool {
	apiVersion := regexp.MustCompile(`(?m)^apiVersion:.*[\s"'}]` + regexp.QuoteMeta(gvk.GroupVersion().String()) + `\b`)
	for _, s := range c.contents().templates {
		if strings.Contains(s.text, gvk.Kind) && apiVersion.MatchString(s.text) {
			return true
		}
	}
	return false
}

// SchemaLacks reports whether the chart's values.schema.json names an old value and not the new one, as an enum would.
func (c *Chart) SchemaLacks(old, now string) bool {
	text, _ := input.Other(filepath.Join(c.Path, "values.schema.json")).Text() // most charts have none
	return strings.Contains(text, `"enum"`) && strings.Contains(text, strconv.Quote(old)) && !strings.Contains(text, strconv.Quote(now))
}

// MayWrite reports whether some actions of a template may write a field of some name, from a named template or from values.
func (c *Chart) MayWrite(file, actions, name string) bool {
	return c.MayDependOn(file, actions, func(text string) bool { return strings.Contains(text, name+":") })
}

// ValuesIn returns the paths of the values that some actions of a template name in full, directly or not.
func (c *Chart) ValuesIn(file, actions string) []string {
	return valuesPath.FindAllString(c.Expand(file, actions), -1)
}

// ConditionsOn returns a place in each branch whose condition reads text that matches, through a variable, a named template or a value.
func (c *Chart) ConditionsOn(matches func(text string) bool) Places {
	places := Places{}
	for path, s := range c.contents().templates {
		owner := cmp.Or(c.charts.byPath[s.Chart], c)
		for _, condition := range s.masked.Conditions() {
			indirect := owner.expand(path, condition.Text).String()
			isInValues := slices.ContainsFunc(owner.settingsIn(condition.Text+indirect), func(s setting) bool { return matches(s.value.At(s.path).Text()) })
			if isInValues || matches(indirect) {
				places[path] = append(places[path], condition.Offset)
			}
		}
	}
	return places
}

// MayDependOn reports whether some actions of a template may take what they write from text that matches: their own, that
// of the variables and named templates that they use, or a value that those read. It errs towards yes.
func (c *Chart) MayDependOn(file, actions string, matches func(text string) bool) bool {
	e := c.expand(file, actions)
	text := actions + "\n" + e.String()
	if matches(text) || !e.isComplete {
		return true
	}
	// Any field may lead into the values, through a with, a range or a variable.
	readsValues := anyField.MatchString(capabilities.ReplaceAllString(text, ""))
	return readsValues && slices.ContainsFunc(c.settings(nil), func(s setting) bool { return matches(s.text) })
}
