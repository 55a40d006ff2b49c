// Package helm reads and writes the records that Helm 3 and 4 keep of a release.
//
// Each revision of a release is one Secret or ConfigMap. Its labels give the release's name, the
// revision's number and its status. Its data has the rest, as JSON that is compressed and in base64.
package helm

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/crdshift/crdshift/internal/jsontree"
)

// Selector matches the objects that are revisions.
const Selector = "owner=helm"

// The statuses that matter here. Any other means that Helm is at work on the release, or was killed while it was.
const (
	Deployed    = "deployed"
	Superseded  = "superseded"
	failed      = "failed"
	uninstalled = "uninstalled"
	// These two are recorded before Helm reads the manifest.
	uninstalling = "uninstalling"
	rollingBack  = "pending-rollback"
)

// AbandonedAfter is how long an install or an upgrade may be pending before it counts as killed. Helm's own timeout is 5 minutes.
const AbandonedAfter = time.Hour

// Revision is what the labels say of one revision.
type Revision struct {
	Release string
	Number  int
	Status  string
	// Created is in Unix seconds.
	Created int64
}

// RevisionOf reads an object's metadata. It returns false for an object that is no revision.
func RevisionOf(obj *jsontree.Value) (Revision, bool) {
	labels := obj.Get("metadata").Get("labels")
	number, err := strconv.Atoi(labels.Get("version").Text())
	r := Revision{Release: labels.Get("name").Text(), Number: number, Status: labels.Get("status").Text()}
	if created, err := time.Parse(time.RFC3339, obj.Get("metadata").Get("creationTimestamp").Text()); err == nil {
		r.Created = created.Unix()
	}
	return r, err == nil && obj.Get("metadata").Get("name").Text() == r.Name()
}

// Name returns the name of the revision's Secret or ConfigMap.
func (r Revision) Name() string {
	return "sh.helm.release.v1." + r.Release + ".v" + strconv.Itoa(r.Number)
}

// History is the revisions of one release, in any order. It has at least one.
type History []Revision

// Last returns the newest revision.
func (h History) Last() Revision { return slices.MaxFunc(h, byNumber) }

// IsBusy reports whether an install, an upgrade, a rollback or an uninstall has not ended.
func (h History) IsBusy() bool {
	return !slices.Contains([]string{Deployed, Superseded, failed, uninstalled}, h.Last().Status)
}

// IsStuck reports whether Helm has given up on a busy release that has a type which the cluster does not serve.
// An uninstall or a rollback fails on that type at once, and leaves its status behind. An upgrade may itself have removed the type.
func (h History) IsStuck(now time.Time) bool {
	last := h.Last()
	return last.Status == uninstalling || last.Status == rollingBack || now.Sub(time.Unix(last.Created, 0)) > AbandonedAfter
}

// Deployed lists the revisions that have that status, oldest first. Helm goes by the newest.
func (h History) Deployed() []Revision {
	return slices.SortedFunc(slices.Values(slices.DeleteFunc(slices.Clone(h), func(r Revision) bool { return r.Status != Deployed })), byNumber)
}

// InUse lists the revisions whose manifests Helm will read, oldest first: the
// deployed one for an upgrade, and the last for an uninstall. Mostly those are the same.
func (h History) InUse() []Revision {
	last := h.Last()
	deployed := h.Deployed()
	switch {
	case last.Status == uninstalled:
		return nil
	case last.Status == Deployed || len(deployed) == 0:
		return []Revision{last}
	}
	return []Revision{deployed[len(deployed)-1], last}
}

func byNumber(a, b Revision) int { return cmp.Compare(a.Number, b.Number) }
