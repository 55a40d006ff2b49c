// Package catalog holds what is known of each kind, loads that from every place
// that it can come from, and says which version each kind should end in.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// ErrUnknownKind is returned for a group and kind that the catalog lacks.
var ErrUnknownKind = errors.New("unknown kind")

// Catalog holds kinds by their group and kind. It never changes, so it is safe
// for concurrent use: a method that adds to it returns a new one. The zero value is empty.
type Catalog struct {
	kinds map[schema.GroupKind]*engine.Kind
	// userRules has the rules that a user gave, which are checked against the schemas. Built-in ones are tested.
	userRules map[schema.GroupKind]*rules.Set
	// formerGroups leads from a kind in a group that it has left, such as extensions, to the kind.
	formerGroups map[schema.GroupKind]schema.GroupKind
	target       Target   // nil unless it was loaded with a request
	request      *Request // that request
	// answers has the user's, by their IDs.
	answers map[string]string
	// installed has the cluster's CRDs, and named those that the user gave.
	installed, named []*crd.CRD
}

// New returns a catalog of built-in kinds. It fails if one is given twice.
func New(kinds ...*engine.Kind) (*Catalog, error) {
	c := new(Catalog).clone()
	for _, k := range kinds {
		if c.kinds[k.GroupKind] != nil {
			return nil, fmt.Errorf("%s is declared twice", k.GroupKind)
		}
		c.kinds[k.GroupKind] = k
	}
	return c, nil
}

// Kinds lists the kinds, sorted by group and kind.
func (c *Catalog) Kinds() []*engine.Kind {
	return slices.SortedFunc(maps.Values(c.kinds), func(a, b *engine.Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind))
	})
}

// Lookup returns a kind, also by a group that it has left, or nil.
func (c *Catalog) Lookup(gk schema.GroupKind) *engine.Kind {
	return c.kinds[cmp.Or(c.formerGroups[gk], gk)]
}

// Kind is [Catalog.Lookup], but fails with [ErrUnknownKind].
func (c *Catalog) Kind(gk schema.GroupKind) (*engine.Kind, error) {
	if k := c.Lookup(gk); k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("%w %s", ErrUnknownKind, gk)
}

// Recognise returns the type of a document that has no kind, if some kind claims it.
func (c *Catalog) Recognise(file string, document *jsontree.Value) (schema.GroupVersionKind, bool) {
	for _, k := range c.Kinds() {
		if !k.Kindless() {
			continue
		}
		if version := k.Recognise(file, document.Append(nil)); version != "" {
			return k.WithVersion(version), true
		}
	}
	return schema.GroupVersionKind{}, false
}

// WithStorageVersion returns a catalog that knows in which version a cluster stores a kind.
func (c *Catalog) WithStorageVersion(gk schema.GroupKind, version string) (*Catalog, error) {
	k, err := c.Kind(gk)
	if err != nil {
		return nil, err
	}
	v, err := k.ConvertibleVersion(VersionName(k, version))
	if err != nil {
		return nil, err
	}
	if _, err := v.Shape(); err != nil {
		return nil, err
	}
	out := c.clone()
	out.edit(gk).Storage = v.Name
	return out, nil
}

func (c *Catalog) clone() *Catalog {
	out := &Catalog{kinds: map[schema.GroupKind]*engine.Kind{}, userRules: map[schema.GroupKind]*rules.Set{}, formerGroups: map[schema.GroupKind]schema.GroupKind{}}
	out.installed = c.installed
	out.named = c.named
	out.answers = c.answers
	maps.Copy(out.kinds, c.kinds)
	maps.Copy(out.formerGroups, c.formerGroups)
	maps.Copy(out.userRules, c.userRules)
	return out
}

// edit gives c, which must be a clone, its own copy of a kind, or a new one.
func (c *Catalog) edit(gk schema.GroupKind) *engine.Kind {
	k := engine.NewKind(gk)
	if known := c.kinds[gk]; known != nil {
		k = known.Clone()
	}
	c.kinds[gk] = k
	return k
}
