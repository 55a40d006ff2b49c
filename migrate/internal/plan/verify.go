package plan

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/ordered"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/render"
)

// renderer is a root with the program that renders it: kustomize or Helm.
type renderer interface {
	// file is the one that defines the root.
	file() string
	// compare renders the root as it is and with some files edited.
	compare(ctx context.Context, edited []*File) verdict
}

// root is something that is rendered before it reaches a cluster.
type root struct {
	renderer
	// reads has the files of the plan that it reads and that have something to convert.
	reads []*File
	// compared is how many of those still changed when it got its verdict. They only ever become fewer.
	compared int
	verdict
}

// verdict is what comparing the two renders of a root has shown.
type verdict struct {
	// failure says why the root as it is written does not render, or not in full.
	failure    string
	mismatches []mismatch
	// confirms reports whether the renders show a site to be right. It may be nil.
	confirms func(*File, *Site) bool
	// blindSpot says why a root that renders may still not show some of its sites, or is "".
	blindSpot string
	// isPartial says that the root shows only some of the sites in its files, so that another root may well show the rest.
	isPartial bool
}

// mismatch is an object that the edits would change in some other way than by converting it.
type mismatch struct {
	// template is the file that wrote it, and kind and name are its own, as far as each is known.
	template, kind, name string
	message              string
}

// verify holds the files whose edits a render shows to be wrong, or does not show to be right where only a render can.
// Holding one file changes what other roots get, so it goes on until they all agree. It returns [Plan.Unchecked].
func (p *planner) verify(ctx context.Context, l *links) ([]finding.Finding, error) {
	roots := p.chartRoots(l)
	if p.Purpose == ToChange {
		roots = append(roots, p.kustomizeRoots(l)...)
	}
	for {
		l.holdGroups()
		if err := p.compareAll(ctx, roots); err != nil {
			return nil, err
		}
		if holdMismatches(roots) {
			continue
		}
		if weigh(roots); !holdUnproven(l.files, roots) {
			return unchecked(l.files, roots), nil
		}
	}
}

func (r *root) edited() []*File {
	return slices.DeleteFunc(slices.Clone(r.reads), func(f *File) bool { return !f.Changes() })
}

// compareAll gives a new verdict to each root whose edits are not those that it was compared with.
func (p *planner) compareAll(ctx context.Context, roots []*root) error {
	stale := slices.DeleteFunc(slices.Clone(roots), func(r *root) bool { return len(r.edited()) == r.compared })
	compare := func(r *root) *root {
		edited := r.edited()
		r.compared = len(edited)
		if len(edited) == 0 {
			r.verdict = verdict{}
		} else if r.failure == "" || r.confirms != nil { // what did not render as it is written will not do so now
			r.verdict = r.compare(ctx, edited)
		}
		return r
	}
	done := 0
	return ordered.Each(ctx, stale, compare, func(*root) error {
		done++
		p.Progress("rendering", done, len(stale))
		return nil
	})
}

// holdMismatches holds the likeliest cause of each mismatch, and reports whether there was one.
func holdMismatches(roots []*root) (found bool) {
	type blame struct {
		files []*File
		mismatch
	}
	// All are blamed before any is held, or else a second root with the same fault would blame some other file.
	var blames []blame
	for _, r := range roots {
		for _, m := range r.mismatches {
			blames = append(blames, blame{m.suspects(r.edited()), m})
		}
	}
	for _, b := range blames {
		for _, f := range b.files {
			if f.Held != nil {
				continue
			}
			reason := manualStep(-1, b.message, "convert these files by hand, and compare what they render")
			if i := slices.IndexFunc(f.Sites, b.isAbout); i >= 0 {
				reason.Offset = f.Sites[i].Offset
			}
			f.hold(reason)
			found = true
		}
	}
	return found
}

func (m mismatch) isAbout(s *Site) bool {
	return s.Decision == Edited && s.Move != nil && s.Move.Kind.Kind == m.kind
}

