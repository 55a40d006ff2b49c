package chart

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/text/manifest"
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
		for _, match := range valuesPath.FindAllStringSubmatch(p.String(), -1) {
			path := jsontree.Keys(strings.Split(match[1][1:], ".")...)
			for _, f := range c.values() {
				if renamed(f.value.At(path).Text()) != "" {
					doc := manifest.Split(f.text)[0]
					start := doc.Offset + doc.Locate(path)
					start += strings.Index(f.text[start:], f.value.At(path).Text())
					rename(f.Path, f.text, start, min(start+len(f.value.At(path).Text()), len(f.text)))
				}
			}
		}
	}
	return edits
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
	return readsValues && slices.ContainsFunc(c.values(), func(f valuesFile) bool { return matches(f.text) })
}
