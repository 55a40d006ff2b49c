package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Rescan reads one CRD's objects again, and returns its problems.
func (p *Plan) Rescan(ctx context.Context, r *Route) ([]Problem, error) {
	s := p.newScan(r.Resource, &sync.Map{})
	err := s.run(ctx)
	return s.problems, err
}

// customResources reads the objects of a CRD that the target is about.
func (s *scan) customResources(ctx context.Context, r *Route) error {
	for _, version := range r.crd().Status.StoredVersions {
		if r.losesWebhook() && version != r.Storage && !r.isRemovedByTarget(version) {
			s.add(Problem{Route: r, cause: lostWebhook, subject: r.describe(version), Finding: crd.Finding(r.crd().Name, finding.Error, finding.StoredVersionRemoved,
				fmt.Sprintf("storedVersions lists %s, and %s has no webhook to convert the objects that are stored in it", version, r.goal.Release().Name), "")})
		} else if severity := r.storedSeverity(version); severity != "" {
			p := r.problem(storedVersions, finding.StoredVersionRemoved, version, severity)
			p.Finding = crd.Finding(r.crd().Name, severity, p.Code, fmt.Sprintf("storedVersions lists %s, %s", version, r.removalClause(version)), p.Hint)
			s.add(p)
		}
	}
	s.checkStorable(r)
	err := s.readOrReportWebhook(r, func() error { return s.objectsOf(ctx, r) })
	if err := s.reportOrFail(ctx, err); err != nil {
		return err
	}
	s.assignSweepRemedy(r)
	return nil
}

// assignSweepRemedy sets the remedy of the storedVersions and managedFields problems, which depends on what the objects need
// first.
func (s *scan) assignSweepRemedy(r *Route) {
	var flags []string
	hasReadFailure := false
	blocked := sets.Set[finding.Object]{}
	for i, p := range s.problems {
		switch {
		case p.IsReadFailure():
			s.problems[i].Route = r
			hasReadFailure = true
		case p.BlocksWrite() && p.Remedy == NoRemedy:
			blocked.Insert(p.ID().object)
		case p.BlocksWrite():
			flags = p.Flags
		}
	}
	if r.SwitchesStorage() {
		flags = append(slices.Clone(flags), FlagSetStorage)
	}
	later := "migrate fixes this after the other findings for " + r.Kind.Kind + " are fixed"
	remedy := Problem{}.withRemedy(Sweep, "rewrites each object as "+r.Storage+" and updates its managedFields", flags...)
	anyWriteHarms := !r.crd().IsMigrated() && s.Loss != engine.AllowLoss // for a blocked object, even a write to its metadata loses fields
	for i := range s.problems {
		switch p := &s.problems[i]; {
		case p.Remedy == UpdateMetadata && blocked.Has(p.ID().object) && anyWriteHarms:
			*p = p.WithoutRemedy(later)
		case p.cause == unconvertedValue && p.Remedy == RewriteFields && r.SwitchesStorage() && len(blocked) > 0:
			// The installed operator would misread the new values for as long as the other objects hold up the switch.
			*p = p.WithoutRemedy(later)
			p.isWaiting = true
		case !p.NeedsSweep():
		case hasReadFailure, blocked.Has(p.ID().object), len(blocked) > 0 && (p.Resource == nil || r.SwitchesStorage()):
			p.Hint = later
		default:
			p.Remedy = Sweep
			p.Flags = remedy.Flags
			p.Hint = remedy.Hint
		}
	}
}

// readOrReportWebhook runs read, and reports a webhook that does not respond as a problem. It waits only once for a webhook that
// several CRDs share.
func (s *scan) readOrReportWebhook(r *Route, read func() error) error {
	address := webhookAddress(r.crd())
	known, _ := s.failedWebhooks.Load(address)
	err, isDead := known.(error)
	if !isDead || len(r.crd().Versions) == 1 {
		err = read()
	}
	if !errors.Is(err, ErrWebhook) {
		return err
	}
	s.failedWebhooks.Store(address, err)
	s.add(Problem{Route: r, cause: webhookDown, subject: address, Finding: crd.Finding(r.crd().Name, finding.Error, finding.Unconvertible,
		"the CRD's objects were not checked, because "+err.Error(), "restore the webhook, and do not set the strategy to None while objects are stored in two versions")})
	return nil
}

func webhookAddress(definition *crd.CRD) string {
	if !definition.HasWebhook() || definition.Spec.Conversion.Webhook == nil || definition.Spec.Conversion.Webhook.ClientConfig == nil {
		return ""
	}
	config := definition.Spec.Conversion.Webhook.ClientConfig
	if config.URL != nil {
		return *config.URL
	}
	return "the Service " + config.Service.Namespace + "/" + config.Service.Name
}

// probeWebhook reads an object in two versions, of which one takes a conversion. A list may come from a cache instead.
func (s *scan) probeWebhook(ctx context.Context, r *Route, object finding.Object) error {
	versions := r.crd().Served(r.crd().Storage(), r.Storage)
	callsWebhook := s.inventory.hasServer() && r.crd().HasWebhook() && len(versions) > 1
	if !callsWebhook || object.Name == "" {
		return nil
	}
	for _, version := range versions[:2] {
		// Any other error shows that the webhook responds.
		if _, err := s.source.Get(ctx, s.resource, version, object.Namespace, object.Name); errors.Is(err, ErrWebhook) || errors.Is(err, ErrUnreachable) || apierrors.IsForbidden(err) {
			return err
		}
	}
	return nil
}

