package conversion

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/text/manifest"
)

// KindsFromScheme returns a [Kind] for each CRD in a folder's YAML and JSON files, at any
// depth, with the Go types that the scheme has for it. They may be changed before [NewRegistry].
//
// A kind whose types have no Hub is relabelled, unless [UseConverters] gives it a converter.
// One with a single version needs no type, and
// is only checked. It fails if the scheme lacks a version of any other, or if there is no CRD.
func KindsFromScheme(scheme *runtime.Scheme, crds fs.FS) (kinds []Kind, _ error) {
	err := fs.WalkDir(crds, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			return err
		}
		found, err := kindsInFile(scheme, crds, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		kinds = append(kinds, found...)
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the CRDs: %w", err)
	case len(kinds) == 0:
		return nil, errors.New("the folder holds no CustomResourceDefinition; in a kubebuilder project they are in config/crd/bases")
	}
	return kinds, nil
}

// UseConverters gives each of the kinds the converter that controller-runtime's WithConverter has
// registered for it, if any. Call it after the webhook builders have completed, and before [NewRegistry]:
//
//	err := conversion.UseConverters(kinds, mgr.GetConverterRegistry().GetConverter)
func UseConverters[C ObjectConverter](kinds []Kind, registered func(schema.GroupKind) (C, bool)) error {
	for i, kind := range kinds {
		if kind.Rules != nil || kind.Kindless != nil {
			continue
		}
		definition, err := crd.Parse(kind.CRD)
		if err != nil {
			return err
		}
		if converter, ok := registered(definition.Defines()); ok && len(kind.Versions) > 1 {
			kinds[i].Converter = converter
		}
	}
	return nil
}

func kindsInFile(scheme *runtime.Scheme, folder fs.FS, name string) (kinds []Kind, _ error) {
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	text, _, err := manifest.Decode(data)
	if err != nil {
		return nil, err
	}
	for _, document := range manifest.Split(text) {
		value, fault := document.Value()
		if fault != nil {
			line, _ := manifest.NewLines(text).Position(document.Offset + fault.Offset)
			return nil, fmt.Errorf("line %d: %s", line, fault.Message)
		}
		if value.Get("kind").Text() != "CustomResourceDefinition" {
			continue
		}
		kind := Kind{CRD: value.Append(nil)}
		definition, err := crd.Parse(kind.CRD)
		if err != nil {
			return nil, fmt.Errorf("%w; give a folder with only whole CRDs and no patches, such as config/crd/bases", err)
		}
		if err := kind.takeTypes(scheme, definition); err != nil {
			return nil, fmt.Errorf("%s: %w", definition.Defines(), err)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// takeTypes sets Versions and Hub. The hub may be in a version that the CRD lacks.
func (d *Kind) takeTypes(scheme *runtime.Scheme, definition *crd.CRD) error {
	if len(definition.Versions) == 1 {
		d.Versions = []Version{{Name: definition.Versions[0].Name}}
		return nil
	}
	for _, name := range definition.VersionNames() {
		empty, err := scheme.New(definition.Defines().WithVersion(name))
		if err != nil {
			return fmt.Errorf("the scheme has no type for %s; call that package's AddToScheme, or take the version out of the CRD", name)
		}
		d.Versions = append(d.Versions, Version{Name: name, Type: empty})
	}
	for gvk := range scheme.AllKnownTypes() {
		if gvk.GroupKind() != definition.Defines() {
			continue
		}
		empty, _ := scheme.New(gvk) // which it knows
		hub, isHub := empty.(conversion.Hub)
		switch {
		case !isHub:
		case d.Hub != nil && !sameType(d.Hub, hub):
			return errors.New("two of its types have a Hub method; remove the method from one")
		default:
			d.Hub = hub
		}
	}
	return nil
}
