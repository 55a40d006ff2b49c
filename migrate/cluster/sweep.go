package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// sweep is one pass over the objects of one generation of a CRD, in which the API server stores each object again in the storage
// version. It trims storedVersions only if no object failed and the CRD still has that generation. Its workers share it: the
// fields above mu never change once it runs, and mu guards the fields below.
type sweep struct {
	*Client
	Options
	crd     *definition
	kind    *engine.Kind // with the installed schemas
	storage string
	shape   *shape.Node // of the storage version
	old     []string    // the served versions in which objects may be stored
	// checker is set for an upgrade. It knows which fields are retired, and which would have to be rewritten.
	checker *upgrade.FieldChecker
	// converted has the objects whose fields the upgrade has converted in place, or would have in a dry run.
	converted sets.Set[key]
	// undone has the storage versions that a restore has switched away from.
	undone sets.Set[string]
	// removedVersions has the versions that the sweep prepares the removal of.
	removedVersions []string
	// keptOwners is [upgrade.Route.KeptOwners].
	keptOwners []string
	// unserved has the versions in which objects may be stored, but cannot be read.
	unserved []string
	// canary is an object that the webhook has been seen to convert.
	canary atomic.Pointer[key]

	mu       sync.Mutex
	counts   finding.Migration
	findings []finding.Finding
	failed   map[key][]finding.Finding
	retry    sets.Set[key] // failed objects that are worth another try
	total    int
	// ownRewrites counts the rewritten objects that are not in converted. A later sweep would find these unchanged.
	ownRewrites int
}

func newSweep(c *Client, registry *conversion.Registry, crd *definition, o Options) (*sweep, error) {
	s := &sweep{Client: c, Options: o, crd: crd, storage: crd.Storage(), failed: map[key][]finding.Finding{}, retry: sets.Set[key]{}}
	s.counts = finding.Migration{CRD: crd.Name, StorageVersion: s.storage, StoredVersions: crd.Status.StoredVersions, DryRun: o.DryRun}
	if !crd.Serves(s.storage) {
		return nil, fmt.Errorf("the storage version %s must be served, because a write through any other version could lose fields", s.storage)
	}
	s.shape = crd.shape(s.storage)

	old := crd.Status.StoredVersions
	if crd.IsMigrated() {
		old = crd.Served() // nothing checks storedVersions, so it may be wrong
	}
	for _, version := range old {
		switch {
		case version == s.storage:
		case crd.Serves(version):
			s.old = append(s.old, version)
		default:
			s.unserved = append(s.unserved, version)
		}
	}
	s.removedVersions = slices.DeleteFunc(slices.Concat(s.old, s.unserved), func(version string) bool { return catalog.CompareVersions(version, s.storage) > 0 })
	var err error
	s.kind, err = (*catalog.Catalog)(registry).Installed(crd.CRD)
	if err != nil {
		return nil, err
	}
	// The sweep uses the converter to predict the API server's conversion. A converter that only a target provides cannot do that.
	if s.kind.Schemaless || s.kind.Relabels() || !crd.HasWebhook() {
		s.kind, err = new(catalog.Catalog).Installed(crd.CRD)
	}
	return s, err
}

// checkUnserved fails if objects that are stored in an unserved version could lose a field that no request can show. Call it only
// for a CRD that has objects.
func (s *sweep) checkUnserved() error {
	for _, version := range s.unserved {
		pruned, err := s.crd.PrunedField(version, s.storage)
		switch {
		case err != nil:
			return err
		case !s.NoVerify && !s.AllowLoss && pruned != nil:
			return fmt.Errorf("nothing was written: with the strategy None, objects stored as %s would lose %s, which does not exist in %s, and they cannot be checked because %[1]s is not served; serve that version again, or pass --allow-loss",
				version, pruned, s.storage)
		case !s.NoVerify || s.Backup != "":
			s.findings = append(s.findings, s.crd.finding(finding.Warning, finding.NotRehearsed,
				fmt.Sprintf("%s is no longer served, so the objects of %s that are stored in it cannot be verified with a dry run or backed up in their stored form", version, s.crd.Name),
				"to verify and back up those objects, serve that version again before you migrate"))
		}
	}
	return nil
}

// storedIn returns the served versions in which objects may be stored, with the storage version last.
func (s *sweep) storedIn() []string { return append(slices.Clone(s.old), s.storage) }

func (s *sweep) run(ctx context.Context) error {
	l := &lister{Client: s.Client, resource: s.crd.resource(), versions: s.crd.Served(s.storedIn()...), size: s.PageSize, webhookIsUp: s.webhookIsUp}
	if err := s.preflight(ctx, l); err != nil {
		return err
	}
	at := checkpoint{Format: checkpointFormat, Generation: s.crd.Generation}
	if !s.DryRun {
		var err error
		if at, err = s.start(ctx); err != nil {
			return err
		}
	}
	l.token = at.Continue
	l.done = at.Listed
	for !l.done {
		p, err := l.next(ctx)
		if err != nil {
			return s.explain(ctx, err)
		}
		if p.unlistable != "" {
			s.record(p.unlistable, outcome{findings: []finding.Finding{l.unlistableFinding(p)}})
		}
		s.total = s.counts.Objects() + (len(p.items)+p.remaining)/s.Shard.Count
		if err := s.each(ctx, len(p.items), func(i int) (key, *jsontree.Value) {
			obj, _ := jsontree.Parse(p.items[i].Append(nil)) // it came out of a parsed list
			return keyOf(obj), obj
		}); err != nil {
			return s.explain(ctx, err)
		}
		at.Continue = l.token
		at.Listed = l.done
		if !l.done {
			if err := s.save(ctx, at); err != nil {
				return err
			}
		}
	}

	retry := sets.List(s.retry)
	if err := s.each(ctx, len(retry), func(i int) (key, *jsontree.Value) { return retry[i], nil }); err != nil {
		return s.explain(ctx, err)
	}
	return s.finish(ctx, at)
}

