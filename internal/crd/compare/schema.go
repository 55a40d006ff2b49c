// Package compare finds what differs between two schemas, whether that breaks
// objects or clients, and which fields have probably moved.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Schema is a version's schema, or a part of it.
type Schema = apiextensionsv1.JSONSchemaProps

// Field is a place in a schema. Its Schema is nil if the schema lacks it.
type Field struct {
	Path jsontree.Path
	*Schema
}

// Change is one difference between two schemas.
type Change struct {
	Code     finding.Code
	Severity finding.Severity // an Error if it breaks objects or clients
	Old, New Field
	// Text continues a sentence that starts with the field.
	Text string
	// Reason says why a move was guessed.
	Reason string
	// Weak says that unrelated fields often have that much in common.
	Weak      bool
	MovedFrom jsontree.Path // the old path, after its parents' moves
	// Lookalikes lists, for a removed field in [WithMoves], the added ones that it may have been renamed to.
	Lookalikes []jsontree.Path
}

// Structural reports whether objects need converting for the change, rather than only checking.
func (c Change) Structural() bool {
	return slices.Contains([]finding.Code{finding.FieldAdded, finding.FieldRemoved, finding.FieldRetyped, finding.FieldMoved}, c.Code) ||
		c.LostValues() != nil || Change{Old: c.New, New: c.Old}.LostValues() != nil
}

// LostValues returns the values that the old enum has and the new one lacks.
func (c Change) LostValues() []*jsontree.Value {
	if c.Old.Schema == nil || c.New.Schema == nil || len(c.New.Enum) == 0 {
		return nil
	}
	return Lacking(c.Old.Enum, c.New.Enum)
}

// Changes compares the schemas of two versions, in the order of their fields. It guesses no moves.
func Changes(before, after *Schema) []Change {
	return changes(Field{nil, before}, Field{nil, after})
}

// differ collects the changes between two schemas of one field.
type differ struct {
	before, after Field
	changes       []Change
}

func (d *differ) add(code finding.Code, severity finding.Severity, format string, args ...any) {
	d.changes = append(d.changes, Change{Code: code, Severity: severity, Old: d.before, New: d.after, Text: fmt.Sprintf(format, args...)})
}

// isWider reports whether a type takes every value of another, different type.
func isWider(wide, narrow string) bool {
	switch wide {
	case "number":
		return narrow == "integer"
	case intOrString:
		return narrow == "integer" || narrow == "string"
	}
	return wide == anyType
}

func changes(before, after Field) []Change {
	d := &differ{before: before, after: after}
	if from, to := TypeOf(before.Schema), TypeOf(after.Schema); from != to {
		if !isWider(to, from) {
			d.add(finding.FieldRetyped, finding.Error, "changes its type from %s to %s", from, to)
			return d.changes
		}
		d.add(finding.FieldRetyped, finding.Warning, "changes its type from %s to %s", from, to) // a typed client may not read the new values
	}
	d.limits()
	d.behaviour()
	for _, step := range steps(before.Schema, after.Schema) {
		d.changes = append(d.changes, d.child(step)...)
	}
	return d.changes
}

func (d *differ) child(step jsontree.Step) []Change {
	c := &differ{before: d.before.Child(step), after: d.after.Child(step)}
	isResource := len(d.before.Path) == 0 || (d.before.XEmbeddedResource && d.after.XEmbeddedResource)
	if isResource && step.IsKey() && kube.IsResourceField(step.Name) {
		c.before.Schema, c.after.Schema = implied(c.before.Schema, c.after.Schema), implied(c.after.Schema, c.before.Schema)
	}
	isAdded := c.before.Schema == nil && c.after.Schema != nil
	isRemoved := c.before.Schema != nil && c.after.Schema == nil
	switch {
	case isAdded && isOpen(d.before.Schema) && !takesAnything(c.after):
		c.add(finding.FieldAdded, finding.Error, "is added, with limits, where any value was kept")
	case isAdded && c.after.Default != nil:
		c.add(finding.FieldAdded, finding.Note, "is added, with the default %s", brief(c.after.Default))
	case isAdded:
		c.add(finding.FieldAdded, finding.Note, "is added")
	case isRemoved && isOpen(d.after.Schema):
		c.add(finding.FieldRemoved, finding.Note, "is no longer described, but still kept")
	case isRemoved:
		c.add(finding.FieldRemoved, finding.Error, "is removed")
	case c.before.Schema != nil:
		c.changes = changes(c.before, c.after)
	}
	if was, is := mustBeGiven(d.before.Schema, step), mustBeGiven(d.after.Schema, step); is && !was {
		c.add(finding.ValidationTightened, finding.Error, "is now required")
	} else if was && !is && c.after.Schema != nil {
		c.add(finding.ValidationLoosened, finding.Note, "is no longer required")
	}
	return c.changes
}

