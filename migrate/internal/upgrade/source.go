// Package upgrade finds what blocks the upgrade of a cluster to a target release.
//
// [Scan] reads a [Source], which is a cluster or a snapshot of one, and returns a [Plan]: a list of
// problems, each with its remedy if it has one. status prints the plan, and migrate carries it out.
// Nothing here writes. What cannot be read is a problem too, so missing permissions never give an empty plan.
package upgrade

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// The errors of a [Source] that mean more than that one resource cannot be read.
var (
	// ErrWebhook says that a CRD's conversion webhook does not answer.
	ErrWebhook = errors.New("the conversion webhook does not respond")
	// ErrUnreachable ends the scan.
	ErrUnreachable = errors.New("the scan could not finish")
)

// Source is a cluster, or a snapshot of one. It is safe for concurrent use.
type Source interface {
	// Inventory says what there is to read. Its error ends the scan.
	Inventory(ctx context.Context) (*Inventory, error)
	// List visits the objects one at a time. One that cannot be had in the version asked for comes in its own.
	// After an error, some may not have been visited.
	List(ctx context.Context, q Query, visit func(*jsontree.Value)) error
	// Get returns one object as List would, or nil if it is gone.
	Get(ctx context.Context, r *Resource, version, namespace, name string) (*jsontree.Value, error)
}

// Inventory is the kinds that a source has.
type Inventory struct {
	Resources []*Resource
	// Served has the versions of each kind. It is nil if no server is there to ask, and then nothing converts either.
	Served map[schema.GroupKind][]string
	// Undiscovered has the groups of which Served may lack some kinds.
	Undiscovered []string
	// Context names the cluster. It may be empty.
	Context string
	// Requested returns the deprecated versions of built-in resources that clients have asked the server for. It may be nil.
	Requested func(context.Context) ([]schema.GroupVersionResource, error)
	// Unchecked says what is missing from the inventory, and why.
	Unchecked []Unchecked
}

// hasServer reports whether the source is a running cluster, and not a snapshot or a backup.
func (i *Inventory) hasServer() bool { return i.Served != nil }

// Unchecked is something that could not be read.
type Unchecked struct {
	What  string
	Cause error
}

// Resource is the objects of one kind.
type Resource struct {
	// GroupVersionResource has the version that is cheapest to read.
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// CRD is nil for a built-in kind.
	CRD *crd.CRD
}

// ResourceOf returns the resource that a CRD defines. The CRD must serve at least one version.
func ResourceOf(definition *crd.CRD) *Resource {
	version := definition.Served(definition.Storage())[0]
	return &Resource{
		GroupVersionResource: schema.GroupVersionResource{Group: definition.Spec.Group, Version: version, Resource: definition.Spec.Names.Plural},
		Kind:                 definition.Spec.Names.Kind, Namespaced: definition.Namespaced(), CRD: definition,
	}
}

// Name is like widgets.example.org, or secrets.
func (r *Resource) Name() string { return r.GroupResource().String() }

// Query asks for some of a resource's objects.
type Query struct {
	Resource *Resource
	Version  string
	Scope    finding.Scope
	Depth    Depth
	// FieldSets asks for the fieldsV1 of managedFields, which a source may otherwise leave out.
	FieldSets bool
}

// Depth says how much of each object is needed. A source may give more.
type Depth int

const (
	// Whole is all of it.
	Whole Depth = iota
	// Metadata is its apiVersion, kind and metadata.
	Metadata
)