// objectsOf reads as little as will do: just the metadata, if no schema that the objects meet differs from another.
func (s *scan) objectsOf(ctx context.Context, r *Route) error {
	stored := sets.New(r.crd().Status.StoredVersions...)
	if !r.crd().HasWebhook() && s.inventory.hasServer() { // one more list shows what a wrong storedVersions hides
		stored.Insert(slices.DeleteFunc(r.RemovedVersions(), func(version string) bool { return !r.Serves(version) })...)
	}
	checker, err := r.NewFieldChecker(r.crd(), sets.List(stored))
	if err != nil {
		return err
	}
	var first finding.Object
	visit := func(obj *jsontree.Value) {
		if first.Name == "" {
			first = kube.Identify(obj)
		}
		s.checkManagers(r, obj)
		s.checkStranded(r, obj)
		s.checkErased(r, obj)
	}
	switch {
	case checker.hasNothingToCheck() && r.crd().HasWebhook() && len(r.RemovedVersions()) > 0:
		err = s.each(ctx, s.resource.Version, Whole, visit)
	case checker.hasNothingToCheck():
		err = s.each(ctx, s.resource.Version, Metadata, visit)
	case r.crd().HasWebhook():
		err = s.convertedObjects(ctx, checker, visit)
	default:
		err = s.relabelledObjects(ctx, checker, visit)
	}
	if err != nil {
		return err
	}
	for _, version := range checker.hidden {
		if s.inventory.hasServer() && s.objects > 0 {
			s.add(notChecked("objects of "+r.crd().Name+" that are stored as "+version, fmt.Errorf("they may have fields that %s does not have, and %s is not served", r.crd().Storage(), version),
				"serve that version again, or use status --snapshot"))
		}
	}
	return s.probeWebhook(ctx, r, first)
}

// checkStranded finds the values of a removed version that are stored only in the annotation of crdshift's webhook.
func (s *scan) checkStranded(r *Route, obj *jsontree.Value) {
	if !r.crd().HasWebhook() {
		return
	}
	for _, f := range r.Kind.Stranded(obj, r.Storage, r.RemovedVersions()) {
		if f.Code != finding.StrandedValue {
			continue // the field checker reports an object that does not convert
		}
		if s.Loss == engine.AllowLoss {
			f.Severity = finding.Warning
		}
		s.addAbout(obj, Problem{Route: r, cause: strandedValue, subject: r.Kind.Kind + " " + f.Path.String(), Finding: f.About(obj)})
	}
}

// relabelledObjects checks the objects of a CRD with the conversion strategy None.
func (s *scan) relabelledObjects(ctx context.Context, checker *FieldChecker, visit func(*jsontree.Value)) error {
	oldFields := map[string]*OldFields{} // by uid
	for _, version := range checker.Views {
		err := s.list(ctx, version, Whole, func(obj *jsontree.Value) {
			if found := checker.AddOldFields(oldFields[uidOf(obj)], obj); found != nil {
				oldFields[intern(uidOf(obj))] = found
			}
		})
		if err != nil {
			return err
		}
	}
	s.needsFieldSets = true
	return s.each(ctx, s.resource.Version, Whole, func(obj *jsontree.Value) {
		visit(obj)
		old := checker.AddOldFields(oldFields[uidOf(obj)], obj)
		s.addVerdict(obj, checker, checker.Object(obj, old))
		s.checkErasedOld(obj, checker, old)
	})
}

func uidOf(obj *jsontree.Value) string { return obj.Get("metadata").Get("uid").Text() }

// addVerdict makes a problem of each finding.
func (s *scan) addVerdict(obj *jsontree.Value, checker *FieldChecker, v Verdict) {
	var fields []jsontree.Path
	for _, f := range v.Findings {
		fields = append(fields, internPath(f.Path))
	}
	for _, f := range v.Findings {
		p := Problem{Route: checker.route, cause: v.causeOf(f.Code), Finding: f.About(obj), blocksWrite: v.AtMigration && f.Code != finding.RetiredField}
		if p.cause == manualStep {
			p.Code = finding.ManualStep
		}
		p.subject = checker.route.Kind.Kind + " " + f.Path.WithItems(jsontree.Any()).String()
		if v.Rewritten != nil && !checker.route.noTarget {
			p = p.withRemedy(RewriteFields, "converts the object in place", FlagRewrite)
			p.Converts = fields
		}
		s.addAbout(obj, p)
	}
}

// causeOf returns the summary's row for one of the verdict's findings.
func (v Verdict) causeOf(code finding.Code) cause {
	switch {
	case v.state == inDoubt:
		return doubtfulValue
	case v.state == unconvertible && code == finding.DroppedField:
		return lostField
	case code == finding.DroppedField:
		return unconvertedField
	case v.state == convertible && code == finding.ChangedValue:
		return unconvertedValue
	case code == finding.InvalidValue:
		return invalidObject
	case code == finding.RetiredField:
		return retiredField
	}
	return manualStep
}
