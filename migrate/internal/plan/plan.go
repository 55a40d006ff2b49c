// Package plan makes the one plan of which status, check and convert are views.
//
//	find      each file is read and classified, and its sites are listed (package find)
//	decide    each site gets a decision: it stays, it is edited, or a person must act
//	verify    the real kustomize and Helm render each root before and after the edits (package render)
//
// A plan writes nothing. It keeps only sites, findings and edits, so a file of any length streams through it.
package plan

import (
	"context"
	"sync"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/chart"
	"github.com/crdshift/crdshift/migrate/internal/input"
	"github.com/crdshift/crdshift/migrate/internal/kustomize"
	"github.com/crdshift/crdshift/migrate/internal/reference"
	"github.com/crdshift/crdshift/migrate/internal/render"
	"github.com/crdshift/crdshift/migrate/internal/runner"
	"github.com/crdshift/crdshift/migrate/internal/terraform"
)

// Purpose says how far a plan must go.
type Purpose int

const (
	// ToChange is for a plan whose edits may be made in the repository. Every root that they affect must agree.
	ToChange Purpose = iota
	// ToPrint is for one whose files are only printed. No overlay can be left behind, so only charts are rendered.
	ToPrint
	// ToCheck is for one whose edits are not wanted, so that nothing is verified.
	ToCheck
)

// Options says what to plan.
type Options struct {
	Purpose Purpose
	Catalog *catalog.Catalog
	// Target may be nil in a check, which then has no sites.
	Target catalog.Target
	Policy engine.LossPolicy
	// Judge, if set, is given each plain manifest of a kind that the catalog has.
	Judge *runner.Task
	// JudgeBuiltIn, if set, is given each one that has no schema there. It says whether it knows the kind.
	JudgeBuiltIn func(*jsontree.Value) ([]kube.Finding, bool)
	// Progress, if set, is told how many of the files or roots of a stage are done.
	Progress func(stage string, done, total int)
}

// Plan is what was found in some files, and what is to become of it.
type Plan struct {
	// Files are in the order of the inputs. Other text in which nothing was found is left out.
	Files []*File
	// Groups has the files that change, in sets that do so together or not at all. In each, the patches
	// come before their objects: if the process is killed in between, a second run then finishes the job.
	Groups [][]*File
	// Unchecked has a warning for each root whose edits no render could confirm.
	Unchecked []finding.Finding
}

// planner is what the stages share. After [Make] has set it up, it is safe for concurrent use.
type planner struct {
	Options
	convert, draft runner.Task
	moves          *reference.Moves
	// kinds has those that are handled, by their names, and groups by their groups.
	kinds, groups map[string][]*engine.Kind

	pool       *render.Pool
	repository *kustomize.Repository
	changes    *kustomize.Changes
	patched    func() kustomize.Patched
	charts     *chart.Charts
	modules    *terraform.Modules
}

// Make plans some files. What is wrong with a file is in the plan; it fails only if ctx ends.
func Make(ctx context.Context, inputs *input.Set, o Options) (*Plan, error) {
	p := newPlanner(o)
	p.pool = render.NewPool(render.DefaultTimeLimit)
	defer p.pool.Close()
	if err := p.readRepository(ctx, inputs); err != nil {
		return nil, err
	}
	files, err := p.scanAll(ctx, inputs.Files)
	if err != nil {
		return nil, err
	}
	l := p.link(files)
	plan := &Plan{Files: files}
	if o.Purpose != ToCheck {
		if plan.Unchecked, err = p.verify(ctx, l); err != nil {
			return nil, err
		}
	}
	plan.Groups = l.groups()
	return plan, nil
}

func newPlanner(o Options) *planner {
	p := &planner{Options: o, kinds: map[string][]*engine.Kind{}, groups: map[string][]*engine.Kind{}}
	p.convert, p.draft = runner.Convert(o.Catalog, o.Target, o.Policy), runner.Draft(o.Catalog, o.Target, o.Policy)
	kinds := o.Catalog.Kinds()
	p.moves = reference.NewMoves(kinds, o.Target)
	for _, kind := range kinds {
		if p.lookup(kind.GroupKind) != nil {
			p.kinds[kind.Kind] = append(p.kinds[kind.Kind], kind)
			p.groups[kind.Group] = append(p.groups[kind.Group], kind)
		}
	}
	if p.Progress == nil {
		p.Progress = func(string, int, int) {}
	}
	return p
}

// readRepository reads what ties the files together, which must be known before any one of them is decided.
func (p *planner) readRepository(ctx context.Context, inputs *input.Set) (err error) {
	var neighbours []*input.File
	if p.Purpose == ToChange && len(p.moves.All()) > 0 {
		neighbours = inputs.Neighbours()
	}
	kinds := kustomize.Kinds{Lookup: p.lookup, Moves: p.moves, Policy: p.Policy}
	p.repository = kustomize.Read(inputs.Files, neighbours)
	p.patched = sync.OnceValue(func() kustomize.Patched { return p.repository.Patched(ctx, p.pool, kinds, p.kindsWithSchemas()) })
	p.charts = chart.Find(inputs.Files, p.targetCluster(), p.pool)
	p.modules = terraform.Read(inputs.Files)
	p.changes, err = p.repository.Follow(ctx, p.pool, kinds, func(done, total int) { p.Progress("tracing patches", done, total) })
	return err
}