// preflight asks for one object in each version, at least one of which takes a conversion, and so shows that the webhook is up.
func (s *sweep) preflight(ctx context.Context, l *lister) error {
	for _, version := range s.storedIn() {
		p, err := l.fetch(ctx, version, "", 1)
		if err != nil && !isUnconvertible(err) {
			return fmt.Errorf("nothing was written, because reading an object as %s failed: %w", version, err)
		}
		if err == nil && len(p.items) == 0 {
			return nil
		}
	}
	return s.checkUnserved()
}

// start resumes from a checkpoint. Without one, it waits for the writes that began before the CRD changed, and saves the first
// checkpoint.
func (s *sweep) start(ctx context.Context) (checkpoint, error) {
	if at, ok := s.checkpointOf(s.crd, s.Shard); ok {
		s.log().InfoContext(ctx, "resuming from a checkpoint", "crd", s.crd.Name, "objects", at.Earlier)
		s.counts.Earlier = at.Earlier
		s.retry.Insert(at.Failed...)
		return at, nil
	}
	now := s.serverTime()
	if wait := s.Settle - now.Sub(s.crd.LastChange(now)); wait > 0 {
		s.log().InfoContext(ctx, "waiting for writes that began before the CRD changed", "crd", s.crd.Name, "wait", wait.Round(time.Second))
		if err := sleep(ctx, wait); err != nil {
			return checkpoint{}, err
		}
	}
	at := checkpoint{Format: checkpointFormat, Generation: s.crd.Generation}
	if s.crd.IsMigrated() {
		return at, nil // there is nothing to trim
	}
	return at, s.save(ctx, at) // which also proves that storedVersions can be trimmed
}

// each migrates those of n objects that are this shard's. An object may be nil, to be read by its key.
func (s *sweep) each(ctx context.Context, n int, object func(int) (key, *jsontree.Value)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Workers)
	for i := range n {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			k, obj := object(i)
			if !s.Shard.has(k) {
				return nil
			}
			result, err := s.try(ctx, k, obj, (*attempt).run)
			if err == nil {
				s.record(k, result)
			}
			for _, f := range result.findings { // at once, since a killed run makes no report
				isAboutOwners := f.Code == finding.DroppedOwner || f.Code == finding.OldOwner
				if result.rewritten && !s.DryRun && !isAboutOwners {
					s.log().WarnContext(ctx, f.Message, "object", k)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (s *sweep) record(k key, o outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.failed, k)
	s.retry.Delete(k)
	switch {
	case hasError(o.findings):
		s.failed[k] = o.findings
		o.findings = nil
		if o.retriable {
			s.retry.Insert(k)
		}
	case o.deleted:
		s.counts.Deleted++
	case s.converted.Has(k): // converting its fields already stored it in the storage version
		s.counts.Rewritten++
	case o.rewritten:
		s.counts.Rewritten++
		s.ownRewrites++
	default:
		s.counts.Unchanged++
	}
	s.counts.Failed = len(s.failed)
	s.findings = append(s.findings, o.findings...)
	if s.Progress != nil {
		s.Progress(s.crd.Name, s.counts.Objects(), max(s.total, s.counts.Objects()))
	}
}

// inherit adds the counts and findings of an abandoned sweep, whose objects this sweep found unchanged. The warnings about fields
// that were allowed to be lost must not disappear.
func (s *sweep) inherit(previous *sweep) {
	if previous == nil || s.DryRun {
		return
	}
	s.ownRewrites += previous.ownRewrites
	s.counts.Rewritten += previous.ownRewrites
	s.counts.Unchanged = max(s.counts.Unchanged-previous.ownRewrites, 0)
	seen := sets.New(s.findings...)
	s.findings = append(s.findings, slices.DeleteFunc(previous.findings, seen.Has)...)
}

// explain returns the change to the CRD that is behind an error, if there is one.
func (s *sweep) explain(ctx context.Context, err error) error {
	if answer, readErr := s.send(ctx, request{path: crdsPath + "/" + s.crd.Name}); readErr == nil {
		if now, readErr := parseDefinition(answer); readErr == nil && !s.isSame(now) {
			return crdChanged{now}
		}
	}
	return err
}

func (s *sweep) addTo(report *finding.Report) {
	findings := slices.Concat(append(slices.Collect(maps.Values(s.failed)), s.findings)...)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(strings.Compare(a.Object.Namespace, b.Object.Namespace), strings.Compare(a.Object.Name, b.Object.Name))
	})
	report.Add(findings...)
	report.Summary.Objects += s.counts.Objects()
	report.Summary.Converted += s.counts.Rewritten
	report.Summary.Migrations = append(report.Summary.Migrations, s.counts)
}

func hasError(findings []finding.Finding) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
}
