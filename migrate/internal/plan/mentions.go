package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/internal/text/splice"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/ignore"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// addSchemaComments converts the editor's $schema comments of a text whose documents are decided.
func (t text) addSchemaComments(out *Outcome, source string) {
	if !strings.Contains(source, "$schema") || out.isEncrypted || out.Held != nil {
		return
	}
	edited := out.Edits.Apply(source)
	if final := t.moves.ConvertSchemaComments(edited, func(at int) bool { return ignore.Line(edited, at) }); final != edited {
		out.Edits = splice.Between(source, final)
		out.Objects, out.Converted = max(out.Objects, 1), max(out.Converted, 1)
	}
}

// addMentions reports the old versions of a text that no site has accounted for.
func (t text) addMentions(out *Outcome, source string) {
	if !t.moves.MayBeIn(source) || out.isEncrypted {
		return
	}
	lines := manifest.NewLines(source)
	lineOf := func(offset int) int {
		line, _ := lines.Position(min(max(offset, 0), len(source)))
		return line
	}
	isSeen := map[int]bool{}
	for _, site := range out.Sites {
		isSeen[lineOf(site.Offset)] = true
	}
	for _, note := range out.Notes {
		isSeen[lineOf(note.Offset)] = isSeen[lineOf(note.Offset)] || note.Code == finding.OldReference
	}
	for _, e := range out.Edits {
		for line := lineOf(e.Start); e.End > e.Start && line <= lineOf(e.End-1); line++ {
			isSeen[line] = true
		}
	}
	isSettled, isUnsure := covers(out.accounted), covers(out.unsure)
	for _, m := range t.moves.Mentions(source, func(offset int) bool { return isSeen[lineOf(offset)] || isSettled(offset) }) {
		line := lineOf(m.Offset)
		isCopy := strings.Contains(lines.Line(line-1), find.LastApplied) || strings.Contains(lines.Line(line), find.LastApplied)
		isHeldComment := out.Held != nil && strings.Contains(lines.Line(line), "$schema")
		if isSeen[line] || isCopy || isHeldComment || ignore.Line(source, m.Offset) {
			continue
		}
		isSeen[line] = true
		before := source[strings.LastIndexByte(source[:m.Offset], '\n')+1 : m.Offset]
		if m.Move == nil && apiVersionAtMargin.MatchString(before) {
			m.Move = t.renderedMove(m.APIVersion)
			m.IsTyped = m.Move != nil
		}
		out.addMention(m, t.isCode() && !comment.MatchString(before) && !isUnsure(m.Offset))
	}
}

// renderedMove is for an apiVersion line whose kind is in another template. It returns the move of an object that Helm gives
// that apiVersion, or nil.
func (t text) renderedMove(apiVersion string) *reference.Move {
	owner := t.charts.Of(t.file)
	if owner == nil {
		return nil
	}
	objects, _ := owner.Objects(t.ctx, t.file.Path) // with none, the line is still reported as a mention
	for _, object := range objects {
		if m := t.moves.From(apiVersion, object.Type.Kind); m != nil && m.Old() == object.Type {
			return m
		}
	}
	return nil
}

// covers returns a test of whether an offset is in one of some spans.
func covers(spans []template.Span) func(offset int) bool {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b template.Span) int { return a.Start - b.Start })
	for i := 1; i < len(spans); i++ {
		spans[i].End = max(spans[i].End, spans[i-1].End)
	}
	return func(offset int) bool {
		i, _ := slices.BinarySearchFunc(spans, offset+1, func(s template.Span, offset int) int { return s.Start - offset })
		return i > 0 && offset < spans[i-1].End
	}
}

var comment = regexp.MustCompile(`(^|\s)(#|//|/\*|<!--)|^\s*(\*|--)\s|\{\{-?\s*/\*`)

// isCode reports whether the file is for a program to read, and not for people.
func (t text) isCode() bool {
	return t.file.Role != input.RoleProse && !input.HasExtension(t.file.Name, ".txt", ".rst", ".adoc", ".asciidoc", ".html", ".org", ".log", ".patch", ".diff")
}

// addMention makes a site of a removed version that stands beside its kind in code, in whatever language. Any other mention is a warning.
func (o *Outcome) addMention(m reference.Mention, isInCode bool) {
	message := "this still refers to " + m.APIVersion
	if m.Move != nil && m.Move.Possible() {
		message += ", but " + m.Move.Kind.Kind + " moves to " + m.Move.New().GroupVersion().String()
	}
	const hint = "change it by hand, or add a crdshift:ignore comment if it is intended"
	if isInCode && m.IsTyped && isRemoved(m.Move) {
		o.addManual(m.Move, manualStep(m.Offset, message, hint))
		return
	}
	o.Notes = append(o.Notes, newNote(AboutText, finding.Warning, finding.OldReference, m.Offset, message, hint))
}

func isRemoved(m *reference.Move) bool {
	f := m.Goal.VersionFinding(m.From)
	return f != nil && f.Severity == finding.Error
}

func (o *Outcome) addManual(m *reference.Move, reason *Note) {
	o.Sites = append(o.Sites, &Site{Move: m, Offset: reason.Offset, NamesVersion: true, Decision: Manual, Reason: reason})
	o.Notes = append(o.Notes, *reason)
}

// addTypedResources reports Terraform's resource types that call an old version.
func (t text) addTypedResources(out *Outcome, source string) {
	for _, use := range t.modules.Typed(t.file.Path) {
		m := t.moves.From(use.APIVersion, use.Kind)
		if m == nil || ignore.Line(source, use.Offset) {
			continue
		}
		reason := manualStep(use.Offset, fmt.Sprintf("%s calls %s", use.Type, use.APIVersion),
			"use "+use.Successor+", and import the object into it so that Terraform does not delete it")
		if obstacle := m.Goal.Obstacle(m.From); obstacle != nil {
			reason.Hint = obstacle.Hint
		}
		if !isRemoved(m) {
			reason.Severity = finding.Warning
		}
		out.addManual(m, reason)
	}
}

// blockReplacedObjects holds a file with an object that Terraform would delete and create again.
func (p *planner) blockReplacedObjects(f *File) {
	for _, site := range f.Sites {
		if site.Decision != Edited || !site.isObject || site.Move == nil || p.Catalog.Answer("terraform/replace") == "accept" {
			continue
		}
		resource := p.modules.Replacer(f.Path, site.Offset)
		if resource == "" {
			continue
		}
		safeWay := "set upgrade_api_version = true on the resource, which the alekc/kubectl provider has"
		if !strings.HasPrefix(resource, "kubectl_") {
			safeWay = "convert it by hand, remove the resource from Terraform's state, and import it again"
		}
		site.Decision = Blocked
		site.Reason = manualStep(site.Offset, fmt.Sprintf("Terraform deletes and recreates the object of %s when its apiVersion changes", resource),
			safeWay+"; or accept that with --answer terraform/replace=accept")
		f.hold(site.Reason)
	}
}
