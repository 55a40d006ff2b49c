package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/helm"
)

// mayBeOld reports whether a document of a Helm release is worth parsing. A List's type is never in discovery.
func (p *Plan) mayBeOld(text string) bool {
	if slices.ContainsFunc(p.groups, func(group string) bool { return strings.Contains(text, group) }) {
		return true
	}
	gvk := helm.PlainType(text)
	return p.inventory.hasServer() && (gvk.Empty() || p.isUnserved(gvk))
}

// releaseConversion converts the objects of one Helm release, and gathers what is old in it.
type releaseConversion struct {
	*Plan
	name       ReleaseName
	selector   labels.Selector
	runsAsHook bool // the release is pending, and waits for this process
	// live returns the cluster's object for one in the release's manifest, or nil if it is gone.
	live func(r *Route, obj *jsontree.Value) (*jsontree.Value, error)

	hasTargetKind bool // some object is of a kind that the target is about
	byFlux        bool // helm-controller has installed it
	broken        bool // some object's type is not served, so Helm fails already
	changed       bool
	// mostSevere is the first problem of the highest severity, and removalClause ends its message. old has all the types of that severity.
	mostSevere    *Problem
	removalClause string
	old           []string
	was           []finding.Object
	rejection     string
	// awaitsSwitch is the route of an object that loses fields if the converted chart is applied now, or nil.
	awaitsSwitch *Route
	erased       []Problem
}

// object returns the object as the release should have it, or nil to take it out.
func (c *releaseConversion) object(obj *jsontree.Value) *jsontree.Value {
	r, version := c.RouteOf(obj)
	c.hasTargetKind = c.hasTargetKind || r != nil
	c.byFlux = c.byFlux || LabelsOf(obj).Has("helm.toolkit.fluxcd.io/name")
	isUnserved := c.isUnserved(kube.Type(obj))
	c.broken = c.broken || isUnserved
	if !c.selector.Matches(LabelsOf(obj)) {
		return obj
	}
	switch {
	case r != nil && r.isRemovedByTarget(version):
		c.note(r.problem(helmRelease, finding.OldHelmRelease, version, finding.Error), r.removalClause(version))
	case isUnserved:
		p := c.unservedProblem(helmRelease, finding.OldHelmRelease, obj)
		p.Hint = repairHint
		c.note(p, "which the cluster does not serve")
		if !c.hasTarget() || p.Severity != finding.Error {
			return obj
		}
	case r != nil && r.severity(version) != "":
		c.note(r.problem(helmRelease, finding.OldHelmRelease, version, r.severity(version)), r.removalClause(version))
		return obj
	default:
		return obj
	}
	c.changed = true
	id := kube.Identify(obj)
	if was := (finding.Object{APIVersion: id.APIVersion, Kind: id.Kind}); !slices.Contains(c.was, was) {
		c.was = append(c.was, was)
	}
	hasKind := len(c.inventory.Served[kube.Type(obj).GroupKind()]) > 0 || (r != nil && len(r.served) > 0)
	switch {
	case isUnserved && !hasKind:
		return nil // the kind is gone, and the object with it
	case r == nil:
		c.rejection = cmp.Or(c.rejection, "no converter can move "+id.Kind+" to a served version; serve "+id.APIVersion+" again, and run helm upgrade with a converted chart")
		return obj
	case !r.canMoveFrom(version):
		c.rejection = cmp.Or(c.rejection, r.manualStepHint(version))
		return obj
	}
	return c.convert(obj, r, version)
}

func (c *releaseConversion) note(p Problem, removalClause string) {
	if c.mostSevere == nil || (c.mostSevere.Severity != finding.Error && p.Severity == finding.Error) {
		c.mostSevere = &p
		c.removalClause = removalClause
		c.old = nil
	}
	if p.Severity == c.mostSevere.Severity && !slices.Contains(c.old, p.subject) {
		c.old = append(c.old, p.subject)
	}
}

