package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/engine/converter"
	"github.com/crdshift/crdshift/internal/engine/loss"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
	"github.com/crdshift/crdshift/internal/kube/ownership"
)

// restorer restores one object from its backup: first the status, then the rest, and last the field managers. Each step compares
// the object with the backup, so an interrupted run can be repeated.
type restorer struct {
	*undoer
	backup *backup
	crd    *definition
	sweep  *sweep

	// owners is the object's managedFields before the last write, which the server may erase.
	owners   *jsontree.Value
	changed  bool
	findings []finding.Finding
}

// part is what one write restores: a status subresource, or else all the rest, which is called spec.
type part struct {
	name        string
	subresource string
	unedited    bool // by anyone but the migration
}

func (r *restorer) add(severity finding.Severity, code finding.Code, field, message, hint string) {
	object := kube.Identify(r.backup.object)
	r.findings = append(r.findings, finding.Finding{
		Severity: severity, Code: code, Field: field, Message: object.String() + ": " + message, Hint: hint, File: r.backup.path, Object: object,
	})
}

func (r *restorer) restore(ctx context.Context) error {
	r.findings = nil
	saved, err := r.saved()
	if err != nil {
		return err
	}
	version := kube.Version(saved)
	now, err := r.do(ctx, request{path: r.crd.path(version, keyOf(saved), "")})
	if err != nil {
		return err
	}
	sameUID := jsontree.Equal(metadata(now, "uid"), metadata(saved, "uid"))
	spec := part{name: "spec", unedited: sameUID && r.backup.specUnedited(now)}
	status := part{name: "status", subresource: r.crd.statusOf(version), unedited: sameUID && r.backup.statusUnedited(now)}
	want := saved
	if status.subresource != "" {
		if now, err = r.put(ctx, status, now, now.With("status", saved.Get("status"))); err != nil {
			return err
		}
		// The status annotation belongs to that subresource, and /validate rejects a change to it through the main resource.
		annotation := jsontree.Keys("metadata", "annotations", conversion.StatusAnnotation)
		want = want.With("status", now.Get("status")).Set(annotation, nil)
	}
	want = want.With("metadata", withRemainder(now, want).Get("metadata"))
	if r.backup.Converted {
		want = withValuesAnnotation(want, saved)
	}
	if now, err = r.put(ctx, spec, now, want); err != nil {
		return err
	}
	if r.DryRun || (!sameUID && !r.changed) {
		return nil
	}
	return r.restoreOwners(ctx, saved, now)
}

// withValuesAnnotation returns obj with the record of which version the values of from are meant for, or with none.
func withValuesAnnotation(obj, from *jsontree.Value) *jsontree.Value {
	path := ownership.ValuesPath()
	if jsontree.Equal(obj.At(path), from.At(path)) {
		return obj
	}
	return obj.Set(path, from.At(path))
}

// isRestored reports whether a part needs no write.
func (r *restorer) isRestored(p part, now, want *jsontree.Value) bool {
	defaults := r.crd.shape(kube.Version(want))
	switch {
	case jsontree.Equal(defaults.WithDefaults(want), defaults.WithDefaults(now)):
		return true
	case r.backup.Converted && p.subresource == "", r.Force && !p.unedited:
		return false // what was added must go too
	}
	return len(loss.OfData(want, now)) == 0
}

// put replaces now by want, which differs only in one part, if that is needed and allowed. It returns the object as it then is.
func (r *restorer) put(ctx context.Context, p part, now, want *jsontree.Value) (*jsontree.Value, error) {
	version := kube.Version(want)
	switch {
	case r.isRestored(p, now, want):
		return now, nil
	case !p.unedited && !r.Force:
		r.add(finding.Error, finding.LaterEdit, p.name, "the "+p.name+" differs from the backup, and the object was written after the migration", "pass --force to overwrite the change")
		return now, nil
	case r.DryRun && r.storage[r.crd.Name] != "":
		r.changed = true // the server cannot dry-run it before the storage version is switched back
		return now, nil
	}
	if fits, err := r.dryRunRoundTrip(ctx, p, want); err != nil || !fits {
		return now, err
	}
	if r.DryRun {
		r.changed = true
		return now, nil
	}
	want, err := r.moveOwners(ctx, now, want)
	if err != nil {
		return nil, err
	}
	newer, err := r.inStorage(ctx, version, keyOf(want))
	if err != nil {
		return nil, err
	}
	if newer != nil {
		ctx = context.WithoutCancel(ctx) // until keepNewerFields is done, only this process may have those fields
	}
	written, err := r.replace(ctx, p, want, persist)
	if err != nil {
		return nil, err
	}
	r.changed = true
	return r.keepNewerFields(ctx, p, newer, written)
}

func (r *restorer) replace(ctx context.Context, p part, want *jsontree.Value, mode writeMode) (*jsontree.Value, error) {
	return r.do(ctx, request{method: http.MethodPut, path: r.crd.path(kube.Version(want), keyOf(want), p.subresource), query: mode.query(), body: want})
}

