package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube/ownership"
	"github.com/crdshift/crdshift/migrate/internal/atomicfile"
	"github.com/crdshift/crdshift/migrate/internal/upgrade"
)

// changeType identifies what a [change] changed. Backups store these values, so they must never change.
type changeType string

const (
	storageChange     changeType = "storage-version" // the names of the version
	ownerChange       changeType = "owner-reference" // one item of ownerReferences
	lastAppliedChange changeType = "last-applied"    // the annotation's text
	releaseChange     changeType = "helm-revision"   // the numbers of the revisions that were deployed, and of those added
)

// change is the backup of a write that changes one field and leaves the rest of the object alone. It is saved before the write is
// sent. A restore finds out whether the write succeeded by comparing the object with Before and After.
type change struct {
	Type changeType `json:"sort"`
	// Resource is a plural, like secrets. For a Helm release, Object has the release's name, and there is no UID.
	Resource string          `json:"resource"`
	Object   finding.Object  `json:"object"`
	UID      string          `json:"uid,omitempty"`
	Time     time.Time       `json:"time"`
	Before   json.RawMessage `json:"before"`
	After    json.RawMessage `json:"after"`
	// Needs has the types that Before refers to. If one of them is no longer served, restoring Before would break the cluster.
	Needs []finding.Object `json:"needs,omitempty"`
}

func newChange(kind changeType, r resource, version string, obj *jsontree.Value) *change {
	return &change{Type: kind, Resource: r.Resource, Object: r.object(version, keyOf(obj)), UID: metadata(obj, "uid").Text()}
}

func (c *change) set(before, after *jsontree.Value) {
	c.Before = before.Append(nil)
	c.After = after.Append(nil)
}

func (c *change) before() *jsontree.Value { return jsontree.NewOpaque(c.Before).Parsed() }

func (c *change) after() *jsontree.Value { return jsontree.NewOpaque(c.After).Parsed() }

func (c *change) groupVersion() schema.GroupVersion {
	return schema.FromAPIVersionAndKind(c.Object.APIVersion, "").GroupVersion()
}

func (c *change) version() string { return c.groupVersion().Version }

func (c *change) resource() resource {
	return resource{c.groupVersion().WithResource(c.Resource).GroupResource(), c.Object.Kind}
}

// isValid validates a change that was read from a file, so that it cannot redirect a request to another URL. It returns false for
// nil.
func (c *change) isValid() bool {
	if c == nil || !slices.Contains([]changeType{storageChange, ownerChange, lastAppliedChange, releaseChange}, c.Type) {
		return false
	}
	group := c.groupVersion().Group
	hasValues := c.before().Kind() > jsontree.Null && c.before().Kind() == c.after().Kind()
	hasGroup := group == "" || len(validation.IsDNS1123Subdomain(group)) == 0
	hasResource := hasGroup && isLabel(c.version()) && isLabel(c.Resource)
	return hasValues && hasResource && isObjectName(c.Object)
}

// isObjectName accepts the names of every kind. RBAC names may contain almost any character.
func isObjectName(o finding.Object) bool {
	if o.Namespace != "" && !isLabel(o.Namespace) {
		return false
	}
	return o.Name != "" && len(content.IsPathSegmentName(o.Name)) == 0
}

func isLabel(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// saveChange is called before the write, if there is to be a backup.
func (u *upgrader) saveChange(c *change) error {
	if !u.backsUp() {
		return nil
	}
	c.Time = u.serverTime().UTC()
	sum := sha256.Sum256(slices.Concat([]byte(c.UID), c.Before, c.After))
	file := fmt.Sprintf("%.60s_%s_%x.json", c.Object.Name, c.Type, sum[:8])
	b := &backup{Format: backupFormat, Change: c}
	b.path = filepath.Join(u.Backup, c.resource().String(), url.PathEscape(c.Object.Namespace), url.PathEscape(file))
	if err := atomicfile.MkdirAll(filepath.Dir(b.path)); err != nil {
		return fmt.Errorf("%w: %w", errBackup, err)
	}
	return b.write()
}

// field returns where in an object the change is, or nil if that is gone.
func (c *change) field(obj *jsontree.Value) jsontree.Path {
	if c.Type == lastAppliedChange {
		return ownership.LastAppliedPath()
	}
	for i, reference := range obj.At(upgrade.OwnerReferencesPath()).Items() {
		if jsontree.Equal(reference.Get("uid"), c.before().Get("uid")) {
			return upgrade.OwnerReferencesPath().Child(jsontree.Index(i))
		}
	}
	return nil
}
