package conversion

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/rules"
)

var (
	// ErrUnknownKind is returned for an object whose group and kind the registry lacks.
	ErrUnknownKind = catalog.ErrUnknownKind
	// ErrNoSchema is returned for a version that rules name, but that none of the registry's CRDs has.
	ErrNoSchema = engine.ErrNoSchema
)

// Registry holds kinds, by group and kind, and converts and checks their
// objects. It never changes, so it is safe for concurrent use. The zero value is empty.
type Registry catalog.Catalog

// catalog returns the same thing with the methods that work on trees. The other packages of this module convert the pointer too.
func (r *Registry) catalog() *catalog.Catalog { return (*catalog.Catalog)(r) }

// Resource describes a kind in a [Registry].
type Resource struct {
	schema.GroupKind
	// Name is the CRD's: the plural and the group. Until the registry has that CRD it is a guess.
	Name string
	// Versions lists the versions that can be converted, newest first. It is
	// empty for a kind that has only a schema.
	Versions []string
	// HasSchema is false for a kind with rules whose CRD has not been given.
	HasSchema bool
	// Kindless says that no cluster has this kind: see [Kindless].
	Kindless bool
}

// NewRegistry returns a registry of the kinds. It fails if one is given twice,
// or if its CRD and its Go types do not have the same versions.
func NewRegistry(kinds ...Kind) (*Registry, error) {
	built := make([]*engine.Kind, len(kinds))
	for i, declared := range kinds {
		var err error
		if built[i], err = declared.build(); err != nil {
			return nil, err
		}
	}
	c, err := catalog.New(built...)
	return (*Registry)(c), err
}

// Resources lists the kinds, sorted by group and kind.
func (r *Registry) Resources() (all []Resource) {
	for _, k := range r.catalog().Kinds() {
		all = append(all, describe(k))
	}
	return all
}

// Lookup describes one kind.
func (r *Registry) Lookup(gk schema.GroupKind) (Resource, bool) {
	if k := r.catalog().Lookup(gk); k != nil {
		return describe(k), true
	}
	return Resource{}, false
}

func describe(k *engine.Kind) Resource {
	return Resource{GroupKind: k.GroupKind, Name: k.Name, Versions: slices.Clone(k.Convertible), HasSchema: k.HasSchema(), Kindless: k.Kindless()}
}

// CRD returns a new copy of a kind's CRD, with every version and the schemas in
// use. Unless the registry knows the storage version, that is the newest.
func (r *Registry) CRD(gk schema.GroupKind) (*apiextensionsv1.CustomResourceDefinition, error) {
	k, err := r.catalog().Kind(gk)
	if err != nil {
		return nil, err
	}
	definition, err := k.CRD()
	if err != nil {
		return nil, err
	}
	return definition.Typed()
}

// WithCRDs returns a registry that uses the schemas of these CRDs, each YAML or
// JSON. Several for one kind merge by version, and the last wins. A declared
// version that none of them has can still be converted, but counts as not
// served. A kind that r lacks is added, for checking only.
func (r *Registry) WithCRDs(crds ...[]byte) (*Registry, error) {
	parsed, err := crd.ParseAll(crds)
	if err != nil {
		return nil, err
	}
	return r.load(catalog.Sources{Flags: parsed})
}

// WithCluster is like [Registry.WithCRDs] for all the CRDs of a cluster: no
// other kind or version counts as served, and the storage versions are known.
func (r *Registry) WithCluster(crds ...[]byte) (*Registry, error) {
	parsed, err := crd.ParseAll(crds)
	if err != nil {
		return nil, err
	}
	return r.load(catalog.Sources{Cluster: &catalog.Cluster{CRDs: parsed}})
}

// WithRules returns a registry that converts by a rules file, in place of any
// converter that it had for those kinds. Errors start with the file's name. The
// CRDs may be given before or after; then call [Registry.CheckRules].
func (r *Registry) WithRules(name string, file []byte) (*Registry, error) {
	sets, err := rules.Parse(name, file)
	switch {
	case err != nil:
		return nil, err
	case len(sets) == 0:
		return nil, fmt.Errorf("%s holds no rules", name)
	}
	return r.load(catalog.Sources{Rules: sets})
}

func (r *Registry) load(sources catalog.Sources) (*Registry, error) {
	c, _, err := r.catalog().Load(sources)
	return (*Registry)(c), err
}

// WithStorageVersion returns a registry that knows in which version a cluster
// stores a kind. [Registry.Convert] needs that to serve an object whose
// remainder is too large. It must be true, or data can be lost.
func (r *Registry) WithStorageVersion(gk schema.GroupKind, version string) (*Registry, error) {
	c, err := r.catalog().WithStorageVersion(gk, version)
	return (*Registry)(c), err
}

// CheckRules compares what [Registry.WithRules] was given, for these kinds or
// else for all, with the schemas. A rule that does not fit them is an error,
// and a difference that no rule covers a warning.
func (r *Registry) CheckRules(kinds ...schema.GroupKind) ([]finding.Finding, error) {
	return r.catalog().CheckRules(kinds...)
}
