package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/crd"
	"github.com/crdshift/crdshift/internal/crd/shape"
	"github.com/crdshift/crdshift/internal/engine"
	"github.com/crdshift/crdshift/internal/engine/rules"
	"github.com/crdshift/crdshift/internal/text/report"
)

// Sources is all that can be added to the built-in kinds.
//
// For each version the first of these schemas counts: that of a release in Request, one in Flags, the cluster's, one
// in Inputs, the built-in one. Of two in the same list the later counts, with a warning.
type Sources struct {
	// Flags has the CRDs that the user named.
	Flags []*crd.CRD
	// Cluster is set if there is a cluster, or a snapshot of one.
	Cluster *Cluster
	// Inputs has the CRDs that were found among the objects. One that the cluster also has is only a reference.
	Inputs []*crd.CRD
	// References are newer CRDs, which explain a field that the one in use lacks.
	References []*crd.CRD
	// Rules replace any converter of their kinds.
	Rules []*rules.Set
	// Request is set for a command that has a target. Of the CRDs in Inputs, only those of its kinds are then warned of.
	Request *Request
	// Packs are for a request to name. With no request, the user's are plain rules.
	Packs *Library
	// Answers has the user's decisions, by their IDs. An unknown ID or value is an error.
	Answers map[string]string
	// Webhooks is set for a command that may call them.
	Webhooks *Webhooks
}

// Cluster is the installed CRDs. No other kind or version counts as served, and their storage versions are true.
type Cluster struct{ CRDs []*crd.CRD }

// Load returns the catalog with the sources added, and warnings about those. It does not check
// the rules, since their schemas may come later: see [Catalog.CheckRules].
func (c *Catalog) Load(s Sources) (*Catalog, []finding.Finding, error) {
	out := c.clone()
	s.Packs = cmp.Or(s.Packs, &Library{})
	if err := out.addAnswers(s.Answers, s.Packs); err != nil {
		return nil, nil, err
	}
	if s.Request == nil {
		s.Rules = slices.Concat(s.Rules, s.Packs.asPlainRules(out.answers))
	}
	out.named = slices.Concat(out.named, s.Flags)
	if err := out.addRules(s.Rules); err != nil {
		return nil, nil, err
	}
	if s.Cluster != nil {
		if err := out.addCluster(s.Cluster.CRDs); err != nil {
			return nil, nil, err
		}
	}
	var warnings []finding.Finding
	var inputs, references []*crd.CRD
	for _, input := range s.Inputs {
		if s.Cluster != nil && slices.ContainsFunc(s.Cluster.CRDs, sameKind(input)) {
			references = append(references, input)
		} else if err := out.edit(input.Defines()).Install(input); err != nil {
			warnings = append(warnings, Unused(input.File, err))
		} else if !slices.ContainsFunc(s.Flags, sameKind(input)) {
			inputs = append(inputs, input)
		}
	}
	for _, given := range slices.Concat(s.Flags, s.Request.crds()) {
		if err := out.edit(given.Defines()).Install(given); err != nil {
			return nil, nil, inFile(given, err)
		}
	}
	for _, newer := range slices.Concat(references, s.References) {
		if out.kinds[newer.Defines()] != nil {
			k := out.edit(newer.Defines())
			k.References = slices.Concat(newer.Versions, k.References)
		}
	}
	if err := out.useGivenWebhook(s); err != nil {
		return nil, nil, err
	}
	if s.Request != nil {
		out.request = s.Request
		warnings = append(warnings, newerReleases(s.Request.Releases)...)
		var err error
		if out.target, err = out.resolve(s); err != nil {
			return nil, nil, err
		}
		if err := out.useInstalledWebhooks(s); err != nil {
			return nil, nil, err
		}
		inputs = slices.DeleteFunc(inputs, func(c *crd.CRD) bool { return out.target[c.Defines()] == nil })
		for _, input := range inputs {
			warnings = append(warnings, out.expectUpgrade(input)...)
		}
		for _, given := range s.Flags {
			if goal := out.target[given.Defines()]; goal != nil && goal.convertsWithoutSchema() {
				warnings = append(warnings, notServed(given, goal.Version, "objects in that version are not validated; give a newer CRD"))
			}
		}
	}
	return out, slices.Concat(warnings, Conflicts(inputs), Conflicts(s.Flags)), nil
}

// convertsWithoutSchema reports whether a pack converts the kind to a version that no CRD has, so that nothing validates the result.
func (g *Goal) convertsWithoutSchema() bool {
	isConvertedByPack := g.kind.Schemaless && g.rules.HasRules() && g.Version != ""
	return isConvertedByPack && g.kind.Version(g.Version).Schema == nil
}

// expectUpgrade is for a CRD among the inputs, which may well be as old as they are. If it does not
// serve their target, it gets one warning, and that version counts as served so that they get none.
func (c *Catalog) expectUpgrade(input *crd.CRD) []finding.Finding {
	goal := c.target[input.Defines()]
	version := goal.Version
	v := goal.kind.Version(version)
	if v == nil || v.Served {
		return nil
	}
	if v.Schema == nil && !goal.kind.Schemaless {
		return nil
	}
	if goal.kind.Schemaless && !goal.rules.HasRules() { // so nothing is converted to that version
		return nil
	}
	v.Served = v.Schema != nil
	return []finding.Finding{notServed(input, version, "upgrade the CRD before you apply objects in that version")}
}

func notServed(c *crd.CRD, version, hint string) finding.Finding {
	f := crd.Finding(c.Name, finding.Warning, finding.UnknownVersion, fmt.Sprintf("the CRD %s does not serve %s", c.Name, version), hint)
	c.Place(&f, "spec.versions")
	return f
}