func takesAnything(f Field) bool {
	return !slices.ContainsFunc(changes(Field{f.Path, &Schema{XPreserveUnknownFields: new(true), Nullable: f.Nullable}}, f), func(c Change) bool { return c.Severity == finding.Error })
}

// implied returns the schema of apiVersion, kind or metadata, which are kept whole whatever is written of them.
func implied(s, other *Schema) *Schema {
	out := *cmp.Or(s, &Schema{Type: cmp.Or(other, &Schema{}).Type})
	out.XPreserveUnknownFields = new(true)
	return &out
}

func mustBeGiven(parent *Schema, step jsontree.Step) bool {
	return step.IsKey() && slices.Contains(parent.Required, step.Name) && parent.Properties[step.Name].Default == nil
}

// behaviour compares what the server does with a value, beside checking it.
func (d *differ) behaviour() {
	before := d.before.Schema
	after := d.after.Schema
	if !jsontree.Equal(parse(before.Default), parse(after.Default)) {
		d.add(finding.DefaultChanged, finding.Error, "changes its default from %s to %s", brief(before.Default), brief(after.Default))
	}
	if from, to := mergeType(before), mergeType(after); from != to && before.Type == after.Type {
		d.add(finding.ListTypeChanged, finding.Error, "changes how it is merged, from %s to %s", from, to)
	}
	takesObjects := TypeOf(after) == "object" || TypeOf(after) == anyType
	prunes := takesObjects && !isOpen(after) && d.after.Child(jsontree.Any()).Schema == nil
	if isOpen(before) && prunes {
		d.add(finding.FieldRemoved, finding.Error, "no longer keeps unknown fields")
	} else if isOpen(after) && !isOpen(before) && before.Type == after.Type {
		d.add(finding.ValidationLoosened, finding.Note, "now keeps unknown fields")
	}
}

func mergeType(s *Schema) string {
	switch {
	case s.Type == "object":
		return *cmp.Or(s.XMapType, new("granular"))
	case len(s.XListMapKeys) > 0:
		return fmt.Sprintf("map by %q", slices.Sorted(slices.Values(s.XListMapKeys)))
	}
	return *cmp.Or(s.XListType, new("atomic"))
}

const (
	anyType     = "any"
	intOrString = "int-or-string"
)

// TypeOf names the type of a schema: an OpenAPI type, "int-or-string" or "any".
func TypeOf(s *Schema) string {
	switch {
	case s == nil:
		return anyType
	case s.XIntOrString:
		return intOrString
	}
	return cmp.Or(s.Type, anyType)
}

func isOpen(s *Schema) bool { return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields }

// steps lists the fields that any of the schemas names, and then the step to items or map values if one has those.
func steps(schemas ...*Schema) []jsontree.Step {
	var names []string
	var rest []jsontree.Step
	for _, s := range schemas {
		names = slices.Concat(names, slices.Collect(maps.Keys(s.Properties)), s.Required)
		if (Field{nil, s}).Child(jsontree.Any()).Schema != nil {
			rest = []jsontree.Step{jsontree.Any()}
		}
	}
	slices.Sort(names)
	return append(jsontree.Keys(slices.Compact(names)...), rest...)
}

// Child returns the field, the items or the map values that a step leads to.
func (f Field) Child(step jsontree.Step) Field {
	out := Field{Path: f.Path.Child(step)}
	switch property, declared := f.Properties[step.Name]; {
	case step.IsKey() && declared:
		out.Schema = &property
	case !step.IsKey() && f.Items != nil:
		if out.Schema = f.Items.Schema; out.Schema != nil && isOpen(f.Schema) { // which the server passes on to the items
			out.Schema = new(*out.Schema)
			out.XPreserveUnknownFields = new(true)
		}
	case f.AdditionalProperties != nil && (f.AdditionalProperties.Allows || f.AdditionalProperties.Schema != nil):
		out.Schema = cmp.Or(f.AdditionalProperties.Schema, &Schema{})
	}
	return out
}

// parse returns nil for nil.
func parse(value *apiextensionsv1.JSON) *jsontree.Value {
	if value == nil {
		return nil
	}
	parsed, _ := jsontree.Parse(value.Raw) // it came out of parsed JSON
	return parsed
}

func brief(value *apiextensionsv1.JSON) string {
	if value == nil {
		return "none"
	}
	return parse(value).Brief()
}
