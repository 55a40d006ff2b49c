package conversion

import (
	"io/fs"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/catalog"
	"github.com/crdshift/crdshift/internal/crd"
)

// Target says which version each kind should end in, as the flags --for and --to do.
type Target struct {
	// Packs has a folder of rules files for each pack. The built-in ones are packs.Files(), in apis/packs.
	Packs fs.FS
	// For names releases of those packs: flux@2.7, flux for its newest, or all.
	For []string
	// CRDs has those of the release to come, each YAML or JSON.
	CRDs [][]byte
	// To names versions, like v1 or example.org/v1. They beat For and CRDs.
	To []string
	// Answers has decisions that the packs ask for, such as "keep" for "flux/pruned-fields".
	Answers map[string]string
}

// WithTarget returns a registry that has a target, and the converters of the packs that it names. The packages under
// migrate convert to that target, and report what stands in its way. The warnings are about the target itself.
//
// Call it last: each of the other With methods returns a registry that has no target.
func (r *Registry) WithTarget(t Target) (_ *Registry, warnings []finding.Finding, _ error) {
	packs := &catalog.Library{BuiltIn: t.Packs}
	releases, err := packs.Releases(t.For, catalog.Environment{})
	if err != nil {
		return nil, nil, err
	}
	if len(t.CRDs) > 0 {
		crds, err := crd.ParseAll(t.CRDs)
		if err != nil {
			return nil, nil, err
		}
		releases = append(releases, catalog.Release{Flag: "--for CRDS", Name: "the next release", CRDs: crds})
	}
	c, warnings, err := r.catalog().Load(catalog.Sources{Packs: packs, Answers: t.Answers, Request: &catalog.Request{Versions: t.To, Releases: releases}})
	return (*Registry)(c), warnings, err
}