// suspects returns the narrowest set of files that is not empty. If that is the wrong one, the next comparison shows it.
func (m mismatch) suspects(edited []*File) []*File {
	hasSite := func(test func(*Site) bool) func(*File) bool {
		return func(f *File) bool { return slices.ContainsFunc(f.Sites, test) }
	}
	for _, isSuspect := range []func(*File) bool{
		func(f *File) bool { return f.Path == m.template },
		hasSite(func(s *Site) bool { return m.isAbout(s) && s.Name != "" && s.Name == m.name }),
		hasSite(func(s *Site) bool { return m.isAbout(s) && s.Name != "" && strings.Contains(m.name, s.Name) }),
		hasSite(m.isAbout),
		hasSite(func(s *Site) bool {
			return m.kind == "" && s.Move != nil && strings.Contains(m.message, s.Move.Kind.Kind)
		}),
	} {
		if suspects := slices.DeleteFunc(slices.Clone(edited), func(f *File) bool { return !isSuspect(f) }); len(suspects) > 0 {
			return suspects
		}
	}
	return edited
}

// weigh gives each edit its evidence. It is confirmed if some root shows it, and every root that must have it renders.
func weigh(roots []*root) {
	confirmed, missed := map[*Site]bool{}, map[*Site]bool{}
	for _, r := range roots {
		for _, f := range r.edited() {
			for _, site := range f.Sites {
				isShown := r.confirms != nil && r.confirms(f, site)
				confirmed[site] = confirmed[site] || isShown
				missed[site] = missed[site] || (r.failure != "" && !r.isPartial)
			}
		}
	}
	for site, isConfirmed := range confirmed {
		site.Evidence = Unconfirmed
		if isConfirmed && !missed[site] {
			site.Evidence = Confirmed
		}
	}
}

// holdUnproven blocks each edit that needs a render and has none, and reports whether there was one.
func holdUnproven(files []*File, roots []*root) (found bool) {
	failures := map[*File]string{}
	for _, r := range roots {
		for _, f := range r.reads {
			if r.failure != "" {
				failures[f] = input.DisplayName(r.file()) + " does not render: " + r.failure
			}
		}
	}
	for _, f := range files {
		if !f.Changes() {
			continue
		}
		for _, site := range f.Sites {
			if site.Decision != Edited || site.unproven == nil || site.Evidence == Confirmed {
				continue
			}
			reason := *site.unproven
			if failures[f] != "" {
				reason.Hint += ". A render could confirm the edit, but " + failures[f]
			}
			site.Decision, site.Reason = Blocked, &reason
			f.hold(&reason)
			found = true
		}
	}
	return found
}

// unchecked returns a warning for each root that has edits which no render confirms, and for each other file that has some.
func unchecked(files []*File, roots []*root) (warnings []finding.Finding) {
	isUnconfirmed := func(f *File) bool {
		return f.Changes() && slices.ContainsFunc(f.Sites, func(s *Site) bool { return s.Decision == Edited && s.Evidence == Unconfirmed })
	}
	warn := func(name, message string) {
		warnings = append(warnings, finding.Finding{Severity: finding.Warning, Code: finding.NotChecked, File: name, Message: message, Hint: "render it before and after the conversion, and compare the two"})
	}
	hasRoot := map[*File]bool{}
	for _, r := range roots {
		for _, f := range r.reads {
			hasRoot[f] = true
		}
		switch {
		case !slices.ContainsFunc(r.reads, isUnconfirmed):
		case r.failure != "":
			warn(input.DisplayName(r.file()), "some edits are not checked, because this does not render: "+r.failure)
		case r.blindSpot != "":
			warn(input.DisplayName(r.file()), "some edits are not checked, because "+r.blindSpot)
		}
	}
	for _, f := range files {
		if isUnconfirmed(f) && !hasRoot[f] && f.Role != input.RoleProse {
			warn(f.Name, "the edits of this file are not checked, because crdshift cannot render it")
		}
	}
	return warnings
}

// editedFiles returns the new text of some files.
func editedFiles(files []*File) (render.Files, error) {
	texts := render.Files{}
	for _, f := range files {
		text, err := f.editedText()
		if err != nil {
			return nil, err
		}
		texts[f.Path] = text
	}
	return texts, nil
}

// address is a pointer that kustomize prints in some errors. It differs in each run.
var address = regexp.MustCompile(`&?\{?0x[0-9a-f]{8,}[^}\s]*( <nil>\})?`)

// brief returns the end of a renderer's error, which has the cause. The start only says how it got there.
func brief(err error) string {
	const most = 200
	text := []rune(strings.Join(strings.Fields(address.ReplaceAllString(err.Error(), "")), " "))
	if len(text) > most {
		return "…" + string(text[len(text)-most:])
	}
	return string(text)
}
