package plan

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/ordered"
	"github.com/crdshift/crdshift/internal/text/manifest"
	"github.com/crdshift/crdshift/migrate/internal/find"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/template"
)

// job is a file to be read whole, or one part of a long one.
type job struct {
	file *input.File
	part *input.Part
}

type scanned struct {
	job
	*Outcome
	content Content
}

// scanAll finds and decides the sites of each file, on every core.
func (p *planner) scanAll(ctx context.Context, inputs []*input.File) (files []*File, _ error) {
	seed := maphash.MakeSeed()
	var current *File
	var sum *maphash.Hash
	done := 0
	add := func(s scanned) {
		if current == nil {
			current = &File{File: s.file, Content: s.content, isCut: !s.part.Last, seed: seed}
			sum = current.newSum()
		}
		current.addPart(s.Outcome, s.part.Offset)
		sum.WriteString(s.part.Text)
		current.sum = sum.Sum64()
	}
	scan := func(j job) scanned { return p.scan(ctx, j) }
	err := ordered.Stream(ctx, p.jobs(inputs), scan, func(s scanned) error {
		if add(s); !s.part.Last {
			return nil
		}
		if current.isCut && current.looksLikeTemplate { // its actions span documents
			current = nil
			add(scan(job{file: s.file}))
		}
		if f := p.conclude(current); f.Content != OtherText || len(f.Sites)+len(f.Notes)+len(f.Edits) > 0 || f.Named {
			files = append(files, f)
		}
		current = nil
		done++
		p.Progress("reading", done, len(inputs))
		return nil
	})
	return files, err
}

func (p *planner) jobs(files []*input.File) iter.Seq[job] {
	return func(yield func(job) bool) {
		for _, f := range files {
			isLong := p.roleOf(f) == input.RoleYAML && f.Size() > input.PartBytes && !p.hasSteps(f)
			if !isLong || isData(f) {
				if !yield(job{file: f}) {
					return
				}
				continue
			}
			for part := range f.Parts() {
				if !yield(job{f, &part}) {
					return
				}
			}
		}
	}
}

// roleOf is the file's own, unless a kustomization shows it to be YAML.
func (p *planner) roleOf(f *input.File) input.Role {
	if p.hasSteps(f) {
		return input.RoleYAML
	}
	return f.Role
}

func (p *planner) hasSteps(f *input.File) bool {
	return p.repository.IsPatch(f.Path) || p.changes.Has(kustomize.Key(f))
}

// isData reports whether a file is large and is no manifest, so that it is only searched.
func isData(f *input.File) bool {
	const large = 1 << 20
	if f.Size() <= large {
		return false
	}
	head := f.Head()
	if input.IsBinary(head) || startOfObject.MatchString(head) {
		return false
	}
	return strings.HasPrefix(strings.TrimSpace(head), "[") || !f.Contains("apiVersion")
}

// scan turns a panic into a finding, so that one file does not end the run.
func (p *planner) scan(ctx context.Context, j job) (s scanned) {
	s = scanned{job: j, Outcome: &Outcome{}}
	defer func() {
		if cause := recover(); cause != nil {
			s.Outcome = &Outcome{looksLikeManifest: true}
			reason := newNote(AboutText, finding.Error, finding.Unreadable, -1, fmt.Sprintf("crdshift failed on this file: %v", cause), "please report this, and leave the file out with --exclude meanwhile")
			s.hold(&reason)
		}
	}()
	t := text{planner: p, ctx: ctx, file: j.file}
	if s.part == nil {
		s.part = &input.Part{Lost: -1, Last: true}
		switch isYAML := p.roleOf(j.file) == input.RoleYAML || j.file.Role == input.RoleTemplate; {
		case j.file.Role == input.RoleLink:
			s.content = FolderLink
			return s
		case !isYAML && !p.mayMention(j.file):
			s.content = OtherText
			return s
		case isYAML && !p.hasSteps(j.file) && isData(j.file):
			s.content, s.Outcome = NotAManifest, t.data(j.file.Windows())
			return s
		}
		*s.part = j.file.Whole()
	}
	if s.part.Err != nil {
		s.Outcome = unreadable(s.part.Err)
		return s
	}
	s.content, s.Outcome = t.classified(*s.part)
	if s.part.Lost >= 0 { // kubectl would read U+FFFD there
		note := newNote(AboutText, finding.Warning, finding.Unreadable, s.part.Lost, "the file is not valid UTF-8, so this character would be lost", "save the file as UTF-8")
		s.undecodable = &note
	}
	return s
}