// dryRunRoundTrip reports whether the API server would keep all of want. If not, the write would remove the object's converted
// fields and restore nothing. It retries, because the API server needs a moment to notice a new storage version.
func (r *restorer) dryRunRoundTrip(ctx context.Context, p part, want *jsontree.Value) (bool, error) {
	const (
		pause    = 100 * time.Millisecond
		maxTries = 50
	)
	version := kube.Version(want)
	for tries := 1; ; tries++ {
		preview, err := r.replace(ctx, p, want, dryRun)
		if err != nil {
			return false, err
		}
		lost := losses(want, preview, r.crd.Storage())
		if len(lost) == 0 {
			return true, nil
		}
		if r.storage[r.crd.Name] != version || tries == maxTries {
			r.reportNotRestored(p, lost[0], version)
			return false, nil
		}
		if err := sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}

func (r *restorer) reportNotRestored(p part, lost finding.Finding, version string) {
	severity := finding.Error
	hint := "make " + version + " the storage version, and run again"
	switch {
	case r.crd.HasWebhook():
		hint = "fix the webhook, or " + hint
	case p.subresource != "":
		severity = finding.Warning // without the migration, the controller's next write would have erased it too
	}
	r.add(severity, lost.Code, lost.Field, "the "+p.name+" was not restored, because "+lost.Message, hint)
}

// saved returns the backed-up object in a version that is served.
func (r *restorer) saved() (*jsontree.Value, error) {
	version := kube.Version(r.backup.object)
	if r.crd.Serves(version) {
		return r.backup.object, nil
	}
	k, err := (*catalog.Catalog)(r.registry).Installed(r.crd.CRD)
	if err != nil {
		return nil, err
	}
	out, _, err := k.Convert(r.backup.object, r.crd.Storage(), converter.Cached)
	if err != nil {
		return nil, fmt.Errorf("%s is no longer served, and %w", version, err)
	}
	return out, nil
}

// attemptOn returns what a sweep would use to write the object.
func (r *restorer) attemptOn(obj *jsontree.Value) *attempt {
	return &attempt{sweep: r.sweep, key: keyOf(obj), object: obj, versions: map[string]*jsontree.Value{}}
}

// moveOwners takes the object's managedFields to the storage version, and returns want with the new revision. Kubernetes
// 1.34 erases them all if a write has a field that the version of some entry lacks, and /status ignores the entries that it is sent.
func (r *restorer) moveOwners(ctx context.Context, now, want *jsontree.Value) (*jsontree.Value, error) {
	a := r.attemptOn(now)
	entries, _, err := a.move(ctx, a.storage).Apply(managedFields(now))
	if err != nil {
		return nil, err
	}
	if entries != nil {
		if now, err = a.store(ctx, entries); err != nil {
			return nil, err
		}
	}
	if managedFields(now) != nil {
		r.owners = managedFields(now)
	}
	return want.Set(managedFieldsPath(), managedFields(now)).Set(jsontree.Keys("metadata", "resourceVersion"), metadata(now, "resourceVersion")), nil
}

// restoreOwners gives each field that has its saved value, and no owner but crdshift, back to its saved managers.
// That takes a write of its own, because the writer of a value always becomes its only owner.
func (r *restorer) restoreOwners(ctx context.Context, saved, now *jsontree.Value) error {
	isUntouched := jsontree.Equal(managedFields(now), managedFields(r.backup.object)) && !r.changed
	if isUntouched {
		return nil
	}
	a := r.attemptOn(now)
	var failure error
	moved := func(entries *jsontree.Value, version string) *jsontree.Value {
		out, _, err := a.move(ctx, version).Apply(entries)
		failure = cmp.Or(failure, err)
		return cmp.Or(out, entries)
	}
	earlier := cmp.Or(ownership.HandBack(managedFields(r.backup.object)), managedFields(r.backup.object))
	version := a.storage
	if r.backup.Converted && !r.crd.HasWebhook() { // only the entries show the next migration that the values are old again
		version = kube.Version(saved)
	}
	claims := moved(ownership.Unchanged(moved(earlier, kube.Version(now)), saved, now), version)
	current := moved(cmp.Or(managedFields(now), r.owners), version)
	entries := ownership.Reclaim(current, claims)
	if managedFields(now) == nil {
		entries = cmp.Or(entries, current)
	}
	if failure != nil || entries == nil {
		return failure
	}
	if !r.changed { // nothing has shown yet that storing the object again is harmless
		if err := a.dryRunRoundTrip(ctx); err != nil {
			return err
		}
		if lost := a.outcome.findings; len(lost) > 0 {
			r.add(finding.Error, finding.DroppedOwner, lost[0].Field, "the managedFields were not restored, because "+lost[0].Message, "move or remove that field, and run again")
			return nil
		}
	}
	r.changed = true
	_, err := a.store(ctx, entries)
	return err
}
