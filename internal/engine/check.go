package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/crd/strict"
	"github.com/crdshift/crdshift/internal/jsontree"
	"github.com/crdshift/crdshift/internal/kube"
)

// Check returns, as errors, every reason for which the API server would reject to create
// an object under strict validation, and then the findings of the kind's own checks.
// It fails if a schema is broken. With [ErrNoSchema] still come those of its own checks.
func (k *Kind) Check(obj *jsontree.Value) ([]kube.Finding, error) {
	findings, err := k.validateServed(obj, strict.Create)
	if err != nil && !errors.Is(err, ErrNoSchema) {
		return nil, err
	}
	return append(findings, k.runChecks(obj)...), err
}

// validateServed returns the API server's verdict, with a cause for each unknown field that has one.
func (k *Kind) validateServed(obj *jsontree.Value, subject strict.Subject) ([]kube.Finding, error) {
	if !k.HasSchema() {
		return nil, fmt.Errorf("%w for %s", ErrNoSchema, k.GroupKind)
	}
	v := k.Version(k.VersionOf(obj))
	if v == nil || !v.Served {
		return []kube.Finding{k.notServed(k.VersionOf(obj))}, nil
	}
	return k.validate(v, obj, subject)
}

// validate is [Kind.validateServed] by the schema of a version that need not be served.
func (k *Kind) validate(v *Version, obj *jsontree.Value, subject strict.Subject) ([]kube.Finding, error) {
	node, err := v.Shape()
	if err != nil {
		return nil, err
	}
	validator, err := v.Schema.Validator()
	if err != nil {
		return nil, err
	}
	var findings []kube.Finding
	for _, fault := range validator.Validate(obj, subject) {
		f := kube.Resolve(obj, finding.Finding{Severity: finding.Error, Code: finding.InvalidValue, Field: fault.Field, Message: fault.Message})[0]
		if fault.Unknown {
			f.Code = finding.UnknownField
		}
		switch {
		case !f.IsPresent():
		case fault.Unknown:
			f.Cause, f.Hint = unknownField{kind: k, version: v, shape: node, object: obj, path: f.Path}.explain()
		default:
			f.Hint = quotingHint(obj.At(f.Path), f.Path, node)
		}
		findings = append(findings, f)
	}
	return findings, nil
}

// Deprecation returns the warning that the API server would give for a version which its CRD marks deprecated, or nil.
func (k *Kind) Deprecation(version string) *kube.Finding {
	v := k.Version(version)
	isServed := v != nil && v.Served
	if !isServed || v.Schema == nil || !v.Schema.Deprecated {
		return nil
	}
	message := cmp.Or(v.Schema.DeprecationWarning, k.APIVersion(version)+" "+k.Kind+" is deprecated")
	return new(kube.NewFinding(finding.Warning, finding.DeprecatedVersion, jsontree.Keys("apiVersion"), message, "crdshift status PATH says how to convert it"))
}

// quotingHint is for the commonest wrong type, a string that YAML read as something else.
func quotingHint(value *jsontree.Value, path jsontree.Path, root *shape.Node) string {
	node := root.At(path)
	isLabelOrAnnotation := len(path) == 3 && path[0] == jsontree.Key("metadata")
	wantsString := isLabelOrAnnotation || (node != nil && node.Type == "string")
	if wantsString && (value.Kind() == jsontree.Bool || value.Kind() == jsontree.Number) {
		return "put the value in quotes to make it a string"
	}
	return ""
}

func (k *Kind) notServed(version string) kube.Finding {
	var served []string
	for _, v := range k.Versions {
		if v.Served {
			served = append(served, v.Name)
		}
	}
	message := fmt.Sprintf("no matches for kind %q in version %q", k.Kind, k.APIVersion(version))
	hint := "install the CRD " + k.Name
	if len(served) > 0 {
		message += "; the CRD serves " + strings.Join(served, ", ")
		hint = ""
		if k.Converts(version, served[0]) {
			hint = "convert the file: crdshift convert -w --to " + k.flagValue(served[0]) + " FILE"
		}
	}
	return kube.NewFinding(finding.Error, finding.UnknownVersion, jsontree.Keys("apiVersion"), message, hint)
}

// flagValue spells a version for --to. A pack, or a CRD among the inputs, acts only if that names the group.
func (k *Kind) flagValue(version string) string {
	if k.Schemaless || k.Relabels() {
		return k.APIVersion(version)
	}
	return version
}