// mayMention searches other text in constant memory.
func (p *planner) mayMention(f *input.File) bool {
	isFirst := true
	for window := range f.Windows() {
		text := string(window)
		if len(p.moves.All()) == 0 || (isFirst && input.IsBinary(text[:min(len(text), input.HeadBytes)])) {
			return false
		}
		if p.moves.MayBeIn(text) || find.MayHoldPatches(f, p.moves, text) || len(p.modules.Typed(f.Path)) > 0 {
			return true
		}
		isFirst = false
	}
	return false
}

func unreadable(err error) *Outcome {
	reason := newNote(AboutText, finding.Error, finding.Unreadable, -1, "cannot be read: "+input.Cause(err).Error(), "")
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		reason.Hint, reason.Offset = fault.Hint, fault.Offset
	}
	out := &Outcome{IsBroken: true, looksLikeManifest: true}
	out.hold(&reason)
	return out
}

// classified reads a part in the way that its file's role asks for.
func (t text) classified(part input.Part) (content Content, out *Outcome) {
	isWhole := part.Offset == 0 && part.Last
	switch role := t.roleOf(t.file); {
	case t.repository.IsPatch(t.file.Path):
		t.isPatch = true
		content, out = Patch, t.inner(part.Text)
	case role == input.RoleTemplate && template.HasMarker(part.Text):
		content, out = Template, t.templateFile(part.Text)
	case role == input.RoleYAML, role == input.RoleTemplate:
		if out = t.manifests(part.Text); out.looksLikeTemplate && isWhole {
			content, out = Template, t.templateFile(part.Text)
		}
	case role == input.RoleDraft:
		content, out = OtherText, t.inner(part.Text)
	case role == input.RoleProse, role == input.RoleScript, strings.HasPrefix(part.Text, "#!"):
		content, out = OtherText, t.blocks(part.Text)
	default:
		content, out = OtherText, &Outcome{}
	}
	if content == Patch || content == Template {
		out.Notes = append(out.Notes, t.unjudged(part.Text, content)...)
	}
	if t.file.Origin != input.Ignored {
		t.addTypedResources(out, part.Text)
		t.addSchemaComments(out, part.Text)
		t.addMentions(out, part.Text)
	}
	return content, out
}

func (t text) templateFile(source string) *Outcome {
	mayHaveSites := t.moves.MayBeIn(source) || strings.Contains(source, "patches") || find.MayNameGroups(source) || t.namesTargetKind(source)
	if t.file.Origin == input.Ignored || t.Target == nil || !mayHaveSites {
		return &Outcome{}
	}
	t.chart = t.charts.Of(t.file)
	return t.template(source)
}

const (
	sopsHint          = "decrypt it with sops -d -i, convert again, and encrypt it with sops -e -i"
	dependencyMessage = "this file belongs to a packaged or fetched chart, which is not edited"
	dependencyHint    = "move to a release of that chart that has the new version"
)

// conclude applies what only the whole file can show.
func (p *planner) conclude(f *File) *File {
	// A hook hands a check every file of a commit. What is piped in, or named to be converted, is meant to be a manifest.
	isMeant := f.IsStream() || (f.Named && p.Judge == nil) || (input.IsKustomization(f.Name) && p.Target != nil && f.Origin == input.Own)
	if f.IsBroken && f.Content == Manifests && !isMeant && !f.looksLikeManifest {
		return &File{File: f.File, Content: NotAManifest, isCut: f.isCut, seed: f.seed, sum: f.sum}
	}
	p.blockReplacedObjects(f)
	switch {
	case !f.wantsChange() || f.Held != nil:
	case f.undecodable != nil:
		f.undecodable.Severity = finding.Error
		f.Held = f.undecodable
	case f.isEncrypted:
		f.Hold(finding.ManualStep, "part of the file is encrypted with SOPS, and any edit would break its MAC", sopsHint)
	case f.Origin == input.Dependency:
		f.Hold(finding.ManualStep, dependencyMessage, dependencyHint)
	}
	if f.undecodable != nil && f.Objects > 0 {
		f.Notes = append(f.Notes, *f.undecodable)
	}
	return f
}
