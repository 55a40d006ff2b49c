package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"sigs.k8s.io/yaml"
)

// definition is the part of a CustomResourceDefinition that a lifecycle needs, in v1 or v1beta1.
type definition struct {
	APIVersion string `json:"apiVersion"`
	Spec       struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []crdVersion `json:"versions"`

		// These are v1beta1's.
		Version               string      `json:"version"`
		Validation            *validation `json:"validation"`
		PreserveUnknownFields *bool       `json:"preserveUnknownFields"`
	} `json:"spec"`
}

type crdVersion struct {
	Name       string      `json:"name"`
	Served     bool        `json:"served"`
	Storage    bool        `json:"storage"`
	Deprecated bool        `json:"deprecated"`
	Schema     *validation `json:"schema"`
}

type validation struct {
	Root *schema `json:"openAPIV3Schema"`
}

// root returns the version's schema, or nil if the version takes any field.
func (v crdVersion) root() *schema { return cmp.Or(v.Schema, &validation{}).Root }

var (
	documentSeparator = regexp.MustCompile(`(?m)^---`)
	isDefinition      = regexp.MustCompile(`(?m)^kind: *"?CustomResourceDefinition"?\s*$`)
	templateAction    = regexp.MustCompile(`\{\{.*?\}\}`)
)

// parseDefinitions returns the CRDs in a file. Many projects keep them in a chart, with
// template actions for labels and webhook addresses, so actions are left out.
func parseDefinitions(data []byte) ([]definition, error) {
	var definitions []definition
	for _, text := range documentSeparator.Split(string(templateAction.ReplaceAll(data, nil)), -1) {
		if !isDefinition.MatchString(text) {
			continue
		}
		var d definition
		if err := yaml.Unmarshal([]byte(text), &d); err != nil {
			return nil, err
		}
		// One that names no kind is a patch.
		if d.Spec.Names.Kind != "" {
			definitions = append(definitions, d)
		}
	}
	return definitions, nil
}

// versions returns the CRD's versions as v1 has them.
func (d definition) versions() []crdVersion {
	if d.APIVersion != "apiextensions.k8s.io/v1beta1" {
		return d.Spec.Versions
	}
	versions := slices.Clone(d.Spec.Versions)
	if len(versions) == 0 {
		versions = []crdVersion{{Name: d.Spec.Version, Served: true, Storage: true}}
	}
	prunes := d.Spec.PreserveUnknownFields != nil && !*d.Spec.PreserveUnknownFields
	for i := range versions {
		versions[i].Schema = cmp.Or(versions[i].Schema, d.Spec.Validation)
		if !prunes {
			versions[i].Schema = nil
		}
	}
	return versions
}

// schema says which fields a value may have. A nil schema takes any.
type schema struct {
	Properties            map[string]*schema `json:"properties"`
	Items                 *schema            `json:"items"`
	AdditionalProperties  *mapValues         `json:"additionalProperties"`
	PreserveUnknownFields bool               `json:"x-kubernetes-preserve-unknown-fields"`
}

// mapValues is additionalProperties, which is a schema or a boolean.
type mapValues struct{ values *schema }

func (m *mapValues) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	return json.Unmarshal(data, &m.values)
}

// everyItem is the step of a path that stands for each item of a list, or value of a map.
const everyItem = "[*]"

// child returns the schema of a field or of [everyItem], and whether the schema allows it.
func (s *schema) child(step string) (_ *schema, allowed bool) {
	switch {
	case s == nil:
		return nil, true
	case s.Properties[step] != nil:
		return s.Properties[step], true
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.values, true
	case step == everyItem:
		return s.Items, true
	}
	return nil, s.PreserveUnknownFields
}

func (s *schema) allows(path []string) bool {
	for _, step := range path {
		var allowed bool
		if s, allowed = s.child(step); !allowed {
			return false
		}
	}
	return true
}

// lostFields lists the outermost fields below a path that an earlier schema declares and a later one does not allow.
// It leaves out status, which people do not write, and metadata, whose schema changes with the CRD generator.
func lostFields(earlier, later *schema, path []string) (lost [][]string) {
	if earlier == nil || later == nil || earlier == later {
		return nil
	}
	for name, field := range earlier.Properties {
		if name == "status" || name == "metadata" {
			continue
		}
		at := append(slices.Clone(path), name)
		if laterField, allowed := later.child(name); allowed {
			lost = append(lost, lostFields(field, laterField, at)...)
		} else {
			lost = append(lost, at)
		}
	}
	earlierItems, _ := earlier.child(everyItem)
	laterItems, _ := later.child(everyItem)
	return append(lost, lostFields(earlierItems, laterItems, append(slices.Clone(path), everyItem))...)
}
