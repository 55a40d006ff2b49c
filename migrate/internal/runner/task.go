package runner

import (
	"errors"
	"slices"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/migrate/internal/stored"
)

// Task is what to do to each object. It is safe for concurrent use.
type Task struct {
	// Catalog has the kinds. It may be nil for a source that knows the kind of each of its objects.
	Catalog *catalog.Catalog
	// Target is nil for a task that changes nothing, or that takes each object to its storage version.
	Target catalog.Target

	do func(*engine.Kind, *jsontree.Value) (*jsontree.Value, []kube.Finding, error)
}

// Checker returns an object's findings, as [engine.Kind.Check] and [engine.Kind.Audit] do.
type Checker func(*engine.Kind, *jsontree.Value) ([]kube.Finding, error)

// Check returns a task that only reports findings.
func Check(c *catalog.Catalog, check Checker) Task {
	return Task{Catalog: c, do: func(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding, error) {
		findings, err := check(k, obj)
		return obj, findings, err
	}}
}

// JSONChecker adapts the check function that a caller of the public API gives.
func JSONChecker(check func(object []byte) ([]finding.Finding, error)) Checker {
	return func(_ *engine.Kind, obj *jsontree.Value) ([]kube.Finding, error) {
		findings, err := check(obj.Append(nil))
		return kube.Resolve(obj, findings...), err
	}
}

// Convert returns a task that converts manifests.
func Convert(c *catalog.Catalog, target catalog.Target, policy engine.LossPolicy) Task {
	return converting(c, target, policy, (*engine.Kind).ConvertManifest)
}

// Draft is [Convert] for manifests that something will still complete, so that a result need not be valid.
func Draft(c *catalog.Catalog, target catalog.Target, policy engine.LossPolicy) Task {
	return converting(c, target, policy, (*engine.Kind).DraftManifest)
}

type conversion func(k *engine.Kind, obj *jsontree.Value, to string, policy engine.LossPolicy) (*jsontree.Value, []kube.Finding, error)

func converting(c *catalog.Catalog, target catalog.Target, policy engine.LossPolicy, convert conversion) Task {
	return Task{Catalog: c, Target: target, do: func(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding, error) {
		goal := target[k.GroupKind]
		out, findings, err := toGoal(k, goal, obj, policy, convert)
		if out == nil || err != nil {
			return out, findings, err
		}
		unmet := goal.Unmet(out)
		if kube.HasError(unmet) {
			out = nil
		}
		return out, append(findings, unmet...), nil
	}}
}

func toGoal(k *engine.Kind, goal *catalog.Goal, obj *jsontree.Value, policy engine.LossPolicy, convert conversion) (*jsontree.Value, []kube.Finding, error) {
	version := k.VersionOf(obj)
	// Only a kind's own converter vouches for its schemas, by which even an object that stays is checked.
	hasOwnConverter := !k.Schemaless && !k.Relabels() && len(k.Convertible) > 0
	if goal.Keeps(version) && (version != goal.Version || !hasOwnConverter) {
		return obj, nil, nil
	}
	switch obstacle := goal.Obstacle(version); {
	case obstacle == nil:
		return convert(k, obj, goal.Version, policy)
	case obstacle.Severity == finding.Error:
		return nil, []kube.Finding{*obstacle}, nil
	default:
		return obj, []kube.Finding{*obstacle}, nil
	}
}

// Migrate returns a task that converts stored objects, as an API server and its webhook would.
func Migrate(c *catalog.Catalog, target catalog.Target, options stored.Options) Task {
	return Task{Catalog: c, Target: target, do: func(k *engine.Kind, obj *jsontree.Value) (*jsontree.Value, []kube.Finding, error) {
		if goal := target[k.GroupKind]; goal != nil {
			return stored.Move(k, obj, goal.Version, options)
		}
		return stored.Move(k, obj, k.Storage, options)
	}}
}

// Kinds lists the kinds that the task is about. A source passes over all others.
func (t Task) Kinds() []*engine.Kind {
	return slices.DeleteFunc(t.Catalog.Kinds(), func(k *engine.Kind) bool { return t.Target != nil && t.Target[k.GroupKind] == nil })
}

// Result is what a task made of one object.
type Result struct {
	// Object is the input itself if nothing changes, and nil if the findings keep it from being converted.
	Object   *jsontree.Value
	Findings []kube.Finding
	// Skipped says that there is no schema to check the object against, and that nothing else was asked.
	Skipped bool
}

// Do does the task to an object of a kind.
func (t Task) Do(k *engine.Kind, obj *jsontree.Value) Result {
	out, findings, err := t.do(k, obj)
	switch {
	case err == nil:
	case !errors.Is(err, engine.ErrNoSchema):
		findings = append(findings, kube.NewFinding(finding.Error, finding.Unreadable, jsontree.Keys("kind"), err.Error(), "fix the CRD"))
	case t.Target == nil || t.Target[k.GroupKind].Keeps(k.VersionOf(obj)):
		return Result{Object: obj, Findings: findings, Skipped: true}
	default:
		findings = append(findings, kube.NewFinding(finding.Error, finding.NoSchema, jsontree.Keys("apiVersion"), err.Error(), "pass the CRDs of both versions with --crd"))
	}
	return Result{Object: out, Findings: findings}
}

// Report counts an object, and adds its findings. file is where it is kept, or "".
func (r Result) Report(report *finding.Report, obj *jsontree.Value, file string) {
	if r.Skipped {
		report.Skip(kube.Type(obj).GroupKind().String())
	} else {
		report.Summary.Objects++
	}
	for _, f := range kube.About(obj, r.Findings) {
		f.File = file
		report.Add(f)
	}
}
