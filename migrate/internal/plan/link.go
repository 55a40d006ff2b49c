package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
)

// links is the files of a plan, with the ties between those that must change together.
type links struct {
	*planner
	files  []*File
	byPath map[string]*File
	// leaders leads from a file to the one that stands for its group.
	leaders map[string]string
}

// link applies what one file's decisions mean for others.
func (p *planner) link(files []*File) *links {
	l := &links{planner: p, files: files, byPath: map[string]*File{}, leaders: map[string]string{}}
	for _, f := range files {
		l.byPath[kustomize.Key(f.File)] = f
	}
	for _, f := range files {
		l.redefine(f)
	}
	for _, f := range files {
		l.holdSharedDefinitions(f)
	}
	l.dropUnusedNotes()
	if p.Purpose != ToChange {
		return l
	}
	for _, tie := range p.changes.Ties {
		l.tie(tie[0], tie[1])
	}
	unreadable := p.repository.Unreadable()
	for _, culprit := range slices.Sorted(maps.Keys(unreadable)) {
		for _, path := range unreadable[culprit] {
			if f := l.byPath[path]; f != nil && f.Changes() {
				f.Hold(finding.ManualStep, "this file is not converted, because "+input.DisplayName(culprit)+" cannot be read, and may patch its objects", "fix that file, and convert again")
			}
		}
	}
	return l
}

// redefine gives the edits of a template's chosen versions to the files that define them.
func (l *links) redefine(template *File) {
	for _, edit := range template.redefinitions {
		l.tie(template.Path, edit.File)
		f := l.byPath[edit.File]
		if f == nil {
			continue
		}
		// The same edit may come from several templates, or be made already as part of a reference.
		f.Edits, _ = f.Edits.With(edit.Edit)
		if f.Origin == input.Dependency && f.Held == nil {
			f.Hold(finding.ManualStep, dependencyMessage, dependencyHint)
		}
		isMention := func(offset int) bool { return edit.Start <= offset && offset < edit.End }
		f.Sites = slices.DeleteFunc(f.Sites, func(s *Site) bool { return s.Decision == Manual && isMention(s.Offset) })
		f.Notes = slices.DeleteFunc(f.Notes, func(n Note) bool {
			return isMention(n.Offset) && (n.Code == finding.OldReference || n.Code == finding.ManualStep)
		})
	}
}

// holdSharedDefinitions keeps an apiVersion as it is defined, if changing that would leave an object of a template with old fields.
func (l *links) holdSharedDefinitions(template *File) {
	for _, use := range template.unseenUses {
		f := l.byPath[use.File]
		breaksUse := func(e udiff.Edit) bool { return e.Start == use.Start && e.End == use.End && e.New != use.New }
		if f == nil || f.Held != nil || !slices.ContainsFunc(f.Edits, breaksUse) {
			continue
		}
		message := template.Name + " also uses this apiVersion, and its fields cannot be converted, because none of the values that were tried renders it"
		f.hold(manualStep(use.Start, message, "add a values file to the chart that turns that template on, or convert these files by hand"))
	}
}

// dropUnusedNotes removes those that matter only for a move which no site makes.
func (l *links) dropUnusedNotes() {
	type origin struct {
		kind  *engine.Kind
		group string
	}
	isMade := map[origin]bool{}
	for _, f := range l.files {
		for _, site := range f.Sites {
			if site.Move != nil {
				isMade[origin{site.Move.Kind, site.Move.Old().Group}] = true
			}
		}
	}
	for _, f := range l.files {
		type said struct {
			offset  int
			message string
		}
		isSaid := map[said]bool{}
		f.Notes = slices.DeleteFunc(f.Notes, func(n Note) bool {
			if n.ifMoved == nil {
				return false
			}
			isUnused := !isMade[origin{n.ifMoved.Kind, n.ifMoved.Old().Group}] || isSaid[said{n.Offset, n.Message}]
			isSaid[said{n.Offset, n.Message}] = isSaid[said{n.Offset, n.Message}] || !isUnused
			return isUnused
		})
	}
}

func (l *links) tie(a, b string) { l.leaders[l.leaderOf(a)] = l.leaderOf(b) }

func (l *links) leaderOf(path string) string {
	if l.leaders[path] == "" {
		l.leaders[path] = path
	}
	for l.leaders[path] != path {
		l.leaders[path] = l.leaders[l.leaders[path]]
		path = l.leaders[path]
	}
	return path
}

// GroupHint is the way out for a file that waits for another.
const GroupHint = "fix that file, and convert both in one run"

// GroupMessage says that a file waits for another, which is described.
func GroupMessage(obstacle string) string {
	return "this file is not converted, because it must change together with " + obstacle
}

// holdGroups holds each file whose group has one that cannot change.
func (l *links) holdGroups() {
	obstacles := map[string]string{}
	paths := slices.Sorted(maps.Keys(l.leaders))
	for _, path := range paths {
		switch f, leader := l.byPath[path], l.leaderOf(path); {
		case f == nil:
			obstacles[leader] = cmp.Or(obstacles[leader], input.DisplayName(path)+", which is not among the inputs")
		case !f.Changes() && !f.isWaiting:
			obstacles[leader] = cmp.Or(obstacles[leader], f.Name+", which cannot be converted")
		}
	}
	for _, path := range paths {
		if f, obstacle := l.byPath[path], obstacles[l.leaderOf(path)]; obstacle != "" && f != nil && f.Changes() {
			f.Hold(finding.ManualStep, GroupMessage(obstacle), GroupHint)
			f.isWaiting = true
		}
	}
}

// groups returns [Plan.Groups].
func (l *links) groups() (groups [][]*File) {
	indexes := map[string]int{}
	for _, f := range l.files {
		if !f.Changes() {
			continue
		}
		leader := l.leaderOf(kustomize.Key(f.File))
		if _, isListed := indexes[leader]; !isListed {
			indexes[leader] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[leader]] = append(groups[indexes[leader]], f)
	}
	rank := func(f *File) int {
		if l.changes.Has(f.Path) {
			return 0
		}
		return 1
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *File) int { return rank(a) - rank(b) })
	}
	return groups
}
