// Package converter defines what the engine needs of anything that knows how the
// versions of a kind differ. Go types, rules files and remote webhooks implement it.
//
// A converter need not be lossless, and need not prune. The engine removes what the
// target's schema lacks, finds what was lost by converting back, and saves or reports it.
package converter

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/engine/move"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// Converter converts the objects of one kind. It must be pure, and safe for concurrent use.
//
// Only Versions, Convert and Fields are essential. Embed [Plain] for the defaults of the other methods.
type Converter interface {
	// Versions lists the versions that it converts between, in any order.
	Versions() []string
	// Convert returns an object in another of those versions. The object fits the
	// schema of its own, but may be partial. The engine sets apiVersion afterwards.
	Convert(obj *jsontree.Value, request Request) (*jsontree.Value, error)
	// Moves returns the fields that only change their place on the way from a version to
	// the hub. The engine takes unknown fields and findings along them. It may return nil.
	Moves(version string) move.Route
	// Fields lists the patterns, in any version, of the fields that it may read or change.
	// A converter that cannot tell lists the top-level ones, such as spec. Nil means none.
	Fields() []jsontree.Path
	// Hub returns the version that rules convert through, or "" for any other converter.
	Hub() string
	// Relabels reports whether the converter changes only apiVersion, as the conversion strategy None does.
	Relabels() bool
	// Rules, Types and Remote return what only that sort of converter can do, and nil for any other sort.
	Rules() Rules
	Types() Types
	Remote() Remote
	Explainer
}

// Route returns the moves that lead from one of a converter's versions to another.
func Route(c Converter, from, to string) move.Route {
	if from == to {
		return nil
	}
	return slices.Concat(c.Moves(from), c.Moves(to).Reverse())
}

// Request is one direction between two different versions.
type Request struct {
	From, To Version
	Caching  Caching
	// Context is that of the webhook's request, or nil if there is none.
	Context context.Context
}

// Version is one end of a [Request].
type Version struct {
	Name  string
	Shape *shape.Node
	// Schema is nil for a converter that runs without schemas.
	Schema *crd.Version
}

// Faults returns the reasons for which the API server would not store an object, whatever its metadata, in this version.
func (v Version) Faults(obj *jsontree.Value) []strict.Fault {
	if v.Schema == nil {
		return nil
	}
	validator, err := v.Schema.Validator()
	if err != nil {
		return nil // no API server has this schema
	}
	obj, _ = v.Shape.PruneUnknown(obj)
	if obj.Get("metadata").Get("name") == nil { // the server would stop at that, before any CEL rule
		obj = obj.Set(jsontree.Keys("metadata", "name"), jsontree.NewString("unnamed"))
	}
	return validator.Validate(obj, strict.Stored)
}

// Caching says whether a converter may reuse a result that it computed earlier.
type Caching int

const (
	// Cached lets it.
	Cached Caching = iota
	// Uncached makes it run again, so that an impure converter shows.
	Uncached
)

// Rules is the part of a [Converter] that is made of rules, which can be inspected and left out one by one.
type Rules interface {
	// Dependencies lists the fields that the rules between two versions depend on.
	Dependencies(from, to string) []Dependency
	// ForPatches returns the converter for partial objects, in which an absent field means nothing.
	ForPatches() Converter
	// Without returns the converter without each rule that has an unwanted dependency.
	Without(unwanted func(Dependency) bool) Converter
}

// Types is the part of a [Converter] that runs Go types.
type Types interface {
	// Type returns an empty value of a version's Go type, which the caller must not change, or nil.
	Type(version string) runtime.Object
	// ToHub returns an object as the hub type, or nil if there is no hub or the version has no Go type.
	ToHub(obj *jsontree.Value, version string) (conversion.Hub, error)
	// Declared lists the fields and the moves that the author declared. With none, the types may change any field.
	Declared() []jsontree.Path
}

// Remote is the part of a [Converter] that is someone else's webhook. Each call takes a while, and calls
// that are made at the same time share a request, so whoever has many objects should make many at once.
type Remote interface {
	// Reply returns the webhook's own answer for a whole object, as the API server gets it: with
	// the webhook's annotations, and whatever else [Converter.Convert] keeps out of a manifest.
	Reply(obj *jsontree.Value, version string) (*jsontree.Value, error)
	// Review sends exactly one ConversionReview to a webhook that is under test. A bad reply does not end the run.
	Review(objects []*jsontree.Value, apiVersion string) ([]*jsontree.Value, error)
}

// Explainer tells a person what a [Converter] does to an object. One that cannot tell returns no remarks.
// It costs more than a conversion, so the webhook asks only about a field that it loses and that the converter names.
type Explainer interface {
	Explain(obj *jsontree.Value, from, to string) []Remark
}

// Remark is what a converter has to say about one field.
type Remark struct {
	Outcome Outcome
	// Path is the field in the input or, if the input has no such field, the nearest thing to it.
	Path jsontree.Path
	// Message is a whole clause for the user. It names the field.
	Message string
	// Hint says what to do. It may be empty.
	Hint string
	// Code, if set, is the code of a [Manual] remark's finding, in place of manual-step.
	Code finding.Code
}

// Outcome is what became of the field in a [Remark].
type Outcome int

const (
	// Failed says that the value could not be converted, and is left out.
	Failed Outcome = iota
	// Retired says that the field is left out on purpose, and that nothing depends on it.
	Retired
	// Rewritten says that all of the value lives on in another form, from which it does not come back.
	Rewritten
	// Overridden says that the value gave way to another field, which already had that effect.
	Overridden
	// Defaulted says that the field was absent, and is now written out so that behaviour stays the same.
	Defaulted
	// Manual says that a person must decide. The manifest is not converted.
	Manual
)
