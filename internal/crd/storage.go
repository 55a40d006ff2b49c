package crd

import (
	"slices"
	"time"

	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// WriteGracePeriod is how long a write can still use an earlier storage version: the API server gives one 34 seconds.
const WriteGracePeriod = 35 * time.Second

// Storage returns the name of the storage version, or "" if the CRD has none.
func (c *CRD) Storage() string {
	for _, v := range c.Versions {
		if v.Storage {
			return v.Name
		}
	}
	return ""
}

// IsMigrated reports whether the storage version is the only one that objects are said to be stored in.
func (c *CRD) IsMigrated() bool {
	return slices.Equal(c.Status.StoredVersions, []string{c.Storage()})
}

// PrunedField returns some field of one version that the API server would prune
// in another, because no webhook converts it. It returns nil if there is none.
func (c *CRD) PrunedField(from, to string) (jsontree.Path, error) {
	source, target, err := c.relabelledShapes(from, to)
	if source == nil {
		return nil, err
	}
	return source.FirstLacking(target), nil
}

// PrunedManifestField is [CRD.PrunedField] for the fields that a manifest sets, which are all but the status. It also returns nil
// for a schema that does not compile, since whoever uses that schema reports it.
func (c *CRD) PrunedManifestField(from, to string) jsontree.Path {
	source, target, _ := c.relabelledShapes(from, to)
	if source == nil {
		return nil
	}
	return source.Without("status").FirstLacking(target.Without("status"))
}

// relabelledShapes returns the shapes of two versions between which the API server only changes apiVersion. Otherwise both are nil.
func (c *CRD) relabelledShapes(from, to string) (source, target *shape.Node, err error) {
	if c.HasWebhook() || c.Version(from) == nil || c.Version(to) == nil {
		return nil, nil, nil
	}
	if source, err = c.Version(from).Shape(); err != nil {
		return nil, nil, err
	}
	if target, err = c.Version(to).Shape(); err != nil {
		return nil, nil, err
	}
	return source, target, nil
}

// LastChange returns a time, by the server's clock, after which the versions
// have not changed. It is latest, a time known to be so, unless managedFields tell of an earlier one.
func (c *CRD) LastChange(latest time.Time) time.Time {
	var last time.Time
	for _, entry := range c.ManagedFields {
		if entry.FieldsV1 == nil || entry.Time == nil {
			continue
		}
		fields, _ := jsontree.Parse(entry.FieldsV1.GetRawBytes())
		if fields.Get("f:spec").Get("f:versions") != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	end := last.Add(time.Second) // the stamp is in whole seconds
	if last.IsZero() || end.After(latest) {
		return latest
	}
	return end
}
