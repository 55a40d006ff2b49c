package cluster

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// outcome is the result of the work on one object. The object failed if one of the findings is an error.
type outcome struct {
	rewritten, deleted bool
	retriable          bool // its failure may not last
	findings           []finding.Finding
}

// attempt is one try at migrating one object. Everything that it reads belongs to one revision: if another client writes the
// object, the attempt ends with a conflict and a new attempt begins. It writes nothing once one of its findings is an error.
type attempt struct {
	*sweep
	outcome
	key    key
	object *jsontree.Value // in an old version, if one can show it
	// expected is object after a round trip through the storage version, if a dry run has shown that.
	expected *jsontree.Value
	// versions has the object in each other version that has been read.
	versions map[string]*jsontree.Value
}

// try runs work on one object, and retries after a conflict. A failure of this object is a finding, and only other failures are
// errors. listed may be nil.
func (s *sweep) try(ctx context.Context, k key, listed *jsontree.Value, work func(*attempt, context.Context) error) (outcome, error) {
	var a *attempt
	rewritten := false
	err := untilNoConflict(ctx, func() error {
		a = &attempt{sweep: s, key: k, object: listed, versions: map[string]*jsontree.Value{}}
		listed = nil // after a conflict it is out of date
		err := work(a, ctx)
		rewritten = rewritten || a.rewritten
		return err
	})
	a.rewritten = rewritten
	switch {
	case err == nil:
	case isFatal(ctx, err):
		return outcome{}, err
	case isDeleted(err):
		return outcome{deleted: true}, nil
	default:
		a.addFailure(err)
	}
	return a.outcome, nil
}

func (a *attempt) addFailure(err error) {
	f := finding.Finding{Severity: finding.Error, Code: finding.Unwritable, Message: err.Error(), Hint: "fix the cause, and run again"}
	switch {
	case isNamespaceGone(err):
		f.Hint = "the object is still stored; create its namespace again, and then delete the object or run again"
	case apierrors.IsConflict(err):
		a.retriable = true
		f.Hint = "a client writes the object continuously; stop that client, and run again"
	case isUnconvertible(err):
		a.retriable = true
		f.Code = finding.Unconvertible
		f.Hint = "fix the object or the webhook, and run again"
	}
	a.add(f)
}

func (a *attempt) add(findings ...finding.Finding) {
	for _, f := range findings {
		f.Object = a.crd.object(a.storage, a.key)
		if a.object != nil {
			f.Object = a.crd.object(kube.Version(a.object), a.key)
		}
		a.outcome.findings = append(a.outcome.findings, f)
	}
}

// addLoss reports what a rewrite would lose. Unless the loss is allowed, the findings are errors, which prevent the write.
func (a *attempt) addLoss(findings ...finding.Finding) {
	for _, f := range findings {
		if a.AllowLoss {
			f.Severity = finding.Warning
			f.Hint = ""
		} else if f.Severity == finding.Error && !strings.Contains(f.Hint, "--allow-loss") {
			f.Hint += "; --allow-loss rewrites the object anyway"
		}
		a.add(f)
	}
}

func (a *attempt) run(ctx context.Context) (err error) {
	if a.object == nil || isIncomplete(a.object) {
		if a.object, err = a.read(ctx, a.storedIn()...); err != nil {
			return err
		}
	}
	a.addLoss(kube.About(a.object, a.kind.HiddenFields(a.object))...)
	a.addLoss(a.unservedFields()...)
	switch {
	case a.DryRun && a.converted.Has(a.key): // a real run would have converted the fields that the check would report
	case a.usesFieldChecker(): // which is not a dry-run write, so NoVerify does not skip it
		err = a.checkFields(ctx)
	case !a.NoVerify:
		err = a.dryRunRoundTrip(ctx)
	}
	if err != nil || hasError(a.outcome.findings) {
		return err
	}
	if !a.backsUp() {
		_, err = a.rewrite(ctx)
		return err
	}
	return a.rewriteWithBackup(ctx)
}

func (a *attempt) rewriteWithBackup(ctx context.Context) (err error) {
	if a.expected == nil {
		// The backup can do without it, so the real write reports a rejection.
		if a.expected, err = a.writeUnchanged(ctx, kube.Version(a.object), dryRun); isFatal(ctx, err) {
			return err
		}
	}
	b, err := saveBackup(a.Backup, a.crd.Name, a.object, storedAgain, a.expected)
	if err != nil {
		return err
	}
	stored, err := a.rewrite(ctx)
	if err != nil {
		return err
	}
	return b.recordRewrite(a.object, stored)
}

// read returns the object in the first of the versions that can show it whole.
func (a *attempt) read(ctx context.Context, versions ...string) (obj *jsontree.Value, err error) {
	for i, version := range versions {
		obj, err = a.do(ctx, request{path: a.crd.path(version, a.key, ""), webhookIsUp: a.webhookIsUp})
		if !isUnconvertible(err) && (!isIncomplete(obj) || i == len(versions)-1) {
			break
		}
	}
	return obj, err
}

// in returns the object in one version, and reads each only once.
func (a *attempt) in(ctx context.Context, version string) (_ *jsontree.Value, err error) {
	if version == kube.Version(a.object) {
		return a.object, nil
	}
	if a.versions[version] == nil {
		a.versions[version], err = a.read(ctx, version)
	}
	return a.versions[version], err
}

func isIncomplete(obj *jsontree.Value) bool {
	return metadata(obj, "labels").Get(conversion.IncompleteLabel) != nil
}

// dryRunRoundTrip has the API server convert the object from each old version to the storage version and back, and reports what is
// lost.
func (a *attempt) dryRunRoundTrip(ctx context.Context) error {
	for _, version := range a.old {
		before, err := a.in(ctx, version)
		if isUnconvertible(err) || isIncomplete(before) {
			continue // it took a conversion, so it is not stored in this version
		}
		if err != nil {
			return err
		}
		after, err := a.writeUnchanged(ctx, version, dryRun)
		if err != nil {
			return err
		}
		if version == kube.Version(a.object) {
			a.expected = after
		}
		if a.undone.Has(version) { // its defaults and the status come back by themselves
			before = before.With("status", nil)
			after = a.crd.shape(version).WithDefaults(after)
		}
		a.addLoss(losses(before, after, a.storage)...)
	}
	return nil
}
