package engine

import (
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd/diagnose"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/jsontree"
)

// unknownField is a field of an object that its version's schema lacks.
type unknownField struct {
	kind    *Kind
	version *Version
	shape   *shape.Node
	object  *jsontree.Value
	path    jsontree.Path
}

// explain gives the likeliest cause, and the way out. What is certain comes before what is guessed.
func (u unknownField) explain() (finding.Cause, string) {
	if hint := u.staleHint(u.path); hint != "" {
		return finding.StaleCRD, hint
	}
	if hint := u.otherVersionHint(); hint != "" {
		return finding.OtherVersion, hint
	}
	if places := diagnose.Misplaced(u.shape, u.path, u.object.At(u.path), 1); places != nil {
		return finding.Misplaced, "move it to " + diagnose.Either(places)
	}
	if name, ok := diagnose.Typo(u.shape, u.path); ok {
		return finding.Typo, fmt.Sprintf("did you mean %q?", name)
	}
	for _, newer := range u.references() {
		if name, ok := diagnose.Typo(newer.shape, u.path); ok {
			return finding.Typo, fmt.Sprintf("did you mean %q? Then %s", name, u.staleHint(u.path.Parent().Child(jsontree.Key(name))))
		}
	}
	if places := diagnose.Misplaced(u.shape, u.path, u.object.At(u.path), 3); places != nil {
		return finding.Misplaced, "move it to " + diagnose.Either(places)
	}
	return "", fmt.Sprintf("%s %s has no such field; remove it, or update the CRD if a newer one has it", u.kind.Kind, u.version.Name)
}

// reference is another schema of the same version, and the file that it is in, if any.
type reference struct {
	shape *shape.Node
	file  string
}

func (u unknownField) references() (others []reference) {
	for _, v := range u.kind.References {
		if v.Name != u.version.Name || v == u.version.Schema {
			continue
		}
		if node, err := v.Shape(); err == nil {
			others = append(others, reference{node, v.CRD.File.Name})
		}
	}
	return others
}

func (u unknownField) staleHint(path jsontree.Path) string {
	// Client-side apply copies the CRD into an annotation, which a large one overflows.
	const apply = "kubectl apply --server-side --force-conflicts -f "
	for _, newer := range u.references() {
		if !newer.shape.Declares(path) {
			continue
		}
		hint := "the CRD is out of date"
		if release := u.version.Added[path.String()]; release != "" {
			hint += ": this field came with " + release
		}
		command := "helm show crds CHART --version VERSION | " + apply + "-"
		if newer.file != "" {
			command = apply + shellescape.Quote(newer.file)
		}
		return hint + ". Helm does not upgrade CRDs; run: " + command
	}
	return ""
}

func (u unknownField) otherVersionHint() string {
	own := slices.Index(u.kind.Versions, u.version)
	for i, v := range u.kind.Versions {
		if node, err := v.Shape(); i == own || err != nil || !node.Declares(u.path) {
			continue
		}
		d, err := u.kind.direction(v.Name, u.version.Name)
		switch {
		case err != nil:
			return fmt.Sprintf("%s has this field; use that version, or remove the field", v.Name)
		case i < own:
			return fmt.Sprintf("%s has this field; take it out, run `crdshift convert -w --to %s FILE`, and put it back", v.Name, u.kind.flagValue(v.Name))
		}
		hint := fmt.Sprintf("this is a field of %s; if the file was written for that, set its apiVersion back and run `crdshift convert -w --to %s FILE`", v.Name, u.kind.flagValue(u.version.Name))
		if _, places := d.placesOf(u.object, u.path); len(places) > 0 {
			hint += fmt.Sprintf(". In %s it is %s", u.version.Name, places[0])
		}
		return hint
	}
	return ""
}