func (c *releaseConversion) convert(obj *jsontree.Value, r *Route, version string) *jsontree.Value {
	id := kube.Identify(obj)
	converted, rejection := r.convertManifest(obj, c.Loss)
	// Without rules, what the converted chart will set is not known.
	if r.unstorable != nil && (rejection != nil || r.erases(converted)) {
		c.awaitsSwitch = r
	}
	if rejection != nil {
		c.rejection = cmp.Or(c.rejection, fmt.Sprintf("%s cannot be converted: %s; %s", id, rejection.Message,
			c.withOrder("upgrade the release to a chart that uses "+r.Common+", or pass --allow-loss to migrate")))
		return obj
	}
	// With no webhook the object itself is not converted, and Helm 3 sends only how two manifests differ.
	// If the record said that the object has the new fields, an upgrade to the converted chart would not set them.
	if gains := loss.OfData(kube.Body(converted), obj); r.crd() != nil && !r.crd().HasWebhook() && len(gains) > 0 {
		if c.rejection == "" && r.Serves(version) && c.Loss != engine.AllowLoss {
			c.rejection = fmt.Sprintf("%s needs %s in %s, which only Helm may add to the release; %s", id, gains[0].Path, r.Common, c.upgradeHint(r, version, converted))
		}
		return r.relabel(obj, r.Common)
	}
	return converted
}

// upgradeHint says how to get a converted manifest into the release.
func (c *releaseConversion) upgradeHint(r *Route, version string, converted *jsontree.Value) string {
	const upgrade = "convert the chart with crdshift convert, and run helm upgrade"
	if c.awaitsSwitch == nil && lacksFieldOf(r.crd().Version(version), converted) && c.awaitsRewrite(r, version, converted) {
		return "once migrate --rewrite has converted the object, " + upgrade
	}
	return c.withOrder(upgrade)
}

// awaitsRewrite reports whether an object may still have managedFields in an old version. Server-side apply of a new field fails
// until they have moved.
func (c *releaseConversion) awaitsRewrite(r *Route, version string, obj *jsontree.Value) bool {
	live, err := c.live(r, obj)
	isOld := func(entry *jsontree.Value) bool { return r.Kind.VersionOf(entry) == version }
	return err != nil || slices.ContainsFunc(managedFieldsOf(live), isOld)
}

// withOrder is [Route.withOrder] for a whole release.
func (c *releaseConversion) withOrder(hint string) string {
	if c.awaitsSwitch == nil {
		return hint
	}
	return c.awaitsSwitch.withOrder(hint)
}

// problem returns nil if nothing is old.
func (c *releaseConversion) problem(history helm.History) *Problem {
	if c.mostSevere == nil {
		return nil
	}
	p := *c.mostSevere
	old := strings.Join(c.old, ", ")
	p.subject = c.name.Namespace + "/" + c.name.Name + ": " + old
	p.Message = fmt.Sprintf("the Helm release %q has %s, %s", c.name.Name, old, c.removalClause)
	status := history.Last().Status
	switch {
	case !c.changed:
	case c.runsAsHook:
		p.Hint = "the chart that is being installed uses that version; " + c.withOrder("convert the chart with crdshift convert")
	case c.byFlux && !c.broken:
		// helm-controller answers a revision that it did not write with an upgrade, which runs the chart's hooks.
		p.Hint = "Flux manages this release; " + c.withOrder("convert its chart, or point its HelmRelease at a converted chart, and let Flux upgrade it")
	case c.rejection != "":
		p.Hint = c.rejection
	case history.IsBusy() && !c.broken:
		p.Hint = "the release's last revision is " + status + "; wait for Helm to finish, or run helm rollback if Helm was killed, and then run again"
	case history.IsBusy() && !history.IsStuck(time.Now()):
		p.Hint = "the release's last revision is " + status + "; wait for Helm to finish, or if Helm was killed, run again one hour after it started"
	default:
		p = p.withRemedy(NewRevision, "writes a new revision; the chart must be converted too")
	}
	return &p
}