func sameKind(c *crd.CRD) func(*crd.CRD) bool {
	return func(other *crd.CRD) bool { return other.Defines() == c.Defines() }
}

func inFile(c *crd.CRD, err error) error {
	if c.File.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", c.File, err)
}

// Unused returns the warning for a CRD among the inputs that cannot be used.
func Unused(file crd.File, err error) finding.Finding {
	return finding.Finding{
		Severity: finding.Warning, Code: finding.Unreadable, File: file.Name, Line: file.Line, Column: min(file.Line, 1),
		Message: "this CRD is not used: " + err.Error(), Hint: "give a complete CRD with --crd",
	}
}

// Conflicts returns a warning for each version that one of the CRDs defines differently from an earlier one.
func Conflicts(crds []*crd.CRD) (warnings []finding.Finding) {
	seen := map[schema.GroupVersionKind]*crd.Version{}
	for _, c := range crds {
		for _, v := range c.Versions {
			gvk := c.Defines().WithVersion(v.Name)
			if earlier := seen[gvk]; earlier != nil && !earlier.Equal(v) {
				f := crd.Finding(c.Name, finding.Warning, finding.ConflictingCRD,
					fmt.Sprintf("%s and %s define %s %s differently", earlier.CRD.File.Name, c.File.Name, c.Defines(), v.Name),
					"give only one of them")
				v.Place(&f, "name")
				warnings = append(warnings, f)
			}
			seen[gvk] = v
		}
	}
	return warnings
}

func (c *Catalog) addCluster(installed []*crd.CRD) error {
	c.installed = installed
	for gk := range c.kinds {
		k := c.edit(gk)
		for _, v := range k.Versions {
			v.Served = k.Kindless()
		}
	}
	for _, definition := range installed {
		k := c.edit(definition.Defines())
		if err := k.Install(definition); err != nil {
			return inFile(definition, err)
		}
		k.Storage = cmp.Or(definition.Storage(), k.Storage)
	}
	return nil
}

func (c *Catalog) addRules(sets []*rules.Set) error {
	for _, set := range sets {
		if earlier := c.userRules[set.GroupKind]; earlier != nil {
			return givenTwice(set, earlier)
		}
		c.userRules[set.GroupKind] = set
		c.edit(set.GroupKind).UseConverter(rules.Converter{Set: set})
	}
	return nil
}

func givenTwice(set, earlier *rules.Set) error {
	return fmt.Errorf("%s: %s already has rules, at %s; keep one set", set.Place, set.GroupKind, earlier.Place)
}

// HasUserRules reports whether the user gave rules for a kind, as opposed to a built-in converter or pack.
func (c *Catalog) HasUserRules(gk schema.GroupKind) bool { return c.userRules[gk] != nil }

// upgradesWithoutWebhook reports whether a kind has a target, and no webhook converts it either now or in the target.
// With no target, the rules may be meant for a webhook that the CRD does not call yet.
func (c *Catalog) upgradesWithoutWebhook(k *engine.Kind) bool {
	if c.request == nil || c.request.Rest || len(c.request.Releases) == 0 {
		return false
	}
	callsWebhook := func(definition *crd.CRD) bool { return definition.Defines() == k.GroupKind && definition.HasWebhook() }
	return !slices.ContainsFunc(slices.Concat(c.installed, c.named, c.request.crds()), callsWebhook)
}

// CheckRules compares the user's rules, for these kinds or else for all, with the schemas.
// A rule that does not fit them is an error finding, and a difference that no rule covers a warning.
func (c *Catalog) CheckRules(kinds ...schema.GroupKind) (findings []finding.Finding, _ error) {
	for _, k := range c.Kinds() {
		set := c.userRules[k.GroupKind]
		isSelected := len(kinds) == 0 || slices.Contains(kinds, k.GroupKind)
		if set == nil || !isSelected {
			continue
		}
		if set.Pack != "" && k.Version(set.Hub).Schema == nil { // a pack runs without schemas
			continue
		}
		schemas := map[string]*shape.Node{}
		for _, v := range k.Versions {
			node, err := v.Shape()
			if err == nil {
				schemas[v.Name] = node
			} else if !errors.Is(err, engine.ErrNoSchema) {
				return nil, err
			}
		}
		check := set.Check
		if c.upgradesWithoutWebhook(k) {
			check = set.CheckWithoutWebhook
		}
		findings = append(findings, check(schemas)...)
	}
	return findings, nil
}

// RequireRules is [Catalog.CheckRules] for whoever is about to use them: it fails if one does not fit, and returns the warnings.
func (c *Catalog) RequireRules(kinds ...schema.GroupKind) (warnings []finding.Finding, err error) {
	findings, err := c.CheckRules(kinds...)
	for _, f := range findings {
		if f.Severity == finding.Error {
			err = errors.Join(err, fmt.Errorf("--rules: %s", report.OneLine(f)))
		} else {
			warnings = append(warnings, f)
		}
	}
	return warnings, err
}

// Installed returns a CRD's kind as a cluster that has just that CRD would see it. It fails if the user's rules do not fit it.
func (c *Catalog) Installed(definition *crd.CRD) (*engine.Kind, error) {
	out, _, err := c.Load(Sources{Cluster: &Cluster{CRDs: []*crd.CRD{definition}}})
	if err != nil {
		return nil, err
	}
	if _, err := out.RequireRules(definition.Defines()); err != nil {
		return nil, err
	}
	return out.kinds[definition.Defines()], nil
}
