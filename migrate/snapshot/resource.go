package snapshot

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/migrate/internal/etcdfile"
)

// resource is a CRD, and where its objects are.
type resource struct {
	*crd.CRD
	revision etcdfile.Revision
	folder
}

// folder is the objects of one kind that exist.
type folder struct {
	// prefix is what their keys start with, such as /registry/example.org/widgets.
	prefix string
	// objects is by namespace/name, or by name.
	objects map[string]entry
}

func (f *folder) keys() []string { return slices.Sorted(maps.Keys(f.objects)) }

// entry is an object's last revision.
type entry struct {
	revision etcdfile.Revision
	version  unique.Handle[string] // of a custom resource; "" if it cannot be read
}

func newResource(record etcdfile.Record, cluster string) (*resource, error) {
	value, err := decode(record.Value)
	if err != nil {
		return nil, err
	}
	definition, err := crd.ParseStored(value.Append(nil))
	switch {
	case err != nil:
		return nil, err
	case definition.Storage() == "":
		return nil, errors.New("the CRD has no storage version")
	}
	prefix := cluster + "/" + definition.Spec.Group + "/" + definition.Spec.Names.Plural
	return &resource{CRD: definition, revision: record.Revision, folder: folder{prefix: prefix, objects: map[string]entry{}}}, nil
}

// countByVersion counts the objects by the version that they are stored in, and those that cannot be read.
func (r *resource) countByVersion() (counts map[string]int, unreadable int) {
	counts = map[string]int{}
	for _, e := range r.objects {
		counts[e.version.Value()]++
	}
	unreadable = counts[""]
	delete(counts, "")
	return counts, unreadable
}

// foundVersions lists the versions that objects are stored in.
func (r *resource) foundVersions() []string {
	counts, _ := r.countByVersion()
	return slices.Sorted(maps.Keys(counts))
}

// kind returns the resource by its own schemas, with a storage version or, for "", its own.
// A version that has objects counts as served, so that they are checked.
func (r *resource) kind(registry *conversion.Registry, storage string) (*engine.Kind, error) {
	definition := r.WithVersions(r.Versions, cmp.Or(storage, r.Storage()))
	foundVersions := r.foundVersions()
	for _, v := range definition.Versions {
		v.Served = v.Served || slices.Contains(foundVersions, v.Name)
	}
	return (*catalog.Catalog)(registry).Installed(definition)
}

// withFoundVersions returns the CRD's JSON. Its storedVersions also has any version that an object is found in.
func (r *resource) withFoundVersions() []byte {
	versions := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Status.StoredVersions, r.foundVersions()))))
	return withStoredVersions(r.Tree(), versions).Append(nil)
}

// trimmed returns the CRD's record with a version as its storage version, and as its only stored one.
func (r *resource) trimmed(record etcdfile.Record, storage string) (etcdfile.Record, error) {
	if r.IsMigrated() && r.Storage() == storage {
		return record, nil
	}
	definition, err := decode(record.Value)
	if err != nil {
		return record, err
	}
	if storage != r.Storage() {
		definition = definition.Update(jsontree.Keys("spec", "versions").Child(jsontree.Any()), func(v *jsontree.Value) *jsontree.Value {
			return v.With("storage", jsontree.NewBool(v.Get("name").Text() == storage))
		})
		definition = definition.Set(jsontree.Keys("metadata", "generation"), jsontree.NewInt(int(r.Generation)+1))
	}
	return withObject(record, withStoredVersions(definition, []string{storage}))
}

// withStoredVersions returns a CRD's JSON, in either of its API versions, with other storedVersions.
func withStoredVersions(definition *jsontree.Value, versions []string) *jsontree.Value {
	var items []*jsontree.Value
	for _, name := range versions {
		items = append(items, jsontree.NewString(name))
	}
	return definition.Set(jsontree.Keys("status", "storedVersions"), jsontree.NewArray(items...))
}

func (r *resource) unreadable(key string, err error) finding.Finding {
	namespace, name := path.Split(key)
	return finding.Finding{
		Severity: finding.Error, Code: finding.Unreadable, Message: err.Error(), Hint: hintFor(err),
		Object: finding.Object{APIVersion: r.Spec.Group + "/" + r.Storage(), Kind: r.Spec.Names.Kind, Namespace: strings.TrimSuffix(namespace, "/"), Name: name},
	}
}
